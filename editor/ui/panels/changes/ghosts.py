"""Ghosts: the baseline's moved and removed objects, drawn translucent over the viewport.

The renderer draws them from the baseline's own scene, so anything that can be picked has a ghost of its true shape.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from imgui_bundle import imgui

from greenroom.assets.cache import Assets
from greenroom.editor.model.changes.comparison import Comparison
from greenroom.editor.model.placing.row_flags import Mask, labels_below, rows_of
from greenroom.editor.ui.widgets import em
from greenroom.render.options import Options
from greenroom.scene import tree
from greenroom.scene.columns import Floats, Rows
from greenroom.scene.component_state import state_of
from greenroom.scene.graph import Graph
from greenroom.scene.internal import components_of
from greenroom.scene.objects import GameObject
from greenroom.scene.records import OBJECT

from ..viewport.extending import SceneOverlay
from ..viewport.ghost_layer import MOVED, REMOVED, GhostScene
from .tracking import FEW, Tracking

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_MOST_TRAILS = 200
_CROSS = np.stack([-np.eye(3), np.eye(3)], axis=1)


class Ghosts(SceneOverlay):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.is_on = True
        self._tracking = editor.service(Tracking)
        self._comparison: Comparison | None = None
        self._ghosts: GhostScene | None = None
        self._forget()

    def _forget(self) -> None:
        self._options: Options | None = None
        self._surveyed_for: object = None
        self._shown: list[Mask] = []
        self._trails, self._lost = np.zeros((0, 2, 3)), np.zeros((0, 3))

    def update(self) -> None:
        if (comparison := self._tracking.comparison if self.is_on else None) is not self._comparison:
            self.release()
            self._comparison = comparison
            if comparison:
                # Send the baseline to the GPU now, rather than in the first frame of a drag.
                self._ghosts = GhostScene(self.editor, comparison.engine)
                self._ghosts.pipeline.sync()

    def draw(self) -> None:
        comparison, ghosts, stage = self._comparison, self._ghosts, self.stage
        if comparison is None or ghosts is None or comparison is not self._tracking.comparison:
            return
        self._survey(comparison)
        stage.debug_draw.lines(self._trails, (*MOVED[:3], 0.8))
        for points, color in ((self._trails[:, 0], MOVED), (self._lost, REMOVED)):
            sizes = np.array([stage.lens.pixel_size(point) * em(0.35) for point in points]).reshape(-1, 1, 1, 1)
            stage.debug_draw.lines((points[:, None, None] + _CROSS * sizes).reshape(-1, 2, 3), color)
        if self._options is not None:
            ghosts.show(self._options, comparison.engine.assets.version)

    def _survey(self, comparison: Comparison) -> None:
        """Work out which of the baseline's objects to show."""
        document, old, new = comparison.document, comparison.old, comparison.new
        is_few = len(comparison.displaced) + len(comparison.gone) <= FEW
        state = comparison.version, document.history.version, document.hidden.copy(), document.isolated.copy()
        if state == self._surveyed_for or not (is_few or (comparison.is_current and not imgui.is_any_mouse_down())):
            return
        self._surveyed_for = state
        ids = np.array([each for each in comparison.displaced if each in new.objects and each in old.objects], np.int64)
        was, now = (_world_matrices(graph, ids.tolist()) for graph in (old, new))
        has_moved = ~np.isclose(was, now, 1e-9, 1e-6).all(axis=(1, 2))
        moved, removed = _below(old, ids[has_moved].tolist()), np.zeros(len(old.transforms.owners), np.bool_)
        if not has_moved.all():
            # What lies below an object that made up for its parent's move may have stayed in place as well.
            rows = np.flatnonzero(moved & _below(old, ids[~has_moved].tolist()))
            kept = np.array(
                [each for each in old.transforms.columns.ids[rows].tolist() if each in new.objects], np.int64
            )
            before, after = (_world_matrices(graph, kept.tolist()) for graph in (old, new))
            stayed = np.isclose(before, after, 1e-9, 1e-6).all(axis=(1, 2))
            moved[_rows(old, kept[stayed].tolist())] = False
        moved[_rows(old, [each for each in ids[has_moved].tolist() if _moved_only_its_pivot(comparison, each)])] = False
        tops = [each for each in comparison.gone if each in comparison.found]
        removed[_rows(old, comparison.gone)] = True
        removed &= _below(old, tops)
        visible = ~_below(old, document.hidden)
        if document.isolated:
            visible &= _below(old, document.isolated)
        shown = [(moved | removed) & visible, removed]
        trailing = has_moved & visible[_rows(old, ids.tolist())]
        self._trails = np.stack([was, now], axis=1)[trailing, :, :, 3] if len(ids) <= _MOST_TRAILS else self._trails[:0]
        self._lost = _world_matrices(old, tops if len(tops) <= _MOST_TRAILS else [])[:, :, 3]
        if not (self._shown and all(map(np.array_equal, shown, self._shown))):
            self._shown, every = shown, old.transforms.columns.ids[: len(removed)]
            options = Options("ids", hidden=every[~shown[0]], selected=every[removed], overlays=False)
            self._options = options if shown[0].any() else None

    def release(self) -> None:
        if self._ghosts:
            self._ghosts.release()
        self._ghosts = None
        self._forget()


def _moved_only_its_pivot(comparison: Comparison, identity: int) -> bool:
    """Whether a moved object's shape stayed: it was offset to make up for the move, or handed to a new child."""
    if all(each.slot[0] == OBJECT for each in comparison.found.get(identity, ())):
        return False
    was, now = comparison.old.objects[identity], comparison.new.objects[identity]
    added = [child for child in tree.children(now) if child.id not in comparison.old.objects]
    before, after = _corners([was], comparison.engine.assets), _corners([now, *added], comparison.document.assets)
    return before.shape == after.shape and np.allclose(before, after, 1e-9, 1e-5)


def _corners(objects: list[GameObject], assets: Assets) -> Floats:
    """The least and the greatest local corner of each of the objects' shapes, in the world, in sorted order."""
    found = []
    for obj in objects:
        world = np.array(obj.world_matrix)[:3]
        for component in components_of(obj).values():
            if (box := state_of(component).bounds(assets)) is not None:
                found.append((type(component).__name__, (box @ world[:, :3].T + world[:, 3]).tolist()))
    return np.array([corners for _, corners in sorted(found)])


def _rows(graph: Graph, ids: Iterable[int]) -> Rows:
    graph.transforms.propagate()
    return rows_of(filter(None, map(graph.objects.get, ids)))


def _world_matrices(graph: Graph, ids: Iterable[int]) -> Floats:
    rows = _rows(graph, ids)
    return graph.transforms.columns.world[rows]


def _below(graph: Graph, ids: Iterable[int]) -> Mask:
    return labels_below(graph, _rows(graph, ids)) > 0
