"""Running a scene again on recorded input."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING

from .api import Scene
from .core.errors import ReplayError
from .engine import absolute, engine_of
from .simulation.bindings import Bindings
from .simulation.input import Event
from .simulation.recording import Recording, fingerprint, read_recording
from .simulation.traces import Tracer, unpacked

if TYPE_CHECKING:
    from pathlib import PurePath

_CAUSES = (
    "The scene or a script has changed, the recording is from another machine, or a script reads a clock or other "
    "random numbers than scene.random."
)


class Replayer:
    """Steps a scene that has not been stepped yet through a recording."""

    def __init__(self, scene: Scene, recording: Recording, *, exact: bool) -> None:
        self._scene, self._recording = scene, recording
        self._checks = dict(recording.checks) if exact else {}
        self._tracer = Tracer(engine_of(scene).simulation)
        self._traces = (trace for block in recording.traces if exact for trace in unpacked(block))
        self._events: defaultdict[int, list[Event]] = defaultdict(list)
        for step, kind, first, value in recording.events:
            self._events[step].append((kind, first, value))
        self.steps = self._agreed = 0
        scene.random.seed(recording.seed)
        simulation = engine_of(scene).simulation
        simulation.input_feed.bindings = Bindings(recording.bindings)
        simulation.saves.start(simulation.state, recording.saves, recording.settings)

    @property
    def finished(self) -> bool:
        return self.steps >= self._recording.steps

    def step(self) -> None:
        engine_of(self._scene).simulation.input_feed.events += self._events.pop(self.steps, ())
        self.steps += 1
        try:
            self._scene.step(self._recording.dt)
        except SystemExit:
            # In the last step, that is how the recorded run ended too.
            if not self.finished:
                raise
        self._check()

    def _check(self) -> None:
        recorded = next(self._traces, None)
        if recorded is not None and (difference := self._tracer.difference(recorded)):
            raise ReplayError(f"The run first left its recording in step {self.steps}: {difference}.\n{_CAUSES}")
        if self.steps in self._checks:
            if fingerprint(engine_of(self._scene).simulation) != self._checks[self.steps]:
                raise ReplayError(
                    f"The run left its recording between steps {self._agreed} and {self.steps}. The recording has no "
                    f"trace of single steps there; a new one would name the step and the object.\n{_CAUSES}"
                )
            self._agreed = self.steps
        elif recorded is not None:
            self._agreed = self.steps


def replay(
    path: str | PurePath,
    *,
    steps: int | None = None,
    exact: bool = False,
    each_step: Callable[[Scene], object] | None = None,
    between_steps: Callable[[Scene, int], object] | None = None,
) -> Scene:
    """Load the scene that a recording names, run it on the recorded input, and give it as it then stands.

    `steps` stops early, and `each_step` is called after every step. `between_steps` also gets the count of steps so
    far, and is called before the first too. With `exact`, a run that differs from the recorded one by a single bit
    raises; leave it off in the test of a bug, whose fix changes the run.
    """
    recording = read_recording(absolute(path))
    scene = Scene.load(recording.scene)
    replayer = Replayer(scene, recording, exact=exact)
    if between_steps is not None:
        engine_of(scene).simulation.scripts.wake_all()
        between_steps(scene, 0)
    while not replayer.finished and (steps is None or replayer.steps < steps):
        replayer.step()
        if each_step is not None:
            each_step(scene)
        if between_steps is not None:
            between_steps(scene, replayer.steps)
    return scene
