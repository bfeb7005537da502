"""A file dialog inside the editor's window, so that Open and Save need no other program."""

import os
from collections.abc import Callable
from pathlib import Path

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.core.files import missing
from greenroom.core.paths import resolved_path
from greenroom.editor.model.browsing import name_order
from greenroom.editor.model.project_files import short_path

from . import theme
from .dialogs import Dialog, enter_pressed
from .widgets import colored, em, icon_button, literal, visible_rows


class FileDialog(Dialog):
    """Lists the files that end in one of `suffixes`, or all files. A path may also be typed or pasted.

    `save_as` makes it a save dialog that suggests this name, and adds the first suffix if none was typed.
    """

    size = (46.0, 32.0)

    def __init__(
        self,
        title: str,
        folder: str,
        suffixes: tuple[str, ...],
        chosen: Callable[[list[str]], object],
        *,
        save_as: str | None = None,
        several: bool = False,
        verb: str = "Save",
    ) -> None:
        self.title = title
        self._suffixes, self._chosen, self._saving, self._several = suffixes, chosen, save_as is not None, several
        self._name, self._verb = save_as or "", verb
        self._replacing = ""
        self._new_folder = ""
        self._go_to(folder if os.path.isdir(folder) else str(Path.home()))

    def _go_to(self, folder: str) -> None:
        self._folder = self._typed_folder = os.path.abspath(folder).replace("\\", "/")
        self._entries: list[tuple[bool, str]] = []
        self._picked: list[str] = []
        self._complaint, self._focus_name = "", True
        try:
            for entry in os.scandir(self._folder):
                is_file = not os.path.isdir(entry)
                wanted = not is_file or not self._suffixes or entry.name.lower().endswith(self._suffixes)
                if wanted and entry.name.isprintable() and not entry.name.startswith((".", "__pycache__")):
                    self._entries.append((is_file, entry.name))
        except OSError as error:
            self._complaint = f"Cannot read {self._folder}: {error.strerror}."
        self._entries.sort(key=lambda entry: (entry[0], name_order(entry[1])))

    def suggest(self, path: str) -> None:
        self._name = short_path(path, self._folder)

    def draw(self) -> None:
        self._draw_places()
        if imgui.begin_child(
            "Files", (0, -imgui.get_frame_height_with_spacing() * 2 - em(0.3)), imgui.ChildFlags_.frame_style
        ):
            entries = self._entries
            for index in visible_rows(len(entries)):
                self._draw_entry(entries, index)
        imgui.end_child()
        if self._focus_name and not imgui.is_any_mouse_down():
            imgui.set_keyboard_focus_here()
            self._focus_name = False
        imgui.set_next_item_width(-1)
        flags = imgui.InputTextFlags_.auto_select_all
        changed, self._name = imgui.input_text_with_hint("##File name", "File name or path", self._name, flags)
        if changed:
            self._picked, self._replacing, self._complaint = [], "", ""
        entered = imgui.is_item_deactivated() and enter_pressed()
        with colored(text=theme.WARNING):
            imgui.align_text_to_frame_padding()
            imgui.text_unformatted(self._complaint if len(self._complaint) < 75 else "…" + self._complaint[-74:])
        imgui.same_line()
        verb = "Replace" if self._replacing else self._verb if self._saving else "Open"
        pressed = self.buttons([verb, "Cancel"])
        if pressed == "Cancel":
            self.close()
        elif pressed or entered:
            self._accept()

    def _draw_places(self) -> None:
        if icon_button(fa.ICON_FA_ARROW_UP, "Parent folder"):
            self._go_to(os.path.dirname(self._folder))
        imgui.same_line()
        if icon_button(fa.ICON_FA_HOUSE, "Home folder"):
            self._go_to(str(Path.home()))
        imgui.same_line()
        if icon_button(fa.ICON_FA_FOLDER_PLUS, "New folder", enabled=self._saving):
            imgui.open_popup("New folder")
        if imgui.begin_popup("New folder"):
            self._draw_new_folder()
            imgui.end_popup()
        imgui.same_line()
        imgui.set_next_item_width(-1)
        self._typed_folder = imgui.input_text("##Folder", self._typed_folder)[1]
        if imgui.is_item_deactivated_after_edit():
            self._go_to(self._resolved(self._typed_folder))

    def _draw_new_folder(self) -> None:
        if imgui.is_window_appearing():
            imgui.set_keyboard_focus_here()
        self._new_folder = imgui.input_text_with_hint("##Folder name", "Folder name", self._new_folder)[1]
        if enter_pressed() and self._new_folder.strip():
            try:
                os.makedirs(folder := self._resolved(self._new_folder), exist_ok=True)
                self._go_to(folder)
            except OSError as error:
                self._complaint = f"Cannot make that folder: {error.strerror}."
            self._new_folder = ""
            imgui.close_current_popup()

    def _draw_entry(self, entries: list[tuple[bool, str]], index: int) -> None:
        is_file, name = entries[index]
        label = f"{fa.ICON_FA_FILE if is_file else fa.ICON_FA_FOLDER}  {literal(name)}"
        flags = imgui.SelectableFlags_.allow_double_click | imgui.SelectableFlags_.no_auto_close_popups
        if not imgui.selectable(label, name in self._picked, flags)[0]:
            return
        io, names = imgui.get_io(), [each for _, each in entries]
        if self._several and io.key_shift and self._picked:
            first, last = sorted((names.index(self._picked[0]), index))
            self._picked = names[first : last + 1]
        elif self._several and io.key_ctrl:
            self._picked = [each for each in names if (each in self._picked) != (each == name)]
        else:
            self._picked = [name]
        self._replacing, self._complaint, self._focus_name = "", "", True
        if is_file or not self._saving:
            self._name = ", ".join(self._picked)
        if imgui.is_mouse_double_clicked(0):
            self._accept()

    def _resolved(self, typed: str) -> str:
        # A path that was copied from a file manager often comes in quotes.
        return str(resolved_path(self._folder, typed.strip().strip('"')))

    def _accept(self) -> None:
        if not self._picked and not self._name.strip():
            return
        paths = [os.path.join(self._folder, each).replace("\\", "/") for each in self._picked] or [
            self._resolved(self._name)
        ]
        self._focus_name = True
        if len(paths) == 1 and os.path.isdir(paths[0]):
            self._name = self._name if self._saving and self._picked else ""
            self._go_to(paths[0])
        elif self._saving:
            self._accept_new(paths[0])
        elif found := [path for path in paths if os.path.isfile(path)]:
            self.close(lambda: self._chosen(found))
        else:
            self._complaint = missing(paths[0])

    def _accept_new(self, path: str) -> None:
        if self._suffixes and not path.lower().endswith(self._suffixes):
            # "level.json" and "level.scene" both mean "level.scene.json".
            for piece in reversed(self._suffixes[0].split(".")[1:]):
                path = path.removesuffix(f".{piece}")
            path += self._suffixes[0]
        if os.path.exists(path) and self._replacing != path:
            self._replacing, self._complaint = path, f"{os.path.basename(path)} exists. Replace it?"
        else:
            self.close(lambda: self._chosen([path]))


class FolderDialog(FileDialog):
    """Chooses a folder by its name, which may be new. With no name, it is the folder that is shown."""

    def __init__(self, title: str, folder: str, name: str, chosen: Callable[[str], object]) -> None:
        # No file's name ends in a slash, so only folders are listed.
        super().__init__(title, folder, ("/",), lambda paths: chosen(paths[0]), save_as=name, verb="Choose")

    def _accept(self) -> None:
        if self._picked:
            super()._accept()
        else:
            self.close(lambda: self._chosen([self._resolved(self._name)]))
