"""Where two versions of a grid differ, as an outline to draw."""

from typing import Any

import numpy as np

from greenroom.scene.columns import Floats
from greenroom.scene.component import Component
from greenroom.scene.component_state import state_of
from greenroom.scene.grid import CHUNK, is_same_layout

_MOST_EDGES = 50_000
_MOST_CHUNKS = 1024


def differing_outline(component: Component, first: Any, second: Any) -> Floats | None:
    """The (N, 2, 3) edges around the cells that differ, in the component's space.

    None if the values are not grids, or the outline would be empty or too long to draw.
    """
    if not is_same_layout(first, second) or len(keys := list(first.changed_chunks(second))) > _MOST_CHUNKS:
        return None
    found, count = [], 0
    for column, row in keys:
        area = column * CHUNK - 1, row * CHUNK - 1, CHUNK + 2, CHUNK + 2
        found.append(
            state_of(component).cell_outline(first.differing(first.read(*area), second.read(*area)), *area[:2])
        )
        if (count := count + len(found[-1])) > _MOST_EDGES:
            return None
    return np.concatenate(found) if count else None
