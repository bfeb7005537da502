"""Where the moving objects were after each step, in the present run and in the one that it replaced."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from greenroom.scene.columns import Floats
from greenroom.scene.internal import row_of

from ..document import Document

_MOST_MOVING, _MOST_SELECTED = 200, 16
"""Where more objects than the first number move in a step, only selected ones are followed."""
_MOST_STEPS = 2 * 60 * 60

Sample = tuple[NDArray[np.int64], Floats]
"""The ids of the objects that moved in a step, or of all in a small scene, and their world positions.

The id is 0 for one that is not active.
"""
Trail = dict[int, Sample]


class Trails:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._moves = document.graph.log_moves()
        self.present: Trail = {}
        self.ghost: Trail = {}
        self.version = 0

    def note(self, step: int) -> None:
        rows, transforms = self._moves.take(), self._document.graph.transforms
        columns, count = transforms.columns, len(transforms.owners)
        if count <= _MOST_MOVING:
            self.present[step] = (
                columns.ids[:count] * columns.active_in_hierarchy[:count],
                columns.world[:count, :, 3].copy(),
            )
        else:
            if rows is None or len(rows) > 4 * _MOST_MOVING or len(rows := np.unique(rows)) > _MOST_MOVING:
                rows = np.array(list(map(row_of, self._document.selection.objects[-_MOST_SELECTED:])), np.intp)
            self.present[step] = columns.ids[rows] * columns.active_in_hierarchy[rows], columns.world[rows, :, 3]
        if len(self.present) > _MOST_STEPS:
            del self.present[next(iter(self.present))]
        self.version += 1

    def branch(self, step: int) -> None:
        """The path beyond this step becomes the ghost. An older ghost stays where it reaches further."""
        if later := {each: self.present.pop(each) for each in [at for at in self.present if at > step]}:
            last = max(later)
            self.ghost = dict(sorted((later | {at: was for at, was in self.ghost.items() if at > last}).items()))
            self.version += 1

    def drop_ghost(self) -> None:
        self.ghost = {}
        self.version += 1

    def strayed(self, step: int) -> list[int]:
        """The objects that are not where their ghosts are."""
        if step not in self.ghost or step not in self.present:
            return []
        (ids, places), (old_ids, old_places) = self.present[step], self.ghost[step]
        both, here, there = np.intersect1d(ids, old_ids, return_indices=True)
        strayed: list[int] = both[np.abs(places[here] - old_places[there]).max(axis=1, initial=0) > 1e-3].tolist()
        return strayed


def paths(trail: Trail, steps: range, ids: Iterable[int]) -> dict[int, tuple[NDArray[np.int64], Floats]]:
    """For each of the objects that has a path in that time: the steps in which it moved, and where to."""
    noted = [each for each in steps if each in trail]
    if not noted:
        return {}
    movers, places = (np.concatenate([trail[each][part] for each in noted]) for part in (0, 1))
    when = np.repeat(noted, [len(trail[each][0]) for each in noted])
    return {each: (when[own], places[own]) for each in ids if (own := movers == each).any()}
