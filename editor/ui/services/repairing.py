"""File > Repair project: finding files that another program moved, with a preview."""

from collections.abc import Callable, Iterator
from functools import partial

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.core.paths import is_within
from greenroom.editor.model.labels import counted
from greenroom.editor.model.moving.repairing import Lost, find_lost, repairs
from greenroom.editor.model.project_files import short_path
from greenroom.editor.model.relinking import repair_project
from greenroom.editor.model.uses import unsaved_texts

from .. import theme
from ..dialogs import Dialog, enter_pressed
from ..service import Command, Service
from ..widgets import elided, em, literal, note, tooltip, visible_rows
from .jobs import Jobs

_LEAVE = "Leave as it is"

REPAIR_HINT = "If it was moved or renamed, File > Repair project finds it."


class Repairing(Service):
    def commands(self) -> Iterator[Command]:
        def is_editing() -> bool:
            return not self.editor.playing

        yield Command("File", "Repair project…", self.look, icon=fa.ICON_FA_WRENCH, enabled=is_editing, group=10)

    def look(self) -> None:
        editor, project = self.editor, self.editor.home.project
        unsaved = unsaved_texts(each for each in editor.documents if is_within(each.folder, project))

        def show(lost: list[Lost]) -> None:
            if lost:
                editor.ask(_Preview(project, lost, partial(self._repair, lost)))
            else:
                editor.messages.add("info", "No file of the project is missing.")

        editor.service(Jobs).start("Looking for moved files", lambda _: find_lost(project, unsaved), show)

    def _repair(self, lost: list[Lost]) -> None:
        editor, (moves, edits) = self.editor, repairs(lost)
        if moves.pairs:
            others = [each for each in editor.documents if each is not editor.document]
            repair_project([editor.document, *others], moves, edits)
            editor.messages.add(
                "info", f"Relinked {counted(len(moves.pairs), 'file')}, and rewrote {counted(len(edits), 'file')}"
            )


class _Preview(Dialog):
    title = "Repair project"
    size = (52.0, 26.0)

    def __init__(self, project: str, lost: list[Lost], repair: Callable[[], None]) -> None:
        self._project, self._repair = project, repair
        # The rows that need an answer come first.
        self._lost = sorted(lost, key=lambda each: (not each.candidates, bool(each.found)))
        self._users = {each.path: [short_path(holder, project) for holder in each.holders] for each in lost}

    def draw(self) -> None:
        found = sum(bool(each.found) for each in self._lost)
        unsure = sum(bool(each.candidates) and not each.found for each in self._lost)
        choose = f" For {unsure:,}, choose which file it is." if unsure else ""
        imgui.text_unformatted(f"Found {found:,} of {counted(len(self._lost), 'file')} that went missing.{choose}")
        flags = imgui.TableFlags_.scroll_y | imgui.TableFlags_.row_bg | imgui.TableFlags_.pad_outer_x
        if imgui.begin_table("Lost", 3, flags, (0, -em(4))):
            imgui.table_setup_scroll_freeze(0, 1)
            for column, weight in (("Missing", 3), ("Now at", 3), ("Used by", 2)):
                imgui.table_setup_column(column, imgui.TableColumnFlags_.width_stretch, weight)
            imgui.table_headers_row()
            for index in visible_rows(len(self._lost)):
                imgui.push_id(index)
                self._draw_row(self._lost[index])
                imgui.pop_id()
            imgui.end_table()
        note("The files that use them are rewritten at once. Undo takes that back.")
        pressed = self.buttons(["Repair", "Cancel"] if found else ["Close"])
        if found and (pressed == "Repair" or enter_pressed()):
            self.close(self._repair)
        elif pressed:
            self.close()

    def _draw_row(self, lost: Lost) -> None:
        imgui.table_next_row()
        imgui.table_next_column()
        imgui.align_text_to_frame_padding()
        imgui.text_unformatted(elided(old := short_path(lost.path, self._project), imgui.get_content_region_avail().x))
        tooltip(old)
        imgui.table_next_column()
        imgui.set_next_item_width(-1)
        if not lost.candidates:
            imgui.text_colored(theme.WARNING, "Not found")
        elif imgui.begin_combo(f"##{old}", literal(short_path(lost.found, self._project)) or "Choose…"):
            for file in (*lost.candidates, ""):
                if imgui.selectable(literal(short_path(file, self._project)) or _LEAVE, file == lost.found)[0]:
                    lost.found = file
            imgui.end_combo()
        imgui.table_next_column()
        users = self._users[lost.path]
        imgui.text_disabled(
            elided(counted(len(users), "file") if users[1:] else users[0], imgui.get_content_region_avail().x)
        )
        tooltip("\n".join(users[:20]))
