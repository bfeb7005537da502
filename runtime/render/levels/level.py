"""One level of detail of a mesh."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

MOST_LEVELS = 31
"""Besides the full mesh, which is level 0."""
FEWEST_TRIANGLES, MOST_TRIANGLES = 200, 4_000_000
"""Only a mesh within these gets levels."""
PIXELS, TEXELS = 0.75, 0.75
"""The error that a level may have in the picture, and in a shadow map."""


class Level(NamedTuple):
    error: float
    """How far, in the mesh's own units, its surface and its textures may be from those of the full mesh."""
    indices: tuple[NDArray[np.uint32] | None, ...]
    """For each primitive, over its own vertices. None for one that stays as it is, such as lines."""
    is_closed: bool
    """Whether its triangles enclose solids and face outwards, so that no back of one can be seen from outside."""
