"""A whole scene file as bytes, and back. Links are not followed here."""

import os

import msgspec
from msgspec.structs import replace

from ..errors import FormatError, GreenroomError
from ..files import decode_json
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
    header = decode_json(data, path)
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
