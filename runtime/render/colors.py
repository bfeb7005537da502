"""From the sRGB of colour fields to the linear values that shaders work in."""

from collections.abc import Sequence


def linear(color: Sequence[float]) -> tuple[float, ...]:
    """Alpha, if there is any, stays as it is."""
    rgb = [part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in color[:3]]
    return (*rgb, *color[3:])
