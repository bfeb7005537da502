"""Colliders made of many pieces: meshes, tile maps and height fields."""

from collections.abc import Hashable, Iterator
from functools import cached_property
from itertools import product
from math import inf
from typing import Any, Protocol, cast

import numpy as np

from greenroom.assets.mesh import Mesh, Primitive
from greenroom.core.constant import Constant
from greenroom.scene.columns import Floats
from greenroom.spatial.bvh import BVH, NO_RAY, box_of_ray
from greenroom.spatial.triangles import triangles_of

from .convex import EXTENT, GAP, TINY, meet
from .hulls import Hull, hull_around
from .shapes import SKIN, boxes_around, from_corners
from .surface import Batch, SurfaceState

_PAIRS_AT_ONCE = 512
_FEW_BOXES = 2
_KEPT_PIECES = 16_384
"""The most pieces that one Surface caches for Bodies. Each region counts as a few more."""


class PieceSource(Protocol):
    """See `surface.SurfaceState`."""

    def collision_bounds(self) -> Floats | None: ...
    def span(self) -> float: ...
    def pieces(self, low: Floats, high: Floats) -> Floats: ...
    def pieces_along(self, start: Floats, end: Floats) -> Iterator[tuple[float, Floats]]: ...


class Triangles(Constant):
    """A mesh as a PieceSource. Its BVH is built when something first comes near, and serves every collider of it."""

    def __init__(self, mesh: Mesh) -> None:
        self.mesh = mesh

    def __reduce__(self) -> Any:
        """Pickle the shape alone, without its materials and their pictures."""
        parts = [Primitive(each.positions, each.indices, each.mode) for each in self.mesh.primitives]
        return Triangles, (Mesh(tuple(parts)),)

    @cached_property
    def hull(self) -> Hull | None:
        return hull_around(self.mesh.points)

    def collision_bounds(self) -> Floats | None:
        return self.mesh.bounds if self.mesh.triangle_count else None

    def span(self) -> float:
        return inf

    def pieces(self, low: Floats, high: Floats) -> Floats:
        return triangles_of(self.mesh).near(np.concatenate([low, high])[None], NO_RAY)

    def pieces_along(self, start: Floats, end: Floats) -> Iterator[tuple[float, Floats]]:
        ray = np.concatenate([start, end - start])
        yield 1.0, triangles_of(self.mesh).near(box_of_ray(ray), ray)


class Placed:
    """A PieceSource with a world transform. It yields pieces as `convex` shapes."""

    def __init__(self, source: PieceSource, bounds: Floats, matrix: Floats, is_2d: bool) -> None:
        self._source, self._bounds, self.matrix = source, bounds, matrix
        self._size = size = 2 if is_2d else 3
        self._linear, self._shift = np.eye(3), np.zeros(3)
        self._linear[:size, :size], self._shift[:size] = matrix[:size, :size], matrix[:size, 3]
        left, scales, right = np.linalg.svd(self._linear)
        # Clamp the singular values, so that a floor scaled to zero thickness still collides.
        self._inverse = right.T @ (left.T / np.maximum(scales, TINY)[:, None])
        self._collapsed = scales[1] < TINY
        self._kept: dict[Hashable, list[tuple[Floats, bool]]] = {}
        self._kept_count = 0

    def within(self, box: Floats) -> Iterator[Floats]:
        """Batches of the pieces that may reach into a box of the world."""
        for low, high in self._regions(box):
            if len(corners := self._source.pieces(low, high)):
                yield from_corners(self._in_world(corners))

    def triangles(self, box: Floats) -> Floats:
        """The (N, 3, 3) world corners of a 3D source's pieces near a box. A mirror does not turn them inside out."""
        parts = [self._source.pieces(low, high) for low, high in self._regions(box)]
        corners = self._in_world(np.concatenate([np.zeros((0, 3, 3)), *parts]))
        return corners[:, ::-1] if np.linalg.det(self._linear) < 0 else corners

    def for_bodies(self, boxes: Floats) -> Iterator[Batch]:
        """Like `within`, for a Surface and (N, 6) boxes."""
        source, alone = cast(SurfaceState[Any], self._source), list(range(len(boxes)))
        if len(boxes) > _FEW_BOXES and not self._collapsed:
            # This must round as `_regions` does, so that a box gets the same pieces alone as among others.
            centres = (self._inverse @ ((boxes[:, :3] + boxes[:, 3:]) / 2 - self._shift)[..., None])[..., 0]
            halves = (np.abs(self._inverse) @ ((boxes[:, 3:] - boxes[:, :3]) / 2)[..., None])[..., 0]
            lows, highs = np.maximum(centres - halves, self._bounds[0]), np.minimum(centres + halves, self._bounds[1])
            sizes, meets = highs - lows, (lows <= highs).all(axis=1)
            # Large boxes go one at a time, which bounds the memory that their candidate pieces take.
            is_small = (sizes[:, (0, 1) if self._size == 2 else (0, 2)] < source.span() / 2).all(axis=1)
            small, alone = (meets & is_small).nonzero()[0], (meets & ~is_small).nonzero()[0].tolist()
            highs = np.minimum(lows + sizes, highs)
            batches = source.pieces_for_each(lows[small], highs[small]) if len(small) else None
            for corners, index, one_way in batches or ():
                if len(corners):
                    yield from_corners(self._in_world(corners)), small[index], one_way
            for box in small.tolist() if batches is None else ():
                for pieces, one_way in self._in_region(source, lows[box], highs[box]):
                    yield pieces, box, one_way
        for box in alone:
            for low, high in self._regions(boxes[box]):
                for pieces, one_way in self._in_region(source, low, high):
                    yield pieces, box, one_way

    def _in_region(self, source: SurfaceState[Any], low: Floats, high: Floats) -> list[tuple[Floats, bool]]:
        if (found := self._kept.get(key := source.region_key(low, high))) is None:
            batches = source.pieces_for_bodies(low, high)
            found = [(from_corners(self._in_world(corners)), one_way) for corners, one_way in batches if len(corners)]
            if key is not None and (count := 4 + sum(len(pieces) for pieces, _ in found)) <= _KEPT_PIECES:
                if self._kept_count + count > _KEPT_PIECES:
                    self._kept, self._kept_count = {}, 0
                self._kept[key], self._kept_count = found, self._kept_count + count
        return found

    def _regions(self, box: Floats) -> Iterator[tuple[Floats, Floats]]:
        centre = self._inverse @ ((box[:3] + box[3:]) / 2 - self._shift)
        half = np.abs(self._inverse) @ ((box[3:] - box[:3]) / 2)
        low, high = np.maximum(centre - half, self._bounds[0]), np.minimum(centre + half, self._bounds[1])
        # Written so that a box which has overflowed to NaN meets nothing.
        if self._collapsed or not (low <= high).all():
            return
        span, sizes = self._source.span(), (high - low).tolist()
        # Split only along the ground plane: a heightfield's piece count does not depend on its height.
        across = (0, 1) if self._size == 2 else (0, 2)
        counts = [int(sizes[axis] // span) + 1 if axis in across else 1 for axis in range(3)]
        step = (high - low) / counts
        for cell in product(*map(range, counts)):
            start = low + step * cell
            yield start, np.minimum(start + step, high)

    def along(self, ray: Floats) -> Iterator[tuple[float, Floats]]:
        """Batches of the corners of pieces that a ray (origin, motion) may meet, each with the share covered."""
        origin, motion = self._inverse @ (ray[:3] - self._shift), self._inverse @ ray[3:]
        enters, leaves = 0.0, 1.0
        for start, way, low, high in zip(origin.tolist(), motion.tolist(), *self._bounds.tolist(), strict=True):
            low, high = low - SKIN - start, high + SKIN - start
            if way:
                enters, leaves = max(enters, min(low / way, high / way)), min(leaves, max(low / way, high / way))
            elif not low <= 0 <= high:
                return
        if enters > leaves or self._collapsed:
            return
        start, end = np.clip(origin + np.outer([enters, leaves], motion), *self._bounds)
        for covered, corners in self._source.pieces_along(start, end):
            if len(corners):
                yield enters + covered * (leaves - enters), self._in_world(corners)

    def _in_world(self, corners: Floats) -> Floats:
        return corners @ self._linear[: self._size, : self._size].T + self._shift[: self._size]


def meet_pieces(shape: Floats, pieces: Floats, hulls: Floats, path: Floats, reach: float = TINY) -> Floats:
    """`meet` for one (1, WIDTH) shape and many."""
    return meet(shape, np.zeros(len(pieces), np.int64), pieces, np.arange(len(pieces)), hulls, path, reach)


def deepest(one: Floats | Placed, other: Placed, hulls: Floats, box: Floats, margin: float) -> Floats | None:
    """The result of `meet` for the deepest pieces in the first batch with a gap below `margin`, inside a box."""
    for ones in one.within(box) if isinstance(one, Placed) else (one,):
        reaches = boxes_around(ones)
        near = np.concatenate([np.maximum(reaches[:, :3].min(0), box[:3]), np.minimum(reaches[:, 3:].max(0), box[3:])])
        for others in other.within(near):
            if len(ones) == 1:
                askers, found = np.zeros(len(others), np.int64), np.arange(len(others))
            else:
                boxes = boxes_around(others)
                askers, found = BVH(boxes, np.arange(len(boxes))).search(reaches, boxes)
            if len(found) > _PAIRS_AT_ONCE:
                # Test the pairs whose boxes overlap most first, since they are the likeliest to touch.
                apart = np.abs(ones[askers, :3] - others[found, :3]) - ones[askers, EXTENT:] - others[found, EXTENT:]
                order = np.argsort(apart.max(axis=1), kind="stable")
                askers, found = askers[order], found[order]
            for start in range(0, len(found), _PAIRS_AT_ONCE):
                part = slice(start, start + _PAIRS_AT_ONCE)
                results = meet(ones, askers[part], others, found[part], hulls, reach=max(margin, TINY))
                best: Floats = results[results[:, GAP].argmin()]
                if best[GAP] < margin:
                    return best
    return None
