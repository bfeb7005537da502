"""Edits of a spline's list of points. Each takes stored points and returns new ones."""

import numpy as np

from greenroom.features.splines.curve import Curve, handles_of
from greenroom.features.splines.points import Point, Points, joined, position_of, tangents_of
from greenroom.scene.columns import Floats
from greenroom.scene.values import ZERO
from greenroom.spatial.rays import unit

CORNER = (ZERO, ZERO)


def point_at(position: Floats, tangents: tuple[object, ...] = ()) -> Point:
    return joined(_rounded(position), tuple(_rounded(np.array(each)) for each in tangents))


def _rounded(vector: Floats) -> list[float]:
    return list((vector.round(6) + 0.0).tolist())


def replaced(points: Points, index: int, *new: Point) -> Points:
    return (*points[:index], *new, *points[index + 1 :])


def moved(points: Points, index: int, position: Floats) -> Points:
    return replaced(points, index, joined(_rounded(position), tangents_of(points[index])))


def with_tangents(points: Points, index: int, tangents: tuple[object, ...]) -> Points:
    return replaced(points, index, joined(position_of(points[index]), tangents))


def with_handle(points: Points, closed: bool, index: int, side: int, handle: Floats, *, alone: bool) -> Points:
    """Set the tangent in (side 0) or out (1). The other stays in line with it, if it was and this is not `alone`."""
    tangents = [each[index] for each in handles_of(points, closed)[1:]]
    other = tangents[1 - side]
    if not alone and unit(tangents[side]) @ unit(other) < -0.9999 and handle.any():
        other = -unit(handle) * np.linalg.norm(other)
    return with_tangents(points, index, tuple(map(_rounded, (other, handle) if side else (handle, other))))


def split(points: Points, closed: bool, parameter: float) -> Points:
    """Insert a point on the curve. Between points with tangents of their own, the shape stays exactly as it is."""
    curve = Curve.through(points, closed)
    index = min(int(parameter), len(curve.controls) - 1)
    after, t = (index + 1) % len(points), parameter - index
    one, other = tangents_of(points[index]), tangents_of(points[after])
    # De Casteljau's algorithm.
    levels = [curve.controls[index]]
    while len(levels[-1]) > 1:
        levels.append(levels[-1][:-1] * (1 - t) + levels[-1][1:] * t)
    position, tangents = levels[3][0], tuple[object, ...]()
    if one and other and one[1] == other[0] == ZERO:
        tangents = CORNER
    elif one and other:
        tangents = tuple(levels[2] - position)
        points = with_tangents(points, index, (one[0], _rounded(np.multiply(one[1], t))))
        points = with_tangents(points, after, (_rounded(np.multiply(other[0], 1 - t)), other[1]))
    return replaced(points, index, points[index], point_at(position, tangents))
