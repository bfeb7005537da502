"""Rasterises triangles into solid spans for each column of a tile, as Recast does.

Rasterising is conservative, and spans are unions of intervals, so the result does not depend on the triangles' order.
"""

from math import floor, inf, sqrt
from typing import Any

from greenroom.core.kernel import helper, kernel

LOW, HIGH, WALKABLE, SPAN = 0, 1, 2, 3
"""A span: its bottom, its top, and the height of its highest surface that is flat enough to stand on."""
_EDGE = 1e-6
_INWARDS = 1e-4
"""A face is moved this far into its solid, so that a wall on a cell's border fills only the cell behind it."""


@helper
def _add_span(
    heads: Any, links: Any, spans: Any, used: int, column: int, low: float, high: float, walkable: float
) -> int:
    """Merge an interval into a column's sorted list. Return the count of spans used."""
    before, at, free = 0, heads[column], 0
    while at and spans[at * SPAN + HIGH] < low:
        before, at = at, links[at]
    while at and spans[at * SPAN + LOW] <= high:
        low, high = min(low, spans[at * SPAN + LOW]), max(high, spans[at * SPAN + HIGH])
        walkable, free, at = max(walkable, spans[at * SPAN + WALKABLE]), at, links[at]
    if not free:
        free, used = used, used + 1
    spans[free * SPAN + LOW], spans[free * SPAN + HIGH], spans[free * SPAN + WALKABLE] = low, high, walkable
    links[free] = at
    if before:
        links[before] = free
    else:
        heads[column] = free
    return used


@helper
def _clip(corners: Any, source: int, count: int, target: int, axis: int, limit: float, side: float) -> int:
    """One pass of Sutherland-Hodgman clipping, which keeps what lies on one side of a limit."""
    kept, last = 0, source + (count - 1) * 3
    for at in range(source, source + count * 3, 3):
        was, now = (corners[last + axis] - limit) * side, (corners[at + axis] - limit) * side
        if (was < 0.0) != (now < 0.0):
            share = was / (was - now)
            for part in range(3):
                corners[target + kept * 3 + part] = (
                    corners[last + part] + (corners[at + part] - corners[last + part]) * share
                )
            kept += 1
        if now >= 0.0:
            for part in range(3):
                corners[target + kept * 3 + part] = corners[at + part]
            kept += 1
        last = at
    return kept


@helper
def _extent(corners: Any, source: int, count: int, axis: int) -> tuple[float, float]:
    low, high = inf, -inf
    for at in range(source + axis, source + count * 3, 3):
        low, high = min(low, corners[at]), max(high, corners[at])
    return low, high


@helper
def _cells(low: float, high: float, size: int) -> tuple[int, int]:
    """The range of cells that an interval covers."""
    first = floor(min(max(low + _EDGE, -1.0), size + 1.0))
    return max(first, 0), min(max(floor(min(max(high - _EDGE, -1.0), size + 1.0)), first) + 1, size)


@helper
def _covers(corners: Any, x: float, z: float, sign: float) -> bool:
    for at in range(0, 9, 3):
        to = (at + 3) % 9
        turn = (corners[to + 2] - corners[at + 2]) * (x - corners[at]) - (corners[to] - corners[at]) * (
            z - corners[at + 2]
        )
        if turn * sign < 0.0:
            return False
    return True


@helper
def _fill(heads: Any, links: Any, spans: Any, used: int, column: int, crossing: int) -> int:
    """Fill from each face that looks up down to the next face below, if that looks down: between them is solid."""
    at = crossing
    while at:
        top, below, is_inside, other = spans[at * SPAN + LOW], -inf, False, crossing
        while other and spans[at * SPAN + HIGH] > 0.0:
            height, looks_down = spans[other * SPAN + LOW], spans[other * SPAN + HIGH] < 0.0
            if height < top - _EDGE and (height > below or (height == below and looks_down)):
                below, is_inside = height, looks_down
            other = links[other]
        if is_inside:
            used = _add_span(heads, links, spans, used, column, below, top, -inf)
        at = links[at]
    return used


@kernel("b1(f8[::1], i8[::1], i8, f8, i4[::1], i4[::1], i4[::1], i4[::1], f8[::1], f8[::1])")
def rasterise(
    triangles: Any,
    ends: Any,
    size: int,
    flattest: float,
    heads: Any,
    crossings: Any,
    crossed: Any,
    links: Any,
    spans: Any,
    corners: Any,
) -> bool:
    """Fill `heads` with each column's first span. Each collider's triangles stop at an `end`. False if full."""
    used, start = 1, 0
    for end in ends:
        count, pending = 0, 0
        for triangle in range(start * 9, end * 9, 9):
            ax, ay, az = triangles[triangle], triangles[triangle + 1], triangles[triangle + 2]
            ux, uy, uz = triangles[triangle + 3] - ax, triangles[triangle + 4] - ay, triangles[triangle + 5] - az
            vx, vy, vz = triangles[triangle + 6] - ax, triangles[triangle + 7] - ay, triangles[triangle + 8] - az
            nx, ny, nz = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
            area = sqrt(nx * nx + ny * ny + nz * nz)
            if not 0.0 < area < inf:
                continue
            nx, ny, nz = nx / area, ny / area, nz / area
            is_flat, is_wall = abs(ny) >= flattest, abs(ny) < 1e-9
            for at in range(0, 9, 3):
                corners[at] = triangles[triangle + at] - (0.0 if is_flat else nx * _INWARDS)
                corners[at + 1] = triangles[triangle + at + 1]
                corners[at + 2] = triangles[triangle + at + 2] - (0.0 if is_flat else nz * _INWARDS)
            bottom, top = _extent(corners, 0, 3, 1)
            near, far = _extent(corners, 0, 3, 2)
            first_row, end_row = _cells(near, far, size)
            for z in range(first_row, end_row):
                in_row = _clip(corners, 48, _clip(corners, 0, 3, 48, 2, z - _EDGE, 1.0), 96, 2, z + 1.0 + _EDGE, -1.0)
                if not in_row:
                    continue
                left, right = _extent(corners, 96, in_row, 0)
                first, last = _cells(left, right, size)
                if used + pending + 3 * size > len(links):
                    return False
                for x in range(first, last):
                    # Sampled off the centre, which the diagonals of level geometry pass through.
                    column, px, pz = z * size + x, x + 0.5003, z + 0.5001
                    plane = 0.0 if is_wall else ay - (nx * (px - ax) + nz * (pz - az)) / ny
                    if is_flat:
                        low = high = walkable = min(max(plane, bottom), top)
                    else:
                        in_cell = _clip(corners, 96, in_row, 48, 0, x - _EDGE, 1.0)
                        in_cell = _clip(corners, 48, in_cell, 144, 0, x + 1.0 + _EDGE, -1.0)
                        if not in_cell:
                            continue
                        (low, high), walkable = _extent(corners, 144, in_cell, 1), -inf
                    used = _add_span(heads, links, spans, used, column, low, high, walkable)
                    if not is_wall and _covers(corners, px, pz, ny):
                        if not crossings[column]:
                            crossed[count], count = column, count + 1
                        spans[used * SPAN + LOW], spans[used * SPAN + HIGH] = plane, ny
                        links[used], crossings[column] = crossings[column], used
                        used, pending = used + 1, pending + 1
        for at in range(count):
            column = crossed[at]
            used = _fill(heads, links, spans, used, column, crossings[column])
            crossings[column] = 0
        start = end
    return True
