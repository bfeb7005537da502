"""How Bodies act on RigidBodies: they push what they walk into, and weigh on what they stand on."""

from __future__ import annotations

from math import dist, hypot
from typing import TYPE_CHECKING

import numpy as np
from pyglm import glm

from greenroom.features.physics.body import Body
from greenroom.features.physics.casting import swept_box
from greenroom.features.physics.convex import GAP, NORMAL, TIME
from greenroom.features.physics.surfaces import meet_pieces
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import of_family
from greenroom.scene.values import ZERO, Vec3

from .joint import rigid_body_of
from .members import Member
from .world import GRAVITY

if TYPE_CHECKING:
    from .system import RigidBodies

_HEAVIEST = 5.0
"""A Body weighs at most this many times what it stands on, so that it does not squeeze a light thing into the floor."""
_LOOK_AHEAD = 0.01
"""Metres beyond its step's path within which a Body already pushes."""
_LEAST_MOVE = 0.01
"""Metres that a Body must go before its weight wakes what it stands on."""


class Pushing:
    def __init__(self, system: RigidBodies) -> None:
        self._system, self._space = system, system.space
        self._pushers: dict[Body, Vec3] = {}
        self._pushed: dict[tuple[Body, int], float] = {}
        """The impulse of this step, by each Body and the slot of what it pushed."""
        self._dt = 0.0
        self._places: dict[Body, tuple[float, ...]] = {}

    def push(self, dt: float) -> None:
        """Called before the solver's step, so that what is pushed is out of the way when the Body moves."""
        self._pushers, places, self._places = {}, self._places, {}
        self._pushed, self._dt = {}, dt
        for zone in self._system.zones.values():
            zone.world.floors = {}
            for proxy, walker in zone.scenery.walkers.items():
                floor = rigid_body_of(walker.floor)
                under = self._system.member_of(state_of(floor)) if floor else None
                if floor and under and under.zone is zone:
                    zone.world.floors[walker] = floor.object.id
                    if walker not in self._places:
                        self._weigh(walker, proxy, under, places.get(walker))
                if state_of(walker).stored("velocity") != ZERO:
                    self._push_ahead(walker, proxy, under, dt)

    def _weigh(self, walker: Body, proxy: int, floor: Member, before: tuple[float, ...] | None) -> None:
        box = self._space.boxes[proxy].tolist()
        feet = (box[0] + box[3]) / 2, box[1], (box[2] + box[5]) / 2
        has_moved = before is None or dist(feet, before) > _LEAST_MOVE
        self._places[walker] = before if before and not has_moved else feet
        if has_moved or not floor.read().is_sleeping:
            self._system.add_load(floor, (0.0, -_weight(walker, floor), 0.0), feet, wakes=has_moved)

    def _push_ahead(self, walker: Body, proxy: int, floor: Member | None, dt: float) -> None:
        space, velocity = self._space, np.array(state_of(walker).stored("velocity"))
        if walker.gravity:
            velocity[1] = max(velocity[1], 0)
        if state_of(space.colliders[proxy]).is_2d:
            velocity[2] = 0
        if not (speed := float(np.linalg.norm(velocity))):
            return
        shape, way = space.shapes[proxy : proxy + 1], velocity * (dt + _LOOK_AHEAD / speed)
        box = swept_box(shape, np.zeros(3), way)
        near, accepts = space.near(box), space.filter.accepts
        near = near[(self._system.movers_of(near) >= 0) & ~space.one_way[near]]
        near = near[accepts[space.wants[proxy], space.groups[near]] & accepts[space.wants[near], space.groups[proxy]]]
        for other in near.tolist():
            if (member := self._system.member_at(other)) is None or member is floor:
                continue
            batches = space.placed(other).within(box[0]) if space.pieced[other] else [space.shapes[other : other + 1]]
            path = np.concatenate([np.zeros(3), way])
            met = [row for each in batches for row in meet_pieces(shape, each, space.hulls.numbers, path).tolist()]
            met = [row for row in met if (row[TIME] <= 1 or row[GAP] <= 0) and velocity @ row[NORMAL:] < 0]
            if not met or (walker, member.plan.state.slot) in self._pushed:
                continue
            normal = glm.dvec3(*min(met, key=lambda row: row[TIME] if row[GAP] > 0 else 0)[NORMAL:])
            if walker.gravity and normal.y > np.cos(np.radians(walker.max_slope)):
                continue
            # A walker pushes level, and not down into the ground.
            direction = -glm.normalize(glm.dvec3(normal.x, min(normal.y, 0), normal.z) if walker.gravity else normal)
            x, y, z = _force(walker, glm.dvec3(*velocity), member, direction, dt)
            self._pushed[walker, member.plan.state.slot] = hypot(x, y, z) * dt
            self._system.add_load(member, (x, y, z), None, wakes=True)
            self._pushers[walker] = state_of(walker).stored("velocity")

    def impulse_between(self, proxy: int, slot: int) -> float | None:
        """How hard a collider's Body pushes or stands on a RigidBody, if it does. The solver has no such contact."""
        carrier = self._space.graph.objects.get(int(self._space.carriers[proxy]))
        if carrier is None or (walker := of_family(carrier, Body)) is None:
            return None
        floor = rigid_body_of(walker.floor)
        if floor and state_of(floor).slot == slot and (member := self._system.member_of(state_of(floor))):
            return abs(_weight(walker, member)) * self._dt
        return self._pushed.get((walker, slot))

    def keep_velocities(self) -> None:
        """Called once the Bodies have moved. A pusher keeps the speed that it lost, and so goes on pushing."""
        for walker, (x, y, z) in self._pushers.items():
            if (state := state_of(walker)).slot >= 0:
                state.edit("velocity", (x, state.stored("velocity")[1] if walker.gravity else y, z))
        self._pushers = {}


def _weight(walker: Body, floor: Member) -> float:
    return min(walker.mass, _HEAVIEST * float(floor.plan.settings["mass"])) * walker.gravity


def _force(walker: Body, velocity: glm.dvec3, member: Member, direction: glm.dvec3, dt: float) -> glm.dvec3:
    """What brings a body up to a Body's speed in one step, as far as the Body's strength goes."""
    settings = member.plan.settings
    wanted = (velocity - glm.dvec3(*member.read().linvel)) / dt + glm.dvec3(0, GRAVITY * settings["gravity_scale"], 0)
    wanted *= settings["mass"]
    ahead = glm.dot(wanted, direction)
    push, aside = min(max(ahead, 0.0), walker.mass * GRAVITY), wanted - direction * ahead
    # What it lifts no longer rests on it in the solver, so the friction that carries it along is added here.
    grip = settings["friction"] * push if direction.y > 0.5 else 0.0
    return glm.dvec3(direction * push + aside * (grip / max(glm.length(aside), grip, 1e-30)))
