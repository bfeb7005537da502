"""Turns a tile's solid spans into floors, erodes those by the agent's radius, and covers the rest with rectangles."""

from math import floor, inf
from typing import Any

from greenroom.core.kernel import helper, kernel

from .pool import COLUMNS, FINE, FLOORS, HOME, NODE, RECTANGLE, SEARCH, STEP_X, STEP_Z, TILE, X0, X1, Z0, Z1
from .voxels import HIGH, LOW, SPAN, WALKABLE

_HEIGHT, _CEILING, _BESIDE, _GAP, _OWNER, FLOOR = 0, 1, 2, 6, 7, 8
"""A floor: its heights, its four neighbours or 0, the free cells beside it along X, and its rectangle."""
_ERODED, _FREE = -1, 0
_HIGHEST = 1 << 29


@helper
def _fixed(height: float) -> int:
    return floor(min(max(height * FINE + 0.5, -float(_HIGHEST)), float(_HIGHEST)))


@helper
def _find_floors(heads: Any, links: Any, spans: Any, climb: int, headroom: int, starts: Any, floors: Any) -> None:
    count = FLOOR
    for column in range(len(heads)):
        starts[column], at, walkable = count, heads[column], -inf
        while at:
            top, walkable = _fixed(spans[at * SPAN + HIGH]), max(walkable, spans[at * SPAN + WALKABLE])
            at = links[at]
            ceiling = _fixed(spans[at * SPAN + LOW]) if at else 2 * _HIGHEST
            if ceiling - top >= headroom and walkable > -inf and top - _fixed(walkable) <= climb:
                floors[count + _HEIGHT], floors[count + _CEILING], floors[count + _OWNER] = top, ceiling, _FREE
                count += FLOOR
    starts[len(heads)] = count


@helper
def _connect(size: int, climb: int, headroom: int, starts: Any, floors: Any) -> None:
    for column in range(size * size):
        for at in range(starts[column], starts[column + 1], FLOOR):
            height, ceiling = floors[at + _HEIGHT], floors[at + _CEILING]
            for side in range(4):
                x, z, found = column % size + STEP_X[side], column // size + STEP_Z[side], 0
                if 0 <= x < size and 0 <= z < size:
                    for other in range(starts[z * size + x], starts[z * size + x + 1], FLOOR):
                        room = min(ceiling, floors[other + _CEILING]) - max(height, floors[other + _HEIGHT])
                        if abs(floors[other + _HEIGHT] - height) <= climb and room >= headroom:
                            found = other
                floors[at + _BESIDE + side] = found


@helper
def _erode(floors: Any, end: int, radius: float) -> None:
    """A separable distance transform along the connections. It measures between the nearest points of two cells."""
    for at in range(FLOOR, end, FLOOR):
        gap, left, right = 0, floors[at + _BESIDE], floors[at + _BESIDE + 2]
        while left and right and gap < radius:
            gap, left, right = gap + 1, floors[left + _BESIDE], floors[right + _BESIDE + 2]
        floors[at + _GAP] = gap
    for at in range(FLOOR, end, FLOOR):
        gap, is_clear = 0, floors[at + _GAP] >= radius
        near, far = floors[at + _BESIDE + 1], floors[at + _BESIDE + 3]
        while is_clear and gap < radius:
            across = min(floors[near + _GAP], floors[far + _GAP]) if near and far else 0
            is_clear = across * across + gap * gap >= radius * radius
            gap, near, far = gap + 1, floors[near + _BESIDE + 1], floors[far + _BESIDE + 3]
        if not is_clear:
            floors[at + _OWNER] = _ERODED


@helper
def _extend(floors: Any, grid: Any, first: int, count: int, side: int) -> bool:
    """Add a line of free, connected floors beyond a line of the grid, along +X for side 0 and +Z for side 1."""
    along, out, last = (TILE, 1, 0) if side == 0 else (1, TILE, 0)
    for at in range(first, first + count * along, along):
        found = floors[grid[at] + _BESIDE + side]
        if not found or floors[found + _OWNER] != _FREE or (last and floors[last + _BESIDE + 1 - side] != found):
            return False
        grid[at + out] = last = found
    return True


@kernel("i8(i4[::1], i4[::1], f8[::1], i8, f8, i8, i8, i8, i8, i4[::1], i4[::1], i4[::1], i4[::1])")
def make_tile(
    heads: Any,
    links: Any,
    spans: Any,
    border: int,
    radius: float,
    climb: int,
    headroom: int,
    corner_x: int,
    corner_z: int,
    starts: Any,
    floors: Any,
    grid: Any,
    tile: Any,
) -> int:
    """Write a tile's columns, floors and rectangles. Return its length, or 0 if it has no floor."""
    size = TILE + 2 * border
    _find_floors(heads, links, spans, climb, headroom, starts, floors)
    _connect(size, climb, headroom, starts, floors)
    _erode(floors, starts[size * size], radius)
    end = FLOORS
    for cell in range(TILE * TILE):
        column, tile[COLUMNS + cell] = (cell // TILE + border) * size + cell % TILE + border, end
        for at in range(starts[column], starts[column + 1], FLOOR):
            end += 2 if floors[at + _OWNER] == _FREE else 0
    tile[COLUMNS + TILE * TILE] = end
    if end == FLOORS:
        return 0
    # Large rectangles are placed first, so that the ragged rim of an obstacle does not cut open ground into strips.
    for least in (16, 4, 1):
        for z in range(0, TILE, least):
            for x in range(0, TILE, least):
                column = (z + border) * size + x + border
                for seed in range(starts[column], starts[column + 1], FLOOR):
                    if floors[seed + _OWNER] != _FREE:
                        continue
                    grid[0], width, depth, widens, deepens = seed, 1, 1, True, True
                    while widens or deepens:
                        widens = widens and x + width < TILE and _extend(floors, grid, width - 1, depth, 0)
                        width += 1 if widens else 0
                        deepens = deepens and z + depth < TILE and _extend(floors, grid, (depth - 1) * TILE, width, 1)
                        depth += 1 if deepens else 0
                    if min(width, depth) < least:
                        continue
                    for row in range(0, depth * TILE, TILE):
                        for at in range(row, row + width):
                            floors[grid[at] + _OWNER] = end
                    tile[end + X0], tile[end + X1] = corner_x + x, corner_x + x + width
                    tile[end + Z0], tile[end + Z1] = corner_z + z, corner_z + z + depth
                    tile[end + HOME], tile[end + SEARCH], tile[end + NODE] = end, 0, 0
                    end += RECTANGLE
    to = FLOORS
    for cell in range(TILE * TILE):
        column = (cell // TILE + border) * size + cell % TILE + border
        for at in range(starts[column], starts[column + 1], FLOOR):
            if floors[at + _OWNER] != _ERODED:
                rim = 0
                for side in range(4):
                    rim |= 1 << side if floors[floors[at + _BESIDE + side] + _OWNER] == _ERODED else 0
                tile[to], tile[to + 1], to = floors[at + _HEIGHT], floors[at + _OWNER] * 16 + rim, to + 2
    return end
