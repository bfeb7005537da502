"""The size of a scene."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from pyglm import glm

from .assets.cache import Assets
from .assets.mesh import Mesh
from .assets.posing import posed_points
from .components.landscape import Landscape
from .components.mesh_renderer import MeshRenderer
from .errors import GreenroomError
from .scene.graph import Graph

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
    graph.transforms.settle()
    by_mesh = defaultdict(list)
    for renderer in graph.tables.of(MeshRenderer):
        if renderer.enabled and renderer.mesh and renderer.object.active_in_hierarchy:
            by_mesh[renderer.mesh].append(renderer)
    triangles, corners = 0, []
    for reference, users in by_mesh.items():
        try:
            mesh = assets.mesh(reference)
        except GreenroomError:
            continue
        triangles += mesh.triangle_count * len(users)
        rows = []
        for renderer in users:
            if (mesh.inverse_binds is not None or renderer._stored("morph_weights")) and len(mesh.points):
                points = _bent_points(graph, mesh, renderer)
                corners += [points.min(axis=0), points.max(axis=0)]
            else:
                rows.append(renderer.object._row)
        step = _POINTS_AT_ONCE // (len(mesh.points) + 1) + 1
        for start in range(0, len(rows) if len(mesh.points) else 0, step):
            world = graph.transforms.columns.world[rows[start : start + step]]
            turned = world[:, :, :3] @ mesh.points.T
            corners += [
                (turned.min(axis=2) + world[:, :, 3]).min(axis=0),
                (turned.max(axis=2) + world[:, :, 3]).max(axis=0),
            ]
    for landscape in graph.tables.of(Landscape):
        if landscape.enabled and landscape.object.active_in_hierarchy:
            triangles += 2 * (landscape.resolution - 1) ** 2
            corners += list(landscape._relief.bounds_under(landscape._world))
    if not corners:
        return Stats(len(graph.objects) - 1, triangles, None)
    bounds = glm.dvec3(*np.min(corners, axis=0).tolist()), glm.dvec3(*np.max(corners, axis=0).tolist())
    return Stats(len(graph.objects) - 1, triangles, bounds)


def _bent_points(graph: Graph, mesh: Mesh, renderer: MeshRenderer) -> NDArray[np.float64]:
    """The vertices of a skinned or morphed mesh. Where a joint is missing, its vertices follow the object."""
    worlds = graph.transforms.columns.world
    own, joints = worlds[renderer.object._row], None
    if mesh.inverse_binds is not None:
        joints = own @ np.linalg.pinv(mesh.inverse_binds)
        for index, joint in enumerate(renderer.joints[: len(joints)]):
            if joint is not None:
                joints[index] = worlds[joint._row]
    return posed_points(mesh, own, renderer._stored("morph_weights"), joints)
