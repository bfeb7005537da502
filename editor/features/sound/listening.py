"""What the editor plays aloud: the game in Play, and a file that is being auditioned."""

from __future__ import annotations

from math import inf
from time import monotonic
from typing import TYPE_CHECKING

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.core.constant import fresh_number
from greenroom.editor.ui.service import Command, Service
from greenroom.editor.ui.services.play import Play
from greenroom.features.sound.files import load_sound
from greenroom.features.sound.mixer import Line
from greenroom.features.sound.speakers import Speakers

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_LINGER = 1.0
"""Seconds for which the mixer is left to finish an audition, since it may have had to start first."""


class Listening(Service):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.speakers = Speakers()
        self.is_muted = False
        self._line: Line | None = None
        self._began, self._ends = 0.0, 0.0
        self._was_playing = False

    def commands(self) -> list[Command]:
        return [Command("Play", "Mute", self._toggle_mute, (), fa.ICON_FA_VOLUME_XMARK, checked=lambda: self.is_muted)]

    def _toggle_mute(self) -> None:
        self.is_muted = not self.is_muted

    def progress(self, path: str) -> float | None:
        """How far through the file its audition is, from 0 to 1. None if it is not being played."""
        if (line := self._line) is None or line.file.path != path or monotonic() >= self._ends:
            return None
        return (monotonic() - self._began) * line.speed / line.file.seconds % 1

    def audition(self, path: str, volume: float = 1.0, pitch: float = 1.0, loop: bool = False) -> None:
        """Play a file in place of any other, or stop it if it is being played."""
        if self.progress(path) is not None:
            self.stop()
            return
        file = load_sound(self.editor.shown.assets, path)
        self._line = Line(fresh_number(), file, 0.0, pitch, volume, volume, loop)
        self._began = monotonic()
        self._ends = inf if loop else self._began + file.seconds / pitch
        self.update()

    def adjust(self, path: str, volume: float, pitch: float) -> None:
        """Let a loop be tuned by ear."""
        if self._line and self._line.loop and self._line.file.path == path:
            self._line = self._line._replace(speed=pitch, left=volume, right=volume)

    def stop(self) -> None:
        self._line = None

    closing = stop

    def update(self) -> None:
        playing, play = self.editor.playing, self.editor.service(Play)
        if (playing is not None and not self._was_playing) or monotonic() > self._ends + _LINGER:
            self.stop()
        self._was_playing = playing is not None
        if self._line:
            self.editor.keep_awake()
        simulation = playing.simulation if playing is not None and not self.is_muted else None
        is_held = play.paused or bool(self.editor.dialogs) or (play.tape is not None and play.tape.goal is not None)
        self.speakers.follow(simulation, held=is_held, more=[self._line] if self._line else [])

    def status(self) -> None:
        is_heard = self._line and self.progress(self._line.file.path) is not None
        if is_heard and imgui.small_button(f"{fa.ICON_FA_STOP}  Stop listening###Stop listening"):
            self.stop()

    def release(self) -> None:
        self.speakers.close()
