"""Bringing tabs back at the next start, with their view, selection, folded rows, locks and hidden objects."""

from __future__ import annotations

import os
import time
from glob import iglob
from typing import TYPE_CHECKING
from weakref import WeakSet

from greenroom.core.paths import is_same_file, project_folder
from greenroom.editor.model import tab_store
from greenroom.editor.model.document import Document
from greenroom.editor.model.tab_store import OpenTab, TabState
from greenroom.editor.model.tabs import Tab
from greenroom.engine import absolute
from greenroom.storage.project import has_project_file
from greenroom.storage.scene_format import SUFFIX

from ..panels.hierarchy.panel import Hierarchy
from ..panels.viewport.navigation import Navigation
from ..service import Service
from .tabs import Tabs

if TYPE_CHECKING:
    from ..editor import Editor

_STATE_SECONDS = 2.0
"""How often the state of the tab in front is stored, so that a crash loses little of it."""


class TabMemory(Service):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._known: WeakSet[Document] = WeakSet()
        self._listed: list[tuple[str, float]] = []
        self._stored: tuple[str, TabState] | None = None
        self._due = 0.0
        self._home = ""
        """The project of the restored tabs, or else of the first file. It also keeps tabs that are in no project."""

    def restore(self, document: Document | None) -> bool:
        """Bring back the tabs of this document's project, or of the working folder. Returns whether any is open.

        Only the tab in front is read. The others are read when they are first shown.
        """
        editor, tabs, stored = self.editor, self.editor.service(Tabs), tab_store.open_tabs()
        home = _project_to_restore(stored, document)
        stored = [each for each in stored if is_same_file(each.project, home)] if home else []
        if missing := {each.file for each in stored if not os.path.isfile(each.file)}:
            tab_store.note_closed(missing)
            editor.messages.add("warning", f"Not reopened, since the file is gone: {', '.join(sorted(missing))}")
        found = [Tab(None, each.file, each.shown_at) for each in stored if each.file not in missing]
        editor.tabs += found
        self._home = home if found else ""
        if document is not None:
            tabs.show(document)
        elif found:
            tabs.select(max(found, key=lambda tab: tab.shown_at))
        return bool(document or found)

    def opened(self) -> None:
        document, file = self.editor.document, self.editor.tab.file
        if document in self._known:
            return
        self._known.add(document)
        if file and (state := tab_store.read_state(file)):
            present = document.graph.objects.keys()
            document.hidden, document.locked = present & state.hidden, present & state.locked
            document.isolated = present & state.isolated
            document.selection.set_ids(each for each in state.selection if each in present)
            view = self.editor.service(Hierarchy).view
            view.restore_folding(state.all_open, state.open_rows, state.top_row, state.transforms_shown)
            self.editor.service(Navigation).set_view(document, state.view)

    def poll(self) -> None:
        self._store_list()
        if time.monotonic() > self._due:
            self._store_state()

    def closing(self) -> None:
        self._store_list()
        self._store_state()

    def release(self) -> None:
        # Write every tab again, in case another editor has closed the same file.
        self._store_list(always=True)
        self._store_state()

    def _store_list(self, *, always: bool = False) -> None:
        listed = [(tab.file, tab.shown_at) for tab in self.editor.tabs if tab.file]
        if listed == self._listed and not (always and listed):
            return
        if closed := dict(self._listed).keys() - dict(listed).keys():
            tab_store.note_closed(closed)
        self._listed = listed
        self._home = (self._home or _project_of(listed[0][0])) if listed else ""
        tab_store.note_open([OpenTab(file, self._keeper(file), shown_at) for file, shown_at in listed])

    def _keeper(self, file: str) -> str:
        return project if has_project_file(project := _project_of(file)) else self._home

    def _store_state(self) -> None:
        editor, document, file = self.editor, self.editor.document, self.editor.tab.file
        self._due = time.monotonic() + _STATE_SECONDS
        if not file or editor.playing:
            return
        view = editor.service(Hierarchy).view
        flags = set(document.hidden), set(document.isolated), set(document.locked)
        state = TabState(list(document.selection.ids), *flags, *view.outline.folding(), set(view.unfolded))
        state.view = editor.service(Navigation).view_of(document)
        if self._stored != (file, state):
            self._stored = file, state
            tab_store.write_state(file, state)

    def files_moved(self, moves: dict[str, str]) -> None:
        tab_store.follow_moves(moves)
        self._listed = [(moves.get(file, file), shown_at) for file, shown_at in self._listed]
        self._home = moves.get(self._home, self._home)


def _project_of(file: str) -> str:
    return project_folder(os.path.dirname(file))


def _project_to_restore(stored: list[OpenTab], document: Document | None) -> str:
    if document is not None:
        return next((each.project for each in stored if document.is_at(each.file)), document.project)
    here = project_folder(absolute("."))
    if has_project_file(here) or any(is_same_file(each.project, here) for each in stored) or any(iglob(f"*{SUFFIX}")):
        return here
    # A launcher starts the editor in a folder that says nothing of what to open.
    return max(stored, key=lambda each: each.shown_at).project if stored else ""
