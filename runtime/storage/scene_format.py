"""A whole scene file as bytes, and back. Links are not followed here."""

import os
import re
from typing import Any

import msgspec
from msgspec.structs import replace

from ..errors import FormatError, GreenroomError
from ..files import decode_json, hold
from ..scene.records import Kept, ObjectRecord
from ..scene.values import shown
from .line_format import misspelt
from .plain_lines import read_lines, write_lines

FORMAT = "greenroom-scene"
VERSION = 1
SUFFIX = ".scene.json"
MAX_BYTES = 1 << 30
MAX_OBJECTS = 10_000_000
"""In one file, and in a scene with its links multiplied out."""


class _Identified(msgspec.Struct, gc=False):
    id: msgspec.Raw


def write_scene(records: list[ObjectRecord], path: str) -> bytes:
    """The file for records as `links.collapse` gives them, with paths relative to `path`."""
    folder, kept = os.path.dirname(path), records[0].kept
    header = msgspec.json.encode({"format": FORMAT, "version": VERSION, **(kept.header if kept else {})})
    lines = write_lines(records, folder)
    return b'%b,"objects":[\n%b\n]}\n' % (header[:-1], lines[:-1].replace(b"\n", b",\n"))


def read_scene(data: bytes, path: str) -> list[ObjectRecord]:
    """The records of a file that stands at `path`, the root first."""
    header, lines = decode_json(data, path, lambda content: _split(content, path))
    if header.pop("format", None) != FORMAT:
        raise FormatError(f'{path} is not a scene file: it lacks "format": "{FORMAT}".{misspelt("format", header)}')
    version = header.pop("version", None)
    if version != VERSION:
        if isinstance(version, (int, float)) and version > VERSION:
            raise FormatError(
                f"{path} has format version {version}, and this Greenroom reads up to {VERSION}. Upgrade Greenroom."
            )
        raise FormatError(f'{path} must say "version": {VERSION}, not {shown(version)}.{misspelt("version", header)}')
    if lines is None:
        raise FormatError(f'{path} must have a list of "objects".{misspelt("objects", header)}')
    records: list[ObjectRecord] = []
    try:
        read_lines(lines, os.path.dirname(path), records)
    except (GreenroomError, msgspec.DecodeError, RecursionError) as error:
        name = re.search(rb'"name"\s*:\s*"([^"\\]*)"', lines[len(records)])
        known_as = f" ({shown(name[1].decode())})" if name else ""
        raise FormatError(f"{path}, object {len(records) + 1}{known_as}: {error}") from None
    roots = [record for record in records if not record.parent]
    if len(roots) != 1:
        found = f"{shown([root.name for root in roots])} have none" if roots else "there is no such object"
        hint = misspelt("parent", {key for root in roots if root.kept for key in root.kept.strays})
        raise FormatError(f'{path} must have exactly one object with no "parent", its root, but {found}.{hint}')
    root = roots[0]
    root.actor = True
    if header:
        root.kept = replace(root.kept or Kept(), header=header)
    return records if records[0] is root else [root, *(record for record in records if record is not root)]


def _split(content: str, path: str) -> tuple[dict[str, Any], list[msgspec.Raw] | None]:
    """What the top of the file says, and its objects still as text."""
    hold(content.count('"id"'), MAX_OBJECTS, path, "objects")
    try:
        parts = msgspec.json.decode(content, type=dict[str, msgspec.Raw])
    except msgspec.ValidationError:
        return {}, None
    listed = parts.pop("objects", b"")
    lines = None
    if bytes(memoryview(listed)[:1]) == b"[":
        if content.count(",") > 2 * MAX_OBJECTS:
            # The count above missed whatever has no id. This stops at the first of those.
            msgspec.json.decode(listed, type=list[_Identified])
        lines = msgspec.json.decode(listed, type=list[msgspec.Raw])
    return {key: msgspec.json.decode(value) for key, value in parts.items()}, lines
