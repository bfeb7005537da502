"""Where the scene's light is drawn: a target's own textures, or multisampled ones that stand in for them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import moderngl

from .graphics import Graphics

if TYPE_CHECKING:
    from .render_context import RenderContext
    from .target import Target

SAMPLES = 4
"""Must match the shaders that are compiled with MULTISAMPLE."""
_ALPHA_TO_COVERAGE, _ALPHA_TO_ONE = 0x809E, 0x809F


class Canvas:
    """One sample a pixel, straight into the target. Its attributes are as the target's of the same names."""

    defines: tuple[str, ...] = ()
    writes_surfaces = True

    def __init__(self, graphics: Graphics, target: Target) -> None:
        self.light, self.plain = target.light, target.plain
        self.scene_framebuffer, self.light_framebuffer = target.scene_framebuffer, target.light_framebuffer
        self.only_light = target.resources.own(graphics.ctx.framebuffer([self.light]))
        self._with_depth = target.framebuffer

    def clear_depth(self) -> None:
        self._with_depth.use()
        self._with_depth.depth_mask = True
        self._with_depth.clear()

    @contextmanager
    def masking(self) -> Iterator[None]:
        """While this lasts, a fragment's alpha is the share of its pixel's samples that it covers."""
        yield

    def resolve(self) -> None:
        """Bring the target's `light` up to date. It may change the framebuffer."""

    def resolve_surfaces(self, context: RenderContext, with_depth: bool = True) -> None:
        """Bring the target's `surfaces` up to date, and its `depth` from those."""


class MultisampledCanvas(Canvas):
    """No sample lies at a pixel's centre, so at an edge its `surfaces` may name a neighbour of what is there."""

    defines = ("MULTISAMPLE",)

    def __init__(self, graphics: Graphics, target: Target, writes_surfaces: bool) -> None:
        ctx, own = graphics.ctx, target.resources.own
        self._graphics, self.writes_surfaces = graphics, writes_surfaces
        self.light, self.plain, *self._surfaces = (
            own(ctx.texture(target.size, 4, samples=SAMPLES, dtype=dtype))
            for dtype in ("f2", "f1", "u4")[: 2 + writes_surfaces]
        )
        depth = own(ctx.depth_renderbuffer(target.size, samples=SAMPLES))
        self.scene_framebuffer = own(ctx.framebuffer([self.light, self.plain, *self._surfaces], depth))
        self.light_framebuffer = own(ctx.framebuffer([self.light, self.plain], depth))
        self.only_light = own(ctx.framebuffer([self.light]))
        self._with_depth = own(ctx.framebuffer(depth_attachment=depth))
        self._resolved_light = own(ctx.framebuffer([target.light]))
        self._resolved_surfaces = own(ctx.framebuffer([target.surfaces], target.depth))

    @contextmanager
    def masking(self) -> Iterator[None]:
        ctx = self._graphics.ctx
        ctx.enable_direct(_ALPHA_TO_COVERAGE)
        # Drivers also overwrite the fourth word of `surfaces` with it, and that holds the normal.
        if not self.writes_surfaces:
            ctx.enable_direct(_ALPHA_TO_ONE)
        try:
            yield
        finally:
            ctx.disable_direct(_ALPHA_TO_COVERAGE)
            ctx.disable_direct(_ALPHA_TO_ONE)

    def resolve(self) -> None:
        # The framebuffer in use gives the scissor, which clips a copy too.
        self._resolved_light.use()
        self._graphics.ctx.copy_framebuffer(self._resolved_light, self.only_light)

    def resolve_surfaces(self, context: RenderContext, with_depth: bool = True) -> None:
        if self.writes_surfaces:
            self._surfaces[0].use(0)
            self._graphics.ctx.enable_only(moderngl.DEPTH_TEST if with_depth else moderngl.NOTHING)
            self._graphics.ctx.depth_func = "1"
            self._graphics.ctx.wireframe = False
            self._resolved_surfaces.use()
            context.fill(self._graphics.program("fullscreen.vert", "resolve.frag"))


def canvas_for(graphics: Graphics, target: Target, multisampled: bool, exact_surfaces: bool) -> Canvas:
    if not multisampled:
        return target.kept(Canvas, lambda: Canvas(graphics, target))
    # OpenGL 3.3 promises an integer texture only one sample.
    own_surfaces = not exact_surfaces and graphics.ctx.max_integer_samples >= SAMPLES
    return target.kept((Canvas, own_surfaces), lambda: MultisampledCanvas(graphics, target, own_surfaces))
