"""Keeps the voices of a scene in step with its time. Nothing here knows whether anyone listens."""

from __future__ import annotations

from random import Random
from typing import TYPE_CHECKING

from greenroom.core.errors import GreenroomError
from greenroom.features.reactions.runner import ReactionRunner
from greenroom.scene.component_state import state_of
from greenroom.scene.objects import GameObject
from greenroom.simulation.events import send_event
from greenroom.simulation.system import System

from .files import SoundFile, load_sound
from .sound import Sound, SoundState, is_on
from .voices import Settings, Voice

if TYPE_CHECKING:
    from greenroom.simulation.loop import Simulation

MAX_ONE_SHOTS = 128
"""Of those that belong to no Sound. One more stops the oldest."""
ENDED = "sound_ended"


class Sounds(System):
    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation)
        self.voices: dict[Voice, None] = {}
        self.music: Voice | None = None
        self.random = Random("sound")
        """Apart from the scene's, so that adding a sound changes nothing else in a run."""
        self._one_shots: dict[Voice, None] = {}
        self._watcher = self.graph.watch(Sound)
        self._by_slot: dict[int, SoundState] = {}

    def file(self, path: str) -> SoundFile | None:
        try:
            return load_sound(self.simulation.assets, path) if path else None
        except GreenroomError:
            # The scene's problems name it.
            return None

    def _start(self, path: str, settings: Settings, obj: GameObject | None, variation: float = 0.0) -> Voice:
        voice = Voice(path, self.file(path), settings, obj)
        voice.first_step = self.simulation.steps
        if variation:
            voice.detune += self.random.uniform(-variation, variation)
        self.voices[voice] = None
        return voice

    def play_once(self, path: str, settings: Settings, obj: GameObject | None, variation: float = 0.0) -> Voice:
        voice = self._start(path, settings, obj, variation)
        self._count_one_shot(voice)
        return voice

    def _count_one_shot(self, voice: Voice) -> None:
        self._one_shots[voice] = None
        if len(self._one_shots) > MAX_ONE_SHOTS:
            self.stop(next(iter(self._one_shots)))

    def play_music(self, path: str, settings: Settings, crossfade: float, fade: float = 0.0) -> Voice:
        """The music that is playing goes on if it is the same file."""
        if self.music is not None and self.music.path == path:
            if self.music.owner is None and self.music.goal != 1:
                # The Sound that may have turned it down is gone, and nothing else could turn it up again.
                self.music.fade(1.0, crossfade)
            self._disown(self.music)
            self.music.settings = settings
            return self.music
        fade = fade or (crossfade if any(each.settings.bus == "music" for each in self.voices) else 0.0)
        self.stop_music(crossfade)
        self.music = self._start(path, settings, None)
        _fade_in(self.music, fade)
        return self.music

    def stop_music(self, fade: float) -> None:
        if self.music is not None:
            self.stop(self.music, fade)

    def play(self, state: SoundState, fade: float = 0.0, start: float = 0.0) -> Voice | None:
        sound = state.component
        if not is_on(sound):
            return None
        self._refresh(state)
        state.was_on, self._by_slot[state.slot] = True, state
        if state.voices and (sound.loop or sound.music) and not start:
            return state.voices[-1]
        for oldest in state.voices[: None if sound.loop or sound.music else 1 - sound.voices or None]:
            self.stop(oldest)
        if sound.music:
            voice = self.play_music(sound.file, state.settings(), sound.crossfade, fade)
        else:
            voice = self._start(sound.file, state.settings(), state.object, sound.pitch_variation)
            _fade_in(voice, fade)
        if start and voice.file:
            voice.time = start % voice.file.seconds if sound.loop else min(start, voice.file.seconds)
            voice.jump()
        voice.owner, state.voices = state, (*state.voices, voice)
        return voice

    def stop(self, voice: Voice, fade: float = 0.0) -> None:
        self._disown(voice)
        self._one_shots.pop(voice, None)
        if voice is self.music:
            self.music = None
        if fade:
            voice.is_stopping = True
            voice.fade(0.0, fade)
        else:
            self.voices.pop(voice, None)

    def _disown(self, voice: Voice) -> None:
        if voice.owner is not None:
            voice.owner.voices = tuple(each for each in voice.owner.voices if each is not voice)
        voice.owner = voice.timeline = None

    def _refresh(self, state: SoundState) -> None:
        """Apply a Sound's fields to what it is playing."""
        for voice in state.voices:
            voice.settings = state.settings()
            if voice.path != state.component.file and voice.settings.loop and voice is not self.music:
                self.stop(voice)
            elif voice.path != state.component.file and voice is self.music:
                self._disown(voice)
            elif (file := self.file(voice.path)) != voice.file:
                voice.file = file
                voice.jump()

    def _let_go(self, state: SoundState) -> None:
        """A Sound whose object is gone or inactive plays to its end. A loop has none, so it stops."""
        state.was_on, state.cued = False, None
        for voice in state.voices:
            if not state.stored("enabled") or (voice.settings.loop and voice is not self.music):
                self.stop(voice)
            else:
                self._disown(voice)
                if voice is not self.music:
                    self._count_one_shot(voice)

    def _follow_components(self) -> None:
        items, changed = self._watcher.table.items, set(self._watcher.changed())
        for slot in sorted(changed.union(self._watcher.moved().tolist())):
            sound, former = items[slot], self._by_slot.get(slot)
            state = state_of(sound) if sound is not None and is_on(sound) else None
            if former is not None and former is not state:
                self._let_go(self._by_slot.pop(slot))
            if state is not None and (slot in changed or not state.was_on):
                was_playing = bool(state.voices)
                self._refresh(state)
                # A loop that is given another file goes on with that.
                if (was_playing and not state.voices) or (state.component.autoplay and not state.was_on):
                    self.play(state)
                state.was_on, self._by_slot[slot] = True, state

    def update(self, dt: float) -> None:
        self._advance(dt)

    def update_paused(self, dt: float) -> None:
        self._advance(None)

    def _advance(self, dt: float | None) -> None:
        self._follow_components()
        simulation, ended = self.simulation, []
        for voice in list(self.voices):
            passed = simulation.real_dt if voice.settings.real_time else dt
            # A voice begins at the end of the step that started it.
            if passed and voice.first_step < simulation.steps and not voice.advance(passed):
                owner = voice.owner
                self.stop(voice)
                if owner is not None and not owner.voices:
                    ended.append(owner.object)
        for obj in ended:
            if obj.alive and self.graph.tables.holds("Reactions"):
                simulation.system(ReactionRunner).notify("sound_end", obj.id, obj)
            if obj.alive:
                send_event(simulation, ENDED, obj, obj)

    def send_exits(self) -> None:
        for voice in list(self.voices):
            if voice.object is not None and not voice.object.alive:
                voice.stay()
                if voice.owner is not None:
                    self._let_go(voice.owner)

    def end_root(self) -> None:
        """Music goes on, and so does the click of the button that ended the level."""
        for voice in list(self.voices):
            settings = voice.settings
            if voice is self.music or (
                settings.real_time and not settings.spatial and (voice.is_stopping or not settings.loop)
            ):
                self._disown(voice)
                voice.object = None
            else:
                self.stop(voice)
        self._by_slot.clear()


def _fade_in(voice: Voice, seconds: float) -> None:
    if seconds:
        voice.level = 0.0
        voice.fade(1.0, seconds)
