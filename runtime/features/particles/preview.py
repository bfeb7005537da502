"""Particle preview for a scene that is not running. It has its own pool, so it never affects the simulation."""

from dataclasses import dataclass

import numpy as np

from greenroom.scene.component_state import state_of
from greenroom.scene.graph import Graph

from . import kernels as k
from .particle_system import ParticleSystem
from .pool import ParticlePool

_AN_INSTANT = 1e-8


@dataclass(eq=False)
class Effect:
    """Emitters that are previewed together, `time` seconds after they started."""

    emitters: list[ParticleSystem]
    time: float = 0.0
    running: bool = False
    """Whether it has run since the last seek. If so, moving an emitter leaves a trail as it would in play."""

    @property
    def slots(self) -> set[int]:
        return {state_of(each).slot for each in self.emitters if state_of(each).slot >= 0}


class Preview:
    """Shows the chosen effects, each at its own time, and other emitters that prewarm as they will start."""

    def __init__(self, graph: Graph) -> None:
        self._pool = ParticlePool(graph)
        self._watcher = graph.watch(ParticleSystem)
        self.chosen: list[Effect] = []

    def choose(self, effects: list[Effect]) -> None:
        """Show these effects, which share no emitter. Those that were shown already keep their particles."""
        self._pool.sync()
        changed, self.chosen = set(effects) ^ set(self.chosen), effects
        self._start_over({slot for effect in changed for slot in effect.slots})

    def seek(self, effect: Effect, time: float) -> None:
        """Show a chosen effect as it is `time` seconds after starting, whether or not its emitters autoplay."""
        self._pool.sync()
        effect.time, effect.running = time, False
        self._start_over(effect.slots)

    def run(self, effect: Effect, dt: float) -> None:
        effect.running = True
        self.settled()
        times = np.zeros(len(self._pool.table.items))
        times[list(effect.slots)] = dt
        effect.time += dt
        self._pool.advance(times * self._pool.active())

    def settled(self) -> ParticlePool:
        """The preview's pool, updated for the scene's edits."""
        self._pool.sync()
        moved = set(self._watcher.moved().tolist()).difference(*(each.slots for each in self.chosen if each.running))
        self._start_over(moved.union(self._watcher.changed()))
        self._pool.catch_up()
        return self._pool

    def _start_over(self, stale: set[int]) -> None:
        if not stale:
            return
        pool, times = self._pool, np.zeros(len(self._pool.table.items))
        slots = np.array(list(stale))
        pool.reset(slots)
        pool.state[slots, k.STATUS] = k.STARTING
        times[slots] = _AN_INSTANT * pool.settings[slots, k.PREWARM] * pool.settings[slots, k.AUTOPLAY]
        for effect in self.chosen:
            times[list(stale & effect.slots)] = max(effect.time, _AN_INSTANT)
        pool.advance(times * pool.active())
