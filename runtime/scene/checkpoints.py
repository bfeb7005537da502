"""Capturing a scene graph in a checkpoint, and putting it back.

The graph's structure is known, so it is read in bulk and not walked. Version counters never go back: they rise past
every value that they have had, so that whatever was derived from the graph is checked again.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from operator import attrgetter
from typing import Any

import numpy as np

from greenroom.core.checkpoint import Checkpoint, Group, Visitor
from greenroom.core.state_kinds import DICT, Kind, attributes_of, native_base

from .attachment import NO_COMPONENTS
from .component import Component
from .component_state import NO_VALUES, ComponentState, class_info, state_of
from .graph import Graph
from .objects import Actor, GameObject
from .tables import MoveLog, Table, Watcher

_links = attrgetter(
    "_id", "_graph", "_actor", "_alive", "_name", "_origin", "_row", "_tags",
    "_parent", "_first", "_last", "_previous", "_next",
)  # fmt: skip
_GRAPH_COUNTERS = ("structure_version", "parents_version", "names_version")
_NOTHING: dict[str, Any] = {}


def _read_object(obj: Any) -> tuple[Any, ...]:
    components = obj._components
    return (
        _links(obj),
        components.copy() if components else None,
        (obj._names.copy(), obj._counters.copy()) if obj._is_actor else None,
    )


def _write_object(obj: Any, state: tuple[Any, ...]) -> None:
    (
        (
            obj._id, obj._graph, obj._actor, obj._alive, obj._name, obj._origin, obj._row, obj._tags,
            obj._parent, obj._first, obj._last, obj._previous, obj._next,
        ),
        components,
        scope,
    ) = state  # fmt: skip
    obj._components = components.copy() if components else NO_COMPONENTS
    if scope:
        obj._names, obj._counters = scope[0].copy(), scope[1].copy()


def _object_in(graph: Graph, cls: type[GameObject], identity: int) -> GameObject:
    """The graph's own object with this id, so that its handle stays valid, or else a blank one."""
    found = graph.objects.get(identity)
    return found if type(found) is cls else object.__new__(cls)


def _blank_object(obj: GameObject, state: tuple[Any, ...]) -> Any:
    identity, graph, _, alive, *_ = state[0]
    return _object_in, (graph, type(obj), identity if alive else 0)


def _read_component(component: Any) -> tuple[Any, ...]:
    state = component.__greenroom__
    extras = getattr(state, "__dict__", None)
    return (
        state.key, state.object, state.slot, state.values, state.unknown_fields, state.bindings,
        extras.copy() if extras else None, type(component),
    )  # fmt: skip


def _write_component(component: Any, saved: tuple[Any, ...]) -> None:
    state = component.__greenroom__
    state.key, state.object, state.slot, state.values, state.unknown_fields, state.bindings, extras, cls = saved
    if extras or getattr(state, "__dict__", None):
        state.__dict__ = (extras or _NOTHING).copy()
    if type(component) is not cls:
        component.__class__ = cls


def _inside_components(states: list[tuple[Any, ...]]) -> list[Any]:
    found = [each[5] for each in states if each[5] is not None] + [each[1] for each in states if each[2] < 0]
    return found + [value for each in states if each[6] for value in each[6].values()]


def _component_in(graph: Graph | None, cls: type[Component], identity: int, key: str) -> Component:
    """The graph's own component for this place, or else a blank one. No code of the user's runs."""
    obj = graph.objects.get(identity) if graph else None
    if type(found := obj and obj._components.get(key)) is cls:
        return found
    made: Component = native_base(cls).__new__(cls)
    made.__greenroom__ = class_info(cls).state_type(made, key, NO_VALUES, NO_VALUES)  # type: ignore[misc]
    return made


def _blank_component(_component: Component, state: tuple[Any, ...]) -> Any:
    key, obj, slot, *_, cls = state
    return _component_in, (obj._graph, cls, obj._id, key) if slot >= 0 else (None, cls, 0, key)


def _read_graph(graph: Graph) -> tuple[Any, ...]:
    transforms, tables = graph.transforms, graph.tables
    return (
        (graph.path, graph.on_destroyed, graph.has_bindings),
        (graph.root, graph.objects.copy(), graph.instances.copy(), graph.preserved.copy()),
        (transforms.owners.copy(), transforms.pending.copy(), transforms._holes.copy()),
        (transforms._sweep_from, transforms._disorder, transforms.columns.save_rows(len(transforms.owners))),
        [
            (family, table.items.copy(), table.rows.copy(), table._spare.copy(), table.version)
            for family, table in tables._by_family.items()
        ],
        [*(getattr(graph, name) for name in _GRAPH_COUNTERS), transforms.layout_version, tables.edits],
    )


def _write_graph(graph: Graph, state: tuple[Any, ...]) -> None:
    transforms, tables = graph.transforms, graph.tables
    (graph.path, graph.on_destroyed, has_bindings), (graph.root, *mappings), lists, layout, families, counters = state
    graph.has_bindings |= has_bindings
    graph.lookups = None
    own: tuple[dict[int, Any], ...] = graph.objects, graph.instances, graph.preserved
    for mapping, saved in zip(own, mappings, strict=True):
        mapping.clear()
        mapping.update(saved)
    transforms._sweep_from, transforms._disorder, columns = layout
    transforms.columns.load_rows(columns, len(transforms.owners))
    transforms.owners[:], transforms.pending[:], transforms._holes[:] = lists
    saved_tables = {tables.of(family): rest for family, *rest in families}
    for table in tables._by_family.values():
        _write_table(table, *saved_tables.get(table, ([], 0, [], 0)))
    places = *((graph, name) for name in _GRAPH_COUNTERS), (transforms, "layout_version"), (tables, "edits")
    for (owner, name), saved in zip(places, counters, strict=True):
        setattr(owner, name, max(getattr(owner, name), saved) + 1)
    tables.moves += 1


def _write_table(table: Table[Any], items: list[Any], rows: Any, spare: list[int], version: int) -> None:
    # A table never shrinks, as passes keep arrays by slot. Its extra slots are reused in the order that it grew in.
    size = max(len(items), len(table.items))
    table.items[:] = items + [None] * (size - len(items))
    table._spare = [*range(size - 1, len(items) - 1, -1), *spare]
    table._rows = np.zeros(max(size, len(table._rows)), np.int32)
    table._rows[: len(items)] = rows
    table.version = max(table.version, version) + 1


def _visit_objects(checkpoint: Checkpoint, objects: list[GameObject]) -> None:
    """These are not in the graph: they were destroyed and freed, or belong to another scene."""
    checkpoint.opaque += [obj for obj in objects if id(obj._graph) not in checkpoint.seen]
    freed = [obj for obj in objects if id(obj._graph) in checkpoint.seen]
    checkpoint.add(_OBJECT, freed)
    checkpoint.reach([each for obj in freed for each in (obj._actor, *obj._components.values())])
    checkpoint.reach([each for obj in freed if isinstance(obj, Actor) for each in obj._names.values()])


_OBJECT = Kind("object", _read_object, _write_object, _blank_object, None)
_COMPONENT = Kind("component", _read_component, _write_component, _blank_component, _inside_components)
_GRAPH = Kind("graph", _read_graph, _write_graph, inner=None)
GRAPH_KINDS = (_OBJECT, _COMPONENT, _GRAPH)


def graph_visitor(cls: type) -> Visitor | None:
    """How a part of a graph is captured when the walk meets it. None for any other class."""
    if issubclass(cls, GameObject):
        return _visit_objects
    if issubclass(cls, ComponentState):
        return lambda checkpoint, states: checkpoint.reach([each.component for each in states])
    if not issubclass(cls, Component):
        return None
    attributes = attributes_of(cls)

    def visit(checkpoint: Checkpoint, components: list[Component]) -> None:
        checkpoint.add(_COMPONENT, components)
        if attributes is not None:
            checkpoint.add(attributes, components)

    return visit


def graph_parts(graph: Graph) -> list[object]:
    """The objects that every graph has one of. A restore changes their content and never replaces them."""
    return [graph, graph.tables, graph.transforms, graph.transforms.columns, graph.cells]


def table_families(graph: Graph) -> dict[Table[Any], type[Component]]:
    return {table: family for family, table in graph.tables._by_family.items()}


def capture_graph(checkpoint: Checkpoint, graph: Graph) -> None:
    objects = list(filter(None, graph.transforms.owners))
    checkpoint.seen.update(map(id, objects), map(id, graph.tables._by_family.values()))
    checkpoint.add(_GRAPH, [graph])
    checkpoint.add(_OBJECT, objects)
    # An object's own overrides are replaced and never changed, so only the outer mapping is state.
    checkpoint.add(DICT, [each.overrides for each in graph.instances.values()], deep=False)
    checkpoint.reach([component for obj in objects for component in obj._components.values()])
    checkpoint.reach([graph.on_destroyed])


@contextmanager
def restoring_graph(graph: Graph, groups: list[Group]) -> Iterator[None]:
    """Write `groups` inside this block. It destroys what they lack, and tells the watchers that they do not hold."""
    kept = {id(obj) for kind, objects, _ in groups if kind is _OBJECT or kind is _COMPONENT for obj in objects}
    followers = [
        obj for _, objects, _ in groups if objects and type(objects[0]) in (Watcher, MoveLog) for obj in objects
    ]
    tables = graph.tables
    outsiders = {
        table: watchers
        for table in tables._by_family.values()
        if (watchers := [each for ref in table._watchers if (each := ref()) and each not in followers])
    }
    before = {table: (table.items.copy(), _values(table)) for table in outsiders}
    _destroy_others(graph, kept)
    yield
    (graph_state,) = next(states for kind, _, states in groups if kind is _GRAPH)
    sizes = {tables.of(family): len(items) for family, items, *_ in graph_state[4]}
    for follower in followers:
        follower.subscribe()
        if isinstance(follower, Watcher):
            follower._changed.update(range(sizes[follower.table], len(follower.table.items)))
    for table, watchers in outsiders.items():
        rows = zip(*before[table], table.items, _values(table), strict=False)
        changed = [slot for slot, (was, had, now, has) in enumerate(rows) if was is not now or had is not has]
        for watcher in watchers:
            watcher._changed.update(changed, range(len(before[table][0]), len(table.items)))
    for reference in tables._followers:
        if (log := reference()) and log not in followers:
            log._note(None)


def _values(table: Table[Any]) -> list[Any]:
    return [None if each is None else each.__greenroom__.values for each in table.items]


def _destroy_others(graph: Graph, kept: set[int]) -> None:
    """Objects and components that came later just cease to be. No hook runs, as in the restored run they never were."""
    for obj in filter(None, graph.transforms.owners):
        is_kept = id(obj) in kept
        for component in obj._components.values():
            if id(component) not in kept:
                state = state_of(component)
                state.slot, state.object = -1, None if is_kept else obj
        if not is_kept:
            obj._alive, obj._row = False, 0
            obj._parent = obj._first = obj._last = obj._previous = obj._next = None
