"""Per-instance data of a scene's MeshRenderers, in packed arrays indexed by slot and updated incrementally."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.assets.color import to_linear
from greenroom.components.mesh_renderer import MeshRenderer
from greenroom.scene.columns import Floats, Rows
from greenroom.scene.component_state import state_of
from greenroom.scene.graph import Graph

from ..graphics import Graphics, Resources
from ..textures import TableTexture
from .groups import Groups
from .instance_kernels import place
from .poses import Poses, morph_margin
from .submeshes import UNITS, Widening

NO_STYLE = (-1, 0, *(0.0,) * 18)
"""The style of an undrawn slot. A style is: group, flags, local box, `_styles` up to the id, and the sizes."""
CASTS, SIMPLIFIED = 1, 2
_COLOR, _EMISSION, _STRENGTH = slice(8, 11), slice(12, 15), slice(15, 16)


def flags_of(styles: NDArray[np.floating]) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which rows of styles cast shadows, and which may be drawn at a level of detail."""
    flags = styles[:, 1].astype(np.uint8)
    return flags & CASTS != 0, flags & SIMPLIFIED != 0


class Instances:
    def __init__(
        self, graphics: Graphics, resources: Resources, graph: Graph, groups: Groups, family: type[Any]
    ) -> None:
        self._graph, self._groups = graph, groups
        self.shading = groups.shading
        self._watcher = graph.watch(family)
        self.table = self._watcher.table
        self._placements = resources.own(TableTexture(graphics.ctx, 4))
        self._styles = resources.own(TableTexture(graphics.ctx, 4))
        """One record per slot: colour; emission; metalness, roughness and object id; joint and weight offsets;
        point size and line width, which are negative if in metres."""
        self._poses = Poses(graphics, resources, graph)
        self.every_slot = resources.own(graphics.ctx.buffer(reserve=4))
        self._group = np.zeros(0, np.int32)
        self._local_boxes = np.zeros((0, 6), np.float32)
        self.casts = np.zeros(0, np.bool_)
        self.simplified = np.zeros(0, np.bool_)
        """Which slots may be drawn at a level of detail."""
        self.batches = np.zeros(0, np.int32)
        """The batch of each slot: group * 2, plus 1 if mirrored, or -1 if it is not drawn."""
        self.boxes = np.zeros((6, 0))
        """The world-space bounding box of each slot: centre and half size."""
        self.version = 0
        """Increases when `boxes` changes."""
        self.stamps = np.zeros(0, np.int64)
        """The `version` at which each slot last moved or was edited."""
        self.style_version = 0
        """Increases when a slot is given a style."""
        self.grouping_version = 0
        """Increases when `batches` or `casts` changes."""

    def sync(self) -> None:
        changed, slots = self._watcher.changed(), self._watcher.moved(for_drawing=True)
        if changed:
            edited = np.array(changed, np.intp)
            self._reserve(len(self.table.items))
            self._restyle(edited)
            self.stamps[edited] = self.version + 1
            if len(slots) < len(self.table.items):
                slots = np.union1d(slots, edited) if len(slots) else edited
        if len(slots):
            columns = self._graph.transforms.columns
            self._place(slots, self.table.rows, columns.world, columns.active_in_hierarchy)
        self.version += self._poses.sync(self.table.rows, self._styles, self.boxes)

    def _place(self, slots: NDArray[np.intp], rows: Rows, world: Floats, active: NDArray[np.uint8]) -> None:
        placements = self._placements.words.reshape(-1)
        self.grouping_version += place(
            len(slots),
            slots,
            rows,
            world.reshape(-1),
            active,
            self._group,
            self._local_boxes.reshape(-1),
            placements.view(np.float32),
            placements.view(np.int32),
            self.boxes,
            self.batches,
            self.stamps,
            self.version + 1,
        )
        self._placements.upload(slots)
        self.version += 1

    @property
    def skinned(self) -> NDArray[np.intp]:
        """The slots that follow joints, whose moves leave no stamp."""
        return self._poses.skinned

    @property
    def placements(self) -> NDArray[np.float32]:
        """Sixteen numbers a slot, of which the first twelve are the rows of its matrix."""
        return self._placements.words.reshape(-1).view(np.float32)

    @property
    def finishes(self) -> NDArray[np.float32]:
        """(slots, 2): the metalness and roughness that take the place of the materials', or -1."""
        return self._styles.floats[: len(self.table.items), 8:10]

    def bind(self) -> None:
        self._placements.use(UNITS["u_placements"])
        self._styles.use(UNITS["u_looks"])
        self._poses.table.use(UNITS["u_poses"])

    def ids_of(self, slots: NDArray[np.intp]) -> NDArray[np.int64]:
        return np.asarray(self._styles.words.view(np.int64)[slots, 5])

    def _reserve(self, count: int) -> None:
        if count <= len(self.batches):
            return
        more = max(count - len(self.batches), len(self.batches) // 2, 16)
        self._group = np.pad(self._group, (0, more), constant_values=-1)
        self.batches = np.pad(self.batches, (0, more), constant_values=-1)
        self.casts, self.stamps = np.pad(self.casts, (0, more)), np.pad(self.stamps, (0, more))
        self.simplified = np.pad(self.simplified, (0, more))
        self._local_boxes = np.pad(self._local_boxes, ((0, more), (0, 0)))
        self.boxes = np.pad(self.boxes, ((0, 0), (0, more)))
        self._placements.reserve(len(self.batches))
        self._styles.reserve(len(self.batches))
        self.every_slot.orphan(len(self.batches) * 4)
        self.every_slot.write(np.arange(len(self.batches), dtype=np.int32))

    def _restyle(self, slots: NDArray[np.intp]) -> None:
        """Recompute the styles of these slots, once for each distinct set of field values."""
        items, poses, groups = self.table.items, self._poses, self._groups.all
        styles: list[tuple[float, ...]] = [NO_STYLE]
        known: dict[Any, int] = {}
        chosen = []
        for slot in slots.tolist():
            renderer, index = items[slot], 0
            if renderer is not None:
                index = known.setdefault(self._style_key(renderer), len(styles))
                if index == len(styles):
                    styles.append(self._style(renderer))
            chosen.append(index)
            group = groups[int(styles[index][0])] if styles[index][0] >= 0 else None
            if renderer is not None and group is not None and (group.joint_count or group.target_count):
                poses.set(slot, renderer, group)
            elif slot in poses.posed:
                poses.discard(slot)
        distinct = np.array(styles, np.float32)
        distinct[:, _COLOR] = to_linear(distinct[:, _COLOR])
        distinct[:, _EMISSION] = to_linear(distinct[:, _EMISSION]) * distinct[:, _STRENGTH]
        rows = distinct[chosen]
        casts, self.simplified[slots] = flags_of(rows)
        self.grouping_version += bool((self.casts[slots] != casts).any())
        self._groups.count_users(self._group[slots], rows[:, 0].astype(np.int32))
        self._group[slots], self.casts[slots], self._local_boxes[slots] = rows[:, 0], casts, rows[:, 2:8]
        self._styles.floats[slots, :10], self._styles.floats[slots, 14:] = rows[:, 8:18], rows[:, 18:]
        self._styles.words.view(np.int64)[slots, 5] = self._graph.transforms.columns.ids[self.table.rows[slots]]
        self._styles.upload(slots)
        self.style_version += 1

    def _flags(self, group: int, casts: bool, simplified: bool) -> int:
        if simplified:
            self._groups.want_levels(group)
        return casts * CASTS + simplified * SIMPLIFIED

    def _style_key(self, renderer: MeshRenderer) -> Hashable:
        return tuple(state_of(renderer).values.items())

    def _style(self, renderer: MeshRenderer) -> tuple[float, ...]:
        if not renderer.enabled or not renderer.mesh:
            return NO_STYLE
        color, metallic, roughness = renderer.color, renderer.metallic, renderer.roughness
        stored, sizes = state_of(renderer).stored, (min(renderer.point_size, 1e9), min(renderer.line_width, 1e9))
        widening = Widening(sizes[0] > 0, sizes[1] > 0, renderer.size_unit == "metres")
        index = self._groups.index(stored("mesh"), stored("material"), stored("texture"), color[3] < 1, widening)
        group, strength = self._groups.all[index], min(renderer.emissive_strength, 1e30)
        box = group.box
        if group.target_count:
            box = (*box[:3], *(box[3:] + morph_margin(renderer, group)))
        if widening.in_metres:
            box, sizes = (*box[:3], *(half + max(sizes) / 2 for half in box[3:])), (-sizes[0], -sizes[1])
        return (
            *(
                index if group.submeshes else -1,
                self._flags(index, renderer.cast_shadows, renderer.levels_of_detail),
                *box,
            ),
            *(*color, *renderer.emissive, strength),
            *(-1 if metallic is None else metallic, -1 if roughness is None else roughness, *sizes),
        )
