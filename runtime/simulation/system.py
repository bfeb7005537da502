"""The base class of systems, which update one family of components each step."""

from __future__ import annotations

import enum
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Protocol

from greenroom.core.kernel import compile_in_background, warm_kernels
from greenroom.scene.graph import Graph
from greenroom.scene.objects import GameObject
from greenroom.scene.registry import registry, resolve

if TYPE_CHECKING:
    from .loop import Simulation


class Phase(enum.IntEnum):
    """The order of systems in a step. `late_update` and transform propagation come just before COLLISIONS."""

    INTERFACE = enum.auto()
    """Before the scripts' updates, in unscaled time, and in a paused step too."""
    CONTROLLERS = enum.auto()
    NAVIGATION = enum.auto()
    ACTIONS = enum.auto()
    ANIMATORS = enum.auto()
    RIGID_BODIES = enum.auto()
    BODIES = enum.auto()
    CAMERAS = enum.auto()
    PARTICLES = enum.auto()
    COLLISIONS = enum.auto()
    SOUND = enum.auto()


def warm_up(*, wait: bool = False) -> None:
    """Compile every system's kernels: now if `wait`, otherwise in the background while they run as Python."""

    def import_systems() -> None:
        for each in registry().systems:
            resolve(each.target)

    if wait:
        import_systems()
        warm_kernels()
    else:
        compile_in_background(import_systems)


class HookListener(Protocol):
    """A system that hears hooks, such as those of collisions, as scripts do. See `Simulation.hook_listeners`."""

    def listeners(self, hook: str) -> set[int]: ...
    def listeners_version(self) -> int: ...
    def hear_hook(self, obj: GameObject, hook: str, arguments: tuple[Any, ...]) -> None: ...


class System:
    """Updates one family of components. Created when a scene first steps with one, or when a component needs it."""

    def __init__(self, simulation: Simulation) -> None:
        self.simulation = simulation
        self.graph: Graph = simulation.graph

    def sample_input(self) -> None:
        """Called for the system of Phase.INTERFACE alone, which may hear the input before the game does."""
        self.simulation.input_feed.sample()

    def begin_step(self) -> None:
        """Called at the start of a step, before any script runs."""

    def update(self, dt: float) -> None:
        raise NotImplementedError

    def update_paused(self, dt: float) -> None:
        """Called in place of `update` while the scene is paused, with the step's unscaled length."""

    def hear_event(self, name: str, sender: GameObject | None, to: GameObject | None) -> None:
        """Called for each named event. If `to` is given, it is for that object and those below it only."""

    def saved(self) -> Iterator[tuple[GameObject, Any]]:
        """What a saved game needs besides the objects' fields, as stored values that each belong to an object."""
        return iter(())

    def load_saved(self, obj: GameObject, data: Any) -> None:
        """Take one value of `saved`, in a level that has just been entered and that may have been edited since."""

    def game_loaded(self) -> None:
        """Called after the last `load_saved`."""

    def send_exits(self) -> None:
        """Called before destroyed objects are freed, to send any pending exit events about them."""

    def end_root(self) -> None:
        """Called when the level ends. The root is never destroyed, so stop its components' activity here."""
