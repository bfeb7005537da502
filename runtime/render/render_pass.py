"""Pass: what draws one family of components. A feature lists its passes in `register`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from greenroom.scene.columns import Floats
from greenroom.simulation.loop import Simulation

from .graphics import Graphics, Resources
from .render_context import RenderContext


@dataclass(frozen=True)
class Sorted:
    """A pass's see-through items, which are drawn among those of other passes from the back to the front."""

    depths: NDArray[np.floating]
    """Of each item, along the view axis."""
    draw: Callable[[NDArray[np.intp]], None]
    """Draws the items with these indices, in that order. It may be called several times in one picture."""
    layers: NDArray[np.integer] | int = 0
    """A higher layer is drawn later, whatever its depth."""
    has_surface: bool = True
    """Whether the items count in ids, depth and normals. If not, they can read those: include/surfaces.glsl."""


class Pass:
    """Override the stages that apply. Each is called with its framebuffer bound and the state it describes.

    One is made for each scene, once that holds a component which it serves. When an asset changes, the watchers report
    the components that name it as changed.
    """

    def __init__(self, graphics: Graphics, resources: Resources, simulation: Simulation) -> None:
        self.graphics, self.resources, self.simulation = graphics, resources, simulation
        self.ctx, self.graph, self.assets = graphics.ctx, simulation.graph, simulation.assets
        self.name = type(self).__name__.removesuffix("Pass").lower()
        self.setup()

    def setup(self) -> None:
        """Start watching the scene. GL objects that are given to `self.resources` are freed with the pass."""

    def sync(self) -> None:
        """Take in what has changed. Transforms are settled."""

    def shadow_bounds(self) -> Floats | None:
        """The least and the greatest corner around what casts or takes shadows, (2, 3)."""
        return None

    def has_pixel_art(self) -> bool:
        """Whether something active is `crisp`."""
        return False

    def light(self, context: RenderContext) -> None:
        """Make ready what other passes are lit by, once for a lit picture. No framebuffer is bound."""

    def shadow(self, context: RenderContext, planes: Floats) -> None:
        """Draw depth alone, for one view of one light, whose planes these are. `to_clip` is now the light's."""

    def opaque(self, context: RenderContext) -> None:
        """Depth is tested and written. Nothing is blended or culled."""

    def after_opaque(self, context: RenderContext) -> None:
        """Blended, with premultiplied alpha; depth is tested but not written; include/surfaces.glsl can be read."""

    def transparent(self, context: RenderContext) -> Sorted | None:
        """List what is see-through. It is drawn blended, with depth tested but not written."""
        return None

    def overlay(self, context: RenderContext) -> None:
        """Blended over the finished picture, in premultiplied sRGB, with no depth test."""
