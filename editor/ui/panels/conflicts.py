"""The Conflicts panel: the scene's merge conflicts, each with both sides to pick from."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.model import conflicts
from greenroom.scene.objects import GameObject
from greenroom.scene.records import Conflict
from greenroom.storage.comparing.wording import Wording

from .. import theme
from ..service import Panel
from ..widgets import colored, literal, note, tooltip, visible_rows

if TYPE_CHECKING:
    from ..editor import Editor

_SIDES: tuple[conflicts.Side, ...] = ("ours", "theirs")
_TABLE = imgui.TableFlags_.row_bg | imgui.TableFlags_.scroll_y | imgui.TableFlags_.resizable


class Conflicts(Panel):
    title = "Conflicts"
    icon = fa.ICON_FA_CODE_MERGE
    order = 60
    open_at_first = False

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._listed: list[tuple[GameObject, Conflict]] = []
        self._listed_for = -1

    def opened(self) -> None:
        self._listed, self._listed_for = [], -1

    def update(self) -> None:
        """Relist when the structure changes: conflicts only appear or disappear when their object is rebuilt."""
        graph = self.editor.document.graph
        if self._listed_for != graph.structure_version:
            former, self._listed, self._listed_for = (
                self._listed,
                conflicts.conflicts_in(graph),
                graph.structure_version,
            )
            if self._listed and not former:
                self.editor.layout.show(self)

    def badge(self) -> str:
        return f"({len(self._listed):,})" if self._listed else ""

    def status(self) -> None:
        if count := len(self._listed):
            with colored(text=theme.WARNING, button=theme.CLEAR):
                if imgui.button(f"{self.icon}  {count:,} merge conflict{'s' * (count != 1)}"):
                    self.editor.layout.show(self)
            imgui.separator()

    def draw(self) -> None:
        if not self._listed:
            note("No conflicts. When a merge cannot keep both sides of something, it is listed here.")
            return
        imgui.begin_disabled(self.editor.playing is not None)
        for side in _SIDES:
            if imgui.button(f"Take all {side}"):
                self.editor.later(partial(conflicts.resolve_all, self.editor.document, side), "Settling conflicts")
            imgui.same_line()
        imgui.text_disabled("Click the side to keep, then save.")
        if imgui.begin_table("Conflicts", 4, _TABLE):
            for heading, weight in (("Object", 1.0), ("Conflict", 2.2), ("Ours", 1.5), ("Theirs", 1.5)):
                imgui.table_setup_column(heading, imgui.TableColumnFlags_.width_stretch, weight)
            imgui.table_setup_scroll_freeze(0, 1)
            imgui.table_headers_row()
            for index in visible_rows(len(self._listed)):
                imgui.push_id(index)
                self._draw_row(*self._listed[index])
                imgui.pop_id()
            imgui.end_table()
        imgui.end_disabled()

    def _draw_row(self, holder: GameObject, conflict: Conflict) -> None:
        document = self.editor.document
        subject = conflicts.subject_of(holder, conflict) or holder
        about, *words = Wording.live(document.graph).sides(conflict, holder.id in document.graph.instances)
        imgui.table_next_row()
        imgui.table_next_column()
        imgui.align_text_to_frame_padding()
        if imgui.text_link(f"{literal(subject.name)}###Object"):
            self.editor.show_objects([subject])
        imgui.table_next_column()
        imgui.text_unformatted(about)
        tooltip(about)
        for side, text in zip(_SIDES, words, strict=True):
            imgui.table_next_column()
            if imgui.button(f"{literal(text)}###{side}", (-1, 0)):
                self.editor.later(partial(conflicts.resolve, document, holder, conflict, side), "Settling a conflict")
            tooltip(f"Take {side}: {text}")
