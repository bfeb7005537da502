"""Math on single rotations and matrices."""

from math import hypot
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pyglm import glm

from greenroom.core.errors import InvalidTypeError, InvalidValueError

from .transform_kernels import euler_of, quaternion_of
from .values import Rotation, Vec3, Vec4, numbers, shown

UNIT_TOLERANCE = 1e-6
"""A quaternion this near to length 1 is kept as given, so that it reads back and saves unchanged."""
NOISE = 1e-12

_AXES = (glm.dvec3(1, 0, 0), glm.dvec3(0, 1, 0), glm.dvec3(0, 0, 1))


class SciPyRotation(Protocol):
    def as_quat(self) -> Any: ...


Orientation: TypeAlias = glm.dquat | glm.quat | SciPyRotation | glm.dmat3 | glm.mat3 | NDArray[np.number[Any]]
"""A rotation in a form that leaves no doubt where w is. An array is a 3 x 3 matrix."""


def unit_quaternion(parts: Any, what: str) -> Vec4:
    """Validate and normalize a quaternion given as x, y, z, w."""
    x, y, z, w = numbers(parts, 4, what)
    length = hypot(x, y, z, w)
    if length < NOISE:
        raise InvalidValueError(f"{what} has length zero, which is no rotation.")
    if abs(length - 1.0) <= UNIT_TOLERANCE:
        return x, y, z, w
    return x / length, y / length, z / length, w / length


def checked_quaternion(value: Any, what: str) -> Vec4:
    if isinstance(value, glm.dvec4):
        raise InvalidTypeError(
            f"{what} takes a glm quaternion, not a dvec4. If a glm function made that from an object's quaternion, "
            "give the function a free copy: glm.dquat(obj.quaternion)."
        )
    if not isinstance(value, (glm.dquat, glm.quat)):
        if hasattr(value, "as_quat"):
            return unit_quaternion(value.as_quat(), what)
        if isinstance(value, (glm.dmat3, glm.mat3)) or getattr(value, "shape", None) == (3, 3):
            return _quaternion_of_matrix(value, what)
        raise InvalidTypeError(
            f"{what} takes a glm quaternion, such as glm.dquat(w, x, y, z), not {shown(value)}: "
            "bare numbers do not say where w is. Assign them to quaternion_xyzw or quaternion_wxyz."
        )
    return unit_quaternion((value.x, value.y, value.z, value.w), what)


def ordered_quaternion(value: Any, order: str) -> Vec4:
    """From four numbers in the given order. A value that names its parts is read by those names."""
    what = f"quaternion_{order}"
    if isinstance(value, (glm.dquat, glm.quat)) or hasattr(value, "as_quat"):
        return checked_quaternion(value, what)
    parts = dict(zip(order, numbers(value, 4, what), strict=True))
    return unit_quaternion([parts[name] for name in "xyzw"], what)


def _quaternion_of_matrix(value: Any, what: str) -> Vec4:
    rows = np.array([numbers(row, 3, what) for row in np.asarray(value)])
    if not np.allclose(rows @ rows.T, np.eye(3), atol=1e-3) or np.linalg.det(rows) < 0:
        raise InvalidValueError(f"{what} takes a matrix only if it is a pure rotation, with no scale or mirror.")
    turn = glm.normalize(glm.quat_cast(glm.dmat3(*rows.T.ravel().tolist())))
    return unit_quaternion((turn.x, turn.y, turn.z, turn.w), what)


def checked_matrix(value: Any, what: str) -> glm.dmat4:
    """From a glm matrix, or from 4 x 4 or 3 x 4 numbers in rows, with the translation in the last column."""
    if isinstance(value, (glm.dmat4, glm.mat4)):
        return glm.dmat4(value)
    try:
        rows = np.asarray(value)
        if rows.dtype.kind not in "iuf" or rows.shape not in ((4, 4), (3, 4)):
            raise ValueError
    except (TypeError, ValueError):
        raise InvalidTypeError(f"{what} takes a glm.dmat4 or 4 x 4 numbers, not {shown(value)}.") from None
    matrix: glm.dmat4 = glm.dmat4(*np.vstack([rows, [0.0, 0.0, 0.0, 1.0]])[:4].T.ravel().tolist())
    return matrix


def as_quaternion(rotation: Rotation) -> glm.dquat:
    x, y, z, w = rotation if len(rotation) == 4 else quaternion_of(*rotation)
    return glm.dquat(w, x, y, z)


def rotation_matrix(rotation: Rotation) -> glm.dmat3:
    return glm.dmat3(glm.mat3_cast(glm.normalize(as_quaternion(rotation))))


def shear_matrix(shear: Vec3) -> glm.dmat3:
    xy, xz, yz = shear
    return glm.dmat3(1, 0, 0, xy, 1, 0, xz, yz, 1)


def compose(position: Vec3, rotation: Rotation, scale: Vec3, shear: Vec3) -> glm.dmat4:
    axes = glm.dmat3(rotation_matrix(rotation) * shear_matrix(shear))
    columns: list[Any] = [part for axis, size in enumerate(scale) for part in (*(axes[axis] * size), 0)]
    matrix: glm.dmat4 = glm.dmat4(*[*columns, *position, 1])
    return matrix


def rotation_like(matrix: glm.dmat3, former: Rotation) -> Rotation:
    """Convert a matrix to the form of `former` (Euler or quaternion). If they are equal, return `former` itself."""
    if nearly_equal(matrix, rotation_matrix(former)):
        return former
    q = glm.quat_cast(matrix)
    return (q.x + 0.0, q.y + 0.0, q.z + 0.0, q.w + 0.0) if len(former) == 4 else euler_of(q.x, q.y, q.z, q.w)


def nearly_equal(a: glm.dmat3, b: glm.dmat3) -> bool:
    return all(glm.distance(a[axis], b[axis]) <= NOISE * glm.length(b[axis]) for axis in range(3))


def tidy(vector: Any) -> Vec3:
    """Remove the rounding noise that would turn a 3 into 2.9999999999999996."""
    x, y, z = vector
    noise = 4e-15 * max(abs(x), abs(y), abs(z), 1.0)
    x, y, z = (round(part, 6) if abs(round(part, 6) - part) <= noise else part for part in (x, y, z))
    return x + 0.0, y + 0.0, z + 0.0


def is_flat(matrix: glm.dmat3) -> bool:
    """Whether a matrix is singular, within rounding error."""
    volume = glm.length(matrix[0]) * glm.length(matrix[1]) * glm.length(matrix[2])
    return not abs(glm.determinant(matrix)) > 1e-14 * volume


def _across(vector: glm.dvec3, taken: list[glm.dvec3]) -> glm.dvec3 | None:
    """The normalized part of `vector` that is orthogonal to the unit vectors in `taken`, or None if there is none."""
    rest = glm.dvec3(vector)
    # Orthogonalize twice: the second pass removes the rounding error of the first.
    for axis in taken * 2:
        rest = rest - axis * glm.dot(axis, rest)
    return glm.normalize(rest) if glm.length(rest) > 1e-13 * glm.length(vector) else None


def _orthonormal(columns: list[glm.dvec3], spares: tuple[glm.dvec3, ...]) -> list[glm.dvec3]:
    """Gram-Schmidt orthonormalization. A linearly dependent column is replaced from `spares`."""
    found: dict[int, glm.dvec3] = {}
    for index, column in enumerate(columns):
        if (axis := _across(column, list(found.values()))) is not None:
            found[index] = axis
    for index in range(len(columns)):
        for spare in (spares[index], *spares):
            if index not in found and (axis := _across(spare, list(found.values()))) is not None:
                found[index] = axis
    return [found[index] for index in range(len(columns))]


def facing(back: glm.dvec3, up: glm.dvec3) -> glm.dmat3:
    """The rotation whose +Z points along `back` and whose +Y is as close as possible to `up`."""
    z, y = _orthonormal([back, up], (_AXES[2], _AXES[1], -_AXES[2] * glm.sign(back.y), _AXES[0]))
    return glm.dmat3(*glm.cross(y, z), *y, *z)


def decompose(matrix: glm.dmat3) -> tuple[glm.dmat3, Vec3, Vec3]:
    """Decompose a matrix as rotation * shear * scale."""
    columns = [glm.dvec3(matrix[axis]) for axis in range(3)]
    axes = _orthonormal(columns, _AXES)
    if glm.dot(glm.cross(axes[0], axes[1]), axes[2]) < 0:
        # A reflection can go on any axis. Choose the one that leaves the smallest rotation.
        mirrored = min(range(3), key=lambda axis: axes[axis][axis])
        axes[mirrored] = -axes[mirrored]
    sx, sy, sz = (glm.dot(axis, column) for axis, column in zip(axes, columns, strict=True))

    def lean(axis: int, column: int, size: float) -> float:
        amount = glm.dot(axes[axis], columns[column]) / size if size else 0.0
        return amount if abs(amount) > NOISE else 0.0

    return glm.dmat3(*axes[0], *axes[1], *axes[2]), (lean(0, 1, sy), lean(0, 2, sz), lean(1, 2, sz)), (sx, sy, sz)


def rebased(change: glm.dmat3, rotation: Rotation, shear: Vec3, scale: Vec3) -> tuple[Rotation, Vec3, Vec3]:
    """Decompose `change * rotation * shear * scale` into a new rotation, shear and scale.

    The scale stays out of the decomposition, so its signs and zeros survive.
    """
    turn, new_shear, stretch = decompose(glm.dmat3(change * rotation_matrix(rotation) * shear_matrix(shear)))
    if all(abs(new - old) <= NOISE for new, old in zip(new_shear, shear, strict=True)):
        new_shear = shear
    sx, sy, sz = (
        size if abs(factor - 1.0) <= NOISE else size * factor + 0.0 for size, factor in zip(scale, stretch, strict=True)
    )
    return rotation_like(turn, rotation), new_shear, (sx, sy, sz)
