from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar, Literal

from greenroom.assets.cache import Assets
from greenroom.engine import engine_of
from greenroom.scene.component import Component
from greenroom.scene.component_state import ComponentState, state_of
from greenroom.scene.field_types import Asset
from greenroom.scene.fields import field
from greenroom.scene.objects import GameObject
from greenroom.scene.values import not_negative

from .voices import NEAR, RANGE, REAL_TIME_BUSES, Settings, Voice

if TYPE_CHECKING:
    from greenroom.api import Scene

    from .system import Sounds

BUS_HELP = "Its group, such as effects, ui or voice. The value effects_volume of scene.state turns that group down."
_EFFECT = {"music": (False,)}
_PLACED = {"music": (False,), "spatial": (True,)}


def is_on(component: Component) -> bool:
    return state_of(component).slot >= 0 and component.enabled and component.object.active_in_hierarchy


class SoundState(ComponentState["Sound"]):
    object: GameObject

    voices: tuple[Voice, ...] = ()
    """Those that are playing and have not been stopped, oldest first."""
    was_on = False
    cued: tuple[str, float, float | None] | None = None
    """The clip of the Timeline that last cued it, the time in that clip, and the time of the cue in force."""

    @property
    def sounds(self) -> Sounds:
        system: Sounds = self.system
        return system

    def settings(self) -> Settings:
        sound = self.component
        bus = "music" if sound.music else sound.bus
        is_real = sound.clock == "real" or (sound.clock == "auto" and bus in REAL_TIME_BUSES)
        is_placed = sound.spatial and not sound.music and bus != "ui"
        return Settings(sound.volume, sound.pitch, bus, sound.loop, is_real, is_placed, sound.near, sound.range)

    def problems(self, assets: Assets) -> Iterator[str]:
        if self.settings().spatial and self.component.near > self.component.range:
            yield "Sound: near is beyond range, so it cuts out instead of fading with distance."


class Sound(Component):
    """Plays a WAV, OGG, MP3 or FLAC file: at its object's place, everywhere, or as the game's music."""

    __slots__ = ()
    __greenroom__: ClassVar[SoundState]

    file: Asset = field(accepts="sound", help="A WAV, OGG Vorbis, MP3 or FLAC file.")
    autoplay: bool = field(False, help="Whether it plays at the start, and whenever its object is activated.")
    loop: bool = field(False, help="Whether it starts again when it ends, with no gap.")
    music: bool = field(False, help="Music fades over from the music before it, and goes on in the next level.")
    crossfade: float = field(1.5, min=0, max=600, unit="s", help="From the music before.", when={"music": (True,)})
    volume: float = field(1.0, min=0, max=4, help="1 is as it was recorded.")
    pitch: float = field(1.0, min=0.05, max=8, unit="x", help="2 is an octave higher, and twice as fast.")
    pitch_variation: float = field(0.0, min=0, max=0.5, help="Each play is off by up to this share.", when=_EFFECT)
    voices: int = field(4, min=1, max=32, help="How many plays may overlap. One more stops the oldest.", when=_EFFECT)
    bus: str = field("effects", help=BUS_HELP, when=_EFFECT)
    clock: Literal["auto", "game", "real"] = field(
        "auto", help="Game time follows pause and time scale. Auto is real time for music and the ui bus."
    )
    spatial: bool = field(True, help="Whether it comes from its object, and fades with distance.", when=_EFFECT)
    near: float = field(NEAR, min=0, max=1e6, unit="m", help="It has its full volume this close.", when=_PLACED)
    range: float = field(RANGE, min=0, max=1e6, unit="m", help="It is not heard from further away.", when=_PLACED)
    cue: bool = field(False, help="For a Timeline to key: it plays from each key that is on, until one that is off.")

    def play(self, *, fade: float = 0.0, start: float = 0.0) -> None:
        """Play from `start` seconds into the file, fading in over `fade`. A loop or music that is playing goes on."""
        state_of(self).sounds.play(state_of(self), not_negative(fade, "fade"), not_negative(start, "start"))

    def stop(self, *, fade: float = 0.0) -> None:
        """Stop, fading out over `fade` seconds. `playing` is False at once."""
        state, fade = state_of(self), not_negative(fade, "fade")
        for voice in state.voices:
            state.sounds.stop(voice, fade)

    def fade(self, level: float, seconds: float = 1.0) -> None:
        """Take what is playing to `level` times its volume. The next play has the full volume again."""
        level, seconds = min(not_negative(level, "level"), 4.0), not_negative(seconds, "seconds")
        for voice in state_of(self).voices:
            voice.fade(level, seconds)

    @property
    def playing(self) -> bool:
        """Whether it has been started, and has neither ended nor been stopped. A pause does not change it."""
        return bool(state_of(self).voices)

    @property
    def time(self) -> float:
        """Seconds into the file of the latest play, or 0."""
        return voices[-1].time if (voices := state_of(self).voices) else 0.0

    @property
    def duration(self) -> float:
        """The file's length in seconds. It is 0 if the file cannot be read."""
        file = state_of(self).sounds.file(self.file)
        return file.seconds if file else 0.0

    @staticmethod
    def stop_music(scene: Scene, *, fade: float = 1.5) -> None:
        """Fade out the music, whichever level began it."""
        sounds: Sounds = engine_of(scene).system(Sound)
        sounds.stop_music(not_negative(fade, "fade"))
