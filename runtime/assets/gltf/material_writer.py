"""Writes materials, textures and images to a GLB file, without duplicates."""

import os
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, cast

import numpy as np

from greenroom.core.errors import GreenroomError

from ..image import PLACEHOLDER, ComputedImage, Image, portable
from ..material import ENDLESS_IOR, Material, Texture
from . import schema
from .materials import WRAPS
from .packing import Glb, appended

_WRAP_CODES = {name: code for code, name in WRAPS.items()}
_FLAT = ComputedImage("flat", lambda: np.array([[(128, 128, 255, 255)]], np.uint8))
_LARGEST = 1e38
"""glTF's numbers are float32."""
_MINIFIER_CODES = {how: code for code, how in schema.MINIFIERS.items()}


class MaterialWriter:
    def __init__(self, glb: Glb, report: Callable[[str], None]) -> None:
        self._glb, self._report = glb, report
        self._written: dict[Hashable, int] = {}

    def index(self, material: Material) -> int:
        return self._once(tuple(vars(material).values()), self._glb.gltf.materials, lambda: self._material(material))

    def _once(self, key: Hashable, items: list[Any], make: Callable[[], Any]) -> int:
        if (id(items), key) not in self._written:
            self._written[id(items), key] = appended(items, make())
        return self._written[id(items), key]

    def _material(self, material: Material) -> schema.Material:
        if material.shader:
            self._report(f"The shader {os.path.basename(material.shader)}; its material is written without it")
        if (coat := material.clearcoat_normal_texture) and not material.normal_texture:
            # Where a mesh has no tangents, glTF takes the clearcoat's from the normal map, so there must be one.
            material = replace(material, normal_texture=replace(coat, image=_FLAT), normal_scale=0.0)
        written = schema.Material(
            name=material.name or None,
            pbr_metallic_roughness=schema.MetallicRoughness(
                base_color_factor=material.base_color,
                base_color_texture=self._use(material.base_color_texture),
                metallic_factor=material.metallic,
                roughness_factor=material.roughness,
                metallic_roughness_texture=self._use(material.metallic_roughness_texture),
            ),
            normal_texture=self._use(material.normal_texture, scale=material.normal_scale),
            occlusion_texture=self._use(material.occlusion_texture, strength=material.occlusion_strength),
            emissive_texture=self._use(material.emissive_texture),
            alpha_mode=cast(Any, material.alpha_mode.upper()),
            double_sided=material.double_sided,
        )
        if material.alpha_mode == "mask":
            written.alpha_cutoff = material.alpha_cutoff
        red, green, blue = (part * material.emissive_strength for part in material.emissive)
        strength = max(1.0, red, green, blue)
        written.emissive_factor = (red / strength, green / strength, blue / strength)
        if material.unlit:
            self._glb.uses("KHR_materials_unlit")
            written.extensions = schema.MaterialExtensions(unlit=schema.Part())
            return written
        parts = self._layers(material)
        parts["emissive_strength"] = schema.EmissiveStrength(emissive_strength=strength)
        if parts := {name: part for name, part in parts.items() if part != type(part)()}:
            if "volume" in parts:
                # glTF allows no volume without this extension, even where its factor is 0.
                parts.setdefault("transmission", schema.Transmission())
            for name in parts:
                self._glb.uses(f"KHR_materials_{name}")
            written.extensions = schema.MaterialExtensions(**parts)
        return written

    def _layers(self, material: Material) -> dict[str, Any]:
        red, green, blue = (min(part * material.specular_color_strength, _LARGEST) for part in material.specular_color)
        coat_normals = self._use(material.clearcoat_normal_texture, scale=material.clearcoat_normal_scale)
        return {
            "transmission": schema.Transmission(
                transmission_factor=material.transmission, transmission_texture=self._use(material.transmission_texture)
            ),
            "volume": schema.Volume(
                thickness_factor=min(material.thickness, _LARGEST),
                thickness_texture=self._use(material.thickness_texture),
                attenuation_color=material.attenuation_color,
                attenuation_distance=min(material.attenuation_distance, _LARGEST) or None,
            ),
            "ior": schema.Ior(ior=material.ior if material.ior < ENDLESS_IOR else 0.0),
            "specular": schema.Specular(
                specular_factor=material.specular,
                specular_texture=self._use(material.specular_texture),
                specular_color_factor=(red, green, blue),
                specular_color_texture=self._use(material.specular_color_texture),
            ),
            "clearcoat": schema.Clearcoat(
                clearcoat_factor=material.clearcoat,
                clearcoat_texture=self._use(material.clearcoat_texture),
                clearcoat_roughness_factor=material.clearcoat_roughness,
                clearcoat_roughness_texture=self._use(material.clearcoat_roughness_texture),
                clearcoat_normal_texture=coat_normals,
            ),
            "sheen": schema.Sheen(
                sheen_color_factor=material.sheen_color,
                sheen_color_texture=self._use(material.sheen_color_texture),
                sheen_roughness_factor=material.sheen_roughness,
                sheen_roughness_texture=self._use(material.sheen_roughness_texture),
            ),
        }

    def _use(self, texture: Texture | None, **amount: Any) -> schema.TextureUse | None:
        if texture is None:
            return None
        gltf = self._glb.gltf
        settings = {
            "mag_filter": schema.LINEAR if texture.smooth_magnify else schema.NEAREST,
            "min_filter": _MINIFIER_CODES[texture.smooth_minify, texture.mipmaps],
            "wrap_s": _WRAP_CODES[texture.wrap_u],
            "wrap_t": _WRAP_CODES[texture.wrap_v],
        }
        sampler = self._once(tuple(settings.values()), gltf.samplers, lambda: schema.Sampler(**settings))
        source = self._once(texture.image, gltf.images, lambda: self._image(texture.image))
        index = self._once((source, sampler), gltf.textures, lambda: schema.Texture(source=source, sampler=sampler))
        use = schema.TextureUse(index=index, tex_coord=texture.uv_set, **amount)
        moved = schema.TextureTransform(offset=texture.offset, rotation=texture.rotation, scale=texture.scale)
        if moved != schema.TextureTransform():
            self._glb.uses("KHR_texture_transform")
            use.extensions = schema.TextureUseExtensions(transform=moved)
        return use

    def _image(self, image: Image) -> schema.Image:
        try:
            data, kind = portable(image)
        except GreenroomError as error:
            self._report(f"A placeholder stands for a texture: {error}")
            data, kind = portable(PLACEHOLDER)
        # Drop the folder, so that the exported file does not reveal local paths.
        name = os.path.basename(image.name).rpartition("#")[2]
        return schema.Image(name=name, buffer_view=self._glb.view(data), mime_type=f"image/{kind}")
