"""Files that a scene names and that are not there, and pointing every use of one at another."""

import os
from collections import defaultdict
from typing import Any

from msgspec.structs import replace

from ...paths import AssetPath, resolved_path
from ...scene import attachment
from ...scene.component import Placeholder, built, component_record, short_name
from ...scene.graph import Graph
from ...scene.references import assign
from ...scene.values import ClassKey, map_leaves
from ...storage.dependencies import files_in, script_file
from ...storage.linking import relink
from .document import Document


def missing_files(graph: Graph) -> dict[str, list[int]]:
    """The ids of the objects that use each."""
    users: defaultdict[str, dict[int, None]] = defaultdict(dict)
    for identity, link in graph.links.items():
        users[link.source][identity] = None
    for component in graph.tables.components():
        values = (ClassKey(component._key), *component._strays.values(), *component._values.values())
        for file in files_in(values):
            users[file][component.object._id] = None
    return {str(file): list(ids) for file, ids in sorted(users.items()) if not os.path.exists(file)}


def relink_file(document: Document, old: str, new: str) -> dict[str, str]:
    """One undo step. Other files that went missing from the old folder and are in the new one follow.

    Gives the new path of each file.
    """
    graph, sources = document.graph, document.scene._sources
    new = resolved_path(graph.folder, new)
    old_folder, new_folder = os.path.dirname(old), os.path.dirname(new)
    beside = {
        path: new_folder + path[len(old_folder) :] for path in missing_files(graph) if path.startswith(f"{old_folder}/")
    }
    moves = {path: found for path, found in beside.items() if os.path.isfile(found)} | {old: new}
    linked = [graph.objects[identity] for identity, link in graph.links.items() if link.source in moves]
    for source in (new_sources := {moves[graph.links[actor._id].source] for actor in linked}):
        sources.assets.forget(source)
        sources.get(source)
    if document.path:
        sources.refuse_cycle(document.path, new_sources)
    with document.history.step(f"Relink {os.path.basename(old)}"):
        for actor in linked:
            link = graph.links[actor._id]
            relink(actor, sources, replace(link, source=AssetPath(moves[link.source])))
        _relink_components(graph, moves)
    return moves


def _relink_components(graph: Graph, moves: dict[str, str]) -> None:
    for component in graph.tables.components():
        for name, value in component._data().items():
            if (moved := _moved(value, moves)) != value:
                assign(component, name, moved)
        obj, key = component.object, component._key
        if (file := script_file(key)) in moves:
            data = component._data()
            attachment.remove(obj, component)
            attachment.add(obj, built(component_record(f"{moves[file]}:{short_name(key)}", Placeholder, data)))


def _moved(value: Any, moves: dict[str, str]) -> Any:
    def moved(leaf: Any) -> Any:
        file = next(files_in(leaf), "")
        return type(leaf)(moves[file] + leaf[len(file) :]) if file in moves else leaf

    return map_leaves(value, moved)
