"""Draws one scene, through any number of views, stage by stage."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import moderngl
import numpy as np

from ..api import Scene
from ..scene.columns import Floats
from . import passes as passes
from .drawing import Drawing, PassStats
from .finishing import Finishing
from .graphics import Graphics, Resources
from .lights import Lights
from .options import Ids, Options, sorted_ids
from .programs import UNITS
from .shadows import ShadowAtlas
from .sky import Sky
from .stages import PASSES, Pass
from .target import Target
from .view import View, frustum_planes, scene_camera

Observer = Callable[[dict[str, PassStats]], None]

_DEFAULTS = Options()
_SHIFTS = [
    ((index % 3 - 1) / 3 + (index // 3 - 1) / 9, (index // 3 - 1) / 3 - (index % 3 - 1) / 9) for index in range(9)
]
_SHIFTS.sort(key=any, reverse=True)
"""A tilted grid within a pixel. The centre comes last, so that it leaves its ids and depth behind."""


class Pipeline:
    def __init__(self, graphics: Graphics, scene: Scene) -> None:
        self._graphics, self._graph, self._assets = graphics, scene._graph, scene._assets
        self._simulation = scene._simulation
        self._hidden: Ids = _DEFAULTS.hidden
        self._hidden_in_order = sorted_ids(self._hidden)
        self._outgoing = Resources(graphics)
        self.observer: Observer | None = None
        """Has every picture timed, and is told what its passes cost."""
        self._begin()

    def _begin(self) -> None:
        self._assets_version = self._assets.version
        self._resources = Resources(self._graphics)
        self._passes: list[Pass] = []
        self._unmade = list(PASSES)
        self._sky = Sky(self._graphics, self._resources, self._graph, self._assets)
        self._lights = Lights(self._graphics, self._graph)
        self._finishing = Finishing(self._graphics, self._resources)

    def sync(self) -> None:
        """Take in the scene's changes, at the cost of those alone. `draw` does this itself."""
        if self._assets_version != self._assets.version:
            # The old resources stay until a picture has been drawn, so what did not change is not sent again.
            self._outgoing.release()
            self._outgoing = self._resources
            self._begin()
        self._graph.transforms.settle()
        for kind in [each for each in self._unmade if len(self._graph.tables.of(each.family))]:
            self._passes.append(kind(self._graphics, self._resources, self._simulation))
            self._passes.sort(key=lambda each: PASSES.index(type(each)))
            self._unmade.remove(kind)
        for each in self._passes:
            each.sync()

    def bounds(self) -> Floats | None:
        """Two corners around all that is drawn, (2, 3). They may be a little wide."""
        self.sync()
        return self._bounds()

    def default_view(self, size: tuple[int, int]) -> View:
        """Through the scene's camera, or else one that frames the scene."""
        camera = scene_camera(self._graph)
        return View.framing(self.bounds(), size) if camera is None else View.of_camera(camera, size)

    def draw(self, view: View, target: Target, options: Options = _DEFAULTS) -> dict[str, PassStats]:
        """Draw the scene as it is now, and say what each pass cost."""
        target.resize(view.size)
        if self.observer:
            options = replace(options, timed=True)
        if options.hidden is not self._hidden:
            self._hidden, self._hidden_in_order = options.hidden, sorted_ids(options.hidden)
        environment = self._sky.environment()
        drawing = Drawing(self._graphics, self._graph, view, target, options, environment, self._hidden_in_order)
        try:
            with drawing.counting("sync"):
                self.sync()
            # Absurd values in a scene make a useless picture, and need no warning besides.
            with np.errstate(all="ignore"):
                self._draw(drawing)
        finally:
            self._graphics.rest()
        self._outgoing.release()
        if self.observer and options.mode != "ids":
            self.observer(dict(drawing.stats))
        return dict(drawing.stats)

    def release(self) -> None:
        self._outgoing.release()
        self._resources.release()

    def _bounds(self) -> Floats | None:
        boxes = [box for each in self._passes if (box := each.bounds()) is not None]
        # What the GPU's numbers cannot hold is not seen, and no view can frame it.
        boxes = [box for box in boxes if (np.abs(box) < np.finfo(np.float32).max).all()]
        return np.array([np.min(boxes, axis=(0, 1)), np.max(boxes, axis=(0, 1))]) if boxes else None

    def _draw(self, drawing: Drawing) -> None:
        target, mode = drawing.target, drawing.options.mode
        if mode == "lit":
            self._light(drawing)
        else:
            drawing.defines = ("NO_LIGHT",)
        drawing.crisp = any(each.has_pixel_art() for each in self._passes)
        shifts = _SHIFTS[-drawing.preset.samples if drawing.smooth and mode != "ids" else -1 :]
        for sample, shift in enumerate(shifts):
            drawing.look_through(drawing.clip, shift)
            self._draw_world(drawing)
            if mode != "ids":
                self._finishing.develop(drawing, sample, len(shifts))
        for each in self._having("overlay") if mode != "ids" and drawing.options.overlays else ():
            self._set_state(target.framebuffer, moderngl.BLEND)
            with drawing.counting(each.name):
                each.overlay(drawing)
        self._finishing.mark_selection(drawing)

    def _light(self, drawing: Drawing) -> None:
        for each in self._having("light"):
            with drawing.counting(each.name):
                each.light(drawing)
        with drawing.counting("lights"):
            self._sky.bind(drawing)
            tiles = self._lights.bind(drawing, self._bounds)
        if "SHADOWS" not in drawing.defines:
            return
        atlas = self._graphics.resources.shared(ShadowAtlas, lambda: ShadowAtlas(self._graphics))
        with drawing.counting("shadows"):
            framebuffer = atlas.prepare(tiles)
            for tile in tiles:
                framebuffer.viewport = tile.viewport
                drawing.look_through(tile.clip)
                drawing.from_lamp = tile.perspective
                for each in self._having("shadow"):
                    self._set_state(framebuffer, moderngl.DEPTH_TEST)
                    each.shadow(drawing, frustum_planes(tile.clip, drawing.origin))

    def _draw_world(self, drawing: Drawing) -> None:
        target = drawing.target
        # The sky covers whatever the opaque passes leave, so of the scene's textures only depth needs clearing.
        self._set_state(target.framebuffer, moderngl.NOTHING)
        target.framebuffer.clear()
        wireframe = drawing.options.mode == "wireframe"
        for each in self._having("opaque"):
            self._set_state(target.scene_framebuffer, moderngl.DEPTH_TEST, wireframe)
            with drawing.counting(each.name):
                each.opaque(drawing)
        self._set_state(target.scene_framebuffer, moderngl.DEPTH_TEST)
        with drawing.counting("sky"):
            self._sky.draw(drawing, self._lights.sun)
        target.surfaces.use(UNITS["u_surfaces"])
        for each in self._having("after_opaque"):
            self._set_state(target.light_framebuffer, moderngl.DEPTH_TEST | moderngl.BLEND)
            with drawing.counting(each.name):
                each.after_opaque(drawing)
        self._draw_transparent(drawing, wireframe)

    def _draw_transparent(self, drawing: Drawing, wireframe: bool) -> None:
        lists = []
        for each in self._having("transparent"):
            with drawing.counting(each.name):
                if (items := each.transparent(drawing)) is not None and len(items.depths):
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
            framebuffer = drawing.target.scene_framebuffer if items.has_surface else drawing.target.light_framebuffer
            self._set_state(framebuffer, moderngl.DEPTH_TEST | moderngl.BLEND, wireframe)
            with drawing.counting(name):
                items.draw(order[start:stop] - firsts[owners[start]])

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
