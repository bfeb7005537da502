"""Solved light on disk, by a digest of all that it was solved from."""

from dataclasses import fields
from pathlib import Path

from greenroom.core.cache import cache_folder, read_arrays, write_arrays

from .field import Field

MOST_BYTES = 512 << 20
_METHOD = 4
"""Raise it with any change to what the solver finds."""


def cache_file(name: str) -> Path:
    return cache_folder("light") / f"{name}-{_METHOD}.npz"


def read(name: str) -> Field | None:
    arrays = read_arrays(cache_file(name), *(each.name for each in fields(Field)))
    return Field(*arrays) if arrays else None


def write(name: str, field: Field) -> None:
    write_arrays(cache_file(name), MOST_BYTES, **vars(field))
