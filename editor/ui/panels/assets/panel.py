"""The project's folders and files, to be organised and to be dragged into the scene."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.core.errors import GreenroomError
from greenroom.editor.model import browsing
from greenroom.editor.model.browsing import Entry
from greenroom.editor.model.file_selection import FileSelection
from greenroom.editor.model.project_files import project_files, short_path
from greenroom.editor.ui.dragging import Dragging
from greenroom.editor.ui.panels.hierarchy.panel import Hierarchy
from greenroom.editor.ui.service import Panel
from greenroom.editor.ui.services.converting import Converting
from greenroom.editor.ui.services.copying_in import CopyingIn
from greenroom.editor.ui.services.prefabs import Prefabs
from greenroom.editor.ui.services.project import ProjectFiles
from greenroom.editor.ui.widgets import em, end_popup, icon_button, literal, note, search_box, tooltip, visible_rows
from greenroom.scene.objects import GameObject
from greenroom.storage.project import read_project

from .actions import Actions, added_by_features, new_files_in, uses_of, ways_to
from .crumbs import Crumbs
from .file_commands import FileCommands
from .thumbnails import Thumbnails
from .tiles import paint_tile
from .tree import FolderTree

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_SIZES = (4.0, 6.0, 9.0)
"""A tile's width, in font heights."""
_RELIST_SECONDS = 1.0
_SHARE_FOR_LISTING = 0.05
"""The most of its time that the editor spends on listing a folder that has no index."""


class AssetBrowser(Panel):
    title = "Assets"
    icon = fa.ICON_FA_FOLDER_OPEN
    order = 10

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.selection = FileSelection()
        self._project = editor.service(ProjectFiles)
        self._commands = FileCommands(editor, self._show_files, self._reveal)
        self._thumbnails = Thumbnails(editor)
        self._crumbs = Crumbs(editor.messages, self.go_to)
        self._tree = FolderTree(self.go_to, self._after_tree_row)
        self._home = self._home_name = self._folder = self._search = self._under_mouse = ""
        self._entries: dict[str, Entry] = {}
        """Those of the listed files that have been on screen. The rest are not looked at."""
        self._listed_version = 0
        self._relist_at = 0.0
        self._seen = self._to_cursor = self._untitled = False

    def gestures(self) -> Iterator[tuple[str, str]]:
        yield "Drag", "Place a model or a prefab; put a material, texture or script on an object or a field"
        yield "Drag onto a folder", "Move the files there. With Ctrl, copy them"
        yield "Double click or Enter", "Enter a folder, open a scene, prefab or script, place a model, or use a texture"
        yield "Ctrl+click, Shift+click, arrows", "Select several files"
        yield "Backspace", "Go to the folder above"
        yield "Drop objects here", "Make a prefab of them"
        yield "Drop files from the desktop", "Copy them into the folder"

    def own_edits(self) -> Actions:
        paths = self.selection.paths
        everything = partial(self.selection.set, self.selection.listed)
        return {
            **self._commands.edits(paths),
            "Paste": partial(self._commands.paste, self._folder),
            "Select all": everything,
        }

    def go_to(self, folder: str) -> None:
        self._folder, self._search = folder, ""
        self.editor.settings.set("asset_folder", [self._home, folder])
        self._tree.reveal(folder)
        self._list()

    def search(self, text: str) -> None:
        self._search = text
        self._list()

    def _show_files(self, paths: list[str]) -> None:
        """Select files that were just made or renamed."""
        self._project.refresh(paths)
        self._list()
        self.selection.set(paths)
        self._to_cursor = True

    @property
    def _is_indexed(self) -> bool:
        return self._project.index is not None and f"{self._folder}/".startswith(f"{self._home}/")

    @property
    def _top(self) -> str:
        """The folder that listed paths are shown from. A search covers a whole project, from any folder in it."""
        return self._home if self._search.strip() and self._is_indexed else self._folder

    def _list(self) -> None:
        start, index = time.monotonic(), self._project.index
        self._listed_version = index.version if index else 0
        while not os.path.isdir(self._folder) and self._folder != os.path.dirname(self._folder):
            self._folder = os.path.dirname(self._folder)
        suffixes = (*browsing.USABLE, *self.editor.service(Converting).suffixes)
        if not self._search.strip():
            paths = browsing.listing(self._folder, suffixes)
        elif self._is_indexed:
            paths = browsing.search(self._project.files(suffixes), self._home, self._search)
        else:
            paths = browsing.search(project_files(self._folder, suffixes), self._folder, self._search)
        if paths != self.selection.listed:
            self.selection.show(paths)
            self.editor.keep_awake()
        self._tree.forget()
        self._relist_at = start + max(_RELIST_SECONDS, (time.monotonic() - start) / _SHARE_FOR_LISTING)
        self._check_entries()

    def _check_entries(self) -> None:
        if any(browsing.entry_of(path) != entry for path, entry in self._entries.items()):
            self._entries = {}
            self.editor.keep_awake()

    def update(self) -> None:
        self._seen, self._under_mouse = False, ""
        self._commands.update()
        was_untitled, self._untitled = self._untitled, not self.editor.document.path
        if (home := self._project.folder) == self._home:
            return
        former, self._home, self._home_name = self._home, home, os.path.basename(home) or home
        try:
            self._home_name = read_project(home).name or home
        except GreenroomError as error:
            self.editor.messages.add("warning", str(error))
        match self.editor.settings.get("asset_folder", []):
            case [str(project), str(folder)] if project == home and os.path.isdir(folder):
                self.go_to(folder)
            case _ if (self._project.index and not self._is_indexed) or not (was_untitled or self._untitled):
                self.go_to(home)
            case _:
                # A first save changes `home`, but must not take the user out of a folder that they browsed to.
                self.go_to(home if self._folder == former else self._folder)

    def poll(self) -> None:
        if not self._seen or imgui.is_any_mouse_down():
            return
        index = self._project.index
        if index and index.follows(self._top):
            if index.version != self._listed_version:
                self._list()
        elif time.monotonic() > self._relist_at:
            self._list()

    def files_moved(self, moves: dict[str, str]) -> None:
        self._folder = moves.get(self._folder, self._folder)
        self._project.files_moved(moves)
        self._show_files([moves.get(path, path) for path in self.selection.paths])

    def take_files(self, paths: list[str]) -> list[str]:
        if not (self._under_mouse and self._is_indexed):
            return paths
        self.editor.service(CopyingIn).copy_to(self._under_mouse, paths, self._show_files)
        return []

    def draw(self) -> None:
        self._seen = True
        self._draw_toolbar()
        if imgui.begin_child("Folders", (em(12), 0), imgui.ChildFlags_.resize_x):
            self._tree.draw(self._home, self._home_name, self._folder)
        imgui.end_child()
        imgui.same_line()
        self._thumbnails.begin_frame()
        imgui.begin_child("Tiles")
        self._draw_tiles()
        if imgui.is_window_hovered():
            self._under_mouse = self._under_mouse or self._folder
            if imgui.is_mouse_clicked(0) and not imgui.is_any_item_hovered():
                self.selection.set([])
        if imgui.begin_popup_context_window("Folder", imgui.PopupFlags_.no_open_over_items):
            self._draw_menu(*self._folder_actions(self._folder), ways_to(self._folder))
        imgui.end_child()
        if not self.editor.playing:
            self.editor.service(Dragging).accept_objects(self._make_prefab)

    def _make_prefab(self, objects: list[GameObject]) -> None:
        # The drop gave this panel the focus, but the next shortcut is meant for the new instance.
        self.editor.layout.show(self.editor.service(Hierarchy))
        self.editor.service(Prefabs).ask_to_make(self._folder, objects)

    def _draw_toolbar(self) -> None:
        if icon_button(fa.ICON_FA_ARROW_UP, "Folder above"):
            self.go_to(os.path.dirname(self._folder))
        imgui.same_line()
        if icon_button(fa.ICON_FA_HOUSE, "The project's folder" if self._project.index else "The scene's folder"):
            self.go_to(self._home)
        imgui.same_line()
        self._crumbs.draw(self._folder, self._home, max(imgui.get_content_region_avail().x - em(17), em(4)))
        imgui.same_line()
        if (search := search_box("Search files", self._search, em(14))) != self._search:
            self.search(search)
        imgui.same_line()
        if icon_button(fa.ICON_FA_TABLE_CELLS_LARGE, "Tile size"):
            now = self.editor.settings.get("tile_size", _SIZES[1])
            self.editor.settings.set("tile_size", next((each for each in _SIZES if each > now), _SIZES[0]))

    def _draw_tiles(self) -> None:
        if not (paths := self.selection.listed):
            note("Nothing matches." if self._search else "No models, scenes, images or scripts are in this folder.")
        width, spacing = em(self.editor.settings.get("tile_size", _SIZES[1])), imgui.get_style().item_spacing
        across = max(int((imgui.get_content_region_avail().x + spacing.x) / (width + spacing.x)), 1)
        size, top, shown = ImVec2(width, width + em(0.6)), self._top, {}
        self._read_keys(across)
        if self._to_cursor and (cursor := self.selection.cursor) is not None:
            place = cursor // across * (size.y + spacing.y)
            imgui.set_scroll_y(min(max(imgui.get_scroll_y(), place + size.y - imgui.get_window_height()), place))
        self._to_cursor = False
        for row in visible_rows(-(-len(paths) // across), size.y + spacing.y):
            for column, path in enumerate(paths[row * across : (row + 1) * across]):
                if column:
                    imgui.same_line()
                shown[path] = self._entries.get(path) or browsing.entry_of(path)
                # ImGui would give the same id to all paths with the same text after `###`.
                imgui.push_id(literal(path))
                self._draw_tile(shown[path], short_path(path, top), size)
                imgui.pop_id()
        self._entries = shown
        self._thumbnails.keep_waiting_for(set(shown.values()))

    def _read_keys(self, across: int) -> None:
        io, keys, selection = imgui.get_io(), imgui.Key, self.selection
        busy = io.want_text_input or io.key_alt or self.editor.dialogs
        if self.editor.layout.focused is not self or busy or imgui.is_popup_open("", imgui.PopupFlags_.any_popup):
            return
        steps = {keys.left_arrow: -1, keys.right_arrow: 1, keys.up_arrow: -across, keys.down_arrow: across}
        for key, count in (steps | {keys.home: -len(selection.listed), keys.end: len(selection.listed)}).items():
            if imgui.is_key_pressed(key):
                selection.step(count, extend=io.key_shift)
                self._to_cursor = True
        if imgui.is_key_pressed(keys.enter, False) and len(selection.paths) == 1:
            self._activate(browsing.entry_of(selection.paths[0]))
        elif imgui.is_key_pressed(keys.backspace, False) and not io.key_ctrl and self._folder != self._home:
            self.editor.later(partial(self.go_to, os.path.dirname(self._folder)))

    def _draw_tile(self, entry: Entry, label: str, size: ImVec2) -> None:
        corner, io, selection = imgui.get_cursor_screen_pos(), imgui.get_io(), self.selection
        if imgui.selectable(f"##{label}", entry.path in selection, imgui.SelectableFlags_.allow_double_click, size)[0]:
            selection.pick(entry.path, extend=io.key_shift, toggle=io.key_ctrl)
            if imgui.is_mouse_double_clicked(0) and not (io.key_shift or io.key_ctrl):
                self._activate(entry)
        paths = selection.paths if entry.path in selection else [entry.path]
        self.editor.service(Dragging).offer_files(paths, self._thumbnails.bounds(entry) if len(paths) == 1 else None)
        if entry.role == "folder":
            self._accept_files(entry.path)
        tooltip(self._thumbnails.failure(entry) or label)
        if imgui.begin_popup_context_item():
            if entry.path not in selection:
                selection.set(paths)
            one = len(paths) == 1
            self._draw_menu(
                self._actions(entry) if one else {},
                added_by_features(self.editor, paths),
                self._commands.menu(paths),
                ways_to(entry.path) if one else {},
            )
        paint_tile(entry, self._thumbnails, corner, size)

    def _after_tree_row(self, folder: str) -> None:
        if folder != self._home:
            self.editor.service(Dragging).offer_files([folder])
        self._accept_files(folder)
        if imgui.begin_popup_context_item():
            own = self._commands.menu([folder]) if folder != self._home else {}
            self._draw_menu(*self._folder_actions(folder), own, ways_to(folder))

    def _accept_files(self, folder: str) -> None:
        """Make the item that was just drawn a place to drop files."""
        dragging = self.editor.service(Dragging)
        if imgui.is_item_hovered(imgui.HoveredFlags_.allow_when_blocked_by_active_item):
            self._under_mouse = folder
            if not any(f"{folder}/".startswith(f"{path}/") for path in dragging.files):
                take = self._commands.copy_to if imgui.get_io().key_ctrl else self._commands.move_to
                dragging.accept_files((), partial(take, folder))

    def _activate(self, entry: Entry) -> None:
        if actions := self._actions(entry):
            self.editor.later(next(iter(actions.values())), entry.name)

    def _actions(self, entry: Entry) -> Actions:
        if entry.role == "folder":
            return {"Open": partial(self.go_to, entry.path)}
        found = {"Show in its folder": partial(self._reveal, entry.path)} if self._search else {}
        return {**uses_of(self.editor, entry), **found}

    def _reveal(self, path: str) -> None:
        self.go_to(os.path.dirname(path))
        self._show_files([path])

    def _folder_actions(self, folder: str) -> tuple[Actions, Actions]:
        paste: Actions = {"Paste": partial(self._commands.paste, folder)} if self._commands.can_paste else {}
        return new_files_in(self.editor, folder, self._show_files), paste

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
