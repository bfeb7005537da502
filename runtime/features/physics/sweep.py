"""Which of many moving boxes overlap: sweep and prune, inside the columns of a grid.

The grid wraps around, so boxes spread over its columns however far apart they are.
"""

from math import floor, isqrt
from typing import Any

import numpy as np

from greenroom.core.kernel import kernel
from greenroom.scene.columns import Floats
from greenroom.spatial.bvh import Indices

_FEW = 96
"""Up to this many boxes, an all-pairs numpy comparison is faster."""
_BOXES_A_CELL = 4


def overlapping(boxes: Floats) -> tuple[Indices, Indices]:
    """Each pair of rows that overlap, once, among (N, 6) boxes that are not empty."""
    count = len(boxes)
    if count <= _FEW:
        before = np.logical_and.reduce(boxes[:, None, :3] <= boxes[:, 3:], axis=2)
        ones, others = np.nonzero(before & before.T)
        once = ones < others
        return ones[once], others[once]
    some = boxes[:: count // 64]
    sample = np.sort(np.hstack([some[:, :3], some[:, 3:] - some[:, :3]]), axis=0)
    quarter = len(sample) // 4
    along, across, up = np.argsort(sample[quarter, :3] - sample[-quarter, :3]).tolist()
    cell = _BOXES_A_CELL * max(sample[-quarter, 3 + across], sample[-quarter, 3 + up])
    side = 1 << min(isqrt(count // 4).bit_length() - 1, 7)
    order = np.argsort(boxes[:, along])
    layout = np.array([along, across, up, side])
    spans, entries, room = np.empty(count * 4, np.int32), count * 2, count
    while True:
        ends, columns = np.zeros(side * side + 1, np.int64), np.empty(entries, np.int32)
        found = np.empty((2, room), np.int64)
        scratch = np.empty(count * 6), spans, ends, columns
        entries, pairs = sweep_columns(count * 4, boxes.ravel(), order, layout, cell, *scratch, *found)
        if entries <= len(columns) and pairs <= room:
            return found[0, :pairs], found[1, :pairs]
        room = max(room, pairs)


@kernel("UniTuple(i8, 2)(f8[::1], i8[::1], i8[::1], f8, f8[::1], i4[::1], i8[::1], i4[::1], i8[::1], i8[::1])")
def sweep_columns(
    boxes: Any,
    order: Any,
    layout: Any,
    cell: float,
    near: Any,
    spans: Any,
    ends: Any,
    columns: Any,
    ones: Any,
    others: Any,
) -> tuple[int, int]:
    """Find overlapping pairs. Return the capacity needed for `columns` and for pairs; overflow is not written."""
    along, across, up, side = layout[0], layout[1], layout[2], layout[3]
    wrap, per_cell = side - 1, 1.0 / cell
    for item in range(len(order)):
        for part in range(2):
            at = item * 6 + layout[1 + part]
            first = floor(min(max(boxes[at] * per_cell, -1e15), 1e15))
            last = floor(min(max(boxes[at + 3] * per_cell, -1e15), 1e15))
            spans[item * 4 + part * 2], spans[item * 4 + part * 2 + 1] = first & wrap, min(last - first + 1, side)
        at = item * 4
        for u in range(spans[at], spans[at] + spans[at + 1]):
            for v in range(spans[at + 2], spans[at + 2] + spans[at + 3]):
                ends[(u & wrap) * side + (v & wrap) + 1] += 1
    for column in range(side * side):
        ends[column + 1] += ends[column]
    entries, pairs = ends[side * side], 0
    if entries > len(columns):
        return entries, pairs
    for item in order:
        at = item * 4
        for u in range(spans[at], spans[at] + spans[at + 1]):
            for v in range(spans[at + 2], spans[at + 2] + spans[at + 3]):
                column = (u & wrap) * side + (v & wrap)
                columns[ends[column]] = item
                ends[column] += 1
    start = 0
    for column in range(side * side):
        stop = ends[column]
        # Copy the column's boxes to contiguous memory, sweep axis first, to speed up the inner loop.
        for entry in range(start, stop):
            a, at = columns[entry] * 6, (entry - start) * 6
            near[at], near[at + 1], near[at + 2] = boxes[a + along], boxes[a + across], boxes[a + up]
            near[at + 3], near[at + 4], near[at + 5] = boxes[a + 3 + along], boxes[a + 3 + across], boxes[a + 3 + up]
        for entry in range(stop - start):
            a = entry * 6
            u0, v0, end, u1, v1 = near[a + 1], near[a + 2], near[a + 3], near[a + 4], near[a + 5]
            for later in range(entry + 1, stop - start):
                b = later * 6
                if near[b] > end:
                    break
                u2, v2 = near[b + 1], near[b + 2]
                # `&` avoids a branch per comparison, which the processor would often mispredict.
                if (u2 <= u1) & (v2 <= v1) & (near[b + 4] >= u0) & (near[b + 5] >= v0):
                    one, other = columns[start + entry], columns[start + later]
                    # Two boxes may share several columns. Report the pair only in the one where their overlap starts.
                    u = spans[(one if u0 > u2 else other) * 4]
                    v = spans[(one if v0 > v2 else other) * 4 + 2]
                    if u * side + v == column:
                        if pairs < len(ones):
                            ones[pairs], others[pairs] = one, other
                        pairs += 1
        start = stop
    return entries, pairs
