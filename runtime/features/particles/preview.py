"""Particles for looking at a scene that is not running. They never mix with those of its run."""

import numpy as np

from greenroom.scene.component_state import state_of
from greenroom.scene.graph import Graph

from . import kernels as k
from .particle_system import ParticleSystem
from .pool import ParticlePool

_AN_INSTANT = 1e-8


class Preview:
    """The chosen emitters show at a time of their own. Of the others, those that prewarm show as they will begin."""

    def __init__(self, graph: Graph) -> None:
        self._pool = ParticlePool(graph)
        self._watcher = graph.watch(ParticleSystem)
        self.chosen: list[ParticleSystem] = []
        self.time = 0.0
        self._running = False

    def seek(self, emitters: list[ParticleSystem], time: float) -> None:
        """Show these as they are that long after they start, whether or not they play by themselves."""
        self._pool.sync()
        stale = {state_of(each).slot for each in (*self.chosen, *emitters) if state_of(each).slot >= 0}
        self.chosen, self.time, self._running = emitters, time, False
        self._start_over(stale)

    def run(self, dt: float) -> None:
        """Move the chosen on. Until the next `seek`, one that is moved leaves a trail as it would in a run."""
        self._running = True
        self.settled()
        times = np.zeros(len(self._pool.table.items))
        times[list(self._chosen_slots())] = dt
        self.time += dt
        self._pool.advance(times * self._pool.active())

    def settled(self) -> ParticlePool:
        """With the scene's edits taken in."""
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
