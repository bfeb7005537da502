"""The system that moves Bodies."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import radians, tan
from typing import TYPE_CHECKING, Any

import numpy as np
from pyglm import glm

from ...components.body import Body, Footing
from ...scene import edits, geometry, world
from ...scene.columns import Floats
from ...scene.objects import GameObject
from ...scene.values import ZERO, Vec3
from ..system import Phase, System
from .collisions import Collisions
from .convex import FLAT, TINY
from .mover import Ground, Mover, Obstacles, Vector
from .shapes import SKIN, shrunk
from .space import carrier_of
from .tree import NO_INDICES, Indices

if TYPE_CHECKING:
    from ..loop import Simulation

_NUDGE = 200 * SKIN
"""Metres round a Body's way that are looked at as well, for small pushes and for feeling behind an edge."""


@dataclass(slots=True)
class _Stance:
    """How a Body was left standing."""

    floor: GameObject
    carrier: int
    """The id of the Body that the floor belongs to, or 0."""
    normal: Vector
    height: float
    """Of the point that bears it, above the object's origin."""
    point: Vector
    floor_matrix: glm.dmat4
    parent: GameObject | None
    parent_matrix: glm.dmat4
    at_rest_among: Any = None


class Bodies(System):
    phase = Phase.BODIES
    serves = Body

    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation)
        self._space = simulation.system(Collisions).space
        self._stances: dict[Body, _Stance] = {}
        self._places: dict[Body, Vec3] = {}
        """The position at which each was left. If it has another now, something put it there."""
        self._riders: dict[int, list[int]] = {}
        """By the id of a Body's object, those of the Bodies that stand on it."""
        self._passengers: dict[int, list[int]] = {}
        """The same for the Bodies below it in the hierarchy."""
        self._due: list[Body] = []

    def begin_step(self) -> None:
        self._due = list(self.graph.tables.of(Body))

    def update(self, dt: float) -> None:
        due, self._due = self._due, []
        if not dt:
            return
        self._space.refresh()
        live, matrices = self.graph.cells.live, self.graph.cells.world
        bodies = [body for body in due if body._slot >= 0 and live[body.object._row] and body.enabled]
        stances, self._stances, self._riders, self._passengers = self._stances, {}, {}, {}
        for body in bodies:
            above: GameObject | None = body.object
            while above is not None and (above := carrier_of(above._parent)) is not None:
                self._passengers.setdefault(above._id, []).append(body.object._id)
        for body, stance in stances.items():
            if stance.carrier and body._object is not None:
                self._riders.setdefault(stance.carrier, []).append(body._object._id)
        if self._riders:
            # One that bears another moves first.
            bodies.sort(key=lambda body: matrices[body.object._row * 12 + 7])
        places, self._places = self._places, {}
        for body in bodies:
            self._move(body, stances.get(body), places.get(body), dt)
            self._places[body] = edits.read(body.object, "position")

    def _move(self, body: Body, stance: _Stance | None, left_at: Vec3 | None, dt: float) -> None:
        space, obj, stored = self._space, body.object, body._stored
        gravity, velocity = stored("gravity"), Vector(*stored("velocity"))
        motion = velocity * dt - Vector(0, gravity * dt * dt / 2, 0)
        jumps, idle = velocity.y > 0, stored("velocity") == ZERO
        velocity.y -= gravity * dt
        carried = sorted(space.carried.get(obj._id, ()), key=space.ranks.item)
        own = [each for each in carried if space.solid[each] and space.boxes[each, 0] < np.inf]
        if not own:
            body._footing = Footing()
            self._put(body, motion, velocity, ())
            return
        if stance is not None and not stance.floor._alive:
            stance = None
        ride = self._ride(obj, stance) if stance is not None else Vector(0)
        shapes, step_height, max_slope = space.shapes.take(own, axis=0), stored("step_height"), stored("max_slope")
        if flat := all(shapes[:, FLAT].tolist()):
            self._put(body, Vector(0, 0, motion.z), None, ())
            motion.z = ride.z = 0
        across = glm.length(motion + ride) + glm.length(ride)
        box = _around(space.boxes.take(own, axis=0), across, step_height + across * tan(radians(max_slope)))
        near = self._near(obj, box)
        scenery = near, [*map(space.stamps.item, near)], body._values.copy()
        if stance is not None and stance.at_rest_among == scenery:
            self._stances[body] = stance
            return
        mover = Mover(self._obstacles(own, shapes, near, box), step_height, max_slope)
        if glm.length2(ride):
            mover.offset = self._carry(mover.obstacles, ride, stance, step_height, max_slope)
        start = mover.offset
        if not mover.get_clear(_NUDGE):
            # It is pushed towards things that were too far away to matter.
            size = max(float((space.boxes[own, 3:] - space.boxes[own, :3]).max()), 2 * _NUDGE)
            box += (-size,) * 3 + (size,) * 3
            mover = Mover(self._obstacles(own, shapes, self._near(obj, box), box), step_height, max_slope)
            mover.offset = start
            mover.dig_out(size, was_placed=left_at != edits.read(obj, "position"))
        mover.velocity = Vector(velocity.x, velocity.y, 0) if flat else velocity
        origin = Vector(self.graph.transforms.world_matrix(obj)[3])
        if not gravity:
            mover.fly(motion)
        elif stance is None or jumps:
            mover.walk(motion, None)
        else:
            mover.walk(motion, Ground(stance.normal, -1, origin.y + mover.offset.y + stance.height))
        if flat:
            mover.velocity = Vector(mover.velocity.x, mover.velocity.y, velocity.z)
        self._put(body, mover.offset, mover.velocity, own)
        self._note_footing(body, mover, origin + mover.offset)
        if body in self._stances and idle and not glm.length2(mover.offset):
            self._stances[body].at_rest_among = scenery

    def _ride(self, obj: GameObject, stance: _Stance) -> Vector:
        """How far the floor has taken the point that the Body stood at, beyond what its own parent did."""
        moved = _displacement(stance.point, stance.floor_matrix, self.graph.transforms.world_matrix(stance.floor))
        if obj._parent is stance.parent:
            moved = moved - _displacement(stance.point, stance.parent_matrix, world.parent_matrix(obj))
        return moved if glm.length(moved) > TINY else Vector(0)

    def _carry(self, around: Obstacles, ride: Vector, stance: Any, step_height: float, max_slope: float) -> Vector:
        """The floor is already where it went, and other riders are going there: neither is in the way."""
        space = self._space
        floors = [space.colliders[proxy].object is stance.floor for proxy in around.proxies.tolist()]
        kept = ~np.array(floors, np.bool_) & (space.carriers[around.proxies] == 0)
        mover = Mover(around.only(kept), step_height, max_slope)
        mover.fly(ride)
        return mover.offset

    def _near(self, obj: GameObject, box: Floats) -> list[int]:
        space, aboard = self._space, (*self._riders.get(obj._id, ()), *self._passengers.get(obj._id, ()))
        near = space.near(box[None]).tolist()
        return [proxy for proxy in near if space.solid.item(proxy) and space.carriers.item(proxy) not in aboard]

    def _obstacles(self, own: list[int], shapes: Floats, near: list[int], box: Floats) -> Obstacles:
        space = self._space
        pairs = [(row, other) for row, proxy in enumerate(own) for other in near if space.stops(proxy, other)]
        own_rows, proxies = (np.array([pair[side] for pair in pairs], np.int64) for side in (0, 1))
        if not any(map(space.pieced.item, near)):
            return Obstacles(shrunk(shapes), own_rows, space.shapes, proxies, proxies)
        batches: dict[int, Indices] = {}
        parts, count = [space.shapes[:0]], 0
        for proxy in dict.fromkeys(proxies.tolist()):
            first = count
            for part in space.placed(proxy).within(box) if space.pieced[proxy] else (space.shapes[proxy : proxy + 1],):
                parts.append(part)
                count += len(part)
            batches[proxy] = np.arange(first, count)
        rows = [batches[proxy] for proxy in proxies.tolist()]
        counts = [len(each) for each in rows]
        joined = np.concatenate([NO_INDICES, *rows])
        return Obstacles(shrunk(shapes), own_rows.repeat(counts), np.concatenate(parts), joined, proxies.repeat(counts))

    def _put(self, body: Body, offset: Vector, velocity: Vector | None, solid: Sequence[int]) -> None:
        """This is the scene's state, which a save keeps. In an instance that takes an override."""
        obj = body.object
        if velocity is not None and (stored := tuple(velocity + 0.0)) != body._stored("velocity"):
            body._edit("velocity", stored)
        if not glm.length2(offset) or geometry.is_flat(above := glm.dmat3(world.parent_matrix(obj))):
            return
        edits.edit(obj, "position", tuple(Vector(*edits.read(obj, "position")) + glm.inverse(above) * offset))
        if obj._id in self._passengers or any(map(self._space.pieced.item, solid)):
            # Shifting is quicker, but would leave triangles and the shapes of other Bodies behind.
            self._space.refresh()
            return
        for proxy in solid:
            self._space.shift(proxy, offset)

    def _note_footing(self, body: Body, mover: Mover, origin: Vector) -> None:
        footing = body._footing = Footing(on_wall=mover.on_wall, on_ceiling=mover.on_ceiling)
        if (ground := mover.ground) is None:
            return
        obj, proxy = body.object, mover.obstacles.proxies[ground.pair]
        floor = footing.floor = self._space.colliders[proxy].object
        footing.normal = ground.normal.x, ground.normal.y, ground.normal.z
        self._stances[body] = _Stance(
            floor,
            int(self._space.carriers[proxy]),
            ground.normal,
            ground.level - origin.y,
            origin,
            self.graph.transforms.world_matrix(floor),
            obj._parent,
            world.parent_matrix(obj),
        )


def _displacement(point: Vector, before: glm.dmat4, now: glm.dmat4) -> Vector:
    if before == now:
        return Vector(0)
    shift, linear = Vector(now[3]) - Vector(before[3]), glm.dmat3(before)
    if linear == glm.dmat3(now) or geometry.is_flat(linear):
        return shift
    return shift + (glm.dmat3(now) - linear) * (glm.inverse(linear) * (point - Vector(before[3])))


def _around(boxes: Floats, reach: float, climb: float) -> Floats:
    x0, y0, z0, x1, y1, z1 = zip(*boxes.tolist(), strict=True)
    reach += _NUDGE
    climb += reach
    return np.array(
        [min(x0) - reach, min(y0) - climb, min(z0) - reach, max(x1) + reach, max(y1) + climb, max(z1) + reach]
    )
