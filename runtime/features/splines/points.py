"""A spline's points: their field type, and the three-way merge of two edited lists."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import islice
from typing import Any

import numpy as np

from greenroom.core.errors import InvalidTypeError, InvalidValueError
from greenroom.scene.component_state import ComponentState
from greenroom.scene.converted import VectorLike
from greenroom.scene.field_types import FieldType, ListType, Range, VectorType
from greenroom.scene.values import ZERO, Vec3, shown

MOST_POINTS = 2_000
FARTHEST = 1e9
VECTOR = VectorType(3, Range(-FARTHEST, FARTHEST))
Point = tuple[Any, ...]
"""As stored: (x, y, z) with automatic tangents, or (position, tangent in, tangent out)."""
Points = tuple[Point, ...]


@dataclass(frozen=True, init=False)
class SplinePoint:
    """A point of a Spline, in its object's space. It never changes: assign a new one to `spline.points[index]`.

    The tangents are the offsets of its two Bézier handles. With neither, the curve is smooth there and follows the
    neighbours. With one, the other is its opposite.
    """

    position: tuple[float, float, float]
    tangent_in: tuple[float, float, float] | None
    tangent_out: tuple[float, float, float] | None

    def __init__(
        self, position: VectorLike, tangent_in: VectorLike | None = None, tangent_out: VectorLike | None = None
    ) -> None:
        before = None if tangent_in is None else VECTOR.check(tangent_in, "tangent_in")
        after = None if tangent_out is None else VECTOR.check(tangent_out, "tangent_out")
        object.__setattr__(self, "position", VECTOR.check(position, "position"))
        object.__setattr__(self, "tangent_in", before or _opposite(after))
        object.__setattr__(self, "tangent_out", after or _opposite(before))

    @staticmethod
    def corner(position: VectorLike) -> "SplinePoint":
        """A sharp point. The curve between two of them is straight."""
        return SplinePoint(position, ZERO, ZERO)


def _opposite(tangent: tuple[float, ...] | None) -> tuple[float, ...] | None:
    return tangent and tuple(0.0 - part for part in tangent)


def position_of(point: Point) -> Vec3:
    return point[0] if type(point[0]) is tuple else point


def tangents_of(point: Point) -> tuple[Vec3, ...]:
    """The tangents in and out, or () if they are automatic."""
    return point[1:] if type(point[0]) is tuple else ()


def joined(position: Any, tangents: tuple[Any, ...]) -> Point:
    return (tuple(position), *map(tuple, tangents)) if tangents else tuple(position)


class PointType(FieldType):
    blank = ZERO

    def check(self, value: Any, what: str) -> Point:
        if isinstance(value, SplinePoint):
            return joined(value.position, () if value.tangent_in is None else (value.tangent_in, value.tangent_out))
        if isinstance(value, (str, dict, set)) or not hasattr(value, "__len__") or len(value) != 3:
            raise InvalidTypeError(f"{what} takes 3 numbers or a SplinePoint, not {shown(value)}.")
        if isinstance(value[0], str) or not hasattr(value[0], "__len__"):
            return VECTOR.check(value, what)
        return tuple([VECTOR.check(part, what) for part in value])

    def present(self, stored: Any, owner: ComponentState[Any], field: str) -> SplinePoint:
        return SplinePoint(position_of(stored), *tangents_of(stored))


class PointsType(ListType):
    def __init__(self) -> None:
        super().__init__(PointType())

    def check(self, value: Any, what: str) -> Points:
        is_sequence = isinstance(value, (list, tuple)) or (isinstance(value, np.ndarray) and value.ndim)
        points = super().check(islice(value, MOST_POINTS + 1) if is_sequence else value, what)
        if len(points) > MOST_POINTS:
            raise InvalidValueError(f"{what} takes at most {MOST_POINTS:,} points.")
        return points

    def describe_change(self, old: Points, new: Points) -> str:
        kept, added = _edits(old, new)
        counts = {
            "changed": sum(now not in (None, was) for was, now in zip(old, kept, strict=True)),
            "added": sum(map(len, added)),
            "removed": kept.count(None),
        }
        return ", ".join(f"{count:,} point{'s' * (count > 1)} {verb}" for verb, count in counts.items() if count)

    def merged(self, base: Points, ours: Points, theirs: Points) -> tuple[Points, Points]:
        one, other = _edits(base, ours), _edits(base, theirs)
        both = _combined(base, one, other), _combined(base, other, one)
        return both if max(map(len, both)) <= MOST_POINTS else (ours, theirs)


_Edits = tuple[list[Point | None], list[Points]]
"""What became of each base point, or None if it was removed; and the points added before each, and after the last."""


def _edits(base: Points, side: Points) -> _Edits:
    kept: list[Point | None] = [None] * len(base)
    added: list[Points] = [()] * (len(base) + 1)
    places = [list(map(position_of, each)) for each in (base, side)]
    for _, start, stop, first, last in SequenceMatcher(None, places[0], places[1], autojunk=False).get_opcodes():
        sources = {new: old for old, new in _paired(places[0][start:stop], places[1][first:last])}
        gap = start
        for index, point in enumerate(side[first:last]):
            if index in sources:
                kept[start + sources[index]], gap = point, start + sources[index] + 1
            else:
                added[gap] += (point,)
    return kept, added


def _paired(old: list[Vec3], new: list[Vec3]) -> list[tuple[int, int]]:
    """Pair every point of the shorter list with one of the longer, in order, so that they moved least in total."""
    if len(old) > len(new):
        return [(b, a) for a, b in _paired(new, old)]
    if not old or len(old) == len(new):
        return [(index, index) for index in range(len(old))]
    width, longer = len(new) - len(old) + 1, np.array(new)
    costs = [np.zeros(width)]
    for index, point in enumerate(old):
        costs.append(np.minimum.accumulate(costs[-1]) + np.linalg.norm(longer[index : index + width] - point, axis=1))
    pairs, skipped = [], width - 1
    for index in reversed(range(len(old))):
        skipped = int(np.argmin(costs[index + 1][: skipped + 1]))
        pairs.append((index, index + skipped))
    return pairs


def _combined(base: Points, own: _Edits, other: _Edits) -> Points:
    """Both sides' edits. Where they clash, `own` wins."""
    result: list[Point] = []
    for index, was in enumerate(base):
        result += own[1][index] or other[1][index]
        mine, yours = own[0][index], other[0][index]
        if mine and yours:
            position = position_of(yours if position_of(mine) == position_of(was) else mine)
            result.append(joined(position, tangents_of(yours if tangents_of(mine) == tangents_of(was) else mine)))
        elif mine and mine != was:
            result.append(mine)
    return (*result, *(own[1][-1] or other[1][-1]))
