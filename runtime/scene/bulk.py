"""Many objects to records and back, a column at a time: what `subtrees.record_of` and `bring_in` do for one."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain, repeat
from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np

from .attachment import NO_COMPONENTS
from .columns import Floats
from .records import ObjectRecord
from .transform_kernels import BY_QUATERNION
from .values import ONE, ZERO, Vec3

if TYPE_CHECKING:
    from .graph import Graph
    from .objects import GameObject

MANY = 64
"""From about this many objects, numpy's cost a call is paid back."""


def bare_records(objects: list[GameObject]) -> list[ObjectRecord]:
    """Without components, links and what was kept."""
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
    unusual = (columns.truth[rows] == BY_QUATERNION) | (columns.shear_slot[rows] > 0) | (columns.active[rows] == 0)
    for index in np.flatnonzero(unusual).tolist():
        record, row = records[index], objects[index]._row
        record.rotation, record.shear = columns.read(row, "rotation"), columns.read(row, "shear")
        record.active = bool(columns.cells.active[row])
    return records


def _tuples(values: Floats, default: Vec3) -> Iterable[Vec3]:
    return repeat(default) if (values == default).all() else zip(*values.T.tolist(), strict=True)


def append_all(graph: Graph, records: list[ObjectRecord]) -> None:
    """Make each record the last child of its parent, which exists or comes earlier. Components and links aside."""
    transforms, objects, new = graph.transforms, graph.objects, object.__new__
    classes = type(graph.blank(False)), type(graph.blank(True))
    first = row = transforms.reserve(len(records))
    owners, parents, unusual = transforms.owners, [], []
    for record in records:
        obj = objects[record.id] = new(classes[record.actor])
        parent = obj._parent = objects[record.parent]
        obj._graph, obj._alive, obj._components = graph, True, NO_COMPONENTS
        obj._id, obj._tags, obj._origin = record.id, record.tags, record.origin
        obj._first = obj._last = obj._next = None
        name = obj._name = record.name
        scope = obj._actor = parent if parent._is_actor else parent._actor  # type: ignore[assignment]
        scope._names[name] = obj  # type: ignore[attr-defined]
        if record.actor:
            obj._names, obj._counters = {}, {}  # type: ignore[attr-defined]
        if (after := parent._last) is None:
            parent._first = obj
        else:
            after._next = obj
        obj._previous, parent._last, obj._row = after, obj, row
        owners.append(obj)
        parents.append(parent._row)
        if record.rotation is not ZERO or record.scale is not ONE or record.shear is not ZERO or not record.active:
            unusual.append((row, record))
        row += 1
    columns, rows = transforms.columns, slice(first, row)
    columns.parent[rows] = parents
    columns.ids[rows] = np.fromiter(map(attrgetter("id"), records), np.int64, len(records))
    positions = chain.from_iterable(map(attrgetter("position"), records))
    columns.position[rows] = np.fromiter(positions, np.float64, len(records) * 3).reshape(-1, 3) + 0.0
    for row, record in unusual:
        columns.write(row, "scale", record.scale)
        columns.write_rotation(row, record.rotation)
        columns.write_shear(row, record.shear)
        columns.cells.active[row] = record.active
    if not (columns.active[rows].all() and columns.live[parents[0]]):
        cells = columns.cells
        for row, above in enumerate(parents, first):
            cells.live[row] = cells.active[row] and cells.live[above]
