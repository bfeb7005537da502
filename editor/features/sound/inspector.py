"""The button that auditions a Sound, and what its file holds."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.core.errors import GreenroomError
from greenroom.editor.ui import theme
from greenroom.editor.ui.widgets import colored, note
from greenroom.features.sound.files import load_sound
from greenroom.features.sound.sound import Sound

from .listening import Listening

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor


def draw_audition(editor: Editor, components: list[Any]) -> None:
    sound: Sound = components[-1]
    if not sound.file:
        return
    try:
        file = load_sound(editor.shown.assets, sound.file)
    except GreenroomError as error:
        note(str(error), theme.WARNING)
        return
    listening = editor.service(Listening)
    listening.adjust(file.path, sound.volume, sound.pitch)
    progress = listening.progress(file.path)
    label = f"{fa.ICON_FA_PLAY}  Listen" if progress is None else f"{fa.ICON_FA_STOP}  Stop"
    if imgui.button(f"{label}###Listen", (imgui.get_frame_height() * 3.5, 0)):
        editor.later(partial(listening.audition, file.path, sound.volume, sound.pitch, sound.loop), "Listen")
    channels = {1: "mono", 2: "stereo"}.get(file.channels, f"{file.channels} channels")
    imgui.same_line()
    imgui.align_text_to_frame_padding()
    with colored(text=theme.DIM):
        at = "" if progress is None else f"{progress * file.seconds:.1f} of "
        imgui.text_unformatted(f"{at}{file.seconds:.2f} s, {channels}, {file.rate / 1000:g} kHz")
