"""The sky that follows the sun: what the sun's height does to sunlight, sky, ground and fog. All colours are linear."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from greenroom.assets.color import to_linear
from greenroom.scene.columns import Floats
from greenroom.scene.graph import Graph

from .light3d import Light3D

STAND_IN_BACK = (-0.33, 0.80, 0.50)
"""The direction to the sun of a scene that has none."""

_PALETTE = np.array(
    [
        # The sun's elevation; the sky overhead; the horizon; what is added to the horizon on the sun's side.
        (-18, 0.030, 0.036, 0.056, 0.052, 0.061, 0.088, 0.00, 0.00, 0.00),
        (-12, 0.038, 0.046, 0.078, 0.064, 0.070, 0.105, 0.03, 0.015, 0.01),
        (-6, 0.066, 0.084, 0.155, 0.120, 0.120, 0.180, 0.38, 0.15, 0.03),
        (-2, 0.092, 0.120, 0.225, 0.220, 0.185, 0.240, 0.75, 0.24, 0.02),
        (2, 0.115, 0.155, 0.300, 0.380, 0.285, 0.320, 1.10, 0.38, 0.03),
        (8, 0.150, 0.225, 0.420, 0.520, 0.480, 0.500, 0.70, 0.34, 0.06),
        (20, 0.180, 0.295, 0.540, 0.620, 0.660, 0.720, 0.22, 0.15, 0.05),
        (45, 0.200, 0.335, 0.610, 0.620, 0.700, 0.800, 0.00, 0.00, 0.00),
    ]
)
_OPTICAL_DEPTH = np.array((0.035, 0.085, 0.17))
"""Of clear air straight up, for red, green and blue."""
_MOONLIGHT = np.array((0.085, 0.105, 0.15))
"""As a share of the sun's light. It is far brighter than life, so that night needs no other exposure than day."""
_GROUND_HAZE = 0.1
_SUN_OVER_SKY = 2.5
"""How much more light level ground gets from a high sun than from the sky."""


@dataclass(frozen=True)
class Daylight:
    to_sun: tuple[float, float, float]
    """A unit vector. It points below the horizon at night."""
    ground_color: tuple[float, ...]
    """The Environment's, in sRGB: the ground as it is at noon."""
    sun: Light3D | None = None

    @property
    def elevation(self) -> float:
        return math.degrees(math.asin(min(max(self.to_sun[1], -1), 1)))

    @property
    def turn(self) -> float:
        """The angle that turns a panorama with the sun in its middle to where the sun is, in radians."""
        return -math.atan2(self.to_sun[2], self.to_sun[0])

    @property
    def night(self) -> float:
        """0 until the sun has set, rising to 1 as the moon and the stars come out."""
        return _smoothstep(-3, -14, self.elevation)

    @property
    def to_light(self) -> Floats:
        """Where the sun's Light3D shines from: the sun, or at night the full moon opposite it."""
        return np.array([-each for each in self.to_sun] if self.night else self.to_sun)

    @cached_property
    def tint(self) -> Floats:
        """What multiplies the colour of the sun's Light3D. It is white with the sun overhead."""
        if self.night:
            return np.asarray(_MOONLIGHT * self.night)
        return self._through_air * _smoothstep(-1, 1, self.elevation)

    @property
    def disc(self) -> Floats:
        """The colour of the sun's disc, which the horizon hides."""
        return self._through_air * _smoothstep(-4, -1, self.elevation)

    @property
    def _through_air(self) -> Floats:
        # Kasten and Young: how many times more air the light crosses than from straight up.
        height = max(self.elevation, 0)
        air = 1 / (math.sin(math.radians(height)) + 0.50572 * (height + 6.07995) ** -1.6364)
        return np.asarray(np.exp(-_OPTICAL_DEPTH * max(air - 1, 0)))

    @cached_property
    def colors(self) -> Floats:
        """(4, 3): the colour of each of `sky_shapes`."""
        sky, horizon, glow = np.reshape([np.interp(self.elevation, _PALETTE[:, 0], c) for c in _PALETTE.T[1:]], (3, 3))
        lit = (sky + horizon) / (_PALETTE[-1, 1:4] + _PALETTE[-1, 4:7]) + _SUN_OVER_SKY * self.tint * self.to_light[1]
        ground = np.multiply(to_linear(self.ground_color), lit) / (1 + _SUN_OVER_SKY)
        return np.array([sky, horizon, glow, ground + (horizon - ground) * _GROUND_HAZE])

    @property
    def fog_tint(self) -> Floats:
        """What multiplies the colour of fog: the horizon all round, against that of noon."""
        return np.asarray((self.colors[1] + self.colors[2] * 0.2) / _PALETTE[-1, 4:7])

    def radiance(self, directions: Floats) -> Floats:
        """The sky along unit vectors (..., 3), before `Environment.intensity`, without sun, moon or stars."""
        longitude = np.arctan2(directions[..., 2], directions[..., 0]) + self.turn
        return sky_shapes(directions[..., 1], longitude) @ self.colors


def sky_shapes(height: Floats, from_sun: Floats) -> Floats:
    """(..., 4): the shares of sky, horizon, glow and ground, by a direction's y and its longitude from the sun.

    The sky at any hour is a sum of these four, so they are blurred for lighting only once.
    """
    above, level = height > 0, 1 - np.minimum(np.abs(height), 1)
    haze = level ** np.where(above, 5, 14)
    glow = level ** np.where(above, 6, 24) * np.exp(2.2 * (np.cos(from_sun) - 1))
    return np.stack(np.broadcast_arrays((1 - haze) * above, haze, glow, (1 - haze) * ~above), axis=-1)


def find_sun(graph: Graph) -> Light3D | None:
    """The brightest directional light that shines."""
    suns = [
        each
        for each in graph.tables.of(Light3D)
        if each.kind == "directional" and each.enabled and each.intensity and each.object.active_in_hierarchy
    ]
    return max(suns, key=lambda each: (each.intensity * max(to_linear(each.color)), -each.object.id), default=None)


def _smoothstep(start: float, stop: float, value: float) -> float:
    share = min(max((value - start) / (stop - start), 0), 1)
    return share * share * (3 - 2 * share)
