"""The viewport gizmo of a 2D light: its icon, and handles for its range and cone."""

from functools import partial
from math import atan2, cos, degrees, radians, sin

import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.ui.panels.viewport.debug_draw import CIRCLE, Color, arc, frame, matrix_of, path
from greenroom.editor.ui.panels.viewport.extending import Overlay
from greenroom.editor.ui.panels.viewport.handles import stepped
from greenroom.editor.ui.panels.viewport.overlays.lights import WARM, icon_color
from greenroom.editor.ui.panels.viewport.stage import Drag
from greenroom.features.sprites.light2d import Light2D
from greenroom.scene.columns import Floats
from greenroom.spatial.rays import AXES

_INNER_REACH = 0.7
"""The fraction of the range at which the inner angle is drawn, so that its handles never overlap the outer ones."""


def _placement(light: Light2D) -> tuple[Floats, Floats]:
    """The light's position, and its axes as rows. A 2D light stays in the XY plane even if its object is tilted."""
    matrix = matrix_of(light.object)
    turn = atan2(matrix[1, 0], matrix[0, 0]) if light.kind == "cone" else 0.0
    return matrix[:, 3], np.array([(cos(turn), sin(turn), 0), (-sin(turn), cos(turn), 0), (0, 0, 1)])


def _sector(angle: float) -> Floats:
    return path(np.vstack([np.zeros(3), arc(AXES[0], AXES[1], -angle, angle), np.zeros(3)]))


class Lights2D(Overlay[Light2D]):
    family = Light2D

    def icon(self, component: Light2D) -> tuple[str, Color]:
        return fa.ICON_FA_SUN if component.kind == "global" else fa.ICON_FA_LIGHTBULB, icon_color(component.color)

    def draw_selected(self, component: Light2D) -> None:
        debug_draw, (origin, axes) = self.stage.debug_draw, _placement(component)
        matrix = frame(origin, axes * component.range)
        if component.kind == "point":
            debug_draw.wire(CIRCLE, matrix, WARM)
        elif component.kind == "cone":
            debug_draw.wire(_sector(component.outer_angle), matrix, WARM)
            debug_draw.wire(
                _sector(min(component.inner_angle, component.outer_angle)) * _INNER_REACH, matrix, (*WARM[:3], 0.5)
            )

    def draw_handles(self, component: Light2D) -> None:
        if component.kind == "global":
            return
        (origin, axes), reach = _placement(component), component.range
        ways = {"Range +X": axes[0], "Range +Y": axes[1], "Range -X": -axes[0], "Range -Y": -axes[1]}
        if component.kind == "cone":
            ways = {"Range": axes[0]}
            self._offer_angle(component, "outer_angle", component.outer_angle, reach)
            inner = min(component.inner_angle, component.outer_angle)
            self._offer_angle(component, "inner_angle", inner, reach * _INNER_REACH)
        for name, way in ways.items():
            self.handles.slider(name, origin + way * reach, way, reach, partial(_set_range, component), WARM)

    def _offer_angle(self, light: Light2D, field: str, angle: float, reach: float) -> None:
        """Add a handle on each edge of the cone. Dragging it around the light sets the angle."""
        stage, (origin, axes), label = self.stage, _placement(light), field.replace("_", " ").capitalize()

        def begin() -> Drag:
            def update() -> None:
                if drag.moved and (point := stage.lens.ray(stage.mouse).on_plane(origin, AXES[2])) is not None:
                    along, aside, _ = axes @ (point - origin)
                    step = stage.preferences.turn_step if stage.snapping else 0.5
                    amount = min(max(stepped(degrees(atan2(abs(aside), along)), step), 0.5), 180.0)
                    setattr(light, field, amount)
                    stage.readout = f"{label}  {amount:g}°"

            drag = Drag("", update)
            return drag

        for sign, turn in (("+", radians(angle)), ("-", -radians(angle))):
            edge = origin + (axes[0] * cos(turn) + axes[1] * sin(turn)) * reach
            self.handles.dot(f"{label} {sign}", edge, begin, WARM)


def _set_range(light: Light2D, wanted: float) -> None:
    light.range = min(max(wanted, 0.01), 1e6)
