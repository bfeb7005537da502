"""Components coming onto objects and going."""

from __future__ import annotations

from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from ..errors import InvalidTypeError, InvalidValueError
from .changes import ComponentChange
from .component import Component, Placeholder, built, component_record, is_script_key, short_name
from .overrides import note_component
from .values import shown

if TYPE_CHECKING:
    from .objects import GameObject

NO_COMPONENTS: Any = MappingProxyType({})
"""Shared by all bare objects, which saves each of them a dict."""


def check_new(components: tuple[Any, ...], name: str, present: dict[str, Component]) -> None:
    keys = set(present)
    for component in components:
        if not isinstance(component, Component) or type(component) is Component:
            hint = f" Write {component.__name__}()." if isinstance(component, type) else ""
            raise InvalidTypeError(f"{shown(component)} is not a component.{hint}")
        label = short_name(component._key)
        if component._object is not None:
            raise InvalidValueError(f"That {label} is already on {component._object._name!r}. Make a new one.")
        if component._key in keys:
            raise InvalidValueError(f"{name!r} already has a {label}, and can hold only one of each class.")
        keys.add(component._key)


def anchor_paths(component: Component, folder: str) -> None:
    if component._bindings:
        component._flush()
    values = component._values
    for name, stored in values.items():
        values[name] = component._fields[name].kind.anchored(stored, folder)
        if component._bindings and name in component._bindings and values[name] != stored:
            component._bindings[name].follow(values[name])


def put_on(obj: GameObject, component: Component) -> None:
    if obj._components is NO_COMPONENTS:
        obj._components = {}
    obj._components[component._key] = component
    component._object = obj
    if component._bindings:
        obj._graph.has_bindings = True
    obj._graph.tables.of(component._family).add(component, obj._row)


def take_off(obj: GameObject, component: Component) -> None:
    del obj._components[component._key]
    obj._graph.tables.of(component._family).discard(component)
    component._object = None


def add(obj: GameObject, component: Component) -> None:
    check_new((component,), obj._name, obj._components)
    graph = obj._graph
    anchor_paths(component, graph.folder)
    put_on(obj, component)
    if graph.listener is not None:
        graph.listener(ComponentChange(obj._id, component._key, None, component._record()))
    if obj._origin is not None:
        note_component(obj, component._key, component._record())


def remove(obj: GameObject, component: Component) -> None:
    graph = obj._graph
    take_off(obj, component)
    if graph.listener is not None:
        graph.listener(ComponentChange(obj._id, component._key, component._record(), None))
    note_component(obj, component._key, None)


def rebind(component: Component, cls: type[Component]) -> Component:
    """Put an instance of `cls` in a component's place, with the same data. That is no edit."""
    obj = component.object
    successor = built(component_record(component._key, cls, component._data(), obj._graph.folder))
    if obj._alive:
        take_off(obj, component)
        put_on(obj, successor)
    else:
        obj._components[component._key], successor._object = successor, obj
    return successor


def find(obj: GameObject, cls: type[Component]) -> Component | None:
    """The component of a class or, failing that, of a subclass. A user's class wakes its dormant script."""
    key = cls._class_key if cls is not Component else ""
    component = obj._components.get(key)
    if component is not None:
        return rebind(component, cls) if type(component) is Placeholder else component
    for candidate in obj.components:
        if type(candidate) is Placeholder:
            if not (is_script_key(key) and is_script_key(candidate._key)):
                continue
            candidate = obj._graph.host._wake(candidate)
        # By key as well, because a file that was imported twice has two classes of each name.
        if isinstance(candidate, cls) or any(vars(base).get("_class_key") == key for base in type(candidate).mro()):
            return candidate
    return None
