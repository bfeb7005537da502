"""Whether, where and when two convex shapes meet.

Every shape is a core, swollen by a radius, in a row of WIDTH numbers. The core is a triangle, or a centre plus
or minus three half axes: a box, even a sheared one; a capsule's segment; a sphere's point; a 2D rectangle or
hexagon. GJK gives the distance of cores that are apart, and separating axes give the depth of those that are not.
"""

from math import inf, sqrt
from typing import Any

import numpy as np

from ...scene.columns import Floats
from ...scene.kernel import helper, kernel
from ...scene.values import Vec3

AXES, RADIUS, KIND, FLAT, EXTENT, WIDTH = 3, 12, 13, 14, 15, 18
"""Places in a row, which starts with the centre. EXTENT is the half size of the upright box around the shape."""
BOX, ROUND, TRIANGLE = 0, 1, 2
"""A round core has its second axis only. A triangle's three axes lead from the centre to its corners."""
GAP, TIME, NORMAL = 0, 1, 2
"""Places in a row of results."""
TINY = 1e-9
"""Metres that count as none."""
STILL = np.zeros(6)

Core = tuple[Vec3, Vec3, Vec3, bool]
Simplex = tuple[Vec3, int, Vec3, Vec3]
"""The point nearest to the origin; how many corners it takes besides the newest; those corners."""


@helper
def _dot(a: Vec3, b: Vec3) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@helper
def _cross(a: Vec3, b: Vec3) -> Vec3:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@helper
def _minus(a: Vec3, b: Vec3) -> Vec3:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@helper
def _times(a: Vec3, factor: float) -> Vec3:
    return a[0] * factor, a[1] * factor, a[2] * factor


@helper
def _core(shapes: Any, at: int) -> Core:
    return (
        (shapes[at + 3], shapes[at + 4], shapes[at + 5]),
        (shapes[at + 6], shapes[at + 7], shapes[at + 8]),
        (shapes[at + 9], shapes[at + 10], shapes[at + 11]),
        shapes[at + KIND] == TRIANGLE,
    )


@helper
def _is_point(shapes: Any, at: int) -> bool:
    return bool(shapes[at + KIND] == ROUND and shapes[at + 6] == shapes[at + 7] == shapes[at + 8] == 0.0)


@helper
def _furthest(core: Core, x: float, y: float, z: float) -> Vec3:
    (ax, ay, az), (bx, by, bz), (cx, cy, cz), triangle = core
    a, b, c = ax * x + ay * y + az * z, bx * x + by * y + bz * z, cx * x + cy * y + cz * z
    if triangle:
        return core[0] if a >= b and a >= c else core[1] if b >= c else core[2]
    a, b, c = 1.0 if a > 0.0 else -1.0, 1.0 if b > 0.0 else -1.0, 1.0 if c > 0.0 else -1.0
    return a * ax + b * bx + c * cx, a * ay + b * by + c * cy, a * az + b * bz + c * cz


@helper
def _lowest(first: Core, second: Core, apart: Vec3, axis: Vec3) -> Vec3:
    """The point of first minus second that is least far along an axis."""
    x, y, z = axis
    a, b = _furthest(first, -x, -y, -z), _furthest(second, x, y, z)
    return apart[0] + a[0] - b[0], apart[1] + a[1] - b[1], apart[2] + a[2] - b[2]


@helper
def _on_segment(a: Vec3, b: Vec3) -> Simplex:
    edge = _minus(b, a)
    if _dot(a, edge) >= 0.0:
        return a, 0, a, a
    # Cross products keep the direction exact beside a long edge, where a + t * edge would not.
    return _times(_cross(edge, _cross(a, edge)), 1.0 / _dot(edge, edge)), 1, b, b


@helper
def _on_triangle(a: Vec3, b: Vec3, c: Vec3) -> Simplex:
    ab, ac = _minus(b, a), _minus(c, a)
    normal = _cross(ab, ac)
    area, across = _dot(normal, normal), _cross(normal, a)
    of_b, of_c = -_dot(ac, across), _dot(ab, across)
    if of_b > 0.0 and of_c > 0.0 and of_b + of_c <= area * 1.000001:
        return _times(normal, _dot(normal, a) / area), 2, b, c
    one, other = _on_segment(a, b), _on_segment(a, c)
    return one if _dot(one[0], one[0]) <= _dot(other[0], other[0]) else other


@helper
def _on_tetrahedron(a: Vec3, b: Vec3, c: Vec3, d: Vec3) -> Simplex:
    best, least = ((0.0, 0.0, 0.0), 0, a, a), inf
    for one, other, opposite in ((b, c, d), (c, d, b), (d, b, c)):
        normal = _cross(_minus(one, a), _minus(other, a))
        if _dot(normal, a) * _dot(normal, _minus(opposite, a)) >= 0.0:
            face = _on_triangle(a, one, other)
            squared = _dot(face[0], face[0])
            if squared < least:
                best, least = face, squared
    return best


@helper
def _distance(first: Core, second: Core, apart: Vec3, guess: Vec3) -> tuple[float, Vec3]:
    """GJK: the distance of two cores, and the direction from the second to the first. 0 if they meet."""
    nearest = b = c = d = _lowest(first, second, apart, guess)
    squared, corners = _dot(nearest, nearest), 1
    for _ in range(48):
        if squared <= TINY * TINY:
            return 0.0, guess
        a = _lowest(first, second, apart, nearest)
        if squared - _dot(nearest, a) <= 1e-12 * squared:
            break
        if corners == 1:
            found = _on_segment(a, b)
        elif corners == 2:
            found = _on_triangle(a, b, c)
        else:
            found = _on_tetrahedron(a, b, c, d)
        nearer = _dot(found[0], found[0])
        if nearer >= squared:
            break
        nearest, squared, corners, b, c, d = found[0], nearer, found[1] + 1, a, found[2], found[3]
    length = sqrt(squared)
    return length, (nearest[0] / length, nearest[1] / length, nearest[2] / length)


@helper
def _edges(core: Core) -> tuple[Vec3, Vec3, Vec3]:
    a, b, c, triangle = core
    return (_minus(b, a), _minus(c, b), _minus(a, c)) if triangle else (a, b, c)


@helper
def _shadow(core: Core, x: float, y: float, z: float) -> tuple[float, float]:
    """The least and the greatest of a core along an axis."""
    (ax, ay, az), (bx, by, bz), (cx, cy, cz), triangle = core
    a, b, c = ax * x + ay * y + az * z, bx * x + by * y + bz * z, cx * x + cy * y + cz * z
    if triangle:
        return min(a, b, c), max(a, b, c)
    half = abs(a) + abs(b) + abs(c)
    return -half, half


@helper
def _way_out(first: Core, second: Core, apart: Vec3, flat: bool) -> tuple[float, Vec3]:
    """Separating axes: minus the depth of two cores that meet, and the direction in which the first leaves."""
    edges = (*_edges(first), *_edges(second), (0.0, 0.0, 1.0))
    best = (0.0, 1.0, 0.0)
    gap = _lowest(first, second, apart, best)[1]
    for i in range(6):
        # Across Z lie the sides of 2D shapes, and the way out for a sphere centred on a capsule's axis.
        for j in range(6 if flat else i + 1, 7):
            x, y, z = _cross(edges[i], edges[j])
            squared = x * x + y * y + z * z
            if squared < 1e-200:
                continue
            ours, theirs, length = _shadow(first, x, y, z), _shadow(second, x, y, z), sqrt(squared)
            centre = apart[0] * x + apart[1] * y + apart[2] * z
            ahead, behind = centre + ours[0] - theirs[1], theirs[0] - ours[1] - centre
            if max(ahead, behind) > (gap + 1e-12) * length:
                gap = max(ahead, behind) / length
                length = length if ahead >= behind else -length
                best = x / length, y / length, z / length
    return gap, best


@helper
def _impact(
    first: Core, second: Core, apart: Vec3, motion: Vec3, radius: float, gap: float, normal: Vec3
) -> tuple[float, Vec3]:
    """Advance to the plane between the shapes, again and again: Newton's method, which cannot overshoot here."""
    time, grazing = 0.0, TINY * sqrt(_dot(motion, motion))
    for _ in range(64):
        closing = -_dot(motion, normal)
        if closing <= grazing:
            return inf, normal
        if gap <= 10 * TINY:
            break
        time += gap / closing
        if time > 1.0:
            return inf, normal
        distance, direction = _distance(first, second, _minus(apart, _times(motion, -time)), normal)
        gap = distance - radius
        if distance > 10 * TINY:
            normal = direction
    return time, normal


@kernel("void(f8[::1], i8[::1], f8[::1], i8[::1], f8[::1], f8, f8[::1])")
def meet_pairs(ones: Any, one_rows: Any, others: Any, other_rows: Any, paths: Any, reach: float, results: Any) -> None:
    for pair in range(len(one_rows)):
        a, b, out = one_rows[pair] * WIDTH, other_rows[pair] * WIDTH, pair * 5
        path = pair * 6 if len(paths) > 6 else 0
        results[out + GAP] = results[out + TIME] = inf
        near = True
        for axis in range(3):
            start = ones[a + axis] - others[b + axis] + paths[path + axis]
            end = start + paths[path + 3 + axis]
            room = ones[a + EXTENT + axis] + others[b + EXTENT + axis] + reach
            if (start > room and end > room) or (start < -room and end < -room):
                near = False
                break
        if not near:
            continue
        apart = (
            ones[a] - others[b] + paths[path],
            ones[a + 1] - others[b + 1] + paths[path + 1],
            ones[a + 2] - others[b + 2] + paths[path + 2],
        )
        motion = paths[path + 3], paths[path + 4], paths[path + 5]
        first, second, radius = _core(ones, a), _core(others, b), ones[a + RADIUS] + others[b + RADIUS]
        distance, normal = sqrt(_dot(apart, apart)), apart
        if distance > TINY and _is_point(ones, a) and _is_point(others, b):
            normal = apart[0] / distance, apart[1] / distance, apart[2] / distance
        else:
            distance, normal = _distance(first, second, apart, apart)
        if distance == 0.0:
            distance, normal = _way_out(first, second, apart, ones[a + FLAT] != 0.0)
        results[out + GAP] = distance - radius
        time, struck = _impact(first, second, apart, motion, radius, distance - radius, normal)
        if time < inf:
            results[out + TIME], normal = time, struck
        for axis in range(3):
            results[out + NORMAL + axis] = normal[axis] + 0.0


def meet(
    ones: Floats, one_rows: Any, others: Floats, other_rows: Any, paths: Floats = STILL, reach: float = TINY
) -> Floats:
    """A row of results for each pair of `ones[one_rows]` and `others[other_rows]`.

    A path, one for all or one for each pair, is an offset of the first shape and then its motion. GAP is their
    distance before the motion, negative if they overlap, and may be inf if they never come within `reach`. TIME is
    the part of the motion after which the first runs into the second, or inf. NORMAL points from the second to the
    first, at that time if there is one.
    """
    results = np.zeros((len(one_rows), 5))
    arrays = ones.ravel(), one_rows, others.ravel(), other_rows, paths.ravel()
    meet_pairs(len(one_rows) * 12, *arrays, reach, results.ravel())
    return results
