"""Access to an object's private state for the engine's other packages. Nothing here is validated or copied."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from operator import attrgetter
from typing import TYPE_CHECKING, TypeVar, cast

if TYPE_CHECKING:
    from .component import Component
    from .graph import Graph
    from .objects import Actor, GameObject

C = TypeVar("C", bound="Component")

# attrgetter runs in C, which matters because systems call these for every object.
graph_of: Callable[[GameObject], Graph] = attrgetter("_graph")
row_of: Callable[[GameObject], int] = attrgetter("_row")
"""The object's row in the transform columns, or 0 once it is freed."""
origin_of: Callable[[GameObject], tuple[int, int] | None] = attrgetter("_origin")
"""For an object in a prefab instance: the instance's id, and the object's id in the prefab."""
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


def readable(obj: GameObject) -> GameObject:
    """Like `living`, but also accepts an object that was destroyed in this step."""
    return obj._readable()


def of_family(obj: GameObject, family: type[C]) -> C | None:
    """The object's component of a built-in class or a subclass of it. Unlike `get`, this loads no script."""
    components = obj._components
    found = components.get(family.__greenroom_class__.key)
    if found is None:
        for each in components.values():
            if each.__greenroom_class__.family is family:
                return cast("C", each)
    return cast("C | None", found)
