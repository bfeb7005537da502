"""A checkpoint: the shallow state of every mutable object that can be reached from some roots.

Restoring writes each state back into its own object. Identities therefore hold, and with them every handle, closure and
alias. An object that is captured by its attributes may list some in `__transient__`, to leave them alone. If its class
is the engine's, its `after_restore` is called once everything is written.
"""

import dataclasses
import enum
import gc
import sys
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from random import SystemRandom
from types import BuiltinMethodType, CodeType, FunctionType, MethodType, MethodWrapperType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np

from .constant import Constant, Packed, is_ours
from .state_kinds import ARRAY, BY_NATIVE_BASE, GLM, PACKED, WEAK_DICT, Kind, attributes_of, native_base

Visitor = Callable[["Checkpoint", list[Any]], object]
"""Captures some objects of one class."""

_PLAIN = frozenset((type(None), bool, int, float, complex, str, bytes, range, slice, type, object, type(...)))
_CONSTANT_BASES = (Constant, enum.Enum, type, ModuleType, CodeType, np.generic, np.dtype, np.ufunc, SystemRandom)
_CONSTANT_BUILTINS = (property, type(lru_cache(len)), type(list.append), type(list.__len__), type(NotImplemented))
_CONSTANT_LIBRARIES = frozenset(
    ("datetime", "decimal", "fractions", "logging", "operator", "pathlib", "re", "typing", "uuid", "zoneinfo")
)
_PICKLING = ("__reduce__", "__reduce_ex__", "__getstate__", "__setstate__")


class Group(NamedTuple):
    kind: Kind
    objects: list[Any]
    states: list[Any]


class Checkpoint:
    def __init__(self, visitor_for: Callable[[type], Visitor], outside: Iterable[object] = ()) -> None:
        """The walk does not enter the objects in `outside`."""
        self.groups: list[Group] = []
        self.opaque: list[Any] = []
        """The objects met whose state cannot be read or written in place."""
        self.seen = set(map(id, outside))
        self._visitor_for = visitor_for
        self._frontier: list[Any] = []

    def add(self, kind: Kind, objects: list[Any], *, deep: bool = True) -> None:
        """Capture these objects now and, unless `deep` is off, what they hold in the next `walk`."""
        self.groups.append(Group(kind, objects, states := list(map(kind.read, objects))))
        if deep and kind.inner:
            self._frontier += kind.inner(states)

    def reach(self, objects: Iterable[Any]) -> None:
        self._frontier += objects

    def walk(self) -> None:
        """Capture all that has been reached, breadth first and a class at a time."""
        seen = self.seen
        while self._frontier:
            frontier, self._frontier = self._frontier, []
            by_class = defaultdict(list)
            for key, obj in {id(each): each for each in frontier if type(each) not in _PLAIN}.items():
                if key not in seen:
                    seen.add(key)
                    by_class[type(obj)].append(obj)
            for cls, objects in by_class.items():
                self._visitor_for(cls)(self, objects)


def write_groups(groups: list[Group]) -> None:
    for kind, objects, states in sorted(groups, key=lambda group: group.kind.hashes):
        deque(map(kind.write, objects, states), 0)


def finish_groups(groups: list[Group]) -> None:
    for _, objects, _ in groups:
        if objects and is_ours(cls := type(objects[0])) and hasattr(cls, "after_restore"):
            for obj in objects:
                obj.after_restore()


def is_library_function(function: FunctionType) -> bool:
    """Whether it is defined at the top of an imported module, whose state belongs to the program and not the scene."""
    return "<" not in function.__qualname__ and type(sys.modules.get(function.__module__)) is ModuleType


def array_owner(array: Any) -> Any:
    """The array that holds a view's memory."""
    return array.base if isinstance(array.base, np.ndarray) else array


def ignore(_checkpoint: Checkpoint, _objects: list[Any]) -> None:
    pass


def _look_through(checkpoint: Checkpoint, objects: list[Any]) -> None:
    checkpoint.reach(gc.get_referents(*objects))


def _set_aside(checkpoint: Checkpoint, objects: list[Any]) -> None:
    checkpoint.opaque += objects


def _visit_frozen(checkpoint: Checkpoint, objects: list[Any]) -> None:
    names = [field.name for field in dataclasses.fields(objects[0])]
    checkpoint.reach([getattr(obj, name, None) for obj in objects for name in names])


def _visit_functions(checkpoint: Checkpoint, functions: list[FunctionType]) -> None:
    for each in functions:
        if not is_library_function(each):
            checkpoint.reach((each.__closure__, each.__defaults__, each.__kwdefaults__))


def _visit_arrays(checkpoint: Checkpoint, arrays: list[Any]) -> None:
    owners = []
    for array in arrays:
        if (owner := array_owner(array)) is not array:
            checkpoint.reach((owner,))
        elif array.dtype.hasobject or (array.base is not None and array.flags.writeable):
            checkpoint.opaque.append(array)
        elif array.flags.writeable and array.size:
            owners.append(array)
    if owners:
        checkpoint.add(ARRAY, owners)


def _capturing(*kinds: Kind | None) -> Visitor:
    def visit(checkpoint: Checkpoint, objects: list[Any]) -> None:
        for kind in kinds:
            if kind is not None:
                checkpoint.add(kind, objects)

    return visit


def _reaching(*attributes: str) -> Visitor:
    return lambda checkpoint, objects: checkpoint.reach([getattr(obj, name) for obj in objects for name in attributes])


_EXACTLY: dict[type, Visitor] = {
    FunctionType: _visit_functions,
    np.ndarray: _visit_arrays,
    MethodType: _look_through,
    MethodWrapperType: _look_through,
    BuiltinMethodType: _reaching("__self__"),
    memoryview: _reaching("obj"),
    partial: _reaching("func", "args", "keywords"),
    WeakValueDictionary: _capturing(WEAK_DICT),
}


def standard_visitor(cls: type) -> Visitor:
    """How instances of a class are captured, going by what Python knows of it."""
    if cls in _EXACTLY:
        return _EXACTLY[cls]
    if issubclass(cls, _CONSTANT_BASES + _CONSTANT_BUILTINS) or cls.__module__.partition(".")[0] in _CONSTANT_LIBRARIES:
        return ignore
    if issubclass(cls, Packed):
        return _capturing(PACKED)
    base = native_base(cls)
    if base in (int, float, str, bytes):
        return ignore
    if issubclass(cls, (tuple, frozenset)) or getattr(getattr(cls, "__struct_config__", None), "frozen", False):
        return _look_through
    if getattr(getattr(cls, "__dataclass_params__", None), "frozen", False):
        return _visit_frozen
    if base.__module__ == "glm" and hasattr(base, "from_bytes") and base.__name__ != "array":
        return _capturing(GLM, attributes_of(cls))
    if base is defaultdict or base in BY_NATIVE_BASE:
        # A plain container has no attributes to capture, but a defaultdict has its factory.
        has_attributes = cls is not base or base is defaultdict
        contents = BY_NATIVE_BASE[dict if base is defaultdict else base]
        return _capturing(contents, attributes_of(cls) if has_attributes else None)
    pickles_itself = any(name in vars(each) for each in cls.__mro__[:-1] for name in _PICKLING)
    if base is SimpleNamespace or (base is object and not pickles_itself):
        return _capturing(attributes_of(cls))
    return _set_aside
