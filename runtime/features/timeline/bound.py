"""A clip whose tracks have been matched with the scene's objects and fields."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from greenroom.core.errors import GreenroomError
from greenroom.scene.internal import components_of
from greenroom.scene.keyed_tracks import Address, StoredKey, StoredTracks, address_of

from .channels import Channels, is_packed
from .targets import Target

if TYPE_CHECKING:
    from .timeline import TimelineState


class FieldTrack:
    """A track that is posed from Python. It follows its object and component as they go, return or are loaded."""

    def __init__(self, address: Address, keys: tuple[StoredKey, ...]) -> None:
        self._address, self._stored = address, keys
        self.keys = keys
        self._target: Target | None = None
        self._seen: list[Any] | None = None

    def target(self, state: TimelineState) -> Target | None:
        """Its field, or None while the track is broken."""
        seen: list[Any] = []
        if (reference := self._address[1]) is not None and (obj := state.objects.get(reference.id)) is not None:
            seen = [obj, *components_of(obj), *map(type, components_of(obj).values())]
        if seen != self._seen:
            self._seen = seen
            try:
                self._target, self.keys = state.resolved(self._address, self._stored)
            except GreenroomError:
                self._target = None
        return self._target


class BoundClip:
    def __init__(self, state: TimelineState, tracks: StoredTracks, channels: Channels) -> None:
        self.others: list[FieldTrack] = []
        packed = []
        # A track for one axis comes after one for the whole field, so that it wins.
        for track in sorted(tracks, key=lambda each: each["field"].count(".")):
            other = FieldTrack(address_of(track), track["keys"])
            if (target := other.target(state)) is not None and is_packed(target):
                packed.append((target, other.keys))
            else:
                self.others.append(other)
        self.span = channels.add(packed)
        self._packed = tuple([(target.object.id, target.name) for target, _ in packed])

    def fields(self, state: TimelineState) -> Iterator[tuple[int, str, str]]:
        """The object id, component key and name of each field that it poses."""
        yield from ((identity, "", name) for identity, name in self._packed)
        for target in filter(None, (each.target(state) for each in self.others)):
            if target.is_field:
                yield target.object.id, target.key, target.name
