"""The default executor of `render_many`."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, suppress

import loky
import psutil

from .worker import IDLE_SECONDS

_WATCH_SECONDS = 0.1
_MOST_BY_DEFAULT = 8
"""Each worker has its own shadow maps and copies of the textures, and one graphics card must hold them all."""


def default_count() -> int:
    return min(int(loky.cpu_count()), _MOST_BY_DEFAULT)


@contextmanager
def local_processes(count: int) -> Iterator[Executor]:
    """loky starts workers afresh, so they inherit no OpenGL, and it does not run the main script again in them."""
    executor = loky.ProcessPoolExecutor(count, timeout=IDLE_SECONDS, initializer=_start, initargs=(os.getpid(),))
    try:
        yield executor
    finally:
        executor.shutdown(kill_workers=True)


def _start(caller: int) -> None:
    # Ctrl+C reaches every process of the terminal. The caller answers it, and ends the workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=(caller,), daemon=True).start()


def _end_with(caller: int) -> None:
    """A caller that is killed cannot end its workers."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(caller)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_WATCH_SECONDS)
    os._exit(1)
