"""The mixer's process. It has an interpreter to itself, so nothing that a game does can starve the sound card."""

import os
import pickle
import signal
import sys
from collections.abc import Generator
from contextlib import suppress
from threading import Event, Thread
from time import monotonic
from typing import Any

import miniaudio

from greenroom.features.sound.files import Samples
from greenroom.features.sound.mixer import RATE, Mixer
from greenroom.features.sound.sources import preload

PERIOD_MS, PERIODS = 7, 4
RETRY_SECONDS = 2.0


def open_device() -> Any:
    name = os.environ.get("GREENROOM_AUDIO", "").upper()
    real = [each for each in miniaudio.Backend if each.name not in ("NULL", "CUSTOM")]
    backends = [each for each in miniaudio.Backend if each.name == name] or real
    return miniaudio.PlaybackDevice(
        miniaudio.SampleFormat.FLOAT32, 2, RATE, PERIOD_MS, None, PERIODS, backends, app_name="Greenroom"
    )


class Output:
    """Keeps a mixer playing on the default device, and opens that again whenever it has stopped asking for samples."""

    def __init__(self, mixer: Mixer) -> None:
        self._mixer = mixer
        self._asked = -RETRY_SECONDS
        self._closing = Event()
        self._thread = Thread(target=self._keep_open, daemon=True)
        self._thread.start()

    def _blocks(self) -> Generator[Samples | bytes, int]:
        count = yield b""
        while True:
            self._asked = monotonic()
            count = yield self._mixer.render(count).tobytes()

    def _keep_open(self) -> None:
        while not self._closing.is_set():
            with suppress(miniaudio.MiniaudioError), open_device() as device:
                next(blocks := self._blocks())
                device.start(blocks)
                while not self._closing.wait(RETRY_SECONDS) and monotonic() - self._asked < RETRY_SECONDS:
                    pass
                continue
            # Time passes with no device too, or all that was played meanwhile would be heard when one comes.
            while_away = monotonic() + RETRY_SECONDS
            while not self._closing.wait(0.1) and monotonic() < while_away:
                self._mixer.render(RATE // 10)

    def close(self) -> None:
        self._closing.set()
        self._thread.join(1)


def serve(mixer: Mixer | None = None) -> None:
    """Follow the messages on standard input until it closes, as it does when the game ends in any way."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.setswitchinterval(0.0005)
    output = Output(mixer := mixer or Mixer())
    with open(0, "rb") as messages, suppress(EOFError, pickle.UnpicklingError):
        while True:
            lines, finished, files = pickle.load(messages)
            mixer.follow(lines, finished)
            for file in files:
                preload(file)
    mixer.follow(())
    # The last fade must reach the speakers, or closing would click.
    Event().wait(2 * PERIOD_MS * PERIODS / 1000)
    output.close()


if __name__ == "__main__":
    serve()
