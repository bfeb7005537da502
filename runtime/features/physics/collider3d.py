from collections.abc import Iterable, Iterator
from typing import ClassVar, Literal

from pyglm import glm

from greenroom.assets.cache import Assets
from greenroom.components.mesh_renderer import MeshRenderer, renderers_of
from greenroom.scene.component import Component
from greenroom.scene.converted import Converted, Vector3, VectorLike
from greenroom.scene.field_types import Asset
from greenroom.scene.fields import field

from .collider import Collider, ColliderState
from .hulls import Hull, hull_of, unit_cylinder


class Collider3DState(ColliderState["Collider3D"]):
    @property
    def is_from_meshes(self) -> bool:
        shape = self.values.get("shape")
        return shape == "mesh" or (shape == "convex" and not self.values.get("points"))

    def hull(self) -> Hull | None:
        """The hull of a cylinder, or of a convex shape's own points."""
        return unit_cylinder() if self.component.shape == "cylinder" else hull_of(self.stored("points"))

    def lenders(self) -> list[MeshRenderer]:
        return [] if self.component.mesh else renderers_of(self.component.object)

    def problems(self, assets: Assets) -> Iterator[str]:
        if self.is_from_meshes and not (self.component.mesh or any(each.mesh for each in self.lenders())):
            what = "a mesh" if self.component.shape == "mesh" else "the hull of a mesh"
            yield f"Collider3D: its shape is {what}, but there is none on or below the object. Choose one."


class Collider3D(Collider, Component):
    """A shape that sends collision events, stops Bodies and is found by rays."""

    __slots__ = ()
    __greenroom__: ClassVar[Collider3DState]

    shape: Literal["box", "sphere", "capsule", "cylinder", "convex", "mesh"] = field(
        "box", help="A sphere or a capsule stays round. The others follow any scale exactly."
    )
    size: Vector3 = field((1, 1, 1), min=0, unit="m", help="The box's full size.", when={"shape": ("box",)})
    radius: float = field(
        0.5, min=0, unit="m", help="From the middle to the side.", when={"shape": ("sphere", "capsule", "cylinder")}
    )
    height: float = field(
        2.0, min=0, unit="m", help="From tip to tip, along the object's Y.", when={"shape": ("capsule", "cylinder")}
    )
    mesh: Asset = field(
        "",
        accepts="mesh",
        help="The triangles to use, if not those of its MeshRenderer or else of all below it.",
        when={"shape": ("convex", "mesh")},
    )
    points: Converted[list[glm.dvec3], Iterable[VectorLike]] = field(
        [], unit="m", help="Points to wrap, in place of a mesh.", when={"shape": ("convex",)}
    )
    center: Vector3 = field((0, 0, 0), unit="m", help="Where the shape is, in the object's own space.")
    fast: bool = field(
        False,
        help="Test the whole way that it went in a step, so that it misses nothing thin.",
        when={"shape": ("box", "sphere", "capsule", "cylinder", "convex")},
    )
    one_way: bool = field(False, help="Bodies stand on it, and pass through it from below and from the side.")

    def fit(self) -> bool:
        """Fit its shape to the meshes on and below its object. False if there are none."""
        from .fitting import fit_3d

        return fit_3d(self)
