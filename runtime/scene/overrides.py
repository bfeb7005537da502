"""Recording that an edit inside a link is an override."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from .changes import OverrideChange
from .grid import Grid
from .grid_patch import extended, is_patch
from .records import STATE, ComponentRecord, Link, Overrides
from .values import UNSET

if TYPE_CHECKING:
    from .component import Component
    from .graph import Graph
    from .objects import GameObject


def overrides_of(obj: GameObject) -> Overrides:
    """Empty for an object outside any link. Do not change the result."""
    if obj._origin is None or not obj._alive:
        return {}
    instance, source_id = obj._origin
    return obj._graph.links[instance].overrides.get(source_id, {})


def set_overrides(graph: Graph, instance: int, source_id: int, new: Overrides) -> None:
    overrides = graph.links[instance].overrides
    if graph.listener is not None and (old := overrides.get(source_id, {})) != new:
        graph.listener(OverrideChange(instance, source_id, old, new))
    if new:
        overrides[source_id] = new
    else:
        overrides.pop(source_id, None)


def note_field(obj: GameObject, component: str, field: str, value: Any) -> None:
    if obj._origin is not None:
        new = {**overrides_of(obj), (component, field): value}
        if value is UNSET:
            del new[component, field]
        set_overrides(obj._graph, *obj._origin, new)


def override_for(component: Component, name: str, stored: Any) -> Any:
    """What an instance notes for a field's new value: the value itself or, for a grid, the cells that it changed."""
    obj, key = component.object, component._key
    if type(stored) is not Grid or obj._origin is None:
        return stored
    overrides = overrides_of(obj)
    former = overrides.get((key, name))
    original = obj._graph.links[obj._origin[0]].originals.get(obj._origin[1])
    source = next((each for each in original.components if each.key == key), None) if original else None
    if source is None or (key, STATE) in overrides or not (former is None or is_patch(former)):
        return stored
    patch = extended(former, source.values.get(name, component._fields[name].default), component._stored(name), stored)
    return patch if len(patch) else UNSET


def in_source(link: Link, source_id: int, key: str) -> bool:
    """A source may have gained a component since an instance added one of that class."""
    return any(each.key == key for each in link.originals[source_id].components)


def note_component(obj: GameObject, key: str, added: ComponentRecord | None) -> None:
    """Note that a component was added or, given None, removed."""
    if obj._origin is None:
        return
    old = overrides_of(obj)
    new = {where: value for where, value in old.items() if where[0] != key}
    state = old.get((key, STATE))
    if added is not None:
        new[key, STATE] = "replaced" if state == "removed" else "added"
        new.update({(key, field): value for field, value in (added.strays | added.values).items()})
    elif state != "added" or in_source(obj._graph.links[obj._origin[0]], obj._origin[1], key):
        new[key, STATE] = "removed"
    set_overrides(obj._graph, *obj._origin, new)
