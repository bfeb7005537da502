"""Opening files in tabs, and switching between them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import imgui

from greenroom.assets.file_kinds import is_foreign
from greenroom.core.errors import GreenroomError
from greenroom.editor.model import samples
from greenroom.editor.model.document import Document
from greenroom.editor.model.tabs import Tab
from greenroom.engine import absolute
from greenroom.scene.component_state import state_of
from greenroom.storage.prefab_cache import PrefabCache
from greenroom.storage.preloading import preload, preload_used

from ..entry import Entry
from ..service import Command, Service
from .jobs import Jobs, Progress

if TYPE_CHECKING:
    from ..editor import Editor

Action = Callable[[], object]


class Tabs(Service):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._wanted: Tab | None = None
        """The tab that was chosen last, while its file is being read."""
        self._reading: set[Tab] = set()
        self._arrived: list[Action] = []
        """Shows the files that have been read. They wait for dialogs, whose answers concern the tab in front."""
        self._closed: list[tuple[str, int]] = []
        """The file and the position of each closed tab."""

    def commands(self) -> Iterator[Command]:
        def several() -> bool:
            return len(self.editor.tabs) > 1 and self.has_keys()

        # macOS keeps Cmd+Tab for itself.
        step = partial(Command, "Window", enabled=several, group=20)
        yield step("Next tab", partial(self._step, 1), ("Ctrl+Tab", "Ctrl+Shift+Right bracket"))
        yield step("Previous tab", partial(self._step, -1), ("Ctrl+Shift+Tab", "Ctrl+Shift+Left bracket"))
        yield Command(
            "File", "Reopen closed tab", self._reopen, ("Ctrl+Shift+T",), enabled=lambda: self._closed, group=80
        )

    def has_keys(self) -> bool:
        """False while a game takes the keys, where Ctrl+W is a player who crouches and walks."""
        return not (self.editor.playing and self.editor.keys_taken)

    @property
    def chosen(self) -> Tab:
        """The tab in front, or the one that will be once its file is read."""
        return self._wanted or self.editor.tab

    def tab_at(self, path: str) -> Tab | None:
        return next((tab for tab in self.editor.tabs if tab.is_at(path)), None)

    def leave(self, then: Action) -> None:
        """Run something once the tab in front holds what was being typed, and what is to be kept from Play."""
        self.editor.service(Entry).leave_field()
        if all(part.before_closing(partial(self.leave, then)) for part in self.editor.services):
            then()

    def select(self, tab: Tab, then: Action = lambda: None) -> None:
        """Bring a tab to the front, reading its file if need be. `then` is for tabs that have been read."""
        editor, self._wanted = self.editor, None
        if tab not in editor.tabs:
            return
        if tab is editor.tab:
            then()
        elif (document := tab.document) is None:
            self._wanted = tab
            self._read(tab)
        else:

            def switch() -> None:
                editor.switch_to(tab, document)
                then()

            self.leave(switch)

    def _step(self, steps: int) -> None:
        tabs = self.editor.tabs
        self.select(tabs[(tabs.index(self.chosen) + steps) % len(tabs)])

    def open(self, path: str, place: int | None = None, opened_by: int = 0) -> None:
        """Go to a file's tab, or add one. A sample opens as the user's own copy."""
        file = absolute(samples.file_to_edit(path))
        if (tab := self.tab_at(file)) is None:
            tab = Tab(unread=file, opened_by=opened_by)
            self.editor.tabs.insert(len(self.editor.tabs) if place is None else place, tab)
        self.select(tab)

    def _read(self, tab: Tab) -> None:
        if tab in self._reading:
            return
        file = tab.file

        def read(progress: Progress) -> Document | Exception:
            try:
                return _read(file, progress)
            except Exception as error:  # The tab must go, whatever the cause.
                return error

        def arrived(result: Document | Exception) -> None:
            self._arrived.append(lambda: self._take(tab, file, result))
            self.update()

        self._reading.add(tab)
        self.editor.service(Jobs).start(f"Opening {os.path.basename(file)}", read, arrived, any_tab=True)

    def _take(self, tab: Tab, file: str, result: Document | Exception) -> None:
        self._reading.discard(tab)
        if tab not in self.editor.tabs or tab.document:
            return
        if tab.file != file:
            # It was moved while it was being read.
            self._read(tab)
        elif isinstance(result, Exception):
            self._remove(tab)
            if not isinstance(result, GreenroomError):
                raise result
            self.editor.messages.add("error", str(result))
        elif tab is self._wanted:
            self.leave(lambda: self.show(result, tab))

    def update(self) -> None:
        # A drag ends in the panels of the frame in which its button comes up.
        dragging = imgui.is_any_mouse_down() or any(map(imgui.is_mouse_released, range(3)))
        while self._arrived and not (self.editor.dialogs or dragging):
            self._arrived.pop(0)()

    def show(self, document: Document, tab: Tab | None = None) -> None:
        """Edit a document without prompting. It replaces the one in its file's tab, and an untouched new scene."""
        editor, former, self._wanted = self.editor, self.editor.tab, None
        file = document.path or document.opened_from
        editor.document.history.commit()
        spare = former.is_untouched and not editor.service(Jobs).concern(editor.document)
        editor.switch_to(tab or (self.tab_at(file) if file else None) or Tab(), document)
        if spare and former is not editor.tab:
            editor.remove_tab(former)
        if document.opened_from:
            editor.settings.note_recent(document.opened_from)

    def close(self, tab: Tab) -> None:
        """Close a tab without prompting. If it is in front, the one shown before it takes over."""
        editor = self.editor
        if tab not in editor.tabs:
            return
        if tab.file:
            self._closed.append((tab.file, editor.tabs.index(tab)))
        if tab is not editor.tab:
            self._remove(tab)
            return
        others = sorted((each for each in editor.tabs if each is not tab), key=lambda each: -each.shown_at)
        ready = next((each for each in others if each.document), Tab())
        editor.switch_to(ready, ready.document or Document.new())
        self._remove(tab)
        if ready not in others and others:
            self.select(self._wanted or others[0])

    def _remove(self, tab: Tab) -> None:
        if self._wanted is tab:
            self._wanted = None
        self.editor.remove_tab(tab)

    def _reopen(self) -> None:
        while self._closed:
            file, place = self._closed.pop()
            if not self.tab_at(file):
                self.open(file, place)
                return

    def files_moved(self, moves: dict[str, str]) -> None:
        self._closed = [(moves.get(file, file), place) for file, place in self._closed]
        for tab in self.editor.tabs:
            tab.unread = moves.get(tab.unread, tab.unread)


def _read(file: str, progress: Progress) -> Document:
    prefab_cache = PrefabCache()
    if is_foreign(file):
        preload(prefab_cache, file, progress)
        return Document.open(file, prefab_cache)
    document = Document.open(file, prefab_cache)
    components = document.graph.tables.components()
    preload_used(prefab_cache.assets, ((type(each), state_of(each).values) for each in components), progress)
    return document
