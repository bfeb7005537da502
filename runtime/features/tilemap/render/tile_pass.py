"""Draws tile maps with one quad per chunk. The fragment shader looks tiles up, so cost scales with screen area."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from greenroom.assets.color import to_linear
from greenroom.core.errors import GreenroomError
from greenroom.render.programs import id_words, set_uniforms
from greenroom.render.render_context import RenderContext
from greenroom.render.render_pass import Pass, Sorted
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.grid import CHUNK

from ..lattice import SQUARE
from ..tile_map import TileMap
from ..tileset import USUAL_SIZE, Frames, Tileset
from .tile_atlas import TileAtlas
from .tile_frames import TileFrames
from .tile_layer import TileLayer

_CELLS, _PICTURES, _TABLE, _FRAMES = range(4)
"""Texture units."""


class TilesPass(Pass):
    def setup(self) -> None:
        self._watcher = self.graph.watch(TileMap)
        self._layers: dict[int, TileLayer] = {}
        self._tilesets: dict[int, Tileset | None] = {}
        self._frames: dict[int, TileFrames] = {}
        self._orders = np.zeros(0, np.int64)
        self._corners: Floats = np.zeros((0, 4, 2))
        """The corners of each layer's bounds, in local space."""
        self._spare: Floats = np.zeros(0)
        """How far pictures may overhang those bounds, in metres."""

    def sync(self) -> None:
        items = self._watcher.table.items
        if len(items) > len(self._orders):
            self._orders, self._spare = np.pad(self._orders, (0, len(items))), np.pad(self._spare, (0, len(items)))
            self._corners = np.pad(self._corners, ((0, len(items)), (0, 0), (0, 0)))
        used = set(self._tilesets.values()) if (changed := self._watcher.changed()) else set()
        for slot in changed:
            if (tiles := items[slot]) is not None and tiles.enabled and len(tiles.cells):
                self._read(slot, tiles)
            elif slot in self._layers:
                self._layers.pop(slot).release()
                del self._tilesets[slot]
                self._animate(slot, {}, 0)
        for tileset in used and used - set(self._tilesets.values()):
            self.resources.drop((TileAtlas, tileset))

    def _read(self, slot: int, tiles: TileMap) -> None:
        try:
            tileset: Tileset | None = state_of(tiles).tileset(self.assets)
        except GreenroomError:
            # Draw placeholders. `Scene.problems` reports the error.
            tileset = None
        atlas = self.resources.shared((TileAtlas, tileset), lambda: TileAtlas(self.ctx, tileset))
        lattice, layer = replace(state_of(tiles).lattice, size=(1, 1)), self._layers.get(slot)
        pixels = state_of(tiles).cell_pixels(tileset.tile_size if tileset else (USUAL_SIZE, USUAL_SIZE))
        if layer is None or (layer.atlas, layer.lattice, layer.pixels) != (atlas, lattice, pixels):
            if layer is not None:
                layer.release()
            layer = self._layers[slot] = TileLayer(self.ctx, self.resources, atlas, lattice, pixels)
        layer.follow(tiles.cells)
        self._animate(slot, state_of(tiles).animations(tileset), len(atlas))
        self._tilesets[slot], self._orders[slot] = tileset, tiles.order
        self._corners[slot], self._spare[slot] = (
            state_of(tiles).lattice.hull(tiles.bounds),
            layer.border * max(tiles.cell_size),
        )

    def _animate(self, slot: int, animations: dict[int, Frames], count: int) -> None:
        if (former := self._frames.get(slot)) and (former.animations, former.count) != (animations, count):
            self.resources.free(self._frames.pop(slot))
        if animations and slot not in self._frames:
            self._frames[slot] = self.resources.own(TileFrames(self.ctx, animations, count))

    def _placed(self) -> tuple[NDArray[np.intp], Floats, Floats]:
        """The slots that have tiles, their world matrices, and their corners in the world."""
        slots = np.fromiter(self._layers, np.intp, len(self._layers))
        world = self.graph.transforms.columns.world[self._watcher.table.rows[slots]]
        return slots, world, self._corners[slots] @ world[:, :, :2].transpose(0, 2, 1) + world[:, None, :, 3]

    def has_pixel_art(self) -> bool:
        layers = map(self._watcher.table.items.__getitem__, self._layers)
        return any(each is not None and each.crisp and each.object.active_in_hierarchy for each in layers)

    def transparent(self, context: RenderContext) -> Sorted | None:
        slots, world, corners = self._placed()
        rows, spare = self._watcher.table.rows[slots], self._spare[slots] * np.abs(world[:, :, :2]).sum(axis=(1, 2))
        shown = np.flatnonzero(context.shown(rows) & _in_view(corners, context.planes, spare[:, None]))
        # Break ties by id, so that the order is stable across save and load.
        shown = shown[self.graph.transforms.columns.ids[rows[shown]].argsort()]

        def draw(chosen: NDArray[np.intp]) -> None:
            self.ctx.polygon_offset = (-1.0, -2.0)
            for index in shown[chosen].tolist():
                self._draw(context, int(slots[index]), world[index])

        depths = (world[shown, :, 3] - context.origin) @ np.array(context.view.forward)
        return Sorted(depths, draw, self._orders[slots[shown]])

    def _draw(self, context: RenderContext, slot: int, world: Floats) -> None:
        layer, tiles = self._layers[slot], self._watcher.table.items[slot]
        assert tiles is not None
        lattice, steps = (
            layer.lattice,
            (world[:, :2] * state_of(tiles).stored("cell_size")) @ layer.lattice.basis * CHUNK,
        )
        keys = layer.keys[_in_view((layer.keys[:, None] + SQUARE) @ steps.T + world[:, 3], context.planes, 0.0)]
        if not len(keys):
            return
        # Use a visible chunk as the origin, so that float32 positions stay small and shared corners match exactly.
        first = keys[len(keys) // 2]
        if frames := self._frames.get(slot):
            frames.use(_FRAMES, self.simulation.time)
        program = context.flat_program("tiles.vert", "tiles.frag", *["ANIMATED"] * bool(frames))
        set_uniforms(
            program,
            u_cells=_CELLS,
            u_pictures=_PICTURES,
            u_table=_TABLE,
            u_frames=_FRAMES,
            u_origin=tuple(world[:, 3] - context.origin + steps @ first),
            u_across=tuple(steps[:, 0]),
            u_upward=tuple(steps[:, 1]),
            u_basis=lattice.basis.T.astype(np.float32).tobytes(),
            u_stagger=(*lattice.shift, lattice.in_columns, lattice.parity),
            u_sixths=lattice.turns_by_sixths,
            u_pixels=layer.pixels,
            u_border=layer.border,
            u_count=len(layer.atlas),
            u_crisp=tiles.crisp,
            u_tint=(*to_linear(tiles.tint[:3]), tiles.tint[3]),
            u_id=id_words(tiles.object.id),
        )
        layer.atlas.use(_PICTURES, _TABLE)
        quad = self.resources.shared((TilesPass, program.glo), lambda: self.ctx.vertex_array(program, []))
        for (x, y), place in zip(keys.tolist(), (keys - first).tolist(), strict=True):
            if patch := layer.patch((x, y)):
                set_uniforms(program, u_chunk=place, u_reach=patch.reach)
                patch.texture.use(_CELLS)
                context.render(quad, 6)


def _in_view(corners: Floats, planes: Floats, spare: Floats | float) -> NDArray[np.bool_]:
    """Frustum culling: which of (N, 4, 3) quads, enlarged by `spare`, may be visible."""
    furthest = (corners @ planes[:, :3].T + planes[:, 3]).max(axis=1)
    return np.asarray((furthest + spare * np.linalg.norm(planes[:, :3], axis=1) >= 0).all(axis=1))
