"""Restates specular-glossiness materials exactly, as KHR_materials_specular describes."""

from dataclasses import replace

import numpy as np

from ..image import ComputedImage, Pixels
from ..material import ENDLESS_IOR, Material, Texture


def from_specular_glossiness(material: Material, shine: tuple[float, ...], shine_map: Texture | None) -> Material:
    """Convert a material whose base colour and texture hold the diffuse. `shine` is specular RGB, then glossiness."""
    red, green, blue, glossiness = shine
    material = replace(material, metallic=0.0, ior=ENDLESS_IOR, specular_color=(red, green, blue))
    if shine_map is None:
        return replace(material, roughness=1 - glossiness)
    source = shine_map.image
    image = ComputedImage(f"{source.name} roughness", lambda: _roughness_map(source.pixels, glossiness))
    return replace(
        material,
        roughness=1.0,
        metallic_roughness_texture=replace(shine_map, image=image),
        specular_color_texture=shine_map,
    )


def _roughness_map(shine: Pixels, glossiness: float) -> Pixels:
    surface = np.full_like(shine, 255)
    surface[..., 1] = (255 - np.arange(256) * glossiness).round().astype(np.uint8)[shine[..., 3]]
    return surface
