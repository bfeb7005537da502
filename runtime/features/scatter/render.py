"""Draws Scatters with the mesh pass. Each mesh of each copy has a slot, and slots are filled and culled by the cell."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from greenroom.assets.color import to_linear
from greenroom.components.mesh_renderer import MeshRenderer
from greenroom.features.landscape.landscape import Landscape
from greenroom.render.graphics import Graphics, Resources
from greenroom.render.meshes.calls import DrawList
from greenroom.render.meshes.culling import Culling
from greenroom.render.meshes.groups import Groups
from greenroom.render.meshes.instances import SIMPLIFIED, Instances, flags_of
from greenroom.render.meshes.mesh_pass import MeshPass
from greenroom.render.render_context import CELL, FURTHEST_CELL, RenderContext
from greenroom.scene.chunked import Key
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.graph import Graph
from greenroom.scene.tables import Slots
from greenroom.spatial.bounds import around, transformed

from .items import Part
from .placement import Placement
from .scatter import Scatter

_NO_SLOTS: Slots = np.zeros(0, np.intp)
_KEPT_LISTS = 8
"""Enough for the picture and the sun's cascades."""
_IN_A_BLOCK = 512
"""Slots are uploaded in blocks of this many, which is a row of the table."""


@dataclass(eq=False)
class _Drawn:
    """What the tables hold of one Scatter."""

    placement: Placement
    world: Floats
    identity: int
    version: int = 0
    styles: list[list[tuple[float, ...]]] = field(default_factory=list)
    slots: dict[Key, Slots] = field(default_factory=dict)
    boxes: Floats = field(default_factory=lambda: np.zeros((0, 2, 3)))
    """The world box of each of the placement's cells. NaN if it is empty."""

    @property
    def groups(self) -> set[int]:
        return {int(style[0]) for item in self.styles for style in item}


class ScatterInstances(Instances):
    def __init__(self, graphics: Graphics, resources: Resources, graph: Graph, groups: Groups, family: Any) -> None:
        super().__init__(graphics, resources, graph, groups, family)
        self._assets, self._grounds = graph.host.simulation.assets, graph.watch(Landscape)
        self._file_version = self._assets.file_version
        self._spare: list[Slots] = []
        self._used = 0
        self.drawn: dict[int, _Drawn] = {}
        """By the Scatter's slot in its table."""

    def sync(self) -> None:
        changed = {*self._watcher.changed(), *self._watcher.moved().tolist()}
        if len(self._grounds.changed()) + len(self._grounds.moved()) or self._file_version != self._assets.file_version:
            changed.update(self.drawn)
        is_reloaded, self._file_version = self._file_version != self._assets.file_version, self._assets.file_version
        for slot in sorted(changed):
            self._follow(slot, self.table.items[slot], is_reloaded)
        self.version += bool(changed)
        self.grouping_version += bool(changed)

    def _follow(self, slot: int, scatter: Scatter | None, is_reloaded: bool) -> None:
        drawn = self.drawn.pop(slot, None)
        placement = state_of(scatter).placement if scatter is not None and scatter.enabled else None
        if drawn and drawn.placement is not placement:
            self._free(drawn, list(drawn.slots))
            drawn = None
        if scatter is None or placement is None:
            return
        world = state_of(scatter).world
        drawn = self.drawn[slot] = drawn or _Drawn(placement, world, scatter.object.id)
        styles = [[self._part_style(part, scatter.levels_of_detail) for part in item.parts] for item in placement.items]
        # A reload may give a new group the number of an old one, so equal styles prove nothing then.
        if is_reloaded or styles != drawn.styles or (world != drawn.world).any() or drawn.identity != scatter.object.id:
            drawn.version, drawn.styles, drawn.world, drawn.identity = 0, styles, world, scatter.object.id
        count = len(placement.keys)
        rows = np.flatnonzero(placement.stamps[:count] > drawn.version)
        drawn.version, drawn.boxes = placement.version, np.resize(drawn.boxes, (count, 2, 3))
        with np.errstate(all="ignore"):
            drawn.boxes[rows] = transformed(placement.boxes[rows], np.broadcast_to(world[:3], (len(rows), 3, 4)))
            for keys in placement.batches(placement.keys[row] for row in rows.tolist()):
                self._free(drawn, keys)
                self._fill(drawn, keys)

    def _part_style(self, part: Part, simplified: bool) -> tuple[float, ...]:
        if isinstance(component := part.component, MeshRenderer):
            index, flags, *rest = self._style(component)
            return index, flags if simplified else int(flags) & ~SIMPLIFIED, *rest
        group = self._groups.index_of(part.mesh, (color := state_of(component).tint())[3] < 1)
        flags = self._flags(group, component.cast_shadows, simplified)
        return group, flags, *self._groups.all[group].box, *color, 0, 0, 0, 1, -1, -1, 0, 0

    def _free(self, drawn: _Drawn, keys: list[Key]) -> None:
        if len(slots := np.concatenate([drawn.slots.pop(key, _NO_SLOTS) for key in keys] or [_NO_SLOTS])):
            self._groups.count_users(self._group[slots], self._group[:0])
            self._spare.append(slots)

    def _take(self, count: int) -> Slots:
        taken = []
        while count and self._spare:
            some = self._spare.pop()
            taken.append(some[:count])
            self._spare += [some[count:]] if len(some) > count else []
            count -= len(taken[-1])
        self._used += count
        self._reserve(self._used)
        return np.concatenate([*taken, np.arange(self._used - count, self._used)])

    def _fill(self, drawn: _Drawn, keys: list[Key]) -> None:
        placement, placed = drawn.placement, drawn.placement.place(keys)
        counts = np.array([*map(len, drawn.styles), 0])
        each = counts[placed.kinds]
        if not len(copies := np.arange(len(each)).repeat(each)):
            return
        parts = (
            (counts.cumsum() - counts)[placed.kinds[copies]] + np.arange(len(copies)) - (each.cumsum() - each)[copies]
        )
        styles = np.array([style for item in drawn.styles for style in item])
        styles[:, 8:11], styles[:, 12:15] = to_linear(styles[:, 8:11]), to_linear(styles[:, 12:15]) * styles[:, 15:16]
        inner = np.array([part.matrix for item in placement.items for part in item.parts])
        matrices = drawn.world[:3, :3] @ placed.matrices[copies] @ inner[parts]
        matrices[:, :, 3] += drawn.world[:3, 3]
        mirrored = (np.linalg.det(inner) * np.linalg.det(drawn.world) < 0)[parts]
        slots, styles = self._take(len(copies)), styles[parts]
        styles[:, 8:11] *= to_linear(np.arange(256) / 255)[placed.records["tint"][copies]]
        groups = styles[:, 0].astype(np.int32)
        self._groups.count_users(groups[:0], groups)
        self._group[slots], (self.casts[slots], self.simplified[slots]) = groups, flags_of(styles)
        self.stamps[slots] = self.version + 1
        self.batches[slots] = np.where(groups < 0, -1, groups * 2 + mirrored)
        self.boxes[:3, slots] = (np.einsum("nij,nj->ni", matrices[:, :, :3], styles[:, 2:5]) + matrices[:, :, 3]).T
        self._write(slots, matrices, styles, drawn.identity)
        cells = placed.keys[copies]
        starts = np.flatnonzero(np.append(True, np.diff(cells, axis=0).any(axis=1)))
        drawn.slots |= zip(map(tuple, cells[starts].tolist()), np.split(slots, starts[1:]), strict=True)

    def _write(self, slots: Slots, matrices: Floats, styles: Floats, identity: int) -> None:
        """Fill the tables as `Instances` does."""
        whole = np.floor(matrices[:, :, 3] / CELL + 0.5).clip(-FURTHEST_CELL, FURTHEST_CELL)
        matrices[:, :, 3] -= whole * CELL
        placements, looks = self._placements, self._styles
        placements.floats[slots, :12], placements.words.view(np.int32)[slots, 12:15] = matrices.reshape(-1, 12), whole
        looks.floats[slots, :10], looks.floats[slots, 14:] = styles[:, 8:18], styles[:, 18:]
        # No joints, and morph weights from the pose table, which stays zero.
        looks.words.view(np.int64)[slots, 5], looks.words.view(np.int32)[slots, 12:14] = identity, (-1, 0)
        blocks = np.unique(slots // _IN_A_BLOCK)
        for run in np.split(blocks, np.flatnonzero(np.diff(blocks) > 1) + 1):
            for table in (placements, looks):
                table.upload_range(int(run[0]) * _IN_A_BLOCK, (int(run[-1]) + 1) * _IN_A_BLOCK)


class _Cells(NamedTuple):
    scatters: Slots
    rows: NDArray[np.intp]
    """In the Scatter's placement."""
    boxes: Floats
    """(N, 6): the centre and the half size, in the world."""
    distances: Floats
    casts: NDArray[np.bool_]


class CellCulling(Culling):
    """Caches draw lists by the cells that they hold, so a camera that moves a little keeps its list."""

    _cells: _Cells

    def __init__(self, graphics: Graphics, resources: Resources, instances: ScatterInstances) -> None:
        super().__init__(graphics, resources, instances)
        self._scatters = instances
        self._lists = [DrawList(graphics, resources, instances.every_slot) for _ in range(_KEPT_LISTS)]

    def _gather(self) -> None:
        """Put the cells of all Scatters in one array, since a prefab with a Scatter may have many instances."""
        if self._bounds_version == self._scatters.version:
            return
        self._bounds_version, drawn = self._scatters.version, self._scatters.drawn
        scatters: list[Any] = [self._scatters.table.items[slot] for slot in drawn]
        counts = np.array([len(each.boxes) for each in drawn.values()], np.intp)
        boxes = np.concatenate([np.zeros((0, 2, 3)), *(each.boxes for each in drawn.values())])
        is_active = np.array([each.object.active_in_hierarchy for each in scatters], np.bool_).repeat(counts)
        kept = np.flatnonzero(np.isfinite(boxes).all(axis=(1, 2)) & is_active)
        boxes, owners = boxes[kept], np.arange(len(counts)).repeat(counts)[kept]
        self._cells = _Cells(
            np.array(list(drawn), np.intp)[owners],
            kept - (counts.cumsum() - counts)[owners],
            np.hstack([boxes[:, 0] + boxes[:, 1], boxes[:, 1] - boxes[:, 0]]) / 2,
            np.array([np.inf if each.draw_distance is None else each.draw_distance for each in scatters])[owners],
            np.array([each.cast_shadows for each in scatters], np.bool_)[owners],
        )
        self._bounds = around(boxes).clip(-1e15, 1e15) if len(boxes) else None

    def bounds(self) -> Floats | None:
        self._gather()
        return self._bounds

    def filters(self, context: RenderContext, planes: Floats) -> Hashable:
        return self._scatters.version, self._seen(context, planes, casters=True).tobytes()

    def few_casters_within(self, context: RenderContext, planes: Floats, slots: Slots) -> None:
        """Copies are culled by the cell."""

    def spheres(self, slots: Slots) -> None:
        """Copies have no boxes of their own."""

    def _seen(self, context: RenderContext, planes: Floats, casters: bool) -> NDArray[np.bool_]:
        self._gather()
        planes = self._scatters.shading.widened(context, planes, None if casters else self._bounds)
        cells, instances, normals = self._cells, self._scatters, planes[:, :3]
        seen = (np.hstack([normals, np.abs(normals)]) @ cells.boxes.T >= -planes[:, 3:]).all(axis=0)
        if unbounded := set(instances.shading.unbounded):
            seen |= np.isin(cells.scatters, [slot for slot, each in instances.drawn.items() if each.groups & unbounded])
        gaps = (np.abs(cells.boxes[:, :3] - context.origin) - cells.boxes[:, 3:]).clip(0)
        seen &= np.linalg.norm(gaps, axis=1) <= cells.distances
        seen &= context.shown(instances.table.rows)[cells.scatters] & (cells.casts | (not casters))
        return np.asarray(seen)

    def within(self, context: RenderContext, planes: Floats, casters: bool) -> DrawList:
        seen, cells, instances = self._seen(context, planes, casters), self._cells, self._scatters
        key = instances.version, casters, seen.tobytes()
        found = next((each for each in self._lists if each.made_for == key), self._lists[0])
        self._lists.append(self._lists.pop(self._lists.index(found)))
        if found.made_for != key:
            pairs = zip(map(instances.drawn.__getitem__, cells.scatters[seen].tolist()), cells.rows[seen], strict=True)
            parts = [drawn.slots.get(drawn.placement.keys[row], _NO_SLOTS) for drawn, row in pairs]
            slots = np.concatenate([_NO_SLOTS, *parts])
            slots = slots[(instances.batches[slots] >= 0) & (instances.casts[slots] | (not casters))]
            batches = instances.batches[slots]
            order = np.argsort(batches.astype(np.min_scalar_type(batches.max(initial=0))), kind="stable")
            found.fill(slots[order], batches[order])
            found.made_for = key
        return found


class ScatterPass(MeshPass):
    family, instances_type = Scatter, ScatterInstances

    def setup(self) -> None:
        super().setup()
        assert isinstance(self._instances, ScatterInstances)
        self._culling = CellCulling(self.graphics, self.resources, self._instances)

    def glossy(self, context: RenderContext) -> None:
        """There are too many copies to draw them twice."""
