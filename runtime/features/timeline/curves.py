"""A track's value at any time."""

from bisect import bisect_right
from collections.abc import Sequence
from operator import itemgetter
from typing import Any

from greenroom.features.animation.playheads import SLACK
from greenroom.scene.field_types import ColorType, FieldType, NumberType, VectorType
from greenroom.scene.keyed_tracks import StoredKey

from .easing import BEZIER, EASES, eased

Shape = tuple[int, float, float, float, float]
"""The arguments of `eased` for the stretch after a key: its code and handles."""
_time = itemgetter(0)


def key_before(keys: Sequence[StoredKey], time: float) -> int:
    """The index of the last key that `time` has reached, or -1."""
    return bisect_right(keys, time + SLACK, key=_time) - 1


def shape_after(keys: Sequence[StoredKey], index: int, part: int | None) -> Shape:
    """The easing from a key to the next, for a number or for one part of a vector."""
    ease = keys[index][2]
    if not isinstance(ease, str):
        return BEZIER, ease[0], ease[1], ease[2], ease[3]
    if ease != "smooth" or index + 1 == len(keys):
        return EASES.index(ease), 0.0, 0.0, 0.0, 1.0
    if not (slope := _slope(keys, index, part)):
        return EASES.index(ease), 0.0, 0.0, 0.0, 1.0
    leaving, arriving = _tangent(keys, index, part) / slope, _tangent(keys, index + 1, part) / slope
    return EASES.index(ease), 0.0, leaving / 3, 0.0, 1 - arriving / 3


def _slope(keys: Sequence[StoredKey], index: int, part: int | None) -> float:
    (start, a, _), (end, b, _) = keys[index], keys[index + 1]
    return float((b - a if part is None else b[part] - a[part]) / (end - start))


def _tangent(keys: Sequence[StoredKey], index: int, part: int | None) -> float:
    """The Catmull-Rom tangent at a key, limited as in Fritsch and Carlson's method so that nothing overshoots."""
    if not 0 < index < len(keys) - 1:
        return 0.0
    before, after = _slope(keys, index - 1, part), _slope(keys, index, part)
    if before * after <= 0:
        return 0.0
    early, late = keys[index][0] - keys[index - 1][0], keys[index + 1][0] - keys[index][0]
    tangent = (before * early + after * late) / (early + late)
    return float(min(tangent, 3 * before, 3 * after, key=abs))


def value_at(keys: Sequence[StoredKey], kind: FieldType, time: float) -> Any:
    """The stored value at `time`. Before the first key and after the last, it is that key's."""
    index = max(key_before(keys, time), 0)
    start, value, ease = keys[index]
    if index + 1 == len(keys) or time <= start or not interpolates(kind):
        return value
    end, following, _ = keys[index + 1]
    if value == following:
        return value
    share = (time - start) / (end - start)
    if ease == "linear":
        return kind.interpolate(value, following, share)
    if ease != "smooth" or isinstance(kind, NumberType):
        return kind.interpolate(value, following, _covered(keys, index, None, share))
    if not isinstance(kind, (VectorType, ColorType)):
        return kind.interpolate(value, following, share * share * (3 - 2 * share))
    shares = [_covered(keys, index, part, share) for part in range(len(value))]
    return tuple([kind.interpolate(value, following, each)[part] for part, each in enumerate(shares)])


def _covered(keys: Sequence[StoredKey], index: int, part: int | None, share: float) -> float:
    code, *handles = shape_after(keys, index, part)
    return eased(code, share, *handles)


def interpolates(kind: FieldType) -> bool:
    """Whether the type has values between two keys. Other values switch at each key, whatever its ease."""
    return type(kind).interpolate is not FieldType.interpolate
