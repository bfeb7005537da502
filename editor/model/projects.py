"""A new project: a scene, a test and the project file, with a script or else from a template that needs none."""

import json
import os
from pathlib import Path
from typing import Any

from greenroom.components.mesh_renderer import MeshRenderer
from greenroom.core.errors import InvalidValueError, did_you_mean
from greenroom.core.files import read_file, write_file
from greenroom.core.paths import PROJECT_FILE, joined_path, write_path
from greenroom.scene.component import Placeholder, built
from greenroom.scene.component_state import component_record
from greenroom.storage.project import MAIN_SCENE, read_project, solid_models
from greenroom.storage.value_format import read_key

from .document import Document
from .project_settings import edit_project_file

SCENE = MAIN_SCENE
TEMPLATES = {"third-person": "Third person", "first-person": "First person", "2d": "2D"}
"""The name of each template's folder, and its title."""
EMPTY = "empty"
CHOICES = {EMPTY: "Empty"} | TEMPLATES
"""What a project can start from. The empty one has a new scene, and no script or test."""
_TEMPLATES = Path(__file__).with_name("templates")
_TEXTS = Path(__file__).with_name("new_project")
_FILES = ("README.md", "player.py", "test_main.py", ".gitattributes", ".gitignore")


def _text(name: str) -> bytes:
    return read_file(str(_TEXTS / f"{name.lstrip('.')}.txt"))


def preview_path(template: str) -> Path:
    return _TEMPLATES / f"{template}.jpg"


def _files(template: str | None) -> dict[str, bytes]:
    if template is None:
        return {name: _text(name) for name in _FILES}
    if template == EMPTY:
        return {name: _text(name) for name in _FILES if not name.endswith(".py")}
    if template not in TEMPLATES:
        hint = did_you_mean(template, CHOICES) or f" Choose from {', '.join(CHOICES)}."
        raise InvalidValueError(f"There is no template named {template!r}.{hint}")
    top = _TEMPLATES / template
    own = {path.relative_to(top).as_posix(): path for path in sorted(top.rglob("*")) if path.is_file()}
    shared = {name: _text(name) for name in _FILES if name != "player.py"}
    return shared | {name.removesuffix(".txt"): read_file(str(path)) for name, path in own.items()}


def create_project(folder: str, template: str | None = None) -> None:
    """The folder must be new, or hold nothing that would be replaced."""
    if os.path.exists(folder) and not os.path.isdir(folder):
        raise InvalidValueError(f"{folder} is a file. Name a folder for the project.")
    files = _files(template)
    taken = [name for name in dict.fromkeys((SCENE, *files)) if os.path.lexists(f"{folder}/{name}")]
    if taken := taken + sorted({top for name in files if os.path.isfile(f"{folder}/{(top := os.path.dirname(name))}")}):
        raise InvalidValueError(f"{folder} already has {', '.join(taken)}. Nothing was written. Name another folder.")
    for name, content in files.items():
        write_file(f"{folder}/{name}", content)
    # An existing project file already marks the folder, so it is kept.
    if not os.path.lexists(marker := f"{folder}/{PROJECT_FILE}"):
        # TOML reads a JSON string of printable characters as it is.
        title = json.dumps("".join(filter(str.isprintable, os.path.basename(folder))), ensure_ascii=False)
        write_file(marker, _text(PROJECT_FILE).decode().format(name=title, scene=SCENE).encode())
    if template is None:
        _write_plain_scene(folder)
    elif template == EMPTY:
        Document.new().scene.save(f"{folder}/{SCENE}")


def _write_plain_scene(folder: str) -> None:
    scene = Document.new().scene
    scene.create("Ground", MeshRenderer(color="#6f8f6a"), position=(0, -0.1, 0), scale=(12, 0.2, 12))
    script = built(component_record(read_key("player.py:Player", folder), Placeholder, {}))
    scene.create("Player", MeshRenderer(color="#f0a04b"), script, position=(0, 0.5, 0))
    scene.save(f"{folder}/{SCENE}")


def set_solid(folder: str, models: list[str], solid: bool) -> None:
    """Add models to the project file's `solid` list, or take them out. The rest of the file stays as it is typed."""
    import tomlkit

    marked = solid_models(read_project(folder))

    def change(settings: Any) -> None:
        listed = settings.setdefault("solid", tomlkit.array().multiline(True))
        if solid:
            listed.extend(write_path(each, folder) for each in models if each not in marked)
        for index in () if solid else reversed(range(len(listed))):
            if joined_path(folder, listed[index]) in models:
                del listed[index]
        if not listed:
            del settings["solid"]

    edit_project_file(folder, change)
