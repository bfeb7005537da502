"""Naming, copying and deleting a project's files."""

import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from itertools import count

import send2trash

from greenroom.core.errors import FileError, InvalidValueError
from greenroom.core.files import read_file, write_file
from greenroom.core.paths import is_within, link_target
from greenroom.core.samples import refuse_change

from .moving.foreign import SUFFIXES, foreign_references, text_of
from .moving.paths import Moves, all_files
from .moving.references import rewritten

_SUFFIX = re.compile(r"(?<=.)(\.(scene|material|replay)\.json|\.[^.]+)$", re.IGNORECASE)
_NOT_IN_NAMES = '/\\:*?"<>|'


def split_name(path: str) -> tuple[str, str]:
    """A file's name and its suffix, such as `.scene.json`. A folder has no suffix."""
    name = os.path.basename(path)
    found = None if os.path.isdir(path) else _SUFFIX.search(name)
    return (name[: found.start()], found[0]) if found else (name, "")


def checked_file_name(name: str) -> str:
    """Refuse a name that would be hidden, or that a teammate's system could not check out."""
    if bad := next((each for each in name if each in _NOT_IN_NAMES or not each.isprintable()), ""):
        raise InvalidValueError(f"A file's name cannot hold {bad!r}.")
    if not name or name.startswith(".") or name.endswith("."):
        raise InvalidValueError("A file's name cannot be empty, or begin or end with a full stop.")
    return name


def numbered(folder: str, stem: str, suffix: str = "") -> Iterator[str]:
    """The path with this name, and then those with a number after it. A script's name stays one to import."""
    yield f"{folder}/{stem}{suffix}"
    gap = "_" if suffix.lower() == ".py" else " "
    start, last = found.groups() if (found := re.fullmatch(f"(.+){gap}([1-9][0-9]{{0,8}})", stem)) else (stem, "1")
    for number in count(int(last) + 1):
        yield f"{folder}/{start}{gap}{number}{suffix}"


def outermost(paths: Iterable[str]) -> list[str]:
    """The paths, without those that lie in one of the others."""
    paths = list(paths)
    folders = tuple(f"{path}/" for path in paths if os.path.isdir(path))
    return [path for path in paths if not path.startswith(folders)]


def content_for(source: str, target: str, new_path: Callable[[str], str]) -> bytes:
    """What a copy at `target` holds. The paths in a scene, material or replay are passed to `new_path`."""
    content = read_file(source)
    if not source.lower().endswith(".json"):
        return content
    return rewritten(content, link_target(source), target, lambda path, rest: (new_path(path), rest))


def duplicate(path: str, folder: str) -> str:
    """Copy a file or a folder under a free name, and return the copy's path.

    Its paths lead where the original's do, except that those within a copied folder lead to the copies.
    """
    target = next(each for each in numbered(folder, *split_name(path)) if not os.path.lexists(each))
    refuse_change(target)
    if not os.path.isdir(path):
        write_file(target, content_for(path, target, str))
        return target
    if is_within(folder, path):
        raise InvalidValueError(f"{os.path.basename(path)} cannot be copied into itself.")
    moves = Moves({path: target})
    try:
        shutil.copytree(path, target, symlinks=True, copy_function=shutil.copyfile)
        for file in all_files(path):
            if file.lower().endswith(".json") and not os.path.islink(file):
                write_file(copy := moves.path(file), content_for(file, copy, moves.path))
    except (OSError, FileError) as error:
        shutil.rmtree(target, ignore_errors=True)
        raise FileError(f"Cannot copy {path}: {error}") from error
    return target


def lost_by_copy(path: str, copy: str) -> list[str]:
    """What the models and maps in a copied folder no longer find. Greenroom does not rewrite their formats."""
    lost = []
    for file in all_files(path):
        if file.lower().endswith(SUFFIXES) and os.path.isfile(file):
            new, text = copy + file.removeprefix(path), text_of(file)
            names = set(foreign_references(text, file).values()) - set(foreign_references(text, new).values())
            lost += [f"{new} does not find {name}." for name in sorted(names)]
    return lost


def trash(path: str) -> None:
    refuse_change(path)
    try:
        send2trash.send2trash(os.path.normpath(path))
    except OSError as error:
        raise FileError(f"Cannot move {path} to the trash: {error.strerror or error}. It was not deleted.") from error
