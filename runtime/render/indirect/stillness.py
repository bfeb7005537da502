"""Which objects a run may move. It is judged from the scene's state, and never from what was drawn before."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from greenroom.scene import lookups
from greenroom.scene.component import Placeholder
from greenroom.scene.component_state import class_info, state_of
from greenroom.scene.graph import Graph
from greenroom.scene.internal import row_of
from greenroom.simulation.scripting.script import Script

Mask = NDArray[np.bool_]

_FEW_PARTS = 3
"""A script on no more meshes than this may move them, however large they are: a lift or a gate."""
_MANY_PARTS = 100
"""More meshes than this are a level, however small they are."""
_LEAST_PANEL = 0.75


def tagged_ids(graph: Graph, tag: str) -> list[int]:
    return [each.id for each in lookups.find_all(graph.root, None, tag, None, with_top=True)]


def steering(graph: Graph) -> tuple[list[int], list[int]]:
    """The ids of the objects that timelines and reactions move, and of the objects that those are on."""
    tables = map(graph.tables.of, graph.tables.defining("steered"))
    pairs = [(each, owner.object.id) for table in tables for owner in table for each in state_of(owner).steered()]
    return [each for each, _ in pairs], [owner for _, owner in pairs]


def are_panels(sides: NDArray[np.floating]) -> Mask:
    """Whether meshes of these sizes may be a door, a shutter or a plank of one. No other is worth a solve at rest."""
    longest = sides.max(axis=1)
    return np.asarray((longest > _LEAST_PANEL) & (sides.min(axis=1) * 3 < longest))


class Movers:
    """The rows of the objects that something moves, and of those that a script or a clip may."""

    def __init__(self, graph: Graph, steered: list[int], still: list[int], trusted: Sequence[int] = ()) -> None:
        """Takes the ids of objects that something else moves, of those whose own components do not count, and of
        those whose scripts do not.
        """
        self._count = len(graph.transforms.owners)
        self._parents = graph.transforms.columns.parent[: self._count]
        self._surely, self._perhaps = np.zeros((2, self._count), np.bool_)
        tables = graph.tables
        for family in tables.families():
            info = class_info(family)
            if info.state_type.moves == "surely":
                self._surely[tables.of(family).rows] = True
            elif info.state_type.moves == "perhaps" or family in (Script, Placeholder) or info.is_users:
                self._perhaps[tables.of(family).rows] = True
        self._surely[[row_of(graph.objects[each]) for each in steered if each in graph.objects]] = True
        self._perhaps[[row_of(graph.objects[each]) for each in trusted if each in graph.objects]] = False
        for mask in (self._surely, self._perhaps):
            mask[[0, row_of(graph.root), *(row_of(graph.objects[each]) for each in still)]] = False
        self.key = self._surely.tobytes(), self._perhaps.tobytes()

    def carried(self) -> Mask:
        return self._below(self._surely)

    def moving(self, meshes: NDArray[np.integer], large: NDArray[np.integer]) -> Mask:
        """`meshes` has the row of each mesh, and `large` of each that is the size of a wall.

        A script on a group of many meshes with a wall among them is taken to run a level, and not to move it.
        """
        if not self._perhaps.any():
            return self.carried()
        counts = self._counted(meshes)
        is_level = (counts > _MANY_PARTS) | ((counts > _FEW_PARTS) & (self._counted(large) > 0))
        return self._below(self._surely | self._perhaps & ~is_level)

    def _below(self, marked: Mask) -> Mask:
        # Each round doubles how far up a row has looked.
        above = self._parents
        while marked.any() and above.any():
            marked, above = marked | marked[above], above[above]
        return marked

    def _counted(self, rows: NDArray[np.integer]) -> NDArray[np.floating]:
        """How many of these rows lie at or below each row."""
        counts, above = np.bincount(rows, minlength=self._count).astype(float), self._parents
        while above.any():
            counts, above = counts + np.bincount(above, counts, self._count), above[above]
        return counts
