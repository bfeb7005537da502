"""The levels of one mesh pass: asks for them, holds them on the GPU, and sorts draw lists by them."""

from __future__ import annotations

from collections import deque
from math import inf, sqrt
from time import monotonic

import numpy as np
from numpy.typing import NDArray

from greenroom.assets.mesh import Mesh
from greenroom.scene.columns import Floats

from ..graphics import Graphics, Resources
from ..meshes.calls import DrawList
from ..meshes.groups import Group, Groups
from ..meshes.instances import Instances
from ..render_context import RenderContext
from .choosing import ERRORS, RADIUS, SKINNED, choose
from .level import MOST_LEVELS, PIXELS, TEXELS, Level
from .store import can_have_levels, known_levels, levels_of, request_levels

LEVEL_SHIFT = 26
"""In a draw list, a batch has its level above this many bits."""
SETTLING = 1.0
"""The seconds for which a memory mesh must stay the same before its levels are made in the background."""
_FAR = 1e300
_HEAVY = 20_000
"""No levels are made in the background until a pass draws this many triangles, so a light scene loads no numba."""


class _Split:
    """A draw list in two parts: the runs without levels, and the others sorted by level."""

    def __init__(self, leveled: DrawList) -> None:
        self.leveled, self.plain = leveled, leveled
        self.table: NDArray[np.intp] | None = None
        """That of the list which it was made from. A list gets a new one whenever it is filled."""
        self.slots, self.levels = np.zeros(0, np.intp), np.zeros(0, np.uint8)
        self.chosen_for: object = None


class Chooser:
    def __init__(self, graphics: Graphics, resources: Resources, instances: Instances, groups: Groups) -> None:
        self._resources, self._instances, self._groups = resources, instances, groups
        self._splits = [_Split(DrawList(graphics, resources, instances.every_slot)) for _ in range(3)]
        """For the picture, its blended objects, and shadow maps."""
        self._rows = np.zeros((0, ERRORS + MOST_LEVELS + 1))
        self._coarser: dict[int, list[Group]] = {}
        self._unasked: dict[int, float] = {}
        """The groups that may get levels, with the time from which to ask for them."""
        self._asked: deque[tuple[int, Mesh]] = deque()
        self.version = 0
        """Increases when a group gains or loses its levels."""

    def sync(self) -> list[int]:
        """Take in the groups that are new, gone, or have another mesh. Return the batches that are no more."""
        gone, reshaped, self._groups.reshaped = [], self._groups.reshaped, set()
        for index in reshaped:
            self._unasked.pop(index, None)
            if coarser := self._coarser.pop(index, None):
                self._resources.free(coarser[0].resources)
                self._rows[index, ERRORS:] = inf
                self._note_change()
                gone += [
                    index * 2 + side | level + 1 << LEVEL_SHIFT for level in range(len(coarser)) for side in (0, 1)
                ]
            group = self._groups.all[index]
            if (
                group.wants_levels
                and can_have_levels(group.mesh)
                and all(each.can_simplify for each in group.submeshes)
            ):
                self._unasked[index] = monotonic() + SETTLING if group.in_memory else -inf
        return gone

    def prepare(self, context: RenderContext) -> None:
        """Take up the levels that are ready, or wait for all of them if the picture must."""
        groups, detail = self._groups.all, context.options.detail
        if detail == "levels" and self._unasked:
            choose.compiled()
            self._asked += [(index, groups[index].mesh) for index in self._unasked]
            self._unasked.clear()
        while self._asked and detail != "full":
            index, mesh = self._asked[0]
            if groups[index].mesh is mesh and index not in self._coarser and index not in self._unasked:
                is_waiting = detail == "levels"
                if (
                    levels := levels_of(mesh, not groups[index].in_memory) if is_waiting else known_levels(mesh)
                ) is None:
                    break
                self._take_up(index, levels)
            self._asked.popleft()
        if detail == "levels" or self.in_use(context):
            context.level_error = PIXELS

    def ask(self, context: RenderContext) -> None:
        """After drawing, start on the levels that are missing."""
        if self._unasked and context.options.detail == "ready" and context.pass_stats.triangles >= _HEAVY:
            now, groups = monotonic(), self._groups.all
            due = [index for index, time in self._unasked.items() if time <= now]
            for index in sorted(due, key=lambda index: groups[index].mesh.triangle_count):
                del self._unasked[index]
                self._asked.append((index, groups[index].mesh))
                request_levels(groups[index].mesh, not groups[index].in_memory)

    def in_use(self, context: RenderContext) -> bool:
        return bool(self._coarser) and context.options.detail != "full"

    def group_of(self, batch: int) -> Group:
        """The group that stands in for a batch's own at the batch's level."""
        return self._coarser[(batch & (1 << LEVEL_SHIFT) - 1) >> 1][(batch >> LEVEL_SHIFT) - 1]

    def lists(self, context: RenderContext, seen: DrawList, in_order: bool) -> tuple[DrawList, ...]:
        """What to draw in place of a list. `in_order` keeps the order of its instances."""
        if not self.in_use(context):
            return (seen,)
        instances, split = self._instances, self._splits[2 if context.shadow_tile else in_order]
        if split.table is not seen.table:
            self._divide(split, seen, in_order)
        if not len(slots := split.slots):
            return (seen,)
        lens = _lens(context)
        if split.chosen_for != (wanted := (instances.version, lens.tobytes())):
            tables = instances.batches, instances.simplified, instances.placements, instances.boxes, self._rows
            if choose(len(slots), slots, *tables, lens, split.levels) or split.chosen_for is None:
                # Fine levels come first, which also draws near things before those that they hide.
                order = slice(None) if in_order else np.argsort(split.levels, kind="stable")
                slots, levels = slots[order], split.levels[order].astype(np.int32)
                split.leveled.fill(slots, instances.batches[slots] | levels << LEVEL_SHIFT)
            split.chosen_for = wanted
        return split.leveled, split.plain

    def _divide(self, split: _Split, seen: DrawList, in_order: bool) -> None:
        if (missing := len(self._groups.all) - len(self._rows)) > 0:
            self._grow(missing)
        batches, firsts, counts = split.table = seen.table
        leveled = self._rows[batches >> 1, ERRORS] < inf
        leveled |= in_order and leveled.any()
        split.plain, split.chosen_for = seen.only(~leveled), None
        firsts, counts = firsts[leveled], counts[leveled]
        split.slots = seen.slots[(firsts + counts - counts.cumsum()).repeat(counts) + np.arange(counts.sum())]
        split.levels = np.zeros(len(split.slots), np.uint8)

    def _grow(self, more: int) -> None:
        self._rows = np.vstack([self._rows, np.full((more + len(self._rows) // 2, self._rows.shape[1]), inf)])

    def _take_up(self, index: int, levels: tuple[Level, ...]) -> None:
        if not levels:
            return
        group, resources = self._groups.all[index], self._resources.part()
        drawn = [number for number, each in enumerate(group.mesh.primitives) if len(each.indices)]
        # Backs that are hidden anyway would be a third of what is shaded.
        hides_backs = levels[0].is_closed and all(each.is_plain for each in group.submeshes)
        self._coarser[index] = [
            Group(
                Mesh(()),
                [
                    submesh if indices is None else submesh.coarser(indices, resources, hides_backs)
                    for submesh, number in zip(group.submeshes, drawn, strict=True)
                    if (indices := level.indices[number]) is None or len(indices)
                ],
                resources,
            )
            for level in levels
        ]
        if index >= len(self._rows):
            self._grow(index + 1 - len(self._rows))
        row = self._rows[index]
        row[RADIUS], row[SKINNED] = sqrt(sum(half * half for half in group.box[3:])), group.joint_count
        row[ERRORS : ERRORS + len(levels)] = [level.error for level in levels]
        self._note_change()

    def _note_change(self) -> None:
        self.version += 1
        for split in self._splits:
            split.table = None


def _lens(context: RenderContext) -> Floats:
    """As `choose` takes it. In a shadow map the camera plays no part."""
    if tile := context.shadow_tile:
        size, eye, forward, near = tile.texel * TEXELS, tile.origin, -tile.axes[2], tile.near
        if not tile.perspective:
            return np.array([0, 0, 0, _FAR, size, 0])
    else:
        view = context.view
        size, eye, near = 2 * view.half_extent[1] / view.size[1] * PIXELS, context.origin, view.near
        forward = np.array(view.forward)
    growth = (size * near, size) if tile or not context.view.orthographic else (size, 0)
    return np.array([*forward, -(forward @ eye) - near, *growth])
