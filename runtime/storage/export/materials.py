"""A MeshRenderer's own colour, texture, surface and glow, worked into its materials as the mesh shader does."""

from collections.abc import Iterator
from dataclasses import replace

from greenroom.assets.color import to_linear
from greenroom.assets.image import Image
from greenroom.assets.material import Material, Texture
from greenroom.assets.mesh import Primitive
from greenroom.core.errors import GreenroomError

from .cameras_and_lights import Values

FIELDS = ("mesh", "material", "color", "texture", "metallic", "roughness", "emissive", "emissive_strength")
SIZES = {"points": "point_size", "lines": "line_width"}
_BRIGHTEST = 1e38
"""glTF's numbers are float32."""


def tinted(material: Material, renderer: Values, image: Image | None) -> Material:
    color, alpha = to_linear(renderer["color"][:3]), renderer["color"][3]
    changed: Values = {name: renderer[name] for name in ("metallic", "roughness") if renderer[name] is not None}
    own_alpha = material.base_color[3]
    if alpha < 1:
        changed["alpha_mode"] = "blend"
        own_alpha = own_alpha if material.alpha_mode == "blend" else 1.0
    changed["base_color"] = (*(color * material.base_color[:3]).tolist(), own_alpha * alpha)
    if image:
        former = material.base_color_texture
        changed["base_color_texture"] = replace(former, image=image) if former else Texture(image)
    strength = material.emissive_strength
    if _glows(renderer) and material.emissive_texture is None:
        own = [part * min(strength, _BRIGHTEST) for part in material.emissive]
        changed["emissive"], strength = tuple((to_linear(renderer["emissive"]) + own).tolist()), 1.0
    changed["emissive_strength"] = min(strength * renderer["emissive_strength"], _BRIGHTEST)
    return replace(material, **changed)


def not_carried(primitive: Primitive, material: Material, renderer: Values, image: Image | None) -> Iterator[str]:
    """What `tinted` cannot put into one material."""
    if _glows(renderer) and material.unlit:
        yield "An emissive colour on an unlit material"
    elif _glows(renderer) and material.emissive_texture:
        yield "An emissive colour on top of an emissive texture"
    if renderer["color"][3] < 1 and material.alpha_mode != "blend":
        shown = image or (material.base_color_texture.image if material.base_color_texture else None)
        if _has_alpha(shown) or (primitive.colors is not None and primitive.colors[:, 3].min() < 1):
            yield "An opaque or masked material under a see-through colour; its own alpha now blends too"


def _glows(renderer: Values) -> bool:
    return any(renderer["emissive"]) and renderer["emissive_strength"] > 0


def _has_alpha(image: Image | None) -> bool:
    try:
        return image is not None and bool(image.pixels[..., 3].min() < 255)
    except GreenroomError:
        return False
