"""What a layer's tiles collide as: whole cells or their own shapes, from all sides or from above."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from greenroom.features.physics.hulls import sides_of
from greenroom.scene.columns import Floats
from greenroom.scene.grid import Grid

from . import regions
from .lattice import SQUARE, Lattice, Rectangle, common
from .tile_shapes import CellShape, TileShapes
from .tileset import NUMBER

Tiles = NDArray[np.uint32]


@dataclass(frozen=True)
class SolidTiles:
    lattice: Lattice
    listed: tuple[int, ...] | None
    """The numbers that collide. None stands for all, here and in `one_way`."""
    one_way: tuple[int, ...] | None
    shapes: TileShapes | None

    @property
    def overhang(self) -> float:
        return self.shapes.overhang if self.shapes else 0.0

    def read(self, cells: Grid, area: Rectangle) -> Tiles:
        """The cells of an area, with 0 for the tiles that do not collide."""
        tiles = cells.read(*area)
        return tiles if self.listed is None else np.asarray(tiles * np.isin(tiles & NUMBER, self.listed))

    def split(self, tiles: Tiles, x: int, y: int) -> tuple[regions.Mask, list[tuple[CellShape, Floats]]]:
        """The cells that collide whole, and each other shape with the (N, 1, 1, 2) centres of its cells."""
        whole, shaped = tiles & NUMBER != 0, []
        if self.shapes:
            for tile in np.unique(tiles[np.isin(tiles & NUMBER, self.shapes.numbers)]).tolist():
                if (shape := self.shapes.of(tile)) is not None:
                    whole &= ~(here := tiles == tile)
                    shaped.append((shape, self.lattice.centres(np.argwhere(here)[:, ::-1] + (x, y))[:, None, None]))
        return whole, shaped

    def area_around(self, cells: Grid, low: Floats, high: Floats) -> Rectangle:
        area = self.lattice.cells_around(low[:2] - self.overhang + SQUARE * (high - low + 2 * self.overhang)[:2])
        return common(area, cells.bounds()) if self.overhang else area

    def pieces(self, cells: Grid, low: Floats, high: Floats) -> Floats:
        area = self.area_around(cells, low, high)
        return self._pieces(self.read(cells, area), *area[:2])

    def _pieces(self, tiles: Tiles, x: int, y: int) -> Floats:
        whole, shaped = self.split(tiles, x, y)
        found = regions.polygons(whole, x, y, self.lattice)
        others = [(centres + shape.pieces).reshape(-1, *found.shape[1:]) for shape, centres in shaped]
        return np.concatenate([found, *others]) if others else found

    def pieces_for_bodies(self, cells: Grid, low: Floats, high: Floats, up: Floats) -> Iterator[tuple[Floats, bool]]:
        """A one-way tile gives only its sides that face `up`, so that a Body inside it lands on nothing."""
        x, y, _, _ = area = self.area_around(cells, low, high)
        tiles = self.read(cells, area)
        if self.one_way == ():
            yield self._pieces(tiles, x, y), False
            return
        passable = tiles if self.one_way is None else tiles * np.isin(tiles & NUMBER, self.one_way)
        yield self._pieces(tiles - passable, x, y), False
        whole, shaped = self.split(passable, x, y)
        full = self.lattice.centres(np.argwhere(whole)[:, ::-1] + (x, y))[:, None, None] + sides_of(
            self.lattice.outline
        )
        sides = np.concatenate([full.reshape(-1, 2, 2), *_outlines(shaped)])
        runs = sides[:, 1] - sides[:, 0]
        yield sides[runs[:, 1] * up[0] - runs[:, 0] * up[1] > 0].repeat(2, axis=1), True

    def shape_outlines(self, cells: Grid, area: Rectangle) -> Floats:
        """The (N, 2, 2) sides of the tiles in an area that have their own shapes, with the solid on the left."""
        shaped = self.split(self.read(cells, area), *area[:2])[1] if self.shapes else []
        return np.concatenate([np.zeros((0, 2, 2)), *_outlines(shaped)])


def _outlines(shaped: list[tuple[CellShape, Floats]]) -> Iterator[Floats]:
    return ((centres + shape.outline).reshape(-1, 2, 2) for shape, centres in shaped)
