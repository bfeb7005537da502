"""The kernel that casts a ray against convex and mesh colliders."""

from math import inf
from typing import Any

from greenroom.core.kernel import helper, kernel
from greenroom.scene.values import Vec3
from greenroom.spatial.bvh import entry_time, find_boxes
from greenroom.spatial.triangles import ray_triangle
from greenroom.spatial.vectors import cross, dot, length, minus, plus, put_vector, times, vector_at

from .convex import BOX, IS_2D, KIND, TINY, WIDTH, meet_pair
from .mesh_pool import find_triangles, to_world

RAY, _BOX, _POINT, SCRATCH = 0, 6, 12, 12 + WIDTH
"""Offsets in a cast's numbers. The caller writes the ray, as origin and motion."""
TIME, PROXY, IS_PENDING, NORMAL, HIT = 0, 1, 2, 3, 6
"""Offsets in a hit. A pending hit has only reached the bounds of a Surface or of a mesh that is not yet loaded."""


@helper
def _on_mesh(
    pool: Any, mesh: int, matrices: Any, proxy: int, origin: Vec3, motion: Vec3, found: Any
) -> tuple[float, Vec3]:
    """The time and normal of a ray's nearest hit on a mesh. The time is -1 if `found` is too small."""
    nearest, normal = inf, motion
    count = find_triangles(pool, mesh, matrices, proxy * 12, origin, plus(origin, motion), True, found)
    if count > len(found):
        return -1.0, normal
    for at in found[:count]:
        a, b = (
            to_world(matrices, proxy * 12, vector_at(pool, at)),
            to_world(matrices, proxy * 12, vector_at(pool, at + 3)),
        )
        c = to_world(matrices, proxy * 12, vector_at(pool, at + 6))
        time, face = ray_triangle(origin, motion, a, b, c), cross(minus(b, a), minus(c, a))
        from_behind = dot(face, motion) > 0.0
        # A ray that starts on a surface and leaves it has not met it.
        if time < nearest and not (from_behind and time * length(motion) <= TINY):
            size = -length(face) if from_behind else length(face)
            nearest, normal = time, (face[0] / size + 0.0, face[1] / size + 0.0, face[2] / size + 0.0)
    return nearest, normal


@kernel(
    "i8(f8[::1], b1, i8, b1, b1, f8[::1], i8[::1], u1[::1], i8[::1], f8[::1], f8[::1], f8[::1], i8[::1], f8[::1],"
    " f8[::1], b1[::1], b1[::1], i8[::1], b1[:, ::1], i8[::1], f8[::1])"
)
def cast_ray(
    numbers: Any,
    is_2d: bool,
    wanted: int,
    solid_only: bool,
    first_only: bool,
    nodes: Any,
    order: Any,
    left: Any,
    loose: Any,
    shapes: Any,
    boxes: Any,
    matrices: Any,
    meshes: Any,
    pool: Any,
    hulls: Any,
    pieced: Any,
    solid: Any,
    groups: Any,
    accepts: Any,
    scratch: Any,
    hits: Any,
) -> int:
    """Write unordered hits and return their count, or -1 if a buffer is full. `scratch` has three cells per hit."""
    origin, motion, room = vector_at(numbers, RAY), vector_at(numbers, RAY + 3), len(hits) // HIT
    for axis in range(3):
        end = origin[axis] + motion[axis]
        numbers[_BOX + axis], numbers[_BOX + 3 + axis] = min(origin[axis], end), max(origin[axis], end)
    put_vector(numbers, _POINT, origin)
    numbers[_POINT + KIND], numbers[_POINT + IS_2D] = float(BOX), 1.0 if is_2d else 0.0
    found, triangles = scratch[:room], scratch[2 * room :]
    ray, box = numbers[RAY:_BOX], numbers[_BOX:_POINT]
    near = find_boxes(box, ray, nodes, order, left, loose, boxes, scratch[room : 2 * room], found)
    if near > room:
        return -1
    count, nearest = 0, 1.0
    for proxy in found[:near]:
        if not accepts[wanted, groups[proxy]] or (solid_only and not solid[proxy]):
            continue
        time, normal = entry_time(origin, motion, vector_at(boxes, proxy * 6), vector_at(boxes, proxy * 6 + 3)), motion
        if time > nearest:
            continue
        is_pending = pieced[proxy] and meshes[proxy] < 0
        if not pieced[proxy]:
            gap, time, normal = meet_pair(
                hulls, numbers, _POINT, shapes, proxy * WIDTH, times(motion, 0.0), motion, TINY
            )
            time = time if gap >= -TINY else inf
        elif not is_pending:
            time, normal = _on_mesh(pool, meshes[proxy], matrices, proxy, origin, motion, triangles)
        if time < 0.0:
            return -1
        if time <= nearest:
            at, count = count * HIT, count + 1
            hits[at + TIME], hits[at + PROXY], hits[at + IS_PENDING] = time, float(proxy), 1.0 if is_pending else 0.0
            put_vector(hits, at + NORMAL, normal)
            nearest = time if first_only and not is_pending else nearest
    return count
