"""What gives a family of components its behaviour."""

from __future__ import annotations

import enum
from typing import TYPE_CHECKING

from greenroom.core.kernel import compile_in_background, warm_kernels
from greenroom.scene.graph import Graph
from greenroom.scene.registry import registry, resolve

if TYPE_CHECKING:
    from .loop import Simulation


class Phase(enum.IntEnum):
    """The order of systems in a step. `late_update` and settling come before COLLISIONS."""

    ACTIONS = enum.auto()
    ANIMATORS = enum.auto()
    BODIES = enum.auto()
    PARTICLES = enum.auto()
    COLLISIONS = enum.auto()


def warm_up(*, wait: bool = False) -> None:
    """Ready every system's kernels: now, or in the background while they run as Python."""

    def import_systems() -> None:
        for each in registry().systems:
            resolve(each.target)

    if wait:
        import_systems()
        warm_kernels()
    else:
        compile_in_background(import_systems)


class System:
    """A scene makes one when it first steps with a component that the system serves, or when that component asks."""

    def __init__(self, simulation: Simulation) -> None:
        self.simulation = simulation
        self.graph: Graph = simulation.graph

    def begin_step(self) -> None:
        """A step begins, and no script has run in it yet."""

    def update(self, dt: float) -> None:
        raise NotImplementedError

    def send_exits(self) -> None:
        """Destroyed objects are about to be freed: send whatever is still owed about them."""

    def end_root(self) -> None:
        """The level ends. Its root is never destroyed, so end here what the root's components have going."""
