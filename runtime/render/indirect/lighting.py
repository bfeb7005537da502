"""Keeps a scene's indirect light up to date: at once for a picture that waits, or else on a thread."""

from __future__ import annotations

import os
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from threading import Thread
from time import monotonic
from typing import TYPE_CHECKING

import numpy as np

from greenroom.components.environment import Environment
from greenroom.components.light3d import Light3D
from greenroom.components.scenery import Batch
from greenroom.scene.columns import Floats
from greenroom.simulation.loop import Simulation

from ..sky import SkySource
from . import store
from .field import Field
from .sources import lights_of, sky_bins
from .watching import Scenery
from .work import Abandoned, Work
from .world import World, digest_of, likeness_of

if TYPE_CHECKING:
    from .solver import Traced

QUIET = 0.3
"""Seconds without a change before the background starts, so that a drag is solved once."""
PATIENCE = 3.0
"""Seconds after which it starts anyway, in a run that never stops changing. That is also its least rest then."""
_GLANCE = 0.1


class _Job:
    def __init__(self, stamp: object, threads: int, task: Callable[[Work], tuple[Field | None, Traced | None]]) -> None:
        self.stamp, self.work, self._task = stamp, Work(threads), task
        self.result: tuple[Field | None, Traced | None] = None, None
        self.started = monotonic()
        self.thread = Thread(target=self._run, name="greenroom indirect light", daemon=True)
        self.thread.start()

    def _run(self) -> None:
        try:
            with suppress(Abandoned):
                self.result = self._task(self.work)
        except Exception:
            # The scene is drawn under the open sky until its next edit.
            traceback.print_exc()


class Lighting:
    """One for a scene, as a `Simulation.helper`, so that all its renderers share the light."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation, self._graph = simulation, simulation.graph
        self._scenery = Scenery(simulation)
        self.field: Field | None = None
        """The latest light, or None if there is none or no still scenery."""
        self.traced: Traced | None = None
        self._sky: SkySource | None = None
        self._lights: Floats = np.zeros((0, 14))
        self._lights_for: object = None
        self._has_picture = False
        self._noted: object = None
        self._checked: object = None
        """What was noted when the scenery was last compared with that of `field`."""
        self._solved: object = None
        self._job: _Job | None = None
        self._level = simulation.level
        self._changed_at = self._behind_since = self._rested_at = 0.0

    @property
    def is_behind(self) -> bool:
        """Whether other light is being worked out."""
        return self._job is not None

    def note(self, environment: Environment, sky: SkySource) -> None:
        """Take in the scene as it is about to be drawn."""
        scenery = self._scenery
        scenery.follow()
        if self._level != self._simulation.level:
            self._level, self._solved, self._checked = self._simulation.level, None, None
            self.stop()
            self._show(None, None)
        self._sky, self._has_picture = sky, bool(environment.hdr)
        self._read_lights(sky)
        if self._noted != (now := (scenery.stirs, self._lights.tobytes(), sky[1:])):
            self._changed_at = monotonic()
            if self._noted == self._checked:
                self._behind_since = self._changed_at
            self._noted = now

    def finish(self, while_waiting: Callable[[], object] | None = None) -> None:
        """Make `field` the light of what was last noted, however long that takes."""
        stamp = self._stamp()
        if while_waiting and stamp != self._solved and not (self._job and self._job.stamp == stamp):
            self.stop()
            self._job = _Job(stamp, _cores(), self._task())
        if (job := self._job) and job.stamp == stamp:
            job.thread.join(_GLANCE if while_waiting else None)
            while while_waiting and job.thread.is_alive():
                while_waiting()
                job.thread.join(_GLANCE)
            self.poll()
        self.stop()
        self._checked = self._noted
        if stamp != self._solved:
            self._show(*self._task()(Work(_cores())))
            self._solved = stamp

    def poll(self) -> None:
        """Take in what the background has finished, and start it again if that is due."""
        now = monotonic()
        if job := self._job:
            if job.thread.is_alive():
                return
            self._job, self._solved = None, job.stamp
            self._show(*job.result)
            # A run that keeps changing its light gets no more than a quarter of the time.
            is_outrun = self._simulation.steps and self._noted != self._checked
            self._rested_at = now + max(PATIENCE, (now - job.started) * 3) if is_outrun else now
        is_overdue = self._simulation.steps and now > self._behind_since + PATIENCE
        if self._noted == self._checked or now < self._rested_at or not (is_overdue or now > self._changed_at + QUIET):
            return
        self._checked = self._noted
        if (stamp := self._stamp()) == self._solved:
            return
        if self._scenery.is_empty:
            self._solved = stamp
            self._show(None, None)
        else:
            self._job = _Job(stamp, max(_cores() - 1, 1), self._task())

    def stop(self) -> None:
        """Give up the work in the background. Its thread ends within moments."""
        if self._job:
            self._job.work.is_abandoned, self._job, self._checked = True, None, None

    def start_from(self, other: Lighting) -> None:
        """Show another scene's light until this one's is known, and reuse its rays."""
        self._show(other.field, other.traced)

    def _read_lights(self, sky: SkySource) -> None:
        table, columns = self._graph.tables.of(Light3D), self._graph.transforms.columns
        moving = self._scenery.moving
        arrays = columns.world[table.rows], columns.active_in_hierarchy[table.rows], moving[table.rows]
        if self._lights_for != (
            inputs := (table.version, *[each.tobytes() for each in arrays], self._has_picture, sky[1:])
        ):
            self._lights_for, self._lights = inputs, lights_of(self._graph, sky, self._has_picture, moving)

    def _stamp(self) -> object:
        assert self._sky
        self._scenery.settle()
        self._read_lights(self._sky)
        return self._scenery.version, self._lights.tobytes(), self._sky[1:]

    def _task(self) -> Callable[[Work], tuple[Field | None, Traced | None]]:
        assert self._sky
        if self._scenery.is_empty:
            return lambda _: (None, None)
        return partial(_find, self._scenery.batches(), self._lights, self._sky, self.traced)

    def _show(self, field: Field | None, traced: Traced | None) -> None:
        self.field, self.traced = field, traced


def _find(
    batches: Callable[[], list[Batch]], lights: Floats, sky: SkySource, former: Traced | None, work: Work
) -> tuple[Field | None, Traced | None]:
    with np.errstate(all="ignore"):
        world, bins = World(listed := batches()), sky_bins(sky.radiance, sky.turn, sky.intensity)
        if not len(world):
            return None, None
        name = digest_of(world.digest, lights, bins.astype(np.float32)).hex()
        if field := store.read(store.name_in_build(name, partial(likeness_of, listed, lights, bins))):
            return field, former
        from .solver import solve  # Once imported, its kernels are compiled with all the others.

        field, traced = solve(world, lights, bins.astype(np.float32).astype(float), former, work)
    store.write(name, field)
    return field, traced


def _cores() -> int:
    return min(os.cpu_count() or 1, 16)
