"""Checks the arguments of a Landscape's methods."""

import os
from math import inf
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from greenroom.core.errors import InvalidTypeError
from greenroom.scene.columns import Floats
from greenroom.scene.field_types import NumberType, Range
from greenroom.scene.values import shown

from .heightfield import HIGHEST
from .painting import Limits

BrushShape = str | os.PathLike[str] | ArrayLike
Interval = tuple[float | None, float | None]


def number_in(value: Any, what: str, least: float | None, most: float | None) -> float:
    return NumberType(False, Range(least, most)).check(value, what)


def whole_number_in(value: Any, what: str, least: int | None, most: int | None) -> int:
    return int(NumberType(True, Range(least, most)).check(value, what))


def array_of(values: Any, what: str) -> Floats:
    try:
        return np.asarray(values, np.float64)
    except (TypeError, ValueError):
        raise InvalidTypeError(f"The {what} must be an array of numbers, not {shown(values)}.") from None


def _interval(value: Any, what: str, least: float | None, most: float | None) -> tuple[float, float]:
    if value is None:
        return -inf, inf
    if isinstance(value, (str, dict, set)) or not hasattr(value, "__len__") or len(value) != 2:
        raise InvalidTypeError(f"{what} takes a pair, the least and the greatest, not {shown(value)}.")
    low = None if value[0] is None else number_in(value[0], f"The least {what}", least, most)
    high = inf if value[1] is None else number_in(value[1], f"The greatest {what}", least if low is None else low, most)
    return -inf if low is None else low, high


def paint_limits(slope: Any, height: Any, slope_fade: float, height_fade: float) -> Limits:
    fades = number_in(slope_fade, "slope_fade", 0, 90), number_in(height_fade, "height_fade", 0, HIGHEST)
    return Limits(_interval(slope, "slope", 0, 90), _interval(height, "height", None, None), *fades)


def height_range(low: float | None, high: float | None, usual: tuple[float, float]) -> tuple[float, float]:
    low = number_in(usual[0] if low is None else low, "low", -HIGHEST, HIGHEST)
    return low, number_in(usual[1] if high is None else high, "high", low, HIGHEST)
