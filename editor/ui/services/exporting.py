"""File > Export."""

import os
from collections.abc import Iterator
from functools import partial

from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.core.collector import collector_paused
from greenroom.prefabs.instancing import stem
from greenroom.scene.snapshots import snapshot
from greenroom.storage.dependencies import dependencies_of_records
from greenroom.storage.export.glb import SUFFIX, export_glb
from greenroom.storage.export.outside import OutsideFilesError
from greenroom.storage.overwriting import check_output

from ..dialogs import Question
from ..file_dialog import FileDialog
from ..service import Command, Service
from .jobs import Jobs, Progress

_MOST_LISTED = 12


class Exporting(Service):
    def commands(self) -> Iterator[Command]:
        yield Command("File", "Export…", self._choose, ("Ctrl+Shift+E",), fa.ICON_FA_FILE_EXPORT, group=31)

    def _choose(self) -> None:
        editor, document = self.editor, self.editor.document
        folder = editor.settings.get("export_folder", document.folder)
        name = stem(document.name) + " export" * document.name.lower().endswith(SUFFIX) + SUFFIX
        editor.ask(FileDialog("Export", folder, (SUFFIX,), lambda paths: self.export(paths[0]), save_as=name))

    def export(self, path: str, *, allow_outside: bool = False) -> None:
        """Export a snapshot of the scene on a thread, so that editing can go on."""
        editor, document = self.editor, self.editor.document
        editor.settings.set("export_folder", os.path.dirname(path))
        with collector_paused():
            records, assets, folder = snapshot(document.scene.root), document.assets, document.folder

        def write(progress: Progress) -> list[str] | OutsideFilesError:
            check_output(path, partial(dependencies_of_records, records, assets), override="")
            try:
                return export_glb(records, assets, path, progress, scene_folder=folder, allow_outside=allow_outside)
            except OutsideFilesError as error:
                return error

        def finish(outcome: list[str] | OutsideFilesError) -> None:
            if isinstance(outcome, OutsideFilesError):
                self._ask_about(outcome, path)
            else:
                self._report(os.path.basename(path), outcome)

        editor.service(Jobs).start(f"Exporting {os.path.basename(path)}", write, finish, writes=True)

    def _ask_about(self, outside: OutsideFilesError, path: str) -> None:
        # Console only: a toast would outlast the question, and read as a failure whatever the answer was.
        self.editor.messages.add("print", "\n  ".join([f"Files outside {outside.project}:", *outside.files]))
        text = (
            f"The export would hold the content of files outside {outside.project}:\n\n{_listed(outside.files)}\n\n"
            f"Whoever gets the export can read them.\n\n{outside.explanation}"
        )
        answers = {"Cancel": None, "Pack them": partial(self.export, path, allow_outside=True)}
        self.editor.ask(Question("Pack files from outside?", text, answers))

    def _report(self, name: str, losses: list[str]) -> None:
        self.editor.messages.add("info", f"Exported {name}", "\n".join(f"Not carried: {line}" for line in losses))
        if losses:
            text = f"{name} was written. It does not carry:\n\n{_listed(losses)}"
            self.editor.ask(Question("Exported", text, {"OK": None}))


def _listed(lines: list[str]) -> str:
    shown = [f"• {line}" for line in lines[:_MOST_LISTED]]
    return "\n".join(shown + ["The Console lists the rest."] * (len(lines) > _MOST_LISTED))
