"""The smallest components that offer pieces to collide with."""

import numpy as np

import greenroom as gr
from greenroom.components.surface import Surface


def cells(low, high, axes):
    """The whole-number corners of the unit cells that a box reaches into."""
    spans = [np.arange(np.floor(low[axis]), np.floor(high[axis]) + 1) for axis in axes]
    return np.stack(np.meshgrid(*spans), axis=-1).reshape(-1, 2)


class Hills(Surface, gr.Component):
    """Ground of 2,048 by 2,048 cells, two triangles each, that counts how many it gave."""

    height: float = 0.0
    given = 0

    def level(self, x, z):
        return self.height * np.sin(x / 4) * np.cos(z / 5)

    def _bounds(self):
        return np.array([(-1024, -self.height, -1024), (1024, self.height, 1024)], float)

    def _span(self):
        return 16.0

    def _pieces(self, low, high):
        halves = np.array([[(0, 0), (0, 1), (1, 0)], [(1, 1), (1, 0), (0, 1)]])
        x, z = np.moveaxis(cells(low, high, (0, 2))[:, None, None] + halves, -1, 0)
        self.given += len(x) * 2
        return np.stack([x, self.level(x, z), z], axis=-1).reshape(-1, 3, 3)


class Tiles(Surface, gr.Component):
    """One polygon in each filled cell of a 2D grid."""

    _flat = True
    filled = frozenset()
    outline = ((0, 0), (1, 0), (1, 1), (0, 1))

    def fill(self, filled):
        self.filled = frozenset(filled)
        self._reshaped()
        return self

    def _bounds(self):
        return np.array([(-500, -500, 0), (500, 500, 0)], float) if self.filled else None

    def _span(self):
        return 16.0

    def _pieces(self, low, high):
        found = [cell for cell in cells(low, high, (0, 1)).tolist() if tuple(cell) in self.filled]
        return np.reshape(found, (-1, 1, 2)) + np.array(self.outline, float)
