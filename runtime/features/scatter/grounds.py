"""Landscapes, as the copies that stand on them see them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from greenroom.features.landscape.heightfield import STEPS_A_METRE
from greenroom.features.landscape.landscape import Landscape
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.grid import CHUNK, Grid
from greenroom.spatial.rays import unit

from .turns import moved


class Ground(NamedTuple):
    """A Landscape as it is at one moment, in some space."""

    heights: Grid
    half: int
    matrix: Floats
    """(4, 4), from grid points and metres of height to that space."""

    @classmethod
    def of(cls, landscape: Landscape, from_world: Floats) -> "Ground | None":
        spacing = landscape.spacing
        matrix = from_world @ np.array(landscape.object.world_matrix) * (spacing, 1, spacing, 1)
        is_usable = 1e-200 < abs(np.linalg.det(matrix)) < 1e200
        return cls(state_of(landscape).stored("heights"), landscape.resolution // 2, matrix) if is_usable else None

    @property
    def up(self) -> Floats:
        return unit(self.matrix[:3, 1])

    @property
    def inverse(self) -> Floats:
        return np.asarray(np.linalg.inv(self.matrix))

    def lies_like(self, other: "Ground") -> bool:
        """Moving a parent of both the ground and the Scatter changes the matrix by rounding alone."""
        return self.half == other.half and bool(np.abs(self.matrix - other.matrix).max() < 1e-9)

    def under(self, points: Floats) -> tuple[NDArray[np.intp], Floats, Floats]:
        """Which points are over or under it, and the spot and the normal of its collision triangles at each."""
        inverse = self.inverse
        places = moved(inverse, points)[:, ::2]
        # The slack is for copies that were rounded to just beyond the edge.
        which = np.flatnonzero((np.abs(places) <= self.half + 1e-3).all(axis=1))
        if not len(which):
            return which, points[:0], points[:0]
        cells = np.floor(places := places[which]).clip(-self.half, self.half - 1).astype(np.intp)
        (x, z), (width, depth) = cells.min(axis=0).tolist(), (np.ptp(cells, axis=0) + 2).tolist()
        steps, (columns, rows), (u, v) = self.heights.read(x, z, width, depth), (cells - (x, z)).T, (places - cells).T
        first, last = steps[rows, columns] / STEPS_A_METRE, steps[rows + 1, columns + 1] / STEPS_A_METRE
        between = steps[rows + (u <= v), columns + (u > v)] / STEPS_A_METRE
        along_x, along_z = np.where(u > v, (between - first, last - between), (last - between, between - first))
        spots = np.insert(places, 1, first + along_x * u + along_z * v, axis=1)
        normals = np.stack([-along_x, np.ones(len(which)), -along_z], axis=1) @ inverse[:3, :3]
        return which, moved(self.matrix, spots), unit(normals)

    def sculpted_since(self, former: "Ground") -> Iterator[tuple[int, int, int, int]]:
        """Rectangles of grid points, as the least x and z and then the greatest, in which the surface has changed."""
        for key in self.heights.changed_chunks(former.heights):
            differs = self.heights.cells_of(key) != former.heights.cells_of(key)
            xs, zs = (np.flatnonzero(differs.any(axis=axis)) + key[axis] * CHUNK for axis in (0, 1))
            yield int(xs[0]) - 1, int(zs[0]) - 1, int(xs[-1]) + 1, int(zs[-1]) + 1


def draped(grounds: list[Ground], points: Floats) -> tuple[Floats, Floats, Floats]:
    """Move each point to the nearest ground over or under it. Returns the spots, and the grounds' normals and ups.

    A point with no ground stays, and both of its directions are zero.
    """
    spots, (normals, ups), gaps = points.copy(), np.zeros((2, *points.shape)), np.full(len(points), np.inf)
    for ground in grounds:
        which, found, facing = ground.under(points)
        gap = np.abs((found - points[which]) @ ground.up)
        which = which[nearer := gap < gaps[which]]
        spots[which], normals[which], ups[which], gaps[which] = found[nearer], facing[nearer], ground.up, gap[nearer]
    return spots, normals, ups
