"""The base of everything that can be added to an object."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, SupportsIndex

from msgspec.structs import replace

from ..errors import GreenroomError, InvalidValueError, UnknownFieldError, did_you_mean
from ..paths import resolved_path
from .changes import FieldChange
from .containers import Binding
from .fields import Field, declared_fields, field, unshare_defaults
from .kinds import Kind
from .overrides import note_field, override_for
from .records import ComponentRecord
from .values import UNSET, Handle
from .vectors import with_part

if TYPE_CHECKING:
    from ..api import Scene
    from ..assets.cache import Assets
    from .objects import GameObject

DEFINED: dict[str, type[Component]] = {}
"""Those of Greenroom's own components whose files have been imported. `components.BUILT_IN` has them all."""
NO_FILE = "<no file>"
_PACKAGE = __name__.partition(".")[0]
_NO_STRAYS: Any = MappingProxyType({})


class Component:
    """Data on an object, declared as annotated class attributes and given by keyword."""

    if not TYPE_CHECKING:
        # A type checker that saw these would refuse every assignment to a built-in component's field.
        __slots__ = ("__weakref__", "_bindings", "_key", "_object", "_slot", "_strays", "_values")
    _fields: ClassVar[dict[str, Field]]
    _class_key: ClassVar[str]
    _family: ClassVar[type[Component]]
    """The direct subclass of Component whose table this class shares."""
    _is_built_in: ClassVar[bool] = True
    """Whether it is or derives from a component that a system reads."""
    _dependents: ClassVar[dict[str, tuple[str, ...]]] = {}
    """For merging: the fields whose values mean something else once another field changes, by that field."""
    _optional_references: ClassVar[tuple[str, ...]] = ()
    """The fields in which an object that is gone is no problem."""
    _bindings: dict[str, Binding] | None
    """Of the list and dict fields that were read."""
    _key: str
    _object: GameObject | None
    _slot: int
    _strays: dict[str, Any]
    _values: dict[str, Any]
    """Only what was assigned."""

    enabled: bool = field(True, help="A component that is switched off does nothing.")

    def __init_subclass__(cls, *, abstract: bool = False) -> None:
        _declare(cls)
        ours = cls.__module__.startswith(f"{_PACKAGE}.") and not cls.__module__.startswith(f"{_PACKAGE}.scenes.")
        cls._class_key = cls.__name__ if ours else key_of_users_class(cls)
        cls._is_built_in = (
            not abstract
            if ours
            else any(vars(base).get("_is_built_in") for base in cls.__mro__[1:] if base is not Component)
        )
        if not ours:
            unshare_defaults(cls)
        if Component in cls.__bases__:
            cls._family = cls
        if ours and not abstract:
            DEFINED[cls.__name__] = cls

    def __new__(cls, *_arguments: Any, **_values: Any) -> Any:
        # Here, so that a script's own __init__ need not call ours.
        self = super().__new__(cls)
        self._key, self._object, self._slot = cls._class_key, None, -1
        self._values, self._strays, self._bindings = {}, _NO_STRAYS, None
        return self

    def __init__(self, **values: Any) -> None:
        for name, value in values.items():
            self._assign(self._field(name), value)

    def __repr__(self) -> str:
        with suppress(GreenroomError):
            self._flush()
        assigned = ", ".join(f"{name}={value!r}" for name, value in self._values.items())
        return f"{type(self).__name__}({assigned})"

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        """A copy has the same fields and attributes, and is on no object."""
        return _rebuilt, (type(self), _Fields(self._record())), getattr(self, "__dict__", None) or None

    @property
    def object(self) -> GameObject:
        """The object that this is on."""
        if self._object is None:
            raise InvalidValueError(f"This {type(self).__name__} is on no object. Add it to one first.")
        return self._object

    @property
    def scene(self) -> Scene:
        """The scene that this is in."""
        return self.object.scene

    @property
    def _system(self) -> Any:
        """The scene's system for this family of components."""
        return self.object._graph.host._system(self._family)

    @classmethod
    def _field(cls, name: str) -> Field:
        if name not in cls._fields:
            raise UnknownFieldError(f"{cls.__name__} has no field {name!r}.{did_you_mean(name, cls._fields)}")
        return cls._fields[name]

    def _stored(self, name: str) -> Any:
        if self._bindings and not self._is_built_in and name in self._bindings:
            self._bindings[name].flush()
        return self._values.get(name, self._fields[name].default)

    def _data(self) -> dict[str, Any]:
        """The stored value of each field that was assigned, known to the class or not."""
        self._flush()
        return self._strays | self._values

    def _container(self, declared: Field, stored: Any) -> Any:
        if self._bindings is None:
            self._bindings = {}
        if declared.name not in self._bindings:
            self._bindings[declared.name] = Binding(self, declared, stored)
            if self._object is not None:
                self._object._graph.has_bindings = True
        return self._bindings[declared.name].value

    def _flush(self) -> None:
        for binding in self._bindings.values() if self._bindings else ():
            binding.flush()

    def _checked(self, declared: Field, value: Any, kind: Kind | None = None) -> Any:
        """The stored form of a field's value or, given its kind, of an item in that."""
        kind = kind or declared.kind
        stored = kind.check(value, declared.label)
        if (obj := self._object) is None:
            return stored
        if declared.holds_references and _refers_outside(value, obj._graph):
            raise InvalidValueError(f"{declared.label} cannot refer to an object of another scene.")
        return kind.anchored(stored, obj._graph.folder)

    def _assign(self, declared: Field, value: Any) -> None:
        stored = self._checked(declared, value)
        if self._bindings and (former := self._bindings.get(declared.name)) and former.value is not value:
            former.attached = False
            del self._bindings[declared.name]
        self._edit(declared.name, stored)

    def _set_part(self, name: str, axis: int, value: Any) -> None:
        self._assign(self._fields[name], with_part(self._stored(name), axis, value, name))

    def _reset(self, name: str) -> None:
        """Give a field its default. Inside a link that is an override like any other."""
        linked = self._object is not None and self._object._origin is not None
        self._edit(name, self._fields[name].default if linked and name in self._fields else UNSET)

    def _edit(self, name: str, stored: Any) -> None:
        """The path of every edit to a field: record it, note the override, store it."""
        obj = self._object
        if obj is not None and obj._alive:
            listener = obj._graph.listener
            if listener is not None:
                old = self._values.get(name, self._strays.get(name, UNSET))
                if old != stored:
                    listener(FieldChange(obj._id, self._key, name, old, stored))
            if obj._origin is not None:
                note_field(obj, self._key, name, override_for(self, name, stored))
        elif obj is not None and not obj._row:
            obj._gone()
        self._pose(name, stored)

    def _store_unheard(self, name: str, stored: Any) -> None:
        """An edit that the undo history does not hear of."""
        if self._object is None or not self._object._alive:
            self._pose(name, stored)
            return
        with self._object._graph.listening(None):
            self._edit(name, stored)

    def _pose(self, name: str, stored: Any) -> None:
        """Store a checked value without making it an edit."""
        if name in self._strays:
            self._strays = {other: value for other, value in self._strays.items() if other != name}
        if stored is UNSET:
            self._values.pop(name, None)
        else:
            self._values[name] = stored
        if self._bindings and name in self._bindings:
            self._bindings[name].follow(self._values.get(name, self._fields[name].default))
        if self._slot >= 0 and self._object is not None:
            self._object._graph.tables.of(self._family).note_changed(self._slot)

    def _restore(self, name: str, stored: Any) -> None:
        """Put back a recorded value, which this class may not accept."""
        record = component_record(self._key, type(self), {} if stored is UNSET else {name: stored})
        self._pose(name, record.values.get(name, UNSET))
        if record.strays:
            self._strays = {**self._strays, **record.strays}

    def _faults(self, assets: Assets) -> Iterable[str]:
        """For `Scene.problems`: what is wrong with a built-in component whose fields and files are each in order."""
        return ()

    def _pin_to_assets(self, assets: Assets) -> None:
        """Note in its fields whatever it needs to keep its meaning when one of its files changes."""

    def _record(self) -> ComponentRecord:
        if self._bindings:
            self._flush()
        return ComponentRecord(self._key, type(self), self._values.copy(), self._strays.copy())

    def _take(self, record: ComponentRecord) -> None:
        self._key, self._values = record.key, record.values.copy()
        self._strays = record.strays or _NO_STRAYS
        for name, binding in list(self._bindings.items()) if self._bindings else ():
            if binding.declared is self._fields.get(name):
                binding.follow(self._values.get(name, binding.declared.default))
            elif self._bindings:
                self._bindings.pop(name).attached = False


class _Fields:
    """A component's record on its way into a copy. Stored values never change, so copies share them."""

    def __init__(self, record: ComponentRecord) -> None:
        self.record = record

    def __deepcopy__(self, _memo: object) -> _Fields:
        return self


def _rebuilt(cls: type[Component], fields: _Fields) -> Component:
    component: Component = cls.__new__(cls)
    component._take(fields.record)
    return component


def _refers_outside(value: Any, graph: object) -> bool:
    if isinstance(value, Handle):
        return getattr(value, "_graph", None) is not graph
    items = value.values() if isinstance(value, dict) else value if isinstance(value, (list, tuple, set)) else ()
    return any(_refers_outside(item, graph) for item in items)


def _declare(cls: type[Component]) -> None:
    inherited: dict[str, Field] = {}
    for base in reversed(cls.__mro__[1:]):
        inherited |= vars(base).get("_fields", {})
    own = declared_fields(cls, inherited)
    for name, declared in own.items():
        if name in ("object", "scene"):
            raise InvalidValueError(f"{cls.__name__} cannot have a field called {name!r}: that name is taken.")
        setattr(cls, name, declared)
    cls._fields = inherited | own


def key_of_users_class(cls: type) -> str:
    file = getattr(sys.modules.get(cls.__module__), "__file__", None)
    if not file or "<locals>" in cls.__qualname__ or not os.path.isfile(file):
        return f"{NO_FILE}{id(cls)}:{cls.__name__}"
    return f"{resolved_path(NO_FILE, os.path.abspath(file))}:{cls.__qualname__}"


_declare(Component)


class Placeholder(Component, abstract=True):
    """Stands for a component whose class is unknown, or a script that is not loaded, and keeps its data."""

    __slots__ = ()


def is_script_key(key: str) -> bool:
    return ":" in key


def short_name(key: str) -> str:
    """The class name in a component's key."""
    return key.rpartition(":")[2]


def key_order(key: str) -> tuple[bool, str, str]:
    """Components have one order everywhere: built-ins by name, then scripts by name."""
    return is_script_key(key), short_name(key), key


def component_record(key: str, cls: type[Component], data: dict[str, Any], folder: str = "") -> ComponentRecord:
    """Sort data into what `cls` accepts and what it does not. Relative paths start from `folder`."""
    values, strays = {}, {}
    for name, value in data.items():
        try:
            kind = cls._fields[name].kind
            stored = kind.check(value, name)
            values[name] = kind.anchored(stored, folder) if folder else stored
        except (KeyError, GreenroomError):
            strays[name] = value
    return ComponentRecord(key, cls, values, strays)


def built(record: ComponentRecord) -> Component:
    component = record.cls()
    # What a script's own __init__ assigned gives way to what was recorded.
    if component._bindings:
        component._flush()
    component._take(replace(record, values=component._values | record.values) if component._values else record)
    return component
