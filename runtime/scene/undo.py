"""Applies change records. Undo, redo, recovery, and keeping edits from Play all go through `apply`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from greenroom.core.collector import collector_paused

from . import attachment, edits, properties, subtrees, tree
from .builder import build
from .changes import (
    BatchChange,
    Change,
    ComponentChange,
    FieldChange,
    OverrideChange,
    PlaceChange,
    PrefabChange,
    SubtreeChange,
)
from .component import built
from .graph import Graph
from .names import unique_name
from .objects import GameObject
from .overrides import drop_transform_override, mark_rows, restore_overrides
from .records import OBJECT, ObjectRecord


def revert(graph: Graph, changes: Sequence[Change]) -> None:
    with graph.listening(None), collector_paused():
        for change in reversed(changes):
            apply(graph, change, "old")


def repeat(graph: Graph, changes: Sequence[Change]) -> None:
    with graph.listening(None), collector_paused():
        for change in changes:
            apply(graph, change, "new")


def apply(graph: Graph, change: Change, side: str, *, as_edit: bool = False, keep_world: bool = False) -> bool:
    """Apply the "old" or "new" side of a change. Returns False if a script or a prefab update removed its target.

    With `as_edit`, the change is made as a new edit: recorded, and noted as an override. `keep_world` then applies to
    reparenting.
    """
    value = getattr(change, side)
    if isinstance(change, BatchChange):
        _write_many(graph, change, side)
        return True
    if isinstance(change, PrefabChange):
        graph.host.update_instances(change.ids, value)
        return True
    whole_scene = isinstance(change, SubtreeChange) and value and not value[0].parent
    if (obj := graph.root if whole_scene else graph.objects.get(change.id)) is None:
        return isinstance(change, SubtreeChange) and bool(value) and _create(graph, value, change.before, as_edit)
    match change:
        case SubtreeChange() if value is None:
            (subtrees.destroy if as_edit else subtrees.remove)(obj)
        case SubtreeChange():
            (subtrees.replace_subtree if as_edit else subtrees.swap)(obj, value)
        case FieldChange(_, key, field) if properties.exists(obj, key):
            if (key, field) == (OBJECT, "name") and not as_edit:
                value = _free_name(obj, value)
            (properties.edit if as_edit else properties.restore)(obj, key, field, value)
        case PlaceChange() if (parent := graph.objects.get(value[0])) and as_edit:
            edits.move(obj, parent, _child(parent, value[1]), keep_world)
        case PlaceChange() if (parent := graph.objects.get(value[0])) and _fits_under(obj, parent):
            edits.put_under(obj, parent, _child(parent, value[1]))
        case ComponentChange(_, key) if value is not None or key in obj._components:
            if key in obj._components and not (as_edit and value):
                (attachment.remove if as_edit else attachment.take_off)(obj, obj._components[key])
            if value is not None:
                (attachment.add if as_edit else attachment.put_on)(obj, built(value))
        case OverrideChange() if change.id in graph.instances:
            restore_overrides(graph, change.id, change.source_id, value)
        case _:
            return False
    return True


def _write_many(graph: Graph, change: BatchChange, side: str) -> None:
    found = list(map(graph.objects.get, change.ids.tolist()))
    rows = np.array([obj._row if obj is not None else 0 for obj in found], np.int32)
    properties.restore_rows(graph, rows[rows > 0], change.field, getattr(change, side)[rows > 0])
    if change.inherited is not None:
        mark_rows(graph, rows[rows > 0], change.field)
        for index in np.flatnonzero(change.inherited).tolist() if side == "old" else ():
            if (obj := found[index]) is not None:
                drop_transform_override(obj, change.field)


def _create(graph: Graph, records: list[ObjectRecord], before: int, as_edit: bool) -> bool:
    if (parent := graph.objects.get(records[0].parent)) is None or any(each.id in graph.objects for each in records):
        return False
    # In Play, a script may have taken one of the names meanwhile.
    named = subtrees.with_free_names(records, parent)
    (subtrees.insert if as_edit else build)(graph, named, _child(parent, before))
    return True


def _child(parent: GameObject, identity: int) -> GameObject | None:
    found = parent._graph.objects.get(identity)
    return found if found is not None and found._parent is parent else None


def _free_name(obj: GameObject, name: Any) -> Any:
    is_taken = obj._parent is not None and obj._actor._names.get(name, obj) is not obj
    return unique_name(name, obj._actor._names, obj._actor._counters) if is_taken else name


def _fits_under(obj: GameObject, parent: GameObject) -> bool:
    """Whether the move causes no cycle or name clash. It can only fail if a script has rearranged the scene."""
    scope = edits.scope_below(parent)
    moving = tree.subtree(obj, enter_actors=False) if scope is not obj._actor else ()
    return not tree.is_within(parent, obj) and not any(each._name in scope._names for each in moving)
