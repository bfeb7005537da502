"""Easing: how a value travels from one key to the next. Kernels and Python code share these functions."""

from math import cos, pi
from typing import Any

from greenroom.core.errors import InvalidValueError, did_you_mean
from greenroom.core.kernel import helper
from greenroom.scene.values import numbers, shown

Ease = str | tuple[float, ...]
"""A name in EASES, or the two handles of a Bézier curve as `(x1, y1, x2, y2)`."""

EASES = ("linear", "step", "smooth", "ease_in", "ease_out", "ease_in_out", "back", "bounce", "elastic")
LINEAR, STEP, SMOOTH, EASE_IN, EASE_OUT, EASE_IN_OUT, BACK, BOUNCE, ELASTIC, BEZIER = range(10)
_MOST_OVERSHOOT = 1e6
_AS_HANDLES = {
    "ease_in": (1 / 3, 0.0, 2 / 3, 1 / 3),
    "ease_out": (1 / 3, 2 / 3, 2 / 3, 1.0),
    "ease_in_out": (1 / 3, 0.0, 2 / 3, 1.0),
    "smooth": (1 / 3, 0.0, 2 / 3, 1.0),
    "back": (1 / 3, 4.7 / 3, 2 / 3, 1.0),
}


def checked_ease(ease: Any, what: str = "ease") -> Ease:
    if not isinstance(ease, str):
        x1, y1, x2, y2 = handles = numbers(ease, 4, f"{what}, if not a name,")
        if not (0 <= x1 <= 1 and 0 <= x2 <= 1 and max(abs(y1), abs(y2)) <= _MOST_OVERSHOOT):
            raise InvalidValueError(
                f"{what} is (x1, y1, x2, y2), with each x from 0 to 1 and each y within a million, not {handles}."
            )
        return handles
    if ease not in EASES:
        known = ", ".join(map(repr, EASES))
        raise InvalidValueError(f"{what} must be one of {known}, not {shown(ease)}.{did_you_mean(ease, EASES)}")
    return EASES[EASES.index(ease)]


def handles_of(ease: Ease) -> tuple[float, ...]:
    """The Bézier handles that give this ease, or those of a straight line if none do."""
    return _AS_HANDLES.get(ease, (1 / 3, 1 / 3, 2 / 3, 2 / 3)) if isinstance(ease, str) else ease


@helper
def _cubic(first: float, second: float, u: float) -> float:
    """A cubic Bézier from 0 to 1, with these two inner control values."""
    return u * (3.0 * first + u * (3.0 * (second - 2.0 * first) + u * (1.0 + 3.0 * (first - second))))


@helper
def _bezier(share: float, x1: float, y1: float, x2: float, y2: float) -> float:
    """Solve x(u) = share by Newton's method, with bisection where a step would leave the bracket."""
    low, high, u = 0.0, 1.0, share
    for _ in range(40):
        error = _cubic(x1, x2, u) - share
        if abs(error) < 1e-10:
            break
        if error > 0.0:
            high = u
        else:
            low = u
        slope = 3.0 * (x1 + u * (2.0 * (x2 - 2.0 * x1) + u * (1.0 + 3.0 * (x1 - x2))))
        u = u - error / slope if slope > 1e-9 else low
        if not low < u < high:
            u = 0.5 * (low + high)
    return _cubic(y1, y2, u)


@helper
def _bounce(share: float) -> float:
    """A fall and three rebounds, each lasting half as long as the one before."""
    time = share * 2.75
    if time < 1.0:
        return time * time
    middle, half = (1.5, 0.5) if time < 2.0 else (2.25, 0.25) if time < 2.5 else (2.625, 0.125)
    return 1.0 - half * half + (time - middle) * (time - middle)


@helper
def eased(code: int, share: float, x1: float, y1: float, x2: float, y2: float) -> float:
    """The share of the way covered after a share of the time. For SMOOTH, y1 and y2 are the inner control values."""
    left = 1.0 - share
    if code == LINEAR:
        return share
    if code == STEP:
        return 0.0
    if code == SMOOTH:
        return _cubic(y1, y2, share)
    if code == EASE_IN:
        return share * share
    if code == EASE_OUT:
        return 1.0 - left * left
    if code == EASE_IN_OUT:
        return share * share * (3.0 - 2.0 * share)
    if code == BACK:
        return 1.0 + left * left * (1.7 - 2.7 * left)
    if code == BOUNCE:
        return _bounce(share)
    if code == ELASTIC:
        return 1.0 - left * left * left * left * cos(7.0 * pi * share)
    return _bezier(share, x1, y1, x2, y2)
