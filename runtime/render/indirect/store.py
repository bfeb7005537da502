"""Solved light on disk, by a digest of all that it was solved from."""

from collections.abc import Callable
from dataclasses import fields
from pathlib import Path

import numpy as np

from greenroom.core.cache import Shipping, cache_folder, read_arrays, write_arrays
from greenroom.scene.columns import Floats

from .field import Field

MOST_BYTES = 512 << 20
_METHOD = 4
"""Raise it with any change to what the solver finds."""


def cache_file(name: str) -> Path:
    return cache_folder("light") / f"{name}-{_METHOD}.npz"


def name_in_build(name: str, likeness: Callable[[], Floats]) -> str:
    """The name of the light that came with a built game for the same scenery, or else `name`.

    Another processor rounds the last bit of a colour or a sine in its own way, which gives another digest.
    """
    if Shipping.used is not None:
        write_arrays(cache_folder("likeness") / f"{name}.npz", MOST_BYTES >> 4, likeness=likeness())
    elif Shipping.folder and not (Shipping.folder / "likeness" / f"{name}.npz").exists():
        own = likeness()
        for file in sorted(Shipping.folder.glob("likeness/*.npz")):
            for other in read_arrays(file, "likeness") or ():
                if other.shape == own.shape and np.allclose(own, other, rtol=1e-9, atol=0.005):
                    return file.stem
    return name


def read(name: str) -> Field | None:
    arrays = read_arrays(cache_file(name), *(each.name for each in fields(Field)))
    return Field(*arrays) if arrays else None


def write(name: str, field: Field) -> None:
    write_arrays(cache_file(name), MOST_BYTES, **vars(field))
