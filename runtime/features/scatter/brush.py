"""One dab of the brush.

Candidates come from a jittered lattice that is fixed in the world, with a square for each copy that the density allows.
A square that has a copy gets no other, so painting again fills gaps and never thickens.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from math import dist, floor, sqrt
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from greenroom.core.errors import InvalidValueError
from greenroom.engine import engine_of
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.point_set import Records
from greenroom.spatial.bounds import around, corners
from greenroom.spatial.index import Mask, Pieces
from greenroom.spatial.rays import across

from . import turns
from .copies import Keys, item_id, put_on_ground
from .surfaces import cast

if TYPE_CHECKING:
    from .scatter import Scatter

MOST_CANDIDATES = 4_000_000
WHOLE_HEIGHT = 1e6
_TINTS = 16
"""Few shades compress well, and an export needs a material for each."""
_LIFT = 1e-3
_TALLEST_SOLID = 30.0
"""How far up a copy looks for the inside of a solid that it would be buried in."""
_SPOKES = 8
"""The directions in which a copy looks for walls."""
_STEEP = 0.5
"""A face whose normal has less than this along the brush's is a wall. Any other is ground that rises."""
_ACROSS, _ALONG, _ORDER, _ITEM, _TURN, _TILT, _TILT_WAY, _SCALE, _TINT = range(9)


@dataclass(frozen=True, eq=False)
class Reach:
    """The cylinder that a dab covers, in the world."""

    middle: Floats
    radius: float
    normal: Floats
    depth: float
    """How far it goes along the normal, each way."""

    @property
    def box(self) -> Floats:
        half = self.radius * np.sqrt((1 - self.normal**2).clip(0)) + self.depth * np.abs(self.normal)
        return np.array([self.middle - half, self.middle + half])

    def grown(self, margin: float) -> Reach:
        return Reach(self.middle, self.radius + margin, self.normal, self.depth + margin)

    def holds(self, points: Floats) -> Mask:
        heights = (offsets := points - self.middle) @ self.normal
        beside = np.linalg.norm(offsets - heights[:, None] * self.normal, axis=1)
        return np.asarray((np.abs(heights) <= self.depth) & (beside <= self.radius))


def square_side(scatter: Scatter) -> float:
    """Squares much smaller than the spacing would only give candidates to throw away."""
    return max(1 / sqrt(scatter.density), scatter.spacing * 0.6)


class Dab:
    def __init__(self, scatter: Scatter, reach: Reach, seed: int, weights: dict[str, float]) -> None:
        self._scatter, self._reach, self._seed = scatter, reach, seed
        self._names = sorted(weights)
        self._shares = np.cumsum([weights[name] for name in self._names])
        self._engine, self._side = engine_of(scatter.scene), square_side(scatter)
        self._axes = np.array(across(reach.normal))

    def records(self, targets: Mask | None, ignored: Mask | None) -> tuple[Keys, Records] | None:
        """The new copies. The masks flag the rows of the objects to paint on, and of those that count as absent."""
        scatter, reach, index = self._scatter, self._reach, self._engine.spatial
        others = index.pieces()
        others = others.only(_meeting(others, reach.grown(_TALLEST_SOLID).box))
        others = others if ignored is None else others.only(~ignored[others.rows])
        pieces = others.only(_meeting(others, reach.box) & (True if targets is None else targets[others.rows]))
        if not len(pieces.rows):
            return None
        present = state_of(scatter).within(reach.grown(max(self._side * 1.5, scatter.spacing)))
        standing = turns.moved(state_of(scatter).world, present.points)
        alike = np.isin(present.records["item"], [item_id(name) for name in self._names])
        extent = corners(around(pieces.boxes))
        squares, origins = self._candidates(extent, standing[alike])
        level, heights = reach.middle @ reach.normal, extent @ reach.normal
        top, bottom = min(level + reach.depth, heights.max() + 1), max(level - reach.depth, heights.min() - 1)
        origins += reach.normal * top
        hits = cast(index, self._engine.assets, pieces, origins, -reach.normal, float(top - bottom))
        met = np.flatnonzero(hits.pieces >= 0)
        squares, normals, on_ground = squares[met], hits.normals[met], index.grounds(pieces)[hits.pieces[met]]
        points = origins[met] - hits.distances[met, None] * reach.normal
        normals[normals @ reach.normal < 0] *= -1
        kinds = self._shares.searchsorted(self._random(squares, _ITEM) * self._shares[-1], "right")
        scales = scatter.min_scale + (scatter.max_scale - scatter.min_scale) * self._random(squares, _SCALE)
        kept = np.flatnonzero(self._allowed(points, normals))
        obstacles = others.only(~index.grounds(others))
        for is_clear in (self._has_room, self._clears_walls):
            kept = kept[is_clear(obstacles, points[kept], kinds[kept], scales[kept])]
        kept = kept[self._random(squares[kept], _ORDER).argsort()]
        kept = kept[self._spaced(points[kept], standing)]
        return self._encoded(squares[kept], points[kept], normals[kept], on_ground[kept], kinds[kept], scales[kept])

    def _random(self, squares: Keys, purpose: int) -> Floats:
        """A number from 0 up to 1 for each square, by SplitMix64."""
        mixed = np.full(len(squares), self._seed % (1 << 64), np.uint64)
        for part in (np.uint64(purpose), *squares.T.astype(np.uint64)):
            mixed = mixed + np.uint64(0x9E3779B97F4A7C15)
            for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
                mixed = (mixed ^ mixed >> np.uint64(shift)) * np.uint64(factor)
            mixed = (mixed ^ mixed >> np.uint64(31) ^ part) * np.uint64(0xD6E8FEB86659FD93)
        return np.asarray((mixed ^ mixed >> np.uint64(32)) * np.uint64(0x94D049BB133111EB) >> np.uint64(11)) / (1 << 53)

    def _candidates(self, extent: Floats, standing: Floats) -> tuple[Keys, Floats]:
        """The free squares whose points are within reach, and those points on the plane through the origin."""
        middle, radius, flat = self._axes @ self._reach.middle, self._reach.radius, extent @ self._axes.T
        first = np.floor(np.maximum(middle - radius, flat.min(axis=0)) / self._side)
        counts = (np.floor(np.minimum(middle + radius, flat.max(axis=0)) / self._side) - first + 1).clip(0)
        if counts.prod() > MOST_CANDIDATES:
            raise InvalidValueError(
                f"One dab may try {MOST_CANDIDATES:,} places, and this would try {counts.prod():,.0f}. "
                "Use a smaller radius or a lower density."
            )
        is_free = np.ones(counts.astype(np.intp), np.bool_)
        taken = np.floor(standing @ self._axes.T / self._side) - first
        is_free[tuple(taken[((taken >= 0) & (taken < counts)).all(axis=1)].astype(np.intp).T)] = False
        squares = np.argwhere(is_free) + first.astype(np.int64)
        # Keep clear of a square's edges, over which rounding could take a stored copy.
        jitter = 0.02 + 0.96 * np.stack([self._random(squares, each) for each in (_ACROSS, _ALONG)], axis=1)
        places = (squares + jitter) * self._side
        inside = np.linalg.norm(places - middle, axis=1) <= radius
        return squares[inside], places[inside] @ self._axes

    def _allowed(self, points: Floats, normals: Floats) -> Mask:
        scatter, slopes = self._scatter, np.degrees(np.arccos(normals[:, 1].clip(-1, 1)))
        allowed = (slopes >= scatter.min_slope - 1e-4) & (slopes <= scatter.max_slope + 1e-4)
        allowed &= points[:, 1] >= (-np.inf if scatter.min_height is None else scatter.min_height)
        return np.asarray(allowed & (points[:, 1] <= (np.inf if scatter.max_height is None else scatter.max_height)))

    def _has_room(self, others: Pieces, points: Floats, kinds: NDArray[np.intp], scales: Floats) -> Mask:
        """Whether a copy would neither grow through something, such as a floor or a roof, nor be inside it."""
        state, normal = state_of(self._scatter), self._reach.normal
        talls = [state.item(name).box[1, 1] * state.stored("sizes").get(name, 1.0) for name in self._names]
        heights = np.array(talls)[kinds] * scales * np.linalg.norm(state.world[:3, 1])
        length = max(heights.max(initial=0), _TALLEST_SOLID)
        above = cast(self._engine.spatial, self._engine.assets, others, points + normal * _LIFT, normal, length)
        return np.asarray((above.distances > heights) & (above.normals @ normal <= 0))

    def _clears_walls(self, others: Pieces, points: Floats, kinds: NDArray[np.intp], scales: Floats) -> Mask:
        """Whether a copy stays out of the walls beside it. A crown may hang over one that is lower."""
        state, normal, is_clear = state_of(self._scatter), self._reach.normal, np.ones(len(points), np.bool_)
        if not len(points) or not len(others.rows):
            return is_clear
        profiles = [state.item(name).profile * state.stored("sizes").get(name, 1.0) for name in self._names]
        scaled = np.array(profiles)[kinds] * scales[:, None, None] * np.linalg.norm(state.world[:3, 1])
        origins = (points[:, None] + scaled[:, :, :1] * normal).reshape(-1, 3)
        # The spokes are long enough for a wall that faces between two of them.
        lengths = scaled[:, :, 1].ravel() / np.cos(np.pi / _SPOKES)
        longest = float(lengths.max())
        others = others.only(_meeting(others, np.array([origins.min(0) - longest, origins.max(0) + longest])))
        for angle in np.arange(_SPOKES if len(others.rows) else 0) * 2 * np.pi / _SPOKES:
            way = np.array([np.cos(angle), np.sin(angle)]) @ self._axes
            hits = cast(self._engine.spatial, self._engine.assets, others, origins, way, longest)
            is_met = (hits.distances < lengths) & (hits.normals @ normal < _STEEP)
            is_clear &= ~is_met.reshape(len(points), -1).any(axis=1)
        return is_clear

    def _spaced(self, points: Floats, standing: Floats) -> list[int]:
        """Take the points in order, each if it is far enough from those that stand already."""
        if not (spacing := self._scatter.spacing):
            return list(range(len(points)))
        every, kept = np.concatenate([standing, points]), []
        # In bins of twice the spacing, a point's neighbours lie in its own and the three that it is nearest to.
        places = (every @ self._axes.T / (2 * max(spacing, 1e-6))).tolist()
        bins: defaultdict[tuple[int, int], list[Any]] = defaultdict(list)
        for number, (point, (u, v)) in enumerate(zip(every.tolist(), places, strict=True), -len(standing)):
            if number >= 0:
                x, y = floor(u - 0.5), floor(v - 0.5)
                around_it = (x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)
                if any(dist(point, other) < spacing for key in around_it for other in bins.get(key, ())):
                    continue
                kept.append(number)
            bins[floor(u), floor(v)].append(point)
        return kept

    def _encoded(
        self, squares: Keys, points: Floats, normals: Floats, on_ground: Mask, kinds: NDArray[np.intp], scales: Floats
    ) -> tuple[Keys, Records]:
        scatter, ways = self._scatter, self._random(squares, _TILT_WAY) * 2 * np.pi
        level = np.stack([np.cos(ways), 0 * ways, np.sin(ways)], axis=1)
        rotations = turns.product(
            turns.about(level, np.sqrt(self._random(squares, _TILT)) * scatter.tilt),
            turns.about(turns.UP, (self._random(squares, _TURN) - 0.5) * scatter.turn),
        )
        # Those on a Landscape lean and sink when they are read.
        rotations = turns.product(turns.leaning(turns.UP, normals, np.where(on_ground, 0, scatter.align)), rotations)
        points = points - normals * (scatter.sink * ~on_ground)[:, None]
        shades = np.floor(self._random(squares, _TINT) * _TINTS)[:, None] / (_TINTS - 1)
        tints = scatter.tint + np.subtract(scatter.other_tint, scatter.tint) * shades
        ids = np.array([item_id(name) for name in self._names], np.uint32)[kinds]
        keys, records = state_of(scatter).encoded(points, ids, rotations, scales, tints)
        put_on_ground(
            records, on_ground, scatter.align, scatter.sink * np.linalg.norm(state_of(scatter).from_world[:3, 1])
        )
        return keys, records


def _meeting(pieces: Pieces, box: Floats) -> Mask:
    return np.asarray(((pieces.boxes[:, 0] <= box[1]) & (pieces.boxes[:, 1] >= box[0])).all(axis=1))
