"""Axis-aligned boxes, each as its least and greatest corner, (2, 3)."""

from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.scene.columns import Floats

_CORNERS = np.array(list(product((0, 1), repeat=3)))
CUBE = _CORNERS * 2.0 - 1
"""The (8, 3) corners of the box from -1 to 1."""


def corners(boxes: Floats) -> Floats:
    """The eight corners of each box: (..., 2, 3) to (..., 8, 3)."""
    return boxes[..., _CORNERS, (0, 1, 2)]


def around(boxes: Floats) -> Floats:
    """One box around (N, 2, 3) boxes."""
    return np.array([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)])


def transformed(boxes: Floats, matrices: Floats) -> Floats:
    """The boxes around (N, 2, 3) boxes that (N, 3, 4) matrices have moved."""
    centres = np.einsum("nij,nj->ni", matrices[:, :, :3], (boxes[:, 0] + boxes[:, 1]) / 2) + matrices[:, :, 3]
    reach = np.einsum("nij,nj->ni", np.abs(matrices[:, :, :3]), (boxes[:, 1] - boxes[:, 0]) / 2)
    return np.stack([centres - reach, centres + reach], axis=1)


def merged(boxes: Floats, groups: NDArray[Any], count: int) -> Floats:
    """The union of the boxes in each group. An empty group's box runs from inf to -inf."""
    result = np.empty((2, boxes.shape[2], count))
    result[0], result[1] = np.inf, -np.inf
    for axis in range(boxes.shape[2]):
        np.minimum.at(result[0, axis], groups, boxes[:, 0, axis])
        np.maximum.at(result[1, axis], groups, boxes[:, 1, axis])
    return result.transpose(2, 0, 1).copy()
