"""The narrow phase: distance, penetration depth and time of impact of two convex shapes.

Every shape is a core inflated by a radius, stored in a row of WIDTH numbers. The core is a triangle, or a centre plus
or minus three half axes: a box, even a sheared one; a capsule's segment; a sphere's point; a 2D rectangle or hexagon.
It can also be a hull, whose corners those axes place. GJK gives the distance of separated cores, and the separating
axis test gives the depth of overlapping ones.

`hulls` is the array of a `HullPool`. For a pair without a hull it is None, and numba compiles those branches away.
"""

from math import inf, sqrt
from typing import Any

import numpy as np

from greenroom.core.kernel import helper, kernel
from greenroom.scene.columns import Floats
from greenroom.scene.values import Vec3
from greenroom.spatial.vectors import cross, dot, minus, plus, times, vector_at

from .hulls import EDGES, FACES, HALF, MIDDLE, PART, POINTS

AXES, RADIUS, KIND, IS_2D, EXTENT, WIDTH = 3, 12, 13, 14, 15, 18
"""Offsets in a shape's row, which starts with the centre. EXTENT is the half size of its axis-aligned box."""
BOX, ROUND, TRIANGLE, HULL = 0, 1, 2, 3
"""A round core has its second axis only. A triangle's three axes lead from the centre to its corners.

The kind of a hull is HULL plus its offset in `hulls`. In a Core, the offset is that of one of its parts.
"""
GAP, TIME, NORMAL = 0, 1, 2
"""Offsets in a row of results."""
TINY = 1e-9
"""Distance tolerance, in metres."""
STILL = np.zeros(6)

Core = tuple[Vec3, Vec3, Vec3, float]
Simplex = tuple[Vec3, int, Vec3, Vec3]
"""A GJK simplex: its point nearest the origin, its vertex count besides the newest, and those vertices."""


@helper
def _core(shapes: Any, at: int) -> Core:
    return (
        (shapes[at + 3], shapes[at + 4], shapes[at + 5]),
        (shapes[at + 6], shapes[at + 7], shapes[at + 8]),
        (shapes[at + 9], shapes[at + 10], shapes[at + 11]),
        shapes[at + KIND],
    )


@helper
def _is_point(shapes: Any, at: int) -> bool:
    return bool(shapes[at + KIND] == ROUND and shapes[at + 6] == shapes[at + 7] == shapes[at + 8] == 0.0)


@helper
def _section(hulls: Any, core: Core, which: int) -> tuple[int, int]:
    """Where the POINTS, EDGES or FACES of a hull's part start and end."""
    part = int(core[3]) - HULL
    return part + int(hulls[part + which]), part + int(hulls[part + which + 1])


@helper
def _furthest_corner(hulls: Any, core: Core, a: float, b: float, c: float) -> Vec3:
    start, end = _section(hulls, core, POINTS)
    best, most = start, -inf
    for at in range(start, end, 3):
        reach = hulls[at] * a + hulls[at + 1] * b + hulls[at + 2] * c
        if reach > most:
            best, most = at, reach
    return vector_at(hulls, best)


@helper
def _furthest(hulls: Any, core: Core, x: float, y: float, z: float) -> Vec3:
    (ax, ay, az), (bx, by, bz), (cx, cy, cz), kind = core
    a, b, c = ax * x + ay * y + az * z, bx * x + by * y + bz * z, cx * x + cy * y + cz * z
    if kind == TRIANGLE:
        return core[0] if a >= b and a >= c else core[1] if b >= c else core[2]
    if hulls is not None and kind >= HULL:
        a, b, c = _furthest_corner(hulls, core, a, b, c)
    else:
        a, b, c = 1.0 if a > 0.0 else -1.0, 1.0 if b > 0.0 else -1.0, 1.0 if c > 0.0 else -1.0
    return a * ax + b * bx + c * cx, a * ay + b * by + c * cy, a * az + b * bz + c * cz


@helper
def _lowest(hulls: Any, first: Core, second: Core, apart: Vec3, axis: Vec3) -> Vec3:
    """The support point of the Minkowski difference `first - second`, in the direction opposite to `axis`."""
    x, y, z = axis
    a, b = _furthest(hulls, first, -x, -y, -z), _furthest(hulls, second, x, y, z)
    return apart[0] + a[0] - b[0], apart[1] + a[1] - b[1], apart[2] + a[2] - b[2]


@helper
def _on_segment(a: Vec3, b: Vec3) -> Simplex:
    edge = minus(b, a)
    if dot(a, edge) >= 0.0:
        return a, 0, a, a
    # Cross products keep the direction exact beside a long edge, where a + t * edge would not.
    return times(cross(edge, cross(a, edge)), 1.0 / dot(edge, edge)), 1, b, b


@helper
def _on_triangle(a: Vec3, b: Vec3, c: Vec3) -> Simplex:
    ab, ac = minus(b, a), minus(c, a)
    normal = cross(ab, ac)
    area, across = dot(normal, normal), cross(normal, a)
    of_b, of_c = -dot(ac, across), dot(ab, across)
    if of_b > 0.0 and of_c > 0.0 and of_b + of_c <= area * 1.000001:
        return times(normal, dot(normal, a) / area), 2, b, c
    one, other = _on_segment(a, b), _on_segment(a, c)
    return one if dot(one[0], one[0]) <= dot(other[0], other[0]) else other


@helper
def _on_tetrahedron(a: Vec3, b: Vec3, c: Vec3, d: Vec3) -> Simplex:
    best, least = ((0.0, 0.0, 0.0), 0, a, a), inf
    for one, other, opposite in ((b, c, d), (c, d, b), (d, b, c)):
        normal = cross(minus(one, a), minus(other, a))
        if dot(normal, a) * dot(normal, minus(opposite, a)) >= 0.0:
            face = _on_triangle(a, one, other)
            squared = dot(face[0], face[0])
            if squared < least:
                best, least = face, squared
    return best


@helper
def _distance(hulls: Any, first: Core, second: Core, apart: Vec3, guess: Vec3) -> tuple[float, Vec3]:
    """GJK: the distance of two cores, and the direction from the second to the first. 0 if they meet."""
    nearest = b = c = d = _lowest(hulls, first, second, apart, guess)
    squared, corners = dot(nearest, nearest), 1
    for _ in range(48):
        if squared <= TINY * TINY:
            return 0.0, guess
        a = _lowest(hulls, first, second, apart, nearest)
        if squared - dot(nearest, a) <= 1e-12 * squared:
            break
        if corners == 1:
            found = _on_segment(a, b)
        elif corners == 2:
            found = _on_triangle(a, b, c)
        else:
            found = _on_tetrahedron(a, b, c, d)
        nearer = dot(found[0], found[0])
        if nearer >= squared:
            break
        nearest, squared, corners, b, c, d = found[0], nearer, found[1] + 1, a, found[2], found[3]
    length = sqrt(squared)
    return length, (nearest[0] / length, nearest[1] / length, nearest[2] / length)


@helper
def _edges(core: Core) -> tuple[Vec3, Vec3, Vec3]:
    a, b, c, kind = core
    return (minus(b, a), minus(c, b), minus(a, c)) if kind == TRIANGLE else (a, b, c)


@helper
def _shadow(core: Core, x: float, y: float, z: float) -> tuple[float, float]:
    """The interval that a core covers when projected onto an axis."""
    (ax, ay, az), (bx, by, bz), (cx, cy, cz), kind = core
    a, b, c = ax * x + ay * y + az * z, bx * x + by * y + bz * z, cx * x + cy * y + cz * z
    if kind == TRIANGLE:
        return min(a, b, c), max(a, b, c)
    half = abs(a) + abs(b) + abs(c)
    return -half, half


@helper
def _way_out(first: Core, second: Core, apart: Vec3, is_2d: bool) -> tuple[float, Vec3]:
    """Separating axis test: the negated penetration depth of two cores, and the direction that frees the first."""
    edges = (*_edges(first), *_edges(second), (0.0, 0.0, 1.0))
    best = (0.0, 1.0, 0.0)
    gap = _lowest(None, first, second, apart, best)[1]
    for i in range(6):
        # Crossing with Z gives the edge normals of 2D shapes, and an axis for a sphere centred on a capsule's axis.
        for j in range(6 if is_2d else i + 1, 7):
            x, y, z = cross(edges[i], edges[j])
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
def _placed(core: Core, vector: Vec3) -> Vec3:
    return plus(plus(times(core[0], vector[0]), times(core[1], vector[1])), times(core[2], vector[2]))


@helper
def _cofactors(core: Core) -> Core:
    """The axes that place a hull's normals."""
    a, b, c, kind = core
    return cross(b, c), cross(c, a), cross(a, b), kind


@helper
def _better_axis(
    hulls: Any, first: Core, second: Core, apart: Vec3, axis: Vec3, best: tuple[float, Vec3]
) -> tuple[float, Vec3]:
    squared = dot(axis, axis)
    if squared > 1e-200:
        for sign in (1.0, -1.0):
            way = times(axis, sign / sqrt(squared))
            gap = dot(_lowest(hulls, first, second, apart, way), way)
            if gap > best[0] + 1e-12:
                best = gap, way
    return best


@helper
def _edge_span(hulls: Any, core: Core) -> tuple[int, int]:
    return _section(hulls, core, EDGES) if core[3] >= HULL else (0, 27)


@helper
def _edge(hulls: Any, core: Core, at: int) -> Vec3:
    return _placed(core, vector_at(hulls, at)) if core[3] >= HULL else _edges(core)[at // 9]


@helper
def _is_on_rim(hulls: Any, core: Core, at: int, view: Vec3) -> bool:
    """Whether an edge is on a core's silhouette from a direction, which is given in the hull's unit box."""
    return core[3] < HULL or dot(vector_at(hulls, at + 3), view) * dot(vector_at(hulls, at + 6), view) <= 0.0


@helper
def _way_out_of_hulls(hulls: Any, first: Core, second: Core, apart: Vec3, is_2d: bool) -> tuple[float, Vec3]:
    """`_way_out` where either is a hull. Two edges give an axis only if each is on the silhouette along the other."""
    best = _better_axis(hulls, first, second, apart, (0.0, 1.0, 0.0), (-inf, (0.0, 1.0, 0.0)))
    for core in (first, second):
        if is_2d:
            start, end = _edge_span(hulls, core)
            for at in range(start, end, 9):
                best = _better_axis(hulls, first, second, apart, cross(_edge(hulls, core, at), (0.0, 0.0, 1.0)), best)
        elif core[3] >= HULL:
            (start, end), normals = _section(hulls, core, FACES), _cofactors(core)
            for at in range(start, end, 3):
                best = _better_axis(hulls, first, second, apart, _placed(normals, vector_at(hulls, at)), best)
        else:
            a, b, c = _edges(core)
            for axis in (cross(a, b), cross(b, c), cross(c, a)):
                best = _better_axis(hulls, first, second, apart, axis, best)
    if is_2d:
        return best
    ours, theirs = _cofactors(first), _cofactors(second)
    (start, end), (other_start, other_end) = _edge_span(hulls, first), _edge_span(hulls, second)
    for at in range(start, end, 9):
        edge = _edge(hulls, first, at)
        view = dot(theirs[0], edge), dot(theirs[1], edge), dot(theirs[2], edge)
        for other_at in range(other_start, other_end if dot(edge, edge) > 0.0 else other_start, 9):
            if _is_on_rim(hulls, second, other_at, view):
                other = _edge(hulls, second, other_at)
                if _is_on_rim(hulls, first, at, (dot(ours[0], other), dot(ours[1], other), dot(ours[2], other))):
                    best = _better_axis(hulls, first, second, apart, cross(edge, other), best)
    return best


@helper
def _impact(
    hulls: Any, first: Core, second: Core, apart: Vec3, motion: Vec3, radius: float, gap: float, normal: Vec3
) -> tuple[float, Vec3]:
    """Time of impact by conservative advancement: Newton's method, which cannot overshoot for convex shapes."""
    time, grazing = 0.0, TINY * sqrt(dot(motion, motion))
    for _ in range(64):
        closing = -dot(motion, normal)
        if closing <= grazing:
            return inf, normal
        if gap <= 10 * TINY:
            break
        time += gap / closing
        if time > 1.0:
            return inf, normal
        distance, direction = _distance(hulls, first, second, minus(apart, times(motion, -time)), normal)
        gap = distance - radius
        if distance > 10 * TINY:
            normal = direction
    return time, normal


@helper
def _part_count(hulls: Any, shapes: Any, at: int) -> int:
    return int(hulls[int(shapes[at + KIND]) - HULL]) if shapes[at + KIND] >= HULL else 1


@helper
def _part(hulls: Any, shapes: Any, at: int, index: int) -> tuple[Core, Vec3, Vec3]:
    """One convex part of a shape, and the middle and half size of its box, from the shape's centre."""
    a, b, c, kind = core = _core(shapes, at)
    if kind < HULL:
        return core, (0.0, 0.0, 0.0), vector_at(shapes, at + EXTENT)
    row = int(kind) - HULL + 1 + index * PART
    x, y, z = vector_at(hulls, row + HALF)
    half = (
        abs(a[0]) * x + abs(b[0]) * y + abs(c[0]) * z,
        abs(a[1]) * x + abs(b[1]) * y + abs(c[1]) * z,
        abs(a[2]) * x + abs(b[2]) * y + abs(c[2]) * z,
    )
    return (a, b, c, float(HULL + row)), _placed(core, vector_at(hulls, row + MIDDLE)), half


@helper
def height_range(hulls: Any, shapes: Any, at: int) -> tuple[float, float]:
    """The least and the greatest Y of a shape. A turned hull does not fill its box."""
    if shapes[at + KIND] < HULL:
        return shapes[at + 1] - shapes[at + EXTENT + 1], shapes[at + 1] + shapes[at + EXTENT + 1]
    low, high = inf, -inf
    for index in range(_part_count(hulls, shapes, at)):
        core = _part(hulls, shapes, at, index)[0]
        low = min(low, _furthest(hulls, core, 0.0, -1.0, 0.0)[1])
        high = max(high, _furthest(hulls, core, 0.0, 1.0, 0.0)[1])
    return shapes[at + 1] + low, shapes[at + 1] + high


@helper
def _stay_apart(apart: Vec3, motion: Vec3, halves: Vec3, reach: float) -> bool:
    for axis in range(3):
        start, end, room = apart[axis], apart[axis] + motion[axis], halves[axis] + reach
        if (start > room and end > room) or (start < -room and end < -room):
            return True
    return False


@helper
def _meet_hulls(
    hulls: Any, ones: Any, a: int, others: Any, b: int, apart: Vec3, motion: Vec3, reach: float
) -> tuple[float, float, Vec3]:
    """The least gap and the first impact among the pairs of two shapes' parts."""
    radius, least, soonest, rank = ones[a + RADIUS] + others[b + RADIUS], inf, inf, inf
    nearest = struck = (0.0, 0.0, 0.0)
    whole = vector_at(others, b + EXTENT)
    for index in range(_part_count(hulls, ones, a)):
        first, middle, half = _part(hulls, ones, a, index)
        if _stay_apart(plus(apart, middle), motion, plus(half, whole), reach):
            continue
        for other_index in range(_part_count(hulls, others, b)):
            second, other_middle, other_half = _part(hulls, others, b, other_index)
            between = minus(plus(apart, middle), other_middle)
            if _stay_apart(between, motion, plus(half, other_half), reach):
                continue
            distance, normal = _distance(hulls, first, second, apart, between)
            if distance == 0.0:
                distance, normal = _way_out_of_hulls(hulls, first, second, apart, ones[a + IS_2D] != 0.0)
            if distance - radius < least:
                least, nearest = distance - radius, normal
            time, normal = _impact(hulls, first, second, apart, motion, radius, distance - radius, normal)
            # Of a side and the corner of a seam that are hit at once, the one that faces the motion counts.
            if time < inf and time + TINY / min(dot(motion, normal), -TINY) < rank:
                soonest, struck, rank = time, normal, time + TINY / min(dot(motion, normal), -TINY)
    normal = struck if soonest < inf else nearest
    return least, soonest, (normal[0] + 0.0, normal[1] + 0.0, normal[2] + 0.0)


@helper
def meet_pair(
    hulls: Any, ones: Any, a: int, others: Any, b: int, offset: Vec3, motion: Vec3, reach: float
) -> tuple[float, float, Vec3]:
    """The gap, time and normal that `meet` describes, for the shapes that start at `a` and `b`."""
    apart = (
        ones[a] - others[b] + offset[0],
        ones[a + 1] - others[b + 1] + offset[1],
        ones[a + 2] - others[b + 2] + offset[2],
    )
    for axis in range(3):
        start, room = apart[axis], ones[a + EXTENT + axis] + others[b + EXTENT + axis] + reach
        end = start + motion[axis]
        if (start > room and end > room) or (start < -room and end < -room):
            return inf, inf, (0.0, 0.0, 0.0)
    if ones[a + KIND] >= HULL or others[b + KIND] >= HULL:
        return _meet_hulls(hulls, ones, a, others, b, apart, motion, reach)
    first, second, radius = _core(ones, a), _core(others, b), ones[a + RADIUS] + others[b + RADIUS]
    distance, normal = sqrt(dot(apart, apart)), apart
    if distance > TINY and _is_point(ones, a) and _is_point(others, b):
        normal = apart[0] / distance, apart[1] / distance, apart[2] / distance
    else:
        distance, normal = _distance(None, first, second, apart, apart)
    if distance == 0.0:
        distance, normal = _way_out(first, second, apart, ones[a + IS_2D] != 0.0)
    time, struck = _impact(None, first, second, apart, motion, radius, distance - radius, normal)
    if time < inf:
        normal = struck
    return distance - radius, time, (normal[0] + 0.0, normal[1] + 0.0, normal[2] + 0.0)


@kernel("void(f8[::1], f8[::1], i8[::1], f8[::1], i8[::1], f8[::1], f8, f8[::1])")
def meet_pairs(
    hulls: Any, ones: Any, one_rows: Any, others: Any, other_rows: Any, paths: Any, reach: float, results: Any
) -> None:
    for pair in range(len(one_rows)):
        at, out = pair * 6 if len(paths) > 6 else 0, pair * 5
        offset, motion = (paths[at], paths[at + 1], paths[at + 2]), (paths[at + 3], paths[at + 4], paths[at + 5])
        gap, time, normal = meet_pair(
            hulls, ones, one_rows[pair] * WIDTH, others, other_rows[pair] * WIDTH, offset, motion, reach
        )
        results[out + GAP], results[out + TIME] = gap, time
        results[out + NORMAL], results[out + NORMAL + 1], results[out + NORMAL + 2] = normal


def meet(
    ones: Floats,
    one_rows: Any,
    others: Floats,
    other_rows: Any,
    hulls: Floats,
    paths: Floats = STILL,
    reach: float = TINY,
) -> Floats:
    """A row of results for each pair of `ones[one_rows]` and `others[other_rows]`.

    A path, one for all or one for each pair, is an offset of the first shape and then its motion. GAP is their
    distance before the motion, negative if they overlap, and may be inf if they never come within `reach`. TIME is
    the part of the motion after which the first runs into the second, or inf. NORMAL points from the second to the
    first, at that time if there is one.
    """
    results = np.zeros((len(one_rows), 5))
    arrays = ones.ravel(), one_rows, others.ravel(), other_rows, paths.ravel()
    meet_pairs(len(one_rows) * 12, hulls, *arrays, reach, results.ravel())
    return results
