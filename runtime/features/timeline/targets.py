"""Finds the field that a path such as "rotation.y" or "Light3D.intensity" names on an object. This loads no script."""

from __future__ import annotations

from typing import Any, NamedTuple

from greenroom.components.camera import Camera
from greenroom.core.errors import InvalidTypeError, InvalidValueError, NotFoundError, UnknownFieldError, did_you_mean
from greenroom.features.animation.playback import Playback
from greenroom.scene import properties
from greenroom.scene.component import Component, Placeholder, short_name
from greenroom.scene.component_state import class_info, state_of
from greenroom.scene.field_types import (
    ColorType,
    FieldType,
    ListType,
    NumberType,
    OptionalType,
    Range,
    ReferenceType,
    TextType,
    VectorType,
)
from greenroom.scene.grid_type import ChunkedType
from greenroom.scene.internal import components_of, graph_of
from greenroom.scene.keyed_tracks import KeyedTracksType
from greenroom.scene.objects import GameObject
from greenroom.scene.own_fields import OWN_FIELDS
from greenroom.scene.records import OBJECT
from greenroom.scene.values import UNSET, Handle, Ref, text

from .tracks import plain_value

CAMERA = "camera"
"""The field of a track that cuts between cameras. Such a track has no target."""
CLIP = "clip"
"""After an animator's name, the field of a track that plays its clips."""
_ANY = Range()
_FLOAT, _WHOLE = NumberType(False, _ANY), NumberType(True, _ANY)


class UndeclaredType(FieldType):
    """A field of a script that is not loaded. Its values are interpolated by their shape."""

    def check(self, value: Any, what: str) -> Any:
        return plain_value(value, what)

    def interpolate(self, start: Any, end: Any, share: float) -> Any:
        if type(start) is tuple and type(end) is tuple and len(start) == len(end):
            return tuple([self.interpolate(a, b, share) for a, b in zip(start, end, strict=True)])
        if {type(start), type(end)} <= {int, float}:
            return (_WHOLE if type(start) is type(end) is int else _FLOAT).interpolate(start, end, share)
        return end if share >= 1 else start


class NumbersType(ListType):
    """A list of numbers, such as morph weights, interpolated item by item between lists of one length."""

    def interpolate(self, start: Any, end: Any, share: float) -> Any:
        if len(start) != len(end):
            return end if share >= 1 else start
        return tuple([self.item.interpolate(a, b, share) for a, b in zip(start, end, strict=True)])


class CameraType(ReferenceType):
    def check(self, value: Any, what: str) -> Ref | None:
        given = value.object if isinstance(value, Camera) else value
        if isinstance(given, GameObject) and given.get(Camera) is None:
            raise InvalidValueError(f"{given.name!r} has no Camera to cut to.")
        return super().check(given, what)


class Target(NamedTuple):
    """One field of an object, or one axis of it."""

    object: GameObject
    key: str
    """The component's key, or OBJECT."""
    name: str
    axis: int | None
    kind: FieldType
    """The type of a key's value: a number's, for one axis."""
    plays_clips: bool = False

    @property
    def is_field(self) -> bool:
        """False for camera cuts and for an animator's clips."""
        return not self.plays_clips and self.key != CAMERA

    def check(self, value: Any, what: str) -> Any:
        """Validate a value for this field, and return its stored form."""
        graph = graph_of(self.object)
        if isinstance(value, Handle) and graph_of(value) is not graph:  # type: ignore[arg-type]
            raise InvalidValueError(f"{what} cannot refer to an object of another scene.")
        return self.kind.anchored(self.kind.check(value, what), graph.folder)

    def read_whole(self) -> Any:
        """The field's stored value, with a rotation as Euler angles. UNSET if only an unloaded script knows it."""
        if self.key == OBJECT:
            return tuple(self.object.rotation) if self.name == "rotation" else properties.read(*self[:3])
        state = state_of(components_of(self.object)[self.key])
        if self.plays_clips:
            return state.component.current or ""
        return state.stored(self.name) if self.name in state.info.fields else state.data().get(self.name, UNSET)

    def read(self) -> Any:
        whole = self.read_whole()
        if self.axis is None:
            return whole
        return whole[self.axis] if type(whole) is tuple and self.axis < len(whole) else UNSET

    def whole_with(self, value: Any) -> Any:
        """The field's stored value once this target has `value`. UNSET if its other axes are not known."""
        if self.axis is None:
            return value
        whole = self.read_whole()
        if type(whole) is not tuple or self.axis >= len(whole):
            return UNSET
        return (*whole[: self.axis], value, *whole[self.axis + 1 :])


def find_target(obj: GameObject, path: str) -> Target:
    """Raises if the object has no such field, or if it cannot be keyed."""
    first, *rest = text(path, "field").split(".")
    if first in OWN_FIELDS:
        return _with_axis(Target(obj, OBJECT, first, None, OWN_FIELDS[first].field_type), rest, path)
    key, component = _component(obj, first)
    info = class_info(component)
    if not rest:
        raise UnknownFieldError(f"{path!r} is a component. Name one of its fields, such as '{path}.enabled'.")
    name, *rest = rest
    if name == CLIP and isinstance(component, Playback) and not rest and CLIP not in info.fields:
        if "tracks" in info.fields:
            raise InvalidValueError("A track plays the clips of an Animator3D or an Animator2D, not of a Timeline.")
        return Target(obj, key, name, None, TextType(), plays_clips=True)
    if type(component) is Placeholder and name not in info.fields:
        return _with_axis(Target(obj, key, name, None, UndeclaredType()), rest, path)
    kind = state_of(component).declaration(name).field_type
    if isinstance(kind, (ChunkedType, KeyedTracksType)):
        raise InvalidTypeError(f"{path} holds bulk data, which cannot be animated.")
    if type(kind) is ListType and isinstance(kind.item, NumberType):
        kind = NumbersType(kind.item)
    return _with_axis(Target(obj, key, name, None, kind), rest, path)


def is_declared(obj: GameObject, key: str, name: str) -> bool:
    return key == OBJECT or name in class_info(components_of(obj)[key]).fields


def path_of(key: str, name: str, axis: str = "") -> str:
    """The path of a field, from a component's key or OBJECT."""
    return ".".join(filter(None, (short_name(key).rpartition(".")[2], name, axis)))


def _component(obj: GameObject, name: str) -> tuple[str, Component]:
    """The component of that class name, or else one that derives from such a class."""
    components = components_of(obj)
    by_name = {path_of(key, ""): (key, component) for key, component in components.items()}
    if name in by_name:
        return by_name[name]
    for key, component in components.items():
        if any(base.__name__ == name for base in type(component).__mro__):
            return key, component
    hint = did_you_mean(name, (*OWN_FIELDS, *by_name))
    owners = [each for each, (_, component) in by_name.items() if name in state_of(component).declarations()]
    hint = f" Did you mean '{owners[0]}.{name}'?" if owners else hint
    raise NotFoundError(f"{obj.name!r} has no field or component {name!r}.{hint}")


def _with_axis(whole: Target, rest: list[str], path: str) -> Target:
    if not rest:
        return whole
    kind = whole.kind.inner if isinstance(whole.kind, OptionalType) else whole.kind
    axes, limits = "", _ANY
    if isinstance(kind, VectorType):
        axes, limits = "xyzw"[: kind.size], kind.range
    elif isinstance(kind, ColorType):
        axes, limits = "rgba"[: 3 + kind.alpha], Range(0, 1)
    elif isinstance(kind, UndeclaredType):
        axes = "xyz" if rest[0] in "xyz" else "rgba"
    if len(rest) > 1 or rest[0] not in tuple(axes):
        cure = f"Its axes are {', '.join(axes)}." if axes else "It has no axes."
        raise UnknownFieldError(f"{path!r} names no part of {whole.name}. {cure}")
    return whole._replace(axis=axes.index(rest[0]), kind=NumberType(False, limits))
