"""Draws MeshRenderers: culled, and instanced wherever they share a mesh and a material."""

import moderngl
import numpy as np

from ...components.mesh_renderer import MeshRenderer
from ...scene.columns import Floats
from ..drawing import Drawing
from ..meshes.culling import Culling, DrawList, Slots
from ..meshes.groups import Groups
from ..meshes.instances import Instances
from ..stages import Pass, Sorted

_PICTURE_HEIGHT_A_POINT = 400


class MeshPass(Pass):
    family = MeshRenderer

    def setup(self) -> None:
        self._groups = Groups(self.graphics, self.resources, self.assets)
        self._instances = Instances(self.graphics, self.resources, self.graph, self._groups)
        self._culling = Culling(self.graphics, self.resources, self._instances)
        self._back_to_front = DrawList(self.graphics, self.resources)
        self._filtering = (0, 0)

    def sync(self) -> None:
        self._instances.sync()

    def bounds(self) -> Floats | None:
        return self._culling.bounds()

    def shadow(self, drawing: Drawing, planes: Floats) -> None:
        seen, groups = self._culling.within(drawing, planes, casters=True), self._groups.all
        stats = drawing.pass_stats
        self._instances.bind()
        for batch, first, count in seen.runs:
            for part in groups[batch >> 1].parts:
                # So that a lamp shines out of the bulb that it is in.
                if drawing.from_lamp:
                    self._cull(None if part.double_sided else "back", batch)
                part.draw(stats, None, seen.buffer, first, count)

    def opaque(self, drawing: Drawing) -> None:
        self._set_anisotropy(drawing)
        self.ctx.point_size = max(drawing.view.size[1] // _PICTURE_HEIGHT_A_POINT, 1)
        self._draw_runs(drawing, self._culling.within(drawing, drawing.planes, casters=False), blended=False)

    def transparent(self, drawing: Drawing) -> Sorted | None:
        seen, groups = self._culling.within(drawing, drawing.planes, casters=False), self._groups.all
        runs = [seen.slots[first : first + count] for batch, first, count in seen.runs if groups[batch >> 1].blended]
        if not runs:
            return None
        slots = np.concatenate(runs)

        def draw(chosen: Slots) -> None:
            self._back_to_front.fill(slots[chosen], self._instances.batches[slots[chosen]])
            self._draw_runs(drawing, self._back_to_front, blended=True)

        return Sorted((self._instances.boxes[:3, slots].T - drawing.origin) @ np.array(drawing.view.forward), draw)

    def _draw_runs(self, drawing: Drawing, seen: DrawList, blended: bool) -> None:
        groups, lighting, stats = self._groups.all, drawing.defines, drawing.pass_stats
        wireframe, state = drawing.options.mode == "wireframe", None
        # The far side of a see-through surface goes first.
        both_sides = ("front", "back") if blended and not wireframe else (None,)
        self._instances.bind()
        for batch, first, count in seen.runs:
            group = groups[batch >> 1]
            for part in group.blended if blended else group.opaque:
                for culled in both_sides if part.double_sided or wireframe else ("back",):
                    if state != (culled, batch & 1):
                        state = culled, batch & 1
                        self._cull(culled, batch)
                    part.draw(stats, lighting, seen.buffer, first, count)

    def _cull(self, side: str | None, batch: int) -> None:
        (self.ctx.enable if side else self.ctx.disable)(moderngl.CULL_FACE)
        self.ctx.cull_face, self.ctx.front_face = side or "back", "cw" if batch & 1 else "ccw"

    def _set_anisotropy(self, drawing: Drawing) -> None:
        # llvmpipe's anisotropic filter is many times slower than its plain one.
        wanted = 1 if self.graphics.software else drawing.preset.anisotropy
        former, done = self._filtering
        for group in self._groups.all[done if wanted == former else 0 :]:
            for part in group.parts:
                for _, texture in part.maps:
                    if texture.filter == (moderngl.LINEAR_MIPMAP_LINEAR, moderngl.LINEAR):
                        texture.anisotropy = wanted
        self._filtering = wanted, len(self._groups.all)
