"""Rendering many pictures at once, in processes, in threads or on a cluster."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Sized
from numbers import Integral
from typing import TYPE_CHECKING, TypeVar

from greenroom.core.errors import InvalidTypeError, InvalidValueError
from greenroom.scene.values import shown

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from ..headless import Renderer

Item = TypeVar("Item")
Result = TypeVar("Result")
MOST_WORKERS = 1024


def render_many(
    job: Callable[[Renderer, Item], Result],
    items: Iterable[Item],
    executor: Executor | None = None,
    *,
    workers: int | None = None,
    progress: bool = True,
) -> Generator[Result, None, None]:
    """Yield `job(renderer, item)` for each item, in order. Nothing runs until the first result is asked for.

    Each worker keeps one Renderer. Each item gets a fresh copy of the job, and of the scenes that it holds, as they
    are at this call. `executor` is any of `concurrent.futures`; by default `workers` local processes are started.
    With an executor, `workers` only sets how far the work runs ahead: two items for each.
    """
    from concurrent.futures import Executor

    from .dispatch import Run

    if not callable(job):
        raise InvalidTypeError(f"job takes a function of a renderer and an item, not {shown(job)}.")
    if not isinstance(executor, Executor | None):
        cure = "Pass its get_executor()." if hasattr(executor, "get_executor") else "For a number, use workers=."
        raise InvalidTypeError(f"executor takes a concurrent.futures Executor, not {shown(executor)}. {cure}")
    if workers is not None and not (isinstance(workers, Integral) and 1 <= workers <= MOST_WORKERS):
        raise InvalidValueError(f"workers takes a whole number from 1 to {MOST_WORKERS:,}, not {shown(workers)}.")
    try:
        remaining = iter(items)
    except TypeError:
        raise InvalidTypeError(f"items takes an iterable, such as range(100), not {shown(items)}.") from None
    run = Run(job, executor, workers and int(workers), len(items) if isinstance(items, Sized) else None)
    return run.results(remaining, progress)
