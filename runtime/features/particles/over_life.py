"""Curves over a particle's life, as tables with a value at each hundredth of it."""

from functools import lru_cache

import numpy as np

from greenroom.scene.columns import Floats
from greenroom.scene.field_types import Range
from greenroom.scene.keyframe_types import CurveType, Keys

PARTS = 100
CURVE = CurveType(Range(0, 100))
_SAMPLES_A_PART = 8


def is_steady(curve: Keys) -> bool:
    """Whether the curve multiplies by 1 throughout."""
    return all(value == 1 for _, value in curve)


@lru_cache(maxsize=64)
def integral(curve: Keys) -> Floats:
    """The area under the curve, from 0 up to each hundredth."""
    count = PARTS * _SAMPLES_A_PART
    sums = np.append(0, CURVE.sample(curve, (np.arange(count) + 0.5) / count).cumsum())
    table: Floats = sums[::_SAMPLES_A_PART] / count
    table.flags.writeable = False
    return table
