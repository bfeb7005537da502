"""New, Open, Save and Quit."""

import os
from collections.abc import Callable, Iterator
from functools import partial

from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.assets.file_kinds import MODEL_SUFFIXES, is_foreign
from greenroom.core.errors import GreenroomError
from greenroom.editor.model import samples
from greenroom.editor.model.document import Document
from greenroom.engine import absolute
from greenroom.prefabs.instancing import stem
from greenroom.scene.component_state import state_of
from greenroom.scene.registry import registry
from greenroom.storage.prefab_cache import PrefabCache
from greenroom.storage.preloading import preload, preload_used
from greenroom.storage.scene_format import SUFFIX

from ..dialogs import Question
from ..entry import Entry
from ..file_dialog import FileDialog
from ..service import Command, Service
from .jobs import Jobs, Progress

PLACEABLE = (SUFFIX, *MODEL_SUFFIXES, *(suffix for importer in registry().importers for suffix in importer.suffixes))


def is_placeable(path: str) -> bool:
    """Of the files that end in plain `.json`, only Tiled's maps are."""
    return path.lower().endswith(SUFFIX) or is_foreign(path)


class _Unsaved(Question):
    guards_work = True


class Files(Service):
    def commands(self) -> Iterator[Command]:
        yield Command("File", "New", self.new, ("Ctrl+N",), fa.ICON_FA_FILE, group=10)
        yield Command("File", "Open…", self.choose_and_open, ("Ctrl+O",), fa.ICON_FA_FOLDER_OPEN, group=10)
        for path in self.editor.settings.recent_files:
            yield Command("File/Open recent", path, partial(self.open, path), group=10)
        for name in samples.sample_names():
            yield Command("File/Open sample", name.capitalize(), partial(self.open, samples.PREFIX + name), group=10)
        yield Command("File", "Save", self.save, ("Ctrl+S",), fa.ICON_FA_FLOPPY_DISK, group=20)
        yield Command("File", "Save as…", self.save_as, ("Ctrl+Shift+S",), group=20)
        yield Command("File", "Quit", self.quit, ("Ctrl+Q",), group=90)

    def unless_unsaved(self, action: Callable[[], object]) -> None:
        """Run something that discards every open document, once their changes are saved or knowingly given up."""

        def next_document() -> None:
            if any(each.is_only_copy for each in self.editor.behind):
                self.editor.go_back()
                self.unless_unsaved(action)
            else:
                action()

        self.once_settled(next_document)

    def once_settled(self, action: Callable[[], object]) -> None:
        """Run something once the changes to the document in front are saved or knowingly given up."""
        editor, document = self.editor, self.editor.document
        editor.service(Entry).leave_field()
        if not all(part.before_closing(partial(self.once_settled, action)) for part in editor.services):
            return
        if not document.is_only_copy:
            action()
            return
        answers = {"Save": lambda: self.save(action), "Don't save": action, "Cancel": None}
        text = "Save the changes to {}?" if document.unsaved else "{} is gone from disk. Save it again?"
        editor.ask(
            _Unsaved("Unsaved changes", text.format(", ".join([document.name, *_prefab_names(document)])), answers)
        )

    def new(self) -> None:
        self.unless_unsaved(lambda: self.editor.replace_document(Document.new()))

    def quit(self) -> None:
        if not any(dialog.guards_work for dialog in self.editor.dialogs):
            self.editor.dialogs.clear()
            self.unless_unsaved(self.editor.finish)

    def choose_and_open(self) -> None:
        self.editor.ask(FileDialog("Open", self.editor.document.folder, PLACEABLE, lambda paths: self.open(paths[0])))

    def open(self, path: str) -> None:
        """A sample opens as the user's own copy. The open document stays if the file cannot be read."""

        def read(progress: Progress) -> Document:
            file, prefab_cache = samples.file_to_edit(path), PrefabCache()
            if is_foreign(file):
                preload(prefab_cache, absolute(file), progress)
                return Document.open(file, prefab_cache)
            document = Document.open(file, prefab_cache)
            components = document.graph.tables.components()
            preload_used(prefab_cache.assets, ((type(each), state_of(each).values) for each in components), progress)
            return document

        def edits() -> object:
            return [(each, each.history.version) for each in (self.editor.document, self.editor.shown)]

        def start() -> None:
            settled = edits()

            def show(document: Document) -> None:
                if edits() == settled:
                    self.show(document)
                else:
                    self.unless_unsaved(lambda: self.show(document))

            self.editor.service(Jobs).start(f"Opening {os.path.basename(path)}", read, show)

        self.unless_unsaved(start)

    def show(self, document: Document) -> None:
        self.editor.replace_document(document)
        if document.opened_from:
            self.editor.settings.note_recent(document.opened_from)

    def save(self, then: Callable[[], object] | None = None) -> None:
        """`then` runs only if the file was written."""
        if path := self.editor.document.path:
            self._write(path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        document = self.editor.document
        name = stem(document.name) + SUFFIX
        self.editor.ask(
            FileDialog("Save as", document.folder, (SUFFIX,), lambda paths: self._write(paths[0], then), save_as=name)
        )

    def _write(self, path: str, then: Callable[[], object] | None) -> None:
        editor = self.editor
        if not all(part.before_save(path, lambda: self._write(path, then)) for part in editor.services):
            return
        prefabs = _prefab_names(editor.document)
        try:
            editor.document.save(path)
        except GreenroomError as error:
            editor.messages.add("error", str(error))
            answers = {"Save elsewhere…": lambda: self.save_as(then), "Cancel": None}
            editor.ask(Question("The scene was not saved", str(error), answers))
            return
        editor.settings.note_recent(editor.document.path or path)
        editor.messages.add("info", f"Saved {', '.join([editor.document.name, *prefabs])}")
        if then:
            then()


def _prefab_names(document: Document) -> list[str]:
    return [os.path.basename(path) for path in document.unsaved_prefabs.paths]
