from typing import ClassVar, Literal

from greenroom.scene.component import Component
from greenroom.scene.converted import Vector2
from greenroom.scene.fields import field

from .collider import Collider, ColliderState


class Collider2DState(ColliderState["Collider2D"]):
    is_2d = True


class Collider2D(Collider, Component):
    """A shape in the scene's XY plane. It meets other 2D colliders, whatever their Z."""

    __slots__ = ()
    __greenroom__: ClassVar[Collider2DState]

    shape: Literal["rectangle", "circle"] = field(
        "rectangle", help="A rectangle follows any scale exactly. A circle stays round."
    )
    size: Vector2 = field((1, 1), min=0, unit="m", help="Full width and height.", when={"shape": ("rectangle",)})
    radius: float = field(
        0.5, min=0, unit="m", help="Grows with the larger of the X and Y scales.", when={"shape": ("circle",)}
    )
    center: Vector2 = field((0, 0), unit="m", help="Where the shape is, in the object's own space.")
    fast: bool = field(False, help="Test the whole way that it went in a step, so that it misses nothing thin.")
