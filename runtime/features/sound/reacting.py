"""What reactions can do with sound, and wait for."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from greenroom.core.errors import NotFoundError
from greenroom.features.reactions.dos import OnTarget
from greenroom.features.reactions.parts import Do, named
from greenroom.features.reactions.settings import Target
from greenroom.features.reactions.whens import OnObject
from greenroom.scene.field_types import Asset
from greenroom.scene.fields import field
from greenroom.scene.internal import graph_of, of_family, row_of
from greenroom.scene.objects import GameObject
from greenroom.scene.phrased import Words
from greenroom.scene.values import Ref

from .files import load_sound
from .sound import BUS_HELP, Sound
from .system import Sounds
from .voices import NEAR, RANGE, REAL_TIME_BUSES, Settings

if TYPE_CHECKING:
    from greenroom.features.reactions.problems import Checker
    from greenroom.features.reactions.runner import Run

_PLACED = {"spatial": (True,)}


def _sound_of(obj: GameObject) -> Sound:
    if (sound := of_family(obj, Sound)) is None:
        raise NotFoundError(f"{obj.name!r} has no Sound. Add one, or choose another object.")
    return sound


def _over(seconds: float) -> str:
    return f" over {seconds:g} s" * bool(seconds)


class SoundEnd(OnObject):
    """An object's Sound reaches its end. One that is stopped, or that loops, does not."""

    title = "A sound ends"
    other = "What played it"

    def phrase(self, words: Words) -> str:
        return f"the sound of {named(self.object, words)} ends"

    def problems(self, checker: Checker) -> Iterable[str]:
        if obj := checker.object(self.object):
            _sound_of(obj)
        return ()


class _OnSound(OnTarget):
    def check(self, obj: GameObject) -> None:
        _sound_of(obj)

    def repeats_on_load(self, run: Run) -> bool:
        sound = of_family(obj, Sound) if (obj := run.object(self.target)) else None
        return sound is not None and (sound.loop or sound.music)


class PlaySound(_OnSound):
    """Play the Sound of an object."""

    title = "Play an object's Sound"

    fade: float = field(0.0, min=0, unit="s", help="How long it takes to fade in.")

    def phrase(self, words: Words) -> str:
        return f"play the sound of {named(self.target, words)}{_over(self.fade)}"

    def act(self, obj: GameObject, run: Run) -> None:
        _sound_of(obj).play(fade=self.fade)


class StopSound(_OnSound):
    """Stop the Sound of an object."""

    title = "Stop an object's Sound"

    fade: float = field(0.0, min=0, unit="s", help="How long it takes to fade out.")

    def phrase(self, words: Words) -> str:
        return f"stop the sound of {named(self.target, words)}{_over(self.fade)}"

    def act(self, obj: GameObject, run: Run) -> None:
        _sound_of(obj).stop(fade=self.fade)


class FadeSound(_OnSound):
    """Turn what an object's Sound is playing down or up."""

    title = "Fade an object's Sound"

    level: float = field(0.0, min=0, max=4, help="The share of its volume to end at.")
    seconds: float = field(1.0, min=0, unit="s")

    def phrase(self, words: Words) -> str:
        return f"fade the sound of {named(self.target, words)} to {self.level:g}{_over(self.seconds)}"

    def act(self, obj: GameObject, run: Run) -> None:
        _sound_of(obj).fade(self.level, self.seconds)


class _OfFile(Do):
    file: Asset = field(accepts="sound")
    volume: float = field(1.0, min=0, max=4)

    def problems(self, checker: Checker) -> Iterable[str]:
        load_sound(graph_of(checker.owner).host.simulation.assets, self.file)
        return ()


class PlayFile(_OfFile):
    """Play a sound file once. It needs no Sound, and plays on if its object is destroyed."""

    title = "Play a sound file"

    pitch: float = field(1.0, min=0.05, max=8, unit="x")
    pitch_variation: float = field(0.0, min=0, max=0.5, help="Each play is off by up to this share.")
    bus: str = field("effects", help=BUS_HELP)
    spatial: bool = field(False, help="Whether it comes from an object, and fades with distance.")
    at: Target = field(help="The object that it comes from.", when=_PLACED)
    range: float = field(RANGE, min=0, max=1e6, unit="m", help="It is not heard from further away.", when=_PLACED)

    def phrase(self, words: Words) -> str:
        return f"play {words(self.file) if self.file else '...'}" + f" at {named(self.at, words)}" * self.spatial

    def run(self, run: Run) -> None:
        owner = run.reaction.object
        at = run.object(self.at) if type(self.at) is Ref else run.other if self.at else owner
        is_there = at is not None and bool(row_of(at))
        if self.spatial and not is_there and not (at is owner and run.place):
            return
        # What a pause menu plays must not wait for the pause to end.
        is_real = self.bus in REAL_TIME_BUSES or run.simulation.paused
        settings = Settings(self.volume, self.pitch, self.bus, False, is_real, self.spatial, NEAR, self.range)
        source = at if self.spatial and is_there else None
        voice = run.simulation.system(Sounds).play_once(self.file, settings, source, self.pitch_variation)
        if source is not None and not source.alive:
            voice.stay()
        elif source is None and run.place:
            x, y, z = run.place[0]
            voice.place = x, y, z


class PlayMusic(_OfFile):
    """Fade over to a piece of music, which goes on in the next level. If it is playing already, nothing changes."""

    title = "Play music"

    loop: bool = field(True)
    crossfade: float = field(1.5, min=0, max=600, unit="s", help="From the music before.")

    def phrase(self, words: Words) -> str:
        return f"play the music {words(self.file) if self.file else '...'}"

    def repeats_on_load(self, run: Run) -> bool:
        return True

    def run(self, run: Run) -> None:
        settings = Settings(self.volume, bus="music", loop=self.loop, real_time=True)
        run.simulation.system(Sounds).play_music(self.file, settings, self.crossfade)


class StopMusic(Do):
    """Fade out the music, whichever level began it."""

    title = "Stop the music"

    fade: float = field(1.5, min=0, unit="s")

    def phrase(self, words: Words) -> str:
        return f"stop the music{_over(self.fade)}"

    def repeats_on_load(self, run: Run) -> bool:
        return True

    def run(self, run: Run) -> None:
        run.simulation.system(Sounds).stop_music(self.fade)
