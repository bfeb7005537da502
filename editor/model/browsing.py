"""Listings for the asset browser: a folder's contents, or search results from it and its subfolders."""

import os
import re
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from greenroom.scene.registry import registry

from .project_files import SUFFIXES, fits, is_listed, project_files, short_path

_ROLES = ("model", "scene", "material", "image", "hdr", "script", "font")
_USABLE = tuple({suffix for suffixes in SUFFIXES.values() for suffix in suffixes})


class Entry(NamedTuple):
    path: str
    role: str
    """One of "folder", "file", or the most specific matching key of SUFFIXES."""
    stamp: tuple[int, int]
    """The modification time and size, to detect changes."""

    @property
    def name(self) -> str:
        return os.path.basename(self.path)


def listing(folder: str, search: str = "") -> list[Entry]:
    """List a folder, subfolders first. With `search`, list the files whose relative path contains every word."""
    if words := search.casefold().split():
        found = project_files(folder.rstrip("/"), _USABLE)
        paths = [each for each in found if all(word in short_path(each, folder).casefold() for word in words)]
    else:
        _, folders, files = next(os.walk(folder), ("", [], []))
        names = [*sorted(folders, key=name_order), *sorted((n for n in files if fits(n, _USABLE)), key=name_order)]
        paths = [f"{folder.rstrip('/')}/{name}" for name in names if is_listed(name)]
    entries = []
    for path in paths:
        with suppress(OSError):
            status = os.stat(path)
            stamp = status.st_mtime_ns, status.st_size
            entries.append(Entry(path, "folder" if os.path.isdir(path) else _role(path, stamp), stamp))
    return entries


def name_order(name: str) -> list[tuple[str, int]]:
    """A sort key that puts "wall.glb" before "wall-2.glb", and that before "wall-10.glb"."""
    return [(text, int(digits or -1)) for text, digits in re.findall(r"([^0-9.]*)([0-9]*)", name.casefold())]


@lru_cache(maxsize=4096)
def _role(path: str, _stamp: tuple[int, int]) -> str:
    """Classify a file. A Tiled map counts as a model. Cached by stamp, since recognising one means reading it."""
    return (
        "model"
        if registry().importer_for(path)
        else next((role for role in _ROLES if role in SUFFIXES and fits(path, SUFFIXES[role])), "file")
    )
