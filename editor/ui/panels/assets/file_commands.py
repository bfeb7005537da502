"""What the Assets panel does to files: rename, move, copy, delete and find their uses."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from greenroom.core.errors import InvalidValueError
from greenroom.core.paths import is_same_file, is_within
from greenroom.editor.model import file_operations
from greenroom.editor.model.file_operations import checked_file_name, outermost, split_name
from greenroom.editor.model.importing import has_fixed_paths
from greenroom.editor.model.uses import Use, find_imports, find_uses, unsaved_texts
from greenroom.editor.ui.dialogs import NameDialog
from greenroom.editor.ui.services.copying_in import CopyingIn
from greenroom.editor.ui.services.files import Files
from greenroom.editor.ui.services.jobs import Jobs
from greenroom.editor.ui.services.moving import Moving
from greenroom.editor.ui.services.project import ProjectFiles
from greenroom.storage.scene_format import SUFFIX

from .actions import Actions
from .uses_dialog import UsesDialog

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor


class FileCommands:
    def __init__(self, editor: Editor, changed: Callable[[list[str]], object], reveal: Callable[[str], object]) -> None:
        """`changed` gets the paths that were made or removed. `reveal` goes to a file's folder and selects it."""
        self._editor, self._changed, self._reveal = editor, changed, reveal
        self._project = editor.service(ProjectFiles)
        self._clipboard: list[str] = []
        self._is_cut = False
        self._awaited: Use | None = None

    @property
    def can_paste(self) -> bool:
        return bool(self._clipboard)

    def edits(self, paths: list[str]) -> Actions:
        """The commands of the Edit menu, for files."""
        commands: Actions = {
            "Cut": partial(self._hold, paths, is_cut=True),
            "Copy": partial(self._hold, paths, is_cut=False),
            "Duplicate": partial(self.copy_to, "", paths),
            "Rename": partial(self._ask_name, paths),
            "Delete": partial(self._ask_to_delete, paths),
        }
        return commands if paths else dict.fromkeys(commands, lambda: None)

    def menu(self, paths: list[str]) -> Actions:
        commands: Actions = {"Find uses": partial(self._with_uses, paths, self._list_uses), **self.edits(paths)}
        return {label: run for label, run in commands.items() if label != "Rename" or len(paths) == 1}

    def _hold(self, paths: list[str], *, is_cut: bool) -> None:
        self._clipboard, self._is_cut = paths, is_cut
        self._editor.messages.add("info", f"Paste in another folder to {'move' if is_cut else 'copy'} {_named(paths)}")

    def paste(self, folder: str) -> None:
        if self._is_cut:
            paths, self._clipboard = self._clipboard, []
            self.move_to(folder, paths)
        elif self._clipboard:
            self.copy_to(folder, self._clipboard)

    def _ask_name(self, paths: list[str]) -> None:
        if len(paths) > 1:
            raise InvalidValueError("Select one file or folder to rename.")
        (path,) = paths
        stem, suffix = split_name(path)

        def renamed(name: str) -> str:
            ending = "" if name.lower().endswith(suffix.lower()) else suffix
            return f"{os.path.dirname(path)}/{checked_file_name(name)}{ending}"

        def check(name: str) -> None:
            # Where letter case does not count, the file itself is found under its new name.
            if os.path.lexists(new := renamed(name)) and not is_same_file(new, path):
                raise InvalidValueError(f"{os.path.basename(new)} exists.")

        dialog = NameDialog(
            f"Rename {stem}{suffix}", lambda name: self._move({path: renamed(name)}), stem, "Rename", check
        )
        self._editor.ask(dialog)

    def move_to(self, folder: str, paths: list[str]) -> None:
        self._move({path: f"{folder}/{os.path.basename(path)}" for path in paths})

    def _move(self, moves: dict[str, str]) -> None:
        if moves := {old: new for old, new in moves.items() if old != new}:
            self._editor.service(Moving).move(moves, then=partial(self._changed, list(moves.values())))

    def copy_to(self, folder: str, paths: list[str]) -> None:
        """With no folder, each copy lies beside its original."""
        editor, project = self._editor, self._project.folder
        # A model cannot be told where its textures are, so in another folder it needs copies of them.
        bringing = [
            path
            for path in paths
            if folder not in ("", os.path.dirname(path))
            and (has_fixed_paths(path) or (is_within(folder, project) and not is_within(path, project)))
        ]
        if bringing:
            editor.service(CopyingIn).copy_to(folder, bringing, self._changed)
        plain = outermost(sorted(set(paths).difference(bringing)))

        def copy(progress: Callable[[float], None]) -> tuple[list[str], list[str]]:
            copies, lost = [], []
            for path in plain:
                copies.append(file_operations.duplicate(path, folder or os.path.dirname(path)))
                lost += file_operations.lost_by_copy(path, copies[-1])
                progress(len(copies) / len(plain))
            return copies, lost

        def copied(result: tuple[list[str], list[str]]) -> None:
            editor.messages.add("info", f"Made {_named(result[0])}")
            for warning in result[1]:
                editor.messages.add("warning", warning)
            self._changed(result[0])

        if plain:
            editor.service(Jobs).start(f"Copying {_named(plain)}", copy, copied, writes=True)

    def _with_uses(self, paths: list[str], then: Callable[[list[str], list[Use]], object]) -> None:
        project, folder = self._project.folder, self._editor.document.folder
        unsaved = unsaved_texts(self._editor.documents)
        self._editor.service(Jobs).search(
            f"Finding the uses of {_named(paths)}",
            project,
            lambda: find_uses(project, paths, unsaved) + find_imports(project, paths, folder),
            lambda found: found.cancelled() or then(paths, found.result()),
        )

    def _list_uses(self, paths: list[str], uses: list[Use]) -> None:
        text = "Click a use to go to it." if uses else "Nothing in the project uses it."
        text += " Paths in Python code are not listed."
        self._editor.ask(UsesDialog(f"Uses of {_named(paths)}", text, uses, self._project.folder, self._show))

    def _ask_to_delete(self, paths: list[str]) -> None:
        paths, project = outermost(paths), self._project.folder
        if above := next((path for path in paths if os.path.isdir(path) and is_within(project, path)), ""):
            raise InvalidValueError(f"{above} holds the whole project, so it is not deleted from here.")
        self._with_uses(paths, self._confirm_deleting)

    def _confirm_deleting(self, paths: list[str], uses: list[Use]) -> None:
        going, below = set(paths), tuple(f"{path}/" for path in paths if os.path.isdir(path))
        uses = [use for use in uses if use.file not in going and not use.file.startswith(below)]
        text = "You can restore it from the system's trash, but not with Undo."
        text = f"{text} These use it, and would miss it:" if uses else text
        delete = partial(self._delete, paths)
        self._editor.ask(UsesDialog(f"Delete {_named(paths)}?", text, uses, self._project.folder, self._show, delete))

    def _delete(self, paths: list[str]) -> None:
        try:
            for path in paths:
                file_operations.trash(path)
        finally:
            self._changed(paths)
        self._editor.messages.add("info", f"Moved {_named(paths)} to the trash")

    def _show(self, use: Use) -> None:
        if use.file.lower().endswith(SUFFIX) or not os.path.exists(use.file):
            self._awaited = use
            if os.path.exists(use.file) and not self._editor.document.is_at(use.file):
                self._editor.service(Files).open(use.file)
        else:
            self._reveal(use.file)

    def update(self) -> None:
        """Select the object of a use, once its scene is in front."""
        if (use := self._awaited) is None:
            return
        editor = self._editor
        if editor.document.is_at(use.file) or not (editor.document.path or os.path.exists(use.file)):
            self._awaited = None
            if obj := editor.shown.graph.objects.get(use.object_id or 0):
                editor.show_objects([obj])
        elif not (editor.dialogs or editor.service(Jobs).running):
            self._awaited = None


def _named(paths: list[str]) -> str:
    return os.path.basename(paths[0]) if len(paths) == 1 else f"{len(paths):,} files"
