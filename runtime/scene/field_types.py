"""Field types: how each validates, stores and presents its values."""

from __future__ import annotations

import enum
import os
import types
from collections.abc import Mapping
from dataclasses import dataclass
from math import inf
from typing import TYPE_CHECKING, Annotated, Any, Literal, Union, cast, get_args, get_origin

from pyglm import glm

from greenroom.core.constant import Constant
from greenroom.core.errors import InvalidTypeError, InvalidValueError, did_you_mean
from greenroom.core.paths import AssetPath, field_path

from . import values
from .colors import color_names, parsed_color
from .converted import ColorLike, Converted, PathLike
from .memory import CLASS_FOR, MemoryAsset, MemoryRef, suits
from .values import BUILTIN, FrozenDict, Handle, Ref, shown
from .vectors import vector2, vector3

if TYPE_CHECKING:
    from .component_state import ComponentState


class FieldType(Constant):
    """The base class of field types. Declare a field of a custom type as `Annotated[type, ItsType()]`."""

    blank: Any = None
    """The default of a field that declares none."""
    names_classes = False
    """Whether its values name user classes, whose files must then be trusted."""
    holds_references = False
    """Whether its values may refer to objects."""

    def check(self, value: Any, what: str) -> Any:
        """Validate a value from the API or a file, and return its stored form. Raises if it is invalid."""
        raise NotImplementedError

    def anchored(self, stored: Any, folder: str) -> Any:
        """The stored value with any relative path in it made absolute."""
        return stored

    def present(self, stored: Any, owner: ComponentState[Any], field: str) -> Any:
        """Convert a stored value to the value that reading the field returns."""
        return stored

    def interpolate(self, start: Any, end: Any, share: float) -> Any:
        """Interpolate two stored values, with `share` from 0 to 1. By default, the value switches at the end."""
        return end if share >= 1 else start

    def describe_change(self, old: Any, new: Any) -> str:
        """A summary such as "12 tiles changed", for diffs where showing both values is impractical. "" for none."""
        return ""

    def merged(self, base: Any, ours: Any, theirs: Any) -> tuple[Any, Any]:
        """Three-way merge: each side's value with the other's compatible changes. Unequal results are a conflict."""
        return ours, theirs


@dataclass(frozen=True)
class Range:
    min: float | None = None
    max: float | None = None

    def hold(self, number: float, what: str) -> None:
        if self.min is not None and number < self.min:
            raise InvalidValueError(f"{what} must be at least {self.min:g}, not {number:g}.")
        if self.max is not None and number > self.max:
            raise InvalidValueError(f"{what} must be at most {self.max:g}, not {number:g}.")


def _blended(start: tuple[float, ...], end: tuple[float, ...], share: float, limits: Range) -> tuple[float, ...]:
    """Linear interpolation that is exact at both ends, and clamped to the limits in case an easing overshoots."""
    low, high = -inf if limits.min is None else limits.min, inf if limits.max is None else limits.max
    return tuple([min(max(a * (1 - share) + b * share, low), high) + 0.0 for a, b in zip(start, end, strict=True)])


class BoolType(FieldType):
    blank = False

    def check(self, value: Any, what: str) -> bool:
        return values.flag(value, what)


@dataclass
class NumberType(FieldType):
    whole: bool
    range: Range
    blank = 0

    def check(self, value: Any, what: str) -> float:
        number = values.finite(value, what)
        self.range.hold(number, what)
        if not self.whole:
            return number
        if not number.is_integer() or not -(1 << 63) <= int(value) < 1 << 63:
            raise InvalidValueError(f"{what} must be a whole number that fits 64 bits, not {value}.")
        return int(value)

    def interpolate(self, start: float, end: float, share: float) -> float:
        (number,) = _blended((start,), (end,), share, self.range)
        return round(number) if self.whole else number


class TextType(FieldType):
    blank = ""

    def check(self, value: Any, what: str) -> str:
        return values.text(value, what)


class ChoiceType(FieldType):
    """One of a Literal's values, or a member of an Enum, which is stored by name."""

    def __init__(self, choices: tuple[Any, ...], members: type[enum.Enum] | None = None) -> None:
        self.choices = choices
        self.blank = choices[0]
        self._members = members

    def check(self, value: Any, what: str) -> Any:
        if self._members and isinstance(value, self._members):
            value = value.name
        if not isinstance(value, (str, int, float)) or value not in self.choices:
            known = ", ".join(map(repr, self.choices))
            hint = did_you_mean(str(value), map(str, self.choices))
            raise InvalidValueError(f"{what} must be one of {known}, not {shown(value)}.{hint}")
        return self.choices[self.choices.index(value)]

    def present(self, stored: Any, owner: ComponentState[Any], field: str) -> Any:
        return self._members[stored] if self._members else stored


class VectorType(FieldType):
    def __init__(self, size: int, limits: Range) -> None:
        self.size = size
        self.range = limits
        self.blank = (0.0,) * size

    def check(self, value: Any, what: str) -> tuple[float, ...]:
        parts = values.numbers(value, self.size, what)
        for part in parts:
            self.range.hold(part, what)
        return parts

    def interpolate(self, start: tuple[float, ...], end: tuple[float, ...], share: float) -> Any:
        return _blended(start, end, share, self.range)

    def present(self, stored: Any, owner: ComponentState[Any], field: str) -> Any:
        return vector3(owner.set_part, field, *stored) if self.size == 3 else vector2(owner.set_part, field, *stored)


@dataclass
class ColorType(FieldType):
    """sRGB from 0 to 1, as a colour picker shows it. CSS names and hex forms such as `#f80` are accepted too."""

    alpha: bool = True
    blank = (1.0, 1.0, 1.0)

    def check(self, value: Any, what: str) -> tuple[float, ...]:
        if isinstance(value, str):
            value = parsed_color(value) or value
        if isinstance(value, str) or not hasattr(value, "__len__") or len(value) not in (3, 4):
            hint = did_you_mean(value.lower(), color_names()) if isinstance(value, str) else ""
            raise InvalidTypeError(f"{what} takes 3 or 4 numbers, '#rrggbb' or a CSS name, not {shown(value)}.{hint}")
        parts = values.numbers(value, len(value), what)
        if not all(0 <= part <= 1 for part in parts):
            raise InvalidValueError(f"{what} takes numbers from 0 to 1, not {parts}.")
        return (*parts, 1.0)[: 4 if self.alpha else 3]

    def interpolate(self, start: tuple[float, ...], end: tuple[float, ...], share: float) -> Any:
        return _blended(start, end, share, Range(0, 1))


@dataclass
class AssetType(FieldType):
    """A file, a part of one (`tree.glb#Trunk`), a built-in (`builtin:cube`), a memory asset, or "" for none."""

    accepts: str = ""
    """What the file holds, such as "mesh", "image" or "scene"; "" for anything."""
    blank = ""

    def check(self, value: Any, what: str) -> str:
        if type(value) is AssetPath:
            return value
        asset = value.asset if type(value) is MemoryRef else value
        if isinstance(asset, MemoryAsset) and suits(asset, self.accepts):
            return MemoryRef(asset) if asset is value else cast(MemoryRef, value)
        if not isinstance(asset, (str, os.PathLike)) and asset is not None:
            other = f" or a gr.{made}" if (made := CLASS_FOR.get(self.accepts)) else ""
            raise InvalidTypeError(f"{what} takes the path of a file{other}, not {type(asset).__name__}.")
        path = values.text(os.fspath(value or ""), what)
        if "\0" in path:
            raise InvalidValueError(f"{what} is not a path: {shown(path)}.")
        return path

    def anchored(self, stored: Any, folder: str) -> str:
        if type(stored) in (AssetPath, MemoryRef) or not stored or stored.startswith(BUILTIN):
            return stored  # type: ignore[no-any-return]
        return field_path(folder, stored)

    def present(self, stored: Any, owner: ComponentState[Any], field: str) -> Any:
        return stored.asset if type(stored) is MemoryRef else stored


class ReferenceType(FieldType):
    """Another object of the scene. It reads as None while that object does not exist."""

    holds_references = True

    def __init__(self, kind: type[Handle] = Handle) -> None:
        self.kind = kind
        """The class in the annotation. The editor holds to it, and `check` does not."""

    def check(self, value: Any, what: str) -> Ref | None:
        if value is None or type(value) is Ref:
            return value
        if not isinstance(value, Handle):
            raise InvalidTypeError(f"{what} takes a GameObject or None, not {shown(value)}.")
        return Ref(value._id)

    def present(self, stored: Any, owner: ComponentState[Any], field: str) -> Any:
        if stored is None or owner.object is None:
            return None
        return owner.object._graph.objects.get(stored.id)


@dataclass
class OptionalType(FieldType):
    inner: FieldType

    def check(self, value: Any, what: str) -> Any:
        return None if value is None else self.inner.check(value, what)

    def anchored(self, stored: Any, folder: str) -> Any:
        return None if stored is None else self.inner.anchored(stored, folder)

    def present(self, stored: Any, owner: ComponentState[Any], field: str) -> Any:
        return None if stored is None else self.inner.present(stored, owner, field)


@dataclass
class ListType(FieldType):
    item: FieldType
    blank = ()

    def check(self, value: Any, what: str) -> tuple[Any, ...]:
        if isinstance(value, (str, bytes, dict, Ref)) or not hasattr(value, "__iter__"):
            raise InvalidTypeError(f"{what} takes a list, not {shown(value)}.")
        items = sorted(value, key=repr) if isinstance(value, (set, frozenset)) else value
        return tuple([self.item.check(item, f"{what}[{index}]") for index, item in enumerate(items)])

    def anchored(self, stored: Any, folder: str) -> tuple[Any, ...]:
        return tuple([self.item.anchored(item, folder) for item in stored])


@dataclass
class DictType(FieldType):
    """A dict with string keys."""

    item: FieldType
    blank = FrozenDict()

    def check(self, value: Any, what: str) -> FrozenDict:
        if not isinstance(value, Mapping):
            raise InvalidTypeError(f"{what} takes a dict, not {shown(value)}.")
        return FrozenDict(
            {
                values.text(key, f"A key of {what}"): self.item.check(item, f"{what}[{key!r}]")
                for key, item in value.items()
            }
        )

    def anchored(self, stored: Any, folder: str) -> FrozenDict:
        return FrozenDict({key: self.item.anchored(item, folder) for key, item in stored.items()})


Color = Annotated[Converted[tuple[float, ...], ColorLike], ColorType()]
"""Declares a colour field: sRGB and alpha, each from 0 to 1."""
OpaqueColor = Annotated[Converted[tuple[float, ...], ColorLike], ColorType(alpha=False)]
Asset = Annotated[Converted[str | Any, PathLike | MemoryAsset | None], AssetType()]
"""Declares a field that names a file. It reads as an absolute path, and is saved as a relative one.

One that holds a Mesh, a Texture or a Material reads as that.
"""

# `gr.Color` and `gr.Asset`. A script may give one a plain default or put it in a list, and a descriptor allows neither.
# With Any in the union, every assignment passes, and what is read is still checked as a tuple or a str.
ScriptColor = Annotated[tuple[float, ...] | Any, ColorType()]
ScriptAsset = Annotated[str | Any, AssetType()]

_VECTOR_SIZES: dict[Any, int] = {glm.dvec2: 2, glm.vec2: 2, glm.dvec3: 3, glm.vec3: 3}


def field_type_of(annotation: Any, limits: Range, accepts: str = "") -> FieldType | None:
    """The field type that a type annotation declares, or None."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        kind = next((each for each in arguments if isinstance(each, FieldType)), None)
        return AssetType(accepts) if isinstance(kind, AssetType) else kind or field_type_of(arguments[0], limits)
    if origin is Literal:
        return ChoiceType(arguments)
    if origin in (Union, types.UnionType):
        others = [each for each in arguments if each is not type(None)]
        inner = field_type_of(others[0], limits, accepts) if len(others) == 1 else None
        return inner if inner is None or isinstance(inner, (ReferenceType, AssetType)) else OptionalType(inner)
    if origin is list and arguments:
        item = field_type_of(arguments[0], limits, accepts)
        return None if item is None else ListType(item)
    if origin is dict and arguments[:1] == (str,):
        item = field_type_of(arguments[-1], limits, accepts)
        return None if item is None else DictType(item)
    if origin is tuple and arguments in ((float,) * 2, (float,) * 3):
        return VectorType(len(arguments), limits)
    if not isinstance(annotation, type):
        return None
    if annotation is bool:
        return BoolType()
    if annotation in (int, float):
        return NumberType(annotation is int, limits)
    if annotation is str:
        return TextType()
    if annotation in _VECTOR_SIZES:
        return VectorType(_VECTOR_SIZES[annotation], limits)
    if issubclass(annotation, enum.Enum):
        return ChoiceType(tuple(annotation.__members__), annotation)
    return ReferenceType(annotation) if issubclass(annotation, Handle) else None
