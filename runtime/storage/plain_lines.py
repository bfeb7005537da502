"""The fast path for typical scene file lines, using msgspec's typed codec, which is several times faster.

`line_format` defines the format, and handles any line that has other keys or an error.
"""

from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import chain, repeat
from typing import Any, Final

import msgspec

from greenroom.core.paths import joined_path
from greenroom.scene.geometry import unit_quaternion
from greenroom.scene.names import checked_name
from greenroom.scene.records import (
    INSTANCE_ROOT,
    OBJECT,
    ComponentRecord,
    ObjectRecord,
    Overrides,
    PrefabInstance,
    write_id,
)
from greenroom.scene.values import MAX_ID, ONE, ZERO, Vec3, Vec4, triple

from .line_format import read_components, read_inner_overrides, read_line, read_overrides, write_components, write_line
from .value_format import read_id

LINES_AT_ONCE = 512
"""The batch size: small enough for the lines to stay in the CPU cache."""
_NO_COMPONENTS = msgspec.Raw(b"{}")
_ABSENT: Final = msgspec.UNSET


class _Line(msgspec.Struct, gc=False, omit_defaults=True, forbid_unknown_fields=True):
    """A typical line. Its fields are in the order in which `write_line` writes them."""

    id: str
    parent: str
    name: str
    actor: bool = False
    link: str | msgspec.UnsetType = msgspec.UNSET
    active: bool | msgspec.UnsetType = msgspec.UNSET
    position: Vec3 = ZERO
    rotation: Vec3 = ZERO
    quaternion: Vec4 | None = None
    scale: Vec3 = ONE
    components: msgspec.Raw = _NO_COMPONENTS
    overrides: msgspec.Raw = _NO_COMPONENTS


def write_lines(records: list[ObjectRecord], folder: str) -> bytes:
    lines: list[Any] = []
    parent, parent_text = 0, ""
    for each in records:
        unusual = (
            each.instance or each.preserved or each.under or each.tags or each.index is not None or each.shear != ZERO
        )
        if unusual or not each.parent:
            lines.append(write_line(each, folder))
            continue
        if each.parent != parent:
            parent, parent_text = each.parent, write_id(each.parent)
        line = _Line(write_id(each.id), parent_text, each.name, each.actor)
        if not each.active:
            line.active = False
        # Assign only non-default values: msgspec omits a tuple only if it is the default object itself.
        if each.position != ZERO:
            line.position = each.position
        if each.rotation != ZERO:
            setattr(line, "rotation" if len(each.rotation) == 3 else "quaternion", each.rotation)
        if each.scale != ONE:
            line.scale = each.scale
        if each.components:
            line.components = write_components(each.components, folder)  # type: ignore[assignment]
        lines.append(line)
    return msgspec.json.Encoder().encode_lines(lines)


_decode_line, _decode_lines = msgspec.json.Decoder(_Line).decode, msgspec.json.Decoder(list[_Line]).decode


def _decoded_runs(lines: list[msgspec.Raw]) -> Iterator[Iterable[_Line | None]]:
    """Decode lines in batches, a third faster than singly. A batch with any unusual line yields None for each."""
    for start in range(0, len(lines), LINES_AT_ONCE):
        run = lines[start : start + LINES_AT_ONCE]
        try:
            yield _decode_lines(b"[%b]" % b",".join(run))
        except (ValueError, RecursionError):
            yield repeat(None, len(run))


class _InstanceReader:
    """Reads the lines of prefab instances. Identical paths and overrides are decoded only once."""

    def __init__(self, folder: str) -> None:
        self._path = cache(partial(joined_path, folder))
        self._components = cache(lambda text: read_overrides({"components": msgspec.json.decode(text)}, folder))
        self._inner = cache(lambda text: read_inner_overrides(msgspec.json.decode(text), folder))

    def read(self, line: _Line, link: str) -> PrefabInstance:
        own: Overrides = {}
        if line.active is not _ABSENT:
            own[OBJECT, "active"] = line.active
        # Compare by identity: an absent key gives the default object itself, while an equal value is an override.
        if line.position is not ZERO:
            own[OBJECT, "position"] = triple(line.position, "position")
        if line.rotation is not ZERO:
            own[OBJECT, "rotation"] = triple(line.rotation, "rotation")
        if line.quaternion:
            own[OBJECT, "rotation"] = unit_quaternion(line.quaternion, "quaternion")
        if line.scale is not ONE:
            own[OBJECT, "scale"] = triple(line.scale, "scale")
        if line.components is not _NO_COMPONENTS:
            own |= self._components(bytes(line.components))
        overrides = {INSTANCE_ROOT: own} if own else {}
        if line.overrides is not _NO_COMPONENTS:
            overrides |= self._inner(bytes(line.overrides))
        return PrefabInstance(self._path(link), overrides)


def read_lines(lines: list[msgspec.Raw], folder: str, records: list[ObjectRecord]) -> None:
    """Append the lines' records to `records`, whose length then shows which line an error is in."""
    components: dict[bytes, tuple[ComponentRecord, ...]] = {}
    instances = _InstanceReader(folder)
    parent_text, parent = None, 0
    for raw, line in zip(lines, chain.from_iterable(_decoded_runs(lines)), strict=True):
        try:
            if line is None:
                line = _decode_line(raw)
            if line.parent != parent_text:
                parent, parent_text = read_id(line.parent), line.parent
            identity = int(line.id, 16)
            if not 0 < identity <= MAX_ID or (line.quaternion and line.rotation is not ZERO):
                raise ValueError
            if line.overrides is not _NO_COMPONENTS and line.link is _ABSENT:
                raise ValueError
        except ValueError:
            records.append(read_line(msgspec.json.decode(raw), folder))
            continue
        name = line.name if line.name.isascii() and line.name else checked_name(line.name)
        if line.link is not _ABSENT:
            records.append(ObjectRecord(identity, parent, name, True, instance=instances.read(line, line.link)))
            continue
        active = line.active is not False
        record = ObjectRecord(identity, parent, name, line.actor, active, line.position, line.rotation, line.scale)
        if line.quaternion:
            record.rotation = unit_quaternion(line.quaternion, "quaternion")
        if line.components is not _NO_COMPONENTS:
            # Decode identical component text once. Records are immutable, so objects can share them.
            if (text := bytes(line.components)) not in components:
                components[text] = read_components(msgspec.json.decode(text), folder)
            record.components = components[text]
        records.append(record)
