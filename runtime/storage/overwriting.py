"""Overwrite protection: which existing files a save, an export or a render may replace by default."""

import os
import re
import zlib
from collections.abc import Callable, Iterable

from greenroom.core.errors import GreenroomError, OverwriteError
from greenroom.core.files import read_file
from greenroom.core.paths import is_same_file, real_path

Checksum = tuple[int, int]

IN_PYTHON, ON_THE_COMMAND_LINE = "pass overwrite=True", "pass --overwrite"
_SCENE_HEADER = re.compile(rb'"format"\s*:\s*"greenroom-scene"')
_BEFORE_JSON = b"\xef\xbb\xbf\xfe\xff \t\r\n"
_PICTURE = re.compile(rb"\x89PNG|\xff\xd8|GIF8|RIFF....WEBP|BM|II\*\0|MM\0\*", re.DOTALL)
_SIGNATURES = {
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff"), _PICTURE),
    ".glb": re.compile(rb"glTF"),
    ".wav": re.compile(rb"RIFF....WAVE", re.DOTALL),
    ".npy": re.compile(rb"\x93NUMPY"),
}


def checksum(content: bytes) -> Checksum:
    return len(content), zlib.crc32(content)


def _refusal(path: str, reason: str, override: str) -> OverwriteError:
    return OverwriteError(
        f"{path} {reason}, so it was not replaced. Choose another name{f', or {override}' * bool(override)}."
    )


def _holds_anything(path: str) -> bool:
    return os.path.isfile(path) and os.path.getsize(path) > 0


def check_scene_target(path: str, seen: Checksum | None, override: str = IN_PYTHON) -> None:
    """Raise if a save would overwrite another kind of file, or changes made on disk.

    `seen` is the file's checksum when the scene last read or wrote it. `override` tells the user how to force the save.
    """
    if not _holds_anything(path):
        return
    try:
        content = read_file(path)
    except GreenroomError:
        raise _refusal(path, "exists and cannot be read", override) from None
    if seen is not None:
        if checksum(content) != seen:
            raise _refusal(path, "has changed since this scene read or wrote it", override)
        return
    # Strip NUL bytes so that UTF-16 reads as ASCII. A scene may also start with git's conflict markers.
    content = content.replace(b"\0", b"").lstrip(_BEFORE_JSON)
    if not (content.startswith((b"{", b"<<<<<<<")) and _SCENE_HEADER.search(content)):
        raise _refusal(path, "is not a scene file", override)


def check_no_file(path: str, override: str) -> None:
    if _holds_anything(path):
        raise _refusal(path, "exists", override)


def check_output(path: str, dependencies: Callable[[], Iterable[str]], override: str = IN_PYTHON) -> None:
    """Raise unless the path is free, or holds a file of the same kind that the scene does not depend on."""
    if not _holds_anything(path):
        return
    if not _is_as_named(path):
        raise _refusal(path, "holds another kind of file", override)
    if any(is_same_file(path, each) for each in dependencies()):
        raise _refusal(path, "is a file that the scene is made from", override)


def _is_as_named(path: str) -> bool:
    suffix = os.path.splitext(path)[1].lower()
    if suffix not in _SIGNATURES:
        return real_path(path).lower().endswith(suffix)
    try:
        with open(path, "rb") as file:
            return bool(_SIGNATURES[suffix].match(file.read(12)))
    except OSError:
        return False
