"""Hot loops, written once: Python while the work is small, numba once it is large.

A kernel indexes C-contiguous arrays one cell at a time and allocates none. As Python it gets memoryviews,
which are several times quicker for that than numpy arrays. numba's disk cache notices a change to the
kernel's own file only, so keep helpers beside the kernels that call them.
"""

import importlib
import os
import threading
from collections.abc import Callable
from functools import partial
from pickle import UnpicklingError
from time import perf_counter
from typing import Any, TypeVar

import numpy as np

LARGE_WORK = 10_000
"""Items in one call from which loading the compiler is quicker than running as Python."""
PATIENCE = 1.0
"""Seconds of small calls after which a kernel is compiled all the same."""

Function = TypeVar("Function", bound=Callable[..., Any])

_kernels: list["Kernel"] = []
_new_helpers: list[tuple[Callable[..., Any], str]] = []
_compiling = threading.Lock()


class Kernel:
    def __init__(self, loop: Callable[..., Any], signature: str, vectorize: bool) -> None:
        self._loop = loop
        self._vectorize = vectorize
        self._signature = signature
        self._compiled: Callable[..., Any] | None = None
        self._spent = 0.0

    def __call__(self, work: int, *arguments: Any) -> Any:
        """Run the loop. `work` is about how many items it will handle, at a few microseconds each."""
        if self._compiled is not None:
            return self._compiled(*arguments)
        # Small work does not wait for a thread that is warming the kernels.
        if work >= LARGE_WORK or (self._spent > PATIENCE and not _compiling.locked()):
            return self.compiled()(*arguments)
        start = perf_counter()
        result = self.interpreted(*arguments)
        self._spent += perf_counter() - start
        return result

    def interpreted(self, *arguments: Any) -> Any:
        return self._loop(*[each.data if type(each) is np.ndarray else each for each in arguments])

    def compiled(self) -> Callable[..., Any]:
        with _compiling:
            if self._compiled is None:
                import numba
                from numba.extending import register_jitable

                importlib.import_module(".prefetching", __package__)
                # Nothing is allocated, so numba's reference counting would only cost time.
                options = {"_nrt": False, "error_model": "numpy"}
                while _new_helpers:
                    function, inline = _new_helpers.pop()
                    register_jitable(inline=inline, **options)(function)
                usual, numba.config.SLP_VECTORIZE = numba.config.SLP_VECTORIZE, self._vectorize
                jit = partial(numba.njit, self._signature, nogil=True, **options)
                try:
                    self._compiled = jit(cache=True)(self._loop)
                except (RuntimeError, OSError, EOFError, UnpicklingError):
                    # There is no folder for the cache, it cannot be written, or what it holds is damaged.
                    self._compiled = jit(cache=False)(self._loop)
                finally:
                    numba.config.SLP_VECTORIZE = usual
        return self._compiled


def kernel(signature: str, *, vectorize: bool = False) -> Callable[[Callable[..., Any]], Kernel]:
    """Declare a hot loop with its numba signature, such as `"void(f8[::1], i8)"`.

    `vectorize` lets the compiler join like statements into vector operations, which rounds nothing differently.
    """

    def declare(loop: Callable[..., Any]) -> Kernel:
        _kernels.append(Kernel(loop, signature, vectorize))
        return _kernels[-1]

    return declare


def helper(function: Function) -> Function:
    """Let kernels call this function. It stays an ordinary function for everyone else."""
    _new_helpers.append((function, "never"))
    return function


def inlined(function: Function) -> Function:
    """A helper that is compiled into each of its callers, so that a loop round it can be vectorised."""
    _new_helpers.append((function, "always"))
    return function


def prefetch(array: Any, index: int) -> None:
    """Have the processor start fetching a cell that a kernel will soon need. Any index is harmless."""


def warm_kernels() -> None:
    """Compile every kernel imported so far, or load it from the disk cache. Safe on a thread."""
    for each in tuple(_kernels):
        each.compiled()


if hasattr(os, "register_at_fork"):
    # A child that was forked in the middle of compiling would wait for ever for a thread that it does not have.
    os.register_at_fork(
        before=_compiling.acquire, after_in_parent=_compiling.release, after_in_child=_compiling.release
    )
