"""The collision shapes that a Tiled tileset gives its tiles, and where they lie in a cell under any flips."""

from collections.abc import Mapping
from math import radians
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from greenroom.core.constant import Constant
from greenroom.features.physics.hulls import MAX_POLYGON_POINTS, polygon_of, sides_of
from greenroom.scene.columns import Floats

from .lattice import SQUARE, Lattice
from .tiled_format import ObjectInfo, Pair
from .tileset import FLIP_DIAGONAL, FLIP_X, FLIP_Y, MAX_SIZE, NUMBER, TURN_120

if TYPE_CHECKING:
    from .tileset import Page

_TURNS = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_ELLIPSE = (np.stack([np.cos(_TURNS), np.sin(_TURNS)], axis=1) + 1) / 2
_FURTHEST = 4 * MAX_SIZE


class Drawing(NamedTuple):
    """One tile's shapes, in pixels from the middle of its picture, with y up."""

    lines: list[tuple[Floats, bool]]
    """The points of each shape, and whether it is closed."""
    size: Pair
    offset: Pair
    fitted: bool


class CellShape(NamedTuple):
    """In metres from a cell's centre."""

    pieces: Floats
    """(N, corners, 2), with as many corners as a cell has. A triangle repeats its last."""
    outline: Floats
    """(N, 2, 2), with the solid on the left. A polyline is there in both directions."""


def _turn(degrees: float) -> Floats:
    """A matrix that turns row vectors from +x towards +y."""
    cos, sin = np.cos(radians(degrees)), np.sin(radians(degrees))
    return np.array([[cos, sin], [-sin, cos]]).round(15)


def drawing_of(objects: list[ObjectInfo], page: "Page", size: Pair, diamond: Pair | None) -> Drawing | None:
    """`diamond` is the size of an isometric tileset's grid, along whose axes its shapes are drawn."""
    onto, corner = np.eye(2), np.zeros(2)
    if diamond:
        onto = np.array([[1, 1], [-1, 1]]) * (diamond[0] / diamond[1], 1) / 2
        corner = np.array([diamond[0] / 2, size[1] - diamond[1]])
    lines = []
    for each in objects:
        if each.shape in ("polygon", "polyline"):
            points = np.reshape(each.points, (-1, 2))
        elif each.shape in ("rectangle", "ellipse") and any(each.size):
            points = (SQUARE if each.shape == "rectangle" else _ELLIPSE) * each.size
        else:
            continue
        if len(points) > MAX_POLYGON_POINTS:
            raise ValueError(f"a tile's shape has {len(points):,} points, and the limit is {MAX_POLYGON_POINTS:,}")
        with np.errstate(all="ignore"):
            points = points @ onto @ _turn(each.rotation % 360) + each.position @ onto + corner
        if not np.abs(points).max() <= _FURTHEST:
            raise ValueError(f"a tile's shape is not within {_FURTHEST:,} pixels of the tile")
        lines.append(((points - np.divide(size, 2)) * (1, -1), each.shape != "polyline"))
    return Drawing(lines, size, page.offset, page.fitted) if lines else None


class TileShapes(Constant):
    """The Drawings of a tileset by tile number, for cells of one lattice and one size in pixels."""

    def __init__(self, drawings: Mapping[int, Drawing], lattice: Lattice, pixels: tuple[int, int]) -> None:
        self._drawings, self._lattice, self._pixels = drawings, lattice, np.array(pixels, np.float64)
        self._metres = lattice.size / self._pixels
        self._known: dict[int, CellShape | None] = {}
        self.numbers = np.array(sorted(drawings), np.uint32)
        self.overhang = float((max(map(self._reach, drawings.values())) * self._metres).max())
        """How far a shape can reach out of its cell's box, in metres."""

    def _reach(self, drawing: Drawing) -> float:
        size = self._pixels if drawing.fitted else np.array(drawing.size)
        points = np.concatenate([points for points, _ in drawing.lines]) * size / drawing.size
        furthest = np.hypot(*points.T).max() if self._lattice.turns_by_sixths else np.abs(points).max()
        middles = np.abs(drawing.offset + (np.array([size, size[::-1]]) - self._pixels) / 2)
        return max(float((middles + furthest - self._pixels / 2).max()), 0.0)

    def of(self, tile: int) -> CellShape | None:
        """The shape of a tile with its flips. None if that is just its whole cell."""
        if tile not in self._known:
            self._known[tile] = self._shape(tile)
        return self._known[tile]

    def _in_cell(self, tile: int, points: Floats) -> Floats:
        """This undoes what `tiles.frag` does to find a pixel."""
        drawing = self._drawings[tile & NUMBER]
        size = self._pixels if drawing.fitted else np.array(drawing.size)
        points = points * size / drawing.size
        if tile & FLIP_DIAGONAL and not self._lattice.turns_by_sixths:
            points, size = -points[:, ::-1], size[::-1]
        points = points * (-1 if tile & FLIP_X else 1, -1 if tile & FLIP_Y else 1)
        if self._lattice.turns_by_sixths:
            points = points @ _turn(-60 * bool(tile & FLIP_DIAGONAL) - 120 * bool(tile & TURN_120))
        return np.asarray((points + drawing.offset + (size - self._pixels) / 2) * self._metres)

    def _shape(self, tile: int) -> CellShape | None:
        cell, pieces, sides = self._lattice.outline, list[Floats](), list[Floats]()
        for drawn, is_closed in self._drawings[tile & NUMBER].lines:
            points = self._in_cell(tile, drawn)
            if is_closed and (polygon := polygon_of(tuple(map(tuple, points.tolist())))):
                sides += map(sides_of, polygon.loops)
                for piece in polygon.pieces:
                    fan = [piece[[0, at, at + 1]] for at in range(1, len(piece) - 1)]
                    pieces += [piece] if len(piece) <= len(cell) else fan
            else:
                segments = sides_of(points)[: None if is_closed else -1]
                sides += [segments, segments[:, ::-1]]
                pieces += list(segments.repeat(len(cell) // 2, axis=1))
        only = pieces[0] if len(pieces) == 1 else cell[:0]
        if len(only) == len(cell) and np.abs(only - cell[:, None]).max(axis=2).min(axis=1).max() < 1e-9:
            return None
        padded = [each[np.minimum(np.arange(len(cell)), len(each) - 1)] for each in pieces]
        return CellShape(np.reshape(padded, (-1, len(cell), 2)), np.concatenate(sides))


class TileCollisions(Constant):
    """What a Tiled file says of its tiles, by number."""

    def __init__(self) -> None:
        self.drawings: dict[int, Drawing] = {}
        self.one_way: set[int] = set()
        self._shapes: dict[object, TileShapes] = {}

    def shapes(self, lattice: Lattice, pixels: tuple[int, int]) -> TileShapes | None:
        if self.drawings and (lattice, pixels) not in self._shapes:
            # Dragging a cell's size asks for many.
            self._shapes = dict(list(self._shapes.items())[-7:])
            self._shapes[lattice, pixels] = TileShapes(self.drawings, lattice, pixels)
        return self._shapes.get((lattice, pixels))
