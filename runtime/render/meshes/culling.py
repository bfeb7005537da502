"""Frustum culling: the instances that a view or a light sees, grouped into batches for instanced drawing."""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np
from numpy.typing import NDArray

from greenroom.core.arrays import pieces_of
from greenroom.scene.columns import Floats
from greenroom.scene.tables import Slots

from ..graphics import Graphics, Resources
from ..render_context import RenderContext
from .calls import DrawList
from .instance_kernels import surround
from .instances import Instances

_MOST_SORTED = 4096
"""Sorting more instances by depth would cost the processor more than it saves the GPU."""
_FEW = 4
"""Up to one slot in this many, testing the slots by themselves is quicker than testing all."""


class Culling:
    """Caches culled draw lists. A list is rebuilt when the scene or view changes, unless everything is in view."""

    def __init__(self, graphics: Graphics, resources: Resources, instances: Instances) -> None:
        self._instances = instances
        self._whole = [DrawList(graphics, resources, instances.every_slot) for _casters in range(2)]
        self._partial = [DrawList(graphics, resources, instances.every_slot) for _casters in range(2)]
        self._hidden: NDArray[np.int64] | None = None
        self._hidings = 0
        self._bounds: Floats | None = None
        self._bounds_version = -1

    def bounds(self) -> Floats | None:
        instances = self._instances
        if self._bounds_version != instances.version:
            self._bounds_version, count = instances.version, len(instances.table.items)
            corners = np.empty((2, 3))
            surround(count // 4, instances.boxes, instances.batches[:count], corners)
            self._bounds = corners.clip(-1e15, 1e15) if (corners[0] <= corners[1]).all() else None
        return self._bounds

    def within(self, context: RenderContext, planes: Floats, casters: bool) -> DrawList:
        instances, whole, bounds = self._instances, self._everything(context, casters), self.bounds()
        planes = instances.shading.widened(context, planes, None if casters else bounds)
        normals, offsets = planes[:, :3], planes[:, 3:]
        if bounds is None or (np.minimum(normals * bounds[0], normals * bounds[1]).sum(axis=1) >= -offsets.T).all():
            return whole
        unbounded = instances.shading.unbounded
        partial, key = self._partial[casters], (whole.made_for, instances.version, planes.tobytes(), unbounded)
        if partial.made_for != key:
            former, partial.made_for, count = partial.made_for, key, len(instances.table.items)
            inside = np.empty(count, np.bool_)
            for piece in pieces_of(count):
                inside[piece] = _inside(planes, instances.boxes[:, piece])
            if unbounded:
                inside |= np.isin(instances.batches[:count] >> 1, unbounded)
            slots = whole.slots[inside[whole.slots]]
            if not casters and len(slots) <= _MOST_SORTED:
                slots = self._near_first(context, slots)
            is_grouped_alike = isinstance(former, tuple) and former[0] == whole.made_for
            if not (is_grouped_alike and np.array_equal(slots, partial.slots)):
                partial.fill(slots, instances.batches[slots])
        return partial

    def filters(self, context: RenderContext, planes: Floats) -> Hashable:
        """What decides the casters within these planes, besides the instances themselves."""
        self._note_hidden(context)
        return self._hidings, self._instances.shading.reach, self._instances.shading.unbounded

    def few_casters_within(self, context: RenderContext, planes: Floats, slots: Slots) -> Slots | None:
        """Those of these slots that `within` gives, in order of batch; None if asking `within` is quicker."""
        planes = self._instances.shading.widened(context, planes, None)
        instances = self._instances
        if len(slots) * _FEW > len(instances.table.items) or instances.shading.unbounded:
            return None
        slots = slots[_inside(planes, instances.boxes[:, slots])]
        slots = slots[instances.casts[slots] & (instances.batches[slots] >= 0)]
        if len(context.hidden):
            slots = slots[context.shown(instances.table.rows[slots])]
        return np.asarray(slots[np.argsort(instances.batches[slots], kind="stable")])

    def spheres(self, slots: Slots) -> Floats | None:
        """(4, N): the centre and radius of each slot, or None if those are not known."""
        boxes = self._instances.boxes[:, slots]
        return np.vstack([boxes[:3], np.sqrt((boxes[3:] ** 2).sum(axis=0))])

    def _near_first(self, context: RenderContext, slots: Slots) -> Slots:
        """Within each batch, so that the depth test spares the shading of what is behind."""
        instances = self._instances
        depths = np.array(context.view.forward) @ instances.boxes[:3, slots]
        return np.asarray(slots[np.lexsort((depths, instances.batches[slots]))])

    def _note_hidden(self, context: RenderContext) -> None:
        if context.hidden is not self._hidden:
            self._hidden, self._hidings = context.hidden, self._hidings + 1

    def _everything(self, context: RenderContext, casters: bool) -> DrawList:
        self._note_hidden(context)
        instances, whole = self._instances, self._whole[casters]
        # While objects are hidden, include the instance version: a slot reused by another object may change visibility.
        key = instances.grouping_version, self._hidings, len(context.hidden) and instances.version
        if whole.made_for != key:
            whole.made_for, count = key, len(instances.table.items)
            drawn = instances.batches[:count] >= 0
            if casters:
                drawn &= instances.casts[:count]
            if len(context.hidden):
                drawn &= context.shown(instances.table.rows)
            slots = np.flatnonzero(drawn)
            batches = instances.batches[slots]
            # Use the smallest integer type, because numpy radix-sorts small integers.
            order = np.argsort(batches.astype(np.min_scalar_type(batches.max(initial=0))), kind="stable")
            whole.fill(slots[order], batches[order])
        return whole


def _inside(planes: Floats, boxes: Floats) -> NDArray[np.bool_]:
    """Which boxes, each a column of centre and half size, reach inside all the planes."""
    normals = planes[:, :3]
    return np.asarray((np.hstack([normals, np.abs(normals)]) @ boxes >= -planes[:, 3:]).all(axis=0))
