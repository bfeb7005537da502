"""Scene statistics: object count, triangle count and bounds."""

from dataclasses import dataclass

import numpy as np
from pyglm import glm

from greenroom.assets.cache import Assets
from greenroom.core.errors import GreenroomError
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.graph import Graph
from greenroom.scene.internal import row_of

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
    graph.transforms.propagate()
    triangles, corners = 0, []
    shared: dict[int, tuple[Floats, list[int]]] = {}
    """Local points by their id, with the rows of the objects that have them."""
    for component in [each for family in graph.tables.defining("measure") for each in graph.tables.of(family)]:
        if not (component.enabled and component.object.active_in_hierarchy):
            continue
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
        return Stats(len(graph.objects) - 1, triangles, None)
    bounds = glm.dvec3(*np.min(corners, axis=0).tolist()), glm.dvec3(*np.max(corners, axis=0).tolist())
    return Stats(len(graph.objects) - 1, triangles, bounds)
