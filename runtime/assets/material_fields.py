"""The editable fields of a material, as in material files and the inspector. Colours here are sRGB."""

from collections.abc import Callable
from dataclasses import replace
from math import degrees, radians
from typing import Annotated, Any, Literal, TypeVar

from greenroom.scene.field_types import Asset, Color, ColorType, OpaqueColor
from greenroom.scene.fields import Field, declared_fields, field
from greenroom.scene.values import BUILTIN, map_leaves

from .color import to_linear, to_srgb
from .material import Material, Texture, Wrap
from .shaders.uniforms import UniformsType

Owner = TypeVar("Owner", Material, Texture)

_DIGITS = 9
"""Enough digits for any typed value, and few enough to drop the rounding error of a conversion round trip."""


def _image(purpose: str) -> Any:
    return field("", accepts="image", help=purpose)


class _MaterialFields:
    base_color: Color = field((1, 1, 1, 1), help="The colour of the surface, and its opacity.")
    base_color_texture: Asset = _image("Multiplies the base colour.")
    metallic: float = field(0.0, min=0, max=1, help="0 for paint, wood or stone; 1 for bare metal.")
    roughness: float = field(0.6, min=0, max=1, help="0 for a mirror; 1 for chalk.")
    metallic_roughness_texture: Asset = _image("Its green multiplies the roughness, and its blue the metalness.")
    normal_texture: Asset = _image("A tangent-space normal map, with green pointing up.")
    normal_scale: float = field(1.0, help="How strongly the normal map bends the light.")
    occlusion_texture: Asset = _image("Its red darkens the light from the surroundings.")
    occlusion_strength: float = field(1.0, min=0, max=1, help="How much of the occlusion map is applied.")
    emissive: OpaqueColor = field((0, 0, 0), help="Light that the surface gives off.")
    emissive_strength: float = field(1.0, min=0, help="Multiplies the emissive colour.")
    emissive_texture: Asset = _image("Multiplies the emissive colour.")
    alpha_mode: Literal["opaque", "mask", "blend"] = field(
        "opaque", help="Ignore alpha, cut holes by it, or fade by it."
    )
    alpha_cutoff: float = field(0.5, min=0, help="Less alpha than this is a hole.", when={"alpha_mode": ("mask",)})
    double_sided: bool = field(False, help="Whether the back of each face is drawn too.")
    unlit: bool = field(False, help="Show the base colour as it is, whatever the light.")
    transmission: float = field(0.0, min=0, max=1, help="How much light passes through: 1 for glass.")
    transmission_texture: Asset = _image("Its red multiplies the transmission.")
    thickness: float = field(0.0, min=0, help="How far light travels inside, in the mesh's units. 0 for a thin wall.")
    thickness_texture: Asset = _image("Its green multiplies the thickness.")
    attenuation_color: OpaqueColor = field((1, 1, 1), help="What white light turns into over the attenuation distance.")
    attenuation_distance: float = field(0.0, min=0, unit="m", help="The way that tints light so. 0 absorbs nothing.")
    ior: float = field(1.5, min=1, help="The index of refraction: 1.33 for water, 1.5 for glass, 2.42 for diamond.")
    specular: float = field(1.0, min=0, max=1, help="How much a surface that is not metal reflects.")
    specular_texture: Asset = _image("Its alpha multiplies the specular amount.")
    specular_color: OpaqueColor = field((1, 1, 1), help="Tints the reflection, seen head on, of what is not metal.")
    specular_color_strength: float = field(1.0, min=0, help="Multiplies the specular colour.")
    specular_color_texture: Asset = _image("Multiplies the specular colour.")
    clearcoat: float = field(0.0, min=0, max=1, help="A layer of varnish on top: 1 for car paint.")
    clearcoat_texture: Asset = _image("Its red multiplies the clearcoat.")
    clearcoat_roughness: float = field(0.0, min=0, max=1, help="The roughness of the varnish.")
    clearcoat_roughness_texture: Asset = _image("Its green multiplies the clearcoat's roughness.")
    clearcoat_normal_texture: Asset = _image("A normal map for the varnish, which is smooth without one.")
    clearcoat_normal_scale: float = field(1.0, help="How strongly the clearcoat's normal map bends the light.")
    sheen_color: OpaqueColor = field((0, 0, 0), help="The soft shine of cloth at a slant. Black for none.")
    sheen_color_texture: Asset = _image("Multiplies the sheen colour.")
    sheen_roughness: float = field(0.0, min=0, max=1, help="Low keeps the sheen to the rim; high spreads it.")
    sheen_roughness_texture: Asset = _image("Its alpha multiplies the sheen's roughness.")
    shader: Asset = field("", accepts="shader", help="A GLSL file that moves the vertices or colours the surface.")
    uniforms: Annotated[dict[str, Any], UniformsType()] = field({}, help="Values for the shader's uniforms.")


class _TextureFields:
    uv_set: int = field(0, min=0, max=1, help="Which of the mesh's two sets of texture coordinates is used.")
    offset: tuple[float, float] = field((0, 0), help="Shifts the texture coordinates.")
    rotation: float = field(0.0, unit="°", help="Turns the texture coordinates.")
    scale: tuple[float, float] = field((1, 1), help="How many times the image repeats.")
    wrap_u: Wrap = field("repeat", help="What lies beyond the image's left and right edges.")
    wrap_v: Wrap = field("repeat", help="What lies beyond the image's top and bottom edges.")
    smooth_magnify: bool = field(True, help="Blend pixels seen from close by. Switch it off for pixel art.")
    smooth_minify: bool = field(True, help="Blend pixels seen from far away.")
    mipmaps: Literal["none", "nearest", "linear"] = field("linear", help="How smaller copies stand in at a distance.")


MATERIAL_FIELDS = declared_fields(_MaterialFields, {})
TEXTURE_FIELDS = declared_fields(_TextureFields, {})


def is_texture(declared: Field) -> bool:
    return declared.declared.accepts == "image"


def value_of(owner: Material | Texture, declared: Field) -> Any:
    """The stored value of a field that is not a texture."""
    value = getattr(owner, declared.name)
    if isinstance(declared.field_type, ColorType):
        return (*to_srgb(value[:3]).round(_DIGITS).tolist(), *value[3:])
    return round(degrees(value), _DIGITS) if declared.name == "rotation" else value


def with_value(owner: Owner, declared: Field, value: Any) -> Owner:
    """A copy with one non-texture field changed. Raises if the value is invalid."""
    value = declared.field_type.check(value, declared.name)
    if isinstance(declared.field_type, ColorType):
        value = (*to_linear(value[:3]).tolist(), *value[3:])
    changed: dict[str, Any] = {declared.name: radians(value) if declared.name == "rotation" else value}
    return replace(owner, **changed)


def with_paths(material: Material, change: Callable[[str], str]) -> Material:
    """A copy with `change` applied to the paths of its shader and of the images among its uniforms."""

    def changed(value: Any) -> Any:
        return change(value) if isinstance(value, str) and value and not value.startswith(BUILTIN) else value

    return replace(material, shader=changed(material.shader), uniforms=map_leaves(material.uniforms, changed))


def with_texture(material: Material, name: str, texture: Texture | None) -> Material:
    changed: dict[str, Any] = {name: texture}
    return replace(material, **changed)
