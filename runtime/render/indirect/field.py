"""Solved light, in the form that include/indirect.glsl reads and that the cache holds."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from greenroom.scene.columns import Floats

if TYPE_CHECKING:
    from .layout import Layout

ATLAS_WIDTH = 2048
"""Must match include/indirect.glsl."""


@dataclass(frozen=True, eq=False)
class Field:
    frame: Floats
    """As in `octree`; then what the atlas's light is multiplied by, and the row at which its depth maps start."""
    table: NDArray[np.int32]
    """(N, 4). A node is its first child or corner, whether it is a leaf, and its fallback probe.
    A corner is its probe's offset, as floats, and its probe."""
    atlas: NDArray[np.float16]
    """(rows, ATLAS_WIDTH, 4): each probe's light, and then the depth maps, four to a tile."""


def packed(layout: Layout, light: NDArray[np.float32], fallbacks: NDArray[np.int64]) -> Field:
    nodes, leaves = layout.nodes, layout.leaves
    table = np.zeros((len(nodes) + len(leaves) * 8, 4), np.int32)
    table[: len(nodes), 0], table[: len(nodes), 2] = nodes[:, 0], fallbacks
    table[leaves, 0], table[leaves, 1] = len(nodes) + np.arange(len(leaves)) * 8, 1
    corners, offsets = layout.corners[leaves].ravel(), np.vstack([layout.offsets, np.zeros(3)]).astype(np.float32)
    table[len(nodes) :, :3], table[len(nodes) :, 3] = offsets.view(np.int32)[corners], corners
    scale, side = max(float(light[:, :3].max(initial=0)), 1e-20) / 30_000, round(light.shape[2] ** 0.5)
    lights = _tiled((light / np.array((scale, scale, scale, 1), np.float32)[:, None]).reshape(-1, 4, side, side))
    depths = np.pad(layout.depths, ((0, -len(layout) % 4), (0, 0), (0, 0)))
    atlas = np.concatenate([lights, _tiled(depths.reshape(-1, 4, *depths.shape[1:]))])
    return Field(np.array([*layout.frame, scale, len(lights)]), table, atlas)


def _tiled(tiles: NDArray[Any]) -> NDArray[np.float16]:
    """(N, 4, side, side) as rows of the atlas."""
    side = tiles.shape[2]
    across = ATLAS_WIDTH // side
    rows = len(tiles) // across + 1
    full = np.zeros((rows * across, 4, side, side), np.float16)
    full[: len(tiles)] = tiles
    picture = full.reshape(rows, across, 4, side, side).transpose(0, 3, 1, 4, 2).reshape(rows * side, -1, 4)
    return np.pad(picture, ((0, 0), (0, ATLAS_WIDTH - across * side), (0, 0)))
