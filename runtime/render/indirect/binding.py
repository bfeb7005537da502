"""Gives a pipeline's shaders the scene's indirect light."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from greenroom.simulation.loop import Simulation

from ..graphics import Graphics, Resources
from ..programs import BLOCKS, UNITS
from ..render_context import RenderContext
from ..sky import Sky
from ..textures import TableTexture, blank_texture
from .field import ATLAS_WIDTH, Field
from .lighting import Lighting


class _Uploaded:
    def __init__(self, graphics: Graphics, field: Field) -> None:
        self.table = TableTexture(graphics.ctx)
        self.table.replace(field.table)
        self.atlas = blank_texture(graphics.ctx, (ATLAS_WIDTH, len(field.atlas)), 4, "f2", smooth=True)
        self.atlas.write(field.atlas)
        self.block = graphics.ctx.buffer(reserve=64, dynamic=True)

    def release(self) -> None:
        for each in (self.table, self.atlas, self.block):
            each.release()


class IndirectLight:
    def __init__(self, graphics: Graphics, resources: Resources, simulation: Simulation) -> None:
        self._graphics, self._simulation = graphics, simulation
        self._resources = resources.part()
        self.lighting: Lighting | None = None
        """The scene's, if the last lit picture had indirect light."""
        self.field: Field | None = None
        """The light of that picture."""
        self.while_waiting: Callable[[], object] | None = None
        """If set, it is called ten times a second while a picture waits for its light, and may raise to give up."""
        resources.own(self)

    def update(self, context: RenderContext, sky: Sky) -> None:
        if context.environment.indirect_light:
            self.lighting = self._simulation.helper(Lighting)
            self.lighting.note(context.environment, sky.source(context))
            self.lighting.poll() if context.options.light_may_lag else self.lighting.finish(self.while_waiting)
        else:
            self.release()
        if (field := self.lighting.field if self.lighting else None) is not self.field:
            self._resources.release()
            self.field = field

    def bind(self, context: RenderContext) -> None:
        """Set up include/indirect.glsl for a view, if there is any light yet."""
        if (field := self.field) is None:
            return
        uploaded = self._resources.shared(field, lambda: _Uploaded(self._graphics, field))
        *origin, finest, root, wide, high, deep, tolerance, scale, depth_row = field.frame.tolist()
        cell, within = np.divmod((context.origin - origin) / finest, 1)
        block = np.array([0, 0, 0, 0, 0, 0, 0, 0, *within, finest, tolerance, scale, 0, 0], np.float32)
        block.view(np.int32)[:8] = *np.nan_to_num(cell).clip(-(2**30), 2**30), root, wide, high, deep, depth_row
        uploaded.block.write(block)
        uploaded.block.bind_to_uniform_block(BLOCKS["Probes"])
        uploaded.table.use(UNITS["u_probe_table"])
        uploaded.atlas.use(UNITS["u_probe_maps"])
        context.defines += ("INDIRECT",)

    def release(self) -> None:
        if self.lighting:
            self.lighting.stop()
        self.lighting = None
