"""A tile as lines to draw: its rim, and a grid over its floors."""

from typing import Any

import numpy as np

from greenroom.core.kernel import LARGE_WORK, kernel
from greenroom.scene.columns import Floats

from .pool import CLIMB, FINE, TILE, floors_in
from .tiles import Key, Tiles

_GRID = 8
_LEVELS = 64


@kernel("i8(i4[::1], i8, b1, i8[::1], f8[::1])")
def trace_lines(pool: Any, tile: int, is_rim: bool, open_lines: Any, lines: Any) -> int:
    """Write segments, in cells from the tile's corner, and return their count. Straight runs become one segment."""
    count = 0
    for side in range(4) if is_rim else range(2, 4):
        along, shift = 2 - 2 * (side & 1), 1.0 if side < 2 else 0.0
        for row in range(0, TILE, 1 if is_rim else _GRID):
            first = count
            for cell in range(TILE):
                x, z = (cell, row) if side & 1 else (row, cell)
                start, end = floors_in(pool, tile, x, z)
                for at in range(start, end, 2):
                    if is_rim and not pool[at + 1] >> side & 1:
                        continue
                    y, level = pool[at] / FINE, min((at - start) // 2, _LEVELS - 1)
                    line, from_y = open_lines[level] * 6, y
                    if (
                        first * 6 <= line < count * 6
                        and lines[line + 3 + along] == cell
                        and abs(lines[line + 4] - y) * FINE <= pool[CLIMB]
                    ):
                        from_y, run = lines[line + 4], cell - lines[line + along]
                        if abs(from_y + (from_y - lines[line + 1]) / run - y) < 0.1:
                            lines[line + 3 + along], lines[line + 4] = cell + 1.0, y
                            continue
                    line, open_lines[level], count = count * 6, count, count + 1
                    lines[line + along], lines[line + 3 + along] = float(cell), cell + 1.0
                    lines[line + 2 - along] = lines[line + 5 - along] = row + shift
                    lines[line + 1], lines[line + 4] = from_y, y
    return count


def lines_of(tiles: Tiles, key: Key) -> tuple[Floats, Floats]:
    """The (N, 2, 3) world segments of a built tile's rim, and of its grid."""
    tile, found = tiles.built[key], []
    for is_rim in (True, False):
        lines = np.empty((tile.length * 2, 2, 3))
        count = trace_lines(LARGE_WORK, tiles.pool, tile.offset, is_rim, np.full(_LEVELS, -1), lines.ravel())
        found.append((lines[:count] + np.array([key[0], 0, key[1]]) * TILE) * tiles.cell)
    return found[0], found[1]
