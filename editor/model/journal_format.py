"""Converts changes to and from JSON data. Values use the scene file's encoding, so every field type is covered."""

import os
from collections.abc import Hashable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from greenroom.core.errors import FormatError
from greenroom.prefabs.expansion import own_records
from greenroom.prefabs.prefab import Prefab
from greenroom.scene import undo
from greenroom.scene.changes import (
    BatchChange,
    Change,
    ComponentChange,
    FieldChange,
    OverrideChange,
    PlaceChange,
    PrefabChange,
    SubtreeChange,
)
from greenroom.scene.chunked import is_same_layout
from greenroom.scene.component import NO_FILE
from greenroom.scene.component_state import state_of
from greenroom.scene.graph import Graph
from greenroom.scene.internal import components_of
from greenroom.scene.objects import GameObject
from greenroom.scene.records import ComponentRecord, ObjectRecord, Overrides, PreservedData
from greenroom.scene.registry import BUILT_IN
from greenroom.scene.values import UNSET
from greenroom.storage.embedding import define
from greenroom.storage.line_format import read_line, read_overrides, write_line, write_overrides
from greenroom.storage.scene_format import write_scene
from greenroom.storage.value_format import read_component, write_component

from .history import Side
from .unsaved_prefabs import Rewrite

Data = dict[str, Any]


class Whole(Struct, array_like=True, omit_defaults=True, gc=False):
    """A full object record: its scene file line, plus the data that a line omits."""

    line: Data
    origin: tuple[int, int] | None = None
    instance: Data | None = None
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
    """The chunks of a grid that differ from the field's previous value."""

    id: int
    key: str
    field: str
    data: dict[str, str]


class Values(_Entry):
    ids: bytes
    field: str
    rows: bytes
    inherited: bytes | None = None
    """In a scene with instances: one byte per value, set if it is inherited from the prefab instead of overridden."""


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
    """The component key, field and changed chunks of each grid that was already overridden."""


class Updated(_Entry):
    """Instances switching to another version of their prefab. Each version is written once, then cited by number."""

    ids: list[int]
    number: int
    records: list[Whole] | None


class Prefabs(_Entry):
    """All of the document's unsaved changes to prefabs."""

    rewrites: tuple[Rewrite, ...]


class Embedded(_Entry):
    """The data of the memory assets that later entries name."""

    table: Data


_Edit = Value | Patch | Values | Place | Part | Subtree | Overridden | Updated
Entry = Embedded | _Edit


def _savable(overrides: Overrides, folder: str) -> Overrides:
    """Drop the overrides that name a class with no file: they cannot be saved or recovered, but the rest can."""
    preserved = {}
    for slot, value in overrides.items():
        with suppress(FormatError):
            write_overrides({slot: value}, folder)
            preserved[slot] = value
    return preserved


def _savable_record(record: ObjectRecord, folder: str) -> ObjectRecord:
    components = [_savable_component(each, folder) for each in record.components if not each.key.startswith(NO_FILE)]
    if instance := record.instance:
        instance = replace(
            instance, overrides={target: _savable(found, folder) for target, found in instance.overrides.items()}
        )
    return replace(record, components=tuple(components), instance=instance)


def _savable_component(component: ComponentRecord, folder: str) -> ComponentRecord:
    preserved = _savable({(component.key, name): value for name, value in component.values.items()}, folder)
    return replace(component, values={name: value for (_, name), value in preserved.items()})


def write_start(root: GameObject, place: str) -> bytes:
    """Serialize the scene as if it were saved at `place`."""
    own = own_records(root)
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
    whole = Whole(write_line(replace(record, instance=None) if record.instance else record, folder), record.origin)
    if instance := record.instance:
        whole.instance = write_line(ObjectRecord(record.id, 0, record.name, instance=instance), folder)
    if record.preserved:
        whole.under, whole.header = record.preserved.under, record.preserved.header
    return whole


def read_record(whole: Whole, folder: str) -> ObjectRecord:
    record = read_line(whole.line, folder)
    record.origin = whole.origin
    if whole.instance:
        record.instance = read_line(whole.instance, folder).instance
    if whole.under or whole.header:
        record.preserved = replace(record.preserved or PreservedData(), under=whole.under, header=whole.header or {})
    return record


def write_changes(changes: list[Change], side: Side, folder: str, numbers: dict[Prefab, int]) -> Iterator[Entry]:
    """Yield the entries that apply the changes, or revert them for the old side. Adds new prefabs to `numbers`."""
    written: dict[Hashable, dict[str, Any]] = {}

    def write(overrides: Overrides) -> dict[str, Any]:
        # A bulk edit gives many objects the very same values. They go by identity, since 0.0 equals -0.0.
        same = (*overrides, *map(id, overrides.values()))
        if (data := written.get(same)) is None:
            data = written[same] = write_overrides(overrides, folder)
        return data

    for change in changes if side == "new" else reversed(changes):
        value = getattr(change, side)
        former = getattr(change, "old" if side == "new" else "new")
        match change:
            case FieldChange(identity, key, field) if is_same_layout(value, former) and key in BUILT_IN:
                yield Patch(identity, key, field, value.data(former))
            case FieldChange(identity, key, field):
                with suppress(FormatError):
                    data = None if value is UNSET else write({(key, field): value})
                    yield Value(identity, key, field, data)
            case BatchChange(ids, field, inherited=inherited):
                flags = None if inherited is None else inherited.tobytes() if side == "old" else b""
                yield Values(ids.astype("<i8").tobytes(), field, value.astype("<f8").tobytes(), flags)
            case PrefabChange(instances):
                records = None if value in numbers else [write_record(record, folder) for record in value.records]
                yield Updated(instances, numbers.setdefault(value, len(numbers)), records)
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
                try:
                    data = write(whole)
                except FormatError:
                    data = write(_savable(whole, folder))
                yield Overridden(identity, source_id, data, patches)


def repeat_entry(entry: Entry, folder: str, graph: Graph, prefabs: dict[int, Prefab]) -> None:
    """Replay an entry on `graph`, after all earlier entries. Adds the prefabs that it reads to `prefabs`."""
    if isinstance(entry, Embedded):
        define(entry.table)
        return
    change = _read_change(entry, folder, graph, prefabs)
    # A batch's `inherited` flags, which clear overrides, only take effect when it is reverted.
    (undo.revert if isinstance(change, BatchChange) else undo.repeat)(graph, [change])


def _read_change(entry: _Edit, folder: str, graph: Graph, prefabs: dict[int, Prefab]) -> Change:
    match entry:
        case Value(identity, key, field, data):
            (value,) = [UNSET] if data is None else read_overrides(data, folder).values()
            return FieldChange(identity, key, field, UNSET, value)
        case Patch(identity, key, field, chunks):
            former = state_of(components_of(graph.objects[identity])[key]).stored(field)
            return FieldChange(identity, key, field, UNSET, former.with_data(chunks))
        case Updated(instances, number, records):
            if records is not None:
                prefabs[number] = Prefab([read_record(each, folder) for each in records])
            return PrefabChange(instances, None, prefabs[number])
        case Values(ids, field, rows, flags):
            identities = np.frombuffer(ids, "<i8").astype(np.int64)
            values = np.frombuffer(rows, "<f8").astype(np.float64).reshape(len(identities), -1)
            return BatchChange(
                identities, field, values, values, None if flags is None else np.frombuffer(flags, np.bool_)
            )
        case Place(identity, place):
            return PlaceChange(identity, place, place)
        case Part(identity, key, data):
            return ComponentChange(identity, key, None, None if data is None else read_component(key, data, folder))
        case Subtree(identity, before, records):
            found = None if records is None else [read_record(each, folder) for each in records]
            return SubtreeChange(identity, before, None, found)
        case Overridden(identity, source_id, data, patches):
            grids = {
                (key, field): graph.instances[identity].overrides[source_id][key, field].with_data(chunks)
                for key, field, chunks in patches
            }
            return OverrideChange(identity, source_id, {}, read_overrides(data, folder) | grids)
