"""The viewport's four cameras, and how its area is divided among them."""

from contextlib import suppress
from typing import Annotated, Any

import msgspec
import numpy as np

from greenroom.scene.columns import Floats

from .camera import NEAREST, SIDES, EditorCamera, Pose

MAIN = 0
"""The index of the perspective view, which is the only one shown until the viewport is split."""
GAP = 2.0
"""The width of a divider, in pixels."""
LEAST_SHARE = 0.1
_SIDES = ("Top", "Front", "Right")
_CELLS = ((1, 0), (0, 0), (0, 1), (1, 1))
"""Each view's column and row. As in a technical drawing, the front view has the top above it and the side beside it."""
_Share = Annotated[float, msgspec.Meta(ge=LEAST_SHARE, le=1 - LEAST_SHARE)]


class _Split(msgspec.Struct):
    """Stored beside the fields of the main view's pose."""

    sides: tuple[Pose, Pose, Pose]
    on: bool = False
    maximised: Annotated[int, msgspec.Meta(ge=0, le=3)] | None = None
    dividers: tuple[_Share, _Share] = (0.5, 0.5)


def _camera_at(pose: Pose) -> EditorCamera:
    return EditorCamera(pose.aimed(np.array(pose.target), pose.distance or NEAREST))


class Views:
    def __init__(self) -> None:
        self.cameras = [EditorCamera()]
        """The main camera and, once the viewport has been split, the three others."""
        self.split = False
        self.maximised: int | None = None
        self.dividers = 0.5, 0.5
        """Where the vertical and the horizontal divider are, as shares of the width and the height."""

    @property
    def shown(self) -> list[int]:
        if not self.split:
            return [MAIN]
        return list(range(len(_CELLS))) if self.maximised is None else [self.maximised]

    def set_split(self, split: bool) -> None:
        if len(self.cameras) == 1:
            self.reset()
        self.split, self.maximised = split, None

    def reset(self) -> None:
        """Centre the dividers, and aim the top, front and side views at what the main one looks at."""
        main, self.dividers = self.cameras[MAIN].goal, (0.5, 0.5)
        self.cameras[1:] = [EditorCamera(Pose(main.target, *SIDES[name], main.distance, True)) for name in _SIDES]

    def crossing(self, corner: Floats, size: Floats) -> Floats:
        """The top left corner of the square in which the dividers cross."""
        point: Floats = corner + np.floor((size - GAP) * self.dividers)
        return point

    def place(self, index: int, corner: Floats, size: Floats) -> tuple[Floats, Floats]:
        """The corner and size of a shown view, given those of the whole viewport."""
        if len(self.shown) == 1:
            return corner, size
        crossing, is_after = self.crossing(corner, size), np.array(_CELLS[index], np.bool_)
        low = np.where(is_after, crossing + GAP, corner)
        return low, np.maximum(np.where(is_after, corner + size, crossing) - low, 1.0)

    def at(self, pixel: Floats, corner: Floats, size: Floats) -> int:
        """The shown view that is nearest to a pixel."""
        if len(shown := self.shown) == 1:
            return shown[0]
        column, row = (pixel >= self.crossing(corner, size) + GAP / 2).tolist()
        return _CELLS.index((column, row))

    def stored(self) -> dict[str, Any]:
        main, *sides = (camera.goal for camera in self.cameras)
        stored: dict[str, Any] = msgspec.to_builtins(main)
        if sides:
            split = _Split((sides[0], sides[1], sides[2]), self.split, self.maximised, self.dividers)
            stored["split"] = msgspec.to_builtins(split)
        return stored

    @classmethod
    def read(cls, stored: Any) -> "Views | None":
        """The inverse of `stored`. None if the main view is unreadable. An unreadable split is left out."""
        views = cls()
        try:
            views.cameras = [_camera_at(msgspec.convert(stored, Pose))]
        except msgspec.ValidationError:
            return None
        with suppress(msgspec.ValidationError):
            split = msgspec.convert(stored.get("split"), _Split)
            views.cameras += map(_camera_at, split.sides)
            views.split, views.maximised, views.dividers = split.on, split.maximised, split.dividers
        return views
