"""Builds `convex` shape rows from colliders and from polygon corners."""

from math import inf, sqrt
from typing import Any

import numpy as np

from greenroom.core.kernel import kernel
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of

from .collider import Collider
from .convex import AXES, BOX, EXTENT, IS_2D, KIND, RADIUS, ROUND, TRIANGLE, WIDTH
from .hulls import Hull

OFF = -1
"""The shape kind of a disabled collider."""
SKIN = 1e-4
"""Skin width in metres. A Body is shrunk by it and kept that far clear, so it rests flush and snags on no seam."""
FORM = 13
"""A form is a shape in its object's space: centre, half size, radius, kind, whether it is 2D, and `NO_MESH`.

For a mesh, `NO_MESH` is replaced by 1 and the offset of its triangles, and the shape is its bounding box.
"""
NO_MESH = (0.0,) * 4
NO_FORM = (*(0.0,) * 7, OFF, 0.0, *NO_MESH)
_NO_AXES = np.zeros((3, 3))


def form_of(collider: Collider) -> tuple[float, ...]:
    """The form of a Collider2D, or of a Collider3D, that needs no hull and no triangles."""
    stored, is_2d = state_of(collider).stored, state_of(collider).is_2d
    shape, center = stored("shape"), (*stored("center"), 0.0)[:3]
    if shape in ("box", "rectangle"):
        x, y, z = (*stored("size"), 0.0)[:3]
        return *center, x / 2, y / 2, z / 2, 0.0, BOX, is_2d, *NO_MESH
    return (
        *center,
        0.0,
        stored("height") / 2 if shape == "capsule" else -1.0,
        0.0,
        stored("radius"),
        ROUND,
        is_2d,
        *NO_MESH,
    )


@kernel("void(i8[::1], i4[::1], f8[::1], u1[::1], f8[::1], f8[::1], f8[::1], f8[::1])")
def place(
    proxies: Any, rows: Any, world: Any, active_in_hierarchy: Any, forms: Any, shapes: Any, boxes: Any, matrices: Any
) -> None:
    """Transform local shapes to world space and compute their axis-aligned boxes. A disabled one gets an empty box."""
    for item in range(len(proxies)):
        proxy, matrix = proxies[item], rows[item] * 12
        form, shape, box = proxy * FORM, proxy * WIDTH, proxy * 6
        kind, is_2d = forms[form + 7] if active_in_hierarchy[rows[item]] else OFF, forms[form + 8]
        x, y, z, radius = forms[form + 3], forms[form + 4], forms[form + 5], forms[form + 6]
        dimensions = 2 if is_2d else 3
        for at in range(0, 12 if forms[form + 9] else 0, 4):
            a, b, c = world[matrix + at], world[matrix + at + 1], world[matrix + at + 2]
            shift = a * forms[form + 10] + b * forms[form + 11] + c * forms[form + 12] + world[matrix + at + 3]
            to = proxy * 12 + at
            matrices[to], matrices[to + 1], matrices[to + 2], matrices[to + 3] = a, b, c, shift
        if kind == ROUND:
            long_x = long_y = long_z = 0.0
            for at in range(matrix, matrix + dimensions * 4, 4):
                long_x += world[at] * world[at]
                long_y += world[at + 1] * world[at + 1]
                long_z += 0.0 if is_2d else world[at + 2] * world[at + 2]
            radius *= sqrt(max(long_x, long_z, long_y if y < 0.0 else 0.0))
            y = max(y - radius / sqrt(long_y), 0.0) if y > 0.0 and long_y > 0.0 else 0.0
        shapes[shape + RADIUS], shapes[shape + KIND], shapes[shape + IS_2D] = radius, kind, is_2d
        for axis in range(3):
            at = matrix + axis * 4
            a = b = c = centre = extent = 0.0
            if axis < dimensions:
                a, b, c = world[at], world[at + 1], world[at + 2]
                centre = a * forms[form] + b * forms[form + 1] + c * forms[form + 2] + world[at + 3]
                a, b, c = a * x, b * y, c * z
                extent = abs(a) + abs(b) + abs(c) + radius
            shapes[shape + axis], shapes[shape + EXTENT + axis] = centre, extent
            shapes[shape + 3 + axis], shapes[shape + 6 + axis], shapes[shape + 9 + axis] = a, b, c
            if kind == OFF or not abs(centre) + extent < inf:
                centre, extent = 0.0, -inf
            boxes[box + axis], boxes[box + 3 + axis] = centre - extent - SKIN, centre + extent + SKIN


def hull_form(collider: Collider, hull: Hull, kind: int) -> tuple[float, ...]:
    """The form of a convex, cylinder or polygon collider: the box around it, with the kind that names its hull."""
    stored, half = state_of(collider).stored, hull.half
    if stored("shape") == "cylinder":
        half = np.array([stored("radius"), stored("height") / 2, stored("radius")])
    return *(hull.middle + (*stored("center"), 0.0)[:3]), *half, 0.0, kind, state_of(collider).is_2d, *NO_MESH


def swollen(centre: Any, axes: Any, radius: float, is_2d: bool) -> Floats:
    """One shape: a centre plus or minus three half axes, and a radius."""
    shape = np.zeros((1, WIDTH))
    shape[0, :AXES], shape[0, AXES:RADIUS] = centre, np.ravel(axes)
    shape[0, RADIUS:EXTENT] = radius, BOX, is_2d
    shape[0, EXTENT:] = np.abs(axes).sum(axis=0) + radius
    return shape


def ball(centre: Any, radius: float, is_2d: bool) -> Floats:
    """One sphere or circle. With a radius of 0, that is a point."""
    return swollen(centre, _NO_AXES, radius, is_2d)


def from_corners(corners: Floats) -> Floats:
    """Shapes from (N, 3, 3) triangles, or from (N, corners, 2) convex polygons, which may repeat their last corner."""
    count, sides, dimensions = corners.shape
    if sides in (4, 6):
        sums = corners[:, : sides // 2] + corners[:, sides // 2 :]
        symmetric = np.abs(sums - sums[:, :1]).max(axis=(1, 2), initial=0) < 1e-7
        if symmetric.any() and not symmetric.all():
            return np.concatenate([from_corners(corners[symmetric]), from_corners(corners[~symmetric])])
    if sides != 3 and not (sides in (4, 6) and symmetric.all()):
        fan = [(0, corner, corner + 1) for corner in range(1, sides - 1)]
        triangles = corners[:, fan].reshape(-1, 3, dimensions)
        return from_corners(triangles[(triangles[:, 1] != triangles[:, 2]).any(axis=1)])
    low, high = corners.min(axis=1), corners.max(axis=1)
    shapes, axes = np.zeros((count, WIDTH)), np.zeros((count, 3, 3))
    shapes[:, :dimensions] = centres = (low + high) / 2
    shapes[:, EXTENT : EXTENT + dimensions] = (high - low) / 2
    if sides == 3:
        axes[:, :, :dimensions] = corners - centres[:, None]
    else:
        axes[:, : sides // 2, :dimensions] = np.diff(corners[:, : sides // 2 + 1], axis=1) / 2
    shapes[:, AXES:RADIUS] = axes.reshape(count, 9)
    shapes[:, KIND], shapes[:, IS_2D] = TRIANGLE if sides == 3 else BOX, dimensions == 2
    return shapes


def boxes_around(shapes: Floats) -> Floats:
    """The shapes' axis-aligned boxes padded by SKIN, as (N, 6): minimum corner, then maximum."""
    centres, extents = shapes[:, :AXES], shapes[:, EXTENT:] + SKIN
    return np.concatenate([centres - extents, centres + extents], axis=1)
