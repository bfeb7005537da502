"""What a reaction may reach on an object: its clips, its declared fields and a few of its methods.

A scene file may be a stranger's, so nothing here looks an attribute up by a name that it has not first listed.
"""

import ast
import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

from greenroom.core.errors import NotFoundError, did_you_mean
from greenroom.features.animation.playback import Playback, animators
from greenroom.scene.component import Component, Placeholder, is_script_key, short_name
from greenroom.scene.component_state import class_info, state_of
from greenroom.scene.field_types import FieldType, ListType, NumberType, VectorType
from greenroom.scene.fields import Field
from greenroom.scene.grid_type import ChunkedType
from greenroom.scene.keyed_tracks import KeyedTracksType
from greenroom.scene.objects import GameObject
from greenroom.scene.own_fields import OWN_FIELDS
from greenroom.scene.phrased import PhrasedType
from greenroom.scene.records import OBJECT
from greenroom.scene.registry import registry
from greenroom.simulation.scripting.failures import is_users_file
from greenroom.simulation.scripting.script import Script
from greenroom.storage.script_source import ScriptReader

_AXES = ("x", "y", "z")


def clips_of(top: GameObject) -> list[str]:
    return list(dict.fromkeys(clip for each in animators(top) for clip in state_of(each).known_clips))


def animator_with(top: GameObject, clip: str) -> Playback:
    """The nearest that has the clip or, for "", any clip."""
    for each in animators(top):
        if clip in (known := state_of(each).known_clips) or (known and not clip):
            return each
    what = f"clip {clip!r}.{did_you_mean(clip, clips_of(top))}" if clip else "clips."
    raise NotFoundError(f"{top.name!r} has no {what}")


def component_named(obj: GameObject, name: str) -> Component:
    """By its class's name alone, so that a row does not depend on where a script's file is."""
    found = {short_name(state_of(each).key): each for each in reversed(obj.components)}
    if name not in found:
        raise NotFoundError(f"{obj.name!r} has no {name}.{did_you_mean(name, found)}")
    return found[name]


def settable(fields: dict[str, Field]) -> dict[str, Field]:
    """Less those that name code to run, and those that hold bulk data or rows."""
    return {
        name: each
        for name, each in fields.items()
        if not each.holds_classes and not isinstance(each.field_type, (ChunkedType, KeyedTracksType, PhrasedType))
    }


def split_field(path: str) -> tuple[str, str, int | None]:
    """The component's name or "", the field and the axis of "position.y", "Light3D.intensity" and the like."""
    head, _, last = path.rpartition(".")
    axis = _AXES.index(last) if last in _AXES and (head in OWN_FIELDS or "." in head) else None
    component, _, name = (path if axis is None else head).rpartition(".")
    return component, name, axis


class Property(NamedTuple):
    key: str
    declared: Any
    """The Field. A type checker would take that annotation for a descriptor."""
    axis: int | None

    @property
    def field_type(self) -> FieldType:
        kind: FieldType = self.declared.field_type
        return NumberType(False, kind.range) if self.axis is not None and isinstance(kind, VectorType) else kind


def property_in(key: str, fields: dict[str, Field], path: str) -> Property:
    component, name, axis = split_field(path)
    declared = (allowed := settable(fields)).get(name)
    if declared is None or (axis is not None and axis >= getattr(declared.field_type, "size", 0)):
        hint = "" if declared else did_you_mean(name, allowed)
        raise NotFoundError(
            f"{component or 'An object'} has no field {path.removeprefix(f'{component}.')!r} to set.{hint}"
        )
    return Property(key, declared, axis)


def property_of(obj: GameObject, path: str) -> Property:
    if not (name := split_field(path)[0]):
        return property_in(OBJECT, OWN_FIELDS, path)
    component = component_named(obj, name)
    return property_in(state_of(component).key, class_info(component).fields, path)


def blends(kind: FieldType) -> bool:
    return type(kind).interpolate is not FieldType.interpolate and not isinstance(kind, ListType)


def _is_public(name: str) -> bool:
    return not name.startswith("_") and not hasattr(Script, name)


def methods_of(cls: type[Component]) -> dict[str, Callable[..., Any]]:
    """The listed methods of a built-in component, and the public ones that a script's author wrote, hooks aside."""
    listed = registry().methods.get(class_info(class_info(cls).family).key, ())
    found = {name: getattr(cls, name) for name in listed}
    for base in reversed(cls.__mro__) if class_info(cls).is_users else ():
        is_script = issubclass(base, Component) and class_info(base).is_users
        for name, member in vars(base).items():
            if (
                _is_public(name)
                and inspect.isfunction(member)
                and (is_script or is_users_file(member.__code__.co_filename))
            ):
                found[name] = member
            elif name not in listed:
                found.pop(name, None)
    return found


def method_names(component: Component, folder: str) -> list[str] | None:
    """The same with no script run. None if its source does not tell."""
    key = state_of(component).key
    if type(component) is not Placeholder or not is_script_key(key):
        return list(methods_of(type(component)))
    names = _MethodReader(folder).fields(key)
    return None if names is None else sorted(filter(_is_public, names))


class _MethodReader(ScriptReader):
    def _imported(self, file: str, dotted: str, level: int) -> set[str] | None:
        if dotted.startswith("greenroom.") and not level:
            return set(registry().methods.get(dotted.rpartition(".")[2], ()))
        return super()._imported(file, dotted, level)

    def _own_names(self, node: ast.ClassDef) -> set[str]:
        return {each.name for each in node.body if isinstance(each, ast.FunctionDef) and not each.decorator_list}
