"""A shader's uniforms: their declarations, and the values that materials and objects give them."""

import os
import re
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from greenroom.core.errors import FormatError, InvalidTypeError, InvalidValueError
from greenroom.scene import values
from greenroom.scene.colors import parsed_color
from greenroom.scene.field_types import (
    AssetType,
    BoolType,
    ColorType,
    DictType,
    FieldType,
    NumberType,
    Range,
    VectorType,
)
from greenroom.scene.fields import Declaration, Field
from greenroom.scene.memory import MemoryAsset

NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
RESERVED = ("enabled", "object", "order", "scene", "shader")
"""The attributes of the components that hold uniforms."""

_IMAGE = AssetType("image")
_SIZES = {"float": 1, "int": 1, "bool": 1, "vec2": 2, "vec3": 3, "vec4": 4, "sampler2D": 0}
_DECLARATION = re.compile(r"uniform\s+(?:(?:low|medium|high)p\s+)?(\w+)\s+(\w+)\s*(?:=([^;]*))?;")
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_HINT = re.compile(rf"\[\s*(?:(colou?r|data)|({_NUMBER})?\s*,\s*({_NUMBER})?)\s*\]")


class UniformType(FieldType):
    """Any value that some uniform could take. Only the shader knows more, and it may be missing or broken."""

    def check(self, value: Any, what: str) -> Any:
        if value is None:
            return None
        if isinstance(value, (bool, np.bool_)):
            return bool(value)
        if isinstance(value, Real):
            number = values.finite(value, what)
            return int(number) if isinstance(value, Integral) and abs(number) < 1 << 31 else number
        if isinstance(value, (str, os.PathLike, MemoryAsset)):
            return (type(value) is str and parsed_color(value)) or _IMAGE.check(value, what)
        if isinstance(value, Mapping) or not hasattr(value, "__len__") or len(value) not in (2, 3, 4):
            kinds = "a number, True or False, 2 to 4 numbers, a colour or an image"
            raise InvalidTypeError(f"{what} takes {kinds}, not {values.shown(value)}.")
        return values.numbers(value, len(value), what)

    def interpolate(self, start: Any, end: Any, share: float) -> Any:
        if type(start) is type(end) is tuple and len(start) == len(end):
            return VectorType(len(start), Range()).interpolate(start, end, share)
        if {type(start), type(end)} <= {int, float}:
            return NumberType(type(start) is type(end) is int, Range()).interpolate(start, end, share)
        return super().interpolate(start, end, share)

    def anchored(self, stored: Any, folder: str) -> Any:
        return _IMAGE.anchored(stored, folder) if isinstance(stored, str) else stored

    def present(self, stored: Any, owner: Any, field: str) -> Any:
        return _IMAGE.present(stored, owner, field)


class UniformsType(DictType):
    """Values by the names of their uniforms. None stands for no value."""

    def __init__(self) -> None:
        super().__init__(UniformType())

    def check(self, value: Any, what: str) -> values.FrozenDict:
        checked = super().check(value, what)
        return values.FrozenDict({name: checked[name] for name in sorted(checked) if checked[name] is not None})


class Uniform:
    def __init__(self, field: Field, glsl_type: str, is_data: bool) -> None:
        self.field, self.glsl_type = field, glsl_type
        self.is_data = is_data
        """Whether an image holds numbers, and not sRGB colours."""


def read_uniform(statement: str, comment: str) -> Uniform:
    """The uniform of a statement such as `uniform int bands = 3;`, whose comment may start with a hint."""
    if not (found := _DECLARATION.fullmatch(statement)):
        raise FormatError("Declare one uniform in a statement, and no array: `uniform float speed = 1.0;`.")
    kind, name, default = found.groups()
    if kind not in _SIZES:
        raise FormatError(f"A uniform's type is one of {', '.join(_SIZES)}, not {kind}.")
    if name in RESERVED or not NAME.fullmatch(name):
        raise FormatError(f"A uniform cannot be called {name!r}. Choose another name.")
    hint = _HINT.match(comment)
    if comment.startswith("[") and not hint:
        raise FormatError("A hint is [color], [data] or a range such as [0, 1] or [0,].")
    word, low, high = hint.groups() if hint else (None, None, None)
    if word and kind not in (("sampler2D",) if word == "data" else ("vec3", "vec4")):
        raise FormatError(f"[{word}] does not go with {kind}.")
    limits = Range(*[None if each is None else float(each) for each in (low, high)])
    field_type = _field_type(kind, limits, is_color=bool(word))
    declared = Declaration(
        _default(kind, default, field_type),
        limits.min,
        limits.max,
        help=comment[hint.end() if hint else 0 :].strip(),
        accepts="image" if kind == "sampler2D" else "",
    )
    return Uniform(Field("uniform", name, field_type, declared), kind, word == "data")


def _field_type(kind: str, limits: Range, is_color: bool) -> FieldType:
    if kind == "sampler2D":
        return _IMAGE
    if kind == "bool":
        return BoolType()
    if _SIZES[kind] == 1:
        whole = Range(
            -(1 << 31) if limits.min is None else limits.min, (1 << 31) - 1 if limits.max is None else limits.max
        )
        return NumberType(kind == "int", whole if kind == "int" else limits)
    return ColorType(alpha=kind == "vec4") if is_color else VectorType(_SIZES[kind], limits)


def _default(kind: str, written: str | None, field_type: FieldType) -> Any:
    if written is None:
        if isinstance(field_type, (NumberType, VectorType)):
            # Zero, or the nearest number in range.
            zero: Any = field_type.blank
            return field_type.interpolate(zero, zero, 0)
        return field_type.blank
    text, size = "".join(written.split()), _SIZES[kind]
    if kind == "bool" and text in ("true", "false"):
        return text == "true"
    parts = (text[len(kind) + 1 : -1] if text.startswith(f"{kind}(") and text.endswith(")") else text).split(",")
    if len(parts) not in (1, size) or not size or not all(re.fullmatch(f"{_NUMBER}[fF]?", each) for each in parts):
        raise InvalidValueError(f"A default is written out, as 0.5, true or vec3(1, 0, 0), not {values.shown(text)}.")
    numbers = [float(each.rstrip("fF")) for each in parts] * (size // len(parts))
    return tuple(numbers) if size > 1 else numbers[0]
