"""The start screen: templates, samples, recent scenes and those of the folder that the editor was started in."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import moderngl
from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.core.errors import FileError
from greenroom.editor.model import git, projects, samples
from greenroom.editor.model.browsing import name_order
from greenroom.storage.scene_format import SUFFIX

from ..dialogs import Dialog
from ..file_dialog import FileDialog
from ..service import Command, Service
from ..widgets import em, literal, note, tooltip
from .files import Files

if TYPE_CHECKING:
    from ..editor import Editor

_CARD = (11.2, 6.3)
"""A sample's picture, in font heights."""
_FILES_SHOWN = 6
_CARDS_ACROSS = 5


class Welcome(Service):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._previews: dict[Path, moderngl.Texture] = {}

    def commands(self) -> Iterator[Command]:
        yield Command("Help", "Start screen", self.show, icon=fa.ICON_FA_HOUSE)

    def show(self) -> None:
        self.editor.ask(StartScreen(self))

    def greet(self) -> None:
        """At a start with no file, unless there is something more pressing to ask, such as recovering work."""
        if not self.editor.dialogs:
            self.show()

    def ask_for_project(self, template: str) -> None:
        name, folder = "my-game" if template == projects.EMPTY else f"{template}-game", Path.cwd()
        free = next(each for number in count(1) if not (folder / (each := name + f"-{number}" * (number > 1))).exists())
        create = partial(self._create_project, template)
        self.editor.ask(FileDialog("Name the project's folder", str(folder), (), create, save_as=free, verb="Create"))

    def _create_project(self, template: str, paths: list[str]) -> None:
        folder = os.path.realpath(paths[0]).replace("\\", "/")
        projects.create_project(folder, template)
        # Without git, the project's README says how to set up merging later.
        with suppress(FileError):
            git.set_up(folder)
        self.editor.service(Files).open(f"{folder}/{projects.SCENE}")

    def preview(self, path: Path) -> imgui.ImTextureRef:
        if path not in self._previews:
            pixels = self.editor.document.assets.image(path.as_posix()).pixels
            texture = self._previews[path] = self.editor.ctx.texture((pixels.shape[1], pixels.shape[0]), 4, pixels)
            texture.build_mipmaps()
        return self.editor.painter.ref(self._previews[path])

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
        imgui.separator_text("New project")
        for index, (name, title) in enumerate(projects.CHOICES.items()):
            if index:
                imgui.same_line()
            self._draw_card(name, title, projects.preview_path(name), partial(self._welcome.ask_for_project, name))
        imgui.spacing()
        imgui.separator_text("Samples")
        for index, name in enumerate(self._samples):
            if index % _CARDS_ACROSS:
                imgui.same_line()
            open_it = partial(self._files.open, samples.PREFIX + name)
            self._draw_card(name, name.capitalize(), samples.preview_path(name), open_it)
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

    def _draw_card(self, name: str, title: str, picture: Path, chosen: Callable[[], object]) -> None:
        imgui.begin_group()
        if imgui.image_button(name, self._welcome.preview(picture), (em(_CARD[0]), em(_CARD[1]))):
            self.close(chosen)
        imgui.text_unformatted(title)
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
