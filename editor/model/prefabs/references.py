"""Keeping references true while objects pass into a source or out of one, which changes their ids."""

from collections.abc import Container
from typing import Any

from ....scene.component import Component
from ....scene.graph import Graph
from ....scene.records import ObjectRecord
from ....scene.values import Ref, referred_ids, remap_refs


def assign(component: Component, name: str, stored: Any) -> None:
    """An edit that a dormant script takes too, though it declares no fields."""
    component._edit(name, stored)
    component._restore(name, stored)


def redirect(graph: Graph, new_ids: dict[int, int]) -> None:
    """Have every reference in a scene follow objects that got new ids."""
    for component in graph.tables.components() if new_ids else ():
        for name, value in (component._strays | component._values).items():
            if any(each in new_ids for each in referred_ids(value)):
                assign(component, name, remap_refs(value, lambda old: new_ids.get(old, old)))


def leads_outside(value: Any, inside: Container[int]) -> bool:
    return any(each not in inside for each in referred_ids(value))


def cut_outside(graph: Graph, records: list[ObjectRecord]) -> None:
    """In a source, clear the references of these objects to anything that it does not hold."""

    def cut(value: Any) -> Any:
        if type(value) is Ref:
            return value if value.id in graph.objects else None
        return tuple(map(cut, value)) if type(value) is tuple else value

    for record in records:
        for component in graph.objects[record.id].components:
            for name, value in (component._strays | component._values).items():
                if leads_outside(value, graph.objects):
                    assign(component, name, cut(value))


def override_outside(graph: Graph, former: list[ObjectRecord], new_ids: dict[int, int]) -> None:
    """In the instance, give back as overrides the references that `cut_outside` cleared."""
    for record in former:
        obj = graph.objects[new_ids.get(record.id, record.id)]
        for each in record.components:
            component = obj._components[each.key]
            for name, value in (each.strays | each.values).items():
                wanted = remap_refs(value, lambda old: new_ids.get(old, old))
                if referred_ids(value) and wanted != (component._strays | component._values).get(name):
                    assign(component, name, wanted)
