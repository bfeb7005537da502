"""Brush strokes on a Landscape, applied as discrete dabs ("touches") independent of the frame rate."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from greenroom.features.landscape.brushes import Brush
from greenroom.features.landscape.heightfield import Heightfield
from greenroom.features.landscape.landscape import Landscape
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.spatial.rays import Ray

TOUCHES_A_SECOND = 20
"""The dab rate while the brush is held still."""
_SPACING = 0.25
"""The distance between the dabs of a moving brush, in brush radii."""
_MOST_AT_ONCE = 48
_RISE = 0.06
"""The height that one dab adds at full strength, in brush radii."""


@dataclass
class Tip:
    radius: float = 8.0
    strength: float = 0.5
    hardness: float = 0.2
    bump_size: float = 4.0
    level: float | None = None
    """The height to flatten to. None uses the height at the start of each stroke."""


def aim(heightfield: Heightfield, world: Floats, ray: Ray) -> Floats | None:
    """The world point at which a ray hits the heightfield, or None."""
    hit = (local := ray.into(world)) and heightfield.raycast(local)
    return ray.at(hit[0]) if hit else None


class Stroke:
    def __init__(self, landscape: Landscape, tip: Tip, brush: Brush | Literal["paint"], layer: int = 0) -> None:
        self._landscape, self._tip, self._brush, self._layer = landscape, tip, brush, layer
        # Raycast against the heights from before the stroke, or a growing hill would creep towards the camera.
        self._before = state_of(landscape).heightfield.frozen()
        self._level = tip.level
        self._last: Floats | None = None
        self._rested = 0.0

    def follow(self, ray: Ray, seconds: float) -> Floats | None:
        """Continue the stroke to where the ray hits the ground. Returns that point, or None on a miss."""
        point = aim(self._before, state_of(self._landscape).world_matrix, ray)
        if point is None or self._last is None:
            self._last, self._rested = point, 0.0
            if point is not None:
                self._touch(point)
            return point
        way, gap = point - self._last, self._tip.radius * _SPACING
        length = float(np.linalg.norm(way))
        if steps := int(length / gap):
            start, self._last, self._rested = self._last, self._last + way * (steps * gap / length), 0.0
            for place in np.linspace(start, self._last, min(steps, _MOST_AT_ONCE) + 1)[1:]:
                self._touch(place)
        else:
            due, self._rested = divmod(self._rested + min(seconds, 0.25) * TOUCHES_A_SECOND, 1)
            if due:
                self._touch(point, due)
        return point

    def _touch(self, point: Floats, times: float = 1) -> None:
        landscape, tip, brush, at = self._landscape, self._tip, self._brush, point.tolist()
        share = 1 - (1 - tip.strength**2) ** times
        if self._level is None:
            self._level = at[1]
        if brush == "paint":
            landscape.paint(self._layer, at, tip.radius, share, hardness=tip.hardness)
            return
        reach = tip.bump_size if brush == "noise" else tip.radius
        amount = share if brush in ("smooth", "flatten") else tip.strength * reach * _RISE * times
        landscape.sculpt(brush, at, tip.radius, amount, hardness=tip.hardness, height=self._level, size=tip.bump_size)
