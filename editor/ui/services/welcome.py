"""The start screen: recent scenes and the samples."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import moderngl
from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from ...model import samples
from ..dialogs import Dialog
from ..parts import Command, Service
from ..widgets import em, literal, note, tooltip
from .files import Files

if TYPE_CHECKING:
    from ..editor import Editor

_CARD = (13.0, 7.3)
"""A sample's picture, in font heights."""
_RECENT_SHOWN = 6


class Welcome(Service):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._previews: dict[str, moderngl.Texture] = {}

    def commands(self) -> Iterator[Command]:
        yield Command("Help", "Start screen", self.show, icon=fa.ICON_FA_HOUSE)

    def show(self) -> None:
        self.editor.ask(StartScreen(self))

    def greet(self) -> None:
        """At a start with no file, unless there is something more pressing to ask, such as recovering work."""
        if not self.editor.dialogs:
            self.show()

    def preview(self, name: str) -> imgui.ImTextureRef:
        if name not in self._previews:
            pixels = self.editor.document.scene._assets.image(samples.preview_path(name).as_posix()).pixels
            texture = self._previews[name] = self.editor.ctx.texture((pixels.shape[1], pixels.shape[0]), 4, pixels)
            texture.build_mipmaps()
        return self.editor.painter.ref(self._previews[name])

    def release(self) -> None:
        for texture in self._previews.values():
            texture.release()


class StartScreen(Dialog):
    title = "Greenroom"

    def __init__(self, welcome: Welcome) -> None:
        self._welcome, self._files = welcome, welcome.editor.part(Files)
        self._samples = samples.sample_names()
        self._recent = [path for path in welcome.editor.settings.recent_files if os.path.isfile(path)]

    def draw(self) -> None:
        imgui.separator_text("Samples")
        for index, name in enumerate(self._samples):
            if index:
                imgui.same_line()
            self._draw_sample(name)
        note("A sample opens as a copy of your own. Press F5 to play it.")
        if self._recent:
            imgui.spacing()
            imgui.separator_text("Recent")
        for path in self._recent[:_RECENT_SHOWN]:
            self._draw_recent(path)
        imgui.dummy((em(28), em(0.4)))
        if pressed := self.buttons(["New scene", "Open…"]):
            self.close(self._files.new if pressed == "New scene" else self._files.choose_and_open)

    def _draw_sample(self, name: str) -> None:
        imgui.begin_group()
        if imgui.image_button(name, self._welcome.preview(name), (em(_CARD[0]), em(_CARD[1]))):
            self.close(partial(self._files.open, samples.PREFIX + name))
        imgui.text_unformatted(name.capitalize())
        imgui.end_group()

    def _draw_recent(self, path: str) -> None:
        folder, name = os.path.split(path)
        imgui.push_id(path)
        if imgui.selectable(f"{fa.ICON_FA_FILE}  {literal(name)}", False)[0]:
            self.close(partial(self._files.open, path))
        tooltip(path)
        imgui.same_line(0, em(1))
        imgui.text_disabled(folder if len(folder) < 50 else "…" + folder[-49:])
        imgui.pop_id()
