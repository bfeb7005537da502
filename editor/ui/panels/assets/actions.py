"""What the asset browser's menus offer, for a file and for the folder."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import imgui

from .....assets.material import MATERIAL_SUFFIX, Material
from .....errors import FileError
from .....files import write_file
from .....storage.material_writing import material_bytes
from ....model.applying import APPLICABLE, apply_to_each
from ....model.browsing import Entry
from ....model.desktop import show_in_file_manager
from ....model.project_files import fits
from ...dialogs import NameDialog
from ...file_dialog import FileDialog
from ...services.files import Files
from ...services.prefabs import Prefabs
from ...services.scripts import Scripts

if TYPE_CHECKING:
    from ...editor import Editor

Actions = dict[str, Callable[[], object]]


def uses_of(editor: Editor, entry: Entry) -> Actions:
    """The first is what a double click does."""
    files, document, path = editor.part(Files), editor.shown, entry.path
    place, replace = {"Place in the scene": partial(files.place, [path])}, {"Open": partial(files.open, path)}
    if entry.role == "model":
        return {**place, **replace}
    if entry.role == "scene":
        placed = any(link.source == path for link in document.graph.links.values())
        enter = {"Open as a prefab": partial(editor.part(Prefabs).open_file, path)}
        return {**enter, **replace, **place} if placed else {**replace, **enter, **place}
    found: Actions = {"Edit": partial(editor.part(Scripts).edit, path)} if entry.role == "script" else {}
    if fits(path, APPLICABLE) and document.selection.active:
        found["Put on the selection"] = partial(apply_to_each, document, document.selection.objects, path)
    return found


def ways_to(path: str) -> Actions:
    return {
        "Copy path": partial(imgui.set_clipboard_text, path),
        "Show in the file manager": partial(show_in_file_manager, path),
    }


def new_files_in(editor: Editor, folder: str) -> Actions:
    def make_folder(name: str) -> None:
        try:
            os.makedirs(os.path.join(folder, name))
        except OSError as error:
            raise FileError(f"Cannot make the folder {name}: {error.strerror}.") from None

    def make_material(paths: list[str]) -> None:
        write_file(paths[0], material_bytes(Material(), paths[0]))

    return {
        "New folder…": lambda: editor.ask(NameDialog("New folder", make_folder)),
        "New script…": partial(editor.part(Scripts).new_script, folder),
        "New material…": lambda: editor.ask(
            FileDialog("New material", folder, (MATERIAL_SUFFIX,), make_material, save_as="new" + MATERIAL_SUFFIX)
        ),
    }
