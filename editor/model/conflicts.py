"""Listing and resolving the merge conflicts stored in a scene."""

from typing import Literal

from msgspec.structs import replace

from greenroom.core.errors import InvalidValueError
from greenroom.prefabs.expansion import expand, own_records
from greenroom.scene import edits, subtrees, tree
from greenroom.scene.graph import Graph
from greenroom.scene.grid_patch import is_empty_patch
from greenroom.scene.grid_type import ChunkedType
from greenroom.scene.internal import graph_of, names_in
from greenroom.scene.keyed_tracks import KeyedTracksType, key_changes, with_key_changes
from greenroom.scene.objects import GameObject
from greenroom.scene.own_fields import TRANSFORM_FIELDS
from greenroom.scene.records import INSTANCE_ROOT, Conflict, ObjectRecord, Overrides, PreservedData, derived_id
from greenroom.scene.values import UNSET
from greenroom.storage.comparing.slots import (
    INDEX,
    NAME,
    PARENT,
    REMOVED,
    Slots,
    comparable,
    excepting,
    only,
    record_from,
    slots_of,
)

from . import operations
from .document import Document

Side = Literal["ours", "theirs"]

_IN_HIERARCHY = NAME, PARENT, INDEX, REMOVED


def conflicts_in(graph: Graph) -> list[tuple[GameObject, Conflict]]:
    """Each conflict with its holder, the object whose file line stores it. Resolving one does not change the order."""
    holders = sorted(
        (graph.objects[each] for each, preserved in graph.preserved.items() if preserved.conflicts), key=_by_name
    )
    return [(holder, conflict) for holder in holders for conflict in graph.preserved[holder.id].conflicts]


def _by_name(obj: GameObject) -> tuple[str, int]:
    return obj.name, obj.id


def subject_of(holder: GameObject, conflict: Conflict) -> GameObject | None:
    """The object that a conflict concerns: the holder, or an object in the holder's prefab instance."""
    return graph_of(holder).objects.get(derived_id(holder.id, conflict.target))


def resolve(document: Document, holder: GameObject, conflict: Conflict, side: Side) -> None:
    """Resolve a conflict in favour of one side, as one undo step."""
    with document.history.step(f"Take {side} for {(subject_of(holder, conflict) or holder).name}"):
        _resolve(document, [(holder.id, conflict)], side)


def resolve_all(document: Document, side: Side) -> None:
    with document.history.step(f"Take {side} for all conflicts"):
        _resolve(document, [(holder.id, conflict) for holder, conflict in conflicts_in(document.graph)], side)


def _resolve(document: Document, conflicts: list[tuple[int, Conflict]], side: Side) -> None:
    """Resolve conflicts, rebuilding each holder only once however many it stores."""
    objects = document.graph.objects
    by_holder: dict[int, list[Conflict]] = {}
    for identity, conflict in conflicts:
        by_holder.setdefault(identity, []).append(conflict)
    moves = [
        (derived_id(identity, conflict.target), only(getattr(conflict, side), *_IN_HIERARCHY))
        for identity, conflict in conflicts
        if subject_of(objects[identity], conflict)
    ]
    for identity, own in by_holder.items():
        if identity in objects:
            subtrees.replace_subtree(objects[identity], resolved_records(document, objects[identity], own, side))
    # Delete last, so that descendants that move elsewhere have already moved.
    for identity, values in sorted(moves, key=lambda move: REMOVED in move[1]):
        if values and identity in objects:
            _rearrange(document, objects[identity], values)


def resolved_records(
    document: Document, holder: GameObject, conflicts: list[Conflict], side: Side
) -> list[ObjectRecord]:
    """The holder's subtree as if the merge had chosen `side`, except for names and places in the hierarchy."""
    own, settled = own_records(holder), set(map(id, conflicts))
    preserved, is_instance = own[0].preserved or PreservedData(), own[0].instance is not None
    left = [each for each in preserved.conflicts if id(each) not in settled]
    own[0].preserved = replace(preserved, conflicts=tuple(each for each in left if each not in conflicts))
    places = {record.id: at for at, record in enumerate(own)}
    edited: dict[int, Slots] = {}
    for conflict in conflicts:
        chosen: Overrides = getattr(conflict, side)
        in_hierarchy = [slot for slot in _IN_HIERARCHY if slot in chosen and subject_of(holder, conflict)]
        unset = set() if conflict.kind == "override" else {*conflict.ours, *conflict.theirs}.difference(in_hierarchy)
        # The objects of an unpacked instance have records of their own.
        at = 0 if is_instance else places.get(derived_id(holder.id, conflict.target))
        if at is None or not ((values := excepting(chosen, *in_hierarchy)) or unset):
            continue
        slots, target = edited.get(at) or edited.setdefault(at, slots_of(own[at])), conflict.target * is_instance
        held = slots.get(target, {})
        slots[target] = excepting(held, *unset) | _settled(conflict, held, values, linked=is_instance)
    for at, slots in edited.items():
        record = own[at]
        slots[INSTANCE_ROOT].setdefault(NAME, record.name)
        own[at] = record_from(record.id, slots, record.preserved.conflicts if record.preserved else ())
        own[at].parent, own[at].under, own[at].index = record.parent, record.under, record.index
    return expand(own, document.prefabs.get_or_stand_in, holder.name)


def _settled(conflict: Conflict, held: Overrides, chosen: Overrides, *, linked: bool) -> Overrides:
    """The values to write. Only the conflicting cells or keys change, so later edits to the others survive."""
    slots = list(conflict.ours | conflict.theirs)
    if conflict.kind != "field" or len(slots) != 1:
        return chosen
    (slot,), other = slots, conflict.theirs if chosen == conflict.ours else conflict.ours
    found = comparable(slot, [each.get(slot, UNSET) for each in (held, other, chosen)], linked=linked)
    if found is None or not isinstance(found[0], (ChunkedType, KeyedTracksType)):
        return chosen
    now, unwanted, wanted = found[1]
    if isinstance(found[0], ChunkedType):
        settled = now.with_changes(unwanted, wanted)
    else:
        settled = with_key_changes(now, key_changes(unwanted, wanted))
    return {} if is_empty_patch(settled) else {slot: settled}


def _rearrange(document: Document, obj: GameObject, values: Overrides) -> None:
    if values.get(REMOVED):
        obj.destroy()
        return
    if name := values.get(NAME):
        if (other := names_in(obj.actor).get(name, obj)) is not obj and obj.parent is not None:
            # If this object's old name was generated by the merge, the other object can take it.
            former, obj.name = obj.name, f"{obj.id}"
            other.name = former if former.startswith(name) else operations.free_name(name, obj.parent)
        obj.name = name
    if place := values.get(PARENT):
        if (parent := graph_of(obj).objects.get(place.id)) is None:
            raise InvalidValueError(f"That parent of {obj.name!r} is gone. Take the other side, or undo its deletion.")
        _move(document, obj, parent)
    if INDEX in values and obj.parent is not None:
        obj.parent.add_child(obj, index=values[INDEX])


def _move(document: Document, obj: GameObject, parent: GameObject) -> None:
    if obj.parent is parent or obj.parent is None:
        return
    if parent is not obj and tree.is_within(parent, obj):
        # Each side parented one object to the other. Move the descendant up first to avoid a cycle.
        operations.reparent(document, [parent], obj.parent)
    pose = {field: edits.read(obj, field) for field in TRANSFORM_FIELDS}
    operations.reparent(document, [obj], parent)
    for field, value in pose.items():
        if edits.read(obj, field) != value:
            edits.edit(obj, field, value)
