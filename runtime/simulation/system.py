"""What gives a family of components its behaviour."""

from __future__ import annotations

import enum
from typing import TYPE_CHECKING, ClassVar

from ..scene.component import Component

if TYPE_CHECKING:
    from .loop import Simulation


class Phase(enum.IntEnum):
    """The order of systems in a step. `late_update` and settling come before COLLISIONS."""

    ACTIONS = enum.auto()
    ANIMATORS = enum.auto()
    BODIES = enum.auto()
    PARTICLES = enum.auto()
    COLLISIONS = enum.auto()


SYSTEMS: list[type[System]] = []
"""Defining a System anywhere in this package puts it here."""


class System:
    """A scene makes one when it first steps with a component that the system serves, or when that component asks."""

    phase: ClassVar[Phase]
    serves: ClassVar[tuple[type[Component], ...]]

    def __init_subclass__(cls) -> None:
        SYSTEMS.append(cls)
        SYSTEMS.sort(key=lambda each: (each.phase, each.__name__))

    def __init__(self, simulation: Simulation) -> None:
        self.simulation = simulation
        self.graph = simulation.graph

    def begin_step(self) -> None:
        """A step begins, and no script has run in it yet."""

    def update(self, dt: float) -> None:
        raise NotImplementedError

    def send_exits(self) -> None:
        """Destroyed objects are about to be freed: send whatever is still owed about them."""
