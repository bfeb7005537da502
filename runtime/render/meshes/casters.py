"""Tells the instances that have been still for a while from the moving ones, for each shadow map."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial

import numpy as np

from greenroom.scene.tables import Slots

from ..graphics import Graphics, Resources
from ..render_context import RenderContext
from ..render_pass import Casters
from ..shadows import Tile
from .calls import DrawList
from .culling import Culling
from .groups import Groups
from .instances import Instances

SETTLING = 32
"""Every this many frames, whatever has not changed since the last time counts as still again.

They settle together because each settling draws the maps that it touches again.
"""
_FRAMES_KEPT = 8
"""A map's selection outlasts this many frames without it, since other views take their turns."""
_MOST_SPHERES = 1000
"""With more moving casters, copying a whole map is quicker than finding where they are."""
_NO_SLOTS: Slots = np.zeros(0, np.intp)


class _Selection:
    """The casters of one shadow map, each kind beside what it was selected for."""

    def __init__(self, resources: Resources) -> None:
        self.resources, self.frame = resources, 0
        self.still = _NO_SLOTS
        self.still_for: object = None
        self.key: Hashable = None
        self.moving: DrawList | None = None
        self.moving_for: object = None


class ShadowCasters:
    def __init__(self, graphics: Graphics, resources: Resources, instances: Instances, groups: Groups) -> None:
        self._graphics, self._resources, self._instances, self._groups = graphics, resources, instances, groups
        self._still = DrawList(graphics, resources, instances.every_slot)
        self._selections: dict[Hashable, _Selection] = {}
        self._frame = self._settled = self._settling = 0
        self._is_moving = np.zeros(0, np.bool_)
        self._movers = _NO_SLOTS
        self._sorted_for: object = None
        self._version = 0
        """Increases when an instance starts or stops counting as still."""

    def of(
        self,
        context: RenderContext,
        culling: Culling,
        tiles: list[Tile],
        state: Hashable,
        draw: Callable[[DrawList], None],
    ) -> list[Casters]:
        """Call it once a frame. `state` is whatever else decides the depths that `draw` writes."""
        self._advance()
        found = []
        for tile in tiles:
            # By its place, as the maps are kept, so that a map that follows the camera keeps its buffer.
            place = id(context.target), context.options.viewer, tile.viewport
            if (selection := self._selections.get(place)) is None:
                selection = self._selections[place] = _Selection(self._resources.part())
            selection.frame, filters = self._frame, culling.filters(context, tile.planes)
            if selection.still_for != (wanted := (tile.key, self._version, filters)):
                selection.still_for = wanted
                self._select_still(selection, context, culling, tile)
            if selection.moving_for != (wanted_now := (wanted, self._instances.version)):
                selection.moving_for = wanted_now
                self._select_moving(selection, context, culling, tile)
            moving, spheres = selection.moving, None
            if moving and 0 < len(moving.slots) <= _MOST_SPHERES and not self._sways(moving):
                spheres = culling.spheres(moving.slots)
            found.append(
                Casters(
                    selection.key and (selection.key, state),
                    partial(self._draw_still, selection.still, draw) if len(selection.still) else None,
                    partial(draw, moving) if moving and len(moving.slots) else None,
                    spheres,
                )
            )
        for key in [key for key, each in self._selections.items() if each.frame < self._frame - _FRAMES_KEPT]:
            self._resources.free(self._selections.pop(key).resources)
        return found

    def _sways(self, moving: DrawList) -> bool:
        """Whether a shader may take any of them out of its box."""
        return not self._groups.restless.isdisjoint((moving.table[0] >> 1).tolist())

    def _advance(self) -> None:
        instances, restless = self._instances, self._groups.restless
        if not self._frame:
            self._settling = instances.version
        if not self._frame % SETTLING:
            self._settled, self._settling = self._settling, instances.version
        self._frame += 1
        if self._sorted_for != (wanted := (instances.version, self._settled, frozenset(restless))):
            self._sorted_for = wanted
            is_moving = instances.stamps > self._settled
            is_moving[instances.skinned] = True
            if restless:
                is_moving |= np.isin(instances.batches >> 1, list(restless))
            if not np.array_equal(is_moving, self._is_moving):
                self._is_moving, self._movers = is_moving, np.flatnonzero(is_moving)
                self._version += 1

    def _select_still(self, selection: _Selection, context: RenderContext, culling: Culling, tile: Tile) -> None:
        slots = culling.within(context, tile.planes, casters=True).slots
        still = selection.still = slots[~self._is_moving[slots]]
        # Stamps only grow, so a change to any of these raises the greatest.
        selection.key = (hash(still.tobytes()), int(self._instances.stamps[still].max())) if len(still) else None

    def _select_moving(self, selection: _Selection, context: RenderContext, culling: Culling, tile: Tile) -> None:
        slots = culling.few_casters_within(context, tile.planes, self._movers) if len(self._movers) else _NO_SLOTS
        if slots is None:
            slots = culling.within(context, tile.planes, casters=True).slots
            slots = slots[self._is_moving[slots]] if len(selection.still) else slots
        if selection.moving is None:
            if not len(slots):
                return
            selection.moving = DrawList(self._graphics, selection.resources, self._instances.every_slot)
        moving, grouping = selection.moving, self._instances.grouping_version
        if moving.made_for != grouping or not (slots is moving.slots or np.array_equal(slots, moving.slots)):
            moving.made_for = grouping
            moving.fill(slots, self._instances.batches[slots])

    def _draw_still(self, slots: Slots, draw: Callable[[DrawList], None]) -> None:
        self._still.fill(slots, self._instances.batches[slots])
        draw(self._still)
