"""Brush strokes on a Landscape, applied as discrete dabs ("touches") independent of the frame rate."""

from dataclasses import dataclass
from math import atan2, degrees, hypot
from random import Random
from typing import Any, Literal

import numpy as np

from greenroom.features.landscape.brushes import Brush
from greenroom.features.landscape.heightfield import Heightfield
from greenroom.features.landscape.landscape import Landscape
from greenroom.features.landscape.ramps import ramped
from greenroom.features.landscape.shapes import PLAIN
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.spatial.rays import Ray

TOUCHES_A_SECOND = 20
"""The dab rate while the brush is held still."""
_SPACING = 0.25
"""The distance between the dabs of a moving brush, in brush radii."""
_PATTERN_DABS = 4
"""A dab with a pattern stands for this many, in distance and in strength. Closer ones would smear the pattern."""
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
    shape: str = "round"
    """A built-in shape, or the path of a picture."""
    angle: float = 0.0
    random_angle: bool = False
    ramp_width: float = 6.0
    ramp_falloff: float = 4.0
    fine: bool = False
    by_slope: bool = False
    slope: tuple[float, float] = (30.0, 90.0)
    by_height: bool = False
    height: tuple[float, float] = (0.0, 10.0)

    def paint_options(self) -> dict[str, Any]:
        """The keywords that `paint` and `fill` share."""
        limits = {"slope": self.slope if self.by_slope else None, "height": self.height if self.by_height else None}
        return {"fine": self.fine, **limits}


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
        self._random = Random(0)
        self._dabs = 1 if tip.shape in PLAIN else _PATTERN_DABS

    def follow(self, ray: Ray, seconds: float) -> Floats | None:
        """Continue the stroke to where the ray hits the ground. Returns that point, or None on a miss."""
        point = aim(self._before, state_of(self._landscape).world_matrix, ray)
        if point is None or self._last is None:
            self._last, self._rested = point, 0.0
            if point is not None:
                self._touch(point, self._dabs)
            return point
        way, gap = point - self._last, self._tip.radius * _SPACING * self._dabs
        length = float(np.linalg.norm(way))
        if steps := int(length / gap):
            start, self._last, self._rested = self._last, self._last + way * (steps * gap / length), 0.0
            for place in np.linspace(start, self._last, min(steps, _MOST_AT_ONCE) + 1)[1:]:
                self._touch(place, self._dabs)
        else:
            due, self._rested = divmod(self._rested + min(seconds, 0.25) * TOUCHES_A_SECOND, 1)
            if due:
                self._touch(point, due)
        return point

    def _touch(self, point: Floats, times: float) -> None:
        landscape, tip, brush, at = self._landscape, self._tip, self._brush, point.tolist()
        share = 1 - (1 - tip.strength**2) ** times
        if self._level is None:
            self._level = at[1]
        if tip.random_angle:
            # Seeded by the place, so that single clicks differ from each other too.
            self._random.seed(hash((self._random.random(), *at)))
        angle = self._random.uniform(0, 360) if tip.random_angle else tip.angle
        form: dict[str, Any] = {"hardness": tip.hardness, "shape": tip.shape, "angle": angle}
        if brush == "paint":
            landscape.paint(self._layer, at, tip.radius, share, **form, **tip.paint_options())
            return
        reach = tip.bump_size if brush == "noise" else tip.radius
        amount = share if brush in ("smooth", "flatten") else tip.strength * reach * _RISE * times
        landscape.sculpt(brush, at, tip.radius, amount, height=self._level, size=tip.bump_size, **form)


class RampDrag:
    """A ramp from where a drag began to where it is now. Each move replaces the ramp of the one before."""

    def __init__(self, landscape: Landscape, tip: Tip) -> None:
        self._landscape, self._tip = landscape, tip
        self._before = state_of(landscape).heightfield.frozen()
        self.ends: list[Floats] = []
        """In the world. There is one until the drag has gone somewhere."""

    def follow(self, ray: Ray, *, level: bool = False) -> None:
        state, tip = state_of(self._landscape), self._tip
        if (point := aim(self._before, state.world_matrix, ray)) is None:
            return
        if not self.ends:
            self.ends = [point]
            return
        if level:
            point = np.array([point[0], self.ends[0][1], point[2]])
        if np.array_equal(point, self.ends[-1]) and len(self.ends) == 2:
            return
        start, end = state.local_point(self.ends[0]), state.local_point(point)
        if np.linalg.norm((end - start)[::2]) < self._before.spacing / 2:
            self.ends, heights = self.ends[:1], self._before.grid
        else:
            self.ends = [self.ends[0], point]
            heights = ramped(self._before, state.world_matrix, start, end, tip.ramp_width, tip.ramp_falloff)
        if heights != self._landscape.heights:
            self._landscape.heights = heights

    @property
    def measures(self) -> str:
        if len(self.ends) < 2:
            return ""
        x, rise, z = (self.ends[1] - self.ends[0]).tolist()
        run, way = hypot(x, z), "down" if rise < 0 else "up"
        return f"{run:,.1f} m long, {abs(rise):,.1f} m {way}, {degrees(atan2(abs(rise), run)):.0f}°"
