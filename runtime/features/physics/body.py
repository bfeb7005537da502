from __future__ import annotations

from typing import ClassVar

from pyglm import glm

from greenroom.scene.component import Component
from greenroom.scene.component_state import state_of
from greenroom.scene.converted import Vector3
from greenroom.scene.fields import field
from greenroom.scene.objects import GameObject
from greenroom.scene.values import Vec3

from .carriers import CarrierState

IN_THE_AIR = (0.0, 1.0, 0.0)


class BodyState(CarrierState["Body"]):
    """The ground state: what the Body met in its last move."""

    floor: GameObject | None = None
    floor_normal: Vec3 = IN_THE_AIR
    on_wall = on_ceiling = False
    drops = False
    """Whether it is on its way through a one-way floor."""


class Body(Component):
    """Moves its object by a velocity, until the solid colliders on it and below it meet solid ones. +Y is up."""

    __slots__ = ()
    __greenroom__: ClassVar[BodyState]

    velocity: Vector3 = field((0, 0, 0), unit="m/s", help="Along the scene's axes. What runs into a surface is lost.")
    gravity: float = field(
        9.81, min=0, unit="m/s²", help="Pulls along -Y. With 0 the Body flies, or is seen from above."
    )
    step_height: float = field(0.3, min=0, unit="m", help="The highest ledge that it walks up, or follows down.")
    max_slope: float = field(45.0, min=0, max=89, unit="°", help="A steeper surface is a wall.")
    mass: float = field(70.0, min=0, max=1e9, unit="kg", help="How hard it pushes RigidBodies, and weighs on them.")

    @property
    def on_floor(self) -> bool:
        """Whether it stood on something when it last moved."""
        return state_of(self).floor is not None

    @property
    def floor(self) -> GameObject | None:
        """The object that it stands on, if any."""
        floor = state_of(self).floor
        return floor if floor is not None and floor.alive else None

    @property
    def floor_normal(self) -> glm.dvec3:
        """The direction straight out of the floor; +Y in the air."""
        return glm.dvec3(*state_of(self).floor_normal)

    @property
    def on_wall(self) -> bool:
        """Whether a wall stopped or turned its last move."""
        return state_of(self).on_wall

    @property
    def on_ceiling(self) -> bool:
        """Whether a ceiling stopped or turned its last move."""
        return state_of(self).on_ceiling

    def drop_through(self) -> None:
        """Fall through the one-way platform that it stands on. In the air or on other ground, this does nothing."""
        if self.on_floor:
            state_of(self).drops = True
