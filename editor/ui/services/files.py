"""New, Open, Save, Close and Quit."""

import os
from collections.abc import Callable, Iterator
from functools import partial

from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.assets.file_kinds import MODEL_SUFFIXES, is_foreign
from greenroom.core.errors import GreenroomError, InvalidValueError
from greenroom.editor.model import samples
from greenroom.editor.model.document import Document, content_of
from greenroom.editor.model.tabs import Tab, labels
from greenroom.prefabs.instancing import stem
from greenroom.scene.registry import registry
from greenroom.storage.scene_format import SUFFIX

from ..dialogs import Question
from ..file_dialog import FileDialog
from ..service import Command, Service
from .disk import DiskChanges
from .tabs import Tabs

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
        yield Command("File", "Save all", self.save_all, ("Ctrl+Alt+S",), group=20)
        yield Command("File", "Close tab", self._close_chosen, ("Ctrl+W",), enabled=self._tabs.has_keys, group=80)
        yield Command("File", "Close all tabs", lambda: self.close(self.editor.tabs), group=80)
        yield Command("File", "Quit", self.quit, ("Ctrl+Q",), group=90)

    @property
    def _tabs(self) -> Tabs:
        return self.editor.service(Tabs)

    def once_settled(self, tabs: list[Tab], action: Callable[[], object]) -> None:
        """Run something once the changes in these tabs are saved or knowingly given up. Each is shown as it asks."""
        editor = self.editor

        def ask_next(left: list[Tab]) -> None:
            at_risk = [tab for tab in left if tab.document and tab.document.is_only_copy]
            if not at_risk:
                action()
                return
            tab = editor.tab if editor.tab in at_risk else at_risk[0]
            self._tabs.select(
                tab, lambda: self._ask_to_save(lambda: ask_next([each for each in left if each is not tab]))
            )

        # The tab in front may hold edits that are still being typed, or that were made in Play.
        self._tabs.leave(lambda: ask_next(tabs)) if editor.tab in tabs else ask_next(tabs)

    def _ask_to_save(self, then: Callable[[], object]) -> None:
        editor, document = self.editor, self.editor.document
        answers = {"Save": lambda: self.save(then), "Don't save": then, "Cancel": None}
        text = "Save the changes to {}?" if document.unsaved else "{} is gone from disk. Save it again?"
        names = ", ".join([labels(editor.tabs)[editor.tab], *map(os.path.basename, document.unsaved_prefabs.paths)])
        editor.ask(_Unsaved("Unsaved changes", text.format(names), answers))

    def new(self) -> None:
        self._tabs.leave(lambda: self.show(Document.new()))

    def close(self, tabs: list[Tab]) -> None:
        """Close the tabs, after asking about unsaved changes. Cancel keeps them all."""
        tabs = tabs.copy()

        def close_all() -> None:
            # The tab in front goes last, so that no other comes to the front only to be closed.
            for tab in sorted(tabs, key=lambda each: each is self.editor.tab):
                self._tabs.close(tab)

        self.once_settled(tabs, close_all)

    def _close_chosen(self) -> None:
        self.close([self._tabs.chosen])

    def quit(self) -> None:
        if not any(dialog.guards_work for dialog in self.editor.dialogs):
            self.editor.dialogs.clear()
            self.once_settled(self.editor.tabs.copy(), self.editor.finish)

    def choose_and_open(self) -> None:
        self.editor.ask(FileDialog("Open", self.editor.document.folder, PLACEABLE, lambda paths: self.open(paths[0])))

    def open(self, path: str) -> None:
        self._tabs.open(path)

    def show(self, document: Document) -> None:
        self._tabs.show(document)

    def save_all(self, then: Callable[[], object] = lambda: None) -> None:
        """A tab comes to the front only if there is something to ask about it."""
        front = self.editor.tab

        def save_next() -> None:
            for tab in self.editor.tabs:
                if (
                    (document := tab.document)
                    and (document.unsaved or document.is_only_copy)
                    and not self._save_unasked(document)
                ):
                    self._tabs.select(tab, lambda: self.save(save_next))
                    return
            self._tabs.select(front, then)

        save_next()

    def _save_unasked(self, document: Document) -> bool:
        if not document.path or content_of(document.path) != document.on_disk:
            return False
        try:
            self._store(document, document.path)
        except GreenroomError:
            return False
        return True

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
        try:
            self._store(editor.document, path)
        except GreenroomError as error:
            editor.messages.add("error", str(error))
            answers = {"Save elsewhere…": lambda: self.save_as(then), "Cancel": None}
            editor.ask(Question("The scene was not saved", str(error), answers))
            return
        if then:
            then()

    def _store(self, document: Document, path: str) -> None:
        editor = self.editor
        replaced = [tab for tab in editor.tabs if tab.document is not document and tab.is_at(path)]
        if any(tab.unsaved for tab in replaced):
            raise InvalidValueError(f"{path} has unsaved changes in another tab. Save or close that tab first.")
        written = document.save(path)
        for tab in replaced:
            self._tabs.close(tab)
        editor.settings.note_recent(document.path or path)
        editor.messages.add("info", f"Saved {', '.join(map(os.path.basename, written))}")
        editor.service(DiskChanges).pass_on(document, written)
