"""What the asset browser lists: one folder, or what a search finds in and below it."""

import os
from contextlib import suppress
from typing import NamedTuple

from .project_files import SUFFIXES, fits, is_listed, project_files, short_path

_ROLES = ("model", "scene", "material", "image", "hdr", "script", "font")
_USABLE = tuple({suffix for suffixes in SUFFIXES.values() for suffix in suffixes})


class Entry(NamedTuple):
    path: str
    role: str
    """ "folder", "file", or the key in SUFFIXES that says most about it."""
    stamp: tuple[int, int]
    """Changes when the file does."""

    @property
    def name(self) -> str:
        return os.path.basename(self.path)


def listing(folder: str, search: str = "") -> list[Entry]:
    """Folders first. A search finds the files whose path from `folder` has each of its words."""
    if words := search.casefold().split():
        found = project_files(folder.rstrip("/"), _USABLE)
        paths = [each for each in found if all(word in short_path(each, folder).casefold() for word in words)]
    else:
        _, folders, files = next(os.walk(folder), ("", [], []))
        names = [*sorted(folders, key=str.casefold), *sorted((n for n in files if fits(n, _USABLE)), key=str.casefold)]
        paths = [f"{folder.rstrip('/')}/{name}" for name in names if is_listed(name)]
    entries = []
    for path in paths:
        with suppress(OSError):
            status = os.stat(path)
            role = "folder" if os.path.isdir(path) else next((r for r in _ROLES if fits(path, SUFFIXES[r])), "file")
            entries.append(Entry(path, role, (status.st_mtime_ns, status.st_size)))
    return entries
