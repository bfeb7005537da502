"""One table of components per family, and watchers that report which of them changed.

A system keeps packed arrays indexed by slot, and updates only the slots that its Watcher reports.
"""

from __future__ import annotations

import weakref
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from greenroom.core.arrays import with_room

from .columns import Rows
from .component_state import ComponentState, class_info, state_of

if TYPE_CHECKING:
    from .component import Component
    from .objects import GameObject
    from .transforms import Transforms

C = TypeVar("C", bound="Component")
S = TypeVar("S")
Slots = NDArray[np.intp]
_NO_ROWS = np.zeros(0, np.intp)


class Table(Generic[C]):
    """The components of one family. Each keeps its slot while it is in the scene, and freed slots are reused."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self.items: list[C | None] = []
        self._rows: Rows = np.zeros(16, np.int32)
        self._spare: list[int] = []
        self.version = 0
        self._watchers: list[weakref.ref[Watcher[C]]] = []

    @property
    def rows(self) -> Rows:
        """The transform row of each slot's object. An empty slot has row 0, which is never active."""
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
                self._rows = with_room(self._rows, slot + 1)
        self._rows[slot] = row
        state_of(component).slot = slot
        self.note_changed(slot)

    def add_many(self, components: list[C]) -> None:
        states: list[Any] = list(map(state_of, components))
        reused, first = min(len(self._spare), len(components)), len(self.items)
        for state in states[:reused]:
            self.add(state.component, state.object._row)
        self.items += components[reused:]
        for slot, state in enumerate(states[reused:], first):
            state.slot = slot
        self._rows = with_room(self._rows, len(self.items))
        self._rows[first : len(self.items)] = [state.object._row for state in states[reused:]]
        self.version += 1
        self._tables.edits += 1
        for reference in self._watchers:
            if watcher := reference():
                watcher._changed.update(range(first, len(self.items)))

    def discard(self, component: C) -> None:
        slot, state_of(component).slot = state_of(component).slot, -1
        self.items[slot] = None
        self._rows[slot] = 0
        self._spare.append(slot)
        self.note_changed(slot)

    def note_changed(self, slot: int) -> None:
        self.version += 1
        self._tables.edits += 1
        for reference in self._watchers:
            if watcher := reference():
                watcher._changed.add(slot)


def _with(subscribers: list[weakref.ref[S]], one: S) -> list[weakref.ref[S]]:
    return [each for each in subscribers if each() not in (None, one)] + [weakref.ref(one)]


class MoveLog:
    """One subscriber's log of the rows whose world matrix or active flag may have changed."""

    def __init__(self, tables: Tables, transforms: Transforms) -> None:
        self.is_for_drawing = False
        """Whether it also logs the rows that are only drawn elsewhere, between two steps."""
        self._transforms = transforms
        self._batches: list[NDArray[Any]] | None = None
        self._backlog = 0
        self._tables = tables
        self.subscribe()

    def subscribe(self) -> None:
        self._tables._followers = _with(self._tables._followers, self)

    def take(self) -> NDArray[Any] | None:
        """Propagate, and return the rows logged since the last call, maybe with duplicates. None means all rows."""
        self._transforms.propagate()
        batches, self._batches, self._backlog = self._batches, [], 0
        if batches is None:
            return None
        return batches[0] if len(batches) == 1 else np.concatenate(batches) if batches else _NO_ROWS

    def _note(self, rows: NDArray[Any] | None) -> None:
        if self._batches is None:
            return
        self._backlog += 0 if rows is None else len(rows) + 16
        if rows is None or self._backlog > len(self._transforms.owners) + 1024:
            self._batches = None
        else:
            self._batches.append(rows)


class Watcher(Generic[C]):
    """A subscription to a table's changes. The table holds it weakly, so dropping it unsubscribes."""

    def __init__(self, family: type[C], tables: Tables, transforms: Transforms) -> None:
        self.table = tables.of(family)
        self._family = family
        self._transforms = transforms
        self._changed = set(range(len(self.table.items)))
        self._moves: MoveLog | None = None
        self._tables = tables
        self.subscribe()

    def subscribe(self) -> None:
        self.table._watchers = _with(self.table._watchers, self)

    def changed(self) -> list[int]:
        """The slots filled, emptied or edited since the last call, sorted. The first call returns all slots."""
        slots = sorted(self._changed)
        self._changed = set()
        return slots

    def add_changed(self, slot: int) -> None:
        """Mark a slot as changed for this watcher only."""
        self._changed.add(slot)

    def moved(self, *, for_drawing: bool = False) -> Slots:
        """Propagate, then return the slots whose world matrix or active flag may have changed since the last call.

        The first call returns all slots. A component added to an object that does not move is only in `changed`.
        A render pass that keeps matrices asks `for_drawing`, to hear of those that are blended between steps too.
        """
        self._moves = self._moves or MoveLog(self._tables, self._transforms)
        self._moves.is_for_drawing = for_drawing
        return self.slots_at(self._moves.take())

    def slots_at(self, rows: NDArray[Any] | None) -> Slots:
        """The slots of the components on these rows, as returned by `MoveLog.take`."""
        if rows is None:
            return np.arange(len(self.table.items))
        if not len(rows) or not self.table.items:
            return _NO_ROWS
        owners = self._transforms.owners
        if len(rows) * 64 > len(self.table.items):
            marked = np.zeros(len(owners), np.bool_)
            marked[rows] = True
            return np.flatnonzero(marked[self.table.rows])
        slots = {
            state_of(component).slot
            for row in rows.tolist()
            if (obj := owners[row]) is not None and obj._alive
            for component in obj._components.values()
            if class_info(component).family is self._family
        }
        return np.array(sorted(slots), np.intp)


class Tables:
    def __init__(self) -> None:
        self._by_family: dict[type[Component], Table[Any]] = {}
        self._followers: list[weakref.ref[MoveLog]] = []
        self._by_class_name: dict[str, list[Table[Any]]] = {}
        self.moves = 0
        """Increases when transforms are propagated."""
        self.edits = 0
        """Increases when a component is added, removed or changed."""

    @property
    def version(self) -> int:
        """Increases when a component changes or propagation moves anything, whether by an edit or by a pose."""
        return self.moves + self.edits

    def of(self, family: type[C]) -> Table[C]:
        """The table of a direct subclass of Component. It holds that class's own subclasses too."""
        table = self._by_family.get(family)
        if table is None:
            table = self._by_family[family] = Table(self)
            for base in family.__mro__:
                if base.__module__.startswith("greenroom."):
                    self._by_class_name.setdefault(base.__name__, []).append(table)
        return table

    def components(self) -> list[Component]:
        return [component for table in self._by_family.values() for component in table]

    def families(self) -> list[type[Component]]:
        return list(self._by_family)

    def holds(self, class_name: str) -> bool:
        """Whether any component is or derives from the engine class of that name. This imports nothing."""
        return any(self._by_class_name.get(class_name, ()))

    def defining(self, method: str) -> list[type[Component]]:
        """The families whose state overrides a method of ComponentState."""
        usual = getattr(ComponentState, method)
        return [each for each in self._by_family if getattr(class_info(each).state_type, method) is not usual]

    def follow_objects(self, moved: list[GameObject]) -> None:
        for obj in moved:
            for component in obj._components.values():
                self._by_family[class_info(component).family]._rows[state_of(component).slot] = obj._row

    def follow_rows(self, new_row: Rows) -> None:
        for table in self._by_family.values():
            table._rows = new_row[table._rows]
        self.note_moved(None)

    def note_moved(self, rows: NDArray[Any] | None) -> None:
        """Report moved rows to every MoveLog. None means all rows."""
        self.moves += 1
        for reference in self._followers:
            if log := reference():
                log._note(rows)

    def note_shown(self, rows: NDArray[Any]) -> None:
        """Report rows whose matrices change for a frame only. The simulation hears nothing of it."""
        for reference in self._followers:
            if (log := reference()) and log.is_for_drawing:
                log._note(rows)

    def note_swept(self, dirty: NDArray[np.uint8]) -> None:
        self.moves += 1
        if self._followers:
            nearly_all = np.count_nonzero(dirty) * 10 > len(dirty) * 9
            self.note_moved(None if nearly_all else np.flatnonzero(dirty))
