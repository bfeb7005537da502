"""Animation batches: all the animators of one model, posed together.

A channel is "held" while a clip animates it. Its authored value is saved when the hold begins, and restored when it
ends. Scripts are free to write channels that are not held.
"""

from typing import Any

import numpy as np

from greenroom.components.mesh_renderer import MeshRenderer
from greenroom.core.arrays import with_room
from greenroom.scene import properties
from greenroom.scene.columns import Rows
from greenroom.scene.component_state import state_of
from greenroom.scene.graph import Graph
from greenroom.scene.internal import of_family, row_of
from greenroom.scene.tables import Slots
from greenroom.scene.values import UNSET, Ref

from .keys import Keys
from .layers import REST, Layers
from .sampling import POSITION, ROTATION, SCALE, pose

_FIELDS = {POSITION: "position", ROTATION: "rotation", SCALE: "scale"}


class AnimationBatch:
    """The animators ("members") of one model, posed by one kernel call."""

    def __init__(self, graph: Graph, keys: Keys) -> None:
        self.keys = keys
        self._graph = graph
        nodes, channels = len(keys.nodes), len(keys.channels)
        self._ids = np.zeros((0, nodes), np.int64)
        self._rows = np.zeros((0, nodes), np.int32)
        self._held = np.zeros((0, channels), np.bool_)
        self._authored = np.zeros((0, channels, 4))
        self._rest = np.zeros((0, channels, 4))
        """The authored values with rotations as quaternions: the rest pose for blending."""
        self._moves = np.vstack([keys.tracks[:, :, 1] > 0, np.zeros(channels, np.bool_)])
        """For each clip, which channels it has a track for. The last row is for REST."""
        self._weights = np.zeros((0, channels))
        self._authored_weights: dict[tuple[int, int], Any] = {}
        """The authored `morph_weights` of animated renderers, by member and node."""
        self._count = 0
        self._spare: list[int] = []
        self._rows_version: tuple[int, int] | None = None
        self._alone = Layers()
        self._alone.make_room(1)

    def join(self, targets: tuple[Ref | None, ...]) -> int:
        """Add an animator with these targets, and return its member index."""
        if not self._spare:
            self._spare.append(self._count)
            self._count += 1
            for name in ("_ids", "_rows", "_held", "_authored", "_rest", "_weights"):
                setattr(self, name, with_room(getattr(self, name), self._count))
        member = self._spare.pop()
        chosen = [targets[node] if node < len(targets) else None for node in self.keys.nodes]
        self._ids[member] = [0 if target is None else target.id for target in chosen]
        self._rows_version = None
        return member

    def leave(self, member: int) -> None:
        """Remove a member. Its objects keep their current pose."""
        self._ids[member] = self._rows[member] = self._held[member] = 0
        for node in self.keys.morphs:
            self._authored_weights.pop((member, node), None)
        self._spare.append(member)

    def pose_one(self, member: int, clip: int, time: float) -> None:
        self._alone.clip[0, 0], self._alone.time[0, 0] = clip, time
        self.pose(np.array([member], np.intp), np.zeros(1, np.intp), self._alone)

    def release(self, member: int) -> None:
        """Restore the exact authored values of a member's objects."""
        if self._held[member].any():
            self.pose_one(member, REST, 0.0)

    def pose(self, members: Slots, slots: Slots, layers: Layers) -> None:
        """Pose each of `members` from the layers of the corresponding slot in `slots`."""
        keys, transforms = self.keys, self._graph.transforms
        if not keys.nodes:
            return
        self._find_rows()
        properties.begin_posing_rows(self._graph, self._rows[members].reshape(-1))
        self._hold(members, slots, layers)
        columns = transforms.columns
        touched = np.empty(len(members) * len(keys.nodes), np.int32)
        count = pose(
            len(members) * len(keys.channels),
            members,
            slots,
            *(layers.top, layers.clip, layers.time, layers.weight),
            *(keys.channels, keys.tracks.reshape(-1), keys.times, keys.values),
            *(self._rows, self._held, self._rest.reshape(-1)),
            *(column.reshape(-1) for column in (columns.position, columns.quaternion, columns.scale)),
            *(columns.rotation_mode, self._weights, touched),
        )
        transforms.touch_many(touched[:count])
        self._pose_weights(members)

    def _hold(self, members: Slots, slots: Slots, layers: Layers) -> None:
        moved, tops = self._moves[layers.clip[slots, 0]], layers.top[slots]
        for layer in range(1, tops.max() + 1):
            moved |= self._moves[np.where(tops >= layer, layers.clip[slots, layer], REST)]
        if (changed := moved != self._held[members]).any():
            places, channels = changed.nonzero()
            rows = self._rows[members[places], self.keys.channels[channels, 0]]
            who, channels, begins, rows = (
                each[rows != 0] for each in (members[places], channels, moved[changed], rows)
            )
            self._held[who, channels] = begins
            for path, name in _FIELDS.items():
                chosen = self.keys.channels[channels, 1] == path
                self._begin(who[chosen & begins], channels[chosen & begins], rows[chosen & begins], name)
                ends, width = chosen & ~begins, 4 if path == ROTATION else 3
                if ends.any():
                    properties.restore_rows(
                        self._graph, rows[ends], name, self._authored[who[ends], channels[ends], :width]
                    )
            for node, own in self.keys.morphs.items():
                for member, is_held in zip(*(each[channels == own[0]].tolist() for each in (who, begins)), strict=True):
                    self._hold_weights(member, node, is_held)

    def _begin(self, members: Slots, channels: Slots, rows: Rows, name: str) -> None:
        authored = properties.authored_rows(self._graph, rows, name)
        self._authored[members, channels, : authored.shape[1]] = authored
        rest = self._graph.transforms.columns.quaternions(rows) if name == "rotation" else authored
        self._rest[members, channels, : rest.shape[1]] = rest

    def _find_rows(self) -> None:
        graph = self._graph
        version = graph.transforms.layout_version, graph.structure_version
        if version == self._rows_version:
            return
        self._rows_version = version
        ids, rows = self._ids.reshape(-1), self._rows.reshape(-1)
        known = graph.transforms.columns.ids
        for index in np.flatnonzero((known.take(rows, mode="clip") != ids) | (rows >= len(known))).tolist():
            obj = graph.objects.get(int(ids[index]))
            rows[index] = 0 if obj is None else row_of(obj)

    def _renderer(self, identity: int) -> MeshRenderer | None:
        obj = self._graph.objects.get(identity)
        return None if obj is None else of_family(obj, MeshRenderer)

    def _hold_weights(self, member: int, node: int, is_held: bool) -> None:
        """Save or restore a node's morph weights, which are component fields that the kernel cannot write."""
        authored = self._authored_weights.pop((member, node), UNSET)
        if (renderer := self._renderer(int(self._ids[member, node]))) is None:
            return
        where, channels = (renderer.object, state_of(renderer).key, "morph_weights"), self.keys.morphs[node]
        if is_held:
            self._authored_weights[member, node] = properties.authored(*where)
            self._rest[member, channels, 0] = (*properties.read(*where), *[0.0] * len(channels))[: len(channels)]
        else:
            properties.restore(*where, authored)

    def _pose_weights(self, members: Slots) -> None:
        for node, channels in self.keys.morphs.items():
            held = members[self._held[members, channels[0]]]
            ids, rows = self._ids[held, node].tolist(), self._weights[held][:, channels].tolist()
            for identity, weights in zip(ids, map(tuple, rows), strict=True):
                renderer = self._renderer(identity)
                if renderer is not None and state_of(renderer).values.get("morph_weights") != weights:
                    properties.pose(renderer.object, state_of(renderer).key, "morph_weights", weights)
