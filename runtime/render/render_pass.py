"""The base class of render passes. A pass draws one family of components, and is listed in its feature's `register`."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from greenroom.scene.columns import Floats
from greenroom.simulation.loop import Simulation

from .graphics import Graphics, Resources
from .render_context import RenderContext
from .shadows import Tile


@dataclass(frozen=True)
class Sorted:
    """A pass's transparent items. They are sorted back to front together with those of the other passes."""

    depths: NDArray[np.floating]
    """The depth of each item along the view axis."""
    draw: Callable[[NDArray[np.intp]], None]
    """Draws the items with these indices, in that order. It may be called several times in one frame."""
    layers: NDArray[np.integer] | int = 0
    """A higher layer is drawn later, whatever its depth."""
    has_surface: bool = True
    """Whether the items write ids, depth and normals. If not, they can read them with include/surfaces.glsl."""


class Casters(NamedTuple):
    """What a pass has for one shadow map. Both functions draw depth only, and the shaders' `to_clip` is the light's."""

    key: Hashable = None
    """The map is kept while this stays equal, so it must cover all that decides what `still` draws."""
    still: Callable[[], None] | None = None
    moving: Callable[[], None] | None = None
    """Called in every frame, over a copy of the kept map."""
    spheres: Floats | None = None
    """(4, N): centres in the world, and radii, that hold all that `moving` draws. None if it may draw anywhere."""


class Mirror(NamedTuple):
    """A compact, glossy metal object, which may be given a capture of its own."""

    id: int
    center: tuple[float, ...]
    half_size: tuple[float, ...]
    apparent_size: float


class Glossy(NamedTuple):
    """What a pass has in view that reflects its surroundings."""

    draw_opaque: Callable[[list[int], bool], None]
    """Draws opaque ones again, with reflections: those with these ids if given True, or else the others."""
    mirrors: list[Mirror]


class Pass:
    """A render pass. Override the stages that apply: each is called with its framebuffer and GL state set up.

    A pass is created for a scene once the scene has a component that the pass serves. When an asset changes, watchers
    report the components that refer to it as changed.
    """

    def __init__(self, graphics: Graphics, resources: Resources, simulation: Simulation) -> None:
        self.graphics, self.resources, self.simulation = graphics, resources, simulation
        self.ctx, self.graph, self.assets = graphics.ctx, simulation.graph, simulation.assets
        self.name = type(self).__name__.removesuffix("Pass").lower()
        self.setup()

    def setup(self) -> None:
        """Start watching the scene. GL objects that are given to `self.resources` are freed with the pass."""

    def sync(self) -> None:
        """Apply the scene's changes. Transforms are already propagated."""

    def shadow_bounds(self) -> Floats | None:
        """(2, 3): the minimum and maximum corner of everything that casts or receives shadows."""
        return None

    def has_pixel_art(self) -> bool:
        """Whether any active component is `crisp`."""
        return False

    def light(self, context: RenderContext) -> None:
        """Prepare lighting data for other passes, once per lit frame. No framebuffer is bound."""

    def shadow(self, context: RenderContext, tiles: list[Tile]) -> list[Casters]:
        """List the casters of each shadow map, once per lit frame."""
        return [Casters()] * len(tiles)

    def opaque(self, context: RenderContext) -> None:
        """Depth is tested and written. Nothing is blended or culled."""

    def glossy(self, context: RenderContext) -> Glossy | None:
        """None if nothing in view reflects its surroundings. Otherwise its transparent items do so too."""
        return None

    def after_opaque(self, context: RenderContext) -> None:
        """Blended, with premultiplied alpha; depth is tested but not written; include/surfaces.glsl can be read."""

    def transparent(self, context: RenderContext) -> Sorted | None:
        """List the transparent items. They are drawn blended, with depth tested but not written."""
        return None

    def effect(self, context: RenderContext) -> None:
        """Change the finished picture of a lit frame, before anything is drawn over it."""

    def overlay(self, context: RenderContext) -> None:
        """Blended over the finished picture, in premultiplied sRGB, with no depth test."""
