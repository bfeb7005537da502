"""Records what a scene sounds like, with no device."""

from __future__ import annotations

import os
import wave
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from greenroom.api import Scene
from greenroom.core.errors import FileError, InvalidTypeError, InvalidValueError
from greenroom.core.files import check_writable, commit_file, hold, stage_file
from greenroom.engine import absolute, engine_of
from greenroom.scene.values import shown
from greenroom.storage.overwriting import IN_PYTHON, check_output

from .files import MAX_SECONDS
from .hearing import lines_of, voices_of
from .mixer import RATE, Mixer

if TYPE_CHECKING:
    from pathlib import PurePath

_IN_MEMORY = 1 << 26
_BLOCK = RATE // 10
_FRAME_BYTES = 8


def checked_target(scene: Scene, path: str, override: str | None) -> str:
    """Raise unless a mix can be written there. With no `override` to tell the user of, it may replace any file."""
    if not path.lower().endswith(".wav"):
        raise InvalidValueError(f"A mix is written as WAV, so give it a name that ends in .wav, not {path}.")
    check_writable(path)
    if override is not None:
        check_output(path, engine_of(scene).dependencies, override)
    return path


class Mix:
    """Records the sound of each step of a scene from now on, in stereo at 48 kHz. The run is the same without it."""

    def __init__(self, scene: Scene) -> None:
        if not isinstance(scene, Scene):
            raise InvalidTypeError(f"Mix takes a Scene, not {shown(scene)}.")
        self._scene, self._simulation = scene, engine_of(scene).simulation
        self._mixer, self._seconds, self._frames = Mixer(), 0.0, 0
        self._played: set[str] = set()
        self._data = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        self._simulation.step_observers.append(self._record)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __del__(self) -> None:
        if hasattr(self, "_data"):
            self._data.close()

    def _record(self, dt: float) -> None:
        hold(int(self._seconds + dt), MAX_SECONDS, "The mix", "seconds")
        self._seconds += dt
        self._mixer.follow(lines := lines_of(self._simulation))
        self._played.update(line.file.path for line in lines)
        while (count := min(round(self._seconds * RATE) - self._frames, _BLOCK)) > 0:
            self._data.write(self._mixer.render(count).tobytes())
            self._frames += count

    def stop(self) -> None:
        """Record no more. What is recorded stays."""
        with suppress(ValueError):
            self._simulation.step_observers.remove(self._record)

    @property
    def rate(self) -> int:
        """Frames a second."""
        return RATE

    @property
    def samples(self) -> NDArray[np.float32]:
        """All that is recorded, from -1 to 1: a row for each frame, with its left and right."""
        self._data.seek(0)
        return np.frombuffer(self._data.read(), np.float32).reshape(-1, 2)

    @property
    def playing(self) -> list[str]:
        """The file name of each sound that is playing now, oldest first, whether or not it can be heard."""
        return [os.path.basename(voice.path) for voice in voices_of(self._simulation) if voice.file]

    def save(self, path: str | PurePath, *, overwrite: bool = False) -> None:
        """Write a 16-bit WAV file. Without `overwrite` it replaces only a WAV file that the scene does not use."""
        file = absolute(path, engine_of(self._scene).output_folder)
        checked_target(self._scene, file, None if overwrite else IN_PYTHON)
        if not overwrite:
            check_output(file, lambda: self._played)
        scratch = stage_file(file, b"")
        try:
            with wave.open(scratch, "wb") as out:
                out.setparams((2, 2, RATE, self._frames, "NONE", ""))
                self._data.seek(0)
                while block := self._data.read(RATE * _FRAME_BYTES):
                    out.writeframesraw(np.rint(np.frombuffer(block, np.float32) * 32767).astype(np.int16).tobytes())
            commit_file(scratch, file)
        except OSError as error:
            raise FileError(f"Cannot write {file}: {error.strerror}.") from None
        finally:
            self._data.seek(0, os.SEEK_END)
            with suppress(OSError):
                os.remove(scratch)
