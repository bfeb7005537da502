"""Keeping references true when objects get new ids."""

from typing import Any

from .component import Component
from .graph import Graph
from .values import referred_ids, remap_refs


def assign(component: Component, name: str, stored: Any) -> None:
    """An edit that a dormant script takes too, though it declares no fields."""
    component._edit(name, stored)
    component._restore(name, stored)


def redirect(graph: Graph, new_ids: dict[int, int]) -> None:
    """Have every reference in a scene follow objects that got new ids."""
    for component in graph.tables.components() if new_ids else ():
        for name, value in component._data().items():
            if any(each in new_ids for each in referred_ids(value)):
                assign(component, name, remap_refs(value, lambda old: new_ids.get(old, old)))
