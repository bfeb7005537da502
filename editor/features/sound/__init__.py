"""Editor support for sound: playing it, auditioning files, and the ranges in the viewport."""

from functools import partial

from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.ui.registry import EditorRegistry, FileKind
from greenroom.features.sound.sound import Sound

from .files import actions_for, place_sounds, waveform
from .inspector import draw_audition
from .listening import Listening
from .overlay import SoundRanges


def register(registry: EditorRegistry) -> None:
    registry.add_services(Listening, SoundRanges)
    registry.describe("Sound", fa.ICON_FA_VOLUME_HIGH, rank=70, in_create_menu=False)
    registry.describe("Footsteps", fa.ICON_FA_SHOE_PRINTS, rank=95, in_create_menu=False)
    registry.add_preset("Sound", "Sound", fa.ICON_FA_VOLUME_HIGH, Sound)
    registry.add_preset("Sound", "Music", fa.ICON_FA_MUSIC, partial(Sound, music=True, autoplay=True, loop=True))
    registry.add_section("Sound", draw_audition)
    registry.file_kinds["sound"] = FileKind(waveform, actions_for, place_sounds)
