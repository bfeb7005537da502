"""Polygon triangulation. A polygon with n corners gives n - 2 triangles, and a concave one keeps its outline."""

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]

_MOST_CORNERS_TO_CLIP = 2000
"""Ear clipping is at least quadratic in the number of corners, so larger polygons become fans."""


def triangulated(points: NDArray[np.floating], sizes: Indices) -> Indices:
    """Triangulate polygons whose corners are concatenated in `points`. Returns (triangles, 3) indices into it."""
    starts, counts = np.cumsum(sizes) - sizes, np.maximum(sizes - 2, 0)
    firsts = np.cumsum(counts) - counts
    triangles = np.empty((counts.sum(), 3), np.int64)
    for size in np.unique(sizes[sizes > 2]).tolist():
        which = np.flatnonzero(sizes == size)
        second = np.arange(1, size - 1)
        local = np.tile(np.stack([second * 0, second, second + 1], axis=1), (len(which), 1, 1))
        if 3 < size <= _MOST_CORNERS_TO_CLIP:
            rings = points[starts[which, None] + np.arange(size)].astype(np.float64)
            rings -= rings[:, :1]
            blades = np.cross(rings[:, 1:-1], rings[:, 2:])
            normals = blades.sum(axis=1)
            # A fan is correct unless one of its triangles faces backwards. Use ear clipping for those polygons.
            for index in np.flatnonzero(((blades * normals[:, None]).sum(axis=2) < 0).any(axis=1)):
                local[index] = _ears(rings[index], normals[index])
        triangles[firsts[which, None] + np.arange(size - 2)] = local + starts[which, None, None]
    return triangles


def _ears(ring: NDArray[np.float64], normal: NDArray[np.float64]) -> list[tuple[int, int, int]]:
    axis = int(abs(normal).argmax())
    flat = ring[:, axis - 2] + 1j * ring[:, axis - 1] * np.sign(normal[axis])
    left, ears = list(range(len(ring))), []
    at = misses = 0
    crossed = False
    while len(left) > 2:
        at %= len(left)
        ear = left[at - 1], left[at], left[(at + 1) % len(left)]
        # A self-intersecting outline runs out of ears, so clip its remaining corners without testing.
        crossed = crossed or misses > len(left)
        if crossed or _is_ear(flat, *flat[list(ear)]):
            ears.append(ear)
            del left[at]
            # Step back: the ear's neighbours are the likeliest next ears, and in a spiral the only ones.
            at, misses = at - 1, 0
        else:
            at, misses = at + 1, misses + 1
    return ears


def _is_ear(points: NDArray[np.complex128], a: complex, b: complex, c: complex) -> bool:
    if ((b - a).conjugate() * (c - b)).imag < 0:
        return False
    inside = (points != a) & (points != b) & (points != c)
    for start, stop in ((a, b), (b, c), (c, a)):
        inside &= ((stop - start).conjugate() * (points - start)).imag >= 0
    return not inside.any()
