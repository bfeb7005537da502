"""Adding, removing and replacing subtrees of a scene."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from greenroom.core.errors import InvalidValueError

from . import tree
from .builder import build
from .changes import SubtreeChange
from .component_state import class_info, state_of
from .edits import scope_below, set_tags
from .names import name_taken, unique_name
from .overrides import flush_transform, note_field, overrides_of
from .records import INSTANCE_ROOT, OBJECT, ObjectRecord, with_new_ids
from .snapshots import snapshot

if TYPE_CHECKING:
    from .graph import Graph
    from .objects import GameObject


def set_initial(obj: GameObject, field: str, stored: Any) -> None:
    """Set a field of an object that was just spawned, and has no children yet."""
    if field == "tags":
        set_tags(obj, stored)
    elif field != "active":
        obj._graph.transforms.columns.write(obj._row, field, stored)
    elif not stored:
        obj._graph.cells.active[obj._row] = obj._graph.cells.active_in_hierarchy[obj._row] = 0


def _take_out(top: GameObject) -> list[GameObject]:
    graph = top._graph
    gone = tree.subtree(top)
    if graph.instances and top._origin is not None and top._origin[1] != INSTANCE_ROOT:
        # Flush first, because the instance keeps the overrides of its removed objects.
        for obj in gone:
            flush_transform(obj)
    if top._parent is not None:
        for obj in tree.subtree(top, enter_actors=False) if top._first is not None else gone:
            del top._actor._names[obj._name]
    tree.detach(top)
    for obj in gone:
        obj._alive = False
        del graph.objects[obj._id]
        for component in obj._components.values():
            graph.tables.of(class_info(component).family).discard(component)
        if obj._origin is not None:
            graph.instances.pop(obj._id, None)
        if graph.preserved:
            graph.preserved.pop(obj._id, None)
    if graph.lookups is not None:
        graph.lookups.forget(gone)
    graph.transforms.freeze(gone)
    graph.structure_version += 1
    return gone


def free(gone: list[GameObject]) -> None:
    """Free a destroyed subtree. From now on, using its handles raises."""
    gone[0]._graph.transforms.release(gone)
    for obj in gone:
        obj._parent = obj._first = obj._last = obj._previous = obj._next = None


def remove(top: GameObject) -> None:
    graph = top._graph
    if graph.on_destroyed is None:
        free(_take_out(top))
        return
    # Destroyed objects stay readable until freed, so update their world matrices before freezing them.
    for obj in tree.subtree(top):
        graph.transforms.refresh(obj)
    graph.on_destroyed(_take_out(top))


def swap(top: GameObject, records: list[ObjectRecord]) -> None:
    """Rebuild a subtree in place. Objects and components that remain keep their handles."""
    graph, before = top._graph, top._next
    gone = _take_out(top)
    held = [(obj, component) for obj in gone for component in obj._components.values()]
    free(gone)
    build(graph, records, before, {obj._id: obj for obj in gone})
    for obj, component in held:
        if obj._alive and state_of(component).slot < 0:
            state_of(component).object = None


def note_arrival(top: GameObject) -> None:
    if (listener := top._graph.listener) is not None:
        listener(SubtreeChange(top._id, top._next._id if top._next else 0, None, snapshot(top)))


def insert(graph: Graph, records: list[ObjectRecord], before: GameObject | None = None) -> GameObject:
    """Like `build`, but recorded as an edit."""
    top = build(graph, records, before)
    note_arrival(top)
    return top


def replace_subtree(top: GameObject, records: list[ObjectRecord]) -> None:
    """Like `swap`, but recorded as an edit."""
    if (listener := top._graph.listener) is not None:
        listener(SubtreeChange(top._id, top._next._id if top._next else 0, snapshot(top), records))
    swap(top, records)


def destroy(top: GameObject) -> None:
    graph = top._graph
    if top._parent is None:
        raise InvalidValueError("The root of a scene cannot be destroyed.")
    if graph.instances:
        _note_removals(top)
    if graph.listener is not None:
        graph.listener(SubtreeChange(top._id, top._next._id if top._next else 0, snapshot(top), None))
    remove(top)


def _note_removals(top: GameObject) -> None:
    """Add a "removed" override for each destroyed object that a surviving prefab instance would recreate."""
    doomed_links = set()
    for obj in tree.subtree(top):
        if obj._origin is None:
            continue
        instance_id, source_id = obj._origin
        if source_id == INSTANCE_ROOT:
            doomed_links.add(instance_id)
        elif instance_id not in doomed_links and (obj is top or (OBJECT, "parent") in overrides_of(obj)):
            note_field(obj, OBJECT, "removed", True)


def paste(
    records: list[ObjectRecord], parent: GameObject, before: GameObject | None = None, name: str | None = None
) -> list[GameObject]:
    """Insert copies of subtrees under `parent`, with new ids and unique names. `name` renames the first."""
    graph, scope = parent._graph, scope_below(parent)
    if name is not None and name in scope._names:
        raise name_taken(name, scope._name)
    copies = with_new_ids(records, graph.new_id)
    copies[0].name = name or copies[0].name
    return insert_subtrees(copies, parent, before)


def insert_subtrees(
    copies: list[ObjectRecord], parent: GameObject, before: GameObject | None = None
) -> list[GameObject]:
    """Insert subtrees under `parent`. Their ids must be unused, and the records are mutated."""
    subtrees: list[list[ObjectRecord]] = []
    seen: set[int] = set()
    for copy in with_free_names(copies, parent):
        if copy.parent not in seen:
            copy.parent = parent._id
            subtrees.append([])
        subtrees[-1].append(copy)
        seen.add(copy.id)
    return [insert(parent._graph, subtree, before) for subtree in subtrees]


def with_free_names(records: list[ObjectRecord], parent: GameObject) -> list[ObjectRecord]:
    """The records, with those renamed whose name is already taken in the scope of `parent`."""
    scope, named = scope_below(parent), []
    shares_scope: dict[int, bool] = {}
    taken = _Either(scope._names, set())
    for record in records:
        listed = shares_scope.get(record.parent, True)
        shares_scope[record.id] = listed and not record.actor
        if listed:
            if record.name in taken:
                record = replace(record, name=unique_name(record.name, taken, scope._counters))
            taken.new.add(record.name)
        named.append(record)
    return named


class _Either:
    def __init__(self, old: dict[str, GameObject], new: set[str]) -> None:
        self.old, self.new = old, new

    def __contains__(self, name: object) -> bool:
        return name in self.old or name in self.new
