"""The per-frame state that render passes read, and their statistics."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from time import perf_counter
from typing import get_args

import moderngl
import numpy as np
from numpy.typing import NDArray

from greenroom.assets.color import linear_color
from greenroom.components.daylight import Daylight
from greenroom.components.environment import Environment, daylight_of
from greenroom.scene.columns import Floats, Rows
from greenroom.scene.graph import Graph
from greenroom.spatial.view import View, frustum_planes

from .canvas import Canvas, canvas_for
from .graphics import Graphics
from .options import Mode, Options
from .programs import BLOCKS, set_uniforms
from .shadows import Tile
from .target import Target

CELL = 64.0
"""Positions reach the GPU as a whole number of cells plus a remainder, to keep float32 precise far from the origin."""
FURTHEST_CELL = float(1 << 30)
_EYE_WORDS = 48
_MODES = get_args(Mode)
_SHADOWS_2D_UNIT = 10


@dataclass
class PassStats:
    draw_calls: int = 0
    triangles: int = 0
    milliseconds: float = 0.0


class RenderContext:
    def __init__(
        self,
        graphics: Graphics,
        graph: Graph,
        view: View,
        target: Target,
        options: Options,
        environment: Environment,
        hidden: NDArray[np.int64],
    ) -> None:
        self.view, self.target, self.options, self.environment = view, target, options, environment
        self.preset = graphics.preset(options.quality)
        # llvmpipe's anisotropic filter is many times slower than its plain one.
        self.anisotropy = 1 if graphics.software else self.preset.anisotropy
        self.origin: Floats = np.array(view.position)
        """The camera's position. Shaders work with world positions minus this."""
        self.clip: Floats = np.array(view.clip_matrix)
        self.planes = frustum_planes(self.clip, self.origin)
        """The six frustum planes in world space. A point is inside if `normal . point + w >= 0`."""
        self.hidden = hidden
        """The hidden ids, sorted. It is the same array object until they change."""
        self.defines: tuple[str, ...] = ()
        """The defines that a program including lighting.glsl must be compiled with in this frame."""
        self.shadows_2d: moderngl.Texture | None = None
        """The shadow map of the Light2Ds, or None if sprites and tiles are unlit."""
        self.crisp = False
        """Whether the scene holds pixel art."""
        self.shadow_tile: Tile | None = None
        """The shadow map being drawn."""
        self.reflects = False
        """Whether include/reflections.glsl can be used yet."""
        self.left_out: int | None = None
        """The id of the object that a capture is taken from within. It still casts its shadow."""
        self.level_error = 0.0
        """How far, in pixels, a level of detail may put a surface from where it is in a shadow map."""
        self.from_lamp = False
        """Whether the shadow map being drawn is that of a point or a spot light."""
        self.shader_faults: set[str] = set()
        """What is wrong with the users' shaders that the picture needed."""
        self.stats: dict[str, PassStats] = defaultdict(PassStats)
        self.pass_stats = PassStats()
        """The statistics of the current pass."""
        self._graphics, self._graph = graphics, graph
        self._eye = graphics.resources.shared("eye", lambda: graphics.ctx.buffer(reserve=_EYE_WORDS * 4, dynamic=True))
        self._eye.bind_to_uniform_block(BLOCKS["Eye"])

    @property
    def smooth(self) -> bool:
        """Whether to antialias. It is off for pixel art in an orthographic view, which it would only blur."""
        return self.environment.antialiasing and not (self.crisp and self.view.orthographic)

    @cached_property
    def canvas(self) -> Canvas:
        """Where the scene's light is drawn. It depends on `crisp`."""
        multisampled = self.smooth and self.preset.edges == "msaa" and self.options.mode != "ids"
        return canvas_for(self._graphics, self.target, multisampled, self.options.exact_surfaces)

    @cached_property
    def daylight(self) -> Daylight | None:
        """The hour, if the sky follows the sun."""
        return daylight_of(self._graph, self.environment)

    @property
    def sky_turn(self) -> float:
        """How far the sky's panorama is turned about the vertical, in radians."""
        return self.daylight.turn if self.daylight else math.radians(self.environment.rotation % 360)

    def shown(self, rows: Rows) -> NDArray[np.bool_]:
        """Which of these transform rows are active and not hidden."""
        columns = self._graph.transforms.columns
        shown: NDArray[np.bool_] = columns.active_in_hierarchy[rows] != 0
        if len(self.hidden):
            shown &= ~np.isin(columns.ids[rows], self.hidden)
        return shown

    def flat_program(self, vertex: str, fragment: str, *defines: str) -> moderngl.Program:
        """A 2D program (one that includes lighting2d.glsl), set up for this frame. It uses texture unit 10."""
        if self.shadows_2d is None:
            return self._graphics.program(vertex, fragment, *defines)
        program = self._graphics.program(vertex, fragment, *defines, "LIGHT_2D")
        self.shadows_2d.use(_SHADOWS_2D_UNIT)
        set_uniforms(program, u_shadows_2d=_SHADOWS_2D_UNIT)
        return program

    def render(self, array: moderngl.VertexArray, vertices: int = -1, instances: int = 1, first: int = 0) -> None:
        """Draw a vertex array, and add it to the pass's statistics."""
        array.render(None, vertices, first, instances)
        counting, mode = self.pass_stats, array.mode
        counting.draw_calls += 1
        if mode in (moderngl.TRIANGLES, moderngl.TRIANGLE_STRIP):
            corners = array.vertices if vertices < 0 else vertices
            counting.triangles += instances * (corners // 3 if mode == moderngl.TRIANGLES else corners - 2)

    def fill(self, program: moderngl.Program) -> None:
        self._graphics.fill(program)
        self.pass_stats.draw_calls += 1

    @contextmanager
    def counting(self, name: str) -> Iterator[None]:
        self.pass_stats, start = self.stats[name], perf_counter()
        yield
        if self.options.timed:
            self._graphics.ctx.finish()
        self.stats[name].milliseconds += (perf_counter() - start) * 1000

    @contextmanager
    def only_surfaces(self) -> Iterator[None]:
        """For drawing things once more, where only their ids, depth and normals are kept."""
        defines, self.defines = self.defines, ("NO_LIGHT",)
        with self.counting("surfaces"):
            yield
        self.defines = defines

    def look_from(self, tile: Tile) -> None:
        """Start on a shadow map. Positions are relative to its origin, so its depths do not depend on the camera."""
        self.shadow_tile, self.from_lamp = tile, tile.perspective
        self.look_through(tile.clip, origin=tile.origin)

    def look_through(self, clip: Floats, shift: tuple[float, float] = (0.0, 0.0), origin: Floats | None = None) -> None:
        """Upload the Eye block of include/eye.glsl. `shift` is a subpixel offset, in pixels."""
        view, environment, origin = self.view, self.environment, self.origin if origin is None else origin
        offset = shift[0] * 2 / view.size[0], shift[1] * 2 / view.size[1]
        shifted = clip
        if any(offset):
            shifted = clip.copy()
            shifted[:2] += np.array(offset)[:, None] * clip[3]
        cell = np.maximum(np.minimum(np.floor(origin / CELL + 0.5), FURTHEST_CELL), -FURTHEST_CELL)
        (right, up, back, _), (half_width, half_height) = view.matrix.to_list(), view.half_extent
        fog = linear_color(environment.fog_color)
        words = [
            *shifted.T.ravel().tolist(),
            *(*right[:3], half_width, *up[:3], half_height, -back[0], -back[1], -back[2], view.orthographic),
            *(0, 0, 0, 0),
            *(*(origin - cell * CELL).tolist(), environment.exposure),
            *(*view.size, *offset),
            *(*(self.daylight.fog_tint * fog if self.daylight else fog), environment.fog_density),
            *(environment.fog_start, 0, 0, 0),
        ]
        eye = np.array(words, np.float32).reshape(-1, 4)
        eye.view(np.int32)[7] = (*cell.tolist(), _MODES.index(self.options.mode))
        self._eye.write(eye)
