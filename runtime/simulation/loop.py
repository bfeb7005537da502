"""The order of a step."""

from typing import Any, TypeVar, cast

from ..assets.cache import Assets
from ..components.script import Script
from ..scene import subtrees
from ..scene.component import Component
from ..scene.graph import Graph
from ..scene.objects import GameObject
from .system import SYSTEMS, Phase, System

S = TypeVar("S", bound=System)


class Simulation:
    def __init__(self, graph: Graph, assets: Assets) -> None:
        self.graph = graph
        self.assets = assets
        self.time = 0.0
        self._systems: dict[type[System], System] = {}
        self._doomed: list[list[GameObject]] = []

    def system(self, cls: type[S]) -> S:
        if cls not in self._systems:
            self._systems[cls] = cls(self)
        return cast(S, self._systems[cls])

    def system_for(self, family: type[Component]) -> System:
        return self.system(next(cls for cls in SYSTEMS if family in cls.serves))

    def listeners(self, hook: str) -> set[int]:
        """The ids of the objects that have a script which defines a hook."""
        return {
            script.object._id
            for script in self.graph.tables.of(Script)
            if getattr(type(script), hook, None) is not getattr(Script, hook, None)
        }

    def send(self, obj: GameObject, hook: str, *arguments: Any) -> None:
        """Call a hook of each script on an object, which may be destroyed but not yet freed."""
        for script in obj.components:
            if isinstance(script, Script) and script.enabled and hasattr(script, hook):
                getattr(script, hook)(*arguments)

    def step(self, dt: float) -> None:
        graph = self.graph
        graph.on_destroyed = self._doomed.append
        self.time += dt
        for script in graph.tables.of(Script):
            if script._slot >= 0 and script.enabled and script.object.active_in_hierarchy:
                script.update(dt)
        for cls in SYSTEMS:
            if cls.phase is Phase.COLLISIONS:
                graph.transforms.settle()
            if cls in self._systems or any(graph.tables.of(family) for family in cls.serves):
                self.system(cls).update(dt)
        while self._doomed:
            subtrees.free(self._doomed.pop())
