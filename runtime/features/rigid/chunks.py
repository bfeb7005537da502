"""Meshes and Surfaces as Rapier's triangle meshes, a chunk at a time, so that only what is near a body is loaded."""

from collections.abc import Iterator
from itertools import product
from math import inf
from typing import Any

import numpy as np

from greenroom.features.physics.hulls import sides_of
from greenroom.features.physics.space import Space
from greenroom.features.physics.surface import SurfaceState
from greenroom.features.physics.surfaces import Triangles
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of

from .outlines import Outline

Key = tuple[int, ...]
TRIANGLES_A_CHUNK = 4096


class Chunks:
    """A grid over a collider's own space. A triangle that crosses cells is in each of them."""

    def __init__(self, space: Space, proxy: int, outline: Outline) -> None:
        mesh, self._outline = space.mesh_of(proxy), outline
        self._source: Triangles | SurfaceState[Any] = Triangles(mesh) if mesh else state_of(space.colliders[proxy])
        bounds = self._source.collision_bounds()
        self._bounds = np.zeros((2, 3)) if bounds is None else np.array(bounds, np.float64)
        extent, span = self._bounds[1] - self._bounds[0], self._source.span()
        if mesh and mesh.triangle_count > TRIANGLES_A_CHUNK:
            span = extent.max() / np.sqrt(mesh.triangle_count / TRIANGLES_A_CHUNK)
        self._size = np.full(3, min(span, extent.max() * 2 + 1))
        if not mesh and span < inf:
            self._size[2 if outline.is_2d else 1] = extent.max() * 2 + 1
        # The cells of a Surface stay where they are as its bounds grow. Their edges fall between its own lines.
        self._start = self._bounds[0] if mesh or span == inf else -0.013 * np.minimum(self._size, span)
        self._along = np.array([0, 1, 2] if mesh else [0, 1] if outline.is_2d else [0, 2])
        self.is_whole = bool(mesh and span == inf)

    def keys_in(self, centres: Floats, axes: Floats) -> Iterator[Key]:
        """The cells that meet some boxes of the frame, which are given by their centres and their three half axes."""
        back = np.linalg.pinv(np.reshape(self._outline.numbers[3:12], (3, 3)))
        middle, half = (centres - self._outline.numbers[:3]) @ back, np.abs(axes @ back).sum(axis=1)
        # An axis that is scaled to nothing says nothing about where the box is.
        half[:, ~back.any(axis=0)] = inf
        low, high = np.maximum(middle - half, self._bounds[0]), np.minimum(middle + half, self._bounds[1])
        ends = ((np.stack([low, high], axis=2) - self._start[:, None]) // self._size[:, None])[:, self._along]
        for box in np.unique(ends[(low <= high).all(axis=1)].astype(np.int64), axis=0).tolist():
            yield from product(*[range(first, last + 1) for first, last in box])

    def triangles(self, key: Key) -> Iterator[tuple[Floats, bool]]:
        """Batches of (N, 3, 3) corners in the frame, each with whether it is one-way."""
        low, high, along = self._bounds[0].copy(), self._bounds[1].copy(), self._along
        low[along] = self._start[along] + self._size[along] * key
        high[along] = low[along] + self._size[along]
        inside = np.maximum(low, self._bounds[0]), np.minimum(high, self._bounds[1])
        if (inside[0] > inside[1]).any():
            return
        source, outline = self._source, self._outline
        if isinstance(source, Triangles):
            batches = [(source.pieces(*inside), outline.one_way)]
        else:
            batches = list(source.pieces_for_bodies(*inside))
        for one_way in (False, True):
            if not (pieces := [each for each, its in batches if its == one_way and len(each)]):
                continue
            if outline.is_2d:
                corners = walls(_rim(pieces, low[:2], high[:2]), outline)
            else:
                corners = outline.placed(np.concatenate(pieces))
            if len(corners):
                yield corners, one_way


def anticlockwise(polygons: Floats) -> list[Floats]:
    sides = sides_of(polygons)
    turns = (sides[..., 0, 0] * sides[..., 1, 1] - sides[..., 0, 1] * sides[..., 1, 0]).sum(axis=1)
    return list(np.ascontiguousarray(np.where(turns[:, None, None] < 0, polygons[:, ::-1], polygons)))


def _rim(batches: list[Floats], low: Floats, high: Floats) -> Floats:
    """The (N, 2, 2) outline of polygons' union within a rectangle, with the solid on its left."""
    from manifold3d import CrossSection, JoinType

    loops, lines = [], [np.zeros((0, 2, 2))]
    for polygons in batches:
        # A one-way tile is given as its upper sides alone, each with its two ends repeated.
        is_line = (polygons[:, 0] == polygons[:, 1]).all(axis=1) & (polygons[:, 2:] == polygons[:, -1:]).all(
            axis=(1, 2)
        )
        lines.append(polygons[is_line][:, [0, -1]] - low)
        loops += anticlockwise(polygons[~is_line] - low)
    # Growing the union a little closes the cracks that rounding leaves between pieces.
    size = float((high - low).max())
    union = CrossSection(loops).offset(size * 1e-7, JoinType.Miter).simplify(size * 1e-6).to_polygons()
    edges = np.concatenate([*lines, *map(sides_of, union)]) + low
    start, run = edges[:, 0], edges[:, 1] - edges[:, 0]
    with np.errstate(all="ignore"):
        one, other = (low - start) / run, (high - start) / run
    shares = np.stack([np.fmin(one, other).max(axis=1).clip(0), np.fmax(one, other).min(axis=1).clip(None, 1)], axis=1)
    kept = shares[:, 0] < shares[:, 1]
    return np.asarray(start[kept, None] + run[kept, None] * shares[kept, :, None])


def walls(edges: Floats, outline: Outline) -> Floats:
    """Two triangles for each edge, drawn out along Z. They face away from the solid."""
    ends = outline.placed(edges)
    axes = outline.numbers
    if axes[3] * axes[7] < axes[4] * axes[6]:
        ends = ends[:, ::-1]
    depth = np.array([0, 0, np.ptp(ends.reshape(-1, 3), axis=0).max() + 1 if len(ends) else 0])
    a, b = ends[:, 0], ends[:, 1]
    return np.concatenate(
        [np.stack([a - depth, b - depth, b + depth], 1), np.stack([a - depth, b + depth, a + depth], 1)]
    )
