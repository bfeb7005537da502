"""Kernels that carry light: the probes' rays, the light where they land, and its bounces.

A probe's rays are spread over bins of equal solid angle. What they find is summed by the bin, and a matrix turns the
bins into an octahedral map of irradiance over pi, whose fourth channel is the share of open sky.
"""

from math import atan2, cos, floor, inf, pi, sin, sqrt
from typing import Any

from greenroom.core.kernel import helper, kernel
from greenroom.scene.values import Vec3
from greenroom.spatial.vectors import dot, times

from .octree import FAR, LIGHT_SIDE, NORMAL_BIAS, folded, node_at, visibility
from .sources import BANDS, SECTORS
from .tracing import (
    FROM_LAMP,
    LIFT,
    MEAN_GLOW,
    SEEING,
    TO_LAMP,
    TO_SUN,
    TWO_SIDED,
    WORLD,
    about,
    along,
    chance,
    entry,
    front_of,
    material_of,
    mixed,
    point_on,
    reciprocal,
    spread,
    surface_at,
    three,
    trace,
)

BINS, TEXELS = BANDS * SECTORS, LIGHT_SIDE * LIGHT_SIDE
IS_LAMP, POSITION, BACK, COLOR, REACH, CONE_SCALE, CONE_OFFSET, EDGE, SHARE = 0, 1, 4, 7, 10, 11, 12, 13, 14
"""Columns of a light. EDGE is the cosine at its cone's edge, and SHARE its part of the sources."""
RAYS_A_SOURCE = 4
"""A probe aims at one bright spot for this many of its rays."""
UNKNOWN = -2
"""In place of a ray's instance, or of the light that it was tested against."""

_PROBES = "Tuple((f8[:,::1], i8[::1], i8[::1], f4[:,:,::1]))"
"""Positions, seeds, the first ray of each, and depth maps."""
_GRID = "Tuple((i8[:,::1], f8[::1], i4[:,::1]))"
"""Nodes, the frame, and the probes at each node's corners."""
_RAYS = "Tuple((f4[::1], i4[:,::1], i2[:,::1]))"
"""Distances; instances and triangles; and for a sun and a lamp, twice its number plus 1 if it shone there."""


@helper
def _direction(seed: int, ray: int, each: int) -> Vec3:
    cell = ray // each
    u, v = spread(mixed(seed, cell), ray - cell * each)
    y, turn = 1 - 2 * (cell // SECTORS + u) / BANDS, 2 * pi * (cell % SECTORS + v) / SECTORS
    return sqrt(1 - y * y) * cos(turn), y, sqrt(1 - y * y) * sin(turn)


@helper
def _crosses(boxes: Any, origin: Vec3, direction: Vec3, reach: float) -> bool:
    inverse, nearest = reciprocal(direction), inf
    for box in range(len(boxes)):
        nearest = min(nearest, entry(boxes, box, origin, inverse, reach))
    return nearest < inf


@helper
def _shining(lights: Any, light: int, point: Vec3, normal: Vec3) -> tuple[float, Vec3, float]:
    """What multiplies a light's colour at a point, as in include/lighting.glsl; the way to it; and how far it is."""
    back = three(lights, light, BACK)
    if not lights[light, IS_LAMP]:
        return max(dot(back, normal), 0.0), back, FAR
    way = along(three(lights, light, POSITION), point, -1.0)
    squared = max(dot(way, way), 1e-8)
    part = squared / lights[light, REACH] ** 2
    if part >= 1:
        return 0.0, back, FAR
    way = times(way, 1 / sqrt(squared))
    cone = min(max(dot(back, way) * lights[light, CONE_SCALE] + lights[light, CONE_OFFSET], 0.0), 1.0)
    return max(dot(way, normal), 0.0) * cone * cone * (1 - part * part) / squared, way, sqrt(squared)


@helper
def _lamp_density(lights: Any, light: int, slant: float, distance: float) -> float:
    """The probability density, by area, of a lamp's bright spots on a surface."""
    return float(lights[light, SHARE] * slant / (distance * distance * 2 * pi * (1 - lights[light, EDGE])))


@kernel(f"void({WORLD}, f8[:,::1], i8[:,::1], f8, f8[:,::1])")
def find_sources(world: Any, lights: Any, choices: Any, glow_density: float, sources: Any) -> None:
    """Find bright spots for probes to aim at: where lamps shine, and on glowing triangles.

    A choice is a lamp and -1, or an instance and a triangle. A source is a point, a normal, a radiance and a density.
    """
    for index in range(len(choices)):
        first, triangle, (u, v) = choices[index, 0], choices[index, 1], spread(len(choices), index)
        if triangle < 0:
            origin = three(lights, first, POSITION)
            direction = about(times(three(lights, first, BACK), -1.0), 1 - u * (1 - lights[first, EDGE]), v)
            distance, instance, triangle = trace(world, origin, direction, FAR, FROM_LAMP, 0.0)
            if instance < 0:
                continue
            normal, albedo, _ = surface_at(world, instance, triangle, origin, direction)
            point = along(origin, direction, distance)
            light = times(three(lights, first, COLOR), _shining(lights, first, point, normal)[0] / pi)
            radiance = light[0] * albedo[0], light[1] * albedo[1], light[2] * albedo[2]
            density = _lamp_density(lights, first, -dot(normal, direction), max(distance, 1e-4))
        else:
            point, normal = point_on(world, first, triangle, u, v), front_of(world, first, triangle)
            material = material_of(world, first, triangle)
            if index & 1 and world[5][material, TWO_SIDED]:
                normal = times(normal, -1.0)
            radiance = surface_at(world, first, triangle, along(point, normal, 1.0), times(normal, -1.0))[2]
            density = world[5][material, MEAN_GLOW] * glow_density
        point = along(point, normal, LIFT)
        for axis in range(3):
            sources[index, axis], sources[index, 3 + axis] = point[axis], normal[axis]
            sources[index, 6 + axis] = radiance[axis]
        sources[index, 9] = density


@helper
def _link(grid: Any, probes: Any, point: Vec3, seed: int) -> tuple[int, int]:
    """A probe that sees a point, chosen by its weight there, or -1; and the leaf."""
    nodes, frame, corners = grid
    x, y, z = times(along(point, (frame[0], frame[1], frame[2]), -1.0), 1 / frame[3])
    node = node_at(nodes, frame, floor(x), floor(y), floor(z), 1)
    if node < 0:
        return -1, -1
    side = nodes[node, 4]
    likely = 0
    likely += chance(seed, 3) * side < x - nodes[node, 1]
    likely += (chance(seed, 4) * side < y - nodes[node, 2]) * 2
    likely += (chance(seed, 5) * side < z - nodes[node, 3]) * 4
    for flipped in (0, 1, 4, 2, 5, 3, 6, 7):
        probe = int(corners[node, likely ^ flipped])
        if probe >= 0 and visibility(probes[3], probe, along(point, three(probes[0], probe, 0), -1.0), frame[8]) > 0.3:
            return probe, node
    return -1, node


@helper
def _add(bins: Any, cell: int, color: Vec3, factor: float) -> None:
    for channel in range(3):
        bins[cell, channel] += color[channel] * factor


@helper
def _convolve(bins: Any, weights: Any, out: Any) -> None:
    """Add the irradiance of the bins to (4, TEXELS)."""
    for cell in range(BINS):
        for channel in range(bins.shape[1]):
            value, bins[cell, channel] = bins[cell, channel], 0
            if value > 0:
                for texel in range(TEXELS):
                    out[channel, texel] += weights[cell, texel] * value


@kernel(
    f"void({WORLD}, {_GRID}, {_PROBES}, {_RAYS}, i8[::1], f8[:,::1], f8[:,::1], f8[:,::1], f8[:,::1], f8, f4[:,::1],"
    " f4[:,:,::1], i4[::1], u1[:,::1], i4[::1], f4[:,::1], i8[::1], i8, i8)"
)
def gather(
    world: Any,
    grid: Any,
    probes: Any,
    rays: Any,
    renumbered: Any,
    changes: Any,
    lights: Any,
    sky: Any,
    sources: Any,
    glow_density: float,
    weights: Any,
    direct: Any,
    links: Any,
    albedos: Any,
    orphans: Any,
    bins: Any,
    traced: Any,
    start: int,
    stop: int,
) -> None:
    """Find the light that reaches probes from the sky, and from surfaces that glow or are lit directly.

    What `rays` holds from an earlier solve is used again, unless its path crosses one of the `changes`. For the
    bounces, each ray gets the albedo where it lands, and a link to a texel of a probe that sees that place. Where no
    corner of the leaf does, the link is to the ray's own probe, and `orphans` has the leaf.
    """
    (positions, seeds, firsts, _), (distances, hits, shadows), finest = probes, rays, grid[1][3]
    for probe in range(start, stop):
        origin, first, count = three(positions, probe, 0), firsts[probe], firsts[probe + 1] - firsts[probe]
        each, aimed = count // BINS, count // RAYS_A_SOURCE if len(sources) else 0
        # Rays and aimed samples are joined by the balance heuristic: each is divided by the sum of both densities.
        even = count / (4 * pi)
        for ray in range(first, first + count):
            direction, cell = _direction(seeds[probe], ray - first, each), (ray - first) // each
            seed, instance, triangle = mixed(seeds[probe], ray - first + BINS), int(hits[ray, 0]), int(hits[ray, 1])
            if instance == UNKNOWN or _crosses(changes, origin, direction, distances[ray] * 1.001):
                distances[ray], instance, triangle = trace(world, origin, direction, FAR, SEEING, 0.0)
                shadows[ray, 0] = shadows[ray, 1] = UNKNOWN
                traced[0] += 1
            elif instance >= 0:
                instance = renumbered[instance]
            hits[ray, 0], hits[ray, 1], links[ray], orphans[ray] = instance, triangle, -1, -1
            if instance < 0:
                _add(bins, cell, three(sky, cell, 0), 1 / even)
                bins[cell, 3] += 1 / even
                continue
            normal, albedo, glow = surface_at(world, instance, triangle, origin, direction)
            distance = distances[ray] + 0.0
            point = along(along(origin, direction, distance * (1 - 2e-7)), normal, LIFT)
            to_angle = aimed * distance * distance / max(-dot(normal, direction), 1e-9)
            density = world[5][material_of(world, instance, triangle), MEAN_GLOW] * glow_density
            _add(bins, cell, glow, 1 / (even + density * to_angle))
            for is_lamp in range(2):
                chosen, total, share, luck = -1, 0.0, 1.0, chance(seed, is_lamp)
                for light in range(len(lights)):
                    if lights[light, IS_LAMP] == is_lamp:
                        weight = _shining(lights, light, point, normal)[0]
                        weight *= lights[light, COLOR] + lights[light, COLOR + 1] + lights[light, COLOR + 2]
                        if weight > 0:
                            total += weight
                            part = weight / total
                            if luck < part:
                                chosen, share, luck = light, weight, luck / part
                            else:
                                luck = (luck - part) / (1 - part)
                known, shadows[ray, is_lamp] = shadows[ray, is_lamp], UNKNOWN
                if chosen < 0:
                    continue
                strength, way, reach = _shining(lights, chosen, point, normal)
                if known >> 1 != chosen or _crosses(changes, point, way, reach):
                    known = chosen * 2 + (trace(world, point, way, reach, TO_LAMP if is_lamp else TO_SUN, 0.0)[1] < 0)
                shadows[ray, is_lamp] = known
                if known & 1:
                    density = _lamp_density(lights, chosen, dot(way, normal), reach) if is_lamp else 0.0
                    color = three(lights, chosen, COLOR)
                    color = color[0] * albedo[0], color[1] * albedo[1], color[2] * albedo[2]
                    _add(bins, cell, color, strength * total / (share * pi * (even + density * to_angle)))
            # The bias stays on the ray's side of anything thin, by going no further than the ray came.
            lifted = along(point, normal, min(finest * NORMAL_BIAS, distance))
            other, leaf = _link(grid, probes, lifted, seed)
            if other < 0:
                other = probe
                if leaf >= 0 and distance < grid[0][leaf, 4] * finest * 3:
                    orphans[ray] = leaf
            x, y = folded(normal, LIGHT_SIDE)
            column, row = min(int(x + chance(seed, 6)), LIGHT_SIDE - 1), min(int(y + chance(seed, 7)), LIGHT_SIDE - 1)
            links[ray] = other * TEXELS + row * LIGHT_SIDE + column
            for channel in range(3):
                albedos[ray, channel] = int(albedo[channel] * 255 + 0.5)
        for sample in range(aimed):
            source = int((sample + chance(seeds[probe], -3 - sample)) * len(sources) / aimed)
            way = along(three(sources, source, 0), origin, -1.0)
            distance = sqrt(dot(way, way)) + 1e-12
            way = times(way, 1 / distance)
            slant = -dot(way, three(sources, source, 3))
            if slant > 0 and trace(world, origin, way, distance - LIFT, SEEING, 0.0)[1] < 0:
                band = min(int((1 - way[1]) * BANDS / 2), BANDS - 1)
                sector = floor(atan2(way[2], way[0]) * SECTORS / (2 * pi)) % SECTORS
                density = sources[source, 9] * aimed * distance * distance / slant
                _add(bins, band * SECTORS + sector, three(sources, source, 6), 1 / (even + density))
        _convolve(bins, weights, direct[probe])


@kernel("void(i8[::1], i4[::1], u1[:,::1], f4[:,::1], f4[:,::1], f4[:,:,::1], f4[:,::1], i8, i8)")
def bounce(
    firsts: Any, links: Any, albedos: Any, weights: Any, former: Any, out: Any, bins: Any, start: int, stop: int
) -> None:
    """Add to `out` one more bounce of the light in `former`, which has a row for each texel."""
    for probe in range(start, stop):
        each = (firsts[probe + 1] - firsts[probe]) // BINS
        factor = 4 * pi / (255 * each * BINS)
        for cell in range(BINS):
            red = green = blue = 0.0
            for ray in range(firsts[probe] + cell * each, firsts[probe] + (cell + 1) * each):
                link = links[ray]
                if link >= 0:
                    red += former[link, 0] * albedos[ray, 0]
                    green += former[link, 1] * albedos[ray, 1]
                    blue += former[link, 2] * albedos[ray, 2]
            _add(bins, cell, (red, green, blue), factor)
        _convolve(bins, weights, out[probe])


@kernel("void(f8[:,::1], f4[:,:,::1], i8[:,::1], f8, f8[::1])")
def see_pairs(positions: Any, depths: Any, pairs: Any, tolerance: float, out: Any) -> None:
    """Whether the two probes of each pair see each other."""
    for index in range(len(pairs)):
        one, other = pairs[index, 0], pairs[index, 1]
        way = along(three(positions, other, 0), three(positions, one, 0), -1.0)
        out[index] = visibility(depths, one, way, tolerance) * visibility(depths, other, times(way, -1.0), tolerance)


@kernel("void(i8[:,::1], f8[::1], i8[:,::1], i8[::1])")
def find_leaves(nodes: Any, frame: Any, cells: Any, out: Any) -> None:
    for index in range(len(cells)):
        out[index] = node_at(nodes, frame, cells[index, 0], cells[index, 1], cells[index, 2], 1)


@kernel("void(i8[:,::1], f8[::1], f4[:,::1], f4[:,::1])")
def blend(pairs: Any, weights: Any, values: Any, out: Any) -> None:
    """For each pair, add the second's row of values, times the weight, to the first's row of `out`."""
    for index in range(len(pairs)):
        for column in range(values.shape[1]):
            out[pairs[index, 0], column] += values[pairs[index, 1], column] * weights[index]
