"""Named events, and the guard that stops a chain of them that would never end."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from greenroom.core.errors import InvalidValueError
from greenroom.scene.internal import row_of
from greenroom.scene.objects import GameObject
from greenroom.scene.tree import is_within

from .system import Phase

if TYPE_CHECKING:
    from .loop import Simulation

HOOK = "on_event"
LONGEST_CHAIN = 60
"""How many events and reactions may be under way at once, each set off by the one before."""
LARGEST_CHAIN = 200_000
"""How many may follow from one cause. A short chain that doubles at each link would otherwise hang the game."""


class Chain:
    """The events and reactions that are under way. Each link is worded only if the chain has to be stopped."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._links: list[object] = []
        self._count = 0
        self._stopped = ""

    def run(self, obj: GameObject, link: object, function: Callable[..., object], *arguments: Any) -> None:
        """Call a function as the next link. A chain that is too long unwinds, and is then reported on `obj`."""
        self._count += 1
        if not self._stopped and (len(self._links) >= LONGEST_CHAIN or self._count > LARGEST_CHAIN):
            self._stopped = _worded([*self._links, link])
        if self._stopped:
            return
        self._links.append(link)
        try:
            function(*arguments)
        finally:
            self._links.pop()
            stopped = self._stopped
            if not self._links:
                self._count, self._stopped = 0, ""
        if stopped and not self._links:
            self._simulation.scripts.call(obj, "", "An endless chain", _refuse, (stopped,))


def _refuse(message: str) -> None:
    raise InvalidValueError(message)


def _worded(links: list[object]) -> str:
    names = list(map(str, links))
    again = next((index for index, name in enumerate(names) if name in names[:index]), None)
    loop = [*names[:4], "..."] if again is None else names[names.index(names[again]) : again + 1]
    return f"It was stopped: {' -> '.join(loop)}. Give one of them a delay, a condition or 'once'."


def send_event(simulation: Simulation, name: str, sender: GameObject | None, to: GameObject | None) -> None:
    """Tell the systems and then the scripts, on every active object or on those at or below `to`."""
    simulation.chain.run(sender or simulation.graph.root, f"the event {name!r}", _deliver, simulation, name, sender, to)


def _deliver(simulation: Simulation, name: str, sender: GameObject | None, to: GameObject | None) -> None:
    # A script that was only just spawned hears it too. One that fails to load is reported by the next step.
    simulation.scripts.wake_all()
    objects = simulation.graph.objects
    hearers = sorted((objects[each] for each in simulation.scripts.listeners(HOOK) if each in objects), key=row_of)
    for system in list(simulation.active_systems(*Phase)):
        system.hear_event(name, sender, to)
    for obj in hearers:
        if obj.alive and obj.active_in_hierarchy and (to is None or is_within(obj, to)):
            simulation.scripts.send(obj, HOOK, name, sender)
