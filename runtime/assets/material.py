"""Materials, in glTF's metallic-roughness model. Colours here are linear."""

from dataclasses import dataclass, field
from typing import Literal

from greenroom.scene.values import FrozenDict

from .image import Image

MATERIAL_SUFFIX = ".material.json"
ENDLESS_IOR = 1e6
"""Stands for glTF's index of 0, at which the specular colour is the reflectance itself."""

Wrap = Literal["repeat", "clamp", "mirror"]


@dataclass(frozen=True)
class Texture:
    """An image and how it is sampled. UV (0, 0) is its top left corner."""

    image: Image
    uv_set: int = 0
    offset: tuple[float, float] = (0.0, 0.0)
    rotation: float = 0.0
    """Radians, as in KHR_texture_transform."""
    scale: tuple[float, float] = (1.0, 1.0)
    wrap_u: Wrap = "repeat"
    wrap_v: Wrap = "repeat"
    smooth_magnify: bool = True
    smooth_minify: bool = True
    mipmaps: Literal["none", "nearest", "linear"] = "linear"


@dataclass(frozen=True, eq=False)
class Material:
    name: str = ""
    base_color: tuple[float, float, float, float] = (1.0, 1.0, 1.0, 1.0)
    base_color_texture: Texture | None = None
    metallic: float = 0.0
    roughness: float = 0.6
    metallic_roughness_texture: Texture | None = None
    """Roughness in green, metalness in blue."""
    normal_texture: Texture | None = None
    normal_scale: float = 1.0
    occlusion_texture: Texture | None = None
    occlusion_strength: float = 1.0
    emissive: tuple[float, float, float] = (0.0, 0.0, 0.0)
    emissive_strength: float = 1.0
    emissive_texture: Texture | None = None
    alpha_mode: Literal["opaque", "mask", "blend"] = "opaque"
    alpha_cutoff: float = 0.5
    double_sided: bool = False
    unlit: bool = False
    transmission: float = 0.0
    transmission_texture: Texture | None = None
    thickness: float = 0.0
    thickness_texture: Texture | None = None
    attenuation_color: tuple[float, float, float] = (1.0, 1.0, 1.0)
    attenuation_distance: float = 0.0
    """0 stands for glTF's default, an endless distance."""
    ior: float = 1.5
    specular: float = 1.0
    specular_texture: Texture | None = None
    specular_color: tuple[float, float, float] = (1.0, 1.0, 1.0)
    specular_color_strength: float = 1.0
    specular_color_texture: Texture | None = None
    clearcoat: float = 0.0
    clearcoat_texture: Texture | None = None
    clearcoat_roughness: float = 0.0
    clearcoat_roughness_texture: Texture | None = None
    clearcoat_normal_texture: Texture | None = None
    clearcoat_normal_scale: float = 1.0
    sheen_color: tuple[float, float, float] = (0.0, 0.0, 0.0)
    sheen_color_texture: Texture | None = None
    sheen_roughness: float = 0.0
    sheen_roughness_texture: Texture | None = None
    shader: str = ""
    """The path of a shader file, or the name of a built-in one."""
    uniforms: FrozenDict = field(default_factory=FrozenDict)

    @property
    def textures(self) -> dict[str, Texture]:
        """The textures that are set, by field name."""
        return {name: value for name, value in vars(self).items() if isinstance(value, Texture)}


PLAIN = Material()
MISSING = Material("Missing", base_color=(1.0, 0.0, 1.0, 1.0), unlit=True, double_sided=True)
