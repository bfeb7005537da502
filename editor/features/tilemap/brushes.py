"""What the tile tool paints with: a stamp as a pattern, its tiles at random, or a terrain."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from greenroom.features.tilemap import autotiling, regions
from greenroom.features.tilemap.lattice import Rectangle, holds
from greenroom.features.tilemap.regions import Mask
from greenroom.features.tilemap.scattering import scattered
from greenroom.features.tilemap.tile_map import TileMap
from greenroom.features.tilemap.tileset import NUMBER, TILES
from greenroom.scene.component_state import state_of
from greenroom.scene.grid import CHUNK, Grid

from .painting import Cell, Stamp

_LONGEST_LINE = 4096
"""The longest stroke segment, in cells. Near the horizon a one-pixel mouse move can span far more."""


class Brush:
    shown: Stamp
    """What shows under the mouse. Its size is the brush's."""
    erases = False
    by_sides = False
    """Whether the cells of a line must share sides."""

    def over(self, grid: Grid, area: Rectangle, anchor: Cell, where: Mask | None = None) -> Grid:
        """Paint an area, or the cells of it that are marked. One copy of a pattern starts at `anchor`."""
        raise NotImplementedError

    def along(self, grid: Grid, start: Cell, end: Cell, anchor: Cell) -> Grid:
        """Paint a line without gaps."""
        is_long = max(abs(end[0] - start[0]), abs(end[1] - start[1])) > _LONGEST_LINE
        x, y, width, height = self.shown.area_at((0, 0))
        for piece in regions.pieces_of(regions.line(end if is_long else start, end, self.by_sides)):
            corner, where = regions.mask_of(np.add(piece, (x, y)), (width, height))
            grid = self.over(grid, (*corner, where.shape[1], where.shape[0]), anchor, where)
        return grid

    def poured(self, layer: TileMap, cell: Cell, in_view: Rectangle) -> Grid:
        """Flood fill from `cell`, up to the layer's bounds or, if the cell is outside them, the view's."""
        within = next((each for each in (layer.bounds, in_view) if holds(each, cell)), (*cell, 1, 1))
        area, where = regions.flooded(layer.cells, cell, within, state_of(layer).lattice)
        return self.over(layer.cells, area, self.shown.area_at(cell)[:2], where)


class Pattern(Brush):
    def __init__(self, stamp: Stamp) -> None:
        self.shown, self.erases = stamp, not stamp.tiles.any()

    def over(self, grid: Grid, area: Rectangle, anchor: Cell, where: Mask | None = None) -> Grid:
        (x, y, width, height), stamp = area, self.shown.tiles
        TILES.hold(width * height // CHUNK**2)
        rows = stamp.take(np.arange(height) + y - anchor[1], axis=0, mode="wrap")
        tiles = rows[:, (np.arange(width) + x - anchor[0]) % rows.shape[1]]
        if stamp.any() and not stamp.all():
            where = tiles != 0 if where is None else where & (tiles != 0)
        return grid.written(x, y, tiles, where)


class Random(Brush):
    """A tile is as likely as it is frequent in the stamp, times the probability that its tileset gives it."""

    def __init__(self, stamp: Stamp, chances: Mapping[int, float], seed: int) -> None:
        self._tiles, counts = np.unique(stamp.tiles[stamp.tiles != 0], return_counts=True)
        self._weights = counts * np.array([chances.get(each, 1.0) for each in (self._tiles & NUMBER).tolist()])
        self._seed, self.shown = seed, Stamp.of(self._tiles[0])

    def over(self, grid: Grid, area: Rectangle, anchor: Cell, where: Mask | None = None) -> Grid:
        TILES.hold(area[2] * area[3] // CHUNK**2)
        return grid.written(*area[:2], scattered(area, self._tiles, self._weights, self._seed), where)


@dataclass
class Autotile(Brush):
    layer: TileMap
    terrain: str
    shown: Stamp
    erases: bool = False
    by_sides: bool = True

    def over(self, grid: Grid, area: Rectangle, anchor: Cell, where: Mask | None = None) -> Grid:
        autotiling.hold_area(*area[2:])
        where = np.ones((area[3], area[2]), np.bool_) if where is None else where
        return state_of(self.layer).with_terrain(grid, self.terrain, area[:2], where, self.erases)
