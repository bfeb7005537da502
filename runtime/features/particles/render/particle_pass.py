"""Draws particles. Each emitter is one transparent item, and consecutive ones with the same texture share a call."""

from itertools import pairwise

import moderngl
import numpy as np
from numpy.typing import NDArray

from greenroom.core.arrays import with_room
from greenroom.render.named_textures import NamedTextures
from greenroom.render.programs import set_uniforms
from greenroom.render.render_context import RenderContext
from greenroom.render.render_pass import Pass, Sorted
from greenroom.render.textures import TableTexture
from greenroom.scene.component_state import state_of

from .. import kernels as k
from ..particle_system import ParticleSystem
from ..pool import ParticlePool
from .gpu_pool import GpuPool
from .styles import TEXELS, write_look

_EMITTER = np.dtype([("batch", int), ("order", int), ("size", float), ("sorted", bool)])


class ParticlePass(Pass):
    def setup(self) -> None:
        self._watcher = self.graph.watch(ParticleSystem)
        self._emitters = np.zeros(0, _EMITTER)
        self._batches: dict[tuple[str, bool], int] = {}
        """The batch index of each (texture, lit) pair."""
        self._textures = NamedTextures(self.ctx, self.resources, self.assets)
        self._styles = self.resources.own(TableTexture(self.ctx, TEXELS))
        self._mirror = GpuPool(self.ctx, self.resources)
        self._buffer = self.resources.own(self.ctx.buffer(reserve=4, dynamic=True))
        self._arrays: dict[tuple[str, ...], moderngl.VertexArray] = {}

    def sync(self) -> None:
        if not (changed := self._watcher.changed()):
            return
        items = self._watcher.table.items
        self._emitters = with_room(self._emitters, len(items))
        self._styles.reserve(len(items))
        for slot in changed:
            if (emitter := items[slot]) is not None:
                covers = emitter.blend == "alpha"
                batch = self._batches.setdefault(
                    (state_of(emitter).stored("texture"), covers and emitter.lit), len(self._batches)
                )
                self._emitters[slot] = batch, emitter.order, emitter.size, covers
                write_look(emitter, self._styles.words[slot])
        self._styles.upload(np.array(changed))
        used = set(self._emitters["batch"][[slot for slot, each in enumerate(items) if each is not None]].tolist())
        if len(used) < len(self._batches):
            kept = {style: batch for style, batch in self._batches.items() if batch in used}
            self._emitters["batch"] = np.searchsorted(list(kept.values()), self._emitters["batch"])
            self._batches = {style: batch for batch, style in enumerate(kept)}
        self._textures.keep_only({path for path, _ in self._batches})

    def _pool(self) -> ParticlePool:
        pool: ParticlePool = self.graph.host.system(ParticleSystem).shown()
        return pool

    def transparent(self, context: RenderContext) -> Sorted | None:
        pool = self._pool()
        if pool.first == pool.end:
            return None
        counts = pool.state[: len(pool.table.items), k.COUNT].astype(np.intp)
        slots = np.flatnonzero((counts > 0) & pool.active() & context.shown(pool.table.rows))
        if not len(slots):
            return None
        frames = pool.frames()
        depths = (frames[:, :, 3] - context.origin) @ np.array(context.view.forward)
        slots = slots[np.lexsort((-depths[slots], self._emitters["order"][slots]))]
        emitters, forward = self._emitters[: len(frames)], np.array(context.view.forward)
        self._mirror.follow(pool, frames, context.origin, emitters["size"])
        places = self._mirror.in_order(pool, slots, emitters["sorted"][slots], forward)
        self._buffer.orphan(places.nbytes)
        self._buffer.write(places)
        firsts, batches = np.cumsum(np.append(0, counts[slots])), self._emitters["batch"][slots]
        picking, styles = context.options.mode == "ids", list(self._batches)

        def draw(chosen: NDArray[np.intp]) -> None:
            self._styles.use(1)
            self._mirror.use(2)
            breaks = np.flatnonzero((np.diff(chosen) != 1) | (np.diff(batches[chosen]) != 0)) + 1
            for start, stop in pairwise([0, *breaks.tolist(), len(chosen)]):
                first, end = firsts.item(chosen[start]), firsts.item(chosen[stop - 1] + 1)
                path, lit = styles[batches[chosen[start]]]
                array = self._array(("PICKING", "NO_LIGHT") if picking else context.defines if lit else ("UNLIT",))
                set_uniforms(array.program, u_over_nothing=context.options.transparent)
                self._textures.use(path, 0)
                array.bind(0, "i", self._buffer, "1i", first * 4, 4, 1)
                context.render(array, 4, end - first)

        return Sorted(depths[slots], draw, self._emitters["order"][slots], has_surface=picking)

    def _array(self, defines: tuple[str, ...]) -> moderngl.VertexArray:
        if defines not in self._arrays:
            program = self.graphics.program("particles.vert", "particles.frag", *defines)
            set_uniforms(program, u_picture=0, u_looks=1, u_spaces=2, u_paths=3, u_tags=4, u_eddies=5, u_paces=6)
            self._arrays[defines] = self.resources.own(self.ctx.vertex_array(program, [], mode=moderngl.TRIANGLE_STRIP))
        return self._arrays[defines]
