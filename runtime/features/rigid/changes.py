"""Which colliders have really changed.

The engine reports what may have moved, and that depends on when queries ran. A run must not, so values are compared.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.features.physics.collider import Collider
from greenroom.features.physics.convex import HULL, IS_2D, KIND
from greenroom.features.physics.space import Space
from greenroom.scene.tables import Watcher
from greenroom.spatial.bvh import NO_INDICES, Indices


class ColliderChanges:
    def __init__(self, space: Space) -> None:
        self._space = space
        self._reported = space.follow()
        self._reported.grow(len(space.colliders))
        self._reported.add(np.arange(len(space.colliders)))
        self._watchers: dict[type, Watcher[Any]] = {}
        self._shapes = np.zeros((0, IS_2D))
        self.carriers: Indices = NO_INDICES
        """Each proxy's carrier when it was last taken."""
        self.movers: Indices = NO_INDICES
        """The slot of the RigidBody that moves each proxy, or -1."""

    def _make_room(self) -> None:
        if more := len(self._space.colliders) - len(self.movers):
            self._shapes = np.pad(self._shapes, ((0, more), (0, 0)), constant_values=np.nan)
            self.carriers = np.pad(self.carriers, (0, more))
            self.movers = np.pad(self.movers, (0, more), constant_values=-1)

    def _differ(self, proxies: Indices) -> NDArray[np.bool_]:
        return np.asarray((self._space.shapes[proxies, :IS_2D] != self._shapes[proxies]).any(axis=1))

    def take(self) -> tuple[Indices, set[int], list[int]]:
        """The changed proxies by rank, those of them that were edited, and the carriers that they had or have."""
        space = self._space
        self._make_room()
        if not self._reported.count:
            return NO_INDICES, set(), []
        edited: set[int] = set()
        for family in space.graph.tables.families():
            if issubclass(family, Collider) and len(proxies := space.proxies_of(family)):
                watcher = self._watchers.get(family) or self._watchers.setdefault(family, space.graph.watch(family))
                edited.update(proxies[watcher.changed()].tolist())
        proxies = self._reported.take()
        # A mesh or a hull can change within the same box.
        suspect = space.pieced[proxies] | (space.shapes[proxies, KIND] >= HULL) | self._differ(proxies)
        suspect |= space.carriers[proxies] != self.carriers[proxies]
        proxies = np.union1d(proxies[suspect], list(edited)).astype(np.int64) if edited else proxies[suspect]
        carriers = np.union1d(self.carriers[proxies], space.carriers[proxies]).tolist()
        self._shapes[proxies], self.carriers[proxies] = space.shapes[proxies, :IS_2D], space.carriers[proxies]
        return proxies[space.ranks[proxies].argsort()], edited, carriers

    def skip_solved(self) -> None:
        """Accept the moves that the solver has just made."""
        self._space.refresh()
        proxies = self._reported.take()
        is_solved = self.movers[proxies] >= 0
        solved, others = proxies[is_solved], proxies[~is_solved]
        self._shapes[solved] = self._space.shapes.take(solved, axis=0)[:, :IS_2D]
        self._reported.add(others[self._differ(others)])
