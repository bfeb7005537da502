"""The selected objects."""

from collections.abc import Iterable

from greenroom.scene.graph import Graph
from greenroom.scene.objects import GameObject


class Selection:
    """Object ids in selection order. A destroyed object is skipped until an undo restores it."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.ids: dict[int, None] = {}
        """Read only."""
        self.version = 0
        """Changes when the selection is assigned."""
        self._cached_for = (-1, -1)
        self._objects: list[GameObject] = []
        self._tops: list[GameObject] | None = None

    def __contains__(self, obj: GameObject) -> bool:
        return obj.id in self.ids

    def __len__(self) -> int:
        return len(self.objects)

    @property
    def objects(self) -> list[GameObject]:
        """The selected objects. The list is cached until it changes, so do not modify it."""
        if self._cached_for != (key := (self.version, self._graph.structure_version)):
            found = map(self._graph.objects.get, self.ids)
            self._cached_for, self._objects, self._tops = key, [obj for obj in found if obj is not None], None
        return self._objects

    @property
    def active(self) -> GameObject | None:
        """The object selected last."""
        return self.objects[-1] if self.objects else None

    @property
    def tops(self) -> list[GameObject]:
        """The selected objects that have no selected ancestor."""
        objects = self.objects
        if self._tops is None:
            self._tops = topmost(objects)
        return self._tops

    def set(self, objects: Iterable[GameObject]) -> None:
        self.set_ids([obj.id for obj in objects])

    def set_ids(self, ids: Iterable[int]) -> None:
        self.ids = dict.fromkeys(ids)
        self.version += 1

    def add(self, objects: Iterable[GameObject]) -> None:
        self.ids.update(dict.fromkeys([obj.id for obj in objects]))
        self.version += 1

    def remove(self, objects: Iterable[GameObject]) -> None:
        for obj in objects:
            self.ids.pop(obj.id, None)
        self.version += 1

    def toggle(self, obj: GameObject) -> None:
        (self.remove if obj in self else self.add)([obj])


def topmost(objects: list[GameObject]) -> list[GameObject]:
    """The objects that have no ancestor in the list. Each ancestor is visited once, however deep the tree."""
    covered: dict[GameObject | None, bool] = dict.fromkeys(objects, True)
    covered[None] = False
    tops = []
    for obj in objects:
        above = obj.parent
        if above not in covered:
            trail = []
            while above is not None and above not in covered:
                trail.append(above)
                above = above.parent
            covered.update(dict.fromkeys(trail, covered[above]))
        if not covered[above]:
            tops.append(obj)
    return tops
