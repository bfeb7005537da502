"""The system that plays Timelines."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from greenroom.components.camera import Camera
from greenroom.core.arrays import with_room
from greenroom.features.animation.layers import REST, Layers
from greenroom.features.animation.player import Player
from greenroom.scene import properties
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import components_of
from greenroom.scene.keyed_tracks import StoredKey, StoredTracks
from greenroom.scene.objects import GameObject
from greenroom.scene.registry import registry
from greenroom.scene.tables import Slots

from .bound import BoundClip
from .channels import Channels, Spans
from .curves import key_before, value_at
from .posing import Cuts, Kept, pose_field
from .targets import CAMERA, Target
from .timeline import Timeline, TimelineState

if TYPE_CHECKING:
    from greenroom.simulation.loop import Simulation

_LEAST_WASTE = 1024
"""Unused channels are dropped once there are this many, and more of them than of the used ones."""


class Timelines(Player[Timeline]):
    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation, Timeline)
        self._layers = Layers()
        self._channels, self._waste = Channels(self.graph), 0
        self._bound: dict[int, tuple[StoredTracks, dict[str, BoundClip]]] = {}
        """By slot: the tracks that its clips were bound from, and those clips."""
        self._spans: Spans = np.zeros((0, 2), np.int64)
        """By slot: the channels of the current clip."""
        self._is_ready = np.zeros(0, np.bool_)
        """By slot: whether its span is up to date, and is all that there is to pose."""
        self._fade_starts: dict[int, Kept] = {}
        self._authored = Kept(self.graph)
        self._cuts = Cuts(self.graph)

    def durations(self, animator: Timeline) -> dict[str, float]:
        return state_of(animator).catalog.durations

    def update_paused(self, dt: float) -> None:
        if self.graph.tables.holds("Widget"):
            self.begin_step()
            is_in_widget, items = registry().service("is in a widget"), self._watcher.table.items
            self._update(dt, np.array([each is not None and is_in_widget(each.object) for each in items], np.bool_))

    def moment(self, animator: Timeline) -> tuple[str, float | None]:
        """In a fade, too, the time is None."""
        clip, time = super().moment(animator)
        return clip, None if self.status(animator)[2] and self._layers.top[state_of(animator).slot] else time

    def _state(self, slot: int) -> TimelineState:
        return state_of(self._animator_states[slot].animator)

    def _refresh(self, slot: int, animator: Timeline | None) -> None:
        if slot >= len(self._spans):
            self._spans, self._is_ready = with_room(self._spans, slot + 1), with_room(self._is_ready, slot + 1)
            self._layers.make_room(slot + 1)
        self._is_ready[slot] = False
        if slot in self._bound and (animator is None or state_of(animator).stored("tracks") != self._bound[slot][0]):
            for clip in self._bound.pop(slot)[1].values():
                self._channels.forget(clip.span)
                self._waste += clip.span[1] - clip.span[0]
            # The layers hold clips by their indices, which may have changed.
            self._leave_clip(slot, 0.0)

    def _drop_waste(self) -> None:
        if self._waste > max(_LEAST_WASTE, self._channels.count - self._waste):
            self._channels, self._waste, self._is_ready[:] = Channels(self.graph), 0, False
            self._bound.clear()

    def _clip(self, slot: int, index: int) -> BoundClip:
        state = self._state(slot)
        names = list(state.catalog.durations)
        name, clips = names[min(index, len(names) - 1)], self._bound.setdefault(slot, (state.stored("tracks"), {}))[1]
        if name not in clips:
            clips[name] = BoundClip(state, state.catalog.tracks_of(name), self._channels)
        return clips[name]

    def _leave_clip(self, slot: int, fade: float) -> None:
        self._layers.push(slot, self.heads, fade)
        self._is_ready[slot] = False
        if not self._layers.top[slot]:
            self._fade_starts.pop(slot, None)

    def _unsettled(self, slots: Slots) -> Any:
        return super()._unsettled(slots) | (self._layers.top[slots] > 0)

    def _pass_time(self, slots: Slots, dt: float) -> None:
        tops = self._layers.top[slots]
        self._layers.advance(slots, dt)
        for slot in slots[self._layers.top[slots] < tops].tolist():
            self._fade_starts.pop(slot, None)

    def _show(self, slots: Slots) -> None:
        self._drop_waste()
        fading, slots = slots[self._layers.top[slots] > 0], slots[self._layers.top[slots] == 0]
        unready = slots[~self._is_ready[slots]] if self.simulation.stepping else slots
        clips = {slot: self._clip(slot, self.heads.clip[slot]) for slot in unready.tolist()}
        for slot, clip in clips.items():
            self._keep_authored(slot, clip)
            self._spans[slot], self._is_ready[slot] = clip.span, not clip.others
        self._write(self._spans[slots], self.heads.time[slots], 1.0)
        for slot, clip in clips.items():
            self._pose_others(slot, clip, float(self.heads.time[slot]), 1.0)
        self._layers.follow(fading, self.heads)
        for slot in fading.tolist():
            self._show_fade(slot)

    def _show_fade(self, slot: int) -> None:
        """Blend the layers over the values that their fields had when the fade began."""
        layers, starts = self._layers, self._fade_starts.setdefault(slot, Kept(self.graph))
        clips = {
            layer: self._clip(slot, index)
            for layer, index in enumerate(layers.clip[slot, : layers.top[slot] + 1].tolist())
            if index != REST
        }
        starts.put_back()
        for clip in clips.values():
            starts.keep(clip.fields(self._state(slot)))
        for layer, clip in clips.items():
            weight = min(float(layers.weight[slot, layer]), 1.0) if layer else 1.0
            self._pose(slot, clip, float(layers.time[slot, layer]), weight)

    def _show_sample(self, slot: int, clip: int, time: float) -> None:
        self._drop_waste()
        length = list(self._state(slot).catalog.durations.values())[clip]
        self._pose(slot, self._clip(slot, clip), min(max(time, 0.0), length), 1.0)

    def _pose(self, slot: int, clip: BoundClip, time: float, weight: float) -> None:
        self._keep_authored(slot, clip)
        self._write(np.array([clip.span], np.int64), np.array([time]), weight)
        self._pose_others(slot, clip, time, weight)

    def _keep_authored(self, slot: int, clip: BoundClip) -> None:
        # Only the editor lifts poses, and it never steps the scene that it edits.
        if not self.simulation.stepping:
            self._authored.keep(clip.fields(self._state(slot)))

    def _write(self, spans: Spans, times: Floats, weight: float) -> None:
        if self.graph.instances:
            properties.begin_posing_rows(self.graph, self._channels.rows())
        self._channels.write(spans, times, weight)

    def _pose_others(self, slot: int, clip: BoundClip, time: float, weight: float) -> None:
        state = self._state(slot)
        for track in clip.others:
            if (target := track.target(state)) is None:
                continue
            if target.is_field:
                pose_field(target, value_at(track.keys, target.kind, time), weight)
                if target.name == "cue" and self.simulation.stepping and (follow := registry().service("cues")):
                    cued = components_of(target.object)[target.key]
                    follow(cued, track.keys, state.component, float(self.heads.rate[slot]))
            elif target.key == CAMERA:
                index = key_before(track.keys, time)
                self._cuts.cut_to(track.keys[index][1] if index >= 0 else None)
            else:
                _show_model_clip(target, track.keys, time)

    def _show_rest(self, slot: int) -> None:
        """Several Timelines may pose one field, so `lift_poses` restores them all at once."""

    def lift_poses(self) -> dict[Timeline, tuple[str, float]]:
        self._cuts.cut_to(None)
        self._authored.put_back()
        self._authored = Kept(self.graph)
        return super().lift_poses()

    def saved(self) -> Iterator[tuple[GameObject, Any]]:
        # A save in the middle of a cut scene holds the raised priority, which would keep the view for good.
        if cut := self._cuts.own_priority():
            yield cut
        yield from super().saved()

    def load_saved(self, obj: GameObject, data: Any) -> None:
        if type(data) is not int:
            super().load_saved(obj, data)
        elif camera := obj.get(Camera):
            camera.priority = data

    def end_root(self) -> None:
        self._cuts.cut_to(None)


def _show_model_clip(target: Target, keys: tuple[StoredKey, ...], time: float) -> None:
    """Pose the animator as if its clip had been started at the key, so that any time can be shown in any order."""
    animator: Any = components_of(target.object)[target.key]
    start, name, _ = keys[index] if (index := key_before(keys, time)) >= 0 else (0.0, "", "")
    if animator.enabled:
        state_of(animator).player.show_after(animator, name, max(time - start, 0.0))
