"""Noticing updates of memory assets, which leave no change record."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

from greenroom.scene.component_state import class_info, state_of
from greenroom.scene.graph import Graph
from greenroom.scene.memory import MemoryAsset, MemoryHandle, MemoryRef, handle_of
from greenroom.scene.values import leaves


def memory_uses(graph: Graph) -> Iterator[tuple[int, MemoryAsset]]:
    """Each memory asset in a field, a script's included, with the id of the object that has it."""
    for family in graph.tables.families() if MemoryHandle.alive else ():
        info = class_info(family)
        if info.is_built_in and not any(each.holds_paths for each in info.fields.values()):
            continue
        # Instances of a prefab share their values.
        found: dict[tuple[int, int], list[MemoryAsset]] = {}
        for component in graph.tables.of(family):
            state = state_of(component)
            if (key := (id(state.values), id(state.unknown_fields))) not in found:
                values = leaves((state.values, state.unknown_fields))
                found[key] = [each.asset for each in values if type(each) is MemoryRef]
            for asset in found[key]:
                yield component.object.id, asset


class MemoryVersions:
    """The version that some assets had when they were first noted. It starts with those of a scene."""

    def __init__(self, graph: Graph) -> None:
        self._versions: WeakKeyDictionary[MemoryHandle, int] = WeakKeyDictionary()
        self._checked_at, self._differ = MemoryHandle.updates, False
        for _, asset in memory_uses(graph):
            self.note(asset)

    def note(self, asset: MemoryAsset) -> None:
        self._versions.setdefault(handle_of(asset), handle_of(asset).version)

    @property
    def are_outdated(self) -> bool:
        if self._checked_at != MemoryHandle.updates:
            self._checked_at = MemoryHandle.updates
            self._differ = self._differ or any(each.version != version for each, version in self._versions.items())
        return self._differ
