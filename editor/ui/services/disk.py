"""What happens when git, a script or another editor changes an open scene's file."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from greenroom.core.errors import GreenroomError
from greenroom.core.files import read_file
from greenroom.core.paths import real_path
from greenroom.editor.model import disk
from greenroom.editor.model.document import Document, content_of
from greenroom.editor.model.watching import files_in_use
from greenroom.storage.scene_format import MAX_BYTES, read_scene

from ..dialogs import Action, Question
from ..service import Service
from .watching import Watching

if TYPE_CHECKING:
    from ..editor import Editor

_TITLE = "Changed on disk"


class DiskChanges(Service):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._due: set[Document] = set()
        self._told: dict[Document, tuple[bytes | None, bytes | None]] = {}
        """Each file's old and new content at the last notice, so that one change is reported once."""
        editor.service(Watching).subscribers.append(self._changed)

    def opened(self) -> None:
        self._due.add(self.editor.document)

    def closed(self, document: Document) -> None:
        self._due.discard(document)
        self._told.pop(document, None)

    def _changed(self, paths: set[str]) -> None:
        self._due |= {each for each in self.editor.documents if each.path in paths}

    def poll(self) -> None:
        editor = self.editor
        if not self._due or editor.playing or editor.dialogs or not editor.service(Watching).is_quiet:
            return
        due, self._due = self._due, set()
        # A tab with edits is asked about when it comes to the front.
        for document in editor.documents:
            if document in due and (document is editor.document or not document.unsaved):
                self._follow(document)

    def _follow(self, document: Document) -> None:
        editor, content = self.editor, content_of(document.path)
        told, self._told[document] = self._told.get(document), (document.on_disk, content)
        if document.path is None or content == document.on_disk or told == self._told[document]:
            return
        editor.keep_awake()
        if content is None and os.path.isfile(document.path):
            editor.messages.add("warning", f"{document.path} changed on disk, and cannot be read.")
        elif content is None:
            editor.messages.add("warning", f"{document.path} is gone from disk. Save to write it again.")
        elif document.unsaved:
            self._ask(document.path, content, None)
        else:
            try:
                self._reload(document, document.path, content)
            except GreenroomError as error:
                editor.messages.add("warning", f"The file changed on disk, and was not reloaded. {error}")

    def pass_on(self, saver: Document | None, written: list[str]) -> None:
        """Bring the other tabs up to date with files that one has saved. Edits to the same file are merged unasked."""
        editor, real = self.editor, set(map(real_path, written))
        for document in editor.documents:
            if document is saver:
                continue
            with editor.guard(f"Updating {document.name}"):
                used = {path for path in files_in_use(document) - {document.path} if real_path(path) in real}
                editor.service(Watching).reload(document, used)
                path = document.path
                if path and real_path(path) in real and (content := read_file(path, MAX_BYTES)) != document.on_disk:
                    (self._merge if document.unsaved else self._reload)(document, path, content)

    def _merge(self, document: Document, path: str, content: bytes) -> None:
        if conflicts := disk.merge(document, path, content):
            self.editor.messages.add(
                "warning", f"Merged {document.name}, with conflicts to resolve: {len(conflicts):,}."
            )
        else:
            self.editor.messages.add("info", f"Merged what was applied to {document.name} with the edits in its tab")

    def before_save(self, path: str, resume: Callable[[], None]) -> bool:
        """The file is read afresh: nothing here relies on the change having been noticed."""
        document = self.editor.document
        if document.path is None or not document.is_at(path):
            return True
        if (content := content_of(document.path)) == document.on_disk or not os.path.isfile(document.path):
            return True
        self._told[document] = document.on_disk, content
        self._ask(document.path, content, resume)
        return False

    def _ask(self, path: str, found: bytes | None, save: Callable[[], None] | None) -> None:
        """`found` is None if the file could not be read."""
        document = self.editor.document

        def merge() -> None:
            if conflicts := disk.merge(document, path, content):
                self.editor.messages.add("warning", f"Merged, with conflicts to resolve: {len(conflicts):,}.")
            elif save:
                save()
            else:
                self.editor.messages.add("info", f"Merged your edits with {document.name}")

        def keep() -> None:
            document.note_on_disk(found, saved=False)
            if save:
                save()

        overwrite = "Overwrite" if save else "Keep mine"
        answers: dict[str, Action | None]
        try:
            content = read_file(path, MAX_BYTES) if found is None else found
            read_scene(content, path)
        except GreenroomError as error:
            text = f"Something else changed {document.name}, and it cannot be read now.\n\n{error}"
            answers = {"Cancel": None, overwrite: keep}
        else:
            changes = "".join(f"  \u2022 {line}\n" for line in disk.summary(document, path, content))
            text = (
                f"Something else changed {document.name} while you were editing it.\n{changes}\n"
                "Merge: keep both sets of changes.\n"
                f"{overwrite}: give up the changes on disk{'' if save else ', when you next save'}.\n"
                "Reload: give up your edits.\n\n"
                "Merge and Reload can be undone."
            )
            answers = {
                "Merge": merge,
                overwrite: keep,
                "Reload": lambda: self._reload(document, path, content),
                "Cancel": None,
            }
        self.editor.ask(Question(_TITLE, text, answers))

    def _reload(self, document: Document, path: str, content: bytes) -> None:
        disk.reload(document, path, content)
        self.editor.messages.add("info", f"Reloaded {document.name}")
