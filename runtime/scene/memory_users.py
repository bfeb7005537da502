"""Which components use which memory asset, so that an update costs its users and not the scene."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from .component_state import ComponentState, class_info, state_of
from .graph import Graph
from .memory import MemoryRef
from .tables import Watcher
from .values import leaves


def _files_of(state: ComponentState[Any]) -> Iterable[Any]:
    """What its Asset fields hold, those in lists and dicts too."""
    fields = state.info.fields
    return leaves(tuple([value for name, value in state.values.items() if fields[name].holds_paths]))


class _Family:
    def __init__(self, watcher: Watcher[Any]) -> None:
        self._watcher = watcher
        self._keys: dict[int, set[str]] = {}
        self._slots: dict[str, set[int]] = defaultdict(set)

    def note_changed(self, key: str) -> None:
        table = self._watcher.table
        for slot in self._watcher.changed():
            for former in self._keys.pop(slot, ()):
                self._slots[former].discard(slot)
                if not self._slots[former]:
                    del self._slots[former]
            values = () if (user := table.items[slot]) is None else _files_of(state_of(user))
            # Plain text, which does not keep the asset alive.
            if keys := {str(each) for each in values if type(each) is MemoryRef}:
                self._keys[slot] = keys
                for each in keys:
                    self._slots[each].add(slot)
        for slot in self._slots.get(key, ()):
            table.note_changed(slot)


class MemoryUsers:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._families: dict[type, _Family | None] = {}

    def note_changed(self, key: str) -> None:
        """Mark the built-in components that use this asset as changed."""
        for family in self._graph.tables.families():
            if family not in self._families:
                info = class_info(family)
                names_assets = info.is_built_in and any(each.holds_paths for each in info.fields.values())
                self._families[family] = _Family(self._graph.watch(family)) if names_assets else None
            if users := self._families[family]:
                users.note_changed(key)
