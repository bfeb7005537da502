"""Converts a whole scene file to and from bytes. Prefab instances are not expanded here."""

import re
from typing import Any

import msgspec
from msgspec.structs import replace

from greenroom.assets.file_kinds import SCENE_SUFFIX
from greenroom.core.errors import FormatError, GreenroomError
from greenroom.core.files import decode_json, hold
from greenroom.core.paths import base_folder
from greenroom.prefabs.expansion import MAX_OBJECTS
from greenroom.scene.records import ObjectRecord, PreservedData
from greenroom.scene.values import shown

from .embedding import EMBEDDED, Definitions, Namer, define, extracting, naming
from .line_format import misspelt
from .plain_lines import read_lines, write_lines

FORMAT = "greenroom-scene"
VERSION = 1
SUFFIX = SCENE_SUFFIX
MAX_BYTES = 1 << 30


class _Identified(msgspec.Struct, gc=False):
    id: msgspec.Raw


class _AllIdentified(msgspec.Struct):
    objects: list[_Identified] = []


_TopValue = list[msgspec.Raw] | dict[str, Any] | str | int | float | bool | None


def write_scene(records: list[ObjectRecord], path: str, file_for: Namer | None = None) -> bytes:
    """Serialize records, as returned by `collapse`, with their paths relative to `path`.

    `file_for` gives the path to write for a memory asset. Without it, their data goes into the header.
    """
    folder, preserved, definitions = base_folder(path), records[0].preserved, Definitions()
    with naming(file_for or definitions):
        lines = write_lines(records, folder)
    more = (preserved.header if preserved else {}) | ({EMBEDDED: definitions.table} if definitions.table else {})
    header = msgspec.json.encode({"format": FORMAT, "version": VERSION, **more})
    return b'%b,"objects":[\n%b\n]}\n' % (header[:-1], lines[:-1].replace(b"\n", b",\n"))


def read_scene(data: bytes, path: str) -> list[ObjectRecord]:
    """Parse a scene file located at `path` into records, the root first."""
    header, lines = _split_checked(data, path)
    with extracting():
        if EMBEDDED in header:
            define(header.pop(EMBEDDED))
        records = _read_objects(lines, path)
    roots = [record for record in records if not record.parent]
    if len(roots) != 1:
        found = f"{shown([root.name for root in roots])} have none" if roots else "there is no such object"
        hint = misspelt("parent", {key for root in roots if root.preserved for key in root.preserved.unknown_fields})
        raise FormatError(f'{path} must have exactly one object with no "parent", its root, but {found}.{hint}')
    (root,) = roots
    root.actor = True
    if header:
        root.preserved = replace(root.preserved or PreservedData(), header=header)
    return records if records[0] is root else [root, *(record for record in records if record is not root)]


def _split_checked(data: bytes, path: str) -> tuple[dict[str, Any], list[msgspec.Raw]]:
    """Check the header. Return its unknown keys, and the objects as undecoded JSON."""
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
    return header, lines


def _read_objects(lines: list[msgspec.Raw], path: str) -> list[ObjectRecord]:
    records: list[ObjectRecord] = []
    try:
        read_lines(lines, base_folder(path), records)
    except (GreenroomError, msgspec.DecodeError, RecursionError) as error:
        failed = len(records)
        name = re.search(rb'"name"\s*:\s*"([^"\\]*)"', lines[failed])
        known_as = f" ({shown(name[1].decode())})" if name else ""
        raise FormatError(f"{path}, object {failed + 1}{known_as}: {error}") from None
    return records


def _split(content: str, path: str) -> tuple[dict[str, Any], list[msgspec.Raw] | None]:
    if len(content) > 2 * MAX_OBJECTS and (commas := content.count(",")) >= MAX_OBJECTS:
        hold(content.count('"id"'), MAX_OBJECTS, path, "objects")
        if commas > 2 * MAX_OBJECTS:
            # The count above misses objects with no id. This decode fails early, at the first of those.
            msgspec.json.decode(content, type=_AllIdentified)
    try:
        header = msgspec.json.decode(content, type=dict[str, _TopValue])
    except msgspec.ValidationError:
        return {}, None
    lines = header.pop("objects", None)
    for key, value in header.items():
        if type(value) is list:
            header[key] = [msgspec.json.decode(item) for item in value]
    return header, lines if type(lines) is list else None
