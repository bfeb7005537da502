"""The queue of calls scheduled in game time."""

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import MethodType

from greenroom.scene.component import Component
from greenroom.scene.component_state import state_of

_SLACK = 1e-9
"""A tolerance for rounding, so that half a second is always thirty steps."""


@dataclass(slots=True)
class ScheduledCall:
    owner: Component
    callback: Callable[[], object] | None
    """None once it is cancelled."""
    period: float

    @property
    def pending(self) -> bool:
        return self.callback is not None and state_of(self.owner).slot >= 0


class Timers:
    def __init__(self) -> None:
        self._heap: list[tuple[float, int, ScheduledCall, float, int]] = []
        """Entries are (due time, serial number, timer, first due time, repeats so far)."""
        self._serial = 0
        self._sweep_at = 64

    def add(self, timer: ScheduledCall, first: float, laps: int = 0) -> None:
        if len(self._heap) >= self._sweep_at:
            # Drop dead timers now and then, or one with a long delay would keep its destroyed script in memory.
            self._heap = sorted(entry for entry in self._heap if entry[2].pending)
            self._sweep_at = len(self._heap) * 2 + 64
        self._serial += 1
        # Multiply, because the rounding error of a running sum would eventually make calls a step late.
        heapq.heappush(self._heap, (first + laps * timer.period, self._serial, timer, first, laps))

    def due(self, now: float) -> Iterator[ScheduledCall]:
        """The timers that are due, earliest first. One added during iteration waits for the next call."""
        found = []
        while self._heap and self._heap[0][0] <= now + _SLACK:
            _, _, timer, first, laps = heapq.heappop(self._heap)
            found.append(timer)
            if timer.period and timer.pending:
                self.add(timer, first, laps + 1)
        return (timer for timer in found if timer.pending)

    def follow_reload(self) -> None:
        """After a reload, rebind callbacks that are methods to their scripts' new code."""
        for _, _, timer, _, _ in self._heap:
            if isinstance(method := timer.callback, MethodType):
                timer.callback = getattr(method.__self__, method.__name__, method)
