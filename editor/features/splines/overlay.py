"""The viewport overlay for splines: an icon, and each one's line."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from greenroom.editor.ui.icons import component_icon
from greenroom.editor.ui.panels.viewport.debug_draw import Color, frame, path
from greenroom.editor.ui.panels.viewport.extending import Overlay
from greenroom.features.splines.spline import Spline
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import components_of, row_of

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

TEAL = (0.3, 0.9, 0.85, 1.0)
_MOST_SHOWN = 200


def line_of(spline: Spline) -> Floats:
    """The curve as world-space segments."""
    if len(state_of(spline).stored("points")) < 2:
        return np.zeros((0, 2, 3))
    curve = state_of(spline).curve
    return path(curve.points(curve.flattened(3.0)))


class Splines(Overlay[Spline]):
    family = Spline

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._bare: tuple[object, Floats] = None, np.zeros((0, 2, 3))

    def icon(self, component: Spline) -> tuple[str, Color]:
        return component_icon("Spline"), TEAL

    def draw_all(self) -> None:
        """Splines with nothing else on or below their object would not show at all."""
        stage, flags = self.stage, self.stage.row_flags
        if not stage.preferences.icons:
            return
        if self._bare[0] != (stamp := (id(flags), flags.version, stage.shapes.stamp)):
            objects = [(each, each.object) for each in list(stage.document.graph.tables.of(Spline))[:_MOST_SHOWN]]
            lines = [
                line_of(each)
                for each, obj in objects
                if len(components_of(obj)) == 1 and obj.active_in_hierarchy and not flags.hidden[row_of(obj)]
            ]
            self._bare = stamp, np.concatenate([np.zeros((0, 2, 3)), *lines])
        stage.debug_draw.wire(self._bare[1], frame(np.zeros(3), np.eye(3)), (*TEAL[:3], 0.6))

    def draw_selected(self, component: Spline) -> None:
        self.stage.debug_draw.lines(line_of(component), TEAL, 2.5)
