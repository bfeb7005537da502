"""The texture that include/reflections.glsl reads: a row of six faces for each capture, and the picture above them."""

import moderngl

from ..graphics import Graphics
from ..programs import UNITS, set_uniforms
from ..render_context import RenderContext
from ..target import Target
from ..textures import blank_texture

_COARSEST_LEVEL = 5
"""Must match include/reflections.glsl."""
_BLOCK = 1 << _COARSEST_LEVEL


class Atlas:
    def __init__(self, graphics: Graphics, target: Target, side: int, rows: int) -> None:
        ctx, own = graphics.ctx, target.resources.own
        self._graphics, self.side, self.picture_row = graphics, side, side * rows
        width, height = (-(-each // _BLOCK) * _BLOCK for each in target.size)
        self._texture = own(blank_texture(ctx, (max(width, side * 6), self.picture_row + height), 4, "f2"))
        self._framebuffer = own(ctx.framebuffer([self._texture]))
        self._framebuffer.clear()
        # A capture may take several frames, and its row must stay whole until then.
        self._faces = own(blank_texture(ctx, (side * 6, side), 4, "f2"))
        self._faces_framebuffer = own(ctx.framebuffer([self._faces]))

    def put_face(self, context: RenderContext, face: int) -> None:
        self._copy(context, self._faces_framebuffer, (face * self.side, 0))

    def put_faces(self, row: int) -> None:
        self._faces.use(0)
        viewport = (0, row * self.side, self.side * 6, self.side)
        self._fill(self._graphics.program("fullscreen.vert", "copy.frag"), self._framebuffer, viewport)
        self._texture.build_mipmaps(0, _COARSEST_LEVEL)

    def use(self) -> None:
        self._texture.use(UNITS["u_reflections"])

    def put_picture(self, context: RenderContext) -> None:
        context.canvas.resolve()
        self._copy(context, self._framebuffer, (0, self.picture_row))
        self._texture.build_mipmaps(0, _COARSEST_LEVEL)

    def _copy(self, context: RenderContext, into: moderngl.Framebuffer, corner: tuple[int, int]) -> None:
        program, view = self._graphics.program("fullscreen.vert", "reflection_copy.frag"), context.view
        set_uniforms(program, u_light=0, u_depth=1, u_corner=corner, u_near_and_far=(view.near, view.far))
        context.target.light.use(0)
        context.target.depth.use(1)
        self._fill(program, into, (*corner, *view.size))

    def _fill(self, program: moderngl.Program, into: moderngl.Framebuffer, viewport: tuple[int, int, int, int]) -> None:
        into.use()
        into.viewport = viewport
        self._graphics.ctx.enable_only(moderngl.NOTHING)
        self._graphics.fill(program)
