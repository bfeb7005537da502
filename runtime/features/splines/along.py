"""The base of components that build a mesh along a Spline, and follow it and the ground as those change."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from greenroom.assets.cache import Assets
from greenroom.assets.mesh import Mesh
from greenroom.core.errors import GreenroomError, InvalidValueError
from greenroom.features.physics.generated import GeneratedColliderState
from greenroom.scene.columns import Floats
from greenroom.scene.component import Component
from greenroom.scene.component_state import C, class_info, state_of
from greenroom.scene.graph import Graph
from greenroom.scene.internal import graph_of, of_family
from greenroom.scene.objects import GameObject
from greenroom.scene.tables import Watcher
from greenroom.spatial.bounds import transformed

from .curve import Curve
from .ground import Ground
from .spline import Curves, Spline, world_of

if TYPE_CHECKING:
    from greenroom.simulation.loop import Simulation

MOST_TRIANGLES = 2_000_000


class Built(NamedTuple):
    """What a mesh was made from, and what else came of it."""

    key: object
    ground: Ground | None
    box: Floats
    """In the world, around the ground that it read."""
    solid: Mesh | None
    failure: str


class _Builds:
    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self.built: WeakKeyDictionary[Component, Built] = WeakKeyDictionary()
        self._watchers: dict[type[Component], tuple[Watcher[Any], Watcher[Spline]]] = {}
        self._stamps: dict[type[Component], object] = {}

    def outdated(self, family: type[Component]) -> Iterator[int]:
        graph, ground = self._simulation.graph, self._simulation.helper(Curves).ground
        if family not in self._watchers:
            self._watchers[family] = graph.watch(family), graph.watch(Spline)
        own, splines = self._watchers[family]
        stamp, moved = (ground, graph.parents_version, self._simulation.assets.version), own.moved().tolist()
        is_stale, self._stamps[family] = splines.changed() or self._stamps.get(family) != stamp, stamp
        for slot in range(len(own.table.items)) if is_stale else moved:
            if (component := own.table.items[slot]) is None or (built := self.built.get(component)) is None:
                continue
            if built.key != state_of(component).key_of_sources() or (
                built.ground and built.ground is not ground and ground.differs(built.ground, built.box)
            ):
                del self.built[component]
                yield slot
            elif built.ground:
                self.built[component] = built._replace(ground=ground)


def spline_above(obj: GameObject | None) -> Spline | None:
    """The Spline of an object, or else of its nearest ancestor that has one."""
    while obj is not None and (spline := of_family(obj, Spline)) is None:
        obj = obj.parent
    return None if obj is None else spline


class AlongState(GeneratedColliderState[C]):
    def build(self, curve: Curve, assets: Assets) -> tuple[Mesh | None, Mesh | None]:
        """The meshes to draw and to collide with. An error that it raises becomes a problem of the scene."""
        raise NotImplementedError

    def key_of_sources(self) -> object:
        """Changes with what the mesh is made from, besides its own fields and the ground."""
        if (spline := spline_above(self.object)) is None:
            return None
        return state_of(spline).values, spline.follow_ground and world_of(self.object).tobytes()

    def local_curve(self) -> Curve | None:
        spline = spline_above(self.object)
        if spline is None or not spline.enabled or not state_of(spline).stored("points"):
            return None
        curve = state_of(spline).local_curve(world_of(self.object))
        return curve if curve.length > 1e-6 else None

    def ground(self) -> Ground | None:
        return None if (spline := spline_above(self.object)) is None else state_of(spline).ground()

    def dropped(self, points: Floats) -> Floats:
        """Local points, on the ground if the spline follows it."""
        return points if (ground := self.ground()) is None else ground.dropped(points, world_of(self.object))

    @property
    def _builds(self) -> _Builds:
        return graph_of(self.component.object).host.simulation.helper(_Builds)

    def generate(self, assets: Assets) -> Mesh | None:
        mesh, solid, failure = None, None, ""
        try:
            if curve := self.local_curve():
                mesh, solid = self.build(curve, assets)
        except GreenroomError as error:
            failure = str(error)
        box = np.outer((-1e12, 1e12), np.ones(3))
        if curve and mesh and mesh.primitives:
            points = np.concatenate([curve.controls.reshape(-1, 3), *(each.positions for each in mesh.primitives)])
            box = transformed(np.array([[points.min(axis=0), points.max(axis=0)]]), world_of(self.object)[None])[0]
        self._builds.built[self.component] = Built(self.key_of_sources(), self.ground(), box, solid, failure)
        return mesh

    @classmethod
    def outdated(cls, graph: Graph) -> Iterable[int]:
        families = [each for each in graph.tables.families() if class_info(each).state_type is cls]
        return [slot for family in families for slot in graph.host.simulation.helper(_Builds).outdated(family)]

    def _built(self) -> Built | None:
        _ = self.mesh
        return self._builds.built.get(self.component) if self.stored("enabled") else None

    def collision_mesh(self) -> Mesh | None:
        return built.solid if self.stored("collide") and (built := self._built()) else None

    def problems(self, assets: Assets) -> Iterator[str]:
        if spline_above(self.object) is None:
            yield f"{self.info.name}: there is no Spline on or above the object."
        elif (built := self._built()) and built.failure:
            yield f"{self.info.name}: {built.failure}"


def hold_triangles(count: int) -> None:
    if count > MOST_TRIANGLES:
        raise InvalidValueError(f"It would have {count:,} triangles; the limit is {MOST_TRIANGLES:,}.")
