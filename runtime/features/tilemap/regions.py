"""Algorithms on masks of cells: flood fill, merged collision polygons, and outlines."""

import numpy as np
from numpy.typing import NDArray

from greenroom.scene.columns import Floats
from greenroom.scene.grid import CHUNK, Grid

from .lattice import SQUARE, Lattice, Rectangle, common

Mask = NDArray[np.bool_]
Whole = NDArray[np.intp]


def _runs(mask: Mask) -> tuple[Whole, Whole, Whole]:
    """The row, the first column and the column past the last of each run of True, row by row."""
    edges = np.zeros((mask.shape[0], mask.shape[1] + 1), np.bool_)
    edges[:, :-1] = mask
    edges[:, 1:] ^= mask
    rows, columns = np.divmod(np.flatnonzero(edges), edges.shape[1])
    return rows[::2], columns[::2], columns[1::2]


def line(start: tuple[int, int], end: tuple[int, int], by_sides: bool = False) -> Whole:
    """(N, 2) cells from one to another. With `by_sides`, each shares a side with the next, and not just a corner."""
    steps = max(abs(end[0] - start[0]), abs(end[1] - start[1]))
    cells: Whole = np.floor(np.linspace(start, end, steps + 1) + 0.5).astype(np.intp)
    if by_sides:
        diagonal = np.flatnonzero(np.diff(cells, axis=0).all(axis=1))
        cells = np.insert(cells, diagonal + 1, np.stack([cells[diagonal + 1, 0], cells[diagonal, 1]], 1), axis=0)
    return cells


def mask_of(cells: Whole, size: tuple[int, int] = (1, 1)) -> tuple[tuple[int, int], Mask]:
    """The bottom left cell and the mask of (N, 2) cells, or of rectangles of `size` that start at them."""
    low = cells.min(axis=0)
    mask = np.zeros((np.ptp(cells, axis=0) + size)[::-1], np.bool_)
    if size == (1, 1):
        mask[cells[:, 1] - low[1], cells[:, 0] - low[0]] = True
    for x, y in () if size == (1, 1) else (cells - low).tolist():
        mask[y : y + size[1], x : x + size[0]] = True
    return (int(low[0]), int(low[1])), mask


def pieces_of(line: Whole) -> list[Whole]:
    """A line in short parts that overlap by a cell, so that a diagonal does not cost its whole bounding box."""
    return [line[first : first + CHUNK // 2 + 1] for first in range(0, max(len(line) - 1, 1), CHUNK // 2)]


def polygons(mask: Mask, x: int, y: int, lattice: Lattice) -> Floats:
    """(N, corners, 2) convex shapes that cover the marked cells. Rectangles are merged to reduce seams."""
    if lattice.shape == "hexagon":
        return lattice.centres(np.argwhere(mask)[:, ::-1] + (x, y))[:, None] + lattice.outline
    rows, starts, stops = _runs(mask)
    order = np.lexsort((rows, stops, starts))
    rows, starts, stops = rows[order], starts[order], stops[order]
    begins = np.ones(len(rows) + 1, np.bool_)
    begins[1:-1] = (starts[1:] != starts[:-1]) | (stops[1:] != stops[:-1]) | (rows[1:] != rows[:-1] + 1)
    firsts = np.flatnonzero(begins)
    heights, firsts = firsts[1:] - firsts[:-1], firsts[:-1]
    boxes = np.array([starts[firsts] + x, rows[firsts] + y, (stops - starts)[firsts], heights]).T[:, None]
    corners: Floats = (boxes[..., :2] + SQUARE * boxes[..., 2:]) @ lattice.basis.T
    return corners


def rim(mask: Mask, x: int, y: int, lattice: Lattice) -> Floats:
    """(N, 2, 2) boundary edges of the marked cells, each with its marked cell on the left.

    The mask's outermost cells serve only as neighbours. Collinear edges are merged.
    """
    inner, found = mask[1:-1, 1:-1], []
    if lattice.shape == "hexagon":
        cells = np.argwhere(inner)[:, ::-1] + (x + 1, y + 1)
        for side in np.stack([lattice.outline, np.roll(lattice.outline, -1, axis=0)], axis=1):
            steps = np.array([lattice.cell_at(lattice.centres((odd, odd)) + side.sum(axis=0)) for odd in (0, 1)])
            beyond = cells - (x, y) + (steps - [[0], [1]])[cells[:, int(not lattice.in_columns)] % 2]
            found.append(lattice.centres(cells[~mask[beyond[:, 1], beyond[:, 0]]])[:, None] + side)
        return np.concatenate(found)
    for upright, turned in enumerate((mask, mask.T)):
        for far, beyond in enumerate((turned[:-2, 1:-1], turned[2:, 1:-1])):
            rows, starts, stops = _runs(turned[1:-1, 1:-1] & ~beyond)
            ends = np.array([[starts, rows + far], [stops, rows + far]]).transpose(2, 0, 1)
            found.append(ends[:, :: 1 if far == upright else -1, :: -1 if upright else 1])
    return np.asarray((np.concatenate(found) + np.array([x + 1, y + 1])) @ lattice.basis.T)


def flooded(grid: Grid, cell: tuple[int, int], within: Rectangle, lattice: Lattice) -> tuple[Rectangle, Mask]:
    """Flood fill: the equal cells connected to `cell` by edges. The search window grows until it holds them all."""
    area = common((cell[0] - CHUNK // 2, cell[1] - CHUNK // 2, CHUNK, CHUNK), within)
    while True:
        x, y, width, height = area
        grid.layout.hold(width * height // CHUNK**2)
        alike = grid.read(*area) == grid.at(*cell)
        if lattice.in_columns:
            mask = _joined(alike.T, cell[1] - y, cell[0] - x, lattice, x + 1).T
        else:
            mask = _joined(alike, cell[0] - x, cell[1] - y, lattice, y)
        left, right = (width * bool(mask[:, edge].any()) for edge in (0, -1))
        below, above = (height * bool(mask[edge].any()) for edge in (0, -1))
        wider = common((x - left, y - below, width + left + right, height + below + above), within)
        if wider == area:
            return area, mask
        area = wider


def _joined(alike: Mask, column: int, row: int, lattice: Lattice, first_row: int) -> Mask:
    """The connected component at (column, row), by linking runs. `first_row` tells which rows are staggered."""
    if lattice.shape == "hexagon" and not lattice.side:
        # Diamonds in one row meet at their corners only.
        rows, starts = np.nonzero(alike)
        stops = starts + 1
    else:
        rows, starts, stops = _runs(alike)
    stride = alike.shape[1] + 2
    starts, stops = starts + rows * stride, stops + rows * stride
    lows, highs = starts, stops
    if lattice.shape == "hexagon":
        shifted = (rows + first_row) % 2 == lattice.parity
        lows, highs = starts - ~shifted, stops + shifted
    firsts = np.searchsorted(stops, lows + stride, "right")
    counts = np.searchsorted(starts, highs + stride) - firsts
    below = np.repeat(np.arange(len(starts)), counts)
    above = np.arange(len(below)) + (firsts + counts - counts.cumsum())[below]
    patches = _patches(len(starts), below, above)
    found = patches == patches[np.searchsorted(stops, row * stride + column, "right")]
    changes = np.zeros(len(alike) * stride, np.int8)
    changes[starts[found]] += 1
    changes[stops[found]] -= 1
    return changes.cumsum(dtype=np.int8).reshape(-1, stride)[:, :-2].astype(np.bool_)


def _patches(count: int, ones: Whole, others: Whole) -> Whole:
    """Union-find with pointer jumping: label each of `count` nodes with the lowest node in its component."""
    lowest = np.arange(count)
    while len(ones):
        np.minimum.at(lowest, np.maximum(ones, others), np.minimum(ones, others))
        while ((further := lowest[lowest]) != lowest).any():
            lowest = further
        apart = lowest[ones] != lowest[others]
        ones, others = lowest[ones[apart]], lowest[others[apart]]
    return lowest
