"""Sound files for tests, and measures of a mix."""

from pathlib import Path

import numpy as np
import soundfile

import greenroom as gr
from support.runs import run_steps

RATE = 48_000
STEP = RATE // 60


def tone(path, hertz=440, seconds=0.5, level=0.5, rate=RATE, channels=1, **options):
    """A cosine, so that it would click at both ends if it were played as it is."""
    wave = level * np.cos(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)
    soundfile.write(path, np.repeat(wave[:, None], channels, axis=1), rate, **options)
    return Path(path).as_posix()


def steady(path, seconds=0.5, level=0.5):
    """One constant value, so that a mix of it shows its gain."""
    return tone(path, 0, seconds, level, subtype="FLOAT")


def heard(scene, steps):
    with gr.Mix(scene) as mix:
        run_steps(scene, steps)
    return mix.samples


def pitch_of(samples):
    spectrum = np.abs(np.fft.rfft(samples[:, 0] * np.hanning(len(samples)), RATE))
    return int(spectrum.argmax())


def largest_jump(samples):
    return np.abs(np.diff(samples, axis=0, prepend=0 * samples[:1])).max()


def with_sound(file, **fields):
    scene = gr.Scene()
    return scene, scene.create("Speaker", gr.Sound(file=file, **fields)).get(gr.Sound)
