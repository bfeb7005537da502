"""Finds colliders by their boxes. Those that lie still are in a tree; those that moved since it was built are loose."""

import numpy as np
from numpy.typing import NDArray

from ...scene.columns import Floats
from .sweep import overlapping
from .tree import NO_INDICES, NO_RAY, Indices, Tree

_FEW_LOOSE = 24
_FEW_BOXES = 128
"""Up to here, comparing with every box in numpy is quicker than any search."""
_REBUILD = 400
"""About how many boxes can be compared in the time that building the tree takes for each item."""
_DESCENT = 100
"""The same for one search of the tree."""


class Roster:
    """A set of small numbers, as flags and as a list. Nothing here costs more than what it adds or takes."""

    def __init__(self) -> None:
        self.flags = np.zeros(0, np.uint8)
        self.items = NO_INDICES

    def grow(self, capacity: int) -> None:
        self.flags = np.concatenate([self.flags, np.zeros(capacity - len(self.flags), np.uint8)])

    def add(self, distinct: Indices) -> None:
        new = distinct[self.flags[distinct] == 0] if len(self.items) else distinct
        if len(new):
            self.flags[new] = 1
            self.items = np.concatenate([self.items, new]) if len(self.items) else new

    def take(self) -> Indices:
        items, self.items = self.items, NO_INDICES
        self.flags[items] = 0
        return items


class Index:
    def __init__(self) -> None:
        self.loose = Roster()
        self._tree = Tree(NO_RAY, NO_INDICES)
        self._loose_at_first = 0
        self._wasted = 0
        """Comparisons that a fresh tree would have saved. It is rebuilt when they have cost as much as that does."""

    def near(self, boxes: Floats, query: Floats, ray: Floats = NO_RAY) -> Indices:
        """The items that meet one (1, 6) box and, if there is one, a ray."""
        if len(boxes) <= _FEW_BOXES and not len(ray):
            return _meeting(query, boxes).nonzero()[1]
        if len(self.loose.items) > _FEW_LOOSE and self._is_due(len(self.loose.items)):
            self._rebuild(boxes, NO_INDICES)
        return self._tree.search(query, boxes, ray, self.loose.flags, self.loose.items)[1]

    def pairs(self, boxes: Floats, movers: Indices, reaches: Floats) -> tuple[Indices, Indices]:
        """Each pair that overlaps and has a mover in it, once. Movers count with the boxes in `reaches`."""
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
        if len(self.loose.items) > len(movers):
            flags = self.loose.flags
            flags[movers] = 2
            idle = self.loose.items[flags[self.loose.items] == 1]
            flags[movers] = 1
        gone = min(len(self.loose.items) - self._loose_at_first, self._tree.count)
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
        return self._wasted > _REBUILD * (self._tree.count + len(self.loose.items))

    def _rebuild(self, boxes: Floats, movers: Indices) -> None:
        still = np.logical_and.reduce(boxes[:, :3] <= boxes[:, 3:], axis=1)
        still[movers] = False
        self._tree = Tree(boxes, np.flatnonzero(still))
        self.loose.take()
        self.loose.add(movers)
        self._loose_at_first, self._wasted = len(movers), 0


def _meeting(queries: Floats, boxes: Floats) -> NDArray[np.bool_]:
    """(queries, boxes)."""
    sides = boxes.T[:, None]
    meets = (sides[:3] <= queries.T[3:, :, None]) & (sides[3:] >= queries.T[:3, :, None])
    result: NDArray[np.bool_] = meets[0] & meets[1] & meets[2]
    return result
