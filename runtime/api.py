"""Scene, the public API over an Engine.

Rarely used modules are imported inside the methods that need them, to keep start-up fast.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Self, SupportsIndex, Unpack

from greenroom.core.collector import collector_paused

from .assets.cache import Assets
from .assets.file_kinds import is_foreign, is_model
from .core.errors import InvalidTypeError, InvalidValueError, UnknownFieldError, did_you_mean
from .core.files import write_file
from .core.paths import real_path
from .engine import Engine, absolute, engine_of, refuse_sample, scene_path
from .prefabs.instancing import stem
from .prefabs.prefab import instance_records
from .queries import Queries
from .scene import lookups
from .scene.batch import Batch
from .scene.component import Component
from .scene.graph import Graph
from .scene.names import checked_name
from .scene.objects import Actor, GameObject, Initial, create_child
from .scene.records import ObjectRecord, PrefabInstance
from .scene.registry import BUILT_IN, registry, resolve
from .scene.values import flag, not_negative, shown, text
from .simulation.debug import Debug
from .simulation.events import send_event
from .simulation.input import Input
from .simulation.loop import Simulation
from .storage.overwriting import check_output, check_scene_target, checksum
from .storage.prefab_cache import PrefabCache

if TYPE_CHECKING:
    from pathlib import Path, PurePath
    from random import Random

    from .features.timeline.tweens import Tween
    from .snapshots.snapshot import Snapshot
    from .spatial.stats import Stats
    from .storage.problems import Problem


class Scene(Queries):
    """A tree of objects below one root Actor. It needs no window and no GL."""

    __iter__ = None  # Python would otherwise try scene[0].
    __transient__ = ("_engine", "_graph", "_assets", "_simulation")
    _graph: Graph
    _assets: Assets
    _simulation: Simulation

    def __init__(self) -> None:
        _set_up(self, None, None, PrefabCache())

    if not TYPE_CHECKING:

        def __setattr__(self, name, value):
            if not (hasattr(type(self), name) or name in vars(self) or type(self) is not Scene):
                hint = did_you_mean(name, [each for each in dir(Scene) if not each.startswith("_")])
                cure = hint or " Keep a game's own values in scene.state."
                raise UnknownFieldError(f"A Scene has no attribute {name!r}.{cure}")
            super().__setattr__(name, value)

    def __repr__(self) -> str:
        count = len(self._graph.objects) - 1
        return f"<{type(self).__name__} {self._graph.root.name!r}, {count:,} object{'s' * (count != 1)}>"

    def _repr_html_(self) -> str:
        """A picture and a tree, for notebooks. No script runs."""
        html: str = resolve("greenroom.render.notebook:scene_html")(self)
        return html

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        from .snapshots.snapshot import take_now

        return _unpickled, (type(self), take_now(self._engine), self._engine.seen)

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        """Objects and components of this scene that the same `deepcopy` meets later become those of the copy."""
        from .snapshots.snapshot import copy_into

        made = type(self).__new__(type(self))
        _set_up(made, None, None, self._engine.prefabs)
        memo |= copy_into(engine_of(made), self._engine)
        return made

    def copy(self) -> Self:
        """An independent scene in the same state, which runs on exactly as this one would. It shares the assets."""
        return self.__deepcopy__({})

    __copy__ = copy

    def snapshot(self) -> Snapshot:
        """Capture the whole state of the scene and its run. Within a step, it is taken when the step ends."""
        from .snapshots.snapshot import take

        return take(self._engine)

    def restore(self, snapshot: Snapshot) -> None:
        """Return to a snapshot of this scene or another. Within a step, that happens when the step ends."""
        from .snapshots.snapshot import restore

        restore(self._engine, snapshot)

    def save_game(self, slot: int = 1) -> None:
        """Save the player's progress as plain data. Within a step, that happens when the step ends."""
        from .snapshots.save_games import save_game

        save_game(self._engine, slot)

    def load_game(self, slot: int = 1) -> None:
        """Go on from a saved game, in its own level, once the step is over. One that is damaged changes nothing."""
        from .snapshots.save_games import load_game

        load_game(self._engine, slot)

    def delete_save(self, slot: int = 1) -> None:
        """Empty a slot of `save_game`."""
        from .snapshots.save_games import delete_save

        delete_save(self._engine, slot)

    @property
    def state(self) -> dict[Any, Any]:
        """A dict for a game's own values, such as the score. It outlasts level switches, and no scene file holds it."""
        return self._simulation.state

    @state.setter
    def state(self, values: dict[Any, Any]) -> None:
        if not isinstance(values, Mapping):
            raise InvalidTypeError(f"scene.state takes a dict, not {shown(values)}.")
        given = dict(values)
        self._simulation.state.clear()
        self._simulation.state.update(given)

    @classmethod
    def load(cls, path: str | PurePath) -> Scene:
        """Open a scene file or `sample:NAME`, or a model or Tiled map as an unsaved scene's root. No script runs."""
        return load_scene(scene_path(path), PrefabCache(), cls=cls)

    def save(self, path: str | PurePath | None = None, *, copy: bool = False, overwrite: bool = False) -> None:
        """Write the scene atomically to `path`, which becomes its file, or by default to its current file.

        With `copy` the scene keeps the file that it has. Without `overwrite` it replaces only a scene file, and none
        that changed since this scene read or wrote it.
        """
        engine = self._engine
        file = engine.save_target(path)
        if not overwrite:
            check_scene_target(file, engine.seen.get(real_path(file)))
        write_file(file, content := engine.to_save(file))
        engine.note_saved(file, content, copy=copy)

    def export(self, path: str | PurePath, *, overwrite: bool = False, allow_outside: bool = False) -> list[str]:
        """Write the scene as one GLB file, and return what glTF could not carry.

        Without `overwrite` it replaces only a GLB file, and none that the scene is made from. `allow_outside` packs
        files that a model names outside its own folder and the project.
        """
        from .scene.snapshots import snapshot
        from .storage.export.glb import SUFFIX, export_glb
        from .storage.export.outside import OutsideFilesError

        engine = self._engine
        file = absolute(path, engine.output_folder)
        if not file.lower().endswith(SUFFIX):
            raise InvalidValueError(f"export writes GLB, so give it a name that ends in {SUFFIX}, not {file}.")
        refuse_sample(file)
        if not overwrite:
            check_output(file, engine.dependencies)
        records, folder = snapshot(self.root), self._graph.folder
        try:
            return export_glb(records, self._assets, file, scene_folder=folder, allow_outside=allow_outside)
        except OutsideFilesError as error:
            raise InvalidValueError(f"{error}\nTo pack them all the same, pass allow_outside=True.") from None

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

    def find_all(
        self, name: str | None = None, *, tag: str | None = None, component: type[Component] | None = None
    ) -> list[GameObject]:
        """The objects that meet every given condition, in the order of `walk`. `name` may hold * and ?.

        The root comes first if it has the tag or the component.
        """
        return lookups.find_all(self._graph.root, name, tag, component, with_top=True)

    def by_id(self, id: SupportsIndex) -> GameObject | None:
        """The object with that id, or None. It takes the numbers of a frame's `ids` too."""
        if not hasattr(id, "__index__"):
            raise InvalidTypeError(f"by_id takes a whole number, not {shown(id)}.")
        return self._graph.objects.get(id.__index__())

    def __getitem__(self, name: str) -> Any:
        return self._graph.root[name]

    def __contains__(self, item: object) -> bool:
        return item in self._graph.root

    def create(self, name: str | None = None, *components: Component, **initial: Unpack[Initial]) -> GameObject:
        """Make an object below the root."""
        return create_child(self._graph.root, False, name, components, initial)

    def create_actor(self, name: str | None = None, *components: Component, **initial: Unpack[Initial]) -> Actor:
        """Make an Actor below the root."""
        return self.root.create_actor(name, *components, **initial)

    def instantiate(self, path: str | PurePath, name: str | None = None, **initial: Unpack[Initial]) -> Actor:
        """Add a prefab instance of a scene file, a model or a Tiled map below the root."""
        return self.root.instantiate(path, name, **initial)

    def step(self, dt: float = 1 / 60) -> None:
        """Advance the scene by `dt` seconds. If a script raises, the step finishes and then raises ScriptError."""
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
        """Keys, mouse, gamepads and named bindings, as they were when the step began."""
        return self._simulation.input

    @property
    def random(self) -> Random:
        """The scene's own random numbers. They start from seed 0, so that a run can be repeated."""
        return self._simulation.random

    @property
    def debug(self) -> Debug:
        """Draws lines, boxes and text that show in the editor, and on request in the player and in pictures."""
        return Debug(self._simulation)

    def tween(
        self,
        target: GameObject | Component,
        field: str,
        value: Any,
        seconds: float = 1.0,
        ease: str | tuple[float, ...] = "linear",
    ) -> Tween:
        """Take a field, such as "position", "rotation.y" or "Light3D.intensity", from its present value to another.

        It replaces any tween of that field that is under way.
        """
        tween: Tween = registry().service("tween")(self._simulation, target, field, value, seconds, ease)
        return tween

    def send_event(self, name: str, sender: GameObject | None = None, *, to: GameObject | None = None) -> None:
        """Tell reactions, and each script's `on_event`, at once. With `to`, only those on or below that object."""
        for what, obj in (("sender", sender), ("to", to)):
            if obj is not None and not isinstance(obj, GameObject):
                raise InvalidTypeError(f"{what} takes a GameObject or None, not {shown(obj)}.")
        send_event(self._simulation, text(name, "An event's name"), sender, to)

    def switch_level(self, path: str | PurePath) -> None:
        """Replace every object by those of another scene file, once the step is over."""
        self._engine.switch_level(path)

    def walk(self) -> Iterator[GameObject]:
        """Every object but the root, parents first."""
        return self.root.walk()

    def batch(self, objects: Iterable[GameObject]) -> Batch:
        """The transforms of many objects as arrays. Keep it: making one costs a Python loop, using it none."""
        return Batch(self._graph, objects)

    def update_transforms(self) -> None:
        """Bring every world matrix up to date now. Reading a world value never needs this."""
        self._graph.transforms.propagate()

    def stats(self) -> Stats:
        """How many objects and triangles there are, and their exact bounds."""
        from .spatial.stats import measure

        return measure(self._graph, self._assets)

    @property
    def problems(self) -> list[Problem]:
        """Missing files, unknown components and fields, and overrides with no target, as things stand now."""
        from .storage.problems import find_problems

        return find_problems(self._graph, self._assets)


def _set_up(scene: Scene, records: list[ObjectRecord] | None, path: str | None, prefabs: PrefabCache) -> None:
    engine = Engine(scene, records, path, prefabs)
    vars(scene).update(_engine=engine, _graph=engine.graph, _assets=engine.assets, _simulation=engine.simulation)


def scene_from_records(
    records: list[ObjectRecord], path: str | None, prefabs: PrefabCache, cls: type[Scene] = Scene
) -> Scene:
    scene = cls.__new__(cls)
    _set_up(scene, records, path, prefabs)
    return scene


def _unpickled(cls: type[Scene], snapshot: Snapshot, seen: dict[str, Any]) -> Scene:
    _set_up(scene := cls.__new__(cls), None, None, PrefabCache())
    engine_of(scene).seen = seen
    Scene.restore(scene, snapshot)
    return scene


def load_scene(file: str, prefabs: PrefabCache, content: bytes | None = None, cls: type[Scene] = Scene) -> Scene:
    with collector_paused():
        if is_foreign(file):
            return _scene_around(file, prefabs, cls)
        content = prefabs.read_bytes(file) if content is None else content
        scene = scene_from_records(prefabs.read_scene(file, content, stamps=True), file, prefabs, cls)
    engine_of(scene).seen[real_path(file)] = checksum(content)
    return scene


def _scene_around(file: str, prefabs: PrefabCache, cls: type[Scene]) -> Scene:
    """An unsaved scene whose root is an instance of a model or a Tiled map."""
    root = ObjectRecord(Scene().root.id, 0, checked_name(stem(file)))
    scene = scene_from_records(instance_records(root, PrefabInstance(file, {}), prefabs.get(file)), None, prefabs, cls)
    if is_model(file):
        from .storage.model_records import exposure_for

        if exposure := exposure_for(prefabs.assets.model(file)):
            scene.root.add(BUILT_IN["Environment"](**exposure))
    return scene
