"""Objects coming into a scene and going, one at a time or from records."""

from __future__ import annotations

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from ..errors import InvalidValueError
from . import bulk, tree
from .attachment import NO_COMPONENTS, put_on
from .changes import SubtreeChange
from .columns import pack_vector
from .component import built, component_record
from .edits import scope_below
from .names import name_taken, unique_name
from .overrides import note_field, overrides_of
from .records import LINK_ROOT, OBJECT, ComponentRecord, ObjectRecord, with_new_ids
from .transform_kernels import BY_QUATERNION
from .values import ONE, ZERO, Vec3

if TYPE_CHECKING:
    from .component import Component
    from .graph import Graph
    from .objects import Actor, GameObject


@contextmanager
def collector_paused() -> Iterator[None]:
    """Python's cycle collector would scan the whole heap again and again while a large scene is built."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def snapshot(top: GameObject) -> list[ObjectRecord]:
    """An object and all below it, parents first."""
    objects = tree.subtree(top)
    if top._graph.has_bindings and top._graph.links:
        # First, because it can add an override to a link, which is recorded before its objects are.
        for component in [each for obj in objects for each in obj._components.values() if each._bindings]:
            component._flush()
    if len(objects) < bulk.MANY:
        return [record_of(obj) for obj in objects]
    records, kept = bulk.bare_records(objects), top._graph.kept
    for obj, record in zip(objects, records, strict=True):
        if obj._components or obj._origin is not None or (kept and obj._id in kept):
            _complete(record, obj)
    return records


def record_of(obj: GameObject) -> ObjectRecord:
    graph, row = obj._graph, obj._row
    cells, at = graph.transforms.cells, row * 3
    position, euler, scale = cells.position, cells.euler, cells.scale
    record = ObjectRecord(
        obj._id,
        obj._parent._id if obj._parent is not None else 0,
        obj._name,
        obj._is_actor,
        cells.active[row] == 1,
        (position[at], position[at + 1], position[at + 2]),
        (euler[at], euler[at + 1], euler[at + 2]),
        (scale[at], scale[at + 1], scale[at + 2]),
        ZERO,
        obj._tags,
    )
    if cells.truth[row] == BY_QUATERNION:
        record.rotation = tuple(cells.quaternion[row * 4 : row * 4 + 4])
    if cells.shear_slot[row]:
        record.shear = graph.transforms.columns.read(row, "shear")
    _complete(record, obj)
    return record


def _complete(record: ObjectRecord, obj: GameObject) -> None:
    graph = obj._graph
    if obj._components:
        record.components = tuple([component._record() for component in obj.components])
    if obj._origin is not None:
        record.origin = obj._origin
        if link := graph.links.get(obj._id):
            record.link = replace(link, overrides=link.overrides.copy())
    if graph.kept:
        record.kept = graph.kept.get(obj._id)


def bring_in(
    graph: Graph, obj: GameObject, identity: int, name: str, parent: GameObject | None, scope: Actor, position: Vec3
) -> None:
    """Make a blank handle its parent's last child: active, with no components, no turn and no scale."""
    obj._graph, obj._alive, obj._components = graph, True, NO_COMPONENTS
    obj._id, obj._name, obj._tags = identity, name, ()
    obj._parent, obj._actor = parent, scope
    obj._origin = obj._first = obj._last = obj._next = None
    graph.objects[identity] = obj
    if obj._is_actor:
        obj._names, obj._counters = {}, {}  # type: ignore[attr-defined]
    if parent is None:
        graph.root, obj._previous, above = scope, None, 0
    else:
        scope._names[name] = obj
        obj._previous = last = parent._last
        if last is None:
            parent._first = obj
        else:
            last._next = obj
        parent._last, above = obj, parent._row
    row, cells = graph.transforms.claim(obj, above), graph.cells
    x, y, z = position
    pack_vector(cells.position, row * 24, x, y, z)
    if above and not cells.live[above]:
        cells.live[row] = 0


def set_initial(obj: GameObject, field: str, stored: Any) -> None:
    """Give a value to an object that was just brought in, and has no children yet."""
    if field == "tags":
        obj._tags = stored
    elif field != "active":
        obj._graph.transforms.columns.write(obj._row, field, stored)
    elif not stored:
        obj._graph.cells.active[obj._row] = obj._graph.cells.live[obj._row] = 0


def _build(graph: Graph, obj: GameObject, record: ObjectRecord, before: GameObject | None) -> None:
    parent = graph.objects.get(record.parent)
    bring_in(graph, obj, record.id, record.name, parent, scope_below(parent or obj), record.position)
    if parent is not None and before is not None:
        tree.detach(obj)
        tree.attach(obj, parent, before)
    obj._tags, obj._origin = record.tags, record.origin
    if record.rotation != ZERO:
        set_initial(obj, "rotation", record.rotation)
    if record.scale != ONE:
        set_initial(obj, "scale", record.scale)
    if record.shear != ZERO:
        set_initial(obj, "shear", record.shear)
    if not record.active:
        set_initial(obj, "active", False)


def put_in(
    graph: Graph,
    records: list[ObjectRecord],
    before: GameObject | None = None,
    former: dict[int, GameObject] | None = None,
) -> GameObject:
    """Build one subtree, whose ids and names are free. `former` has handles to use again."""
    former = former or {}

    def component_for(identity: int, record: ComponentRecord) -> Component:
        component = former[identity]._components.get(record.key) if identity in former else None
        if component is None:
            return built(record)
        if type(component) is not record.cls:
            record = component_record(record.key, type(component), record.strays | record.values)
        component._take(record)
        return component

    # A script's __init__ may raise, so components are made before anything changes.
    rich = [record for record in records if record.components or record.link is not None or record.kept is not None]
    components = [[component_for(record.id, each) for each in record.components] for record in rich]
    in_bulk = len(records) >= bulk.MANY and not former
    for record in records[:1] if in_bulk else records:
        obj = former.get(record.id)
        if obj is None or obj._is_actor != record.actor:
            obj = graph.blank(record.actor)
        _build(graph, obj, record, before)
        before = None
    if in_bulk:
        bulk.append_all(graph, records[1:])
    for record, own in zip(rich, components, strict=True):
        furnish(graph, record, own)
    graph.structure_version += 1
    return graph.objects[records[0].id]


def furnish(graph: Graph, record: ObjectRecord, components: Iterable[Component]) -> GameObject:
    """Give an object that was just built its components, its link and what was kept."""
    obj = graph.objects[record.id]
    for component in components:
        put_on(obj, component)
    if record.link is not None:
        graph.links[record.id] = replace(record.link, overrides=record.link.overrides.copy())
    if record.kept is not None:
        graph.kept[record.id] = record.kept
    return obj


def _take_out(top: GameObject) -> list[GameObject]:
    graph = top._graph
    gone = tree.subtree(top)
    if top._parent is not None:
        for obj in tree.subtree(top, enter_actors=False) if top._first is not None else gone:
            del top._actor._names[obj._name]
    tree.detach(top)
    for obj in gone:
        obj._alive = False
        del graph.objects[obj._id]
        for component in obj._components.values():
            graph.tables.of(component._family).discard(component)
        if obj._origin is not None:
            graph.links.pop(obj._id, None)
        if graph.kept:
            graph.kept.pop(obj._id, None)
    graph.transforms.freeze(gone)
    graph.structure_version += 1
    return gone


def free(gone: list[GameObject]) -> None:
    """End a destroyed subtree: from now on its handles raise."""
    gone[0]._graph.transforms.release(gone)
    for obj in gone:
        obj._parent = obj._first = obj._last = obj._previous = obj._next = None


def remove(top: GameObject) -> None:
    graph = top._graph
    if graph.on_destroyed is None:
        free(_take_out(top))
        return
    # They stay readable for a while, so their world matrices must be right before they freeze.
    for obj in tree.subtree(top):
        graph.transforms.refresh(obj)
    graph.on_destroyed(_take_out(top))


def swap(top: GameObject, records: list[ObjectRecord]) -> None:
    """Rebuild a subtree in place. Objects and components that remain keep their handles."""
    graph, before = top._graph, top._next
    gone = _take_out(top)
    held = [(obj, component) for obj in gone for component in obj._components.values()]
    free(gone)
    put_in(graph, records, before, {obj._id: obj for obj in gone})
    for obj, component in held:
        if obj._alive and component._slot < 0:
            component._object = None


def note_arrival(top: GameObject) -> None:
    if (listener := top._graph.listener) is not None:
        listener(SubtreeChange(top._id, top._next._id if top._next else 0, None, snapshot(top)))


def insert(graph: Graph, records: list[ObjectRecord], before: GameObject | None = None) -> GameObject:
    """`put_in`, as an edit."""
    top = put_in(graph, records, before)
    note_arrival(top)
    return top


def replace_subtree(top: GameObject, records: list[ObjectRecord]) -> None:
    """`swap`, as an edit."""
    if (listener := top._graph.listener) is not None:
        listener(SubtreeChange(top._id, top._next._id if top._next else 0, snapshot(top), records))
    swap(top, records)


def destroy(top: GameObject) -> None:
    graph = top._graph
    if top._parent is None:
        raise InvalidValueError("The root of a scene cannot be destroyed.")
    if graph.links:
        _note_removals(top)
    if graph.listener is not None:
        graph.listener(SubtreeChange(top._id, top._next._id if top._next else 0, snapshot(top), None))
    remove(top)


def _note_removals(top: GameObject) -> None:
    """Mark as removed each object that a surviving link would bring back."""
    doomed_links = set()
    for obj in tree.subtree(top):
        if obj._origin is None:
            continue
        instance, source_id = obj._origin
        if source_id == LINK_ROOT:
            doomed_links.add(instance)
        elif instance not in doomed_links and (obj is top or (OBJECT, "parent") in overrides_of(obj)):
            note_field(obj, OBJECT, "removed", True)


def paste(
    records: list[ObjectRecord], parent: GameObject, before: GameObject | None = None, name: str | None = None
) -> list[GameObject]:
    """Put copies of whole subtrees under `parent`, with new ids and free names. `name` is for the first."""
    graph, scope = parent._graph, scope_below(parent)
    if name is not None and name in scope._names:
        raise name_taken(name, scope._name)
    copies = with_new_ids(records, graph.new_id)
    copies[0].name = name or copies[0].name
    return insert_subtrees(copies, parent, before)


def insert_subtrees(
    copies: list[ObjectRecord], parent: GameObject, before: GameObject | None = None
) -> list[GameObject]:
    """Put whole subtrees, whose ids are free, under `parent`. The records are used up."""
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
    """Subtrees that are to go under `parent`, with another name for each object whose own is taken there."""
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
