"""The internal state and services behind a Scene, used by the renderer, the player and the editor."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from greenroom.core.collector import collector_paused

from .assets.file_kinds import is_foreign, split_part
from .core.errors import FormatError, InvalidTypeError, InvalidValueError
from .core.paths import link_target, real_path, resolved_path, working_folder
from .core.samples import file_to_read, sample_at
from .prefabs import instancing
from .prefabs.expansion import own_records
from .scene.builder import NotATree
from .scene.component import Component
from .scene.component_state import class_info, state_of
from .scene.graph import Graph
from .scene.internal import living
from .scene.memory_users import MemoryUsers
from .scene.objects import Actor, GameObject
from .scene.records import ObjectRecord
from .scene.registry import registry
from .scene.values import asset_paths, shown
from .simulation.loop import Simulation
from .simulation.scripting.loader import importing_script
from .storage.memory_files import MemoryFiles
from .storage.overwriting import Checksum, checksum
from .storage.prefab_cache import PrefabCache
from .storage.scene_format import SUFFIX, write_scene

if TYPE_CHECKING:
    from pathlib import PurePath

    from .api import Scene
    from .spatial.index import SpatialIndex
    from .spatial.stats import Corners

engine_of: Callable[[Scene], Engine] = attrgetter("_engine")


def absolute(path: str | PurePath, folder: str = "") -> str:
    """Normalise a user's path to an absolute one, relative to `folder` or else the working directory."""
    if not isinstance(path, (str, os.PathLike)) or "\0" in os.fspath(path):
        raise InvalidTypeError(f"{shown(path)} is not a path.")
    return resolved_path(folder or working_folder(), os.fspath(path))


def readable_path(path: str | PurePath, folder: str = "") -> str:
    """Like `absolute`, and `sample:NAME` stands for that sample's scene file."""
    return absolute(file_to_read(path) if isinstance(path, str) else path, folder)


def refuse_sample(file: str) -> None:
    if sample := sample_at(file):
        raise InvalidValueError(f"{file} belongs to {sample}, which is never written to. Save it somewhere else.")


def scene_path(path: str | PurePath, folder: str = "") -> str:
    """Follow a scene file's symlink, as its relative paths start at the target. A model's start at the symlink."""
    file = readable_path(path, folder)
    return file if is_foreign(file) else link_target(file)


class Engine:
    def __init__(
        self, scene: Scene, records: list[ObjectRecord] | None, path: str | None, prefabs: PrefabCache
    ) -> None:
        self.scene, self.prefabs, self.assets = scene, prefabs, prefabs.assets
        self.seen: dict[str, Checksum] = {}
        """The checksum of each scene file when this engine last read or wrote it, by real path."""
        self.open_level: Callable[[str], list[ObjectRecord] | None] = lambda file: None
        """In Play, returns the editor's version of a level. None means read it from disk."""
        self.refreshes_files = True
        """Whether to check for changed files before using them. The editor has its own watcher and turns this off."""
        try:
            self.graph = Graph(self, records, path)
        except NotATree:
            raise FormatError(
                f"{path}: an object has the id of one inside a prefab instance. Give it another."
            ) from None
        self.simulation: Simulation = Simulation(self.graph, self.assets)
        self._memory_users = MemoryUsers(self.graph)
        self.assets.observers.add(self)

    @cached_property
    def spatial(self) -> SpatialIndex:
        from .spatial.index import SpatialIndex

        return SpatialIndex(self.graph, self.assets)

    @cached_property
    def queries(self) -> Any:
        if (make := registry().service("queries")) is None:
            raise InvalidValueError("Ray casts and overlap queries need the physics feature.")
        return make(self.simulation)

    def instantiate(self, parent: GameObject, path: str | PurePath, name: str | None, given: dict[str, Any]) -> Actor:
        instancing.check_name(living(parent), name)
        self.refresh_files([file := readable_path(path, self.graph.folder)])
        self.refresh_files(self.prefabs.get(file).asset_files)
        return instancing.instantiate(living(parent), self.prefabs.get, file, name, given)

    def update_instances(self, ids: list[int], prefab: Any) -> None:
        from .prefabs.updating import update_instances

        update_instances(self.graph, ids, prefab, self.prefabs.get_or_stand_in)

    def follow_prefabs(self, ids: Iterable[int] | None = None) -> None:
        from .prefabs.updating import follow_prefabs

        follow_prefabs(self.graph, self.prefabs.get_or_stand_in, ids)

    def refresh_files(self, paths: Sequence[str]) -> None:
        if self.refreshes_files and not self.simulation.stepping and self.assets.refresh(paths):
            self.follow_readable_prefabs()

    def follow_readable_prefabs(self) -> None:
        """Instances that would lose objects to an unreadable file stay as they are, since a script may hold those."""
        prefab_of = cache(self.prefabs.get_or_stand_in)
        self.follow_prefabs(
            [
                identity
                for identity, instance in self.graph.instances.items()
                if prefab_of(instance.path).missing in ("", getattr(instance.prefab, "missing", ""))
            ]
        )

    def assets_changed(self, paths: set[str]) -> None:
        """Mark only the components that use these files as changed, so that their derived data is rebuilt."""
        for family in self.graph.tables.families():
            for component in self._users(family, paths):
                state_of(component).note_changed()

    def memory_changed(self, key: str) -> None:
        self._memory_users.note_changed(key)

    def _users(self, family: type[Component], paths: set[str] | None) -> list[Component]:
        table = self.graph.tables.of(family)
        if paths is None:
            return list(table)
        names = [name for name, field in class_info(family).fields.items() if field.holds_paths]
        names_one = cache(lambda value: any(split_part(each)[0] in paths for each in asset_paths(value)))
        return [each for name in names for each in table if names_one(state_of(each).values.get(name))]

    def system(self, family: type[Component]) -> Any:
        return self.simulation.system_for(family)

    def wake(self, script: Component) -> Component:
        return self.simulation.scripts.wake(script)

    def bounds(self, top: GameObject) -> Corners | None:
        from .spatial.stats import bounds_of

        return bounds_of(top, self.assets)

    def dependencies(self) -> set[str]:
        from .storage.dependencies import dependencies_of_scene

        return dependencies_of_scene(self.graph, self.assets)

    def switch_level(self, path: str | PurePath) -> None:
        file = scene_path(path, self.graph.folder)
        if self.refreshes_files and not self.simulation.stepping:
            self.assets.refresh_all()
        if (records := self.open_level(file)) is None:
            records = self.prefabs.read_scene(file, content := self.prefabs.read_bytes(file), stamps=True)
            self.seen[real_path(file)] = checksum(content)
        self.simulation.switch_level(records, file)

    @property
    def output_folder(self) -> str:
        """Where a relative path to write to starts: beside the scene, unless that is an installed sample."""
        return working_folder() if sample_at(self.graph.folder) else self.graph.folder

    def save_target(self, path: str | PurePath | None) -> str:
        if script := importing_script.get():
            raise InvalidValueError(
                f"A scene cannot be saved while {script} is being loaded as a script, or each run would write over it. "
                'Put the code that builds the scene under `if __name__ == "__main__":`.'
            )
        file = self.graph.path if path is None else scene_path(path, self.output_folder)
        if file is None:
            raise InvalidValueError(f"This scene has no file yet. Give save a path that ends in {SUFFIX}.")
        refuse_sample(file)
        if is_foreign(file):
            raise InvalidValueError(
                f"{file} would be a model or a Tiled map. Give the scene a name ending in {SUFFIX}."
            )
        self.prefabs.refuse_cycle(file, {instance.path for instance in self.graph.instances.values()})
        return file

    def to_save(self, file: str) -> bytes:
        """The content to write to `file`. This writes the files that it names for memory assets."""
        with self.graph.listening(None):
            self.pin_to_assets()
        return self.to_bytes(file, write_memory=True)

    def pin_to_assets(self, changing: set[str] | None = None) -> None:
        """Call `pin_to_assets` on all components, or only on users of the `changing` files, before those reload."""
        for family in self.graph.tables.defining("pin_to_assets"):
            for component in self._users(family, changing):
                state_of(component).pin_to_assets(self.assets)

    def note_saved(self, file: str, content: bytes, *, copy: bool = False) -> None:
        self.seen[real_path(file)] = checksum(content)
        if not copy:
            self.graph.path = file

    def to_bytes(self, file: str, *, write_memory: bool = False) -> bytes:
        """Serialise the scene as it would be saved to `file`."""
        files = MemoryFiles(file)
        with collector_paused():
            content = write_scene(own_records(self.graph.root), file, files.path_of)
        if write_memory:
            files.write()
        return content
