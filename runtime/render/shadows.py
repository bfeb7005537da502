"""Shadow maps: the projection of each, and its tile in the atlas.

A projection changes in steps, so that a map can be kept while the camera and the scene's bounds move a little.
"""

from __future__ import annotations

import math
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from greenroom.scene.columns import Floats
from greenroom.spatial.view import frustum_planes

if TYPE_CHECKING:
    from .render_context import RenderContext

_CUBE_BACKS = np.array([(-1, 0, 0), (1, 0, 0), (0, -1, 0), (0, 1, 0), (0, 0, -1), (0, 0, 1)], float)
"""The back axis of each cube face, in the order in which include/shadows.glsl picks a face."""
_WIDEST_SPOT = math.radians(65)
"""A wider cone takes six faces, as a point light does."""
_BORDER = 4
"""Texels of padding around each map, for the filter."""
_SIZE_STEPS = 4
"""Cascade sizes are quantized to this many steps per doubling, so that shadows do not shimmer as the camera moves."""
_SLACK = 0.1
"""How far a cascade may lie from the slice of the view that it covers, as a share of its radius."""
_RIM = 1.1
"""A cascade's half width over its radius. The shader fades it out towards its edge."""
_DEPTH_STEP = 4
"""Along the light, a cascade's origin moves in steps of this many half widths."""
_BOUNDS_STEPS = 64
"""The scene's bounds are rounded outwards to about this many steps along their diagonal."""


@dataclass
class Tile:
    """Read its properties only once `place_tiles` has placed it."""

    axes: Floats
    """The light's right, up and back, as rows."""
    origin: Floats
    """In the world: the point or spot light, or a point on the cascade's axis. The map is drawn relative to it."""
    half_width: float
    """In metres. For a point or spot light, it is measured one metre from the light."""
    near: float
    far: float
    perspective: bool
    follows_camera: bool = False
    viewport: tuple[int, int, int, int] = (0, 0, 1, 1)

    @cached_property
    def key(self) -> Hashable:
        """Equal for tiles that draw alike."""
        lens = self.half_width, self.near, self.far, self.perspective
        return self.axes.tobytes(), self.origin.tobytes(), lens, self.viewport

    @cached_property
    def planes(self) -> Floats:
        """The six planes of the frustum, in the world."""
        return frustum_planes(self.clip, self.origin)

    @property
    def texel(self) -> float:
        return 2 * self.half_width / (self.viewport[2] - 2 * _BORDER)

    @cached_property
    def clip(self) -> Floats:
        """The matrix from positions relative to `origin` to the light's clip space."""
        view = np.eye(4)
        view[:3, :3] = self.axes
        zoom, span = 2 / (self.texel * self.viewport[2]), self.near - self.far
        lens = np.diag([zoom, zoom, 0, 0])
        if self.perspective:
            lens[2:, 2:] = ((self.far + self.near) / span, 2 * self.far * self.near / span), (-1, 0)
        else:
            lens[2:, 2:] = (2 / span, (self.far + self.near) / span), (0, 1)
        return lens @ view


def _axes(back: Floats) -> Floats:
    x, y, z = back.tolist()
    length = math.hypot(x, z if abs(y) < 0.999 else y)
    a, b, c = (z / length, 0.0, -x / length) if abs(y) < 0.999 else (y / length, -x / length, 0.0)
    return np.array([(a, b, c), (y * c - z * b, z * a - x * c, x * b - y * a), (x, y, z)])


def rounded_out(bounds: Floats) -> Floats:
    step = 2.0 ** math.floor(math.log2(max(math.dist(*bounds.tolist()), 1e-9))) / _BOUNDS_STEPS
    return np.array([np.floor(bounds[0] / step) * step, np.ceil(bounds[1] / step) * step])


def _stepped(size: float) -> float:
    return float(2 ** (math.ceil(math.log2(max(size, 1e-9)) * _SIZE_STEPS) / _SIZE_STEPS))


def sun_tiles(context: RenderContext, back: Floats, bounds: Floats, cascades: int) -> list[Tile]:
    """Fit cascades to slices of the view, nearest first. Bounding spheres keep their size as the camera turns."""
    view, axes, forward = context.view, _axes(back), np.array(context.view.forward)
    middle, extent = (bounds[0] + bounds[1]) / 2, (bounds[1] - bounds[0]) / 2
    whole = _stepped(math.hypot(*extent))
    ahead, spread = float((middle - context.origin) @ forward), float(extent @ np.abs(forward))
    start, stop = max(view.near, ahead - spread), min(view.far, ahead + spread)
    if stop < start:
        return []
    corner = math.hypot(*view.half_extent)
    if view.orthographic:
        depths = np.linspace(start, stop, cascades + 1)
    else:
        stop = min(stop, start + context.environment.shadow_distance)
        shares = np.linspace(0, 1, cascades + 1)
        first = max(start, stop / 100)
        depths = 0.9 * first * (stop / first) ** shares + 0.1 * (start + (stop - start) * shares)
        depths[0] = start
    tiles: list[Tile] = []
    level, thickness = float(middle @ back), float(extent @ np.abs(back))
    for near, far in pairwise(depths.tolist()):
        along = (near + far) / 2 if view.orthographic else min((near + far) / 2 * (1 + corner**2), far)
        radius = _stepped(math.hypot(far - along, corner * (1 if view.orthographic else far)) / (1 - _SLACK))
        # The depth range spans the whole scene along the light, so that no caster is missed.
        if radius >= whole * 0.7:
            reach = thickness + whole * 0.1
            return [*tiles, Tile(axes, middle, whole * _RIM, -reach, reach, False)]
        center, step = context.origin + forward * along, radius * _RIM * _DEPTH_STEP
        height, reach = float(center @ back), thickness + radius * 0.1
        stepped = float(np.rint(height / step)) * step
        origin, beyond = center + back * (stepped - height), stepped - level
        tiles.append(Tile(axes, origin, radius * _RIM, beyond - reach, beyond + reach, False, follows_camera=True))
    return tiles


def lamp_tiles(position: Floats, back: Floats, cone: float, reach: float, bounds: Floats) -> list[Tile]:
    """One tile for a spot light, or six for a point light."""
    furthest = float(np.linalg.norm(np.abs(bounds - position).max(axis=0)))
    # Stepped, because the reach of a lamp with no range flickers with its intensity.
    far = _stepped(max(min(reach, furthest) * 1.01, 1e-6))
    near = min(far / 200, max(0.05, far / 5000))
    if cone <= _WIDEST_SPOT:
        return [Tile(_axes(back), position, math.tan(cone), near, far, True)]
    return [Tile(_axes(face), position, 1.0, near, far, True) for face in _CUBE_BACKS]


def place_tiles(tiles: list[Tile], cascades: int, context: RenderContext) -> None:
    """Assign atlas viewports: the sun's cascades (the first tiles) in the left square, the rest in the right."""
    side = context.preset.shadow_size
    for left, sharing, fewest in ((0, tiles[:cascades], 2), (side, tiles[cascades:], 4)):
        across = max(math.ceil(math.sqrt(len(sharing))), fewest)
        size = side // across
        for index, tile in enumerate(sharing):
            tile.viewport = (left + index % across * size, index // across * size, size, size)
            if not tile.perspective:
                # Snap to whole texels in world space, so that shadow edges do not shimmer as the camera moves.
                step = tile.texel * (int((size - 2 * _BORDER) * _SLACK / _RIM) if tile.follows_camera else 1)
                steps = np.array([step, step, tile.half_width * _DEPTH_STEP if tile.follows_camera else step])
                # Adding zero turns -0.0 into 0.0, which the key would tell apart.
                tile.origin = (np.rint(tile.axes @ tile.origin / steps) * steps) @ tile.axes + 0.0
