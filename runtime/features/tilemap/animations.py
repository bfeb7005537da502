"""Animated tiles: the frame that each shows at a time, and the field type of `TileMap.animations`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.core.errors import InvalidValueError
from greenroom.scene.component_state import ComponentState
from greenroom.scene.field_types import ListType, Range, VectorType
from greenroom.scene.values import FrozenDict, shown

from .terrain_field import ByTileType
from .tileset import MAX_NUMBER, Frames

MAX_FRAMES = 65_536
"""In all the animations of one layer, or of one Tiled tileset."""
LONGEST_FRAME = 1e6
_TICKS = 1_000_000
"""In a second. Whole ticks make twelve steps of a sixtieth exactly 0.2 s."""


class Schedule:
    """Every animation starts when the scene does. It loops, unless it comes to a frame of no duration, which holds."""

    def __init__(self, animations: Mapping[int, Frames]) -> None:
        played = {number: _up_to_a_hold(frames) for number, frames in animations.items() if frames}
        counts = np.array([len(each) for each in played.values()], np.intp)
        frames = np.array([frame for each in played.values() for frame in each], float).reshape(-1, 2)
        self.numbers = np.array(list(played), np.intp)
        """The tiles that are animated."""
        self._shown = frames[:, 0].astype(np.intp)
        # The animations lie end to end on one time line, so that one search finds the frame of each.
        self._ends = np.rint(frames[:, 1] * _TICKS).astype(np.int64).clip(1).cumsum()
        lasts = counts.cumsum() - 1
        self._lengths = np.diff(self._ends[lasts], prepend=0)
        self._starts, self._holds = self._ends[lasts] - self._lengths, frames[lasts, 1] == 0

    def at(self, time: float) -> NDArray[np.intp]:
        """The tile that each of `numbers` shows."""
        ticks = round(min(time, 1e12) * _TICKS)
        within = np.where(self._holds, np.minimum(ticks, self._lengths - 1), ticks % self._lengths)
        return np.asarray(self._shown[self._ends.searchsorted(self._starts + within, "right")])


def _up_to_a_hold(frames: Frames) -> Frames:
    return next((frames[: index + 1] for index, (_, seconds) in enumerate(frames) if not seconds), frames)


class _FrameType(VectorType):
    def __init__(self) -> None:
        super().__init__(2, Range(0, LONGEST_FRAME))

    def check(self, value: Any, what: str) -> tuple[float, ...]:
        tile, seconds = super().check(value, what)
        if tile % 1 or not 0 < tile <= MAX_NUMBER:
            raise InvalidValueError(f"{what} is a tile from 1 to {MAX_NUMBER:,} and its seconds, not {shown(value)}.")
        return int(tile), seconds

    def present(self, stored: Any, owner: ComponentState[Any], field: str) -> Any:
        return stored


class AnimationsType(ByTileType):
    def __init__(self) -> None:
        super().__init__(ListType(_FrameType()))

    def check(self, value: Any, what: str) -> FrozenDict:
        stored = super().check(value, what)
        if sum(map(len, stored.values())) > MAX_FRAMES:
            raise InvalidValueError(f"{what} holds at most {MAX_FRAMES:,} frames.")
        return stored
