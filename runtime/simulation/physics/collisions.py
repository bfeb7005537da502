"""The system that finds collisions in a step, and says at any time which colliders touch."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ...assets.mesh import Mesh
from ...components.collider import FAMILIES, Collider
from ...scene.columns import Floats
from ...scene.objects import GameObject
from ..system import Phase, System
from .contacts import Contacts
from .convex import KIND
from .crossings import Crossings
from .events import Events, Pair, Touch
from .space import Space

if TYPE_CHECKING:
    from ..loop import Simulation

_AT_THE_END = 2.0
"""The time of a touch that no sweep found: after all that one did."""


class Collisions(System):
    phase = Phase.COLLISIONS
    serves = (Collider, *FAMILIES)

    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation)
        self.space = Space(self.graph, simulation.assets)
        self._contacts, self._crossings = Contacts(self.space), Crossings(self.space)
        self._events = Events(simulation, self.space)

    def begin_step(self) -> None:
        self.space.refresh()
        self._crossings.begin_step()

    def update(self, dt: float) -> None:
        self._contacts.refresh()
        touches = self._touches() if self._events.follow_listeners() else []
        self._crossings.end_step()
        if touches or self._events.entered:
            self._events.send(touches)

    def send_exits(self) -> None:
        self._events.send_broken()

    def _touches(self) -> list[Touch]:
        contacts, events, ranks = self._contacts, self._events, self.space.ranks.data
        touches: dict[Pair, Touch] = {}
        if len(contacts.ones):
            heard = contacts.confirmed(events.heard(contacts.ones, contacts.others))
            rows = contacts.ones[heard].tolist(), contacts.others[heard].tolist(), contacts.results[heard].tolist()
            for one, other, (gap, _, *normal) in zip(*rows, strict=True):
                pair = events.pair(one, other)
                touches[pair] = _AT_THE_END, ranks[one], ranks[other], pair, max(0.0, -gap), normal
        for one, other, time, depth, normal in self._crossings.find(events.heard):
            pair = events.pair(one, other)
            # One that starts inside is only staying or leaving, if it has entered; and needs no sweep, if it stays.
            if time >= 0 or not (pair in events.entered or pair in touches):
                touches[pair] = time, ranks[one], ranks[other], pair, depth, normal
        return list(touches.values())

    def partners(self, collider: Collider) -> list[GameObject]:
        contacts, space = self._contacts, self.space
        contacts.refresh()
        if collider._slot < 0:
            return []
        proxy = space.proxy_of(collider)
        pairs = contacts.confirmed(((contacts.ones == proxy) | (contacts.others == proxy)).nonzero()[0])
        found = contacts.ones[pairs] + contacts.others[pairs] - proxy
        return space.objects_of(found[space.ranks[found].argsort()])

    def touching(self, family: type[Collider]) -> NDArray[np.bool_]:
        """For each slot of a family's table, whether its collider touches another now. No script runs."""
        contacts = self._contacts
        contacts.refresh()
        pairs = contacts.confirmed(np.arange(len(contacts.ones)))
        flags = np.zeros(len(self.space.colliders), np.bool_)
        flags[contacts.ones[pairs]] = flags[contacts.others[pairs]] = True
        return flags[self.space.proxies_of(family)]

    def world_shapes(self, family: type[Collider]) -> Floats:
        """For each slot, 13 numbers: centre, three half axes, radius. For a mesh, the box of its bounds."""
        self.space.refresh()
        return self.space.shapes[self.space.proxies_of(family), :KIND]

    def mesh_of(self, collider: Collider) -> Mesh | None:
        return self.space.meshes.mesh_of(collider)
