"""What a material has beyond metalness and roughness: glass, specular colour, clearcoat and sheen, for the GPU."""

import math

import moderngl
import numpy as np
import PIL.Image

from greenroom.assets.image import Image, Pixels
from greenroom.assets.material import Material, Texture

from ..graphics import Graphics, Resources
from ..textures import readable_pixels

_MAPS = (
    *("transmission", "thickness", "specular", "specular_color"),
    *("clearcoat", "clearcoat_roughness", "clearcoat_normal", "sheen_color", "sheen_roughness"),
)
"""In the order of include/layer_maps.glsl."""
_LARGEST_SIDE = 2048
_LARGEST = 1e30


class Layers:
    """The defines, the uniforms and the maps. The maps share an array texture, as OpenGL 3.3 has few samplers."""

    def __init__(self, graphics: Graphics, resources: Resources, material: Material, is_lit: bool) -> None:
        maps = [material.textures.get(f"{name}_texture") if is_lit else None for name in _MAPS]
        maps = [each if each and readable_pixels(each.image) is not None else None for each in maps]
        images = tuple({each.image: None for each in maps if each})
        self.array = resources.shared((Layers, images), lambda: _array(graphics.ctx, images)) if images else None
        self.is_glass = is_lit and material.transmission > 0
        specular = [min(part * material.specular_color_strength, _LARGEST) for part in material.specular_color]
        found = {
            "GLASS": self.is_glass,
            "CLEARCOAT": material.clearcoat > 0,
            "SHEEN": any(material.sheen_color),
            "LAYER_MAPS": bool(images),
        }
        self.defines: tuple[str, ...] = ()
        self.rows = np.zeros((0, 4), np.float32)
        if is_lit and (any(found.values()) or (material.ior, material.specular, *specular) != (1.5, 1, 1, 1, 1)):
            self.defines = ("LAYERS", *(name for name, is_used in found.items() if is_used))
            reach = max(material.attenuation_distance, 1e-9) if material.attenuation_distance else math.inf
            rows = [
                (material.transmission, min(material.thickness, _LARGEST), min(material.ior, _LARGEST), 0),
                (*(-math.log(max(part, 1e-12)) / reach for part in material.attenuation_color), 0),
                (*specular, material.specular),
                (*material.sheen_color, material.sheen_roughness),
                (material.clearcoat, material.clearcoat_roughness, material.clearcoat_normal_scale, 0),
            ]
            mappings = [_mapping(each, images) for each in maps]
            self.rows = np.concatenate([rows, *mappings]).clip(-_LARGEST, _LARGEST).astype(np.float32)


def _mapping(texture: Texture | None, images: tuple[Image, ...]) -> list[tuple[float, ...]]:
    """As any Mapping, with what the array's one sampler cannot say for each of its layers in the spare places."""
    if texture is None:
        return [(0, 0, 0, 0)] * 3
    cos, sin, (across, down) = math.cos(texture.rotation), math.sin(texture.rotation), texture.scale
    height, width = texture.image.pixels.shape[:2]
    sign = 1 if texture.smooth_magnify else -1
    wraps = [("repeat", "mirror", "clamp").index(each) for each in (texture.wrap_u, texture.wrap_v)]
    return [
        (cos * across, sin * down, texture.offset[0], width * sign),
        (-sin * across, cos * down, texture.offset[1], height * (-1 if texture.mipmaps == "none" else 1)),
        (*wraps, texture.uv_set, images.index(texture.image) + 1),
    ]


def _array(ctx: moderngl.Context, images: tuple[Image, ...]) -> moderngl.TextureArray:
    height, width = (min(max(each.pixels.shape[axis] for each in images), _LARGEST_SIDE) for axis in (0, 1))
    array = ctx.texture_array((width, height, len(images)), 4)
    for layer, image in enumerate(images):
        array.write(_resized(image.pixels, width, height), (0, 0, layer, width, height, 1))
    array.build_mipmaps()
    return array


def _resized(pixels: Pixels, width: int, height: int) -> bytes:
    if pixels.shape[:2] == (height, width):
        return pixels.tobytes()
    # As CMYK, so that Pillow does not take the fourth channel for opacity and weigh the others by it.
    image = PIL.Image.frombytes("CMYK", pixels.shape[1::-1], pixels.tobytes())
    return image.resize((width, height), PIL.Image.Resampling.BILINEAR).tobytes()
