"""Conversion between sRGB (fields and images) and linear colour (materials)."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray


def to_linear(srgb: ArrayLike) -> NDArray[np.float64]:
    value = np.clip(np.asarray(srgb, np.float64), 0, 1)
    return np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)


@lru_cache(maxsize=256)
def linear_color(srgb: tuple[float, ...]) -> tuple[float, ...]:
    """`to_linear` for a field's colour that every frame needs. numpy is slow on three numbers."""
    return tuple(to_linear(srgb).tolist())


def to_srgb(linear: ArrayLike) -> NDArray[np.float64]:
    value = np.clip(np.asarray(linear, np.float64), 0, 1)
    # Rounding keeps white at exactly 1.
    return np.where(value <= 0.0031308, value * 12.92, 1.055 * value ** (1 / 2.4) - 0.055).round(12)
