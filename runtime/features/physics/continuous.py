"""Continuous collision: sweeps fast colliders from their positions at the end of the previous step."""

from collections.abc import Callable, Iterator
from math import inf, isnan, nan
from typing import Any

import numpy as np

from greenroom.core.kernel import kernel
from greenroom.scene.columns import Floats
from greenroom.spatial.bvh import Indices

from .contacts import present
from .convex import GAP, NORMAL, TIME, TINY, WIDTH, meet
from .space import Space
from .surfaces import meet_pieces

SweptHit = tuple[int, int, float, float, list[float]]
"""Two proxies, the time of impact as a fraction of the step, the depth travelled past it, and the normal."""


@kernel("void(i8[::1], b1, f8[::1], f8[::1], f8[::1])")
def mark_starts(proxies: Any, only_new: bool, shapes: Any, boxes: Any, starts: Any) -> None:
    for proxy in proxies:
        absent = boxes[proxy * 6] == inf
        if absent or not only_new or isnan(starts[proxy * 3]):
            for axis in range(3):
                starts[proxy * 3 + axis] = nan if absent else shapes[proxy * WIDTH + axis]


class ContinuousCollision:
    def __init__(self, space: Space) -> None:
        self._space = space
        self._changed = space.follow()
        self._begun = False

    def begin_step(self) -> None:
        """Reset the sweep start of colliders that appeared or disappeared between steps, which have no path."""
        # In the first step, a script's `start` may be what makes a collider fast.
        if self._space.fast_ones or not self._begun:
            self._begun = True
            self._mark(self._changed.items, only_new=True)

    def end_step(self) -> None:
        self._mark(self._changed.take(), only_new=False)

    def _mark(self, proxies: Indices, *, only_new: bool) -> None:
        if len(proxies):
            space = self._space
            mark_starts(
                len(proxies), proxies, only_new, space.shapes.ravel(), space.boxes.ravel(), space.starts.ravel()
            )

    def find(self, heard: Callable[[Indices, Indices], Indices]) -> Iterator[SweptHit]:
        """Yield swept hits for the pairs that `heard` selects. A pair that overlapped at the start has time -1."""
        space, movers = self._space, self._changed.items
        if not space.fast_ones or not space.fast[movers].any():
            return
        movers, boxes = present(movers, space.boxes[movers])
        ways = self._ways(movers)
        lengths = np.abs(ways).max(axis=1)
        ways[lengths > lengths[space.fast[movers]].max(initial=0)] = 0
        boxes[:, :3] -= np.maximum(ways, 0)
        boxes[:, 3:] -= np.minimum(ways, 0)
        ones, others = space.pairs(movers, boxes)
        swept = (space.fast[ones] | space.fast[others]).nonzero()[0]
        if not len(swept):
            return
        swept = swept[heard(ones[swept], others[swept])]
        ones, others = ones[swept], others[swept]
        one_ways, other_ways = self._ways(ones), self._ways(others)
        # A collider that is not `fast` but moved further than its fast partner counts as teleported.
        longer = np.abs(one_ways).max(axis=1) - np.abs(other_ways).max(axis=1)
        one_ways[(longer > 0) & ~space.fast[ones]] = other_ways[(longer < 0) & ~space.fast[others]] = 0
        motions = one_ways - other_ways
        paths = np.hstack([-motions, motions])
        results = meet(space.shapes, ones, space.shapes, others, space.hulls.numbers, paths)
        for pair in ((results[:, TIME] <= 1) | (results[:, GAP] < TINY)).nonzero()[0].tolist():
            one, other, result = int(ones[pair]), int(others[pair]), results[pair]
            if space.pieced[other]:
                result = self._through_pieces(one, other, paths[pair])
            elif space.pieced[one]:
                result = self._through_pieces(other, one, -paths[pair]) * (1, 1, -1, -1, -1)
            gap, time, normal = float(result[GAP]), float(result[TIME]), result[NORMAL:]
            closing = -float(normal @ motions[pair]) if min(gap, time) < inf else 0.0
            if gap < -TINY:
                yield one, other, -1.0, max(closing - gap, 0.0), normal.tolist()
            elif time <= 1 and (beyond := closing * (1 - time)) > TINY:
                yield one, other, time, beyond, normal.tolist()

    def _ways(self, proxies: Indices) -> Floats:
        ways: Floats = self._space.shapes[proxies, :3] - self._space.starts[proxies]
        ways[np.isnan(ways)] = 0
        return ways

    def _through_pieces(self, proxy: int, pieced: int, path: Floats) -> Floats:
        space = self._space
        box, best = space.boxes[proxy], np.full(5, inf)
        box = np.concatenate([box[:3] + np.minimum(path[:3], 0), box[3:] + np.maximum(path[:3], 0)])
        for pieces in space.placed(pieced).within(box):
            results = meet_pieces(space.shapes[proxy : proxy + 1], pieces, space.hulls.numbers, path)
            if results[:, GAP].min() < -TINY:
                return np.array(results[results[:, GAP].argmin()])
            if (first := results[results[:, TIME].argmin()])[TIME] < best[TIME]:
                best = first
        return best
