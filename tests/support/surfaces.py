"""The smallest components that offer pieces to collide with."""

import numpy as np

import greenroom as gr
from greenroom.features.physics.surface import Surface, SurfaceState
from greenroom.scene.component_state import state_of


def cells(low, high, axes):
    """The whole-number corners of the unit cells that a box reaches into."""
    spans = [np.arange(np.floor(low[axis]), np.floor(high[axis]) + 1) for axis in axes]
    return np.stack(np.meshgrid(*spans), axis=-1).reshape(-1, 2)


class HillsState(SurfaceState):
    def collision_bounds(self):
        return np.array([(-1024, -self.component.height, -1024), (1024, self.component.height, 1024)], float)

    def span(self):
        return 16.0

    def pieces(self, low, high):
        halves = np.array([[(0, 0), (0, 1), (1, 0)], [(1, 1), (1, 0), (0, 1)]])
        x, z = np.moveaxis(cells(low, high, (0, 2))[:, None, None] + halves, -1, 0)
        self.component.given += len(x) * 2
        return np.stack([x, self.component.level(x, z), z], axis=-1).reshape(-1, 3, 3)


class Hills(Surface, gr.Component):
    """Ground of 2,048 by 2,048 cells, two triangles each, that counts how many it gave."""

    __greenroom__: HillsState
    height: float = 0.0
    given = 0

    def level(self, x, z):
        return self.height * np.sin(x / 4) * np.cos(z / 5)


class TilesState(SurfaceState):
    is_2d = True

    def collision_bounds(self):
        return np.array([(-500, -500, 0), (500, 500, 0)], float) if self.component.filled else None

    def span(self):
        return 16.0

    def pieces(self, low, high):
        found = [cell for cell in cells(low, high, (0, 1)).tolist() if tuple(cell) in self.component.filled]
        return np.reshape(found, (-1, 1, 2)) + np.array(self.component.outline, float)


class Tiles(Surface, gr.Component):
    """One polygon in each filled cell of a 2D grid."""

    __greenroom__: TilesState
    filled = frozenset()
    outline = ((0, 0), (1, 0), (1, 1), (0, 1))

    def fill(self, filled):
        self.filled = frozenset(filled)
        state_of(self).note_changed()
        return self
