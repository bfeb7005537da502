"""Keeping references valid when objects move into or out of a prefab, which changes their ids."""

from collections.abc import Container
from typing import Any

from msgspec.structs import replace

from greenroom.scene import properties
from greenroom.scene.component_state import state_of
from greenroom.scene.graph import Graph
from greenroom.scene.internal import components_of
from greenroom.scene.records import ObjectRecord, PreservedData
from greenroom.scene.values import Ref, map_leaves, referred_ids, remap_refs


def leads_outside(value: Any, inside: Container[int]) -> bool:
    return any(each not in inside for each in referred_ids(value))


def cut_outside(graph: Graph, records: list[ObjectRecord], may_be_inside: Container[int] = ()) -> None:
    """In a prefab's graph, clear these objects' references to anything outside the prefab."""

    def cut(value: Any) -> Any:
        is_outside = type(value) is Ref and value.id not in graph.objects and value.id not in may_be_inside
        return None if is_outside else value

    for record in records:
        for component in graph.objects[record.id].components:
            for name, value in state_of(component).data().items():
                if leads_outside(value, graph.objects) and (inside := map_leaves(value, cut)) != value:
                    properties.edit(component.object, state_of(component).key, name, inside)


def override_outside(graph: Graph, former: list[ObjectRecord], new_ids: dict[int, int]) -> None:
    """Restore the references that `cut_outside` cleared, as overrides on the instance."""
    for record in former:
        obj = graph.objects[new_ids.get(record.id, record.id)]
        for each in record.components:
            component = components_of(obj)[each.key]
            for name, value in (each.unknown_fields | each.values).items():
                wanted = remap_refs(value, lambda old: new_ids.get(old, old))
                if referred_ids(value) and wanted != state_of(component).data().get(name):
                    properties.edit(component.object, state_of(component).key, name, wanted)


def note_aliases(record: ObjectRecord, new_ids: dict[int, int]) -> None:
    """Record that a record's descendants got new ids, for scenes that use this scene as a prefab."""
    if changed := {old: new for old, new in new_ids.items() if old != new}:
        preserved = record.preserved or PreservedData()
        record.preserved = replace(preserved, aliases=preserved.aliases | changed)
