"""Kernels over the transform columns. Columns are passed as 1D arrays; a world matrix is three rows of four."""

from math import atan2, cos, floor, isnan, pi, sin, sqrt
from typing import Any

from greenroom.core.kernel import helper, inlined, kernel, prefetch

from .values import Vec3, Vec4

# Rotation modes: which representation of a row's rotation is authoritative.
BY_QUATERNION = 0
BY_EULER = 1
BY_NEW_EULER = 2  # and the quaternion has yet to be derived from it

BLOCK = 32
"""The number of rows that `sweep` processes together. Columns hold a whole number of blocks."""


@helper
def quaternion_of(x: float, y: float, z: float) -> Vec4:
    """The quaternion of Ry * Rx * Rz, from Euler angles in degrees."""
    half = pi / 360.0
    sx, cx = sin(x * half), cos(x * half)
    sy, cy = sin(y * half), cos(y * half)
    sz, cz = sin(z * half), cos(z * half)
    return (
        cy * sx * cz + sy * cx * sz,
        sy * cx * cz - cy * sx * sz,
        cy * cx * sz - sy * sx * cz,
        cy * cx * cz + sy * sx * sz,
    )


@helper
def _tidy_degrees(radians: float) -> float:
    """Convert to degrees, rounded to 1e-11 so that a derived 30 reads exactly 30."""
    return floor(radians * (180.0 / pi) * 1e11 + 0.5) / 1e11


@helper
def euler_of(x: float, y: float, z: float, w: float) -> Vec3:
    k = 2.0 / (x * x + y * y + z * z + w * w)
    m00, m01, m02 = 1.0 - k * (y * y + z * z), k * (x * y - z * w), k * (x * z + y * w)
    m20, m21, m22 = k * (x * z - y * w), k * (y * z + x * w), 1.0 - k * (x * x + y * y)
    level = sqrt(m02 * m02 + m22 * m22)
    yaw = atan2(m02, m22) if level > 1e-13 else atan2(-m20, m00)
    # Roll is what is left once this yaw is taken out, which stays exact at the poles.
    roll = atan2(sin(yaw) * m21 - cos(yaw) * m01, cos(yaw) * m00 - sin(yaw) * m20)
    return _tidy_degrees(atan2(k * (x * w - y * z), level)), _tidy_degrees(yaw), _tidy_degrees(roll)


@helper
def _derive_quaternion(row: int, euler: Any, quaternion: Any, rotation_mode: Any) -> None:
    if rotation_mode[row] == BY_NEW_EULER:
        e, q = row * 3, row * 4
        x, y, z, w = quaternion_of(euler[e], euler[e + 1], euler[e + 2])
        quaternion[q], quaternion[q + 1], quaternion[q + 2], quaternion[q + 3] = x, y, z, w
        rotation_mode[row] = BY_EULER


@kernel("void(i4[::1], f8[::1], f8[::1], u1[::1])")
def derive_quaternions(rows: Any, euler: Any, quaternion: Any, rotation_mode: Any) -> None:
    for row in rows:
        _derive_quaternion(row, euler, quaternion, rotation_mode)


@kernel("void(i4[::1], f8[::1], f8[::1], u1[::1])")
def derive_eulers(rows: Any, euler: Any, quaternion: Any, rotation_mode: Any) -> None:
    for row in rows:
        if rotation_mode[row] == BY_QUATERNION:
            e, q = row * 3, row * 4
            x, y, z = euler_of(quaternion[q], quaternion[q + 1], quaternion[q + 2], quaternion[q + 3])
            euler[e], euler[e + 1], euler[e + 2] = x, y, z


@kernel("void(i4[::1], f8[::1], i8, f8[::1], f8[::1], u1[::1])")
def store_rotations(rows: Any, values: Any, width: int, euler: Any, quaternion: Any, rotation_mode: Any) -> None:
    """Store quaternions, or Euler angles if `width` is 3 or the fourth is NaN. Adding zero turns -0.0 into 0.0."""
    for index in range(len(rows)):
        at, row = index * (width & 7), rows[index] & 0x7FFFFFFF
        x, y, z = values[at] + 0.0, values[at + 1] + 0.0, values[at + 2] + 0.0
        if width == 3 or isnan(values[at + 3]):
            euler[row * 3], euler[row * 3 + 1], euler[row * 3 + 2] = x, y, z
            rotation_mode[row] = BY_NEW_EULER
        else:
            q = row * 4
            prefetch(values, at + 256)
            prefetch(quaternion, q + 256)
            quaternion[q], quaternion[q + 1], quaternion[q + 2], quaternion[q + 3] = x, y, z, values[at + 3] + 0.0
            rotation_mode[row] = BY_QUATERNION


@kernel("void(i4[::1], u1[::1])")
def mark(rows: Any, flags: Any) -> None:
    for row in rows:
        flags[row & 0x7FFFFFFF] = 1


@kernel("b1(f8[::1], f8)")
def all_unit(quaternions: Any, tolerance: float) -> bool:
    for index in range(len(quaternions) // 4):
        q = index * 4
        prefetch(quaternions, q + 256)
        x, y, z, w = quaternions[q], quaternions[q + 1], quaternions[q + 2], quaternions[q + 3]
        if not abs(x * x + y * y + z * z + w * w - 1.0) <= tolerance:
            return False
    return True


@inlined
def _turned(quaternion: Any, q: int) -> tuple[float, ...]:
    """The rotation matrix, row by row. The quaternion may be a little off unit length."""
    x, y, z, w = quaternion[q], quaternion[q + 1], quaternion[q + 2], quaternion[q + 3]
    k = 2.0 / (x * x + y * y + z * z + w * w)
    kx, ky, kz = k * x, k * y, k * z
    a0, b0, c0 = 1.0 - (ky * y + kz * z), kx * y - kz * w, kx * z + ky * w
    a1, b1, c1 = kx * y + kz * w, 1.0 - (kx * x + kz * z), ky * z - kx * w
    a2, b2, c2 = kx * z - ky * w, ky * z + kx * w, 1.0 - (kx * x + ky * y)
    return a0, b0, c0, a1, b1, c1, a2, b2, c2


@inlined
def _hang(world: Any, row: int, above: int, first: Vec4, second: Vec4, third: Vec4) -> None:
    """Set a row's world matrix to its parent's times the local matrix whose three rows are given."""
    (a0, b0, c0, t0), (a1, b1, c1, t1), (a2, b2, c2, t2) = first, second, third
    for line in range(3):
        p, out = above * 12 + line * 4, row * 12 + line * 4
        p0, p1, p2, p3 = world[p], world[p + 1], world[p + 2], world[p + 3]
        # Adding zero gives the four lines one shape, which the compiler turns into one vector operation.
        world[out] = p0 * a0 + p1 * a1 + p2 * a2 + 0.0
        world[out + 1] = p0 * b0 + p1 * b1 + p2 * b2 + 0.0
        world[out + 2] = p0 * c0 + p1 * c1 + p2 * c2 + 0.0
        world[out + 3] = p0 * t0 + p1 * t1 + p2 * t2 + p3


@helper
def _compose_row(
    row: int, parent: Any, position: Any, quaternion: Any, scale: Any, shear_slot: Any, shear: Any, world: Any
) -> None:
    """world = parent's world * T * R * shear * S."""
    a0, b0, c0, a1, b1, c1, a2, b2, c2 = _turned(quaternion, row * 4)
    v, h = row * 3, shear_slot[row] * 3
    if h:
        xy, xz, yz = shear[h], shear[h + 1], shear[h + 2]
        c0, c1, c2 = c0 + a0 * xz + b0 * yz, c1 + a1 * xz + b1 * yz, c2 + a2 * xz + b2 * yz
        b0, b1, b2 = b0 + a0 * xy, b1 + a1 * xy, b2 + a2 * xy
    x, y, z = scale[v], scale[v + 1], scale[v + 2]
    first, second = (a0 * x, b0 * y, c0 * z, position[v]), (a1 * x, b1 * y, c1 * z, position[v + 1])
    _hang(world, row, parent[row], first, second, (a2 * x, b2 * y, c2 * z, position[v + 2]))


@helper
def _compose_block(first: int, parent: Any, position: Any, quaternion: Any, scale: Any, local: Any, world: Any) -> None:
    """Compose BLOCK rows that have no shear, with results bit-identical to `_compose_row`.

    Local matrices are independent of each other, so computing them in a separate loop lets it be vectorised.
    """
    first &= 0x7FFFFFFF
    for index in range(BLOCK):
        a0, b0, c0, a1, b1, c1, a2, b2, c2 = _turned(quaternion, (first + index) * 4)
        v, p, q, r = (first + index) * 3, index * 4, (index + BLOCK) * 4, (index + BLOCK * 2) * 4
        x, y, z, t0, t1, t2 = scale[v], scale[v + 1], scale[v + 2], position[v], position[v + 1], position[v + 2]
        local[p], local[p + 1], local[p + 2], local[p + 3] = a0 * x, b0 * y, c0 * z, t0
        local[q], local[q + 1], local[q + 2], local[q + 3] = a1 * x, b1 * y, c1 * z, t1
        local[r], local[r + 1], local[r + 2], local[r + 3] = a2 * x, b2 * y, c2 * z, t2
    for index in range(BLOCK):
        # Prefetch the next block, to overlap memory access with the arithmetic.
        prefetch(world, (first + index + BLOCK) * 12)
        prefetch(world, (first + index + BLOCK) * 12 + 6)
        lines = _four(local, index), _four(local, index + BLOCK), _four(local, index + BLOCK * 2)
        _hang(world, first + index, parent[first + index], lines[0], lines[1], lines[2])


@inlined
def _four(values: Any, index: int) -> Vec4:
    return values[index * 4], values[index * 4 + 1], values[index * 4 + 2], values[index * 4 + 3]


_COLUMNS = "u4[::1], u1[::1], f8[::1], f8[::1], f8[::1], f8[::1], u4[::1], f8[::1], f8[::1]"


@kernel(f"void(u4[::1], {_COLUMNS})", vectorize=True)
def compose(
    rows: Any,
    parent: Any,
    rotation_mode: Any,
    position: Any,
    euler: Any,
    quaternion: Any,
    scale: Any,
    shear_slot: Any,
    shear: Any,
    world: Any,
) -> None:
    """Make the world matrices of some rows, listed parents first."""
    for row in rows:
        _derive_quaternion(row, euler, quaternion, rotation_mode)
        _compose_row(row, parent, position, quaternion, scale, shear_slot, shear, world)


@kernel(f"void(i8, i8, u1[::1], f8[::1], {_COLUMNS})", vectorize=True)
def sweep(
    start: int,
    stop: int,
    dirty: Any,
    local: Any,
    parent: Any,
    rotation_mode: Any,
    position: Any,
    euler: Any,
    quaternion: Any,
    scale: Any,
    shear_slot: Any,
    shear: Any,
    world: Any,
) -> None:
    """Make the world matrix of each row in a range that is dirty or lies below a dirty one, and mark it dirty too.

    The range is widened to whole blocks. `local` is scratch space for one block's local matrices.
    """
    for block in range(start // BLOCK, (stop + BLOCK - 1) // BLOCK):
        # The mask changes no row; it tells the compiler that no index is negative.
        first = (block * BLOCK) & 0x7FFFFFFF
        stale = sheared = truths = 0
        for index in range(BLOCK):
            dirty[first + index] = flag = 1 if dirty[first + index] | dirty[parent[first + index]] else 0
            stale += flag
        if not stale:
            continue
        for index in range(BLOCK):
            sheared, truths = sheared | shear_slot[first + index], truths | rotation_mode[first + index]
        if truths & BY_NEW_EULER:
            for index in range(BLOCK):
                _derive_quaternion(first + index, euler, quaternion, rotation_mode)
        if stale == BLOCK and not sheared:
            _compose_block(first, parent, position, quaternion, scale, local, world)
            continue
        for index in range(BLOCK):
            if dirty[first + index]:
                _compose_row(first + index, parent, position, quaternion, scale, shear_slot, shear, world)
