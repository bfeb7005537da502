"""Path handling. In memory, paths are absolute with forward slashes; in a file, they are relative to its folder."""

import os
import re
import sys
from functools import lru_cache
from unicodedata import normalize

from .samples import sample_at, sample_files

REMOTE = "<remote>"
"""The prefix for a URL or network share that a file refers to.

It turns the address into a local path that does not exist, so that no file call can reach it: on Windows, even checking
whether a share exists logs in to its host.
"""
PROJECT_FILE = "greenroom.toml"

# One letter before the colon is a Windows drive; two slashes start a network share.
_ADDRESS = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+:/|//|/\?\?/")
_SHARE = re.compile(r"//[^/?]+/[^/]+/")
_EXTENDED_LENGTH = re.compile(r"//\?/(?:(?=[a-z]:/)|(UNC/))", re.IGNORECASE)


class AssetPath(str):
    """An absolute path with forward slashes, optionally followed by `#part`."""

    __slots__ = ()


def plain_path(text: str) -> str:
    """Convert to forward slashes, and strip the Windows extended-length prefix, which breaks relative paths."""
    text = text.replace("\\", "/")
    if prefix := _EXTENDED_LENGTH.match(text):
        return "//" * bool(prefix[1]) + text[prefix.end() :]
    return text


def joined_path(folder: str, text: str) -> AssetPath:
    """Resolve a path stored in a file against that file's folder. A URL or network share gets the REMOTE prefix."""
    if text in sample_files():
        return AssetPath(sample_files()[text])
    if text.startswith(REMOTE) or folder.startswith(REMOTE) or is_remote(folder, text):
        return AssetPath(REMOTE + text.removeprefix(REMOTE).replace("\\", "/"))
    return _climbed(folder, text) if text.startswith("..") else _joined(folder, text)


@lru_cache(maxsize=4096)
def _climbed(folder: str, text: str) -> AssetPath:
    """Resolve a path that starts with `..`. From a symlinked folder, `..` is the parent of the symlink's target."""
    spelt, real = _joined(folder, text), _joined(_real_folder(folder), text)
    if spelt == real or real_path(spelt) == real_path(real):
        return spelt
    # A file saved through the symlink may hold paths relative to the symlink. Use that reading if only it exists.
    found = [os.path.lexists(path) or os.path.lexists(path.partition("#")[0]) for path in (spelt, real)]
    return spelt if found == [True, False] else real


@lru_cache(maxsize=4096)
def write_path(path: str, folder: str) -> str:
    """The inverse of `joined_path`: the path as it is stored in a file. With no folder, it stays absolute."""
    if path.startswith(REMOTE) or not folder:
        return str(path).removeprefix(REMOTE)
    # Where a sample is installed differs from one computer to the next.
    if path in sample_files().values() and not sample_at(folder):
        return sample_at(path)
    try:
        text = os.path.relpath(path, folder)
        if text.startswith("..") and real_path(_joined(real := _real_folder(folder), text)) != real_path(path):
            text = os.path.relpath(_joined(_real_folder(os.path.dirname(path)), os.path.basename(path)), real)
    except ValueError:
        # On Windows no relative path leads to another drive.
        return str(path)
    return text.replace("\\", "/")


def is_remote(folder: str, text: str) -> bool:
    """Whether the path is a URL, or on a network share other than that of `folder`, which the user chose to open."""
    if not _ADDRESS.match(text := plain_path(text)):
        return False
    share = _SHARE.match(folder + "/")
    return not (share and _joined("", text).lower().startswith(share[0].lower()))


def _joined(folder: str, text: str) -> AssetPath:
    return AssetPath(os.path.normpath(os.path.join(folder, plain_path(text))).replace("\\", "/"))


def _real_folder(folder: str) -> str:
    real = plain_path(os.path.realpath(folder.replace("\0", "")))
    # On Windows, realpath turns a mapped drive into its network share. Keep the drive letter.
    return folder if _SHARE.match(f"{real}/") else real


def field_path(folder: str, text: str) -> AssetPath:
    """Resolve the value of a path field, which may come from a file or from the API."""
    return (
        joined_path(folder, text) if is_remote(folder, text) or text in sample_files() else resolved_path(folder, text)
    )


@lru_cache(maxsize=4096)
def resolved_path(folder: str, text: str) -> AssetPath:
    """Make a user-supplied path absolute.

    Symlinks are resolved outside `folder`, so that a project opened through a symlink still saves short paths.
    """
    if text.startswith(REMOTE):
        return AssetPath(text)
    path = _climbed(folder, text) if text.startswith("..") else _joined(folder, os.path.expanduser(text))
    if not path.startswith(folder + "/"):
        path = _joined(_real_folder(os.path.dirname(path)), os.path.basename(path))
    # macOS accepts either Unicode form and may list names decomposed, but git gives other systems the composed form.
    return AssetPath(normalize("NFC", path)) if sys.platform == "darwin" else path


def working_folder() -> str:
    return plain_path(os.getcwd())


def link_target(path: str) -> str:
    """The target of a symlink, or the path itself if it is not one."""
    return plain_path(os.path.realpath(path)) if os.path.islink(path) else path


def base_folder(file: str) -> str:
    """The folder that paths in a Greenroom file are relative to. For a symlink, that is its target's folder."""
    return os.path.dirname(link_target(file))


def real_path(path: str) -> str:
    """The canonical path: symlinks are resolved and, on Windows, letter case is normalized."""
    return os.path.normcase(os.path.realpath(path.replace("\0", "")))


def is_same_file(first: str, second: str) -> bool:
    """Whether two paths name the same file, including through a link or in another letter case on macOS."""
    try:
        return os.path.samefile(first, second)
    except (OSError, ValueError):
        return real_path(first) == real_path(second)


def is_within(path: str, folder: str) -> bool:
    """Whether the path is inside the folder, after resolving symlinks."""
    return os.path.join(real_path(path), "").startswith(os.path.join(real_path(folder), ""))


def project_folder(folder: str) -> str:
    """The nearest folder at or above this one that has a project file, or else the folder itself."""
    above = folder
    while not os.path.isfile(os.path.join(above, PROJECT_FILE)):
        if above == (above := os.path.dirname(above)):
            return folder
    return above
