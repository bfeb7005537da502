"""The ground that splines follow: a scene's Landscapes, as they are at one moment."""

from typing import NamedTuple

import numpy as np

from greenroom.features.landscape.heightfield import Block, Heightfield
from greenroom.features.landscape.landscape import Landscape
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.graph import Graph
from greenroom.scene.grid import CHUNK

_BATCH = 2048
"""Points are looked up in runs, so that a long diagonal does not read the whole of a large grid."""


class _Patch(NamedTuple):
    heightfield: Heightfield
    world: Floats

    def cells(self, places: Floats) -> Floats:
        """World (x, z) pairs in the grid's coordinates."""
        local = (places - self.world[::2, 3]) @ np.linalg.inv(self.world[::2, 0:3:2]).T
        return np.asarray(local / self.heightfield.spacing)

    def heights(self, places: Floats) -> Floats:
        """World heights on the collision triangles, or NaN outside."""
        half, cells, found = self.heightfield.half, self.cells(places), np.full(len(places), np.nan)
        inside = np.flatnonzero(np.abs(cells).max(axis=1) <= half + 1e-9)
        for run in np.split(inside, range(_BATCH, len(inside), _BATCH)) if len(inside) else ():
            corners = np.floor(cells[run]).clip(-half, half - 1).astype(np.intp)
            (x, z), (width, depth) = corners.min(axis=0).tolist(), (np.ptp(corners, axis=0) + 2).tolist()
            grid, (columns, rows) = self.heightfield.heights(Block(x, z, width, depth)), (corners - (x, z)).T
            along_x, along_z = (cells[run] - corners).T
            first, last = grid[rows, columns], grid[rows + 1, columns + 1]
            between = np.where(along_x > along_z, grid[rows, columns + 1], grid[rows + 1, columns])
            more, less = np.maximum(along_x, along_z), np.minimum(along_x, along_z)
            found[run] = first + (between - first) * more + (last - between) * less
        local = cells * self.heightfield.spacing
        return np.asarray(found * self.world[1, 1] + local @ self.world[1, 0:3:2] + self.world[1, 3])

    @property
    def layout(self) -> object:
        return self.world.tobytes(), self.heightfield.resolution, self.heightfield.spacing


class Ground:
    def __init__(self, graph: Graph) -> None:
        shown = [each for each in graph.tables.of(Landscape) if each.enabled and each.object.active_in_hierarchy]
        patches = [_Patch(state_of(each).heightfield.frozen(), state_of(each).world_matrix) for each in shown]
        self.patches = [
            each
            for each in patches
            if np.abs(each.world[::2, 1]).max() < 1e-9 and np.linalg.det(each.world[::2, 0:3:2])
        ]
        self.has_tilted = len(self.patches) < len(patches)

    def dropped(self, points: Floats, world: Floats) -> Floats:
        """Move (N, 3) points of an object's space straight up or down onto the highest ground, if there is any."""
        placed, heights = points @ world[:, :3].T + world[:, 3], np.full(len(points), np.nan)
        for patch in self.patches:
            heights = np.fmax(heights, patch.heights(placed[:, ::2]))
        return np.asarray(points + np.outer(np.nan_to_num(heights - placed[:, 1]), np.linalg.pinv(world[:, :3])[:, 1]))

    def differs(self, former: "Ground", box: Floats) -> bool:
        """Whether the ground may have changed under a (2, 3) box of the world."""
        if [each.layout for each in self.patches] != [each.layout for each in former.patches]:
            return True
        corners = np.array([(x, z) for x in box[:, 0] for z in box[:, 2]])
        for patch, was in zip(self.patches, former.patches, strict=True):
            if chunks := list(was.heightfield.grid.changed_chunks(patch.heightfield.grid)):
                cells, starts = patch.cells(corners), np.array(chunks) * CHUNK
                if ((starts - 1 <= cells.max(axis=0)) & (starts + CHUNK >= cells.min(axis=0))).all(axis=1).any():
                    return True
        return False
