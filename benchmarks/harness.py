"""Timing, and one line of the table."""

import ctypes
import gc
import multiprocessing
import shutil
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from time import perf_counter, thread_time


@dataclass(frozen=True)
class Row:
    """Less is better on both sides. The goal is met when `theirs / ours` is at least `goal`."""

    work: str
    ours: float
    peer: str
    theirs: float
    goal: float | None = None
    unit: str = "ms"


def budget(work: str, ours: float, most: float, unit: str = "ms") -> Row:
    return Row(work, ours, "the budget", most, 1, unit)


def best_ms(work: Callable[[], object], repeats: int = 7, prepare: Callable[[], object] = lambda: None) -> float:
    """The least of several runs: whatever else the machine does can only add time."""
    gc.collect()
    times = []
    for _ in range(repeats):
        prepare()
        start = perf_counter()
        work()
        times.append(perf_counter() - start)
    return min(times) * 1000


def cpu_ms(work: Callable[[], object]) -> float:
    """One run, by this thread's own clock."""
    start = thread_time()
    work()
    return (thread_time() - start) * 1000


def median_cpu_ms(work: Callable[[int], object], frames: int, prepare: Callable[[], object] = lambda: None) -> float:
    """The median frame, by this thread's own clock. `work` is given the frame's number."""
    times = []
    for index in range(frames):
        prepare()
        start = thread_time()
        work(index)
        times.append(thread_time() - start)
    return median(times) * 1000


def apart(function, *arguments):
    """Call a function in a fresh process."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def gl_finish():
    """A function that waits for the GPU in a peer's EGL context, which moderngl knows nothing of."""
    egl = ctypes.CDLL("libEGL.so.1")
    egl.eglGetProcAddress.restype = ctypes.c_void_p
    return ctypes.CFUNCTYPE(None)(egl.eglGetProcAddress(b"glFinish"))


def node_with_three() -> str | None:
    """The node program, once `package.json`'s packages are installed beside it; None where there is no node."""
    node, npm = shutil.which("node"), shutil.which("npm")
    if not (node and npm):
        print("node is not installed, so three.js is left out.", file=sys.stderr)
        return None
    subprocess.run([npm, "install", "--silent", "--no-package-lock"], cwd=Path(__file__).parent, check=True)
    return node
