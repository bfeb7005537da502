"""Skinning and morphing on the CPU: for exact bounds, and for merging a model into one mesh."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.core.errors import FormatError
from greenroom.scene.geometry import rotation_matrix, shear_matrix

from .limits import MAX_NUMBERS, hold
from .mesh import Mesh, Primitive
from .model import Model

Matrices = NDArray[np.float64]
"""(..., 3, 4), with the translation in the last column."""
_VERTEX_DATA = ("positions", "normals", "tangents", "uv0", "uv1", "colors")


def _morphed(primitive: Primitive, attribute: str, weights: Sequence[float]) -> NDArray[np.float64]:
    values: NDArray[np.float64] = getattr(primitive, attribute).astype(np.float64)
    for target, weight in zip(primitive.targets, weights, strict=False):
        if weight and (offsets := getattr(target, attribute)) is not None:
            values += np.float64(weight) * offsets
    return values


def _placing(mesh: Mesh, primitive: Primitive, world: Matrices, joints: Matrices | None) -> Matrices:
    """The skinning matrix of each vertex, or the world matrix if the mesh is not skinned."""
    if mesh.inverse_binds is None or joints is None or primitive.joints is None or primitive.weights is None:
        return world
    skin = joints @ mesh.inverse_binds
    blended = np.zeros((len(primitive.positions), 3, 4))
    for joint, weight in zip(primitive.joints.T, primitive.weights.T, strict=True):
        blended += skin[joint] * weight[:, None, None]
    return blended


def _turned(linear: NDArray[np.float64], vectors: NDArray[np.floating]) -> NDArray[np.float64]:
    return vectors @ linear.T if linear.ndim == 2 else np.einsum("nij,nj->ni", linear, vectors)


def posed_points(mesh: Mesh, world: Matrices, weights: Sequence[float], joints: Matrices | None) -> NDArray[np.float64]:
    """The world positions of the used vertices. `joints` has a world matrix for each joint of a skinned mesh."""
    points = [np.zeros((0, 3))]
    for primitive in mesh.primitives:
        matrix = _placing(mesh, primitive, world, joints)
        placed = _turned(matrix[..., :3], _morphed(primitive, "positions", weights)) + matrix[..., 3]
        points.append(placed[primitive.used])
    return np.concatenate(points)


def unit_vectors(vectors: NDArray[np.floating], fallback: Sequence[float]) -> NDArray[np.float32]:
    lengths = np.linalg.norm(vectors.astype(np.float64), axis=-1, keepdims=True)
    return np.where(lengths > 0, vectors / np.where(lengths > 0, lengths, 1), fallback).astype(np.float32)


def _baked(primitive: Primitive, matrix: Matrices, weights: Sequence[float]) -> Primitive:
    linear = matrix[..., :3]
    side = -1.0 if np.mean(np.linalg.det(linear) < 0) > 0.5 else 1.0
    positions = _turned(linear, _morphed(primitive, "positions", weights)) + matrix[..., 3]
    if not (abs(positions) < np.finfo(np.float32).max).all():
        raise FormatError("As one mesh, the model has vertices too far away to be stored.")
    normals = tangents = None
    if primitive.normals is not None:
        # Use the cofactor matrix instead of the inverse transpose, since it exists even with a zero scale.
        cofactors = np.cross(np.roll(linear, -1, axis=-2), np.roll(linear, -2, axis=-2))
        normals = unit_vectors(_turned(cofactors * side, _morphed(primitive, "normals", weights)), (0, 1, 0))
    if primitive.tangents is not None:
        along = unit_vectors(_turned(linear, primitive.tangents[:, :3]), (1, 0, 0))
        tangents = np.hstack([along, primitive.tangents[:, 3:] * side])
    indices = primitive.indices
    if side < 0 and primitive.mode == "triangles":
        indices = indices.reshape(-1, 3)[:, ::-1].ravel()
    placed = replace(primitive, positions=positions.astype(np.float32), normals=normals, tangents=tangents)
    return replace(placed, indices=indices, joints=None, weights=None, targets=())


def _joined(alike: list[Primitive]) -> Primitive:
    starts = np.cumsum([0, *(len(each.positions) for each in alike)], dtype=np.uint32)
    indices = np.concatenate([each.indices + start for each, start in zip(alike, starts, strict=False)])
    present = [name for name in _VERTEX_DATA if getattr(alike[0], name) is not None]
    data: dict[str, Any] = {name: np.concatenate([getattr(each, name) for each in alike]) for name in present}
    return replace(alike[0], indices=indices, **data)


def merged(model: Model, name: str) -> Mesh:
    """The whole model in its rest pose as one mesh, with primitives merged by material."""
    worlds = np.tile(np.eye(4), (len(model.nodes) + 1, 1, 1))
    shown = [True] * len(worlds)
    for index, node in enumerate(model.nodes):
        local = np.eye(4)
        local[:3, :3] = np.array(rotation_matrix(node.rotation) * shear_matrix(node.shear)) * node.scale
        local[:3, 3] = node.position
        worlds[index], shown[index] = worlds[node.parent] @ local, node.active and shown[node.parent]
    drawn = [(index, node) for index, node in enumerate(model.nodes) if node.mesh and shown[index]]
    primitives = [each for _, node in drawn for each in model.meshes[node.mesh].primitives]
    size = sum(each.positions.size * 4 + each.indices.size for each in primitives)
    hold(size, MAX_NUMBERS, f"{name}, as one mesh,", "numbers")
    groups = defaultdict(list)
    for index, node in drawn:
        mesh = model.meshes[node.mesh]
        for primitive in mesh.primitives:
            matrix = _placing(mesh, primitive, worlds[index, :3], worlds[list(node.joints), :3])
            layout = tuple(getattr(primitive, attribute) is None for attribute in _VERTEX_DATA)
            groups[primitive.material, primitive.mode, layout].append(_baked(primitive, matrix, node.weights))
    return Mesh(tuple(map(_joined, groups.values())), name)
