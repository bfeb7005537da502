"""Snapping a kit piece to a neighbour: against its side or on its top, with their edges or middles in line."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from greenroom.scene.columns import Floats
from greenroom.scene.objects import GameObject
from greenroom.spatial.bounds import transformed
from greenroom.spatial.index import SpatialIndex, Surface
from greenroom.spatial.rays import AXES

from .row_flags import labels_below, rows_of
from .transforming import rotation_about

PULL = 0.6
"""How near a fit must be to attract a piece, as a share of the piece's longer side."""


@dataclass(frozen=True, eq=False)
class Pose:
    position: Floats
    yaw: float
    neighbour: GameObject | None = None

    @property
    def matrix(self) -> Floats:
        return np.column_stack([rotation_about(AXES[1], self.yaw), self.position])


@dataclass(frozen=True, eq=False)
class Neighbour:
    object: GameObject
    yaw: float
    box: Floats
    """Around all of it, along the world's axes turned by `yaw`."""

    @classmethod
    def of(cls, obj: GameObject, shapes: SpatialIndex) -> "Neighbour | None":
        right = np.array(obj.world_matrix)[:3, 0]
        yaw = round(float(np.degrees(np.arctan2(-right[2], right[0]))), 6)
        pieces = shapes.pieces(labels_below(shapes.graph, rows_of([obj])) > 0)
        points = np.concatenate([np.zeros((0, 3)), *(shapes.vertices(pieces, at) for at in range(len(pieces.rows)))])
        points = points @ rotation_about(AXES[1], yaw)
        return cls(obj, yaw, np.array([points.min(axis=0), points.max(axis=0)])) if len(points) else None

    def fit(self, box: Floats, free: Pose, surface: Surface, *, is_hit: bool) -> tuple[float, Pose] | None:
        """The best fit for a piece with this local box, and how far it is from `free`. None if all are too far.

        `is_hit` says that the mouse is on this neighbour.
        """
        quarters, axes = round((free.yaw - self.yaw) / 90) * 90.0, rotation_about(AXES[1], self.yaw)
        own = transformed(box[None], Pose(np.zeros(3), quarters).matrix[None])[0]
        (low, high), normal = self.box, surface.normal @ axes
        flush = np.array([low - own[0], (low + high - own[0] - own[1]) / 2, high - own[1]])
        beside = np.array([low - own[1], high - own[0]])
        base, wanted, size = flush[0, 1], free.position @ axes, own[1] - own[0]
        pull = PULL * float(size[::2].max())
        sides = {
            (axis, side): [(beside[side, 0], base, z) for z in flush[:, 2]]
            if axis == 0
            else [(x, base, beside[side, 2]) for x in flush[:, 0]]
            for axis, side in product((0, 2), (0, 1))
        }
        if is_hit and normal[1] > 0.7:
            if abs(surface.point[1] - high[1]) > 0.1 * (high[1] - low[1]) + 1e-4:
                return None
            fits = [(x, beside[1, 1], z) for x, z in product(flush[:, 0], flush[:, 2])]
        elif is_hit and normal[1] > -0.7:
            axis = 0 if abs(normal[0]) > abs(normal[2]) else 2
            fits, pull = sides[axis, int(normal[axis] > 0)], max(pull, 0.5 * float(np.hypot(*size[::2])))
        elif abs(wanted[1] - base) <= max(size[1] / 2, pull):
            fits = [each for side in sides.values() for each in side]
            if ((beside[0] < wanted) & (wanted < beside[1]))[::2].all():
                # Left free, the piece would cut into this neighbour.
                pull = max(pull, float(np.hypot(*size[::2])))
        else:
            return None
        gaps = np.hypot(*(np.array(fits) - wanted)[:, ::2].T)
        pose = Pose(axes @ fits[int(gaps.argmin())], (self.yaw + quarters + 180) % 360 - 180, self.object)
        return (float(gaps.min()), pose) if gaps.min() <= pull else None
