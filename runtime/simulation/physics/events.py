"""Enter, stay and exit: who hears of a contact, in what order, and that each enter has one exit."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from pyglm import glm

from ...components.collider import Collider, Hit
from ...scene.objects import GameObject
from .space import Space, carrier_of
from .tree import Indices

if TYPE_CHECKING:
    from ..loop import Simulation

HOOKS = ENTER, STAY, EXIT = "on_collision_enter", "on_collision_stay", "on_collision_exit"

Pair = tuple[Collider, GameObject, Collider, GameObject]
"""With the objects, because a collider that is taken off forgets its own."""
Touch = tuple[float, int, int, Pair, float, list[float]]
"""When in the step it began, the two ranks, the pair, the depth and the normal. Events are sent in this order."""
Hearer = tuple[GameObject, bool]
"""An object with a script that listens, and whether it is on the pair's first side."""


class Events:
    def __init__(self, simulation: Simulation, space: Space) -> None:
        self._simulation, self._space = simulation, space
        self.entered: dict[Pair, tuple[list[float], list[Hearer]]] = {}
        """The pairs that are owed an exit, with their last normal and those who heard the enter."""
        self._listeners: set[int] = set()
        self._sorted: Indices | None = None

    def follow_listeners(self) -> bool:
        """Whether there are any."""
        enter, stay, leave = map(self._simulation.listeners, HOOKS)
        if (listeners := enter | stay | leave) != self._listeners:
            self._listeners, self._sorted = listeners, None
        return bool(listeners)

    def heard(self, ones: Indices, others: Indices) -> Indices:
        """The places of the pairs that have a listener on or above one of their sides."""
        if self._sorted is None:
            self._sorted = np.array(sorted(self._listeners), np.int64)
        columns, count = self._space.graph.transforms.columns, len(ones)
        rows = self._space.rows_of(np.concatenate([ones, others]))
        found = np.zeros(count * 2, np.bool_)
        while rows.any():
            ids = columns.ids[rows]
            found |= self._sorted.take(self._sorted.searchsorted(ids), mode="clip") == ids
            rows = columns.parent[rows]
        return (found[:count] | found[count:]).nonzero()[0]

    def pair(self, one: int, other: int) -> Pair:
        first, second = self._space.colliders[one], self._space.colliders[other]
        return first, first._object, second, second._object

    def send(self, touches: list[Touch]) -> None:
        """Exits first, so that whoever goes from one place to the next has left before arriving."""
        entered, touching = self.entered, {touch[3] for touch in touches}
        for pair in [pair for pair in entered if pair not in touching]:
            self._exit(pair)
        staying = self._simulation.listeners(STAY)
        for _, _, _, pair, depth, normal in sorted(touches):
            if not _holds(pair):
                continue
            hearers = self._hearers(pair[1], True) + self._hearers(pair[3], False)
            before = entered[pair][1] if pair in entered else []
            if not hearers and not before:
                continue
            entered[pair] = normal, before + [each for each in hearers if each not in before]
            for hearer in hearers:
                if hearer not in before:
                    self._tell(hearer, ENTER, pair, normal, depth)
                elif hearer[0]._id in staying and _holds(pair):
                    self._tell(hearer, STAY, pair, normal, depth)
        self.send_broken()

    def send_broken(self) -> None:
        """Send the exits of pairs with a side that has gone. A handler may break more."""
        while broken := [pair for pair in self.entered if not _holds(pair)]:
            for pair in broken:
                self._exit(pair)

    def _exit(self, pair: Pair) -> None:
        normal, hearers = self.entered.pop(pair)
        for hearer in hearers:
            if hearer[0]._row:
                self._tell(hearer, EXIT, pair, normal, 0.0)

    def _tell(self, hearer: Hearer, hook: str, pair: Pair, normal: list[float], depth: float) -> None:
        x, y, z = normal
        if hearer[1]:
            hit = Hit(pair[3], glm.dvec3(x, y, z), depth, pair[0], pair[2])
        else:
            hit = Hit(pair[1], glm.dvec3(0.0 - x, 0.0 - y, 0.0 - z), depth, pair[2], pair[0])
        self._simulation.send(hearer[0], hook, hit)

    def _hearers(self, obj: GameObject, first: bool) -> list[Hearer]:
        """From a collider's object up to its Body or, with none, its Actor. The root hears only its own."""
        hearers = [(obj, first)] if obj._id in self._listeners else []
        above = obj._parent
        if above is None or above._parent is None:
            return hearers
        top = carrier_of(obj) or (obj if obj._is_actor else obj._actor)
        while obj is not top and above is not None and above._parent is not None:
            if above._id in self._listeners:
                hearers.append((above, first))
            obj, above = above, above._parent
        return hearers


def _holds(pair: Pair) -> bool:
    one, first, other, second = pair
    live = first._graph.cells.live
    return bool(
        one._object is first
        and other._object is second
        and live[first._row]
        and live[second._row]
        and one._values.get("enabled", True)
        and other._values.get("enabled", True)
    )
