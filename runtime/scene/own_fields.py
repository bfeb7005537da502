"""The fields of a GameObject itself, declared in the same way as a component's."""

from collections.abc import Iterable
from typing import Any

from pyglm import glm

from greenroom.core.errors import InvalidTypeError

from . import geometry
from .field_types import BoolType, FieldType, Range, VectorType
from .fields import Declaration, Field
from .names import checked_name
from .values import ONE, ZERO, Rotation, Vec3, scale, shown, triple


class NameType(FieldType):
    def check(self, value: Any, what: str) -> str:
        return checked_name(value)


class TagsType(FieldType):
    """A set of tags, stored as a sorted tuple."""

    def check(self, value: Any, what: str) -> tuple[str, ...]:
        if isinstance(value, str) or not isinstance(value, Iterable):
            raise InvalidTypeError(f"tags takes a set of words, such as {{'enemy'}}, not {shown(value)}.")
        return tuple(sorted({checked_name(tag, "A tag") for tag in value}))


class TripleType(VectorType):
    def __init__(self) -> None:
        super().__init__(3, Range())

    def check(self, value: Any, what: str) -> Vec3:
        return triple(value, what)


class ScaleType(TripleType):
    def check(self, value: Any, what: str) -> Vec3:
        return scale(value, what)


class RotationType(TripleType):
    """Given as Euler angles. It may also store a quaternion, as x, y, z, w."""

    def interpolate(self, start: Rotation, end: Rotation, share: float) -> Any:
        """Interpolate Euler angles numerically, so that 0 to 720 is two turns. With a quaternion, use slerp."""
        if len(start) == len(end) == 3:
            return super().interpolate(start, end, share)
        between = glm.slerp(geometry.as_quaternion(start), geometry.as_quaternion(end), share)
        return geometry.checked_quaternion(between, "rotation")


def _field(name: str, field_type: FieldType, default: Any, help: str, unit: str = "") -> tuple[str, Field]:
    declared = Field("GameObject", name, field_type, Declaration(default, unit=unit, help=help))
    declared.default = default
    return name, declared


OWN_FIELDS = dict(
    [
        _field("name", NameType(), "Object", "Unique within the nearest Actor above."),
        _field("active", BoolType(), True, "An inactive object, and all below it, does nothing."),
        _field("tags", TagsType(), (), "Words to group objects by."),
        _field("position", TripleType(), ZERO, "Metres from the parent, along its axes.", "m"),
        _field("rotation", RotationType(), ZERO, "Degrees, applied about Z, then X, then Y.", "°"),
        _field("scale", ScaleType(), ONE, "A factor along each of the object's own axes. A negative one mirrors."),
        _field(
            "shear",
            TripleType(),
            ZERO,
            "xy, xz and yz. Reparenting under an uneven scale sets it, to keep the world pose exact.",
        ),
    ]
)
"""The declarations by name. ObjectRecord has an attribute for each."""
DEFAULTS = {name: field.default for name, field in OWN_FIELDS.items() if name != "name"}
"""The default values, which are omitted from files."""
TRANSFORM_FIELDS = tuple(name for name, field in OWN_FIELDS.items() if isinstance(field.field_type, TripleType))


def is_transform_path(path: str) -> bool:
    """Whether a path such as "rotation.y" names a part of an object's transform."""
    return path.partition(".")[0] in ("position", "rotation", "scale", "shear")
