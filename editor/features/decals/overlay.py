"""The viewport overlay for a decal: icon, box, projection direction and size handles."""

import numpy as np

from greenroom.editor.model.placing.transforming import tidied
from greenroom.editor.ui.icons import component_icon
from greenroom.editor.ui.panels.viewport.debug_draw import BOX, Color, matrix_of
from greenroom.editor.ui.panels.viewport.extending import Overlay
from greenroom.editor.ui.widgets import em
from greenroom.features.decals.decal import Decal
from greenroom.scene.component_state import state_of
from greenroom.scene.world import parent_matrix

_VIOLET = (0.78, 0.62, 1.0, 1.0)
_FEW = 20
_TIP = (0, 0, -1.0)
_ARROW = np.array([(start, _TIP) for start in [(0, 0, 1), *((x, y, -0.55) for x in (-0.1, 0.1) for y in (-0.1, 0.1))]])
_TOP = np.array([[(side * 0.15, 1, 1.0), (0, 1.2, 1)] for side in (-1, 1)])
"""A chevron that marks the top edge of the image."""
_OUTLINE = np.concatenate([BOX, _ARROW, _TOP])


class Decals(Overlay[Decal]):
    family = Decal
    has_size_handles = True

    def icon(self, component: Decal) -> tuple[str, Color] | None:
        """With many decals, those that are small on screen get no icon: it would cover a bullet hole."""
        if len(self.stage.document.graph.tables.of(Decal)) > _FEW:
            matrix = matrix_of(component.object)
            width = np.abs(matrix[:, :2] * state_of(component).stored("size")[:2]).max()
            if width < self.stage.lens.pixel_size(matrix[:, 3]) * em(4):
                return None
        return component_icon("Decal"), _VIOLET

    def draw_selected(self, component: Decal) -> None:
        matrix = matrix_of(component.object)
        matrix[:, :3] *= np.divide(state_of(component).stored("size"), 2)
        self.stage.debug_draw.wire(_OUTLINE, matrix, _VIOLET)

    def draw_handles(self, component: Decal) -> None:
        obj, matrix = component.object, matrix_of(component.object)
        own_axes = np.linalg.pinv(np.array(parent_matrix(obj))[:3, :3]) @ matrix[:, :3]
        position = np.array(obj.position)

        def resize(centre: list[float], size: list[float]) -> None:
            # The box is centred on its object, so the object must move to keep the opposite face in place.
            component.size = size
            moved = tidied(position + own_axes @ centre) if any(centre) else position
            if tuple(moved) != tuple(obj.position):
                obj.position = moved.tolist()

        self.handles.box(matrix, (0, 0, 0), state_of(component).stored("size"), resize, _VIOLET)
