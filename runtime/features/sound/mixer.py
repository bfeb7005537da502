"""Turns a list of what should be heard into stereo samples. It knows nothing of scenes or devices."""

from collections.abc import Collection, Iterable
from math import inf
from threading import Lock
from typing import NamedTuple

import numpy as np

from .files import Samples, SoundFile
from .sources import open_source

RATE = 48_000
_EDGE = RATE // 500
"""Frames over which a sound begins and ends: enough to prevent a click, and too few to dull a drum."""
_RAMP = RATE // 60
"""Frames over which a volume changes. It is one step, so that a fade is a smooth line."""
_CEILING = 0.98
_ATTACK, _RELEASE = 500 / RATE, 3 / RATE
"""How fast the limiter's gain falls and rises, as a logarithm, in each frame."""


class Line(NamedTuple):
    """One voice, as it should be heard from now on."""

    key: int
    file: SoundFile
    time: float
    """Where in the file it begins, if the key is new. After that it runs on the mixer's clock."""
    speed: float = 1.0
    """At 0 it keeps its place."""
    left: float = 1.0
    right: float = 1.0
    loop: bool = False
    mono: bool = False


class _Channel:
    def __init__(self, line: Line) -> None:
        self._position = min(round(line.time * line.file.rate, 4), line.file.frames - 1.0)
        self._source = open_source(line.file, int(self._position))
        self._speed = line.speed
        self._from, self._to = np.zeros(2, np.float32), np.array([line.left, line.right], np.float32)
        self._ramp, self._elapsed = _RAMP if line.time else _EDGE, 0
        self._end = inf if line.loop else line.file.frames
        self.line = line

    @property
    def is_over(self) -> bool:
        return self._position >= self._end

    @property
    def is_silent(self) -> bool:
        return self.is_over or (self._elapsed >= self._ramp and not self._to.any())

    def follow(self, line: Line) -> None:
        if line.loop != self.line.loop and not self.is_over:
            self._end = inf if line.loop else (self._position // line.file.frames + 1) * line.file.frames
        gains = np.array([line.left, line.right] if line.speed else [0, 0], np.float32)
        if (gains != self._to).any():
            self._from = self._from + (self._to - self._from) * min(self._elapsed / self._ramp, 1)
            self._to, self._ramp, self._elapsed = gains, _RAMP, 0
        self.line, self._speed = line, line.speed or self._speed

    def add_to(self, out: Samples) -> None:
        if self.is_over or (self.is_silent and not self.line.speed):
            return
        count, stride = len(out), self._speed * self.line.file.rate / RATE
        samples = self._resampled(count, stride)
        if self.line.mono and samples.shape[1] == 2:
            samples = (samples[:, :1] + samples[:, 1:]) / 2
        gains, frames = self._to, np.arange(count, dtype=np.float32)[:, None]
        if self._elapsed < self._ramp:
            gains = self._from + (gains - self._from) * np.minimum((frames + self._elapsed) / self._ramp, 1)
        if (left := (self._end - self._position) / stride) < count + _EDGE:
            gains = gains * np.clip((left - 1 - frames) / _EDGE, 0, 1)
        out += samples * gains
        self._position += stride * count
        self._elapsed += count

    def _resampled(self, count: int, stride: float) -> Samples:
        first = int(self._position)
        if stride == 1 and first == self._position:
            return self._source.window(first - 1, count + 1)[1:]
        places = self._position - first + np.arange(count) * stride
        whole = places.astype(np.intp)
        share = (places - whole).astype(np.float32)[:, None]
        window = self._source.window(first - 1, int(whole[-1]) + 4)
        a, b, c, d = (window[offset:].take(whole, axis=0) for offset in range(4))
        # A Catmull-Rom spline. A straight line between samples would dull high notes and add a hiss.
        curve = c - a + share * (2 * a - 5 * b + 4 * c - d + share * (3 * (b - c) + d - a))
        return np.asarray(b + share / 2 * curve, np.float32)


class Mixer:
    """`follow` and `render` may be called on two threads."""

    def __init__(self) -> None:
        self._channels: dict[int, _Channel] = {}
        self._leaving: list[_Channel] = []
        self._reduction = 0.0
        self._lock = Lock()

    def follow(self, lines: Iterable[Line], finished: Collection[int] = ()) -> None:
        """Play these lines. Any other fades out at once, unless it is `finished`: then it plays to its end."""
        wanted = {line.key: line for line in lines}
        # Files are opened outside the lock, so that what is playing goes on meanwhile.
        new = {key: _Channel(line) for key, line in wanted.items() if line.speed and key not in self._channels}
        with self._lock:
            channels, self._channels = self._channels | new, {}
            for key, channel in channels.items():
                if key in finished and not channel.line.loop:
                    self._leaving.append(channel)
                elif key in wanted:
                    channel.follow(wanted[key])
                    self._channels[key] = channel
                else:
                    channel.follow(channel.line._replace(speed=0.0))
                    self._leaving.append(channel)

    def render(self, count: int) -> Samples:
        out = np.zeros((count, 2), np.float32)
        with self._lock:
            for channel in (*self._channels.values(), *self._leaving) if count else ():
                channel.add_to(out)
            self._leaving = [each for each in self._leaving if not each.is_silent]
        return self._limited(out) if count else out

    def _limited(self, out: Samples) -> Samples:
        """Turn the whole mix down ahead of a peak, and up again slowly, so that no wave has its top cut off."""
        peaks = np.abs(out)
        if not self._reduction and peaks.max() <= _CEILING:
            return out
        frames, needed = np.arange(len(out)), np.log(np.maximum(peaks.max(axis=1) / _CEILING, 1))
        needed = np.maximum.accumulate((needed - frames * _ATTACK)[::-1])[::-1] + frames * _ATTACK
        needed[0] = max(needed[0], self._reduction - _RELEASE)
        reduction = np.maximum.accumulate(needed + frames * _RELEASE) - frames * _RELEASE
        self._reduction = float(reduction[-1]) if reduction[-1] > 1e-6 else 0.0
        out *= np.exp(-reduction)[:, None]
        return out
