"""What all that can be collided with has in common."""

from __future__ import annotations

from typing import ClassVar, Protocol

from ..scene.component import Component
from ..scene.fields import field
from ..scene.objects import GameObject


class _Contacts(Protocol):
    def partners(self, collider: Collider) -> list[GameObject]: ...


class Collider(Component, abstract=True):
    """Name Component as a base as well, `class Collider3D(Collider, Component)`, to have a table of one's own."""

    __slots__ = ()
    _flat: ClassVar[bool] = False
    """Whether it is a 2D collider. Those lie in the scene's XY plane and never meet 3D ones."""

    group: str = field("default", help="The name by which other colliders and queries choose this one.")
    collides_with: list[str] | None = field(
        None, help="The groups that this meets; all if unset. Both sides must agree."
    )
    solid: bool = field(True, help="Whether it stops Bodies. One that is not solid is a trigger: it only sends events.")

    @property
    def touching(self) -> list[GameObject]:
        """The objects whose colliders touch this one now. It needs no step."""
        contacts: _Contacts = self.object._graph.host._system(Collider)
        return contacts.partners(self)
