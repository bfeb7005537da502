"""The render pipeline: runs the stages that draw one scene, for any number of views."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import moderngl
import numpy as np

from greenroom.engine import Engine
from greenroom.scene.columns import Floats
from greenroom.scene.registry import Served, registry, resolve
from greenroom.spatial.view import View, scene_camera

from .debug_pass import DebugPass
from .graphics import Graphics, Resources
from .indirect.binding import IndirectLight
from .lights import Lights
from .occlusion import occlude
from .options import Ids, Options, sorted_ids
from .post_processing import PostProcessing
from .programs import UNITS
from .reflections.reflections import Reflections
from .render_context import PassStats, RenderContext
from .render_pass import Pass
from .shadow_cache import ShadowCache
from .sky import Sky
from .target import Target

Observer = Callable[[dict[str, PassStats]], None]

_DEFAULTS = Options()
_SHIFTS = [
    ((index % 3 - 1) / 3 + (index // 3 - 1) / 9, (index // 3 - 1) / 3 - (index % 3 - 1) / 9) for index in range(9)
]
_SHIFTS.sort(key=any, reverse=True)
"""Subpixel offsets on a rotated grid. The centre is last, so that the final ids and depth are those of the centre."""


class Pipeline:
    def __init__(self, graphics: Graphics, engine: Engine) -> None:
        self._graphics, self._engine, self._graph = graphics, engine, engine.graph
        self._hidden: Ids = _DEFAULTS.hidden
        self._hidden_in_order = sorted_ids(self._hidden)
        self.observer: Observer | None = None
        """If set, every frame is timed and this is called with the statistics of each pass."""
        self.shader_faults: set[str] = set()
        """Those of the last picture. It then shows a shader's last good version, or magenta."""
        self._resources = Resources(graphics)
        self._made: dict[Served, Pass] = {}
        self._passes: list[Pass] = []
        self._sky = Sky(graphics, self._resources, self._graph, engine.assets)
        self._lights = Lights(graphics, self._graph)
        self._shadows = graphics.resources.shared(ShadowCache, lambda: ShadowCache(graphics))
        self.indirect = IndirectLight(graphics, self._resources, engine.simulation)
        self._identity = object()
        self.reflections = Reflections(graphics, self._resources, engine.simulation, self._draw_capture)
        self._post_processing = PostProcessing(graphics, self._resources)

    def sync(self) -> None:
        """Apply the scene's changes incrementally. `draw` calls this itself."""
        self._graph.transforms.propagate()
        for entry in registry().passes:
            if entry not in self._made and self._graph.tables.holds(entry.serves):
                self._made[entry] = resolve(entry.target)(self._graphics, self._resources, self._engine.simulation)
                self._passes = [self._made[each] for each in sorted(self._made)]
        for each in self._passes:
            each.sync()

    def default_view(self, size: tuple[int, int]) -> View:
        """The view of the scene's camera or, if there is none, a view that frames the scene."""
        camera = scene_camera(self._graph)
        return (
            View.framing(self._engine.spatial.scene_bounds(), size) if camera is None else View.of_camera(camera, size)
        )

    def draw(self, view: View, target: Target, options: Options = _DEFAULTS) -> dict[str, PassStats]:
        """Draw the scene as it is now, and return the statistics of each pass."""
        target.resize(view.size)
        if self.observer:
            options = replace(options, timed=True)
        if options.hidden is not self._hidden:
            self._hidden, self._hidden_in_order = options.hidden, sorted_ids(options.hidden)
        environment = self._sky.environment()
        context = RenderContext(self._graphics, self._graph, view, target, options, environment, self._hidden_in_order)
        try:
            with context.counting("sync"):
                self.sync()
            # Extreme values in a scene only spoil the image, so suppress numpy's warnings about them.
            with np.errstate(all="ignore"):
                self._draw(context)
        finally:
            self._graphics.rest()
        self.shader_faults = context.shader_faults
        if self.observer and options.mode != "ids":
            self.observer(dict(context.stats))
        return dict(context.stats)

    def release(self) -> None:
        self._shadows.forget(self._identity)
        self._resources.release()

    @cached_property
    def _debug(self) -> DebugPass:
        return DebugPass(self._graphics, self._resources, self._engine.simulation)

    def _shadow_bounds(self) -> Floats | None:
        boxes = [box for each in self._passes if (box := each.shadow_bounds()) is not None]
        # Skip boxes beyond the float32 range: the GPU cannot draw them.
        boxes = [box for box in boxes if (np.abs(box) < np.finfo(np.float32).max).all()]
        return np.array([np.min(boxes, axis=(0, 1)), np.max(boxes, axis=(0, 1))]) if boxes else None

    def _draw(self, context: RenderContext) -> None:
        target, mode = context.target, context.options.mode
        # While a window's framebuffer is in use, its scissor clips the clearing of the shadow maps too.
        target.framebuffer.use()
        if mode == "lit":
            self.indirect.update(context, self._sky)
        self.reflections.prepare(context, self._passes, self.indirect.field)
        if mode == "lit":
            self._light(context)
        else:
            context.defines = ("NO_LIGHT",)
        context.crisp = any(each.has_pixel_art() for each in self._passes)
        if mode == "lit" and context.environment.ambient_occlusion:
            context.defines += ("AMBIENT_OCCLUSION",)
        context.defines += context.canvas.defines
        shifts = _SHIFTS[-context.preset.samples if context.smooth and mode != "ids" else -1 :]
        for sample, shift in enumerate(shifts):
            context.look_through(context.clip, shift)
            self._draw_world(context)
            if mode != "ids":
                self._post_processing.tone_map(context, sample, len(shifts))
        for each in self._having("effect") if mode == "lit" else ():
            self._set_state(target.framebuffer, moderngl.NOTHING)
            with context.counting(each.name):
                each.effect(context)
        if context.options.debug and mode != "ids" and (shapes := self._engine.simulation.drawing.shapes()):
            self._set_state(target.framebuffer, moderngl.BLEND)
            with context.counting("debug"):
                self._debug.draw(context, shapes)
        for each in self._having("overlay") if mode != "ids" and context.options.overlays else ():
            self._set_state(target.framebuffer, moderngl.BLEND)
            with context.counting(each.name):
                each.overlay(context)
        self._post_processing.mark_selection(context)

    def _draw_capture(self, context: RenderContext) -> None:
        self._light(context)
        context.look_through(context.clip)
        self._draw_world(context)

    def _light(self, context: RenderContext) -> None:
        for each in self._having("light"):
            with context.counting(each.name):
                each.light(context)
        with context.counting("lights"):
            self._sky.bind(context)
            tiles = self._lights.bind(context, self._shadow_bounds)
            self.indirect.bind(context)
            context.defines += self._graphics.defines
        if "SHADOWS" not in context.defines:
            return
        with context.counting("shadows"):
            casters = [each.shadow(context, tiles) for each in self._having("shadow")]
            # A target that takes over the id of a former one is harmless, as each map is checked before use.
            owner = self._identity, (id(context.target), context.options.viewer)
            self._shadows.draw(context, owner, tiles, casters, self._set_state)

    def _draw_world(self, context: RenderContext) -> None:
        target, canvas = context.target, context.canvas
        wireframe = context.options.mode == "wireframe"
        if not canvas.writes_surfaces:
            self._draw_surfaces(context, wireframe)
        # The sky covers whatever the opaque passes leave, so of the scene's textures only depth needs clearing.
        canvas.clear_depth()
        with canvas.masking():
            for each in self._having("opaque"):
                self._set_state(canvas.scene_framebuffer, moderngl.DEPTH_TEST, wireframe)
                with context.counting(each.name):
                    each.opaque(context)
        self._set_state(canvas.scene_framebuffer, moderngl.DEPTH_TEST)
        with context.counting("sky"):
            self._sky.draw(context, self._lights.sun)
        with context.counting("finishing"):
            canvas.resolve_surfaces(context)
        target.surfaces.use(UNITS["u_surfaces"])
        self.reflections.reflect(context)
        if "AMBIENT_OCCLUSION" in context.defines:
            with context.counting("occlusion"):
                occlude(self._graphics, context)
        for each in self._having("after_opaque"):
            self._set_state(canvas.light_framebuffer, moderngl.DEPTH_TEST | moderngl.BLEND)
            with context.counting(each.name):
                each.after_opaque(context)
        self._draw_transparent(context, wireframe)

    def _draw_surfaces(self, context: RenderContext, wireframe: bool) -> None:
        """Draw the opaque stage unlit with one sample a pixel, for the ids, depth and normals at pixel centres."""
        target = context.target
        self._set_state(target.framebuffer, moderngl.NOTHING)
        target.framebuffer.clear()
        with context.only_surfaces():
            for each in self._having("opaque"):
                self._set_state(target.scene_framebuffer, moderngl.DEPTH_TEST, wireframe)
                each.opaque(context)
            self._set_state(target.scene_framebuffer, moderngl.DEPTH_TEST)
            context.fill(self._graphics.program("fullscreen.vert", "background.frag"))

    def _draw_transparent(self, context: RenderContext, wireframe: bool) -> None:
        lists = []
        for each in self._having("transparent"):
            with context.counting(each.name):
                if (items := each.transparent(context)) is not None and len(items.depths):
                    lists.append((each.name, items))
        if not lists:
            return
        counts = [len(items.depths) for _, items in lists]
        layers = np.concatenate([np.broadcast_to(items.layers, len(items.depths)) for _, items in lists])
        order = np.lexsort((-np.concatenate([items.depths for _, items in lists]), layers))
        owners = np.repeat(np.arange(len(lists)), counts)[order]
        firsts = np.cumsum([0, *counts])
        for start, stop in pairwise([0, *(np.flatnonzero(np.diff(owners)) + 1).tolist(), len(order)]):
            name, items = lists[owners[start]]
            framebuffer = context.canvas.scene_framebuffer if items.has_surface else context.canvas.light_framebuffer
            self._set_state(framebuffer, moderngl.DEPTH_TEST | moderngl.BLEND, wireframe)
            with context.counting(name):
                items.draw(chosen := order[start:stop] - firsts[owners[start]])
            if items.has_surface and not context.canvas.writes_surfaces:
                self._set_state(context.target.scene_framebuffer, moderngl.DEPTH_TEST | moderngl.BLEND, wireframe)
                with context.only_surfaces():
                    items.draw(chosen)
        options = context.options
        are_read = options.surfaces_are_read or options.debug or self._having("effect")
        if are_read and any(items.has_surface for _, items in lists):
            with context.counting("finishing"):
                context.canvas.resolve_surfaces(context, with_depth=False)

    def _having(self, stage: str) -> list[Pass]:
        return [each for each in self._passes if getattr(type(each), stage) is not getattr(Pass, stage)]

    def _set_state(self, framebuffer: moderngl.Framebuffer, flags: int, wireframe: bool = False) -> None:
        ctx = self._graphics.ctx
        framebuffer.use()
        framebuffer.depth_mask = not (flags & moderngl.BLEND and flags & moderngl.DEPTH_TEST)
        ctx.enable_only(flags)
        ctx.blend_func = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA
        ctx.depth_func, ctx.front_face, ctx.cull_face = "<=", "ccw", "back"
        ctx.wireframe = wireframe
        ctx.polygon_offset = (0.0, 0.0)
