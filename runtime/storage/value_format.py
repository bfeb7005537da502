"""Converts stored values and components to and from JSON data."""

from contextlib import suppress
from typing import Any

from greenroom.core.errors import FormatError, InvalidValueError
from greenroom.core.paths import AssetPath, joined_path, write_path
from greenroom.scene.chunked import Chunked
from greenroom.scene.component import NO_FILE, is_script_key, short_name
from greenroom.scene.component_state import class_info, component_record
from greenroom.scene.memory import MemoryRef
from greenroom.scene.records import ComponentRecord, write_id
from greenroom.scene.registry import BUILT_IN, class_of
from greenroom.scene.values import MAX_ID, ClassKey, FrozenDict, Ref, shown

from .embedding import extracted, stand_in

PATCH = "$changed"
"""Wraps an override that holds only some of a grid's cells."""
_DICT = "$dict"


def read_id(data: Any) -> int:
    try:
        identity = data if type(data) is int else int(data, 16)
    except (TypeError, ValueError):
        identity = 0
    if not 0 < identity <= MAX_ID:
        raise InvalidValueError(f"{shown(data)} is not an id: up to 16 hex digits, from 1 to 7fffffffffffffff.")
    return identity


def write_value(value: Any, folder: str, *, tag_paths: bool) -> Any:
    kind = type(value)
    if kind is Ref:
        return {"object": write_id(value.id)}
    if kind is AssetPath:
        return {"asset": write_path(value, folder)} if tag_paths else write_path(value, folder)
    if kind is MemoryRef:
        return write_value(stand_in(value), folder, tag_paths=tag_paths)
    if kind is ClassKey:
        return write_key(value, folder)
    if isinstance(value, Chunked):
        return {PATCH: value.data()} if value.layout.is_patch else value.data()
    if kind is tuple:
        return [write_value(item, folder, tag_paths=tag_paths) for item in value]
    if kind is FrozenDict:
        items = {key: write_value(item, folder, tag_paths=True) for key, item in value.items()}
        return {_DICT: items} if len(items) == 1 and _is_tagged(items) else items
    return value


def read_value(data: Any, folder: str) -> Any:
    if type(data) is list:
        return tuple([read_value(item, folder) for item in data])
    if type(data) is not dict:
        return data
    if len(data) == 1 and type(data.get("asset")) is str:
        return joined_path(folder, data["asset"])
    if len(data) == 1 and type(data.get("object")) is str:
        try:
            return Ref(read_id(data["object"]))
        except InvalidValueError:
            return FrozenDict(data)
    if len(data) == 1 and (asset := extracted(data)):
        return MemoryRef(asset)
    if len(data) == 1 and type(data.get(_DICT)) is dict and _is_tagged(data[_DICT]):
        data = data[_DICT]
    return FrozenDict({key: read_value(item, folder) for key, item in data.items()})


def _is_tagged(data: dict[str, Any]) -> bool:
    """Whether a dict, if written as it is, would be misread as an asset path, a reference or a wrapped dict."""
    if len(data) != 1:
        return False
    if type(data.get("object")) is str:
        with suppress(InvalidValueError):
            return bool(read_id(data["object"]))
    return type(data.get("asset")) is str or (type(data.get(_DICT)) is dict and _is_tagged(data[_DICT]))


def write_key(key: str, folder: str) -> str:
    if key.startswith(NO_FILE):
        raise FormatError(
            f"The script {short_name(key)} cannot be saved, because no file can give it back. "
            "Define it at the top level of a .py file."
        )
    return f"{write_path(key.rpartition(':')[0], folder)}:{short_name(key)}" if is_script_key(key) else key


def read_key(key: str, folder: str) -> str:
    return f"{joined_path(folder, key.rpartition(':')[0])}:{short_name(key)}" if is_script_key(key) else key


def write_fields(key: str, data: dict[str, Any], folder: str) -> dict[str, Any]:
    """Serialize fields: a built-in's in declared order, and a script's by name, whether or not it is loaded."""
    declared = class_info(class_of(key)).fields if key in BUILT_IN else {}
    names = [name for name in declared if name in data] + sorted(data.keys() - declared.keys())
    return {name: write_value(data[name], folder, tag_paths=name not in declared) for name in names}


def write_component(record: ComponentRecord, folder: str) -> dict[str, Any]:
    values = record.values
    if record.key in BUILT_IN:
        values = {name: value for name, value in values.items() if value != class_info(record.cls).fields[name].default}
    return write_fields(record.key, values | record.unknown_fields if record.unknown_fields else values, folder)


def read_component(key: str, data: Any, folder: str) -> ComponentRecord:
    if type(data) is not dict:
        raise InvalidValueError(f"The fields of {key} must be in braces, {{}} for none, not {shown(data)}.")
    key = read_key(key, folder)
    values = {name: read_value(value, folder) for name, value in data.items()}
    return component_record(key, class_of(key), values, folder)
