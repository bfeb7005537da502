"""The field types of a When's or a Do's settings. Each has a picker of its own in the inspector."""

import operator
import os
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Annotated, Any, Literal

from pyglm import glm

from greenroom.core.errors import InvalidTypeError
from greenroom.core.paths import AssetPath, working_folder
from greenroom.scene import values
from greenroom.scene.field_types import AssetType, DictType, FieldType, ReferenceType, TextType
from greenroom.scene.values import Handle, Ref, shown

OTHER = "other"
"""As a target: the object that set the reaction off."""
TESTS = {"==": operator.eq, "!=": operator.ne, ">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}
TEST_WORDS = {
    "==": "is",
    "!=": "is not",
    ">=": "is at least",
    ">": "is more than",
    "<=": "is at most",
    "<": "is less than",
}
Test = Literal[">=", ">", "==", "!=", "<=", "<"]


class SourceType(ReferenceType):
    """An object, or None for the one that has the reaction."""


class TargetType(SourceType):
    """The same, or OTHER."""

    def check(self, value: Any, what: str) -> Any:
        return OTHER if isinstance(value, str) and value == OTHER else super().check(value, what)


class NameType(TextType):
    """One of the names of a kind: "tag", "group", "key", "event", "value", "clip", "field" or "method"."""

    def __init__(self, kind: str, unset: str = "") -> None:
        self.kind = kind
        self.unset = unset
        """What no name stands for, such as "Any". If this is "", a name is needed."""


class PlainType(FieldType):
    """A number, text, a switch or None."""

    def check(self, value: Any, what: str) -> Any:
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, str):
            return values.text(value, what)
        if not isinstance(value, Real):
            raise InvalidTypeError(f"{what} takes a number, text, True or False, not {shown(value)}.")
        number = values.finite(value, what)
        return int(value) if isinstance(value, Integral) and abs(number) < 1 << 63 else number


class FieldValueType(PlainType):
    """A value for the field that the `field` setting names. That field checks it when it is set.

    Text stays text, so a file that the row is to follow through moves is given as a Path.
    """

    def check(self, value: Any, what: str) -> Any:
        if type(value) in (Ref, AssetPath):
            return value
        if isinstance(value, os.PathLike):
            return AssetType().anchored(AssetType().check(value, what), working_folder())
        if isinstance(value, Mapping):
            return DictType(self).check(value, what)
        if isinstance(value, Handle):
            return ReferenceType().check(value, what)
        if isinstance(value, (list, tuple, glm.dvec2, glm.dvec3, glm.vec2, glm.vec3)) or bool(
            getattr(value, "shape", ())
        ):
            return tuple([self.check(each, what) for each in value])
        return super().check(value, what)


Source = Annotated[Ref | None, SourceType()]
Target = Annotated[Ref | str | None, TargetType()]
EventName = Annotated[str, NameType("event")]
ValueName = Annotated[str, NameType("value")]
Plain = Annotated[Any, PlainType()]
