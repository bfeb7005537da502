from typing import ClassVar, Literal

import numpy as np

from greenroom.assets.cache import Assets
from greenroom.assets.material import Material
from greenroom.assets.mesh import Mesh
from greenroom.assets.posing import posed_points
from greenroom.scene.columns import Floats
from greenroom.scene.component import Component
from greenroom.scene.component_state import ComponentState
from greenroom.scene.converted import ListOf
from greenroom.scene.field_types import Asset, Color, OpaqueColor
from greenroom.scene.fields import field
from greenroom.scene.internal import components_of, graph_of, of_family, row_of
from greenroom.scene.objects import GameObject
from greenroom.scene.tree import subtree
from greenroom.scene.values import BUILTIN
from greenroom.spatial.rays import Ray
from greenroom.spatial.triangles import triangles_of


class MeshRendererState(ComponentState["MeshRenderer"]):
    dependents: ClassVar = {"mesh": ("joints", "morph_weights")}

    def shape_key(self) -> object:
        """Key by mesh, so that one skinned character's pose approximates all that share it. None if morphed."""
        return None if self.values.get("morph_weights") else self.values.get("mesh", BUILTIN)

    def materials(self, assets: Assets) -> list[Material]:
        if material := self.stored("material"):
            return [assets.material(material)]
        return [each.material for each in assets.mesh(mesh).primitives] if (mesh := self.stored("mesh")) else []

    def is_deformed(self, assets: Assets) -> bool:
        if not (reference := self.stored("mesh")) or not len((mesh := assets.mesh(reference)).points):
            return False
        return mesh.inverse_binds is not None or bool(self.stored("morph_weights"))

    def bounds(self, assets: Assets) -> Floats | None:
        if not (reference := self.stored("mesh")):
            return None
        if not self.is_deformed(assets):
            return assets.mesh(reference).bounds
        points = self.vertices(assets)
        return np.array([points.min(axis=0), points.max(axis=0)])

    def vertices(self, assets: Assets) -> Floats:
        mesh = assets.mesh(self.stored("mesh"))
        if not self.is_deformed(assets):
            return mesh.points
        world = np.array(self.component.object.world_matrix)[:3]
        return np.asarray((self._posed_points(mesh) - world[:, 3]) @ np.linalg.pinv(world[:, :3]).T)

    def raycast(self, assets: Assets, ray: Ray) -> tuple[float, Floats] | None:

        mesh = assets.mesh(self.stored("mesh"))
        return triangles_of(mesh).raycast(ray.origin, ray.direction) if mesh.inverse_binds is None else None

    def measure(self, assets: Assets) -> tuple[int, Floats, bool]:
        if not (reference := self.stored("mesh")):
            return 0, np.zeros((0, 3)), False
        mesh, is_deformed = assets.mesh(reference), self.is_deformed(assets)
        return mesh.triangle_count, self._posed_points(mesh) if is_deformed else mesh.points, is_deformed

    def _posed_points(self, mesh: Mesh) -> Floats:
        """The deformed vertices in world space.

        Transforms must be propagated first. Vertices whose joint is missing follow the object.
        """
        obj = self.component.object
        worlds = graph_of(obj).transforms.columns.world
        own, joints = worlds[row_of(obj)], None
        if mesh.inverse_binds is not None:
            joints = own @ np.linalg.pinv(mesh.inverse_binds)
            for index, joint in enumerate(self.component.joints[: len(joints)]):
                if joint is not None:
                    joints[index] = worlds[row_of(joint)]
        return posed_points(mesh, own, self.stored("morph_weights"), joints)


class MeshRenderer(Component):
    """Draws a mesh. Objects that share one are drawn together, whatever their colours."""

    __slots__ = ()
    __greenroom__: ClassVar[MeshRendererState]

    mesh: Asset = field("builtin:cube", accepts="mesh", help="A built-in shape, a model, or one mesh of a model.")
    material: Asset = field("", accepts="material", help="A material file, or a model's, in place of the mesh's own.")
    color: Color = field((1, 1, 1, 1), help="Multiplies the material's colour. Alpha below 1 lets it be seen through.")
    texture: Asset = field("", accepts="image", help="Takes the place of the material's colour texture.")
    metallic: float | None = field(None, min=0, max=1, help="Takes the place of the material's metalness.")
    roughness: float | None = field(None, min=0, max=1, help="Takes the place of the material's roughness.")
    emissive: OpaqueColor = field((0, 0, 0), help="Light that the surface gives off, besides the material's.")
    emissive_strength: float = field(1.0, min=0, help="Multiplies the emissive colour, and the material's.")
    cast_shadows: bool = field(True, help="Whether the mesh blocks light.")
    levels_of_detail: bool = field(True, help="Whether fewer triangles are drawn where the mesh is small on screen.")
    point_size: float = field(0.0, min=0, help="The diameter of the mesh's points. 0 draws them as small dots.")
    line_width: float = field(0.0, min=0, help="The width of the mesh's lines. 0 draws them one pixel wide.")
    size_unit: Literal["pixels", "metres"] = field(
        "pixels", help="The unit of those two. Sizes in metres shrink with distance, and follow the object's scale."
    )
    joints: ListOf[GameObject] = field([], help="The bones that bend a skinned mesh, in the order of its skin.")
    morph_weights: ListOf[float] = field([], help="How much of each of the mesh's morph targets is added.")


def renderers_of(obj: GameObject) -> list[MeshRenderer]:
    """The object's own MeshRenderer or, if it has none (a model's root has none), those of all its descendants."""
    if (own := of_family(obj, MeshRenderer)) is not None:
        return [own]
    return [found for each in subtree(obj) if components_of(each) and (found := of_family(each, MeshRenderer))]
