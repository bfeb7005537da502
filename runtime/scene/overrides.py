"""Records edits inside a prefab instance as overrides.

Moving an object only sets a bit in the `overridden` column, meaning that the transform columns hold the override.
Flushing copies the value into the instance's override table, and must happen before anything reads that table.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from .changes import OverrideChange
from .chunked import Chunked
from .columns import Rows
from .grid_patch import extended, is_patch
from .keyed_tracks import NO_PATCH, KeyedTracksType, are_tracks, is_key_patch, key_patch
from .own_fields import TRANSFORM_FIELDS
from .records import INSTANCE_ROOT, OBJECT, STATE, ComponentRecord, Overrides, PrefabInstance, derived_id
from .values import UNSET, remap_refs

if TYPE_CHECKING:
    from .component_state import ComponentState
    from .graph import Graph
    from .objects import GameObject


OVERRIDE_BITS = {name: 1 << index for index, name in enumerate(TRANSFORM_FIELDS)}
_FIELDS_BY_BITS = [[name for name, bit in OVERRIDE_BITS.items() if bits & bit] for bits in range(16)]


def flush_transform(obj: GameObject) -> None:
    graph, row = obj._graph, obj._row
    if not (bits := graph.cells.overridden[row]):
        return
    graph.cells.overridden[row] = 0
    if (origin := obj._origin) is not None and obj._alive:
        overrides, read = graph.instances[origin[0]].overrides, graph.transforms.columns.read
        found = overrides[origin[1]] = overrides[origin[1]].copy() if origin[1] in overrides else {}
        for name in _FIELDS_BY_BITS[bits]:
            found[OBJECT, name] = read(row, name)


def flush_rows(graph: Graph, rows: Rows | None = None) -> None:
    """Flush the transform overrides of the given rows, or of all rows."""
    if graph.instances:
        owners, bits = graph.transforms.owners, graph.transforms.columns.overridden
        for row in (np.flatnonzero(bits[: len(owners)]) if rows is None else rows[bits[rows] != 0]).tolist():
            if (obj := owners[row]) is not None:
                flush_transform(obj)


def mark_rows(graph: Graph, rows: Rows, name: str) -> None:
    """Mark a transform field as overridden in many rows. The bit is ignored outside a prefab instance."""
    if graph.instances:
        graph.transforms.columns.overridden[rows] |= OVERRIDE_BITS[name]


def inherits(obj: GameObject, name: str) -> bool:
    """Whether the object inherits a transform field from its prefab."""
    if (origin := obj._origin) is None or obj._graph.cells.overridden[obj._row] & OVERRIDE_BITS[name]:
        return False
    return (OBJECT, name) not in obj._graph.instances[origin[0]].overrides.get(origin[1], ())


def drop_transform_override(obj: GameObject, name: str) -> None:
    if obj._origin is not None:
        obj._graph.cells.overridden[obj._row] &= ~OVERRIDE_BITS[name]
        note_field(obj, OBJECT, name, UNSET)


def overrides_of(obj: GameObject) -> Overrides:
    """The object's overrides, which the caller must not mutate. Empty outside a prefab instance."""
    if obj._origin is None or not obj._alive:
        return {}
    flush_transform(obj)
    instance_id, source_id = obj._origin
    return obj._graph.instances[instance_id].overrides.get(source_id, {})


def set_overrides(graph: Graph, instance_id: int, source_id: int, new: Overrides) -> None:
    overrides = graph.instances[instance_id].overrides
    if graph.listener is not None and (old := overrides.get(source_id, {})) != new:
        graph.listener(OverrideChange(instance_id, source_id, old, new))
    if new:
        overrides[source_id] = new
    else:
        overrides.pop(source_id, None)


def restore_overrides(graph: Graph, instance_id: int, source_id: int, recorded: Overrides) -> None:
    if obj := graph.objects.get(derived_id(instance_id, source_id)):
        graph.cells.overridden[obj._row] &= sum(
            bit for name, bit in OVERRIDE_BITS.items() if (OBJECT, name) in recorded
        )
    set_overrides(graph, instance_id, source_id, recorded)


def note_field(obj: GameObject, component: str, field: str, value: Any) -> None:
    if obj._origin is not None:
        new = {**overrides_of(obj), (component, field): value}
        if value is UNSET:
            del new[component, field]
        set_overrides(obj._graph, *obj._origin, new)


def override_for(state: ComponentState[Any], name: str, stored: Any) -> Any:
    """The override to record for a field's new value: the value itself, or a patch of changed cells or keys."""
    declared = state.info.fields.get(name)
    is_keyed = declared is not None and isinstance(declared.field_type, KeyedTracksType)
    if not (is_keyed or isinstance(stored, Chunked)) or (source := patch_source(state, name)) is UNSET:
        return stored
    if is_keyed:
        if not are_tracks(stored):
            return stored
        return UNSET if (keys := key_patch(source, stored)) == NO_PATCH else keys
    former = overrides_of(state.component.object).get((state.key, name))
    patch = extended(former, source, state.stored(name), stored)
    return patch if len(patch) else UNSET


def patch_source(state: ComponentState[Any], name: str) -> Any:
    """The prefab's value, with this instance's ids, if an edit to the field is a patch of that. Otherwise UNSET."""
    obj, key = state.object, state.key
    if obj is None or obj._origin is None:
        return UNSET
    overrides, (instance_id, source_id) = overrides_of(obj), obj._origin
    former, originals = overrides.get((key, name)), obj._graph.instances[instance_id].originals
    original = originals.get(source_id)
    source = next((each for each in original.components if each.key == key), None) if original else None
    if source is None or (key, STATE) in overrides or not (former is None or is_patch(former) or is_key_patch(former)):
        return UNSET
    root = originals[INSTANCE_ROOT].id
    value = source.values.get(name, state.info.fields[name].default)
    return remap_refs(value, lambda old: instance_id if old == root else derived_id(instance_id, old))


def in_source(instance: PrefabInstance, source_id: int, key: str) -> bool:
    """Whether the prefab's object has this component. It may have gained it after the instance added its own."""
    return any(each.key == key for each in instance.originals[source_id].components)


def note_component(obj: GameObject, key: str, added: ComponentRecord | None) -> None:
    """Note that a component was added or, given None, removed."""
    if obj._origin is None:
        return
    old = overrides_of(obj)
    new = {where: value for where, value in old.items() if where[0] != key}
    state = old.get((key, STATE))
    if added is not None:
        new[key, STATE] = "replaced" if state == "removed" else "added"
        new.update({(key, field): value for field, value in (added.unknown_fields | added.values).items()})
    elif state != "added" or in_source(obj._graph.instances[obj._origin[0]], obj._origin[1], key):
        new[key, STATE] = "removed"
    set_overrides(obj._graph, *obj._origin, new)
