"""The hulls and polygons of a scene's colliders, packed so that kernels can read any of them."""

import numpy as np

from greenroom.core.arrays import with_room
from greenroom.scene.columns import Floats

from .convex import HULL
from .hulls import Hull

_SPARE = 1 << 18


class HullPool:
    """A shape whose kind is `HULL + n` has its hull at `numbers[n]`."""

    def __init__(self) -> None:
        self.numbers = np.zeros(0)
        self._kinds: dict[bytes, int] = {}
        self._used, self._limit = 0, _SPARE

    def kind_of(self, hull: Hull) -> int:
        return self._add(hull.packed)

    def _add(self, packed: bytes) -> int:
        if packed not in self._kinds:
            start, self._used = self._used, self._used + len(packed) // 8
            self.numbers = with_room(self.numbers, self._used)
            self.numbers[start : self._used], self._kinds[packed] = np.frombuffer(packed), HULL + start
        return self._kinds[packed]

    @property
    def is_full(self) -> bool:
        return self._used > self._limit

    def compact(self, *columns: Floats) -> None:
        """Drop the hulls that no kind in these columns names, and renumber the rest there."""
        former = {kind: packed for packed, kind in self._kinds.items()}
        self.numbers, self._kinds, self._used = np.zeros(0), {}, 0
        for column in columns:
            hulls = column >= HULL
            column[hulls] = [self._add(former[kind]) for kind in column[hulls].tolist()]
        self._limit = _SPARE + 2 * self._used
