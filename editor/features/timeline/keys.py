"""Edits of many keys at once. Each gives a Timeline's stored tracks with the edit made, and changes nothing itself."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from greenroom.features.timeline.curves import key_before
from greenroom.features.timeline.tracks import LATEST
from greenroom.scene.keyed_tracks import Address, StoredKey, StoredTracks, address_of, stored_track

Keys = tuple[StoredKey, ...]
Chosen = dict[Address, frozenset[float]]
"""The times of the selected keys, by track."""
FIRST_EASE = "smooth"


def key_time(time: float) -> float:
    return 0.0 if time <= 0 else LATEST if time > LATEST else round(time * 1e9) / 1e9


def key_at(keys: Keys, time: float) -> StoredKey | None:
    index = key_before(keys, time)
    return keys[index] if index >= 0 and abs(keys[index][0] - time) < 1e-6 else None


def new_key(keys: Keys, time: float, value: Any) -> StoredKey:
    """A key that replaces the one at `time`, and eases as the stretch that it lands in does."""
    if found := key_at(keys, time):
        return found[0], value, found[2]
    ease = keys[max(key_before(keys, time), 0)][2] if keys else FIRST_EASE
    return time, value, ease if isinstance(ease, str) else FIRST_EASE


def with_keys(tracks: StoredTracks, added: Mapping[Address, Iterable[StoredKey]]) -> StoredTracks:
    """Add keys, which replace any at the same times."""
    found = {address_of(track): track for track in tracks}
    for address, keys in added.items():
        former = found[address]["keys"] if address in found else ()
        found[address] = stored_track(address, {key[0]: key for key in (*former, *keys)}.values())
    return tuple([track for track in found.values() if track["keys"]])


def rewritten(
    tracks: StoredTracks, chosen: Chosen, change: Callable[[Address, StoredKey], StoredKey | None]
) -> tuple[StoredTracks, Chosen]:
    """Change or remove each chosen key. One that lands on another replaces it. Also gives the new selection."""
    result, now_chosen = [], {}
    for track in tracks:
        if times := chosen.get(address := address_of(track)):
            kept = {key[0]: key for key in track["keys"] if key[0] not in times}
            made = {new[0]: new for key in track["keys"] if key[0] in times and (new := change(address, key))}
            track = stored_track(address, (kept | made).values())
            if made:
                now_chosen[address] = frozenset(made)
        if track["keys"]:
            result.append(track)
    return tuple(result), now_chosen


def span_of(chosen: Chosen) -> tuple[float, float]:
    return min(map(min, chosen.values())), max(map(max, chosen.values()))


def joined(first: Chosen, second: Chosen) -> Chosen:
    return first | {address: times | first.get(address, frozenset()) for address, times in second.items()}


def without(first: Chosen, second: Chosen) -> Chosen:
    return {address: left for address, times in first.items() if (left := times - second.get(address, frozenset()))}


def holds(whole: Chosen, part: Chosen) -> bool:
    return not without(part, whole)
