"""Field declarations. One declaration drives validation, the inspector, the file format, undo and the docs."""

from __future__ import annotations

import copy
import dataclasses
import inspect
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, get_origin

from greenroom.core.constant import Constant
from greenroom.core.errors import GreenroomError, InvalidTypeError

from .containers import is_container, leaf_type
from .field_types import FieldType, Range, field_type_of
from .values import UNSET

if TYPE_CHECKING:
    from .component import Component


@dataclass(frozen=True)
class Declaration:
    default: Any = UNSET
    min: float | None = None
    max: float | None = None
    unit: str = ""
    help: str = ""
    accepts: str = ""
    when: Mapping[str, tuple[Any, ...]] | None = None


def field(
    default: Any = UNSET,
    *,
    min: float | None = None,
    max: float | None = None,
    unit: str = "",
    help: str = "",
    accepts: str = "",
    when: Mapping[str, tuple[Any, ...]] | None = None,
) -> Any:
    """Declare a field with more than a default: `speed: float = field(2.0, min=0, unit="m/s")`.

    A value outside `min` and `max` is refused. `accepts` says what an Asset field holds: "mesh", "material",
    "image" or "scene". With `when={"shape": ("box",)}` the inspector shows the field for those shapes only.
    """
    return Declaration(default, min, max, unit, help, accepts, when)


class Field(Constant):
    """The descriptor behind a declared field."""

    def __init__(self, owner: str, name: str, field_type: FieldType, declared: Declaration) -> None:
        self.name = name
        self.field_type = field_type
        self.declared = declared
        self.label = f"{owner}.{name}"
        self.default = field_type.check(field_type.blank if declared.default is UNSET else declared.default, self.label)
        leaf = leaf_type(field_type)
        self.is_container, self.holds_references = is_container(field_type), leaf.holds_references
        self.holds_paths, self.holds_classes = type(leaf).anchored is not FieldType.anchored, leaf.names_classes
        self._plain = type(field_type).present is FieldType.present and not self.is_container

    def __get__(self, component: Component | None, owner: type | None = None) -> Any:
        if component is None:
            return self
        state = component.__greenroom__
        stored = state.values.get(self.name, self.default)
        if self._plain or stored is None:
            return stored
        return state.container(self, stored) if self.is_container else self.field_type.present(stored, state, self.name)

    def __set__(self, component: Component, value: Any) -> None:
        component.__greenroom__.assign(self, value)

    def accepts(self, stored: Any) -> bool:
        """Whether a value from a file or a record is valid for this field."""
        try:
            self.field_type.check(stored, self.label)
        except GreenroomError:
            return False
        return True


def evaluated(annotation: Any, cls: type) -> Any:
    if not isinstance(annotation, str):
        return annotation
    try:
        return eval(annotation, getattr(sys.modules.get(cls.__module__), "__dict__", {}), dict(vars(cls)))
    except (NameError, AttributeError):
        # The name is imported only for type checkers, or is defined later, so it is not a field type.
        return None


def declared_fields(cls: type, inherited: dict[str, Field]) -> dict[str, Field]:
    """The fields that a class body declares, or gives a new default."""
    annotations, body = inspect.get_annotations(cls), vars(cls)
    found = {}
    for name in {**annotations, **body}:
        value = body.get(name, UNSET)
        explicit = isinstance(value, Declaration)
        if name.startswith("_") or not (explicit or name in annotations or name in inherited):
            continue
        base = inherited.get(name)
        if explicit:
            declared = value
        else:
            declared = Declaration(**vars(base.declared if base else Declaration()) | {"default": value})
        annotation = evaluated(annotations[name], cls) if name in annotations else type(declared.default)
        if base and name not in annotations:
            field_type: FieldType | None = base.field_type
        else:
            field_type = field_type_of(annotation, Range(declared.min, declared.max), declared.accepts)
        if field_type is not None:
            found[name] = Field(cls.__name__, name, field_type, declared)
        elif explicit:
            raise InvalidTypeError(
                f"{cls.__name__}.{name} cannot be a field. Annotate it as bool, int, float, str, a Literal, "
                "an Enum, glm.dvec2, glm.dvec3, Color, Asset, GameObject, or a list or a dict[str, ...] of one of them."
            )
    return found


class _OwnCopy:
    """A descriptor for a mutable class default, which gives each instance its own copy on first read."""

    def __init__(self, name: str, default: Any) -> None:
        self._name, self._default = name, default

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        if instance is None:
            return self._default
        return vars(instance).setdefault(self._name, copy.deepcopy(self._default))


def unshare_defaults(cls: type) -> None:
    """Give each instance its own copy of mutable annotated defaults that are neither fields nor ClassVars."""
    for name, annotation in inspect.get_annotations(cls).items():
        value = vars(cls).get(name)
        if isinstance(annotation, str):
            is_shared = bool(re.match(r"['\"]?(\w+\.)?ClassVar\b", annotation))
        else:
            is_shared = ClassVar in (annotation, get_origin(annotation))
        if is_shared or hasattr(type(value), "__get__") or isinstance(value, (dataclasses.Field, frozenset)):
            continue
        try:
            is_mutable = copy.deepcopy(value) is not value
        except Exception as error:  # A custom __deepcopy__ may raise anything.
            raise InvalidTypeError(
                f"{cls.__name__}.{name} cannot be copied for each instance ({error}). "
                "Assign it in start, or annotate it as a ClassVar to share it."
            ) from None
        # Do not copy a bare object(): it is a sentinel, compared by identity.
        if is_mutable and type(value) is not object and cls.__dictoffset__:
            setattr(cls, name, _OwnCopy(name, value))
