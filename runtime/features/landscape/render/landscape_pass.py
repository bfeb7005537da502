"""Draws each Landscape in one instanced call, as patches with a view-dependent level of detail."""

from collections.abc import Iterator
from functools import lru_cache, partial
from typing import NamedTuple

import moderngl
import numpy as np
from numpy.typing import NDArray

from greenroom.assets.color import to_linear
from greenroom.assets.image import Image
from greenroom.core.errors import GreenroomError
from greenroom.render.graphics import Resources
from greenroom.render.programs import id_words, set_uniforms
from greenroom.render.render_context import RenderContext
from greenroom.render.render_pass import Casters, Pass
from greenroom.render.shadows import Tile
from greenroom.render.textures import WHITE
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of

from ..heightfield import CELL_CORNERS, LAYERS
from ..landscape import Landscape
from .ground import Ground
from .patches import PATCH, Chosen

_FIRST_LAYER_UNIT = 3
_FINE_UNIT = _FIRST_LAYER_UNIT + LAYERS
_SAMPLERS = {"u_heights": 0, "u_slopes": 1, "u_weights": 2, "u_fine": _FINE_UNIT} | {
    f"u_layer_{layer}": _FIRST_LAYER_UNIT + layer for layer in range(LAYERS)
}


class _Placed(NamedTuple):
    """A Landscape as one view has it."""

    ground: Ground
    axes: Floats
    """Of a point along X, a metre of height, and a point along Z."""
    inverse: Floats
    corner: Floats
    chosen: Chosen

    def within(self, planes: Floats) -> NDArray[np.intp]:
        normals, offsets = planes[:, :3] @ self.axes, planes[:, :3] @ self.corner + planes[:, 3]
        reach = self.chosen.middles @ normals.T + self.chosen.halves @ np.abs(normals).T
        return np.flatnonzero((reach >= -offsets).all(axis=1))


@lru_cache(64)
def _inverse(axes: bytes) -> Floats:
    return np.asarray(np.linalg.pinv(np.frombuffer(axes).reshape(3, 3)), np.float64)


class LandscapePass(Pass):
    def setup(self) -> None:
        self._watcher = self.graph.watch(Landscape)
        self._grounds: dict[int, Ground] = {}
        self._layers: dict[int, tuple[Resources, list[moderngl.Texture]]] = {}
        self._arrays: dict[tuple[str, ...] | None, moderngl.VertexArray] = {}
        points = np.indices((PATCH + 1, PATCH + 1))[::-1].reshape(2, -1).T
        corners = points[(points < PATCH).all(axis=1), None, None] + CELL_CORNERS
        self._points = self.resources.own(self.ctx.buffer(points.astype(np.int32).tobytes()))
        self._indices = self.resources.own(self.ctx.buffer((corners @ (1, PATCH + 1)).astype(np.uint16).tobytes()))
        self._patches = self.resources.own(self.ctx.buffer(reserve=16, dynamic=True))

    def sync(self) -> None:
        for slot in self._watcher.changed():
            landscape, former = self._watcher.table.items[slot], self._layers.pop(slot, None)
            if slot in self._grounds and (landscape is None or landscape.resolution != self._grounds[slot].resolution):
                self.resources.free(self._grounds.pop(slot))
            if landscape is not None:
                if slot not in self._grounds:
                    self._grounds[slot] = self.resources.own(Ground(self.graphics, landscape.resolution))
                self._grounds[slot].follow(landscape)
                held = self.resources.own(Resources(self.graphics))
                self._layers[slot] = held, [held.texture(self._image(landscape, layer)) for layer in range(LAYERS)]
            if former:
                self.resources.free(former[0])

    def shadow_bounds(self) -> Floats | None:
        ends = []
        for _, landscape, world in self._active(None):
            low, high = state_of(landscape).collision_bounds()
            middle, half = world[:, :3] @ (low + high) / 2 + world[:, 3], np.abs(world[:, :3]) @ (high - low) / 2
            ends += [middle - half, middle + half]
        return np.array([np.min(ends, axis=0), np.max(ends, axis=0)]) if ends else None

    def shadow(self, context: RenderContext, tiles: list[Tile]) -> list[Casters]:
        casting = [placed for _, landscape, placed in self._placed(context) if landscape.cast_shadows]

        def draw(parts: list[tuple[_Placed, NDArray[np.intp]]], origin: Floats) -> None:
            for placed, seen in parts:
                self._draw(context, self._array(None), placed, seen, origin)

        found = []
        for tile in tiles:
            parts = [(each, seen) for each in casting if len(seen := each.within(tile.planes))]
            key = tuple(
                (each.ground.shape, each.axes.tobytes(), each.corner.tobytes(), each.chosen.records[seen].tobytes())
                for each, seen in parts
            )
            found.append(Casters(key, partial(draw, parts, tile.origin)) if parts else Casters())
        return found

    def opaque(self, context: RenderContext) -> None:
        for slot, landscape, placed in self._placed(context):
            if not len(seen := placed.within(context.planes)):
                continue
            array, looks = self._array(context.defines), np.ones((LAYERS, 4), np.float32)
            for layer, texture in enumerate(self._layers[slot][1]):
                texture.anisotropy = context.anisotropy
                texture.use(_FIRST_LAYER_UNIT + layer)
                looks[layer, 3] = landscape.spacing / state_of(landscape).stored(f"tile_{layer}")
                if not state_of(landscape).stored(f"texture_{layer}"):
                    looks[layer, :3] = to_linear(state_of(landscape).stored(f"color_{layer}"))
                looks[layer, :3] *= to_linear(state_of(landscape).stored(f"tint_{layer}"))
            self._grounds[slot].fine_paint.use(_FINE_UNIT)
            set_uniforms(array.program, u_fine_side=self._grounds[slot].fine_paint.table_side)
            identity = id_words(landscape.object.id)
            set_uniforms(array.program, u_looks=looks.tobytes(), u_roughness=landscape.roughness, u_id=identity)
            self.ctx.enable(moderngl.CULL_FACE)
            self.ctx.front_face = "cw" if np.linalg.det(placed.axes) < 0 else "ccw"
            self._draw(context, array, placed, seen, context.origin)

    def _active(self, context: RenderContext | None) -> Iterator[tuple[int, Landscape, Floats]]:
        table, columns = self._watcher.table, self.graph.transforms.columns
        for slot in np.flatnonzero(
            context.shown(table.rows) if context else columns.active_in_hierarchy[table.rows]
        ).tolist():
            if (landscape := table.items[slot]) is not None and landscape.enabled:
                yield slot, landscape, columns.world[table.rows[slot]]

    def _placed(self, context: RenderContext) -> Iterator[tuple[int, Landscape, _Placed]]:
        view = context.view
        for slot, landscape, world in self._active(context):
            if not np.isfinite(world).all():
                continue
            ground, half = self._grounds[slot], landscape.resolution // 2
            axes = world[:, :3] * (landscape.spacing, 1, landscape.spacing)
            corner, inverse = world[:, 3] - axes @ (half, 0, half), _inverse(axes.tobytes())
            eye = None if view.orthographic else inverse @ (context.origin - corner)
            tolerance = landscape.pixel_error * 2 * view.half_extent[1] / view.size[1]
            chosen = ground.patches(eye, np.linalg.norm(axes, axis=0), tolerance)
            yield slot, landscape, _Placed(ground, axes, inverse, corner, chosen)

    def _draw(
        self, context: RenderContext, array: moderngl.VertexArray, placed: _Placed, seen: NDArray[np.intp], at: Floats
    ) -> None:
        """`at` is the origin of the shaders' positions."""
        ground, axes, inverse, corner, chosen = placed
        eye = inverse @ (at - corner)
        nearest_first = seen[np.argsort(np.abs(chosen.middles[seen] - eye)[:, ::2].sum(axis=1))]
        self._patches.orphan(len(seen) * 16)
        self._patches.write(chosen.records[nearest_first])
        # Make positions relative to the grid point nearest the eye, so that float32 is most precise there.
        x, z = np.nan_to_num(eye[::2]).clip(0, ground.resolution - 1).astype(int).tolist()
        origin = (corner + axes @ (x, 0, z) - at).tolist()
        set_uniforms(array.program, u_axes=axes.T.astype(np.float32).tobytes(), u_anchor=(x, z), u_origin=origin)
        ground.use()
        context.render(array, instances=len(seen))

    def _array(self, lighting: tuple[str, ...] | None) -> moderngl.VertexArray:
        """The vertex array for the `lighting` defines, or for a depth-only pass if `lighting` is None."""
        if lighting not in self._arrays:
            fragment = "mesh_shadow.frag" if lighting is None else "landscape.frag"
            program = self.graphics.program("landscape.vert", fragment, *(lighting or ()))
            set_uniforms(program, **_SAMPLERS)
            content = [(self._points, "2i", "a_point"), (self._patches, "4i/i", "a_patch")]
            array = self.ctx.vertex_array(program, content, self._indices, 2, mode=moderngl.TRIANGLES)
            self._arrays[lighting] = self.resources.own(array)
        return self._arrays[lighting]

    def _image(self, landscape: Landscape, layer: int) -> Image | None:
        try:
            return self.assets.image(path) if (path := state_of(landscape).stored(f"texture_{layer}")) else WHITE
        except GreenroomError:
            return None
