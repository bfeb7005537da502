"""The base system for animators: play, pause, autoplay and events. Subclasses supply the clips and apply them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from greenroom.core.arrays import with_room
from greenroom.core.errors import InvalidValueError
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import living, of_family
from greenroom.scene.objects import GameObject
from greenroom.scene.tables import Slots
from greenroom.simulation.system import System

from .playback import Cue, Playback, Request
from .playheads import Passage, Playheads, within

if TYPE_CHECKING:
    from greenroom.simulation.loop import Simulation

A = TypeVar("A", bound=Playback)


@dataclass(eq=False)
class AnimatorState(Generic[A]):
    """The playback state of the animator in one slot."""

    animator: A
    request: Request | None = None
    """The latest `play` request, which names the current clip."""
    awaits_autoplay: bool = True
    turn: int = 0
    """Increases on each clip change or seek, so that pending events are dropped if a handler causes one."""


class Player(System, Generic[A]):
    def __init__(self, simulation: Simulation, family: Any) -> None:
        super().__init__(simulation)
        self.heads = Playheads()
        self._family, self._watcher = family, self.graph.watch(family)
        self._animator_states: dict[int, AnimatorState[A]] = {}
        self._enabled = np.zeros(0, np.bool_)
        self._due = np.zeros(0, np.bool_)
        """Whether the animator existed when the step began. A newly spawned one first advances in the next step."""
        self._posed = np.zeros(0, np.bool_)
        self._samples: dict[A, tuple[str, float]] = {}
        self._newcomers: set[int] = set()
        self._started: set[int] = set()

    def durations(self, animator: A) -> dict[str, float]:
        """The duration of each clip in seconds, by name, in order. `Playheads.clip` is an index into this."""
        raise NotImplementedError

    def _show(self, slots: Slots) -> None:
        """Apply these animators' clips at their playheads' times."""
        raise NotImplementedError

    def _show_sample(self, slot: int, clip: int, time: float) -> None:
        raise NotImplementedError

    def _show_rest(self, slot: int) -> None:
        """Restore the exact authored values of everything this animator has posed."""
        raise NotImplementedError

    def _loops(self, animator: A, clip: str) -> bool:
        """Whether a clip loops when `play` is called without `loop`."""
        return animator.loop

    def _cue_time(self, animator: A, cue: Cue, backwards: bool) -> float | None:
        """The time of a cue. None if it waits for the end, or the clip no longer reaches it."""
        return cue.time

    def _refresh(self, slot: int, animator: A | None) -> None:
        """Called when the animator in a slot is added, edited or removed, or one of its assets changes."""

    def _leave_clip(self, slot: int, fade: float) -> None:
        """Called before the playhead starts another clip, which will fade in over `fade` seconds."""

    def _pass_time(self, slots: Slots, dt: float) -> None:
        """Called after these animators advance by `dt`, before they are posed."""

    def begin_step(self) -> None:
        self._sync()
        self._due[:] = True

    def update(self, dt: float) -> None:
        self._update(dt, True)

    def _update(self, dt: float, chosen: Any) -> None:
        """`chosen` is True, or a mask of slots."""
        self._sync()
        heads, count = self.heads, len(self._watcher.table.items)
        awake = (
            chosen
            & self._enabled[:count]
            & (self.graph.transforms.columns.active_in_hierarchy[self._watcher.table.rows] != 0)
        )
        if self._newcomers:
            self._autoplay(awake)
        slots = np.flatnonzero(awake & self._due[:count] & (heads.clip[:count] >= 0) & ~heads.paused[:count])
        self._tell(self._advance(slots, dt) if len(slots) else [])

    def _advance(self, slots: Slots, dt: float) -> list[Passage]:
        shown = slots[self._unsettled(slots)]
        passages = self.heads.advance(slots, dt)
        self._pass_time(shown, dt)
        self._present(shown)
        return passages

    def _present(self, slots: Slots) -> None:
        if len(slots):
            self._posed[slots] = True
            self._show(slots)

    def _unsettled(self, slots: Slots) -> Any:
        """Which of these still need posing. An ended clip stops posing, so that other code can move its objects."""
        return ~self.heads.ended[slots]

    def _autoplay(self, awake: Any) -> None:
        waiting = np.fromiter(self._newcomers, np.intp)
        for slot in np.sort(waiting[awake[waiting]]).tolist():
            self._newcomers.discard(slot)
            animator = self._animator_states[slot].animator
            if animator.autoplay in state_of(animator).known_clips:
                self.play(animator, Request(animator.autoplay))

    def _tell(self, passages: list[Passage]) -> None:
        seats = [self._animator_states[passage.head] for passage in passages]
        for passage, animator_state, turn in zip(
            passages, seats, [animator_state.turn for animator_state in seats], strict=True
        ):
            if animator_state.turn == turn and state_of(animator_state.animator).cues:
                self._tell_one(passage, animator_state)
        self._catch_up()

    def _catch_up(self) -> None:
        """Pose the clips that were just started, so that one that has not advanced yet shows its first frame."""
        self._sync()
        started, self._started = self._started, set()
        if started:
            self._present(np.array(sorted(slot for slot in started if self.heads.clip[slot] >= 0), np.intp))

    def _tell_one(self, passage: Passage, animator_state: AnimatorState[A]) -> None:
        animator, turn, name = (
            animator_state.animator,
            animator_state.turn,
            animator_state.request.clip if animator_state.request else "",
        )
        marks = self._marks(animator, name, passage.stop < passage.start)
        timed = list(marks)
        for index in passage.marks_passed(list(marks.values())):
            if animator_state.turn == turn and state_of(animator).slot >= 0 and timed[index] in state_of(animator).cues:
                self.simulation.call(animator.object, timed[index].callback)
        if passage.ended and animator_state.turn == turn:
            # Call every end handler, even if the first one starts another clip.
            for cue in [cue for cue in state_of(animator).cues if cue.at_end and cue.clip in (None, name)]:
                if state_of(animator).slot >= 0 and cue in state_of(animator).cues:
                    self.simulation.call(animator.object, cue.callback, name)

    def _marks(self, animator: A, clip: str, backwards: bool) -> dict[Cue, float]:
        times = ((cue, self._cue_time(animator, cue, backwards)) for cue in state_of(animator).cues if cue.clip == clip)
        return {cue: time for cue, time in times if time is not None}

    def _set_marks(self, slot: int) -> None:
        animator_state = self._animator_states[slot]
        if animator_state.request is not None:
            marks = self._marks(animator_state.animator, animator_state.request.clip, self.heads.rate[slot] < 0)
            self.heads.set_marks(slot, list(marks.values()))

    def _sync(self) -> None:
        slots = self._watcher.changed()
        if not slots:
            return
        items = self._watcher.table.items
        self.heads.make_room(len(items))
        self._enabled = with_room(self._enabled, len(items))
        self._due, self._posed = with_room(self._due, len(items)), with_room(self._posed, len(items))
        for slot in slots:
            animator, animator_state = items[slot], self._animator_states.get(slot)
            if animator_state is not None and animator_state.animator is not animator:
                self._drop_clip(slot)
                self._newcomers.discard(slot)
                self._samples.pop(animator_state.animator, None)
                self._posed[slot] = False
                del self._animator_states[slot]
                self._refresh(slot, None)
            self._enabled[slot] = animator is not None and animator.enabled
            if animator is not None:
                if slot not in self._animator_states:
                    self._animator_states[slot], self._due[slot] = AnimatorState(animator), False
                self._follow_edits(slot)

    def _follow_edits(self, slot: int) -> None:
        animator_state = self._animator_states[slot]
        self._refresh(slot, animator_state.animator)
        if animator_state.awaits_autoplay and animator_state.animator.autoplay:
            self._newcomers.add(slot)
        if (request := animator_state.request) is None:
            return
        clips = state_of(animator_state.animator).known_clips
        if request.clip not in clips:
            self._drop_clip(slot)
            return
        self.heads.clip[slot], self.heads.duration[slot] = list(clips).index(request.clip), clips[request.clip]
        self.heads.time[slot] = min(self.heads.time[slot], clips[request.clip])
        self._set_pace(slot, animator_state.animator, request)

    def _set_pace(self, slot: int, animator: A, request: Request) -> None:
        self.heads.rate[slot] = request.rate * animator.speed
        self.heads.loop[slot] = self._loops(animator, request.clip) if request.loop is None else request.loop
        self._set_marks(slot)

    def _drop_clip(self, slot: int) -> None:
        self._leave_clip(slot, 0.0)
        self.heads.clear(slot)
        self._animator_states[slot].request = None
        self._animator_states[slot].turn += 1

    def _slot_of(self, animator: A) -> int:
        living(animator.object)
        self._sync()
        return state_of(animator).slot

    def _taken_over(self, animator: A) -> tuple[int, AnimatorState[A]]:
        """Cancel a pending autoplay, because of an explicit `play` or `stop`. Return the slot and its state."""
        slot = self._slot_of(animator)
        self._animator_states[slot].awaits_autoplay = False
        self._newcomers.discard(slot)
        return slot, self._animator_states[slot]

    def _begun(self, animator: A) -> int:
        """Start a pending autoplay now, so that a script's `start` can pause or seek it. Return the slot."""
        slot = self._slot_of(animator)
        if slot in self._newcomers and animator.autoplay in state_of(animator).known_clips:
            self.play(animator, Request(animator.autoplay))
        return slot

    def play(self, animator: A, request: Request) -> None:
        slot, animator_state = self._taken_over(animator)
        heads, former, animator_state.request = self.heads, animator_state.request, request
        if former is not None and former.clip == request.clip and not (request.restart or heads.ended[slot]):
            if request != former:
                self._set_pace(slot, animator, request)
            heads.paused[slot] = False
            return
        clips = self.durations(animator)
        self._leave_clip(slot, request.fade)
        self._set_pace(slot, animator, request)
        heads.start(slot, list(clips).index(request.clip), clips[request.clip])
        animator_state.turn += 1
        self._started.add(slot)

    def sample(self, animator: A, clip: str, time: float) -> None:
        slot = self._slot_of(animator)
        self._show_sample(slot, list(self.durations(animator)).index(clip), time)
        self._started.discard(slot)
        self._posed[slot], self._samples[animator] = True, (clip, time)

    def show_after(self, animator: A, clip: str, seconds: float) -> None:
        """Pose a clip as it would be after playing for some time, at the animator's speed. Playback is not affected.

        Given no known clip, an animator that is playing none of its own goes back to rest.
        """
        slot, clips = self._slot_of(animator), state_of(animator).known_clips
        if clip not in clips:
            if self._posed[slot] and self.heads.clip[slot] < 0:
                self._show_rest(slot)
                self._posed[slot] = False
            return
        time = seconds * animator.speed + (clips[clip] if animator.speed < 0 else 0.0)
        wrapped = within(np.array(time), np.array(clips[clip]), np.array(self._loops(animator, clip)))
        self._show_sample(slot, list(clips).index(clip), float(wrapped))
        self._posed[slot] = True

    def lift_poses(self) -> dict[A, tuple[str, float]]:
        """Restore all authored values. Return the clip and time of each animator sampled since the last call."""
        if not self._posed.any():
            return {}
        self._sync()
        for slot in np.flatnonzero(self._posed).tolist():
            self._show_rest(slot)
        self._posed[:] = False
        samples, self._samples = self._samples, {}
        return samples

    def saved(self) -> Iterator[tuple[GameObject, Any]]:
        self._sync()
        for slot, each in self._animator_states.items():
            if (request := each.request) is not None:
                head = float(self.heads.time[slot]), bool(self.heads.paused[slot]), bool(self.heads.ended[slot])
                yield each.animator.object, (request.clip, request.loop, request.rate, *head)
            elif not each.awaits_autoplay:
                yield each.animator.object, None

    def load_saved(self, obj: GameObject, data: Any) -> None:
        if (animator := of_family(obj, self._family)) is None:
            return
        if data is None:
            self.stop(animator)
            return
        clip, loop, rate, time, paused, ended = data
        animator.play(clip, loop=loop, speed=rate, restart=True)
        slot = state_of(animator).slot
        self.heads.seek(slot, float(time))
        self.heads.paused[slot], self.heads.ended[slot] = paused, ended
        if ended:
            # Its last pose is in the saved fields, with whatever has changed them since.
            self._started.discard(slot)

    def stop(self, animator: A) -> None:
        self._drop_clip(self._taken_over(animator)[0])

    def pause(self, animator: A, paused: bool) -> None:
        slot = self._begun(animator)
        self.heads.paused[slot] = paused

    def seek(self, animator: A, time: float) -> None:
        slot = self._begun(animator)
        if self.heads.clip[slot] < 0:
            raise InvalidValueError(f"{animator.object.name!r} has no current clip to move in. Play one first.")
        self.heads.seek(slot, time)
        self._animator_states[slot].turn += 1
        self._present(np.array([slot], np.intp))

    def status(self, animator: A) -> tuple[str | None, float, bool]:
        """The current clip, its time, and whether it is playing."""
        self._sync()
        slot, heads = state_of(animator).slot, self.heads
        if slot < 0 or (request := self._animator_states[slot].request) is None:
            return None, 0.0, False
        return request.clip, float(heads.time[slot]), not (heads.ended[slot] or heads.paused[slot])

    def moment(self, animator: A) -> tuple[str, float | None]:
        """The clip that poses an animator, or "", and the time in it. That is None in a loop."""
        clip, time, is_playing = self.status(animator)
        if clip is not None:
            return clip, None if is_playing and self._loops(animator, clip) else time
        if animator in self._samples:
            return self._samples[animator]
        return animator.autoplay if animator.loop and animator.enabled else "", None

    def cues_changed(self, animator: A) -> None:
        self._set_marks(self._slot_of(animator))
