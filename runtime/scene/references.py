"""Updates references when objects get new ids."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from . import properties
from .component import Component
from .component_state import state_of
from .tables import Watcher
from .values import referred_ids, remap_refs

if TYPE_CHECKING:
    from .graph import Graph


class ReferenceIndex:
    """An index from an object id to the components that refer to it. Each query updates it incrementally."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._watchers: dict[type[Component], Watcher[Any]] = {}
        self._slots: dict[int, set[tuple[type[Component], int]]] = {}
        """(family, slot) pairs by id. It may include slots that no longer refer to the id."""

    def candidates(self, ids: Iterable[int]) -> list[Component]:
        for family in self._graph.tables.families():
            watcher = self._watchers.get(family) or self._watchers.setdefault(family, self._graph.watch(family))
            for slot in watcher.changed():
                if (component := watcher.table.items[slot]) is not None:
                    for identity in state_of(component).referred_ids():
                        self._slots.setdefault(identity, set()).add((family, slot))
        places = {place for identity in ids for place in self._slots.get(identity, ())}
        found = [self._watchers[family].table.items[slot] for family, slot in places]
        return [each for each in found if each is not None]


def redirect(graph: Graph, new_ids: dict[int, int]) -> None:
    """Rewrite every reference in a scene according to `new_ids`, which maps old ids to new ones."""
    for component in graph.references.candidates(new_ids) if new_ids else ():
        state = state_of(component)
        for name, value in state.data().items():
            if any(each in new_ids for each in referred_ids(value)):
                properties.edit(component.object, state.key, name, remap_refs(value, lambda old: new_ids.get(old, old)))
