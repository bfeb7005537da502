"""Keeps the shadow maps of still casters from frame to frame, and draws moving casters over a copy of them.

A map holds the least depth at each texel, so it comes out the same however its casters are split between the two.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property

import moderngl
import numpy as np

from greenroom.scene.columns import Floats

from .graphics import Graphics, Resources
from .programs import BLOCKS, UNITS
from .render_context import RenderContext
from .render_pass import Casters
from .shadows import Tile

_MOST_TILES = 4 + 16 * 6
"""Must match include/shadows.glsl: 4 cascades, plus 6 faces for each of the most lights that a preset allows."""
MOST_VIEWS = 8
"""Past this many views on one context, the one that was drawn longest ago gives up its maps."""

Size = tuple[int, int]
Area = tuple[int, int, int, int]
SetState = Callable[[moderngl.Framebuffer, int], None]


class _Atlas:
    """A depth texture that holds a shadow map in each tile."""

    def __init__(self, graphics: Graphics, size: Size) -> None:
        self._ctx, self._resources, self.size = graphics.ctx, Resources(graphics), size
        self.texture = self._resources.own(self._ctx.depth_texture(size))
        self.texture.compare_func = "<="
        self.texture.filter = (moderngl.LINEAR, moderngl.LINEAR)
        self.texture.repeat_x = self.texture.repeat_y = False
        self.framebuffer = self._resources.own(self._ctx.framebuffer(depth_attachment=self.texture))
        self.holds: dict[Area, Hashable] = {}
        """What each viewport was last drawn for."""
        self.drawn_over: list[Area] = []
        """In a copy, where moving casters have been drawn since."""

    @cached_property
    def copyable(self) -> moderngl.Framebuffer:
        """moderngl copies depth only along with a colour attachment. Nothing reads this one, so atlases share it."""
        color = self._resources.shared((_Atlas, self.size), lambda: self._ctx.renderbuffer(self.size, 1))
        return self._resources.own(self._ctx.framebuffer([color], self.texture))

    def release(self) -> None:
        self._resources.release()


class ShadowCache:
    """There is one for a GL context. It has an atlas for each view, and one more for adding the moving casters."""

    def __init__(self, graphics: Graphics) -> None:
        self._graphics, self._resources = graphics, Resources(graphics)
        self._buffer = self._resources.own(graphics.ctx.buffer(reserve=_MOST_TILES * 6 * 16, dynamic=True))
        self._kept: dict[tuple[Hashable, Hashable], _Atlas] = {}
        """By scene and view, with the last one used last."""
        self._spare: _Atlas | None = None
        self._copies: dict[Size, _Atlas] = {}

    def draw(
        self,
        context: RenderContext,
        owner: tuple[Hashable, Hashable],
        tiles: list[Tile],
        passes: Sequence[list[Casters]],
        set_state: SetState,
    ) -> None:
        """Bring the maps of a scene and a view up to date, and bind them for include/shadows.glsl."""
        atlas, casters = self._atlas(owner, tiles), [[each[index] for each in passes] for index in range(len(tiles))]
        former = atlas.holds
        wanted: dict[Area, Hashable] = {
            tile.viewport: (tile.key, *[each.key for each in within])
            for tile, within in zip(tiles, casters, strict=True)
        }
        stale = [index for index, tile in enumerate(tiles) if former.get(tile.viewport) != wanted[tile.viewport]]
        # If drawing fails half way, nothing counts as kept.
        atlas.holds = {}
        if stale:
            set_state(atlas.framebuffer, moderngl.DEPTH_TEST)
            for viewport in [None] if len(stale) == len(tiles) else [tiles[index].viewport for index in stale]:
                atlas.framebuffer.clear(viewport=viewport)
        for index in stale:
            _draw_map(context, atlas, tiles[index], [each.still for each in casters[index]], set_state)
        atlas.holds = wanted
        if any(each.moving for within in casters for each in within):
            atlas = self._copy_of(atlas, owner)
            for tile, within in zip(tiles, casters, strict=True):
                atlas.drawn_over += [_area_of(tile, each.spheres) for each in within if each.moving]
                _draw_map(context, atlas, tile, [each.moving for each in within], set_state)
        context.shadow_tile = None
        packed = np.zeros((_MOST_TILES, 6, 4), np.float32)
        for record, tile in zip(packed, tiles, strict=False):
            record[:4] = tile.clip.T
            record[3] = tile.clip[:, :3] @ (context.origin - tile.origin) + tile.clip[:, 3]
            record[4] = np.divide(tile.viewport, atlas.size * 2)
            record[5, :2] = tile.texel, context.level_error
        self._buffer.write(packed)
        self._buffer.bind_to_uniform_block(BLOCKS["Shadows"])
        atlas.texture.use(UNITS["u_shadow_atlas"])

    def forget(self, scene: Hashable) -> None:
        """Give up the maps of a scene. One atlas stays for the next scene, as thumbnails come one after another."""
        for owner in [each for each in self._kept if each[0] == scene]:
            self._give_up(self._kept.pop(owner))

    def release(self) -> None:
        self._resources.release()

    def _give_up(self, atlas: _Atlas) -> None:
        if self._spare:
            self._resources.free(self._spare)
        self._spare, atlas.holds = atlas, {}

    def _atlas(self, owner: tuple[Hashable, Hashable], tiles: list[Tile]) -> _Atlas:
        # Sides are powers of two, so a place in the atlas rounds alike whatever size earlier frames left it with.
        width, height = (
            1 << (max((tile.viewport[axis] + tile.viewport[2] for tile in tiles), default=1) - 1).bit_length()
            for axis in (0, 1)
        )
        if (atlas := self._kept.pop(owner, None)) is None:
            if len(self._kept) >= MOST_VIEWS:
                self._give_up(self._kept.pop(next(iter(self._kept))))
            if self._spare and self._spare.size == (width, height):
                atlas, self._spare = self._spare, None
        if atlas and (width > atlas.size[0] or height > atlas.size[1]):
            self._resources.free(atlas)
            width, height, atlas = max(width, atlas.size[0]), max(height, atlas.size[1]), None
        if atlas is None:
            atlas = self._resources.own(_Atlas(self._graphics, (width, height)))
            for size in self._copies.keys() - {each.size for each in (atlas, *self._kept.values())}:
                self._resources.free(self._copies.pop(size))
        self._kept[owner] = atlas
        return atlas

    def _copy_of(self, atlas: _Atlas, owner: Hashable) -> _Atlas:
        if atlas.size not in self._copies:
            self._copies[atlas.size] = self._resources.own(_Atlas(self._graphics, atlas.size))
        copy, wanted = self._copies[atlas.size], {area: (owner, key) for area, key in atlas.holds.items()}
        areas = [*copy.drawn_over, *(area for area, key in wanted.items() if copy.holds.get(area) != key)]
        for area in areas if _copies_parts(self._graphics) else [(0, 0, *atlas.size)]:
            copy.copyable.scissor = area
            copy.copyable.use()
            self._graphics.ctx.copy_framebuffer(copy.copyable, atlas.copyable)
        copy.holds, copy.drawn_over = dict(wanted), []
        return copy


def _copies_parts(graphics: Graphics) -> bool:
    """llvmpipe copies a part with a shader, which is slower than copying the whole, and rounds the depths."""
    return not graphics.software


def _area_of(tile: Tile, spheres: Floats | None) -> Area:
    """The texels of a map that these spheres may cover."""
    if spheres is None or tile.perspective:
        return tile.viewport
    x, y, side, _ = tile.viewport
    places = tile.axes[:2] @ (spheres[:3] - tile.origin[:, None])
    ends = np.array([(places - spheres[3]).min(axis=1), (places + spheres[3]).max(axis=1)]) / tile.texel
    if not np.isfinite(ends).all():
        return tile.viewport
    (left, bottom), (right, top) = (ends + side / 2 + [[-2], [3]]).clip(0, side).astype(int).tolist()
    return x + left, y + bottom, right - left, top - bottom


def _draw_map(
    context: RenderContext, atlas: _Atlas, tile: Tile, draws: list[Callable[[], None] | None], set_state: SetState
) -> None:
    if any(draws):
        atlas.framebuffer.viewport = tile.viewport
        context.look_from(tile)
        for draw in filter(None, draws):
            set_state(atlas.framebuffer, moderngl.DEPTH_TEST)
            draw()
