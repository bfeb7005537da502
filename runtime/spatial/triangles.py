"""A mesh's triangles with their BVH, and the one test of a ray against a triangle."""

from functools import cached_property
from math import inf
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from greenroom.assets.mesh import Mesh
from greenroom.core.kernel import helper, kernel
from greenroom.scene.columns import Floats
from greenroom.scene.values import Vec3

from .bvh import BVH, box_of_ray
from .vectors import cross, dot, minus, vector_at

MARGIN = 1e-4
"""Metres by which each triangle's box is widened."""
_EDGE = 1e-9
"""Barycentric tolerance, so that a ray cannot slip between adjacent triangles."""
_SCANS_BEFORE_INDEXING = 16
_FEW_TRIANGLES = 20_000


@helper
def ray_triangle(origin: Vec3, motion: Vec3, a: Vec3, b: Vec3, c: Vec3) -> float:
    """Möller and Trumbore's test, from either side: how many `motion`s away the triangle is, or inf."""
    ab, ac, offset = minus(b, a), minus(c, a), minus(origin, a)
    normal = cross(ab, ac)
    facing = -dot(motion, normal)
    if not facing * facing > 1e-24 * dot(normal, normal) * dot(motion, motion):
        return inf
    across = cross(offset, motion)
    u, v, time = dot(ac, across) / facing, -dot(ab, across) / facing, dot(offset, normal) / facing
    if u < -_EDGE or v < -_EDGE or u + v > 1.0 + _EDGE or not time * abs(time) * dot(motion, motion) >= -_EDGE * _EDGE:
        return inf
    return max(time, 0.0)


@kernel("Tuple((f8, i8))(f8[::1], f8[::1])")
def _nearest_triangle(ray: Any, corners: Any) -> tuple[float, int]:
    nearest, found, origin, motion = inf, -1, vector_at(ray, 0), vector_at(ray, 3)
    for at in range(0, len(corners), 9):
        time = ray_triangle(
            origin, motion, vector_at(corners, at), vector_at(corners, at + 3), vector_at(corners, at + 6)
        )
        if time < nearest:
            nearest, found = time, at // 9
    return nearest, found


def raycast(origin: Floats, motion: Floats, corners: Floats) -> tuple[float, Floats] | None:
    """How many `motion`s away the nearest of (N, 3, 3) triangles is, and its normal, of any length."""
    flat = np.ascontiguousarray(corners, np.float64).ravel()
    time, found = _nearest_triangle(len(corners), np.concatenate([origin, motion], dtype=np.float64), flat)
    if found < 0:
        return None
    a, b, c = map(tuple, corners[found].tolist())
    return time, np.array(cross(minus(b, a), minus(c, a)))


class TriangleSet:
    """A mesh's triangles in local space and rest pose, shared by picking and by every collider of that mesh."""

    def __init__(self, mesh: Mesh) -> None:
        parts = [each.positions[each.indices] for each in mesh.primitives if each.mode == "triangles"]
        self.corners: Floats = np.concatenate([np.zeros((0, 3)), *parts], dtype=np.float64).reshape(-1, 3, 3)
        self._bounds = mesh.bounds
        self._scans = 0

    @cached_property
    def boxes(self) -> Floats:
        a, b, c = self.corners.transpose(1, 0, 2)
        return np.hstack([np.minimum(np.minimum(a, b), c) - MARGIN, np.maximum(np.maximum(a, b), c) + MARGIN])

    @cached_property
    def bvh(self) -> BVH:
        a, b, c = self.corners.transpose(1, 0, 2)
        return BVH(self.boxes, np.flatnonzero(np.cross(b - a, c - a).any(axis=1)))

    def near(self, query: Floats, ray: Floats) -> Floats:
        """The triangles whose boxes meet a (1, 6) box and, if it is not empty, a ray."""
        return self.corners[np.sort(self.bvh.search(query, self.boxes, ray)[1])]

    def raycast(self, origin: Floats, direction: Floats) -> tuple[float, Floats] | None:
        """The nearest hit. The first few casts on a large mesh scan it, since one click does not justify a BVH."""
        self._scans += 1
        if not len(self.corners) or (len(self.corners) > _FEW_TRIANGLES and self._scans <= _SCANS_BEFORE_INDEXING):
            return raycast(origin, direction, self.corners)
        reach = np.linalg.norm(np.abs(self._bounds - origin).max(axis=0)) + 1.0
        ray = np.concatenate([origin, direction * (reach / np.linalg.norm(direction))])
        return raycast(origin, direction, self.near(box_of_ray(ray), ray))


_sets: WeakKeyDictionary[Mesh, TriangleSet] = WeakKeyDictionary()


def triangles_of(mesh: Mesh) -> TriangleSet:
    if mesh not in _sets:
        _sets[mesh] = TriangleSet(mesh)
    return _sets[mesh]
