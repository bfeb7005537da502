"""The Problems panel. Clicking a row selects its objects, and a missing file can be relinked."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.core.files import missing
from greenroom.editor.model.document import Document
from greenroom.editor.model.multi_edit import is_about_transforms
from greenroom.editor.model.project_files import SUFFIXES, fits, project_files, short_path
from greenroom.editor.model.relinking import missing_files, relink_file
from greenroom.scene.changes import Change
from greenroom.scene.component import Placeholder

from .. import theme
from ..dragging import Dragging, TakeFiles
from ..file_dialog import FileDialog
from ..service import Panel
from ..services.repairing import Repairing
from ..services.watching import Watching
from ..widgets import LEVELS, elided, em, icon_button, literal, note, tooltip, visible_rows

if TYPE_CHECKING:
    from ..editor import Editor

_CHECKED_UNASKED = 20_000
"""With more components than this, checking after each edit is too slow, so it is done only on request."""


@dataclass(frozen=True)
class _Row:
    text: str
    ids: list[int]
    file: str = ""
    """The file that is missing, if that is the problem."""


class Problems(Panel):
    title = "Problems"
    icon = fa.ICON_FA_TRIANGLE_EXCLAMATION
    order = 30

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._rows: list[_Row] = []
        self._stale = True
        self._seen: object = None
        editor.service(Watching).subscribers.append(lambda paths: self._mark_stale())

    def opened(self) -> None:
        self._rows, self._stale = [], True
        if self._hear not in (observers := self.editor.document.history.observers):
            observers.append(self._hear)

    def files_moved(self, moves: dict[str, str]) -> None:
        self._mark_stale()

    def _hear(self, changes: list[Change]) -> None:
        if not all(map(is_about_transforms, changes)):
            self._mark_stale()

    def _mark_stale(self) -> None:
        self._stale = True
        self.editor.keep_awake()

    def update(self) -> None:
        document = self.editor.document
        tables = document.graph.tables
        # Loading a script is not an edit, but may reveal that its fields have changed.
        if self._seen != (seen := (document.assets.version, len(tables.of(Placeholder)))):
            self._seen, self._stale = seen, True
        if self._stale and sum(len(tables.of(each)) for each in tables.families()) <= _CHECKED_UNASKED:
            self._check()

    def _check(self) -> None:
        document, self._stale = self.editor.document, False
        gone = missing_files(document.graph)
        reasons = {file: missing(file) for file in gone}
        project = document.project
        self._rows = [_Row(short_path(reasons[file], project), ids, file) for file, ids in gone.items()]
        told = {(identity, reasons[file]) for file, ids in gone.items() for identity in ids}
        for each in document.scene.problems:
            if not any((each.object_id, reason) in told for reason in _endings(each.message)):
                self._rows.append(_Row(each.message.replace(f"{project}/", ""), [each.object_id]))

    def badge(self) -> str:
        return f"({len(self._rows):,})" if self._rows else ""

    @property
    def edits_objects(self) -> bool:
        """True, because clicking a row selects its objects."""
        return True

    def draw(self) -> None:
        if icon_button(fa.ICON_FA_ARROWS_ROTATE, "Check again"):
            self.editor.later(self._check, "Checking")
        imgui.same_line()
        if any(row.file for row in self._rows) and not self.editor.playing:
            if imgui.button("Repair project…"):
                self.editor.later(self.editor.service(Repairing).look, "Repairing")
            tooltip("Look for every missing file of the project")
            imgui.same_line()
        kept = "Whatever a problem concerns is kept, and saved as it is."
        large = "This scene is large, and is checked only when you ask."
        note(large if self._stale else kept if self._rows else "No problems.")
        imgui.begin_child("List")
        rows = self._rows
        for index in visible_rows(len(rows), imgui.get_frame_height_with_spacing()):
            imgui.push_id(index)
            self._draw_row(rows[index])
            imgui.pop_id()
        imgui.end_child()

    def _draw_row(self, row: _Row) -> None:
        editor, objects = self.editor, self.editor.shown.graph.objects
        left, whole = imgui.get_cursor_pos_x(), imgui.get_content_region_avail().x
        first = objects.get(row.ids[0])
        who = f"{len(row.ids):,} objects" if row.ids[1:] else first.name if first else ""
        text = elided(row.text, whole - em(19 if row.file else 13))
        imgui.align_text_to_frame_padding()
        icon, color = LEVELS["error" if row.file else "warning"]
        imgui.text_colored(color, icon)
        imgui.same_line(left + em(1.6))
        if imgui.selectable(f"{literal(elided(who, em(10)))}###row", False, imgui.SelectableFlags_.allow_overlap)[0]:
            editor.show_objects([objects[each] for each in row.ids if each in objects])
        tooltip(row.text if text != row.text else "")
        if row.file and not editor.playing:
            relink = partial(self._relink, editor.document, row.file)
            editor.service(Dragging).accept_files_from_anywhere(_suffixes_like(row.file), relink)
        imgui.same_line(left + em(12))
        imgui.text_colored(theme.LABEL, text)
        if row.file and not editor.playing:
            imgui.same_line(left + whole - em(5.5))
            if imgui.button("Relink…", (em(5.5), 0)):
                self._ask_where(row.file, relink)

    def _ask_where(self, file: str, chosen: TakeFiles) -> None:
        """Ask for a missing file's location, suggesting a file of the same name in the project if there is one."""
        name, folder = os.path.basename(file), self.editor.document.project
        dialog = FileDialog(f"Find {name}", folder, _suffixes_like(file), chosen)
        if namesakes := [each for each in project_files(folder, (name.lower(),)) if os.path.basename(each) == name]:
            dialog.suggest(namesakes[0])
        self.editor.ask(dialog)

    def _relink(self, document: Document, old: str, paths: list[str]) -> None:
        others = len(relink_file(document, old, paths[0])) - 1
        also = f", and {others} more that moved with it" if others else ""
        self.editor.messages.add("info", f"Relinked {os.path.basename(old)}{also}")


def _endings(message: str) -> list[str]:
    """The message and each part of it that follows a colon, since a field's name may precede the reason."""
    return [message, *(message[found.end() :] for found in re.finditer(": ", message))]


def _suffixes_like(path: str) -> tuple[str, ...]:
    return next((suffixes for suffixes in SUFFIXES.values() if fits(path, suffixes)), ())
