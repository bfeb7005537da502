"""Draws decals over the opaque surfaces, with one call for each run of decals that share a texture."""

from itertools import groupby
from math import radians
from typing import Any

import moderngl
import numpy as np

from greenroom.assets.color import to_linear
from greenroom.components.generated_mesh import generated_below
from greenroom.components.mesh_renderer import renderers_of
from greenroom.core.arrays import with_room
from greenroom.render.named_textures import NamedTextures
from greenroom.render.programs import UNITS, set_uniforms
from greenroom.render.render_context import RenderContext
from greenroom.render.render_pass import Pass
from greenroom.render.textures import blank_texture
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import components_of
from greenroom.scene.tables import Slots
from greenroom.storage.memory_files import is_from_memory

from .decal import Decal

_BOX = np.dtype([("rows", "f4", (3, 4)), ("color", "f4", 4), ("fades", "f4", 3), ("finish", "f4", 3), ("ids", "i8", 2)])
_ATTRIBUTES = (*(("f", "4f", at) for at in (0, 16, 32, 48)), ("f", "3f", 64), ("f", "3f", 76), ("i", "4u", 88))


class DecalPass(Pass):
    def setup(self) -> None:
        self._watcher = self.graph.watch(Decal)
        self._boxes, self._sizes = np.zeros(0, _BOX), np.zeros((0, 3))
        self._ranks: dict[int, tuple[Any, ...]] = {}
        """The draw-order sort key of each slot. It starts with the order, and ends with the texture."""
        self._names_version = self.graph.names_version
        self._in_order: Slots = np.zeros(0, np.intp)
        """The slots in draw order. A decal limited to several objects appears once for each."""
        self._targets = np.zeros(0, np.int64)
        """The id of the object that each of `_in_order` is limited to, or 0."""
        self._limited: set[int] = set()
        self._structure_version = self.graph.structure_version
        self._runs: list[tuple[str, int]] = []
        """The texture and end index of each run in `_in_order`."""
        self._textures = NamedTextures(self.ctx, self.resources, self.assets)
        self._buffer = self.resources.own(self.ctx.buffer(reserve=_BOX.itemsize, dynamic=True))
        self._arrays: dict[tuple[str, ...], moderngl.VertexArray] = {}

    def sync(self) -> None:
        items, changed = self._watcher.table.items, self._watcher.changed()
        if self._names_version != self.graph.names_version:
            self._names_version, changed = self.graph.names_version, list(range(len(items)))
        is_rearranged = self._limited and self._structure_version != self.graph.structure_version
        if not (changed or is_rearranged):
            return
        self._structure_version = self.graph.structure_version
        self._boxes, self._sizes = with_room(self._boxes, len(items)), with_room(self._sizes, len(items))
        for slot in changed:
            self._ranks.pop(slot, None)
            self._limited.discard(slot)
            if (decal := items[slot]) is not None and decal.enabled:
                self._keep(decal)
        # Keep the dict sorted, which makes the next sort fast.
        self._ranks = dict(sorted(self._ranks.items(), key=lambda item: item[1]))
        drawn = [
            (slot, each) for slot in self._ranks for each in (_targets(items[slot]) if slot in self._limited else (0,))
        ]
        slots, self._targets = np.array(drawn, np.int64).reshape(-1, 2).T
        self._in_order, self._runs, end = slots.astype(np.intp), [], 0
        for path, run in groupby([self._ranks[slot][-1] for slot, _ in drawn]):
            self._runs.append((path, end := end + len(list(run))))
        self._textures.keep_only({path for path, _ in self._runs})

    def _keep(self, decal: Decal) -> None:
        obj = decal.object
        if state_of(decal).stored("only_on"):
            self._limited.add(state_of(decal).slot)
        texture = state_of(decal).stored("texture")
        # A memory asset's name differs in a copy and after a save, so it must not decide what lies on top.
        file = "" if is_from_memory(texture) else texture
        self._ranks[state_of(decal).slot] = decal.order, file, state_of(decal).spawn_order, obj.name, obj.id, texture
        self._sizes[state_of(decal).slot] = state_of(decal).stored("size")
        self._boxes[state_of(decal).slot] = (
            0,
            (*to_linear(decal.color[:3]), decal.color[3]),
            (radians(decal.fade_start), radians(decal.fade_end), decal.depth_fade),
            (decal.metallic, decal.roughness, decal.glow),
            (obj.id, 0),
        )

    def after_opaque(self, context: RenderContext) -> None:
        mode, slots = context.options.mode, self._in_order
        if mode in ("wireframe", "normals") or not len(slots):
            return
        rows = self._watcher.table.rows[slots]
        frames = self.graph.transforms.columns.world[rows]
        frames[:, :, :3] *= self._sizes[slots, None]
        normals, halves = context.planes[:, :3], np.abs(frames[:, :, :3]) @ np.full(3, 0.5)
        inside = frames[:, :, 3] @ normals.T + halves @ np.abs(normals).T >= -context.planes[:, 3]
        seen = np.flatnonzero(inside.all(axis=1) & context.shown(rows))
        if not len(seen):
            return
        frames[:, :, 3] -= context.origin
        boxes = self._boxes.take(slots[seen])
        boxes["rows"], boxes["ids"][:, 1] = frames[seen], self._targets[seen]
        self._buffer.orphan(boxes.nbytes)
        self._buffer.write(boxes.view(np.uint8))
        if mode == "ids":
            self._pick(context, seen)
        else:
            self._draw(context, self._array(context.defines), seen)

    def _pick(self, context: RenderContext, seen: Slots) -> None:
        """Draw the decals' ids, for picking only. `surfaces` cannot be read while it is written, so read a copy."""
        target = context.target
        copy = blank_texture(self.ctx, target.size, 4, "u4")
        copy.write(target.surfaces.read())
        copy.use(UNITS["u_surfaces"])
        target.scene_framebuffer.use()
        target.scene_framebuffer.depth_mask = False
        self._draw(context, self._array(("PICKING", "NO_LIGHT")), seen)
        copy.release()
        target.surfaces.use(UNITS["u_surfaces"])

    def _draw(self, context: RenderContext, array: moderngl.VertexArray, seen: Slots) -> None:
        # Draw the boxes' back faces where they are behind a surface, which also works with the camera inside a box.
        self.ctx.enable(moderngl.CULL_FACE)
        self.ctx.cull_face, self.ctx.depth_func = "front", ">="
        first, ends = 0, np.searchsorted(seen, [end for _, end in self._runs]).tolist()
        for (path, _), end in zip(self._runs, ends, strict=True):
            if end > first:
                self._textures.use(path, 0, context.anisotropy)
                for location, (kind, layout, offset) in enumerate(_ATTRIBUTES):
                    array.bind(location, kind, self._buffer, layout, first * _BOX.itemsize + offset, _BOX.itemsize, 1)
                context.render(array, 14, end - first)
            first = end

    def _array(self, defines: tuple[str, ...]) -> moderngl.VertexArray:
        if defines not in self._arrays:
            program = self.graphics.program("decal.vert", "decal.frag", *defines)
            set_uniforms(program, u_picture=0)
            self._arrays[defines] = self.resources.own(self.ctx.vertex_array(program, [], mode=moderngl.TRIANGLE_STRIP))
        return self._arrays[defines]


def _targets(decal: Any) -> list[int]:
    if (top := decal.only_on) is None:
        return []
    below = (
        ()
        if any(state_of(each).is_ground for each in components_of(top).values())
        else (*renderers_of(top), *generated_below(top))
    )
    return list({top.id: None} | {each.object.id: None for each in below})
