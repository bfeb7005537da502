"""The Animator2D system. The current frame is stored here and never in the Sprite's fields, so it is not saved."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

import numpy as np

from greenroom.core.arrays import groups, with_room
from greenroom.core.constant import fresh_number
from greenroom.core.errors import GreenroomError
from greenroom.features.animation.playback import Cue
from greenroom.features.animation.player import Player
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import of_family
from greenroom.scene.tables import Slots

from .animator2d import Animator2D
from .sheet import Cell
from .sprite import Sprite
from .sprite_frames import SpriteFrames

if TYPE_CHECKING:
    from greenroom.simulation.loop import Simulation


class Animators2D(Player[Animator2D]):
    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation, Animator2D)
        self._sprites = self.graph.watch(Sprite)
        self._shared_frame_sets: WeakValueDictionary[Any, SpriteFrames] = WeakValueDictionary()
        self._last_frame_set: SpriteFrames | None = None
        self._frame_sets: dict[int, SpriteFrames] = {}
        """Keyed by animator slot. Animators without a sheet are absent."""
        self._frame_set_ids = np.zeros(0, np.intp)
        self._sprite_slots = np.zeros(0, np.intp)
        self._animator_of: dict[int, int] = {}
        """Maps a Sprite's slot to its animator's slot."""
        self._frames = np.zeros(0, np.intp)
        self._cells: Floats = np.zeros((0, len(Cell._fields)))
        self._version = fresh_number()

    def after_restore(self) -> None:
        self._version = fresh_number()
        for slot, sprite_frames in self._frame_sets.items():
            self._frame_set_ids[slot] = id(sprite_frames)

    def sprite_frames(self, animator: Animator2D) -> SpriteFrames:
        sprite, assets = state_of(animator).sprite, self.simulation.assets
        image = state_of(sprite).stored("image") if sprite else ""
        source = sprite and (image or sprite.pixels_per_unit, sprite.region)
        key = (
            assets.versions(image),
            source,
            animator.columns,
            animator.rows,
            animator.spacing,
            animator.fps,
        )
        lines = state_of(animator).stored("custom_clips")
        if (sprite_frames := self._shared_frame_sets.get((key, lines))) is None:
            # The cache is weak. Keep the latest alive, or each query on an animator not yet synced would rebuild it.
            sprite_frames = self._last_frame_set = self._shared_frame_sets[key, lines] = state_of(
                animator
            ).sprite_frames(assets)
        return sprite_frames

    def durations(self, animator: Animator2D) -> dict[str, float]:
        return self.sprite_frames(animator).durations

    def frame(self, animator: Animator2D) -> int:
        self._catch_up()
        slot = self._slot_of(animator)
        return int(self._frames[slot])

    def cell(self, animator: Animator2D) -> Floats | None:
        """The Cell that an animator shows, or None if it has no sheet."""
        self._catch_up()
        slot = self._slot_of(animator)
        return self._cells[slot] if slot in self._frame_sets else None

    def version(self) -> int:
        """A number that changes whenever the result of `shown` may have changed."""
        self._catch_up()
        return self._version

    def shown(self) -> tuple[Slots, Floats]:
        """The slots of the Sprites that have an animator, and the Cell that each shows."""
        self._catch_up()
        slots = np.flatnonzero(self._frame_set_ids)
        return self._sprite_slots[slots], self._cells[slots]

    def _sync(self) -> None:
        table = self._watcher.table
        for sprite_slot in self._sprites.changed():
            if (slot := self._animator_of.get(sprite_slot)) is not None:
                table.note_changed(slot)
            sprite = self._sprites.table.items[sprite_slot]
            if sprite is not None and (animator := of_family(sprite.object, Animator2D)):
                table.note_changed(state_of(animator).slot)
        super()._sync()

    def _refresh(self, slot: int, animator: Animator2D | None) -> None:
        for name in ("_frame_set_ids", "_sprite_slots", "_frames", "_cells"):
            setattr(self, name, with_room(getattr(self, name), slot + 1))
        former = self._frame_sets.pop(slot, None)
        if self._animator_of.get(int(self._sprite_slots[slot])) == slot:
            del self._animator_of[int(self._sprite_slots[slot])]
        self._frame_set_ids[slot] = 0
        self._version = fresh_number()
        if animator is None or (sprite := state_of(animator).sprite) is None:
            return
        self._sprite_slots[slot], self._animator_of[state_of(sprite).slot] = state_of(sprite).slot, slot
        with suppress(GreenroomError):
            sprite_frames = self._frame_sets[slot] = self.sprite_frames(animator)
            self._frame_set_ids[slot] = id(sprite_frames)
            if sprite_frames is not former or not self._posed[slot]:
                self._show_rest(slot)

    def _follow_edits(self, slot: int) -> None:
        former = self._frame_sets.get(slot)
        super()._follow_edits(slot)
        if self._frame_sets.get(slot) is not former and self.heads.clip[slot] >= 0:
            self._show(np.array([slot], np.intp))

    def _loops(self, animator: Animator2D, clip: str) -> bool:
        own = self.sprite_frames(animator).clips[clip].loop
        return animator.loop if own is None else own

    def _cue_time(self, animator: Animator2D, cue: Cue, backwards: bool) -> float | None:
        if cue.frame is None:
            return cue.time
        sprite_frames = self._frame_sets.get(state_of(animator).slot)
        edges = sprite_frames.edges.get(cue.clip or "", ()) if sprite_frames else ()
        return edges[cue.frame + backwards] if cue.frame + 1 < len(edges) else None

    def _show(self, slots: Slots) -> None:
        heads = self.heads
        for together in groups(slots, self._frame_set_ids[slots]):
            self._put(together, heads.clip[together], heads.time[together], heads.rate[together] < 0)

    def _show_sample(self, slot: int, clip: int, time: float) -> None:
        self._put(np.array([slot]), np.array([clip]), np.array([time]), np.zeros(1, np.bool_))

    def _put(self, slots: Slots, clips: Any, times: Floats, backwards: Any) -> None:
        sprite_frames = self._frame_sets[int(slots[0])]
        places = sprite_frames.places(clips, times, backwards)
        self._frames[slots], self._cells[slots] = places - sprite_frames.first[clips], sprite_frames.cells[places]
        self._version = fresh_number()

    def _show_rest(self, slot: int) -> None:
        """Show the rest frame: the start of `autoplay`, else the Sprite's own frame, else the first clip's start."""
        animator, sprite_frames = self._animator_states[slot].animator, self._frame_sets.get(slot)
        if sprite_frames is None or (sprite := state_of(animator).sprite) is None:
            return
        clip = sprite_frames.clips.get(animator.autoplay) or next(iter(sprite_frames.clips.values()))
        self._frames[slot], self._cells[slot] = 0, sprite_frames.sheet.cells[clip.frames[0]]
        if sprite.frame and animator.autoplay not in sprite_frames.clips:
            with suppress(GreenroomError):
                self._cells[slot] = state_of(sprite).cell(sprite_frames.sheet)
        self._version = fresh_number()
