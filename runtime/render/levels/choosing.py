"""The kernel that chooses a level for each instance."""

from math import sqrt
from typing import Any

from greenroom.core.kernel import kernel

RADIUS, SKINNED, ERRORS = 0, 1, 2
"""The columns of a group's row: half its box's diagonal, whether it has joints, and each level's error, then inf."""
_BENDING = 1.5
"""A skinned mesh's scale is read from its box, which may be this much smaller in a crouch."""


@kernel("b1(i8[::1], i4[::1], b1[::1], f4[::1], f8[:, ::1], f8[:, ::1], f8[::1], u1[::1])")
def choose(
    slots: Any, batches: Any, simplified: Any, placements: Any, boxes: Any, groups: Any, lens: Any, levels: Any
) -> bool:
    """Give each slot the coarsest level whose error is allowed at its nearest point, and say whether any changed.

    `lens` has the near plane, the metres of error that are allowed there, and how they grow with each metre past it.
    What the near plane cuts open is drawn in full.
    """
    changed = False
    for index in range(len(slots)):
        slot, level = slots[index] & 0x7FFFFFFF, 0
        if simplified[slot]:
            group, at, scale = batches[slot] >> 1, slot * 16, 0.0
            for axis in range(3):
                x, y, z = placements[at + axis] * 1.0, placements[at + 4 + axis] * 1.0, placements[at + 8 + axis] * 1.0
                scale = max(scale, x * x + y * y + z * z)
            scale = sqrt(scale)
            radius = scale * groups[group, RADIUS]
            if groups[group, SKINNED]:
                x, y, z = boxes[3, slot], boxes[4, slot], boxes[5, slot]
                if x + y + z > 0:
                    radius = sqrt(x * x + y * y + z * z)
                    scale = radius / groups[group, RADIUS] * _BENDING
            depth = lens[0] * boxes[0, slot] + lens[1] * boxes[1, slot] + lens[2] * boxes[2, slot] + lens[3] - radius
            most = lens[4] + lens[5] * depth if depth >= 0 else 0.0
            while groups[group, ERRORS + level] * scale < most:
                level += 1
        if levels[index] != level:
            levels[index], changed = level, True
    return changed
