"""The pose of one clip at one time, shown without being stored in the scene."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import numpy as np

from greenroom.core.errors import GreenroomError
from greenroom.features.timeline.curves import value_at
from greenroom.features.timeline.targets import CAMERA, Target
from greenroom.features.timeline.timeline import Timeline
from greenroom.scene import properties, undo
from greenroom.scene.changes import BatchChange, Change, FieldChange, OverrideChange
from greenroom.scene.component_state import class_info, state_of
from greenroom.scene.field_types import FieldType
from greenroom.scene.graph import Graph
from greenroom.scene.internal import components_of, origin_of, row_of
from greenroom.scene.keyed_tracks import Address, address_of
from greenroom.scene.objects import GameObject
from greenroom.scene.overrides import OVERRIDE_BITS, flush_transform, inherits, mark_rows
from greenroom.scene.own_fields import TRANSFORM_FIELDS
from greenroom.scene.records import OBJECT
from greenroom.scene.values import UNSET

from .keys import Keys

Place = tuple[int, str, str]
"""A field: its object's id, its component's key or OBJECT, and its name."""
_POSED_OWN_FIELDS = (*TRANSFORM_FIELDS, "active")


class Bound(NamedTuple):
    """A track, with the field that it animates. A broken track has no target."""

    address: Address
    keys: Keys
    target: Target | None

    @property
    def switches(self) -> bool:
        """Whether it cuts between cameras or plays clips, instead of setting a field."""
        return self.target is not None and (self.target.key == CAMERA or self.target.plays_clips)


class Binder:
    """Finds the fields of a clip's tracks. It validates a track's keys again only when they or the field change."""

    def __init__(self) -> None:
        self._known: dict[Address, tuple[Keys, Bound]] = {}

    def bind(self, timeline: Timeline, clip: str) -> list[Bound]:
        state, known = state_of(timeline), {}
        for track in state.catalog.tracks_of(clip):
            address, stored = address_of(track), track["keys"]
            bound = Bound(address, stored, None)
            with suppress(GreenroomError):
                target, (was, former) = state.target(address), self._known.get(address, ((), bound))
                if former.target is None or not _is_like(former.target.kind, target.kind):
                    was, former = (), bound._replace(keys=())
                bound = Bound(address, former.keys if was is stored else _checked(stored, target, was, former), target)
            known[address] = stored, bound
        self._known = known
        return [bound for _, bound in known.values()]


def _is_like(first: FieldType, second: FieldType) -> bool:
    return first is second or (type(first) is type(second) and vars(first) == vars(second))


def _checked(stored: Keys, target: Target, was: Keys, former: Bound) -> Keys:
    """A drag in time keeps the values, so those that `was` holds need no second check."""
    known = {id(raw[1]): key[1] for raw, key in zip(was, former.keys, strict=True)}
    return tuple(
        [
            (time, known[id(value)] if id(value) in known else target.check(value, target.name), ease)
            for time, value, ease in stored
        ]
    )


def can_pose(obj: GameObject, key: str, name: str) -> bool:
    if key == OBJECT:
        return name in _POSED_OWN_FIELDS
    return key in components_of(obj) and name in class_info(components_of(obj)[key]).fields


def present_value(obj: GameObject, key: str, name: str) -> Any:
    """A field's value as a key holds it."""
    return tuple(obj.rotation) if (key, name) == (OBJECT, "rotation") else properties.read(obj, key, name)


def field_value(tracks: list[Bound], time: float, authored: Any) -> Any:
    """The value that one field's tracks give it. Axes without a track keep their authored values."""
    value = authored
    for _, keys, target in tracks:
        assert target is not None
        part = value_at(keys, target.kind, time)
        if target.axis is None:
            value = part
        elif type(value) is tuple:
            value = (*value[: target.axis], part, *value[target.axis + 1 :])
    return value


class Pose:
    """Keeps a pose in what is derived from the fields, such as world matrices, and out of the fields themselves.

    So no save, copy, journal or undo step can hold it. `swapped_in` lends it to the fields for a block, and tells no
    system, which therefore costs no redraw.
    """

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.values: dict[Place, Any] = {}
        self.is_lent = False
        self._set_aside: dict[Place, Any] = {}

    def show(self, values: dict[Place, Any]) -> None:
        former, self.values = self.values, values
        with self.swapped_in():
            self.announce(former | values)

    def announce(self, places: dict[Place, Any]) -> None:
        """Have everything that is derived from these fields follow their present values."""
        transforms = self._graph.transforms
        for obj, key, name in self._living(places):
            if key != OBJECT:
                state_of(components_of(obj)[key]).note_changed()
            elif name == "active":
                transforms.refresh_active(obj)
            else:
                transforms.touch(row_of(obj))
        transforms.propagate()

    def _living(self, places: dict[Place, Any]) -> Iterator[tuple[GameObject, str, str]]:
        for identity, key, name in places:
            if (obj := self._graph.objects.get(identity)) is not None and properties.exists(obj, key):
                yield obj, key, name

    def _swap(self, values: dict[Place, Any], *, flush: bool) -> dict[Place, Any]:
        """Write the values, and return those that they replace."""
        former, transforms = {}, self._graph.transforms
        for obj, key, name in self._living(values):
            value, row = values[place := (obj.id, key, name)], row_of(obj)
            if key != OBJECT:
                state = state_of(components_of(obj)[key])
                former[place], state.values = state.values.get(name, UNSET), {**state.values, name: value}
                if value is UNSET:
                    del state.values[name]
            elif name == "active":
                former[place], transforms.cells.active[row] = obj.active, value
            else:
                if flush:
                    flush_transform(obj)
                former[place] = transforms.columns.read(row, name)
                transforms.columns.write(row, name, value)
        return former

    @contextmanager
    def swapped_in(self) -> Iterator[None]:
        if self.is_lent:
            yield
            return
        self._set_aside, self.is_lent = self._swap(self.values, flush=True), True
        try:
            yield
        finally:
            self.is_lent = False
            self._swap(self._set_aside, flush=False)

    def exchange(self) -> None:
        """While the pose is lent, put the authored values back. A second call lends it again."""
        if self.is_lent:
            self._set_aside = self._swap(self._set_aside, flush=False)

    @contextmanager
    def diverting(
        self, takes: Callable[[Place], bool], deliver: Callable[[dict[Place, tuple[Any, Any]]], None]
    ) -> Iterator[None]:
        """Lend the pose. From the first edit of a field that it `takes`, edits are taken back when the block ends.

        `deliver` then gets the value of each of their fields before and after, with the scene as it was authored.
        """
        graph, listener = self._graph, self._graph.listener
        held: list[Change] = []
        edited: dict[Place, tuple[Any, Any]] = {}

        def hear(change: Change) -> None:
            is_value = isinstance(change, (FieldChange, BatchChange, OverrideChange))
            if is_value and (held or any(map(takes, _places(change)))):
                held.append(change)
            elif listener:
                listener(change)

        try:
            with self.swapped_in():
                try:
                    with graph.listening(hear):
                        yield
                finally:
                    places = dict.fromkeys(place for change in held for place in _places(change))
                    after = {each: present_value(*each) for each in self._living(places)}
                    undo.revert(graph, held)
                    edited = {(o.id, k, n): (present_value(o, k, n), new) for (o, k, n), new in after.items()}
        finally:
            self._refresh_overrides({identity for identity, _, _ in edited})
        if held:
            deliver({place: values for place, values in edited.items() if values[0] != values[1]})

    def _refresh_overrides(self, ids: set[int]) -> None:
        """Taking an edit back may have copied a posed transform into an instance's overrides."""
        for obj in map(self._graph.objects.__getitem__, ids):
            for name in OVERRIDE_BITS if origin_of(obj) else ():
                if not inherits(obj, name):
                    mark_rows(self._graph, np.array([row_of(obj)], np.int32), name)


def _places(change: Change) -> Iterator[Place]:
    if isinstance(change, FieldChange):
        yield change.id, change.component, change.field
    elif isinstance(change, BatchChange):
        yield from ((identity, OBJECT, change.field) for identity in change.ids.tolist())
