"""The contact cache. A pair is tested again only when one of its colliders has changed."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.scene.columns import Floats
from greenroom.spatial.bvh import NO_INDICES, Flags, Indices

from .convex import GAP, TINY, meet
from .shapes import SKIN
from .space import Space
from .surfaces import Placed, deepest

RESTING = 2 * SKIN
"""A Body's contact margin. Other colliders must overlap, so that flush level geometry makes no contacts."""
_WORTH_SETTLING = 256


class Contacts:
    """The touching pairs. Long-lived ones collect at the front, where refreshes skip them until one of them changes."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self._changed, self._in_settled = space.follow(), space.index_set()
        self._settled = self._recent = 0
        self._store: list[NDArray[Any]] = [NO_INDICES, NO_INDICES, np.zeros((0, 5))]
        self.ones, self.others, self.results = self._store
        """Rows from `meet`. Pairs with a mesh or Surface are costly, so their gap is NaN until `confirmed` runs."""

    def refresh(self) -> None:
        space = self._space
        space.refresh()
        if not len(movers := self._changed.items.copy()):
            return
        if self._settled and self._in_settled.flags[movers].any():
            self._in_settled.take()
            self._settled = 0
        start, flags = self._settled, self._changed.flags
        kept = ((flags[self.ones[start:]] | flags[self.others[start:]]) == 0).nonzero()[0] + start
        self._changed.take()
        self._recent = min(self._recent, start)
        self._write(start, self.ones[kept], self.others[kept], self.results[kept])
        if len(kept) >= _WORTH_SETTLING:
            self._settled = len(self.ones)
            self._in_settled.add(np.union1d(self.ones[start:], self.others[start:]))
        ones, others = space.pairs(*present(movers, space.boxes.take(movers, axis=0)))
        if len(ones):
            self._write(len(self.ones), *self._tested(ones, others))

    def _tested(self, ones: Indices, others: Indices) -> tuple[Indices, Indices, Floats]:
        space = self._space
        results = meet(space.shapes, ones, space.shapes, others, space.hulls.numbers, reach=RESTING)
        pieced = space.pieced.take(ones) | space.pieced.take(others)
        # Zero-thickness bounds never overlap anything, so meshes and Surfaces always get the margin.
        limits = np.where(pieced, RESTING, self._margins(ones, others))
        touching = (results[:, GAP] < limits).nonzero()[0]
        results[pieced.nonzero()[0], GAP] = np.nan
        return ones.take(touching), others.take(touching), results.take(touching, axis=0)

    def around(self, proxies: Indices, changed: Flags) -> tuple[Indices, Indices, Floats]:
        """The touching pairs with one of `proxies` and a changed side, found without refreshing all the others."""
        space = self._space
        proxies, boxes = present(proxies, space.boxes[proxies])
        askers, others = space.broad_phase.near_each(space.boxes, boxes)
        ones = proxies[askers]
        kept = ((changed[ones] | changed[others]) != 0) & ((ones < others) | ~np.isin(others, proxies))
        ones, others, results = self._tested(*space.filtered(ones[kept], others[kept]))
        for pair in np.flatnonzero(np.isnan(results[:, GAP])).tolist():
            results[pair] = self._of_pieces(int(ones[pair]), int(others[pair]))
        touching = results[:, GAP] < np.inf
        return ones[touching], others[touching], results[touching]

    def _write(self, start: int, *columns: NDArray[Any]) -> None:
        """Replace the stored pairs from `start` onwards."""
        stop = start + len(columns[0])
        if stop > len(self._store[0]):
            self._store = [np.resize(each, (stop * 2, *each.shape[1:])) for each in self._store]
        for stored, column in zip(self._store, columns, strict=True):
            stored[start:stop] = column
        self.ones, self.others, self.results = (each[:stop] for each in self._store)

    def take_recent(self, changed: Flags) -> Indices:
        """The pairs with a side that is flagged as changed since the last call."""
        start, self._recent = self._recent, len(self.ones)
        return np.flatnonzero(changed[self.ones[start:]] | changed[self.others[start:]]) + start

    def confirmed(self, chosen: Indices) -> Indices:
        """Run any deferred narrow-phase tests on the chosen pairs, and return those that touch."""
        for pair in chosen[np.isnan(self.results[chosen, GAP])].tolist():
            self.results[pair] = self._of_pieces(int(self.ones[pair]), int(self.others[pair]))
        return chosen.compress(self.results[chosen, GAP] < np.inf)

    def _margins(self, ones: Indices | int, others: Indices | int) -> Floats | float:
        if not self._space.carried:
            return -TINY
        return np.where(self._space.carriers[ones] | self._space.carriers[others], RESTING, -TINY)

    def _of_pieces(self, one: int, other: int) -> Floats:
        space = self._space
        if not space.pieced[other]:
            return self._of_pieces(other, one) * (1, 1, -1, -1, -1)
        a, b = space.boxes[one], space.boxes[other]
        shared = np.concatenate([np.maximum(a[:3], b[:3]) - SKIN, np.minimum(a[3:], b[3:]) + SKIN])
        first: Floats | Placed = space.placed(one) if space.pieced[one] else space.shapes[one : one + 1]
        found = deepest(first, space.placed(other), space.hulls.numbers, shared, float(self._margins(one, other)))
        return np.full(5, np.inf) if found is None else found


def present(proxies: Indices, boxes: Floats) -> tuple[Indices, Floats]:
    """Filter out the proxies whose boxes are empty."""
    there: NDArray[np.bool_] = (
        (boxes[:, 0] <= boxes[:, 3]) & (boxes[:, 1] <= boxes[:, 4]) & (boxes[:, 2] <= boxes[:, 5])
    )
    return (proxies, boxes) if there.all() else (proxies[there], boxes[there])
