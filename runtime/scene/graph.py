"""The scene graph: the state of one scene, shared by its object handles and its systems."""

from __future__ import annotations

import os
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from greenroom.core.collector import collector_paused
from greenroom.core.paths import working_folder

from .builder import build
from .changes import Change
from .component import Component
from .objects import Actor, GameObject
from .records import ObjectRecord, PrefabInstance, PreservedData
from .references import ReferenceIndex
from .tables import MoveLog, Tables, Watcher
from .transforms import Transforms

if TYPE_CHECKING:
    from pathlib import PurePath

    from pyglm import glm

    from greenroom.api import Scene
    from greenroom.simulation.loop import Simulation

    from .lookups import Lookups

C = TypeVar("C", bound=Component)
Listener = Callable[[Change], None]


class Host(Protocol):
    """What objects need from the layers above. The Engine provides it."""

    scene: Scene
    simulation: Simulation

    def instantiate(
        self, parent: GameObject, path: str | PurePath, name: str | None, given: dict[str, Any]
    ) -> Actor: ...

    def update_instances(self, ids: list[int], prefab: Any) -> None:
        """Update instances to another version of their prefab."""
        ...

    def refresh_files(self, paths: Sequence[str]) -> None:
        """Called when a field is given these paths. Outside a step, files that changed on disk are read again."""
        ...

    def system(self, family: type[Component]) -> Any:
        """The system for a family of components. Each component declares the interface it needs as a Protocol."""
        ...

    def bounds(self, top: GameObject) -> tuple[glm.dvec3, glm.dvec3] | None: ...

    def dependencies(self) -> set[str]:
        """The files that the scene depends on."""
        ...

    def wake(self, script: Component) -> Component:
        """Load a placeholder's script and return the new component, or the placeholder if loading fails."""
        ...


class Graph:
    root: Actor
    object_classes = (GameObject, Actor)

    def __init__(self, host: Host, records: list[ObjectRecord] | None = None, path: str | None = None) -> None:
        self.host = host
        self.path = path
        """The file that the scene was loaded from or last saved to."""
        self.objects: dict[int, GameObject] = {}
        self.tables = Tables()
        self.transforms = Transforms(self.tables)
        self.cells = self.transforms.cells
        self.instances: dict[int, PrefabInstance] = {}
        self.preserved: dict[int, PreservedData] = {}
        self.listener: Listener | None = None
        """Called with every recorded change."""
        self.on_destroyed: Callable[[list[GameObject]], None] | None = None
        """If set, receives each destroyed subtree, which stays readable until it is passed to `subtrees.free`."""
        self.id_source = random.Random()
        """Generates object ids. A step swaps in a seeded generator, so that spawned ids are deterministic."""
        self.structure_version = 0
        """Increases when an object is added, removed or moved in the hierarchy."""
        self.parents_version = 0
        """Increases when an object is reparented."""
        self.names_version = 0
        self.has_bindings = False
        """Whether a list or dict field was ever read, and so may hold changes that are not stored yet."""
        self.lookups: Lookups | None = None
        """The indexes behind `find_all`, from its first call."""
        self.references = ReferenceIndex(self)
        with collector_paused():
            build(self, records or [ObjectRecord(self.new_id(), 0, "Scene", actor=True)])

    @property
    def folder(self) -> str:
        """The folder that relative paths are resolved against."""
        return os.path.dirname(self.path) if self.path else working_folder()

    def new_id(self) -> int:
        while True:
            identity = self.id_source.getrandbits(63)
            if identity and identity not in self.objects:
                return identity

    def watch(self, family: type[C]) -> Watcher[C]:
        return Watcher(family, self.tables, self.transforms)

    def log_moves(self) -> MoveLog:
        return MoveLog(self.tables, self.transforms)

    @contextmanager
    def listening(self, listener: Listener | None) -> Iterator[None]:
        former, self.listener = self.listener, listener
        try:
            yield
        finally:
            self.listener = former
