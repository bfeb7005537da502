"""What each pixel shows, as include/output.glsl packs it: the object's id, the depth and the normal."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray


class Surface:
    """Each array is unpacked when first read, top row first."""

    def __init__(self, packed: NDArray[np.uint32]) -> None:
        self._packed = packed

    @cached_property
    def ids(self) -> NDArray[np.int64]:
        return self._packed.view(np.int64)[::-1, :, 0].copy()

    @cached_property
    def depth(self) -> NDArray[np.float32]:
        return self._packed.view(np.float32)[::-1, :, 2].copy()

    @cached_property
    def normals(self) -> NDArray[np.float32]:
        # The upper half of an octahedron lies flat, and the lower half is folded out over the corners.
        flat = self._packed.view(np.int16)[::-1, :, 6:].astype(np.float32) / 32767
        z = 1 - np.abs(flat).sum(axis=2, keepdims=True)
        normals: NDArray[np.float32] = np.concatenate([flat - np.copysign(np.maximum(-z, 0), flat), z], axis=2)
        normals *= (self.ids != 0)[..., None] / np.linalg.norm(normals, axis=2, keepdims=True)
        return normals
