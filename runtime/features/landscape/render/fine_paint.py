"""Fine paint on the GPU: an atlas of the chunks that exist, and a table of where each one is in it."""

import numpy as np

from greenroom.core.errors import GraphicsError
from greenroom.render.graphics import Graphics, Resources
from greenroom.render.textures import blank_texture
from greenroom.scene.grid import CHUNK, Grid, Key

from ..heightfield import FINE, FINE_WEIGHTS

_IN_ROW = 64
"""Chunks in a row of the atlas, as in landscape.frag."""


class FinePaint:
    """It is one texture, because lighting leaves few texture units: the table's rows first, and then the atlas."""

    def __init__(self, graphics: Graphics, resolution: int) -> None:
        self._graphics, self._resources = graphics, Resources(graphics)
        self._first = -(resolution // 2 * FINE) // CHUNK
        self._side = 1 - 2 * self._first
        self._texture = self._resources.own(blank_texture(graphics.ctx, (1, 1), 4, "f1"))
        self._places: dict[Key, int] = {}
        self._free: list[int] = []
        self._room = 0
        self._grid = Grid(FINE_WEIGHTS)

    @property
    def table_side(self) -> int:
        """The table's width and height, or 0 while there is no fine paint."""
        return self._side if self._places else 0

    def follow(self, grid: Grid) -> None:
        if grid is self._grid:
            return
        if len(grid) > self._room:
            self._start_over(len(grid))
        shown = range(self._first, self._first + self._side)
        changed = [
            (key, grid.chunk(key)) for key in self._grid.changed_chunks(grid) if key[0] in shown and key[1] in shown
        ]
        # Removals come first, since the additions may need their places.
        for key, chunk in sorted(changed, key=lambda each: each[1] is not None):
            if chunk is None:
                self._free.append(self._places.pop(key))
                entry = 0, 0, 0, 0
            else:
                if key not in self._places:
                    self._places[key] = self._free.pop()
                row, column = divmod(self._places[key], _IN_ROW)
                self._texture.write(chunk.data, (column * CHUNK, self._side + row * CHUNK, CHUNK, CHUNK))
                entry = column, row, 0, 255
            self._texture.write(bytes(entry), (key[0] - self._first, key[1] - self._first, 1, 1))
        self._grid = grid

    def _start_over(self, chunks: int) -> None:
        rows = -(-min(2 * chunks, FINE_WEIGHTS.max_chunks) // _IN_ROW)
        size = _IN_ROW * CHUNK, self._side + rows * CHUNK
        if max(size) > self._graphics.largest_texture:
            raise GraphicsError("This graphics driver cannot draw so much fine paint on one Landscape.")
        self._resources.free(self._texture)
        self._texture = self._resources.own(blank_texture(self._graphics.ctx, size, 4, "f1"))
        self._texture.write(np.zeros(self._side**2 * 4, np.uint8), (0, 0, self._side, self._side))
        self._room, self._places, self._grid = rows * _IN_ROW, {}, Grid(FINE_WEIGHTS)
        self._free = list(reversed(range(self._room)))

    def use(self, unit: int) -> None:
        self._texture.use(unit)

    def release(self) -> None:
        self._resources.release()
