"""Contact listeners: which objects' scripts receive a collider's events."""

from __future__ import annotations

from typing import TYPE_CHECKING

from greenroom.scene.internal import is_actor
from greenroom.scene.objects import GameObject
from greenroom.spatial.bvh import Indices

from .carriers import carrier_of
from .space import Space

if TYPE_CHECKING:
    from greenroom.simulation.loop import Simulation

HOOKS = ENTER, STAY, EXIT = "on_collision_enter", "on_collision_stay", "on_collision_exit"


class ContactListeners:
    def __init__(self, simulation: Simulation, space: Space) -> None:
        self._simulation, self._space = simulation, space
        self._by_hook: dict[str, set[int]] = {hook: set() for hook in HOOKS}
        self._version = -1

    def refresh(self) -> None:
        """Update the listeners. Colliders below a new one are marked changed, so it gets their current contacts."""
        former, self._version = self._version, self._simulation.listeners_version()
        if self._version == former:
            return
        for hook, known in self._by_hook.items():
            if (now := self._simulation.listeners(hook)) == known:
                continue
            for identity in now ^ known:
                if identity not in now:
                    known.remove(identity)
                    if not any(identity in each for each in self._by_hook.values()):
                        self._space.listeners.discard(identity)
                    continue
                known.add(identity)
                self._space.listeners.add(identity)
                if obj := self._space.graph.objects.get(identity):
                    self._space.read_again_below(obj)

    def receivers(self, obj: GameObject) -> list[GameObject]:
        """The listeners from a collider's object up to its Body, or else its Actor. The root hears only its own."""
        listeners = self._space.listeners
        receivers = [obj] if obj.id in listeners else []
        above = obj.parent
        if above is None or above.parent is None:
            return receivers
        top = carrier_of(obj) or (obj if is_actor(obj) else obj.actor)
        while obj is not top and above is not None and above.parent is not None:
            if above.id in listeners:
                receivers.append(above)
            obj, above = above, above.parent
        return receivers

    def heard(self, ones: Indices, others: Indices) -> Indices:
        """The indices of the pairs that may have a listener."""
        listened = self._space.listened
        return (listened.take(ones) | listened.take(others)).nonzero()[0]
