"""Timing, and one line of the table."""

import gc
from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter


@dataclass(frozen=True)
class Row:
    """Less is better on both sides. The goal is met when `theirs / ours` is at least `goal`."""

    work: str
    ours: float
    peer: str
    theirs: float
    goal: float | None = None
    unit: str = "ms"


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
