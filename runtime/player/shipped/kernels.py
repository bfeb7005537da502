"""Kernels that are compiled for any processor of this kind, and found by their content wherever the game is put."""

import hashlib
import os
from collections.abc import Callable
from functools import cache
from inspect import isfunction
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

_FOLDER = "GREENROOM_KERNELS"


def keep_kernels_in(folder: Path) -> None:
    """Call this before numba is imported."""
    os.environ[_FOLDER] = str(folder)
    os.environ["NUMBA_CPU_NAME"], os.environ["NUMBA_CPU_FEATURES"] = "generic", ""
    os.environ["NUMBA_CACHE_LOCATOR_CLASSES"] = f"{__name__}.Locator,UserWideCacheLocator"


class Locator:
    """Tells numba where a kernel is cached. Its own locators go by paths and times, and need a folder to write to."""

    entries: ClassVar[set[str]] = set()
    """The names of the folders that have been asked for."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._py_file = function.__code__.co_filename
        self._name = _digest(function)
        self.entries.add(self._name)

    @classmethod
    def from_function(cls, function: Callable[..., Any], _file: str) -> Self | None:
        return cls(function) if _is_ours(function) else None

    def get_cache_path(self) -> str:
        return os.path.join(os.environ[_FOLDER], self._name)

    def ensure_cache_path(self) -> None:
        os.makedirs(self.get_cache_path(), exist_ok=True)

    def get_source_stamp(self) -> str:
        return self._name

    def get_disambiguator(self) -> str:
        return "0"


def _is_ours(value: object) -> bool:
    return isfunction(value) and value.__module__.startswith("greenroom.")


@cache
def _source(file: str) -> bytes:
    return hashlib.sha256(Path(file).read_bytes()).digest()


def _digest(loop: Callable[..., Any]) -> str:
    """Of all that is compiled into a kernel: its file, its helpers' files, and the constants that they name."""
    digest, reached = hashlib.sha256(loop.__name__.encode()), [loop]
    for function in reached:
        digest.update(function.__module__.encode() + _source(function.__code__.co_filename))
        for value in map(function.__globals__.get, function.__code__.co_names):
            if _is_ours(value) and value not in reached:
                reached.append(value)  # type: ignore[arg-type]
            elif isinstance(value, int | float | tuple | np.ndarray):
                digest.update(value.tobytes() if isinstance(value, np.ndarray) else repr(value).encode())
    return digest.hexdigest()[:16]
