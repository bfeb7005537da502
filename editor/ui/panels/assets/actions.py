"""The asset browser's context menu actions, for files and folders."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import imgui

from greenroom.assets.material import MATERIAL_SUFFIX, Material
from greenroom.assets.shaders.shader import EFFECT_EXAMPLES, MATERIAL_EXAMPLES, SHADER_SUFFIX, example_text
from greenroom.core.errors import FileError
from greenroom.core.files import write_file
from greenroom.core.samples import refuse_change
from greenroom.editor.model.applying import APPLICABLE, apply_to_each
from greenroom.editor.model.browsing import Entry
from greenroom.editor.model.desktop import show_in_file_manager
from greenroom.editor.model.file_operations import checked_file_name
from greenroom.editor.model.project_files import fits
from greenroom.editor.ui.dialogs import NameDialog, Question
from greenroom.editor.ui.file_dialog import FileDialog
from greenroom.editor.ui.registry import editor_registry
from greenroom.editor.ui.service import Service
from greenroom.editor.ui.services.converting import Converting
from greenroom.editor.ui.services.copying_in import CopyingIn
from greenroom.editor.ui.services.files import Files
from greenroom.editor.ui.services.importing import Importing
from greenroom.editor.ui.services.prefabs import Prefabs
from greenroom.editor.ui.services.scripts import Scripts
from greenroom.scene.values import BUILTIN
from greenroom.storage.material_writing import material_bytes

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

Actions = dict[str, Callable[[], object]]


def uses_of(editor: Editor, entry: Entry) -> Actions:
    """The actions for a file. The first is the double-click action."""
    files, document, path = editor.service(Files), editor.shown, entry.path
    place, replace = (
        {"Place in the scene": partial(editor.service(Importing).place, [path])},
        {"Open": partial(files.open, path)},
    )
    if path.lower().endswith((converting := editor.service(Converting)).suffixes):
        return {"Import": partial(converting.convert, [path])}
    if kind := editor_registry().file_kinds.get(entry.role):
        return kind.actions(editor, path)
    if entry.role == "model":
        return {**place, **replace}
    if entry.role == "scene":
        placed = any(link.path == path for link in document.graph.instances.values())
        enter = {"Open as a prefab": partial(editor.service(Prefabs).open_file, path)}
        return {**enter, **replace, **place} if placed else {**replace, **enter, **place}
    found: Actions = {"Edit": partial(editor.service(Scripts).edit, path)} if entry.role in ("script", "shader") else {}
    if fits(path, APPLICABLE) and document.selection.active:
        objects = document.selection.objects
        put = editor.service(CopyingIn).use
        found["Put on the selection"] = partial(put, [path], lambda paths: apply_to_each(document, objects, paths[0]))
    return found


class FileActions(Service):
    def file_actions(self, paths: list[str]) -> Actions:
        """More entries for the context menu of the selected files."""
        raise NotImplementedError


def added_by_features(editor: Editor, paths: list[str]) -> Actions:
    offers = [each.file_actions(paths) for each in editor.parts(FileActions)]
    return {label: run for each in offers for label, run in each.items()}


def ways_to(path: str) -> Actions:
    return {
        "Copy path": partial(imgui.set_clipboard_text, path),
        "Show in the file manager": partial(show_in_file_manager, path),
    }


def new_files_in(editor: Editor, folder: str, made: Callable[[list[str]], object]) -> Actions:
    def check(name: str) -> None:
        if os.path.lexists(f"{folder}/{checked_file_name(name)}"):
            raise FileError(f"{name} exists.")

    def make_folder(name: str) -> None:
        refuse_change(f"{folder}/{name}")
        try:
            os.makedirs(os.path.join(folder, name))
        except OSError as error:
            raise FileError(f"Cannot make the folder {name}: {error.strerror}.") from None
        made([f"{folder}/{name}"])

    def make_material(paths: list[str]) -> None:
        write_file(paths[0], material_bytes(Material(), paths[0]))
        made(paths)

    def make_shader(example: str, paths: list[str]) -> None:
        write_file(paths[0], example_text(example).encode())
        made(paths)

    def name_shader(example: str) -> None:
        name, make = example.removeprefix(BUILTIN) + SHADER_SUFFIX, partial(make_shader, example)
        editor.ask(FileDialog("New shader", folder, (SHADER_SUFFIX,), make, save_as=name))

    examples: dict[str, Callable[[], object] | None] = {
        each.removeprefix(BUILTIN).capitalize(): partial(name_shader, each)
        for each in MATERIAL_EXAMPLES + EFFECT_EXAMPLES
    }
    question = "Start from a copy of which example? Ink and Vignette are full-screen effects."

    return {
        "New folder…": lambda: editor.ask(NameDialog("New folder", make_folder, check=check)),
        "New script…": partial(editor.service(Scripts).new_script, folder),
        "New material…": lambda: editor.ask(
            FileDialog("New material", folder, (MATERIAL_SUFFIX,), make_material, save_as="new" + MATERIAL_SUFFIX)
        ),
        "New shader…": lambda: editor.ask(Question("New shader", question, examples | {"Cancel": None})),
    }
