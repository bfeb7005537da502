"""Which colliders touch now. A pair is looked at again only when one of its sides has changed."""

import numpy as np
from numpy.typing import NDArray

from ...scene.columns import Floats
from .convex import GAP, TINY, meet
from .shapes import SKIN
from .space import Space
from .surfaces import Placed, deepest
from .tree import NO_INDICES, Indices

RESTING = 2 * SKIN
"""A Body touches what it rests against. Other colliders must overlap, so that a level built flush is at peace."""


class Contacts:
    def __init__(self, space: Space) -> None:
        self._space = space
        self._changed = space.follow()
        self.ones, self.others = NO_INDICES, NO_INDICES
        self.results = np.zeros((0, 5))
        """Those of `meet`. A pair with pieces in it is costly, so its gap is NaN until someone wants to know."""

    def refresh(self) -> None:
        space = self._space
        space.refresh()
        if not len(self._changed.items):
            return
        flags = self._changed.flags
        kept = ((flags[self.ones] | flags[self.others]) == 0).nonzero()[0]
        movers = self._changed.take()
        ones, others = space.pairs(*present(movers, space.boxes.take(movers, axis=0)))
        results = self.results[:0]
        if len(ones):
            results = meet(space.shapes, ones, space.shapes, others, reach=RESTING)
            pieced = space.pieced[ones] | space.pieced[others]
            # Bounds may have no thickness, and then overlap nothing.
            touching = results[:, GAP] < np.where(pieced, RESTING, self._margins(ones, others))
            results[pieced, GAP] = np.nan
            ones, others, results = ones[touching], others[touching], results[touching]
        if len(kept):
            ones, others = np.concatenate([self.ones[kept], ones]), np.concatenate([self.others[kept], others])
            results = np.concatenate([self.results[kept], results])
        self.ones, self.others, self.results = ones, others, results

    def confirmed(self, chosen: Indices) -> Indices:
        """Those of the chosen pairs that do touch."""
        for pair in chosen[np.isnan(self.results[chosen, GAP])].tolist():
            self.results[pair] = self._of_pieces(int(self.ones[pair]), int(self.others[pair]))
        return chosen.compress(self.results[chosen, GAP] < np.inf)

    def _margins(self, ones: Indices | int, others: Indices | int) -> Floats:
        carriers = self._space.carriers
        return np.where(carriers[ones] | carriers[others], RESTING, -TINY)

    def _of_pieces(self, one: int, other: int) -> Floats:
        space = self._space
        if not space.pieced[other]:
            return self._of_pieces(other, one) * (1, 1, -1, -1, -1)
        a, b = space.boxes[one], space.boxes[other]
        shared = np.concatenate([np.maximum(a[:3], b[:3]) - SKIN, np.minimum(a[3:], b[3:]) + SKIN])
        first: Floats | Placed = space.placed(one) if space.pieced[one] else space.shapes[one : one + 1]
        found = deepest(first, space.placed(other), shared, float(self._margins(one, other)))
        return np.full(5, np.inf) if found is None else found


def present(proxies: Indices, boxes: Floats) -> tuple[Indices, Floats]:
    """Without those whose boxes are empty."""
    there: NDArray[np.bool_] = (
        (boxes[:, 0] <= boxes[:, 3]) & (boxes[:, 1] <= boxes[:, 4]) & (boxes[:, 2] <= boxes[:, 5])
    )
    return (proxies, boxes) if there.all() else (proxies[there], boxes[there])
