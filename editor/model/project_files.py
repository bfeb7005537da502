"""Finding the files of a project that a scene's asset fields can refer to."""

import os
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from greenroom.core.paths import is_within
from greenroom.scene.registry import registry
from greenroom.storage.project import has_project_file

from .cancelling import cancellable

SUFFIXES = {accepts: asset_kind.suffixes for accepts, asset_kind in registry().asset_kinds.items()}
"""File suffixes, keyed by an Asset field's `accepts`. An unlisted kind accepts any file."""

BUILD_FILE = "greenroom-build.json"
"""Marks the folder of a built game, whose copies of the files are not the project's."""

_MOST_FOLDERS = 500
_MOST_PROJECT_FOLDERS = 50_000
_NOT_THE_PROJECTS = ("__pycache__", "node_modules", "site-packages")


class Contents(NamedTuple):
    """The paths of what a folder holds, without hidden files and other programs' caches."""

    folders: list[str]
    files: list[str]
    links: set[str]
    """Those of the folders that are symbolic links."""


def contents_of(folder: str) -> Contents:
    found, start = Contents([], [], set()), f"{folder.rstrip('/')}/"
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(OSError):
                if is_listed(entry.name):
                    (found.folders if entry.is_dir() else found.files).append(start + entry.name)
                    if entry.is_symlink() and entry.is_dir():
                        found.links.add(start + entry.name)
    found.folders.sort()
    found.files.sort()
    return found


def walk(top: str, known: Mapping[str, Contents] = {}, *, whole: bool = False) -> dict[str, Contents]:
    """Every folder's contents, nearest first. Those that are `known` are not read again.

    Without a project file or `whole` the walk ends early, as an unsaved scene's folder may be the home folder.
    """
    found, folders, trees = {}, [top], [top]
    most = _MOST_PROJECT_FOLDERS if has_project_file(top) else _MOST_FOLDERS
    for folder in cancellable(islice(folders, None if whole else most)):
        contents = known.get(folder) or contents_of(folder)
        if f"{folder}/pyvenv.cfg" in contents.files or (folder != top and f"{folder}/{BUILD_FILE}" in contents.files):
            continue
        found[folder] = contents
        for inner in contents.folders:
            if inner in contents.links:
                # A link into or around what is listed already would repeat it, perhaps without end.
                if any(is_within(inner, tree) or is_within(tree, inner) for tree in trees):
                    continue
                trees.append(inner)
            folders.append(inner)
    return found


def files_of(folders: Mapping[str, Contents]) -> list[str]:
    return [file for contents in folders.values() for file in contents.files]


def project_files(folder: str, suffixes: tuple[str, ...]) -> list[str]:
    """Find files by walking the disk, nearest first. The editor's parts ask `ProjectFiles`, which has an index."""
    return [file for file in files_of(walk(folder)) if fits(file, suffixes)]


def fits(path: str, suffixes: tuple[str, ...]) -> bool:
    return path.lower().endswith(suffixes or "")


def is_listed(name: str) -> bool:
    return name.isprintable() and not name.startswith(".") and name not in _NOT_THE_PROJECTS


def short_path(path: str, folder: str) -> str:
    return path.removeprefix(f"{folder}/")


def file_stamp(path: str) -> tuple[int, ...]:
    """A value that changes when the file does. Empty if there is no such file."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ()
    return status.st_mtime_ns, status.st_size, status.st_ino
