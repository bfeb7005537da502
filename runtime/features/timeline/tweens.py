"""Tweens: one field travelling to one value."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from greenroom.core.arrays import with_room
from greenroom.core.errors import InvalidTypeError, InvalidValueError
from greenroom.features.animation.playback import checked_callback
from greenroom.features.animation.playheads import SLACK
from greenroom.scene import properties
from greenroom.scene.columns import Floats
from greenroom.scene.component import Component, Placeholder
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import components_of, graph_of, living
from greenroom.scene.keyed_tracks import StoredKey
from greenroom.scene.objects import GameObject
from greenroom.scene.overrides import mark_rows
from greenroom.scene.own_fields import is_transform_path
from greenroom.scene.registry import registry
from greenroom.scene.values import UNSET, not_negative, shown, text
from greenroom.simulation.system import System

from .channels import FIELDS, Channels, Spans, is_packed
from .curves import value_at
from .easing import Ease, checked_ease
from .targets import Target, find_target, path_of

if TYPE_CHECKING:
    from greenroom.simulation.loop import Simulation

_LEAST_WASTE = 256
"""Ended tweens are dropped once there are this many, and more of them than of the running ones."""


class Tween:
    """A field on its way to a value. `scene.tween` makes one."""

    def __init__(self, system: Tweens, path: str, target: Target, keys: tuple[StoredKey, ...]) -> None:
        self.__greenroom__ = TweenState(system, path, target, keys)

    def __repr__(self) -> str:
        target = self.__greenroom__.target
        return f"<Tween of {path_of(target.key, target.name)}{'' if self.playing else ', over'}>"

    @property
    def playing(self) -> bool:
        """Whether it has yet to arrive, and was neither cancelled nor replaced."""
        state = self.__greenroom__
        return state.index >= 0 and state.target.object.alive

    def cancel(self) -> None:
        """Stop where it is, with no end event."""
        self.__greenroom__.system.drop(self.__greenroom__)

    def on_end(self, callback: Callable[[], Any]) -> Tween:
        """Call `callback()` when the value arrives. Returns this tween."""
        self.__greenroom__.callbacks += (checked_callback(callback),)
        return self


class TweenState:
    __slots__ = ("callbacks", "index", "keys", "path", "system", "target")

    def __init__(self, system: Tweens, path: str, target: Target, keys: tuple[StoredKey, ...]) -> None:
        self.system, self.path, self.target, self.keys = system, path, target, keys
        self.callbacks: tuple[Callable[[], Any], ...] = ()
        self.index = -1
        """Its place in the system's arrays, or -1 once it is over."""


class Tweens(System):
    """Unlike a clip's pose, a tween's value is assigned, so `scene.save` writes it for a prefab instance too."""

    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation)
        self._by_field: dict[tuple[int, str, str, int | None], TweenState] = {}
        self._clear()

    def _clear(self) -> None:
        self._states: list[TweenState] = []
        self._channels = Channels(self.graph)
        self._spans: Spans = np.zeros((0, 2), np.int64)
        self._times: Floats = np.zeros((0, 2))
        """The seconds that have passed, and the length."""
        self._kinds = np.zeros(0, np.int8)
        """0 once over, 1 if Python assigns it, and otherwise 2 more than its index in FIELDS."""

    def start(self, path: str, target: Target, value: Any, seconds: float, ease: Ease) -> Tween:
        if not seconds:
            _assign(target, value)
        keys = ((0.0, target.read(), ease), (seconds, value, "linear")) if seconds else ((0.0, value, "linear"),)
        state = (tween := Tween(self, path, target, keys)).__greenroom__
        for axis in (None, 0, 1, 2, 3) if target.axis is None else (target.axis,):
            if former := self._by_field.get((*_field_of(target)[:3], axis)):
                self.drop(former)
        self._by_field[_field_of(target)] = state
        self._add(state, 0.0)
        return tween

    def _add(self, state: TweenState, passed: float) -> None:
        state.index = index = len(self._states)
        self._states.append(state)
        self._spans, self._times, self._kinds = (
            with_room(each, index + 1) for each in (self._spans, self._times, self._kinds)
        )
        self._times[index], self._kinds[index] = (passed, state.keys[-1][0]), 1
        if is_packed(state.target):
            self._spans[index] = self._channels.add([(state.target, state.keys)])
            self._kinds[index] = 2 + FIELDS.index(state.target.name)

    def drop(self, state: TweenState) -> None:
        if state.index >= 0:
            self._channels.forget(tuple(self._spans[state.index]))
            self._kinds[state.index], state.index = 0, -1
            del self._by_field[_field_of(state.target)]

    def update(self, dt: float) -> None:
        if self._states:
            self._advance(np.flatnonzero(self._kinds), dt)

    def update_paused(self, dt: float) -> None:
        if self.graph.tables.holds("Widget"):
            is_in_widget = registry().service("is in a widget")
            indices = [each.index for each in self._by_field.values() if is_in_widget(each.target.object)]
            self._advance(np.array(sorted(indices), np.intp), dt)

    def _advance(self, running: NDArray[np.intp], dt: float) -> None:
        self._times[running, 0] += dt
        kinds, (passed, lengths) = self._kinds[running], self._times[running].T
        arrived = passed >= lengths - SLACK
        times = np.where(arrived, lengths, passed)
        for kind, name in enumerate(FIELDS, 2):
            if (chosen := kinds == kind).any():
                mark_rows(self.graph, self._channels.write(self._spans[running[chosen]], times[chosen]), name)
        for index, time in zip(running[kinds == 1].tolist(), times[kinds == 1].tolist(), strict=True):
            state = self._states[index]
            if _is_there(state.target):
                _assign(state.target, value_at(state.keys, state.target.kind, time))
            else:
                self.drop(state)
        ended = [state for index in running[arrived].tolist() if (state := self._states[index]).index >= 0]
        for state in ended:
            self.drop(state)
        self._drop_waste()
        for state in ended:
            for callback in state.callbacks:
                if state.target.object.alive:
                    self.simulation.call(state.target.object, callback)

    def _drop_waste(self) -> None:
        count = len(self._by_field)
        if count and len(self._states) - count <= max(_LEAST_WASTE, count):
            return
        kept = [(state, float(self._times[state.index, 0])) for state in self._states if state.index >= 0]
        self._clear()
        for state, passed in kept:
            self._add(state, passed)

    def moved_ids(self) -> set[int]:
        """Those of the objects whose transforms are being tweened."""
        return {each for each, key, name, _ in self._by_field if is_transform_path(path_of(key, name))}

    def saved(self) -> Iterator[tuple[GameObject, Any]]:
        for state in self._by_field.values():
            (_, start, ease), (passed, length) = state.keys[0], self._times[state.index].tolist()
            yield state.target.object, (state.path, start, state.keys[-1][1], length, ease, passed)

    def load_saved(self, obj: GameObject, data: Any) -> None:
        path, start, end, length, ease, passed = data
        # Start the same tween again from where it first began, and skip ahead.
        start_tween(self.simulation, obj, path, start, 0.0, "linear")
        state = start_tween(self.simulation, obj, path, end, length, ease).__greenroom__
        self._times[state.index, 0] = passed = not_negative(passed, "A tween's time")
        _assign(state.target, value_at(state.keys, state.target.kind, passed))

    def end_root(self) -> None:
        for state in self._states:
            self.drop(state)


def _field_of(target: Target) -> tuple[int, str, str, int | None]:
    return target.object.id, target.key, target.name, target.axis


def _is_there(target: Target) -> bool:
    return target.object.alive and properties.exists(target.object, target.key)


def _assign(target: Target, value: Any) -> None:
    if (whole := target.whole_with(value)) is not UNSET and whole != target.read_whole():
        properties.edit(*target[:3], whole)


def start_tween(simulation: Simulation, owner: Any, path: str, to: Any, seconds: float, ease: Any) -> Tween:
    if isinstance(owner, Component):
        owner, path = owner.object, path_of(state_of(owner).key, text(path, "field"))
    if not isinstance(owner, GameObject):
        raise InvalidTypeError(f"tween takes a GameObject or a component, not {shown(owner)}.")
    if graph_of(living(owner)) is not simulation.graph:
        raise InvalidValueError(f"{owner.name!r} is in another scene.")
    target = find_target(owner, path)
    if type(component := components_of(owner).get(target.key)) is Placeholder:
        # The tween starts from the field's present value, which may be the script's default.
        simulation.graph.host.wake(component)
        target = find_target(owner, path)
    if not target.is_field or target.name == "name" or target.read() is UNSET:
        raise InvalidValueError(f"{path} of {owner.name!r} cannot be tweened. Assign it instead.")
    checked = target.check(to, path), not_negative(seconds, "seconds"), checked_ease(ease)
    return simulation.system(Tweens).start(path, target, *checked)
