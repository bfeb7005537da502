from typing import Literal

from pyglm import glm

from ..scene.component import Component
from ..scene.fields import field
from ..scene.kinds import Asset
from .collider import Collider


class Collider3D(Collider, Component):
    """A shape that sends collision events, stops Bodies and is found by rays."""

    __slots__ = ()

    shape: Literal["box", "sphere", "capsule", "mesh"] = field(
        "box", help="A box or a mesh follows any scale exactly. A sphere or a capsule stays round."
    )
    size: glm.dvec3 = field((1, 1, 1), min=0, unit="m", help="The box's full size.", when={"shape": ("box",)})
    radius: float = field(
        0.5, min=0, unit="m", help="Grows with the largest scale across it.", when={"shape": ("sphere", "capsule")}
    )
    height: float = field(
        2.0, min=0, unit="m", help="From tip to tip, along the object's Y.", when={"shape": ("capsule",)}
    )
    mesh: Asset = field(
        "", accepts="mesh", help="The triangles to use, if not the MeshRenderer's.", when={"shape": ("mesh",)}
    )
    center: glm.dvec3 = field((0, 0, 0), unit="m", help="Where the shape is, in the object's own space.")
    fast: bool = field(
        False,
        help="Test the whole way that it went in a step, so that it misses nothing thin.",
        when={"shape": ("box", "sphere", "capsule")},
    )
