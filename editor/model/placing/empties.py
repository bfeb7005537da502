"""Finding the objects that show nothing, so that the viewport can mark them."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from greenroom.assets.file_kinds import is_foreign
from greenroom.core.kernel import kernel
from greenroom.scene.columns import Rows
from greenroom.scene.component import Component
from greenroom.scene.graph import Graph
from greenroom.scene.internal import graph_of, origin_of, row_of
from greenroom.scene.objects import GameObject
from greenroom.scene.records import INSTANCE_ROOT


@kernel("void(u4[::1], u1[::1])")
def _hand_up(parent: Any, flags: Any) -> None:
    for row in range(len(flags) - 1, 0, -1):
        if flags[row]:
            flags[parent[row]] = 1


def empty_rows(graph: Graph, marked: Iterable[type[Component]]) -> Rows:
    """The rows of the active objects that have no shape, and no component of `marked`, on or below them."""
    graph.transforms.propagate()
    tables, columns, count = graph.tables, graph.transforms.columns, len(graph.transforms.owners)
    shows = np.zeros(count, np.uint8)
    for family in {*marked, *tables.defining("bounds"), *tables.defining("extent")}:
        shows[tables.of(family).rows] = 1
    shows[row_of(graph.root)] = 1
    _hand_up(count, columns.parent, shows)
    return np.flatnonzero((shows == 0) & (columns.active_in_hierarchy[:count] > 0)).astype(np.int32)


def is_model_node(obj: GameObject) -> bool:
    """Whether the object is a part of a model, such as a bone, however many prefabs lie around that model."""
    origin = origin_of(obj)
    instance = graph_of(obj).instances.get(origin[0]) if origin else None
    while instance and origin and origin[1] != INSTANCE_ROOT and (record := instance.originals.get(origin[1])):
        if is_foreign(instance.path):
            return True
        origin = record.origin
        instance = instance.originals.get(origin[0], instance.originals[INSTANCE_ROOT]).instance if origin else None
    return False
