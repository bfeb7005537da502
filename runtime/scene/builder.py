"""Builds live objects from records. Files, prefabs, clones, the clipboard, undo and Play's copy all use `build`."""

from __future__ import annotations

import struct
from collections import defaultdict
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec.structs import replace

from . import tree
from .attachment import NO_COMPONENTS, as_record_of, put_on
from .columns import Columns, pack_vector
from .component import Component, built
from .component_state import class_info, state_of
from .edits import scope_below
from .records import ComponentRecord, ObjectRecord, derived_id, remapped_components
from .template import Stamp, Template, derived_ids
from .values import ONE, ZERO, Vec3

if TYPE_CHECKING:
    from .graph import Graph
    from .objects import Actor, GameObject

MANY = 64
"""The object count from which bulk numpy operations repay their per-call overhead."""
_RECORDS_AT_ONCE = 1024
"""The batch size: small enough for the records to stay in the CPU cache."""
_new = object.__new__


class NotATree(Exception):
    """An id or a name is used twice, or a child comes before its parent. The graph is left half built."""


def spawn(
    graph: Graph, obj: GameObject, identity: int, name: str, parent: GameObject | None, scope: Actor, position: Vec3
) -> None:
    """Initialize a blank handle as its parent's last child: active, with no components, rotation or scale."""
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
    if above and not cells.active_in_hierarchy[above]:
        cells.active_in_hierarchy[row] = 0


def build(
    graph: Graph,
    records: list[ObjectRecord],
    before: GameObject | None = None,
    former: dict[int, GameObject] | None = None,
) -> GameObject:
    """Build one subtree, parents first, and return its root. `former` holds handles to reuse, by id."""
    builder = Builder(graph, former or {})
    builder.prepare(records)
    few = len(records) < MANY and not any(record.stamp for record in records)
    for index, record in enumerate(records if few else records[:1]):
        builder.add_one(record, None if index else before)
    for start in range(len(records) if few else 1, len(records), _RECORDS_AT_ONCE):
        builder.add_many(records[start : start + _RECORDS_AT_ONCE])
    top = graph.objects[records[0].id]
    if graph.lookups is not None:
        graph.lookups.add_tags(tree.subtree(top))
    return top


class Builder:
    """Adds records to a graph. Rows and component slots are assigned in record order, singly or in bulk."""

    def __init__(self, graph: Graph, former: dict[int, GameObject]) -> None:
        self._graph, self._former = graph, former
        self._classes = graph.object_classes
        self._prepared: dict[tuple[int, str], Component] = {}

    def prepare(self, records: list[ObjectRecord]) -> None:
        """Create script components before the scene changes, because a script's __init__ may raise."""
        for record in records:
            for each in record.components:
                old = self._former.get(record.id)
                if old is not None and (component := old._components.get(each.key)) is not None:
                    state_of(component).take(as_record_of(component, each))
                    self._prepared[record.id, each.key] = component
                elif class_info(each.cls).is_users:
                    self._prepared[record.id, each.key] = built(each)

    def add_one(self, record: ObjectRecord, before: GameObject | None) -> None:
        graph, obj = self._graph, self._handle(record)
        parent = graph.objects.get(record.parent)
        spawn(graph, obj, record.id, record.name, parent, scope_below(parent or obj), record.position)
        if parent is not None and before is not None:
            tree.detach(obj)
            tree.attach(obj, parent, before)
        obj._tags, obj._origin = record.tags, record.origin
        if record.rotation != ZERO or record.scale != ONE or record.shear != ZERO or not record.active:
            _write_rest(graph.transforms.columns, obj._row, record)
            graph.cells.active_in_hierarchy[obj._row] &= record.active
        for each in record.components:
            put_on(obj, self._prepared.get((record.id, each.key)) or built(each))
        self._keep_data(record)
        graph.structure_version += 1

    def add_many(self, records: list[ObjectRecord]) -> None:
        """Add each record as the last child of its parent, which must exist or come earlier.

        The two large dicts are filled in separate bulk updates, so that their cache misses overlap.
        """
        graph, classes = self._graph, self._classes
        transforms, objects = graph.transforms, graph.objects
        ids = [record.id for record in records]
        made = list(map(self._handle, records)) if self._former else [_new(classes[each.actor]) for each in records]
        stamps = _Stamps(graph, records)
        expected = len(objects) + len(ids) + stamps.count
        objects.update(zip(ids, made, strict=True))
        first = row = transforms.reserve(len(records) + stamps.count)
        owners, rows, parents, unusual, names, named = transforms.owners, [], [], [], [], []
        equipped: list[tuple[GameObject, tuple[ComponentRecord, ...]]] = []
        parent_id, root = -1, graph.root
        positions: list[float] = []
        for record, obj in zip(records, made, strict=True):
            if record.parent != parent_id:
                try:
                    parent = objects[parent_id := record.parent]
                    above, scope = parent._row, scope_below(parent)
                except (KeyError, AttributeError):
                    raise NotATree from None
            obj._graph, obj._alive, obj._components = graph, True, NO_COMPONENTS
            obj._id, obj._tags, obj._origin = record.id, record.tags, record.origin
            obj._parent, obj._actor, obj._row = parent, scope, row
            obj._first = obj._last = obj._next = None
            obj._name = name = record.name
            if scope is root:
                names.append(name)
                named.append(obj)
            elif scope._names.setdefault(name, obj) is not obj:
                raise NotATree
            if record.actor:
                obj._names, obj._counters = {}, {}  # type: ignore[attr-defined]
            obj._previous = last = parent._last
            if last is None:
                parent._first = obj
            else:
                last._next = obj
            parent._last = obj
            owners.append(obj)
            parents.append(above)
            positions += record.position
            if record.rotation is not ZERO or record.scale is not ONE or record.shear is not ZERO or not record.active:
                unusual.append((row, record))
            if record.components:
                equipped.append((obj, record.components))
            if record.instance is not None or record.preserved is not None:
                self._keep_data(record)
            rows.append(row)
            row += 1 if record.stamp is None else stamps.add(obj, record.stamp, equipped)
        name_count = len(root._names) + len(names)
        root._names.update(zip(names, named, strict=True))
        columns, own = transforms.columns, np.array(rows) if stamps.count else slice(first, row)
        columns.parent[own], columns.ids[own] = parents, np.fromiter(ids, np.int64, len(ids))
        columns.position[own] = np.frombuffer(struct.pack(f"{len(positions)}d", *positions)).reshape(-1, 3) + 0.0
        stamps.write_columns()
        if len(objects) != expected or len(root._names) != name_count:
            raise NotATree
        for at, record in unusual:
            _write_rest(columns, at, record)
        _inherit_active(columns, first, row)
        self._attach_components(equipped)
        graph.structure_version += 1

    def _handle(self, record: ObjectRecord) -> GameObject:
        old = self._former.get(record.id)
        return old if old is not None and old._is_actor == record.actor else _new(self._classes[record.actor])

    def _keep_data(self, record: ObjectRecord) -> None:
        if (instance := record.instance) is not None:
            # A stamped record is built once. Others may be kept, as an undo step's are.
            own = instance if record.stamp else replace(instance, overrides=instance.overrides.copy())
            self._graph.instances[record.id] = own
        if record.preserved is not None:
            self._graph.preserved[record.id] = record.preserved

    def _attach_components(self, equipped: list[tuple[GameObject, tuple[ComponentRecord, ...]]]) -> None:
        by_family: defaultdict[type[Component], list[Component]] = defaultdict(list)
        prepared = self._prepared
        for obj, records in equipped:
            components = obj._components = {}
            for record in records:
                component = (prepared and prepared.get((obj._id, record.key))) or built(record)
                components[record.key], component.__greenroom__.object = component, obj
                by_family[component.__greenroom_class__.family].append(component)
        self._graph.has_bindings |= any(state_of(each).bindings for each in prepared.values())
        for family, added in by_family.items():
            self._graph.tables.of(family).add_many(added)


class _Stamps:
    """Creates the objects below the roots of prefab instances, from the prefabs' templates."""

    def __init__(self, graph: Graph, records: list[ObjectRecord]) -> None:
        self._graph = graph
        roots: defaultdict[Template, list[int]] = defaultdict(list)
        for record in records:
            if record.stamp is not None:
                roots[record.stamp.template].append(record.id)
        self._ids = {template: derived_ids(ids, template.source_ids) for template, ids in roots.items()}
        self._unused_ids = {template: iter(ids.tolist()) for template, ids in self._ids.items()}
        self._root_rows: defaultdict[Template, list[int]] = defaultdict(list)
        self._overridden: list[tuple[int, ObjectRecord]] = []
        self.count = sum(ids.size for ids in self._ids.values())

    def add(self, root: GameObject, stamp: Stamp, equipped: list[tuple[GameObject, Any]]) -> int:
        """Create one instance's objects, in the rows after its root's. Return their count, including the root."""
        graph, template, overridden = self._graph, stamp.template, stamp.overridden
        made: list[Any] = [root]
        objects, classes, instance_id, row = graph.objects, graph.object_classes, root._id, root._row
        self._root_rows[template].append(row)
        for identity, node in zip(next(self._unused_ids[template]), template.nodes, strict=True):
            above, within, name, is_actor, tags, source_id, components, refers = node
            row += 1
            if overridden and (record := overridden.get(len(made))):
                tags, components = record.tags, record.components
                self._overridden.append((row, record))
            elif refers:
                components = remapped_components(components, partial(_id_in_instance, template, instance_id))
            obj: Any = _new(classes[is_actor])
            obj._graph, obj._alive, obj._components = graph, True, NO_COMPONENTS
            obj._id, obj._name, obj._tags = identity, name, tags
            obj._origin, obj._row = (instance_id, source_id), row
            obj._first = obj._last = obj._next = None
            obj._parent = parent = made[above]
            obj._actor = scope = made[within]
            scope._names[name] = objects[identity] = obj
            if is_actor:
                obj._names, obj._counters = {}, {}
            obj._previous = last = parent._last
            if last is None:
                parent._first = obj
            else:
                last._next = obj
            parent._last = obj
            made.append(obj)
            if components:
                equipped.append((obj, components))
        graph.transforms.owners += made[1:]
        return len(made)

    def write_columns(self) -> None:
        columns = self._graph.transforms.columns
        for template, root_rows in self._root_rows.items():
            roots = np.array(root_rows)[:, None]
            rows = roots + np.arange(1, len(template.nodes) + 1)
            columns.ids[rows], columns.parent[rows] = self._ids[template], roots + template.parents
            for name, values in template.columns.items():
                getattr(columns, name)[rows] = values
            for index, shear in template.shears:
                for root in root_rows:
                    columns.write_shear(root + index, shear)
        for row, record in self._overridden:
            columns.write(row, "position", record.position)
            _write_rest(columns, row, record)


def _id_in_instance(template: Template, instance_id: int, source_id: int) -> int:
    return instance_id if source_id == template.root_id else derived_id(instance_id, source_id)


def _write_rest(columns: Columns, row: int, record: ObjectRecord) -> None:
    """Write a record's scale, rotation, shear and active flag to the columns."""
    columns.write(row, "scale", record.scale)
    columns.write_rotation(row, record.rotation)
    columns.write_shear(row, record.shear)
    columns.cells.active[row] = record.active


def _inherit_active(columns: Columns, first: int, stop: int) -> None:
    parents = columns.parent[first:stop]
    if not (columns.active[first:stop].all() and columns.active_in_hierarchy[parents].all()):
        active, inherited = columns.cells.active, columns.cells.active_in_hierarchy
        for row, above in enumerate(parents.tolist(), first):
            inherited[row] = active[row] and inherited[above]
