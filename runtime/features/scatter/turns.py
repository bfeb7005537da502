"""Rotations of many copies at once, as (N, 4) quaternions in the order x, y, z, w."""

import numpy as np

from greenroom.scene.columns import Floats
from greenroom.spatial.rays import unit

UP = np.array([0.0, 1.0, 0.0])
INVERSE = np.array([-1.0, -1.0, -1.0, 1.0])


def about(axes: Floats, degrees: Floats) -> Floats:
    half = np.radians(degrees)[:, None] / 2
    return np.hstack([axes * np.sin(half), np.cos(half)])


def product(outer: Floats, inner: Floats) -> Floats:
    """The rotation `inner`, and then `outer`."""
    (a, b, c, d), (x, y, z, w) = outer.T, inner.T
    parts = d * x + a * w + b * z - c * y, d * y - a * z + b * w + c * x, d * z + a * y - b * x + c * w
    return np.stack([*parts, d * w - a * x - b * y - c * z], axis=-1)


def leaning(up: Floats, normals: Floats, shares: Floats | float) -> Floats:
    """The rotations that take `up` a share of the way to each normal."""
    axes = np.cross(up, normals)
    # Under a level ceiling, any level axis will do.
    axes = np.where(axes.any(axis=1, keepdims=True), axes, np.roll(up, 1, axis=-1))
    return about(unit(axes), np.degrees(np.arccos((normals * up).sum(axis=1).clip(-1, 1))) * shares)


def as_matrices(turns: Floats) -> Floats:
    x, y, z, w = turns.T
    rows = [
        *(0.5 - y * y - z * z, x * y - z * w, x * z + y * w),
        *(x * y + z * w, 0.5 - x * x - z * z, y * z - x * w),
        *(x * z - y * w, y * z + x * w, 0.5 - x * x - y * y),
    ]
    return np.asarray(np.stack(rows, axis=-1).reshape(-1, 3, 3) * 2)


def moved(matrix: Floats, points: Floats) -> Floats:
    return np.asarray(points @ matrix[:3, :3].T + matrix[:3, 3])
