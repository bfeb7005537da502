"""Converts live objects to records."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import repeat
from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from . import tree
from .builder import MANY
from .columns import Floats
from .component_state import state_of
from .overrides import flush_rows, flush_transform
from .records import ObjectRecord
from .transform_kernels import BY_QUATERNION
from .values import ONE, ZERO, Vec3

if TYPE_CHECKING:
    from .objects import GameObject


def snapshot(top: GameObject) -> list[ObjectRecord]:
    """The records of an object and its descendants, parents first."""
    flush_overrides(objects := tree.subtree(top))
    return records_of(objects)


def flush_overrides(objects: list[GameObject]) -> None:
    """Flush these objects' pending overrides. This must happen before their instances are recorded."""
    graph = objects[0]._graph
    if not graph.instances:
        return
    if graph.has_bindings:
        for obj in objects:
            for component in obj._components.values():
                state_of(component).flush()
    if len(objects) < MANY:
        for obj in objects:
            flush_transform(obj)
    else:
        flush_rows(graph)


def records_of(objects: list[GameObject]) -> list[ObjectRecord]:
    graph = objects[0]._graph
    records = _bare_records(objects) if len(objects) >= MANY else list(map(_bare_record, objects))
    instances, preserved = graph.instances, graph.preserved
    for obj, record in zip(objects, records, strict=True):
        if obj._components:
            record.components = tuple([state_of(component).record() for component in obj.components])
        if obj._origin is not None:
            record.origin = obj._origin
            if instance := instances.get(obj._id):
                record.instance = replace(instance, overrides=instance.overrides.copy())
        if preserved:
            record.preserved = preserved.get(obj._id)
    return records


def _bare_record(obj: GameObject) -> ObjectRecord:
    columns, row, parent = obj._graph.transforms.columns, obj._row, obj._parent._id if obj._parent is not None else 0
    active = columns.cells.active[row] == 1
    return ObjectRecord(obj._id, parent, obj._name, obj._is_actor, active, *columns.read_transform(row), obj._tags)


def _bare_records(objects: list[GameObject]) -> list[ObjectRecord]:
    """Like `_bare_record` for many objects, reading a whole column at a time."""
    columns = objects[0]._graph.transforms.columns
    rows = np.fromiter(map(attrgetter("_row"), objects), np.intp, len(objects))
    records = [
        ObjectRecord(
            obj._id,
            obj._parent._id if obj._parent else 0,
            obj._name,
            obj._is_actor,
            True,
            at,
            turn,
            size,
            ZERO,
            obj._tags,
        )
        for obj, at, turn, size in zip(
            objects,
            _tuples(columns.position[rows], ZERO),
            _tuples(columns.euler[rows], ZERO),
            _tuples(columns.scale[rows], ONE),
            strict=False,
        )
    ]
    unusual = (
        (columns.rotation_mode[rows] == BY_QUATERNION) | (columns.shear_slot[rows] > 0) | (columns.active[rows] == 0)
    )
    for index in np.flatnonzero(unusual).tolist():
        record, row = records[index], objects[index]._row
        record.rotation, record.shear = columns.read(row, "rotation"), columns.read(row, "shear")
        record.active = bool(columns.cells.active[row])
    return records


def _tuples(values: Floats, default: Vec3) -> Iterable[Vec3]:
    return repeat(default) if (values == default).all() else zip(*values.T.tolist(), strict=True)
