"""Orders triangles in small patches, so that a GPU shades each vertex about once and not for each of its triangles."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.core.kernel import kernel

_PATCH = 24
"""Vertices. A GPU reuses those within a batch of about 32."""


def in_patches(indices: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """The same triangles in another order."""
    corners = np.unique(indices, return_inverse=True)[1].astype(np.int64)
    starts, order = np.append(0, np.bincount(corners).cumsum()), np.zeros(len(indices) // 3, np.int64)
    around = np.argsort(corners, kind="stable") // 3
    _grow_patches.compiled()(
        corners, starts, starts.copy(), around, np.zeros(len(order), np.bool_), np.zeros_like(starts), order
    )
    return indices.reshape(-1, 3)[order].ravel()


@kernel("void(i8[::1], i8[::1], i8[::1], i8[::1], b1[::1], i8[::1], i8[::1])")
def _grow_patches(corners: Any, starts: Any, firsts: Any, around: Any, taken: Any, patches: Any, order: Any) -> None:
    """Take the triangles around each vertex of those already taken, until the patch is full. Then go on from its rim.

    The triangles at vertex `v` are `around[starts[v]:starts[v + 1]]`, and those before `firsts[v]` are taken.
    `patches` is the last patch that used each vertex.
    """
    count = seed = cursor = size = 0
    patch = 1
    while count < len(order):
        if cursor == count * 3:
            while taken[seed]:
                seed += 1
            vertex = corners[seed * 3]
        else:
            vertex = corners[order[cursor // 3] * 3 + cursor % 3]
            cursor += 1
        for triangle in around[firsts[vertex] : starts[vertex + 1]]:
            if not taken[triangle]:
                taken[triangle], order[count] = True, triangle
                count += 1
                for corner in corners[triangle * 3 : triangle * 3 + 3]:
                    size += patches[corner] != patch
                    patches[corner] = patch
        firsts[vertex] = starts[vertex + 1]
        if size >= _PATCH:
            patch, size, cursor = patch + 1, 0, count * 3 - 3
