"""Scene statistics: object count, triangle count and bounds."""

from dataclasses import dataclass

import numpy as np
from pyglm import glm

from greenroom.assets.cache import Assets
from greenroom.core.errors import GreenroomError
from greenroom.scene import tree
from greenroom.scene.columns import Floats
from greenroom.scene.component import Component
from greenroom.scene.component_state import class_info, state_of
from greenroom.scene.graph import Graph
from greenroom.scene.internal import components_of, graph_of, row_of
from greenroom.scene.objects import GameObject

Corners = tuple[glm.dvec3, glm.dvec3]
_POINTS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Stats:
    objects: int
    """All but the root, active or not."""
    triangles: int
    """Of the meshes that are drawn, once for each object, and of landscapes at their full detail."""
    bounds: tuple[glm.dvec3, glm.dvec3] | None
    """The least and the greatest corner around their vertices; None if there are none."""


def measure(graph: Graph, assets: Assets) -> Stats:
    measured = [each for family in graph.tables.defining("measure") for each in graph.tables.of(family)]
    shown = [each for each in measured if each.enabled and each.object.active_in_hierarchy]
    return Stats(len(graph.objects) - 1, *_measured(graph, assets, shown))


def bounds_of(top: GameObject, assets: Assets) -> Corners | None:
    """The exact box around the shapes of an object and its descendants. Those that are switched off do not count."""
    graph, shown = graph_of(top), list[Component]()
    families, stack = set(graph.tables.defining("bounds")), [top]
    while stack:
        components = components_of(obj := stack.pop()).values()
        shown += [each for each in components if class_info(each).family in families and each.enabled]
        stack += [child for child in tree.children(obj) if child.active]
    return _measured(graph, assets, shown)[1]


def _measured(graph: Graph, assets: Assets, components: list[Component]) -> tuple[int, Corners | None]:
    graph.transforms.propagate()
    triangles, corners = 0, []
    shared: dict[int, tuple[Floats, list[int]]] = {}
    """Local points by their id, with the rows of the objects that have them."""
    for component in components:
        try:
            count, points, in_world = state_of(component).measure(assets)
        except GreenroomError:
            continue
        triangles += count
        if len(points) and in_world:
            corners += [points.min(axis=0), points.max(axis=0)]
        elif len(points):
            shared.setdefault(id(points), (points, []))[1].append(row_of(component.object))
    for points, rows in shared.values():
        step = _POINTS_AT_ONCE // len(points) + 1
        for start in range(0, len(rows), step):
            world = graph.transforms.columns.world[rows[start : start + step]]
            turned = world[:, :, :3] @ points.T
            corners += [
                (turned.min(axis=2) + world[:, :, 3]).min(axis=0),
                (turned.max(axis=2) + world[:, :, 3]).max(axis=0),
            ]
    if not corners:
        return triangles, None
    bounds = glm.dvec3(*np.min(corners, axis=0).tolist()), glm.dvec3(*np.max(corners, axis=0).tolist())
    return triangles, bounds
