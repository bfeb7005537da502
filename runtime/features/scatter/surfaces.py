"""Casting a brush's parallel rays at the scene, all at once."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.assets.cache import Assets
from greenroom.assets.mesh import Mesh
from greenroom.components.generated_mesh import GeneratedMeshState
from greenroom.components.mesh_renderer import MeshRendererState
from greenroom.core.kernel import kernel
from greenroom.features.landscape.state import LandscapeState
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import ComponentState
from greenroom.spatial.index import Pieces, SpatialIndex
from greenroom.spatial.rays import Ray, unit
from greenroom.spatial.triangles import ray_triangle, triangles_of
from greenroom.spatial.vectors import vector_at

from .grounds import Ground
from .turns import moved

_RAYS_AT_ONCE = 4096
_SLACK = 1e-6


@dataclass
class Hits:
    distances: Floats
    """inf for a miss."""
    normals: Floats
    """Out of the front of the surface, whichever side the ray came from."""
    pieces: NDArray[np.intp]


def cast(index: SpatialIndex, assets: Assets, pieces: Pieces, origins: Floats, way: Floats, length: float) -> Hits:
    """The nearest hit of each ray, within `length` along the unit vector `way`."""
    hits = Hits(np.full(len(origins), np.inf), np.zeros_like(origins), np.full(len(origins), -1))
    low, high = np.minimum(origins, origins + way * length), np.maximum(origins, origins + way * length)
    order = low[:, 0].argsort()
    lefts, width = low[order, 0], abs(way[0]) * length
    for number, (least, most) in enumerate(pieces.boxes + np.array([[-_SLACK], [_SLACK]])):
        state, world = index.piece(pieces, number)
        if type(state).raycast is ComponentState.raycast:
            continue
        near = order[lefts.searchsorted(least[0] - width) : lefts.searchsorted(most[0], "right")]
        near = near[((low[near] <= most) & (high[near] >= least)).all(axis=1)]
        if len(near) and abs(np.linalg.det(world[:, :3])) > 1e-200:
            distances, normals = _cast_at(state, assets, world, origins[near], way, length)
            near = near[nearer := (distances >= 0) & (distances <= length) & (distances < hits.distances[near])]
            hits.distances[near], hits.normals[near], hits.pieces[near] = distances[nearer], normals[nearer], number
    return hits


def _cast_at(
    state: ComponentState[Any], assets: Assets, world: Floats, origins: Floats, way: Floats, length: float
) -> tuple[Floats, Floats]:
    distances, normals = np.full(len(origins), np.inf), np.zeros_like(origins)
    ground = Ground.of(state.component, np.eye(4)) if isinstance(state, LandscapeState) else None
    if ground and abs(ground.up @ way) > 1 - 1e-12:
        which, spots, facing = ground.under(origins)
        distances[which], normals[which] = (spots - origins[which]) @ way, facing
        return distances, normals
    inverse = np.linalg.inv(np.vstack([world, (0, 0, 0, 1)]))
    origins, way = moved(inverse, origins), inverse[:3, :3] @ way
    if (mesh := _mesh_of(state, assets)) is not None:
        for start in range(0, len(origins), _RAYS_AT_ONCE):
            some = slice(start, start + _RAYS_AT_ONCE)
            distances[some], normals[some] = _cast_at_mesh(mesh, origins[some], way, length)
    else:
        for number, origin in enumerate(origins):
            if hit := state.raycast(assets, Ray(origin, way)):
                distances[number], normals[number] = hit
    return distances, unit(normals @ inverse[:3, :3])


def _mesh_of(state: ComponentState[Any], assets: Assets) -> Mesh | None:
    if isinstance(state, MeshRendererState):
        return mesh if (mesh := assets.mesh(state.stored("mesh"))).inverse_binds is None else Mesh(())
    return state.mesh if isinstance(state, GeneratedMeshState) else None


def _cast_at_mesh(mesh: Mesh, origins: Floats, way: Floats, length: float) -> tuple[Floats, Floats]:
    triangles, distances, nearest = triangles_of(mesh), np.full(len(origins), np.inf), np.zeros(len(origins), np.int64)
    if not len(triangles.corners):
        return distances, np.zeros_like(origins)
    ends = origins + way * length
    queries = np.hstack([np.minimum(origins, ends), np.maximum(origins, ends)])
    rays, found = triangles.bvh.search(queries, triangles.boxes)
    _nearest(len(rays), rays, found, origins.ravel(), way, triangles.corners.ravel(), distances, nearest)
    a, b, c = triangles.corners[nearest].transpose(1, 0, 2)
    return distances, np.cross(b - a, c - a)


@kernel("void(i8[::1], i8[::1], f8[::1], f8[::1], f8[::1], f8[::1], i8[::1])")
def _nearest(rays: Any, found: Any, origins: Any, way: Any, corners: Any, distances: Any, nearest: Any) -> None:
    for pair in range(len(rays)):
        ray, at = rays[pair], found[pair] * 9
        a, b, c = vector_at(corners, at), vector_at(corners, at + 3), vector_at(corners, at + 6)
        distance = ray_triangle(vector_at(origins, ray * 3), vector_at(way, 0), a, b, c)
        if distance < distances[ray]:
            distances[ray], nearest[ray] = distance, found[pair]
