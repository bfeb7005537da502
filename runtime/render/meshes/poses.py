"""The joint matrices and morph weights of all deformed meshes, in one table."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from greenroom.components.mesh_renderer import MeshRenderer
from greenroom.scene.columns import Floats, Rows
from greenroom.scene.component_state import state_of
from greenroom.scene.graph import Graph
from greenroom.scene.internal import row_of
from greenroom.scene.tables import Slots

from ..graphics import Graphics, Resources
from ..textures import TableTexture
from .groups import Group
from .skinning import skin


@dataclass
class _Posed:
    group: Group
    joint_ids: tuple[int, ...]
    """Empty if the mesh is not skinned, or its object lists no joint."""
    weights: Floats


def _weights(renderer: MeshRenderer, group: Group) -> Floats:
    weights, given = np.zeros(group.target_count), state_of(renderer).stored("morph_weights")[: group.target_count]
    weights[: len(given)] = given
    return weights


def morph_margin(renderer: MeshRenderer, group: Group) -> Floats:
    """How far, along each axis, the morph targets may have moved a vertex."""
    return np.abs(_weights(renderer, group)) @ group.morph_reach


class Poses:
    """The pose table: three texels for each joint of each object, then one for each morph weight."""

    def __init__(self, graphics: Graphics, resources: Resources, graph: Graph) -> None:
        self._graph = graph
        self.table = resources.own(TableTexture(graphics.ctx))
        self.posed: dict[int, _Posed] = {}
        self._needs_layout = self._needs_weights = False
        self._versions = (-1, -1)

    @property
    def skinned(self) -> Slots:
        return self._skinned if self.posed else np.zeros(0, np.intp)

    def set(self, slot: int, renderer: MeshRenderer, group: Group) -> None:
        joints = state_of(renderer).stored("joints")[: group.joint_count]
        unlisted = (0,) * (group.joint_count - len(joints)) if joints else ()
        ids = (*(0 if each is None else each.id for each in joints), *unlisted)
        former = self.posed.get(slot)
        self._needs_layout |= former is None or former.group is not group or former.joint_ids != ids
        self._needs_weights = True
        self.posed[slot] = _Posed(group, ids, _weights(renderer, group))

    def discard(self, slot: int) -> None:
        del self.posed[slot]
        self._needs_layout = self._needs_weights = True

    def sync(self, rows: Rows, styles: TableTexture, boxes: Floats) -> bool:
        """Upload the table and fit skinned slots' boxes to their joints. Return whether any box may have changed."""
        if not self.posed:
            return False
        if self._needs_layout:
            self._lay_out(styles)
        if self._needs_weights:
            self._gather_weights()
        self._needs_layout = self._needs_weights = False
        if len(self._joint_ids):
            self._skin(rows, boxes)
        self.table.replace(self._texels)
        return bool(len(self._joint_ids))

    def _lay_out(self, styles: TableTexture) -> None:
        slots, posed = np.array(list(self.posed), np.intp), list(self.posed.values())
        joints = np.array([len(each.joint_ids) for each in posed])
        weights = np.array([len(each.weights) for each in posed])
        first_joints = np.cumsum(joints) - joints
        starts = styles.words.view(np.int32)
        starts[slots, 12] = np.where(joints > 0, first_joints * 3, -1)
        starts[slots, 13] = joints.sum() * 3 + np.cumsum(weights) - weights
        styles.upload(np.sort(slots))
        self._texels = np.zeros((joints.sum() * 3 + weights.sum(), 4), np.float32)
        self._skinned, self._first_joints = slots[joints > 0], np.append(first_joints[joints > 0], joints.sum())
        self._joint_ids = np.array([identity for each in posed for identity in each.joint_ids], np.int64)
        self._joint_rows = np.zeros(len(self._joint_ids), np.int32)
        self._versions = (-1, -1)
        groups = [each.group for each in posed if each.joint_ids]
        self._binds = np.concatenate([np.zeros((0, 4, 4)), *(np.asarray(each.mesh.inverse_binds) for each in groups)])
        self._joint_boxes = np.concatenate([np.zeros((0, 2, 3)), *(each.joint_boxes for each in groups)])
        self._centers = self._joint_boxes[:, 0].copy()

    def _gather_weights(self) -> None:
        self._texels[len(self._joint_ids) * 3 :, 0] = np.concatenate([each.weights for each in self.posed.values()])
        skinned = [self.posed[slot] for slot in self._skinned.tolist()]
        margins = np.reshape([np.abs(each.weights) @ each.group.morph_reach for each in skinned], (-1, 3))
        self._half_sizes = self._joint_boxes[:, 1] + margins.repeat([len(each.joint_ids) for each in skinned], axis=0)

    def _find_joints(self) -> None:
        graph = self._graph
        if self._versions != (versions := (graph.structure_version, graph.transforms.layout_version)):
            self._versions = versions
            stale = graph.transforms.columns.ids.take(self._joint_rows, mode="clip") != self._joint_ids
            for index in np.flatnonzero(stale).tolist():
                joint = graph.objects.get(int(self._joint_ids[index]))
                self._joint_rows[index] = 0 if joint is None else row_of(joint)

    def _skin(self, rows: Rows, boxes: Floats) -> None:
        self._find_joints()
        world = self._graph.transforms.columns.world
        flat = [each.reshape(-1) for each in (world, self._binds, self._centers, self._half_sizes, self._texels)]
        skin(len(self._joint_rows) * 3, self._skinned, self._first_joints, rows, self._joint_rows, *flat, boxes)
