"""Draws ScreenEffects."""

import moderngl

from greenroom.components.uniforms import ScreenEffect
from greenroom.scene.component_state import state_of
from greenroom.scene.lookups import in_hierarchy_order

from ..programs import UNITS, set_uniforms
from ..render_context import RenderContext
from ..render_pass import Pass
from .library import EFFECT, Library
from .values import values_of


class EffectsPass(Pass):
    def setup(self) -> None:
        self._images = self.resources.part()

    def sync(self) -> None:
        self.graph.host.refresh_files([each.shader for each in self.graph.tables.of(ScreenEffect) if each.shader])

    def effect(self, context: RenderContext) -> None:
        effects = [
            each
            for each in self.graph.tables.of(ScreenEffect)
            if each.enabled and each.shader and each.object.active_in_hierarchy and each.object.id not in context.hidden
        ]
        effects = sorted(in_hierarchy_order(effects), key=lambda each: each.order)
        # The former images go only after these are held, so that none is uploaded twice.
        former, self._images = self._images, self.resources.part()
        for each in effects:
            self._draw(context, each)
        self.resources.free(former)

    def _draw(self, context: RenderContext, effect: ScreenEffect) -> None:
        library, target, given = Library.of(self.graphics), context.target, state_of(effect).given()
        shader, fault = library.usable(self.assets, effect.shader, as_effect=True)
        context.shader_faults.update([fault] if fault else shader.refusals(given) if shader else ())
        copy, framebuffer = target.scratch(0, "f1")
        framebuffer.use()
        self.ctx.enable_only(moderngl.NOTHING)
        target.color.use(0)
        context.fill(self.graphics.program("fullscreen.vert", "copy.frag"))
        target.framebuffer.use()
        if shader is None:
            copy.use(0)
            context.fill(self.graphics.program("fullscreen.vert", "custom/broken_effect.frag"))
            return
        program = library.program(shader, EFFECT, ())
        program.use(context, self.simulation.time, values_of(shader, given, self.assets, self._images))
        copy.use(0)
        target.surfaces.use(UNITS["u_surfaces"])
        set_uniforms(program.linked, u_picture=0)
        context.fill(program.linked)
