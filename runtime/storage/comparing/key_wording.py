"""Human-readable descriptions of changes to keyed tracks."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

from greenroom.scene.keyed_tracks import Address, StoredKey, is_key_patch, key_changes, tracks_in

_MOST_PARTS = 6
Say = Callable[[Any], str]
"""Describes a stored value."""
Pairs = dict[float, tuple[StoredKey | None, StoredKey | None]]
"""By time, a key before and after."""


def counted_keys(value: Any) -> str:
    """Such as `12 keys in 3 tracks`."""
    keys, tracks = sum(len(track["keys"]) for track in tracks_in(value)), len(tracks_in(value))
    own = " overridden" * is_key_patch(value)
    return f"{keys:,}{own} key{'s' * (keys != 1)} in {tracks:,} track{'s' * (tracks != 1)}"


def changed_keys(old: Any, new: Any, say: Say) -> str:
    """Such as `rotation.y of "Door" in "open": key at 1 s changed from 90 to 120`."""
    parts = []
    for address, changes in groupby(key_changes(old, new), lambda change: change[0]):
        pairs = {time: (was, now) for _, time, was, now in changes}
        phrases = _overridden(pairs, say) if is_key_patch(new) else _edited(pairs, say)
        parts.append(f"{_track(address, say)}: {_listed(list(phrases), ', ')}")
    return _listed(parts, "; ") or "reordered"


def disputed_keys(ours: Any, theirs: Any, say: Say) -> tuple[str, str, str]:
    """For a conflict: the keys that differ, and what each side has there."""
    changes, absent = list(key_changes(ours, theirs)), "as in its source" if is_key_patch(ours) else "no key"
    subject = _listed([f"{_track(address, say)} at {time:g} s" for address, time, _, _ in changes], ", ")
    our, their = [], []
    for _, _, first, second in changes:
        with_ease = first is not None and second is not None and first[2:] != second[2:]
        our.append(absent if first is None else _key(first, say, with_ease))
        their.append(absent if second is None else _key(second, say, with_ease))
    return subject, _listed(our, ", "), _listed(their, ", ")


def _track(address: Address, say: Say) -> str:
    clip, target, field = address
    return f"{field}{'' if target is None else f' of {say(target)}'} in {say(clip)}"


def _key(key: StoredKey, say: Say, with_ease: bool = False) -> str:
    if len(key) == 1:
        return "no key"
    return f"{say(key[1])} with ease {say(key[2])}" if with_ease or key[2] != "linear" else say(key[1])


def _edited(pairs: Pairs, say: Say) -> Iterator[str]:
    removed = {was[1:]: time for time, (was, now) in pairs.items() if was and not now}
    moves = {removed.pop(now[1:]): time for time, (was, now) in pairs.items() if now and not was and now[1:] in removed}
    arrivals = set(moves.values())
    for time, (was, now) in pairs.items():
        if time in moves:
            yield f"key at {time:g} s moved to {moves[time]:g} s"
        elif now is None:
            yield f"key at {time:g} s removed"
        elif was is None:
            yield from () if time in arrivals else (f"key at {time:g} s added as {_key(now, say)}",)
        elif was[1] == now[1]:
            yield f"ease at {time:g} s changed from {say(was[2])} to {say(now[2])}"
        else:
            first, second = (_key(key, say, True) if was[2] != now[2] else say(key[1]) for key in (was, now))
            yield f"key at {time:g} s changed from {first} to {second}"


def _overridden(pairs: Pairs, say: Say) -> Iterator[str]:
    for time, (_, now) in pairs.items():
        verb = "back to its source's" if now is None else "removed" if len(now) == 1 else f"set to {_key(now, say)}"
        yield f"key at {time:g} s {verb}"


def _listed(parts: list[str], between: str) -> str:
    more = [f"and {len(parts) - _MOST_PARTS:,} more"] if len(parts) > _MOST_PARTS else []
    return between.join([*parts[:_MOST_PARTS], *more])
