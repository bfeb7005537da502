"""Changes as JSON data, and back. Values are spelt as in a scene file, so every kind of field is covered."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...components import BUILT_IN
from ...errors import FormatError
from ...scene.changes import (
    BatchChange,
    Change,
    ComponentChange,
    FieldChange,
    OverrideChange,
    PlaceChange,
    SubtreeChange,
)
from ...scene.component import NO_FILE
from ...scene.graph import Graph
from ...scene.grid import Grid, is_same_layout
from ...scene.objects import GameObject
from ...scene.records import ComponentRecord, Kept, ObjectRecord, Overrides
from ...scene.subtrees import snapshot
from ...scene.values import UNSET
from ...storage.line_format import read_line, read_overrides, write_line, write_overrides
from ...storage.links import collapse
from ...storage.scene_format import write_scene
from ...storage.value_format import read_component, write_component
from .history import Side
from .unsaved_prefabs import Rewrite

Data = dict[str, Any]


class Whole(Struct, array_like=True, omit_defaults=True, gc=False):
    """A live object's record: its line, and what a line leaves out."""

    line: Data
    origin: tuple[int, int] | None = None
    link: Data | None = None
    under: tuple[int, int, int | None] | None = None
    header: Data | None = None


class _Entry(Struct, array_like=True, tag=True, gc=False):
    pass


class Value(_Entry):
    id: int
    key: str
    field: str
    data: Data | None


class Patch(_Entry):
    """The chunks in which a grid differs from the one that the field held."""

    id: int
    key: str
    field: str
    data: dict[str, str]


class Values(_Entry):
    ids: bytes
    field: str
    rows: bytes


class Place(_Entry):
    id: int
    place: tuple[int, int]


class Part(_Entry):
    id: int
    key: str
    data: Data | None


class Subtree(_Entry):
    id: int
    before: int
    records: list[Whole] | None


class Overridden(_Entry):
    id: int
    source_id: int
    data: Data
    patches: tuple[tuple[str, str, dict[str, str]], ...] = ()
    """Key, field and changed chunks of each grid that was overridden before too."""


class Prefabs(_Entry):
    """All that the document has changed in its prefabs, and not saved."""

    rewrites: tuple[Rewrite, ...]


Entry = Value | Patch | Values | Place | Part | Subtree | Overridden


def _savable(overrides: Overrides, folder: str) -> Overrides:
    """What names a class that no file defines cannot be saved, nor recovered. The rest still can."""
    kept = {}
    for slot, value in overrides.items():
        with suppress(FormatError):
            write_overrides({slot: value}, folder)
            kept[slot] = value
    return kept


def _savable_record(record: ObjectRecord, folder: str) -> ObjectRecord:
    components = [_savable_component(each, folder) for each in record.components if not each.key.startswith(NO_FILE)]
    if link := record.link:
        link = replace(link, overrides={target: _savable(found, folder) for target, found in link.overrides.items()})
    return replace(record, components=tuple(components), link=link)


def _savable_component(component: ComponentRecord, folder: str) -> ComponentRecord:
    kept = _savable({(component.key, name): value for name, value in component.values.items()}, folder)
    return replace(component, values={name: value for (_, name), value in kept.items()})


def write_start(root: GameObject, place: str) -> bytes:
    """The scene as a file at `place`."""
    own = collapse(snapshot(root))
    try:
        return write_scene(own, place)
    except FormatError:
        return write_scene([_savable_record(record, os.path.dirname(place)) for record in own], place)


def write_record(record: ObjectRecord, folder: str) -> Whole:
    try:
        return _whole(record, folder)
    except FormatError:
        return _whole(_savable_record(record, folder), folder)


def _whole(record: ObjectRecord, folder: str) -> Whole:
    whole = Whole(write_line(replace(record, link=None) if record.link else record, folder), record.origin)
    if link := record.link:
        whole.link = write_line(ObjectRecord(record.id, 0, record.name, link=link), folder)
    if record.kept:
        whole.under, whole.header = record.kept.under, record.kept.header
    return whole


def read_record(whole: Whole, folder: str) -> ObjectRecord:
    record = read_line(whole.line, folder)
    record.origin = whole.origin
    if whole.link:
        record.link = read_line(whole.link, folder).link
    if whole.under or whole.header:
        record.kept = replace(record.kept or Kept(), under=whole.under, header=whole.header or {})
    return record


def write_changes(changes: list[Change], side: Side, folder: str) -> Iterator[Entry]:
    """What it takes to make the changes or, for the old side, to take them back."""
    for change in changes if side == "new" else reversed(changes):
        value = getattr(change, side)
        former = getattr(change, "old" if side == "new" else "new")
        match change:
            case FieldChange(identity, key, field) if type(value) is type(former) is Grid and key in BUILT_IN:
                yield Patch(identity, key, field, value.data(former))
            case FieldChange(identity, key, field):
                with suppress(FormatError):
                    data = None if value is UNSET else write_overrides({(key, field): value}, folder)
                    yield Value(identity, key, field, data)
            case BatchChange(ids, field):
                yield Values(ids.astype("<i8").tobytes(), field, value.astype("<f8").tobytes())
            case PlaceChange(identity):
                yield Place(identity, value)
            case ComponentChange(identity, key) if not key.startswith(NO_FILE):
                yield Part(identity, key, value and write_component(_savable_component(value, folder), folder))
            case SubtreeChange(identity, before):
                yield Subtree(identity, before, value and [write_record(record, folder) for record in value])
            case OverrideChange(identity, source_id):
                whole = dict(value)
                grids = [slot for slot in whole if is_same_layout(whole[slot], former.get(slot))]
                patches = tuple([(*slot, whole.pop(slot).data(former[slot])) for slot in grids])
                yield Overridden(identity, source_id, write_overrides(_savable(whole, folder), folder), patches)


def read_change(entry: Entry, folder: str, graph: Graph) -> Change:
    """A change that has only its new side, for `undo.repeat`. The entries before it have been repeated on `graph`."""
    match entry:
        case Value(identity, key, field, data):
            (value,) = [UNSET] if data is None else read_overrides(data, folder).values()
            return FieldChange(identity, key, field, UNSET, value)
        case Patch(identity, key, field, chunks):
            former = graph.objects[identity]._components[key]._stored(field)
            return FieldChange(identity, key, field, UNSET, former.with_data(chunks))
        case Values(ids, field, rows):
            identities = np.frombuffer(ids, "<i8").astype(np.int64)
            values = np.frombuffer(rows, "<f8").astype(np.float64).reshape(len(identities), -1)
            return BatchChange(identities, field, values, values)
        case Place(identity, place):
            return PlaceChange(identity, place, place)
        case Part(identity, key, data):
            return ComponentChange(identity, key, None, None if data is None else read_component(key, data, folder))
        case Subtree(identity, before, records):
            found = None if records is None else [read_record(each, folder) for each in records]
            return SubtreeChange(identity, before, None, found)
        case Overridden(identity, source_id, data, patches):
            grids = {
                (key, field): graph.links[identity].overrides[source_id][key, field].with_data(chunks)
                for key, field, chunks in patches
            }
            return OverrideChange(identity, source_id, {}, read_overrides(data, folder) | grids)
