"""Keeping a journal of each open document, and offering those that an editor left behind."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.model.document import Document
from greenroom.editor.model.journal import Journal
from greenroom.editor.model.recovery import Leftover, leftovers, recover

from ..dialogs import Dialog, Question, enter_pressed
from ..service import Command, Service
from ..widgets import em, literal, note, primary_button, tooltip
from .files import Files
from .tabs import Tabs

if TYPE_CHECKING:
    from ..editor import Editor

_TITLE = "Recover unsaved work"


class Recovery(Service):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._journals: dict[Document, Journal] = {}

    def commands(self) -> Iterator[Command]:
        yield Command("File", f"{_TITLE}…", self._offer_or_say_none, icon=fa.ICON_FA_LIFE_RING, group=10)

    def opened(self) -> None:
        if (document := self.editor.document) not in self._journals:
            self._journals[document] = Journal(document, partial(self.editor.messages.add, "warning"))

    def closed(self, document: Document) -> None:
        self._journals.pop(document).close(keep=False)

    def poll(self) -> None:
        for journal in self._journals.values():
            journal.keep_memory_updates()

    def release(self) -> None:
        """Unless the editor has `finished`, it is exiting without having asked about unsaved changes."""
        for journal in self._journals.values():
            journal.close(keep=not self.editor.finished)

    def started(self) -> None:
        self.offer()

    def offer(self) -> bool:
        if found := sorted(leftovers(), key=lambda each: each.header.path != self.editor.document.path):
            self.editor.ask(_Offer(self, found))
        return bool(found)

    def _offer_or_say_none(self) -> None:
        if not self.offer():
            self.editor.messages.add("info", "There is no unsaved work to recover.")

    def recover(self, chosen: list[Leftover], offered: list[Leftover]) -> None:
        """Recover each into its file's tab or a new one, and then offer what is left."""
        if chosen:
            first, *rest = chosen
            self._recover(first, lambda: self.recover(rest, [each for each in offered if each is not first]))
        elif offered:
            self.editor.ask(_Offer(self, offered))

    def _recover(self, leftover: Leftover, then: Callable[[], object]) -> None:
        editor, tabs = self.editor, self.editor.service(Tabs)

        def show() -> None:
            with editor.guard(f"Recovering {leftover.name}"):
                tabs.show(document := recover(leftover))
                if self._journals[document].is_written or not document.unsaved:
                    leftover.discard()
                editor.messages.add("info", f"Recovered {document.name}.")
            then()

        replaced = tabs.tab_at(leftover.file_edited) if leftover.file_edited else None
        tabs.leave(lambda: editor.service(Files).once_settled([replaced] if replaced else [], show))

    def discard(self, leftover: Leftover) -> None:
        def discard() -> None:
            leftover.discard()
            self.offer()

        text = f"The unsaved work on {leftover.name} will be gone for good."
        self.editor.ask(Question("Discard unsaved work", text, {"Cancel": self.offer, "Discard": discard}))


class _Offer(Dialog):
    title = _TITLE

    def __init__(self, service: Recovery, found: list[Leftover]) -> None:
        self._service, self._found = service, found

    def draw(self) -> None:
        imgui.text_unformatted("The editor ended before these edits were saved.")
        imgui.dummy((em(30), em(0.2)))
        size = (0.0, em(16) if len(self._found) > 6 else 0.0)
        if imgui.begin_table("Leftovers", 3, imgui.TableFlags_.scroll_y if size[1] else 0, size):
            imgui.table_setup_column("Scene", imgui.TableColumnFlags_.width_fixed, em(17))
            for column in ("Time", "Choice"):
                imgui.table_setup_column(column, imgui.TableColumnFlags_.width_fixed)
            for leftover in self._found:
                imgui.push_id(leftover.file.name)
                self._draw_row(leftover)
                imgui.pop_id()
            imgui.end_table()
        imgui.dummy((0, em(0.2)))
        note(f"What you leave for later stays under File > {_TITLE}.")
        if (pressed := self.buttons(["Recover all", "Later"]) if self._found[1:] else self._later()) == "Later":
            self.close()
        elif pressed or (not self.closed and enter_pressed()):
            # Of two journals of one file, the older would replace the newer, so it stays on offer.
            newest = {each.file_edited or each.file: each for each in sorted(self._found, key=lambda each: each.time)}
            self.close(partial(self._service.recover, list(newest.values()), self._found))

    def _later(self) -> str | None:
        imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + max(imgui.get_content_region_avail().x - em(5.5), 0))
        return "Later" if imgui.button("Later", (em(5.5), 0)) else None

    def _draw_row(self, leftover: Leftover) -> None:
        imgui.table_next_column()
        imgui.align_text_to_frame_padding()
        imgui.text_unformatted(literal(leftover.name))
        tooltip(leftover.header.path or "Never saved")
        imgui.table_next_column()
        imgui.text_disabled(time.strftime("%d %b %H:%M", time.localtime(leftover.time)))
        imgui.table_next_column()
        if primary_button("Recover"):
            self.close(partial(self._service.recover, [leftover], self._found))
        imgui.same_line()
        if imgui.button("Discard…"):
            self.close(partial(self._service.discard, leftover))
