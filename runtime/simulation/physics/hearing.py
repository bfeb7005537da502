"""Whose scripts hear of a collider's contacts."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ...scene.objects import GameObject
from .space import Space, carrier_of
from .tree import Indices

if TYPE_CHECKING:
    from ..loop import Simulation

HOOKS = ENTER, STAY, EXIT = "on_collision_enter", "on_collision_stay", "on_collision_exit"
_FEW_PAIRS = 24


class Hearing:
    def __init__(self, simulation: Simulation, space: Space) -> None:
        self._simulation, self._space = simulation, space
        self._by_hook: dict[str, set[int]] = {hook: set() for hook in HOOKS}
        self.listeners: set[int] = set()
        """The ids of the objects that have any collision hook."""
        self._sorted: Indices | None = None

    def refresh(self) -> None:
        """A new listener has yet to hear of the contacts below it, so those count as changed."""
        for hook, known in self._by_hook.items():
            if (now := self._simulation.listeners(hook)) == known:
                continue
            for identity in now - known:
                if obj := self._space.graph.objects.get(identity):
                    self._space.read_again_below(obj)
            self._by_hook[hook] = now.copy()
            self.listeners, self._sorted = set().union(*self._by_hook.values()), None

    def hearers(self, obj: GameObject) -> list[GameObject]:
        """From a collider's object up to its Body or, with none, its Actor. The root hears only its own."""
        hearers = [obj] if obj._id in self.listeners else []
        above = obj._parent
        if above is None or above._parent is None:
            return hearers
        top = carrier_of(obj) or (obj if obj._is_actor else obj._actor)
        while obj is not top and above is not None and above._parent is not None:
            if above._id in self.listeners:
                hearers.append(above)
            obj, above = above, above._parent
        return hearers

    def heard(self, ones: Indices, others: Indices) -> Indices:
        """The places of the pairs that may have a hearer."""
        count, proxies = len(ones), np.concatenate([ones, others])
        if count <= _FEW_PAIRS:
            colliders = self._space.colliders
            found = np.array([bool(self.hearers(colliders[proxy]._object)) for proxy in proxies.tolist()], np.bool_)
        else:
            if self._sorted is None:
                self._sorted = np.array(sorted(self.listeners), np.int64)
            columns, rows = self._space.graph.transforms.columns, self._space.rows_of(proxies)
            found = np.zeros(count * 2, np.bool_)
            while rows.any():
                ids = columns.ids[rows]
                found |= self._sorted.take(self._sorted.searchsorted(ids), mode="clip") == ids
                rows = columns.parent[rows]
        return (found[:count] | found[count:]).nonzero()[0]
