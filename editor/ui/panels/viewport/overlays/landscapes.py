"""A Landscape's shape, for framing it and for placing things on it."""

from ......components.landscape import Landscape
from ......scene.columns import Floats
from .....model.placing.rays import Ray
from .....model.sculpting import hit_ground
from ..extending import Overlay

_MOST_SNAPPED_TO = 257
"""Points along a side."""


class Landscapes(Overlay[Landscape]):
    family, is_ground = Landscape, True

    def bounds(self, component: Landscape) -> Floats:
        return component._bounds()

    def vertices(self, component: Landscape) -> Floats:
        return component._relief.points(_MOST_SNAPPED_TO).reshape(-1, 3)

    def hit(self, component: Landscape, ray: Ray) -> tuple[float, Floats] | None:
        return hit_ground(component._relief, ray)
