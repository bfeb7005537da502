"""The outline of a sprite's frame."""

from __future__ import annotations

from greenroom.editor.ui.panels.viewport.compositing import OUTLINE
from greenroom.editor.ui.panels.viewport.debug_draw import matrix_of, path
from greenroom.editor.ui.panels.viewport.extending import Overlay
from greenroom.features.sprites.sprite import Sprite
from greenroom.scene.component_state import state_of


class Sprites(Overlay[Sprite]):
    family = Sprite

    def draw_selected(self, component: Sprite) -> None:
        if component.enabled:
            outline = path(state_of(component).vertices(self.stage.document.assets)[[0, 1, 2, 3, 0]])
            matrix = matrix_of(component.object).copy()
            matrix[:2, 3] += self.stage.shapes.drift_of(component.object)[:2]
            self.stage.debug_draw.wire(outline, matrix, (*OUTLINE[:3], 0.45), 1.0)
