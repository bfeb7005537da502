"""The scene's lights and sky, as the solver takes them. Exposure is left out, so changing it solves nothing."""

from __future__ import annotations

import math
from functools import cache

import numpy as np

from greenroom.assets.color import linear_color
from greenroom.components.daylight import STAND_IN_BACK, Daylight
from greenroom.components.light3d import Light3D
from greenroom.scene.columns import Floats
from greenroom.scene.graph import Graph
from greenroom.scene.internal import row_of

from ..lights import STAND_IN_COLOR
from ..prefilter import Panorama, resized
from ..sky import SkySource
from .stillness import Mask

BANDS, SECTORS = 8, 16
"""The sphere is cut into bins of equal solid angle: by height from the top, and then by longitude from +X to +Z."""
MOST_LIGHTS = 256
_FINER = 16
_NO_RANGE = 1e15


def lights_of(graph: Graph, sky: SkySource, has_picture: bool, moving: Mask) -> Floats:
    """A row for each light that bounces, with the columns of `transport` up to SHARE."""
    table, columns, rows = graph.tables.of(Light3D), graph.transforms.columns, []
    daylight = sky.radiance if isinstance(sky.radiance, Daylight) else None
    if not len(table) and not has_picture:
        color = np.multiply(STAND_IN_COLOR, sky.intensity) * (daylight.tint if daylight else 1)
        rows.append((0, 0, 0, 0, *(daylight.to_light if daylight else STAND_IN_BACK), *color, _NO_RANGE, 0, 1, -1))
    for light in table:
        row, is_lamp = row_of(light.object), light.kind != "directional"
        if not (light.enabled and light.intensity and columns.active_in_hierarchy[row]) or (is_lamp and moving[row]):
            continue
        color, (_, _, back, position) = (
            np.multiply(linear_color(tuple(light.color)), light.intensity),
            columns.world[row].T,
        )
        if daylight and light is daylight.sun:
            color, back = color * daylight.tint, daylight.to_light
        inner, outer = math.cos(math.radians(light.inner_angle)), math.cos(math.radians(light.outer_angle))
        scale = 1 / max(inner - outer, 0.001)
        cone = (scale, -outer * scale, outer) if light.kind == "spot" else (0, 1, -1)
        back = back if back.any() and light.kind != "point" else (0, 0, 1)
        rows.append((is_lamp, *position * is_lamp, *back, *color, light.range * is_lamp or _NO_RANGE, *cone))
    lights = np.array(rows, float).reshape(-1, 14) + 0.0
    lights[:, 4:7] /= np.linalg.norm(lights[:, 4:7], axis=1, keepdims=True)
    lights[:, 7:10] = lights[:, 7:10].clip(0, 1e20)
    lights = lights[np.isfinite(lights).all(axis=1) & lights[:, 7:10].any(axis=1)]
    lights = lights[np.lexsort(lights.T[::-1])]
    ranks = np.lexsort((-lights[:, 7:10].sum(axis=1), lights[:, 0]))
    return np.asarray(lights[np.sort(ranks[:MOST_LIGHTS])])


@cache
def bin_directions() -> Floats:
    """(bins, N, 3): unit vectors spread evenly over each bin."""
    heights = 1 - 2 * (np.arange(BANDS * _FINER)[:, None] + 0.5) / (BANDS * _FINER)
    turns, out = 2 * np.pi * (np.arange(SECTORS * _FINER) + 0.5) / (SECTORS * _FINER), np.sqrt(1 - heights**2)
    directions = np.dstack(np.broadcast_arrays(out * np.cos(turns), heights, out * np.sin(turns)))
    return directions.reshape(BANDS, _FINER, SECTORS, _FINER, 3).swapaxes(1, 2).reshape(BANDS * SECTORS, -1, 3)


def sky_bins(sky: Daylight | Panorama, turn: float, intensity: float) -> Floats:
    """The sky's mean radiance in each bin."""
    if isinstance(sky, Daylight):
        return np.asarray(sky.radiance(bin_directions()).mean(axis=1) * intensity)
    # Whole texels go to their bins, so that none of a small, bright sun is missed.
    rows, columns = 256, 512
    polar = (np.arange(rows) + 0.5) * np.pi / rows
    bands = ((1 - np.cos(polar)) * BANDS / 2).astype(int)
    sectors = (
        np.floor(((np.arange(columns) + 0.5) / columns - 0.5 - turn / (2 * np.pi)) * SECTORS).astype(int) % SECTORS
    )
    bins, weights = (bands[:, None] * SECTORS + sectors).ravel(), np.sin(polar).repeat(columns)
    colors = np.minimum(resized(sky, rows, columns), 65_000).reshape(-1, 3).T
    return (
        np.column_stack([np.bincount(bins, weights * each) / np.bincount(bins, weights) for each in colors]) * intensity
    )
