"""Random choices of tiles that depend on the cell alone, so that they repeat and two branches agree on them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.scene.columns import Floats

from .lattice import Rectangle


def noise(x: Any, y: Any, seed: int = 0) -> Floats:
    """A number from 0 up to 1 for each cell, by SplitMix64's finaliser."""
    mixed = ((np.asarray(x, np.int64) << 32) + y).astype(np.uint64) + np.uint64((seed + 1) * 0x9E3779B97F4A7C15 % 2**64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ mixed >> np.uint64(shift)) * np.uint64(factor)
    return np.asarray((mixed >> np.uint64(11)) / 2.0**53)


def drawn(weights: Floats, chance: Floats) -> NDArray[np.intp]:
    """The index that each chance picks. If every weight is 0, all are equally likely."""
    ends = np.cumsum(weights / weights.max() if weights.any() else np.ones(len(weights)))
    return np.searchsorted(ends / ends[-1], chance, "right")


def scattered(area: Rectangle, tiles: NDArray[np.uint32], weights: Floats, seed: int) -> NDArray[np.uint32]:
    x, y, width, height = area
    return tiles[drawn(weights, noise(np.arange(x, x + width), np.arange(y, y + height)[:, None], seed))]
