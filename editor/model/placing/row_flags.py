"""Which transform rows are hidden, locked and selected."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.core.kernel import kernel
from greenroom.scene.columns import Rows
from greenroom.scene.graph import Graph
from greenroom.scene.internal import row_of
from greenroom.scene.objects import GameObject
from greenroom.scene.registry import BUILT_IN

from ..document import Document

Mask = NDArray[np.bool_]
"""One flag per transform row."""


@kernel("void(u4[::1], i4[::1])")
def _hand_down(parent: Any, labels: Any) -> None:
    for row in range(1, len(labels)):
        if labels[parent[row]]:
            labels[row] = labels[parent[row]]


def rows_of(objects: Iterable[GameObject]) -> Rows:
    """The objects' transform rows. Propagate transforms first, since that may reorder the rows."""
    return np.array([row_of(obj) for obj in objects], np.int32)


def labels_below(graph: Graph, tops: Rows) -> Rows:
    """For each row, 1 + the index in `tops` of its highest ancestor there, itself included, or 0 if it has none."""
    labels = np.zeros(len(graph.transforms.owners), np.int32)
    if len(tops):
        labels[tops] = np.arange(1, len(tops) + 1)
        _hand_down(len(labels), graph.transforms.columns.parent, labels)
    return labels


class RowFlags:
    """Per-row masks that cover whole subtrees. A mask is the same array object for as long as it is valid."""

    hidden: Mask
    locked: Mask
    selected: Mask
    movable: list[GameObject]
    """The topmost selected objects that are not locked, in selection order."""

    def __init__(self, document: Document, lights: Sequence[str] = ()) -> None:
        """`lights` names the components whose objects are not hidden by isolation, so that the view stays lit."""
        self._document, self._lights = document, lights
        self._layout: object = None
        self._sets: tuple[set[int], ...] = ()
        self._selection = -1
        self.version = 0
        self.refresh()

    def refresh(self) -> None:
        document, graph = self._document, self._document.graph
        graph.transforms.propagate()
        layout, sets = (
            (graph.structure_version, graph.transforms.layout_version),
            (document.hidden, document.isolated, document.locked),
        )
        if layout != self._layout or sets != self._sets:
            self._layout, self._sets, self._selection = layout, tuple(map(set, sets)), -1
            self.hidden, self.locked = self._below(document.hidden), self._below(document.locked)
            if document.isolated and (isolated := self._below(document.isolated)).any():
                for name in self._lights:
                    isolated[graph.tables.of(BUILT_IN[name]).rows] = True
                self.hidden |= ~isolated
        if self._selection != document.selection.version:
            self._selection, objects = document.selection.version, document.selection.objects
            rows = rows_of(objects)
            labels = labels_below(graph, rows)
            self.selected = labels > 0
            free_tops = (labels[rows] == np.arange(1, len(rows) + 1)) & ~self.locked[rows]
            self.movable = objects if free_tops.all() else [objects[at] for at in np.flatnonzero(free_tops).tolist()]
            self.version += 1

    def _below(self, ids: set[int]) -> Mask:
        graph = self._document.graph
        if not ids:
            return np.zeros(len(graph.transforms.owners), np.bool_)
        return labels_below(graph, rows_of(filter(None, map(graph.objects.get, ids)))) > 0
