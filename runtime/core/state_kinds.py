"""How the shallow state of each kind of mutable Python object is read, and written back in place."""

import ctypes
import gc
import random
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from types import CellType, MemberDescriptorType
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from pyglm import glm

Recipe = tuple[Callable[..., Any], tuple[Any, ...]]
"""A function and its arguments, as `__reduce__` gives them."""


def new_instance(cls: Any) -> Any:
    """An instance whose own `__new__` and `__init__` have not run."""
    return native_base(cls).__new__(cls)


def _empty_like(obj: Any, _state: Any) -> Recipe:
    return new_instance, (type(obj),)


def _referents(states: list[Any]) -> list[Any]:
    return gc.get_referents(*states)


@dataclass(frozen=True, eq=False)
class Kind:
    name: str
    read: Callable[[Any], Any]
    write: Callable[[Any, Any], object]
    blank: Callable[[Any, Any], Recipe] = _empty_like
    """Given an object and its state, how to make another that the state can be written to."""
    inner: Callable[[list[Any]], Iterable[Any]] | None = _referents
    """The objects inside some states that need capturing too. None if there are never any."""
    hashes: bool = False
    """Whether writing hashes other objects, which must then have their own state already."""


def native_base(cls: type) -> Any:
    """The nearest base class that is written in C."""
    immutable, no_instances, heap = 1 << 8, 1 << 7, 1 << 9
    return next(
        base
        for base in cls.__mro__
        if base.__flags__ & (immutable | no_instances | heap) != heap or type(vars(base).get("__new__")) is type(len)
    )


def _mapping(base: Any) -> Kind:
    def read(mapping: Any) -> list[Any]:
        return [*base.keys(mapping), *base.values(mapping)]

    def write(mapping: Any, state: list[Any]) -> None:
        base.clear(mapping)
        if half := len(state) // 2:
            base.update(mapping, zip(state[:half], state[half:], strict=True))

    return Kind(base.__name__, read, write, hashes=True)


def _write_weak(mapping: Any, state: list[tuple[Any, Any]]) -> None:
    mapping.clear()
    mapping.update(state)


def _write_set(members: set[Any], state: list[Any]) -> None:
    # Refilling may change the order of iteration, so leave a set alone if it is as it was.
    if len(members) != len(state) or any(now is not then for now, then in zip(members, state, strict=True)):
        set.clear(members)
        set.update(members, state)


def _write_deque(items: deque[Any], state: list[Any]) -> None:
    deque.clear(items)
    deque.extend(items, state)


def _new_deque(cls: Any, maxlen: int | None) -> Any:
    deque.__init__(made := new_instance(cls), (), maxlen)
    return made


def _read_cell(cell: CellType) -> list[Any]:
    return gc.get_referents(cell)


def _write_cell(cell: CellType, state: list[Any]) -> None:
    cell.cell_contents = state[0] if state else None
    if not state:
        del cell.cell_contents


def _new_cell() -> CellType:
    return CellType()


def _new_array(shape: tuple[int, ...], dtype: Any, strides: tuple[int, ...]) -> Any:
    """Keep the memory layout, which the array's views rely on."""
    order = np.argsort(strides, kind="stable")[::-1]
    plain = np.empty(shape, dtype)
    return plain if plain.strides == strides else np.empty(np.take(shape, order), dtype).transpose(np.argsort(order))


def _write_glm(value: Any, data: bytes) -> None:
    if value.to_bytes() != data:
        ctypes.memmove(glm.value_ptr(value), data, len(data))


def _new_glm(cls: Any) -> Any:
    return cls()


_RANDOM: Any = native_base(random.Random)
_ALL = slice(None)
_NOT_STATE = ("__dict__", "__weakref__", "__greenroom__")

DICT = _mapping(dict)
ARRAY = Kind(
    "array", np.ndarray.copy, np.copyto, lambda array, _: (_new_array, (array.shape, array.dtype, array.strides)), None
)
GLM = Kind("glm", lambda value: value.to_bytes(), _write_glm, lambda value, _: (_new_glm, (type(value),)), None)
PACKED = Kind("packed", lambda obj: obj.pack(), lambda obj, data: obj.unpack(data), inner=None)
WEAK_DICT = Kind(
    "weak dict", lambda mapping: list(mapping.items()), _write_weak, lambda *_: (WeakValueDictionary, ()), hashes=True
)
BY_NATIVE_BASE: dict[type, Kind] = {
    list: Kind("list", list.copy, lambda items, state: list.__setitem__(items, _ALL, state)),
    dict: DICT,
    OrderedDict: _mapping(OrderedDict),
    set: Kind("set", list, _write_set, hashes=True),
    deque: Kind("deque", list, _write_deque, lambda items, _: (_new_deque, (type(items), items.maxlen))),
    bytearray: Kind("bytearray", bytes, lambda data, state: bytearray.__setitem__(data, _ALL, state), inner=None),
    CellType: Kind("cell", _read_cell, _write_cell, lambda *_: (_new_cell, ())),
    _RANDOM: Kind("random", _RANDOM.getstate, _RANDOM.setstate, inner=None),
}
STANDARD_KINDS = (ARRAY, GLM, PACKED, WEAK_DICT, *BY_NATIVE_BASE.values())
ATTRIBUTES = "attributes"


def transient_names(cls: type) -> frozenset[str]:
    """The attributes that a class and its bases keep out of checkpoints."""
    return frozenset(name for base in cls.__mro__ for name in listed_transients(vars(base)))


def listed_transients(namespace: Any) -> Iterable[str]:
    names: Iterable[str] = namespace.get("__transient__", ())
    # `("log")` is a common slip for `("log",)`.
    return (names,) if isinstance(names, str) else names


def _attributes(slots: tuple[tuple[str, Any], ...], has_dict: bool, transient: frozenset[str]) -> Kind:
    def read(obj: Any) -> dict[str, Any]:
        state: dict[str, Any] = obj.__dict__.copy() if has_dict else {}
        for name in transient:
            state.pop(name, None)
        for name, slot in slots:
            try:
                state[name] = slot.__get__(obj)
            except AttributeError:
                continue
        return state

    def write(obj: Any, state: dict[str, Any]) -> None:
        if has_dict:
            own = obj.__dict__
            kept = {name: own[name] for name in transient if name in own} if transient else ()
            own.clear()
            own.update(state)
            own.update(kept)
        for name, slot in slots:
            slot.__set__(obj, own.pop(name, None) if has_dict else state.get(name))
            if name not in state:
                slot.__delete__(obj)

    return Kind(ATTRIBUTES, read, write)


def attributes_of(cls: type) -> Kind | None:
    """The kind for a class's instance attributes, in slots or in a dict. None if it can have none."""
    transient = transient_names(cls)
    slots = {
        name: slot
        for base in reversed(cls.__mro__)
        for name, slot in vars(base).items()
        if type(slot) is MemberDescriptorType and name not in transient and name not in _NOT_STATE
    }
    has_dict = cls.__dictoffset__ != 0
    return _attributes(tuple(slots.items()), has_dict, transient) if slots or has_dict else None
