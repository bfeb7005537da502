"""Reads poses from Rapier in bulk, and writes them to the objects' transforms."""

from math import sqrt
from operator import attrgetter
from typing import Any

import numpy as np
from pyglm import glm

from greenroom.core.kernel import helper, kernel
from greenroom.scene import geometry
from greenroom.scene.columns import Floats
from greenroom.scene.graph import Graph
from greenroom.scene.overrides import mark_rows
from greenroom.scene.transform_kernels import BY_QUATERNION
from greenroom.scene.values import Vec3, Vec4
from greenroom.spatial.bvh import Indices
from greenroom.spatial.vectors import cross, dot, minus, plus, put_vector, times, vector_at

from .frames import from_pose
from .world import rp

_INDEX, _POSITION = attrgetter("index"), attrgetter("position")
_COLUMNS = [6, 7, 8, 2, 3, 4, 5]
"""A serialized isometry is nine float32: a header, the quaternion and the translation."""


def read_awake(world: Any) -> tuple[Indices, Floats]:
    """The handle index and the pose of each body that is awake."""
    handles = world.active_bodies()
    data = b"".join(map(rp.Isometry3.to_bytes, map(_POSITION, map(world.rigid_bodies.__getitem__, handles))))
    poses = np.frombuffer(data, np.float32).reshape(-1, 9)[:, _COLUMNS].astype(np.float64)
    return np.fromiter(map(_INDEX, handles), np.int64, len(handles)), poses


@helper
def _turned(axis: Vec3, w: float, vector: Vec3) -> Vec3:
    twice = times(cross(axis, vector), 2.0)
    return plus(plus(vector, times(twice, w)), cross(axis, twice))


@helper
def _in_parent(x: Vec3, y: Vec3, z: Vec3, vector: Vec3, scale: float) -> Vec3:
    return dot(x, vector) / scale, dot(y, vector) / scale, dot(z, vector) / scale


@helper
def _quaternion(x: Vec3, y: Vec3, z: Vec3) -> Vec4:
    """Shepperd's method, for a rotation's three columns. The result is not yet of length 1."""
    if x[0] + y[1] + z[2] > 0.0:
        return y[2] - z[1], z[0] - x[2], x[1] - y[0], 1.0 + x[0] + y[1] + z[2]
    if x[0] >= y[1] and x[0] >= z[2]:
        return 1.0 + x[0] - y[1] - z[2], x[1] + y[0], z[0] + x[2], y[2] - z[1]
    if y[1] >= z[2]:
        return x[1] + y[0], 1.0 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]
    return z[0] + x[2], y[2] + z[1], 1.0 - x[0] - y[1] + z[2], x[1] - y[0]


@kernel(
    "void(i8[::1], i4[::1], f8[::1], f8[::1], b1[::1], f8[::1], u4[::1], f8[::1], f8[::1], f8[::1], u1[::1], b1[::1])"
)
def _write(
    slots: Any,
    rows: Any,
    poses: Any,
    stretches: Any,
    is_2d: Any,
    world: Any,
    parents: Any,
    scales: Any,
    positions: Any,
    quaternions: Any,
    modes: Any,
    skewed: Any,
) -> None:
    """Write local positions and rotations. Flag as `skewed` those that need a new scale and shear as well."""
    for item in range(len(slots)):
        slot, row = slots[item], int(rows[item])
        at = int(parents[row]) * 12
        a = world[at], world[at + 4], world[at + 8]
        b = world[at + 1], world[at + 5], world[at + 9]
        c = world[at + 2], world[at + 6], world[at + 10]
        volume = dot(a, cross(b, c))
        if not abs(volume) > 0.0:
            continue
        u, v, w = cross(b, c), cross(c, a), cross(a, b)
        target = poses[slot * 7], poses[slot * 7 + 1], world[row * 12 + 11] if is_2d[slot] else poses[slot * 7 + 2]
        offset = minus(target, (world[at + 3], world[at + 7], world[at + 11]))
        put_vector(positions, row * 3, _in_parent(u, v, w, offset, volume))
        sx, sy, sz = vector_at(scales, row * 3)
        skewed[item] = True
        if sx * volume == 0.0 or sy * volume == 0.0 or sz * volume == 0.0:
            continue
        axis, real = vector_at(poses, slot * 7 + 3), poses[slot * 7 + 6]
        if is_2d[slot]:
            axis = 0.0, 0.0, axis[2]
        size = sqrt(dot(axis, axis) + real * real)
        axis, real = times(axis, 1.0 / size), real / size
        x = _in_parent(u, v, w, _turned(axis, real, vector_at(stretches, slot * 9)), volume * sx)
        y = _in_parent(u, v, w, _turned(axis, real, vector_at(stretches, slot * 9 + 3)), volume * sy)
        z = _in_parent(u, v, w, _turned(axis, real, vector_at(stretches, slot * 9 + 6)), volume * sz)
        error = minus(cross(x, y), z)
        if abs(dot(x, x) - 1.0) + abs(dot(y, y) - 1.0) + abs(dot(x, y)) + sqrt(dot(error, error)) < 1e-9:
            i, j, k, real = _quaternion(x, y, z)
            size = sqrt(i * i + j * j + k * k + real * real)
            put_vector(quaternions, row * 4, (i / size + 0.0, j / size + 0.0, k / size + 0.0))
            quaternions[row * 4 + 3], modes[row], skewed[item] = real / size, BY_QUATERNION, False


def write_poses(graph: Graph, slots: Indices, rows: Any, poses: Floats, stretches: Floats, is_2d: Any) -> None:
    """Give objects the world matrices of their poses, each times its stretch: the scale and shear that it keeps."""
    columns, skewed = graph.transforms.columns, np.zeros(len(slots), np.bool_)
    _write(
        len(slots) * 4,
        *(slots, rows, poses.ravel(), stretches.ravel(), is_2d, columns.world.ravel(), columns.parent),
        *(columns.scale.ravel(), columns.position.ravel(), columns.quaternion.ravel(), columns.rotation_mode, skewed),
    )
    skewed |= columns.shear_slot[rows] != 0
    for slot, row in zip(slots[skewed].tolist(), rows[skewed].tolist(), strict=True):
        parent = glm.dmat3(*columns.world[columns.parent[row], :, :3].T.ravel().tolist())
        if not geometry.is_flat(parent):
            linear = from_pose(poses[slot].tolist()).rotation * glm.dmat3(*stretches[slot].tolist())
            turn, shear, scale = geometry.decompose(glm.dmat3(glm.inverse(parent) * linear))
            columns.write_rotation(row, geometry.rotation_like(turn, (0.0, 0.0, 0.0, 1.0)))
            columns.write(row, "shear", shear)
            columns.write(row, "scale", scale)
    graph.transforms.touch_many(rows)
    for name, written in (("position", rows), ("rotation", rows), ("scale", rows[skewed]), ("shear", rows[skewed])):
        mark_rows(graph, written, name)
