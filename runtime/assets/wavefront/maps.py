"""MTL's separate texture maps, packed as glTF has them."""

import numpy as np

from ..image import ComputedImage, Image, Pixels


def _resized(pixels: Pixels, like: Pixels) -> Pixels:
    import PIL.Image

    return (
        pixels
        if pixels.shape[:2] == like.shape[:2]
        else np.asarray(PIL.Image.fromarray(pixels).resize(like.shape[1::-1]))
    )


def opacity(mask: Image, *, is_colour_map: bool) -> Pixels:
    """The mask's alpha channel, or its grey level if it is a separate, fully opaque picture."""
    alpha = mask.pixels[..., 3]
    return alpha if is_colour_map or alpha.min() < 255 else mask.pixels[..., 1]


def with_opacity(color: Image | None, mask: Image) -> Image:
    def compute() -> Pixels:
        alpha = opacity(mask, is_colour_map=False)
        rgb = np.full((*alpha.shape, 3), 255, np.uint8) if color is None else color.pixels[..., :3]
        larger = max(rgb, alpha, key=len)
        return np.dstack([_resized(rgb, larger), _resized(alpha, larger)])

    return ComputedImage(f"{mask.name} opacity", compute)


def metallic_roughness(metallic: Image | None, roughness: Image | None) -> Image:
    given = [each for each in (roughness, metallic) if each]

    def compute() -> Pixels:
        larger = max((each.pixels for each in given), key=len)
        packed = np.full_like(larger, 255)
        for channel, image in ((1, roughness), (2, metallic)):
            if image:
                packed[..., channel] = _resized(image.pixels[..., 1], larger)
        return packed

    return ComputedImage(f"{given[0].name} metal", compute)


def is_normal_map(image: Image) -> bool:
    """A height map is grey, while most normals point out of the surface, which is blue."""
    red, green, blue = image.pixels[::7, ::7, :3].reshape(-1, 3).mean(axis=0)
    return bool(blue > 170 and blue > max(red, green) + 20)
