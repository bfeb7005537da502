"""Particle preview for a scene that is not running. It has its own pool, so it never affects the simulation."""

import numpy as np

from greenroom.scene.component_state import state_of
from greenroom.scene.graph import Graph

from . import kernels as k
from .particle_system import ParticleSystem
from .pool import ParticlePool

_AN_INSTANT = 1e-8


class Preview:
    """Shows the chosen emitters at the preview time, and other emitters that prewarm as they will start."""

    def __init__(self, graph: Graph) -> None:
        self._pool = ParticlePool(graph)
        self._watcher = graph.watch(ParticleSystem)
        self.chosen: list[ParticleSystem] = []
        self.time = 0.0
        self._running = False

    def seek(self, emitters: list[ParticleSystem], time: float) -> None:
        """Show these emitters as they are `time` seconds after starting, whether or not they autoplay."""
        self._pool.sync()
        stale = {state_of(each).slot for each in (*self.chosen, *emitters) if state_of(each).slot >= 0}
        self.chosen, self.time, self._running = emitters, time, False
        self._start_over(stale)

    def run(self, dt: float) -> None:
        """Advance the chosen emitters. Until the next `seek`, moving one leaves a trail as it would in play."""
        self._running = True
        self.settled()
        times = np.zeros(len(self._pool.table.items))
        times[list(self._chosen_slots())] = dt
        self.time += dt
        self._pool.advance(times * self._pool.active())

    def settled(self) -> ParticlePool:
        """The preview's pool, updated for the scene's edits."""
        self._pool.sync()
        moved = set(self._watcher.moved().tolist()) - (self._chosen_slots() if self._running else set())
        self._start_over(moved.union(self._watcher.changed()))
        self._pool.catch_up()
        return self._pool

    def _chosen_slots(self) -> set[int]:
        return {state_of(each).slot for each in self.chosen if state_of(each).slot >= 0}

    def _start_over(self, stale: set[int]) -> None:
        if not stale:
            return
        pool, times = self._pool, np.zeros(len(self._pool.table.items))
        slots = np.array(list(stale))
        pool.reset(slots)
        pool.state[slots, k.STATUS] = k.STARTING
        times[slots] = _AN_INSTANT * pool.settings[slots, k.PREWARM] * pool.settings[slots, k.AUTOPLAY]
        times[list(stale & self._chosen_slots())] = max(self.time, _AN_INSTANT)
        pool.advance(times * pool.active())
