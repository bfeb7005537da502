"""A decal's icon, its box, the way that it projects, and its size handles."""

import numpy as np

from ......components.decal import Decal
from ......scene.columns import Floats
from ......scene.world import parent_matrix
from .....model.placing.transforming import tidied
from ....icons import component_icon
from ....widgets import em
from ..extending import Overlay
from ..pen import BOX, Color, matrix_of

_VIOLET = (0.78, 0.62, 1.0, 1.0)
_FEW = 20
_TIP = (0, 0, -1.0)
_ARROW = np.array([(start, _TIP) for start in [(0, 0, 1), *((x, y, -0.55) for x in (-0.1, 0.1) for y in (-0.1, 0.1))]])
_TOP = np.array([[(side * 0.15, 1, 1.0), (0, 1.2, 1)] for side in (-1, 1)])
"""A roof over the side where the picture has its top."""
_OUTLINE = np.concatenate([BOX, _ARROW, _TOP])


class Decals(Overlay[Decal]):
    family = Decal
    has_size_handles = True

    def icon(self, component: Decal) -> tuple[str, Color] | None:
        """Among many, those that look small have none: bullet holes would hide behind their own icons."""
        if len(self.stage.document.graph.tables.of(Decal)) > _FEW:
            matrix = matrix_of(component.object)
            width = np.abs(matrix[:, :2] * component._stored("size")[:2]).max()
            if width < self.stage.lens.pixel_size(matrix[:, 3]) * em(4):
                return None
        return component_icon("Decal"), _VIOLET

    def bounds(self, component: Decal) -> Floats:
        """The picture, without the box's depth: set down on a surface, it must have that in its middle."""
        return np.outer((-0.5, 0.5), (*component._stored("size")[:2], 0))

    def draw_selected(self, component: Decal) -> None:
        matrix = matrix_of(component.object)
        matrix[:, :3] *= np.divide(component._stored("size"), 2)
        self.stage.pen.wire(_OUTLINE, matrix, _VIOLET)

    def draw_handles(self, component: Decal) -> None:
        obj, matrix = component.object, matrix_of(component.object)
        own_axes = np.linalg.pinv(np.array(parent_matrix(obj))[:3, :3]) @ matrix[:, :3]
        position = np.array(obj.position)

        def resize(centre: list[float], size: list[float]) -> None:
            # The box is centred on its object, so that moves to keep the opposite side where it is.
            component.size = size  # type: ignore[assignment]
            moved = tidied(position + own_axes @ centre) if any(centre) else position
            if tuple(moved) != tuple(obj.position):
                obj.position = moved.tolist()

        self.handles.box(matrix, (0, 0, 0), component._stored("size"), resize, _VIOLET)
