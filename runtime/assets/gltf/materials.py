"""Reads glTF materials, textures and images."""

from dataclasses import replace
from typing import Any, cast

from greenroom.core.errors import FormatError

from ..dependencies import Dependencies
from ..image import PLACEHOLDER, Image
from ..material import ENDLESS_IOR, Material, Texture, Wrap
from . import schema
from .accessors import Accessors, inline_bytes, is_inline, written_path
from .container import item
from .specular import from_specular_glossiness

DEFAULT = Material(metallic=1.0, roughness=1.0)
"""The specification's default material."""
WRAPS: dict[int, Wrap] = {schema.REPEAT: "repeat", schema.CLAMP: "clamp", schema.MIRROR: "mirror"}


def _unit(*values: float) -> Any:
    return tuple(min(max(value, 0.0), 1.0) for value in values)


class Materials:
    def __init__(self, gltf: schema.Gltf, accessors: Accessors, dependencies: Dependencies) -> None:
        self._gltf, self._accessors, self._dependencies = gltf, accessors, dependencies
        self._images: dict[int, Image | None] = {}
        self.all = [self._material(each) for each in gltf.materials]

    def get(self, index: int | None) -> Material:
        return DEFAULT if index is None else item(self.all, index, "material")

    def _material(self, source: schema.Material) -> Material:
        pbr = source.pbr_metallic_roughness or schema.MetallicRoughness()
        more = source.extensions or schema.MaterialExtensions()
        glow = max(1.0, *source.emissive_factor)  # Old exporters put the strength in the colour.
        material = Material(
            name=source.name or "",
            normal_texture=self._texture(source.normal_texture),
            normal_scale=source.normal_texture.scale if source.normal_texture else 1.0,
            occlusion_texture=self._texture(source.occlusion_texture),
            occlusion_strength=_unit(source.occlusion_texture.strength)[0] if source.occlusion_texture else 1.0,
            emissive=_unit(*(part / glow for part in source.emissive_factor)),
            emissive_strength=glow * max((more.emissive_strength or schema.EmissiveStrength()).emissive_strength, 0),
            emissive_texture=self._texture(source.emissive_texture, PLACEHOLDER),
            alpha_mode=cast(Any, source.alpha_mode.lower()),
            alpha_cutoff=max(source.alpha_cutoff, 0.0),
            double_sided=source.double_sided,
            unlit=more.unlit is not None,
        )
        if not material.unlit:
            material = self._with_layers(material, more)
        if (old := more.specular_glossiness) and not material.unlit:
            diffuse = self._texture(old.diffuse_texture, PLACEHOLDER)
            material = replace(material, base_color=_unit(*old.diffuse_factor), base_color_texture=diffuse)
            shine = _unit(*old.specular_factor, old.glossiness_factor)
            return from_specular_glossiness(material, shine, self._texture(old.specular_glossiness_texture))
        metallic, roughness = _unit(pbr.metallic_factor, pbr.roughness_factor)
        return replace(
            material,
            base_color=_unit(*pbr.base_color_factor),
            base_color_texture=self._texture(pbr.base_color_texture, PLACEHOLDER),
            metallic=metallic,
            roughness=roughness,
            metallic_roughness_texture=self._texture(pbr.metallic_roughness_texture),
        )

    def _with_layers(self, material: Material, more: schema.MaterialExtensions) -> Material:
        glass, volume = more.transmission or schema.Transmission(), more.volume or schema.Volume()
        specular, ior = more.specular or schema.Specular(), (more.ior or schema.Ior()).ior
        coat, sheen = more.clearcoat or schema.Clearcoat(), more.sheen or schema.Sheen()
        strength = max(1.0, *specular.specular_color_factor)
        return replace(
            material,
            transmission=_unit(glass.transmission_factor)[0],
            transmission_texture=self._texture(glass.transmission_texture),
            thickness=max(volume.thickness_factor, 0.0),
            thickness_texture=self._texture(volume.thickness_texture),
            attenuation_color=_unit(*volume.attenuation_color),
            attenuation_distance=max(volume.attenuation_distance or 0.0, 0.0),
            ior=max(ior, 1.0) if ior else ENDLESS_IOR,
            specular=_unit(specular.specular_factor)[0],
            specular_texture=self._texture(specular.specular_texture),
            specular_color=_unit(*(part / strength for part in specular.specular_color_factor)),
            specular_color_strength=strength,
            specular_color_texture=self._texture(specular.specular_color_texture),
            clearcoat=_unit(coat.clearcoat_factor)[0],
            clearcoat_texture=self._texture(coat.clearcoat_texture),
            clearcoat_roughness=_unit(coat.clearcoat_roughness_factor)[0],
            clearcoat_roughness_texture=self._texture(coat.clearcoat_roughness_texture),
            clearcoat_normal_texture=self._texture(coat.clearcoat_normal_texture),
            clearcoat_normal_scale=coat.clearcoat_normal_texture.scale if coat.clearcoat_normal_texture else 1.0,
            sheen_color=_unit(*sheen.sheen_color_factor),
            sheen_color_texture=self._texture(sheen.sheen_color_texture),
            sheen_roughness=_unit(sheen.sheen_roughness_factor)[0],
            sheen_roughness_texture=self._texture(sheen.sheen_roughness_texture),
        )

    def _texture(self, use: schema.TextureUse | None, stand_in: Image | None = None) -> Texture | None:
        if use is None:
            return None
        texture = item(self._gltf.textures, use.index, "texture")
        source = texture.source
        if texture.extensions and texture.extensions.webp and source is None:
            source = texture.extensions.webp.source
        if source is None:
            self._dependencies.note(f"Texture {use.index} has no image that can be read.")
        elif source not in self._images:
            self._images[source] = self._image(source)
        if (image := (None if source is None else self._images[source]) or stand_in) is None:
            return None
        sampler = schema.Sampler() if texture.sampler is None else item(self._gltf.samplers, texture.sampler, "sampler")
        moved = (use.extensions and use.extensions.transform) or schema.TextureTransform()
        uv_set = use.tex_coord if moved.tex_coord is None else moved.tex_coord
        if uv_set > 1:
            self._dependencies.note(f"A texture uses UV set {uv_set}. Only sets 0 and 1 are read, so it gets set 0.")
        smooth, mipmaps = schema.MINIFIERS.get(sampler.min_filter or 0, (True, "linear"))
        return Texture(
            image,
            int(uv_set == 1),
            moved.offset,
            moved.rotation,
            moved.scale,
            WRAPS.get(sampler.wrap_s, "repeat"),
            WRAPS.get(sampler.wrap_t, "repeat"),
            sampler.mag_filter != schema.NEAREST,
            smooth,
            cast(Any, mipmaps),
        )

    def _image(self, index: int) -> Image | None:
        image, model = item(self._gltf.images, index, "image"), self._dependencies.model
        if image.uri is not None and not is_inline(image.uri):
            return self._dependencies.image(written_path(image.uri, model))
        data: bytes | memoryview
        try:
            if image.uri is not None:
                data = inline_bytes(image.uri)
            elif image.buffer_view is not None:
                data = self._accessors.view(image.buffer_view)
            else:
                raise FormatError("It has no data.")
        except FormatError as error:
            self._dependencies.note(f"Image {index} is missing: {error}")
            return None
        return Image(f"{model}#{image.name or f'Image {index}'}", lambda: bytes(data))
