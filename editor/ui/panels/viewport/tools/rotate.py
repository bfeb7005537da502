"""The Rotate tool: a ring about each axis, and one about the view direction."""

from functools import partial
from math import atan2, degrees

import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.model.placing.transforming import Transforming, rotation_about
from greenroom.editor.ui import theme
from greenroom.scene.columns import Floats
from greenroom.spatial.rays import across, cross, unit

from ..debug_draw import HOT, Color, arc
from ..handles import distance_to_path, stepped
from ..stage import Drag
from ..typed_amount import TypedAmount
from .gizmo import Gizmo, Placement

_EDGE_ON = 0.3
"""A ring closer to edge-on than this cosine is dragged along its tangent, as its plane gives no stable angle."""
_FREE_STEP = 0.1


class Rotate(Gizmo):
    name, icon, keys, order = "Rotate", fa.ICON_FA_ROTATE, ("E",), 2
    _swept: tuple[Floats, Floats, float] | None = None
    """Two perpendicular radius vectors, and the degrees turned from the first."""

    def draw_gizmo(self, at: Placement) -> None:
        stage = self.stage
        if self._swept and self.handles.holds(self.name):
            self._draw_sweep(at, *self._swept)
        else:
            self._swept = None
        if not stage.camera.pose.is_2d:
            stage.debug_draw.stroke(self._ring(at, at.view, 0.9, whole=True), theme.TEXT, 1, 0.18)
            self._offer_ring(at, "view", stage.lens.axes[2], 1.08, theme.TEXT)
        for axis in range(3):
            if not stage.camera.pose.is_2d or abs(at.axes[axis] @ at.view) > _EDGE_ON:
                self._offer_ring(at, "XYZ"[axis], at.axes[axis], 0.9, theme.AXES[axis])
        stage.debug_draw.dot(stage.lens.project(at.pivot), theme.TEXT, 2)

    def _ring(self, at: Placement, axis: Floats, share: float, *, whole: bool) -> Floats:
        """A ring's points on screen. Only the near half, unless it is `whole` or faces the camera."""
        facing = abs(axis @ at.view) > 0.97
        front = across(axis)[0] if facing else unit(at.view - axis * (axis @ at.view))
        reach, radius = 180 if whole or facing else 92, at.length * share
        return self.stage.lens.project(at.pivot + arc(front, cross(axis, front), -reach, reach, 64) * radius)

    def _offer_ring(self, at: Placement, name: str, axis: Floats, share: float, color: Color) -> None:
        ring = self._ring(at, axis, share, whole=name == "view" or self.handles.holds(f"{self.name} {name}"))
        distance = distance_to_path(self.stage.mouse, ring)
        color, alpha = self.offer(name, ring[20], distance, partial(self._turning, at, axis, share), color)
        self.stage.debug_draw.bold_stroke(ring, color, 1.5 if name == "view" else 2.5, alpha)

    def _turning(self, at: Placement, axis: Floats, share: float) -> Drag:
        stage, radius = self.stage, at.length * share
        edge_on = abs(axis @ at.view) < _EDGE_ON
        grip = None if edge_on else stage.ray.on_plane(at.pivot, axis)
        first = unit(at.view - axis * (axis @ at.view) if grip is None else grip - at.pivot)
        second, turned, typed = cross(axis, first), [0.0], TypedAmount()
        start = self.handles.along(at.pivot, second * radius) or 0.0

        def update(objects: Transforming) -> None:
            if grip is None:
                turned[0] = (
                    turned[0]
                    if (now := self.handles.along(at.pivot, second * radius)) is None
                    else degrees(now - start)
                )
            elif (point := stage.ray.on_plane(at.pivot, axis)) is not None:
                angle = degrees(atan2((point - at.pivot) @ second, (point - at.pivot) @ first))
                turned[0] += (angle - turned[0] + 180) % 360 - 180
            if (amount := typed.value()) is None:
                amount = stepped(turned[0], stage.preferences.turn_step if stage.snapping else _FREE_STEP)
            objects.turn(axis, amount)
            if stage.preferences.about_centre:
                objects.move_about(self.fixed_point(at), rotation_about(axis, amount))
            self._swept, stage.readout = (first * radius, second * radius, amount), f"{amount:+g}°"

        return self.transforming(update, hold=at, typed=typed)

    def _draw_sweep(self, at: Placement, first: Floats, second: Floats, amount: float) -> None:
        debug_draw, lens = self.stage.debug_draw, self.stage.lens
        centre, shown = lens.project(at.pivot), min(max(amount, -360), 360)
        # Fill in two halves, so that each is convex.
        for start, stop in ((0, shown / 2), (shown / 2, shown)):
            debug_draw.fill(
                np.vstack([lens.project(at.pivot + arc(first, second, start, stop, 16)), centre]), HOT, 0.22
            )
        ends = lens.project(at.pivot + arc(first, second, 0, amount, 1))
        debug_draw.stroke(np.array([ends[0], centre]), HOT, 1, 0.6)
        debug_draw.stroke(np.array([ends[1], centre]), HOT, 1.5)
