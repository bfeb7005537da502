"""Finding the floor at a point, and walking straight lines over the rectangles. Everything is measured in cells."""

from math import floor, inf, sqrt
from typing import Any

from greenroom.core.kernel import helper

from .pool import FINE, HEADROOM, X0, X1, Z0, Z1, floor_near, floors_in, height_in, tile_at

INSET = 0.02
"""Points keep this far inside their rectangle, so that rounding never puts one in the next."""
ARRIVED = -1


@helper
def distance(x: float, z: float) -> float:
    return sqrt(x * x + z * z)


@helper
def inside(pool: Any, rectangle: int, x: float, z: float) -> tuple[float, float]:
    return (
        min(max(x, pool[rectangle + X0] + INSET), pool[rectangle + X1] - INSET),
        min(max(z, pool[rectangle + Z0] + INSET), pool[rectangle + Z1] - INSET),
    )


@helper
def locate(pool: Any, x: float, y: float, z: float, reach: float) -> tuple[int, float, float]:
    """The nearest rectangle within reach, or 0, and the nearest point in it.

    A floor below counts as nearer than one above, since the point may be a walker's middle or head.
    """
    best, found, found_x, found_z = reach * reach, 0, x, z
    middle_x, middle_z, waist, ring = floor(x), floor(z), pool[HEADROOM] / FINE * 0.6, 0
    while ring < 1 or (ring - 1) * (ring - 1) < best:
        for cell_z in range(middle_z - ring, middle_z + ring + 1):
            stride = 1 if abs(cell_z - middle_z) == ring else 2 * ring
            for cell_x in range(middle_x - ring, middle_x + ring + 1, stride):
                tile = tile_at(pool, cell_x, cell_z)
                first, end = floors_in(pool, tile, cell_x, cell_z)
                for at in range(first, end, 2):
                    above = y - pool[at] / FINE
                    rise = max(above - waist, -2.0 * (above + 1.0), 0.0)
                    near_x, near_z = min(max(x, float(cell_x)), cell_x + 1.0), min(max(z, float(cell_z)), cell_z + 1.0)
                    cost = (near_x - x) * (near_x - x) + (near_z - z) * (near_z - z) + rise * rise
                    if cost < best:
                        best, found, found_x, found_z = cost, tile + (pool[at + 1] >> 4), near_x, near_z
        ring += 1
    if found and (found_x != x or found_z != z or min(x - middle_x, z - middle_z) < 1e-6):
        found_x, found_z = inside(pool, found, found_x, found_z)
    return found, found_x, found_z


@helper
def _cell_in(pool: Any, rectangle: int, x: float, z: float) -> tuple[int, int]:
    return (
        min(max(floor(x), pool[rectangle + X0]), pool[rectangle + X1] - 1),
        min(max(floor(z), pool[rectangle + Z0]), pool[rectangle + Z1] - 1),
    )


@helper
def ground(pool: Any, rectangle: int, x: float, z: float) -> float:
    """The height at a point of a rectangle, interpolated towards the neighbouring cells."""
    cell_x, cell_z = _cell_in(pool, rectangle, x, z)
    height, off_x, off_z = height_in(pool, rectangle, cell_x, cell_z), x - cell_x - 0.5, z - cell_z - 0.5
    along_x = floor_near(pool, cell_x + (1 if off_x > 0.0 else -1), cell_z, height)[1] - height
    along_z = floor_near(pool, cell_x, cell_z + (1 if off_z > 0.0 else -1), height)[1] - height
    return (height + along_x * abs(off_x) + along_z * abs(off_z)) / FINE


@helper
def trace(pool: Any, rectangle: int, x: float, z: float, to_x: float, to_z: float) -> tuple[int, float, int]:
    """Walk a line. Return the last rectangle, the share walked, and ARRIVED or the blocked axis: 0 is X, 1 is Z."""
    way_x, way_z = to_x - x, to_z - z
    while True:
        edge_x, edge_z = pool[rectangle + (X1 if way_x > 0.0 else X0)], pool[rectangle + (Z1 if way_z > 0.0 else Z0)]
        share_x, share_z = (edge_x - x) / way_x if way_x else inf, (edge_z - z) / way_z if way_z else inf
        share = min(share_x, share_z)
        if share >= 1.0:
            return rectangle, 1.0, ARRIVED
        cell_x, cell_z = _cell_in(pool, rectangle, x + way_x * share, z + way_z * share)
        if share_x <= share_z:
            cell_x = edge_x - 1 if way_x > 0.0 else edge_x
            next_x, next_z, axis = cell_x + (1 if way_x > 0.0 else -1), cell_z, 0
        else:
            cell_z = edge_z - 1 if way_z > 0.0 else edge_z
            next_x, next_z, axis = cell_x, cell_z + (1 if way_z > 0.0 else -1), 1
        beyond = floor_near(pool, next_x, next_z, height_in(pool, rectangle, cell_x, cell_z))[0]
        if not beyond:
            return rectangle, max(share, 0.0), axis
        rectangle = beyond


@helper
def sees(pool: Any, rectangle: int, x: float, z: float, other: int, to_x: float, to_z: float) -> bool:
    """Whether a straight walk ends at a point of another rectangle, and not above or below it."""
    last, _, blocked = trace(pool, rectangle, x, z, to_x, to_z)
    return blocked == ARRIVED and last == other


@helper
def slide(pool: Any, rectangle: int, x: float, z: float, by_x: float, by_z: float) -> tuple[int, float, float]:
    """Move, and slide along whatever is in the way."""
    for _ in range(3):
        rectangle, share, blocked = trace(pool, rectangle, x, z, x + by_x, z + by_z)
        x, z = x + by_x * share, z + by_z * share
        if blocked == ARRIVED:
            break
        x, z = inside(pool, rectangle, x, z)
        by_x, by_z = (0.0, by_z * (1.0 - share)) if blocked == 0 else (by_x * (1.0 - share), 0.0)
    return rectangle, x, z
