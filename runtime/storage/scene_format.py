"""A whole scene file as bytes, and back. Links are not followed here."""

import json
import os
import re
from typing import Any

import msgspec
from msgspec.structs import replace

from ..errors import FormatError, GreenroomError
from ..scene.records import Kept, ObjectRecord
from ..scene.values import shown
from .line_format import read_line, write_line

FORMAT = "greenroom-scene"
VERSION = 1
SUFFIX = ".scene.json"


def write_scene(records: list[ObjectRecord], path: str) -> bytes:
    """The file for records as `links.collapse` gives them, with paths relative to `path`."""
    folder, kept = os.path.dirname(path), records[0].kept
    header = msgspec.json.encode({"format": FORMAT, "version": VERSION, **(kept.header if kept else {})})
    lines = msgspec.json.Encoder().encode_lines([write_line(record, folder) for record in records])
    return b'%b,"objects":[\n%b\n]}\n' % (header[:-1], lines[:-1].replace(b"\n", b",\n"))


def read_scene(data: bytes, path: str) -> list[ObjectRecord]:
    """The records of a file that stands at `path`, the root first."""
    header = _decode(data, path)
    if type(header) is not dict or header.pop("format", None) != FORMAT:
        raise FormatError(f'{path} is not a scene file: it lacks "format": "{FORMAT}".')
    version, lines = header.pop("version", None), header.pop("objects", None)
    if version != VERSION:
        if isinstance(version, (int, float)) and version > VERSION:
            raise FormatError(
                f"{path} has format version {version}, and this Greenroom reads up to {VERSION}. Upgrade Greenroom."
            )
        raise FormatError(f'{path} must say "version": {VERSION}, not {shown(version)}.')
    if type(lines) is not list:
        raise FormatError(f'{path} must have a list of "objects".')
    folder, records = os.path.dirname(path), []
    try:
        for line in lines:
            records.append(read_line(line, folder))
    except (GreenroomError, RecursionError) as error:
        name = f" ({shown(line['name'])})" if type(line) is dict and "name" in line else ""
        raise FormatError(f"{path}, object {len(records) + 1}{name}: {error}") from None
    roots = [record for record in records if not record.parent]
    if len(roots) != 1:
        found = f"{shown([root.name for root in roots])} have none" if roots else "there is no such object"
        raise FormatError(f'{path} must have exactly one object with no "parent", its root, but {found}.')
    root = roots[0]
    root.actor = True
    if header:
        root.kept = replace(root.kept or Kept(), header=header)
    return records if records[0] is root else [root, *(record for record in records if record is not root)]


def _decode(data: bytes, path: str) -> Any:
    try:
        content = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FormatError(f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from None
    try:
        return msgspec.json.decode(content)
    except (msgspec.DecodeError, RecursionError) as error:
        if marker := re.search(r"^(<{7}|={7}|>{7})", content, re.MULTILINE):
            line = content.count("\n", 0, marker.start()) + 1
            raise FormatError(f"{path}, line {line}: git conflict markers. Resolve the conflict first.") from None
        at = re.search(r" \(byte (\d+)\)", str(error))
        line = content.encode().count(b"\n", 0, int(at[1]) if at else None) + 1
        raise FormatError(f"{path}, line {line}: {str(error).replace(at[0], '') if at else error}.") from None
