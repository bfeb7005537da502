"""Stored values: the immutable data that fields, changes, overrides and records hold.

A stored value is None, a bool, a number, text, a Ref, an AssetPath, a ClassKey, or a tuple or FrozenDict of stored
values. Ref and AssetPath are distinct types, so ids and paths can be rewritten in a script that was never loaded.
"""

import enum
import reprlib
from collections.abc import Callable, Iterator
from math import isfinite
from numbers import Real
from typing import Any, NamedTuple

from greenroom.core.errors import InvalidTypeError, InvalidValueError
from greenroom.core.paths import AssetPath

Vec3 = tuple[float, float, float]
Vec4 = tuple[float, float, float, float]
Rotation = tuple[float, ...]
"""Three Euler angles in degrees, or a quaternion as x, y, z, w: whichever was assigned."""

ZERO: Vec3 = (0.0, 0.0, 0.0)
ONE: Vec3 = (1.0, 1.0, 1.0)
BUILTIN = "builtin:"
MAX_ID = (1 << 63) - 1


class Unset(enum.Enum):
    UNSET = enum.auto()


UNSET = Unset.UNSET
"""The stored value of a field that was never assigned."""


class Ref(NamedTuple):
    """A reference to an object."""

    id: int


class ClassKey(str):
    """A user's class, as an absolute `path:Class`. One that has no file carries the class itself."""

    cls: type | None = None


class FrozenDict(dict[str, Any]):
    """The stored form of a dict. It is never mutated, so it is hashable."""

    __slots__ = ()

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


def merged_by_key(base: FrozenDict, ours: FrozenDict, theirs: FrozenDict) -> tuple[FrozenDict, FrozenDict]:
    """Three-way merge of dicts: each side, with the other's entries wherever it changed none itself."""

    def joined(own: FrozenDict, other: FrozenDict) -> FrozenDict:
        sides = {name: other if own.get(name, UNSET) == base.get(name, UNSET) else own for name in own | other}
        return FrozenDict({name: side[name] for name, side in sides.items() if name in side})

    return joined(ours, theirs), joined(theirs, ours)


class Handle:
    """The base class of GameObject, with just what field types need to know about it."""

    __slots__ = ("_id",)
    _id: int


def leaves(value: Any) -> Iterator[Any]:
    """The non-container items of a stored value at any depth, or the value itself if it is not a container."""
    if type(value) is tuple or isinstance(value, dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def map_leaves(value: Any, change: Callable[[Any], Any]) -> Any:
    if type(value) is tuple:
        return tuple([map_leaves(item, change) for item in value])
    if isinstance(value, dict):
        return type(value)({key: map_leaves(item, change) for key, item in value.items()})
    return change(value)


def remap_refs(value: Any, new_id: Callable[[int], int]) -> Any:
    kind = type(value)
    if kind is Ref:
        return Ref(new_id(value.id))
    if kind is tuple:
        return tuple([remap_refs(item, new_id) for item in value])
    if kind is dict or kind is FrozenDict:
        return kind({key: remap_refs(item, new_id) for key, item in value.items()})
    return value


def referred_ids(value: Any) -> list[int]:
    return [leaf.id for leaf in leaves(value) if type(leaf) is Ref]


def asset_paths(value: Any) -> list[AssetPath]:
    return [leaf for leaf in leaves(value) if type(leaf) is AssetPath]


def shown(value: object) -> str:
    """A repr that is short enough for an error message."""
    return reprlib.repr(value)


def finite(value: Any, what: str) -> float:
    try:
        if not isfinite(value):
            raise InvalidValueError(f"{what} must be a finite number, not {value}.")
    except (TypeError, OverflowError):
        raise InvalidTypeError(f"{what} must be a number, not {shown(value)}.") from None
    # Adding zero turns -0.0 into 0.0, so equal values are written alike.
    return float(value) + 0.0


def not_negative(value: Any, what: str) -> float:
    number = finite(value, what)
    if number < 0:
        raise InvalidValueError(f"{what} must be at least 0, not {number:g}.")
    return number


def numbers(value: Any, count: int, what: str) -> tuple[float, ...]:
    try:
        parts = tuple(value)
    except TypeError:
        parts = ()
    if len(parts) != count:
        raise InvalidTypeError(f"{what} takes {count} numbers, not {shown(value)}.")
    return tuple([finite(part, what) for part in parts])


def triple(value: Any, what: str) -> Vec3:
    try:
        x, y, z = value
        if type(x) is float and type(y) is float and type(z) is float and isfinite(x + y + z):
            return x + 0.0, y + 0.0, z + 0.0
        if isfinite(x) and isfinite(y) and isfinite(z):
            return float(x) + 0.0, float(y) + 0.0, float(z) + 0.0
    except (TypeError, ValueError, OverflowError):
        raise InvalidTypeError(f"{what} takes three numbers, not {shown(value)}.") from None
    raise InvalidValueError(f"{what} must be finite, not ({x}, {y}, {z}).")


def scale(value: Any, what: str) -> Vec3:
    """Three factors, or one for all axes."""
    if isinstance(value, Real) or getattr(value, "ndim", 1) == 0:
        return triple((value,) * 3, what)
    return triple(value, what)


def text(value: Any, what: str) -> str:
    if not isinstance(value, str):
        raise InvalidTypeError(f"{what} must be text, not {shown(value)}.")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise InvalidValueError(f"{what} holds half of a surrogate pair: {value!a}.") from None
    return str.__str__(value) if type(value) is str else "".join(value)


def flag(value: Any, what: str) -> bool:
    if getattr(value, "ndim", 0) or value not in (True, False):
        raise InvalidTypeError(f"{what} must be True or False, not {shown(value)}.")
    return bool(value)
