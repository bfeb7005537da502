"""Plays a running scene aloud, by telling the mixer's process what should be heard. Nothing ever comes back."""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from time import monotonic
from typing import TYPE_CHECKING

from greenroom.core.errors import GreenroomError
from greenroom.scene.component_state import class_info, state_of
from greenroom.scene.values import asset_paths

from . import SUFFIXES, device
from .files import SoundFile, load_sound
from .hearing import lines_of, voices_of
from .mixer import Line
from .voices import Voice

if TYPE_CHECKING:
    from greenroom.simulation.loop import Simulation

_RESTART_SECONDS = 5.0
_MOST_UNSENT = 4
_PRELOADED = 64
_USERS = ("Sound", "Footsteps", "Reactions")


def mixer_command() -> list[str]:
    return [sys.executable, "-P", device.__file__]


class _Process:
    def __init__(self) -> None:
        self.started = monotonic()
        # Sound libraries print a page of complaints on a machine with no device.
        self.child = subprocess.Popen(
            mixer_command(),
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._writer = ThreadPoolExecutor(1, "sound")
        self._writes: list[Future[None]] = []

    def send(self, message: object, is_urgent: bool) -> bool:
        """Return False if earlier messages are stuck. A mixer that hangs must not hold the game up."""
        self._writes = [each for each in self._writes if not each.done()]
        if len(self._writes) >= _MOST_UNSENT:
            return False
        self._writes.append(self._writer.submit(self._write, pickle.dumps(message)))
        # Let the thread write now: a long call that holds the GIL may come next. Only a full pipe takes this long.
        if is_urgent:
            wait(self._writes, 0.05)
        return True

    def _write(self, data: bytes) -> None:
        assert self.child.stdin is not None
        with suppress(OSError):
            self.child.stdin.write(data)
            self.child.stdin.flush()

    def _hang_up(self) -> None:
        assert self.child.stdin is not None
        with suppress(OSError):
            self.child.stdin.close()

    def close(self) -> None:
        self._writer.submit(self._hang_up)
        try:
            self.child.wait(0.5)
        except subprocess.TimeoutExpired:
            self.child.kill()
            self.child.wait()
        self._writer.shutdown()


class Speakers:
    """The process starts with the first level that has a sound, and is started again if it dies."""

    def __init__(self) -> None:
        self._process: _Process | None = None
        self._simulation: Simulation | None = None
        self._level = -1
        self._voices: dict[int, Voice] = {}
        """Those that the mixer knows of, or is about to, by key."""
        self._begun: dict[int, Line] = {}
        """Each voice that began since the last message, as it was then. A frame of several steps skips no sound."""
        self._sent: list[Line] = []
        self._to_preload: list[SoundFile] = []

    def follow(self, simulation: Simulation | None, *, held: bool = False, more: Sequence[Line] = ()) -> None:
        """Call once a frame, after its steps. While `held`, the scene's voices keep their places in silence."""
        if simulation is not self._simulation:
            self._attach(simulation)
        if simulation is not None and simulation.level != self._level:
            self._level, self._to_preload = simulation.level, list(_files_in(simulation))[:_PRELOADED]
        now = {line.key: line for line in lines_of(simulation)} if simulation else {}
        if held:
            now, self._begun = {key: line._replace(speed=0.0) for key, line in now.items()}, {}
        finished = {key for key, voice in self._voices.items() if voice.is_finished and voice.key == key and not held}
        for key, first in self._begun.items():
            if key in now or key in finished:
                now[key] = now.get(key, first)._replace(time=first.time)
        if self._send([*now.values(), *more], finished):
            self._voices = {voice.key: voice for voice in voices_of(simulation)} if simulation else {}
            self._begun = {}

    def _attach(self, simulation: Simulation | None) -> None:
        if self._simulation is not None:
            self._simulation.step_observers.remove(self._note_new_voices)
        if simulation is not None:
            simulation.step_observers.append(self._note_new_voices)
        self._simulation, self._level, self._voices, self._begun = simulation, -1, {}, {}

    def _note_new_voices(self, _dt: float) -> None:
        assert self._simulation is not None
        if new := {voice.key: voice for voice in voices_of(self._simulation) if voice.key not in self._voices}:
            self._voices |= new
            self._begun |= {line.key: line for line in lines_of(self._simulation) if line.key in new}

    def _send(self, lines: list[Line], finished: set[int]) -> bool:
        if os.environ.get("GREENROOM_AUDIO") == "off" or not (lines or self._sent or self._to_preload):
            return True
        process = self._process
        if process and process.child.poll() is not None and monotonic() > process.started + _RESTART_SECONDS:
            process.close()
            self._process = None
        # The mixer keeps its own time.
        timeless = [line._replace(time=0.0) for line in lines]
        if self._process and timeless == self._sent and not (finished or self._to_preload):
            return True
        with suppress(OSError):
            self._process = self._process or _Process()
        is_urgent = _sounding(lines) != _sounding(self._sent)
        # One file a frame, so that a sound that is played meanwhile waits for one at most.
        if self._process and not self._process.send((lines, finished, self._to_preload[-1:]), is_urgent):
            self._begun = {key: line for key, line in self._begun.items() if key not in finished}
            self._voices = {key: voice for key, voice in self._voices.items() if key not in finished}
            return False
        self._sent, self._to_preload = timeless, self._to_preload[:-1]
        return True

    def close(self) -> None:
        self._attach(None)
        if self._process is not None:
            self._process.close()
        self._process, self._sent = None, []


def _sounding(lines: list[Line]) -> set[int]:
    return {line.key for line in lines if line.speed}


def _files_in(simulation: Simulation) -> Iterable[SoundFile]:
    tables = simulation.graph.tables
    users = [each for family in tables.families() if class_info(family).name in _USERS for each in tables.of(family)]
    # The instances of a prefab share their values.
    values = {id(value): value for each in users for value in state_of(each).values.values()}
    for path in dict.fromkeys(path for value in values.values() for path in asset_paths(value)):
        if path.lower().endswith(SUFFIXES):
            with suppress(GreenroomError):
                yield load_sound(simulation.assets, path)
