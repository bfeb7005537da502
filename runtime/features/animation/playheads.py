"""Playheads: the clip time of many animators, and the event times ("marks") they pass. Independent of clip content."""

from collections.abc import Iterator
from math import floor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from greenroom.core.arrays import with_room
from greenroom.scene.columns import Floats

SLACK = 1e-9
"""The rounding tolerance in seconds, so that 48 steps of 1/60 s reach 0.8 s."""
MAX_LAPS = 1000
"""The maximum number of loops whose events fire in one step."""


class Passage(NamedTuple):
    """A playhead step that ended a clip or may have passed a mark. `stop` is outside the clip if a loop wrapped."""

    head: int
    start: float
    stop: float
    duration: float
    loop: bool
    fresh: bool
    """Whether this was the clip's first step, in which a mark at the very start also fires."""
    ended: bool

    def marks_passed(self, marks: list[float]) -> Iterator[int]:
        """Indices into `marks`, in the order in which they were passed."""
        start, stop = self.start, self.stop
        if stop < start:
            start, stop, marks = self.duration - start, self.duration - stop, [self.duration - each for each in marks]
        last_lap = floor((stop + SLACK) / self.duration) if self.loop and self.duration else 0
        after = start - SLACK if self.fresh else start + SLACK
        ordered = sorted(range(len(marks)), key=marks.__getitem__)
        for lap in range(max(0, last_lap - MAX_LAPS), last_lap + 1):
            yield from (index for index in ordered if after < marks[index] + lap * self.duration <= stop + SLACK)


def within(time: Floats, duration: Floats, loop: NDArray[np.bool_]) -> Floats:
    """Wrap times into their clips if looping, otherwise clamp them."""
    laps = np.floor((time + SLACK) / np.where(duration > 0, duration, np.inf))
    return np.minimum(np.maximum(time - laps * duration * loop, 0.0), duration)


class Playheads:
    """One playhead per slot, stored in arrays and advanced together."""

    def __init__(self) -> None:
        self.clip = np.zeros(0, np.int32)
        """The clip's index, or -1 for none."""
        self.time: Floats = np.zeros(0)
        self.duration: Floats = np.zeros(0)
        self.rate: Floats = np.zeros(0)
        self.loop = np.zeros(0, np.bool_)
        self.ended = np.zeros(0, np.bool_)
        self.paused = np.zeros(0, np.bool_)
        self._fresh = np.zeros(0, np.bool_)
        self._marks: Floats = np.zeros((0, 1))
        """Each playhead's event times, padded with NaN."""

    def make_room(self, count: int) -> None:
        for name, array in list(vars(self).items()):
            setattr(self, name, with_room(array, count, {"clip": -1, "_marks": np.nan}.get(name, 0)))

    def start(self, head: int, clip: int, duration: float) -> None:
        """Start a clip from its beginning, or from its end if the playhead's rate is negative."""
        self.clip[head], self.duration[head] = clip, duration
        self.time[head] = duration if self.rate[head] < 0 else 0.0
        self.ended[head] = self.paused[head] = False
        self._fresh[head] = True

    def clear(self, head: int) -> None:
        self.start(head, -1, 0.0)

    def seek(self, head: int, time: float) -> None:
        duration = self.duration[head]
        outside = self.loop[head] and duration and not 0 <= time <= duration
        self.time[head] = time % duration if outside else min(max(time, 0.0), duration)
        if self.ended[head]:
            self.ended[head], self.paused[head] = False, True

    def set_marks(self, head: int, times: list[float]) -> None:
        if (extra := len(times) - self._marks.shape[1]) > 0:
            self._marks = np.pad(self._marks, ((0, 0), (0, extra)), constant_values=np.nan)
        self._marks[head] = np.nan
        self._marks[head, : len(times)] = times

    def advance(self, heads: NDArray[Any], dt: float) -> list[Passage]:
        """Advance the playheads that have not ended. Return those that just ended or may have passed a mark."""
        heads = heads[~self.ended[heads]]
        start, duration, loop, rate = self.time[heads], self.duration[heads], self.loop[heads], self.rate[heads]
        stop = start + rate * dt
        backwards = rate < 0
        at_end = np.where(backwards, stop <= SLACK, stop >= duration - SLACK) & (rate != 0)
        ended = at_end & ~loop
        stop = np.where(ended | (duration == 0), np.where(backwards, 0.0, duration), stop)
        # Mirror reversed time, so that a loop played backwards wraps to its end as a forward one wraps to its start.
        time = within(np.where(backwards, duration - stop, stop), duration, loop)
        self.time[heads] = np.where(backwards, duration - time, time)
        self.ended[heads] = ended

        marks = self._marks[heads]
        low, high = np.minimum(start, stop)[:, None] - SLACK, np.maximum(start, stop)[:, None] + SLACK
        marked = ((marks >= low) & (marks <= high)).any(axis=1) | (at_end & ~np.isnan(marks[:, 0]))
        chosen = np.flatnonzero(marked | ended)
        columns = (heads, start, stop, duration, loop, self._fresh[heads], ended)
        self._fresh[heads] = False
        return [Passage(*row) for row in zip(*(column[chosen].tolist() for column in columns), strict=True)]
