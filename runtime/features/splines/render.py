"""Draws what is built along splines. The copies of a detailed prefab are instances, so that each has its own level."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, NamedTuple, cast

import numpy as np

from greenroom.assets.mesh import Mesh
from greenroom.render.graphics import Graphics, Resources
from greenroom.render.levels.store import can_have_levels
from greenroom.render.meshes.generated import GeneratedInstances, GeneratedMeshPass
from greenroom.render.meshes.groups import Groups
from greenroom.scene.columns import Floats, Rows
from greenroom.scene.component_state import state_of
from greenroom.scene.graph import Graph
from greenroom.scene.tables import Slots, Table

from .repeat import Repeated, SplineRepeat
from .sweep import SplineSweep

_NO_SLOTS: Slots = np.zeros(0, np.intp)


class SweepPass(GeneratedMeshPass):
    family = SplineSweep


class _Copy(NamedTuple):
    mesh: Mesh
    casts: bool
    simplified: bool


class _Copies:
    """Stands in for the table of SplineRepeats, with a slot for each copy."""

    def __init__(self, repeats: Table[Any]) -> None:
        self._repeats = repeats
        self.items: list[_Copy | None] = []
        self.owners = _NO_SLOTS
        """The slot of each one's SplineRepeat."""

    @property
    def rows(self) -> Rows:
        return self._repeats.rows.take(self.owners[: len(self.items)], mode="clip")

    def note_changed(self, slot: int) -> None:
        if self.items[slot] is not None:
            self._repeats.note_changed(int(self.owners[slot]))


def _copies_of(repeat: SplineRepeat | None) -> list[tuple[_Copy, Floats]]:
    """What is drawn, with its local matrices. A row that has no use for levels is one mesh."""
    if repeat is None or not isinstance(mesh := state_of(repeat).mesh, Repeated):
        return []
    if repeat.levels_of_detail and any(each.may_simplify and can_have_levels(each.shown) for each, _ in mesh.copies):
        shown = [(each, matrices) for each, matrices in mesh.copies if each.shown.primitives]
        return [(_Copy(each.shown, repeat.cast_shadows, each.may_simplify), matrices) for each, matrices in shown]
    return [(_Copy(mesh, repeat.cast_shadows, False), np.eye(3, 4)[None])]


class RepeatInstances(GeneratedInstances):
    def __init__(self, graphics: Graphics, resources: Resources, graph: Graph, groups: Groups, family: Any) -> None:
        super().__init__(graphics, resources, graph, groups, family)
        self._repeats, self._copies = self.table, _Copies(self.table)
        self.table = cast(Table[Any], self._copies)
        self._laid: dict[int, tuple[Slots, Floats]] = {}
        """For each SplineRepeat's slot: those of its copies, and their local matrices."""
        self._spare = _NO_SLOTS
        self._world, self._active = np.zeros((0, 3, 4)), np.zeros(0, np.uint8)

    def sync(self) -> None:
        changed, moved = self._watcher.changed(), self._watcher.moved(for_drawing=True).tolist()
        touched = [self._lay_out(owner) for owner in changed]
        if len(edited := np.unique(np.concatenate([_NO_SLOTS, *touched]))):
            self._restyle(edited)
        columns = self._graph.transforms.columns
        for owner in {*changed, *moved} & self._laid.keys():
            (slots, matrices), row = self._laid[owner], self._repeats.rows[owner]
            with np.errstate(all="ignore"):
                self._world[slots] = columns.world[row, :, :3] @ matrices + columns.world[row] * (0, 0, 0, 1)
            self._active[slots] = columns.active_in_hierarchy[row]
            touched.append(slots)
        if touched and len(slots := np.unique(np.concatenate(touched))):
            self.stamps[slots] = self.version + 1
            self._place(slots, np.arange(len(self._world), dtype=np.int32), self._world, self._active)

    def _lay_out(self, owner: int) -> Slots:
        """Give a SplineRepeat's copies their slots. Return those, and the ones that it had."""
        items, former = self._copies.items, self._laid.pop(owner, (_NO_SLOTS,))[0]
        for slot in former.tolist():
            items[slot] = None
        copies = _copies_of(self._repeats.items[owner])
        each = [copy for copy, matrices in copies for _ in matrices]
        spare = np.concatenate([former, self._spare])
        added = np.arange(len(items), len(items) + max(len(each) - len(spare), 0))
        slots, self._spare = np.split(np.concatenate([spare, added]), [len(each)])
        items += [None] * len(added)
        self._reserve(len(items))
        if more := len(self.batches) - len(self._world):
            self._world, self._active = (
                np.pad(self._world, ((0, more), (0, 0), (0, 0))),
                np.pad(self._active, (0, more)),
            )
            self._copies.owners = np.pad(self._copies.owners, (0, more))
        for slot, copy in zip(slots.tolist(), each, strict=True):
            items[slot] = copy
        if each:
            self._copies.owners[slots] = owner
            self._laid[owner] = slots, np.concatenate([matrices for _, matrices in copies])
        return np.concatenate([former, slots])

    def _style_key(self, renderer: Any) -> Hashable:
        return cast(_Copy, renderer)

    def _style(self, renderer: Any) -> tuple[float, ...]:
        index = self._groups.index_of(renderer.mesh, False)
        flags = self._flags(index, renderer.casts, renderer.simplified)
        return index, flags, *self._groups.all[index].box, 1, 1, 1, 1, 0, 0, 0, 1, -1, -1, 0, 0


class RepeatPass(GeneratedMeshPass):
    family, instances_type = SplineRepeat, RepeatInstances
