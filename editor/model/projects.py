"""A new project: a scene, a script, a test and the project file."""

import json
import os
from pathlib import Path

from greenroom.components.mesh_renderer import MeshRenderer
from greenroom.core.errors import InvalidValueError
from greenroom.core.files import read_file, write_file
from greenroom.core.paths import PROJECT_FILE, joined_path, write_path
from greenroom.scene.component import Placeholder, built
from greenroom.scene.component_state import component_record
from greenroom.storage.project import MAIN_SCENE, MAX_BYTES, read_project, solid_models
from greenroom.storage.value_format import read_key

from .document import Document

SCENE = MAIN_SCENE
_TEMPLATES = Path(__file__).with_name("new_project")
_FILES = ("README.md", "player.py", "test_main.py", ".gitattributes", ".gitignore")


def _template(name: str) -> bytes:
    return read_file(str(_TEMPLATES / f"{name.lstrip('.')}.txt"))


def create_project(folder: str) -> None:
    """The folder must be new, or hold nothing that would be replaced."""
    if os.path.exists(folder) and not os.path.isdir(folder):
        raise InvalidValueError(f"{folder} is a file. Name a folder for the project.")
    if taken := [name for name in (SCENE, *_FILES) if os.path.lexists(f"{folder}/{name}")]:
        raise InvalidValueError(f"{folder} already has {', '.join(taken)}. Nothing was written. Name another folder.")
    for name in _FILES:
        write_file(f"{folder}/{name}", _template(name))
    # An existing project file already marks the folder, so it is kept.
    if not os.path.lexists(marker := f"{folder}/{PROJECT_FILE}"):
        # TOML reads a JSON string of printable characters as it is.
        title = json.dumps("".join(filter(str.isprintable, os.path.basename(folder))), ensure_ascii=False)
        write_file(marker, _template(PROJECT_FILE).decode().format(name=title, scene=SCENE).encode())
    scene = Document.new().scene
    scene.create("Ground", MeshRenderer(color="#6f8f6a"), position=(0, -0.1, 0), scale=(12, 0.2, 12))
    script = built(component_record(read_key("player.py:Player", folder), Placeholder, {}))
    scene.create("Player", MeshRenderer(color="#f0a04b"), script, position=(0, 0.5, 0))
    scene.save(f"{folder}/{SCENE}")


def set_solid(folder: str, models: list[str], solid: bool) -> None:
    """Add models to the project file's `solid` list, or take them out. The rest of the file stays as it is typed."""
    import tomlkit

    marked, path = solid_models(read_project(folder)), joined_path(folder, PROJECT_FILE)
    content = read_file(path, MAX_BYTES)
    text = content.decode(encoding := json.detect_encoding(content))
    settings = tomlkit.parse(text.replace("\r\n", "\n"))
    listed = settings.setdefault("solid", tomlkit.array().multiline(True))
    if solid:
        listed.extend(write_path(each, folder) for each in models if each not in marked)
    for index in () if solid else reversed(range(len(listed))):
        if joined_path(folder, listed[index]) in models:
            del listed[index]
    if not listed:
        del settings["solid"]
    write_file(path, tomlkit.dumps(settings).replace("\n", "\r\n" if "\r\n" in text else "\n").encode(encoding))
