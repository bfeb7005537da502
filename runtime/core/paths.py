"""Paths as Greenroom holds them: absolute, with forward slashes. Files hold them relative to their own folder."""

import os
import re
import sys
from functools import lru_cache
from unicodedata import normalize

REMOTE = "<remote>"
"""Put before a URL or a network share that a file names. That makes it a local path to nothing, so that no call
anywhere can reach the address: on Windows even asking whether a share exists logs in to its host."""
PROJECT_FILE = "greenroom.toml"

# One letter before the colon is a Windows drive; two slashes start a network share.
_ADDRESS = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+:/|//|/\?\?/")
_SHARE = re.compile(r"//[^/?]+/[^/]+/")
_EXTENDED_LENGTH = re.compile(r"//\?/(?:(?=[a-z]:/)|(UNC/))", re.IGNORECASE)


class AssetPath(str):
    """An absolute path with forward slashes, and perhaps `#part` after it."""

    __slots__ = ()


def plain_path(text: str) -> str:
    """With forward slashes, and without Windows's extended-length prefix, from which no relative path leads."""
    text = text.replace("\\", "/")
    if prefix := _EXTENDED_LENGTH.match(text):
        return "//" * bool(prefix[1]) + text[prefix.end() :]
    return text


def joined_path(folder: str, text: str) -> AssetPath:
    """A path as a file spells it, made absolute from that file's folder. An address is marked as REMOTE instead."""
    if text.startswith(REMOTE) or folder.startswith(REMOTE) or is_remote(folder, text):
        return AssetPath(REMOTE + text.removeprefix(REMOTE).replace("\\", "/"))
    return _climbed(folder, text) if text.startswith("..") else _joined(folder, text)


@lru_cache(maxsize=4096)
def _climbed(folder: str, text: str) -> AssetPath:
    """Out of a folder that is a symbolic link, `..` leads to the parent of its target."""
    spelt, real = _joined(folder, text), _joined(_real_folder(folder), text)
    if spelt == real or real_path(spelt) == real_path(real):
        return spelt
    # A file that was written through the link may count from there.
    found = [os.path.lexists(path) or os.path.lexists(path.partition("#")[0]) for path in (spelt, real)]
    return spelt if found == [True, False] else real


@lru_cache(maxsize=4096)
def write_path(path: str, folder: str) -> str:
    """The reverse of `joined_path`. With no folder, the path stays absolute."""
    if path.startswith(REMOTE) or not folder:
        return str(path).removeprefix(REMOTE)
    try:
        text = os.path.relpath(path, folder)
        if text.startswith("..") and real_path(_joined(real := _real_folder(folder), text)) != real_path(path):
            text = os.path.relpath(_joined(_real_folder(os.path.dirname(path)), os.path.basename(path)), real)
    except ValueError:
        # On Windows no relative path leads to another drive.
        return str(path)
    return text.replace("\\", "/")


def is_remote(folder: str, text: str) -> bool:
    """Whether it is a URL, or on another network share than the folder, which the user chose to open."""
    if not _ADDRESS.match(text := plain_path(text)):
        return False
    share = _SHARE.match(folder + "/")
    return not (share and _joined("", text).lower().startswith(share[0].lower()))


def _joined(folder: str, text: str) -> AssetPath:
    return AssetPath(os.path.normpath(os.path.join(folder, plain_path(text))).replace("\\", "/"))


def _real_folder(folder: str) -> str:
    real = plain_path(os.path.realpath(folder.replace("\0", "")))
    # Windows would turn a mapped drive into its share.
    return folder if _SHARE.match(f"{real}/") else real


def field_path(folder: str, text: str) -> AssetPath:
    """A path in a field, which may come from a file or from the API."""
    return joined_path(folder, text) if is_remote(folder, text) else resolved_path(folder, text)


@lru_cache(maxsize=4096)
def resolved_path(folder: str, text: str) -> AssetPath:
    """A path that the user gave, made absolute.

    Links are followed outside `folder`, so that a project reached through one still saves short paths.
    """
    if text.startswith(REMOTE):
        return AssetPath(text)
    path = _climbed(folder, text) if text.startswith("..") else _joined(folder, os.path.expanduser(text))
    if not path.startswith(folder + "/"):
        path = _joined(_real_folder(os.path.dirname(path)), os.path.basename(path))
    # macOS finds a name in either Unicode form and may list it decomposed, but git gives other systems the composed.
    return AssetPath(normalize("NFC", path)) if sys.platform == "darwin" else path


def working_folder() -> str:
    return plain_path(os.getcwd())


def link_target(path: str) -> str:
    """The file behind a symbolic link, or else the path itself."""
    return plain_path(os.path.realpath(path)) if os.path.islink(path) else path


def base_folder(file: str) -> str:
    """Where the relative paths in one of Greenroom's own files start: beside the file, not beside a link to it."""
    return os.path.dirname(link_target(file))


def real_path(path: str) -> str:
    """One name for a file that symbolic links, or letter case on Windows, give many."""
    return os.path.normcase(os.path.realpath(path.replace("\0", "")))


def is_same_file(first: str, second: str) -> bool:
    """By any name: through a link, or in another letter case on macOS."""
    try:
        return os.path.samefile(first, second)
    except (OSError, ValueError):
        return real_path(first) == real_path(second)


def is_within(path: str, folder: str) -> bool:
    """Whether it really lies in or below the folder, wherever symbolic links lead."""
    return os.path.join(real_path(path), "").startswith(os.path.join(real_path(folder), ""))


def project_folder(folder: str) -> str:
    """The nearest folder at or above this one that has a project file, or else the folder itself."""
    above = folder
    while not os.path.isfile(os.path.join(above, PROJECT_FILE)):
        if above == (above := os.path.dirname(above)):
            return folder
    return above
