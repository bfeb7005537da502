"""Finds the files that a scene depends on."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from greenroom.assets.cache import Assets
from greenroom.assets.file_kinds import split_part
from greenroom.core.errors import GreenroomError
from greenroom.core.paths import AssetPath
from greenroom.prefabs.instancing import prefabs_behind
from greenroom.scene.component import NO_FILE, is_script_key
from greenroom.scene.component_state import state_of
from greenroom.scene.graph import Graph
from greenroom.scene.records import ComponentRecord, ObjectRecord, PrefabInstance
from greenroom.scene.values import ClassKey, leaves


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
    return {file for each in components for file in files_in((ClassKey(each.key), each.values, each.unknown_fields))}


def dependencies(
    components: Iterable[ComponentRecord], instances: Iterable[PrefabInstance], assets: Assets
) -> set[str]:
    """All prefabs, scripts and assets at any depth, and the buffers, images and tilesets that those refer to."""
    files = named_files(components) | prefabs_behind(instances).keys()
    for file in list(files):
        with suppress(GreenroomError):
            files.update(assets.files_named_by(file))
    return files


def dependencies_of_records(records: list[ObjectRecord], assets: Assets) -> set[str]:
    components = (each for record in records for each in record.components)
    return dependencies(components, (record.instance for record in records if record.instance), assets)


def dependencies_of_scene(graph: Graph, assets: Assets) -> set[str]:
    users = [each for family in graph.tables.defining("files_behind") for each in graph.tables.of(family)]
    return {file for each in users for file in state_of(each).files_behind()} | dependencies(
        (state_of(each).record() for each in graph.tables.components()), graph.instances.values(), assets
    )
