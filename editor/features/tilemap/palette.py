"""What is chosen to paint with: a stamp or a terrain."""

from __future__ import annotations

import random
from contextlib import suppress
from typing import TYPE_CHECKING

from greenroom.core.errors import GreenroomError
from greenroom.editor.ui.service import Service
from greenroom.features.tilemap.terrains import Terrain
from greenroom.features.tilemap.tile_map import TileMap
from greenroom.features.tilemap.tileset import Tileset
from greenroom.scene.component_state import state_of

from .brushes import Autotile, Brush, Pattern, Random
from .painting import ERASER, Stamp

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor


class TilePalette(Service):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.stamp = Stamp.of(1)
        self.terrain = ""
        """The terrain that is painted in place of the stamp, in a layer that has it."""
        self.is_random = False
        self.wanted = 0
        """A tile for the panel to scroll to."""

    def choose(self, stamp: Stamp, *, reveal: bool = False) -> None:
        self.stamp, self.terrain = stamp, ""
        self.wanted = min(stamp.numbers, default=0) if reveal else 0

    def tileset(self, layer: TileMap) -> Tileset:
        """One with no tiles, if the layer's cannot be read."""
        with suppress(GreenroomError):
            return state_of(layer).tileset(self.editor.shown.assets)
        return Tileset((), (1, 1))

    def terrains(self, layer: TileMap) -> dict[str, Terrain]:
        with suppress(GreenroomError):
            return {} if layer.shape == "hexagon" else state_of(layer).terrains(self.editor.shown.assets)
        return {}

    def brush(self, layer: TileMap, erases: bool) -> Brush:
        if self.terrain and (terrain := self.terrains(layer).get(self.terrain)):
            return Autotile(layer, self.terrain, ERASER if erases else Stamp.of(terrain.sample), erases)
        if self.is_random and not erases and self.stamp.tiles.any():
            return Random(self.stamp, self.tileset(layer).chances, random.getrandbits(32))
        return Pattern(ERASER if erases else self.stamp)
