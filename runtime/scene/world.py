"""Gets and sets world-space transforms, by converting to and from local values."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyglm import glm

from greenroom.core.errors import InvalidValueError

from . import edits, geometry
from .values import Vec3, Vec4, numbers, triple

if TYPE_CHECKING:
    from .objects import GameObject


def parent_matrix(obj: GameObject) -> glm.dmat4:
    return glm.dmat4() if obj._parent is None else obj._graph.transforms.world_matrix(obj._parent)


def _into_parent(obj: GameObject, above: glm.dmat4) -> glm.dmat3:
    return edits.inverse_of(above, obj._parent or obj, f"set a world value of {obj._name!r}")


def local_position(obj: GameObject, point: glm.dvec3) -> Vec3:
    """The local `position` that puts an object at a world position."""
    above = parent_matrix(obj)
    return triple(_into_parent(obj, above) * (point - glm.dvec3(above[3])), "position")


def set_position(obj: GameObject, point: glm.dvec3) -> None:
    edits.edit(obj, "position", local_position(obj, point))


def quaternion(obj: GameObject) -> glm.dquat:
    """The world rotation. A non-uniform scale skews the axes: then -Z is exact, and +Y is as close as possible."""
    if obj._alive:
        axes = glm.dmat3(glm.dmat3(parent_matrix(obj)) * geometry.rotation_matrix(edits.read(obj, "rotation")))
    else:
        axes = glm.dmat3(obj._graph.transforms.world_matrix(obj))
    return glm.quat_cast(geometry.facing(glm.dvec3(axes[2]), glm.dvec3(axes[1])))


def direction(obj: GameObject, x: float, y: float, z: float) -> glm.dvec3:
    return glm.dvec3(quaternion(obj) * glm.dvec3(x, y, z)) + 0.0


def scale(obj: GameObject) -> glm.dvec3:
    """The `scale` that the object would have below a parent with no transform, in the same world pose."""
    if not obj._alive:
        return glm.dvec3(*geometry.decompose(glm.dmat3(obj._graph.transforms.world_matrix(obj)))[2])
    own = [edits.read(obj, field) for field in ("rotation", "shear", "scale")]
    return glm.dvec3(*geometry.tidy(geometry.rebased(glm.dmat3(parent_matrix(obj)), *own)[2]))


def _turn_to(obj: GameObject, back: glm.dvec3, up: glm.dvec3) -> glm.dmat3:
    inverse = _into_parent(obj, parent_matrix(obj))
    return geometry.facing(glm.dvec3(inverse * back), glm.dvec3(inverse * up))


def set_quaternion(obj: GameObject, rotation: Vec4) -> None:
    axes = geometry.rotation_matrix(rotation)
    local = glm.quat_cast(_turn_to(obj, glm.dvec3(axes[2]), glm.dvec3(axes[1])))
    edits.edit(obj, "rotation", geometry.checked_quaternion(local, "world_quaternion"))


def look_at(obj: GameObject, point: glm.dvec3, up: glm.dvec3) -> None:
    back = glm.dvec3(obj.world_position - point)
    if glm.length(back) == 0:
        raise InvalidValueError(f"{obj._name!r} cannot look at the point where it is.")
    edits.edit(obj, "rotation", geometry.rotation_like(_turn_to(obj, back, up), edits.read(obj, "rotation")))


def set_matrix(obj: GameObject, value: Any) -> None:
    matrix = geometry.checked_matrix(value, "world_matrix")
    last_row = [numbers(matrix[column], 4, "world_matrix")[3] for column in range(4)]
    if glm.distance(glm.dvec4(*last_row), glm.dvec4(0, 0, 0, 1)) > 1e-9:
        raise InvalidValueError(
            "world_matrix cannot hold a perspective: its last row must be 0, 0, 0, 1. "
            "If that row holds the translation, transpose the matrix."
        )
    local = glm.dmat3(_into_parent(obj, parent_matrix(obj)) * glm.dmat3(matrix))
    turn, shear, scale = geometry.decompose(local)
    pose = {
        "position": local_position(obj, glm.dvec3(matrix[3])),
        "rotation": geometry.rotation_like(turn, edits.read(obj, "rotation")),
        "scale": geometry.tidy(triple(scale, "scale")),
        "shear": shear,
    }
    for field, stored in pose.items():
        if stored != edits.read(obj, field):
            edits.edit(obj, field, stored)
