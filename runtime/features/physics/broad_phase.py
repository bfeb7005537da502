"""The broad phase. Static colliders are in a BVH; those that moved since it was built are in a "loose" list."""

import numpy as np
from numpy.typing import NDArray

from greenroom.scene.columns import Floats
from greenroom.spatial.bvh import BVH, NO_INDICES, NO_RAY, Indices

from .sweep import overlapping

_FEW_LOOSE = 24
_FEW_BOXES = 128
"""Up to this many boxes, a brute-force numpy comparison is faster than any search."""
_REBUILD = 400
"""The approximate cost per item of building the BVH, in box comparisons."""
_DESCENT = 100
"""The approximate cost of one BVH search, in box comparisons."""


class IndexSet:
    """A sparse set of small integers, as flags and a list. Adding and taking cost only the items involved."""

    def __init__(self) -> None:
        self.flags, self._listed, self.count = np.zeros(0, np.uint8), NO_INDICES, 0
        self.grow(0)

    @property
    def items(self) -> Indices:
        """A view of the members, valid until the next `take`."""
        return self._listed[: self.count]

    def grow(self, capacity: int) -> None:
        more = 0, capacity - len(self.flags)
        self.flags, self._listed = np.pad(self.flags, more), np.pad(self._listed, more)
        self._flag_cells, self._listed_cells = self.flags.data, self._listed.data

    def add(self, distinct: Indices) -> None:
        new = distinct[self.flags[distinct] == 0] if self.count else distinct
        self.flags[new], self._listed[self.count : self.count + len(new)] = 1, new
        self.count += len(new)

    def add_one(self, item: int) -> None:
        if not self._flag_cells[item]:
            self._flag_cells[item], self._listed_cells[self.count] = 1, item
            self.count += 1

    def take(self) -> Indices:
        items, self.count = self.items.copy(), 0
        self.flags[items] = 0
        return items


class BroadPhase:
    def __init__(self) -> None:
        self.loose = IndexSet()
        self._tree = BVH(NO_RAY, NO_INDICES)
        self._loose_at_first = 0
        self._wasted = 0
        """Comparisons that a fresh BVH would have saved. It is rebuilt once they exceed the cost of a rebuild."""

    def near(self, boxes: Floats, query: Floats) -> Indices:
        """The items whose boxes overlap one (1, 6) query box."""
        if len(boxes) <= _FEW_BOXES:
            return _meeting(query, boxes).nonzero()[1]
        return self.tree_for_one_search(boxes).search(query, boxes, NO_RAY, self.loose.flags, self.loose.items)[1]

    def near_each(self, boxes: Floats, queries: Floats) -> tuple[Indices, Indices]:
        """Each query box's index with each item that overlaps it."""
        return self.tree_for_one_search(boxes).search(queries, boxes, NO_RAY, self.loose.flags, self.loose.items)

    def tree_for_one_search(self, boxes: Floats) -> BVH:
        if self.loose.count > _FEW_LOOSE and self._is_due(self.loose.count):
            self._rebuild(boxes, NO_INDICES)
        return self._tree

    def pairs(self, boxes: Floats, movers: Indices, reaches: Floats) -> tuple[Indices, Indices]:
        """Each overlapping pair that includes a mover, once. Movers use their boxes in `reaches`."""
        if len(boxes) <= _FEW_BOXES:
            boxes, places = boxes.copy(), np.full(len(boxes), len(boxes))
            boxes[movers], places[movers] = reaches, np.arange(len(movers))
            askers, found = _meeting(reaches, boxes).nonzero()
            once = askers < places[found]
            return movers[askers[once]], found[once]
        ones, others = overlapping(reaches)
        ones, others = movers[ones], movers[others]
        self.loose.add(movers)
        idle = NO_INDICES
        if self.loose.count > len(movers):
            flags = self.loose.flags
            flags[movers] = 2
            idle = self.loose.items[flags[self.loose.items] == 1]
            flags[movers] = 1
        gone = min(self.loose.count - self._loose_at_first, self._tree.count)
        waste = len(movers) * (len(idle) + _DESCENT * gone // max(self._tree.count, 1))
        if len(idle) > max(_FEW_LOOSE, self._tree.count) or (len(idle) + gone > _FEW_LOOSE and self._is_due(waste)):
            self._rebuild(boxes, movers)
            idle = NO_INDICES
        if not len(idle) and not self._tree.count:
            return ones, others
        askers, found = self._tree.search(reaches, boxes, NO_RAY, self.loose.flags, idle)
        return np.concatenate([ones, movers[askers]]), np.concatenate([others, found])

    def _is_due(self, waste: int) -> bool:
        self._wasted += waste
        return self._wasted > _REBUILD * (self._tree.count + self.loose.count)

    def _rebuild(self, boxes: Floats, movers: Indices) -> None:
        still = np.logical_and.reduce(boxes[:, :3] <= boxes[:, 3:], axis=1)
        still[movers] = False
        self._tree = BVH(boxes, np.flatnonzero(still))
        self.loose.take()
        self.loose.add(movers)
        self._loose_at_first, self._wasted = len(movers), 0


def _meeting(queries: Floats, boxes: Floats) -> NDArray[np.bool_]:
    """A (queries, boxes) matrix of which boxes overlap each query."""
    sides = boxes.T[:, None]
    meets = (sides[:3] <= queries.T[3:, :, None]) & (sides[3:] >= queries.T[:3, :, None])
    result: NDArray[np.bool_] = meets[0] & meets[1] & meets[2]
    return result
