from typing import Literal

from greenroom.scene.component import Component
from greenroom.scene.fields import field


class Camera(Component):
    """A perspective or orthographic camera. It looks along the object's -Z axis."""

    __slots__ = ()

    projection: Literal["perspective", "orthographic"] = field(
        "perspective", help="An orthographic view shows things at one size however far they are."
    )
    fov: float = field(
        60.0,
        min=0.01,
        max=179,
        unit="°",
        help="The vertical field of view.",
        when={"projection": ("perspective",)},
    )
    size: float = field(
        10.0, min=1e-6, unit="m", help="The full height of the view.", when={"projection": ("orthographic",)}
    )
    near: float = field(0.1, min=1e-6, unit="m", help="Nothing nearer is drawn.")
    far: float = field(1000.0, min=1e-6, unit="m", help="Nothing further is drawn.")
    priority: int = field(0, help="The scene is seen through the active camera with the highest priority.")
