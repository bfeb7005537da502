"""Reading and writing whole files, with errors that name the file."""

import json
import os
import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgspec

from .errors import FileError, FormatError, MissingFileError


def read_file(path: str) -> bytes:
    if os.path.exists(path) and not os.path.isfile(path):
        raise FileError(f"{path} is not a file.")
    try:
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        raise MissingFileError(missing(path)) from None
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror}.") from error


def missing(path: str) -> str:
    """Say that a file is not there, and name the part of its path whose letter case differs, if one does."""
    folder, name = os.path.split(path)
    while name and not os.path.exists(folder):
        folder, name = os.path.split(folder)
    with suppress(OSError):
        for entry in os.listdir(folder):
            if entry != name and entry.casefold() == name.casefold():
                return f"{path} does not exist: the letter case of {name!r} differs from {entry!r} on disk."
    return f"{path} does not exist."


def decode_json(data: bytes, path: str, decode: Callable[[str], Any] = msgspec.json.decode) -> Any:
    try:
        content = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FormatError(f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from None
    try:
        return decode(content)
    except (msgspec.DecodeError, RecursionError) as error:
        if marker := re.search(r"^(<{7}|={7}|>{7})", content, re.MULTILINE):
            line = content.count("\n", 0, marker.start()) + 1
            raise FormatError(f"{path}, line {line}: git conflict markers. Resolve the conflict first.") from None
        at = re.search(r" \(byte (\d+)\)", str(error))
        line = content.encode().count(b"\n", 0, int(at[1]) if at else None) + 1
        raise FormatError(f"{path}, line {line}: {str(error).replace(at[0], '') if at else error}.") from None


def write_file(path: str, data: bytes) -> None:
    """Replace a file in one step: whatever fails, the old content or the new is there, whole."""
    target = os.path.realpath(path)
    folder, name = os.path.split(target)
    scratch = os.path.join(folder, f".{name[:100]}.{os.urandom(4).hex()}.tmp")
    try:
        os.makedirs(folder, exist_ok=True)
        with open(scratch, "xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if os.path.isfile(target):
            shutil.copymode(target, scratch)
        os.replace(scratch, target)
    except OSError as error:
        raise FileError(f"Cannot write {path}: {error.strerror or error}. Nothing was overwritten.") from error
    finally:
        with suppress(OSError):
            os.remove(scratch)
