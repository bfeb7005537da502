"""Converts one object's record to and from its JSON line in a scene file."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from greenroom.core.errors import GreenroomError, InvalidValueError, did_you_mean
from greenroom.core.paths import joined_path, write_path
from greenroom.scene.component import key_order
from greenroom.scene.component_state import class_info
from greenroom.scene.geometry import unit_quaternion
from greenroom.scene.grid_type import ChunkedType
from greenroom.scene.names import checked_name
from greenroom.scene.own_fields import DEFAULTS, OWN_FIELDS
from greenroom.scene.records import (
    INSTANCE_ROOT,
    OBJECT,
    ComponentRecord,
    Conflict,
    ObjectRecord,
    Overrides,
    PrefabInstance,
    PreservedData,
    write_id,
)
from greenroom.scene.values import MAX_ID, Ref, flag, shown, text

from .value_format import PATCH, read_component, read_id, write_component, write_fields, write_key


def _index(value: Any, what: str) -> int:
    if type(value) not in (int, float) or not 0 <= value <= MAX_ID or value % 1:
        raise InvalidValueError(f"{what} must be a whole number from 0, not {shown(value)}.")
    return int(value)


_FIELDS: dict[str, Callable[[Any, str], Any]] = {
    key: unit_quaternion if key == "quaternion" else OWN_FIELDS[key].field_type.check
    for name in DEFAULTS
    for key in (("rotation", "quaternion") if name == "rotation" else (name,))
}
_OVERRIDE_FIELDS: dict[str, Callable[[Any, str], Any]] = {
    "removed": flag,
    "name": checked_name,
    "parent": lambda value, _: Ref(read_id(value)),
    "index": _index,
    **_FIELDS,
}
_CONFLICT_KINDS = ("field", "component", "deleted", "parent", "name", "order", "override")
_SIDES = ("ours", "theirs")
LINE_KEYS = ("id", "parent", "under", "index", "name", "actor", "link", *_FIELDS, "components", "overrides")


def misspelt(wanted: str, found: Iterable[str]) -> str:
    """A hint, with a leading space, that names the key in `found` that is probably a typo of `wanted`, or ""."""
    return next((f" Should {shown(key)} be {wanted!r}?" for key in found if did_you_mean(key, [wanted])), "")


def write_line(record: ObjectRecord, folder: str) -> dict[str, Any]:
    line: dict[str, Any] = {"id": write_id(record.id)}
    if record.parent:
        line["parent"] = write_id(record.parent)
    if record.under:
        line["under"] = write_id(record.under)
    if record.index is not None:
        line["index"] = record.index
    line["name"] = record.name
    if (instance := record.instance) is not None:
        line["link"] = write_path(instance.path, folder)
        line |= write_overrides(instance.overrides.get(INSTANCE_ROOT, {}), folder)
        if targets := sorted(instance.overrides.keys() - {INSTANCE_ROOT}):
            line["overrides"] = {write_id(each): write_overrides(instance.overrides[each], folder) for each in targets}
    else:
        _write_own_fields(line, record, folder)
    if record.preserved is not None:
        if record.preserved.conflicts:
            line["conflicts"] = [_write_conflict(each, folder) for each in record.preserved.conflicts]
        if record.preserved.aliases:
            line["aliases"] = {write_id(old): write_id(new) for old, new in sorted(record.preserved.aliases.items())}
        line |= record.preserved.unknown_fields
    return line


def _write_own_fields(line: dict[str, Any], record: ObjectRecord, folder: str) -> None:
    if record.actor:
        line["actor"] = True
    for name, default in DEFAULTS.items():
        if (value := getattr(record, name)) != default:
            line["quaternion" if name == "rotation" and len(value) == 4 else name] = value
    if record.components:
        line["components"] = write_components(record.components, folder)


def write_components(components: tuple[ComponentRecord, ...], folder: str) -> dict[str, Any]:
    return {write_key(each.key, folder): write_component(each, folder) for each in components}


def read_components(data: Any, folder: str) -> tuple[ComponentRecord, ...]:
    components = [read_component(key, fields, folder) for key, fields in _braces(data, "components").items()]
    return tuple(sorted(components, key=lambda each: key_order(each.key)))


def write_overrides(overrides: Overrides, folder: str) -> dict[str, Any]:
    grouped: dict[str, dict[str, Any]] = {}
    for (key, field), value in overrides.items():
        grouped.setdefault(key, {})[field] = value
    own = grouped.pop(OBJECT, {})
    if len(own.get("rotation", ())) == 4:
        own["quaternion"] = own.pop("rotation")
    if "parent" in own:
        own["parent"] = write_id(own["parent"].id)
    data = {field: own.pop(field) for field in _OVERRIDE_FIELDS if field in own}
    if grouped:
        keys = sorted(grouped, key=key_order)
        data["components"] = {write_key(key, folder): write_fields(key, grouped[key], folder) for key in keys}
    return data | own


def read_line(line: Any, folder: str) -> ObjectRecord:
    """Parse one object's JSON data. Errors say what is wrong, and the caller adds the location."""
    rest = dict(_braces(line, "An object"))
    if "id" not in rest or "name" not in rest:
        hint = misspelt("name" if "id" in rest else "id", rest.keys() - LINE_KEYS)
        raise InvalidValueError(f'Every object needs an "id" and a "name".{hint}')
    parent = rest.pop("parent", None)
    record = ObjectRecord(
        read_id(rest.pop("id")), 0 if parent is None else read_id(parent), checked_name(rest.pop("name"))
    )
    if "under" in rest:
        record.under = read_id(rest.pop("under"))
    if "index" in rest:
        record.index = _index(rest.pop("index"), "index")
    if "actor" in rest:
        record.actor = flag(rest.pop("actor"), "actor")
    if "rotation" in rest and "quaternion" in rest:
        raise InvalidValueError('It has both "rotation" and "quaternion". Keep one.')
    if "link" in rest:
        record.actor, record.instance = True, _read_link(rest, folder)
    elif rest:
        for field in [field for field in rest if field in _FIELDS]:
            setattr(record, "rotation" if field == "quaternion" else field, _FIELDS[field](rest.pop(field), field))
        if "components" in rest:
            record.components = read_components(rest.pop("components"), folder)
    if rest:
        if type(conflicts := rest.pop("conflicts", [])) is not list:
            raise InvalidValueError(f"conflicts must be a list, not {shown(conflicts)}.")
        aliases = {read_id(old): read_id(new) for old, new in _braces(rest.pop("aliases", {}), "aliases").items()}
        read_conflicts = tuple([_read_conflict(each, folder) for each in conflicts])
        record.preserved = PreservedData(unknown_fields=rest, conflicts=read_conflicts, aliases=aliases)
    return record


def _write_conflict(conflict: Conflict, folder: str) -> dict[str, Any]:
    data: dict[str, Any] = {"kind": conflict.kind} | ({"target": write_id(conflict.target)} if conflict.target else {})
    for name, side in zip(_SIDES, (conflict.ours, conflict.theirs), strict=True):
        data[name] = write_overrides(side, folder)
        if "link" in data[name]:
            data[name]["link"] = write_path(data[name]["link"], folder)
    return data


def _read_conflict(data: Any, folder: str) -> Conflict:
    data = _braces(data, "A conflict")
    ours, theirs = (read_overrides(_braces(data.get(name), f"{name!r} in a conflict"), folder) for name in _SIDES)
    for side in (ours, theirs):
        if (OBJECT, "link") in side:
            side[OBJECT, "link"] = joined_path(folder, text(side[OBJECT, "link"], "link"))
    target = read_id(data["target"]) if "target" in data else INSTANCE_ROOT
    if (kind := data.get("kind")) not in _CONFLICT_KINDS:
        raise InvalidValueError(f"The kind of a conflict is one of {', '.join(_CONFLICT_KINDS)}, not {shown(kind)}.")
    return Conflict(kind, ours, theirs, target)


def _read_link(rest: dict[str, Any], folder: str) -> PrefabInstance:
    """Read a prefab instance, removing the keys that it uses from `rest`."""
    own = read_overrides({key: rest.pop(key) for key in (*_FIELDS, "components") if key in rest}, folder)
    overrides = ({INSTANCE_ROOT: own} if own else {}) | read_inner_overrides(rest.pop("overrides", {}), folder)
    return PrefabInstance(joined_path(folder, text(rest.pop("link"), "link")), overrides)


def read_inner_overrides(data: Any, folder: str) -> dict[int, Overrides]:
    found = {
        read_id(target): read_overrides(_braces(each, "An override"), folder)
        for target, each in _braces(data, "overrides").items()
    }
    return {target: overrides for target, overrides in found.items() if overrides}


def read_overrides(data: dict[str, Any], folder: str) -> Overrides:
    overrides: Overrides = {}
    for field, value in data.items():
        if field == "components":
            for key, fields in _braces(value, field).items():
                record = read_component(key, fields, folder)
                overrides |= {(record.key, name): each for name, each in record.values.items()}
                overrides |= {(record.key, name): _patch(record, name) for name in record.unknown_fields}
        elif field in _OVERRIDE_FIELDS:
            overrides[OBJECT, "rotation" if field == "quaternion" else field] = _OVERRIDE_FIELDS[field](value, field)
        else:
            overrides[OBJECT, field] = value
    return overrides


def _patch(record: ComponentRecord, name: str) -> Any:
    """Decode a rejected value as a grid patch if it is one. Otherwise return it unchanged."""
    value, declared = record.unknown_fields[name], class_info(record.cls).fields.get(name)
    if declared and isinstance(declared.field_type, ChunkedType) and isinstance(value, dict) and list(value) == [PATCH]:
        with suppress(GreenroomError):
            return declared.field_type.patches.check(value[PATCH], name)
    return value


def _braces(data: Any, what: str) -> dict[str, Any]:
    if type(data) is not dict:
        raise InvalidValueError(f"{what} must be in braces, not {shown(data)}.")
    return data
