"""Ray tracing for kernels: a BVH over the instances, and one over the triangles of each mesh.

The arrays are those of `world.World`. Everything is float64 in world space, so a scene needs no origin of its own.
"""

from math import cos, floor, inf, pi, sin, sqrt
from typing import Any

from greenroom.core.kernel import helper
from greenroom.scene.values import Vec3
from greenroom.spatial.vectors import cross, dot, times

WORLD = "Tuple((f8[:,::1], i8[::1], f8[:,::1], i8[:,::1], f4[:,::1], f4[:,::1], f4[:,:,:,::1]))"
"""Nodes, the instances in the order of their leaves, their placements and links, triangles, materials and textures."""

INVERSE, ORIGIN, AXES, TINT, WIDTH = 6, 15, 18, 27, 30
"""Columns of a placement, after its box."""
FIRST_NODE, LEAVES, LEAF_SIZE, FIRST_TRIANGLE, FIRST_MATERIAL, FLAGS = range(6)
"""Columns of an instance's links."""
CASTS, CLOSED, GROUND = 1, 2, 4
UVS, COLOR, PRIMITIVE, TRIANGLE_SIZE = 9, 15, 18, 19
"""Columns of a triangle, after its corners."""
ALPHA, MAPPED_GLOW, GLOW, COLOR_MAP, GLOW_MAP, TWO_SIDED, MEAN_GLOW, MATERIAL_SIZE = 3, 4, 7, 10, 11, 12, 13, 14
"""Columns of a material, after its colour. ALPHA is the share of rays that it stops; above 1, its colour map says."""
TEXTURE_SIDE = 32

SEEING, TO_SUN, TO_LAMP, FROM_LAMP, WALLS, SHEETS = range(6)
"""What a ray looks for: the nearest surface; any that casts a shadow, or the nearest; the nearest wall, or open one."""
LIFT = 1e-4
"""How far from a surface its rays start."""


@helper
def along(start: Vec3, direction: Vec3, distance: float) -> Vec3:
    return start[0] + direction[0] * distance, start[1] + direction[1] * distance, start[2] + direction[2] * distance


@helper
def three(table: Any, row: int, column: int) -> Vec3:
    # Adding a float64 widens a float32, which numba's float() does not.
    return table[row, column] + 0.0, table[row, column + 1] + 0.0, table[row, column + 2] + 0.0


@helper
def turned(table: Any, row: int, column: int, vector: Vec3) -> Vec3:
    """A vector times the 3 x 3 matrix that starts at a column."""
    x, y, z = three(table, row, column), three(table, row, column + 3), three(table, row, column + 6)
    return dot(x, vector), dot(y, vector), dot(z, vector)


@helper
def mixed(seed: int, other: int) -> int:
    """A 32-bit hash of two numbers."""
    word = (seed + (other & 0xFFFFFFFF) * 0x2C9277B5 + 0x68E31DA4) & 0xFFFFFFFF
    word = ((word ^ word >> 16) * 0x21F0AAAD) & 0xFFFFFFFF
    word = ((word ^ word >> 15) * 0x735A2D97) & 0xFFFFFFFF
    return word ^ word >> 15


@helper
def chance(seed: int, other: int) -> float:
    return mixed(seed, other) / 4294967296.0


@helper
def spread(seed: int, index: int) -> tuple[float, float]:
    """A point of the unit square. Those of one seed lie evenly, however many are taken."""
    u, v = chance(seed, -1) + index * 0.7548776662466927, chance(seed, -2) + index * 0.5698402909980532
    return u - floor(u), v - floor(v)


@helper
def about(axis: Vec3, height: float, turn: float) -> Vec3:
    """The unit vector with this height along an axis, and this share of a turn about it."""
    side = cross(axis, (1.0, 0.0, 0.0) if abs(axis[0]) < 0.7 else (0.0, 1.0, 0.0))
    side = times(side, sqrt(max(1.0 - height * height, 0.0) / dot(side, side)))
    return along(along(times(axis, height), side, cos(2 * pi * turn)), cross(axis, side), sin(2 * pi * turn))


@helper
def reciprocal(direction: Vec3) -> Vec3:
    return 1.0 / (direction[0] + 1e-200), 1.0 / (direction[1] + 1e-200), 1.0 / (direction[2] + 1e-200)


@helper
def entry(boxes: Any, row: int, origin: Vec3, inverse: Vec3, reach: float) -> float:
    """How far along a ray it enters a box, or inf."""
    x, y, z = 3 * (inverse[0] < 0), 3 * (inverse[1] < 0), 3 * (inverse[2] < 0)
    enters = max((boxes[row, x] - origin[0]) * inverse[0], (boxes[row, 1 + y] - origin[1]) * inverse[1])
    leaves = min((boxes[row, 3 - x] - origin[0]) * inverse[0], (boxes[row, 4 - y] - origin[1]) * inverse[1])
    enters = max(enters, max((boxes[row, 2 + z] - origin[2]) * inverse[2], 0.0))
    leaves = min(leaves, min((boxes[row, 5 - z] - origin[2]) * inverse[2], reach))
    return enters if enters <= leaves else inf


@helper
def _next_leaf(
    nodes: Any, first: int, leaves: int, node: int, trail: int, origin: Vec3, inverse: Vec3, reach: float
) -> tuple[int, int]:
    """Walk to the next leaf that a ray enters, nearer children first. Start with 0 and 1; node 0 is the end.

    `trail` has a bit for each level whose other child is still to be visited.
    """
    while trail:
        while not trail & 1:
            node, trail = node >> 1, trail >> 1
        node, trail = node ^ 1, trail ^ 1
        nearest = entry(nodes, first + node, origin, inverse, reach)
        while nearest < inf and node < leaves:
            left = entry(nodes, first + node * 2, origin, inverse, reach)
            right = entry(nodes, first + node * 2 + 1, origin, inverse, reach)
            node, trail, nearest = node * 2 + (right < left), trail * 2 + (max(left, right) < inf), min(left, right)
        if nearest < inf:
            return node, trail
    return 0, 0


@helper
def _crossing(triangles: Any, row: int, origin: Vec3, direction: Vec3) -> tuple[float, float, float, bool]:
    """The distance to a triangle or inf, the barycentric coordinates there, and whether the ray meets its front."""
    corner = three(triangles, row, 0)
    one, other = along(three(triangles, row, 3), corner, -1.0), along(three(triangles, row, 6), corner, -1.0)
    across, start = cross(direction, other), along(origin, corner, -1.0)
    inverse = 1.0 / dot(one, across)
    u = dot(start, across) * inverse
    if not -1e-9 <= u <= 1 + 1e-9:
        return inf, 0.0, 0.0, False
    up = cross(start, one)
    v, distance = dot(direction, up) * inverse, dot(other, up) * inverse
    return (distance if v >= -1e-9 and u + v <= 1 + 1e-9 and distance > 0 else inf), u, v, inverse > 0


@helper
def _texel(triangles: Any, row: int, u: float, v: float) -> tuple[int, int]:
    w = 1.0 - u - v
    x = triangles[row, UVS] * w + triangles[row, UVS + 2] * u + triangles[row, UVS + 4] * v
    y = triangles[row, UVS + 1] * w + triangles[row, UVS + 3] * u + triangles[row, UVS + 5] * v
    return floor(y * TEXTURE_SIDE) % TEXTURE_SIDE, floor(x * TEXTURE_SIDE) % TEXTURE_SIDE


@helper
def trace(
    world: Any, origin: Vec3, direction: Vec3, reach: float, purpose: int, width: float
) -> tuple[float, int, int]:
    """The distance, the instance and its triangle, or `reach` and -1. Instances narrower than `width` are passed.

    Of two hits at one distance the first instance wins, so the result does not depend on the shape of the tree.
    """
    nodes, order, placements, links, triangles, materials, textures = world
    inverse, found, found_triangle = reciprocal(direction), -1, -1
    leaves, size = order[0], order[1]
    node, trail = 0, 1
    while True:
        node, trail = _next_leaf(nodes, 0, leaves, node, trail, origin, inverse, reach)
        if not node:
            return reach, found, found_triangle
        for place in range(2 + (node - leaves) * size, 2 + (node - leaves + 1) * size):
            instance = order[place]
            if instance < 0 or entry(placements, instance, origin, inverse, reach) == inf:
                continue
            flags = links[instance, FLAGS]
            if purpose != SEEING and not flags & CASTS:
                continue
            if purpose >= WALLS and (flags & GROUND or placements[instance, WIDTH] < width):
                continue
            if purpose == SHEETS and flags & CLOSED:
                continue
            start = turned(placements, instance, INVERSE, along(origin, three(placements, instance, ORIGIN), -1.0))
            heading = turned(placements, instance, INVERSE, direction)
            slopes, first, count = reciprocal(heading), links[instance, FIRST_TRIANGLE], links[instance, LEAF_SIZE]
            root, inner_leaves = links[instance, FIRST_NODE], links[instance, LEAVES]
            leaf, path = 0, 1
            while True:
                leaf, path = _next_leaf(nodes, root, inner_leaves, leaf, path, start, slopes, reach)
                if not leaf:
                    break
                for row in range(first + (leaf - inner_leaves) * count, first + (leaf - inner_leaves + 1) * count):
                    distance, u, v, is_front = _crossing(triangles, row, start, heading)
                    if distance > reach or (distance == reach and instance >= found):
                        continue
                    material = links[instance, FIRST_MATERIAL] + int(triangles[row, PRIMITIVE])
                    # A lamp shines out of a mesh that it is in, and what casts no shadow has no back.
                    is_spared = purpose == TO_LAMP if is_front else purpose == FROM_LAMP or not flags & CASTS
                    if is_spared and not materials[material, TWO_SIDED]:
                        continue
                    alpha = materials[material, ALPHA] + 0.0
                    if alpha > 1:
                        y, x = _texel(triangles, row, u, v)
                        alpha = textures[int(materials[material, COLOR_MAP]), y, x, 3] + 0.0
                    if alpha < 1 and (purpose >= WALLS or chance(int(u * 1e9), int(v * 1e9)) >= alpha):
                        continue
                    reach, found, found_triangle = distance, instance, row - first
                    if TO_SUN <= purpose <= TO_LAMP:
                        return reach, found, found_triangle


@helper
def point_on(world: Any, instance: int, triangle: int, u: float, v: float) -> Vec3:
    """A point of a triangle, from one of the unit square."""
    placements, triangles, row = world[2], world[4], world[3][instance, FIRST_TRIANGLE] + triangle
    if u + v > 1:
        u, v = 1 - u, 1 - v
    point = along(times(three(triangles, row, 0), 1 - u - v), three(triangles, row, 3), u)
    point = turned(placements, instance, AXES, along(point, three(triangles, row, 6), v))
    return along(point, three(placements, instance, ORIGIN), 1.0)


@helper
def front_of(world: Any, instance: int, triangle: int) -> Vec3:
    """The unit normal of a triangle's front."""
    placements, triangles, row = world[2], world[4], world[3][instance, FIRST_TRIANGLE] + triangle
    corner = three(triangles, row, 0)
    x, y, z = cross(along(three(triangles, row, 3), corner, -1.0), along(three(triangles, row, 6), corner, -1.0))
    normal = along(times(three(placements, instance, INVERSE), x), three(placements, instance, INVERSE + 3), y)
    normal = along(normal, three(placements, instance, INVERSE + 6), z)
    return times(normal, 1.0 / sqrt(dot(normal, normal) + 1e-300))


@helper
def material_of(world: Any, instance: int, triangle: int) -> int:
    links = world[3]
    return int(links[instance, FIRST_MATERIAL] + int(world[4][links[instance, FIRST_TRIANGLE] + triangle, PRIMITIVE]))


@helper
def is_solid(world: Any, instance: int, triangle: int) -> bool:
    """Whether what lies behind a triangle is the inside of something."""
    is_two_sided = world[5][material_of(world, instance, triangle), TWO_SIDED] > 0
    return bool(world[3][instance, FLAGS] & (CLOSED | GROUND)) and not is_two_sided


@helper
def surface_at(world: Any, instance: int, triangle: int, origin: Vec3, direction: Vec3) -> tuple[Vec3, Vec3, Vec3]:
    """Where a ray meets a triangle: the normal on the ray's side, the albedo, and the radiance that it gives off."""
    _, _, placements, links, triangles, materials, textures = world
    row, material = links[instance, FIRST_TRIANGLE] + triangle, material_of(world, instance, triangle)
    normal = front_of(world, instance, triangle)
    is_back = dot(normal, direction) > 0
    if is_back:
        normal = times(normal, -1.0)
    y, x, color_map, glow_map = 0, 0, int(materials[material, COLOR_MAP]), int(materials[material, GLOW_MAP])
    if color_map or glow_map:
        start = turned(placements, instance, INVERSE, along(origin, three(placements, instance, ORIGIN), -1.0))
        _, u, v, _ = _crossing(triangles, row, start, turned(placements, instance, INVERSE, direction))
        y, x = _texel(triangles, row, u, v)
    color = _times(three(materials, material, 0), three(textures[color_map, y], x, 0))
    color = _times(color, _times(three(triangles, row, COLOR), three(placements, instance, TINT)))
    # A dielectric reflects a little of every colour at its surface, and no real paint gives back everything.
    albedo = min(color[0] * 0.96 + 0.02, 0.95), min(color[1] * 0.96 + 0.02, 0.95), min(color[2] * 0.96 + 0.02, 0.95)
    glow = _times(three(materials, material, MAPPED_GLOW), three(textures[glow_map, y], x, 0))
    glow = along(glow, three(materials, material, GLOW), 1.0)
    return normal, albedo, times(glow, 0.0 if is_back and not materials[material, TWO_SIDED] else 1.0)


@helper
def _times(a: Vec3, b: Vec3) -> Vec3:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]
