"""The layout of built tiles in one int32 array, and the lookups that kernels share.

Kernels measure in cells. A tile is TILE by TILE columns. A column lists its floors, and each floor belongs to a
rectangle, within which any straight line is walkable. A rectangle is named by its offset in the pool. That depends on
the order in which tiles were built, so nothing may be ordered by it.

A lookup in a missing or stale tile notes its key in the header. The caller builds it, and runs the kernel again.
"""

from typing import Any

from greenroom.core.kernel import helper

SHIFT = 6
TILE = 1 << SHIFT
FINE = 64
"""Heights are whole numbers of this many to a cell."""
MOST_WANTED, BUCKETS = 256, 128
WANTED, CLIMB, HEADROOM, KEYS = 0, 1, 2, 3
"""The header: the count of wanted tiles, the highest step and the agent's height, and the wanted keys."""
DIRECTORY = KEYS + 2 * MOST_WANTED
FIRST_TILE = DIRECTORY + BUCKETS * BUCKETS
KEY_X, KEY_Z, NEXT, STALE, VISIT, IS_EMPTY, COLUMNS = range(7)
"""A tile: its key, the next in its bucket, flags, and where each column's floors start, counted from the tile.

A floor is its height, and 16 times its rectangle's offset in the tile plus a bit for each side at the rim.
"""
FLOORS = COLUMNS + TILE * TILE + 1
X0, Z0, X1, Z1, HOME, SEARCH, NODE, RECTANGLE = range(8)
"""A rectangle: its first cell and the one past its last, its offset in its tile, and its node in the latest search."""
STEP_X, STEP_Z = (1, 0, -1, 0), (0, 1, 0, -1)


@helper
def bucket_of(x: int, z: int) -> int:
    return DIRECTORY + (x & (BUCKETS - 1)) * BUCKETS + (z & (BUCKETS - 1))


@helper
def tile_at(pool: Any, x: int, z: int) -> int:
    """The offset of the tile that holds a cell, or 0 if it has to be built."""
    x, z = x >> SHIFT, z >> SHIFT
    tile: int = pool[bucket_of(x, z)]
    while tile and (pool[tile + KEY_X] != x or pool[tile + KEY_Z] != z):
        tile = pool[tile + NEXT]
    if tile and not pool[tile + STALE]:
        return tile
    count = pool[WANTED]
    for at in range(KEYS, KEYS + 2 * count, 2):
        if pool[at] == x and pool[at + 1] == z:
            return 0
    if count < MOST_WANTED:
        pool[KEYS + 2 * count], pool[KEYS + 2 * count + 1], pool[WANTED] = x, z, count + 1
    return 0


@helper
def floors_in(pool: Any, tile: int, x: int, z: int) -> tuple[int, int]:
    """The range of offsets of a column's floors."""
    if not tile or pool[tile + IS_EMPTY]:
        return 0, 0
    at = tile + COLUMNS + (z & (TILE - 1)) * TILE + (x & (TILE - 1))
    return tile + pool[at], tile + pool[at + 1]


@helper
def height_in(pool: Any, rectangle: int, x: int, z: int) -> int:
    """The height of a rectangle at one of its cells."""
    home = pool[rectangle + HOME]
    at, end = floors_in(pool, rectangle - home, x, z)
    while at + 2 < end and pool[at + 1] >> 4 != home:
        at += 2
    return int(pool[at])


@helper
def floor_near(pool: Any, x: int, z: int, height: int) -> tuple[int, int]:
    """The rectangle and the height of the floor in a column that is within a step of a height. Rectangle 0 is none."""
    tile = tile_at(pool, x, z)
    first, end = floors_in(pool, tile, x, z)
    for at in range(first, end, 2):
        if abs(pool[at] - height) <= pool[CLIMB]:
            return tile + (pool[at + 1] >> 4), int(pool[at])
    return 0, height
