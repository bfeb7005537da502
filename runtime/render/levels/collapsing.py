"""The kernels of the simplifier: Garland and Heckbert's quadric edge collapse, with Hoppe's attribute quadrics.

A point is a position, and a wedge is a point with one set of attributes, so a point on a seam has several wedges.
A corner is three times a triangle, plus 0, 1 or 2. A collapse moves a point onto a neighbour, and makes no new vertex.
"""

from math import inf, sqrt
from typing import Any

from greenroom.core.kernel import helper, kernel
from greenroom.scene.values import Vec3
from greenroom.spatial.vectors import cross, dot, minus, times

_LENGTHS, _SHADES, _SEAMS, _AREA, _SEAM_LENGTH, GRADIENTS = 0, 10, 20, 30, 31, 32
"""The columns of a wedge's row: three symmetric 4 x 4 matrices, their weights, and four numbers for each attribute."""
LARGEST_FAN = 32
_MOST_NEIGHBOURS = 200
_LEAST_AREA = 0.8
"""The share of its first area that every patch keeps. Thin parts would otherwise waste away within the error."""
_LEAST_COSINE = 0.25
"""Of the angle by which one collapse may turn a triangle."""
_EDGE_COST = 1e-3
"""Makes short edges go first where the surface is flat."""


@helper
def _at(points: Any, index: int) -> Vec3:
    return points[index, 0], points[index, 1], points[index, 2]


@helper
def _next(corner: int) -> int:
    return corner - 2 if corner % 3 == 2 else corner + 1


@helper
def _add_square(row: Any, normal: Vec3, offset: float, weight: float) -> None:
    """Add the square of `normal . point + offset` to the matrix at the start of `row`."""
    plane, at = (normal[0], normal[1], normal[2], offset), 0
    for first in range(4):
        for second in range(first, 4):
            row[at] += plane[first] * plane[second] * weight * (1 if first == second else 2)
            at += 1


@helper
def _squares(quadrics: Any, wedge: int, at: int, point: Vec3) -> float:
    whole, total = (point[0], point[1], point[2], 1.0), 0.0
    for first in range(4):
        for second in range(first, 4):
            total += quadrics[wedge, at] * whole[first] * whole[second]
            at += 1
    return total


@kernel("void(i8[::1], i8[::1], f8[:, ::1], f4[:, ::1], i8, b1[::1], f8[:, ::1], f8[::1], i8[::1], i8[::1])")
def prepare(
    wedges: Any,
    corners: Any,
    points: Any,
    attributes: Any,
    lengths: int,
    on_seam: Any,
    quadrics: Any,
    areas: Any,
    first_corners: Any,
    next_corners: Any,
) -> None:
    """Sum each wedge's quadrics, measure each triangle, and link the corners at each point.

    `wedges` and `corners` give each corner's wedge and point. The first `lengths` attributes are lengths, as positions
    are, and the others are shades. `on_seam` is for the edge that leaves each corner.
    """
    for corner in range(len(corners)):
        next_corners[corner], first_corners[corners[corner]] = first_corners[corners[corner]], corner
        second = _next(corner)
        third, here, row = _next(second), _at(points, corners[corner]), quadrics[wedges[corner]]
        out, back = minus(_at(points, corners[second]), here), minus(_at(points, corners[third]), here)
        normal = cross(out, back)
        doubled = sqrt(dot(normal, normal))
        areas[corner // 3] = doubled / 2
        if doubled < 1e-18:
            continue
        normal, weight = times(normal, 1 / doubled), doubled / 6
        row[_AREA] += weight
        _add_square(row[_LENGTHS:], normal, -dot(normal, here), weight)
        to_second, to_third = times(cross(back, normal), 1 / doubled), times(cross(out, normal), 1 / doubled)
        for index in range(attributes.shape[1]):
            value = float(attributes[wedges[corner], index])
            slope = minus(
                times(to_second, attributes[wedges[second], index] - value),
                times(to_third, attributes[wedges[third], index] - value),
            )
            offset, at = value - dot(slope, here), GRADIENTS + index * 4
            _add_square(row[_LENGTHS if index < lengths else _SHADES :], slope, offset, weight)
            for axis in range(3):
                row[at + axis] += slope[axis] * weight
            row[at + 3] += offset * weight
        if on_seam[corner]:
            length = sqrt(dot(out, out))
            across = times(cross(out, normal), 1 / length)
            for end in (corner, second):
                _add_square(quadrics[wedges[end]][_SEAMS:], across, -dot(across, here), length)
                quadrics[wedges[end], _SEAM_LENGTH] += length


@helper
def _wedge_error(quadrics: Any, attributes: Any, lengths: int, wedge: int, onto: int, point: Vec3) -> float:
    """The squared error of moving a wedge onto another. A wrong shade counts by the width of the patch that has it."""
    area = quadrics[wedge, _AREA]
    length, shade = _squares(quadrics, wedge, int(_LENGTHS), point), _squares(quadrics, wedge, int(_SHADES), point)
    for index in range(attributes.shape[1]):
        at, value = GRADIENTS + index * 4, float(attributes[onto, index])
        slope = quadrics[wedge, at], quadrics[wedge, at + 1], quadrics[wedge, at + 2]
        term = value * (value * area - 2 * (dot(slope, point) + quadrics[wedge, at + 3]))
        if index < lengths:
            length += term
        else:
            shade += term
    seam = _squares(quadrics, wedge, int(_SEAMS), point) / (quadrics[wedge, _SEAM_LENGTH] + 1e-30)
    return float(max(length / (area + 1e-30) + shade, seam, 0.0))


@helper
def _to_edge(point: Vec3, edge: Vec3) -> float:
    gap = minus(point, times(edge, min(max(dot(point, edge) / (dot(edge, edge) + 1e-300), 0.0), 1.0)))
    return dot(gap, gap)


@helper
def _to_triangle(point: Vec3, a: Vec3, b: Vec3) -> float:
    """The squared distance to a triangle whose third corner is the origin."""
    normal, past, edge = cross(a, b), minus(point, a), minus(b, a)
    if min(dot(cross(a, point), normal), dot(cross(point, b), normal), dot(cross(edge, past), normal)) > 0:
        return dot(point, normal) ** 2 / dot(normal, normal)
    return min(_to_edge(point, a), _to_edge(point, b), _to_edge(past, edge))


@helper
def _gather(point: int, corners: Any, first_corners: Any, next_corners: Any, fan: Any) -> int:
    """List the corners at a point, and unlink those that are gone. Return their number, or 0 if they do not fit."""
    count, corner, former = 0, first_corners[point], -1
    while corner >= 0:
        if corners[corner] >= 0:
            if count == len(fan):
                return 0
            fan[count], former = corner, corner
            count += 1
        elif former < 0:
            first_corners[point] = next_corners[corner]
        else:
            next_corners[former] = next_corners[corner]
        corner = next_corners[corner]
    return count


@helper
def _area_after(fan: Any, target: int, corners: Any, points: Any, shares: Any) -> float:
    """The area of a fan with its middle at `target`, or 0 if that folds it. `shares` gets each triangle's."""
    here, there, total = _at(points, corners[fan[0]]), _at(points, target), 0.0
    for index in range(len(fan)):
        second, third = corners[_next(fan[index])], corners[_next(_next(fan[index]))]
        shares[index] = 0.0
        if target != second and target != third:
            a, b = _at(points, second), _at(points, third)
            old, new = cross(minus(a, here), minus(b, here)), cross(minus(a, there), minus(b, there))
            size, former = sqrt(dot(new, new)), sqrt(dot(old, old))
            if size <= former * 1e-4 or dot(old, new) < _LEAST_COSINE * size * former:
                return 0.0
            shares[index] = size / 2
            total += size / 2
    return total


@helper
def _rehome(fan: Any, target: int, corners: Any, points: Any, shares: Any, held: Any, links: Any, most: float) -> float:
    """Find a new triangle within `most` of the fan's middle, and of each point that its triangles stand for.

    Return 0, or the distance of a point that has none. A row of `links` is the next point, and the home that was found.
    """
    there = _at(points, target)
    for index in range(-1, len(fan)):
        point = corners[fan[0]] if index < 0 else held[fan[index] // 3]
        while point >= 0:
            place, nearest = minus(_at(points, point), there), inf
            for step in range(len(fan)):
                home = (index + 1 + step) % len(fan) if index < 0 else (index + step) % len(fan)
                if shares[home] > 0:
                    second = _next(fan[home])
                    a, b = _at(points, corners[second]), _at(points, corners[_next(second)])
                    nearest = min(nearest, _to_triangle(place, minus(a, there), minus(b, there)))
                    if nearest <= most * most:
                        links[point, 1] = fan[home] // 3
                        break
            if nearest > most * most:
                return max(sqrt(nearest), most * 1.001)
            point = links[point, 0]
    return 0.0


@helper
def _pinches(fan: Any, others: Any, corners: Any) -> bool:
    """Whether two fans share a neighbour besides the two beside their edge. Joining them would close a tube."""
    shared = 0
    for corner in fan:
        neighbour = corners[_next(corner)]
        for other in others:
            if neighbour == corners[_next(other)] or neighbour == corners[_next(_next(other))]:
                shared += 1
                break
    return shared != 2


@kernel(
    "i8(f8, i8[::1], i8[::1], f8[:, ::1], f4[:, ::1], i8, f8[:, ::1], f8[::1], i8[::1], i8[::1], b1[::1], f8[::1],"
    " i8[::1], i8[:, ::1], i8[:, ::1], f8[:, ::1])"
)
def collapse(
    most: float,
    wedges: Any,
    corners: Any,
    points: Any,
    attributes: Any,
    lengths: int,
    quadrics: Any,
    areas: Any,
    first_corners: Any,
    next_corners: Any,
    free: Any,
    waits: Any,
    held: Any,
    links: Any,
    lists: Any,
    numbers: Any,
) -> int:
    """Go once over the `free` points, collapse those that can go within the error `most`, and return their number.

    The corners of a triangle that goes become -1. `waits` is the error below which a point need not be tried again.
    `areas` and `held` are the area and the first of the points that each triangle stands for. The last two are scratch.
    """
    costs, shares, across, done = numbers[0], numbers[1], lists[2], 0
    for point in range(len(points)):
        if not free[point] or waits[point] > most:
            continue
        if waits[point] < 0:
            # It has just taken in a neighbour. Sitting out one round keeps the triangles even.
            waits[point] = 0.0
            continue
        fan = lists[0][: _gather(point, corners, first_corners, next_corners, lists[0][:LARGEST_FAN])]
        owed = 0.0
        for index in range(len(fan)):
            corner, costs[index] = fan[index], inf
            owed += areas[corner // 3]
            target, beside = corners[_next(corner)], -1
            for other in fan:
                if corners[_next(_next(other))] == target:
                    beside = other
            left, right, across[index] = wedges[corner], wedges[beside], beside
            onto_left, onto_right = wedges[_next(corner)], wedges[_next(_next(beside))]
            # Every wedge needs one of its own to go to, so a seam shortens only along itself.
            fits = beside >= 0 and (left != right or onto_left == onto_right)
            for other in fan:
                fits &= wedges[other] == left or wedges[other] == right
            if fits:
                there = _at(points, target)
                error = _wedge_error(quadrics, attributes, lengths, left, onto_left, there)
                if left != right:
                    error = max(error, _wedge_error(quadrics, attributes, lengths, right, onto_right, there))
                edge = minus(there, _at(points, point))
                costs[index] = sqrt(error + dot(edge, edge) * _EDGE_COST**2)
        best, target, area = -1, -1, 0.0
        while True:
            waits[point] = inf
            for index in range(len(fan)):
                if costs[index] < waits[point]:
                    best, waits[point] = index, costs[index]
            if waits[point] > most:
                break
            target, costs[best] = corners[_next(fan[best])], inf
            area = _area_after(fan, target, corners, points, shares)
            if area > owed * _LEAST_AREA:
                others = lists[1][: _gather(target, corners, first_corners, next_corners, lists[1][:_MOST_NEIGHBOURS])]
                if not _pinches(fan, others, corners):
                    costs[best] = _rehome(fan, target, corners, points, shares, held, links, most)
                    if costs[best] == 0:
                        break
        if waits[point] > most:
            continue

        corner, beside = fan[best], across[best]
        left, right = wedges[corner], wedges[beside]
        onto_left, onto_right = wedges[_next(corner)], wedges[_next(_next(beside))]
        for column in range(quadrics.shape[1]):
            quadrics[onto_left, column] += quadrics[left, column]
            if left != right:
                quadrics[onto_right, column] += quadrics[right, column]
        # `across` is free now, and keeps the heads of the old lists while the new ones are linked.
        across[len(fan)] = point
        for index in range(len(fan)):
            corner = fan[index]
            across[index], held[corner // 3] = held[corner // 3], -1
            areas[corner // 3] = owed * shares[index] / area
            waits[corners[_next(corner)]] = min(waits[corners[_next(corner)]], 0.0)
            if shares[index] > 0:
                corners[corner], wedges[corner] = target, onto_left if wedges[corner] == left else onto_right
                next_corners[corner], first_corners[target] = first_corners[target], corner
            else:
                corners[corner] = corners[_next(corner)] = corners[_next(_next(corner))] = -1
        for index in range(len(fan) + 1):
            moved = across[index]
            while moved >= 0:
                following, home = links[moved, 0], links[moved, 1]
                links[moved, 0], held[home] = held[home], moved
                moved = following
        free[point], waits[target] = False, -1.0
        done += 1
    return done


SCRATCH = _MOST_NEIGHBOURS
"""The length of the rows of `collapse`'s scratch arrays."""
