"""The system that simulates ParticleSystems."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from greenroom.simulation.system import System

from . import kernels as k
from .pool import ParticlePool
from .preview import Preview

if TYPE_CHECKING:
    from greenroom.simulation.loop import Simulation


class Particles(System):
    __transient__ = ("preview",)

    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation)
        self.live = ParticlePool(self.graph)

    @cached_property
    def preview(self) -> Preview:
        return Preview(self.graph)

    def shown(self) -> ParticlePool:
        """The pool to draw: the running simulation's, or else the preview's. Drawing never affects the simulation."""
        self.live.catch_up()
        running = self.simulation.steps or self.live.end
        return self.live if running and not self.preview.chosen else self.preview.settled()

    def begin_step(self) -> None:
        self.live.sync()
        self.live.newcomers.clear()

    def update(self, dt: float) -> None:
        pool = self.live
        pool.sync()
        if pool.first == pool.end and not len(pool.table):
            return
        active = pool.active()
        settings, state = pool.settings[: len(active)], pool.state[: len(active)]
        if not active.all():
            pool.reset(np.flatnonzero(~active))
        active[list(pool.newcomers)] = False
        status = state[:, k.STATUS]
        status[active & (status == k.FRESH) & (settings[:, k.AUTOPLAY] > 0)] = k.STARTING
        pool.advance(np.where(active, dt, 0.0))
        for slot in np.flatnonzero(settings[:, k.DESTROYS] * (status == k.DONE) * (state[:, k.COUNT] == 0)).tolist():
            # The emitter may already have been destroyed along with an ancestor.
            if (emitter := pool.table.items[slot]) is not None and emitter.object.parent is not None:
                emitter.object.destroy()
