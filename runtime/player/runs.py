"""One run of a scene at the fixed rate: live, recorded or replayed. It needs no window."""

from collections.abc import Callable

from greenroom.api import Scene
from greenroom.core.errors import InvalidValueError
from greenroom.engine import engine_of
from greenroom.replays import Replayer
from greenroom.simulation.recording import MAX_STEPS, SUFFIX, Recorder, Recording
from greenroom.storage.overwriting import check_output

from .pacing import STEP


class Run:
    def __init__(
        self,
        scene: Scene,
        *,
        seed: int | None = 0,
        record: str | None = None,
        replay: Recording | None = None,
        steps: int | None = None,
        saves: str | None = None,
        journal: Callable[[Recording], None] | None = None,
    ) -> None:
        """`record` is the replay file that `end` writes. The run finishes when the scene has made `steps` steps.

        With no `seed`, the scene's random numbers go on from where they are. `journal` records in place of
        `record`, as `Recorder` describes. `saves` is the folder of the player's saves and settings. Without it,
        and in a replay, they are kept in memory only.
        """
        self.scene = scene
        # Always add the suffix, so that a mistyped path cannot overwrite a scene with a recording.
        self.record = record if record is None or record.lower().endswith(SUFFIX) else record + SUFFIX
        self.dt = replay.dt if replay else STEP
        self.live = replay is None
        """Whether input comes from the keyboard and mouse rather than from a replay."""
        self._most_steps = steps
        if seed is not None:
            scene.random.seed(seed)
        self._simulation = engine_of(scene).simulation
        if saves is not None and replay is None:
            self._simulation.saves.open(self._simulation.state, saves)
        self._replayer = Replayer(scene, replay, exact=True) if replay else None
        self._recorder = None
        self._was_rewound = False
        self._replay, self._has_journal = replay, journal is not None
        if self.record is not None or journal:
            if engine_of(scene).graph.path is None:
                raise InvalidValueError("A recording names the scene file that it ran on. Save this as a scene first.")
            if self.record is not None:
                check_output(self.record, set, override="")
            file = str(engine_of(scene).graph.path)
            self._recorder = Recorder(engine_of(scene).simulation, file, seed or 0, self.dt, journal)

    @property
    def steps(self) -> int:
        return engine_of(self.scene).simulation.steps

    @property
    def finished(self) -> bool:
        return self.steps == self._most_steps or (self._replayer is not None and self._replayer.finished)

    @property
    def recorded_steps(self) -> int:
        return self._recorder.recording.steps if self._recorder else 0

    @property
    def verdict(self) -> str:
        """What a replay has shown so far."""
        checks = self._replay.checks if self._replay else ()
        checked = max((step for step, _ in checks if step <= self.steps), default=0)
        match = f" It matches the recording bit for bit, up to step {checked:,}." if checked else ""
        return f"Replayed {self.steps:,} steps.{match}"

    def step(self, fed_by_scripts: int = 0) -> None:
        """A caller that rewinds must say how many of the queued input events are the scripts' own."""
        if self._has_journal and self.recorded_steps == MAX_STEPS:
            self._recorder = None
        # Not in every step, since a slider that is dragged changes its setting in each.
        if self.steps % 30 == 0:
            self._simulation.saves.write_settings(self._simulation.state)
        if self._replayer:
            self._replayer.step()
        elif self._recorder and self.steps >= self.recorded_steps:
            if self._was_rewound:
                self._recorder.catch_up(fed_by_scripts)
            self._was_rewound = False
            self._recorder.step()
        else:
            self.scene.step(self.dt)

    def rewind(self, steps: int) -> None:
        """Cut the recording short, since the run goes another way from there."""
        if self._recorder and steps < self.recorded_steps:
            self._recorder.rewind(steps)
            self._was_rewound = True

    def end(self) -> None:
        """Save the recording, if any. Call this even after an error: a failed run is the most useful one to keep."""
        self._simulation.saves.write_settings(self._simulation.state)
        if self._recorder is not None and self.record is not None and self.recorded_steps:
            self._recorder.save(self.record)
