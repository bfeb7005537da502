"""Brush shapes: pictures of how strongly a brush works at each place under it."""

import os
from functools import lru_cache
from typing import Any

import numpy as np

from greenroom.assets.image import Image
from greenroom.assets.limits import read_asset
from greenroom.core.errors import InvalidValueError
from greenroom.scene.columns import Floats

from .height_maps import RAW_SUFFIXES, WHITE, read_height_map
from .noise import eased, noise

PLAIN = ("round", "square")
"""These are formulas, with an edge as hard as asked for."""
BUILT_IN = (*PLAIN, "clouds", "ridges", "splatter", "streaks")
LARGEST = 1024
"""A larger picture is reduced to this many pixels a side."""
_GENERATED_SIDE = 192
_GREY_16_BITS = slice(24, 26), b"\x10\x00"
"""Where a PNG's header has its depth and colour type, and their values for 16-bit grey."""


class Picture:
    """Strengths from 0 to 1, top row first. The longer side spans the brush."""

    def __init__(self, strengths: Floats) -> None:
        self._levels = {0: strengths.astype(np.float32)}
        self._reach = np.divide(strengths.shape, max(strengths.shape))
        if max(strengths.shape) > LARGEST:
            self._levels[0] = self._reduced(max(strengths.shape) / LARGEST)

    def _reduced(self, factor: float) -> Any:
        import PIL.Image

        depth, width = (max(round(each / factor), 1) for each in self._levels[0].shape)
        return np.asarray(PIL.Image.fromarray(self._levels[0]).resize((width, depth), PIL.Image.Resampling.BOX))

    def at(self, right: Floats, down: Floats, step: float) -> Floats:
        """Sample it at places from -1 to 1 that are `step` apart, averaging the detail between them."""
        level = int(np.clip(np.log2(max(step * max(self._levels[0].shape) / 2, 1)), 0, 10))
        if level not in self._levels:
            self._levels[level] = self._reduced(2**level)
        pixels, down, right = self._levels[level], down / self._reach[0], right / self._reach[1]
        rows, columns = (
            np.clip((each + 1) * count / 2 - 0.5, 0, count - 1)
            for each, count in zip((down, right), pixels.shape, strict=True)
        )
        row, column = rows.astype(np.intp), columns.astype(np.intp)
        next_row, next_column = np.minimum(row + 1, len(pixels) - 1), np.minimum(column + 1, pixels.shape[1] - 1)
        upper, lower = (
            pixels[each, column] + (pixels[each, next_column] - pixels[each, column]) * (columns - column)
            for each in (row, next_row)
        )
        return np.where(np.maximum(np.abs(right), np.abs(down)) <= 1, upper + (lower - upper) * (rows - row), 0)


Shape = str | Picture
"""A name in BUILT_IN, or a picture."""


def is_round(shape: Shape) -> bool:
    """Whether it keeps within the brush's circle, and leaves out the corners of its square."""
    return isinstance(shape, str) and shape != "square"


def strength(shape: Shape, right: Floats, down: Floats, hardness: float, step: float) -> Floats:
    """A shape's strength at places from -1 to 1 that are `step` apart."""
    if isinstance(shape, Picture):
        return shape.at(right, down, step)
    away = np.maximum(np.abs(right), np.abs(down)) if shape == "square" else np.hypot(right, down)
    falloff = eased(np.clip((1 - away) / max(1 - hardness, 1e-9), 0, 1))
    return falloff if shape in PLAIN else falloff * _pattern(shape).at(right, down, step)


@lru_cache
def _pattern(name: str) -> Picture:
    x = np.linspace(-1, 1, _GENERATED_SIDE)
    z = x[:, None]
    if name == "clouds":
        values = 0.55 + 1.3 * noise(x * 2.5, z * 2.5, 3, 5)
    elif name == "ridges":
        creases = sum((1 - np.abs(noise(x * 2**each, z * 2**each, each, 1))) ** 3 / 2**each for each in range(1, 5))
        values = creases / np.max(creases)
    elif name == "splatter":
        values = (noise(x * 6, z * 6, 5, 2) - 0.1) * 5
    else:
        values = 0.45 + 1.8 * noise(x * 9, z * 0.8, 7, 2)
    return Picture(np.clip(values, 0, 1))


def read_picture(path: str) -> Picture:
    """A file as a brush. It is read again only after it has changed."""
    found = os.stat(path) if os.path.isfile(path) else None
    return _read(path, found and (found.st_mtime_ns, found.st_size))


@lru_cache(maxsize=8)
def _read(path: str, stamp: object) -> Picture:
    data = read_asset(path, 1 << 28)
    if path.lower().endswith(RAW_SUFFIXES) or (
        data.startswith(b"\x89PNG") and data[_GREY_16_BITS[0]] == _GREY_16_BITS[1]
    ):
        strengths = read_height_map(path).levels / WHITE
    else:
        pixels = Image(path, lambda: data, path, upright=True).pixels
        alpha = pixels[..., 3] / np.float32(255)
        strengths = pixels[..., :3].max(axis=2) / np.float32(255) * alpha
        if not strengths.any() and alpha.min() < 1:
            # Paint programs keep their brushes as black on a clear ground.
            strengths = alpha
    if not strengths.any():
        raise InvalidValueError(f"{path} is all black or clear, so as a brush it would do nothing.")
    return Picture(strengths)
