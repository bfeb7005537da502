"""Composites the grid, the selection outline and debug lines over the rendered scene."""

from dataclasses import dataclass
from math import floor, log10

import moderngl
import numpy as np

from greenroom.editor.ui import theme
from greenroom.render.graphics import Graphics, Resources
from greenroom.render.programs import set_uniforms
from greenroom.render.target import Target
from greenroom.render.textures import blank_texture
from greenroom.spatial.view import View

from .debug_draw import Wires
from .lens import Lens

OUTLINE = (1.0, 0.62, 0.15, 1.0)
_FINEST_CELL = 6.0
"""A cell size in pixels, at the camera's target. Finer grid lines have faded out by this size."""


@dataclass(frozen=True)
class Grid:
    axis: int
    """The axis normal to the grid."""
    pixel: float
    """The size of a pixel in metres, at the camera's target."""


class Compositor:
    texture: moderngl.Texture

    def __init__(self, graphics: Graphics) -> None:
        self._graphics = graphics
        self._sized, self._lasting = Resources(graphics), Resources(graphics)
        self._size = (0, 0)
        self._wires: tuple[moderngl.Buffer, moderngl.Buffer, moderngl.VertexArray] | None = None

    def resize(self, size: tuple[int, int]) -> None:
        if size != self._size:
            self._sized.release()
            self._size, ctx = size, self._graphics.ctx
            self.texture = self._sized.own(blank_texture(ctx, size, 4, "f1", smooth=True))
            self._framebuffer = self._sized.own(ctx.framebuffer([self.texture]))

    def draw(
        self, scene: Target, lens: Lens, view: View, grid: Grid | None, outlined: bool, wires: list[Wires], scale: float
    ) -> None:
        """`scale` is the framebuffer pixels per unit of line width: pixel density times interface scale."""
        graphics, ctx = self._graphics, self._graphics.ctx
        shared = {"u_orthographic": view.orthographic, "u_half_extent": view.half_extent, "u_size": view.size}
        shared |= {"u_near": view.near, "u_far": view.far, "u_picture": 0, "u_depth": 1, "u_selection": 2}
        self._framebuffer.use()
        ctx.enable_only(moderngl.NOTHING)
        ctx.clear_samplers(0, 4)
        for unit, texture in enumerate((scene.color, scene.depth, scene.selection, scene.surfaces)):
            texture.use(unit)
        defines = ["GRID"] * bool(grid) + ["OUTLINE"] * outlined
        program = graphics.program("fullscreen.vert", "editor/backdrop.frag", *defines)
        set_uniforms(program, **shared, u_objects=3, u_outline_color=OUTLINE[:3], u_line_width=scale)
        if grid:
            _place_grid(program, lens, grid)
        graphics.fill(program)
        if wires:
            program = graphics.program("editor/wire.vert", "editor/wire.frag")
            set_uniforms(program, **shared)
            ctx.enable_only(moderngl.BLEND)
            ctx.blend_func = moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA, moderngl.ZERO, moderngl.ONE  # type: ignore[assignment]
            for each in wires:
                set_uniforms(program, u_line_width=each.width * scale)
                self._draw_wires(program, lens, each)
        graphics.rest()

    def _draw_wires(self, program: moderngl.Program, lens: Lens, wires: Wires) -> None:
        if self._wires is None:
            ctx, own = self._graphics.ctx, self._lasting.own
            ends, instances = own(ctx.buffer(reserve=4, dynamic=True)), own(ctx.buffer(reserve=4, dynamic=True))
            layout = [
                (ends, "3f 3f", "a_start", "a_end"),
                (instances, "4f 4f 4f 4f/i", "a_right", "a_up", "a_back", "a_color"),
            ]
            self._wires = ends, instances, own(ctx.vertex_array(program, layout))
        relative, records = wires.matrices.copy(), np.empty((len(wires.matrices), 4, 4), np.float32)
        relative[:, :, 3] -= lens.eye
        with np.errstate(over="ignore"):
            records[:, :3], records[:, 3] = lens.axes @ relative, wires.colors
        for buffer, data in zip(
            self._wires[:2], (wires.segments.astype(np.float32).repeat(6, axis=0), records), strict=True
        ):
            buffer.orphan(data.nbytes)
            buffer.write(np.ascontiguousarray(data))
        self._wires[2].render(vertices=len(wires.segments) * 6, instances=len(records))

    def release(self) -> None:
        self._sized.release()
        self._lasting.release()


def _place_grid(program: moderngl.Program, lens: Lens, grid: Grid) -> None:
    order = [*(axis for axis in range(3) if axis != grid.axis), grid.axis]
    level = log10(grid.pixel * _FINEST_CELL)
    cell, eye = 10.0 ** floor(level + 1), lens.eye[order]
    set_uniforms(
        program,
        u_to_grid=lens.axes[:, order].astype(np.float32).tobytes(),
        u_eye_on_grid=(*(eye[:2] % (cell * 100)).tolist(), float(eye[2])),
        u_origin_on_grid=tuple((-eye[:2]).tolist()),
        u_cell=cell,
        u_fineness=min((1 - level % 1) * 2, 1.0),
        u_reach=grid.pixel * float(lens.size[1]) * 6,
        u_first_axis_color=tuple(theme.AXES[order[0]])[:3],
        u_second_axis_color=tuple(theme.AXES[order[1]])[:3],
    )
