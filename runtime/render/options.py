"""Render options and quality presets: the settings that are not part of the scene."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Mode = Literal["lit", "unlit", "wireframe", "normals", "ids"]
"""In the order of the shaders' MODE_ constants. "ids" draws no colour, only the data for picking."""
Quality = Literal["auto", "low", "medium", "high", "ultra"]
Detail = Literal["full", "ready", "levels"]
"""Full meshes; the levels of detail that the background has made so far; or all levels, which the frame waits for."""
Ids = frozenset[int] | NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Options:
    """Options for one frame. Id sets are cached by identity, so pass the same object while a set is unchanged."""

    mode: Mode = "lit"
    quality: Quality = "auto"
    transparent: bool = False
    hidden: Ids = frozenset()
    selected: Ids = frozenset()
    """The objects that `Target.selection` marks."""
    overlays: bool = True
    """Whether screen-space overlays, such as a HUD, are drawn."""
    debug: bool = False
    """Whether the shapes of `scene.debug` are drawn."""
    exact_surfaces: bool = False
    """Whether ids, depth and normals must be those of each pixel's centre. With multisampling that costs a pass."""
    surfaces_are_read: bool = True
    """Whether the caller may read ids, depth and normals afterwards. If not, they may lack what is see-through."""
    viewer: Hashable = None
    """Tells apart the cameras that take turns on one target, so that each keeps its own shadow maps."""
    light_may_lag: bool = False
    """Whether to draw with the indirect light that there is, while the background works out the new."""
    timed: bool = False
    """Wait for the GPU after each pass, so that timings include GPU time. Otherwise they are CPU time only."""
    detail: Detail = "full"


@dataclass(frozen=True)
class Preset:
    shadow_size: int
    """The side in texels of the atlas square for the sun's cascades. Other lights share a second square."""
    cascades: int
    shadow_taps: int
    """Taps along each side of the shadow filter."""
    more_shadows: int
    """How many lights besides the sun cast shadows at once."""
    edges: Literal["none", "fxaa", "msaa"]
    samples: int
    """Supersampling: how many times the scene is drawn, each with a subpixel offset."""
    anisotropy: int
    occlusion_rows: int
    """The most rows of the grid on which ambient occlusion is worked out."""
    occlusion_sides: int
    """In how many directions each point of that grid looks for its horizon."""
    capture_side: int
    """The most texels along a face of a capture for reflections."""
    mirrors: int
    """How many metal objects get a capture of their own."""
    reflection_steps: int
    """Of a mirror ray across the picture."""


PRESETS = {
    "low": Preset(
        2048,
        2,
        2,
        2,
        edges="none",
        samples=1,
        anisotropy=1,
        occlusion_rows=240,
        occlusion_sides=2,
        capture_side=128,
        mirrors=1,
        reflection_steps=16,
    ),
    "medium": Preset(
        2048,
        3,
        2,
        4,
        edges="fxaa",
        samples=1,
        anisotropy=4,
        occlusion_rows=360,
        occlusion_sides=2,
        capture_side=256,
        mirrors=2,
        reflection_steps=32,
    ),
    "high": Preset(
        4096,
        4,
        3,
        8,
        edges="msaa",
        samples=1,
        anisotropy=8,
        occlusion_rows=400,
        occlusion_sides=4,
        capture_side=512,
        mirrors=2,
        reflection_steps=56,
    ),
    "ultra": Preset(
        4096,
        4,
        4,
        16,
        edges="none",
        samples=9,
        anisotropy=16,
        occlusion_rows=1080,
        occlusion_sides=6,
        capture_side=512,
        mirrors=2,
        reflection_steps=96,
    ),
}


def sorted_ids(ids: Ids) -> NDArray[np.int64]:
    return np.sort(np.fromiter(ids, np.int64, len(ids)) if isinstance(ids, frozenset) else ids)
