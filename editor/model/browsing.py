"""Listings for the asset browser: a folder's contents, or the results of a search."""

import os
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from greenroom.scene.registry import registry

from .project_files import SUFFIXES, contents_of, file_stamp, fits, short_path
from .search import folded

_ROLES = ("model", "scene", "material", "shader", "image", "hdr", "script", "font", "sound")
USABLE = tuple({suffix for suffixes in SUFFIXES.values() for suffix in suffixes})


class Entry(NamedTuple):
    path: str
    role: str
    """One of "folder", "file", or the most specific matching key of SUFFIXES."""
    stamp: tuple[int, ...]
    """Changes when the file does."""

    @property
    def name(self) -> str:
        return os.path.basename(self.path)


def listing(folder: str, suffixes: tuple[str, ...] = USABLE) -> list[str]:
    """A folder's subfolders, and then the files in it that a scene can use."""
    contents = contents_of(folder)
    return [*_by_name(contents.folders), *_by_name(path for path in contents.files if fits(path, suffixes))]


def subfolders(folder: str) -> list[str]:
    return _by_name(each for each in contents_of(folder).folders if not os.path.exists(f"{each}/pyvenv.cfg"))


def search(files: Iterable[str], folder: str, text: str) -> list[str]:
    """The files whose path from `folder` contains every word."""
    found = [(path, folded(short_path(path, folder))) for path in files]
    for word in folded(text).split():
        found = [each for each in found if word in each[1]]
    return [path for path, _ in found]


def entry_of(path: str) -> Entry:
    if not (stamp := file_stamp(path)):
        return Entry(path, "file", stamp)
    return Entry(path, "folder" if os.path.isdir(path) else _role(path, stamp), stamp)


def _by_name(paths: Iterable[str]) -> list[str]:
    return sorted(paths, key=_path_order)


@lru_cache(maxsize=1 << 15)
def _path_order(path: str) -> list[tuple[str, int]]:
    return name_order(os.path.basename(path))


def name_order(name: str) -> list[tuple[str, int]]:
    """A sort key that puts "wall.glb" before "wall-2.glb", and that before "wall-10.glb"."""
    return [(text, int(digits or -1)) for text, digits in re.findall(r"([^0-9.]*)([0-9]*)", name.casefold())]


@lru_cache(maxsize=4096)
def _role(path: str, _stamp: tuple[int, ...]) -> str:
    """Classify a file. A Tiled map counts as a model. Cached by stamp, since recognising one means reading it."""
    return (
        "model"
        if registry().importer_for(path)
        else next((role for role in _ROLES if role in SUFFIXES and fits(path, SUFFIXES[role])), "file")
    )
