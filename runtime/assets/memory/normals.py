"""Smooth normals, quickly enough to compute them again in every frame."""

from math import sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.core.kernel import kernel

from ..mesh import Attribute
from .arrays import frozen


@kernel("void(f8[::1], u4[::1], f8[::1], f4[::1])")
def _sum_and_normalize(points: Any, indices: Any, sums: Any, normals: Any) -> None:
    for at in range(0, len(indices), 3):
        a, b, c = indices[at] * 3, indices[at + 1] * 3, indices[at + 2] * 3
        ux, uy, uz = points[b] - points[a], points[b + 1] - points[a + 1], points[b + 2] - points[a + 2]
        vx, vy, vz = points[c] - points[a], points[c + 1] - points[a + 1], points[c + 2] - points[a + 2]
        x, y, z = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
        for corner in (a, b, c):
            sums[corner] += x
            sums[corner + 1] += y
            sums[corner + 2] += z
    for at in range(0, len(sums), 3):
        x, y, z = sums[at], sums[at + 1], sums[at + 2]
        length = sqrt(x * x + y * y + z * z)
        if length == 0.0:
            y = length = 1.0
        normals[at], normals[at + 1], normals[at + 2] = x / length, y / length, z / length


def smooth_normals(positions: Attribute, indices: NDArray[np.uint32]) -> Attribute:
    """The mean of the normals of the triangles around each vertex, weighted by their areas. Up where there are none."""
    points, normals = positions.astype(np.float64).reshape(-1), np.empty(positions.shape, np.float32)
    # A kernel takes only writable arrays.
    _sum_and_normalize(len(indices) // 3, points, indices.astype(np.uint32), np.zeros(len(points)), normals.reshape(-1))
    return frozen(normals)
