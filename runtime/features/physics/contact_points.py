"""Where two colliders touch. Few scripts ask, so an event keeps the two shapes and works it out on demand."""

from typing import NamedTuple

import numpy as np

from greenroom.scene.columns import Floats
from greenroom.scene.values import Vec3
from greenroom.spatial.bounds import CUBE

from .convex import AXES, RADIUS
from .hulls import Hull

_LEVEL = 1e-4
"""Corners lie in one face or edge if their heights differ by less than this share of the shape's size."""


class Side(NamedTuple):
    shape: tuple[float, ...]
    hull: Hull | None
    is_convex: bool
    """If not, the shape is only the box around it."""

    def corners(self) -> Floats:
        unit = CUBE if self.hull is None else self.hull.in_unit_box(np.concatenate(self.hull.pieces))
        return np.asarray(unit @ np.reshape(self.shape[AXES:RADIUS], (3, 3)) + self.shape[:AXES])


def contact_point(first: Side, second: Side, normal: list[float], depth: float) -> Vec3:
    """The middle of what the two facing corners, edges or faces share. The normal is from second to first."""
    up, features, heights = np.array(normal), [], []
    for side, way in ((first, -up), (second, up)):
        corners = side.corners()
        if side.is_convex:
            reach = corners @ way
            corners = corners[reach >= reach.max() - _LEVEL * np.ptp(corners, axis=0).max()] + way * side.shape[RADIUS]
            heights.append((corners.mean(axis=0) - way * depth / 2) @ up)
        features.append(corners)
    smaller = min(features, key=lambda each: np.ptp(each, axis=0).max())
    runs = np.vstack([smaller - smaller[0], np.eye(3) * 1e-9])
    runs -= np.outer(runs @ up, up)
    lengths = np.linalg.norm(runs, axis=1)
    along = runs[lengths.argmax()] / lengths.max()
    axes = np.array([along, np.cross(up, along), up])
    one, other = (each @ axes.T for each in features)
    middle = (np.maximum(one.min(axis=0), other.min(axis=0)) + np.minimum(one.max(axis=0), other.max(axis=0))) / 2
    if heights:
        middle[2] = np.mean(heights)
    x, y, z = (middle @ axes + 0.0).tolist()
    return x, y, z
