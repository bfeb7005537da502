"""Draws a scene between its last two steps, so that motion is smooth on a screen of any rate.

The blended matrices stand in the `world` column only while a frame is drawn, and only render passes are told of them.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pyglm import glm

from greenroom.core.arrays import with_room
from greenroom.render.pipeline import Pipeline
from greenroom.scene.columns import Floats
from greenroom.scene.internal import row_of
from greenroom.scene.tables import MoveLog
from greenroom.simulation.loop import Simulation
from greenroom.spatial.view import View, scene_camera

_JUMP = 0.5
"""Metres. A longer move in one step is a teleport, unless the step before made much the same move."""
_CUT = np.radians(45)
"""Likewise for a turn."""
_POP = 2.0
"""A size that changes by more than this factor in one step is not blended."""


class _Motions(NamedTuple):
    """What moved in the last step. Each turn is kept apart from the rest, as blending matrices would shrink them."""

    rows: NDArray[np.intp]
    before: Floats
    change: Floats
    """Add this to `before`, and turn the axes, to get the present matrix."""
    axes: Floats
    angles: Floats


_STILL = _Motions(np.zeros(0, np.intp), np.zeros((0, 3, 4)), np.zeros((0, 3, 4)), np.zeros((0, 3)), np.zeros(0))


class Interpolation:
    def __init__(self, simulation: Simulation) -> None:
        self._simulation, self._graph = simulation, simulation.graph
        self._log = MoveLog(self._graph.tables, self._graph.transforms)
        self._motions = _STILL
        self._matrices, self._ids = np.zeros((0, 3, 4)), np.zeros(0, np.int64)
        """Each row as it was last seen. The id is 0 for an object that was not active."""
        self._paces = np.zeros((0, 4))
        """Each row's move and angle in the last step."""
        self._paced = _STILL.rows
        self._layout = -1
        self._synced_for: object = None

    @property
    def is_moving(self) -> bool:
        return bool(len(self._motions.rows))

    def step(self, step: Callable[[], object]) -> None:
        """Make one step of the scene with the given function, and note what it moved."""
        simulation = self._simulation
        self._motions = _STILL
        self._take()
        expected = simulation.steps + 1, simulation.level
        step()
        rows, before, paces = self._take()
        self._paces[self._paced], self._paced, self._layout = 0, rows, self._graph.transforms.layout_version
        if len(rows) and (simulation.steps, simulation.level) == expected:
            # Extreme values give NaN, which passes no test below, so those objects are drawn where they are.
            with np.errstate(all="ignore"):
                self._motions = self._measure(rows, before, paces)

    def _take(self) -> tuple[NDArray[np.intp], Floats, Floats]:
        """The rows that moved since the last call and were there before, with their former matrices and paces."""
        logged, transforms = self._log.take(), self._graph.transforms
        if logged is not None and not len(logged):
            return _STILL.rows, _STILL.before, self._paces[:0]
        count, columns = len(transforms.owners), transforms.columns
        self._matrices, self._ids = with_room(self._matrices, count), with_room(self._ids, count)
        self._paces = with_room(self._paces, count)
        rows = sources = np.arange(count) if logged is None else np.unique(logged).astype(np.intp)
        ids, now = columns.ids[rows] * columns.active_in_hierarchy[rows], columns.world.take(rows, axis=0)
        if logged is None and (self._ids[rows] != ids).any():
            # The rows may have been laid out anew.
            order = self._ids.argsort()
            sources = order.take(self._ids.searchsorted(ids, sorter=order), mode="clip")
        before, paces = self._matrices.take(sources, axis=0), self._paces.take(sources, axis=0)
        moved = (self._ids[sources] == ids) & (ids != 0) & (before != now).any(axis=(1, 2))
        if logged is None:
            self._ids[count:] = 0
        self._matrices[rows], self._ids[rows] = now, ids
        return rows[moved], before[moved], paces[moved]

    def _measure(self, rows: NDArray[np.intp], before: Floats, paces: Floats) -> _Motions:
        after = self._matrices.take(rows, axis=0)
        (old, old_sizes), (new, new_sizes) = _unit_axes(before), _unit_axes(after)
        turns = new @ old.swapaxes(1, 2)
        sines = (turns[:, (2, 0, 1), (1, 2, 0)] - turns[:, (1, 2, 0), (2, 0, 1)]) / 2
        lengths = _lengths(sines)
        angles = np.arctan2(lengths, (np.einsum("nii->n", turns) - 1) / 2)
        axes, moves = sines / np.maximum(lengths, 1e-300)[:, None], after[:, :, 3] - before[:, :, 3]
        self._paces[rows] = np.column_stack([moves, angles])
        distances = _lengths(moves)
        smooth = (distances <= _JUMP) | (_lengths(moves - paces[:, :3]) <= distances / 2)
        smooth &= (angles <= _CUT) | ((angles <= 2 * paces[:, 3]) & (angles < 3 * _CUT))
        smooth &= ((new_sizes <= _POP * old_sizes) & (old_sizes <= _POP * new_sizes)).all(axis=1)
        # A sprite that is mirrored to face the other way must not be squeezed flat on the way.
        smooth &= np.einsum("ni,ni->n", np.cross(turns[:, 0], turns[:, 1]), turns[:, 2]) >= 0
        after[:, :, :3] = _rotations(axes, -angles) @ after[:, :, :3]
        return _only(_Motions(rows, before, after - before, axes, angles), smooth)

    @contextmanager
    def showing(self, pipeline: Pipeline, size: tuple[int, int], share: float) -> Iterator[View]:
        """Draw inside this block, with its view, to show the scene at `share` of the way through its last step."""
        graph = self._graph
        edited = self._take()[0]
        if self._layout != graph.transforms.layout_version:
            self._motions = _STILL
        elif len(edited):
            self._motions = _only(self._motions, ~np.isin(self._motions.rows, edited))
        view, motions = pipeline.default_view(size), self._motions
        if share >= 1 or not self.is_moving:
            yield view
            return
        # Passes share some caches with the simulation, such as generated meshes. Those must see the true matrices.
        if self._synced_for != (state := (graph.tables.version, graph.structure_version)):
            self._synced_for = state
            pipeline.sync()
        world, rows = graph.transforms.columns.world, motions.rows
        true, blended = world.take(rows, axis=0), motions.before + motions.change * share
        blended[:, :, :3] = _rotations(motions.axes, motions.angles * share) @ blended[:, :, :3]
        if (camera := scene_camera(graph)) and len(found := np.flatnonzero(rows == row_of(camera))):
            matrix = np.array(view.matrix)
            matrix[:3, :3] = _rotations(motions.axes[found], motions.angles[found] * (share - 1))[0] @ matrix[:3, :3]
            matrix[:3, 3] = blended[found[0], :, 3]
            view = replace(view, matrix=glm.dmat4(*matrix.T.ravel().tolist()))
        world[rows] = blended
        graph.tables.note_shown(rows)
        try:
            yield view
        finally:
            world[rows] = true
            graph.tables.note_shown(rows)


def _only(motions: _Motions, chosen: NDArray[Any]) -> _Motions:
    return motions if chosen.all() else _Motions(*(each[chosen] for each in motions))


def _lengths(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("ni,ni->n", vectors, vectors)))


def _unit_axes(matrices: Floats) -> tuple[Floats, Floats]:
    axes = matrices[:, :, :3]
    sizes = np.sqrt(np.einsum("nij,nij->nj", axes, axes))
    return axes / np.maximum(sizes, 1e-300)[:, None], sizes


def _rotations(axes: Floats, angles: Floats) -> Floats:
    """(N, 3, 3) turns about unit axes, by Rodrigues' formula."""
    cosines, sines = np.cos(angles)[:, None], axes * np.sin(angles)[:, None]
    turns: Floats = (axes * (1 - cosines))[:, :, None] * axes[:, None]
    turns[:, (0, 1, 2), (0, 1, 2)] += cosines
    turns[:, (2, 0, 1), (1, 2, 0)] += sines
    turns[:, (1, 2, 0), (2, 0, 1)] -= sines
    return turns
