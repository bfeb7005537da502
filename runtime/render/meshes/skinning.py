"""The kernel that turns joints' world matrices into skinning matrices and bounding boxes for culling."""

from math import inf
from typing import Any

from greenroom.core.kernel import kernel


@kernel("void(i8[::1], i8[::1], i4[::1], i4[::1], f8[::1], f8[::1], f8[::1], f8[::1], f4[::1], f8[:, ::1])")
def skin(
    slots: Any,
    first_joints: Any,
    rows: Any,
    joint_rows: Any,
    world: Any,
    binds: Any,
    centers: Any,
    half_sizes: Any,
    texels: Any,
    boxes: Any,
) -> None:
    """Write each joint's 3x4 skinning matrix, and set each slot's box to the union of its joints' boxes.

    The joints of `slots[i]` run from `first_joints[i]` to the next entry. One that moves no vertex has a box of NaN.
    """
    for index in range(len(slots)):
        slot = slots[index]
        for line in range(3):
            owner, low, high = rows[slot] * 12 + line * 4, inf, -inf
            for joint in range(first_joints[index], first_joints[index + 1]):
                if joint_rows[joint]:
                    at, bind = joint_rows[joint] * 12 + line * 4, joint * 16
                    x, y, z, w = world[at], world[at + 1], world[at + 2], world[at + 3]
                    a = x * binds[bind] + y * binds[bind + 4] + z * binds[bind + 8] + w * binds[bind + 12]
                    b = x * binds[bind + 1] + y * binds[bind + 5] + z * binds[bind + 9] + w * binds[bind + 13]
                    c = x * binds[bind + 2] + y * binds[bind + 6] + z * binds[bind + 10] + w * binds[bind + 14]
                    offset = x * binds[bind + 3] + y * binds[bind + 7] + z * binds[bind + 11] + w * binds[bind + 15]
                else:
                    # A missing joint leaves its vertices in the bind pose, following the object.
                    a, b, c, offset = world[owner], world[owner + 1], world[owner + 2], world[owner + 3]
                out, box = joint * 12 + line * 4, joint * 3
                # The translation is relative to the object, whose position the shader has at full precision.
                texels[out], texels[out + 1], texels[out + 2], texels[out + 3] = a, b, c, offset - world[owner + 3]
                middle = a * centers[box] + b * centers[box + 1] + c * centers[box + 2] + offset
                half = abs(a) * half_sizes[box] + abs(b) * half_sizes[box + 1] + abs(c) * half_sizes[box + 2]
                if middle - half < low:
                    low = middle - half
                if middle + half > high:
                    high = middle + half
            if not 0 <= high - low < inf:
                low = high = 0.0
            boxes[line, slot], boxes[line + 3, slot] = (low + high) / 2, (high - low) / 2
