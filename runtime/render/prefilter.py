"""Precomputation for image-based lighting (Karis's split sum): the prefiltered sky and the BRDF lookup table."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

Panorama = NDArray[np.float32]
"""(height, width, 3), equirectangular, with straight up in the first row."""

_ROWS_BY_ROUGHNESS = (128, 128, 64, 32, 32, 32, 32, 32, 32, 32)
"""The panorama height used for roughness 0.1 to 1. A wider lobe needs fewer rows."""
_RESPONSE_SIZE = 32
"""The side of the BRDF lookup table. Must match include/lighting.glsl."""


def polar_angles(rows: int) -> NDArray[np.float64]:
    return (np.arange(rows) + 0.5) * np.pi / rows


def resized(panorama: Panorama, rows: int, columns: int) -> Panorama:
    """Resize a panorama: shrink by averaging, enlarge by linear interpolation that wraps at the seam."""
    for axis, new in ((0, rows), (1, columns)):
        old = panorama.shape[axis]
        if new < old:
            edges = np.arange(new + 1) * old // new
            shares = np.expand_dims(1 / np.diff(edges), (1 - axis, 2)).astype(np.float32)
            panorama = np.add.reduceat(panorama, edges[:-1], axis) * shares
        elif new > old:
            before, part = np.divmod((np.arange(new) + 0.5) * old / new - 0.5, 1)
            first, second = (
                panorama.take(before.astype(int) + k, axis, mode="wrap" if axis else "clip") for k in (0, 1)
            )
            panorama = first + (second - first) * np.expand_dims(part, (1 - axis, 2)).astype(np.float32)
    return panorama


def blurred_by_roughness(panorama: Panorama, rows: int, columns: int) -> NDArray[np.float32]:
    """(11, rows, columns, 3): the sky prefiltered for roughness 0, 0.1 ... 1. The last level is the diffuse light."""
    sharp = resized(panorama, rows, columns)
    levels = [sharp]
    for step, enough in enumerate(_ROWS_BY_ROUGHNESS, 1):
        few = min(enough, rows)
        levels.append(resized(_convolved(resized(sharp, few, few * 2), step / 10), rows, columns))
    return np.stack(levels)


def _convolved(panorama: Panorama, roughness: float) -> Panorama:
    """Convolve with the GGX lobe by FFT: between two rows, the lobe depends only on the difference in longitude."""
    rows, columns = panorama.shape[:2]
    polar = polar_angles(rows).astype(np.float32)
    turns = np.cos(np.arange(columns, dtype=np.float32) * (2 * np.pi / columns))
    spectrum = np.fft.rfft(panorama, axis=1)
    result = np.empty_like(spectrum)
    for row in range(rows // 2):
        cosine = (np.sin(polar[row]) * np.sin(polar))[:, None] * turns + (np.cos(polar[row]) * np.cos(polar))[:, None]
        # With the view along the normal, (n . h)^2 is (1 + n . l) / 2.
        lobe = np.maximum(cosine, 0) * np.sin(polar)[:, None] / ((1 - cosine) + (1 + cosine) * roughness**4) ** 2
        weights = np.fft.rfft(lobe / lobe.sum(), axis=1).real[..., None]
        result[row] = (weights * spectrum).sum(axis=0)
        result[-1 - row] = (weights[::-1] * spectrum).sum(axis=0)
    return np.maximum(np.fft.irfft(result, columns, axis=1), 0).astype(np.float32)


@cache
def split_sum() -> NDArray[np.float16]:
    """The BRDF lookup table, (roughness, n . v, 2). Under a uniform sky a surface reflects `f0 * first + second`."""
    steps = np.linspace(0, 1, _RESPONSE_SIZE).clip(0.005)
    alpha2, nv = steps[:, None, None] ** 4, steps[None, :, None]
    # Importance-sample GGX, with half vectors on a golden spiral.
    index = np.arange(256, dtype=np.float32) + 0.5
    share = index / len(index)
    nh = np.sqrt((1 - share) / (1 + (alpha2 - 1) * share))
    vh = np.maximum(np.sqrt((1 - nv**2) * (1 - nh**2)) * np.cos(index * 2.399963) + nv * nh, 0)
    nl = np.maximum(2 * vh * nh - nv, 0)
    visibility = 0.5 / (nl * np.sqrt(nv**2 * (1 - alpha2) + alpha2) + nv * np.sqrt(nl**2 * (1 - alpha2) + alpha2))
    weight, fresnel = 4 * visibility * nl * vh / nh, (1 - vh) ** 5
    return np.stack([(weight * (1 - fresnel)).mean(axis=2), (weight * fresnel).mean(axis=2)], axis=2).astype(np.float16)
