"""Tracks and keys, as a Timeline stores them and as its users read them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from greenroom.core.errors import InvalidTypeError, InvalidValueError
from greenroom.scene.field_types import DictType, NumberType, Range, ReferenceType
from greenroom.scene.keyed_tracks import (
    KEY_PATCH,
    NO_PATCH,
    Address,
    KeyedTracksType,
    StoredKey,
    StoredTracks,
    address_of,
    is_key_patch,
    stored_track,
)
from greenroom.scene.memory import MemoryRef
from greenroom.scene.objects import GameObject
from greenroom.scene.values import FrozenDict, Handle, Ref, finite, merged_by_key, shown, text

from .easing import Ease, checked_ease

if TYPE_CHECKING:
    from greenroom.scene.component_state import ComponentState

MOST_KEYS = 1_000_000
LATEST = 1e6
"""The last time that a key may have, in seconds."""
_DEEPEST = 16
_TRACK_ITEMS = {"clip", "target", "field", "keys"}


class Key(NamedTuple):
    """A value at a time in a track."""

    time: float
    """Seconds from the start of the clip."""
    value: Any
    """The field's value then. A vector is a tuple."""
    ease: Ease = "linear"
    """How the value travels from this key to the next."""


class Track(NamedTuple):
    """The keys of one field of one object, in one clip."""

    clip: str
    """The clip's name."""
    target: GameObject | int | None
    """The object, or its id while it is gone. None for camera cuts."""
    field: str
    """Such as `"position"`, `"rotation.y"` or `"Light3D.intensity"`."""
    keys: tuple[Key, ...]
    """In order of time."""


def checked_time(time: Any, what: str = "time") -> float:
    """Round to nanoseconds, so that 0.1 + 0.2 finds the key at 0.3."""
    seconds = round(finite(time, what), 9) + 0.0
    if not 0 <= seconds <= LATEST:
        raise InvalidValueError(f"{what} must be from 0 to {LATEST:,.0f} seconds, not {seconds:g}.")
    return seconds


def checked_clip_name(name: Any) -> str:
    if not (checked := text(name, "A clip's name")).strip():
        raise InvalidValueError("A clip needs a name.")
    return checked


def checked_target(target: Any) -> Ref | None:
    if type(target) is int:
        return Ref(target)
    return ReferenceType().check(target, "A track's target")


def hold_key_count(count: int) -> None:
    if count > MOST_KEYS:
        raise InvalidValueError(f"A Timeline holds at most {MOST_KEYS:,} keys. Use more Timelines.")


def plain_value(value: Any, what: str, depth: int = 0) -> Any:
    """The stored form of a value whose field is not known here."""
    if value is None or type(value) in (bool, int, Ref, MemoryRef):
        return value
    if isinstance(value, str):
        text(value, what)
        return value
    if isinstance(value, Handle):
        return checked_target(value)
    if not isinstance(value, Iterable):
        return finite(value, what)
    if depth == _DEEPEST:
        raise InvalidValueError(f"{what} is nested too deeply.")
    if isinstance(value, Mapping):
        return FrozenDict({text(name, what): plain_value(item, what, depth + 1) for name, item in value.items()})
    return tuple([plain_value(item, what, depth + 1) for item in value])


def checked_keys(keys: Any, what: str, check: Callable[[Any, str], Any], *, removals: bool = False) -> list[StoredKey]:
    if not isinstance(keys, Iterable) or isinstance(keys, (str, Mapping)):
        raise InvalidTypeError(f"{what} takes a list of keys, not {shown(keys)}.")
    found: dict[float, StoredKey] = {}
    for key in keys:
        if not isinstance(key, (tuple, list)) or not (1 if removals else 2) <= len(key) <= 3:
            raise InvalidTypeError(f"A key of {what} is (time, value) or (time, value, ease), not {shown(key)}.")
        if (time := checked_time(key[0], f"The time of a key of {what}")) in found:
            raise InvalidValueError(f"{what} has two keys at {time:g} s.")
        ease = checked_ease(key[2]) if len(key) == 3 else "linear"
        found[time] = (time, check(key[1], what), ease) if len(key) > 1 else (time,)
        hold_key_count(len(found))
    return list(found.values())


class TracksType(KeyedTracksType):
    """Checks the shape of tracks alone. Whether a key suits its field depends on the scene, and may change."""

    @property
    def patches(self) -> KeyedTracksType:
        return _PatchType()

    def check(self, value: Any, what: str) -> Any:
        return self._checked(value, what, removals=False)

    def _checked(self, value: Any, what: str, *, removals: bool) -> StoredTracks:
        if not isinstance(value, (tuple, list)):
            raise InvalidTypeError(f"{what} takes a list of tracks, not {shown(value)}.")
        tracks: dict[Address, FrozenDict] = {}
        count = 0
        for item in value:
            given = item._asdict() if isinstance(item, Track) else item
            if not isinstance(given, Mapping) or given.keys() != _TRACK_ITEMS:
                raise InvalidTypeError(f"A track of {what} has a clip, a target, a field and keys, not {shown(item)}.")
            address = checked_clip_name(given["clip"]), checked_target(given["target"]), text(given["field"], "field")
            if address in tracks:
                raise InvalidValueError(f"{what} has two tracks for one object's {address[2]} in {address[0]!r}.")
            keys = checked_keys(given["keys"], address[2], plain_value, removals=removals)
            tracks[address] = stored_track(address, keys)
            hold_key_count(count := count + len(keys))
        return tuple([track for track in tracks.values() if track["keys"]])

    def present(self, stored: Any, owner: ComponentState[Any], field: str) -> tuple[Track, ...]:
        return owner.presented_tracks()  # type: ignore[attr-defined, no-any-return]


class _PatchType(TracksType):
    blank = NO_PATCH

    def check(self, value: Any, what: str) -> Any:
        if not is_key_patch(value):
            raise InvalidTypeError(f"{what} is not a list of changed keys.")
        return FrozenDict({KEY_PATCH: self._checked(value[KEY_PATCH], what, removals=True)})


@dataclass
class LengthsType(DictType):
    """Seconds by clip name, merged clip by clip."""

    def __init__(self) -> None:
        super().__init__(NumberType(False, Range(0, LATEST)))

    def merged(self, base: Any, ours: Any, theirs: Any) -> tuple[Any, Any]:
        return merged_by_key(base, ours, theirs)


def presented(value: Any, objects: Mapping[int, GameObject]) -> Any:
    """A key's value as users read it. An object that is gone stays a Ref, so that writing it back loses nothing."""
    if type(value) is Ref:
        return objects.get(value.id, value)
    return value.asset if type(value) is MemoryRef else value


def presented_track(track: FrozenDict, objects: Mapping[int, GameObject]) -> Track:
    clip, target, field = address_of(track)
    keys = tuple([Key(time, presented(value, objects), ease) for time, value, ease in track["keys"]])
    return Track(clip, target and objects.get(target.id, target.id), field, keys)
