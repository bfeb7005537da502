"""A field's value that is a list of keyed tracks, which overrides, merges and diffs treat key by key.

A track is a dict of `clip`, `target`, `field` and `keys`. A key is a tuple that starts with its time. These are plain
stored values, so references and paths inside them are rewritten like any others.

A patch is `{"$keys": tracks}`, with only the keys that differ from the prefab's. There, a time alone removes a key.
"""

from collections.abc import Iterable, Iterator
from typing import Any, TypeGuard

from .field_types import FieldType
from .values import FrozenDict, Ref

KEY_PATCH = "$keys"

StoredKey = tuple[Any, ...]
StoredTracks = tuple[FrozenDict, ...]
Address = tuple[str, Ref | None, str]
"""What tells one track from another: its clip, its target and its field."""
Change = tuple[Address, float, StoredKey | None, StoredKey | None]
"""A track, a time, and the key there before and after."""


class KeyedTracksType(FieldType):
    blank: Any = ()
    holds_references = True

    @property
    def patches(self) -> "KeyedTracksType":
        """The field type of this field's overrides."""
        raise NotImplementedError

    def merged(self, base: Any, ours: Any, theirs: Any) -> tuple[Any, Any]:
        """The results differ only where both sides changed one key in different ways."""
        return _joined(base, ours, theirs), _joined(base, theirs, ours)


def address_of(track: FrozenDict) -> Address:
    return track["clip"], track["target"], track["field"]


def stored_track(address: Address, keys: Iterable[StoredKey]) -> FrozenDict:
    ordered = tuple(sorted(keys, key=lambda key: key[0]))
    return FrozenDict(clip=address[0], target=address[1], field=address[2], keys=ordered)


def is_key_patch(value: Any) -> TypeGuard[FrozenDict]:
    return type(value) is FrozenDict and len(value) == 1 and are_tracks(value.get(KEY_PATCH))


def are_tracks(value: Any) -> bool:
    """Whether a value from a file has the shape that the functions here rely on."""
    return type(value) is tuple and all(
        type(track) is FrozenDict
        and track.keys() == {"clip", "target", "field", "keys"}
        and type(track["keys"]) is tuple
        and all(type(key) is tuple and key and type(key[0]) in (int, float) for key in track["keys"])
        for track in value
    )


def tracks_in(value: Any) -> StoredTracks:
    tracks: StoredTracks = value[KEY_PATCH] if type(value) is FrozenDict else value
    return tracks


def key_changes(old: Any, new: Any) -> Iterator[Change]:
    """The keys that differ between two lists of tracks, or two patches."""
    before, after = ({address_of(track): track["keys"] for track in tracks_in(side)} for side in (old, new))
    for address in after | before:
        if (was := before.get(address, ())) != (now := after.get(address, ())):
            was_at, now_at = ({key[0]: key for key in keys} for keys in (was, now))
            for time in sorted(was_at.keys() | now_at.keys()):
                if was_at.get(time) != now_at.get(time):
                    yield address, time, was_at.get(time), now_at.get(time)


def with_key_changes(value: Any, changes: Iterable[Change]) -> Any:
    """A copy of a list of tracks, or of a patch, with the changes made. A track that loses every key is dropped."""
    tracks = {address_of(track): track for track in tracks_in(value)}
    edited: dict[Address, dict[float, StoredKey]] = {}
    for address, time, _, key in changes:
        if address not in edited:
            edited[address] = {each[0]: each for each in tracks[address]["keys"]} if address in tracks else {}
        if key is None:
            edited[address].pop(time, None)
        else:
            edited[address][time] = key
    tracks |= {address: stored_track(address, keys.values()) for address, keys in edited.items()}
    kept = tuple([track for track in tracks.values() if track["keys"]])
    return FrozenDict({KEY_PATCH: kept}) if type(value) is FrozenDict else kept


NO_PATCH = FrozenDict({KEY_PATCH: ()})


def key_patch(source: StoredTracks, wanted: StoredTracks) -> FrozenDict:
    """The patch that turns `source` into `wanted`."""
    changes = ((address, time, None, key or (time,)) for address, time, _, key in key_changes(source, wanted))
    patch: FrozenDict = with_key_changes(NO_PATCH, changes)
    return patch


def laid_over(patch: FrozenDict, base: Any) -> Any:
    """Apply a patch to a field's value. Applying it to a patch combines the two."""
    if is_key_patch(base):
        return with_key_changes(base, key_changes((), patch))
    changes = (
        (address, time, None, key if key and key[1:] else None) for address, time, _, key in key_changes((), patch)
    )
    return with_key_changes(base if are_tracks(base) else (), changes)


def _joined(base: Any, own: Any, other: Any) -> Any:
    edited = {change[:2] for change in key_changes(base, own)}
    joined = with_key_changes(own, (change for change in key_changes(base, other) if change[:2] not in edited))
    # Order the tracks alike on both sides, so that order alone is never a conflict.
    place = {address_of(track): index for index, track in enumerate(tracks_in(base))}

    def rank(track: FrozenDict) -> tuple[int, str]:
        return place.get(address_of(track), len(place)), repr(address_of(track))

    ordered = tuple(sorted(tracks_in(joined), key=rank))
    return FrozenDict({KEY_PATCH: ordered}) if type(joined) is FrozenDict else ordered
