"""Which object lay below which when a frame was rendered."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from greenroom.scene.graph import Graph


class Hierarchy(NamedTuple):
    """One row an object. Row 0 is no object, and is the parent of the root and of itself."""

    ids: NDArray[np.int64]
    parents: NDArray[np.uint32]
    """The row of each row's parent."""

    @classmethod
    def of(cls, graph: Graph) -> Hierarchy:
        columns, count = graph.transforms.columns, len(graph.transforms.owners)
        return cls(columns.ids[:count].copy(), columns.parent[:count].copy())

    def above(self, ids: NDArray[np.int64]) -> Hierarchy:
        """The part that holds these objects and their ancestors."""
        kept, jumps = np.isin(self.ids, ids[ids != 0]), self.parents
        # Each round doubles the jump, so a chain of any depth takes a few.
        while jumps.any():
            kept[jumps[kept]] = True
            jumps = jumps[jumps]
        kept[0] = True
        new_rows = (np.cumsum(kept) - 1).astype(np.uint32)
        return Hierarchy(self.ids[kept], new_rows[self.parents[kept]])

    def subtree(self, identity: int) -> NDArray[np.int64]:
        """The ids of an object and of all below it. Empty if it is not here."""
        inside, jumps = (self.ids == identity) & (self.ids != 0), self.parents
        while jumps.any():
            inside |= inside[jumps]
            jumps = jumps[jumps]
        return self.ids.compress(inside)
