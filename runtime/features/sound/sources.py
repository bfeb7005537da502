"""A file's samples as an endless loop: held whole if it is short, and else decoded as it plays."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from .files import Samples, SoundFile, decoded

_MOST_HELD = 240_000
"""Frames: five seconds at 48 kHz. Such a file decodes in about the time of a step."""
_SILENCE = 4096


def _lap(file: SoundFile, first: int) -> Iterator[Samples]:
    """Exactly the frames that the header promised, so that a damaged file keeps time too."""
    chunks, silence = decoded(file, first), np.zeros((_SILENCE, min(file.channels, 2)), np.float32)
    while first < file.frames:
        chunk = next(chunks, silence)[: file.frames - first]
        first += len(chunk)
        yield chunk


class Held:
    def __init__(self, file: SoundFile) -> None:
        self._samples = np.concatenate(list(_lap(file, 0)))

    def window(self, first: int, count: int) -> Samples:
        first %= len(self._samples)
        if first + count <= len(self._samples):
            return self._samples[first : first + count]
        return self._samples[np.arange(first, first + count) % len(self._samples)]


class Streamed:
    def __init__(self, file: SoundFile, first: int) -> None:
        self._file = file
        self._chunks = _lap(file, first)
        # Interpolation looks one frame back.
        chunk = next(self._chunks)
        self._first, self._buffer = first - 1, np.concatenate([chunk[:1], chunk])

    def window(self, first: int, count: int) -> Samples:
        """`first` never goes back."""
        parts, end = [self._buffer], self._first + len(self._buffer)
        while end < first + count:
            if (chunk := next(self._chunks, None)) is None:
                self._chunks = _lap(self._file, 0)
            else:
                parts.append(chunk)
                end += len(chunk)
        self._buffer = (np.concatenate(parts) if len(parts) > 1 else self._buffer)[first - self._first :]
        self._first = first
        return self._buffer[:count]


_held = lru_cache(128)(Held)


def preload(file: SoundFile) -> None:
    if file.frames <= _MOST_HELD:
        _held(file)


def open_source(file: SoundFile, first: int) -> Held | Streamed:
    return _held(file) if file.frames <= _MOST_HELD else Streamed(file, first)
