"""Where two versions of a grid or a point set differ, as an outline to draw."""

from typing import Any

import numpy as np

from greenroom.scene.chunked import is_same_layout
from greenroom.scene.columns import Floats
from greenroom.scene.component import Component
from greenroom.scene.component_state import state_of
from greenroom.scene.grid import CHUNK
from greenroom.scene.point_set import PointSet

_MOST_EDGES = 50_000
_MOST_CHUNKS = 1024


def differing_outline(component: Component, first: Any, second: Any) -> Floats | None:
    """The (N, 2, 3) edges around the cells that differ, in the component's space.

    None if the values are not bulk data, or the outline would be empty or too long to draw.
    """
    if not is_same_layout(first, second) or len(keys := list(first.changed_chunks(second))) > _MOST_CHUNKS:
        return None
    if isinstance(first, PointSet):
        edges = state_of(component).point_outline(first.disputed(second))
        return edges if 0 < len(edges) <= _MOST_EDGES else None
    found, count, fine = [], 0, first.layout.subdivisions
    side = CHUNK // fine + 2
    for column, row in keys:
        x, y = column * CHUNK - fine, row * CHUNK - fine
        marked = first.differing(*(each.read(x, y, side * fine, side * fine) for each in (first, second)))
        marked = np.asarray(marked.reshape(side, fine, side, fine).any(axis=(1, 3)))
        found.append(state_of(component).cell_outline(marked, x // fine, y // fine))
        if (count := count + len(found[-1])) > _MOST_EDGES:
            return None
    return np.concatenate(found) if count else None
