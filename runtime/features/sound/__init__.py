"""Sound. The simulation keeps the time of each voice; a mixer, for speakers or for a recording, only follows it."""

from greenroom.scene.registry import Registry
from greenroom.simulation.system import Phase

SUFFIXES = (".wav", ".ogg", ".mp3", ".flac")
_DOS = {
    "sound": "PlayFile",
    "play_sound": "PlaySound",
    "stop_sound": "StopSound",
    "fade_sound": "FadeSound",
    "music": "PlayMusic",
    "stop_music": "StopMusic",
}


def register(registry: Registry) -> None:
    registry.add_components(f"{__name__}.sound:Sound", f"{__name__}.footsteps:Footsteps")
    registry.add_public_names(f"{__name__}.mix:Mix")
    registry.add_system(f"{__name__}.system:Sounds", Phase.SOUND, serves="Sound")
    registry.add_system(f"{__name__}.footsteps:Walkers", Phase.SOUND, serves="Footsteps")
    registry.add_asset_kind("sound", SUFFIXES, f"{__name__}.files:load_sound")
    registry.add_service("speakers", f"{__name__}.speakers:Speakers")
    registry.add_service("mix", f"{__name__}.mix:Mix")
    registry.add_service("mix target", f"{__name__}.mix:checked_target")
    registry.add_service("cues", f"{__name__}.cues:follow_cues")
    registry.add_when("sound_end", f"{__name__}.reacting:SoundEnd")
    for name, cls in _DOS.items():
        registry.add_do(name, f"{__name__}.reacting:{cls}")
    registry.add_methods("Sound", "play", "stop")
