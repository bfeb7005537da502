"""Rapier's convex shapes for an outline. A 2D shape becomes a prism, too deep along Z to be pushed out that way."""

from collections.abc import Iterator
from functools import lru_cache
from math import pi
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from pyglm import glm

from greenroom.assets.mesh import Mesh
from greenroom.features.physics.hulls import hull_around, unit_cylinder
from greenroom.features.physics.space import Space
from greenroom.features.physics.surface import SurfaceState
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.spatial.bounds import CUBE
from greenroom.spatial.triangles import triangles_of

from .frames import Frame, rotation_of
from .outlines import Outline
from .world import isometry, rp

_THINNEST = 1e-4
_NEARLY_CONVEX = 0.97
"""A mesh that fills this share of its hull is not split."""
_split: WeakKeyDictionary[Mesh, list[Floats]] = WeakKeyDictionary()


class Piece(NamedTuple):
    shape: Any
    pose: Any
    """In the outline's frame."""
    size: float
    """Its volume, or in 2D its area."""
    reach: float
    """How far it goes from the frame's origin."""


def convex_pieces(space: Space, proxy: int, outline: Outline) -> tuple[Piece, ...]:
    if outline.kind in ("box", "round", "cylinder"):
        return _primitive(outline.kind, outline.is_2d, outline.numbers)
    return tuple(_hull(outline.placed(points), outline.is_2d) for points in _point_sets(space, proxy, outline))


def _point_sets(space: Space, proxy: int, outline: Outline) -> Iterator[Floats]:
    if outline.kind == "hull":
        yield from map(space.hull_of[proxy].in_unit_box, space.hull_of[proxy].pieces)
    elif (mesh := space.mesh_of(proxy)) is not None:
        if mesh not in _split:
            _split[mesh] = _decomposed(triangles_of(mesh).corners)
        yield from _split[mesh]
    else:
        state: SurfaceState[Any] = state_of(space.colliders[proxy])
        if (bounds := state.collision_bounds()) is not None and len(pieces := state.pieces(*bounds)):
            yield from pieces if outline.is_2d else _decomposed(pieces)


def _decomposed(corners: Floats) -> list[Floats]:
    """The corners of convex hulls that together are about the shape of (N, 3, 3) triangles."""
    points, indices = np.unique(corners.reshape(-1, 3), axis=0, return_inverse=True)
    if (hull := hull_around(points)) is None:
        return []
    middle, size = hull.middle, max(hull.half.max(), _THINNEST)
    if _volume(corners - middle) >= _NEARLY_CONVEX * _volume(hull.pieces[0][hull.triangles] - middle):
        return [hull.pieces[0]]
    unit = ((points - middle) / size).astype(np.float32)
    parts = rp.SharedShape.convex_decomposition(unit, indices.reshape(-1, 3).astype(np.uint32)).as_compound().shapes()
    return [np.array(shape.as_convex_polyhedron().points, np.float64) * size + middle for _, shape in parts]


def _volume(corners: Floats) -> float:
    return abs(float(np.linalg.det(corners).sum())) / 6


@lru_cache(maxsize=1024)
def _primitive(kind: str, is_2d: bool, numbers: tuple[float, ...]) -> tuple[Piece, ...]:
    centre, axes, radius = glm.dvec3(*numbers[:3]), glm.dmat3(*numbers[3:12]), max(numbers[12], _THINNEST)
    away, shapes = glm.length(centre), rp.SharedShape
    if kind == "round":
        half, pose = glm.dvec3(axes[1]), rp.Isometry3.from_translation(*centre)
        length = glm.length(half)
        shape = shapes.capsule(tuple(-half), tuple(half), radius) if length else shapes.ball(radius)
        size = pi * radius**2 * (1 if is_2d else 4 / 3 * radius + 2 * length)
        return (Piece(shape, pose, size, away + length + radius),)
    turn = rotation_of(axes)
    straight = np.abs((glm.transpose(turn) * axes).to_list())
    x, y, z = np.maximum(straight.diagonal(), _THINNEST).tolist()
    is_sheared = (straight - np.diag(straight.diagonal())).max() > 1e-6 * straight.max()
    if is_sheared or (kind == "cylinder" and abs(x - z) > 1e-6 * x):
        corners = CUBE if kind == "box" else unit_cylinder().pieces[0]
        return (_hull(corners @ np.reshape(numbers[3:12], (3, 3)) + numbers[:3], is_2d),)
    shape, size = shapes.cuboid(x, y, z), 8 * x * y * z
    if kind == "cylinder":
        shape, size = shapes.cylinder(y, x), 2 * pi * x * x * y
    elif is_2d:
        shape, size = shapes.cuboid(x, y, 2 * (x + y)), 4 * x * y
    return (Piece(shape, isometry(Frame(turn, centre).pose), size, away + glm.length(glm.dvec3(x, y, z))),)


def _hull(points: Floats, is_2d: bool) -> Piece:
    centre, reach = (points.min(axis=0) + points.max(axis=0)) / 2, float(np.linalg.norm(points, axis=1).max())
    shape, size = _centred_hull((points - centre).astype(np.float32).tobytes(), is_2d)
    return Piece(shape, rp.Isometry3.from_translation(*centre), size, reach)


@lru_cache(maxsize=1024)
def _centred_hull(data: bytes, is_2d: bool) -> tuple[Any, float]:
    points = np.frombuffer(data, np.float32).reshape(-1, 3).astype(np.float64)
    width = max(float(np.abs(points).max()), _THINNEST)
    if is_2d:
        points = np.concatenate([points + np.array([0, 0, side * width]) for side in (-3, 3)])
    # Rapier refuses a hull without thickness.
    centred = points - points.mean(axis=0)
    for axis in np.linalg.eigh(centred.T @ centred)[1].T:
        if np.ptp(points @ axis) < (least := _THINNEST * max(width, 1)):
            points = np.concatenate([points - axis * least, points + axis * least])
    shape = rp.SharedShape.convex_hull(points.astype(np.float32))
    return shape, max(shape.mass_properties(1.0).mass / (6 * width if is_2d else 1), 1e-30)
