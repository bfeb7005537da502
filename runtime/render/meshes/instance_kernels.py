"""Kernels that turn world matrices into GPU instance data and bounding boxes for culling."""

from math import floor, inf
from typing import Any

from greenroom.core.kernel import helper, kernel, prefetch

from ..render_context import CELL, FURTHEST_CELL

_AHEAD = 24


@kernel("b1(i8[::1], i4[::1], f8[::1], u1[::1], i4[::1], f4[::1], f4[::1], i4[::1], f8[:, ::1], i4[::1], i8[::1], i8)")
def place(
    slots: Any,
    rows: Any,
    world: Any,
    active_in_hierarchy: Any,
    groups: Any,
    local_boxes: Any,
    floats: Any,
    ints: Any,
    boxes: Any,
    batches: Any,
    stamps: Any,
    now: int,
) -> bool:
    """Write each slot's placement, world box and batch, and say whether any batch changed.

    A placement is three rows of the matrix, with the translation within its cell, then the cell. `floats` and
    `ints` are the same memory. A batch is twice the group, plus one if mirrored; -1 is not drawn.
    A slot whose placement or batch is not what it was is stamped `now`.
    """
    regrouped = False
    for listed in slots:
        # The masks change nothing; they tell the compiler that no index is negative.
        slot = listed & 0x7FFFFFFF
        row, batch = rows[slot] & 0x7FFFFFFF, -1
        if active_in_hierarchy[row] and groups[slot] >= 0:
            at, out, box = row * 12, slot * 16, slot * 6
            # Rows mostly increase with slots, so later rows are worth prefetching.
            prefetch(world, at + _AHEAD * 12)
            prefetch(world, at + _AHEAD * 12 + 6)
            prefetch(floats, out + _AHEAD * 16)
            x, y, z = local_boxes[box], local_boxes[box + 1], local_boxes[box + 2]
            half_x, half_y, half_z = local_boxes[box + 3], local_boxes[box + 4], local_boxes[box + 5]
            # Most slots that are listed have turned, which their first number shows at little cost.
            is_same = abs(floats[out] - world[at]) <= 1e-6 * abs(world[at])
            for line in range(3):
                source, target = at + line * 4, out + line * 4
                a, b, c, offset = world[source], world[source + 1], world[source + 2], world[source + 3]
                cell = offset / CELL + 0.5
                whole = floor(cell) if -FURTHEST_CELL < cell < FURTHEST_CELL else 0
                if is_same:
                    p, q, r, s = floats[target], floats[target + 1], floats[target + 2], floats[target + 3]
                floats[target], floats[target + 1], floats[target + 2] = a, b, c
                floats[target + 3] = offset - whole * CELL
                if is_same:
                    is_same = p == floats[target] and q == floats[target + 1] and r == floats[target + 2]
                    is_same = is_same and s == floats[target + 3] and whole == ints[out + 12 + line]
                ints[out + 12 + line] = whole
                boxes[line, slot] = a * x + b * y + c * z + offset
                boxes[line + 3, slot] = abs(a) * half_x + abs(b) * half_y + abs(c) * half_z
            if not is_same:
                stamps[slot] = now
            determinant = (
                world[at] * (world[at + 5] * world[at + 10] - world[at + 6] * world[at + 9])
                - world[at + 1] * (world[at + 4] * world[at + 10] - world[at + 6] * world[at + 8])
                + world[at + 2] * (world[at + 4] * world[at + 9] - world[at + 5] * world[at + 8])
            )
            batch = groups[slot] * 2 + (1 if determinant < 0 else 0)
        if batches[slot] != batch:
            batches[slot], stamps[slot] = batch, now
            regrouped = True
    return regrouped


@kernel("void(f8[:, ::1], i4[::1], f8[:, ::1])")
def surround(boxes: Any, batches: Any, corners: Any) -> None:
    """Write the minimum and maximum corner of all drawn boxes. With none, the minimum is infinite."""
    low_x = low_y = low_z = inf
    high_x = high_y = high_z = -inf
    for slot in range(len(batches)):
        if batches[slot] >= 0:
            low_x, high_x = _widened(low_x, high_x, boxes[0, slot], boxes[3, slot])
            low_y, high_y = _widened(low_y, high_y, boxes[1, slot], boxes[4, slot])
            low_z, high_z = _widened(low_z, high_z, boxes[2, slot], boxes[5, slot])
    corners[0, 0], corners[0, 1], corners[0, 2] = low_x, low_y, low_z
    corners[1, 0], corners[1, 1], corners[1, 2] = high_x, high_y, high_z


@helper
def _widened(low: float, high: float, middle: float, half: float) -> tuple[float, float]:
    return middle - half if middle - half < low else low, middle + half if middle + half > high else high
