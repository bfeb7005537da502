"""Ramps: an even slope between two points, cut into the ground or built up on it."""

import numpy as np

from greenroom.core.errors import InvalidValueError
from greenroom.scene.columns import Floats
from greenroom.scene.grid import Grid

from .brushes import plane_of
from .heightfield import Block, Heightfield, as_steps
from .noise import eased


def ramped(heightfield: Heightfield, world: Floats, start: Floats, end: Floats, width: float, falloff: float) -> Grid:
    """The heights with a ramp between two local points. `width` and `falloff` are in world metres."""
    across, grid = plane_of(heightfield, world), heightfield.grid
    first, last = start[::2] / heightfield.spacing, end[::2] / heightfield.spacing
    way = across @ (last - first)
    if (length := float(np.linalg.norm(way))) < 1e-6:
        raise InvalidValueError("A ramp's start and end must not be at the same place, or one above the other.")
    forward, sideways = way / length @ across, np.array([-way[1], way[0]]) / length @ across
    reach = (width / 2 + falloff) * np.linalg.norm(np.linalg.inv(across), axis=1)
    (low_x, low_z), (high_x, high_z) = np.minimum(first, last) - reach, np.maximum(first, last) + reach
    for rows in Block.between(low_x, low_z, high_x, high_z, heightfield.half).strips():
        # Take only the stretch of the ramp that crosses these rows, so that a diagonal one costs its own area.
        top, bottom = rows.z, rows.z + rows.depth - 1
        rise = last[1] - first[1]
        parts = (
            (np.array([top - reach[1], bottom + reach[1]]) - first[1]) / rise if abs(rise) > 1e-9 else np.arange(2.0)
        )
        ends = first[0] + (last[0] - first[0]) * parts.clip(0, 1)
        if not (block := Block.between(ends.min() - reach[0], top, ends.max() + reach[0], bottom, heightfield.half)):
            continue
        xs, zs = block.xs - first[0], block.zs - first[1]
        along, aside = xs * forward[0] + zs * forward[1], np.abs(xs * sideways[0] + zs * sideways[1])
        on_it = along.clip(0, length)
        away = np.hypot(along - on_it, np.maximum(aside - width / 2, 0))
        cover = eased((1 - away / falloff).clip(0, 1)) if falloff else away < 1e-9
        heights, level = heightfield.heights(block), start[1] + (end[1] - start[1]) * on_it / length
        grid = grid.written(block.x, block.z, as_steps(heights + (level - heights) * cover))
    return grid
