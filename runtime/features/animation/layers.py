"""Cross-fades: an animator's earlier clips keep playing under the current one until it has fully faded in."""

import numpy as np

from greenroom.core.arrays import with_room
from greenroom.scene.columns import Floats
from greenroom.scene.tables import Slots

from .playheads import SLACK, Playheads, within

DEPTH = 8
"""The maximum number of clips in a blend. Beyond that the oldest, which has the least weight, is dropped."""
REST = -1
"""The clip index of the rest pose, which animates nothing."""


class Layers:
    """The blend stack of each slot, oldest clip first. Each layer is blended over the earlier ones as it fades in."""

    def __init__(self) -> None:
        self.top = np.zeros(0, np.int32)
        """The layer of the current clip: 0 unless a fade is under way."""
        self.clip = np.zeros((0, DEPTH), np.int32)
        self.time: Floats = np.zeros((0, DEPTH))
        self.weight: Floats = np.zeros((0, DEPTH))
        self._growth: Floats = np.zeros((0, DEPTH))
        self._duration: Floats = np.zeros((0, DEPTH))
        self._rate: Floats = np.zeros((0, DEPTH))
        self._loop = np.zeros((0, DEPTH), np.bool_)

    def make_room(self, count: int) -> None:
        for name, array in list(vars(self).items()):
            setattr(self, name, with_room(array, count))

    def push(self, slot: int, heads: Playheads, fade: float) -> None:
        """Store the playhead's outgoing clip in its layer, and add a layer above it for the next clip."""
        if fade < SLACK:
            self.top[slot] = 0
            return
        if self.top[slot] == DEPTH - 1:
            self._drop_below(slot, 1)
        at = slot, self.top[slot]
        self.clip[at], self.time[at], self._duration[at] = heads.clip[slot], heads.time[slot], heads.duration[slot]
        self._rate[at], self._loop[at] = heads.rate[slot] * (not heads.paused[slot]), heads.loop[slot]
        self.top[slot] += 1
        self.weight[slot, self.top[slot]], self._growth[slot, self.top[slot]] = 0.0, 1 / fade

    def advance(self, slots: Slots, dt: float) -> None:
        fading = slots[self.top[slots] > 0]
        if not len(fading):
            return
        self.time[fading] = within(
            self.time[fading] + self._rate[fading] * dt, self._duration[fading], self._loop[fading]
        )
        self.weight[fading] += self._growth[fading] * dt
        layers = np.arange(DEPTH)
        opaque = (self.weight[fading] >= 1 - SLACK) & (layers <= self.top[fading, None])
        lowest_seen = (opaque * layers).max(axis=1)
        for index in np.flatnonzero(lowest_seen).tolist():
            self._drop_below(fading[index], lowest_seen[index])

    def _drop_below(self, slot: int, layer: int) -> None:
        for array in (self.clip, self.time, self.weight, self._growth, self._duration, self._rate, self._loop):
            array[slot, :-layer] = array[slot, layer:]
        self.top[slot] -= layer

    def follow(self, slots: Slots, heads: Playheads) -> None:
        """Copy each playhead's clip and time to its top layer."""
        at = slots, self.top[slots]
        self.clip[at], self.time[at] = heads.clip[slots], heads.time[slots]
