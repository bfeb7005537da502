"""Terrain brushes. Each dab reads and writes only the points near the brush."""

from dataclasses import dataclass
from functools import cached_property
from math import cos, radians, sin
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from greenroom.scene.columns import Floats
from greenroom.scene.grid import Grid

from .heightfield import Block, Heightfield, as_steps
from .noise import noise
from .shapes import Shape, is_round, strength

Brush = Literal["raise", "lower", "smooth", "flatten", "noise"]
_SMOOTHED_SHARE = 8
"""The smoothing window is the brush's width divided by this, so that a large brush has a large effect."""


def plane_of(heightfield: Heightfield, world: Floats) -> Floats:
    """(2, 2): converts grid steps along X and Z to world metres in the landscape's plane."""
    across = np.linalg.qr(world[:, 0:3:2] * heightfield.spacing).R
    return np.asarray(across * np.sign(across.diagonal())[:, None])


def turned(angle: float) -> Floats:
    """(2, 2): converts X and Z to the axes of a brush that is turned anticlockwise, as seen from above."""
    return np.array([(cos(radians(angle)), -sin(radians(angle))), (sin(radians(angle)), cos(radians(angle)))])


@dataclass(frozen=True)
class Touch:
    block: Block
    across: Floats
    """See `plane_of`."""
    centre: Floats
    to_brush: Floats
    """(2, 2): converts grid steps from `centre` to the brush's own square, from -1 to 1."""
    shape: Shape
    hardness: float

    @classmethod
    def at(
        cls,
        heightfield: Heightfield,
        world: Floats,
        middle: Floats,
        radius: float,
        hardness: float,
        shape: Shape,
        angle: float,
    ) -> "Touch":
        """A dab centred on `middle`, in local space. The brush keeps its shape in world space, whatever the scale."""
        across, centre = plane_of(heightfield, world), middle[::2] / heightfield.spacing
        to_brush = turned(angle) @ across / radius
        reach = np.linalg.norm(np.linalg.inv(to_brush), 2 if is_round(shape) else 1, axis=1)
        (low_x, low_z), (high_x, high_z) = centre - reach, centre + reach
        return cls(
            Block.between(low_x, low_z, high_x, high_z, heightfield.half), across, centre, to_brush, shape, hardness
        )

    def cover_of(self, block: Block, detail: int) -> Floats:
        """The brush's strength, from 0 to 1, on a block that has `detail` points to one step of the grid."""
        xs, zs = block.xs / detail - self.centre[0], block.zs / detail - self.centre[1]
        right, down = (xs * a + zs * b for a, b in self.to_brush.tolist())
        return strength(self.shape, right, down, self.hardness, float(np.abs(self.to_brush).max()) / detail)

    @cached_property
    def cover(self) -> Floats:
        return self.cover_of(self.block, 1)

    def raised(self, heightfield: Heightfield, metres: float | Floats) -> Grid:
        return self._written(heightfield.grid, as_steps(heightfield.heights(self.block) + metres * self.cover))

    def flattened(self, heightfield: Heightfield, level: float | Floats, share: float) -> Grid:
        return self.raised(heightfield, (level - heightfield.heights(self.block)) * share)

    def smoothed(self, heightfield: Heightfield, share: float) -> Grid:
        reach = max(max(self.cover.shape) // (2 * _SMOOTHED_SHARE), 1)
        around = self.block.grown(reach, heightfield.half)
        # Pad by odd reflection, so that smoothing preserves a constant slope at the landscape's edge.
        heights = np.pad(heightfield.heights(around), reach, "reflect", reflect_type="odd")
        for _ in range(2):
            sums = np.pad(heights.cumsum(axis=0), ((1, 0), (0, 0)))
            heights = (sums[2 * reach + 1 :] - sums[: -2 * reach - 1]).T / (2 * reach + 1)
        return self.flattened(heightfield, heights[self.block.within(around)], share)

    def roughened(self, heightfield: Heightfield, metres: float, size: float, seed: int) -> Grid:
        """Add noise. It is a function of grid position, so overlapping dabs build up the same bumps."""
        x_step, z_step = np.linalg.norm(self.across, axis=0) / size
        return self.raised(heightfield, metres * noise(self.block.xs * x_step, self.block.zs * z_step, seed))

    def _written(self, grid: Grid, cells: NDArray[Any]) -> Grid:
        return grid.written(self.block.x, self.block.z, cells)
