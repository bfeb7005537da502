"""Post-processing: bloom, tone mapping, antialiasing and the selection mask."""

from itertools import pairwise

import moderngl

from .graphics import Graphics, Resources
from .options import Ids, sorted_ids
from .programs import set_uniforms
from .render_context import RenderContext
from .textures import TableTexture

_SMALLEST_BLOOM = 8
"""The height in pixels at which downsampling stops, so that bloom spreads equally far at every resolution."""


class PostProcessing:
    def __init__(self, graphics: Graphics, resources: Resources) -> None:
        self._graphics = graphics
        self._selected_table = resources.own(TableTexture(graphics.ctx))
        self._selected: Ids = frozenset()

    def tone_map(self, context: RenderContext, sample: int, samples: int) -> None:
        """Tone map the target's linear light. With several samples, the last call writes their mean to the target."""
        ctx, target, environment = self._graphics.ctx, context.target, context.environment
        ctx.wireframe = False
        with context.counting("finishing"):
            bloom = environment.bloom if context.options.mode == "lit" else 0.0
            if bloom:
                context.canvas.resolve()
                bloom /= self._spread_glow(context)
                target.scratch(1, "f2")[0].use(2)
            program = self._program(
                "develop.frag",
                f"TONE_{environment.tone_mapping.upper()}",
                *["BLOOM"] * (bloom > 0),
                *context.canvas.defines,
            )
            set_uniforms(program, u_light=0, u_plain=1, u_glow=2, u_bloom=bloom, u_weight=1 / samples)
            smooth = context.smooth and context.preset.edges == "fxaa"
            second = "copy.frag" if samples > 1 else "smooth_edges.frag" if smooth else None
            texture, framebuffer = target.scratch(0, "f2" if samples > 1 else "f1") if second else (None, None)
            context.canvas.light.use(0)
            context.canvas.plain.use(1)
            self._fill(context, program, framebuffer or target.framebuffer, add=sample > 0)
            if second and texture and sample == samples - 1:
                texture.use(0)
                self._fill(context, self._program(second), target.framebuffer)

    def mark_selection(self, context: RenderContext) -> None:
        target, selected = context.target, context.options.selected
        if len(selected):
            if selected is not self._selected:
                self._selected = selected
                self._selected_table.replace(sorted_ids(selected).repeat(2))
            program = self._program("selection.frag")
            set_uniforms(program, u_selected=0, u_count=len(selected))
            self._selected_table.use(0)
            with context.counting("selection"):
                self._fill(context, program, target.selection_framebuffer)
        elif len(target.marked):
            target.selection_framebuffer.clear()
        target.marked = selected

    def _spread_glow(self, context: RenderContext) -> int:
        """Blur bright pixels at several scales and sum them in the half-size scratch texture.

        Return the level count.
        """
        target, program = context.target, self._program("bloom.frag")
        count = max((target.size[1] // _SMALLEST_BLOOM).bit_length() - 1, 1)
        levels = [target.scratch(halvings, "f2") for halvings in range(1, count + 1)]
        source, threshold = target.light, context.environment.bloom_threshold
        for texture, framebuffer in levels:
            set_uniforms(program, u_threshold=threshold)
            source.use(0)
            self._fill(context, program, framebuffer)
            source, threshold = texture, 0.0
        set_uniforms(program, u_threshold=0.0)
        for (smaller, _), (_, framebuffer) in pairwise(reversed(levels)):
            smaller.use(0)
            self._fill(context, program, framebuffer, add=True)
        return count

    def _program(self, fragment: str, *defines: str) -> moderngl.Program:
        return self._graphics.program("fullscreen.vert", fragment, *defines)

    def _fill(
        self, context: RenderContext, program: moderngl.Program, into: moderngl.Framebuffer, add: bool = False
    ) -> None:
        ctx = self._graphics.ctx
        into.use()
        ctx.enable_only(moderngl.BLEND if add else moderngl.NOTHING)
        ctx.blend_func = moderngl.ONE, moderngl.ONE
        context.fill(program)
