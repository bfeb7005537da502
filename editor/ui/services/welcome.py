"""The start screen: the samples, recent scenes and those of the folder that the editor was started in."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import moderngl
from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.model import samples
from greenroom.editor.model.browsing import name_order
from greenroom.storage.scene_format import SUFFIX

from ..dialogs import Dialog
from ..service import Command, Service
from ..widgets import em, literal, note, tooltip
from .files import Files

if TYPE_CHECKING:
    from ..editor import Editor

_CARD = (13.0, 7.3)
"""A sample's picture, in font heights."""
_FILES_SHOWN = 6
_CARDS_ACROSS = 4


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
            pixels = self.editor.document.assets.image(samples.preview_path(name).as_posix()).pixels
            texture = self._previews[name] = self.editor.ctx.texture((pixels.shape[1], pixels.shape[0]), 4, pixels)
            texture.build_mipmaps()
        return self.editor.painter.ref(self._previews[name])

    def release(self) -> None:
        for texture in self._previews.values():
            texture.release()


class StartScreen(Dialog):
    title = "Greenroom"

    def __init__(self, welcome: Welcome) -> None:
        self._welcome, self._files = welcome, welcome.editor.service(Files)
        self._samples = samples.sample_names()
        recent = [path for path in welcome.editor.settings.recent_files if os.path.isfile(path)][:_FILES_SHOWN]
        here = sorted((path.as_posix() for path in Path.cwd().glob(f"*{SUFFIX}")), key=name_order)
        self._lists = {"Recent": recent, "In this folder": [each for each in here if each not in recent][:_FILES_SHOWN]}

    def draw(self) -> None:
        imgui.separator_text("Samples")
        for index, name in enumerate(self._samples):
            if index % _CARDS_ACROSS:
                imgui.same_line()
            self._draw_sample(name)
        note("A sample opens as a copy of your own. Press F5 to play it.")
        for heading, paths in self._lists.items():
            if paths:
                imgui.spacing()
                imgui.separator_text(heading)
            for path in paths:
                self._draw_file(path)
        imgui.dummy((em(28), em(0.4)))
        if pressed := self.buttons(["New scene", "Open…"]):
            self.close(self._files.new if pressed == "New scene" else self._files.choose_and_open)

    def _draw_sample(self, name: str) -> None:
        imgui.begin_group()
        if imgui.image_button(name, self._welcome.preview(name), (em(_CARD[0]), em(_CARD[1]))):
            self.close(partial(self._files.open, samples.PREFIX + name))
        imgui.text_unformatted(name.capitalize())
        imgui.end_group()

    def _draw_file(self, path: str) -> None:
        folder, name = os.path.split(path)
        imgui.push_id(path)
        if imgui.selectable(f"{fa.ICON_FA_FILE}  {literal(name)}", False)[0]:
            self.close(partial(self._files.open, path))
        tooltip(path)
        imgui.same_line(0, em(1))
        imgui.text_disabled(folder if len(folder) < 50 else "…" + folder[-49:])
        imgui.pop_id()
