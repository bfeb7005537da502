"""Turning an instance into ordinary objects."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from greenroom.core.errors import InvalidValueError
from greenroom.prefabs.aliases import instance_aliases
from greenroom.scene import subtrees, tree
from greenroom.scene.grid_patch import patched
from greenroom.scene.internal import graph_of
from greenroom.scene.objects import GameObject
from greenroom.scene.overrides import in_source
from greenroom.scene.records import INSTANCE_ROOT, STATE, ObjectRecord, Overrides, derived_id, remapped_components
from greenroom.scene.references import redirect
from greenroom.scene.snapshots import snapshot
from greenroom.scene.values import remap_refs
from greenroom.storage.comparing.slots import INDEX, NAME, PARENT, REMOVED

from ..document import Document
from .overrides import instance_data, prefab_of
from .references import note_aliases


def unpack(document: Document, actor: GameObject, *, completely: bool = False) -> None:
    """Turn an instance into ordinary objects. Nested instances remain instances, unless `completely` is set."""
    if failure := prefab_of(actor).missing:
        raise InvalidValueError(f"{actor.name!r} cannot be unpacked while a file in it is unreadable. {failure}")
    records = snapshot(actor)
    for record in records:
        if record.origin and record.origin[0] == actor.id:
            record.origin = record.instance = None
        if record.preserved and record.preserved.under and record.preserved.under[0] == actor.id:
            record.preserved = replace(record.preserved, under=None)
    new_ids = {} if completely else _keep_inner_links(actor, {record.id: record for record in records})

    def new_id(old: int) -> int:
        return new_ids.get(old, old)

    for record in records if new_ids else ():
        record.id, record.parent = new_id(record.id), new_id(record.parent)
        record.components = remapped_components(record.components, new_id)
        if record.instance:
            record.instance = replace(record.instance, overrides=remap_refs(record.instance.overrides, new_id))
    if document.was_saved(actor.id):
        note_aliases(records[0], instance_aliases(actor.id, prefab_of(actor)) | new_ids)
    with document.history.step(f"Unpack {actor.name}"):
        subtrees.replace_subtree(actor, records)
        redirect(document.graph, new_ids)


def _keep_inner_links(actor: GameObject, records: dict[int, ObjectRecord]) -> dict[int, int]:
    """Turn the prefab's nested instances into instances of this scene. Returns the new ids of their objects."""
    objects, prefab, outer = graph_of(actor).objects, prefab_of(actor), instance_data(actor).overrides
    here = {record.id: derived_id(actor.id, target) for target, record in prefab.by_id.items()}
    members: dict[int, list[tuple[int, int, ObjectRecord]]] = {}
    for target, record in prefab.by_id.items():
        if record.origin:
            members.setdefault(record.origin[0], []).append((target, record.origin[1], record))
    new_ids = {}
    for inner_id, group in members.items():
        inner_root, instance = objects.get(here[inner_id]), group[0][2].instance
        present = [objects[here[record.id]] for _, _, record in group if here[record.id] in objects]
        # An object that was moved out of its nested instance could not be saved as part of it.
        if inner_root is None or instance is None or not all(tree.is_within(obj, inner_root) for obj in present):
            continue
        overrides = remap_refs(instance.overrides, lambda old: here.get(old, old))
        for target, inner_target, record in group:
            found = _stacked(
                overrides.get(inner_target, {}), outer.get(target, {}), partial(in_source, instance, inner_target)
            )
            if inner_target == INSTANCE_ROOT:
                found = {slot: value for slot, value in found.items() if slot not in (PARENT, INDEX, NAME)}
            if here[record.id] in records:
                records[here[record.id]].origin = (inner_root.id, inner_target)
                new_ids[here[record.id]] = derived_id(inner_root.id, inner_target)
            elif PARENT in found:
                found[REMOVED] = True
            overrides[inner_target] = found
        overrides = {target: found for target, found in overrides.items() if found}
        records[inner_root.id].instance = replace(instance, overrides=overrides)
    return new_ids


def _stacked(inner: Overrides, outer: Overrides, original_has: Callable[[str], bool]) -> Overrides:
    """Compose two sets of overrides, `outer` on top of `inner`."""
    states = {key: state for (key, field), state in outer.items() if field == STATE}
    both = {slot: value for slot, value in inner.items() if slot[0] not in states}
    for slot, value in outer.items():
        # A grid patch stays a patch only if it applies directly to the prefab's grid.
        both[slot] = patched(both.get(slot), value) if slot in both or (slot[0], STATE) in both else value
    for key, state in states.items():
        if state != "removed":
            both[key, STATE] = "replaced" if original_has(key) else "added"
        elif not original_has(key):
            del both[key, STATE]
    return both
