from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, ClassVar
from weakref import WeakKeyDictionary

import numpy as np
from pyglm import glm

from greenroom.assets.cache import Assets
from greenroom.core.errors import InvalidValueError
from greenroom.features.landscape.landscape import Landscape
from greenroom.scene.columns import Floats
from greenroom.scene.component import Component
from greenroom.scene.component_state import ComponentState, state_of
from greenroom.scene.converted import Converted, VectorLike
from greenroom.scene.fields import field
from greenroom.scene.internal import graph_of
from greenroom.scene.objects import GameObject
from greenroom.scene.values import finite, numbers

from .curve import Curve
from .ground import Ground
from .points import PointsType, SplinePoint

if TYPE_CHECKING:
    from greenroom.simulation.loop import Simulation


def world_of(obj: GameObject | None) -> Floats:
    return np.eye(3, 4) if obj is None else np.array(obj.world_matrix)[:3]


class Curves:
    """A scene's cache of its ground, and of its splines' curves in world space."""

    def __init__(self, simulation: Simulation) -> None:
        self._graph = simulation.graph
        self._landscapes = self._graph.watch(Landscape)
        self._ground: Ground | None = None
        self.known: WeakKeyDictionary[Spline, tuple[object, Curve]] = WeakKeyDictionary()

    @property
    def ground(self) -> Ground:
        """The same object for as long as no Landscape changes."""
        changes = len(self._landscapes.moved()) + len(self._landscapes.changed())
        if changes or self._ground is None:
            self._ground = Ground(self._graph)
        return self._ground


def curves_of(obj: GameObject) -> Curves:
    return graph_of(obj).host.simulation.helper(Curves)


class SplineState(ComponentState["Spline"]):
    def ground(self) -> Ground | None:
        """The ground, if the spline follows it."""
        return curves_of(self.object).ground if self.object is not None and self.stored("follow_ground") else None

    def local_curve(self, world: Floats) -> Curve:
        """The curve in the space of an object that has this world matrix. There must be a point."""
        curve, ground = Curve.through(self.stored("points"), self.stored("closed")), self.ground()
        return curve if ground is None else curve.draped(partial(ground.dropped, world=world))

    @property
    def curve(self) -> Curve:
        """The curve in world space."""
        if not self.stored("points"):
            raise InvalidValueError("This Spline has no points.")
        if self.object is None:
            return self.local_curve(world_of(None))
        world, known = world_of(self.object), curves_of(self.object).known
        key = self.stored("points"), self.stored("closed"), world.tobytes(), self.ground()
        if self.component not in known or known[self.component][0] != key:
            known[self.component] = key, self.local_curve(world).transformed(world)
        return known[self.component][1]

    def parameter_at(self, distance: Any) -> tuple[Curve, Floats]:
        return (curve := self.curve), curve.parameters(np.array([finite(distance, "distance")]))

    def parameter_near(self, point: Any) -> tuple[Curve, Floats]:
        return (curve := self.curve), np.array([curve.nearest(np.array(numbers(point, 3, "point")))])

    def extent(self, assets: Assets) -> Floats | None:
        if not self.stored("points"):
            return None
        points = (curve := self.curve).points(curve.flattened())
        return np.array([points.min(axis=0), points.max(axis=0)])

    def problems(self, assets: Assets) -> Iterator[str]:
        if (ground := self.ground()) and ground.has_tilted:
            yield "Spline: it cannot follow a Landscape that is tilted or scaled to nothing."


class Spline(Component):
    """A curve through points. Its methods work in world space, and measure distances in metres from the first point."""

    __slots__ = ()
    __greenroom__: ClassVar[SplineState]

    points: Annotated[Converted[list[SplinePoint], Iterable[SplinePoint | VectorLike]], PointsType()] = field(
        (), help="What it passes through, in the object's own space: positions or SplinePoints."
    )
    closed: bool = field(False, help="Whether it runs on from the last point to the first.")
    follow_ground: bool = field(False, help="Lay it on the Landscape wherever there is one above or below it.")

    @property
    def length(self) -> float:
        """The distance from end to end, or once round."""
        return state_of(self).curve.length if state_of(self).stored("points") else 0.0

    def point_at(self, distance: float) -> glm.dvec3:
        """The point at a distance. Past an end, an open spline stops and a closed one goes round again."""
        curve, parameter = state_of(self).parameter_at(distance)
        return glm.dvec3(*curve.points(parameter)[0].tolist())

    def direction_at(self, distance: float) -> glm.dvec3:
        """The unit direction of travel at a distance. It is zero if the spline has no length."""
        curve, parameter = state_of(self).parameter_at(distance)
        leaving = curve.directions(parameter)[0]
        return glm.dvec3(*(leaving if leaving.any() else curve.directions(parameter, arriving=True)[0]).tolist())

    def nearest_point(self, point: VectorLike) -> glm.dvec3:
        """The point of the spline that is nearest to a point."""
        curve, parameter = state_of(self).parameter_near(point)
        return glm.dvec3(*curve.points(parameter)[0].tolist())

    def nearest_distance(self, point: VectorLike) -> float:
        """How far along the spline `nearest_point` is."""
        curve, parameter = state_of(self).parameter_near(point)
        return float(curve.distances(parameter)[0])
