"""Whose scripts hear of a collider's contacts."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...scene.objects import GameObject
from .space import Space, carrier_of
from .tree import Indices

if TYPE_CHECKING:
    from ..loop import Simulation

HOOKS = ENTER, STAY, EXIT = "on_collision_enter", "on_collision_stay", "on_collision_exit"


class Hearing:
    def __init__(self, simulation: Simulation, space: Space) -> None:
        self._simulation, self._space = simulation, space
        self._by_hook: dict[str, set[int]] = {hook: set() for hook in HOOKS}

    def refresh(self) -> None:
        """A new listener has yet to hear of the contacts below it, so those count as changed."""
        for hook, known in self._by_hook.items():
            if (now := self._simulation.listeners(hook)) == known:
                continue
            for identity in now - known:
                if obj := self._space.graph.objects.get(identity):
                    self._space.read_again_below(obj)
            self._by_hook[hook] = now.copy()
            self._space.listeners = set().union(*self._by_hook.values())

    def hearers(self, obj: GameObject) -> list[GameObject]:
        """From a collider's object up to its Body or, with none, its Actor. The root hears only its own."""
        listeners = self._space.listeners
        hearers = [obj] if obj._id in listeners else []
        above = obj._parent
        if above is None or above._parent is None:
            return hearers
        top = carrier_of(obj) or (obj if obj._is_actor else obj._actor)
        while obj is not top and above is not None and above._parent is not None:
            if above._id in listeners:
                hearers.append(above)
            obj, above = above, above._parent
        return hearers

    def heard(self, ones: Indices, others: Indices) -> Indices:
        """The places of the pairs that may have a hearer."""
        listened = self._space.listened
        return (listened.take(ones) | listened.take(others)).nonzero()[0]
