"""Finding a scene's missing files, and redirecting every use of one to another path."""

import os
from collections import defaultdict
from typing import Any

from msgspec.structs import replace

from greenroom.core.paths import AssetPath, resolved_path
from greenroom.prefabs.instancing import rebuild_instance
from greenroom.scene import attachment, properties
from greenroom.scene.component import Placeholder, built, short_name
from greenroom.scene.component_state import component_record, state_of
from greenroom.scene.graph import Graph
from greenroom.scene.values import ClassKey, map_leaves
from greenroom.storage.dependencies import files_in, script_file

from .document import Document


def missing_files(graph: Graph) -> dict[str, list[int]]:
    """Map each missing file to the ids of the objects that use it."""
    users: defaultdict[str, dict[int, None]] = defaultdict(dict)
    for identity, instance in graph.instances.items():
        users[instance.path][identity] = None
    for component in graph.tables.components():
        values = (
            ClassKey(state_of(component).key),
            *state_of(component).unknown_fields.values(),
            *state_of(component).values.values(),
        )
        for file in files_in(values):
            users[file][component.object.id] = None
    return {str(file): list(ids) for file, ids in sorted(users.items()) if not os.path.exists(file)}


def relink_file(document: Document, old: str, new: str) -> dict[str, str]:
    """Replace a missing file's path everywhere, as one undo step. Returns the new path of each relinked file.

    Other missing files from the old folder are relinked too, if the new folder has them.
    """
    graph, prefab_cache = document.graph, document.prefabs
    new = resolved_path(graph.folder, new)
    old_folder, new_folder = os.path.dirname(old), os.path.dirname(new)
    beside = {
        path: new_folder + path[len(old_folder) :] for path in missing_files(graph) if path.startswith(f"{old_folder}/")
    }
    moves = {path: found for path, found in beside.items() if os.path.isfile(found)} | {old: new}
    linked = [graph.objects[identity] for identity, instance in graph.instances.items() if instance.path in moves]
    for source in (new_sources := {moves[graph.instances[actor.id].path] for actor in linked}):
        prefab_cache.assets.forget(source)
        prefab_cache.get(source)
    if document.path:
        prefab_cache.refuse_cycle(document.path, new_sources)
    with document.history.step(f"Relink {os.path.basename(old)}"):
        for actor in linked:
            instance = graph.instances[actor.id]
            rebuild_instance(
                actor, prefab_cache.get_or_stand_in, replace(instance, path=AssetPath(moves[instance.path]))
            )
        _relink_components(graph, moves)
    return moves


def _relink_components(graph: Graph, moves: dict[str, str]) -> None:
    for component in graph.tables.components():
        for name, value in state_of(component).data().items():
            if (moved := _moved(value, moves)) != value:
                properties.edit(component.object, state_of(component).key, name, moved)
        obj, key = component.object, state_of(component).key
        if (file := script_file(key)) in moves:
            data = state_of(component).data()
            attachment.remove(obj, component)
            attachment.add(obj, built(component_record(f"{moves[file]}:{short_name(key)}", Placeholder, data)))


def _moved(value: Any, moves: dict[str, str]) -> Any:
    def moved(leaf: Any) -> Any:
        file = next(files_in(leaf), "")
        return type(leaf)(moves[file] + leaf[len(file) :]) if file in moves else leaf

    return map_leaves(value, moved)
