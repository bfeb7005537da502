"""Where the probes are: the octree, its corners, and what each probe sees of the walls around it."""

from __future__ import annotations

import math
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.scene.columns import Floats

from .octree import DEPTH_SIDE, FEW_ESCAPES, TOLERANCE, map_depths, settle, subdivide, survey
from .transport import BINS, find_leaves, see_pairs
from .work import Work
from .world import World

Ints = NDArray[np.int64]

MOST_NODES = 32_000
MOST_RAYS = 5_000_000
_ENOUGH_RAYS = 2_500_000
_SMALL_SCENE_NODES = 12_000
_MOST_SAMPLES = 40_000
_MOST_SAMPLES_EACH = 16_384
_COARSENING = ((1, 1), (1, 2), (1, 4), (1, 8), (1, 16), (1, 32), *((2**n, 2 ** (n + 5)) for n in range(1, 40)))
"""What multiplies the cells indoors and outdoors, until the nodes fit."""
_SHIFT = np.array((0.0371, 0.1113, 0.0529))
"""Keeps the lattice off the round coordinates at which walls are built."""
_WIDEST = 1 << 19
"""In cells, so that a corner's three coordinates fit one number."""
_CORNERS = np.arange(8)[:, None] >> np.arange(3) & 1


class Layout:
    def __init__(self, world: World, former: Layout | None, changes: Floats, work: Work) -> None:
        """`changes` are boxes around all that differs from the scenery of `former`."""
        self.nodes, self.frame = _octree(world, work)
        self.origin, self.finest, self.tolerance = self.frame[:3], float(self.frame[3]), float(self.frame[8])
        self.leaves = np.flatnonzero(self.nodes[:, 0] == 0)
        sides = self.nodes[self.leaves, 4]
        cells = (self.nodes[self.leaves, None, 1:4] + _CORNERS * sides[:, None, None]).reshape(-1, 3)
        _, firsts, numbers = np.unique(cells @ (1 << 42, 1 << 21, 1), return_index=True, return_inverse=True)
        cells, least, most = cells[firsts], np.full(len(firsts), np.inf), np.zeros(len(firsts))
        np.minimum.at(least, numbers, sides.repeat(8) * self.finest)
        np.maximum.at(most, numbers, sides.repeat(8) * self.finest)
        # From the world's own lattice, so that a probe keeps its place and its rays when the grid grows.
        homes = (cells + np.round((self.origin - _SHIFT) / self.finest)) * self.finest + _SHIFT
        positions, openness = homes.copy(), np.zeros(len(cells), np.int64)
        work.share(len(cells), 256, lambda *part: settle.compiled()(world.arrays, positions, least, openness, *part))
        free = openness >= 0
        self.cells, self.positions, self.offsets = cells[free], positions[free], (positions - homes)[free]
        self.corners = np.full((len(self.nodes), 8), -1, np.int32)
        """The probe at each corner of a leaf, or -1 where it is stuck in a solid."""
        self.corners[self.leaves] = np.where(free, free.cumsum() - 1, -1)[numbers].reshape(-1, 8)
        self.seeds = _hashed(np.round((homes[free] - _SHIFT) * 1024).astype(np.int64)) >> 32 & 0xFFFFFFFF
        self._enclosed = openness[free] < 5
        self.counts = _ray_counts(self._enclosed)
        self.firsts = np.append(0, self.counts.cumsum())
        # Foliage and clutter would hide every probe of a large cell.
        self.ranges = np.column_stack([most * 6, np.where(least > 1, least / 2, 0)])[free]
        self.depths = np.zeros((len(self), DEPTH_SIDE, DEPTH_SIDE), np.float32)
        stale = np.ones(len(self), np.bool_)
        if former is not None and len(former):
            same = self.matches(former)
            gaps = np.maximum(changes[:, :3] - self.positions[:, None], self.positions[:, None] - changes[:, 3:])
            stale = (same < 0) | (former.ranges[same] != self.ranges).any(axis=1)
            stale |= (gaps.max(axis=2) <= self.ranges[:, :1]).any(axis=1)
            self.depths[~stale] = former.depths[same[~stale]]
        given = world.arrays, self.positions, self.ranges, np.flatnonzero(stale), self.tolerance, self.depths
        work.share(int(stale.sum()), 64, lambda *part: map_depths.compiled()(*given, *part))
        _level_horizons(self.depths)

    def __len__(self) -> int:
        return len(self.positions)

    def matches(self, former: Layout) -> Ints:
        """For each probe, the former one at the same place with the same rays, or -1."""
        order = np.argsort(former.seeds, kind="stable")
        found = order[np.searchsorted(former.seeds[order], self.seeds).clip(max=len(order) - 1)]
        same = (former.positions[found] == self.positions).all(axis=1) & (former.seeds[found] == self.seeds)
        return np.where(same & (former.counts[found] == self.counts), found, -1)

    @cached_property
    def neighbours(self) -> tuple[Ints, Floats]:
        """Pairs of probes at the ends of an edge, both ways round, and how much each counts in smoothing the other."""
        ends = np.array([(corner, corner | bit) for corner in range(8) for bit in (1, 2, 4) if not corner & bit])
        pairs = self.corners[self.leaves][:, ends].reshape(-1, 2).astype(np.int64)
        pairs = np.column_stack(np.divmod(np.unique(pairs[(pairs >= 0).all(axis=1)] @ (1 << 32, 1)), 1 << 32))
        pairs = np.concatenate([pairs, pairs[:, ::-1]])
        # A neighbour counts only as much as the one opposite it, so that an even gradient stays as it is.
        steps = self.cells[pairs[:, 1]] - self.cells[pairs[:, 0]]
        axes, lengths = np.abs(steps).argmax(axis=1), np.abs(steps).max(axis=1)
        seen, sides = self._seeing(pairs), (steps.sum(axis=1) > 0).astype(int)
        best = np.zeros((len(self), 3, 2))
        np.maximum.at(best, (pairs[:, 0], axes, sides), seen)
        shortest = np.full(len(self), np.inf)
        np.minimum.at(shortest, pairs[:, 0], lengths)
        # Out of doors there is little noise, and large cells would blur over many metres.
        seen *= np.where(self._enclosed[pairs[:, 0]], 1, np.minimum(1 / (lengths * self.finest), 1) ** 2)
        return pairs, seen * best[pairs[:, 0], axes, 1 - sides] * shortest[pairs[:, 0]] / lengths

    @cached_property
    def seams(self) -> list[tuple[Ints, Floats]]:
        """Probes on the face of a larger leaf take its light, so that none shows. Pairs and weights, largest first."""
        around: Ints = np.zeros(len(self) * 8, np.int64)
        find_leaves.compiled()(self.nodes, self.frame, (self.cells[:, None] - _CORNERS).reshape(-1, 3), around)
        around = around.reshape(-1, 8)
        sides = np.where(around < 0, 0, self.nodes[around, 4])
        leaves, sides = around[np.arange(len(self)), sides.argmax(axis=1)], sides.max(axis=1)
        hanging = (self.cells % sides[:, None]).any(axis=1)
        found = []
        for side in np.unique(sides[hanging])[::-1]:
            probes = np.flatnonzero(hanging & (sides == side))
            shares = ((self.cells[probes] - self.nodes[leaves[probes], 1:4]) / side)[:, None]
            weights = np.where(_CORNERS, shares, 1 - shares).prod(axis=2).ravel()
            pairs = np.column_stack([probes.repeat(8), self.corners[leaves[probes]].ravel()])
            used = (weights > 0) & (pairs[:, 1] >= 0)
            found.append((pairs[used], weights[used] * self._seeing(pairs[used])))
        return found

    def _seeing(self, pairs: Ints) -> Floats:
        seen = np.zeros(len(pairs))
        see_pairs.compiled()(self.positions, self.depths, np.ascontiguousarray(pairs), self.tolerance, seen)
        return seen


def _level_horizons(depths: NDArray[np.float32]) -> None:
    """Carry flat ground on past an open horizon, as values below zero.

    The horizon cuts texels in half. Filtering there would raise the ground, and hide it from a probe just above it.
    """
    middle = DEPTH_SIDE // 2
    ups = middle - np.abs(np.indices((DEPTH_SIDE, DEPTH_SIDE)) - middle).sum(axis=0)
    np.maximum(depths, 0, out=depths)
    for row, column in np.argwhere(ups == 1).tolist():
        rows, columns = slice(row - 1, row + 2), slice(column - 1, column + 2)
        near, is_below = depths[:, rows, columns], ups[rows, columns] < 0
        is_open = (near[:, ~is_below] <= 0).all(axis=1)
        depths[is_open, row, column] = -near[is_open][:, is_below].min(axis=1)


def _hashed(columns: NDArray[Any]) -> Ints:
    keys = np.zeros(len(columns), np.uint64)
    for column in columns.astype(np.uint64).T:
        keys = (keys + column + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
        keys = (keys ^ keys >> np.uint64(31)) * np.uint64(0xBF58476D1CE4E5B9)
    return (keys ^ keys >> np.uint64(29)).view(np.int64)


def _ray_counts(enclosed: NDArray[np.bool_]) -> Ints:
    """Indoors, light comes through small openings, which takes many rays to measure."""
    for inside, outside, most in ((8, 2, _ENOUGH_RAYS), (4, 1, MOST_RAYS), (2, 1, MOST_RAYS), (1, 1, 0)):
        if (counts := np.where(enclosed, inside, outside) * BINS).sum() <= most:
            break
    return counts.astype(np.int64)


def _samples(world: World, spacing: float) -> tuple[Ints, Floats]:
    """Points spread over the scenery, for `survey`, and how far apart they lie."""
    luck = (world.keys >> np.uint64(40)) / (1 << 24)
    # The looks with the most surface are thinned first, so that a forest takes nothing from the hut in it.
    wanted = np.minimum(world.areas / spacing**2, _MOST_SAMPLES_EACH)
    totals, most = np.bincount(world.kinds, wanted).clip(1e-30), float(_MOST_SAMPLES)
    while np.minimum(totals, most).sum() > _MOST_SAMPLES:
        most /= 2
    wanted *= 2 ** np.floor(np.log2(np.minimum(most / totals, 1)))[world.kinds]
    counts = np.floor(wanted + luck)
    counts, parts = counts.astype(np.int64), [np.zeros((0, 3), np.int64)]
    for kind, instances in _by_kind(world.kinds, np.flatnonzero(counts)):
        # A few instances with many samples may be stretched. For the many small ones, the mesh's own areas will do.
        large = counts[instances] > 64
        groups = [(instances[~large], np.linalg.norm(world.styles[kind].shape.area_vectors, axis=1))]
        for some, areas in groups + [(each[None], world.triangle_areas(each)) for each in instances[large]]:
            owners, sums = some.repeat(counts[some]), areas.cumsum()
            numbers = np.arange(len(owners)) - (counts[some].cumsum() - counts[some]).repeat(counts[some])
            triangles = np.searchsorted(sums, (numbers + luck[owners]) / counts[owners] * sums[-1], "right")
            seeds = _hashed(np.column_stack([world.keys[owners].view(np.int64), numbers])) >> 32 & 0xFFFFFFFF
            parts.append(np.column_stack([owners, triangles.clip(max=len(sums) - 1), seeds]))
    samples = np.concatenate(parts)
    gaps = np.sqrt(world.areas / wanted.clip(1))
    return samples, gaps[samples[:, 0]]


def _by_kind(kinds: NDArray[Any], instances: NDArray[Any]) -> list[tuple[int, NDArray[Any]]]:
    instances = instances[np.argsort(kinds[instances], kind="stable")]
    found, starts = np.unique(kinds[instances], return_index=True)
    return list(zip(found.tolist(), np.split(instances, starts[1:]), strict=False))


def _octree(world: World, work: Work) -> tuple[Ints, Floats]:
    low, high = world.boxes[:, :3].min(axis=0), world.boxes[:, 3:].max(axis=0)
    usual = min(2.0 ** math.ceil(math.log2(max((high - low).max() / 12, 1 / 64))), 0.5)
    middle = np.median(world.boxes[:, :3] + world.boxes[:, 3:], axis=0) / 2
    low, high = np.maximum(low, middle - usual * _WIDEST / 4), np.minimum(high, middle + usual * _WIDEST / 4)
    samples, gaps = _samples(world, usual * 0.7)
    found = np.zeros((len(samples), 5))
    work.share(len(samples), 1024, lambda *part: survey.compiled()(world.arrays, samples, found, *part))
    # A crevice sees no sky either, but is no room.
    distances, indoors = found[:, 3], (found[:, 4] <= FEW_ESCAPES) & (found[:, 3] > usual) & (gaps < usual * 4)
    tries = [(usual / 2, _SMALL_SCENE_NODES, 1, 2), *((usual, MOST_NODES, *each) for each in _COARSENING)]
    for finest, most, inside, outside in tries:
        root = 2.0 ** math.ceil(math.log2(max((high - low).max() / 6, usual * 4)))
        first, last = (np.floor((each - _SHIFT) / root) for each in (low - root / 2, high + root / 2))
        origin, shape = first * root + _SHIFT, (last - first + 1).astype(int).clip(1)
        frame = np.array([*origin, finest, root / finest, *shape, min(TOLERANCE, usual / 2)])
        sides = np.where(indoors, np.maximum(distances / 4, finest) * inside, np.maximum(distances, finest) * outside)
        sides = np.maximum(sides, gaps / 4)
        wishes = np.column_stack([found[:, :3] - origin, np.minimum(gaps * 0.6, sides * 2), sides]) / finest
        nodes, roots = np.zeros((most, 5), np.int64), int(shape.prod())
        nodes[:roots, 1:4], nodes[:roots, 4] = np.indices(shape).reshape(3, -1).T * frame[4], frame[4]
        work.check()
        if (count := subdivide.compiled()(nodes, frame, roots, wishes[sides < root])) > 0:
            break
    return nodes[:count].copy(), frame
