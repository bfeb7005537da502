"""Scripts in the editor: asking before they run, loading them to show their fields, and following their files."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from io import StringIO
from typing import TYPE_CHECKING, TextIO

from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.core.errors import ScriptError
from greenroom.editor.model import desktop, scripts
from greenroom.editor.model.document import Document
from greenroom.editor.model.lending import is_main_program
from greenroom.editor.model.project_files import file_stamp
from greenroom.engine import engine_of
from greenroom.scene.component import Placeholder
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import components_of
from greenroom.scene.objects import GameObject
from greenroom.simulation.scripting.failures import users_traceback
from greenroom.simulation.scripting.loader import imported_by_program, is_forbidden
from greenroom.storage.dependencies import script_file

from ..dialogs import Question
from ..file_dialog import FileDialog
from ..service import Command, Service
from .project import ProjectFiles
from .watching import Watching

if TYPE_CHECKING:
    from ..editor import Editor

_MOST_LINES = 200
"""The limit on lines printed in one frame. The console keeps the last ones."""


class _Copying(StringIO):
    """Also writes to the terminal, where a script's `breakpoint()` needs to be seen."""

    def __init__(self, terminal: TextIO | None) -> None:
        super().__init__()
        self._terminal = terminal

    def write(self, text: str) -> int:
        if self._terminal is not None:
            with suppress(OSError, ValueError):
                print(text, end="", file=self._terminal, flush=True)
        return super().write(text)


class Scripts(Service):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._trust = scripts.Trust(editor.settings)
        self._refused: set[str] = set()
        self._failures: dict[str, str] = {}
        self._reloaded: dict[str, object] = {}
        editor.service(Watching).subscribers.append(self._reload)

    def commands(self) -> Iterator[Command]:
        yield Command("Create", "New script…", self.new_script, icon=fa.ICON_FA_CODE, group=90)
        yield Command("Play", "Load scripts…", self.ask_trust, enabled=lambda: self._refused, group=90)

    def opened(self) -> None:
        self._refused.clear()
        self.guard(self.editor.document)
        self._try_all_again()

    def guard(self, document: Document) -> None:
        """Ensure that a scene loads no script from a folder that is not trusted."""

        def objection(file: str) -> str:
            if not (folder := self._untrusted(file, document.folder)):
                return ""
            self._refused.add(folder)
            return f"The scripts in {folder} have not been allowed to run."

        document.simulation.scripts.loader.objection = objection

    def _untrusted(self, file: str, scene_folder: str) -> str:
        """A file that the program which opened the editor has imported has run already, so nothing is asked."""
        is_lent = any(each.is_lent for each in self.editor.documents)
        if is_lent and imported_by_program(file, os.path.realpath(file)):
            return ""
        return self._trust.missing(file, scene_folder)

    def _try_all_again(self) -> None:
        self._failures.clear()
        self._dormant = self.editor.document.graph.watch(Placeholder)

    def is_trusted(self, key: str) -> bool:
        return not self._untrusted(script_file(key), self.editor.document.folder)

    def failure(self, key: str) -> str:
        """Why a trusted script did not load, or ""."""
        return self._failures.get(key, "")

    def ask_trust(self, then: Callable[[], object] = lambda: None) -> None:
        """`then` runs once every script of the scene may run, which is at once if that was agreed before."""
        document = self.editor.shown
        files = scripts.script_files(document.graph)
        folders = sorted({self._untrusted(file, document.folder) for file in files} - {""} | self._refused)

        def grant() -> None:
            self._trust.grant(folders)
            self._refused.clear()
            self._try_all_again()
            then()

        if not folders:
            then()
            return
        text = (
            "This scene has Python scripts in\n\n{}\n\nA script can do whatever a program on this computer can. "
            "Run them only if you trust who wrote them. You will not be asked about these folders again."
        ).format("\n".join(folders))
        self.editor.ask(Question("Run this folder's scripts?", text, {"Trust and run": grant, "Cancel": None}))

    def update(self) -> None:
        """Load the trusted scripts that have come into the edited scene, so that their fields show."""
        runner, items = self.editor.document.simulation.scripts, self._dormant.table.items
        if self.editor.playing:
            with self.console():
                engine_of(self.editor.playing.scene).simulation.scripts.wake_all()
        # Undo can bring back a script whose file has been saved since.
        runner.follow_table()
        passed_over = set(self._failures)
        for slot in self._dormant.changed():
            dormant = items[slot]
            if dormant is None or state_of(dormant).key in passed_over or not script_file(state_of(dormant).key):
                continue
            try:
                with self.console():
                    runner.load(dormant)
            except ScriptError as error:
                passed_over.add(state_of(dormant).key)
                # A trusted script may import from a folder that is not trusted yet. That is no fault in it.
                if not is_forbidden(error):
                    self._failures[state_of(dormant).key] = str(error)
                    self.report(error)

    @contextmanager
    def console(self) -> Iterator[None]:
        """Send what scripts print to the editor's messages."""
        printed = _Copying(sys.stdout)
        try:
            with redirect_stdout(printed), redirect_stderr(printed):
                yield
        finally:
            for line in printed.getvalue().splitlines()[-_MOST_LINES:]:
                self.editor.messages.add("print", line)

    def report(self, error: ScriptError) -> None:
        self.editor.messages.add("error", str(error), users_traceback(error), error.object_id)

    def poll(self) -> None:
        if self.editor.service(Watching).is_quiet:
            self._reload(self.editor.service(ProjectFiles).changes())

    def _reload(self, paths: set[str]) -> None:
        # The project's index and the watch on the files in use may both report one change.
        stamps = {
            path: file_stamp(path) for path in paths if path.lower().endswith(".py") and not is_main_program(path)
        }
        editor, files = self.editor, sorted(path for path in stamps if self._reloaded.get(path) != stamps[path])
        self._reloaded |= stamps
        if not files:
            return
        failures, reloaded = {}, False
        for document in filter(None, (*editor.documents, editor.playing)):
            try:
                with self.console():
                    reloaded |= document.simulation.reload_scripts(files)
            except ScriptError as error:
                failures[str(error)] = error
        for failure in failures.values():
            self.report(failure)
        if reloaded and not failures:
            editor.messages.add("info", f"Reloaded {', '.join(map(os.path.basename, files))}")
        self._try_all_again()
        editor.keep_awake()

    def add(self, objects: Iterable[GameObject], key: str) -> None:
        """Put a script on each of the objects that lacks it."""
        for obj in objects:
            if key not in components_of(obj):
                scripts.add_script(obj, key)
        if not self.is_trusted(key):
            self.ask_trust()

    def new_script(self, folder: str = "") -> None:
        def create(paths: list[str]) -> None:
            key = scripts.write_new_script(paths[0])
            self.editor.messages.add("info", f"Wrote {paths[0]}. Whenever you save it, it is loaded again.")
            self.add(self.editor.shown.selection.objects, key)

        folder = folder or self.editor.document.folder
        self.editor.ask(FileDialog("New script", folder, (".py",), create, save_as="script.py"))

    def edit(self, file: str) -> None:
        # A scene may call any file a script, and the desktop would run a .desktop or .command file that it is told to
        # open. Windows would run a .py file too, and macOS may. Where it is not safe, the file's folder is shown.
        safe = sys.platform == "linux" or (sys.platform == "darwin" and self.is_trusted(f"{file}:"))
        (
            desktop.open_file
            if safe and os.path.realpath(file).endswith((".py", ".glsl"))
            else desktop.show_in_file_manager
        )(file)
