"""Following the `moved` list of a project's file, so that a player's save outlasts the files' old names."""

import os
import posixpath
from typing import Any

from greenroom.assets.file_kinds import split_part
from greenroom.core.errors import FormatError
from greenroom.core.paths import PROJECT_FILE, base_folder, joined_path, write_path
from greenroom.storage.project import Project

Move = list[str]
"""An old and a new path, from the project's top folder."""


def moves_of(project: Project) -> list[Move]:
    """Oldest first. A save holds how many there were, since another file may take a name that was given up."""
    listed = project.values.get("moved", [])
    if not isinstance(listed, list) or not all(
        isinstance(each, list) and len(each) == 2 and all(isinstance(path, str) and path.isprintable() for path in each)
        for each in listed
    ):
        raise FormatError(
            f'{PROJECT_FILE}: moved must be a list of pairs, such as [["old.scene.json", "new.scene.json"]].'
        )
    return listed


def moved_path(path: str, moves: list[Move]) -> str:
    for old, new in moves:
        if path == old or path.startswith(f"{old}/"):
            path = new + path[len(old) :]
    return path


def with_moved_paths(data: Any, level: str, project: str, moves: list[Move]) -> Any:
    """JSON data whose paths start from a level's folder, as it would be written now.

    Which text is a path depends on scripts that are not loaded yet, so any text that leads to a file is taken for one.
    """
    folder = base_folder(joined_path(project, moved_path(level, moves)))

    def followed(value: Any) -> Any:
        if isinstance(value, dict):
            return {followed(name): followed(each) for name, each in value.items()}
        if isinstance(value, list):
            return list(map(followed, value))
        if not isinstance(value, str) or "." not in value or not value.isprintable():
            return value
        written = value.rpartition(":")[0] if ".py:" in value else split_part(value)[0]
        old = posixpath.normpath(posixpath.join(posixpath.dirname(level), written))
        file = joined_path(project, moved_path(old, moves))
        return write_path(file, folder) + value[len(written) :] if os.path.isfile(file) else value

    return followed(data)
