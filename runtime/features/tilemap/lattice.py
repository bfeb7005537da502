"""Where the cells of a tile map lie in its object's XY plane."""

from dataclasses import dataclass
from functools import cached_property
from math import floor
from typing import Any, Literal

import numpy as np

from greenroom.scene.columns import Floats
from greenroom.scene.grid import REACH

Shape = Literal["rectangle", "isometric", "hexagon"]
Stagger = Literal["odd rows", "even rows", "odd columns", "even columns"]
Rectangle = tuple[int, int, int, int]
"""A rectangle of cells: x, y, width and height, from the bottom left."""

_AROUND = np.array([(x, y) for x in (0, -1, 1) for y in (0, -1, 1)])
SQUARE = np.array([(0.0, 0), (1, 0), (1, 1), (0, 1)])


@dataclass(frozen=True)
class Lattice:
    shape: Shape = "rectangle"
    size: tuple[float, float] = (1.0, 1.0)
    """The size of one cell's axis-aligned bounding box."""
    stagger: Stagger = "odd rows"
    side: float = 0.5
    """The length of a hexagon's two straight sides, as a fraction of its bounding box."""

    @property
    def in_columns(self) -> bool:
        return self.shape == "hexagon" and self.stagger.endswith("columns")

    @property
    def parity(self) -> int:
        """1 if the odd rows or columns are staggered, 0 if the even ones are."""
        return int(self.stagger.startswith("odd"))

    @property
    def turns_by_sixths(self) -> bool:
        return self.shape == "hexagon" and self.side > 0

    @cached_property
    def basis(self) -> Floats:
        """A 2 by 2 matrix whose columns are the offsets to the next cell in x and in y."""
        (width, height), step = self.size, (1 + self.side) / 2
        if self.shape == "isometric":
            return np.array([[width / 2, width / 2], [-height / 2, height / 2]])
        if self.shape == "rectangle":
            return np.diag([float(width), height])
        return np.diag([width * step, height] if self.in_columns else [width, height * step])

    @cached_property
    def inverse(self) -> Floats:
        return np.asarray(np.linalg.inv(self.basis), np.float64)

    @cached_property
    def shift(self) -> Floats:
        """The stagger offset: half a cell to the right for rows, or half a cell down for columns."""
        width, height = self.size if self.shape == "hexagon" else (0, 0)
        return np.array((0, -height / 2) if self.in_columns else (width / 2, 0))

    @cached_property
    def outline(self) -> Floats:
        """A cell's corners from its centre, anticlockwise."""
        side = self.side
        if self.shape == "rectangle":
            corners = SQUARE * 2 - 1
        elif not self.turns_by_sixths:
            corners = np.array([(0, -1), (1, 0), (0, 1), (-1, 0)])
        elif self.in_columns:
            corners = np.array([(-1, 0), (-side, -1), (side, -1), (1, 0), (side, 1), (-side, 1)])
        else:
            corners = np.array([(0, -1), (1, -side), (1, side), (0, 1), (-1, side), (-1, -side)])
        return np.asarray(corners * self.size / 2)

    def centres(self, cells: Any) -> Floats:
        """The centres of (..., 2) cells, in local space."""
        cells = np.asarray(cells)
        shifted = cells[..., :1] if self.in_columns else cells[..., 1:]
        points: Floats = (cells + 0.5) @ self.basis.T + (shifted % 2 == self.parity) * self.shift
        return points

    def cell_at(self, point: Floats) -> tuple[int, int]:
        x, y = (floor(min(max(each, -REACH), REACH - 1)) for each in (self.inverse @ point).tolist())
        if self.shape == "hexagon":
            # Of this cell and its neighbours, pick the one whose centre is nearest in the hexagon's own norm.
            near = np.add(_AROUND, (x, y))
            away = np.abs(point - self.centres(near)) * 2 / self.size
            across, along = away.T[::-1] if self.in_columns else away.T
            x, y = near[np.maximum(across, along + across * (1 - self.side)).argmin()].tolist()
        return x, y

    def cells_around(self, points: Floats) -> Rectangle:
        """A rectangle of cells that covers (N, 2) points, with a margin of at least one cell."""
        found, spare = np.clip(points @ self.inverse.T, -REACH, REACH), 2 if self.shape == "hexagon" else 1
        (x, y), (right, top) = found.min(axis=0).tolist(), found.max(axis=0).tolist()
        x, y = floor(x) - spare, floor(y) - spare
        return x, y, floor(right) + spare + 1 - x, floor(top) + spare + 1 - y

    def hull(self, area: Rectangle) -> Floats:
        """Four corners around a rectangle of cells, anticlockwise."""
        x, y, width, height = area
        if self.shape != "hexagon":
            return np.asarray((SQUARE * (width, height) + (x, y)) @ self.basis.T)
        ends = [(x, y), (x + min(width - 1, 1), y + min(height - 1, 1)), (x + width - 1, y + height - 1)]
        ends += [(x + max(width - 2, 0), y + max(height - 2, 0))]
        centres = self.centres(ends)
        low, high = centres.min(axis=0) - np.divide(self.size, 2), centres.max(axis=0) + np.divide(self.size, 2)
        corners: Floats = low + SQUARE * (high - low)
        return corners


def spanning(first: tuple[int, int], second: tuple[int, int]) -> Rectangle:
    """The rectangle with these two cells at opposite corners."""
    (x, right), (y, top) = map(sorted, zip(first, second, strict=True))
    return x, y, right - x + 1, top - y + 1


def common(first: Rectangle, second: Rectangle) -> Rectangle:
    x, y = max(first[0], second[0]), max(first[1], second[1])
    right, top = (min(first[axis] + first[axis + 2], second[axis] + second[axis + 2]) for axis in (0, 1))
    return x, y, max(right - x, 0), max(top - y, 0)


def holds(area: Rectangle, cell: tuple[int, int]) -> bool:
    return 0 <= cell[0] - area[0] < area[2] and 0 <= cell[1] - area[1] < area[3]
