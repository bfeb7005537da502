"""One TileMap on the GPU: a small texture of tile numbers for each chunk that has been seen."""

from typing import NamedTuple

import moderngl
import numpy as np

from greenroom.render.graphics import Resources
from greenroom.render.textures import blank_texture
from greenroom.scene.columns import Floats
from greenroom.scene.grid import CHUNK, Grid, Key

from ..lattice import Lattice
from ..tileset import TILES
from .tile_atlas import TileAtlas

FURTHEST = 32
"""The furthest that a picture may overhang its cell, in cells."""


class Patch(NamedTuple):
    """A chunk's texture, with a border of neighbouring cells whose pictures may overhang into it."""

    texture: moderngl.Texture
    reach: tuple[float, ...]


class TileLayer:
    """The chunk textures of one layer. Recreate it when its atlas, lattice or cell size in pixels changes."""

    def __init__(
        self, ctx: moderngl.Context, resources: Resources, atlas: TileAtlas, lattice: Lattice, pixels: tuple[int, int]
    ) -> None:
        self._ctx, self._resources = ctx, resources
        self.atlas, self.lattice, self.pixels = atlas, lattice, pixels
        self.border = int(min(np.ceil(np.abs(atlas.reach(None, lattice, pixels)).max() - 0.5 - 1e-9), FURTHEST))
        self.keys: Floats = np.zeros((0, 2))
        """The chunks that may have something to draw."""
        self._grid = Grid(TILES)
        self._patches: dict[Key, Patch | None] = {}

    def follow(self, grid: Grid) -> None:
        """Switch to a new version of the grid, freeing only the textures of changed chunks and their neighbours."""
        former, self._grid = self._grid, grid
        changed = list(former.changed_chunks(grid))
        for key in self._with_neighbours(changed):
            if patch := self._patches.pop(key, None):
                self._resources.free(patch.texture)
        if any(former.chunk(key) is None or grid.chunk(key) is None for key in changed):
            self.keys = np.array(sorted(self._with_neighbours([key for key, _ in grid.chunks()]))).reshape(-1, 2)

    def _with_neighbours(self, keys: list[Key]) -> set[Key]:
        steps = (-1, 0, 1) if self.border else (0,)
        return {(x + across, y + up) for x, y in keys for across in steps for up in steps}

    def patch(self, key: Key) -> Patch | None:
        if key not in self._patches:
            side, self._patches[key] = CHUNK + 2 * self.border, None
            cells = self._grid.read(key[0] * CHUNK - self.border, key[1] * CHUNK - self.border, side, side)
            if cells.any():
                reach = np.array([[-0.5, -0.5], [0.5, 0.5]])
                if self.border:
                    reach = self.atlas.reach(np.unique(cells[cells != 0]), self.lattice, self.pixels)
                texture = self._resources.own(blank_texture(self._ctx, (side, side), 1, "u4"))
                texture.write(cells)
                self._patches[key] = Patch(texture, tuple(reach.clip(-FURTHEST, FURTHEST).ravel().tolist()))
        return self._patches[key]

    def release(self) -> None:
        self.follow(Grid(TILES))
