"""Autotiling: painting cells with a terrain, and choosing the tiles that fit there and around.

The tiles are the only record of where a terrain lies, so undo, overrides and merging need nothing more. A stroke
sets points, the sides and corners that cells share, and each cell at such a point takes the tile that matches best.
"""

from collections.abc import Mapping
from itertools import product

import numpy as np
from numpy.typing import NDArray

from greenroom.core.errors import InvalidValueError
from greenroom.scene.grid import REACH, Grid

from .regions import Mask
from .scattering import drawn, noise
from .terrains import FLIP_SHIFT, STEPS, Marks, Terrain, TerrainSet
from .tileset import NUMBER

MAX_AREA = 2048 * 2048
"""The most cells in the rectangle around one call's cells."""
_ROUNDS = 8
"""How many cells away a stroke may change other terrains, to make room for a transition that the set has."""
_MARGIN = _ROUNDS + 2
_DX, _DY = np.array(STEPS).T
_KEPT, _MENDED, _PAINTED = 0, 1, 2
_FIRMNESS = np.array([1.0, 10, 100])
"""The cost of a mismatch at a point that is as it was, that was changed to fit, or that was painted."""
_IMPORTANCE = np.array([3.5, 1, 3, 1, 3, 1, 3, 1])
"""Sides count for more than corners, and the top most, so that a thin ledge gets the tile that is walked on."""


def hold_area(width: int, height: int) -> None:
    if width * height > MAX_AREA:
        raise InvalidValueError(f"A terrain is painted on at most {MAX_AREA:,} cells at once, not {width} by {height}.")


def painted(
    grid: Grid,
    corner: tuple[int, int],
    where: Mask,
    terrain: Terrain,
    sets: tuple[TerrainSet, ...],
    chances: Mapping[int, float],
    erase: bool = False,
) -> Grid:
    """Paint or erase the cells of a mask. The terrains of other `sets` that lose cells get new borders too."""
    hold_area(*where.shape[::-1])
    where = np.pad(where, _MARGIN)
    x, y = corner[0] - _MARGIN, corner[1] - _MARGIN
    if not (-REACH <= x <= REACH - where.shape[1] and -REACH <= y <= REACH - where.shape[0]):
        raise InvalidValueError(f"A terrain's x and y run from {_MARGIN - REACH:,} to {REACH - 1 - _MARGIN:,}.")
    cells = grid.read(x, y, *where.shape[::-1])
    lost = np.setdiff1d(cells[where] & NUMBER, terrain.within.numbers)
    for other in sets:
        if other.is_open and np.isin(other.numbers, lost).any():
            _Stroke(other, cells, (x, y), chances).erase(where)
    stroke = _Stroke(terrain.within, cells, (x, y), chances)
    stroke.erase(where) if erase else stroke.paint(where, terrain.color)
    return grid.written(x, y, cells * ~where if erase else cells)


class _Stroke:
    """Edits `cells` in place. Its points lie on a lattice twice as fine: cell x, y has its middle at 2x + 1, 2y + 1."""

    def __init__(
        self, within: TerrainSet, cells: NDArray[np.uint32], corner: tuple[int, int], chances: Mapping[int, float]
    ) -> None:
        self._set, self._cells, self._corner, self._chances = within, cells, corner, chances
        self._known, self._marks = within.read(cells)
        self._colors = np.zeros(np.multiply(cells.shape, 2) + 1, np.uint8)
        self._firmness = np.zeros_like(self._colors)

    def paint(self, where: Mask, color: int) -> None:
        if self._set.joins_cells(color):
            self._join(where, where, color)
            return
        for point in np.flatnonzero(self._set.used).tolist():
            self._force(point, where, color)
        self._fit(where, color)

    def erase(self, where: Mask) -> None:
        gone = where & self._known
        self._cells[gone], self._marks[gone], self._known[gone] = 0, 0, False
        if not self._set.is_open:
            return
        if len(self._set.terrains) == 1 and self._set.joins_cells(1):
            self._join(gone, np.zeros_like(gone), 1)
            return
        for point in np.flatnonzero(self._set.used).tolist():
            self._force(point, gone, 0)
        self._fit(np.zeros_like(gone), 0)

    def _force(self, point: int, where: Mask, color: int) -> None:
        at = np.s_[1 + _DY[point] :: 2, 1 + _DX[point] :: 2]
        for lattice, value in ((self._colors, color), (self._firmness, _PAINTED)):
            lattice[at][: where.shape[0], : where.shape[1]][where] = value

    def _join(self, touched: Mask, added: Mask, color: int) -> None:
        """Give a terrain the points that only its cells share."""
        is_alone = len(self._set.terrains) == 1
        members = added | (self._known if is_alone else (self._marks == color).any(axis=2))
        near = _grown(touched) & members
        for point in np.flatnonzero(self._set.used).tolist():
            shared = members.copy()
            for across, up in set(product((0, -_DX[point]), (0, -_DY[point]))):
                shared &= np.roll(members, (up, across), (0, 1))
            if is_alone:
                # A tile that was only the nearest match has marks that mislead, so work them all out afresh.
                self._marks[..., point][near] = shared[near] * color
            else:
                self._force(point, added & shared, color)
                if not self._set.is_open:
                    # An area runs on to the edge of the map, while a line keeps its borders.
                    beyond = np.roll(~self._known & ~added, (-_DY[point], -_DX[point]), (0, 1))
                    self._force(point, _areas(added) & beyond, color)
        self._fit(added, color, near if is_alone else None)

    def _fit(self, added: Mask, color: int, dirty: Mask | None = None) -> None:
        is_corners, (choices, marks) = self._set.kind == "corner", self._set.choices
        changed, own = self._firmness > _KEPT, self._known | added
        spills = is_corners or (color > 0 and not self._set.joins_cells(color))
        for _ in range(_ROUNDS if is_corners else 1):
            dirty = _around(changed) | added if dirty is None else dirty
            ys, xs = np.nonzero(dirty & (own | (self._cells == 0) & spills & self._set.is_open))
            points = 2 * ys[:, None] + 1 + _DY, 2 * xs[:, None] + 1 + _DX
            firmness = self._firmness[points]
            wanted = np.where(firmness, self._colors[points], self._marks[ys, xs])
            chosen = self._best(wanted, firmness, color, xs, ys)
            is_bare = np.asarray(~wanted.any(axis=1) & spills)
            self._cells[ys, xs] = np.where(is_bare, 0, choices[chosen])
            # Where no tile fits, the nearest one has its way, and the cells beyond follow in the next round.
            mended = (marks[chosen] != wanted) & (firmness < _PAINTED) & ~is_bare[:, None]
            mended &= (wanted != 0) | self._set.is_open
            if not (is_corners and mended.any()):
                return
            at, changed, dirty = (points[0][mended], points[1][mended]), np.zeros_like(changed), None
            # A point that changes twice is then left alone, or two cells could take turns at it for ever.
            self._colors[at], self._firmness[at], changed[at] = marks[chosen][mended], firmness[mended] + 1, True
            added = np.zeros_like(added)

    def _best(
        self, wanted: Marks, firmness: Marks, color: int, xs: NDArray[np.intp], ys: NDArray[np.intp]
    ) -> NDArray[np.intp]:
        """An index into the set's choices for each cell. A tile that fits as well as any other stays."""
        choices, marks = self._set.choices
        kinds = np.unique(np.ascontiguousarray(wanted).view(np.uint64)[:, 0], return_inverse=True)[1]
        keys = kinds * 3**8 + firmness @ 3 ** np.arange(8)
        order, chosen = np.argsort(keys, kind="stable"), np.zeros(len(keys), np.intp)
        for group in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1) if len(order) else ():
            want = wanted[group[0]]
            # Where nothing is asked for, the first of the other terrains is nearest to that.
            misses = np.where((want == 0) & (marks != color), 0.1 + marks / 4096, 1.0) * (marks != want)
            # A terrain that borders on the wanted one leaves the cells beyond with a tile to take.
            misses *= np.where(self._set.borders[want, marks] | (want == 0), 1.0, 1.2)
            costs = misses @ (_FIRMNESS[firmness[group[0]]] * _IMPORTANCE)
            fitting = np.flatnonzero(costs <= costs.min() + 1e-9)
            plain = fitting[choices[fitting] >> FLIP_SHIFT == 0]
            offered = plain if len(plain) else fitting
            weights = np.array([self._chances.get(each, 1.0) for each in (choices[offered] & NUMBER).tolist()])
            picked = offered[drawn(weights, noise(xs[group] + self._corner[0], ys[group] + self._corner[1]))]
            fitting, now = fitting[np.argsort(choices[fitting])], self._cells[ys[group], xs[group]]
            same = fitting[np.searchsorted(choices[fitting], now).clip(max=len(fitting) - 1)]
            chosen[group] = np.where(choices[same] == now, same, picked)
        return chosen


def _grown(cells: Mask) -> Mask:
    wider = cells | np.roll(cells, 1, 1) | np.roll(cells, -1, 1)
    return wider | np.roll(wider, 1, 0) | np.roll(wider, -1, 0)


def _areas(cells: Mask) -> Mask:
    """The cells that are part of a block of two by two."""
    blocks = cells & np.roll(cells, 1, 0)
    blocks &= np.roll(blocks, 1, 1)
    blocks |= np.roll(blocks, -1, 0)
    return blocks | np.roll(blocks, -1, 1)


def _around(points: Mask) -> Mask:
    """The cells that have any of these points."""
    return _grown(points)[1::2, 1::2]
