"""The files that a scene is made from."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from ..assets.cache import Assets
from ..assets.file_kinds import split_part
from ..errors import GreenroomError
from ..paths import AssetPath
from ..scene.component import NO_FILE, is_script_key
from ..scene.graph import Graph
from ..scene.records import ComponentRecord, Link, ObjectRecord
from ..scene.values import ClassKey, leaves
from .linking import sources_behind


def script_file(key: str) -> str:
    """The file of a component's script; "" for a built-in component or a class that has none."""
    return key.rpartition(":")[0] if is_script_key(key) and not key.startswith(NO_FILE) else ""


def files_in(value: Any) -> Iterator[str]:
    """The files that a stored value names."""
    for leaf in leaves(value):
        if type(leaf) is AssetPath:
            yield split_part(leaf)[0]
        elif type(leaf) is ClassKey and (file := script_file(leaf)):
            yield file


def named_files(components: Iterable[ComponentRecord]) -> set[str]:
    return {file for each in components for file in files_in((ClassKey(each.key), each.values, each.strays))}


def dependencies(components: Iterable[ComponentRecord], links: Iterable[Link], assets: Assets) -> set[str]:
    """Prefabs, scripts and assets at any depth, with the buffers, pictures and tilesets that those name."""
    files = named_files(components) | sources_behind(links).keys()
    for file in list(files):
        with suppress(GreenroomError):
            files.update(assets.files_named_by(file))
    return files


def dependencies_of_records(records: list[ObjectRecord], assets: Assets) -> set[str]:
    components = (each for record in records for each in record.components)
    return dependencies(components, (record.link for record in records if record.link), assets)


def dependencies_of_scene(graph: Graph, assets: Assets) -> set[str]:
    return dependencies((each._record() for each in graph.tables.components()), graph.links.values(), assets)
