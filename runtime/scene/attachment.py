"""Attaching components to objects, and removing them."""

from __future__ import annotations

from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from greenroom.core.errors import InvalidTypeError, InvalidValueError

from .changes import ComponentChange
from .component import Component, Placeholder, built, is_script_key, short_name
from .component_state import class_info, component_record, state_of
from .overrides import note_component
from .records import ComponentRecord
from .values import asset_paths, shown

if TYPE_CHECKING:
    from .graph import Graph
    from .objects import GameObject

NO_COMPONENTS: Any = MappingProxyType({})
"""Shared by all objects with no components, which saves each of them a dict."""


def check_new(components: tuple[Any, ...], name: str, present: dict[str, Component]) -> None:
    keys = set(present)
    for component in components:
        if not isinstance(component, Component) or type(component) is Component:
            hint = f" Write {component.__name__}()." if isinstance(component, type) else ""
            raise InvalidTypeError(f"{shown(component)} is not a component.{hint}")
        label = short_name(state_of(component).key)
        if (holder := state_of(component).object) is not None:
            raise InvalidValueError(f"That {label} is already on {holder._name!r}. Make a new one.")
        if state_of(component).key in keys:
            raise InvalidValueError(f"{name!r} already has a {label}, and can hold only one of each class.")
        keys.add(state_of(component).key)


def anchor_paths(component: Component, graph: Graph) -> None:
    """Prepare a component that is entering a scene: make its paths absolute, and refresh those files from disk."""
    state, fields = state_of(component), class_info(component).fields
    if state.bindings:
        state.flush()
    for name, stored in state.values.items():
        if stored and fields[name].holds_paths:
            if (anchored := fields[name].field_type.anchored(stored, graph.folder)) is not stored:
                state.pose(name, anchored)
            if paths := asset_paths(anchored):
                graph.host.refresh_files(paths)


def put_on(obj: GameObject, component: Component) -> None:
    state = state_of(component)
    if obj._components is NO_COMPONENTS:
        obj._components = {}
    obj._components[state.key] = component
    state.object = obj
    if state.bindings:
        obj._graph.has_bindings = True
    obj._graph.tables.of(class_info(component).family).add(component, obj._row)


def take_off(obj: GameObject, component: Component) -> None:
    del obj._components[state_of(component).key]
    obj._graph.tables.of(class_info(component).family).discard(component)
    state_of(component).object = None


def add(obj: GameObject, component: Component) -> None:
    check_new((component,), obj._name, obj._components)
    graph = obj._graph
    anchor_paths(component, graph)
    put_on(obj, component)
    if graph.listener is not None:
        graph.listener(ComponentChange(obj._id, state_of(component).key, None, state_of(component).record()))
    if obj._origin is not None:
        note_component(obj, state_of(component).key, state_of(component).record())


def remove(obj: GameObject, component: Component) -> None:
    graph = obj._graph
    take_off(obj, component)
    if graph.listener is not None:
        graph.listener(ComponentChange(obj._id, state_of(component).key, state_of(component).record(), None))
    note_component(obj, state_of(component).key, None)


def rebind(component: Component, cls: type[Component]) -> Component:
    """Replace a component with an instance of `cls` that has the same data. This is not recorded as an edit."""
    obj = component.object
    successor = built(component_record(state_of(component).key, cls, state_of(component).data(), obj._graph.folder))
    if obj._alive:
        take_off(obj, component)
        put_on(obj, successor)
    else:
        obj._components[state_of(component).key], state_of(successor).object = successor, obj
    return successor


def rekey(component: Component, key: str) -> None:
    """Keep a live script under another key, after its file has moved. This is not recorded as an edit."""
    state, held = state_of(component), component.object._components
    held[key] = held.pop(state.key)
    state.key = key


def find(obj: GameObject, cls: type[Component]) -> Component | None:
    """The component of a class or, failing that, of a subclass. Asking for a user's class loads matching scripts."""
    key = class_info(cls).key if cls is not Component else ""
    component = obj._components.get(key)
    if component is not None:
        return rebind(component, cls) if type(component) is Placeholder else component
    for candidate in obj.components:
        if type(candidate) is Placeholder:
            if not (is_script_key(key) and is_script_key(state_of(candidate).key)):
                continue
            candidate = obj._graph.host.wake(candidate)
        if is_instance(type(candidate), cls):
            return candidate
    return None


def is_instance(own: type[Component], cls: type[Component]) -> bool:
    """Whether a component of class `own` counts as a `cls`."""
    # Compare keys too, because a file that was imported twice has two classes of each name.
    key = class_info(cls).key
    return issubclass(own, cls) or any(
        class_info(base).key == key for base in own.__mro__ if issubclass(base, Component)
    )


def assign_record(obj: GameObject, record: ComponentRecord) -> None:
    """Apply a record to the object's component, creating it if needed. This is not recorded as an edit."""
    if (component := obj._components.get(record.key)) is None:
        put_on(obj, built(record))
        return
    state_of(component).take(as_record_of(component, record))
    state_of(component).note_changed()


def as_record_of(component: Component, record: ComponentRecord) -> ComponentRecord:
    """Convert a record to the component's current class: its script may have been loaded or reloaded since."""
    if type(component) is record.cls:
        return record
    return component_record(record.key, type(component), record.unknown_fields | record.values)
