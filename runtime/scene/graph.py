"""The state of one scene, which its handles and the systems above share."""

from __future__ import annotations

import os
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from greenroom.core.paths import working_folder

from .builder import build
from .changes import Change
from .component import Component
from .objects import Actor, GameObject
from .records import ObjectRecord, PrefabInstance, PreservedData
from .references import ReferenceIndex
from .subtrees import collector_paused
from .tables import MoveLog, Tables, Watcher
from .transforms import Transforms

if TYPE_CHECKING:
    from pathlib import PurePath

    from greenroom.api import Scene
    from greenroom.simulation.loop import Simulation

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
        """Bring instances into line with another reading of their prefab."""
        ...

    def refresh_files(self, paths: Sequence[str]) -> None:
        """Some files were named. Outside a step, they are taken as they are now on disk."""
        ...

    def system(self, family: type[Component]) -> Any:
        """The system that serves a family of components. The component declares what it needs of it."""
        ...

    def dependencies(self) -> set[str]:
        """The files that the scene is made from."""
        ...

    def wake(self, script: Component) -> Component:
        """Load a dormant script's class, and give the component that took its place, or it again."""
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
        """Hears of every edit."""
        self.on_destroyed: Callable[[list[GameObject]], None] | None = None
        """Takes over a destroyed subtree, which stays readable until it is given to `subtrees.free`."""
        self.id_source = random.Random()
        """A step puts a seeded one here, so that spawned ids repeat."""
        self.structure_version = 0
        """Changes when an object comes, goes or moves in the hierarchy."""
        self.parents_version = 0
        """Changes when an object is given another parent."""
        self.names_version = 0
        self.has_bindings = False
        """Whether a list or dict field was ever read, and so may hold changes that are not stored yet."""
        self.references = ReferenceIndex(self)
        with collector_paused():
            build(self, records or [ObjectRecord(self.new_id(), 0, "Scene", actor=True)])

    @property
    def folder(self) -> str:
        """Where relative paths start."""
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
