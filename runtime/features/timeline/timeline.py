from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Annotated, Any, ClassVar

from greenroom.assets.cache import Assets
from greenroom.components.camera import Camera
from greenroom.core.errors import GreenroomError, InvalidValueError, NotFoundError, did_you_mean
from greenroom.features.animation.playback import Playback, PlaybackState
from greenroom.scene.component import Component, is_script_key, short_name
from greenroom.scene.component_state import state_of
from greenroom.scene.converted import Converted
from greenroom.scene.field_types import FieldType
from greenroom.scene.fields import field
from greenroom.scene.internal import components_of, graph_of, living
from greenroom.scene.keyed_tracks import (
    Address,
    StoredKey,
    StoredTracks,
    are_tracks,
    key_patch,
    laid_over,
    stored_track,
)
from greenroom.scene.objects import GameObject
from greenroom.scene.overrides import patch_source
from greenroom.scene.own_fields import is_transform_path
from greenroom.scene.registry import registry
from greenroom.scene.values import UNSET, FrozenDict, finite, referred_ids, text
from greenroom.storage.script_source import ScriptReader

from . import curves
from .catalog import Catalog
from .easing import Ease, checked_ease
from .targets import CAMERA, CameraType, Target, UndeclaredType, find_target, is_declared
from .tracks import (
    Key,
    LengthsType,
    Track,
    TracksType,
    checked_clip_name,
    checked_keys,
    checked_target,
    checked_time,
    hold_key_count,
    presented,
    presented_track,
)

TargetLike = GameObject | int | None


class TimelineState(PlaybackState):
    component: Timeline
    optional_references = ("tracks",)
    __transient__ = ("_catalog",)

    @cached_property
    def _catalog(self) -> Catalog:
        return Catalog()

    @property
    def catalog(self) -> Catalog:
        self._catalog.follow(self.stored("tracks"), self.stored("lengths"))
        return self._catalog

    @property
    def objects(self) -> Mapping[int, GameObject]:
        return {} if self.object is None else graph_of(self.object).objects

    def steered(self) -> list[int]:
        tracks = self.stored("tracks")
        return [each["target"].id for each in tracks if each["target"] and is_transform_path(each["field"])]

    def presented_tracks(self) -> tuple[Track, ...]:
        return tuple([presented_track(track, self.objects) for track in self.stored("tracks")])

    def address(self, clip: str, target: TargetLike, path: str) -> Address:
        own = living(self.component.object)
        if isinstance(target, GameObject) and graph_of(target) is not graph_of(own):
            raise InvalidValueError(f"A Timeline cannot animate {target.name!r}, which is in another scene.")
        if target is None and path != CAMERA:
            raise InvalidValueError(f"A track of {path!r} needs an object. Only one of {CAMERA!r} has none.")
        return checked_clip_name(clip), None if path == CAMERA else checked_target(target), text(path, "field")

    def target(self, address: Address) -> Target:
        """The field that a track animates. Raises if it is not there."""
        _, reference, path = address
        if reference is None:
            if path != CAMERA:
                raise NotFoundError("It has no target.")
            return Target(self.component.object, CAMERA, CAMERA, None, CameraType())
        if (obj := self.objects.get(reference.id)) is None:
            raise NotFoundError("Its object is gone.")
        return find_target(obj, path)

    def checker(self, address: Address) -> Callable[[Any, str], Any]:
        """What validates a track's values. The keys of a broken track can still be moved and deleted."""
        try:
            return self.target(address).check
        except GreenroomError:
            if address not in self.catalog.places:
                raise
            return UndeclaredType().check

    def resolved(self, address: Address, keys: tuple[StoredKey, ...]) -> tuple[Target, tuple[StoredKey, ...]]:
        """A track's field, and its keys in that field's stored form. Raises if the track is broken."""
        target = self.target(address)
        return target, tuple([(time, target.check(value, address[2]), ease) for time, value, ease in keys])

    def fault(self, address: Address, scripts: ScriptReader | None = None) -> str:
        """Why a track does not play in full, or "". With `scripts`, unloaded scripts' sources are read too."""
        try:
            target, keys = self.resolved(address, self.catalog.keys(address))
            if scripts and is_script_key(target.key) and not is_declared(*target[:3]) and target.is_field:
                names = scripts.fields(target.key)
                if names is not None and target.name not in names:
                    return f"{short_name(target.key)} has no field {target.name!r}.{did_you_mean(target.name, names)}"
            for time, value, _ in keys:
                if target.plays_clips and value:
                    state_of(components_of(target.object)[target.key]).clip_name(value)  # type: ignore[attr-defined]
                elif any(each not in self.objects for each in referred_ids(value)):
                    return f"The key at {time:g} s refers to an object that is gone."
                elif target.key == CAMERA and value and self.objects[value.id].get(Camera) is None:
                    return f"{self.objects[value.id].name!r} has no Camera to cut to."
        except GreenroomError as error:
            return str(error)
        return ""

    def problems(self, assets: Assets) -> Iterator[str]:
        yield from self.autoplay_problems(tuple(self.catalog.durations))
        scripts = ScriptReader(graph_of(self.component.object).folder)
        for address in self.catalog.places:
            if fault := self.fault(address, scripts):
                clip, reference, path = address
                owner = f" of {obj.name!r}" if reference and (obj := self.objects.get(reference.id)) else ""
                yield f"Timeline: the track for {path}{owner} in {clip!r} is broken. {fault} Its keys are kept."

    def existing(self, clip: str, target: TargetLike, path: str, time: float) -> tuple[Address, dict[float, StoredKey]]:
        """A track's address and its keys by time. Raises unless it has a key at `time`."""
        address = self.address(clip, target, path)
        keys = {key[0]: key for key in self.catalog.keys(address)}
        if time not in keys:
            raise NotFoundError(f"The clip {clip!r} has no key for {path} at {time:g} s.")
        return address, keys

    def put(self, address: Address, keys: Iterable[StoredKey]) -> None:
        """Replace one track's keys, at a cost that hardly grows with the other tracks."""
        catalog, track = self.catalog, stored_track(address, keys)
        hold_key_count(catalog.key_count - len(catalog.keys(address)) + len(track["keys"]))
        self.set_tracks(catalog.with_track(track))
        if address[0] not in self.catalog.durations and not track["keys"]:
            self.set_length(address[0], 0.0)

    def set_tracks(self, tracks: StoredTracks) -> None:
        self.edit("tracks", tracks)

    def edit(self, name: str, stored: Any) -> None:
        if name == "tracks" and (source := patch_source(self, name)) is not UNSET and are_tracks(stored):
            # Give the tracks the order that they will have when the instance is loaded again.
            stored = laid_over(key_patch(source, stored), source)
        super().edit(name, stored)

    def set_length(self, clip: str, length: float | None) -> None:
        lengths = {name: each for name, each in (self.stored("lengths") | {clip: length}).items() if each is not None}
        if lengths != self.stored("lengths"):
            self.edit("lengths", FrozenDict(lengths))

    def unused_name(self, name: str) -> str:
        if checked_clip_name(name) in self.catalog.durations:
            raise InvalidValueError(f"{self.component.object.name!r} already has a clip {name!r}.")
        return name


class Timeline(Playback, Component):
    """Named clips of keys, which animate any fields of any objects, cut between cameras and play models' clips."""

    __slots__ = ()
    __greenroom__: ClassVar[TimelineState]

    autoplay: str = field("", help="The clip that plays from the start. Leave it empty for none.")
    loop: bool = field(False, help="Whether a clip starts again when it ends.")
    speed: float = field(1.0, min=-1e6, max=1e6, unit="x", help="How fast clips play. Below 0 they play backwards.")
    lengths: Annotated[Converted[dict[str, float], Mapping[str, float]], LengthsType()] = field(
        {}, unit="s", help="The least length of a clip, by its name. A clip always lasts until its last key."
    )
    tracks: Annotated[Converted[tuple[Track, ...], Iterable[Track]], TracksType()] = field(
        (), help="The keys of every clip, with one track for each field that a clip animates."
    )

    def set_key(
        self, clip: str, target: TargetLike, field: str, time: float, value: Any = UNSET, ease: Ease | None = None
    ) -> None:
        """Add a key, or replace the one at that time. This makes the clip and the track if they are new.

        Without a `value`, it keys the field's present one. `ease` shapes the way to the next key: by default it is
        that of the key replaced, or else "linear".
        """
        state, time = state_of(self), checked_time(time)
        found = state.target(address := state.address(clip, target, field))
        if value is UNSET and (value := UNSET if found.key == CAMERA else found.read()) is UNSET:
            raise InvalidValueError(f"The present value of {field} is not known, so give the key a value.")
        keys = {key[0]: key for key in state.catalog.keys(address)}
        ease = (keys[time][2] if time in keys else "linear") if ease is None else checked_ease(ease)
        state.put(address, (keys | {time: (time, found.check(value, field), ease)}).values())

    def set_keys(self, clip: str, target: TargetLike, field: str, keys: Iterable[Key | tuple[Any, ...]]) -> None:
        """Replace all the keys of a track by `(time, value)` or `(time, value, ease)` items. None left removes it."""
        state = state_of(self)
        address = state.address(clip, target, field)
        state.put(address, checked_keys(keys, field, state.checker(address)))

    def keys(self, clip: str, target: TargetLike, field: str) -> tuple[Key, ...]:
        """A track's keys in order of time, or none if there is no such track."""
        state = state_of(self)
        address = state.address(clip, target, field)
        return presented_track(stored_track(address, state.catalog.keys(address)), state.objects).keys

    def move_key(self, clip: str, target: TargetLike, field: str, time: float, to: float) -> None:
        """Move a key to another time, where it replaces any other."""
        time, to = checked_time(time), checked_time(to, "to")
        address, keys = state_of(self).existing(clip, target, field, time)
        keys[to] = (to, *keys.pop(time)[1:])
        state_of(self).put(address, keys.values())

    def remove_key(self, clip: str, target: TargetLike, field: str, time: float) -> None:
        """Remove a key. A track goes with its last key, and the clip stays."""
        address, keys = state_of(self).existing(clip, target, field, time := checked_time(time))
        state_of(self).put(address, (key for key in keys.values() if key[0] != time))

    def remove_track(self, clip: str, target: TargetLike, field: str) -> None:
        """Remove a track with all its keys."""
        state_of(self).put(_track_address(self, clip, target, field), ())

    def retarget(self, clip: str, target: TargetLike, field: str, to: GameObject, to_field: str | None = None) -> None:
        """Give a track's keys to another object or field, such as when its own is gone."""
        state, old = state_of(self), _track_address(self, clip, target, field)
        if (new := state.address(clip, to, to_field or field)) != old and new in state.catalog.places:
            raise InvalidValueError(f"The clip {clip!r} already has a track for {new[2]} of {to.name!r}.")
        track, at = stored_track(new, state.resolved(new, state.catalog.keys(old))[1]), state.catalog.places[old]
        state.set_tracks((*state.stored("tracks")[:at], track, *state.stored("tracks")[at + 1 :]))

    def value_at(self, clip: str, target: TargetLike, field: str, time: float) -> Any:
        """A track's value at any time. Nothing is posed."""
        return self.values_at(clip, target, field, (time,))[0]

    def values_at(self, clip: str, target: TargetLike, field: str, times: Iterable[float]) -> list[Any]:
        """`value_at` for many times, such as to draw a curve."""
        state = state_of(self)
        keys = state.catalog.keys(address := _track_address(self, clip, target, field))
        try:
            found, keys = state.resolved(address, keys)
            kind: FieldType = found.kind
        except GreenroomError:
            kind = UndeclaredType()
        return [presented(curves.value_at(keys, kind, finite(time, "time")), state.objects) for time in times]

    def add_clip(self, name: str, length: float = 0.0) -> None:
        """Add a clip with no keys."""
        state_of(self).set_length(state_of(self).unused_name(name), checked_time(length, "length"))

    def set_length(self, clip: str, length: float) -> None:
        """Make a clip last at least `length` seconds, such as for a pause before it loops."""
        state_of(self).set_length(state_of(self).clip_name(clip), checked_time(length, "length"))

    def copy_clip(self, clip: str, name: str) -> None:
        """Add a clip with the same keys and length as another."""
        state, clip = state_of(self), state_of(self).clip_name(clip)
        name, tracks = state.unused_name(name), state.catalog.tracks_of(clip)
        hold_key_count(state.catalog.key_count + sum(len(track["keys"]) for track in tracks))
        state.set_length(name, state.stored("lengths").get(clip))
        state.set_tracks((*state.stored("tracks"), *(FrozenDict(track, clip=name) for track in tracks)))

    def rename_clip(self, clip: str, name: str) -> None:
        """Rename a clip. `autoplay` and the scene's reactions follow."""
        state, clip = state_of(self), state_of(self).clip_name(clip)
        if name == clip:
            return
        state.unused_name(name)
        if follow := registry().service("clip renaming"):
            follow(self, clip, name)
        state.set_length(name, state.stored("lengths").get(clip))
        state.set_length(clip, None)
        tracks = state.stored("tracks")
        state.set_tracks(tuple([FrozenDict(each, clip=name) if each["clip"] == clip else each for each in tracks]))
        if self.autoplay == clip:
            self.autoplay = name

    def remove_clip(self, clip: str) -> None:
        """Remove a clip with all its tracks."""
        state, clip = state_of(self), state_of(self).clip_name(clip)
        state.set_length(clip, None)
        state.set_tracks(tuple([track for track in state.stored("tracks") if track["clip"] != clip]))
        if self.autoplay == clip:
            self.autoplay = ""


def _track_address(timeline: Timeline, clip: str, target: TargetLike, path: str) -> Address:
    state = state_of(timeline)
    if (address := state.address(clip, target, path)) not in state.catalog.places:
        raise NotFoundError(f"The clip {clip!r} has no track for {path} of that object.")
    return address
