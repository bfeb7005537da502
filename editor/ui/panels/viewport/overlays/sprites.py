"""A sprite's extent, for framing, box select, snapping and aligning, and the outline of its frame."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ......components.sprite import Sprite
from ......scene.columns import Floats
from ......scene.graph import Graph
from ......simulation.animation.quads import SpriteQuads
from ..compositing import OUTLINE
from ..extending import Overlay
from ..pen import matrix_of, path

if TYPE_CHECKING:
    from ....editor import Editor


class Sprites(Overlay[Sprite]):
    family = Sprite

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._known: tuple[Graph, int, SpriteQuads] | None = None
        self._unreported: set[int] = set()

    def _quads(self) -> SpriteQuads:
        document = self.stage.document
        graph, version = document.graph, document.scene._assets.version
        if self._known is None or self._known[:2] != (graph, version):
            self._known, self._unreported = (graph, version, SpriteQuads(document.scene._simulation)), set()
        self._unreported.update(self._known[2].sync().tolist())
        return self._known[2]

    def closing(self) -> None:
        self._known = None

    def reshaped(self) -> set[int]:
        """An animator changes the frame with no edit to the Sprite."""
        if len(self.stage.document.graph.tables.of(Sprite)):
            self._quads()
            slots, self._unreported = self._unreported, set()
            return slots
        return set()

    def vertices(self, component: Sprite) -> Floats:
        return np.pad(self._quads().corners[component._slot], ((0, 0), (0, 1)))

    def bounds(self, component: Sprite) -> Floats:
        (left, bottom), (right, top) = self._quads().corners[component._slot, ::2].tolist()
        return np.array([(min(left, right), min(bottom, top), 0), (max(left, right), max(bottom, top), 0)])

    def draw_selected(self, component: Sprite) -> None:
        if component.enabled:
            outline = path(self.vertices(component)[[0, 1, 2, 3, 0]])
            self.stage.pen.wire(outline, matrix_of(component.object), (*OUTLINE[:3], 0.45), 1.0)
