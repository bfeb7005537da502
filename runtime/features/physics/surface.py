"""The base of colliders that supply convex pieces on demand, such as a tile map or a heightfield."""

from collections.abc import Hashable, Iterator
from math import ceil
from typing import Any, ClassVar

import numpy as np

from greenroom.scene.columns import Floats
from greenroom.scene.component_state import C
from greenroom.spatial.bvh import Indices

from .collider import Collider, ColliderState

Batch = tuple[Floats, Indices | int, bool]
"""Pieces; the index of the box that they are for, which for triangles may be one each; and whether they are one-way."""


class SurfaceState(ColliderState[C]):
    def collision_bounds(self) -> Floats | None:
        """The minimum and maximum corner, (2, 3), or None while there is nothing to collide with."""
        raise NotImplementedError

    def span(self) -> float:
        """The widest region that `pieces` is asked for. Choose one that is cheap to generate, such as 32 cells."""
        raise NotImplementedError

    def pieces(self, low: Floats, high: Floats) -> Floats:
        """The pieces that reach into a box, which lies within the bounds."""
        raise NotImplementedError

    def pieces_for_bodies(self, low: Floats, high: Floats) -> Iterator[tuple[Floats, bool]]:
        """Batches of the pieces that stop Bodies in a box, each with whether it is one-way."""
        yield self.pieces(low, high), False

    def pieces_for_each(self, lows: Floats, highs: Floats) -> Iterator[Batch] | None:
        """`pieces_for_bodies` for many boxes, where that is quicker. Each gets the same pieces in the same order."""
        return None

    def region_key(self, low: Floats, high: Floats) -> Hashable | None:
        """A key that boxes share only if `pieces_for_bodies` gives them the same. It lets physics cache the pieces."""
        return None

    def pieces_along(self, start: Floats, end: Floats) -> Iterator[tuple[float, Floats]]:
        """Batches of the pieces on a line within the bounds, each with the part of the line covered so far."""
        stretches = max(ceil(np.abs(end - start).max() / self.span()), 1)
        for stretch in range(stretches):
            ends = start + np.outer([stretch, stretch + 1], (end - start) / stretches)
            yield (stretch + 1) / stretches, self.pieces(ends.min(axis=0), ends.max(axis=0))


class Surface(Collider, abstract=True):
    """Declare one as `class Landscape(Surface, Component)`; the state of a 2D one sets `is_2d`.

    Everything here is in the object's own space, and points always have three numbers. Pieces are triangles,
    (N, 3, 3), or in 2D convex polygons with their corners in order, (N, corners, 2). Without a `region_key` they
    are asked for afresh each time. Giving more of them than were asked for does no harm.
    """

    __slots__ = ()
    __greenroom__: ClassVar[SurfaceState[Any]]
