"""The particle pool: all of a scene's particles, in one ring buffer in order of birth."""

from math import radians
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray
from pyglm import glm

from greenroom.core.arrays import with_room
from greenroom.core.constant import fresh_number
from greenroom.scene import geometry
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.graph import Graph
from greenroom.scene.keyframe_types import Keys
from greenroom.scene.values import Vec3

from . import kernels as k
from .over_life import integral, is_steady
from .particle_system import MAX_PARTICLES, ParticleSystem, Shape

_IDENTITY = np.eye(3, 4)
_SMALLEST_RING = 256
_LONGEST_STEP = 1e8
"""The limit on a time step, in seconds. No particle lives longer, and the births in it still fit an integer."""


def _settings_of(emitter: ParticleSystem) -> list[float]:
    """An emitter's row of `settings`, in the column order that the kernels define."""
    bursts, loop = state_of(emitter).stored("bursts"), emitter.loop
    row = [loop, emitter.duration, emitter.rate, emitter.max_particles, emitter.seed]
    row += [get_args(Shape).index(emitter.shape), emitter.radius, radians(emitter.angle), emitter.hollow]
    row += [emitter.space == "local", emitter.lifetime, emitter.lifetime_variation]
    row += [emitter.speed, emitter.speed_variation, emitter.drag, loop and emitter.prewarm, emitter.autoplay]
    row += [emitter.enabled, emitter.destroy_when_done and not loop, len(bursts)]
    row += [
        *state_of(emitter).stored("box_size"),
        *state_of(emitter).stored("gravity"),
        *(emitter.turbulence, emitter.turbulence_size, emitter.turbulence_speed),
        *(part for each in bursts for part in each),
    ]
    return row + [0] * (k.SETTINGS_WIDTH - len(row))


class ParticlePool:
    """The particles and emitter state of a scene. Emitters are identified by their slot in the component table."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._watcher = graph.watch(ParticleSystem)
        self.table = self._watcher.table
        self._seated: dict[int, ParticleSystem] = {}
        self.settings: Floats = np.zeros((0, k.SETTINGS_WIDTH))
        self.state: Floats = np.zeros((0, k.STATE_WIDTH))
        self.paces: Floats = np.zeros((1, k.PACE_WIDTH))
        """The speed over life in effect. It has rows only as far as the last emitter that has had one."""
        self.paces_version = 0
        self._pace_curves: dict[int, Keys] = {}
        self._new_pace_curves: dict[int, Keys] = {}
        """Those that take effect in the next step. An empty curve is a steady one."""
        self.is_ballistic = True
        """Whether no emitter has turbulence or speed over life."""
        self.newcomers: set[int] = set()
        """The slots whose emitter has been replaced since this set was last cleared."""
        self.particles: Floats = np.zeros((_SMALLEST_RING, k.PARTICLE_WIDTH))
        self.owners: NDArray[np.int32] = np.zeros(_SMALLEST_RING, np.int32)
        self.deaths: Floats = np.zeros(_SMALLEST_RING)
        self.first = self.end = 0
        """The range of particle numbers that holds all live particles."""
        self.layout = 0
        """Changes when particles are renumbered."""
        self._any_cleared = False

    def after_restore(self) -> None:
        self.layout, self.paces_version = fresh_number(), fresh_number()

    def sync(self) -> list[int]:
        """Apply edits to the emitters, and return the changed slots."""
        changed = self._watcher.changed()
        if changed:
            self.settings, self.state = (with_room(each, changed[-1] + 1) for each in (self.settings, self.state))
        for slot in changed:
            emitter, was_local = self.table.items[slot], self.settings[slot, k.LOCAL]
            self.settings[slot] = 0 if emitter is None else _settings_of(emitter)
            if emitter is not self._seated.pop(slot, None):
                self.reset(slot)
                self.newcomers.add(slot)
            elif self.settings[slot, k.LOCAL] != was_local:
                self._clear(slot)
            if emitter is not None:
                self._seated[slot] = emitter
            curve = () if emitter is None else state_of(emitter).stored("speed_over_life")
            self._new_pace_curves[slot] = () if is_steady(curve) else curve
            if self._new_pace_curves[slot] == self._pace_curves.get(slot, ()):
                del self._new_pace_curves[slot]
        if changed:
            self._note_ballistic()
        return changed

    def _note_ballistic(self) -> None:
        self.is_ballistic = not (self._pace_curves or self.settings[:, k.TURBULENCE].any())

    def _take_paces(self) -> None:
        for slot, curve in self._new_pace_curves.items():
            self.paces = with_room(self.paces, slot + 1)
            self.paces[slot, k.PACED] = bool(curve)
            if curve:
                self._pace_curves[slot], self.paces[slot, : k.PACED] = curve, integral(curve)
            else:
                del self._pace_curves[slot]
        self._new_pace_curves.clear()
        self.paces_version = fresh_number()
        self._note_ballistic()

    def frames(self) -> Floats:
        """Each slot's world matrix, (N, 3, 4)."""
        self._graph.transforms.propagate()
        return self._graph.transforms.columns.world[self.table.rows]

    def active(self) -> NDArray[np.bool_]:
        """Which slots hold an emitter that is enabled, on an active object."""
        self._graph.transforms.propagate()
        active_in_hierarchy = self._graph.transforms.columns.active_in_hierarchy[self.table.rows]
        active: NDArray[np.bool_] = active_in_hierarchy * self.settings[: len(active_in_hierarchy), k.ENABLED] != 0
        return active

    def reset(self, slots: Any) -> None:
        """Reset emitters to their initial state, and remove their particles."""
        self.state[slots] = 0
        self._clear(slots)

    def _clear(self, slots: Any) -> None:
        self.state[slots, k.COUNT], self.state[slots, k.CLEARED] = 0, self.end
        self._any_cleared = True

    def catch_up(self) -> None:
        """Apply edits and remove cleared particles, so that `owners` is up to date."""
        self.sync()
        if self._any_cleared:
            self._bury()

    def _bury(self) -> None:
        self.first = k.bury((self.end - self.first) // 4, self.owners, self.deaths, self.first, self.end, self.state)
        self._any_cleared = False

    def advance(self, times: Floats) -> None:
        """Advance each emitter by its own number of seconds."""
        frames, settings, state = self.frames(), self.settings[: len(times)], self.state[: len(times)]
        times, bent = np.minimum(times, _LONGEST_STEP), np.zeros(len(settings), np.bool_)
        if self._new_pace_curves:
            bent[[slot for slot in self._new_pace_curves if slot < len(bent)]] = True
        ring = self.particles, self.owners, self.deaths, self.first, self.end
        k.bend(len(times) + self.end - self.first, *ring, settings, state, self.paces, frames, bent)
        if self._new_pace_curves:
            self._take_paces()
        state[:, k.NOW] += times
        self._bury()
        orders = np.empty((len(times) + int(settings[:, k.BURST_COUNT].sum()), k.ORDER_WIDTH))
        orders = orders[: k.plan(len(orders), settings, state, times, float(MAX_PARTICLES - self._alive()), orders)]
        if len(orders):
            slots = orders[:, k.SLOT].astype(np.intp)
            self._bear(orders, np.where(settings[slots, k.LOCAL, None, None], _IDENTITY, frames[slots]))
        state[:, k.ORIGIN : k.ORIGIN + 3] = frames[:, :, 3]

    def _alive(self) -> int:
        return int(self.state[:, k.COUNT].sum())

    def _bear(self, orders: Floats, frames: Floats) -> None:
        if not (born := int(orders[:, k.BORN].sum())):
            return
        spanned, alive = self.end - self.first, self._alive()
        # Compact the ring if it is full or mostly dead: a few long lives would make every frame scan many dead.
        if spanned + born > len(self.owners) or spanned > 3 * alive + _SMALLEST_RING:
            self._lay_out(min(2 * (alive + born), MAX_PARTICLES))
        ring = self.particles, self.owners, self.deaths, self.end
        self.end = k.bear(3 * born, *ring, self.settings, self.state, orders, frames)

    def _places(self) -> NDArray[np.intp]:
        """The ring indices of the live particles, oldest first."""
        self._bury()
        places = np.arange(self.first, self.end) & (len(self.owners) - 1)
        return np.compress(self.owners[places] != k.DEAD, places)

    def _lay_out(self, room: int) -> None:
        """Compact the live particles into the start of a new ring."""
        places = self._places()
        order = np.pad(places, (0, max(1 << room.bit_length(), _SMALLEST_RING) - len(places)))
        self.particles, self.owners, self.deaths = self.particles[order], self.owners[order], self.deaths[order]
        self.first, self.end, self.layout, self.state[:, k.CLEARED] = 0, len(places), fresh_number(), 0

    def play(self, slot: int, restart: bool) -> None:
        self.sync()
        if restart or self.state[slot, k.STATUS] != k.PLAYING:
            self.state[slot, k.STATUS] = k.STARTING

    def stop(self, slot: int, clear: bool) -> None:
        self.sync()
        self.state[slot, k.STATUS] = k.STOPPED
        if clear:
            self._clear(slot)

    def playing(self, slot: int) -> bool:
        self.sync()
        status = self.state[slot, k.STATUS]
        wanted = self.settings[slot, k.AUTOPLAY] if status == k.FRESH else status <= k.PLAYING
        return bool(wanted) and self._is_active(slot)

    def _is_active(self, slot: int) -> bool:
        return self._seated[slot].enabled and self._seated[slot].object.active_in_hierarchy

    def count(self, slot: int) -> int:
        self.sync()
        return int(self.state[slot, k.COUNT])

    def positions(self, slot: int) -> Floats:
        self.sync()
        places = self._places()
        places = places[self.owners[places] == slot].astype(np.int64)
        points: Floats = np.empty((len(places), 3))
        k.locate(len(places), self.particles, self.deaths, places, self.settings, self.state, self.paces, slot, points)
        if self.settings[slot, k.LOCAL]:
            frame = self.frames()[slot]
            points = points @ frame[:, :3].T + frame[:, 3]
        points.flags.writeable = False
        return points

    def emit(self, slot: int, count: int, position: Vec3 | None, direction: Vec3 | None) -> int:
        self.sync()
        if not self._is_active(slot):
            return 0
        room = min(self.settings[slot, k.MOST] - self.state[slot, k.COUNT], MAX_PARTICLES - self._alive())
        born, order = int(max(min(count, room), 0)), np.zeros((1, k.ORDER_WIDTH))
        order[0, [k.SLOT, k.SOURCE, k.WAVES, k.EACH, k.BORN]] = slot, k.BY_HAND, 1, born, born
        order[0, k.FIRST] = self.state[slot, k.SERIALS + k.BY_HAND]
        self.state[slot, k.SERIALS + k.BY_HAND] += born
        self._bear(order, self._frame_at(slot, position, direction)[None].copy())
        return born

    def _frame_at(self, slot: int, position: Vec3 | None, direction: Vec3 | None) -> Floats:
        world = np.array(self._seated[slot].object.world_matrix)
        wanted = world.copy()
        if position is not None:
            wanted[:3, 3] = position
        if direction is not None:
            # Keep Z as close as possible to the object's Z, so that a planar shape stays in its plane.
            x, z, y = np.array(geometry.facing(glm.dvec3(direction), glm.dvec3(*world[:3, 2].tolist()))).T
            wanted[:3, :3] = np.transpose([-x, y, z]) * np.linalg.norm(world[:3, :3], axis=0)
        if not self.settings[slot, k.LOCAL]:
            return wanted[:3]
        wanted[:3, 3] -= world[:3, 3]
        return _IDENTITY if position is None and direction is None else np.linalg.pinv(world[:3, :3]) @ wanted[:3]
