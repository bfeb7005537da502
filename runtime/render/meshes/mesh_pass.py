"""Draws MeshRenderers: culled, and instanced wherever they share a mesh and a material."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import ClassVar

import moderngl
import numpy as np

from greenroom.components.mesh_renderer import MeshRenderer
from greenroom.scene.columns import Floats
from greenroom.scene.component import Component
from greenroom.scene.tables import Slots

from ..levels.chooser import LEVEL_SHIFT, Chooser
from ..render_context import RenderContext
from ..render_pass import Casters, Glossy, Pass, Sorted
from ..shadows import Tile
from .calls import Call, Calls, DrawList, facing_of
from .casters import ShadowCasters
from .culling import Culling
from .gloss import Gloss, is_glossy
from .groups import Group, Groups
from .instances import Instances
from .see_through import SeeThrough

_PICTURE_HEIGHT_A_POINT = 400


class MeshPass(Pass):
    family: ClassVar[type[Component]] = MeshRenderer
    instances_type: ClassVar[type[Instances]] = Instances

    def setup(self) -> None:
        self._groups = Groups(self.graphics, self.resources, self.assets)
        self._instances = self.instances_type(self.graphics, self.resources, self.graph, self._groups, self.family)
        self._culling = Culling(self.graphics, self.resources, self._instances)
        self._casters = ShadowCasters(self.graphics, self.resources, self._instances, self._groups)
        self._levels = Chooser(self.graphics, self.resources, self._instances, self._groups)
        self._back_to_front = DrawList(self.graphics, self.resources, self._instances.every_slot)
        self._gloss = Gloss(self.graphics, self.resources, self._instances, self._groups)
        self._calls: dict[Hashable, Calls] = {}
        self._anisotropy = 0

    def sync(self) -> None:
        if reshaded := self._groups.retire_reshaded(self.graph):
            # No field names the shader of a material in memory, so nothing else marks its users.
            for slot in range(len(self._instances.table.items)):
                self._instances.table.note_changed(slot)
        outdated = reshaded + self._groups.retire_outdated()
        self._instances.sync()
        self._groups.shading.sync(self.graph)
        # Release old groups only after their replacements exist, so that unchanged textures and buffers are not
        # uploaded again.
        gone = []
        for group in outdated + self._groups.retire_unused():
            self._groups.release(group)
            gone += [group * 2, group * 2 + 1]
        for batch in gone + self._levels.sync():
            for calls in self._calls.values():
                calls.pop(batch, None)

    def shadow_bounds(self) -> Floats | None:
        return self._groups.shading.grown(self._culling.bounds())

    def shadow(self, context: RenderContext, tiles: list[Tile]) -> list[Casters]:
        def draw(seen: DrawList) -> None:
            self.ctx.point_size = 1
            self._draw(context, seen, _shadow_calls, context.from_lamp)

        self._set_anisotropy(context)
        self._levels.prepare(context)
        return self._casters.of(context, self._culling, tiles, self._shadow_state(context), draw)

    def _shadow_state(self, context: RenderContext) -> Hashable:
        """What decides the depths in a shadow map, besides its tile and the instances."""
        return context.anisotropy, self._levels.in_use(context) and self._levels.version

    def opaque(self, context: RenderContext) -> None:
        self._set_anisotropy(context)
        self._levels.prepare(context)
        self.ctx.point_size = max(context.view.size[1] // _PICTURE_HEIGHT_A_POINT, 1)
        seen = self._culling.within(context, context.planes, casters=False)
        if context.left_out is not None:
            seen = self._gloss.without(context.left_out, seen)
        self._draw(context, seen, _picture_calls, context.defines, context.options.mode == "wireframe", False)

    def glossy(self, context: RenderContext) -> Glossy | None:
        if not self._gloss.any(self.assets.version):
            return None
        slots, mirrors = self._gloss.among(context, self._culling.within(context, context.planes, casters=False))

        def draw_opaque(ids: list[int], listed: bool) -> None:
            for some, whole in self._gloss.opaque(slots[np.isin(self._instances.ids_of(slots), ids) == listed]):
                self._draw(context, self._gloss.listed(some), _glossy_calls, (*context.defines, "REFLECTIONS"), whole)

        return Glossy(draw_opaque, mirrors) if len(slots) else None

    def transparent(self, context: RenderContext) -> Sorted | None:
        if not (blended := self._groups.blended):
            return None
        seen = self._culling.within(context, context.planes, casters=False)
        runs = [run for run in seen.runs if run[0] >> 1 in blended]
        if not runs:
            return None
        slots = np.concatenate([seen.slots[first : first + count] for _, first, count in runs])
        groups = [(self._groups.all[batch >> 1], count) for batch, _, count in runs]
        boxes, wireframe = self._instances.boxes[:, slots], context.options.mode == "wireframe"
        depths = (boxes[:3].T - context.origin) @ np.array(context.view.forward)

        def choose(chosen: Slots) -> None:
            self._back_to_front.fill(slots[chosen], self._instances.batches[slots[chosen]])

        def draw(defines: tuple[str, ...]) -> None:
            if context.reflects and "NO_LIGHT" not in defines and self._gloss.has_blended:
                defines += ("REFLECTIONS",)
            self._draw(context, self._back_to_front, _picture_calls, defines, wireframe, True)

        return Sorted(depths, SeeThrough(self.graphics, context, groups, boxes, depths, choose, draw).draw)

    def _draw(self, context: RenderContext, seen: DrawList, make: Callable[..., list[Call]], *how: Hashable) -> None:
        if (make, how) not in self._calls:
            self._calls[make, how] = Calls(partial(self._calls_of, make, how))
        self._instances.bind()
        self._groups.shading.begin(context, self.simulation.time, self._instances)
        for each in self._levels.lists(context, seen, in_order=seen is self._back_to_front):
            each.draw(self._calls[make, how], context.pass_stats)
        self._levels.ask(context)

    def _calls_of(self, make: Callable[..., list[Call]], how: tuple[Hashable, ...], batch: int) -> list[Call]:
        if batch >> LEVEL_SHIFT:
            return make([self._levels.group_of(batch)], *how, batch & 1)
        return make(self._groups.all, *how, batch)

    def _set_anisotropy(self, context: RenderContext) -> None:
        wanted, groups = context.anisotropy, self._groups
        for group in [groups.all[index] for index in groups.fresh] if wanted == self._anisotropy else groups.all:
            for submesh in group.submeshes:
                for _, texture in submesh.maps:
                    if texture.filter == (moderngl.LINEAR_MIPMAP_LINEAR, moderngl.LINEAR):
                        texture.anisotropy = wanted
        self._anisotropy, groups.fresh = wanted, set()


def _shadow_calls(groups: list[Group], from_lamp: bool, batch: int) -> list[Call]:
    # Cull back faces for point and spot lights, so that a light inside a bulb mesh still shines out.
    return [
        submesh.call(None, facing_of("back" if from_lamp and not submesh.double_sided else None, batch & 1))
        for submesh in groups[batch >> 1].submeshes
    ]


def _glossy_calls(groups: list[Group], lighting: tuple[str, ...], whole: bool, batch: int) -> list[Call]:
    return [
        submesh.call(lighting, facing_of(None if submesh.double_sided else "back", batch & 1))
        for submesh in groups[batch >> 1].submeshes
        if not submesh.blended and (whole or is_glossy(np.array(submesh.finish)))
    ]


def _picture_calls(
    groups: list[Group], lighting: tuple[str, ...], wireframe: bool, blended: bool, batch: int
) -> list[Call]:
    # The back faces of a double-sided blended surface come first, which orders the layers behind the peeled ones.
    both_sides = ("front", "back") if "SLAB" in lighting else (None,)
    return [
        submesh.call(lighting, facing_of(culled, batch & 1))
        for submesh in groups[batch >> 1].submeshes
        if submesh.blended == blended
        for culled in (both_sides if submesh.double_sided or wireframe else ("back",))
    ]
