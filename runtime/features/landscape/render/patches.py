"""Level of detail: a quadtree of patches, each drawn with the same number of cells whatever its size.

Arrays are indexed [z, x] from the landscape's corner. At level L a patch's cells are 2**L points wide.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.scene.columns import Floats

PATCH = 16
"""Cells along a patch's side. Must match landscape.vert."""
Area = tuple[slice, slice]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Chosen:
    """A set of patches that tiles the ground. Adjacent patches are at most one level apart."""

    records: NDArray[np.int32]
    """(N, 4): the x and z of the first point, the level, and a bit for each coarser neighbour: -X, +X, -Z, +Z."""
    middles: Floats
    halves: Floats
    """With `middles`, the (N, 3) bounding boxes: X and Z in points from the corner, Y in metres."""


class PatchTree:
    def __init__(self, resolution: int) -> None:
        self.heights = np.zeros((resolution, resolution), np.float32)
        across = (resolution - 1) // PATCH
        self._levels = [np.zeros((3, across >> level, across >> level)) for level in range(across.bit_length())]
        """For each level and patch: the minimum height, the maximum height, and the error against full detail."""

    def measure(self, area: Area) -> None:
        """Update the patches' height ranges and errors after an area of `heights` has changed."""
        for level, known in enumerate(self._levels):
            width = PATCH << level
            rows, columns = (
                slice(max(each.start - 1, 0) // width, min((each.stop - 1) // width + 1, known.shape[1]))
                for each in area
            )
            step = 1 << max(level - 1, 0)
            points = self.heights[
                rows.start * width : rows.stop * width + 1 : step,
                columns.start * width : columns.stop * width + 1 : step,
            ]
            if not level:
                known[:2, rows, columns] = _by_patch(np.minimum, points, PATCH), _by_patch(np.maximum, points, PATCH)
                continue
            below = self._levels[level - 1][:, rows.start * 2 : rows.stop * 2, columns.start * 2 : columns.stop * 2]
            lows, highs, errors = below.reshape(3, below.shape[1] // 2, 2, -1, 2)
            strayed = _by_patch(np.maximum, _lost_by_halving(points), 2 * PATCH)
            known[:, rows, columns] = lows.min(axis=(1, 3)), highs.max(axis=(1, 3)), errors.max(axis=(1, 3)) + strayed

    def choose(self, eye: Floats | None, scale: Floats, tolerance: float, slack: float = 0.0) -> Chosen:
        """The coarsest patches whose error is at most `tolerance` times their distance (`tolerance` with no eye).

        `scale` is the world size in metres of one point along X, one metre of height, and one point along Z.
        The choice holds for any eye within `slack` metres of this one along each axis.
        """
        split: list[Mask] = [np.zeros(self._levels[0].shape[1:], np.bool_)]
        for level, (lows, highs, errors) in enumerate(self._levels[1:], 1):
            allowed: Any = tolerance
            if eye is not None:
                width = PATCH << level
                middles = (np.arange(len(lows)) + 0.5) * width
                x, z = (
                    np.maximum((np.abs(middles - eye[axis]) - width / 2) * scale[axis] - slack, 0) for axis in (0, 2)
                )
                y = np.maximum(np.maximum(lows - eye[1], eye[1] - highs) * scale[1] - slack, 0)
                allowed = tolerance * np.sqrt(x * x + y * y + (z * z)[:, None])
            # Cells that are narrower than the tolerance are fine enough, however rough the ground.
            wanted = np.minimum(errors * scale[1], max(scale[0], scale[2]) * (1 << level)) > allowed
            split.append(wanted | _needed_by(split[-1]) if level > 1 else wanted)
        return self._leaves(split)

    def _leaves(self, split: list[Mask]) -> Chosen:
        records, ranges, exists = [], [], np.ones((1, 1), np.bool_)
        for level in reversed(range(len(split))):
            # If a neighbour does not exist at this level, a coarser patch is there, so that edge is a seam.
            absent, seams = (~exists).view(np.uint8), np.zeros(exists.shape, np.uint8)
            seams[:, 1:] = absent[:, :-1]
            seams[:, :-1] |= absent[:, 1:] * 2
            seams[1:] |= absent[:-1] * 4
            seams[:-1] |= absent[1:] * 8
            leaves, width = np.flatnonzero(exists & ~split[level]), PATCH << level
            rows, columns = np.divmod(leaves, len(exists))
            records.append(np.array([columns * width, rows * width, np.full(len(rows), level), seams.take(leaves)]))
            ranges.append(self._levels[level][:2].reshape(2, -1).take(leaves, axis=1))
            if level:
                exists = (exists & split[level]).repeat(2, axis=0).repeat(2, axis=1)
        found, (lows, highs) = np.concatenate(records, axis=1).T, np.concatenate(ranges, axis=1)
        half = (PATCH << found[:, 2]) / 2
        middles = np.column_stack([found[:, 0] + half, (lows + highs) / 2, found[:, 1] + half])
        return Chosen(found.astype(np.int32, "C"), middles, np.column_stack([half, (highs - lows) / 2, half]))


def _by_patch(pick: np.ufunc, points: NDArray[Any], cells: int) -> NDArray[Any]:
    """The minimum or maximum of each patch's points. Neighbouring patches share their edge points."""
    for _ in range(2):
        points = pick(pick.reduce(points[:-1].reshape(-1, cells, points.shape[1]), axis=1), points[cells::cells]).T
    return points


def _lost_by_halving(points: NDArray[Any]) -> NDArray[Any]:
    """The height error at each point if only every second point were kept."""
    kept, lost = points[::2, ::2], np.zeros_like(points)
    lost[::2, 1::2] = points[::2, 1::2] - (kept[:, :-1] + kept[:, 1:]) / 2
    lost[1::2, ::2] = points[1::2, ::2] - (kept[:-1] + kept[1:]) / 2
    lost[1::2, 1::2] = points[1::2, 1::2] - (kept[:-1, :-1] + kept[1:, 1:]) / 2
    return np.asarray(np.abs(lost))


def _needed_by(split: Mask) -> Mask:
    """The parents that must be split: a patch can be split only if it and its four neighbours exist."""
    near = split.copy()
    near[1:] |= split[:-1]
    near[:-1] |= split[1:]
    near[:, 1:] |= split[:, :-1]
    near[:, :-1] |= split[:, 1:]
    return np.asarray(near[::2, ::2] | near[1::2, ::2] | near[::2, 1::2] | near[1::2, 1::2])
