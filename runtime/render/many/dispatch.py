"""The caller's side of `render_many`: handing out items, and collecting their results in order."""

from __future__ import annotations

import os
import pickle
import sys
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, wait
from contextlib import ExitStack, suppress
from typing import Any, NamedTuple

from tqdm import tqdm

from greenroom.core.errors import InvalidTypeError, JobError
from greenroom.scene.values import shown

from . import worker
from .packing import Packer, by_value, module_of
from .processes import default_count, local_processes

_AHEAD = 2
"""Items under way for each worker, so that none waits for its next."""
_RELEASE_ROUNDS, _RELEASE_SECONDS = 5, 1.0


class _Task(NamedTuple):
    number: int
    item: object
    future: Future[worker.Reply]


class WorkerTraceback(Exception):
    """Stands for a job's exception that could not be pickled."""


class Run:
    """One call of `render_many`. The job is packed at once, so later changes to its scenes do not count."""

    def __init__(self, job: object, executor: Executor | None, workers: int | None, total: int | None) -> None:
        self._id, self._executor, self._total = os.urandom(16).hex(), executor, total
        self._module = module_of(job)
        self._job = self._pack(job, "The job", None)
        self._count = workers or (default_count() if executor is None else 0)
        self._tasks: deque[_Task] = deque()
        self._processes: set[str] = set()
        """Those that have answered, and so hold a Renderer."""

    def results(self, items: Iterator[object], progress: bool) -> Generator[Any, None, None]:
        with ExitStack() as stack:
            if (executor := self._executor) is None:
                executor = stack.enter_context(local_processes(min(self._count, self._total or self._count)))
            else:
                stack.push(lambda kind, *_: self._leave(executor, interrupted=kind is KeyboardInterrupt))
            # A log file gets a line now and then, where a terminal or a notebook redraws one.
            pause = 0.1 if not progress or sys.stderr.isatty() or "ipykernel" in sys.modules else 10
            bar = stack.enter_context(
                tqdm(desc="Rendering", total=self._total, unit="item", mininterval=pause, disable=not progress)
            )
            for result in self._in_order(executor, items):
                bar.update()
                yield result

    def _in_order(self, executor: Executor, items: Iterator[object]) -> Iterator[Any]:
        try:
            for number, item in enumerate(items):
                parcel = self._pack(item, f"Item {number}, {shown(item)},", self._job).parcel
                try:
                    future = executor.submit(worker.work, self._id, number, self._job.parcel, parcel)
                except BrokenExecutor as error:
                    (future := Future()).set_exception(error)
                self._tasks.append(_Task(number, item, future))
                # An executor does not say how many workers it has, so allow more as more of them answer.
                while len(self._tasks) >= _AHEAD * (self._count or max(os.cpu_count() or 1, len(self._processes))):
                    yield self._next()
        except JobError:
            raise
        except Exception:
            # As in a plain loop, the results before a bad item come before its error.
            while self._tasks:
                yield self._next()
            raise
        while self._tasks:
            yield self._next()

    def _pack(self, value: object, what: str, outer: Packer | None) -> Packer:
        try:
            with by_value(self._module):
                return Packer(value, self._id, outer)
        except Exception as error:  # An object's own pickling may raise anything.
            raise InvalidTypeError(
                f"{what} cannot be sent to a worker: {str(error).rstrip('.')}. Make or open such things inside the job."
            ) from error

    def _next(self) -> Any:
        task = self._tasks[0]
        try:
            reply = task.future.result()
        except Exception as error:  # Each executor has exceptions of its own.
            unfinished = f"Item {task.number}, {shown(task.item)}, was not finished"
            cause = "a worker died on it or on one soon after"
            if self._executor is not None and not self._processes:
                cause += (
                    ', or could not start. A ProcessPoolExecutor needs its script under `if __name__ == "__main__"`'
                )
            reason = cause if isinstance(error, BrokenExecutor) else f"{type(error).__name__}: {error}"
            raise JobError(f"{unfinished}: {reason.rstrip('.')}.", task.number, task.item) from error
        self._tasks.popleft()
        self._processes.add(reply.process)
        if not isinstance(failure := reply.outcome, worker.Failure):
            return pickle.loads(failure)
        original = pickle.loads(failure.error) if failure.error else WorkerTraceback(failure.summary)
        original.add_note(f"In the worker:\n{failure.trace}")
        message = f"The job failed on item {task.number}, {shown(task.item)}: {failure.summary}"
        raise JobError(message, task.number, task.item) from original

    def _leave(self, executor: Executor, *, interrupted: bool) -> None:
        """Leave the caller's executor running, with none of this run's tasks or Renderers."""
        begun = [task.future for task in self._tasks if not task.future.cancel()]
        for future in wait(begun, 0 if interrupted else None).done:
            if not future.cancelled() and not future.exception():
                self._processes.add(future.result().process)
        worker.release(self._id)
        holding = self._processes - {worker.this_process()}
        width = _AHEAD * len(holding)
        # No task can be aimed at a worker, so ask until each has answered. One that is missed has its idle timer.
        # An executor that is broken or shut down raises RuntimeError, and has no workers left.
        with suppress(RuntimeError):
            for attempt in range(_RELEASE_ROUNDS):
                if not holding:
                    break
                asked = [executor.submit(worker.release_as_task, self._id, attempt * width + n) for n in range(width)]
                done, late = wait(asked, _RELEASE_SECONDS)
                holding -= {each.result() for each in done if not each.cancelled() and not each.exception()}
                if late:
                    break
