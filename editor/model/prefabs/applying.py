"""Writing an instance's overrides into its source, which every other instance then follows."""

import os
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from ....api import Scene
from ....assets.file_kinds import is_foreign, is_model
from ....errors import GreenroomError, InvalidValueError
from ....scene import attachment, edits, subtrees, tree
from ....scene.component import built, component_record
from ....scene.grid_patch import patched
from ....scene.names import unique_name
from ....scene.objects import GameObject
from ....scene.records import OBJECT, STATE, ObjectRecord, derived_id, remapped_components, with_new_ids
from ....scene.references import assign, redirect
from ....scene.values import remap_refs
from ....storage.aliases import scene_aliases
from ....storage.comparing.slots import DEFAULTS, INDEX, NAME, PARENT, REMOVED, Slot
from ....storage.instances import source_behind
from ....storage.links import collapse, expand
from ....storage.value_format import class_of
from ..document import Document
from .marks import (
    added_objects,
    all_slots,
    awaits_its_parent,
    chosen_slots,
    component_state,
    instance_of,
    is_added,
    is_member,
    link_of,
    missing_below,
    source_of,
)
from .references import cut_outside, leads_outside, note_aliases, override_outside
from .reverting import without
from .rewriting import write_prefab


def why_not_apply(actor: GameObject) -> str:
    """The reason why a linked Actor's source takes no changes, or "" if it does."""
    if is_foreign(path := link_of(actor).source):
        kind = "a model" if is_model(path) else "a Tiled map"
        return f"{os.path.basename(path)} is {kind}, which is never written to. Make a prefab of {actor.name!r}."
    return source_of(actor).failure


def apply(document: Document, obj: GameObject, key: str | None = None, field: str | None = None) -> int:
    """A field of an added component takes the component along. Gives the number of overrides that had to stay."""
    if not ((actor := instance_of(obj)) and obj._origin):
        return 0
    slots = chosen_slots(obj, key, None if key and component_state(obj, key) else field)
    return _apply(document, actor, {obj._origin[1]: slots}, [])


def apply_added(document: Document, obj: GameObject) -> int:
    """Move an object for which `is_added` holds into the source of the instance that it was added to."""
    actor = instance_of(obj._parent or obj) if is_added(obj) else None
    return _apply(document, actor, {}, [obj]) if actor else 0


def apply_removal(document: Document, actor: GameObject, source_id: int) -> int:
    """Delete one of `removed_children` from the source."""
    return _apply(document, actor, {source_id: set(link_of(actor).overrides.get(source_id, ()))}, [])


def apply_all(document: Document, actor: GameObject) -> int:
    """Gives the number of overrides that had to stay, such as references to objects outside the instance."""
    return _apply(document, actor, all_slots(actor), added_objects(actor))


def _apply(document: Document, actor: GameObject, slots: dict[int, set[Slot]], added: list[GameObject]) -> int:
    path, sources = link_of(actor).source, document.scene._sources
    if not is_foreign(path):
        # Someone may have saved it since it was read.
        sources.assets.forget(path)
        document.follow_sources()
    if reason := why_not_apply(actor):
        raise InvalidValueError(reason)
    wanted = sum(len(chosen - {INDEX}) for chosen in slots.values()) + len(
        added := [obj for obj in added if obj._alive]
    )
    # What a missing file hides cannot be told from what is gone, so whatever could depend on it stays.
    if source_of(actor).missing:
        slots = {target: chosen - {PARENT, INDEX, REMOVED, NAME} for target, chosen in slots.items()}
        added = [obj for obj in added if not awaits_its_parent(obj)]
    added = [obj for obj in added if not missing_below(obj)]
    if not (added or any(slots.values())):
        return wanted
    transfer = _Transfer(actor, Scene._load(path, sources), slots)
    transfer.run(added)
    if not (transfer.carried or any(transfer.applied.values())):
        raise InvalidValueError(
            f"Nothing was applied: it depends on objects that {os.path.basename(path)} does not hold, or on their "
            "names or places. Apply those first, or keep it as an override."
        )
    sources.refuse_cycle(path, {link.source for link in transfer.source._graph.links.values()})
    with document.history.step(f"Apply {actor.name} to {os.path.basename(path)}"):
        write_prefab(document, path, transfer.source._to_bytes(path))
        _settle_instance(document, actor, transfer)
    document.follow_sources()
    return wanted - len(added) - sum(len(done - {INDEX}) for done in transfer.applied.values())


def _settle_instance(document: Document, actor: GameObject, transfer: "_Transfer") -> None:
    """Leave out of the instance what its source now provides."""
    new_ids = {each.id: derived_id(actor._id, transfer.source_ids[each.id]) for each in transfer.carried}
    records = subtrees.snapshot(actor)
    # First, because the order of the other children is recorded around what no longer counts as moved.
    records[0].link = link = without(records[0].link or link_of(actor), transfer.applied)
    own = [record for record in collapse(records) if record.id not in new_ids]
    own[0].link = replace(link, overrides=remap_refs(link.overrides, lambda old: new_ids.get(old, old)))
    if any(document.was_saved(record.id) for record in transfer.carried):
        note_aliases(own[0], scene_aliases(transfer.carried, source_behind) | new_ids)
    subtrees.replace_subtree(actor, expand(own, document.scene._sources.get_or_stand_in, actor._name))
    override_outside(document.graph, transfer.carried, new_ids)
    redirect(document.graph, new_ids)


class _Transfer:
    """Makes an instance's edits again in its source, which is loaded as a scene. What that refuses stays behind."""

    def __init__(self, actor: GameObject, source: Scene, slots: dict[int, set[Slot]]) -> None:
        self._actor, self.source, self._slots = actor, source, slots
        self._overrides = link_of(actor).overrides
        self.source_ids = {derived_id(actor._id, obj._id): obj._id for obj in source.walk()}
        """By the ids in the instance."""
        self.source_ids[actor._id] = source.root._id
        self.applied: dict[int, set[Slot]] = {target: set() for target in slots}
        self.carried: list[ObjectRecord] = []
        """The added objects that went into the source, as they were in the instance."""

    def run(self, added: list[GameObject]) -> None:
        copies, objects = self._copies(added), tree.subtree(self._actor)
        for obj in objects:
            if obj in copies:
                self._add(obj, copies[obj])
            elif PARENT in self._chosen(obj):
                self._move(obj)
        cut_outside(self.source._graph, [record for records in copies.values() for record in records])
        for target, slots in self._slots.items():
            if REMOVED in slots:
                self._remove(target)
        self._rename([obj for obj in objects if obj in copies or NAME in self._chosen(obj)])
        for obj in objects:
            if (twin := self._twin(obj)) and obj._origin and (slots := self._chosen(obj)):
                self._set_fields(twin, obj._origin[1], slots)

    def _chosen(self, obj: GameObject) -> set[Slot]:
        return self._slots.get(obj._origin[1], set()) if obj._origin and is_member(obj, self._actor) else set()

    def _twin(self, obj: GameObject | None) -> GameObject | None:
        return self.source._graph.objects.get(self.source_ids.get(obj._id, 0)) if obj else None

    def _done(self, obj: GameObject, *slots: Slot) -> None:
        if obj._origin and self._chosen(obj):
            self.applied[obj._origin[1]].update(slots)

    def _copies(self, added: list[GameObject]) -> dict[GameObject, list[ObjectRecord]]:
        """Each added subtree with ids of the source. Objects of the instance that were moved into it are left out."""
        subtrees_of: dict[GameObject, list[ObjectRecord]] = {}
        for top in added:
            inside = {top._id: top}
            for obj in tree.subtree(top)[1:]:
                if obj._parent and obj._parent._id in inside and not is_member(obj, self._actor):
                    inside[obj._id] = obj
            for obj in inside.values():
                if obj._origin and obj._origin[0] not in inside:
                    raise InvalidValueError(f"{obj.name!r} comes from another file. Move it out of {top.name!r} first.")
            subtrees_of[top] = [subtrees.record_of(obj) for obj in inside.values()]
        self.carried = [record for records in subtrees_of.values() for record in records]
        copies = with_new_ids(self.carried, self.source._graph.new_id)
        self.source_ids |= {old.id: new.id for old, new in zip(self.carried, copies, strict=True)}
        for copy in copies:
            copy.components = remapped_components(copy.components, self._source_id)
            if copy.link:
                copy.link = replace(copy.link, overrides=remap_refs(copy.link.overrides, self._source_id))
        fresh = iter(copies)
        return {top: [next(fresh) for _ in records] for top, records in subtrees_of.items()}

    def _source_id(self, identity: int) -> int:
        return self.source_ids.get(identity, identity)

    def _place(self, obj: GameObject, parent: GameObject) -> GameObject | None:
        """The child of `parent` that the twin of `obj` goes before, to follow the same sibling as `obj` does."""
        earlier = obj._previous
        while earlier is not None:
            if (twin := self._twin(earlier)) and twin._parent is parent:
                return twin._next
            earlier = earlier._previous
        return parent._first

    def _add(self, obj: GameObject, records: list[ObjectRecord]) -> None:
        parent = self._twin(obj._parent) or self.source.root
        scope = edits.scope_below(parent)
        taken = {*scope._names, *(record.name for record in records)}
        for record in records:
            if record.name in scope._names:
                record.name = unique_name(record.name, taken, {})
                taken.add(record.name)
        records[0].parent = parent._id
        records[0].kept = records[0].kept and replace(records[0].kept, under=None)
        subtrees.insert(self.source._graph, records, self._place(obj, parent))

    def _move(self, obj: GameObject) -> None:
        if (twin := self._twin(obj)) and (parent := self._twin(obj._parent)):
            with suppress(GreenroomError):
                edits.move(twin, parent, self._place(obj, parent), keep_world=False)
                self._done(obj, PARENT, INDEX)

    def _remove(self, target: int) -> None:
        twin, instance = self.source._graph.objects.get(target), self._actor._graph.objects
        if twin is not None:
            if any(derived_id(self._actor._id, each._id) in instance for each in tree.subtree(twin)):
                return
            twin.destroy()
        self.applied[target] |= self._slots[target]

    def _rename(self, objects: list[GameObject]) -> None:
        """Names are given up first, so that two objects can trade theirs."""
        carried = [self._actor._graph.objects[record.id] for record in self.carried]
        twins = {obj: twin for obj in (*objects, *carried) if (twin := self._twin(obj))}
        former = {twin: twin._name for obj, twin in twins.items() if twin._name != obj._name}
        for twin in former:
            twin.name = f"{twin._id} {twin._name}"
        for obj, twin in twins.items():
            if twin._actor._names.get(obj._name, twin) is twin:
                if former.pop(twin, None):
                    twin.name = obj._name
                self._done(obj, NAME)
        for twin, name in former.items():
            twin.name = unique_name(name, twin._actor._names, {})

    def _set_fields(self, twin: GameObject, target: int, slots: set[Slot]) -> None:
        values: dict[Slot, Any] = {
            slot: remap_refs(value, self._source_id)
            for slot, value in self._overrides[target].items()
            if slot in slots and not leads_outside(value, self.source_ids)
        }
        for (key, field), value in sorted(values.items(), key=lambda each: each[0][1] != STATE):
            component = twin._components.get(key)
            if key == OBJECT and field in DEFAULTS:
                edits.edit(twin, field, value)
            elif field == STATE:
                if component is not None:
                    attachment.remove(twin, component)
                if value != "removed":
                    attachment.add(twin, built(component_record(key, class_of(key), {})))
            elif component is not None:
                assign(component, field, patched(component._data().get(field), value))
            else:
                continue
            self.applied[target].add((key, field))
