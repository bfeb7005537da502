"""Pickling jobs, items and results, whose functions may be lambdas and may hold scenes.

A scene travels apart from what holds it, so that a worker can keep it, and its meshes on the GPU, from item to item.
Whatever is part of a scene, such as an object, a component or `scene.state`, travels as its number in that scene.
"""

from __future__ import annotations

import importlib
import io
import pickle
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from types import FunctionType, ModuleType
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import cloudpickle
from pyglm import glm

from greenroom.api import Scene, scene_from_records
from greenroom.core.checkpoint import Group
from greenroom.engine import Engine, engine_of
from greenroom.scene.component import Component
from greenroom.scene.component_state import state_of
from greenroom.scene.graph import Graph
from greenroom.scene.internal import graph_of
from greenroom.scene.objects import GameObject
from greenroom.snapshots.capture import fixed_parts
from greenroom.snapshots.snapshot import Snapshot, restore_now, take_now
from greenroom.storage.prefab_cache import PrefabCache

_HERE = ""
_defined_by: WeakKeyDictionary[type, str] = WeakKeyDictionary()
"""For each class that travelled by value: the run that brought it, or `_HERE` for this process's own."""


_registering = threading.RLock()


class Parcel(NamedTuple):
    scenes: bytes
    value: bytes


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, run: str, number_of: Callable[[object], int | None] | None) -> None:
        self.file, self._run = io.BytesIO(), run
        if number_of:
            self.persistent_id = number_of
        super().__init__(self.file)

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, type) and obj.__module__ == "glm":
            # No module of that name is loaded, so cloudpickle would try to send the class itself.
            return getattr, (glm, obj.__name__)
        if obj is glm:
            return importlib.import_module, ("pyglm.glm",)
        recipe = super().reducer_override(obj)
        if isinstance(obj, type) and recipe is not NotImplemented and len(recipe) == 6:
            _defined_by.setdefault(obj, _HERE)
            return *recipe[:5], partial(_define_once, self._run, recipe[5])
        return recipe


def _define_once(run: str, set_state: Callable[[type, Any], object], cls: type, state: Any) -> None:
    """cloudpickle writes a class's attributes at each load, which would replace the caller's own methods by copies."""
    if _defined_by.get(cls) not in (_HERE, run):
        set_state(cls, state)
        _defined_by[cls] = run


def dumps(value: object, run: str, number_of: Callable[[object], int | None] | None = None) -> bytes:
    pickler = _Pickler(run, number_of)
    pickler.dump(value)
    return pickler.file.getvalue()


def module_of(job: object) -> ModuleType | None:
    while isinstance(job, partial):
        job = job.func
    return sys.modules.get(job.__module__) if isinstance(job, FunctionType) else None


@contextmanager
def by_value(module: ModuleType | None) -> Iterator[None]:
    """Pickle a module's functions with the globals that they use, as cloudpickle does for those of `__main__`.

    A worker that imported the job's module would run it again, and keep its scenes as each item left them.
    """
    with _registering:
        registers = module is not None and module.__name__ not in cloudpickle.list_registry_pickle_by_value()
        if registers:
            cloudpickle.register_pickle_by_value(module)
        try:
            yield
        finally:
            if registers:
                cloudpickle.unregister_pickle_by_value(module)


def _parts(engine: Engine, groups: list[Group]) -> list[object]:
    """In the same order for a scene and for one that is restored from its pickled snapshot."""
    return [*fixed_parts(engine), *(each for group in groups for each in group.objects)]


def _scene_of(obj: object) -> Scene | None:
    if isinstance(obj, Component):
        obj = state_of(obj).object
    if isinstance(obj, GameObject):
        obj = graph_of(obj)
    if isinstance(obj, Graph):
        obj = obj.host.scene
    return obj if isinstance(obj, Scene) else None


class Packer:
    """Packs one value, with the scenes that it holds. Those that `outer` packed are only referred to."""

    def __init__(self, value: object, run: str, outer: Packer | None = None) -> None:
        self._outer = outer
        self._scenes: dict[int, Scene] = {}
        self.parts: list[object] = []
        self._numbers: dict[int, int] = {}
        data = dumps(value, run, self._note_scene)
        snapshots = []
        for scene in self._scenes.values():
            snapshot = take_now(engine := engine_of(scene))
            snapshots.append((type(scene), snapshot, engine.seen))
            self.parts += _parts(engine, snapshot.__greenroom__.groups)
        if snapshots:
            first = len(outer.parts) if outer else 0
            self._numbers = {id(part): number for number, part in enumerate(self.parts, first)}
            # Only now is it known what belongs to those scenes.
            data = dumps(value, run, self.number)
        self.parcel = Parcel(dumps(snapshots, run), data)

    def number(self, obj: object) -> int | None:
        number = self._outer.number(obj) if self._outer else None
        return self._numbers.get(id(obj)) if number is None else number

    def _note_scene(self, obj: object) -> int | None:
        if (number := self.number(obj)) is not None or (scene := _scene_of(obj)) is None:
            return number
        if self.number(scene) is not None:
            raise pickle.PicklingError(f"{obj!r} was not in its scene when render_many was called")
        self._scenes[id(scene)] = scene
        return 0


class Unpacked:
    """The scenes of a parcel, in a worker."""

    def __init__(self, scenes: bytes, outer: Sequence[object] = ()) -> None:
        self.parts = list(outer)
        self._engines: list[Engine] = []
        self._starts: list[Snapshot] = []
        for cls, snapshot, seen in pickle.loads(scenes):
            self._engines.append(engine := engine_of(scene_from_records([], None, PrefabCache(), cls)))
            engine.seen = seen
            self.parts += _parts(engine, restore_now(engine, snapshot))
        self._seed_ids()

    def reset(self) -> None:
        """Put the scenes back as they were at the first call."""
        for engine, start in zip(self._engines, self._starts, strict=False):
            restore_now(engine, start)
        self._starts = self._starts or [take_now(engine) for engine in self._engines]
        self._seed_ids()

    def _seed_ids(self) -> None:
        """The ids of new objects are in a frame's pixels too, so they must not depend on the worker."""
        for engine in self._engines:
            engine.graph.id_source.seed("render_many")

    def load(self, value: bytes) -> Any:
        return _Unpickler(value, self.parts).load()


class _Unpickler(pickle.Unpickler):
    def __init__(self, data: bytes, parts: list[object]) -> None:
        super().__init__(io.BytesIO(data))
        self._parts = parts

    def persistent_load(self, number: int) -> object:
        return self._parts[number]
