"""A Scatter's items as thumbnails, in the inspector and in the brush's palette."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.assets.file_kinds import split_part
from greenroom.editor.model.browsing import Entry, entry_of
from greenroom.editor.model.project_files import SUFFIXES, short_path
from greenroom.editor.ui import theme
from greenroom.editor.ui.dragging import Dragging
from greenroom.editor.ui.file_dialog import FileDialog
from greenroom.editor.ui.panels.assets.thumbnails import Thumbnails
from greenroom.editor.ui.panels.inspector import lines
from greenroom.editor.ui.picker import Option, Picker, narrowed
from greenroom.editor.ui.service import Service
from greenroom.editor.ui.services.copying_in import CopyingIn
from greenroom.editor.ui.services.project import ProjectFiles
from greenroom.editor.ui.widgets import elided, em, end_popup, note, tooltip
from greenroom.features.scatter.scatter import Scatter
from greenroom.scene.component_state import state_of

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_FILES = SUFFIXES["scene"]


class ItemShelf(Service):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._thumbnails = Thumbnails(editor)
        self._set_aside: set[tuple[int, str]] = set()
        """The items that the brush leaves out, each with the id of its Scatter's object."""
        self._asked: set[Entry] = set()

    def update(self) -> None:
        self._thumbnails.begin_frame()
        self._thumbnails.keep_waiting_for(self._asked)
        self._asked = set()

    def release(self) -> None:
        self._thumbnails.release()

    def chosen(self, scatter: Scatter) -> list[str] | None:
        """The items that the brush works with. None for all, which takes in copies whose item is gone."""
        names = [name for name in state_of(scatter).stored("items") if (scatter.object.id, name) not in self._set_aside]
        return None if len(names) == len(state_of(scatter).stored("items")) else names

    def draw(self, scatter: Scatter) -> None:
        items, whole = state_of(scatter).stored("items"), imgui.get_content_region_avail().x
        widths = lines.columns(whole, max(int(whole // em(3.9)), 1))
        imgui.begin_group()
        for index, name in enumerate(sorted(items)):
            if index % len(widths):
                lines.beside()
            imgui.push_id(f"item {index}")
            self._draw_tile(scatter, name, widths[index % len(widths)])
            imgui.pop_id()
        if not items:
            note("Drop models or prefabs here, from Assets.")
        if imgui.button(f"{fa.ICON_FA_PLUS}  Add item", (whole, 0)):
            imgui.open_popup("Items to add")
        self.editor.service(Picker).popup("Items to add", lambda: partial(narrowed, list(self._options(scatter))))
        imgui.end_group()
        self.editor.service(Dragging).accept_files_from_anywhere(_FILES, partial(self.add, scatter))

    def _draw_tile(self, scatter: Scatter, name: str, side: float) -> None:
        state, corner, draw = state_of(scatter), imgui.get_cursor_screen_pos(), imgui.get_window_draw_list()
        key, item, placement = (scatter.object.id, name), state.item(name), state.placement
        if imgui.invisible_button("##Item", (side, side + em(1.2))):
            self._set_aside ^= {key}
        is_on, end = key not in self._set_aside, corner + ImVec2(side, side)
        fill = imgui.Col_.header if is_on else imgui.Col_.frame_bg
        draw.add_rect_filled(corner, end + ImVec2(0, em(1.2)), imgui.get_color_u32(fill), em(0.25))
        entry = entry_of(split_part(item.path)[0]) if imgui.is_item_visible() else None
        self._asked.update([entry] if entry else ())
        if entry and not item.failure and (picture := self._thumbnails.of(entry)):
            draw.add_image(picture, corner, end, col=imgui.get_color_u32((1, 1, 1, 1 if is_on else 0.35)))
        else:
            icon = fa.ICON_FA_TRIANGLE_EXCLAMATION if item.failure else fa.ICON_FA_CUBE
            at = (corner + end - imgui.calc_text_size(icon)) * 0.5
            draw.add_text(at, imgui.get_color_u32(theme.WARNING if item.failure else theme.DIM), icon)
        label = elided(name, side - em(0.3))
        at = ImVec2(corner.x + (side - imgui.calc_text_size(label).x) // 2, end.y)
        draw.add_text(at, imgui.get_color_u32(theme.TEXT if is_on else theme.DIM), label)
        count = placement.counts[placement.names.index(name)]
        action = "leave it out of the brush" if is_on else "put it in the brush"
        tooltip(f"{name}: {count:,} copies\n{item.failure or item.path}\nClick to {action}. Right-click for more.")
        if imgui.begin_popup_context_item("Item menu"):
            self._draw_menu(scatter, name)
            end_popup()

    def _draw_menu(self, scatter: Scatter, name: str) -> None:
        state, identity = state_of(scatter), scatter.object.id
        if lines.menu_item("Use only this", fa.ICON_FA_PAINTBRUSH):
            self._set_aside |= {(identity, each) for each in state.stored("items")}
            self._set_aside.remove((identity, name))
        edits = (
            ("Make objects of its copies", fa.ICON_FA_CUBES, lambda: scatter.to_objects(only=name)),
            ("Erase its copies", fa.ICON_FA_ERASER, lambda: state.take_away(state.within(None, name))),
            ("Remove with its copies", fa.ICON_FA_TRASH, lambda: scatter.remove_item(name)),
        )
        for label, icon, edit in edits:
            if lines.menu_item(label, icon):
                self.editor.later(partial(self.edit, f"{name}: {label.lower()}", edit), label)

    def edit(self, label: str, edit: Callable[[], object]) -> None:
        with self.editor.shown.history.step(label):
            edit()

    def add(self, scatter: Scatter, paths: list[str]) -> None:
        with self.editor.shown.history.step(f"Add items to {scatter.object.name}"):
            for path in paths:
                if path not in state_of(scatter).stored("items").values():
                    self.editor.shown.prefabs.get(path)
                    scatter.add_item(path)

    def _options(self, scatter: Scatter) -> Iterator[Option]:
        editor, project = self.editor, self.editor.service(ProjectFiles)
        use = partial(editor.service(CopyingIn).use, take=partial(self.add, scatter))
        browse = FileDialog("Choose an item", project.folder, _FILES, use)
        yield Option(fa.ICON_FA_FOLDER_OPEN, "Browse…", partial(editor.ask, browse))
        for path in project.files(_FILES):
            place, name = os.path.split(short_path(path, project.folder))
            yield Option(
                fa.ICON_FA_BOX, name, partial(editor.later, partial(self.add, scatter, [path]), "Adding"), place
            )
