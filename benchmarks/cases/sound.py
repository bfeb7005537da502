"""Sound through the real mixer process, on miniaudio's null device, which asks for samples as a sound card would."""

import ctypes
import gc
import os
import pickle
import sys
import tempfile
import time
import wave
from pathlib import Path
from statistics import median
from unittest import mock

import numpy as np

import greenroom as gr
from greenroom.engine import engine_of
from greenroom.features.sound import device, speakers
from greenroom.features.sound.hearing import lines_of
from greenroom.features.sound.mixer import RATE, Mixer

from ..harness import budget, median_cpu_ms

BUFFER_MS = device.PERIOD_MS * device.PERIODS
_PROBE = """
import pickle, sys, time
from greenroom.features.sound import device, mixer
blocks = []
class Probe(mixer.Mixer):
    def render(self, count):
        out = super().render(count)
        if not blocks:
            open(sys.argv[1] + ".ready", "w").close()
        blocks.append((time.monotonic(), float(out.max()), float(out.min())))
        return out
device.serve(Probe())
with open(sys.argv[1], "wb") as file:
    pickle.dump(blocks, file)
"""


def _steady(path, seconds, level):
    with wave.open(str(path), "wb") as file:
        file.setparams((2, 2, 44_100, 0, "NONE", ""))
        file.writeframes(np.full(int(seconds * 44_100) * 2, level * 32767, np.int16).tobytes())
    return path


def _busy_python():
    end = time.monotonic() + 0.2
    while time.monotonic() < end:
        pass


def _holding_the_gil():
    if sys.platform == "win32":
        ctypes.PyDLL("kernel32").Sleep(200)
    else:
        ctypes.PyDLL(None).usleep(200_000)


def _live(folder):
    """Each frame plays a click and then stalls for 200 ms, over 31 voices of which one is streamed."""
    scene, log = gr.Scene(), folder / "log"
    scene.create(None, gr.Sound(file=_steady(folder / "music.wav", 7, 0.1), music=True, loop=True, autoplay=True))
    for index in range(30):
        scene.create(None, gr.Sound(file=_steady(folder / f"{index}.wav", 1, 0.001), loop=True, autoplay=True))
    click = scene.create(None, gr.Sound(file=_steady(folder / "click.wav", 0.05, 0.5))).get(gr.Sound)
    out, simulation, plays = speakers.Speakers(), engine_of(scene).simulation, {}
    with mock.patch.object(speakers, "mixer_command", lambda: [sys.executable, "-P", "-c", _PROBE, str(log)]):
        began, frames = time.monotonic(), 0
        while frames < 40 and time.monotonic() < began + 30:
            scene.step()
            out.follow(simulation)
            frames += log.with_suffix(".ready").exists()
            time.sleep(1 / 60)
        gc.collect()
        for name, stall in (("busy Python", _busy_python), ("a call that holds the GIL", _holding_the_gil)):
            for _ in range(15):
                plays.setdefault(name, []).append(time.monotonic())
                click.play()
                scene.step()
                out.follow(simulation)
                stall()
        out.close()
    times, highs, lows = np.array(pickle.loads(log.read_bytes())).T
    for name, starts in plays.items():
        # A block is heard once those queued before it have been played: a full buffer, at worst.
        delays = [(times[(times > at) & (highs > 0.3)][0] - at) * 1000 + BUFFER_MS for at in starts]
        during = (times >= starts[0]) & (times < starts[-1] + 0.19)
        assert lows[during].min() > 0.1, "the music dropped out"
        yield budget(f"From play() to the speakers, median, in 200 ms frames of {name}", median(delays), 50)
        yield budget("The same, at worst", max(delays), 50)
        yield budget("The longest wait between two blocks then", np.diff(times[during]).max() * 1000, BUFFER_MS)


def measure():
    with tempfile.TemporaryDirectory() as name, mock.patch.dict(os.environ, GREENROOM_AUDIO="null"):
        yield from _live(folder := Path(name))
        scene, mixer = gr.Scene(), Mixer()
        scene.create("Camera", gr.Camera())
        for index in range(200):
            sound = gr.Sound(file=folder / "0.wav", loop=True, autoplay=True, range=60)
            scene.create(None, sound, position=(index % 15 * 4, 0, index // 15 * 4))
        scene.step()
        simulation = engine_of(scene).simulation
        mixer.follow(lines_of(simulation))
        yield budget("Mixing 10 ms of 32 resampled voices", median_cpu_ms(lambda _: mixer.render(RATE // 100), 100), 5)
        took = median_cpu_ms(lambda _: (scene.step(), lines_of(simulation)), 60)
        yield budget("A step with 200 placed loops, and choosing those to hear", took, 4)
