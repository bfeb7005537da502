"""Path queries, in metres."""

from __future__ import annotations

from math import inf
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from pyglm import glm

from greenroom.core.errors import InvalidTypeError
from greenroom.scene.columns import Floats
from greenroom.scene.internal import of_family
from greenroom.scene.objects import GameObject
from greenroom.scene.values import Vec3, flag, shown, triple

from . import search
from .nav_mesh import FURTHEST, NavMesh, settings_of, usual_settings
from .tiles import Meshes, Tiles

if TYPE_CHECKING:
    from greenroom.simulation.loop import Simulation

REACH = 2.0
"""Metres, beyond the radius, within which a point finds the mesh."""
_SAG = 0.05
"""How far a path's line may leave the ground, in metres."""


class Route(NamedTuple):
    corners: Floats
    """(N, 3), from the start to the end, on the ground. It has no rows if the start is off the mesh."""
    is_complete: bool
    work: int
    """The rectangles searched, which does not depend on what was built before."""


def position_of(place: Any, what: str) -> Vec3:
    return triple(place.world_position if isinstance(place, GameObject) else place, what)


def reach_of(tiles: Tiles) -> float:
    return (REACH + tiles.settings.radius) / tiles.cell


class Paths:
    """A `Simulation.helper`, which holds the scratch space of searches."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._state = np.zeros(search.STATE, np.int64)
        self._nodes, self._heap = np.zeros(search.MOST_NODES * search.NODE_SIZE), np.zeros(search.MOST_NODES * 2)
        self._points, self._spare = np.zeros((2, search.MOST_POINTS * search.POINT))

    def find_path(self, start: Any, end: Any, nav_mesh: Any, partial: Any) -> list[glm.dvec3] | None:
        ends, partial = (position_of(start, "start"), position_of(end, "end")), flag(partial, "partial")
        chosen = of_family(nav_mesh, NavMesh) if isinstance(nav_mesh, GameObject) else nav_mesh
        if nav_mesh is not None and not isinstance(chosen, NavMesh):
            raise InvalidTypeError(f"nav_mesh takes a NavMesh or an object that has one, not {shown(nav_mesh)}.")
        meshes = self._simulation.helper(Meshes)
        meshes.refresh()
        tiles = meshes.of(usual_settings(self._simulation.graph) if chosen is None else settings_of(chosen))
        route = self.route(tiles, *ends)
        if not (route.is_complete or (partial and len(route.corners))):
            return None
        if route.is_complete and len(route.corners) > 2:
            # A* keeps one way into each rectangle, so it can pass an obstacle on the longer side, but rarely both ways.
            back = self.route(tiles, tuple(route.corners[-1].tolist()), tuple(route.corners[0].tolist()))
            if back.is_complete and length_of(back.corners) < length_of(route.corners) - 1e-3:
                route = back._replace(corners=back.corners[::-1])
        return [glm.dvec3(*each) for each in draped(tiles, route.corners).tolist()]

    def route(self, tiles: Tiles, start: Vec3, end: Vec3, longest: float = inf) -> Route:
        """The way to a point, or to the nearest place that can be reached within about `longest` metres."""
        state, cell = self._state, tiles.cell
        if max(map(abs, (*start, *end))) > FURTHEST:
            return Route(np.zeros((0, 3)), False, 0)
        ends, state[search.COUNT] = np.array([*start, *end, 0, 0, 0, 0]) / cell, 0
        outcome = tiles.run(search.search, 2000, ends, reach_of(tiles), longest / cell, state, self._nodes, self._heap)
        if outcome == search.NO_FLOOR:
            return Route(np.zeros((0, 3)), False, 0)
        is_complete, best = outcome == search.COMPLETE, state.item(search.BEST)
        count = tiles.run(search.straighten, 500, ends, best, is_complete, self._nodes, self._points, self._spare)
        corners = self._points[: count * 3].reshape(-1, 3) * cell
        corners.flags.writeable = False
        return Route(corners, is_complete and count > 0, state.item(search.EXPANDED))


def length_of(corners: Floats) -> float:
    return float(np.sqrt((np.diff(corners, axis=0) ** 2).sum(axis=1)).sum())


def is_open(tiles: Tiles, corners: Floats) -> bool:
    """Whether a line of corners can still be walked."""
    return bool(tiles.run(search.drape, 50, corners.ravel() / tiles.cell, inf, np.zeros(corners.size)))


def draped(tiles: Tiles, corners: Floats) -> Floats:
    """The corners, with more points between them where the ground rises or falls."""
    points = [corners[:1]]
    for at in range(len(corners) - 1):
        ends = corners[at : at + 2] / tiles.cell
        samples = np.zeros((int(np.linalg.norm(ends[1] - ends[0])) + 3, 3))
        count = tiles.run(search.drape, len(samples), ends.ravel(), 1.0, samples.ravel())
        line = np.concatenate(
            [corners[at : at + 1], samples[: max(count - 1, 0)] * tiles.cell, corners[at + 1 : at + 2]]
        )
        points.append(line[_needed(line[:, 1])])
    return np.concatenate(points)


def _needed(heights: Floats) -> list[int]:
    """Douglas-Peucker simplification of evenly spaced heights. The first is left out."""
    kept, pending = [], [(0, len(heights) - 1)]
    while pending:
        first, last = pending.pop()
        errors = np.abs(heights[first : last + 1] - np.linspace(heights[first], heights[last], last - first + 1))
        if errors[worst := int(errors.argmax())] > _SAG:
            pending += [(first + worst, last), (first, first + worst)]
        else:
            kept.append(last)
    return kept
