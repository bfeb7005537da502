"""The objects that the inspector stays on while the selection changes."""

from greenroom.scene.graph import Graph
from greenroom.scene.objects import GameObject

from .document import Document
from .selection import Selection


class InspectorLock:
    def __init__(self) -> None:
        self._held: tuple[Graph, Selection] | None = None

    @property
    def on(self) -> bool:
        return self._held is not None

    def lock(self, document: Document) -> None:
        self._hold(document.graph, [obj.id for obj in document.selection.objects])

    def unlock(self) -> None:
        self._held = None

    def objects(self, document: Document) -> list[GameObject]:
        """The locked objects that still exist, or the selected ones if there is no lock."""
        if self._held and self._held[0] is not document.graph:
            # Play has begun or ended. The same ids name the same objects in the other copy.
            self._hold(document.graph, list(self._held[1].ids))
        return (self._held[1] if self._held else document.selection).objects

    def _hold(self, graph: Graph, ids: list[int]) -> None:
        held = Selection(graph)
        held.set_ids(ids)
        self._held = (graph, held) if held.objects else None
