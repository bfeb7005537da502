"""The textures of the sky that follows the sun. They have the sun in their middle, and are turned to face it."""

from functools import cache

import moderngl
import numpy as np
from numpy.typing import NDArray

from greenroom.components.daylight import Daylight, sky_shapes

from .prefilter import blurred_by_roughness, polar_angles

_BACKGROUND_SIZE = (256, 64)
_LIGHTING_SIZE = (32, 32)


def _shapes(rows: int, columns: int) -> NDArray[np.float32]:
    longitudes = ((np.arange(columns) + 0.5) / columns - 0.5) * 2 * np.pi
    return sky_shapes(np.cos(polar_angles(rows))[:, None], longitudes).astype(np.float32)


@cache
def _sharp_and_blurred() -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    sharp = _shapes(*_BACKGROUND_SIZE)
    return sharp, blurred_by_roughness(sharp, *_LIGHTING_SIZE)


class SunSkyTextures:
    """Blurring is linear, so a change of hour only mixes the blurred shapes in other colours."""

    def __init__(self, ctx: moderngl.Context) -> None:
        sharp, blurred = _sharp_and_blurred()
        self.background = ctx.texture((sharp.shape[1], sharp.shape[0]), 4, dtype="f2")
        self.lighting = ctx.texture3d((blurred.shape[2], blurred.shape[1], len(blurred)), 4, dtype="f2")
        self.background.repeat_y = self.lighting.repeat_y = self.lighting.repeat_z = False
        self._painted = b""

    def paint(self, daylight: Daylight) -> None:
        if (wanted := daylight.colors.tobytes()) != self._painted:
            self._painted = wanted
            colors = np.pad(daylight.colors, ((0, 0), (0, 1)), constant_values=1).astype(np.float32)
            sharp, blurred = ((each.reshape(-1, 4) @ colors).astype(np.float16) for each in _sharp_and_blurred())
            self.background.write(sharp)
            self.lighting.write(blurred)

    def release(self) -> None:
        self.background.release()
        self.lighting.release()
