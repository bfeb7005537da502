"""Instantiating a prefab in a scene, and rebuilding one instance."""

import os
from collections.abc import Callable, Iterable
from typing import Any, cast

from msgspec.structs import replace

from greenroom.assets.file_kinds import SCENE_SUFFIX
from greenroom.scene import subtrees
from greenroom.scene.edits import scope_below
from greenroom.scene.internal import graph_of, name_counters, names_in
from greenroom.scene.names import checked_name, name_taken, unique_name
from greenroom.scene.objects import Actor, GameObject
from greenroom.scene.records import INSTANCE_ROOT, OBJECT, ObjectRecord, PrefabInstance

from .expansion import expand, own_records
from .prefab import Prefab, instance_records

PrefabOf = Callable[[str], Prefab]


def stem(path: str) -> str:
    """The default name for an instance of a file: the file name without its suffix."""
    name = os.path.basename(path)
    is_scene = name.lower().endswith(SCENE_SUFFIX)
    return (name[: -len(SCENE_SUFFIX)] if is_scene else os.path.splitext(name)[0]) or name


def check_name(parent: GameObject, name: str | None) -> None:
    if name is not None and name in names_in(scope := scope_below(parent)):
        raise name_taken(name, scope.name)


def instantiate(parent: GameObject, prefab_of: PrefabOf, path: str, name: str | None, given: dict[str, Any]) -> Actor:
    graph, scope = graph_of(parent), scope_below(parent)
    check_name(parent, name)
    prefab = prefab_of(path)
    name = name or unique_name(checked_name(stem(path)), names_in(scope), name_counters(scope))
    overrides = {INSTANCE_ROOT: {(OBJECT, field): value for field, value in given.items()}} if given else {}
    records = instance_records(ObjectRecord(graph.new_id(), parent.id, name), PrefabInstance(path, overrides), prefab)
    return cast(Actor, subtrees.insert(graph, records))


def rebuild_instance(
    actor: GameObject, prefab_of: PrefabOf, instance: PrefabInstance | None = None, prefab: Prefab | None = None
) -> None:
    """Rebuild an instance as one edit, optionally with another `instance` (path and overrides) or `prefab` version.

    Objects that remain keep their ids and handles, and what was added below them stays.
    """
    own = own_records(actor)
    own[0].instance = replace(instance or cast(PrefabInstance, own[0].instance), prefab=prefab)
    subtrees.replace_subtree(actor, expand(own, prefab_of, actor.name, as_read=True))


def prefabs_behind(instances: Iterable[PrefabInstance]) -> dict[str, Prefab]:
    """The loaded prefab versions behind these instances and their nested instances, by path."""
    found: dict[str, Prefab] = {}
    waiting = {instance.path: instance.prefab for instance in instances}
    while waiting:
        path, prefab = waiting.popitem()
        if path not in found and isinstance(prefab, Prefab):
            found[path] = prefab
            waiting |= {record.instance.path: record.instance.prefab for record in prefab.records if record.instance}
    return found
