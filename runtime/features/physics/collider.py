"""The base class of colliders, and the Hit and RayHit results."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

from pyglm import glm

from greenroom.scene.component import Component
from greenroom.scene.component_state import C, ComponentState
from greenroom.scene.converted import Converted, Words
from greenroom.scene.fields import field
from greenroom.scene.internal import graph_of
from greenroom.scene.objects import GameObject
from greenroom.scene.values import ZERO, Vec3


class _Contacts(Protocol):
    def partners(self, collider: Collider) -> list[GameObject]: ...


class ColliderState(ComponentState[C]):
    is_2d: ClassVar[bool] = False
    """Whether it is a 2D collider. Those lie in the scene's XY plane and never meet 3D ones."""


class Collider(Component, abstract=True):
    """The base of everything that collides: Collider2D, Collider3D, Landscape and TileMap."""

    # A subclass names Component as a base as well, `class Collider3D(Collider, Component)`, to have its own table.
    __slots__ = ()
    __greenroom__: ClassVar[ColliderState[Any]]

    group: str = field("default", help="The name by which other colliders and queries choose this one.")
    collides_with: Converted[list[str] | None, Words | None] = field(
        None, help="The groups that this meets; all if unset. Both sides must agree."
    )
    solid: bool = field(True, help="Whether it stops Bodies. One that is not solid is a trigger: it only sends events.")

    @property
    def touching(self) -> list[GameObject]:
        """The objects whose colliders touch this one now. It needs no step."""
        contacts: _Contacts = graph_of(self.object).host.system(Collider)
        return contacts.partners(self)


@dataclass(slots=True)
class Hit:
    """What a script's collision hooks are given."""

    other: GameObject
    """The object that the other collider is on."""
    normal: glm.dvec3
    """Of length 1, from the other collider towards this one."""
    depth: float
    """How far this collider would have to go along the normal to be clear. 0 in an exit."""
    collider: Collider
    """The collider on this side, which may be on an object below the script's."""
    other_collider: Collider
    impulse: float = 0.0
    """Newton seconds with which the two pushed each other in this step. 0 in an exit, and without a RigidBody."""
    _locate: Callable[[], Vec3] = dataclasses.field(default=lambda: ZERO, repr=False, compare=False)

    @property
    def point(self) -> glm.dvec3:
        """Where they touch, in the scene: about the middle, if that is an area. In an exit, where they last did."""
        return glm.dvec3(*self._locate())


@dataclass(slots=True)
class RayHit:
    """Where a ray met a collider."""

    object: GameObject
    collider: Collider
    point: glm.dvec3
    normal: glm.dvec3
    """Of length 1, out of the surface on the ray's side."""
    distance: float
    """Metres from the ray's origin."""
