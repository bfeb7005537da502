"""Reads `greenroom.toml`, the file that marks a project's top folder."""

import json
import os
import tomllib
from dataclasses import dataclass
from typing import Any

from greenroom.core.errors import FormatError, NotFoundError
from greenroom.core.files import missing, read_file, refuse_conflict
from greenroom.core.paths import PROJECT_FILE, joined_path, project_folder
from greenroom.scene.values import shown

from .line_format import misspelt

MAX_BYTES = 1 << 20
MAIN_SCENE = "main.scene.json"


@dataclass(frozen=True)
class Project:
    folder: str
    name: str
    first_scene: str
    """An absolute path."""
    values: dict[str, Any]
    """Every key of the file, including those that this release does not know."""


def has_project_file(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, PROJECT_FILE))


def read_project(folder: str) -> Project:
    """The project whose top folder this is. Without a project file, every key has its default."""
    path = joined_path(folder, PROJECT_FILE)
    values = _parse(read_file(path, MAX_BYTES), path) if has_project_file(folder) else {}

    def text(key: str, default: str) -> str:
        if not isinstance(value := values.get(key, default), str):
            raise FormatError(f"{path}: {key} must be text in quotes, not {shown(value)}.")
        if any(each < " " for each in value):
            raise FormatError(f"{path}: {key} holds a control character. Write / between folders, not a backslash.")
        return value or default

    return Project(
        folder,
        text("name", "") or os.path.basename(folder),
        joined_path(folder, text("first_scene", MAIN_SCENE)),
        values,
    )


def solid_models(project: Project) -> frozenset[str]:
    """The absolute paths of the models that are solid wherever they are placed."""
    listed = project.values.get("solid", [])
    if not isinstance(listed, list) or not all(isinstance(each, str) and each.isprintable() for each in listed):
        raise FormatError(
            f'{joined_path(project.folder, PROJECT_FILE)}: solid must be a list of models, such as ["kit/wall.glb"], '
            f"not {shown(listed)}."
        )
    return frozenset(joined_path(project.folder, each) for each in listed)


def _parse(data: bytes, path: str) -> dict[str, Any]:
    try:
        content = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise FormatError(f"{path} is not UTF-8 text. Save the file as UTF-8.") from None
    try:
        return tomllib.loads(content)
    except (ValueError, RecursionError) as error:
        refuse_conflict(content, path)
        raise FormatError(f"{path} is not TOML that can be read: {error}.") from None


def first_scene(folder: str) -> str:
    """The scene that stands for the project that a folder is in. Raises if there is no such file."""
    project = read_project(project_folder(folder))
    if os.path.isfile(project.first_scene):
        return project.first_scene
    file = joined_path(project.folder, PROJECT_FILE)
    if "first_scene" in project.values:
        raise NotFoundError(f"{missing(project.first_scene)} It is the first_scene in {file}.")
    raise NotFoundError(
        f'{folder} is a folder with no first scene. Name a scene file, or write first_scene = "NAME.scene.json" in '
        f"{file}.{misspelt('first_scene', project.values)}"
    )
