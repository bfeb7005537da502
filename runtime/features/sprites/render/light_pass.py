"""Uploads the inputs of include/lighting2d.glsl: the visible lights, a light grid, and a 1D shadow map for each."""

from functools import cached_property

import moderngl
import numpy as np
from numpy.typing import NDArray

from greenroom.assets.color import to_linear
from greenroom.core.arrays import with_room
from greenroom.render.programs import BLOCKS, set_uniforms
from greenroom.render.render_context import RenderContext
from greenroom.render.render_pass import Pass
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.tables import Slots

from ..light2d import Light2D
from .occluders import Obstacles

MOST_LIGHTS = 128
_GRID = 24
"""MOST_LIGHTS and _GRID must match lighting2d.glsl."""
_MAP_SIZE = (2048, MOST_LIGHTS)
_LIGHT = np.dtype(
    [
        ("color", float, 3),
        *((name, float) for name in ("range", "falloff", "slope", "offset", "softness")),
        ("everywhere", bool),
    ]
)
"""A disabled light has a black colour, and a light without shadows has a softness of -1."""


class Lights2DPass(Pass):
    def setup(self) -> None:
        self._watcher = self.graph.watch(Light2D)
        self._lights = np.zeros(0, _LIGHT)
        self._groups: dict[int, tuple[str, ...] | None] = {}
        own, ctx = self.resources.own, self.ctx
        self._block = own(ctx.buffer(reserve=(2 + MOST_LIGHTS * 3 + _GRID**2) * 16, dynamic=True))
        self._map = own(ctx.depth_texture(_MAP_SIZE))
        self._map.repeat_x, self._map.repeat_y, self._map.compare_func = True, False, "<="
        self._framebuffer = own(ctx.framebuffer(depth_attachment=self._map))
        self._sides = own(ctx.buffer(reserve=20, dynamic=True))

    @cached_property
    def _obstacles(self) -> Obstacles:
        return Obstacles(self.simulation)

    @cached_property
    def _casting(self) -> moderngl.VertexArray:
        program = self.graphics.program("shadows2d.vert", "shadows2d.frag")
        set_uniforms(program, u_map_size=_MAP_SIZE)
        return self.resources.own(self.ctx.vertex_array(program, [(self._sides, "4f 1f/i", "side", "row")]))

    def sync(self) -> None:
        items = self._watcher.table.items
        self._lights = with_room(self._lights, len(items))
        for slot in self._watcher.changed():
            if (light := items[slot]) is None or not light.enabled:
                self._lights["color"][slot] = 0
                continue
            outer, fade = np.radians([light.outer_angle, max(light.outer_angle - light.inner_angle, 0.01)])
            cone = (-1 / fade, outer / fade) if light.kind == "cone" else (0, 1)
            softness = light.shadow_softness / 360 if light.shadows else -1
            color, self._groups[slot] = (
                to_linear(light.color) * light.intensity,
                state_of(light).stored("shadow_groups"),
            )
            self._lights[slot] = color, light.range, light.falloff, *cone, softness, light.kind == "global"
        if self._lights["color"][self._lights["softness"] >= 0].any():
            self._obstacles.sync()

    def light(self, context: RenderContext) -> None:
        rows = self._watcher.table.rows
        if not len(self._watcher.table):
            return
        lights = self._lights[: len(rows)]
        shining = context.shown(rows) & lights["color"].any(axis=1)
        slots = self._in_view(context, np.flatnonzero(shining & ~lights["everywhere"]))
        local, world = lights[slots], self.graph.transforms.columns.world[rows[slots]]
        centres, axes = world[:, :2, 3] - context.origin[:2], world[:, :2, 0]
        packed = np.zeros((2 + MOST_LIGHTS * 3, 4), np.float32)
        packed[0] = *lights["color"][shining & lights["everywhere"]].sum(axis=0), len(slots)
        turns = np.arctan2(axes[:, 1], axes[:, 0])
        place, color = (centres, 1 / local["range"], local["falloff"]), (local["color"], local["softness"])
        cone = np.cos(turns), np.sin(turns), local["slope"], local["offset"]
        packed[2 : 2 + len(slots) * 3] = np.column_stack([*place, *color, *cone]).reshape(-1, 4)
        packed[1], reaching = _grid(centres, local["range"])
        self._block.write(packed.tobytes() + reaching.tobytes())
        self._block.bind_to_uniform_block(BLOCKS["Lights2D"])
        if len(casting := np.flatnonzero(local["softness"] >= 0)):
            self._cast(context, casting, slots[casting], world[casting, :2, 3])
        context.shadows_2d = self._map

    def _in_view(self, context: RenderContext, slots: Slots) -> Slots:
        """Cull lights to the view. Beyond MOST_LIGHTS, keep those that are brightest at the view's centre."""
        lights = self._lights[slots]
        centres = self.graph.transforms.columns.world[self._watcher.table.rows[slots], :2, 3] - context.origin[:2]
        # A 2D light ignores Z, so test it against the bounding box of the frustum projected onto the XY plane.
        view, (width, height) = context.view, context.view.size
        seen = [view.unproject(x, y, z) for x in (0, width) for y in (0, height) for z in (view.near, view.far)]
        corners = np.array([(each.x, each.y) for each in seen]) - context.origin[:2]
        away = np.linalg.norm(centres - centres.clip(corners.min(axis=0), corners.max(axis=0)), axis=1)
        near = np.flatnonzero(away < lights["range"])
        if len(near) > MOST_LIGHTS:
            worth = lights["color"].max(axis=1) * lights["range"] / (lights["range"] + np.hypot(*centres.T))
            near = near[np.argsort(-worth[near], kind="stable")[:MOST_LIGHTS]]
        return slots[near]

    def _cast(self, context: RenderContext, map_rows: Slots, slots: Slots, centres: Floats) -> None:
        ranges, groups = self._lights["range"][slots], [self._groups[slot] for slot in slots.tolist()]
        owners, sides = self._obstacles.far_sides(context, centres, ranges, groups)
        self._framebuffer.use()
        self._framebuffer.clear()
        if len(owners):
            records = np.column_stack([sides.reshape(-1, 4) / ranges[owners, None], map_rows[owners]]).astype("f4")
            self._sides.orphan(records.nbytes)
            self._sides.write(records)
            self.ctx.enable_only(moderngl.DEPTH_TEST)
            context.render(self._casting, 12, len(records))


def _grid(centres: Floats, ranges: Floats) -> tuple[Floats, NDArray[np.uint8]]:
    """Bin the lights into a grid. Returns its origin and cells per metre, and each cell's bit mask of lights."""
    bits = np.zeros((_GRID, _GRID, MOST_LIGHTS), np.bool_)
    low, size = np.zeros(2), np.ones(2)
    if len(ranges):
        low = (centres - ranges[:, None]).min(axis=0)
        size = ((centres + ranges[:, None]).max(axis=0) - low) / _GRID
        middles = low + (np.arange(_GRID)[:, None, None] + 0.5) * size
        gaps = (np.abs(middles - centres) - size / 2).clip(0) ** 2
        bits[:, :, : len(ranges)] = gaps[:, None, :, 1] + gaps[None, :, :, 0] < ranges**2
    return np.append(low, 1 / size), np.packbits(bits, axis=2, bitorder="little")
