"""Shows the surroundings in glossy surfaces, while `Environment.indirect_light` is on.

Glossy opaque things are drawn a second time, once the picture that they reflect is there. So only they pay for it.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from weakref import WeakKeyDictionary

import moderngl
import numpy as np
from pyglm import glm

from greenroom.simulation.loop import Simulation
from greenroom.spatial.view import View

from ..graphics import Graphics, Resources
from ..programs import BLOCKS
from ..render_context import RenderContext
from ..render_pass import Glossy, Pass
from ..target import Target
from .atlas import Atlas
from .captures import Capture, Captures, placed

_ROWS = 3
"""Must match include/reflections.glsl."""
_SMALLEST_SIDE = 64
_NEAR = 0.05
_FACES = [np.roll(np.eye(3), axis + 1, axis=1) * ((-way,), (1,), (-way,)) for axis in range(3) for way in (1, -1)]
"""The right, up and back of the views along +X, -X, +Y and so on, as `spot_in` finds them."""


class Reflections:
    def __init__(
        self, graphics: Graphics, resources: Resources, simulation: Simulation, draw: Callable[[RenderContext], None]
    ) -> None:
        """`draw` lights and draws the world for a context, with no reflections and no finishing."""
        self._graphics, self._resources, self._simulation, self._draw = graphics, resources, simulation, draw
        self._identity = object()
        self._face_targets: dict[int, Target] = {}
        self._shown: tuple[Captures, list[Glossy]] | None = None
        self._behind: WeakKeyDictionary[Target, Captures] = WeakKeyDictionary()
        self.pictures = 0
        """How many have been prepared."""

    @property
    def pending(self) -> bool:
        """Whether the last picture on any target showed captures that are out of date."""
        return bool(self._behind)

    def catch_up(self) -> None:
        """Make the next picture on those targets exact, for a viewer that then stops drawing."""
        while self._behind:
            self._behind.popitem()[1].must_catch_up = True

    def prepare(self, context: RenderContext, passes: list[Pass], light: Hashable) -> None:
        """Bring the captures up to date. It draws other views, so it comes before the picture's own lights.

        `light` changes whenever the indirect light does.
        """
        self._shown, self.pictures = None, self.pictures + 1
        self._behind.pop(context.target, None)
        if context.options.mode != "lit" or not context.environment.indirect_light:
            return
        with context.counting("reflections"):
            if not (glossy := [found for each in passes if (found := each.glossy(context))]):
                return
            preset, target = context.preset, context.target
            side = min(max(1 << (context.view.size[1] // 2).bit_length(), _SMALLEST_SIDE), preset.capture_side)
            rows = 1 + preset.mirrors
            captures = target.kept(
                (Captures, side, rows), lambda: Captures(Atlas(self._graphics, target, side, rows), rows)
            )
            captures.belong_to(self._identity)
            may_lag, mirrors = context.options.light_may_lag, [one for each in glossy for one in each.mirrors]
            wanted = placed(context.origin, mirrors, rows - 1, (self._state(context, may_lag), light))
            captures.update(wanted, partial(self._draw_face, context, captures.atlas), may_lag)
            self._shown = captures, glossy
            if captures.pending:
                self._behind[target] = captures

    def reflect(self, context: RenderContext) -> None:
        """After the opaque stage: take in the picture, and draw the glossy things in it again."""
        if self._shown is None:
            return
        captures, glossy = self._shown
        owners = [each.owner for each in captures.held if each and each.owner]
        with context.counting("reflections"):
            self._bind(context, captures)
            # Those with captures of their own do not read the picture, so they can be finished in it.
            if owners:
                self._draw_again(context, glossy, owners, True)
            captures.atlas.put_picture(context)
            self._draw_again(context, glossy, owners, False)
        context.reflects = True

    def _draw_again(self, context: RenderContext, glossy: list[Glossy], owners: list[int], listed: bool) -> None:
        ctx, framebuffer = self._graphics.ctx, context.canvas.light_framebuffer
        framebuffer.use()
        framebuffer.depth_mask = False
        # Two programs need not give one vertex quite the same depth.
        ctx.depth_func, ctx.polygon_offset = "<=", (0.0, -1.0)
        with context.canvas.masking():
            for each in glossy:
                ctx.enable_only(moderngl.DEPTH_TEST)
                each.draw_opaque(owners, listed)
        ctx.polygon_offset = (0.0, 0.0)

    def _state(self, context: RenderContext, may_lag: bool) -> Hashable:
        """All that a capture depends on, but its place. In the background it does not follow the clock alone."""
        graph, assets, view = self._simulation.graph, self._simulation.assets, context.view
        scene = graph.tables.version, graph.structure_version, assets.version, context.hidden.tobytes()
        clock = None if may_lag else (self._simulation.steps, self._simulation.time)
        return scene, clock, context.preset, context.options.detail, view.far

    def _bind(self, context: RenderContext, captures: Captures) -> None:
        block, atlas, steps = np.zeros((1 + 2 * _ROWS, 4), np.float32), captures.atlas, context.preset.reflection_steps
        block[0] = atlas.side, atlas.picture_row, steps, steps // 8 * 2
        centers, owners = block[1 : 1 + _ROWS], block[1 + _ROWS :].view(np.int64)
        owners[:] = -1
        for row, capture in enumerate(captures.held):
            if capture:
                centers[row, :3], owners[row, 0] = capture.center - context.origin, capture.owner or -1
        buffer = self._resources.shared(Reflections, lambda: self._graphics.ctx.buffer(reserve=block.nbytes))
        buffer.write(block)
        buffer.bind_to_uniform_block(BLOCKS["Reflections"])
        atlas.use()

    def _draw_face(self, context: RenderContext, atlas: Atlas, capture: Capture, face: int) -> None:
        side, preset, far = atlas.side, context.preset, max(context.view.far, 1.0)
        if side not in self._face_targets:
            self._face_targets[side] = self._resources.own(Target(self._graphics))
            self._face_targets[side].resize((side, side))
        matrix = glm.dmat4(*np.column_stack([np.vstack([_FACES[face], capture.center]), (0, 0, 0, 1)]).ravel().tolist())
        view, target = View(matrix, (side, side), fov=90, near=_NEAR, far=far), self._face_targets[side]
        options = replace(context.options, transparent=False, timed=False, viewer=None)
        graph = self._simulation.graph
        inner = RenderContext(self._graphics, graph, view, target, options, context.environment, context.hidden)
        inner.preset = replace(
            preset, shadow_size=min(max(side * 8, 1024), 2048), cascades=2, shadow_taps=2, edges="none"
        )
        inner.left_out = capture.owner
        target.framebuffer.use()
        self._draw(inner)
        atlas.put_face(inner, face)
        for each in inner.stats.values():
            context.pass_stats.draw_calls += each.draw_calls
            context.pass_stats.triangles += each.triangles
