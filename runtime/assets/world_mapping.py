"""Texture coordinates projected from a direction. mesh.vert does the same for `Primitive.projections`."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from .mesh import Attribute, Mesh, Primitive

Floats = NDArray[np.floating]
_LEVEL = 1e-3
"""The sine of the tilt below which a face is a floor or a ceiling."""


def projected_uvs(points: Floats, projections: Floats) -> Attribute:
    """u runs level and to the right as seen from outside, and v downhill. On a floor they run along X and Z."""
    repeats = np.linalg.norm(projections, axis=1, keepdims=True)
    normals = projections / np.maximum(repeats, 1e-30)
    across = normals[:, ::-1] * (1, 0, -1)
    tilt = np.linalg.norm(across, axis=1, keepdims=True)
    across = np.where(tilt > _LEVEL, across / np.maximum(tilt, _LEVEL), (1, 0, 0))
    uvs = np.column_stack([(points * each).sum(axis=1) for each in (across, np.cross(across, normals))])
    return np.asarray(uvs * repeats, np.float32)


def with_baked_uvs(mesh: Mesh, world: Floats) -> Mesh:
    """The mesh with its world mapping turned into ordinary texture coordinates, for a (3, 4) world matrix."""

    def baked(primitive: Primitive) -> Primitive:
        if (local := primitive.projections) is None:
            return primitive
        turned = local @ np.linalg.pinv(world[:, :3])
        turned *= (np.linalg.norm(local, axis=1) / np.maximum(np.linalg.norm(turned, axis=1), 1e-30))[:, None]
        points = primitive.positions @ world[:, :3].T + world[:, 3]
        return replace(primitive, uv0=projected_uvs(points, turned), projections=None)

    if all(each.projections is None for each in mesh.primitives):
        return mesh
    return Mesh(tuple(map(baked, mesh.primitives)), mesh.name)
