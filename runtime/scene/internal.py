"""What the engine's other folders may read of an object, beyond its public members. None of it is checked or copied."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from operator import attrgetter
from typing import TYPE_CHECKING, TypeVar, cast

from .component_state import class_info

if TYPE_CHECKING:
    from .component import Component
    from .graph import Graph
    from .objects import Actor, GameObject

C = TypeVar("C", bound="Component")

# Getters written in C, since systems call them for every object.
graph_of: Callable[[GameObject], Graph] = attrgetter("_graph")
row_of: Callable[[GameObject], int] = attrgetter("_row")
"""Its row in the transform columns; 0 once it is freed."""
origin_of: Callable[[GameObject], tuple[int, int] | None] = attrgetter("_origin")
"""For an object that a prefab provides: the instance's id, and its own in the prefab."""
components_of: Callable[[GameObject], Mapping[str, Component]] = attrgetter("_components")
sorted_tags: Callable[[GameObject], tuple[str, ...]] = attrgetter("_tags")
is_actor: Callable[[GameObject], bool] = attrgetter("_is_actor")
first_child: Callable[[GameObject], GameObject | None] = attrgetter("_first")
last_child: Callable[[GameObject], GameObject | None] = attrgetter("_last")
next_sibling: Callable[[GameObject], GameObject | None] = attrgetter("_next")
previous_sibling: Callable[[GameObject], GameObject | None] = attrgetter("_previous")
names_in: Callable[[Actor], Mapping[str, GameObject]] = attrgetter("_names")
name_counters: Callable[[Actor], dict[str, int]] = attrgetter("_counters")


def living(obj: GameObject) -> GameObject:
    """The object itself. Raises if it was destroyed."""
    return obj._living()


def of_family(obj: GameObject, family: type[C]) -> C | None:
    """A built-in component or a subclass of it. Unlike `get`, this loads no script."""
    components = obj._components
    found = components.get(class_info(family).key)
    if found is None:
        for each in components.values():
            if isinstance(each, family):
                return each
    return cast("C | None", found)
