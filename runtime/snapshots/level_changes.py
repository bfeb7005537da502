"""How a running level differs from its file, as JSON data. The difference still fits after the file is edited."""

from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct
from pyglm import glm

from greenroom.core.errors import InvalidValueError
from greenroom.engine import Engine
from greenroom.prefabs.expansion import expand, own_records
from greenroom.scene import attachment, properties, subtrees
from greenroom.scene.component import built
from greenroom.scene.component_state import state_of
from greenroom.scene.geometry import checked_quaternion
from greenroom.scene.graph import Graph
from greenroom.scene.internal import components_of, sorted_tags
from greenroom.scene.objects import GameObject
from greenroom.scene.own_fields import OWN_FIELDS
from greenroom.scene.records import OBJECT, ObjectRecord, write_id
from greenroom.scene.values import UNSET
from greenroom.storage.scene_format import read_scene, write_scene
from greenroom.storage.value_format import read_component, read_id, read_key, read_value, write_fields, write_key

NO_SAVE = "no_save"
"""The tag of an object that saves leave as the level has it."""


class Changes(Struct, kw_only=True, omit_defaults=True):
    removed: list[str] = []
    changed: dict[str, dict[str, dict[str, Any] | None]] = {}
    """Fields by object and component, with "" for the object's own. None is a component that was removed."""
    added: list[dict[str, Any]] = []
    """Each is a scene whose root stands for the parent. An object that has a new parent is removed and added."""


def _opts_out(obj: GameObject) -> bool:
    return NO_SAVE in sorted_tags(obj) or any(state_of(each).is_outside_saves for each in components_of(obj).values())


def is_saved(obj: GameObject | None) -> bool:
    while obj is not None and not _opts_out(obj):
        obj = obj.parent
    return obj is None


def find_changes(fresh: Graph, graph: Graph) -> Changes:
    changes = Changes()
    pairs: list[tuple[GameObject, GameObject]] = [(fresh.root, graph.root)]
    for old, new in pairs:
        if _opts_out(old):
            continue
        if fields := _changed_fields(old, new, graph.folder):
            changes.changed[write_id(old.id)] = fields
        former = {child.id: child for child in old.children}
        for child in new.children:
            if child.id in former:
                pairs.append((former.pop(child.id), child))
            elif not _opts_out(child):
                content = write_scene([ObjectRecord(new.id, 0, new.name), *own_records(child)], str(graph.path))
                changes.added.append(msgspec.json.decode(content))
        changes.removed += [write_id(child.id) for child in former.values() if not _opts_out(child)]
    return changes


def _changed_fields(old: GameObject, new: GameObject, folder: str) -> dict[str, dict[str, Any] | None]:
    own = {name: properties.read(new, OBJECT, name) for name in OWN_FIELDS}
    own = {name: value for name, value in own.items() if value != properties.read(old, OBJECT, name)}
    found: dict[str, dict[str, Any] | None] = {OBJECT: own} if own else {}
    before, after = components_of(old), components_of(new)
    for key, component in after.items():
        state, was = state_of(component), state_of(before[key]).data() if key in before else {}
        now = {name: each.default for name, each in state.info.fields.items() if name in was} | state.data()
        values = {name: value for name, value in now.items() if value != was.get(name, UNSET)}
        if values or key not in before:
            found[write_key(key, folder)] = write_fields(key, values, folder)
    return found | {write_key(key, folder): None for key in before if key not in after}


def apply_changes(engine: Engine, changes: Changes) -> None:
    """Make the changes in a level that has just been read. Those of an object that it no longer has are dropped."""
    graph = engine.graph
    for identity in changes.removed:
        if obj := graph.objects.get(read_id(identity)):
            obj.destroy()
    for identity, components in changes.changed.items():
        if obj := graph.objects.get(read_id(identity)):
            for key, fields in components.items():
                _change(obj, key, fields, graph.folder)
    for scene in changes.added:
        own = read_scene(msgspec.json.encode(scene), str(graph.path))
        top, *records = expand(own, engine.prefabs.get_or_stand_in, str(graph.path))
        if (parent := graph.objects.get(top.id)) and not any(each.id in graph.objects for each in records):
            subtrees.insert_subtrees(records, parent)


def _change(obj: GameObject, key: str, fields: dict[str, Any] | None, folder: str) -> None:
    if key == OBJECT:
        for name, data in (fields or {}).items():
            if name not in OWN_FIELDS:
                raise InvalidValueError(f"An object has no field {name!r}.")
            value = read_value(data, folder)
            if name == "rotation" and type(value) is tuple and len(value) == 4:
                value = checked_quaternion(glm.dquat(value[3], *value[:3]), name)
            else:
                value = OWN_FIELDS[name].field_type.check(value, name)
            # Another object may have been given that name in the level since.
            with suppress(InvalidValueError):
                properties.edit(obj, OBJECT, name, value)
    elif fields is None:
        if component := components_of(obj).get(read_key(key, folder)):
            attachment.remove(obj, component)
    elif (record := read_component(key, fields, folder)).key in components_of(obj):
        for name, value in (record.unknown_fields | record.values).items():
            properties.edit(obj, record.key, name, value)
    else:
        attachment.add(obj, built(record))
