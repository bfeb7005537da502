"""The system that plays Animator3Ds."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from greenroom.core.arrays import groups, with_room
from greenroom.core.errors import GreenroomError
from greenroom.scene.component_state import state_of
from greenroom.scene.tables import Slots

from .animator3d import Animator3D
from .batch import AnimationBatch
from .keys import Keys
from .layers import Layers
from .player import Player

if TYPE_CHECKING:
    from greenroom.simulation.loop import Simulation


class Membership(NamedTuple):
    targets: tuple[Any, ...]
    batch: AnimationBatch
    member: int


class Animators3D(Player[Animator3D]):
    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation, Animator3D)
        self._layers = Layers()
        self._batches: dict[str, AnimationBatch] = {}
        self._memberships: dict[int, Membership] = {}
        """By slot. An animator joins a batch when it first poses, so that an idle model costs nothing."""
        self._places = np.zeros((0, 2), np.intp)
        """By slot: the `id()` of the animation batch and the member index in it, or zeros."""

    def after_restore(self) -> None:
        for slot, membership in self._memberships.items():
            self._places[slot, 0] = id(membership.batch)

    def _batch(self, model: str) -> AnimationBatch:
        clips = self.simulation.assets.clips(model) if model else ()
        batch = self._batches.get(model)
        if batch is not None and batch.keys.source is None:
            batch.keys.source = clips
        if batch is None or batch.keys.source != clips:
            batch = self._batches[model] = AnimationBatch(self.graph, Keys(clips))
        return batch

    def durations(self, animator: Animator3D) -> dict[str, float]:
        return self._batch(animator.model).keys.durations

    def _membership(self, slot: int) -> Membership:
        if slot not in self._memberships:
            animator = self._animator_states[slot].animator
            batch, targets = self._batch(animator.model), state_of(animator).stored("targets")
            self._memberships[slot] = Membership(targets, batch, member := batch.join(targets))
            self._places[slot] = id(batch), member
        return self._memberships[slot]

    def _refresh(self, slot: int, animator: Animator3D | None) -> None:
        if slot >= len(self._places):
            self._places = with_room(self._places, slot + 1)
            self._layers.make_room(slot + 1)
        if (former := self._memberships.get(slot)) is None:
            return
        if animator is not None:
            with suppress(GreenroomError):
                if (
                    self._batch(animator.model) is former.batch
                    and state_of(animator).stored("targets") == former.targets
                ):
                    return
            former.batch.release(former.member)
        former.batch.leave(former.member)
        del self._memberships[slot]
        self._places[slot] = self._layers.top[slot] = 0

    def _leave_clip(self, slot: int, fade: float) -> None:
        self._layers.push(slot, self.heads, fade)

    def _unsettled(self, slots: Slots) -> Any:
        return super()._unsettled(slots) | (self._layers.top[slots] > 0)

    def _pass_time(self, slots: Slots, dt: float) -> None:
        self._layers.advance(slots, dt)

    def _show(self, slots: Slots) -> None:
        for slot in slots[self._places[slots, 0] == 0].tolist():
            self._membership(slot)
        self._layers.follow(slots, self.heads)
        for together in groups(slots, self._places[slots, 0]):
            self._memberships[together[0]].batch.pose(self._places[together, 1], together, self._layers)

    def _show_sample(self, slot: int, clip: int, time: float) -> None:
        membership = self._membership(slot)
        membership.batch.pose_one(membership.member, clip, time)

    def _show_rest(self, slot: int) -> None:
        if membership := self._memberships.get(slot):
            membership.batch.release(membership.member)
