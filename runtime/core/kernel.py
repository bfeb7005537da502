"""Hot loops, written once: Python while the work is small, numba once it is large.

A kernel indexes C-contiguous arrays one cell at a time and allocates none. As Python it gets memoryviews,
which are several times quicker for that than numpy arrays. Compiling happens on a thread, and
the kernel runs as Python meanwhile.
"""

import importlib
import os
import threading
import traceback
import zlib
from collections.abc import Callable
from functools import partial
from inspect import isfunction
from pathlib import Path
from pickle import UnpicklingError
from time import perf_counter
from typing import Any, TypeVar

import numpy as np

LARGE_WORK = 10_000
"""Work items per call above which loading numba is faster than running as Python."""
PATIENCE = 1.0
"""Total seconds spent in small calls after which a kernel is compiled anyway."""
HUGE_WORK = 2_000_000
"""Work items per call above which blocking on compilation is faster than running as Python."""

Function = TypeVar("Function", bound=Callable[..., Any])

_kernels: list["Kernel"] = []
_new_helpers: list[tuple[Callable[..., Any], str]] = []
_helpers: set[Callable[..., Any]] = set()
_compiling = threading.Lock()


class Kernel:
    def __init__(self, loop: Callable[..., Any], signature: str, vectorize: bool) -> None:
        self._loop = loop
        self._vectorize = vectorize
        self._signature = signature
        self._compiled: Callable[..., Any] | None = None
        self._spent = 0.0

    @property
    def is_compiled(self) -> bool:
        return self._compiled is not None

    def __call__(self, work: int, *arguments: Any) -> Any:
        """Run the loop. `work` is about how many items it will handle, at a few microseconds each."""
        if self._compiled is not None:
            return self._compiled(*arguments)
        if work >= LARGE_WORK or self._spent > PATIENCE:
            _background.request(self, first=True)
            if work >= HUGE_WORK:
                return self.compiled()(*arguments)
            if work >= LARGE_WORK and _background.wait_for_cache(self):
                return self.compiled()(*arguments)
        start = perf_counter()
        result = self.interpreted(*arguments)
        self._spent += perf_counter() - start
        return result

    def interpreted(self, *arguments: Any) -> Any:
        return self._loop(*map(_as_python, arguments))

    def compiled(self) -> Callable[..., Any]:
        if self._compiled is not None:
            return self._compiled
        with _compiling:
            if self._compiled is None:
                import numba
                from numba.core import event
                from numba.extending import register_jitable

                importlib.import_module(".prefetching", __package__)
                # Nothing is allocated, so numba's reference counting would only cost time.
                options = {"_nrt": False, "error_model": "numpy"}
                while _new_helpers:
                    function, inline = _new_helpers.pop()
                    register_jitable(inline=inline, **options)(function)
                usual, numba.config.SLP_VECTORIZE = numba.config.SLP_VECTORIZE, self._vectorize
                jit = partial(numba.njit, self._signature, nogil=True, **options)
                self._loop.__qualname__ = self._loop.__name__ + _helper_checksum(self._loop)
                listener = type("Listener", (event.Listener,), {"on_start": _background.note_miss, "on_end": _ignore})
                try:
                    with event.install_listener("numba:compile", listener()):
                        try:
                            self._compiled = jit(cache=True)(self._loop)
                        except (RuntimeError, OSError, EOFError, UnpicklingError):
                            # There is no folder for the cache, it cannot be written, or what it holds is damaged.
                            self._compiled = jit(cache=False)(self._loop)
                finally:
                    numba.config.SLP_VECTORIZE = usual
                    _background.note_done()
        return self._compiled


def _as_python(argument: Any) -> Any:
    if type(argument) is tuple:
        return tuple(map(_as_python, argument))
    return argument.data if type(argument) is np.ndarray else argument


def _ignore(*_: Any) -> None:
    pass


def _helper_checksum(loop: Callable[..., Any]) -> str:
    """numba's cache notices a change to the kernel's own file only. This covers the files of the helpers it calls."""
    reached = [loop]
    for function in reached:
        named = map(function.__globals__.get, function.__code__.co_names)
        reached += [each for each in named if isfunction(each) and each in _helpers and each not in reached]
    files = sorted({each.__code__.co_filename for each in reached} - {loop.__code__.co_filename})
    return f"_{zlib.crc32(b''.join(Path(each).read_bytes() for each in files)):08x}" if files else ""


class _Background:
    """The thread that compiles kernels, or loads them from the disk cache, while their callers run them as Python."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._waiting: list[Kernel | Callable[[], object]] = []
        self._requested: set[Kernel] = set()
        self._thread: threading.Thread | None = None
        self._is_compiling = False
        """Whether the compiler is at work, which takes seconds. Loading from the cache does not count."""

    def request(self, job: Kernel | Callable[[], object], *, first: bool = False) -> None:
        with self._changed:
            if isinstance(job, Kernel) and first:
                if job in self._requested:
                    return
                self._requested.add(job)
            self._waiting.insert(0 if first else len(self._waiting), job)
            if self._thread is None:
                self._thread = threading.Thread(target=self._work, name="greenroom kernels", daemon=True)
                self._thread.start()

    def wait_for_cache(self, kernel: Kernel) -> bool:
        """Wait for a kernel to load from the disk cache, but never for compilation. Return whether it is ready."""
        with self._changed:
            self._changed.wait_for(lambda: kernel.is_compiled or self._is_compiling or self._thread is None)
        return kernel.is_compiled

    def note_miss(self, *_: Any) -> None:
        with self._changed:
            self._is_compiling = True
            self._changed.notify_all()

    def note_done(self) -> None:
        with self._changed:
            self._is_compiling = False
            self._changed.notify_all()

    def _work(self) -> None:
        while True:
            with self._changed:
                if not self._waiting:
                    self._thread = None
                    self._changed.notify_all()
                    return
                job = self._waiting.pop(0)
            try:
                job.compiled() if isinstance(job, Kernel) else job()
            except Exception:
                # The kernel's callers keep running it as Python.
                traceback.print_exc()


_background = _Background()


def kernel(signature: str, *, vectorize: bool = False) -> Callable[[Callable[..., Any]], Kernel]:
    """Declare a hot loop with its numba signature, such as `"void(f8[::1], i8)"`.

    `vectorize` turns on SLP vectorisation, which does not change rounding.
    """

    def declare(loop: Callable[..., Any]) -> Kernel:
        _kernels.append(Kernel(loop, signature, vectorize))
        return _kernels[-1]

    return declare


def helper(function: Function) -> Function:
    """Let kernels call this function. It stays an ordinary function for everyone else."""
    _helpers.add(function)
    _new_helpers.append((function, "never"))
    return function


def inlined(function: Function) -> Function:
    """Declare a helper that is inlined into its callers, so that a loop around it can be vectorised."""
    _helpers.add(function)
    _new_helpers.append((function, "always"))
    return function


def prefetch(array: Any, index: int) -> None:
    """Have the processor start fetching a cell that a kernel will soon need. Any index is harmless."""


def declared_kernels() -> tuple[Kernel, ...]:
    """Those of the modules imported so far."""
    return tuple(_kernels)


def warm_kernels() -> None:
    """Compile every kernel imported so far, or load it from the disk cache. Safe on a thread."""
    for each in tuple(_kernels):
        each.compiled()


def compile_first(*kernels: Kernel) -> None:
    """Wait for kernels that are far too slow as Python, and put them ahead of those that the background has queued."""
    for each in reversed(kernels):
        if not each.is_compiled:
            _background.request(each, first=True)
    for each in kernels:
        each.compiled()


def compile_in_background(import_modules: Callable[[], object]) -> None:
    """On the background thread, call `import_modules` and then compile or load every kernel."""

    def queue_all() -> None:
        import_modules()
        for each in tuple(_kernels):
            _background.request(each)

    _background.request(queue_all)


def _after_fork_in_child() -> None:
    global _background
    _background = _Background()
    _compiling.release()


if hasattr(os, "register_at_fork"):
    # A child forked during compilation would deadlock on a lock held by a thread that it does not have.
    os.register_at_fork(
        before=_compiling.acquire, after_in_parent=_compiling.release, after_in_child=_after_fork_in_child
    )
