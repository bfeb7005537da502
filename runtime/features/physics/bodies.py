"""The system that moves Bodies: it gathers the kernel's inputs and writes back its results."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from math import cos, radians, tan
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from pyglm import glm

from greenroom.scene import geometry
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import class_info, state_of
from greenroom.scene.internal import row_of
from greenroom.scene.objects import GameObject
from greenroom.scene.overrides import mark_rows
from greenroom.scene.values import ZERO, Vec3
from greenroom.simulation.system import System
from greenroom.spatial.bvh import NO_INDICES, Indices

from . import body_kernels as kernels
from .body import IN_THE_AIR, Body, BodyState
from .carriers import carrier_of
from .character_controller import NUMBERS, PAIR
from .collisions import Collisions
from .convex import TINY, WIDTH
from .supply import Supply

if TYPE_CHECKING:
    from greenroom.simulation.loop import Simulation

_DEFAULTS = {name: field.default for name, field in class_info(Body).fields.items()}
_NOT_RESTING = (-1, -1)


class _Stance(Struct, frozen=True):
    """A Body's ground state after its last move."""

    floor: GameObject
    carrier: int
    """The id of the Body that the floor belongs to, or 0."""
    height: float
    """The height of the ground contact point above the object's origin."""
    point: list[float]
    floor_matrix: bytes
    parent: GameObject | None
    parent_matrix: bytes
    resting: tuple[int, int]
    """For a resting Body, the count and the latest change stamp of the colliders near it."""
    values: dict[str, Any]


class Bodies(System):
    __transient__ = ("_room", "_controller", "_found")
    _room = 0

    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation)
        self._space = simulation.system(Collisions).space
        self._stances: dict[BodyState, _Stance] = {}
        self._places: dict[BodyState, list[float]] = {}
        """Each Body's position after its last move. A different position now means that it was teleported."""
        self._due: list[Body] = []
        self.after_moving: Callable[[], None] | None = None
        self._make_room()

    def after_restore(self) -> None:
        if not self._room:
            self._make_room()

    def _make_room(self) -> None:
        self._room = max(self._room * 4, 256)
        self._controller = np.zeros(NUMBERS), np.zeros(self._room * WIDTH), np.zeros(self._room * PAIR, np.int64)
        self._found = np.zeros(self._room, np.int64)

    def begin_step(self) -> None:
        self._due = list(self.graph.tables.of(Body))

    def update(self, dt: float) -> None:
        due, self._due = self._due, []
        if not dt:
            return
        space, cells = self._space, self.graph.cells
        space.refresh()
        bodies = [
            (state, obj)
            for state in map(state_of, due)
            if state.slot >= 0
            and (obj := state.object) is not None
            and cells.active_in_hierarchy[row_of(obj)]
            and state.values.get("enabled", True)
        ]
        stances, places, self._stances, self._places = self._stances, self._places, {}, {}
        aboard = self._aboard(bodies, stances)
        first = 0
        for index, (_, obj) in enumerate(bodies, 1):
            # The kernel shifts only convex shapes, so end the batch at a Body with triangles or other Bodies aboard.
            if index == len(bodies) or obj.id in aboard or obj.id in space.carrying_pieces:
                space.refresh()
                self._move(bodies[first:index], stances, places, aboard.get(obj.id, []), dt)
                first = index
        if self.after_moving:
            self.after_moving()

    def _aboard(
        self, bodies: list[tuple[BodyState, GameObject]], stances: dict[BodyState, _Stance]
    ) -> dict[int, list[int]]:
        """Map each Body's object id to the ids of the Bodies that stand on it or descend from it. May sort `bodies`."""
        found: dict[int, list[int]] = {}
        for state, stance in stances.items():
            if stance.carrier and state.object is not None:
                found.setdefault(stance.carrier, []).append(state.object.id)
        if found:
            # Sort by height, so that a supporting Body moves before its riders.
            world = self.graph.cells.world
            bodies.sort(key=lambda body: world[row_of(body[1]) * 12 + 7])
        carriers: dict[GameObject | None, GameObject | None] = {}
        for _, obj in bodies:
            above: GameObject | None = obj
            while above is not None:
                if (parent := above.parent) not in carriers:
                    carriers[parent] = carrier_of(parent)
                if (above := carriers[parent]) is not None:
                    found.setdefault(above.id, []).append(obj.id)
        return found

    def _move(
        self,
        bodies: list[tuple[BodyState, GameObject]],
        stances: dict[BodyState, _Stance],
        places: dict[BodyState, list[float]],
        aboard_last: list[int],
        dt: float,
    ) -> None:
        space, transforms = self._space, self.graph.transforms
        rows = np.array([row_of(obj) for _, obj in bodies], np.int32)
        given, facts, own = self._gather(bodies, stances, places, transforms.columns.position[rows].tolist())
        reaches, results = np.empty((len(bodies), 6)), np.zeros((len(bodies), kernels.RESULTS))
        arrays = given.ravel(), facts.ravel(), own
        kernels.find_reaches(len(bodies) * 4, dt, *arrays, space.shapes.ravel(), space.boxes.ravel(), reaches.ravel())
        near = self._find_near(facts, own, reaches, aboard_last)
        columns, stamp = transforms.columns, space.next_stamp()
        placement = columns.world.ravel(), columns.parent, columns.position.ravel()
        body, digging, supply = 0, 0.0, Supply(space, facts, reaches)
        while body < len(bodies):
            start = body
            body, need = kernels.move_bodies(
                (len(bodies) - start) * 100,
                *(start, len(bodies), dt, stamp, digging),
                *(*arrays, near, reaches.ravel(), results.ravel(), (*self._controller, space.hulls.numbers)),
                *(supply.arrays, placement, space.for_bodies(self._found)),
            )
            if body > start:
                digging = 0.0
            if need == kernels.NEEDS_ROOM:
                self._make_room()
            elif need == kernels.NEEDS_PIECES:
                supply.provide(body, near)
            elif need == kernels.NEEDS_DIGGING:
                # Deep penetration can push the Body beyond its reach, so search again with a wider box.
                boxes = space.boxes[own[slice(*facts[body, kernels.FIRST_OWN : kernels.FIRST_NEAR])]]
                digging = max(float((boxes[:, 3:] - boxes[:, :3]).max()), 2 * kernels.NUDGE)
                supply.forget(body)
                reaches[body] += (-digging,) * 3 + (digging,) * 3
                wider = space.near(reaches[body : body + 1])
                wider = wider[self._can_stop(wider, aboard_last if body == len(bodies) - 1 else [])]
                facts[body, kernels.FIRST_NEAR :], near = (len(near), len(near) + len(wider)), np.append(near, wider)
        moved = rows[results[:, kernels.OUTCOME] == kernels.MOVED]
        transforms.touch_many(moved)
        mark_rows(self.graph, moved, "position")
        self._places.update(zip([state for state, _ in bodies], columns.position[rows].tolist(), strict=True))
        self._write_back(bodies, stances, results.tolist())

    def _gather(
        self,
        bodies: list[tuple[BodyState, GameObject]],
        stances: dict[BodyState, _Stance],
        places: dict[BodyState, list[float]],
        positions: list[list[float]],
    ) -> tuple[Floats, Indices, Indices]:
        space = self._space
        solid, boxes = space.solid.data, space.boxes.ravel().data
        given: list[float] = []
        facts: list[int] = []
        own: list[int] = []
        for (state, obj), position in zip(bodies, positions, strict=True):
            values, stance, first = _DEFAULTS | state.values, stances.get(state), len(own)
            carried = space.carried.get(obj.id, ())
            for proxy in carried if len(carried) < 2 else sorted(carried, key=space.ranks.item):
                if solid[proxy] and boxes[proxy * 6] < np.inf:
                    own.append(proxy)
            given += (
                *values["velocity"],
                values["gravity"],
                values["step_height"],
                *_slope_limits(values["max_slope"]),
            )
            if stance is None or not stance.floor.alive or len(own) == first:
                given += (*ZERO, 0.0, 0.0, places.get(state) != position, state.drops)
                facts += (row_of(obj), 0, *_NOT_RESTING, first, len(own), 0, 0)
            else:
                given += (*self._ride(obj, stance), 1.0, stance.height, places.get(state) != position, state.drops)
                resting = (
                    stance.resting if stance.resting is _NOT_RESTING or stance.values == state.values else _NOT_RESTING
                )
                resting = _NOT_RESTING if state.drops else resting
                facts += (row_of(obj), stance.floor.id, *resting, first, len(own), 0, 0)
        shape = len(bodies), -1
        return (
            np.array(given, np.float64).reshape(shape),
            np.array(facts, np.int64).reshape(shape),
            np.array(own, np.int64),
        )

    def _find_near(self, facts: Indices, own: Indices, reaches: Floats, aboard_last: list[int]) -> Indices:
        """List each Body's candidate obstacles by rank: solid colliders whose box or reach overlaps its own reach."""
        if not len(own):
            return NO_INDICES
        space, count = self._space, len(facts)
        owners = np.repeat(np.arange(count), facts[:, kernels.OWN_END] - facts[:, kernels.FIRST_OWN])
        if count == 1:
            near = space.near(reaches)
            near = near[self._can_stop(near, aboard_last)]
            facts[0, kernels.NEAR_END] = len(near)
            return near
        ones, others = space.broad_phase.pairs(space.boxes, own, reaches[owners])
        body_of = np.full(len(space.boxes), -1)
        body_of[own] = owners
        askers, near = body_of[np.concatenate([ones, others])], np.concatenate([others, ones])
        kept = (askers >= 0) & np.where(askers == count - 1, self._can_stop(near, aboard_last), space.solid[near])
        askers, near = askers[kept], near[kept]
        order = np.lexsort((space.ranks[near], askers))
        askers, near = askers[order], near[order]
        once = np.append(True, (askers[1:] != askers[:-1]) | (near[1:] != near[:-1]))[: len(near)]
        edges = np.searchsorted(askers[once], np.arange(count + 1))
        facts[:, kernels.FIRST_NEAR], facts[:, kernels.NEAR_END] = edges[:-1], edges[1:]
        return np.asarray(near[once])

    def _can_stop(self, proxies: Indices, aboard: list[int]) -> NDArray[np.bool_]:
        solid = self._space.solid[proxies]
        return solid & ~np.isin(self._space.carriers[proxies], aboard) if aboard else solid

    def _write_back(
        self, bodies: list[tuple[BodyState, GameObject]], stances: dict[BodyState, _Stance], results: list[list[float]]
    ) -> None:
        """Store velocities and ground state. Velocity is saved with the scene, as an override in a prefab instance."""
        colliders, carriers = self._space.colliders, self._space.carriers.data
        for (state, obj), result in zip(bodies, results, strict=True):
            vx, vy, vz, nx, ny, nz, *point, height, proxy, on_wall, on_ceiling, outcome, count, stamp, drops = result
            if outcome == kernels.RESTED:
                self._stances[state] = stances[state]
                continue
            before = state.values.get("velocity", ZERO)
            if (vx, vy, vz) != before:
                state.edit("velocity", (vx, vy, vz))
            state.on_wall, state.on_ceiling, state.drops = on_wall != 0, on_ceiling != 0, drops != 0
            if proxy < 0:
                state.floor, state.floor_normal = None, IN_THE_AIR
                continue
            floor, parent = state_of(colliders[int(proxy)]).object, obj.parent
            state.floor, state.floor_normal = floor, (nx, ny, nz)
            resting = (int(count), int(stamp)) if outcome == kernels.STAYED and before == ZERO else _NOT_RESTING
            if carrier := carriers[int(proxy)]:
                # The floor belongs to a Body, which may have just moved.
                self.graph.transforms.refresh(floor)
            matrices = self._matrix(floor), parent, self._matrix(parent)
            self._stances[state] = _Stance(floor, carrier, height, point, *matrices, resting, state.values)

    def _matrix(self, obj: GameObject | None) -> bytes:
        """An object's world matrix as bytes, which are the fastest to store and compare."""
        at = 0 if obj is None else row_of(obj) * 12
        matrix: bytes = self.graph.cells.world[at : at + 12].tobytes()
        return matrix

    def _ride(self, obj: GameObject, stance: _Stance) -> Vec3:
        """How far a moving floor carried the point where the Body stood, minus the motion of the Body's own parent."""
        floor = self._matrix(stance.floor)
        parent = self._matrix(stance.parent) if obj.parent is stance.parent else stance.parent_matrix
        if floor == stance.floor_matrix and parent == stance.parent_matrix:
            return ZERO
        point = glm.dvec3(*stance.point)
        moved = _displacement(point, stance.floor_matrix, floor) - _displacement(point, stance.parent_matrix, parent)
        return (moved.x, moved.y, moved.z) if glm.length(moved) > TINY else ZERO


@lru_cache(maxsize=256)
def _slope_limits(max_slope: float) -> tuple[float, float]:
    """The minimum Y of a floor's normal, and a floor's maximum rise per metre."""
    return cos(radians(max_slope)) - 1e-6, tan(radians(max_slope))


def _displacement(point: glm.dvec3, old: bytes, new: bytes) -> glm.dvec3:
    (linear, origin), (turned, moved) = _parts(old), _parts(new)
    if linear == turned or geometry.is_flat(linear):
        return moved - origin
    return glm.dvec3(moved - origin + (turned - linear) * (glm.inverse(linear) * (point - origin)))


def _parts(matrix: bytes) -> tuple[glm.dmat3, glm.dvec3]:
    columns = np.frombuffer(matrix).reshape(3, 4).T.ravel().tolist()
    return glm.dmat3(*columns[:9]), glm.dvec3(*columns[9:])
