"""Keeping references true while objects pass into a source or out of one, which changes their ids."""

from collections.abc import Container
from typing import Any

from msgspec.structs import replace

from ....scene.graph import Graph
from ....scene.records import Kept, ObjectRecord
from ....scene.references import assign
from ....scene.values import Ref, map_leaves, referred_ids, remap_refs


def leads_outside(value: Any, inside: Container[int]) -> bool:
    return any(each not in inside for each in referred_ids(value))


def cut_outside(graph: Graph, records: list[ObjectRecord], may_be_inside: Container[int] = ()) -> None:
    """In a source, clear the references of these objects to anything that it does not hold."""

    def cut(value: Any) -> Any:
        is_outside = type(value) is Ref and value.id not in graph.objects and value.id not in may_be_inside
        return None if is_outside else value

    for record in records:
        for component in graph.objects[record.id].components:
            for name, value in component._data().items():
                if leads_outside(value, graph.objects) and (inside := map_leaves(value, cut)) != value:
                    assign(component, name, inside)


def override_outside(graph: Graph, former: list[ObjectRecord], new_ids: dict[int, int]) -> None:
    """In the instance, give back as overrides the references that `cut_outside` cleared."""
    for record in former:
        obj = graph.objects[new_ids.get(record.id, record.id)]
        for each in record.components:
            component = obj._components[each.key]
            for name, value in (each.strays | each.values).items():
                wanted = remap_refs(value, lambda old: new_ids.get(old, old))
                if referred_ids(value) and wanted != component._data().get(name):
                    assign(component, name, wanted)


def note_aliases(record: ObjectRecord, new_ids: dict[int, int]) -> None:
    """Note on a line that objects below it got new ids, for the scenes that use this one as a prefab."""
    if changed := {old: new for old, new in new_ids.items() if old != new}:
        kept = record.kept or Kept()
        record.kept = replace(kept, aliases=kept.aliases | changed)
