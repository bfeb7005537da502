"""Assigns transform rows to objects, and propagates world matrices.

A parent's row always comes before its children's, so one pass in row order propagates the whole scene.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from pyglm import glm

from .columns import Columns, Rows
from .transform_kernels import mark
from .tree import subtree
from .values import ZERO

if TYPE_CHECKING:
    from .objects import GameObject
    from .tables import Tables

_FEW_ROWS = 64
_SWEEP_ADVANTAGE = 256
"""About how many clean rows a compiled sweep passes while Python visits one object."""
_VISITED = 2


class Transforms:
    def __init__(self, tables: Tables) -> None:
        self.columns = Columns()
        self.cells = self.columns.cells
        self.owners: list[GameObject | None] = [None]
        """The object in each row."""
        self.pending: list[int] = []
        """The rows marked dirty one at a time since the last propagation."""
        self.layout_version = 0
        """Increases whenever an object leaves its row."""
        self._tables = tables
        self._holes: list[int] = []
        self._sweep_from = 0
        self._disorder = 0
        self._too_wide = (0, 0, 0)
        """The last row whose subtree was too large to walk, and two counters that change if it may have shrunk."""

    def claim(self, obj: GameObject, parent_row: int) -> int:
        """Assign an object a row after its parent's. The row is dirty and active, with no rotation or scale."""
        owners, holes, cells = self.owners, self._holes, self.cells
        if holes and holes[-1] > parent_row:
            row = holes.pop()
            owners[row] = obj
            self.columns.clear_row(row)
        else:
            row = len(owners)
            owners.append(obj)
            if row >= self.columns.cleared:
                self.columns.clear_from(row)
        cells.parent[row] = parent_row
        cells.ids[row] = obj._id
        self.pending.append(row)
        obj._row = row
        return row

    def reserve(self, count: int) -> int:
        """Reserve `count` rows at the end, and return the first. The next propagation will include them."""
        first = len(self.owners)
        self.columns.clear_from(first, count)
        self._sweep_from = self._sweep_from or first
        return first

    def release(self, objects: list[GameObject]) -> None:
        """Free the rows of frozen objects, which are listed parents first."""
        cells = self.cells
        # In reverse, so that the next subtree reuses the free rows in ascending order.
        for obj in reversed(objects):
            row = obj._row
            if cells.shear_slot[row]:
                self.columns.write_shear(row, ZERO)
            self.owners[row] = None
            self._holes.append(row)
            obj._row = 0

    def freeze(self, objects: list[GameObject]) -> None:
        """Exclude a destroyed subtree from propagation. Its world matrices keep their last values."""
        cells = self.cells
        for obj in objects:
            row = obj._row
            cells.parent[row] = cells.dirty[row] = cells.active_in_hierarchy[row] = cells.ids[row] = 0
        self.layout_version += 1

    def touch(self, row: int) -> None:
        dirty = self.cells.dirty
        if not dirty[row]:
            dirty[row] = 1
            self.pending.append(row)

    def touch_many(self, rows: Rows) -> None:
        if len(rows) <= self._walk_budget():
            for row in rows.tolist():
                self.touch(row)
        else:
            mark(len(rows), np.require(rows, np.int32, ("C", "W")), self.columns.dirty)
            self._sweep_from = min(int(rows.min()), self._sweep_from or len(self.owners))

    def follow_parent(self, top: GameObject, parent: GameObject) -> None:
        """Set the parent of an object's row, moving its subtree to later rows if the parent's row is not earlier."""
        self._disorder += 1
        if parent._row < top._row:
            self.cells.parent[top._row] = parent._row
            self.touch(top._row)
            return
        moved = subtree(top)
        source = np.array([obj._row for obj in moved], np.int32)
        for obj in moved:
            self.claim(obj, (obj._parent or parent)._row)
        target = np.array([obj._row for obj in moved], np.int32)
        columns = self.columns
        parents = columns.parent[target]
        columns.copy_rows(source, target)
        columns.parent[target] = parents
        columns.dirty[target] = 1
        for column in (columns.parent, columns.dirty, columns.active_in_hierarchy, columns.ids, columns.shear_slot):
            column[source] = 0
        for row in reversed(source.tolist()):
            self.owners[row] = None
            self._holes.append(row)
        self._tables.follow_objects(moved)
        self.layout_version += 1

    def refresh_active(self, top: GameObject) -> None:
        cells = self.cells
        if cells.active_in_hierarchy[top._row] != (
            cells.active[top._row] and (not top._parent or cells.active_in_hierarchy[top._parent._row])
        ):
            for obj in subtree(top):
                row, parent = obj._row, obj._parent
                cells.active_in_hierarchy[row] = cells.active[row] and (
                    parent is None or cells.active_in_hierarchy[parent._row]
                )
            # Watchers are notified of an active change as if it were a move.
            self.touch(top._row)

    def propagate(self) -> None:
        """Bring every world matrix up to date, and tell the watchers which ones changed."""
        if not self.pending and not self._sweep_from:
            return
        count = len(self.owners)
        if len(self._holes) + self._disorder > count // 2 + 1024:
            self._put_in_order()
        dirty = self.columns.dirty
        if (few := self._few_dirty_rows()) is not None:
            rows = np.array(few, np.uint32)
            self.columns.compose_rows(rows)
            dirty.put(rows, 0)
            self._tables.note_moved(rows)
        else:
            count = len(self.owners)
            start = min(min(self.pending, default=count), self._sweep_from or count)
            self.columns.compose_dirty(start, count)
            self._tables.note_swept(dirty[:count])
            dirty[start:count] = 0
        self.pending.clear()
        self._sweep_from = 0

    def hold_world(self) -> Rows:
        """Leave the world matrices as last propagated, ignoring the writes since then. Returns the rows written.

        A preview shows a pose this way while the fields keep their authored values. Touching those rows ends it.
        """
        dirty = self.columns.dirty[: len(self.owners)]
        rows = np.flatnonzero(dirty).astype(np.int32) if self._sweep_from else np.array(self.pending, np.int32)
        dirty[rows] = 0
        self.pending.clear()
        self._sweep_from = 0
        return rows

    def refresh(self, obj: GameObject) -> None:
        """Update one object's world matrix, in time proportional to its depth."""
        if not obj._alive or not (self.pending or self._sweep_from):
            return
        cells = self.cells
        chain, stale, row = [], 0, obj._row
        while row:
            chain.append(row)
            if cells.dirty[row]:
                stale = len(chain)
            if len(chain) > _FEW_ROWS:
                # Propagate everything instead, so that reading each object of a long chain is not quadratic.
                self.propagate()
                return
            row = cells.parent[row]
        if stale:
            self.columns.compose_rows(np.array(chain[stale - 1 :: -1], np.uint32))

    def world_matrix(self, obj: GameObject) -> glm.dmat4:
        self.refresh(obj)
        at = obj._row * 12
        a0, b0, c0, t0, a1, b1, c1, t1, a2, b2, c2, t2 = self.cells.world[at : at + 12]
        return glm.dmat4(a0, a1, a2, 0, b0, b1, b2, 0, c0, c1, c2, 0, t0, t1, t2, 1)

    def _walk_budget(self) -> int:
        return max(_FEW_ROWS, len(self.owners) // _SWEEP_ADVANTAGE)

    def _few_dirty_rows(self) -> list[int] | None:
        """The dirty rows and their descendants, parents first. None if a full sweep would be faster."""
        budget = self._walk_budget()
        if self._sweep_from or len(self.pending) > budget * 4:
            return None
        budget += len(self.pending)
        dirty, rows = self.cells.dirty, []
        for top in sorted(self.pending):
            owner = self.owners[top]
            if dirty[top] != 1 or owner is None:
                continue
            queue, state = [owner], (top, self.layout_version, self._disorder)
            if state == self._too_wide:
                return None
            for obj in queue:
                dirty[obj._row] = _VISITED
                rows.append(obj._row)
                child = obj._first
                while child is not None:
                    if len(rows) + len(queue) > budget * 2:
                        self._too_wide = state if len(queue) > budget else self._too_wide
                        return None
                    queue.append(child)
                    child = child._next
        return rows

    def _put_in_order(self) -> None:
        """Compact the rows and sort them depth first, for cache locality."""
        tops = [obj for obj in self.owners if obj is not None and obj._parent is None]
        ordered = [obj for top in tops for obj in subtree(top)]
        kept = np.array([0, *(obj._row for obj in ordered)], np.int32)
        new_row = np.zeros(len(self.owners), np.int32)
        new_row[kept] = np.arange(len(kept))
        self.columns.rebuild(kept, len(kept) * 3 // 2 + 64)
        self.columns.parent[:] = new_row[self.columns.parent]
        for row, obj in enumerate(ordered, 1):
            obj._row = row
        self.owners[1:] = ordered
        self._tables.follow_rows(new_row)
        self._holes.clear()
        self.pending.clear()
        self._sweep_from = 1
        self._disorder = 0
        self.layout_version += 1
