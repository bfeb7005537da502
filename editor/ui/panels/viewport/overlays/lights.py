"""A light's icon, and its direction, range and cone."""

from collections.abc import Iterable
from functools import partial
from math import atan2, cos, degrees, radians, sin

import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.components.light3d import Light3D
from greenroom.editor.ui.widgets import em
from greenroom.scene.columns import Floats

from ..debug_draw import CIRCLE, SPHERE, Color, arc, frame, path, rigid_frame
from ..extending import Overlay

WARM = (1.0, 0.9, 0.55, 1.0)
_AROUND = arc(np.array([1.0, 0, 0]), np.array([0, 1.0, 0]), 0, 315, 7)
_SUNBEAMS = np.concatenate([CIRCLE, np.stack([_AROUND, _AROUND - (0, 0, 5)], axis=1)])
_UNLIMITED = 9.0
"""The drawn reach of a light with no range, in font heights."""


def icon_color(light: Iterable[float]) -> Color:
    red, green, blue = (0.35 + 0.65 * each for each in light)
    return WARM if min(red, green, blue) > 0.99 else (red, green, blue, 1.0)


def _cone(degrees_from_axis: float, *, sides: bool) -> Floats:
    """The segments of a cone along -Z, with a slant length of 1."""
    radius, depth = sin(radians(degrees_from_axis)), cos(radians(degrees_from_axis))
    rim = _AROUND[::2] * radius - (0, 0, depth)
    rays = np.stack([np.zeros_like(rim), rim], axis=1)
    return np.concatenate([CIRCLE * radius - (0, 0, depth), rays[: 4 * sides]])


class Lights(Overlay[Light3D]):
    family = Light3D

    def icon(self, component: Light3D) -> tuple[str, Color]:
        return fa.ICON_FA_SUN if component.kind == "directional" else fa.ICON_FA_LIGHTBULB, icon_color(component.color)

    def draw_selected(self, component: Light3D) -> None:
        debug_draw, (origin, axes) = self.stage.debug_draw, rigid_frame(component.object)
        if component.kind == "directional":
            debug_draw.wire(_SUNBEAMS, frame(origin, axes * self.stage.lens.pixel_size(origin) * em(1.6)), WARM)
        elif component.kind == "spot":
            matrix = frame(origin, axes * self._reach(component, origin))
            debug_draw.wire(_cone(component.outer_angle, sides=True), matrix, WARM)
            debug_draw.wire(
                _cone(min(component.inner_angle, component.outer_angle), sides=False), matrix, (*WARM[:3], 0.5)
            )
            edge = component.outer_angle
            for side in np.eye(3)[:2]:
                debug_draw.wire(path(arc(-np.eye(3)[2], side, -edge, edge, 24)), matrix, (*WARM[:3], 0.5))
        else:
            color = WARM if component.range else (*WARM[:3], 0.3)
            debug_draw.wire(SPHERE, frame(origin, np.eye(3) * self._reach(component, origin)), color)

    def _reach(self, light: Light3D, origin: Floats) -> float:
        return light.range or self.stage.lens.pixel_size(origin) * em(_UNLIMITED)

    def draw_handles(self, component: Light3D) -> None:
        origin, axes = rigid_frame(component.object)
        reach, set_range = self._reach(component, origin), partial(setattr, component, "range")
        if component.kind == "point":
            for name, direction in zip("XYZ", np.eye(3), strict=True):
                self.handles.slider_pair(f"Range {{}}{name}", origin, direction, reach, set_range, WARM)
        elif component.kind == "spot":
            self.handles.slider("Range", origin - axes[2] * reach, -axes[2], reach, set_range, WARM)
            radius, depth = (reach * part(radians(component.outer_angle)) for part in (sin, cos))

            def widen(wanted: float) -> None:
                component.outer_angle = min(max(round(degrees(atan2(wanted, max(depth, reach / 10))), 1), 0.1), 90)
                self.stage.readout = f"Outer angle  {component.outer_angle:g}°"

            for name, side in (("Angle X", axes[0]), ("Angle Y", axes[1])):
                self.handles.slider(name, origin - axes[2] * depth + side * radius, side, radius, widen, WARM)
