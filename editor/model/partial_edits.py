"""Applies only the changed part of an edit (axes, cells or items) to another value."""

from collections.abc import Callable, Sequence
from math import isclose
from typing import Any

from greenroom.scene.chunked import is_same_layout
from greenroom.scene.transform_kernels import euler_of
from greenroom.scene.values import FrozenDict, Rotation

Edit = tuple[Any, Any]
"""An old value and a new one."""


def repeated(current: Any, edits: Sequence[Edit], field: str = "") -> Any:
    """Apply a gesture's edits to `current`, ignoring whatever the game wrote between them.

    `field` names one of the object's own fields, since rotations and tags are merged by their own rules.
    """
    special: dict[str, Callable[[Any, Any, Any], Any]] = {"rotation": _with_turn, "tags": _with_tags}
    apply = special.get(field, _with_change)
    start = by_hand = edits[0][0]
    for old, new in edits:
        by_hand = apply(by_hand, old, new)
    return apply(current, start, by_hand)


def _with_change(current: Any, old: Any, new: Any) -> Any:
    if old == new:
        return current
    if current == old:
        return new
    if is_same_layout(current, old, new):
        return current.with_changes(old, new)
    if all(isinstance(each, dict) for each in (current, old, new)):
        kept = {key: item for key, item in current.items() if key in new or key not in old}
        changed = {key: item for key, item in new.items() if key not in old or item != old[key]}
        return FrozenDict(
            kept | {key: _with_change(kept.get(key), old.get(key), item) for key, item in changed.items()}
        )
    if not all(type(each) is tuple for each in (current, old, new)):
        return new
    if len(old) == len(new) and old[len(current) :] == new[len(current) :]:
        return (*map(_with_change, current, old, new), *current[len(new) :])
    if new[: len(old)] == old:
        return current + new[len(old) :]
    at = next((index for index, item in enumerate(new) if index >= len(old) or item != old[index]), len(new))
    if old[:at] + old[at + 1 :] == new:
        gone = current.index(old[at]) if old[at] in current else len(current)
        return current[:gone] + current[gone + 1 :]
    return new


def _with_tags(current: tuple[str, ...], old: tuple[str, ...], new: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted(set(current) - (set(old) - set(new)) | (set(new) - set(old))))


def _with_turn(current: Rotation, old: Rotation, new: Rotation) -> Rotation:
    if current == old:
        return new
    now, before, after = (each if len(each) == 3 else euler_of(*each) for each in (current, old, new))
    same = [isclose(first, second, abs_tol=1e-9) for first, second in zip(before, after, strict=True)]
    if all(same) or not any(same):
        return current if all(same) else new
    return tuple(own if is_same else edited for own, edited, is_same in zip(now, after, same, strict=True))
