"""A copy of the picture so far, with its depth and blurred levels, for surfaces that refract what is behind them."""

import moderngl

from .graphics import Graphics
from .programs import UNITS, set_uniforms
from .render_context import RenderContext
from .textures import blank_texture


def capture_behind(graphics: Graphics, context: RenderContext, blurred: bool) -> None:
    """Bind the copy for include/behind.glsl. This changes the framebuffer, the state and texture units 0 and 1.

    Only glass reads the `blurred` levels.
    """
    ctx, target = graphics.ctx, context.target

    def make() -> tuple[moderngl.Texture, moderngl.Framebuffer]:
        # Each half is a whole number of texels high at the coarsest level that is read, so the two never mix.
        step = max(1 << min(target.size).bit_length() >> 3, 1)
        size = target.size[0], min(-(-target.size[1] // step) * step * 2, graphics.largest_texture)
        texture = target.resources.own(blank_texture(ctx, size, 4, "f2", smooth=True))
        texture.build_mipmaps()
        return texture, target.resources.own(ctx.framebuffer([texture]))

    texture, framebuffer = target.kept(capture_behind, make)
    context.canvas.resolve()
    framebuffer.use()
    ctx.enable_only(moderngl.NOTHING)
    target.light.use(0)
    context.canvas.plain.use(1)
    target.surfaces.use(UNITS["u_surfaces"])
    program = graphics.program("fullscreen.vert", "behind.frag", *context.canvas.defines)
    set_uniforms(program, u_plain=1, u_rows=texture.height // 2)
    context.fill(program)
    if blurred:
        texture.build_mipmaps()
    texture.use(UNITS["u_behind"])
