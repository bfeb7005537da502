"""The differences between a document and its baseline, kept up to date by comparing only what each edit touches."""

import time
from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from greenroom.core.collector import collector_paused
from greenroom.engine import engine_of
from greenroom.scene import tree
from greenroom.scene.attachment import as_record_of
from greenroom.scene.changes import BatchChange, Change, OverrideChange, PlaceChange, PrefabChange, SubtreeChange
from greenroom.scene.component_state import class_info
from greenroom.scene.graph import Graph
from greenroom.scene.internal import components_of, first_child, graph_of, origin_of
from greenroom.scene.memory import MemoryAsset, MemoryHandle, handle_of, records_replacing, replacing
from greenroom.scene.objects import GameObject
from greenroom.scene.overrides import overrides_of
from greenroom.scene.own_fields import OWN_FIELDS
from greenroom.scene.records import (
    INSTANCE_ROOT,
    OBJECT,
    STATE,
    ComponentRecord,
    ObjectRecord,
    PreservedData,
    derived_id,
)
from greenroom.scene.snapshots import flush_overrides, records_of
from greenroom.scene.values import UNSET
from greenroom.storage.comparing.order import stayed
from greenroom.storage.comparing.slots import INDEX, PARENT, POSE, REMOVED, Slot
from greenroom.storage.memory_files import MemoryFiles

from ..document import Document
from ..history import Side
from ..memory_versions import memory_uses
from .baseline import baseline_scene

Kind = Literal["added", "removed", "parent", "order", "link", "field", "component", "override", "preserved"]
"""An "override" is one that came or went and left the value as it was. "preserved" is conflicts and unknown keys."""

_AT_ONCE = 128
_WHOLE: Slot = (OBJECT, "")


class Difference(NamedTuple):
    """It holds no values, so it stays the same while a drag changes them."""

    id: int
    kind: Kind
    slot: Slot = _WHOLE


class Comparison:
    def __init__(self, document: Document, content: bytes) -> None:
        self.document, self.content = document, content
        self.engine = engine_of(baseline_scene(document, content))
        self.engine.refreshes_files = False
        self.old, self.new = self.engine.graph, document.graph
        self.found: dict[int, list[Difference]] = {}
        """By object. Of a subtree that came or went, only the top is here."""
        self.gone: set[int] = set()
        self.displaced: set[int] = set()
        """The objects with another parent or local transform."""
        self.reordered: set[int] = set()
        self.version = 0
        """Increases when any of the above changes."""
        self._pending: dict[int, None] = {}
        """In the order of the scene, in which objects lie in memory. A set's order takes twice as long."""
        self._pending_parents: set[int] = set()
        self._reordered_below: dict[int, set[int]] = {}
        self._open: list[Change] = []
        self._edits_seen, self._assets_seen = -1, document.assets.version
        self._updates_seen = MemoryHandle.updates
        self._files: WeakKeyDictionary[MemoryHandle, tuple[int, str]] = WeakKeyDictionary()
        """The version of each memory asset that was compared, and the file that a save would name for it."""
        if document.unsaved or content != document.on_disk:
            self._note_everything()
        document.history.on_played.append(self._hear)

    def close(self) -> None:
        self.document.history.on_played.remove(self._hear)

    @property
    def waiting(self) -> int:
        """How many objects have yet to be compared."""
        return len(self._pending) + len(self._pending_parents)

    def refresh(self, seconds: float = np.inf) -> None:
        """Compare what was edited since the last call, for about that long."""
        deadline, history = time.perf_counter() + seconds, self.document.history
        if self._assets_seen != self.document.assets.version:
            self._assets_seen = self.document.assets.version
            with self.old.listening(lambda change: self._note([change])):
                self.engine.follow_prefabs()
        if self._updates_seen != MemoryHandle.updates:
            self._updates_seen = MemoryHandle.updates
            self._queue([user for user, asset in memory_uses(self.new) if not self._knows_file(asset)])
        # A drag rewrites the same objects in every frame, so it is not heard again until those are done.
        if self._edits_seen != history.version and not (self._pending and seconds < np.inf):
            # The former open edits may have been rolled back, of which nobody is told.
            now = history.open_changes
            self._note([*{id(each): each for each in (*self._open, *now)}.values()])
            self._edits_seen, self._open = history.version, now
        while self._pending_parents:
            self._compare_order(self._pending_parents.pop())
        while self._pending:
            with collector_paused():
                self._compare([self._pending.popitem()[0] for _ in range(min(_AT_ONCE, len(self._pending)))])
            if time.perf_counter() > deadline:
                break

    @property
    def is_current(self) -> bool:
        seen = self._edits_seen, self._updates_seen
        return not self.waiting and seen == (self.document.history.version, MemoryHandle.updates)

    def differences(self) -> list[Difference]:
        """All of them, by their objects' names."""
        old, new = self.old.objects, self.new.objects
        named = {each: obj.name for each in self.found if (obj := new.get(each) or old.get(each)) is not None}
        return [difference for each in sorted(named, key=named.__getitem__) for difference in self.found[each]]

    def holders(self) -> tuple[set[int], set[int]]:
        """The ids of the objects with a difference somewhere below them, and of those that lost a child."""
        above: set[int] = set()
        bereft: set[int] = set()
        old, new = self.old.objects, self.new.objects
        for identity in self.found:
            if (obj := new.get(identity)) is not None:
                parent = obj.parent
            elif (obj := old.get(identity)) is not None and obj.parent is not None:
                bereft.add(obj.parent.id)
                parent = new.get(obj.parent.id)
            else:
                continue
            while parent is not None and parent.id not in above:
                above.add(parent.id)
                parent = parent.parent
        return above, bereft

    def _knows_file(self, asset: MemoryAsset) -> bool:
        return (handle := handle_of(asset)) in self._files and self._files[handle][0] == handle.version

    def _file_of(self, asset: MemoryAsset) -> str:
        handle, document = handle_of(asset), self.document
        if not self._knows_file(asset):
            self._files[handle] = handle.version, MemoryFiles(document.path or document.name).path_of(asset)
        return self._files[handle][1]

    def _as_saved(self, values: Any) -> Any:
        return replacing(values, self._file_of) if MemoryHandle.alive else values

    def _queue(self, ids: Iterable[int]) -> None:
        self._pending.update(dict.fromkeys(ids))

    def _hear(self, changes: list[Change], side: Side) -> None:
        self._note(changes)

    def _note_everything(self) -> None:
        self._queue([*self.old.objects, *self.new.objects])
        self._pending_parents.update([each for each, obj in self.old.objects.items() if first_child(obj) is not None])

    def _note(self, changes: Iterable[Change]) -> None:
        parents = self._pending_parents
        for change in changes:
            match change:
                case BatchChange():
                    self._queue(change.ids.tolist())
                case PrefabChange():
                    for graph in (self.old, self.new):
                        for top in filter(None, map(graph.objects.get, change.ids)):
                            ids = [obj.id for obj in tree.subtree(top)]
                            self._queue(ids)
                            parents.update(ids)
                    # Objects that the prefab dropped are in neither scene now.
                    self._queue([*self.found, *self.gone])
                case OverrideChange():
                    self._queue((change.id, derived_id(change.id, change.source_id)))
                case PlaceChange():
                    self._queue([change.id])
                    parents.update((change.old[0], change.new[0]))
                case SubtreeChange():
                    for records in filter(None, (change.old, change.new)):
                        self._queue([record.id for record in records])
                        parents.update([record.parent for record in records[1:]])
                        # Listing the siblings is slow if there are many. A new or deleted one rarely reorders them.
                        is_back = change.id in self.gone and change.id in self.new.objects
                        if is_back or self._reordered_below.get(records[0].parent):
                            parents.add(records[0].parent)
                case _:
                    self._queue([change.id])

    def _compare_order(self, parent: int) -> None:
        before, after = (_child_ids(graph, parent) for graph in (self.old, self.new))
        moved: set[int] = set()
        if before != after and len(shared := set(before).intersection(after)) > 1:
            before, after = ([each for each in side if each in shared] for side in (before, after))
            moved = shared - stayed(before, after) if before != after else moved
        former = self._reordered_below.pop(parent, set())
        if moved:
            self._reordered_below[parent] = moved
        self.reordered.difference_update(former)
        self.reordered.update(moved)
        self._queue(former ^ moved)

    def _compare(self, ids: list[int]) -> None:
        old, new = self.old.objects, self.new.objects
        shared = []
        for identity in ids:
            was, now = old.get(identity), new.get(identity)
            if (is_gone := was is not None and now is None) != (identity in self.gone):
                (self.gone.add if is_gone else self.gone.discard)(identity)
                self.version += 1
                if was is not None:
                    self._queue([child.id for child in tree.children(was)])
            if was is not None and now is not None:
                shared.append(identity)
                continue
            only, other = (now, old) if was is None else (was, new)
            is_top = (
                only is not None
                and only.parent is not None
                and only.parent.id in other
                and not self._follows_link(only)
            )
            self._set(identity, [Difference(identity, "removed" if is_gone else "added")] if is_top else [])
        if not shared:
            return
        before, after = [old[each] for each in shared], [new[each] for each in shared]
        flush_overrides(after)
        as_saved = records_replacing(records_of(after), self._file_of)
        for was, now, first, second in zip(before, after, records_of(before), as_saved, strict=True):
            same = first == second and (first.origin is None or overrides_of(was) == self._as_saved(overrides_of(now)))
            if not same or first.id in self.reordered:
                self._set(first.id, list(self._between(was, now, first, second)))
            elif first.id in self.found:
                self._set(first.id, [])

    def _follows_link(self, obj: GameObject) -> bool:
        """Whether an instance provides the object and was unpacked or relinked, which gives some of them new ids."""
        if (origin := origin_of(obj)) is None or origin[1] == INSTANCE_ROOT:
            return False
        was, now = self.old.objects.get(origin[0]), self.new.objects.get(origin[0])
        return was is not None and now is not None and link_of(was) != link_of(now)

    def _set(self, identity: int, differences: list[Difference]) -> None:
        if differences == (former := self.found.get(identity, [])):
            return
        if identity in self.old.instances and any(each.kind == "link" for each in {*former} ^ {*differences}):
            self._queue([obj.id for obj in tree.subtree(self.old.objects[identity])[1:]])
        self.version += 1
        if differences:
            self.found[identity] = differences
        else:
            del self.found[identity]
        is_displaced = any(
            each.kind == "parent" or (each.kind == "field" and each.slot in POSE) for each in differences
        )
        (self.displaced.add if is_displaced else self.displaced.discard)(identity)

    def _between(self, was: GameObject, now: GameObject, old: ObjectRecord, new: ObjectRecord) -> Iterator[Difference]:
        identity = old.id
        if old.parent != new.parent:
            yield Difference(identity, "parent")
        elif identity in self.reordered:
            yield Difference(identity, "order")
        if (link_of(was) != link_of(now) or old.actor != new.actor) and not self._follows_link(was):
            yield Difference(identity, "link")
        slots = [(OBJECT, name) for name in OWN_FIELDS if getattr(old, name) != getattr(new, name)]
        if old.components != new.components:
            slots += _component_slots(now, old.components, new.components)
        for slot in slots:
            yield Difference(identity, "component" if slot[1] == STATE else "field", slot)
        if old.origin is not None and old.origin == new.origin and link_of(was) == link_of(now):
            first, second = overrides_of(was), self._as_saved(overrides_of(now))
            told = {
                *slots,
                INDEX,
                REMOVED,
                *([PARENT] if old.parent != new.parent or identity in self.reordered else []),
            }
            for slot in sorted((first.keys() | second.keys()) - told):
                if first.get(slot, UNSET) != second.get(slot, UNSET) and (slot[0], STATE) not in told:
                    yield Difference(identity, "override", slot)
        if old.preserved != new.preserved and _written(old.preserved) != _written(new.preserved):
            yield Difference(identity, "preserved")


def link_of(obj: GameObject) -> str:
    """The file that an instance's root links to, or "" for any other object."""
    instance = graph_of(obj).instances.get(obj.id) if origin_of(obj) else None
    return instance.path if instance else ""


def _child_ids(graph: Graph, parent: int) -> list[int]:
    return [child.id for child in tree.children(graph.objects[parent])] if parent in graph.objects else []


def _written(preserved: PreservedData | None) -> object:
    preserved = preserved or PreservedData()
    return preserved.conflicts, preserved.unknown_fields, preserved.header


def _component_slots(
    now: GameObject, old: tuple[ComponentRecord, ...], new: tuple[ComponentRecord, ...]
) -> Iterator[Slot]:
    before, after = ({each.key: each for each in side} for side in (old, new))
    for key in after | before:
        if key not in before or key not in after:
            yield key, STATE
        elif before[key] != after[key]:
            # The baseline loads no script, so read its values as the class that the edited scene has.
            sides = as_record_of(components_of(now)[key], before[key]), after[key]
            first, second = (each.unknown_fields | each.values for each in sides)
            fields = class_info(after[key].cls).fields
            for name in sorted(first.keys() | second.keys()):
                default = fields[name].default if name in fields else UNSET
                if first.get(name, default) != second.get(name, default):
                    yield key, name
