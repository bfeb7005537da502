"""Import, and placing files in the scene."""

import os
from collections.abc import Callable, Iterator

from imgui_bundle import icons_fontawesome_6 as fa
from pyglm import glm

from greenroom.assets.file_kinds import is_foreign
from greenroom.core.errors import GreenroomError
from greenroom.editor.model import operations
from greenroom.editor.model.document import Document
from greenroom.scene.objects import GameObject
from greenroom.storage.preloading import preload

from ..file_dialog import FileDialog
from ..panels.viewport.arriving import Arriving
from ..service import Command, Service
from .converting import Converting
from .copying_in import CopyingIn
from .files import PLACEABLE, Files, is_placeable
from .jobs import Jobs, Progress


class Importing(Service):
    def commands(self) -> Iterator[Command]:
        yield Command("File", "Import…", self._choose_and_place, ("Ctrl+I",), fa.ICON_FA_FILE_IMPORT, group=30)

    def _choose_and_place(self) -> None:
        settings, converting = self.editor.settings, self.editor.service(Converting)

        def chosen(paths: list[str]) -> None:
            settings.set("import_folder", os.path.dirname(paths[0]))
            if others := converting.convert(paths):
                self.place(others)

        folder = settings.get("import_folder", self.editor.document.folder)
        self.editor.ask(FileDialog("Import", folder, (*PLACEABLE, *converting.suffixes), chosen, several=True))

    def place(
        self,
        paths: list[str],
        parent: GameObject | None = None,
        at: glm.dvec3 | None = None,
        then: Callable[[], object] = lambda: None,
    ) -> None:
        """Read files on a thread, then place them as one undo step: at `at`, else on `parent`, else in view.

        `then` runs within that step, once they are selected. Files from outside the project are copied in first.
        """
        self.editor.service(CopyingIn).use(paths, lambda usable: self._place(usable, parent, at, then))

    def _place(
        self, paths: list[str], parent: GameObject | None, at: glm.dvec3 | None, then: Callable[[], object]
    ) -> None:
        editor, document = self.editor, self.editor.shown
        arriving = editor.service(Arriving)
        surface = arriving.surface_in_view() if at is None and parent is None else None
        at = glm.dvec3(*surface.point.tolist()) if surface else at

        def read(progress: Progress) -> list[GreenroomError | None]:
            return [
                try_preload(document, path, lambda share, done=done: progress((done + share) / len(paths)))
                for done, path in enumerate(paths)
            ]

        def put_in(failures: list[GreenroomError | None]) -> None:
            for failure in filter(None, failures):
                editor.messages.add("error", str(failure))
            good = [path for path, failure in zip(paths, failures, strict=True) if not failure]
            if good and editor.shown is document:
                with document.history.step(f"Place {label}"):
                    placed = operations.place_files(document, good, parent if parent and parent.alive else None, at)
                    if surface:
                        arriving.settle(surface)
                    then()
                for obj in placed:
                    for note in document.graph.instances[obj.id].notes:
                        editor.messages.add("warning", note, object_id=obj.id)

        label = os.path.basename(paths[0]) if len(paths) == 1 else f"{len(paths)} files"
        editor.service(Jobs).start(f"Importing {label}", read, put_in)

    def take_files(self, paths: list[str]) -> list[str]:
        """A scene file that is dropped on an untouched new scene opens. Otherwise it is placed, as models are."""
        placeable = [path for path in paths if is_placeable(path)]
        document = self.editor.document
        if (
            len(placeable) == 1
            and not is_foreign(placeable[0])
            and not (document.path or document.opened_from or document.unsaved)
        ):
            self.editor.service(Files).open(placeable[0])
        elif placeable:
            self.place(placeable)
        return [path for path in paths if path not in placeable]


def try_preload(document: Document, path: str, progress: Callable[..., None]) -> GreenroomError | None:
    """Read a file and what it uses into the document's caches. Returns the failure, if any."""
    try:
        preload(document.prefabs, path, progress)
    except GreenroomError as error:
        return error
    return None
