"""The merge conflicts that a scene holds, and settling them."""

from typing import Literal

from msgspec.structs import replace

from ...errors import InvalidValueError
from ...scene import edits, subtrees, tree
from ...scene.graph import Graph
from ...scene.grid_kind import GridKind
from ...scene.grid_patch import is_patch
from ...scene.objects import GameObject
from ...scene.records import LINK_ROOT, Conflict, Kept, Overrides, derived_id
from ...scene.values import UNSET
from ...storage.comparing.slots import INDEX, NAME, PARENT, REMOVED, Slot, comparable, excepting, record_from, slots_of
from ...storage.links import collapse, expand
from . import operations
from .document import Document

Side = Literal["ours", "theirs"]


def conflicts_in(graph: Graph) -> list[tuple[GameObject, Conflict]]:
    """Each with the object on whose line it stands, in an order that settling one does not change."""
    holders = sorted((graph.objects[each] for each, kept in graph.kept.items() if kept.conflicts), key=_by_name)
    return [(holder, conflict) for holder in holders for conflict in graph.kept[holder._id].conflicts]


def _by_name(obj: GameObject) -> tuple[str, int]:
    return obj._name, obj._id


def subject_of(holder: GameObject, conflict: Conflict) -> GameObject | None:
    """The object that a conflict is about, which may be one of the holder's link."""
    return holder._graph.objects.get(derived_id(holder._id, conflict.target))


def resolve(document: Document, holder: GameObject, conflict: Conflict, side: Side) -> None:
    """Take one side, and strike the conflict off, as one undo step."""
    chosen: Overrides = getattr(conflict, side)
    subject, identity = subject_of(holder, conflict), holder._id
    in_hierarchy = [slot for slot in (NAME, PARENT, INDEX, REMOVED) if subject and slot in chosen]
    unset = [] if conflict.kind == "override" else list(conflict.ours | conflict.theirs)
    with document.history.step(f"Take {side} for {(subject or holder).name}"):
        _rewrite(document, holder, conflict, excepting(chosen, *in_hierarchy), [*set(unset) - set(in_hierarchy)])
        if subject := subject_of(document.graph.objects[identity], conflict):
            _rearrange(document, subject, {slot: chosen[slot] for slot in in_hierarchy})


def resolve_all(document: Document, side: Side) -> None:
    graph = document.graph
    with document.history.step(f"Take {side} for all conflicts"):
        # Deleting last, so that whatever is to be moved out has been.
        for identity, conflict in sorted(
            [(holder._id, conflict) for holder, conflict in conflicts_in(graph)],
            key=lambda pair: REMOVED in getattr(pair[1], side),
        ):
            if identity in graph.objects:
                resolve(document, graph.objects[identity], conflict, side)


def _rewrite(document: Document, holder: GameObject, conflict: Conflict, values: Overrides, unset: list[Slot]) -> None:
    """Change the holder's line as the merge would have, had it chosen so."""
    own = collapse(subtrees.snapshot(holder))
    kept = own[0].kept or Kept()
    own[0].kept = replace(kept, conflicts=tuple(each for each in kept.conflicts if each != conflict))
    # Once a link is unpacked, its objects have lines of their own.
    node = holder._id if own[0].link else derived_id(holder._id, conflict.target)
    for at, record in enumerate(own):
        if record.id == node and (values or unset):
            slots, target = slots_of(record), conflict.target if own[0].link else LINK_ROOT
            held = slots.get(target, {})
            slots[target] = excepting(held, *unset) | _settled(conflict, held, values, linked=own[0].link is not None)
            slots[LINK_ROOT].setdefault(NAME, record.name)
            own[at] = record_from(node, slots, record.kept.conflicts if record.kept else ())
            own[at].parent, own[at].under, own[at].index = record.parent, record.under, record.index
    subtrees.replace_subtree(holder, expand(own, document.scene._sources.get_or_stand_in, holder._name))


def _settled(conflict: Conflict, held: Overrides, chosen: Overrides, *, linked: bool) -> Overrides:
    """The values to write. In a grid only the disputed cells change, so that later work on the others stays."""
    slots = list(conflict.ours | conflict.theirs)
    if conflict.kind != "field" or len(slots) != 1:
        return chosen
    (slot,), other = slots, conflict.theirs if chosen == conflict.ours else conflict.ours
    found = comparable(slot, [each.get(slot, UNSET) for each in (held, other, chosen)], linked=linked)
    if found is None or not isinstance(found[0], GridKind):
        return chosen
    now, unwanted, wanted = found[1]
    cells = now.with_changes(unwanted, wanted)
    return {} if is_patch(cells) and not len(cells) else {slot: cells}


def _rearrange(document: Document, obj: GameObject, values: Overrides) -> None:
    if values.get(REMOVED):
        obj.destroy()
        return
    if name := values.get(NAME):
        if (other := obj._actor._names.get(name, obj)) is not obj and obj._parent is not None:
            # The name that this one gives up is free for the other, if the merge made it up.
            former, obj.name = obj.name, f"{obj._id}"
            other.name = former if former.startswith(name) else operations.free_name(name, obj._parent)
        obj.name = name
    if place := values.get(PARENT):
        if (parent := obj._graph.objects.get(place.id)) is None:
            raise InvalidValueError(f"That parent of {obj.name!r} is gone. Take the other side, or undo its deletion.")
        _move(document, obj, parent)
    if INDEX in values and obj._parent is not None:
        obj._parent.add_child(obj, index=values[INDEX])


def _move(document: Document, obj: GameObject, parent: GameObject) -> None:
    if obj._parent is parent or obj._parent is None:
        return
    if parent is not obj and tree.is_within(parent, obj):
        # Each side put one below the other, so the lower one comes up first.
        operations.reparent(document, [parent], obj._parent)
    pose = {field: edits.read(obj, field) for field in edits.TRANSFORM_FIELDS}
    operations.reparent(document, [obj], parent)
    for field, value in pose.items():
        if edits.read(obj, field) != value:
            edits.edit(obj, field, value)
