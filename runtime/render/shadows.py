"""Shadow maps: the projection of each, and its tile in the shared atlas."""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import pairwise

import moderngl
import numpy as np

from greenroom.scene.columns import Floats

from .graphics import Graphics, Resources
from .programs import BLOCKS, UNITS
from .render_context import RenderContext

_MOST_TILES = 4 + 16 * 6
"""Must match include/shadows.glsl: 4 cascades, plus 6 faces for each of the most lights that a preset allows."""
_CUBE_BACKS = np.array([(-1, 0, 0), (1, 0, 0), (0, -1, 0), (0, 1, 0), (0, 0, -1), (0, 0, 1)], float)
"""The back axis of each cube face, in the order in which include/shadows.glsl picks a face."""
_WIDEST_SPOT = math.radians(65)
"""A wider cone takes six faces, as a point light does."""
_BORDER = 4
"""Texels of padding around each map, for the filter."""
_SIZE_STEPS = 4
"""Cascade sizes are quantized to this many steps per doubling, so that shadows do not shimmer as the camera moves."""


@dataclass
class Tile:
    axes: Floats
    """The light's right, up and back, as rows."""
    center: Floats
    """The position of the point or spot light, or the centre of the cascade, relative to the camera."""
    half_width: float
    """In metres. For a point or spot light, it is measured one metre from the light."""
    near: float
    far: float
    perspective: bool
    viewport: tuple[int, int, int, int] = (0, 0, 1, 1)

    @property
    def texel(self) -> float:
        return 2 * self.half_width / (self.viewport[2] - 2 * _BORDER)

    @property
    def clip(self) -> Floats:
        """The matrix from camera-relative positions to the light's clip space."""
        view = np.eye(4)
        view[:3, :3], view[:3, 3] = self.axes, -self.axes @ self.center
        zoom, span = 2 / (self.texel * self.viewport[2]), self.near - self.far
        lens = np.diag([zoom, zoom, 0, 0])
        if self.perspective:
            lens[2:, 2:] = ((self.far + self.near) / span, 2 * self.far * self.near / span), (-1, 0)
        else:
            lens[2:, 2:] = (2 / span, (self.far + self.near) / span), (0, 1)
        return lens @ view


def _axes(back: Floats) -> Floats:
    x, y, z = back
    right = np.array((z, 0, -x) if abs(y) < 0.999 else (y, -x, 0)) / math.hypot(x, z if abs(y) < 0.999 else y)
    return np.array([right, np.cross(back, right), back])


def _stepped(size: float) -> float:
    return float(2 ** (math.ceil(math.log2(max(size, 1e-9)) * _SIZE_STEPS) / _SIZE_STEPS))


def sun_tiles(context: RenderContext, back: Floats, bounds: Floats, cascades: int) -> list[Tile]:
    """Fit cascades to slices of the view, nearest first. Bounding spheres keep their size as the camera turns."""
    view, axes, forward = context.view, _axes(back), np.array(context.view.forward)
    middle, extent = bounds.mean(axis=0) - context.origin, (bounds[1] - bounds[0]) / 2
    whole = _stepped(float(np.linalg.norm(extent)))
    start = max(view.near, float(middle @ forward - extent @ np.abs(forward)))
    stop = min(view.far, float(middle @ forward + extent @ np.abs(forward)))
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
    tiles = []
    for near, far in pairwise(depths.tolist()):
        along = (near + far) / 2 if view.orthographic else min((near + far) / 2 * (1 + corner**2), far)
        radius = _stepped(math.hypot(far - along, corner * (1 if view.orthographic else far)))
        # The shader fades a cascade out towards its edge.
        center, radius = (middle, whole) if radius >= whole * 0.7 else (forward * along, radius)
        # The depth range spans the whole scene along the light, so that no caster is missed.
        beyond, reach = float((center - middle) @ back), float(extent @ np.abs(back)) + radius * 0.1
        tiles.append(Tile(axes, center, radius * 1.1, beyond - reach, beyond + reach, False))
        if center is middle:
            break
    return tiles


def lamp_tiles(position: Floats, back: Floats, cone: float, reach: float, bounds: Floats) -> list[Tile]:
    """One tile for a spot light, or six for a point light. `position` and `bounds` are relative to the camera."""
    furthest = float(np.linalg.norm(np.abs(bounds - position).max(axis=0)))
    far = max(min(reach, furthest) * 1.01, 1e-6)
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
                across_light = tile.axes[:2] @ (tile.center + context.origin)
                tile.center = tile.center - (across_light % tile.texel) @ tile.axes[:2]


class ShadowAtlas:
    """The depth texture that holds all shadow maps. There is one per GL context, redrawn every frame."""

    def __init__(self, graphics: Graphics) -> None:
        self._ctx = graphics.ctx
        self._buffer = graphics.ctx.buffer(reserve=_MOST_TILES * 6 * 16, dynamic=True)
        self._resources = Resources(graphics)
        self._size = (0, 0)

    def prepare(self, tiles: list[Tile]) -> moderngl.Framebuffer:
        """Clear the tiles' squares, and bind the atlas for include/shadows.glsl."""
        width = max((tile.viewport[0] + tile.viewport[2] for tile in tiles), default=1)
        height = max((tile.viewport[1] + tile.viewport[3] for tile in tiles), default=1)
        if width > self._size[0] or height > self._size[1]:
            self._grow((max(width, self._size[0]), max(height, self._size[1])))
        packed = np.zeros((_MOST_TILES, 6, 4), np.float32)
        for record, tile in zip(packed, tiles, strict=False):
            record[:4] = tile.clip.T
            record[4] = np.divide(tile.viewport, self._size * 2)
            record[5, 0] = tile.texel
        self._framebuffer.viewport = (0, 0, *self._size)
        self._framebuffer.clear(viewport=None if (width, height) == self._size else (0, 0, width, height))
        self._buffer.write(packed)
        self._buffer.bind_to_uniform_block(BLOCKS["Shadows"])
        self._texture.use(UNITS["u_shadow_atlas"])
        return self._framebuffer

    def _grow(self, size: tuple[int, int]) -> None:
        self._resources.release()
        self._size = size
        self._texture = self._resources.own(self._ctx.depth_texture(size))
        self._texture.compare_func = "<="
        self._texture.filter = (moderngl.LINEAR, moderngl.LINEAR)
        self._texture.repeat_x = self._texture.repeat_y = False
        self._framebuffer = self._resources.own(self._ctx.framebuffer(depth_attachment=self._texture))

    def release(self) -> None:
        self._resources.release()
        self._buffer.release()
