"""Particles for looking at a scene that is not running. They never mix with those of its run."""

import numpy as np

from ...components.particle_system import ParticleSystem
from ...scene.graph import Graph
from . import kernels as k
from .swarm import Swarm

_AN_INSTANT = 1e-8


class Preview:
    """The chosen emitters show at a time of their own. Of the others, those that prewarm show as they will begin."""

    def __init__(self, graph: Graph) -> None:
        self._swarm = Swarm(graph)
        self._watcher = graph.watch(ParticleSystem)
        self.chosen: list[ParticleSystem] = []
        self.time = 0.0
        self._running = False

    def seek(self, emitters: list[ParticleSystem], time: float) -> None:
        """Show these as they are that long after they start, whether or not they play by themselves."""
        self._swarm.sync()
        stale = {each._slot for each in (*self.chosen, *emitters) if each._slot >= 0}
        self.chosen, self.time, self._running = emitters, time, False
        self._start_over(stale)

    def run(self, dt: float) -> None:
        """Move the chosen on. Until the next `seek`, one that is moved leaves a trail as it would in a run."""
        self._running = True
        self.settled()
        times = np.zeros(len(self._swarm.table.items))
        times[list(self._chosen_slots())] = dt
        self.time += dt
        self._swarm.advance(times * self._swarm.active())

    def settled(self) -> Swarm:
        """With the scene's edits taken in."""
        self._swarm.sync()
        moved = set(self._watcher.moved().tolist()) - (self._chosen_slots() if self._running else set())
        self._start_over(moved.union(self._watcher.changed()))
        self._swarm.catch_up()
        return self._swarm

    def _chosen_slots(self) -> set[int]:
        return {each._slot for each in self.chosen if each._slot >= 0}

    def _start_over(self, stale: set[int]) -> None:
        if not stale:
            return
        swarm, times = self._swarm, np.zeros(len(self._swarm.table.items))
        slots = np.array(list(stale))
        swarm.reset(slots)
        swarm.state[slots, k.STATUS] = k.STARTING
        times[slots] = _AN_INSTANT * swarm.settings[slots, k.PREWARM] * swarm.settings[slots, k.AUTOPLAY]
        times[list(stale & self._chosen_slots())] = max(self.time, _AN_INSTANT)
        swarm.advance(times * swarm.active())
