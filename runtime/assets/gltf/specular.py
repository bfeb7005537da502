"""Converts specular-glossiness materials to the closest metallic-roughness ones."""

from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ..color import to_linear, to_srgb
from ..image import ComputedImage, Pixels
from ..material import Material, Texture

Colors = NDArray[np.floating]

_DIELECTRIC = 0.04
_ROWS_AT_ONCE = 64
_LINEAR = np.stack([*[to_linear(np.arange(256) / 255)] * 3, np.arange(256) / 255]).astype(np.float32)


def _brightness(color: Colors) -> Colors:
    return np.sqrt(color**2 @ np.array([0.299, 0.587, 0.114], color.dtype))[..., None]


def _solved(diffuse: Colors, specular: Colors) -> tuple[Colors, Colors]:
    """Solve for the base colour and metalness that give the same diffuse and specular reflectance.

    With F the reflectance of a dielectric, diffuse·(1 - max specular) = base·(1 - F)·(1 - metal) and specular = F·(1 -
    metal) + base·metal. Eliminating base leaves a quadratic in metal.
    """
    scattered = diffuse * (1 - specular.max(axis=-1, keepdims=True)) / (1 - _DIELECTRIC)
    b = _brightness(scattered) + _brightness(specular) - 2 * _DIELECTRIC
    c = _DIELECTRIC - _brightness(specular)
    root = (np.sqrt(np.maximum(b * b - 4 * _DIELECTRIC * c, 0)) - b) / (2 * _DIELECTRIC)
    metal = np.where(c < 0, root.clip(0, 1), 0)
    as_dielectric = scattered / np.maximum(1 - metal, 1e-6)
    as_metal = (specular - _DIELECTRIC * (1 - metal)) / np.maximum(metal, 1e-6)
    return (as_dielectric + (as_metal - as_dielectric) * metal**2).clip(0, 1), metal


def from_specular_glossiness(material: Material, shine: tuple[float, ...], shine_map: Texture | None) -> Material:
    """Convert a material whose base colour and texture hold the diffuse. `shine` is specular RGB, then glossiness."""
    diffuse_map, alpha = material.base_color_texture, material.base_color[3]
    if shine_map is None and (diffuse_map is None or max(shine[:3]) <= _DIELECTRIC):
        # For a non-metal the base colour is proportional to the diffuse colour, so the texture needs no conversion.
        base, metal = _solved(np.array(material.base_color[:3]), np.array(shine[:3]))
        red, green, blue = base.tolist()
        return replace(material, base_color=(red, green, blue, alpha), metallic=metal.item(), roughness=1 - shine[3])
    maps = cache(lambda: _converted_maps(material, shine, shine_map))
    layout = diffuse_map or shine_map
    assert layout is not None
    name = layout.image.name
    return replace(
        material,
        base_color=(1.0, 1.0, 1.0, alpha),
        base_color_texture=replace(layout, image=ComputedImage(f"{name} colour", lambda: maps()[0])),
        metallic=1.0,
        roughness=1.0,
        metallic_roughness_texture=replace(layout, image=ComputedImage(f"{name} metal", lambda: maps()[1])),
    )


def _converted_maps(material: Material, shine: tuple[float, ...], shine_map: Texture | None) -> tuple[Pixels, Pixels]:
    white = np.full((1, 1, 4), 255, np.uint8)
    sources = [each.image.pixels if each else white for each in (material.base_color_texture, shine_map)]
    height, width = (max(each.shape[axis] for each in sources) for axis in (0, 1))
    color, surface = np.empty((height, width, 4), np.uint8), np.full((height, width, 4), 255, np.uint8)
    for top in range(0, height, _ROWS_AT_ONCE):
        rows = np.arange(top, min(top + _ROWS_AT_ONCE, height))
        diffuse, specular = (
            _LINEAR[np.arange(4), each[rows * len(each) // height][:, np.arange(width) * each.shape[1] // width]]
            for each in sources
        )
        specular *= shine
        base, metal = _solved(diffuse[..., :3] * np.array(material.base_color[:3], np.float32), specular[..., :3])
        color[rows] = (np.dstack([to_srgb(base), diffuse[..., 3]]) * 255).round()
        surface[rows, :, 1:3] = (np.dstack([1 - specular[..., 3], metal]) * 255).round()
    return color, surface
