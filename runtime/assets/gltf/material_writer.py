"""Writes materials, textures and images to a GLB file, without duplicates."""

import os
from collections.abc import Callable, Hashable
from typing import Any, cast

from greenroom.core.errors import GreenroomError

from ..image import PLACEHOLDER, Image, portable
from ..material import Material, Texture
from . import schema
from .materials import WRAPS
from .packing import Glb, appended

_WRAP_CODES = {name: code for code, name in WRAPS.items()}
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
        elif strength > 1:
            self._glb.uses("KHR_materials_emissive_strength")
            brighter = schema.EmissiveStrength(emissive_strength=strength)
            written.extensions = schema.MaterialExtensions(emissive_strength=brighter)
        return written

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
