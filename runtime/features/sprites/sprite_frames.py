"""The clips of a sprite sheet, packed into arrays so that one lookup finds the frames of many animators."""

import re
from collections.abc import Iterable
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.core.constant import Constant
from greenroom.core.errors import GreenroomError, InvalidValueError

from .sheet import MAX_FRAMES, WHOLE, Flipbook, Sheet

MIN_FPS, MAX_FPS = 0.001, 10_000
_EDGE = 1e-7
"""The tolerance in seconds at a frame boundary, for rounding error in accumulated time."""
_RANGE = re.compile(r"([0-9]{1,9})(?:\s*-\s*([0-9]{1,9}))?")
_RATE = re.compile(r"([0-9]*\.?[0-9]+)\s*fps")


def read_clip(line: str, sheet: Sheet) -> tuple[str, Flipbook]:
    """Parse a clip written like `attack: 4-7, 9; 12 fps; once`."""
    name, _, rest = line.partition(":")
    listed, *options = rest.split(";")
    items = [item.strip() for item in listed.split(",") if item.strip()]
    if not name.strip() or not items:
        raise InvalidValueError("Write a name, a colon and the frames, as in 'run: 0-3, 7; 12 fps; once'.")
    frames: list[int] = []
    for item in items:
        frames += _frames(item, sheet)
        if len(frames) > MAX_FRAMES:
            raise InvalidValueError(f"It is past the limit of {MAX_FRAMES:,} frames.")
    clip = Flipbook(tuple(frames))
    for option in filter(None, (each.strip().lower() for each in options)):
        if option in ("once", "loop"):
            clip = clip._replace(loop=option == "loop")
        elif (rate := _RATE.fullmatch(option)) and MIN_FPS <= float(rate[1]) <= MAX_FPS:
            clip = clip._replace(fps=float(rate[1]))
        else:
            raise InvalidValueError(f"{option!r} is not 'once', 'loop' or a rate from {MIN_FPS} to {MAX_FPS} fps.")
    return name.strip(), clip


def _frames(item: str, sheet: Sheet) -> Iterable[int]:
    if not (numbers := _RANGE.fullmatch(item)):
        return (sheet.frame_named(item),)
    first, last = int(numbers[1]), int(numbers[2] or numbers[1])
    if max(first, last) >= len(sheet.cells):
        raise InvalidValueError(f"There is no frame {max(first, last)}: they run from 0 to {len(sheet.cells) - 1}.")
    return range(first, last + 1) if first <= last else range(first, last - 1, -1)


class SpriteFrames(Constant):
    """The frames of all clips, concatenated. A "place" is an index into that sequence."""

    def __init__(self, sheet: Sheet, lines: tuple[str, ...], fps: float) -> None:
        self.sheet = sheet
        self.faults: list[str] = []
        """An error message for each custom clip that was skipped."""
        self.clips = sheet.clips | self._read(lines) or {WHOLE: Flipbook(tuple(range(len(sheet.cells))))}
        self.edges = {name: self._edges(clip, fps) for name, clip in self.clips.items()}
        """When each frame of a clip starts, and then when the last one ends."""
        self.durations = {name: edges[-1] for name, edges in self.edges.items()}
        self.cells = np.array(sheet.cells, np.float64)[[frame for clip in self.clips.values() for frame in clip.frames]]
        """The Cell at each place."""
        self.first = np.array([0, *accumulate(len(clip.frames) for clip in self.clips.values())])
        """The first place of each clip, and then the count of places."""
        self._starts = np.array([0, *accumulate(self.durations.values())])
        self._ends = np.concatenate(
            [np.add(edges[1:], self._starts[at]) for at, edges in enumerate(self.edges.values())]
        )

    def _read(self, lines: tuple[str, ...]) -> dict[str, Flipbook]:
        clips, total = {}, 0
        for line in filter(str.strip, lines):
            try:
                name, clip = read_clip(line, self.sheet)
                if (total := total + len(clip.frames)) > MAX_FRAMES:
                    self.faults.append(f"Together they are past the limit of {MAX_FRAMES:,} frames.")
                    break
                clips[name] = clip
            except GreenroomError as error:
                self.faults.append(f"{line[:60]!r} is left out. {error}")
        return clips

    def _edges(self, clip: Flipbook, fps: float) -> list[float]:
        timed = self.sheet.seconds
        if clip.fps or not any(timed):
            return [count / (clip.fps or fps) for count in range(len(clip.frames) + 1)]
        return [round(edge, 9) for edge in (0.0, *accumulate(timed[frame] or 1 / fps for frame in clip.frames))]

    def places(self, clips: NDArray[Any], times: NDArray[Any], backwards: NDArray[Any]) -> NDArray[Any]:
        """The place shown at each clip time. On a boundary between frames, it is the frame being entered."""
        found = np.searchsorted(self._ends, self._starts[clips] + times + np.where(backwards, -_EDGE, _EDGE))
        return np.minimum(np.maximum(found, self.first[clips]), self.first[clips + 1] - 1)  # type: ignore[no-any-return]
