"""Live reload: each open scene follows the files that it was made from."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from imgui_bundle import imgui

from greenroom.core.files import tells_of_missing_file
from greenroom.editor.model.document import Document
from greenroom.editor.model.watching import FileWatch, files_in_use
from greenroom.engine import engine_of

from ..service import Service
from .jobs import Jobs
from .repairing import REPAIR_HINT

if TYPE_CHECKING:
    from ..editor import Editor


class Watching(Service):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.subscribers: list[Callable[[set[str]], object]] = []
        """Called between gestures, after assets and instances are updated, with the paths that changed, came or went
        in the folders of the open scenes and of the files that they use."""
        self._watch = FileWatch()
        self._in_use: dict[Document, tuple[object, set[str]]] = {}
        """The files that each document uses, after what they were listed for."""

    @property
    def is_quiet(self) -> bool:
        """Whether a reload is safe: no drag or edit is in progress, and no job may be reading the assets."""
        editor = self.editor
        return not (imgui.is_any_mouse_down() or editor.document.history.has_open_edits or editor.service(Jobs).running)

    def poll(self) -> None:
        editor = self.editor
        if not self.is_quiet:
            return
        former = self._in_use
        self._in_use = {each: self._listed(each) for each in editor.documents}
        if self._in_use != former:
            self._watch.follow(set().union(*(files for _, files in self._in_use.values())))
        if changed := self._watch.changes():
            reloaded = {each: changed & files - {each.path} for each, (_, files) in self._in_use.items()}
            if names := sorted(map(os.path.basename, set().union(*reloaded.values()))):
                editor.messages.add("print", f"Reloaded {', '.join(names)}")
            for document, paths in reloaded.items():
                with editor.guard("Reloading"):
                    self.reload(document, paths)
            for subscriber in self.subscribers:
                with editor.guard("Reloading"):
                    subscriber(changed)

    def _listed(self, document: Document) -> tuple[object, set[str]]:
        state, known = (document.path, document.history.version, document.assets.files()), self._in_use.get(document)
        return known if known and known[0] == state else (state, files_in_use(document))

    def reload(self, document: Document, paths: set[str]) -> None:
        """Have a document read these files again, and update its instances."""
        if not paths:
            return
        instances = document.graph.instances
        with document.history.step("Keep tiles as their picture changes"):
            engine_of(document.scene).pin_to_assets(paths)
        document.assets.forget(*paths)
        known = {note for instance in instances.values() for note in instance.notes}
        document.follow_sources()
        for note, identity in {
            note: identity for identity, instance in instances.items() for note in instance.notes
        }.items():
            if note not in known:
                where = "" if document is self.editor.document else f"In {document.name}: "
                hint = f" {REPAIR_HINT}" if tells_of_missing_file(note) else ""
                self.editor.messages.add("warning", where + note + hint, object_id=identity)
        self.editor.keep_awake()

    def closed(self, document: Document) -> None:
        self._in_use.pop(document, None)

    def release(self) -> None:
        self._watch.close()
