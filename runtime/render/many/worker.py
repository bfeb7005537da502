"""The worker's side of `render_many`. An executor has no hook for a worker's start or end, so tasks do both."""

from __future__ import annotations

import os
import pickle
import threading
import time
import traceback
from contextlib import suppress
from typing import NamedTuple

from ..headless import Renderer
from .packing import Parcel, Unpacked, dumps

IDLE_SECONDS = 60.0
"""After this long without a task a worker's Renderer is released, in case the caller is gone."""
_TURN_SECONDS = 0.02
_LOADED_AT = os.urandom(8).hex()


class Failure(NamedTuple):
    summary: str
    trace: str
    error: bytes | None
    """The pickled exception, if it survives pickling."""


class Reply(NamedTuple):
    process: str
    outcome: bytes | Failure


class _Worker:
    """What one thread keeps through one run."""

    def __init__(self) -> None:
        self.renderer: Renderer | None = None
        self.scenes: Unpacked | None = None
        self.idle_timer: threading.Timer | None = None
        self.busy = self.dismissed = False

    def close(self) -> None:
        if self.renderer:
            self.renderer.close()


_workers: dict[tuple[str, int], _Worker] = {}
"""By run and thread."""
_lock, _loading = threading.Lock(), threading.Lock()


def this_process() -> str:
    """A name that no process of any other machine has."""
    return f"{_LOADED_AT}-{os.getpid()}"


def work(run: str, index: int, job: Parcel, item: Parcel) -> Reply:
    """`index` keeps equal items apart for executors that, like Dask, run equal calls once."""
    key = run, threading.get_ident()
    with _lock:
        worker = _workers.setdefault(key, _Worker())
        worker.busy = True
        if worker.idle_timer:
            worker.idle_timer.cancel()
    try:
        return Reply(this_process(), dumps(_call(worker, job, item), run))
    except (Exception, SystemExit) as error:
        return Reply(this_process(), _failure(error, run))
    finally:
        with _lock:
            worker.busy = False
            if worker.dismissed:
                worker.close()
            else:
                worker.idle_timer = threading.Timer(IDLE_SECONDS, _dismiss, [[key]])
                worker.idle_timer.daemon = True
                worker.idle_timer.start()


def _call(worker: _Worker, job: Parcel, item: Parcel) -> object:
    # Unpickling defines classes and imports scripts, which other threads must not see half done.
    with _loading:
        worker.renderer = worker.renderer or Renderer()
        worker.scenes = worker.scenes or Unpacked(job.scenes)
        # Nothing that the last item changed may show in this one, or the split of the work would.
        worker.scenes.reset()
        function = worker.scenes.load(job.value)
        argument = Unpacked(item.scenes, worker.scenes.parts).load(item.value)
    return function(worker.renderer, argument)


def _failure(error: BaseException, run: str) -> Failure:
    pickled = None
    # An exception's own pickling may raise anything.
    with suppress(Exception):
        pickle.loads(data := dumps(error, run))
        pickled = data
    return Failure(f"{type(error).__name__}: {error}", "".join(traceback.format_exception(error)).rstrip(), pickled)


def _dismiss(keys: list[tuple[str, int]]) -> None:
    with _lock:
        for worker in [_workers.pop(key) for key in keys if key in _workers]:
            worker.dismissed = True
            if worker.idle_timer:
                worker.idle_timer.cancel()
            if not worker.busy:
                worker.close()


def release(run: str) -> None:
    """Release this process's Renderers and scenes of a run. One that is in use goes when its job returns."""
    _dismiss([key for key in list(_workers) if key[0] == run])


def release_as_task(run: str, attempt: int) -> str:
    release(run)
    # Stay busy a moment, so that the executor hands the other such tasks to other workers.
    time.sleep(_TURN_SECONDS)
    return this_process()
