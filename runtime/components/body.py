from __future__ import annotations

from dataclasses import dataclass

from pyglm import glm

from ..scene.component import Component
from ..scene.fields import field
from ..scene.objects import GameObject
from ..scene.values import Vec3


@dataclass(slots=True)
class Footing:
    """What a Body met in its last move."""

    floor: GameObject | None = None
    normal: Vec3 = (0.0, 1.0, 0.0)
    on_wall: bool = False
    on_ceiling: bool = False


class Body(Component):
    """Moves its object by a velocity, until the solid colliders on it and below it meet solid ones. +Y is up."""

    __slots__ = ("_footing",)
    _footing: Footing

    velocity: glm.dvec3 = field((0, 0, 0), unit="m/s", help="Along the scene's axes. What runs into a surface is lost.")
    gravity: float = field(
        9.81, min=0, unit="m/s²", help="Pulls along -Y. With 0 the Body flies, or is seen from above."
    )
    step_height: float = field(0.3, min=0, unit="m", help="The highest ledge that it walks up, or follows down.")
    max_slope: float = field(45.0, min=0, max=89, unit="°", help="A steeper surface is a wall.")

    @property
    def _met(self) -> Footing:
        return getattr(self, "_footing", None) or Footing()

    @property
    def on_floor(self) -> bool:
        """Whether it stood on something when it last moved."""
        return self._met.floor is not None

    @property
    def floor(self) -> GameObject | None:
        """The object that it stands on, if any."""
        floor = self._met.floor
        return floor if floor is not None and floor.alive else None

    @property
    def floor_normal(self) -> glm.dvec3:
        """The direction straight out of the floor; +Y in the air."""
        return glm.dvec3(*self._met.normal)

    @property
    def on_wall(self) -> bool:
        """Whether a wall stopped or turned its last move."""
        return self._met.on_wall

    @property
    def on_ceiling(self) -> bool:
        """Whether a ceiling stopped or turned its last move."""
        return self._met.on_ceiling
