"""The components of each class in one table, and watchers that say which of them changed.

A system keeps packed arrays indexed by slot, and updates only the slots that its Watcher names.
"""

from __future__ import annotations

import weakref
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from .columns import Rows

if TYPE_CHECKING:
    from .component import Component
    from .objects import GameObject
    from .transforms import Transforms

C = TypeVar("C", bound="Component")
Slots = NDArray[np.intp]


class Table(Generic[C]):
    """A component keeps its slot while it is in the scene; a freed slot is used again."""

    def __init__(self) -> None:
        self.items: list[C | None] = []
        self._rows: Rows = np.zeros(16, np.int32)
        self._spare: list[int] = []
        self.version = 0
        self._watchers: list[weakref.ref[Watcher[C]]] = []

    @property
    def rows(self) -> Rows:
        """The transform row of each slot's object; 0, which is never live, for an empty slot."""
        return self._rows[: len(self.items)]

    def __len__(self) -> int:
        return len(self.items) - len(self._spare)

    def __iter__(self) -> Iterator[C]:
        return iter([item for item in self.items if item is not None])

    def add(self, component: C, row: int) -> None:
        if self._spare:
            slot = self._spare.pop()
            self.items[slot] = component
        else:
            slot = len(self.items)
            self.items.append(component)
            if slot == len(self._rows):
                self._rows = np.concatenate([self._rows, np.zeros(slot, np.int32)])
        self._rows[slot] = row
        component._slot = slot
        self.note_changed(slot)

    def discard(self, component: C) -> None:
        slot, component._slot = component._slot, -1
        self.items[slot] = None
        self._rows[slot] = 0
        self._spare.append(slot)
        self.note_changed(slot)

    def note_changed(self, slot: int) -> None:
        self.version += 1
        for reference in self._watchers:
            if watcher := reference():
                watcher._changed.add(slot)


class Watcher(Generic[C]):
    """One reader's place in a table's changes. It stops costing anything once it is dropped."""

    def __init__(self, family: type[C], tables: Tables, transforms: Transforms) -> None:
        self.table = tables.of(family)
        self._family = family
        self._transforms = transforms
        self._changed = set(range(len(self.table.items)))
        self._moved: list[NDArray[Any]] | None = None
        self._backlog = 0
        self._follows_moves = False
        self._tables = tables
        self.table._watchers = [each for each in self.table._watchers if each()] + [weakref.ref(self)]

    def changed(self) -> list[int]:
        """The slots filled, emptied or edited since the last call, in order. At first, all of them."""
        slots = sorted(self._changed)
        self._changed = set()
        return slots

    def moved(self) -> Slots:
        """Settle, then give the slots whose world matrix or `live` flag may have changed since the last call.

        At first that is all of them. A component added to an object that stays still is only `changed`.
        """
        self._transforms.settle()
        if not self._follows_moves:
            self._follows_moves = True
            self._tables._followers = [each for each in self._tables._followers if each()] + [weakref.ref(self)]
        batches, self._moved, self._backlog = self._moved, [], 0
        if batches is None:
            return np.arange(len(self.table.items))
        if not batches or not self.table.items:
            return np.zeros(0, np.intp)
        rows, owners = np.concatenate(batches), self._transforms.owners
        if len(rows) * 64 > len(self.table.items):
            marked = np.zeros(len(owners), np.bool_)
            marked[rows] = True
            return np.flatnonzero(marked[self.table.rows])
        slots = {
            component._slot
            for row in rows.tolist()
            if (obj := owners[row]) is not None and obj._alive
            for component in obj._components.values()
            if component._family is self._family
        }
        return np.array(sorted(slots), np.intp)

    def _note_moved(self, rows: NDArray[Any] | None) -> None:
        if self._moved is None:
            return
        self._backlog += 0 if rows is None else len(rows) + 16
        if rows is None or self._backlog > len(self._transforms.owners) + 1024:
            self._moved = None
        else:
            self._moved.append(rows)


class Tables:
    def __init__(self) -> None:
        self._by_family: dict[type[Component], Table[Any]] = {}
        self._followers: list[weakref.ref[Watcher[Any]]] = []
        self._moves = 0

    @property
    def version(self) -> int:
        """Grows when a component changes or a settle moves anything, whether by an edit or by a pose."""
        return self._moves + sum([table.version for table in self._by_family.values()])

    def of(self, family: type[C]) -> Table[C]:
        """The table of a direct subclass of Component. It holds that class's own subclasses too."""
        table = self._by_family.get(family)
        if table is None:
            table = self._by_family[family] = Table()
        return table

    def components(self) -> list[Component]:
        return [component for table in self._by_family.values() for component in table]

    def components_defining(self, method: str) -> list[Component]:
        """Those whose family overrides a method of Component. The other tables are not walked."""
        tables = [table for family, table in self._by_family.items() if method in vars(family)]
        return [component for table in tables for component in table]

    def follow_objects(self, moved: list[GameObject]) -> None:
        for obj in moved:
            for component in obj._components.values():
                self._by_family[component._family]._rows[component._slot] = obj._row

    def follow_rows(self, new_row: Rows) -> None:
        for table in self._by_family.values():
            table._rows = new_row[table._rows]
        self.note_moved(None)

    def note_moved(self, rows: NDArray[Any] | None) -> None:
        """None stands for every row."""
        self._moves += 1
        for reference in self._followers:
            if watcher := reference():
                watcher._note_moved(rows)

    def note_swept(self, dirty: NDArray[np.uint8]) -> None:
        self._moves += 1
        if self._followers:
            nearly_all = np.count_nonzero(dirty) * 10 > len(dirty) * 9
            self.note_moved(None if nearly_all else np.flatnonzero(dirty))
