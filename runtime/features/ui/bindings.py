"""Reads and writes what a widget is bound to. With both a value of `scene.state` and a field, the value leads."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from greenroom.core.errors import GreenroomError
from greenroom.features.reactions.members import component_named, property_of, split_field
from greenroom.features.timeline.targets import Target, find_target
from greenroom.scene import properties
from greenroom.scene.component import Placeholder
from greenroom.scene.component_state import state_of
from greenroom.scene.field_types import NumberType
from greenroom.scene.internal import graph_of
from greenroom.scene.objects import GameObject
from greenroom.scene.values import UNSET

if TYPE_CHECKING:
    from .widgets import Bound


def is_bound(widget: Bound) -> bool:
    return bool(widget.state_name or widget.target_field)


def _holder(widget: Bound) -> GameObject | None:
    """The object that has the field. None if it has been destroyed."""
    return widget.target if state_of(widget).stored("target") else widget.object


def _target(widget: Bound) -> Target | None:
    """None while there is no such field. `problems` says why."""
    try:
        return find_target(holder, widget.target_field) if widget.target_field and (holder := _holder(widget)) else None
    except GreenroomError:
        return None


def _in_state(widget: Bound) -> Any:
    return graph_of(widget.object).host.simulation.state.get(widget.state_name) if widget.state_name else None


def _in_field(widget: Bound) -> Any:
    return value if (target := _target(widget)) and (value := target.read()) is not UNSET else None


def read(widget: Bound) -> Any:
    """None if the widget is not bound, or that value is not set."""
    if not is_bound(widget) or state_of(widget).object is None:
        return None
    return _in_field(widget) if (value := _in_state(widget)) is None else value


def lags(widget: Bound, value: Any) -> bool:
    """Whether its value of `scene.state` is not set yet, or its field differs from that."""
    return bool(widget.state_name) and (_in_state(widget) is None or _in_field(widget) not in (None, value))


def write(widget: Bound, value: Any) -> None:
    """Raises if the field is missing, or is one that a reaction could not set to this."""
    if widget.state_name:
        is_whole = type(value) is float and value.is_integer()
        graph_of(widget.object).host.simulation.state[widget.state_name] = int(value) if is_whole else value
    if widget.target_field and (holder := _holder(widget)):
        property_of(holder, widget.target_field)
        target = find_target(holder, widget.target_field)
        if isinstance(kind := target.kind, NumberType) and not isinstance(value, str):
            value = kind.interpolate(float(value), float(value), 1.0)
        whole = target.whole_with(target.check(value, widget.target_field))
        declared = properties.declaration(holder, target.key, target.name)
        properties.edit(holder, target.key, target.name, declared.field_type.check(whole, widget.target_field))


def problems(widget: Bound) -> Iterator[str]:
    if not (path := widget.target_field) or (holder := _holder(widget)) is None:
        return
    try:
        if (owner := split_field(path)[0]) and type(component_named(holder, owner)) is Placeholder:
            return
        property_of(holder, path)
    except GreenroomError as error:
        yield str(error)
        return
    own, found = getattr(widget, "value", None), _in_field(widget)
    is_text = isinstance(found, str)
    if own is not None and (is_text != isinstance(own, str) or not (is_text or isinstance(found, (int, float)))):
        yield f"A {type(widget).__name__} cannot be bound to {path}, which holds another kind of value."
