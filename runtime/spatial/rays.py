"""Rays against planes, lines and boxes, in float64."""

from dataclasses import dataclass

import numpy as np

from greenroom.scene.columns import Floats

AXES: Floats = np.eye(3)
_PARALLEL = 1e-9


def unit(vectors: Floats) -> Floats:
    """Normalise along the last axis. A zero vector stays zero."""
    lengths = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
    result: Floats = vectors / np.where(lengths > 0, lengths, 1.0)
    return result


def cross(a: Floats, b: Floats) -> Floats:
    """The cross product of two single vectors, for which `np.cross` takes twenty times as long."""
    (ax, ay, az), (bx, by, bz) = a.tolist(), b.tolist()
    return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])


def across(direction: Floats) -> tuple[Floats, Floats]:
    """Two unit vectors that make a right-handed frame with `direction` as the third."""
    first = unit(cross(AXES[np.argmin(np.abs(direction))], direction))
    return first, unit(cross(direction, first))


@dataclass(frozen=True, eq=False)
class Ray:
    """A ray. Distances along it are in multiples of `direction`."""

    origin: Floats
    direction: Floats

    def at(self, distance: float) -> Floats:
        return self.origin + self.direction * distance

    def on_plane(self, point: Floats, normal: Floats) -> Floats | None:
        slope = float(self.direction @ normal)
        distance = float((point - self.origin) @ normal) / slope if abs(slope) > _PARALLEL else -1.0
        return self.at(distance) if distance >= 0 else None

    def along_line(self, point: Floats, direction: Floats) -> float | None:
        """The parameter t at which the line `point + t * direction` is nearest to the ray, or None."""
        normal = cross(cross(direction, self.direction), direction)
        met = self.on_plane(point, unit(normal))
        return None if met is None else float((met - point) @ direction / (direction @ direction))

    def into(self, matrix: Floats) -> "Ray | None":
        """The ray in the local space of a (3, 4) world matrix, or None if the matrix is singular."""
        try:
            inverse = np.linalg.inv(matrix[:, :3])
        except np.linalg.LinAlgError:
            return None
        return Ray(inverse @ (self.origin - matrix[:, 3]), inverse @ self.direction)

    def enters(self, boxes: Floats) -> Floats:
        """The distance to each of (N, 2, 3) boxes: 0 from inside, inf for a miss."""
        first, last = np.zeros(len(boxes)), np.full(len(boxes), np.inf)
        for axis, (start, step) in enumerate(zip(self.origin.tolist(), self.direction.tolist(), strict=True)):
            margin, step = _PARALLEL * (1 + abs(start)), step if abs(step) > 1e-200 else 1e-200
            low, high = (boxes[:, 0, axis] - (start + margin)) / step, (boxes[:, 1, axis] - (start - margin)) / step
            first, last = np.maximum(first, low if step > 0 else high), np.minimum(last, high if step > 0 else low)
        return np.where(first <= last, first, np.inf)
