"""An object record as a table of values ("slots"), in the same form for a plain object and a prefab instance."""

from collections.abc import Sequence
from typing import Any

from greenroom.core.errors import GreenroomError
from greenroom.scene.component import key_order
from greenroom.scene.component_state import class_info, component_record
from greenroom.scene.field_types import FieldType
from greenroom.scene.fields import Field
from greenroom.scene.grid_patch import is_patch
from greenroom.scene.grid_type import ChunkedType
from greenroom.scene.keyed_tracks import KeyedTracksType, is_key_patch
from greenroom.scene.own_fields import DEFAULTS, TRANSFORM_FIELDS
from greenroom.scene.records import (
    INSTANCE_ROOT,
    OBJECT,
    STATE,
    Conflict,
    ObjectRecord,
    Overrides,
    PrefabInstance,
    PreservedData,
    derived_id,
)
from greenroom.scene.registry import BUILT_IN, class_of
from greenroom.scene.values import UNSET, Ref

Slot = tuple[str, str]
"""A component's key, or OBJECT, and a field."""
Slots = dict[int, Overrides]
"""The object's own values under INSTANCE_ROOT, and an instance's overrides by target. Unset values are omitted."""

NAME, PARENT, INDEX, REMOVED, LINK, ACTOR, HEADER, ALIASES = (
    (OBJECT, field) for field in ("name", "parent", "index", "removed", "link", "actor", "$header", "$aliases")
)
POSE = tuple((OBJECT, field) for field in TRANSFORM_FIELDS)


def declared(slot: Slot) -> Field | None:
    """The slot's field declaration. None unless the component is built in, since finding others would run code."""
    return class_info(BUILT_IN[slot[0]]).fields.get(slot[1]) if slot[0] in BUILT_IN else None


def comparable(slot: Slot, values: Sequence[Any], *, linked: bool) -> tuple[FieldType, list[Any]] | None:
    """The slot's field type and the validated values, with defaults for unset ones. None if any is invalid."""
    if (field := declared(slot)) is None:
        return None
    kind, unset = field.field_type, UNSET if linked else field.default
    if isinstance(kind, ChunkedType) and any(map(is_patch, values)):
        kind, unset = kind.patches, kind.patches.blank
    elif isinstance(kind, KeyedTracksType):
        # An instance overrides all the tracks only of a component that it added, and that starts with none.
        kind = kind.patches if any(map(is_key_patch, values)) else kind
        unset = kind.blank
    try:
        return kind, [kind.check(unset if value is UNSET else value, slot[1]) for value in values]
    except GreenroomError:
        return None


def parent_id(record: ObjectRecord) -> int:
    """The parent's id in the loaded scene. The parent may be an object inside a prefab instance."""
    return derived_id(record.parent, record.under)


def slots_of(record: ObjectRecord) -> Slots:
    own: Overrides = {NAME: record.name}
    if record.parent:
        own[PARENT] = Ref(parent_id(record))
    if record.actor:
        own[ACTOR] = True
    if record.preserved:
        own |= {(OBJECT, key): value for key, value in record.preserved.unknown_fields.items()}
        own |= {HEADER: record.preserved.header} if record.preserved.header else {}
        own |= {ALIASES: record.preserved.aliases} if record.preserved.aliases else {}
    if instance := record.instance:
        own |= {LINK: instance.path} | instance.overrides.get(INSTANCE_ROOT, {})
        return {target: dict(found) for target, found in instance.overrides.items()} | {INSTANCE_ROOT: own}
    own |= {(OBJECT, name): value for name, default in DEFAULTS.items() if (value := getattr(record, name)) != default}
    for component in record.components:
        own[component.key, STATE] = "added"
        for name, value in (component.unknown_fields | component.values).items():
            if (field := declared((component.key, name))) is None or value != field.default:
                own[component.key, name] = value
    return {INSTANCE_ROOT: own}


def record_from(identity: int, slots: Slots, conflicts: tuple[Conflict, ...]) -> ObjectRecord:
    """The inverse of `slots_of`, except that the record's `parent` is the id in the loaded scene."""
    own = dict(slots[INSTANCE_ROOT])
    record = ObjectRecord(identity, own.pop(PARENT, Ref(0)).id, own.pop(NAME), own.pop(ACTOR, False))
    source, header, aliases = own.pop(LINK, None), own.pop(HEADER, {}), own.pop(ALIASES, {})
    unknown_fields = {
        field: own.pop((key, field)) for key, field in list(own) if key == OBJECT and field not in DEFAULTS
    }
    if unknown_fields or header or conflicts or aliases:
        record.preserved = PreservedData(
            unknown_fields=unknown_fields, header=header, conflicts=conflicts, aliases=aliases
        )
    if source is not None:
        record.actor = True
        record.instance = PrefabInstance(
            source, {target: found for target, found in (slots | {INSTANCE_ROOT: own}).items() if found}
        )
        return record
    grouped = by_component(own)
    for (_, field), value in grouped.pop(OBJECT, {}).items():
        setattr(record, field, value)
    data = {key: {field: value for (_, field), value in grouped[key].items()} for key in sorted(grouped, key=key_order)}
    present = [key for key, fields in data.items() if fields.pop(STATE, "removed") != "removed"]
    record.components = tuple([component_record(key, class_of(key), data[key]) for key in present])
    return record


def by_component(values: Overrides) -> dict[str, Overrides]:
    grouped: dict[str, Overrides] = {}
    for slot, value in values.items():
        grouped.setdefault(slot[0], {})[slot] = value
    return grouped


def only(values: Overrides, *slots: Slot) -> Overrides:
    return {slot: values[slot] for slot in slots if slot in values}


def excepting(values: Overrides, *slots: Slot) -> Overrides:
    return {slot: value for slot, value in values.items() if slot not in slots}


def conflicts_of(record: ObjectRecord | None) -> tuple[Conflict, ...]:
    return record.preserved.conflicts if record and record.preserved else ()
