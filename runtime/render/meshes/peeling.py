"""Depth peeling: finds the nearest layers of some see-through meshes at each pixel, to draw them from the back."""

from collections.abc import Callable
from itertools import product

import moderngl
import numpy as np

from greenroom.scene.columns import Floats

from ..graphics import Graphics
from ..programs import BLOCKS, UNITS
from ..render_context import RenderContext
from ..textures import blank_texture

Box = tuple[int, int, int, int]
"""Left, bottom, right and top, in pixels."""

MOST_PEELS = 3
_NO_LAYER = 4.0
_CORNERS = np.array(list(product((-1, 1), repeat=3)))


class Peeling:
    """The textures and the uniforms of include/peeling.glsl, for one target."""

    def __init__(self, graphics: Graphics, context: RenderContext) -> None:
        ctx, own = graphics.ctx, context.target.resources.own
        self._ctx = ctx
        self._textures = [own(blank_texture(ctx, context.target.size, 4, "f4")) for _ in range(2)]
        self._framebuffers = [own(ctx.framebuffer([each])) for each in self._textures]
        self._uniforms = own(ctx.buffer(reserve=32, dynamic=True))
        self._box: Box = (0, 0, 0, 0)
        self._peels = 0

    def peel(self, box: Box, peels: int, draw: Callable[[], None]) -> None:
        """`draw` draws what is in `box` with the define PEEL. This changes the framebuffer and the state."""
        ctx = self._ctx
        left, bottom, right, top = self._box = box
        ctx.enable_only(moderngl.BLEND)
        ctx.blend_equation = moderngl.MIN, moderngl.MIN
        try:
            for self._peels in range(peels):
                framebuffer = self._framebuffers[self._peels % 2]
                framebuffer.scissor = left, bottom, right - left, top - bottom
                framebuffer.use()
                framebuffer.clear(color=(_NO_LAYER,) * 4)
                self.choose(0)
                draw()
        finally:
            ctx.blend_equation = moderngl.FUNC_ADD, moderngl.FUNC_ADD
        self._peels = peels

    def choose(self, slab: int) -> None:
        """Set which slab the define SLAB lets through."""
        self._uniforms.write(np.array([*self._box, self._peels, slab, 0, 0], np.int32))
        self._uniforms.bind_to_uniform_block(BLOCKS["Peeling"])
        self._textures[(self._peels - 1) % 2].use(UNITS["u_peeled"])


def pixels_of(context: RenderContext, boxes: Floats) -> Box:
    """The pixels that these boxes, (6, count) centres and half sizes, can cover."""
    low, high = (boxes[:3] - boxes[3:]).min(axis=1), (boxes[:3] + boxes[3:]).max(axis=1)
    corners = (low + high) / 2 - context.origin + _CORNERS * (high - low) / 2
    clip, size = corners @ context.clip[:, :3].T + context.clip[:, 3], np.array(context.target.size)
    if not (np.isfinite(clip).all() and (clip[:, 3] > 0).all()):
        return 0, 0, *context.target.size
    pixels = (clip[:, :2] / clip[:, 3:] + 1) / 2 * size
    left, bottom = (pixels.min(axis=0) - 2).clip(0, size - 1).astype(int).tolist()
    right, top = (pixels.max(axis=0) + 3).clip(1, size).astype(int).tolist()
    return left, bottom, right, top
