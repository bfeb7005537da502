"""Playing recorded changes backwards or forwards."""

from collections.abc import Sequence

import numpy as np

from . import attachment, edits, subtrees, tree
from .changes import (
    BatchChange,
    Change,
    ComponentChange,
    FieldChange,
    OverrideChange,
    PlaceChange,
    SubtreeChange,
)
from .component import built
from .graph import Graph
from .names import unique_name
from .objects import GameObject
from .overrides import set_overrides
from .records import OBJECT


def revert(graph: Graph, changes: Sequence[Change]) -> None:
    with graph.listening(None), subtrees.collector_paused():
        for change in reversed(changes):
            _apply(graph, change, "old")


def repeat(graph: Graph, changes: Sequence[Change]) -> None:
    with graph.listening(None), subtrees.collector_paused():
        for change in changes:
            _apply(graph, change, "new")


def _fits_under(obj: GameObject, parent: GameObject) -> bool:
    """It always does, unless a script has rearranged the scene since."""
    scope = edits.scope_below(parent)
    moving = tree.subtree(obj, enter_actors=False) if scope is not obj._actor else ()
    return not tree.is_within(parent, obj) and not any(each._name in scope._names for each in moving)


def _apply(graph: Graph, change: Change, side: str) -> None:
    """A change to something that is gone is passed over: a link's source, or a script, may have removed it."""
    value, objects = getattr(change, side), graph.objects
    if isinstance(change, BatchChange):
        found = map(objects.get, change.ids.tolist())
        rows = np.array([obj._row if obj is not None else 0 for obj in found], np.int32)
        graph.transforms.columns.write_many(rows[rows > 0], change.field, value[rows > 0])
        graph.transforms.touch_many(rows[rows > 0])
        return
    whole_scene = isinstance(change, SubtreeChange) and value and not value[0].parent
    obj = graph.root if whole_scene else objects.get(change.id)
    if obj is None:
        if isinstance(change, SubtreeChange) and value and (parent := objects.get(value[0].parent)):
            before = objects.get(change.before)
            # In Play, a script may have taken a name meanwhile.
            value = subtrees.with_free_names(value, parent)
            subtrees.put_in(graph, value, before if before and before._parent is parent else None)
        return
    match change:
        case SubtreeChange() if value is None:
            subtrees.remove(obj)
        case SubtreeChange():
            subtrees.swap(obj, value)
        case FieldChange() if change.component == OBJECT:
            if change.field == "name" and obj._parent is not None and obj._actor._names.get(value, obj) is not obj:
                value = unique_name(value, obj._actor._names, obj._actor._counters)
            edits.store(obj, change.field, value)
        case FieldChange() if change.component in obj._components:
            obj._components[change.component]._restore(change.field, value)
        case PlaceChange() if value[0] in objects and _fits_under(obj, objects[value[0]]):
            parent, before = objects[value[0]], objects.get(value[1])
            edits.put_under(obj, parent, before if before and before._parent is parent else None)
        case ComponentChange():
            if change.key in obj._components:
                attachment.take_off(obj, obj._components[change.key])
            if value is not None:
                attachment.put_on(obj, built(value))
        case OverrideChange() if change.id in graph.links:
            set_overrides(graph, change.id, change.source_id, value)
