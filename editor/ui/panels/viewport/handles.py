"""Draggable handles. They are offered anew each frame, and a press goes to the nearest."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise
from math import floor, inf, log10
from typing import TYPE_CHECKING

import numpy as np
from imgui_bundle import imgui

from greenroom.editor.model.placing.transforming import tidied
from greenroom.editor.ui.service import Service
from greenroom.editor.ui.widgets import em
from greenroom.scene.columns import Floats

from .debug_draw import HOT, Color
from .stage import Drag, Stage

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

Begin = Callable[[], Drag | None]
REACH = 0.55
"""How near the mouse must come to a handle, in font heights."""
_THINNEST = 0.01
"""In metres. Size handles stop here, so that a drag cannot collapse a shape."""


def distance_to_path(pixel: Floats, pixels: Floats) -> float:
    starts, runs = pixels[:-1], pixels[1:] - pixels[:-1]
    shares = (((pixel - starts) * runs).sum(axis=1) / ((runs * runs).sum(axis=1) + 1e-12)).clip(0, 1)
    return float(np.fmin.reduce(np.hypot(*(starts + runs * shares[:, None] - pixel).T), initial=inf))


def is_inside(pixel: Floats, polygon: Floats) -> bool:
    """Whether a pixel is inside a convex polygon."""
    around = (polygon - pixel).tolist()
    sides = [ax * by - ay * bx for (ax, ay), (bx, by) in pairwise(around + around[:1])]
    return all(side > 0 for side in sides) or all(side < 0 for side in sides)


def stepped(amount: float, step: float) -> float:
    return float(tidied(np.array(round(amount / step) * step)))


def _least(start: float, direction: Floats) -> float:
    """The lower limit of a drag, in local units. A value that starts below `_THINNEST` cannot shrink further."""
    scale = float(np.linalg.norm(direction))
    return start if start * scale <= _THINNEST else float(f"{_THINNEST / scale:.3g}")


class Handles(Service):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._stage = editor.service(Stage)
        self.places: dict[str, Floats] = {}
        """The window position of each handle offered in this frame, in the active view."""
        self._nearest: tuple[float, str, Begin] | None = None
        self._hot = ""

    def begin_frame(self) -> None:
        if not self._stage.drag:
            self._hot = self._nearest[1] if self._nearest else ""
        self.places, self._nearest = {}, None

    def offer(self, name: str, place: Floats, distance: float, begin: Begin) -> bool:
        """Offer a handle `distance` pixels from the mouse (negative for priority). Returns whether it is hot."""
        if self._stage.view == self._stage.active:
            self.places[name] = place
        free = self._stage.hovered and not self._stage.drag
        if free and distance < (self._nearest[0] if self._nearest else em(REACH)):
            self._nearest = distance, name, begin
        return name == self._hot

    def take(self) -> Begin | None:
        """Make the nearest handle hot, and return the function that begins its drag. None if none is in reach."""
        self._hot = self._nearest[1] if self._nearest else ""
        return self._nearest[2] if self._nearest else None

    def let_go(self) -> None:
        """Clear the hot handle, when a drag begins elsewhere."""
        self._hot, self._nearest = "", None

    def holds(self, prefix: str) -> bool:
        """Whether a handle whose name starts with `prefix` is being dragged."""
        return self._stage.drag is not None and self._hot.startswith(prefix)

    def step_at(self, point: Floats) -> float:
        """The snap step if snapping, else a power of ten smaller than a pixel, which keeps dragged numbers short."""
        stage = self._stage
        if stage.snapping:
            return stage.preferences.move_step
        return 10.0 ** floor(log10(stage.active_lens.pixel_size(point) / 2))

    def along(self, point: Floats, direction: Floats) -> float | None:
        """The mouse's position along a line through `point`, in multiples of `direction`. None if seen end-on."""
        lens = self._stage.lens
        start, end = lens.project(
            np.array([point, point + direction * lens.pixel_size(point) / np.abs(direction).max()])
        )
        run = end - start
        if not run @ run > 1e-4:
            return None
        return lens.ray(start + run * ((self._stage.mouse - start) @ run / (run @ run))).along_line(point, direction)

    def dot(self, name: str, point: Floats, begin: Begin, color: Color) -> None:
        """Draw and offer a dot handle at a world point."""
        stage = self._stage
        pixel = stage.lens.project(point)
        hot = self.offer(name, pixel, float(np.hypot(*(stage.mouse - pixel))), begin)
        stage.debug_draw.dot(pixel, HOT if hot else color, em(0.33 if hot else 0.24))

    def slider(
        self,
        name: str,
        point: Floats,
        direction: Floats,
        value: float,
        apply: Callable[[float], object],
        color: Color,
        least: float = 0.0,
    ) -> None:
        """A dot handle that sets a number down to `least`. `direction` is the dot's movement per unit of that number.

        The `apply` from the frame of the press is used for the whole drag, so it may capture the starting values.
        """
        stage, length = self._stage, float(np.linalg.norm(direction))
        if not length or abs(direction @ stage.lens.towards_eye(point)) > 0.99 * length:
            return

        def begin() -> Drag:
            grip = self.along(point, direction) or 0.0

            def update() -> None:
                if drag.moved and (now := self.along(point, direction)) is not None:
                    step = self.step_at(point)
                    if not stage.snapping:
                        step /= 10.0 ** round(log10(length))
                    amount = max(stepped(value + now - grip, step), least)
                    apply(amount)
                    stage.readout = f"{name}  {amount:g}"

            drag = Drag("", update)
            return drag

        self.dot(name, point, begin, color)

    def slider_pair(
        self, name: str, middle: Floats, direction: Floats, value: float, apply: Callable[[float], object], color: Color
    ) -> None:
        """A slider on each side of `middle`. The sign replaces the braces in `name`."""
        for sign, outwards in (("+", direction), ("-", -direction)):
            point = self._clear_of_opposite(middle, outwards, value)
            self.slider(name.format(sign), point, outwards, value, apply, color, _least(value, outwards))

    def _clear_of_opposite(self, middle: Floats, outwards: Floats, offset: float) -> Floats:
        """`middle + outwards * offset`, or further out if that would overlap the opposite handle on screen."""
        lens = self._stage.lens
        towards_eye = lens.towards_eye(middle)
        if visible := float(np.linalg.norm(outwards - towards_eye * (outwards @ towards_eye))):
            offset = max(offset, em(REACH) * lens.pixel_size(middle) / visible)
        return middle + outwards * offset

    def box(
        self,
        matrix: Floats,
        centre: Sequence[float],
        size: Sequence[float],
        apply: Callable[[list[float], list[float]], object],
        color: Color,
    ) -> None:
        """A dot on each side of a box or rectangle, in the space of a (3, 4) matrix. `apply` takes centre and size.

        The opposite side stays in place, unless Shift is held.
        """
        axes = matrix[:, : len(size)].T
        middle = matrix[:, 3] + np.array(centre) @ axes
        for axis, sign in ((axis, sign) for axis in range(len(size)) for sign in (1, -1)):

            def resize(length: float, axis: int = axis, sign: int = sign) -> None:
                new_centre, new_size, growth = list(centre), list(size), length - size[axis]
                if imgui.get_io().key_shift:
                    new_size[axis] = max(float(tidied(np.array(length + growth))), _least(size[axis], axes[axis]))
                else:
                    new_size[axis], new_centre[axis] = length, float(tidied(np.array(centre[axis] + sign * growth / 2)))
                apply(new_centre, new_size)

            name, outwards = f"Size {'+' if sign > 0 else '-'}{'XYZ'[axis]}", axes[axis] * sign
            point = self._clear_of_opposite(middle, outwards, size[axis] / 2)
            self.slider(name, point, outwards, size[axis], resize, color, _least(size[axis], outwards))
