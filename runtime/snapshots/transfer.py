"""Pickling a checkpoint, so that it can be written into another scene.

Each captured object is pickled as a number. A first pickle says how to make a blank for each number, and a second holds
the states, so nothing recurses however the objects are linked. The scene's own parts, and the classes and functions of
its script files, become those of the scene that loads it.
"""

from __future__ import annotations

import enum
import importlib
import io
import marshal
import operator
import pickle
import sys
from collections.abc import Iterator
from functools import lru_cache, reduce
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np
from pyglm import glm

from greenroom.core.checkpoint import Group, array_owner, is_library_function
from greenroom.core.constant import Constant
from greenroom.core.errors import ScriptError
from greenroom.core.state_kinds import ATTRIBUTES, STANDARD_KINDS, Kind, Recipe, attributes_of
from greenroom.scene.checkpoints import GRAPH_KINDS, table_families
from greenroom.scene.component import Component
from greenroom.scene.component_state import ComponentState, class_info
from greenroom.scene.field_types import FieldType
from greenroom.scene.tables import Table
from greenroom.scene.vectors import ITEM_VECTORS, Vector2, Vector3
from greenroom.simulation.scripting.loader import Loader, script_file_of
from greenroom.simulation.scripting.namespaces import NAMESPACE

from .capture import fixed_parts, held_parts
from .memory import MEMORY

if TYPE_CHECKING:
    from greenroom.engine import Engine

_KINDS = {kind.name: kind for kind in (*STANDARD_KINDS, *GRAPH_KINDS, NAMESPACE, MEMORY)}
_CACHED_FUNCTION = type(lru_cache(len))
_LIST_ITERATORS: tuple[type, ...] = type(iter([])), type(reversed([]))


class Reach(enum.Enum):
    """How far a pickle must be able to go. The nearer it stays, the more it can share."""

    SAME_SCENE = enum.auto()
    SAME_PROCESS = enum.auto()
    ANYWHERE = enum.auto()


class Encoded(NamedTuple):
    data: bytes
    shared: list[Any]
    """What the data refers to and does not hold. If it is to go anywhere, the pickler around it takes care of these."""


class _Call(NamedTuple):
    recipe: Recipe


def _roles(engine: Engine, snapshot: object, shared: list[Any]) -> list[object]:
    unnamed_classes = Vector2, Vector3, *ITEM_VECTORS.values()
    return [shared, snapshot, *fixed_parts(engine), *held_parts(engine), *unnamed_classes]


def _numbered(groups: list[Group]) -> dict[int, tuple[Kind, Any, Any]]:
    """Each captured object once, by its identity, with its first kind and state."""
    found: dict[int, tuple[Kind, Any, Any]] = {}
    for kind, objects, states in groups:
        for obj, state in zip(objects, states, strict=True) if kind is not NAMESPACE else ():
            found.setdefault(id(obj), (kind, obj, state))
    return found


class _Pickler(pickle.Pickler):
    def __init__(self, engine: Engine, snapshot: object, groups: list[Group], reach: Reach) -> None:
        self.file, self.shared = io.BytesIO(), list[Any]()
        super().__init__(self.file, 5)
        self._engine, self._reach, self._loader = engine, reach, engine.simulation.scripts.loader
        roles = {id(each): -1 - at for at, each in enumerate(_roles(engine, snapshot, self.shared))}
        self.captured = [entry for key, entry in _numbered(groups).items() if key not in roles]
        self._numbers = {id(obj): number for number, (_, obj, _) in enumerate(self.captured)} | roles
        classes = {type(obj) for _, obj, _ in self.captured if isinstance(obj, Component)}
        self._declared = dict(entry for cls in classes for entry in _declarations(cls))

    def persistent_id(self, obj: Any) -> int | None:
        return self._numbers.get(id(obj))

    def _share(self, obj: Any) -> Recipe:
        self.shared.append(obj)
        return operator.getitem, (self.shared, len(self.shared) - 1)

    def reducer_override(self, obj: Any) -> Any:
        cls = type(obj)
        if cls is _Call:
            return obj.recipe
        if isinstance(obj, (type, FunctionType, ModuleType, _CACHED_FUNCTION)):
            return self._reduce_code(obj)
        if id(obj) in self._declared and self._reach is not Reach.SAME_SCENE:
            return self._declared[id(obj)]
        if cls is object or (isinstance(obj, (Constant, CodeType)) and self._reach is not Reach.ANYWHERE):
            return self._share(obj)
        if isinstance(obj, ComponentState):
            return getattr, (obj.component, "__greenroom__")
        if cls is Table:
            return self._engine.graph.tables.of, (table_families(self._engine.graph)[obj],)
        if cls is MethodType:
            return _bound, (obj.__func__, obj.__self__)
        if cls in _LIST_ITERATORS and len(parts := obj.__reduce__()) == 3:
            return _iterator, (parts[0], *parts[1], parts[2])
        if cls is CodeType:
            return marshal.loads, (marshal.dumps(obj),)
        if cls is memoryview and isinstance(obj.obj, np.ndarray):
            return getattr, (obj.obj, "data")
        if cls is np.ndarray:
            return self._reduce_array(obj)
        return NotImplemented

    def _reduce_array(self, array: Any) -> Any:
        if (owner := array_owner(array)) is not array and id(owner) in self._numbers and array.size:
            offset = array.ctypes.data - owner.ctypes.data
            return _view, (owner, array.shape, array.dtype, offset, array.strides, array.flags.writeable)
        return self._share(array) if not array.flags.writeable and self._reach is not Reach.ANYWHERE else NotImplemented

    def _reduce_code(self, obj: Any) -> Any:
        if isinstance(obj, type) and obj.__module__ == "glm":
            # Pickle would import it by that name, which PyGLM is retiring.
            return _in_glm, (obj.__name__,)
        is_module = isinstance(obj, ModuleType)
        module = obj if is_module else sys.modules.get(obj.__module__)
        is_named = not is_module and _finds(module, obj.__qualname__, obj)
        file = script_file_of(module)
        package = getattr(module, "__name__", "").partition(".")[0]
        if is_named and not file and (package == "greenroom" or package in sys.stdlib_module_names - {"__main__"}):
            return NotImplemented
        if self._reach is Reach.SAME_SCENE:
            return self._share(obj)
        if file and (is_module or ("<" not in obj.__qualname__ and not self._is_decorated(obj, file))):
            return _in_script, (self._loader, file, "" if is_module else obj.__qualname__)
        if is_module and self._reach is Reach.ANYWHERE:
            return importlib.import_module, (obj.__name__,)
        if not isinstance(obj, FunctionType) or is_library_function(obj):
            return self._share(obj)
        names = obj.__globals__
        home = sys.modules.get(names.get("__name__", ""))
        if not script_file_of(home) and getattr(home, "__dict__", None) is not names:
            # Code that was run with globals of its own, as by `exec`, has no module to find them in.
            home = _Call(self._share(names)) if self._reach is Reach.SAME_PROCESS else home  # type: ignore[assignment]
        return _function, (obj.__code__, home, obj.__closure__, obj.__defaults__, obj.__kwdefaults__)

    def _is_decorated(self, obj: Any, file: str) -> bool:
        """Whether a decorator has given this function's name to something else, such as its wrapper."""
        if type(obj) is not FunctionType:
            return False
        try:
            named = self._loader.load_name(file, obj.__qualname__)
        except ScriptError:
            return True
        # Another function with the same code name is a later version, from a reload.
        code_name = named.__code__.co_qualname if type(named) is FunctionType else None
        return code_name != obj.__code__.co_qualname


def _finds(module: object, qualified_name: str, obj: object) -> bool:
    return reduce(lambda owner, name: getattr(owner, name, None), qualified_name.split("."), module) is obj


def _declarations(cls: type[Component]) -> Iterator[tuple[int, Recipe]]:
    """How to find a class's fields and their field types again. Bound lists compare those by identity."""
    for name, field in class_info(cls).fields.items():
        part: Any = field
        path: tuple[str, ...] = ()
        while part is not None:
            yield id(part), (_declaration, (cls, name, path))
            step = next(
                (each for each in ("field_type", "inner", "item") if isinstance(getattr(part, each, 0), FieldType)), ""
            )
            part, path = getattr(part, step, None), (*path, step)


def _declaration(cls: type[Component], name: str, path: tuple[str, ...]) -> Any:
    return reduce(getattr, path, class_info(cls).field(name))


def _in_script(loader: Loader, file: str, qualified_name: str) -> Any:
    return loader.load_name(file, qualified_name)


def _in_glm(name: str) -> Any:
    return getattr(glm, name)


def _bound(function: Any, owner: object) -> MethodType:
    return MethodType(function, owner)


def _iterator(make: Any, items: list[Any], index: int) -> Any:
    """An iterator cannot be set past its list's end, and the list gets its items later. So lengthen it meanwhile."""
    length = len(items)
    list.extend(items, [None] * (index + 1 - length))
    iterator = list.__iter__(items) if make is iter else list.__reversed__(items)
    iterator.__setstate__(index)  # type: ignore[attr-defined]
    list.__delitem__(items, slice(length, None))
    return iterator


def _function(code: CodeType, home: Any, closure: tuple[CellType, ...] | None, defaults: Any, keywords: Any) -> Any:
    made = FunctionType(code, home if isinstance(home, dict) else vars(home), None, defaults, closure)
    made.__kwdefaults__ = keywords
    return made


def _view(owner: Any, shape: Any, dtype: Any, offset: int, strides: Any, is_writable: bool) -> Any:
    view: Any = np.ndarray(shape, dtype, owner.ravel("K"), offset, strides)
    view.flags.writeable = is_writable
    return view


class _Unpickler(pickle.Unpickler):
    def __init__(self, encoded: Encoded, engine: Engine, snapshot: object) -> None:
        super().__init__(io.BytesIO(encoded.data))
        self._roles = _roles(engine, snapshot, encoded.shared)
        self.objects: list[Any] = []

    def persistent_load(self, number: int) -> Any:
        return self.objects[number] if number >= 0 else self._roles[-1 - number]


def encode(engine: Engine, snapshot: object, groups: list[Group], reach: Reach) -> Encoded:
    pickler = _Pickler(engine, snapshot, groups, reach)
    pickler.dump([_Call(kind.blank(obj, state)) for kind, obj, state in pickler.captured])
    pickler.dump([(kind.name, objects, states) for kind, objects, states in groups if objects])
    return Encoded(pickler.file.getvalue(), pickler.shared)


def decode(encoded: Encoded, engine: Engine, snapshot: object) -> list[Group]:
    """The groups to write into this engine. That loads the script files they need, and changes nothing else."""
    unpickler = _Unpickler(encoded, engine, snapshot)
    unpickler.objects = unpickler.load()
    return [Group(_kind_named(name, objects[0]), objects, states) for name, objects, states in unpickler.load()]


def _kind_named(name: str, example: object) -> Kind:
    return cast(Kind, attributes_of(type(example))) if name == ATTRIBUTES else _KINDS[name]


class Frozen:
    """States that hold opaque objects, pickled so that each restore gets those as they were, as new objects."""

    def __init__(self, engine: Engine, snapshot: object, groups: list[Group], states: object) -> None:
        pickler = _Pickler(engine, snapshot, groups, Reach.SAME_SCENE)
        pickler.dump(states)
        self._encoded = Encoded(pickler.file.getvalue(), pickler.shared)
        self._objects = [obj for _, obj, _ in pickler.captured]
        self.size = pickler.file.tell()

    def thaw(self, engine: Engine, snapshot: object) -> Any:
        unpickler = _Unpickler(self._encoded, engine, snapshot)
        unpickler.objects = self._objects
        return unpickler.load()
