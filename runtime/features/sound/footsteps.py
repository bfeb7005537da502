"""Footsteps, from how far an object has walked."""

from __future__ import annotations

from math import hypot
from typing import ClassVar

from pyglm import glm

from greenroom.features.physics.body import Body
from greenroom.scene.component import Component
from greenroom.scene.component_state import ComponentState, state_of
from greenroom.scene.converted import ListOf
from greenroom.scene.field_types import Asset
from greenroom.scene.fields import field
from greenroom.scene.internal import of_family
from greenroom.scene.objects import GameObject
from greenroom.simulation.system import System

from .sound import BUS_HELP, is_on
from .system import Sounds
from .voices import NEAR, Settings

_SHORTEST_FALL = 0.2
"""Seconds. A moment in the air, as over a bump, ends in no landing."""
_SLOWEST, _FASTEST = 0.2, 60.0
"""Metres a second. Slower is standing, and faster is being put somewhere."""
_JUMP_SPEED = 2.0


class FootstepsState(ComponentState["Footsteps"]):
    object: GameObject

    last: glm.dvec3 | None = None
    walked = 0.5
    """The share of a stride since the last step. The first comes sooner."""
    in_air = 0.0
    previous = -1

    def update(self, sounds: Sounds, dt: float) -> None:
        steps, place, body = self.component, self.object.world_position, of_family(self.object, Body)
        before, self.last = self.last, place
        if before is None:
            return
        speed = glm.distance(place, before) / dt
        if body is not None and body.enabled and body.gravity:
            # A floor that carries it moves it too, and a wall holds it back.
            speed = min(speed, hypot(body.velocity.x, body.velocity.z))
            if not body.on_floor:
                if not self.in_air and body.velocity.y > _JUMP_SPEED:
                    self._play(sounds, steps.jump)
                self.in_air += dt
                return
        in_air, self.in_air = self.in_air, 0.0
        if in_air > _SHORTEST_FALL:
            self.walked = 0.0
            self._play(sounds, steps.land or self._next(sounds))
        elif not _SLOWEST < speed < _FASTEST:
            self.walked = 0.5
        else:
            self.walked += speed * dt / steps.stride
            if self.walked >= 1:
                self.walked %= 1
                self._play(sounds, self._next(sounds))

    def _next(self, sounds: Sounds) -> str:
        """One of the files at random, and never the same twice running."""
        files: list[str] = list(filter(None, self.stored("files")))
        self.previous = sounds.random.choice([each for each in range(len(files)) if each != self.previous] or [0])
        return files[self.previous] if files else ""

    def _play(self, sounds: Sounds, path: str) -> None:
        if path:
            steps = self.component
            settings = Settings(steps.volume, bus=steps.bus, spatial=True, near=NEAR, range=steps.range)
            sounds.play_once(path, settings, self.object, steps.pitch_variation)


class Footsteps(Component):
    """Plays a step for each stride that its object walks, and sounds for a Body's jumps and landings."""

    __slots__ = ()
    __greenroom__: ClassVar[FootstepsState]

    files: ListOf[Asset] = field((), accepts="sound", help="Each step is one of these, at random.")
    jump: Asset = field(accepts="sound", help="Played as it leaves the floor upwards.")
    land: Asset = field(accepts="sound", help="Played after a fall. Leave it empty for a step.")
    stride: float = field(1.6, min=0.05, max=1000, unit="m", help="How far it goes from one step to the next.")
    volume: float = field(0.6, min=0, max=4, help="1 is as they were recorded.")
    pitch_variation: float = field(0.08, min=0, max=0.5, help="Each step is off by up to this share.")
    bus: str = field("effects", help=BUS_HELP)
    range: float = field(15.0, min=0, max=1e6, unit="m", help="They are not heard from further away.")


class Walkers(System):
    def update(self, dt: float) -> None:
        for each in self.graph.tables.of(Footsteps) if dt else ():
            if is_on(each):
                state_of(each).update(self.simulation.system(Sounds), dt)
