"""The system that finds collisions in a step, and says at any time which colliders touch."""

from __future__ import annotations

from itertools import compress
from math import isnan
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from greenroom.assets.mesh import Mesh
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.objects import GameObject
from greenroom.simulation.system import System
from greenroom.spatial.bvh import NO_INDICES, Indices

from .collider import Collider
from .contact_points import Side
from .contacts import Contacts
from .continuous import ContinuousCollision
from .convex import KIND
from .dynamics import Dynamics, Impact
from .events import Events, Pair, Touch
from .hulls import Hull
from .listeners import ContactListeners
from .space import Space

if TYPE_CHECKING:
    from greenroom.simulation.loop import Simulation

_AT_THE_END = 2.0
"""The sort time of a contact that no sweep found, which puts it after all swept contacts."""
_CROWD = 256
_NO_CONTACTS = NO_INDICES, NO_INDICES, np.zeros((0, 5))


class Collisions(System):
    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation)
        self.space = Space(self.graph, simulation.assets)
        self._contacts, self._continuous = Contacts(self.space), ContinuousCollision(self.space)
        self._contact_listeners = ContactListeners(simulation, self.space)
        self._events = Events(simulation, self.space, self._contact_listeners)
        self.dynamics: Dynamics | None = None

    def begin_step(self) -> None:
        self.space.refresh()
        self._continuous.begin_step()

    def update(self, dt: float) -> None:
        self._contact_listeners.refresh()
        self.space.refresh()
        heard = self._heard_contacts()
        touches = self._touches(heard) if self.space.listeners else {}
        self._continuous.end_step()
        self._events.send(touches)

    def send_exits(self) -> None:
        self._events.send_broken()

    def end_root(self) -> None:
        for component in self.graph.root.components:
            if isinstance(component, Collider):
                state_of(component).pose("enabled", False)

    def _heard_contacts(self) -> tuple[Indices, Indices, Floats]:
        """The contacts that have a listener and a changed side."""
        contacts, space, changed = self._contacts, self.space, self._events.changed
        # A solver finds its own contacts, so those that nobody hears can wait until something asks for them.
        if self.dynamics and not space.listeners:
            return _NO_CONTACTS
        is_crowd = self.dynamics and changed.count > _CROWD
        if is_crowd and len(listened := np.flatnonzero(space.listened)) < min(changed.count // 8, _CROWD):
            return contacts.around(listened, changed.flags)
        contacts.refresh()
        if not len(recent := contacts.take_recent(changed.flags)) or not space.listeners:
            return _NO_CONTACTS
        heard = contacts.confirmed(
            recent[self._contact_listeners.heard(contacts.ones[recent], contacts.others[recent])]
        )
        return contacts.ones[heard], contacts.others[heard], contacts.results[heard]

    def _touches(self, heard: tuple[Indices, Indices, Floats]) -> dict[Pair, Touch]:
        space, touches = self.space, {}
        for one, other, (gap, _, *normal) in zip(*(each.tolist() for each in heard), strict=True):
            touch = self._touch(one, other, _AT_THE_END, max(0.0, -gap), normal)
            touches[touch.pair] = touch
        for swept_hit in self._continuous.find(self._contact_listeners.heard):
            touch = self._touch(*swept_hit)
            # A pair that overlapped at the start needs no swept hit if it has already entered or still touches.
            if touch.time >= 0 or not (touch.pair in self._events.entered or touch.pair in touches):
                touches[touch.pair] = touch
                # The next step must look at the pair again, even if neither side moves.
                space.read_again(touch.pair[0] if space.fast[touch.proxies[0]] else touch.pair[2])
        return self._with_impacts(touches, self.dynamics) if self.dynamics else touches

    def _with_impacts(self, touches: dict[Pair, Touch], dynamics: Dynamics) -> dict[Pair, Touch]:
        """The solver may act a step after two shapes meet. Their enter waits for it, so that it has the impulse."""
        if new := [touch for pair, touch in touches.items() if pair not in self._events.entered]:
            solved = dynamics.solves(*np.array([touch.proxies for touch in new]).T)
            for touch in compress(new, solved):
                del touches[touch.pair]
        pushes: dict[Pair, float] = {}
        if touching := list(touches.values()):
            found = dynamics.pushes(*np.array([touch.proxies for touch in touching]).T)
            pushes = {touching[at].pair: impulse for at, impulse in found.items()}
        for (one, other), impact in dynamics.impacts(self._events.changed.flags).items():
            touch = self._touch(one, other, _AT_THE_END, 0.0, list(impact.normal))
            depth = touches.get(touch.pair, touch).depth
            touches[touch.pair] = touch._replace(depth=depth, impact=impact)
        for pair, impulse in pushes.items():
            x, y, z = (touch := touches[pair]).normal
            impact = touch.impact or Impact(touch.locate(), (x, y, z), 0.0)
            touches[pair] = touch._replace(impact=impact._replace(impulse=impact.impulse + impulse))
        return touches

    def _side(self, proxy: int, time: float) -> Side:
        space = self.space
        shape, hull = space.shapes[proxy].tolist(), space.hull_of.get(proxy)
        if 0 <= time < 1 and space.fast[proxy]:
            shape[:3] = (space.shapes[proxy, :3] * time + space.starts[proxy] * (1 - time)).tolist()
            shape[:3] = space.shapes[proxy, :3].tolist() if isnan(shape[0]) else shape[:3]
        return Side(tuple(shape), hull, not (space.pieced[proxy] or (hull and len(hull.pieces) > 1)))

    def _touch(self, one: int, other: int, time: float, depth: float, normal: list[float]) -> Touch:
        first, second, rank = self.space.colliders[one], self.space.colliders[other], self.space.ranks.item
        pair = first, state_of(first).object, second, state_of(second).object
        sides = self._side(one, time), self._side(other, time)
        return Touch(time, (rank(one), rank(other)), (one, other), pair, depth, normal, sides)

    def partners(self, collider: Collider) -> list[GameObject]:
        contacts, space = self._contacts, self.space
        contacts.refresh()
        if state_of(collider).slot < 0:
            return []
        proxy = space.proxy_of(collider)
        pairs = contacts.confirmed(((contacts.ones == proxy) | (contacts.others == proxy)).nonzero()[0])
        found = contacts.ones[pairs] + contacts.others[pairs] - proxy
        if self.dynamics:
            found = np.append(found, np.array(self.dynamics.pressing(proxy), np.int64))
        return space.objects_of(found[space.ranks[found].argsort()])

    def touching(self, family: type[Collider], *, with_effect: bool = False) -> NDArray[np.bool_]:
        """For each slot of a family's table, whether its collider touches another now. No script runs.

        `with_effect` counts only the contacts of a Body, a RigidBody, a trigger or a collider that a script hears.
        """
        contacts, space = self._contacts, self.space
        contacts.refresh()
        pairs = np.arange(len(contacts.ones))
        if with_effect:
            matters = space.listened | ~space.solid
            matters[[proxy for carried in space.carried.values() for proxy in carried]] = True
            pairs = pairs[matters[contacts.ones] | matters[contacts.others]]
        pairs = contacts.confirmed(pairs)
        flags = np.zeros(len(self.space.colliders), np.bool_)
        flags[contacts.ones[pairs]] = flags[contacts.others[pairs]] = True
        return flags[self.space.proxies_of(family)]

    def world_shapes(self, family: type[Collider]) -> Floats:
        """Each slot's world shape as 13 numbers: centre, three half axes, radius. A mesh or a hull gives its box."""
        self.space.refresh()
        return self.space.shapes[self.space.proxies_of(family), :KIND]

    def hull_of(self, collider: Collider) -> Hull | None:
        """The hull of a convex, cylinder or polygon collider, as it was last refreshed."""
        return self.space.hull_of.get(self.space.proxy_of(collider))

    def mesh_of(self, collider: Collider) -> Mesh | None:
        """The triangles of a mesh collider, as they were last refreshed."""
        return self.space.mesh_of(self.space.proxy_of(collider))
