"""Sprite sheets: the frames of an image, and the clips that run through them."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple
from unicodedata import normalize

from greenroom.core.errors import InvalidValueError, NotFoundError, did_you_mean

MAX_FRAMES = 65_536
"""The limit on frames in a sheet, and on the total length of its clips."""
MAX_PIXEL = 1_000_000
WHOLE = "all"
"""The name of the default clip, for a sheet that defines none."""
_IMAGE_SUFFIX = re.compile(r"\.(png|jpe?g|gif|bmp|tga|webp|psd|ase|aseprite)$", re.IGNORECASE)


class Cell(NamedTuple):
    """One frame, in pixels from the top left. A packer may have trimmed and rotated it."""

    x: float
    y: float
    width: float
    height: float
    """x, y, width and height are the frame's rectangle in the image."""
    left: float
    top: float
    """`left` and `top` are the transparent pixels that were trimmed from those sides."""
    full_width: float
    full_height: float
    turned: bool = False
    """Whether the frame is stored rotated 90° clockwise."""

    @classmethod
    def plain(cls, x: float, y: float, width: float, height: float) -> "Cell":
        return cls(x, y, width, height, 0, 0, width, height)


class Flipbook(NamedTuple):
    """A clip. Where `fps` or `loop` is None, the sheet's timing or the animator's setting applies."""

    frames: tuple[int, ...]
    fps: float | None = None
    loop: bool | None = None


@dataclass(frozen=True, eq=False)
class Sheet:
    image: str
    cells: tuple[Cell, ...]
    names: tuple[str, ...] = ()
    seconds: tuple[float | None, ...] = ()
    """How long each frame shows. Like `names`, it is empty for a grid."""
    clips: dict[str, Flipbook] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    """Warnings about parts of the atlas that could not be used."""

    @cached_property
    def _by_name(self) -> dict[str, int]:
        return {name: index for index, name in reversed(list(enumerate(self.names)))}

    def frame_named(self, name: str) -> int:
        index = self._by_name.get(frame_name(name))
        if index is None:
            raise NotFoundError(f"There is no frame {name!r}.{did_you_mean(name, self.names[:5000])}")
        return index


def frame_name(name: str) -> str:
    """Packers name a frame after its file, with or without the extension."""
    return normalize("NFC", _IMAGE_SUFFIX.sub("", name))


def numbered_runs(names: tuple[str, ...]) -> dict[str, Flipbook]:
    """`walk_1`, `walk_2` and `walk_10` make the clip `walk`, in that order. A name with no number is a clip too."""
    runs: dict[str, list[tuple[int, str, int]]] = {}
    for index, name in enumerate(names):
        stem = name.rstrip("0123456789")
        digits = name[len(stem) :].lstrip("0")
        runs.setdefault(stem.rstrip("_-./ ") or WHOLE, []).append((len(digits), digits, index))
    return {name: Flipbook(tuple(index for _, _, index in sorted(run))) for name, run in runs.items()}


def grid(image: str, area: Cell, columns: int, rows: int, spacing: int) -> Sheet:
    """Cut part of an image into equal frames, numbered along each row from the top left."""
    if columns * rows > MAX_FRAMES:
        raise InvalidValueError(f"A grid of {columns} by {rows} is past the limit of {MAX_FRAMES:,} frames.")
    across, down = (area.width + spacing) / columns, (area.height + spacing) / rows
    if min(across, down) - spacing < 1:
        raise InvalidValueError(
            f"{area.width:g} by {area.height:g} pixels are too few for {columns} by {rows} frames, {spacing} apart."
        )
    cells = tuple(
        Cell.plain(area.x + column * across, area.y + row * down, across - spacing, down - spacing)
        for row in range(rows)
        for column in range(columns)
    )
    return Sheet(image, cells)
