"""Line of sight. It is a physics ray, but keeps the triangles of landscapes and Scatters, which are slow to make."""

from __future__ import annotations

from itertools import pairwise, product
from math import floor, hypot
from typing import TYPE_CHECKING, Any

import numpy as np

from greenroom.core.kernel import kernel
from greenroom.features.physics import raycasting
from greenroom.features.physics.mesh_pool import NOT_A_MESH
from greenroom.features.physics.queries import PhysicsQueries
from greenroom.scene.columns import Floats
from greenroom.scene.internal import of_family
from greenroom.scene.objects import GameObject
from greenroom.scene.values import Vec3
from greenroom.spatial.triangles import ray_triangle
from greenroom.spatial.vectors import vector_at

from .nav_agent import NavAgent
from .tiles import Meshes

if TYPE_CHECKING:
    from greenroom.simulation.loop import Simulation

_CELL, _MOST_CELLS = 8.0, 4096


@kernel("b1(f8[::1], f8[::1])")
def meets_any(ray: Any, corners: Any) -> bool:
    origin, motion = vector_at(ray, 0), vector_at(ray, 3)
    for at in range(0, len(corners), 9):
        a, b, c = vector_at(corners, at), vector_at(corners, at + 3), vector_at(corners, at + 6)
        if 0.0 <= ray_triangle(origin, motion, a, b, c) <= 1.0:
            return True
    return False


class _ShapeRays(PhysicsQueries):
    """Rays that only note which Surfaces' boxes they reach."""

    surfaces: list[int]

    def _settled(
        self, found: list[list[float]], is_2d: bool, ignored: list[GameObject], first_only: bool
    ) -> list[list[float]] | None:
        space, proxies = self._space, [int(hit[raycasting.PROXY]) for hit in found]
        self.surfaces = [each for each in proxies if space.pieced[each] and space.mesh_starts[each] == NOT_A_MESH]
        others = [hit for hit, proxy in zip(found, proxies, strict=True) if proxy not in self.surfaces]
        return super()._settled(others, is_2d, ignored, first_only)


class Sight:
    """A `Simulation.helper`. It sees Surfaces as of the last `Meshes.refresh`."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation, self._level = simulation, simulation.helper(Meshes).level
        self._version = -1
        self._triangles: dict[tuple[int, int, int], Floats] = {}

    def is_clear(self, eyes: Vec3, point: Vec3, target: GameObject) -> bool:
        """Whether no solid collider is between two points, other than the target's and those of agents."""
        way = point[0] - eyes[0], point[1] - eyes[1], point[2] - eyes[2]
        if not (length := hypot(*way)):
            return True
        rays = _ShapeRays(self._simulation)
        rays.surfaces = []
        if any(
            _hides(hit.object, target) for hit in rays.cast(eyes, way, length, {"solid_only": True}, first_only=False)
        ):
            return False
        if self._version != self._level.surfaces_version or len(self._triangles) > _MOST_CELLS:
            self._version, self._triangles = self._level.surfaces_version, {}
        ray, colliders = np.array([*eyes, *way]), self._level.space.colliders
        for proxy in rays.surfaces:
            for x, z in _cells_along(eyes, way) if _hides(colliders[proxy].object, target) else ():
                if meets_any(len(corners := self._triangles_in(proxy, x, z)) // 9, ray, corners):
                    return False
        return True

    def _triangles_in(self, proxy: int, x: int, z: int) -> Floats:
        if (corners := self._triangles.get((proxy, x, z))) is None:
            space = self._level.space
            box = space.boxes[proxy].copy()
            box[[0, 2, 3, 5]] = np.array([x, z, x + 1, z + 1]) * _CELL
            corners = np.ascontiguousarray(space.placed(proxy).triangles(box)).ravel()
            if self._level.has(proxy):
                self._triangles[proxy, x, z] = corners
        return corners


def _cells_along(start: Vec3, way: Vec3) -> dict[tuple[int, int], None]:
    parts = int(max(abs(way[0]), abs(way[2])) / _CELL) + 1
    cells = [[floor((start[axis] + way[axis] * part / parts) / _CELL) for axis in (0, 2)] for part in range(parts + 1)]
    return dict.fromkeys(cell for (x, z), (to_x, to_z) in pairwise(cells) for cell in product((x, to_x), (z, to_z)))


def _hides(obj: GameObject | None, target: GameObject) -> bool:
    while obj is not None and obj is not target and of_family(obj, NavAgent) is None:
        obj = obj.parent
    return obj is None
