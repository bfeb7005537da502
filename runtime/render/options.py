"""How a picture is drawn, apart from what the scene says."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Mode = Literal["lit", "unlit", "wireframe", "normals", "ids"]
"""In the order of the shaders' MODE_ constants. "ids" draws no picture, only what picking reads."""
Quality = Literal["auto", "low", "medium", "high", "ultra"]
Ids = frozenset[int] | NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Options:
    """Work on a set of ids is redone only when it is another object, so keep one while it does not change."""

    mode: Mode = "lit"
    quality: Quality = "auto"
    transparent: bool = False
    hidden: Ids = frozenset()
    selected: Ids = frozenset()
    """The objects that `Target.selection` marks."""
    overlays: bool = True
    """Whether what lies on the screen, such as a HUD, is drawn."""
    timed: bool = False
    """Wait for the GPU after each pass, so that its time counts. Otherwise the times are the CPU's."""


@dataclass(frozen=True)
class Preset:
    shadow_size: int
    """The side of the square that the sun's cascades share. Other lights share a second one."""
    cascades: int
    shadow_taps: int
    """Along each side of the filter."""
    more_shadows: int
    """How many lights besides the sun cast shadows at once."""
    smooth_edges: bool
    samples: int
    """How many times the scene is drawn, each a part of a pixel apart."""
    anisotropy: int


PRESETS = {
    "low": Preset(2048, 2, 2, 2, smooth_edges=False, samples=1, anisotropy=1),
    "medium": Preset(2048, 3, 2, 4, smooth_edges=True, samples=1, anisotropy=4),
    "high": Preset(4096, 4, 3, 8, smooth_edges=True, samples=1, anisotropy=8),
    "ultra": Preset(4096, 4, 4, 16, smooth_edges=False, samples=9, anisotropy=16),
}


def sorted_ids(ids: Ids) -> NDArray[np.int64]:
    return np.sort(np.fromiter(ids, np.int64, len(ids)) if isinstance(ids, frozenset) else ids)
