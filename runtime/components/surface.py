"""The base of a component that is collided with piece by piece, such as a tile map or a height field."""

from collections.abc import Iterator
from math import ceil

import numpy as np

from ..scene.columns import Floats
from .collider import Collider


class Surface(Collider, abstract=True):
    """Declare one as `class Landscape(Surface, Component)`; a 2D one sets `_flat = True`.

    Everything here is in the object's own space, and points always have three numbers. Pieces are triangles,
    (N, 3, 3), or in 2D convex polygons with their corners in order, (N, corners, 2). They are asked for afresh
    each time, and giving more of them than were asked for does no harm.
    """

    __slots__ = ()

    def _bounds(self) -> Floats | None:
        """The least and the greatest corner, (2, 3), or None while there is nothing to collide with."""
        raise NotImplementedError

    def _span(self) -> float:
        """The width of a region whose pieces are quick to give, such as 32 cells. None wider is asked for."""
        raise NotImplementedError

    def _pieces(self, low: Floats, high: Floats) -> Floats:
        """The pieces that reach into a box, which lies within the bounds."""
        raise NotImplementedError

    def _pieces_along(self, start: Floats, end: Floats) -> Iterator[tuple[float, Floats]]:
        """Batches of the pieces on a line within the bounds, each with the part of the line covered so far."""
        stretches = max(ceil(np.abs(end - start).max() / self._span()), 1)
        for stretch in range(stretches):
            ends = start + np.outer([stretch, stretch + 1], (end - start) / stretches)
            yield (stretch + 1) / stretches, self._pieces(ends.min(axis=0), ends.max(axis=0))

    def _reshaped(self) -> None:
        """Say that the pieces or the bounds have changed. Assigning a field says so by itself."""
        if self._slot >= 0:
            self.object._graph.tables.of(self._family).note_changed(self._slot)
