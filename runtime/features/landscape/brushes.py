"""Terrain brushes. Each dab reads and writes only the points near the brush."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from greenroom.scene.columns import Floats
from greenroom.scene.grid import Grid

from .heightfield import FULL, Block, Heightfield, all_layers, as_steps

Brush = Literal["raise", "lower", "smooth", "flatten", "noise"]
_OCTAVES = 3
_SMOOTHED_SHARE = 8
"""The smoothing window is the brush's width divided by this, so that a large brush has a large effect."""


@dataclass(frozen=True)
class Touch:
    block: Block
    cover: Floats
    """The falloff at each point of the block: 1 at the centre, down to 0 at the rim."""
    across: Floats
    """(2, 2): converts grid steps along X and Z to world metres in the landscape's plane."""

    @classmethod
    def at(cls, heightfield: Heightfield, world: Floats, middle: Floats, radius: float, hardness: float) -> "Touch":
        """A dab centred on `middle`, in local space. The brush is round in world space, whatever the scale."""
        across = np.linalg.qr(world[:, 0:3:2] * heightfield.spacing).R
        centre, reach = middle[::2] / heightfield.spacing, radius * np.linalg.norm(np.linalg.inv(across), axis=1)
        (low_x, low_z), (high_x, high_z) = centre - reach, centre + reach
        block = Block.between(low_x, low_z, high_x, high_z, heightfield.half)
        xs, zs = block.xs - centre[0], block.zs - centre[1]
        away = np.hypot(xs * across[0, 0] + zs * across[0, 1], zs * across[1, 1]) / radius
        return cls(block, _eased(np.clip((1 - away) / max(1 - hardness, 1e-9), 0, 1)), across)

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

    def painted(self, weights: Grid, layer: int, share: float) -> Grid:
        taken = (self.cover * share)[..., None]
        # Round down under a strong dab, or the last trace of another layer could never be painted out.
        kept = np.floor(all_layers(self.block.read(weights)) * (1 - taken) + 0.5 - np.minimum(taken * 8, 0.5))
        kept[..., layer] += FULL - kept.sum(axis=2)
        return self._written(weights, kept[..., 1:].clip(0, FULL))

    def _written(self, grid: Grid, cells: NDArray[Any]) -> Grid:
        return grid.written(self.block.x, self.block.z, cells)


def _eased(share: Floats) -> Floats:
    return share * share * (3 - 2 * share)


def noise(xs: Floats, zs: Floats, seed: int, octaves: int = _OCTAVES) -> Floats:
    """Fractal value noise between -1 and 1, with features about 1 apart. It is the same on every machine."""
    total: Any = 0.0
    for octave in range(octaves):
        x, z = xs * 2**octave + 0.37 * octave, zs * 2**octave + 0.61 * octave
        column, row = np.floor(x), np.floor(z)
        (a, b), (c, d) = ([_hashed(column + i, row + j, seed * 31 + octave) for i in (0, 1)] for j in (0, 1))
        along_x, along_z = _eased(x - column), _eased(z - row)
        total = total + ((a + (b - a) * along_x) * (1 - along_z) + (c + (d - c) * along_x) * along_z) / 2**octave
    return np.asarray(total / (2 - 2 ** (1 - octaves)))


def _hashed(columns: Floats, rows: Floats, seed: int) -> Floats:
    x, z = ((each % (1 << 32)).astype(np.uint32) for each in (columns, rows))
    bits = x * np.uint32(0x9E3779B1) ^ (z + np.uint32(seed * 0x632BE5AB % (1 << 32))) * np.uint32(0x85EBCA77)
    for factor in (0x2C1B3C6D, 0x297A2D39):
        bits = (bits ^ (bits >> 15)) * np.uint32(factor)
    return np.asarray(bits / (1 << 31) - 1)
