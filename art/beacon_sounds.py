"""Makes the music and effects of the beacon sample: python art/beacon_sounds.py FOLDER

It needs the package soundfile, to write OGG Vorbis.
"""

import sys
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import soundfile
from valley_kit import Floats, rng

RATE = 24_000
BEAT = 0.42
CHORDS = [(50, 57, 62, 66), (47, 54, 59, 62), (43, 50, 59, 62), (45, 52, 57, 61)] * 2
TUNE = [
    (78, 0, 76, 74, 0, 69), (71, 0, 74, 78, 0, 0), (79, 0, 78, 74, 0, 71), (76, 0, 0, 0, 69, 73),
    (74, 0, 78, 81, 0, 78), (83, 0, 81, 78, 0, 74), (71, 74, 79, 78, 0, 74), (76, 0, 73, 69, 0, 0),
]  # fmt: skip
"""Six beats to each chord, as MIDI notes. 0 is a rest."""


def times(seconds: float) -> Floats:
    return np.arange(round(seconds * RATE)) / RATE


def note(
    pitch: float, seconds: float, overtones: Iterable[tuple[float, float]] = ((1, 1), (2, 0.3), (3, 0.1))
) -> Floats:
    """Plucked: each overtone is a multiple of the pitch and a level, and the higher die sooner."""
    t, hertz = times(seconds), 440 * 2 ** ((pitch - 69) / 12)
    wave = sum(level * np.sin(2 * np.pi * hertz * k * t) * np.exp(-t * (3 + k) / seconds) for k, level in overtones)
    return np.asarray(wave * np.minimum(t * 250, 1) * (1 - t / seconds))


def bell(pitch: float, seconds: float = 1.6) -> Floats:
    return note(pitch, seconds, ((1, 1), (2, 0.2), (4, 0.18), (5.4, 0.05)))


def hiss(seconds: float, low: float, high: float) -> Floats:
    """Noise between two frequencies, which loops."""
    count = len(times(seconds))
    hertz = np.fft.rfftfreq(count, 1 / RATE) + 1
    wave = np.fft.irfft(
        np.fft.rfft(rng.normal(size=count)) / (1 + (hertz / high) ** 2) / (1 + (low / hertz) ** 2), count
    )
    return np.asarray(wave / np.abs(wave).max())


def knock(seconds: float, low: float, high: float) -> Floats:
    t = times(seconds)
    return hiss(seconds, low, high) * np.exp(-6 * t / seconds) * np.minimum(t * 300, 1)


def glide(seconds: float, start: float, end: float) -> Floats:
    share = times(seconds) / seconds
    return np.asarray(np.sin(2 * np.pi * np.cumsum(start * (end / start) ** share) / RATE) * np.sin(np.pi * share))


def mixed(seconds: float, parts: Iterable[tuple[float, Floats]], echo: float = 0) -> Floats:
    """What runs past the end comes round to the start, so a loop has no seam."""
    out = np.zeros(count := len(times(seconds)))
    for start, wave in parts:
        out[(round(start * RATE) + np.arange(len(wave))) % count] += wave
    room = rng.normal(size=RATE) * np.exp(-6 * times(1))
    return out + echo * np.fft.irfft(np.fft.rfft(out) * np.fft.rfft(room / np.linalg.norm(room), count), count)


def music() -> Floats:
    parts = []
    for bar, (chord, tune) in enumerate(zip(CHORDS * 2, TUNE * 2, strict=True)):
        parts.append((bar * 6 * BEAT, 0.5 * note(chord[0] - 12, 4)))
        for beat, (string, pitch) in enumerate(zip((0, 1, 2, 3, 2, 1), tune, strict=True)):
            parts.append((start := (bar * 6 + beat) * BEAT, 0.35 * note(chord[string], 2)))
            if pitch and (bar >= len(TUNE) or beat % 3 == 0):
                parts.append((start, 0.45 * bell(pitch, 2.2)))
    return mixed(len(CHORDS) * 12 * BEAT, parts, 0.5)


def sea() -> Floats:
    swell = (0.5 + 0.5 * np.sin(2 * np.pi * times(12) / 6)) ** 2
    gulls = [(start, 0.03 * glide(0.28, 1900, 1250)) for start in (2, 2.4, 2.75, 8.5, 8.9)]
    return mixed(12, [(0, hiss(12, 60, 350) * 0.6 + hiss(12, 300, 1800) * swell * 0.6), *gulls])


def creak() -> Floats:
    t = times(1.3)
    slips = np.diff(np.floor(np.cumsum(45 + 55 * np.sin(t * 2.2) + 9 * np.sin(t * 23)) / RATE), prepend=0)
    wood = note(72, 0.03, ((1, 1), (1.7, 0.7), (2.9, 0.4)))
    return mixed(2, [(0, np.convolve(slips * np.sin(t / 1.3 * np.pi), wood)), (0, 2 * knock(0.2, 80, 600))], 0.3)


def chime(pitches: Iterable[float], apart: float, seconds: float) -> Floats:
    return mixed(seconds, [(index * apart, bell(pitch, seconds / 2)) for index, pitch in enumerate(pitches)], 0.4)


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    crackles = [(at, knock(0.02, 900, 5000) * rng.random()) for at in rng.uniform(0, 4, 45)]
    sounds = {
        "music": music(), "sea": sea(), "creak": creak(), "click": note(81, 0.09), "jump": glide(0.14, 260, 560),
        "ember": chime((81, 86, 90, 93), 0.07, 1.8), "lantern": chime((74, 81), 0.14, 1.8),
        "caught": chime((62, 58, 55, 50), 0.13, 2), "ending": chime((50, 57, 62, 66, 69, 74, 78, 81, 86), 0.2, 7),
        "alarm": mixed(0.6, [(0, glide(0.18, 500, 900)), (0.2, glide(0.3, 600, 1250))]),
        "thud": mixed(1, [(0, knock(0.6, 30, 220)), (0, note(33, 0.5))], 0.2), "splash": knock(0.9, 400, 2600),
        "clank": mixed(0.25, [(0, note(57, 0.22, ((1, 1), (2.7, 0.7), (6.1, 0.4)))), (0, knock(0.08, 300, 2500))]),
        "fire": mixed(4, [(0, 0.3 * hiss(4, 50, 250)), *crackles]),
    } | {f"step{index}": knock(0.13, 90 + 30 * index, 500 + 160 * index) for index in (1, 2, 3)}  # fmt: skip
    for name, wave in sounds.items():
        soundfile.write(folder / f"{name}.ogg", 0.7 * wave / np.abs(wave).max(), RATE)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
