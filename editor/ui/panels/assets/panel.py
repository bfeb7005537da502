"""The project's files as tiles, to be dragged into the scene."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.assets.material import MATERIAL_SUFFIX
from greenroom.editor.model.browsing import Entry, listing
from greenroom.editor.model.project_files import short_path
from greenroom.editor.ui import theme
from greenroom.editor.ui.dragging import Dragging
from greenroom.editor.ui.service import Panel
from greenroom.editor.ui.services.prefabs import Prefabs
from greenroom.editor.ui.widgets import em, end_popup, icon_button, literal, note, search_box, tooltip, visible_rows
from greenroom.prefabs.instancing import stem

from .actions import Actions, new_files_in, uses_of, ways_to
from .crumbs import Crumbs
from .thumbnails import Thumbnails

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_ICONS = {
    "folder": fa.ICON_FA_FOLDER,
    "model": fa.ICON_FA_CUBE,
    "scene": fa.ICON_FA_BOX,
    "material": fa.ICON_FA_PALETTE,
    "image": fa.ICON_FA_IMAGE,
    "hdr": fa.ICON_FA_CLOUD_SUN,
    "script": fa.ICON_FA_CODE,
    "font": fa.ICON_FA_FONT,
    "file": fa.ICON_FA_FILE,
}
_SIZES = (4.0, 6.0, 9.0)
"""A tile's width, in font heights."""
_RELIST_SECONDS = 1.0


class AssetBrowser(Panel):
    title = "Assets"
    icon = fa.ICON_FA_FOLDER_OPEN
    order = 10

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._thumbnails = Thumbnails(editor)
        self._crumbs = Crumbs(editor.messages, self.go_to)
        self._home = self._folder = self._search = self._chosen = ""
        self._entries: list[Entry] = []
        self._listed_at = 0.0
        self._seen = False

    def gestures(self) -> Iterator[tuple[str, str]]:
        yield "Drag", "Place a model or a prefab; put a material, texture or script on an object or a field"
        yield "Double click", "Enter a folder, open a scene, prefab or script, place a model, or use a texture"
        yield "Drop objects here", "Make a prefab of them"

    def go_to(self, folder: str) -> None:
        self._folder, self._search = folder, ""
        self.editor.settings.set("asset_folder", [self._home, folder])
        self._list()

    def _list(self) -> None:
        entries, self._listed_at = listing(self._folder, self._search), time.monotonic()
        if entries != self._entries:
            self._entries = entries
            self.editor.keep_awake()

    def update(self) -> None:
        self._seen = False
        # While a prefab is being edited, stay in the outer scene's project, wherever the prefab's file is.
        home = (self.editor.behind or [self.editor.document])[0].folder
        if home == self._home:
            return
        former, self._home = self._home, home
        match self.editor.settings.get("asset_folder", []):
            case [str(project), str(folder)] if project == home and os.path.isdir(folder):
                self.go_to(folder)
            case _:
                # A first save changes `home`, but must not take the user out of a folder that they browsed to.
                self.go_to(home if self._folder == former else self._folder)

    def poll(self) -> None:
        if self._seen and not self._search and time.monotonic() > self._listed_at + _RELIST_SECONDS:
            self._list()

    def draw(self) -> None:
        self._seen = True
        self._draw_toolbar()
        self._thumbnails.begin_frame()
        imgui.begin_child("Tiles")
        if not self._entries:
            note("Nothing matches." if self._search else "No models, scenes, images or scripts are in this folder.")
        width, spacing = em(self.editor.settings.get("tile_size", _SIZES[1])), imgui.get_style().item_spacing
        across = max(int((imgui.get_content_region_avail().x + spacing.x) / (width + spacing.x)), 1)
        size, entries, shown = ImVec2(width, width + em(0.6)), self._entries, set()
        for row in visible_rows(-(-len(entries) // across), size.y + spacing.y):
            for column, entry in enumerate(entries[row * across : (row + 1) * across]):
                if column:
                    imgui.same_line()
                # ImGui would give the same id to all paths with the same text after `###`.
                imgui.push_id(literal(entry.path))
                self._draw_tile(entry, size)
                imgui.pop_id()
                shown.add(entry)
        if imgui.begin_popup_context_window("Folder", imgui.PopupFlags_.no_open_over_items):
            self._draw_menu(new_files_in(self.editor, self._folder), ways_to(self._folder))
        imgui.end_child()
        if not self.editor.playing:
            self.editor.service(Dragging).accept_objects(
                partial(self.editor.service(Prefabs).ask_to_make, self._folder)
            )
        self._thumbnails.keep_waiting_for(shown)

    def _draw_toolbar(self) -> None:
        if icon_button(fa.ICON_FA_ARROW_UP, "Folder above"):
            self.go_to(os.path.dirname(self._folder))
        imgui.same_line()
        if icon_button(fa.ICON_FA_HOUSE, "The scene's folder"):
            self.go_to(self._home)
        imgui.same_line()
        self._crumbs.draw(self._folder, self._home, max(imgui.get_content_region_avail().x - em(17), em(4)))
        imgui.same_line()
        if (search := search_box("Search files", self._search, em(14))) != self._search:
            self._search = search
            self._list()
        imgui.same_line()
        if icon_button(fa.ICON_FA_TABLE_CELLS_LARGE, "Tile size"):
            now = self.editor.settings.get("tile_size", _SIZES[1])
            self.editor.settings.set("tile_size", next((each for each in _SIZES if each > now), _SIZES[0]))

    def _draw_tile(self, entry: Entry, size: ImVec2) -> None:
        corner, path = imgui.get_cursor_screen_pos(), short_path(entry.path, self._folder)
        flags = imgui.SelectableFlags_.allow_double_click
        if imgui.selectable(f"##{path}", entry.path == self._chosen, flags, size)[0]:
            self._chosen = entry.path
            if imgui.is_mouse_double_clicked(0) and (actions := self._actions(entry)):
                self.editor.later(next(iter(actions.values())), entry.name)
        if entry.role != "folder":
            self.editor.service(Dragging).offer_files([entry.path], self._thumbnails.bounds(entry))
        failure = self._thumbnails.failure(entry)
        tooltip(failure or path)
        if imgui.begin_popup_context_item():
            self._draw_menu(self._actions(entry), ways_to(entry.path))
        draw, side = imgui.get_window_draw_list(), size.y - em(1.3)
        picture = corner + ImVec2((size.x - side) / 2, 0)
        if thumbnail := self._thumbnails.of(entry):
            draw.add_image(thumbnail, picture, picture + ImVec2(side, side))
        else:
            icon, color = (
                (fa.ICON_FA_TRIANGLE_EXCLAMATION, theme.WARNING) if failure else (_ICONS[entry.role], theme.DIM)
            )
            imgui.push_font(None, theme.FONT_SIZE * side / em(1.8))
            at = picture + (ImVec2(side, side) - imgui.calc_text_size(icon)) * 0.5
            draw.add_text(at, imgui.get_color_u32(color), icon)
            imgui.pop_font()
        name = stem(entry.path) if entry.role in ("model", "scene") else entry.name.removesuffix(MATERIAL_SUFFIX)
        name = _shortened(name, size.x)
        at = corner + ImVec2((size.x - imgui.calc_text_size(name).x) // 2, side + em(0.15))
        draw.add_text(at, imgui.get_color_u32(theme.LINKED if entry.role == "scene" else theme.TEXT), name)

    def _actions(self, entry: Entry) -> Actions:
        return {"Open": partial(self.go_to, entry.path)} if entry.role == "folder" else uses_of(self.editor, entry)

    def _draw_menu(self, *groups: Actions) -> None:
        for index, group in enumerate(filter(None, groups)):
            if index:
                imgui.separator()
            for label, action in group.items():
                if imgui.menu_item_simple(label):
                    self.editor.later(action, label)
        end_popup()

    def release(self) -> None:
        self._thumbnails.release()


def _shortened(name: str, width: float) -> str:
    """Elide the middle of a name, since the files in a kit differ at the end."""
    kept, text = len(name), name
    while kept > 2 and imgui.calc_text_size(text).x > width:
        kept = min(kept - 1, 40)
        text = f"{name[: kept // 2]}…{name[kept // 2 - kept :]}"
    return text
