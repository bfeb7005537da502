"""Reading and writing whole files, with errors that name the file."""

import json
import os
import re
import stat
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from unicodedata import normalize

import msgspec

from .errors import FileError, FormatError, MissingFileError
from .paths import REMOTE
from .samples import sample_at

MAX_FILE_BYTES = 1 << 31
_WAITS_FOR_READERS = (0.01, 0.05, 0.2, 0.5)
_CONFLICT = re.compile(r"^(<{7}|>{7})(?!\S)", re.MULTILINE)


def hold(count: int, limit: int, what: str, unit: str) -> None:
    """Raise if a count is over its limit."""
    if count > limit:
        raise FormatError(f"{what} has {count:,} {unit}; the limit is {limit:,}.")


def file_size(path: str) -> int:
    """The size in bytes. Raises unless it is a regular file, because opening a pipe or a device can block forever."""
    try:
        status = os.stat(path)
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise MissingFileError(missing(path)) from None
    except OSError as error:
        raise _unreadable(path, error) from error
    if not stat.S_ISREG(status.st_mode):
        raise FileError(f"{path} is {_other_kind(status)}, not a file.")
    return status.st_size


def read_file(path: str, limit: int = MAX_FILE_BYTES) -> bytes:
    hold(file_size(path), limit, path, "bytes")
    try:
        with open(path, "rb") as file:
            # Read only the reported size: files under /proc report 0, and some never end.
            return file.read(os.fstat(file.fileno()).st_size)
    except OSError as error:
        raise _unreadable(path, error) from error


def _other_kind(status: os.stat_result) -> str:
    return "a folder" if stat.S_ISDIR(status.st_mode) else "a device or a pipe"


def _unreadable(path: str, error: OSError) -> FileError:
    # Windows reports a name containing "<" (as REMOTE does) as invalid, where other systems report it as missing.
    if path.startswith(REMOTE):
        return MissingFileError(missing(path))
    return FileError(f"Cannot read {path}: {error.strerror}.")


def missing(path: str) -> str:
    """The error message for a missing file. It names any path part that differs on disk in case or Unicode form."""
    if path.startswith(REMOTE):
        return f"{path.removeprefix(REMOTE)} is not a local path, so it is not opened. Copy the file into the project."
    folder, name = os.path.split(path)
    while name and not os.path.exists(folder):
        folder, name = os.path.split(folder)
    difference = _spelling(name, _entries(folder))
    return f"{path} does not exist{': ' * bool(difference)}{difference}."


def tells_of_missing_file(message: str) -> bool:
    """Whether a message holds one from `missing`."""
    return " does not exist" in message


class Spellings:
    """Finds paths with the wrong letter case, which work on Windows and macOS but fail on Linux."""

    def __init__(self, project: str) -> None:
        self._project = f"{project}/"
        self._listed: dict[str, set[str]] = {}

    def fault(self, path: str) -> str:
        """Describe the case mismatch in an existing file's path, or return "". Only parts inside the project count."""
        folder, name = os.path.split(path)
        while name and not self._project.startswith(f"{folder.rstrip('/')}/{name}/"):
            if folder not in self._listed:
                self._listed[folder] = {normalize("NFC", each) for each in _entries(folder)}
            if difference := _spelling(normalize("NFC", name), self._listed[folder]):
                return f"{path} will not be found on Linux: {difference}."
            folder, name = os.path.split(folder)
        return ""


def _entries(folder: str) -> set[str]:
    try:
        return set(os.listdir(folder))
    except (OSError, ValueError):
        return set()


def _spelling(name: str, entries: set[str]) -> str:
    composed = normalize("NFC", name)
    for entry in () if name in entries else sorted(entries):
        if normalize("NFC", entry) == composed:
            return f"{name!r} on disk is in another Unicode form, as macOS may leave a name. Rename or relink the file"
        if normalize("NFC", entry).casefold() == composed.casefold():
            return f"the letter case of {name!r} differs from {entry!r} on disk"
    return ""


def refuse_conflict(content: str, path: str) -> None:
    if ("<<<<<<<" in content or ">>>>>>>" in content) and (marker := _CONFLICT.search(content)):
        line = content.count("\n", 0, marker.start()) + 1
        raise FormatError(f"{path}, line {line}: git conflict markers. Resolve the conflict first.") from None


def decode_json(data: bytes, path: str, decode: Callable[[str], Any] = msgspec.json.decode) -> Any:
    try:
        content = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FormatError(f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from None
    try:
        return decode(content)
    except (msgspec.DecodeError, RecursionError) as error:
        refuse_conflict(content, path)
        raise _json_fault(content, path, error) from None


def _json_fault(content: str, path: str, error: Exception) -> FormatError:
    if isinstance(error, RecursionError):
        return FormatError(f"{path} is not JSON that can be read: its brackets are nested too deeply.")
    if isinstance(error, msgspec.ValidationError):
        return FormatError(f"{path}: {error}.")
    if not content.strip():
        return FormatError(f"{path} is empty.")
    at, data = re.search(r" \(byte (\d+)\)", str(error)), content.encode(errors="replace")
    place, cause = (int(at[1]), str(error).replace(at[0], "")) if at else (len(data), str(error))
    found = data[place : place + 20].decode(errors="ignore").partition("\n")[0].strip()
    if found.startswith(("//", "/*", "#")):
        cause = "JSON has no comments"
    line = data.count(b"\n", 0, place) + 1
    return FormatError(f"{path}, line {line}: {cause}{f', at {found!r}' * bool(found)}.")


def write_file(path: str, data: bytes) -> None:
    """Write a file atomically: after any failure it holds either all of the old content or all of the new."""
    scratch = stage_file(path, data)
    try:
        commit_file(scratch, path)
    finally:
        with suppress(OSError):
            os.remove(scratch)


def check_writable(path: str) -> None:
    if path.startswith(REMOTE):
        raise FileError(missing(path))
    if os.path.exists(path) and not os.path.isfile(path):
        raise FileError(f"Cannot write {path}: it is {_other_kind(os.stat(path))}. Nothing was overwritten.")
    # os.replace needs write permission on the folder only, so check the file's read-only flag here: version control
    # uses it to lock files.
    if os.path.isfile(path) and not os.stat(path).st_mode & 0o222:
        raise FileError(f"Cannot write {path}: it is read-only. Nothing was overwritten.")


def stage_file(path: str, data: bytes) -> str:
    """Write the new content to a temporary file beside `path`, and return its path for `commit_file`."""
    if sample := sample_at(path):
        raise FileError(f"{path} belongs to {sample}, which is never written to. Save it somewhere else.")
    check_writable(path)
    folder, name = os.path.split(target := os.path.realpath(path))
    scratch = os.path.join(folder, f"{scratch_prefix(name)}{os.urandom(4).hex()}.tmp")
    try:
        os.makedirs(folder, exist_ok=True)
        with open(scratch, "xb") as file:
            if os.path.isfile(target):
                _copy_owner_and_mode(os.stat(target), scratch)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
    except BaseException as error:
        with suppress(OSError):
            os.remove(scratch)
        if isinstance(error, OSError):
            raise _unwritable(path, error) from error
        raise
    return scratch


def commit_file(scratch: str, path: str) -> None:
    try:
        _replace(scratch, os.path.realpath(path))
    except OSError as error:
        raise _unwritable(path, error) from error


def _unwritable(path: str, error: OSError) -> FileError:
    return FileError(f"Cannot write {path}: {error.strerror or error}. Nothing was overwritten.")


def _copy_owner_and_mode(status: os.stat_result, path: str) -> None:
    if sys.platform != "win32":
        # Set group and owner separately: only root can change the owner, but any member of a group can set the group.
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError):
                os.chown(path, owner, group)
    os.chmod(path, stat.S_IMODE(status.st_mode))


def scratch_prefix(name: str) -> str:
    """The prefix of a temporary file's name, truncated so that the name fits 255 bytes even in 4-byte characters."""
    return f".{name[:56]}."


def _replace(scratch: str, target: str) -> None:
    # Retry on Windows, where replacing fails while a virus scanner, an indexer or another editor has either file open.
    for wait in _WAITS_FOR_READERS if sys.platform == "win32" else ():
        with suppress(PermissionError):
            return os.replace(scratch, target)
        time.sleep(wait)
    return os.replace(scratch, target)
