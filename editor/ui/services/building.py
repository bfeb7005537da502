"""File > Build."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.core.errors import GreenroomError
from greenroom.core.paths import project_folder, resolved_path
from greenroom.core.user_data import file_name
from greenroom.editor.model.building.background import BackgroundBuild
from greenroom.editor.model.building.output import check_output
from greenroom.editor.model.desktop import show_in_file_manager, start_game
from greenroom.editor.model.project_files import short_path
from greenroom.storage.project import Project, has_project_file, read_project

from .. import theme
from ..dialogs import Dialog, Question, enter_pressed
from ..file_dialog import FolderDialog
from ..service import Command, Service
from ..widgets import colored, em, icon_button, note
from .files import Files
from .tabs import Tabs

if TYPE_CHECKING:
    from ..editor import Editor

_FOLDERS = "build_folders"
"""The setting that holds the last folder for each project."""
_MOST_LISTED = 8
_LONGEST_LISTED = 400


class BuildDialog(Dialog):
    title = "Build"

    def __init__(self, editor: Editor, project: Project, first: str, folder: str, then: Callable[[str], None]) -> None:
        self._editor, self._project, self._first, self._folder, self._then = editor, project, first, folder, then
        self._complaint = ""

    def draw(self) -> None:
        imgui.push_text_wrap_pos(em(35))
        imgui.text_unformatted(f"Make a folder that runs {self._project.name} with no Python.")
        note(f"It starts with {short_path(self._first, self._project.folder)}, and runs on systems like this one.")
        imgui.spacing()
        imgui.set_next_item_width(em(32))
        self._folder = imgui.input_text_with_hint("##Folder", "Folder", self._folder)[1]
        imgui.same_line()
        if icon_button(fa.ICON_FA_FOLDER_OPEN, "Choose a folder"):
            self.close(self._browse)
        if self._complaint:
            with colored(text=theme.WARNING):
                imgui.text_unformatted(self._complaint)
        imgui.pop_text_wrap_pos()
        imgui.spacing()
        if (pressed := self.buttons(["Build", "Cancel"])) == "Cancel":
            self.close()
        elif (pressed or enter_pressed()) and self._folder.strip():
            try:
                check_output(Path(folder := self._typed()), self._project.folder)
            except (GreenroomError, OSError, ValueError) as error:
                self._complaint = str(error)
            else:
                self.close(partial(self._then, folder))

    def _typed(self) -> str:
        return str(resolved_path(self._project.folder, self._folder.strip().strip('"')))

    def _browse(self) -> None:
        def ask_again(folder: str) -> None:
            self._editor.ask(BuildDialog(self._editor, self._project, self._first, folder, self._then))

        above, name = os.path.split(self._typed())
        self._editor.ask(FolderDialog("Build into", above, name, ask_again))


class Building(Service):
    running: BackgroundBuild | None = None
    _shown = "", 0.0

    def commands(self) -> Iterator[Command]:
        yield Command(
            "File", "Build…", self._begin, ("Ctrl+Alt+B",), fa.ICON_FA_HAMMER, lambda: not self.running, group=31
        )

    def _begin(self) -> None:
        # Leaving the tab settles what is being typed, and Play.
        self.editor.service(Tabs).leave(self._settle)

    def _settle(self) -> None:
        editor, files = self.editor, self.editor.service(Files)
        if not editor.document.path:
            text = "A game is built from files. Save this scene first."
            editor.ask(Question("Build", text, {"Save…": lambda: files.save_as(self._settle), "Cancel": None}))
        elif names := [tab.name for tab in editor.tabs if tab.unsaved]:
            text = f"A game is built from the saved files. There are unsaved changes in {', '.join(names)}."
            answers = {"Save all": lambda: files.save_all(self._choose), "Don't save": self._choose, "Cancel": None}
            editor.ask(Question("Unsaved changes", text, answers))
        else:
            self._choose()

    def _choose(self) -> None:
        editor = self.editor
        project = read_project(project_folder(editor.document.folder))
        has_first = has_project_file(project.folder) and (
            "first_scene" in project.values or os.path.isfile(project.first_scene)
        )
        first = project.first_scene if has_first else str(editor.document.path)
        beside = f"{os.path.dirname(project.folder).rstrip('/')}/{file_name(project.name)} build"
        folder = str(editor.settings.get(_FOLDERS, {}).get(project.folder, beside))

        def start(chosen: str) -> None:
            editor.settings.set(_FOLDERS, editor.settings.get(_FOLDERS, {}) | {project.folder: chosen})
            self.running = BackgroundBuild(project.folder if has_first else first, chosen)

        editor.ask(BuildDialog(editor, project, first, folder, start))

    def poll(self) -> None:
        # Frames take processor time from the build, so there is one only when it has news.
        if (build := self.running) and (build.has_ended or self._shown != (build.doing, build.share)):
            self._shown = build.doing, build.share
            self.editor.keep_awake()

    def update(self) -> None:
        # The result must not take a key or a click that was meant for something else.
        is_busy = imgui.is_any_mouse_down() or imgui.get_io().want_text_input
        if (build := self.running) and build.has_ended and not is_busy:
            self.running = None
            self._report(build)

    def _report(self, build: BackgroundBuild) -> None:
        editor = self.editor
        if build.program:
            text = f"{os.path.basename(build.program)} is in {build.folder} ({build.size / 1e6:,.0f} MB)."
            editor.messages.add("print", text)
            answers = {
                "Run": partial(start_game, build.program),
                "Show folder": partial(show_in_file_manager, build.folder),
                "Close": None,
            }
            editor.ask(Question("Built", f"{text} Give the whole folder to your players.", answers))
        elif build.is_cancelled:
            editor.messages.add("info", "The build was cancelled")
        else:
            editor.messages.add("print", "\n  ".join(["Nothing was built:", *build.problems]))
            shown = [f"• {each[:_LONGEST_LISTED]}" for each in build.problems[:_MOST_LISTED]]
            editor.ask(
                Question("Nothing was built", "\n\n".join([*shown, "The Console has the full list."]), {"OK": None})
            )

    def status(self) -> None:
        if build := self.running:
            imgui.progress_bar(build.share, (em(8), 0), "")
            if icon_button(fa.ICON_FA_XMARK, "Cancel the build"):
                build.cancel()
            imgui.text_unformatted(build.doing)
            imgui.separator()

    def release(self) -> None:
        if self.running:
            self.running.cancel()
            self.running.wait()
