"""Undo and redo: the scene's changes, grouped into one step per gesture."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal, Protocol

import numpy as np

from greenroom.core.collector import collector_paused
from greenroom.scene import undo
from greenroom.scene.changes import (
    BatchChange,
    Change,
    FieldChange,
    OverrideChange,
    PlaceChange,
    PrefabChange,
    SubtreeChange,
)
from greenroom.scene.graph import Graph
from greenroom.scene.internal import origin_of

from .labels import label_for

Side = Literal["old", "new"]


class Effect(Protocol):
    """An undoable side effect of a step, outside the scene."""

    def restore(self, side: Side) -> None: ...


class Draft(Protocol):
    """A pending edit outside the scene, such as to a material file. It commits or rolls back with the open step."""

    def keep(self) -> str:
        """Carry out the edit, add its effect, and return a label for the step."""
        ...

    def discard(self) -> None: ...


@dataclass(eq=False)
class Step:
    label: str
    changes: list[Change]
    effects: list[Effect] = field(default_factory=list)
    lead: list[Change] = field(default_factory=list)
    """Changes made under `aside` before this step. They are undone and redone with it, so that each step is applied to
    the state that it was recorded in.
    """
    prefabs: dict[int, tuple[str, object]] = field(default_factory=dict)
    """For each instance that the step changed, by id: its prefab's path and loaded version at the time."""


class History:
    """Records every edit to a scene. Edits stay in the open step until `commit` or `rollback`."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.done: list[Step] = []
        self.undone: list[Step] = []
        self.version = 0
        """Changes with every edit, undo and redo."""
        self.observers: list[Callable[[list[Change]], None]] = []
        """Called with the changes of each step that was committed, undone or redone."""
        self.on_played: list[Callable[[list[Change], Side], None]] = []
        """Called with every change applied to the scene, in order and before `observers`. Excludes open edits."""
        self.on_applied: list[Callable[[Change, Side, bool], None]] = []
        """Called with each change as it reaches the scene, open edits too, and with whether it is a new edit."""
        self.catch_up: Callable[[set[int] | None], None] = lambda ids: None
        """Updates the given instances, or all, to their current prefabs after an undo or redo."""
        self.draft: Draft | None = None
        self.previewing = False
        """Whether the open edits only preview text being typed. If so, a commit rolls them back."""
        self._aside: list[Change] = []
        self._effects: list[Effect] = []
        self._open: list[Change] = []
        self._mergeable: dict[Hashable, FieldChange | BatchChange | OverrideChange] = {}
        self.saved_step: Step | None = None
        self._depth = 0
        graph.listener = self._hear

    @property
    def open_changes(self) -> list[Change]:
        """The changes of the step in progress."""
        return self._open.copy()

    @property
    def has_open_edits(self) -> bool:
        return any(map(_has_effect, self._open))

    @property
    def unsaved(self) -> bool:
        return self.has_open_edits or self.saved_step is not self._last_edit

    @property
    def _last_edit(self) -> Step | None:
        """The last step that changed the scene. Steps with only effects do not count."""
        return next((step for step in reversed(self.done) if step.changes), None)

    def mark_saved(self) -> None:
        self.commit()
        self.saved_step = self._last_edit

    def mark_unsaved(self) -> None:
        """Record that no state in the history matches the file on disk."""
        self.saved_step = Step("", [])

    def commit(self, label: str = "") -> None:
        """Close the open step, dropping it if nothing changed. The default label describes its changes."""
        if self.previewing:
            self.rollback()
        draft, self.draft = self.draft, None
        label = (draft and draft.keep()) or label
        if not (self._open or self._effects):
            return
        changes = [change for change in self._open if _has_effect(change)]
        self._open, self._mergeable = [], {}
        if changes or self._effects:
            label, instances = label or label_for(changes, self._graph), self._graph.instances
            prefabs = {each: (instances[each].path, instances[each].prefab) for each in _edited(self._graph, changes)}
            self.done.append(Step(label, changes, self._effects, self._aside, prefabs))
            self._effects, self._aside = [], []
            self.undone.clear()
            self._note_played(changes, "new")
            self._tell(changes)

    def rollback(self) -> None:
        """Revert the open step's edits."""
        changes, self._open, self._mergeable, self.previewing = self._open, [], {}, False
        undo.revert(self._graph, changes)
        self._note_applied(changes, "old")
        self.version += 1
        draft, self.draft = self.draft, None
        if draft:
            draft.discard()
        while self._effects:
            self._effects.pop().restore("old")

    def revise(self, revised: Callable[[Change], Change]) -> None:
        """Replace every recorded change, after something that is no edit has altered the scene to match."""
        lists = [each for step in (*self.done, *self.undone) for each in (step.changes, step.lead)]
        for changes in (*lists, self._aside):
            changes[:] = map(revised, changes)
        self.version += 1

    def add_effect(self, effect: Effect) -> None:
        """Attach a side effect that just happened, to be undone and redone with the step. Call inside `step`."""
        self._effects.append(effect)

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Make changes that create no step and do not mark the scene unsaved, such as updates from prefabs."""
        self.commit()
        changes: list[Change] = []
        try:
            with self._graph.listening(changes.append):
                yield
        finally:
            # Prefab updates need no record: each step restores the prefab versions of the instances that it changed.
            self._aside += [change for change in changes if not isinstance(change, PrefabChange)]
            self._note_played(changes, "new")

    @contextmanager
    def step(self, label: str) -> Iterator[None]:
        """Record the block as one undo step, or roll it back if it raises. A nested step joins the outer one."""
        if not self._depth:
            self.commit()
        self._depth += 1
        try:
            with collector_paused():
                yield
        except BaseException:
            if self._depth == 1:
                self.rollback()
            raise
        finally:
            self._depth -= 1
        if not self._depth:
            self.commit(label)

    def undo(self) -> list[Change]:
        """Undo the last step and return its changes."""
        return self._travel(self.done, self.undone, "old")

    def redo(self) -> list[Change]:
        return self._travel(self.undone, self.done, "new")

    def _travel(self, source: list[Step], target: list[Step], side: Side) -> list[Change]:
        self.commit()
        if not source:
            return []
        step = source[-1]
        for effect in reversed(step.effects) if side == "old" else step.effects:
            effect.restore(side)
        aside, self._aside = self._aside, []
        self._play(aside, "old")
        self._play(step.lead if side == "new" else [], side)
        self._play(self._back_to_prefabs(step), "new")
        self._play(step.changes, side)
        self._play(step.lead if side == "old" else [], side)
        target.append(source.pop())
        self.catch_up(
            None if aside or step.lead or step.effects else step.prefabs.keys() | _rebuilt(step.changes, side)
        )
        self._tell(step.changes)
        return step.changes

    def _back_to_prefabs(self, step: Step) -> list[Change]:
        groups: dict[tuple[object, object], list[int]] = {}
        for identity, (path, prefab) in step.prefabs.items():
            instance = self._graph.instances.get(identity)
            if instance and instance.path == path and instance.prefab is not prefab:
                groups.setdefault((instance.prefab, prefab), []).append(identity)
        return [PrefabChange(ids, now, then) for (now, then), ids in groups.items()]

    def _play(self, changes: list[Change], side: Side) -> None:
        (undo.revert if side == "old" else undo.repeat)(self._graph, changes)
        self._note_applied(changes, side)
        self._note_played(changes, side)

    def _note_applied(self, changes: list[Change], side: Side) -> None:
        for observer in self.on_applied:
            for change in reversed(changes) if side == "old" else changes:
                observer(change, side, False)

    def _note_played(self, changes: list[Change], side: Side) -> None:
        if changes:
            self.version += 1
            for observer in self.on_played:
                observer(changes, side)

    def _tell(self, changes: list[Change]) -> None:
        self.version += 1
        for observer in self.observers:
            observer(changes)

    def _hear(self, change: Change) -> None:
        """Record a change. A drag writes every frame, so repeated writes merge into first old value and last new."""
        self.version += 1
        for observer in self.on_applied:
            observer(change, "new", True)
        key: Hashable
        if isinstance(change, FieldChange) and change.field != "name":
            key = (change.id, change.component, change.field)
            if self._mergeable.pop(change.field, None):
                self._mergeable.clear()
        elif isinstance(change, OverrideChange):
            key = (change.id, change.source_id)
        elif isinstance(change, BatchChange):
            key = change.field
            earlier = self._mergeable.get(key)
            if not (isinstance(earlier, BatchChange) and np.array_equal(earlier.ids, change.ids)):
                # This batch may overwrite a value from an earlier change, so their order must be preserved.
                self._mergeable = {other: each for other, each in self._mergeable.items() if not _writes(each, key)}
        else:
            # Renames, reparenting, creation and deletion depend on order, so nothing merges across them.
            self._mergeable.clear()
            self._open.append(change)
            return
        if (first := self._mergeable.get(key)) is not None and _continues(first, change):
            first.new = change.new
        else:
            self._mergeable[key] = change
            self._open.append(change)


def _edited(graph: Graph, changes: list[Change]) -> set[int]:
    """The ids of the prefab instances that the changes affect."""
    ids: list[int] = []
    for change in changes if graph.instances else ():
        if isinstance(change, (BatchChange, PrefabChange)):
            ids += np.asarray(change.ids).tolist()
        elif isinstance(change, SubtreeChange):
            ids += [side[0].parent for side in (change.old, change.new) if side]
        else:
            ids += [change.id, change.old[0], change.new[0]] if isinstance(change, PlaceChange) else [change.id]
    origins = map(origin_of, filter(None, map(graph.objects.get, ids)))
    return {origin[0] for origin in origins if origin}


def _rebuilt(changes: list[Change], side: Side) -> set[int]:
    subtrees = [getattr(change, side) or () for change in changes if isinstance(change, SubtreeChange)]
    return {record.id for records in subtrees for record in records if record.instance}


def _continues(first: FieldChange | BatchChange | OverrideChange, second: Change) -> bool:
    """Whether `second` starts from the value that `first` wrote.

    In Play a script may write between two frames of a drag, and that must not be recorded as the user's edit.
    """
    if isinstance(first, BatchChange):
        return np.array_equal(first.new, np.asarray(second.old), equal_nan=True)
    return isinstance(first, OverrideChange) or bool(first.new == second.old)


def _writes(change: FieldChange | BatchChange | OverrideChange, field: str) -> bool:
    return not isinstance(change, OverrideChange) and change.field == field


def _has_effect(change: Change) -> bool:
    if isinstance(change, BatchChange):
        overrides = change.inherited is not None and bool(change.inherited.any())
        return overrides or not np.array_equal(change.old, change.new, equal_nan=True)
    return change.old != change.new
