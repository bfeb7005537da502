"""Cross-sections along a curve: where each stands, and its right and up axes, mitred at corners."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from greenroom.scene.columns import Floats
from greenroom.spatial.rays import AXES, across, unit

from .curve import Curve, norms

Framing = Literal["upright", "level", "free"]
"""Up is always Y; up leans with the slope while right stays level; or the axes twist as little as they can."""
_SHARP = np.cos(np.radians(10))
_LONGEST_MITRE = 3.0
_FLAT = np.array([1.0, 0, 1])


@dataclass(frozen=True, eq=False)
class Stations:
    """A closed curve's last station is its first again."""

    points: Floats
    distances: Floats
    right: Floats
    up: Floats
    corners: NDArray[np.bool_]

    def rings(self, outline: Floats) -> Floats:
        """(stations, N, 3): (N, 2) offsets to the right and up, at every station."""
        return np.asarray(self.points[:, None] + outline @ np.stack([self.right, self.up], axis=1))

    def beside(self, aside: float) -> tuple[Floats, NDArray[np.bool_]]:
        """The line that far to the right, and its corners. The loop that it would make in a tight bend is cut off."""
        line, kept, reach = self.points + self.right * aside, np.ones(len(self.points), np.bool_), abs(aside)
        own, beside = (each[:, 0] + 1j * each[:, 2] for each in (self.points, line))
        # Only nearby stations count, so that a spline may cross itself.
        for shift in np.linspace(-4 * reach, 4 * reach, 40 if reach else 0).tolist():
            kept &= np.abs(beside - np.interp(self.distances + shift, self.distances, own)) > reach * 0.995
        kept[[0, -1]] = True
        return line[kept], (self.corners | ~np.roll(kept, -1))[kept]


def stations_on(curve: Curve, framing: Framing, reach: float, degrees: float = 5.0) -> Stations:
    """`reach` is how far the cross-section extends from the curve. The curve must have some length."""
    parameters = curve.flattened(degrees)
    distances = curve.distances(parameters)
    # Points that coincide make one station, which is reached as the first is and left as the last is.
    apart = np.diff(distances) > 1e-12 * curve.length
    first, last = np.append(True, apart), np.append(apart, True)
    arriving, leaving = curve.directions(parameters[first], arriving=True), curve.directions(parameters[last])
    arriving[0], leaving[-1] = (arriving[-1], leaving[0]) if curve.closed else (leaving[0], arriving[-1])
    parameters, distances = parameters[last], distances[last]
    if framing == "upright":
        arriving, leaving = unit(arriving * _FLAT), unit(leaving * _FLAT)
    cosines = np.where(arriving.any(axis=1) & leaving.any(axis=1), (arriving * leaving).sum(axis=1), 1)
    corners = (cosines < _SHARP) & np.isin(parameters, curve.knots)
    mitres = 1 / np.maximum(np.sqrt(np.maximum(1 + cosines, 0) / 2), 1 / _LONGEST_MITRE)

    # A station inside a corner's mitre would fold the inner side back over itself.
    kept = np.ones(len(parameters), np.bool_)
    for distance, mitre in zip(distances[corners].tolist(), mitres[corners].tolist(), strict=True):
        clearance = reach * max(mitre * mitre - 1, 0) ** 0.5 * 1.05
        kept[slice(*np.searchsorted(distances, (distance - clearance, distance + clearance)))] = False
    kept[corners] = kept[0] = kept[-1] = True

    arriving, leaving, mitres = arriving[kept], leaving[kept], mitres[kept, None]
    forward = unit(np.where(norms(arriving + leaving)[:, None] > 1e-9, arriving + leaving, leaving))
    right = _transported(forward, curve.closed) if framing == "free" else _level(forward)
    up = np.tile(AXES[1], (len(right), 1)) if framing == "upright" else np.cross(right, forward)
    bend = unit(leaving - arriving)
    right, up = (each + bend * (each * bend).sum(axis=1, keepdims=True) * (mitres - 1) for each in (right, up))
    return Stations(curve.points(parameters[kept]), distances[kept], right, up, corners[kept])


def _level(forward: Floats) -> Floats:
    """Horizontal right axes. Where the curve is vertical, the last one carries on."""
    right = np.cross(forward, AXES[1])
    if not (valid := norms(right) > 1e-6).any():
        return np.tile(AXES[0], (len(right), 1))
    return unit(right[np.maximum.accumulate(np.where(valid, np.arange(len(right)), valid.argmax()))])


def _transported(forward: Floats, closed: bool) -> Floats:
    """Right axes by parallel transport. On a closed curve, the twist that is left over is spread along it."""
    right, axis = np.empty_like(forward), _level(forward)[0]
    for index, way in enumerate(forward):
        # The smallest rotation that takes the last direction to this one.
        former = forward[max(index - 1, 0)]
        axis = axis - (former + way) * (axis @ way) / max(1 + former @ way, 1e-9)
        axis -= way * (axis @ way)
        right[index] = axis = axis / size if (size := (axis @ axis) ** 0.5) > 1e-6 else across(way)[0]
    if not closed:
        return right
    up = np.cross(right, forward)
    angles = np.linspace(0, np.arctan2(right[0] @ up[-1], right[0] @ right[-1]), len(right))[:, None]
    return np.asarray(right * np.cos(angles) + up * np.sin(angles))
