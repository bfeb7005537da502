"""Component, the base class of everything that can be added to an object."""

from __future__ import annotations

import inspect
import os
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Any, ClassVar, Self, SupportsIndex, dataclass_transform, get_args, get_origin

from msgspec.structs import replace

from greenroom.core.constant import is_ours
from greenroom.core.errors import GreenroomError, InvalidValueError
from greenroom.core.paths import resolved_path

from .component_state import NO_VALUES, ClassInfo, ComponentState, class_info, state_of
from .fields import Field, declared_fields, evaluated, field, unshare_defaults
from .records import ComponentRecord

if TYPE_CHECKING:
    from greenroom.api import Scene

    from .objects import GameObject

NO_FILE = "<no file>"

if TYPE_CHECKING:

    @dataclass_transform(kw_only_default=True, eq_default=False)
    class _Declared:
        """Has type checkers derive each subclass's constructor from its fields, as they do for a dataclass."""

else:
    _Declared = object


class Component(_Declared):
    """Data attached to an object. Fields are declared as annotated class attributes, and set by keyword."""

    if not TYPE_CHECKING:
        # Hidden from type checkers, which would otherwise reject every assignment to a built-in component's field.
        __slots__ = ("__greenroom__", "__weakref__")

    # Each instance has its own. ClassVar only keeps it out of the constructor that type checkers derive.
    __greenroom__: ClassVar[ComponentState[Any]]
    __greenroom_class__: ClassVar[ClassInfo]

    enabled: bool = field(True, help="A component that is switched off does nothing.")

    def __init_subclass__(cls, *, abstract: bool = False) -> None:
        _declare(cls, abstract)

    def __new__(cls, *_arguments: Any, **_values: Any) -> Self:
        # Create the state in __new__, so that a script's own __init__ need not call ours.
        self, info = super().__new__(cls), cls.__greenroom_class__
        self.__greenroom__ = info.state_type(self, info.key, NO_VALUES, NO_VALUES)  # type: ignore[misc]
        return self

    def __init__(self, **values: Any) -> None:
        for name, value in values.items():
            self.__greenroom__.assign(self.__greenroom_class__.field(name), value)

    def __repr__(self) -> str:
        with suppress(GreenroomError):
            self.__greenroom__.flush()
        assigned = ", ".join(f"{name}={value!r}" for name, value in self.__greenroom__.values.items())
        return f"{type(self).__name__}({assigned})"

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        """Support copy and pickle. The copy has the same fields and attributes, and is attached to no object."""
        return _rebuilt, (type(self), _Fields(self.__greenroom__.record())), getattr(self, "__dict__", None) or None

    @property
    def object(self) -> GameObject:
        """The object that this component is attached to."""
        if (obj := self.__greenroom__.object) is None:
            raise InvalidValueError(f"This {type(self).__name__} is on no object. Add it to one first.")
        return obj

    @property
    def scene(self) -> Scene:
        """The scene that this component is in."""
        return self.object.scene


class _Fields:
    """Wraps a component's record so that deepcopy shares it, which is safe because stored values are immutable."""

    def __init__(self, record: ComponentRecord) -> None:
        self.record = record

    def __deepcopy__(self, _memo: object) -> _Fields:
        return self


def _rebuilt(cls: type[Component], fields: _Fields) -> Component:
    component: Component = cls.__new__(cls)
    state_of(component).take(fields.record)
    return component


def _declare(cls: type[Component], abstract: bool) -> None:
    bases = [class_info(base) for base in cls.__mro__[1:] if "__greenroom_class__" in vars(base)]
    inherited: dict[str, Field] = {}
    for base in reversed(bases):
        inherited |= base.fields
    own = declared_fields(cls, inherited)
    for name, declared in own.items():
        if name in ("object", "scene"):
            raise InvalidValueError(f"{cls.__name__} cannot have a field called {name!r}: that name is taken.")
        setattr(cls, name, declared)
    ours = is_ours(cls)
    state_type = evaluated(inspect.get_annotations(cls).get("__greenroom__"), cls)
    if get_origin(state_type) is ClassVar:
        (state_type,) = get_args(state_type)
    cls.__greenroom_class__ = ClassInfo(
        cls.__name__,
        cls.__name__ if ours else key_of_users_class(cls),
        inherited | own,
        cls if len(bases) < 2 or Component in cls.__bases__ else bases[0].family,
        getattr(state_type, "__origin__", state_type) or bases[0].state_type,
        not abstract if ours else any(base.is_built_in for base in bases),
        not ours,
    )
    if not ours:
        unshare_defaults(cls)


def key_of_users_class(cls: type) -> str:
    file = getattr(sys.modules.get(cls.__module__), "__file__", None)
    if not file or "<locals>" in cls.__qualname__ or not os.path.isfile(file):
        return f"{NO_FILE}{id(cls)}:{cls.__name__}"
    return f"{resolved_path(NO_FILE, os.path.abspath(file))}:{cls.__qualname__}"


_declare(Component, abstract=True)


class Placeholder(Component, abstract=True):
    """Preserves the data of a component whose class is unknown, or of a script that is not loaded yet."""

    __slots__ = ()


def is_script_key(key: str) -> bool:
    return ":" in key


def short_name(key: str) -> str:
    """The class name in a component's key."""
    return key.rpartition(":")[2]


def key_order(key: str) -> tuple[bool, str, str]:
    """The sort key that orders components everywhere: built-ins by name, then scripts by name."""
    return is_script_key(key), short_name(key), key


def built(record: ComponentRecord) -> Component:
    cls = record.cls
    info = cls.__greenroom_class__
    if not info.is_users:
        component = object.__new__(cls)
        component.__greenroom__ = info.state_type(component, record.key, record.values, record.unknown_fields)  # type: ignore[misc]
        return component
    state = state_of(component := cls())
    # Recorded values take priority over those that the script's own __init__ assigned.
    state.flush()
    state.take(replace(record, values=state.values | record.values) if state.values else record)
    return component
