"""Ambient occlusion: found from the depth that the opaque stage left, and taken out of the ambient light alone."""

import math

import moderngl

from .graphics import Graphics
from .programs import UNITS, set_uniforms
from .render_context import RenderContext
from .textures import blank_texture

_UNDER_INDIRECT_LIGHT = (0.25, 0.5)
"""What multiplies radius and strength: indirect light already shades at the larger scale, and what is near is lit."""


def occlude(graphics: Graphics, context: RenderContext) -> None:
    """Darken the canvas, and leave the occlusion bound for include/occlusion.glsl."""
    ctx, environment, canvas = graphics.ctx, context.environment, context.canvas
    step = max(math.ceil(context.view.size[1] / context.preset.occlusion_rows), 2)
    size = math.ceil(context.view.size[0] / step), math.ceil(context.view.size[1] / step)

    def grid() -> tuple[moderngl.Texture, moderngl.Framebuffer]:
        texture = context.target.resources.own(blank_texture(ctx, size, 2, "f4"))
        return texture, context.target.resources.own(ctx.framebuffer([texture]))

    source, result = context.target.kept((occlude, size), lambda: (grid(), grid()))
    reach, depth = _UNDER_INDIRECT_LIGHT if environment.indirect_light else (1, 1)
    radius, strength = environment.occlusion_radius * reach, environment.occlusion_strength * depth
    ctx.enable_only(moderngl.NOTHING)
    ctx.wireframe = False
    for defines, uniforms in (
        (("DEPTHS",), {}),
        (("SEARCH",), {"u_radius": radius, "u_sides": context.preset.occlusion_sides}),
        (("BLUR",), {"u_axis": (1, 0)}),
        (("BLUR",), {"u_axis": (0, 1)}),
    ):
        program = graphics.program("fullscreen.vert", "occlusion.frag", *defines)
        set_uniforms(program, u_strength=strength, **uniforms)
        source[0].use(UNITS["u_occlusion"])
        result[1].use()
        context.fill(program)
        source, result = result, source
    source[0].use(UNITS["u_occlusion"])
    canvas.plain.use(0)
    canvas.only_light.use()
    ctx.enable_only(moderngl.BLEND)
    ctx.blend_func = moderngl.ZERO, moderngl.SRC_COLOR
    context.fill(graphics.program("fullscreen.vert", "occlusion.frag", *canvas.defines))
