"""Writes the sound that the tutorial gives its reader: `python art/chime.py`."""

import wave
from pathlib import Path

import numpy as np

RATE = 22050


def main() -> None:
    time = np.arange(int(0.7 * RATE)) / RATE
    samples = np.zeros_like(time)
    for start, pitch in ((0.0, 784), (0.08, 988), (0.16, 1319)):
        age = np.maximum(time - start, 0)
        samples += np.sin(2 * np.pi * pitch * age) * np.exp(-10 * age) * np.minimum(age / 0.004, 1)
    with wave.open(str(Path(__file__).parents[1] / "docs/chime.wav"), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((samples * 12000).astype("<i2").tobytes())


if __name__ == "__main__":
    main()
