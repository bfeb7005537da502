"""Vector types that are copies when read, but write through to their owner when a component is assigned."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, NoReturn

from pyglm import glm

from greenroom.core.errors import InvalidTypeError, UnknownFieldError

from .values import finite

SetPart = Callable[[str, int, Any], None]
AXES = {"x": 0, "y": 1, "z": 2}
_ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul")


def _frees_on_arithmetic(cls: Any, plain: Any) -> None:
    """Make `+=` and the like return a new plain value. glm's work in place, which would change only the copy."""

    def in_place(operation: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
        return lambda self, other: operation(plain(self), other)

    for name in _ARITHMETIC:
        setattr(cls, f"__i{name}__", in_place(getattr(operator, name)))
    cls.__reduce__ = lambda self: (plain, tuple(self))
    cls.__copy__ = cls.__deepcopy__ = lambda self, _memo=None: plain(self)


def _takes_tuples_exactly(cls: Any, plain: Any) -> None:
    """Keep tuple and list operands in float64. glm rounds them to float32, so `position == (0.1, 0, 0)` would fail."""
    size = len(plain())

    def exact(method: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
        def operate(self: Any, other: Any) -> Any:
            if type(other) in (tuple, list) and len(other) == size:
                other = plain(*other)
            return method(self, other)

        return operate

    for name in ("add", "sub", "mul", "truediv"):
        for method in (f"__{name}__", f"__r{name}__"):
            setattr(cls, method, exact(getattr(plain, method)))
        setattr(cls, f"__i{name}__", getattr(cls, f"__{name}__"))
    cls.__eq__, cls.__ne__, cls.__hash__ = exact(plain.__eq__), exact(plain.__ne__), plain.__hash__


def _write_through(plain: Any) -> Any:
    size = len(plain())
    set_part = plain.__setitem__

    class Vector(plain):  # type: ignore[misc]
        __slots__ = ("_source",)

        def __setattr__(self, name: str, value: Any) -> None:
            axis = AXES.get(name, size)
            if axis >= size:
                raise UnknownFieldError(f"Assign one of {', '.join('xyz'[:size])} at a time, not {name!r}.")
            set_in_owner, field = self._source
            set_in_owner(field, axis, value)
            set_part(self, axis, float(value))

        def __setitem__(self, index: int, value: Any) -> None:
            setattr(self, "xyz"[:size][operator.index(index)], value)

    Vector.__name__ = Vector.__qualname__ = plain.__name__
    _frees_on_arithmetic(Vector, plain)
    _takes_tuples_exactly(Vector, plain)
    return Vector


Vector2, Vector3 = _write_through(glm.dvec2), _write_through(glm.dvec3)
_own2, _own3 = Vector2._source.__set__, Vector3._source.__set__


def _item_of_a_list(vector: Any) -> Any:
    """The vector class for items of list and dict fields. As in a plain list, `+=` changes the item in place."""
    plain = vector.__base__

    class Item(vector):  # type: ignore[misc]
        __slots__ = ()

        def __setattr__(self, name: str, value: Any) -> None:
            axis = AXES.get(name, len(self))
            if axis >= len(self):
                super().__setattr__(name, value)
            self._become(with_part(self, axis, value, name))

        def _become(self, parts: Any) -> Any:
            binding, field_type = self._source
            for axis, part in enumerate(field_type.check(parts, binding.label)):
                plain.__setitem__(self, axis, part)
            binding.changed()
            return self

    def in_place(operation: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
        return lambda self, other: self._become(operation(self, other))

    for name in _ARITHMETIC:
        setattr(Item, f"__i{name}__", in_place(getattr(operator, name)))
    Item.__name__ = Item.__qualname__ = plain.__name__
    return Item


ITEM_VECTORS = {2: _item_of_a_list(Vector2), 3: _item_of_a_list(Vector3)}


def item_vector(binding: Any, field_type: Any, parts: tuple[float, ...]) -> Any:
    vector = ITEM_VECTORS[len(parts)](*parts)
    (_own2 if len(parts) == 2 else _own3)(vector, (binding, field_type))
    return vector


def vector3(set_part: SetPart, field: str, x: float, y: float, z: float) -> glm.dvec3:
    """A vector that calls `set_part(field, axis, value)` when one of its components is assigned."""
    vector: glm.dvec3 = Vector3(x, y, z)
    _own3(vector, (set_part, field))
    return vector


def vector2(set_part: SetPart, field: str, x: float, y: float) -> glm.dvec2:
    vector: glm.dvec2 = Vector2(x, y)
    _own2(vector, (set_part, field))
    return vector


def with_part(parts: Any, axis: int, value: Any, what: str) -> tuple[float, ...]:
    changed = list(parts)
    changed[axis] = finite(value, what)
    return tuple(changed)


def _refuse(self: Any, *_: Any) -> NoReturn:
    raise InvalidTypeError(
        "This is a snapshot, and changing a part would not reach the object. "
        f"Assign a whole value, or make a free copy with glm.{type(self).__name__}(value)."
    )


class FrozenQuaternion(glm.dquat):
    __slots__ = ()
    __setattr__ = __setitem__ = _refuse


class FrozenColumn(glm.dvec4):
    __slots__ = ()
    __setattr__ = __setitem__ = _refuse


class FrozenMatrix(glm.dmat4):
    __slots__ = ()
    __setattr__ = __setitem__ = _refuse

    def __getitem__(self, index: Any) -> Any:
        part = super().__getitem__(index)
        return part if isinstance(part, float) else FrozenColumn(*part)


for _frozen, _plain in ((FrozenQuaternion, glm.dquat), (FrozenColumn, glm.dvec4), (FrozenMatrix, glm.dmat4)):
    _frozen.__name__ = _plain.__name__
    _frees_on_arithmetic(_frozen, _plain)


def _multiplies_as_a_quaternion(name: str) -> None:
    """Convert operands to plain quaternions: glm treats a quaternion subclass as a vec4 wherever either is valid."""
    operation = getattr(operator, name)

    def plain(value: Any) -> Any:
        return glm.dquat(value) if type(value) is FrozenQuaternion else value

    setattr(FrozenQuaternion, f"__{name}__", lambda self, other: operation(plain(self), plain(other)))
    setattr(FrozenQuaternion, f"__r{name}__", lambda self, other: operation(plain(other), plain(self)))
    setattr(FrozenQuaternion, f"__i{name}__", getattr(FrozenQuaternion, f"__{name}__"))


_multiplies_as_a_quaternion("mul")
_multiplies_as_a_quaternion("matmul")
