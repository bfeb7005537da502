"""Scene: the public face that wires the runtime's folders together.

What only some programs need is imported in the method that needs it, which keeps the start quick.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, NoReturn, SupportsIndex, Unpack

from .assets.file_kinds import is_foreign, is_model
from .components import BUILT_IN
from .errors import InvalidTypeError, InvalidValueError, UnknownFieldError, did_you_mean
from .files import write_file
from .overwriting import Checksum, check_scene_target, checksum
from .paths import link_target, real_path, resolved_path, working_folder
from .scene.batch import Batch
from .scene.component import Component
from .scene.graph import Graph
from .scene.names import checked_name
from .scene.objects import Actor, GameObject, Initial
from .scene.records import Link, ObjectRecord
from .scene.subtrees import collector_paused, snapshot
from .scene.values import asset_paths, flag, not_negative, shown
from .simulation.input import Input
from .simulation.loop import Simulation
from .simulation.queries import Queries
from .simulation.scripting.loader import importing_script
from .storage import linking
from .storage.instances import instance_records
from .storage.links import collapse
from .storage.scene_format import SUFFIX, write_scene
from .storage.sources import Sources, stem
from .storage.streaming import stream

if TYPE_CHECKING:
    from pathlib import Path, PurePath
    from random import Random

    from .stats import Stats
    from .storage.problems import Problem


_ATTRIBUTES = frozenset({"_assets", "_graph", "_open_level", "_seen", "_simulation", "_sources"})


def absolute(path: str | PurePath, folder: str = "") -> str:
    """A path from the API as Greenroom holds paths. A relative one starts from `folder` or the working one."""
    if not isinstance(path, (str, os.PathLike)) or "\0" in os.fspath(path):
        raise InvalidTypeError(f"{shown(path)} is not a path.")
    return resolved_path(folder or working_folder(), os.fspath(path))


def scene_path(path: str | PurePath, folder: str = "") -> str:
    """A scene belongs where its file really is, since its relative paths start there. A model's start at its link."""
    file = absolute(path, folder)
    return file if is_foreign(file) else link_target(file)


class Scene(Queries):
    """A tree of objects below one root Actor. It needs no window and no GL."""

    __iter__ = None  # Python would otherwise try scene[0].

    def __init__(self) -> None:
        self._begin(None, None, Sources())

    if not TYPE_CHECKING:

        def __setattr__(self, name, value):
            if not (hasattr(type(self), name) or name in _ATTRIBUTES or type(self) is not Scene):
                hint = did_you_mean(name, [each for each in dir(Scene) if not each.startswith("_")])
                cure = hint or " Keep a game's own values in a script, such as one on scene.root."
                raise UnknownFieldError(f"A Scene has no attribute {name!r}.{cure}")
            super().__setattr__(name, value)

    def __reduce_ex__(self, protocol: SupportsIndex) -> NoReturn:
        raise InvalidTypeError("A Scene cannot be copied or pickled. Save it, and load the file.")

    def _begin(self, records: list[ObjectRecord] | None, path: str | None, sources: Sources) -> Graph:
        self._sources = sources
        self._assets = sources.assets
        self._seen: dict[str, Checksum] = {}
        """The scene files that this has read or written, as they were then, by real path."""
        self._open_level: Callable[[str], list[ObjectRecord] | None] = lambda file: None
        """In Play, gives a level as the editor has it."""
        self._graph = Graph(self, records, path)
        self._simulation = Simulation(self._graph, self._assets)
        return self._graph

    @classmethod
    def _from_records(cls, records: list[ObjectRecord], path: str | None, sources: Sources) -> Scene:
        scene = cls.__new__(cls)
        scene._begin(records, path, sources)
        return scene

    @classmethod
    def load(cls, path: str | PurePath) -> Scene:
        """Open a scene file, or a model or Tiled map as an unsaved scene whose root links to it. No script runs."""
        return cls._load(scene_path(path), Sources())

    @classmethod
    def _load(cls, file: str, sources: Sources, content: bytes | None = None) -> Scene:
        with collector_paused():
            if is_foreign(file):
                root = ObjectRecord(cls().root.id, 0, checked_name(stem(file)))
                scene = cls._from_records(instance_records(root, Link(file, {}), sources.get(file)), None, sources)
                if is_model(file):
                    from .storage.model_records import exposure_for

                    if exposure := exposure_for(sources.assets.model(file)):
                        scene.root.add(BUILT_IN["Environment"](**exposure))
                return scene
            scene, content = cls.__new__(cls), sources.read_bytes(file) if content is None else content
            if not stream(content, file, lambda root: scene._begin([root], file, sources)):
                scene._begin(sources.read_scene(file, content), file, sources)
            scene._seen[real_path(file)] = checksum(content)
            return scene

    def _copy(self) -> Scene:
        """An independent scene with the same objects, ids and path, that has never been stepped."""
        with collector_paused():
            return self._from_records(snapshot(self.root), self._graph.path, self._sources)

    def save(self, path: str | PurePath | None = None, *, overwrite: bool = False) -> None:
        """Write the scene, in one step, to `path` or to where it came from. It then belongs there.

        Without `overwrite` it replaces only a scene file, and none that changed since this scene read or wrote it.
        """
        file = self._save_target(path)
        if not overwrite:
            check_scene_target(file, self._seen.get(real_path(file)))
        write_file(file, content := self._to_save(file))
        self._note_saved(file, content)

    def _save_target(self, path: str | PurePath | None) -> str:
        if script := importing_script.get():
            raise InvalidValueError(
                f"A scene cannot be saved while {script} is being loaded as a script, or each run would write over it. "
                'Put the code that builds the scene under `if __name__ == "__main__":`.'
            )
        file = self._graph.path if path is None else scene_path(path, self._graph.folder)
        if file is None:
            raise InvalidValueError(f"This scene has no file yet. Give save a path that ends in {SUFFIX}.")
        if is_foreign(file):
            raise InvalidValueError(
                f"{file} would be a model or a Tiled map. Give the scene a name ending in {SUFFIX}."
            )
        self._sources.refuse_cycle(file, {link.source for link in self._graph.links.values()})
        return file

    def _to_save(self, file: str) -> bytes:
        with self._graph.listening(None):
            self._pin_to_assets()
        return self._to_bytes(file)

    def _pin_to_assets(self, changing: set[str] | None = None) -> None:
        """For all components, or for those that use one of some files, which are about to be read again."""
        for component in self._graph.tables.components_defining("_pin_to_assets"):
            if changing is None or not changing.isdisjoint(asset_paths(component._values)):
                component._pin_to_assets(self._assets)

    def _note_saved(self, file: str, content: bytes) -> None:
        self._graph.path, self._seen[real_path(file)] = file, checksum(content)

    def _dependencies(self) -> set[str]:
        from .storage.dependencies import dependencies_of_scene

        return dependencies_of_scene(self._graph, self._assets)

    def _to_bytes(self, file: str) -> bytes:
        """What `save` would write to that place."""
        with collector_paused():
            return write_scene(collapse(snapshot(self.root)), file)

    @property
    def path(self) -> Path | None:
        """The scene's file, or None while it is unsaved."""
        from pathlib import Path

        return Path(self._graph.path) if self._graph.path else None

    @property
    def root(self) -> Actor:
        """The Actor that everything lies below."""
        return self._graph.root

    def find(self, name: str) -> GameObject | None:
        """The root's object of that name, or None."""
        return self._graph.root.find(name)

    def __getitem__(self, name: str) -> Any:
        return self._graph.root[name]

    def __contains__(self, item: object) -> bool:
        return item in self._graph.root

    def create(self, name: str | None = None, *components: Component, **initial: Unpack[Initial]) -> GameObject:
        """Make an object below the root."""
        return self._graph.root._create(False, name, components, initial)

    def create_actor(self, name: str | None = None, *components: Component, **initial: Unpack[Initial]) -> Actor:
        """Make an Actor below the root."""
        return self.root.create_actor(name, *components, **initial)

    def instantiate(self, path: str | PurePath, name: str | None = None, **initial: Unpack[Initial]) -> Actor:
        """Place a scene file, a model or a Tiled map below the root, linked to its source."""
        return self.root.instantiate(path, name, **initial)

    def _instantiate(self, parent: GameObject, path: str | PurePath, name: str | None, given: dict[str, Any]) -> Actor:
        return linking.instantiate(parent, self._sources, absolute(path, self._graph.folder), name, given)

    def _system(self, family: type[Component]) -> Any:
        return self._simulation.system_for(family)

    def step(self, dt: float = 1 / 60) -> None:
        """Move the scene on by `dt` seconds. If a script raises, the step is finished and then raises ScriptError."""
        self._simulation.step(not_negative(dt, "dt"))

    @property
    def time(self) -> float:
        """Seconds of game time since the first step. It follows `time_scale` and stands still while paused."""
        return self._simulation.time

    @property
    def time_scale(self) -> float:
        """What each step's length is multiplied by: 0.5 is slow motion."""
        return self._simulation.time_scale

    @time_scale.setter
    def time_scale(self, value: float) -> None:
        self._simulation.time_scale = not_negative(value, "time_scale")

    @property
    def paused(self) -> bool:
        """While True, a step only reads input and runs the scripts that have `runs_while_paused`."""
        return self._simulation.paused

    @paused.setter
    def paused(self, value: bool) -> None:
        self._simulation.paused = flag(value, "paused")

    @property
    def input(self) -> Input:
        """Keys, mouse and named axes, as they were when the step began."""
        return self._simulation.input

    @property
    def random(self) -> Random:
        """The scene's own random numbers. They start from seed 0, so that a run can be repeated."""
        return self._simulation.random

    def switch_level(self, path: str | PurePath) -> None:
        """Replace every object by those of another scene file, once the step is over."""
        file = scene_path(path, self._graph.folder)
        if (records := self._open_level(file)) is None:
            records = self._sources.read_scene(file, content := self._sources.read_bytes(file))
            self._seen[real_path(file)] = checksum(content)
        self._simulation.switch_level(records, file)

    def _wake(self, script: Component) -> Component:
        return self._simulation.scripts.wake(script)

    def walk(self) -> Iterator[GameObject]:
        """Every object but the root, parents first."""
        return self.root.walk()

    def batch(self, objects: Iterable[GameObject]) -> Batch:
        """The transforms of many objects as arrays. Keep it: making one costs a Python loop, using it none."""
        return Batch(self._graph, objects)

    def update_transforms(self) -> None:
        """Bring every world matrix up to date now. Reading a world value never needs this."""
        self._graph.transforms.settle()

    def stats(self) -> Stats:
        """How many objects and triangles there are, and their exact bounds."""
        from .stats import measure

        return measure(self._graph, self._assets)

    @property
    def problems(self) -> list[Problem]:
        """Missing files, unknown components and fields, and overrides with no target, as things stand now."""
        from .storage.problems import find_problems

        return find_problems(self._graph, self._assets)
