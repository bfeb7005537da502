"""The frames of Sprites that have an AnimatedTile. Sprites that show the same tile change frame together."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from greenroom.core.errors import GreenroomError
from greenroom.features.tilemap.animations import Schedule
from greenroom.features.tilemap.tileset import Picture
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import of_family
from greenroom.scene.tables import Slots
from greenroom.simulation.loop import Simulation

from ..animated_tile import AnimatedTile
from ..sprite import Sprite


@dataclass
class _Group:
    schedule: Schedule
    pictures: dict[int, Picture]
    sprites: set[int] = field(default_factory=set)
    shown: int = 0


class TileSprites:
    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._tiles, self._sprites = simulation.graph.watch(AnimatedTile), simulation.graph.watch(Sprite)
        self._groups: dict[Hashable, _Group] = {}
        self._sprite_of: dict[int, int] = {}
        """By the slot of an AnimatedTile."""
        self._group_of: dict[int, Hashable] = {}
        """By the slot of a Sprite."""

    def sync(self) -> set[int]:
        """Take in edits, and return the slots of the Sprites that may have gained or lost an animation."""
        changed = set()
        for slot in self._tiles.changed():
            if slot in self._sprite_of:
                changed.add(self._sprite_of.pop(slot))
            if (tile := self._tiles.table.items[slot]) is not None and (sprite := of_family(tile.object, Sprite)):
                changed.add(state_of(sprite).slot)
        edited = self._sprites.changed()
        for slot in changed.union(edited if len(self._tiles.table) or self._groups else ()):
            self._regroup(slot)
        return changed

    def _regroup(self, slot: int) -> None:
        if (key := self._group_of.pop(slot, None)) is not None:
            self._groups[key].sprites.remove(slot)
            if not self._groups[key].sprites:
                del self._groups[key]
        sprite, assets = self._sprites.table.items[slot], self._simulation.assets
        if sprite is None or (tile := of_family(sprite.object, AnimatedTile)) is None or not tile.enabled:
            return
        self._sprite_of[state_of(tile).slot], path = slot, state_of(tile).stored("tileset")
        # `problems` reports an animation that cannot be read. The Sprite keeps its own picture.
        with suppress(GreenroomError):
            if (key := (path, tile.tile, assets.versions(path))) not in self._groups:
                frames, pictures = state_of(tile).animation(assets)
                self._groups[key] = _Group(Schedule({tile.tile: frames}), pictures)
            self._groups[key].sprites.add(slot)
            self._group_of[slot] = key

    def due(self, repainted: bool) -> Iterator[tuple[Slots, Picture]]:
        """The Sprites whose frame has changed, or all of them if some were `repainted`, with the picture to show."""
        for group in self._groups.values():
            former, group.shown = group.shown, int(group.schedule.at(self._simulation.time)[0])
            if repainted or former != group.shown:
                yield np.fromiter(group.sprites, np.intp), group.pictures[group.shown]
