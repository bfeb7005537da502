"""Applying an instance's overrides to its prefab, which updates every other instance."""

import os
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from greenroom.api import Scene, load_scene
from greenroom.assets.file_kinds import is_foreign
from greenroom.core.errors import GreenroomError, InvalidValueError
from greenroom.engine import engine_of
from greenroom.prefabs.aliases import scene_aliases
from greenroom.prefabs.expansion import collapse, expand
from greenroom.prefabs.prefab import prefab_behind
from greenroom.scene import attachment, edits, properties, subtrees, tree
from greenroom.scene.component import built
from greenroom.scene.component_state import component_record, state_of
from greenroom.scene.grid_patch import patched
from greenroom.scene.internal import (
    components_of,
    first_child,
    graph_of,
    names_in,
    next_sibling,
    origin_of,
    previous_sibling,
)
from greenroom.scene.names import unique_name
from greenroom.scene.objects import GameObject
from greenroom.scene.own_fields import DEFAULTS
from greenroom.scene.records import OBJECT, STATE, ObjectRecord, derived_id, remapped_components, with_new_ids
from greenroom.scene.references import redirect
from greenroom.scene.registry import class_of, registry
from greenroom.scene.snapshots import flush_overrides, records_of, snapshot
from greenroom.scene.values import remap_refs
from greenroom.storage.comparing.slots import INDEX, NAME, PARENT, REMOVED, Slot

from ..document import Document
from .overrides import (
    added_objects,
    all_slots,
    awaits_its_parent,
    chosen_slots,
    component_state,
    instance_data,
    instance_of,
    is_added,
    is_member,
    missing_below,
    prefab_of,
    source_id_of,
)
from .references import cut_outside, leads_outside, note_aliases, override_outside
from .reverting import without
from .rewriting import write_prefab


def why_not_apply(actor: GameObject) -> str:
    """The reason why changes cannot be applied to an instance's prefab, or "" if they can."""
    if is_foreign(path := instance_data(actor).path):
        kind = importer.label if (importer := registry().importer_for(path)) else "a model"
        return f"{os.path.basename(path)} is {kind}, which is never written to. Make a prefab of {actor.name!r}."
    return prefab_of(actor).failure


def apply(document: Document, obj: GameObject, key: str | None = None, field: str | None = None) -> int:
    """Apply an object's overrides. A field of an added component applies the whole component.

    Returns the number of overrides that could not be applied.
    """
    if not ((actor := instance_of(obj)) and origin_of(obj)):
        return 0
    slots = chosen_slots(obj, key, None if key and component_state(obj, key) else field)
    return _apply(document, actor, {source_id_of(obj): slots}, [])


def apply_added(document: Document, obj: GameObject) -> int:
    """Move an added object (see `is_added`) into the prefab of the instance that it was added to."""
    actor = instance_of(obj.parent or obj) if is_added(obj) else None
    return _apply(document, actor, {}, [obj]) if actor else 0


def apply_removal(document: Document, actor: GameObject, source_id: int) -> int:
    """Delete one of `removed_children` from the prefab."""
    return _apply(document, actor, {source_id: set(instance_data(actor).overrides.get(source_id, ()))}, [])


def apply_all(document: Document, actor: GameObject) -> int:
    """Apply every override. Returns how many could not be, such as references to objects outside the instance."""
    return _apply(document, actor, all_slots(actor), added_objects(actor))


def _apply(document: Document, actor: GameObject, slots: dict[int, set[Slot]], added: list[GameObject]) -> int:
    path, prefab_cache = instance_data(actor).path, document.prefabs
    if not is_foreign(path):
        # Reload the prefab, in case it was saved since it was read.
        prefab_cache.assets.forget(path)
        document.follow_sources()
    if reason := why_not_apply(actor):
        raise InvalidValueError(reason)
    wanted = sum(len(chosen - {INDEX}) for chosen in slots.values()) + len(added := [obj for obj in added if obj.alive])
    # Objects in a missing file look the same as deleted ones, so skip overrides that could depend on them.
    if prefab_of(actor).missing:
        slots = {target: chosen - {PARENT, INDEX, REMOVED, NAME} for target, chosen in slots.items()}
        added = _with_sure_places([obj for obj in added if not awaits_its_parent(obj)])
    added = [obj for obj in added if not missing_below(obj)]
    if not (added or any(slots.values())):
        return wanted
    transfer = _Transfer(actor, load_scene(path, prefab_cache), slots)
    transfer.run(added)
    if not (transfer.carried or any(transfer.applied.values())):
        raise InvalidValueError(
            f"Nothing was applied: it depends on objects that {os.path.basename(path)} does not hold, or on their "
            "names or places. Apply those first, or keep it as an override."
        )
    prefab_cache.refuse_cycle(path, {instance.path for instance in engine_of(transfer.source).graph.instances.values()})
    with document.history.step(f"Apply {actor.name} to {os.path.basename(path)}"):
        carried = tuple((each.id, transfer.source_ids[each.id]) for each in transfer.carried)
        write_prefab(document, path, engine_of(transfer.source).to_bytes(path, write_memory=True), actor.id, carried)
        _settle_instance(document, actor, transfer)
    document.follow_sources()
    return wanted - len(added) - sum(len(done - {INDEX}) for done in transfer.applied.values())


def _index_in_file(obj: GameObject) -> tuple[int | None] | None:
    """While a missing prefab may hide some of an object's siblings: its index among them all, or None for last."""
    preserved = graph_of(obj).preserved.get(obj.id)
    if preserved and preserved.index and obj.parent and obj.parent.children.index(obj) == preserved.index[0]:
        return preserved.index[1:]
    return None


def _with_sure_places(added: list[GameObject]) -> list[GameObject]:
    """Those that can join the prefab without passing a sibling, be it a hidden one or one that stays an override."""
    sure = set()
    for parent in {obj.parent for obj in added}:
        for child in parent.children if parent else ():
            if not is_added(child) or awaits_its_parent(child) or _index_in_file(child) not in (None, (None,)):
                continue
            if missing_below(child):
                break
            sure.add(child)
    return [obj for obj in added if obj in sure]


def _settle_instance(document: Document, actor: GameObject, transfer: "_Transfer") -> None:
    """Remove from the instance the overrides and added objects that its prefab now provides."""
    new_ids = {each.id: derived_id(actor.id, transfer.source_ids[each.id]) for each in transfer.carried}
    records = snapshot(actor)
    # Before `collapse`, which records the other children's order relative to those that no longer count as moved.
    records[0].instance = instance = without(records[0].instance or instance_data(actor), transfer.applied)
    own = [record for record in collapse(records) if record.id not in new_ids]
    own[0].instance = replace(instance, overrides=remap_refs(instance.overrides, lambda old: new_ids.get(old, old)))
    if any(document.was_saved(record.id) for record in transfer.carried):
        note_aliases(own[0], scene_aliases(transfer.carried, prefab_behind) | new_ids)
    subtrees.replace_subtree(actor, expand(own, document.prefabs.get_or_stand_in, actor.name))
    override_outside(document.graph, transfer.carried, new_ids)
    redirect(document.graph, new_ids)


class _Transfer:
    """Replays an instance's edits on its prefab, loaded as a scene. Edits that fail remain overrides."""

    def __init__(self, actor: GameObject, source: Scene, slots: dict[int, set[Slot]]) -> None:
        self._actor, self.source, self._slots = actor, source, slots
        self._overrides = instance_data(actor).overrides
        self.source_ids = {derived_id(actor.id, obj.id): obj.id for obj in source.walk()}
        """Maps ids in the instance to ids in the prefab."""
        self.source_ids[actor.id] = source.root.id
        self.applied: dict[int, set[Slot]] = {target: set() for target in slots}
        self.carried: list[ObjectRecord] = []
        """The added objects that moved into the prefab, as they were in the instance."""

    def run(self, added: list[GameObject]) -> None:
        copies, objects = self._copies(added), tree.subtree(self._actor)
        for obj in objects:
            if obj in copies:
                self._add(obj, copies[obj])
            elif PARENT in self._chosen(obj):
                self._move(obj)
        cut_outside(engine_of(self.source).graph, [record for records in copies.values() for record in records])
        for target, slots in self._slots.items():
            if REMOVED in slots:
                self._remove(target)
        self._rename([obj for obj in objects if obj in copies or NAME in self._chosen(obj)])
        for obj in objects:
            if (twin := self._twin(obj)) and origin_of(obj) and (slots := self._chosen(obj)):
                self._set_fields(twin, source_id_of(obj), slots)

    def _chosen(self, obj: GameObject) -> set[Slot]:
        return self._slots.get(source_id_of(obj), set()) if origin_of(obj) and is_member(obj, self._actor) else set()

    def _twin(self, obj: GameObject | None) -> GameObject | None:
        return engine_of(self.source).graph.objects.get(self.source_ids.get(obj.id, 0)) if obj else None

    def _done(self, obj: GameObject, *slots: Slot) -> None:
        if origin_of(obj) and self._chosen(obj):
            self.applied[source_id_of(obj)].update(slots)

    def _copies(self, added: list[GameObject]) -> dict[GameObject, list[ObjectRecord]]:
        """Copy each added subtree with ids for the prefab, omitting instance members that were moved into it."""
        flush_overrides(tree.subtree(self._actor))
        subtrees_of: dict[GameObject, list[ObjectRecord]] = {}
        for top in added:
            inside = {top.id: top}
            for obj in tree.subtree(top)[1:]:
                if obj.parent and obj.parent.id in inside and not is_member(obj, self._actor):
                    inside[obj.id] = obj
            for obj in inside.values():
                if (origin := origin_of(obj)) and origin[0] not in inside:
                    raise InvalidValueError(f"{obj.name!r} comes from another file. Move it out of {top.name!r} first.")
            subtrees_of[top] = records_of(list(inside.values()))
        self.carried = [record for records in subtrees_of.values() for record in records]
        copies = with_new_ids(self.carried, engine_of(self.source).graph.new_id)
        self.source_ids |= {old.id: new.id for old, new in zip(self.carried, copies, strict=True)}
        for copy in copies:
            copy.components = remapped_components(copy.components, self._source_id)
            if copy.instance:
                copy.instance = replace(copy.instance, overrides=remap_refs(copy.instance.overrides, self._source_id))
        fresh = iter(copies)
        return {top: [next(fresh) for _ in records] for top, records in subtrees_of.items()}

    def _source_id(self, identity: int) -> int:
        return self.source_ids.get(identity, identity)

    def _place(self, obj: GameObject, parent: GameObject) -> GameObject | None:
        """The child of `parent` to insert the prefab's copy of `obj` before, so that it follows the same sibling."""
        if is_added(obj) and _index_in_file(obj):
            return None
        earlier = previous_sibling(obj)
        while earlier is not None:
            if (twin := self._twin(earlier)) and twin.parent is parent:
                return next_sibling(twin)
            earlier = previous_sibling(earlier)
        return first_child(parent)

    def _add(self, obj: GameObject, records: list[ObjectRecord]) -> None:
        parent = self._twin(obj.parent) or self.source.root
        scope = edits.scope_below(parent)
        taken = {*names_in(scope), *(record.name for record in records)}
        for record in records:
            if record.name in names_in(scope):
                record.name = unique_name(record.name, taken, {})
                taken.add(record.name)
        records[0].parent = parent.id
        records[0].preserved = records[0].preserved and replace(records[0].preserved, under=None, index=None)
        subtrees.insert(engine_of(self.source).graph, records, self._place(obj, parent))

    def _move(self, obj: GameObject) -> None:
        if (twin := self._twin(obj)) and (parent := self._twin(obj.parent)):
            with suppress(GreenroomError):
                edits.move(twin, parent, self._place(obj, parent), keep_world=False)
                self._done(obj, PARENT, INDEX)

    def _remove(self, target: int) -> None:
        twin, in_scene = engine_of(self.source).graph.objects.get(target), graph_of(self._actor).objects
        if twin is not None:
            if any(derived_id(self._actor.id, each.id) in in_scene for each in tree.subtree(twin)):
                return
            twin.destroy()
        self.applied[target] |= self._slots[target]

    def _rename(self, objects: list[GameObject]) -> None:
        """Rename through temporary names, so that two objects can swap names."""
        carried = [graph_of(self._actor).objects[record.id] for record in self.carried]
        twins = {obj: twin for obj in (*objects, *carried) if (twin := self._twin(obj))}
        former = {twin: twin.name for obj, twin in twins.items() if twin.name != obj.name}
        for twin in former:
            twin.name = f"{twin.id} {twin.name}"
        for obj, twin in twins.items():
            if names_in(twin.actor).get(obj.name, twin) is twin:
                if former.pop(twin, None):
                    twin.name = obj.name
                self._done(obj, NAME)
        for twin, name in former.items():
            twin.name = unique_name(name, names_in(twin.actor), {})

    def _set_fields(self, twin: GameObject, target: int, slots: set[Slot]) -> None:
        values: dict[Slot, Any] = {
            slot: remap_refs(value, self._source_id)
            for slot, value in self._overrides[target].items()
            if slot in slots and not leads_outside(value, self.source_ids)
        }
        for (key, field), value in sorted(values.items(), key=lambda each: each[0][1] != STATE):
            component = components_of(twin).get(key)
            if key == OBJECT and field in DEFAULTS:
                edits.edit(twin, field, value)
            elif field == STATE:
                if component is not None:
                    attachment.remove(twin, component)
                if value != "removed":
                    attachment.add(twin, built(component_record(key, class_of(key), {})))
            elif component is not None:
                properties.edit(
                    component.object,
                    state_of(component).key,
                    field,
                    patched(state_of(component).data().get(field), value),
                )
            else:
                continue
            self.applied[target].add((key, field))
