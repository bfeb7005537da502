"""Per-pixel object id, depth and normal, as include/output.glsl packs them."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray


class Surface:
    """The ids, depth and normals of a rectangle of pixels. Each array is top row first."""

    def __init__(self, ids: NDArray[np.int64], depth: NDArray[np.float32], packed_normals: NDArray[np.int16]) -> None:
        self.ids, self.depth, self._packed_normals = ids, depth, packed_normals

    @cached_property
    def runs(self) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
        """The id and the length of each run of equal ids, in reading order. There are far fewer runs than pixels."""
        ids = self.ids.ravel()
        starts = np.append(0, np.flatnonzero(ids[1:] != ids[:-1]) + 1)
        return ids[starts], np.diff(starts, append=len(ids))

    @cached_property
    def normals(self) -> NDArray[np.float32]:
        # Decode octahedral normals: the lower hemisphere is folded out over the corners of the square.
        flat = self._packed_normals.astype(np.float32) / 32767
        z = 1 - np.abs(flat).sum(axis=2, keepdims=True)
        normals: NDArray[np.float32] = np.concatenate([flat - np.copysign(np.maximum(-z, 0), flat), z], axis=2)
        normals *= (self.ids != 0)[..., None] / np.linalg.norm(normals, axis=2, keepdims=True)
        return normals
