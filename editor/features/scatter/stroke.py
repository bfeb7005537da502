"""A stroke of the scatter brush, applied as dabs along the mouse's path."""

import random
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from greenroom.features.scatter.brush import Reach, square_side
from greenroom.features.scatter.scatter import Scatter
from greenroom.features.scatter.turns import UP
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import row_of
from greenroom.spatial.index import Mask, Surface

Mode = Literal["paint", "erase", "convert"]
_SPACING = 0.3
"""The distance between dabs, in brush radii."""
_MOST_AT_ONCE = 24
_WIDEST = 80
"""The greatest radius to paint with, in the lattice's squares: about 20,000 copies a dab."""
_STEEP = 0.5
"""The Y of a normal below which the brush faces a surface, in place of looking down on it."""


@dataclass
class Tip:
    mode: Mode = "paint"
    radius: float = 6.0
    keeps_to_surface: bool = True
    seeds: random.Random = field(default_factory=random.Random)


def reach_at(surface: Surface, scatter: Scatter, tip: Tip, mode: Mode) -> Reach:
    radius = min(tip.radius, _WIDEST * square_side(scatter)) if mode == "paint" else tip.radius
    return Reach(
        surface.point, radius, UP if surface.is_ground or surface.normal[1] > _STEEP else surface.normal, radius
    )


class Stroke:
    def __init__(self, scatter: Scatter, tip: Tip, mode: Mode, only: list[str] | None) -> None:
        self._scatter, self._tip, self._mode, self._only = scatter, tip, mode, only
        self._seed = tip.seeds.getrandbits(63)
        self._last: Floats | None = None
        self.first: Surface | None = None
        self.changed = 0
        """How many copies it has added or taken away."""

    def elsewhere(self, hidden: Mask) -> Mask:
        """The rows that the stroke passes through."""
        if not self._tip.keeps_to_surface or not (self.first and self.first.object):
            return hidden
        rows = np.ones_like(hidden)
        rows[row_of(self.first.object)] = False
        return rows

    def follow(self, surface: Surface | None, hidden: Mask) -> None:
        if surface is None:
            self._last = None
            return
        self.first = self.first or surface
        reach, places = reach_at(surface, self._scatter, self._tip, self._mode), surface.point[None]
        if self._last is not None:
            if not (steps := int(np.linalg.norm(surface.point - self._last) / (reach.radius * _SPACING))):
                return
            places = np.linspace(self._last, surface.point, min(steps, _MOST_AT_ONCE) + 1)[1:]
        self._last, state = surface.point, state_of(self._scatter)
        for place in places:
            dab = Reach(place, reach.radius, reach.normal, reach.depth)
            if self._mode == "paint":
                self.changed += state.dab(dab, self._seed, self._only, ~self.elsewhere(hidden), hidden)
            elif self._mode == "erase":
                self.changed += state.take_away(state.within(dab, self._only))
            else:
                self.changed += len(state.make_objects(state.within(dab, self._only)))
