from collections.abc import Iterator
from typing import ClassVar, Literal

from greenroom.assets.cache import Assets
from greenroom.components.mesh_renderer import MeshRenderer, renderers_of
from greenroom.scene.component import Component
from greenroom.scene.converted import Vector3
from greenroom.scene.field_types import Asset
from greenroom.scene.fields import field

from .collider import Collider, ColliderState


class Collider3DState(ColliderState["Collider3D"]):
    def lenders(self) -> list[MeshRenderer]:
        return [] if self.component.mesh else renderers_of(self.component.object)

    def problems(self, assets: Assets) -> Iterator[str]:
        if self.component.shape == "mesh" and not (self.component.mesh or any(each.mesh for each in self.lenders())):
            yield "Collider3D: its shape is a mesh, but there is none on or below the object. Choose one."


class Collider3D(Collider, Component):
    """A shape that sends collision events, stops Bodies and is found by rays."""

    __slots__ = ()
    __greenroom__: ClassVar[Collider3DState]

    shape: Literal["box", "sphere", "capsule", "mesh"] = field(
        "box", help="A box or a mesh follows any scale exactly. A sphere or a capsule stays round."
    )
    size: Vector3 = field((1, 1, 1), min=0, unit="m", help="The box's full size.", when={"shape": ("box",)})
    radius: float = field(
        0.5, min=0, unit="m", help="Grows with the largest scale across it.", when={"shape": ("sphere", "capsule")}
    )
    height: float = field(
        2.0, min=0, unit="m", help="From tip to tip, along the object's Y.", when={"shape": ("capsule",)}
    )
    mesh: Asset = field(
        "",
        accepts="mesh",
        help="The triangles to use, if not those of its MeshRenderer or else of all below it.",
        when={"shape": ("mesh",)},
    )
    center: Vector3 = field((0, 0, 0), unit="m", help="Where the shape is, in the object's own space.")
    fast: bool = field(
        False,
        help="Test the whole way that it went in a step, so that it misses nothing thin.",
        when={"shape": ("box", "sphere", "capsule")},
    )
