from typing import ClassVar

from ..scene.component import Component
from ..scene.fields import field
from ..scene.kinds import Asset, Color, OpaqueColor
from ..scene.objects import GameObject
from ..scene.tree import subtree


class MeshRenderer(Component):
    """Draws a mesh. Objects that share one are drawn together, whatever their colours."""

    __slots__ = ()
    _dependents: ClassVar = {"mesh": ("joints", "morph_weights")}

    mesh: Asset = field("builtin:cube", accepts="mesh", help="A built-in shape, a model, or one mesh of a model.")
    material: Asset = field("", accepts="material", help="A material file, or a model's, in place of the mesh's own.")
    color: Color = field((1, 1, 1, 1), help="Multiplies the material's colour. Alpha below 1 lets it be seen through.")
    texture: Asset = field("", accepts="image", help="Takes the place of the material's colour texture.")
    metallic: float | None = field(None, min=0, max=1, help="Takes the place of the material's metalness.")
    roughness: float | None = field(None, min=0, max=1, help="Takes the place of the material's roughness.")
    emissive: OpaqueColor = field((0, 0, 0), help="Light that the surface gives off, besides the material's.")
    emissive_strength: float = field(1.0, min=0, help="Multiplies the emissive colour, and the material's.")
    cast_shadows: bool = field(True, help="Whether the mesh blocks light.")
    joints: list[GameObject] = field([], help="The bones that bend a skinned mesh, in the order of its skin.")
    morph_weights: list[float] = field([], help="How much of each of the mesh's morph targets is added.")


def renderers_of(obj: GameObject) -> list[MeshRenderer]:
    """What naming an object means: its own MeshRenderer or, as a placed model has none, all those below it."""
    own = obj._components.get("MeshRenderer")
    found = [own] if own is not None else [each._components.get("MeshRenderer") for each in subtree(obj)]
    return [each for each in found if isinstance(each, MeshRenderer)]
