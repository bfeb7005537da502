"""Kernels for the layout: an octree that is fine where light changes quickly, with a probe at each corner of a leaf.

A grid is (nodes, frame). A node holds its first child or 0, its least corner and its side, in the finest cells.
The frame holds the origin, the finest side in metres, the side of a root in cells, the roots along each axis, and the
tolerance of `visibility`.
"""

from math import floor, inf, sqrt
from typing import Any

from greenroom.core.kernel import helper, kernel
from greenroom.scene.values import Vec3
from greenroom.spatial.vectors import dot, times

from .tracing import (
    CLOSED,
    FLAGS,
    LIFT,
    SEEING,
    SHEETS,
    TWO_SIDED,
    WALLS,
    WORLD,
    about,
    along,
    front_of,
    is_solid,
    material_of,
    point_on,
    spread,
    three,
    trace,
)

DEPTH_SIDE = 13
LIGHT_SIDE = 5
"""The sides of a probe's two octahedral maps. Texel centres lie on the edges, so filtering needs no border."""
NORMAL_BIAS = 0.2
"""How far off a surface its light is looked up, in the finest cells."""
TOLERANCE = 0.12
"""A probe counts for nothing at a point this many metres behind what it sees. It is less than a wall is thick."""
SURVEY_RAYS = 12
FEW_ESCAPES = 3
"""A place is indoors if no more of its rays than this reach the sky."""
FAR = 1e15


@kernel(f"void({WORLD}, i8[:,::1], f8[:,::1], i8, i8)")
def survey(world: Any, samples: Any, found: Any, start: int, stop: int) -> None:
    """Look around from points of the scenery, each given as an instance, a triangle and a seed.

    Finds the point, the harmonic mean of the distances, or inf if it is buried, and how many rays reach the sky.
    """
    for index in range(start, stop):
        instance, triangle, seed = samples[index, 0], samples[index, 1], samples[index, 2]
        normal, (u, v) = front_of(world, instance, triangle), spread(seed, 0)
        if seed & 1 and world[5][material_of(world, instance, triangle), TWO_SIDED]:
            normal = times(normal, -1.0)
        point = along(point_on(world, instance, triangle, u, v), normal, LIFT)
        nearness, escaped = 1e-12, 0
        for ray in range(SURVEY_RAYS):
            direction = about(normal, sqrt((ray + u) / SURVEY_RAYS), v + ray * 0.618034)
            distance, other, face = trace(world, point, direction, FAR, SEEING, 0.0)
            if other < 0:
                escaped += 1
            elif distance < 2 * LIFT or (
                dot(front_of(world, other, face), direction) > 0 and is_solid(world, other, face)
            ):
                nearness, escaped = 1e-12, SURVEY_RAYS
                break
            else:
                nearness += 1 / max(distance, 0.02)
        if escaped <= FEW_ESCAPES:
            # What faces the ground sees no sky, even out of doors. So look up from the space before it too.
            out = along(point, normal, trace(world, point, normal, 2.0, SEEING, 0.0)[0] / 2)
            for ray in range(SURVEY_RAYS):
                direction = about((0.0, 1.0, 0.0), (ray + u) / SURVEY_RAYS, v + ray * 0.618034)
                escaped += trace(world, out, direction, FAR, SEEING, 0.0)[1] < 0
                if escaped > FEW_ESCAPES:
                    break
        found[index, 0], found[index, 1], found[index, 2] = point
        found[index, 3], found[index, 4] = SURVEY_RAYS / nearness, escaped


@helper
def node_at(nodes: Any, frame: Any, x: int, y: int, z: int, side: int) -> int:
    """The leaf around a finest cell, or the node of this side if that comes first. -1 outside the grid."""
    root, wide, high, deep = int(frame[4]), int(frame[5]), int(frame[6]), int(frame[7])
    if min(x, y, z) < 0 or x >= wide * root or y >= high * root or z >= deep * root:
        return -1
    node = (x // root * high + y // root) * deep + z // root
    while nodes[node, 0] and root > side:
        root >>= 1
        node = nodes[node, 0] + (x & root > 0) + (y & root > 0) * 2 + (z & root > 0) * 4
    return node


@kernel("i8(i8[:,::1], f8[::1], i8, f8[:,::1])")
def subdivide(nodes: Any, frame: Any, count: int, wishes: Any) -> int:
    """Split nodes for each wish: a point, a radius and a side, in cells. Return the count, or -1 if they do not fit."""
    side = int(frame[4])
    while side > 1:
        for wish in range(len(wishes)):
            if wishes[wish, 4] >= side:
                continue
            # The margin grows with the side, so that neighbouring leaves differ little.
            (x, y, z), reach = three(wishes, wish, 0), wishes[wish, 3] + side * 0.125
            for i in range(floor((x - reach) / side), floor((x + reach) / side) + 1):
                for j in range(floor((y - reach) / side), floor((y + reach) / side) + 1):
                    for k in range(floor((z - reach) / side), floor((z + reach) / side) + 1):
                        node = node_at(nodes, frame, i * side, j * side, k * side, side)
                        if node < 0 or nodes[node, 0] or nodes[node, 4] != side:
                            continue
                        if count + 8 > len(nodes):
                            return -1
                        nodes[node, 0] = count
                        for child in range(8):
                            nodes[count, 0], nodes[count, 4] = 0, side // 2
                            for axis in range(3):
                                nodes[count, 1 + axis] = nodes[node, 1 + axis] + (child >> axis & 1) * (side // 2)
                            count += 1
        side >>= 1
    return count


@kernel(f"void({WORLD}, f8[:,::1], f8[::1], i8[::1], i8, i8)")
def settle(world: Any, positions: Any, sides: Any, openness: Any, start: int, stop: int) -> None:
    """Move probes out of solids and off surfaces. `openness` is how many of 26 rays escape, or -1 if one is stuck."""
    for probe in range(start, stop):
        home = point = three(positions, probe, 0)
        side, openness[probe] = sides[probe], -1
        for attempt in range(4):
            backs, solids, escaped, way_out, depth, push = 0, 0, 0, home, inf, (0.0, 0.0, 0.0)
            for ray in range(27):
                if ray == 13:
                    continue
                direction = ray % 3 - 0.987, ray // 3 % 3 - 1.007, ray // 9 - 0.981
                direction = times(direction, 1 / sqrt(dot(direction, direction)))
                distance, instance, triangle = trace(world, point, direction, FAR, SEEING, 0.0)
                if instance < 0:
                    escaped += 1
                    continue
                normal = front_of(world, instance, triangle)
                slant = dot(normal, direction)
                gap = distance * abs(slant)
                is_inside = slant > 0 and is_solid(world, instance, triangle)
                if slant > 0 and not world[5][material_of(world, instance, triangle), TWO_SIDED]:
                    backs, solids = backs + 1, solids + is_inside
                    if gap < depth:
                        way_out, depth = normal, gap
                if not is_inside and distance < side * 0.3:
                    normal = times(normal, -1.0 if slant > 0 else 1.0)
                    push = along(push, normal, max(side * 0.2 - gap - dot(push, normal), 0.0))
            # Under a ground plane there is little but its back and the sky, and that light must not come up.
            if solids > 5 or (backs > 5 and (26 - escaped - backs) * 2 < backs and way_out[1] > 0.5):
                point = along(point, way_out, depth + side * 0.1)
                moved = along(point, home, -1.0)
                if dot(moved, moved) > side * side * 0.5:
                    break
                continue
            positions[probe, 0], positions[probe, 1], positions[probe, 2] = point
            openness[probe] = escaped
            length = sqrt(dot(push, push))
            if length < side * 0.05 or attempt == 3:
                break
            # Go no further than half way to whatever lies opposite.
            push = times(push, 1 / length)
            point = along(point, push, trace(world, point, push, length * 2, SEEING, 0.0)[0] / 2)


@helper
def _unfolded(column: int, row: int) -> Vec3:
    x, z = column * 2 / (DEPTH_SIDE - 1) - 1, row * 2 / (DEPTH_SIDE - 1) - 1
    y = 1 - abs(x) - abs(z)
    return (x, y, z) if y >= 0 else ((1 - abs(z)) * (1 if x > 0 else -1), y, (1 - abs(x)) * (1 if z > 0 else -1))


@helper
def folded(direction: Vec3, side: int) -> tuple[float, float]:
    """Where a direction lies in an octahedral map, in texels."""
    x, y, z = times(direction, 1 / (abs(direction[0]) + abs(direction[1]) + abs(direction[2]) + 1e-30))
    if y < 0:
        x, z = (1 - abs(z)) * (1 if x >= 0 else -1), (1 - abs(x)) * (1 if z >= 0 else -1)
    return (x + 1) * (side - 1) / 2, (z + 1) * (side - 1) / 2


@kernel(f"void({WORLD}, f8[:,::1], f8[:,::1], i8[::1], f8, f4[:,:,::1], i8, i8)")
def map_depths(
    world: Any, positions: Any, ranges: Any, chosen: Any, tolerance: float, depths: Any, start: int, stop: int
) -> None:
    """Fill the chosen probes' maps with 1 / distance, for their reach and the least width of what counts as a wall.

    Distances are in the octahedron's own norm. A plane is then linear in the map, so that filtering gives a flat
    wall exactly, and errs to the safe side in a room's corners.
    """
    for probe in chosen[start:stop]:
        origin, reach, width = three(positions, probe, 0), ranges[probe, 0], ranges[probe, 1]
        for row in range(DEPTH_SIDE):
            for column in range(DEPTH_SIDE):
                direction, depths[probe, row, column] = _unfolded(column, row), 0.0
                distance, instance, triangle = trace(world, origin, direction, reach, WALLS, width)
                if instance < 0:
                    continue
                # The back of a single-sided sheet is never seen, so it can be given the thickness that it lacks.
                to_sheet = distance
                if world[3][instance, FLAGS] & CLOSED:
                    to_sheet, instance, triangle = trace(world, origin, direction, reach, SHEETS, width)
                if instance >= 0 and not world[5][material_of(world, instance, triangle), TWO_SIDED]:
                    slant = dot(front_of(world, instance, triangle), direction)
                    if slant > 0:
                        distance = min(distance, to_sheet - tolerance * 1.2 / slant)
                depths[probe, row, column] = 1 / max(distance, 1e-3)


@helper
def visibility(depths: Any, probe: int, offset: Vec3, tolerance: float) -> float:
    """From 0 to 1: whether a probe sees the point at an offset from it. include/indirect.glsl does the same."""
    x, y = folded(offset, DEPTH_SIDE)
    column, row = min(int(x), DEPTH_SIDE - 2), min(int(y), DEPTH_SIDE - 2)
    x, y = x - column, y - row
    upper = depths[probe, row, column] * (1 - x) + depths[probe, row, column + 1] * x
    lower = depths[probe, row + 1, column] * (1 - x) + depths[probe, row + 1, column + 1] * x
    beyond = (upper * (1 - y) + lower * y) * (abs(offset[0]) + abs(offset[1]) + abs(offset[2]))
    if beyond <= 1:
        return 1.0
    return float(max(1 - sqrt(dot(offset, offset)) * (1 - 1 / beyond) / tolerance, 0.0) ** 2)
