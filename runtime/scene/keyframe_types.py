"""Fields that hold values at points in time: gradients, curves and bursts."""

from itertools import islice
from typing import Any

import numpy as np

from greenroom.core.errors import InvalidTypeError, InvalidValueError

from .columns import Floats
from .field_types import ColorType, FieldType, ListType, NumberType, Range
from .values import shown

Keys = tuple[tuple[float, Any], ...]
MAX_KEYS = 16
_A_LIFE = NumberType(False, Range(0, 1))


class KeyType(FieldType):
    """A time and a value."""

    def __init__(self, time: NumberType, value: FieldType, noun: str) -> None:
        self.time, self.value, self.noun = time, value, noun

    def check(self, value: Any, what: str) -> tuple[float, Any]:
        if isinstance(value, (str, dict, set)) or not hasattr(value, "__len__") or len(value) != 2:
            raise InvalidTypeError(f"{what} takes a time and a {self.noun}, not {shown(value)}.")
        time, held = value
        return self.time.check(time, f"The time of {what}"), self.value.check(held, f"The {self.noun} of {what}")


class KeysType(ListType):
    """A list of keyframes, with a minimum and a maximum length."""

    item: KeyType

    def __init__(self, key: KeyType, least: int, most: int) -> None:
        super().__init__(key)
        self.least, self.most = least, most

    def check(self, value: Any, what: str) -> Keys:
        # Validate only enough of a long list to know that it is too long.
        keys = super().check(islice(value, self.most + 1) if isinstance(value, (list, tuple)) else value, what)
        if not self.least <= len(keys) <= self.most:
            raise InvalidValueError(f"{what} takes {self.least} to {self.most} pairs of time and {self.item.noun}.")
        return keys


class RampType(KeysType):
    """A value over time from 0 to 1. Keys are sorted by time, and two at the same time make a step."""

    def check(self, value: Any, what: str) -> Keys:
        return tuple(sorted(super().check(value, what), key=lambda key: key[0]))

    def sample(self, keys: Keys, times: Floats) -> Floats:
        """The values at `times`. Outside the range of the keys, the nearest key's value is used."""
        raise NotImplementedError


class GradientType(RampType):
    """A colour gradient with alpha, interpolated linearly in sRGB."""

    def __init__(self) -> None:
        super().__init__(KeyType(_A_LIFE, ColorType(), "colour"), 1, MAX_KEYS)

    def sample(self, keys: Keys, times: Floats) -> Floats:
        knots, colors = zip(*keys, strict=True)
        return np.stack([np.interp(times, knots, channel) for channel in np.transpose(colors)], axis=-1)


class CurveType(RampType):
    """A curve of numbers, with monotone cubic interpolation: it never overshoots its keys."""

    def __init__(self, limits: Range) -> None:
        super().__init__(KeyType(_A_LIFE, NumberType(False, limits), "value"), 1, MAX_KEYS)

    def sample(self, keys: Keys, times: Floats) -> Floats:
        knots, values = np.array(keys, float).T
        if len(keys) == 1:
            return np.full(len(times), values[0])
        widths = np.maximum(np.diff(knots), 1e-9)
        slopes = np.diff(values) / widths
        # Butland's tangents, which cannot overshoot: the harmonic mean of the adjacent slopes, or 0 at an extremum.
        before, after = slopes[:-1], slopes[1:]
        inner = np.divide(2 * before * after, before + after, out=np.zeros(len(before)), where=before * after > 0)
        tangents = np.concatenate([slopes[:1], inner, slopes[-1:]])
        span = (np.searchsorted(knots, times, "right") - 1).clip(0, len(widths) - 1)
        part = np.where(times >= knots[-1], 1, (times - knots[span]) / widths[span]).clip(0, 1)
        bend = (tangents[span] - slopes[span]) * (1 - part) - (tangents[span + 1] - slopes[span]) * part
        sampled: Floats = values[span] + widths[span] * part * (slopes[span] + bend * (1 - part))
        return sampled
