"""Rapier's triangle meshes, made so that bodies slide over their inner edges."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.scene.columns import Floats

from .world import rp

_FLAT, _SHARP = 0.9998, 0.97
"""The cosines of the angles between two faces at which their edge counts as flat, and as sharp."""
_SLIVER = 0.005
"""Metres."""


def triangle_mesh(corners: Floats, *, is_two_sided: bool) -> tuple[Any, Any] | None:
    """A shape and its pose, from (N, 3, 3) corners. Its open rim joins smoothly with whatever lies next to it."""
    a, b, c = corners.transpose(1, 0, 2)
    if not len(corners := corners[np.cross(b - a, c - a).any(axis=1)]):
        return None
    centre = (corners.min(axis=(0, 1)) + corners.max(axis=(0, 1))) / 2
    points, flags = _with_slivers(corners - centre).reshape(-1, 3).astype(np.float32) + np.float32(0), rp.TriMeshFlags
    wanted = flags.FIX_INTERNAL_EDGES_TWO_SIDED if is_two_sided else flags.FIX_INTERNAL_EDGES
    indices = np.arange(len(points), dtype=np.uint32).reshape(-1, 3)
    return rp.SharedShape.trimesh(points, indices, wanted), rp.Isometry3.from_translation(*centre)


def backing_of(shape: Any) -> Any:
    """A triangle mesh again with no edge smoothed, for hulls to rest on. None for any other shape.

    Against a smoothed mesh Rapier tests only four corners of one face of a hull, so an uneven hull sinks through.
    """
    if (mesh := shape.as_trimesh()) is None:
        return None
    return rp.SharedShape.trimesh(np.asarray(mesh.vertices, np.float32), np.asarray(mesh.indices, np.uint32))


def _bends(corners: Floats) -> Floats:
    """For each triangle's three edges, the cosine between it and the triangle beyond. 1 if there is none."""
    points = (corners.reshape(-1, 3).astype(np.float32) + np.float32(0)).view("V12").ravel()
    starts = np.unique(points, return_inverse=True)[1].reshape(-1, 3)
    ends = np.roll(starts, -1, axis=1)
    edges = (np.minimum(starts, ends) * len(points) + np.maximum(starts, ends)).ravel()
    order = edges.argsort(kind="stable")
    shared = np.flatnonzero(edges[order[1:]] == edges[order[:-1]])
    one, other = order[shared], order[shared + 1]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-300)
    bends = np.ones(len(edges))
    bends[one] = bends[other] = (normals[one // 3] * normals[other // 3]).sum(axis=1)
    return bends.reshape(-1, 3)


def _with_slivers(corners: Floats) -> Floats:
    """Give each sharp edge of a flat area a sliver of its own.

    Rapier lets a triangle with one sharp edge push sideways at its other edges too, which trips what slides over them.
    """
    bends = _bends(corners)
    sharp: NDArray[np.bool_] = (bends < _SHARP) & (bends > _FLAT).any(axis=1, keepdims=True)
    done = [corners[~sharp.any(axis=1)]]
    corners, sharp = corners[sharp.any(axis=1)], sharp[sharp.any(axis=1)]
    for _ in range(2):
        order = (sharp.argmax(axis=1)[:, None] + np.arange(3)) % 3
        corners, sharp = np.take_along_axis(corners, order[..., None], axis=1), np.take_along_axis(sharp, order, axis=1)
        a, b, c = corners.transpose(1, 0, 2)
        heights = np.linalg.norm(np.cross(b - a, c - a), axis=1) / np.linalg.norm(b - a, axis=1)
        is_cut = sharp[:, 0] & (heights > 20 * _SLIVER)
        done.append(corners[~is_cut])
        a, b, c, sharp = a[is_cut], b[is_cut], c[is_cut], sharp[is_cut]
        tip = (a + b) / 2 + (c - (a + b) / 2) * (_SLIVER / heights[is_cut, None])
        done.append(np.stack([a, b, tip], axis=1))
        corners = np.concatenate([np.stack([b, c, tip], axis=1), np.stack([c, a, tip], axis=1)])
        sharp = np.concatenate([sharp[:, 1], sharp[:, 2]])[:, None] & np.array([True, False, False])
    return np.concatenate([*done, corners])
