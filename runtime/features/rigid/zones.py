"""Zones: bodies that are far apart are solved in separate worlds, so that each is near its world's origin."""

from collections.abc import Iterable
from itertools import product
from typing import Any

import numpy as np

from greenroom.features.physics.space import Space
from greenroom.scene.columns import Floats
from greenroom.scene.values import Vec3
from greenroom.spatial.bvh import Indices

from .frames import from_pose
from .rigid_body import MAX_SPEED
from .scenery import Scenery
from .world import Handle, World, rp

RANGE = 256.0
"""Metres from its origin within which a zone is exact enough."""
GAP = 128.0
"""Bodies in different zones were at least this far apart when they were last grouped."""
REGROUP_SECONDS = GAP / (2.5 * MAX_SPEED)
_NEIGHBOURS = [each for each in product((-1, 0, 1), repeat=3) if each > (0, 0, 0)]


class Zone:
    def __init__(self, space: Space, origin: Vec3) -> None:
        self.world = World(origin)
        self.scenery = Scenery(space, self.world)
        self.slots = np.full(16, -1)
        """The RigidBody's slot for each index of a body's handle, or -1."""
        self.awake: Indices = np.zeros(0, np.int64)
        self.count = 0
        self._driven: list[Handle] = []

    def enter(self, handle: Handle, slot: int) -> None:
        if handle[0] >= len(self.slots):
            self.slots = np.pad(self.slots, (0, handle[0] + 1), constant_values=-1)
        self.slots[handle[0]] = slot
        self.count += 1

    def leave(self, handle: Handle) -> None:
        self.slots[handle[0]] = -1
        self.count -= 1

    def drive(self) -> list[tuple[Any, Any, Any]]:
        """Each body that is moved from outside in this step, with its first and last pose.

        One that is still is made fixed again, since only fixed shapes stop every fast body.
        """
        moving, self.scenery.moving, world = self.scenery.moving, {}, self.world
        for handle in self._driven:
            if handle not in moving and rp.RigidBodyHandle(*handle) in world.solver.read().rigid_bodies:
                world.edit_body(handle).body_type = rp.RigidBodyType.FIXED
        self._driven, paths = list(moving), []
        for handle, pose in moving.items():
            if (body := world.edit_body(handle)).is_fixed:
                body.body_type = rp.RigidBodyType.KINEMATIC_POSITION_BASED
            paths.append((body, body.position, world.place(from_pose(pose))))
        return paths


def assign(positions: Floats, present: Indices, origins: dict[int, Vec3], ties: Iterable[tuple[int, int]]) -> Indices:
    """The zone for each body, given the present ones or -1. New zones are added to `origins`.

    `ties` are pairs of bodies that a joint keeps in one zone.
    """
    numbers, points = np.array(list(origins), np.int64), np.reshape(list(origins.values()), (-1, 3))
    apart = np.abs(points[:, None] - points).max(axis=2, initial=0) + np.diag(np.full(len(points), np.inf))
    ties = list(ties)
    if 0 < len(points) <= 16 and apart.min() > 2 * RANGE + GAP:
        away = np.abs(positions[:, None] - points).max(axis=2)
        nearest = numbers[away.argmin(axis=1)]
        if away.min(axis=1).max() <= RANGE and all(nearest[one] == nearest[other] for one, other in ties):
            return np.asarray(nearest)
    clusters = _clusters(positions, ties)
    order, result = np.argsort(clusters, kind="stable"), np.empty_like(present)
    for members in np.split(order, np.flatnonzero(np.diff(clusters[order])) + 1):
        middle = (positions[members].min(axis=0) + positions[members].max(axis=0)) / 2
        fitting = numbers[np.abs(points - middle).max(axis=1, initial=0) <= RANGE].tolist()
        if not fitting:
            fitting = [number := max(origins, default=-1) + 1]
            origins[number] = tuple(middle.round().tolist())
            numbers, points = np.append(numbers, number), np.vstack([points, origins[number]])
        held = np.bincount(present[members] + 1, minlength=max(fitting) + 2)
        result[members] = fitting[held[np.add(fitting, 1)].argmax()]
    return result


def _clusters(positions: Floats, ties: list[tuple[int, int]]) -> Indices:
    """Label the connected components of the occupied cells, by union-find."""
    found: dict[tuple[float, ...], int] = {}
    cell_of = [found.setdefault(cell, len(found)) for cell in map(tuple, (positions // GAP).tolist())]
    parents = list(range(len(found)))

    def root(item: int) -> int:
        while parents[item] != item:
            parents[item] = parents[parents[item]]
            item = parents[item]
        return item

    links = [(cell_of[one], cell_of[other]) for one, other in ties]
    for (x, y, z), cell in found.items():
        links += [(cell, other) for a, b, c in _NEIGHBOURS if (other := found.get((x + a, y + b, z + c))) is not None]
    for one, other in links:
        parents[root(one)] = root(other)
    return np.array([root(cell) for cell in range(len(found))])[cell_of]
