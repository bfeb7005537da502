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
        differing = first.difference(second).with_changes(PointSet(first.layout), second.difference(first))
        edges = state_of(component).point_outline(differing) if not first.layout.is_patch else np.zeros((0, 2, 3))
        return edges if 0 < len(edges) <= _MOST_EDGES else None
    found, count = [], 0
    for column, row in keys:
        area = column * CHUNK - 1, row * CHUNK - 1, CHUNK + 2, CHUNK + 2
        found.append(
            state_of(component).cell_outline(first.differing(first.read(*area), second.read(*area)), *area[:2])
        )
        if (count := count + len(found[-1])) > _MOST_EDGES:
            return None
    return np.concatenate(found) if count else None
