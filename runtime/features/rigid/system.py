"""The system that moves RigidBodies: it tells Rapier what changed in the scene, steps it, and writes back."""

from __future__ import annotations

from functools import partial
from math import ceil, degrees
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from pyglm import glm

from greenroom.core.collector import collector_paused
from greenroom.core.errors import InvalidValueError
from greenroom.features.physics.bodies import Bodies
from greenroom.features.physics.collisions import Collisions
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import ComponentState, state_of
from greenroom.scene.internal import of_family
from greenroom.scene.values import Vec3
from greenroom.simulation.system import System
from greenroom.spatial.bvh import NO_INDICES, Indices

from . import members, zones
from .changes import ColliderChanges
from .frames import Frame, frame_of, from_pose, matrix_of
from .grip import Grip, pull
from .joint import Joint
from .joints import Joints
from .members import Member, Plan
from .outlines import fault_among, outline_of
from .poses import read_awake, write_poses
from .pushing import Pushing
from .rigid_body import MAX_SPEED, RigidBody, RigidBodyState
from .scenery import CELL
from .touches import ContactPoints, Touches, contact_points
from .world import SUBSTEPS
from .zones import Zone

if TYPE_CHECKING:
    from greenroom.simulation.loop import Simulation

_LONGEST_STEP = 1 / 59
"""Seconds. A longer step is split, into at most `_MOST_PARTS`."""
_MOST_PARTS = 64
_FURTHEST = 1e12
_QUICK = 2.0
"""Metres a second. A slower body cannot sink visibly into anything in one step."""
_COLUMNS: dict[str, tuple[tuple[int, ...], type, Any]] = {
    "poses": ((7,), np.float64, 0),
    "_stretches": ((9,), np.float64, 0),
    "_matrices": ((3, 4), np.float64, np.nan),
    "_parent_matrices": ((3, 4), np.float64, np.nan),
    "_active": ((), np.uint8, 0),
    "_is_2d": ((), np.bool_, False),
    "_is_quick": ((), np.bool_, False),
    "_reaches": ((), np.float64, 0),
    "_zone_of": ((), np.int64, -1),
    "_ranges": ((7,), np.int64, -1),
}


class RigidBodies(System):
    poses: Floats
    """Each slot's position and quaternion in the scene."""
    _stretches: Floats
    """The scale and shear that a pose leaves out of the world matrix."""
    _matrices: Floats
    """The world matrix as this system last saw it. Any other means that something else has moved the object."""
    _parent_matrices: Floats
    _active: NDArray[np.uint8]
    _is_2d: NDArray[np.bool_]
    _is_quick: NDArray[np.bool_]
    _reaches: Floats
    _zone_of: Indices
    _ranges: Indices
    """The cells of scenery that are loaded for each body."""

    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation)
        collisions = simulation.system(Collisions)
        self.space = collisions.space
        self.zones: dict[int, Zone] = {}
        self.version = 0
        """Increases whenever a velocity may have changed."""
        self._members: dict[int, Member] = {}
        self._proxies: dict[int, tuple[int, ...]] = {}
        self._watcher, self._changes = self.graph.watch(RigidBody), ColliderChanges(self.space)
        self._joints, self._pushing = Joints(self), Pushing(self)
        self._touches = Touches(self, self._pushing)
        self._forces: list[tuple[RigidBodyState, Vec3, Vec3, Vec3 | None]] = []
        self._loaded: list[Member] = []
        self._grip: Grip | None = None
        self._faults: dict[ComponentState[Any], str] = {}
        self._unreported: list[str] = []
        self._parted: frozenset[tuple[int, int]] = frozenset()
        self._uncovered: set[int] = set()
        self._pending: set[int] = set()
        self._edited: set[int] = set()
        self._bodies_changed = False
        self._ungrouped = 0.0
        for name, (shape, kind, _) in _COLUMNS.items():
            setattr(self, name, np.zeros((0, *shape), kind))
        collisions.dynamics = self._touches
        simulation.system(Bodies).after_moving = self._pushing.keep_velocities
        # Saving then asks each component for the velocities that only the solver has.
        self.graph.has_bindings = True

    def member_of(self, state: RigidBodyState) -> Member | None:
        member = self._members.get(state.solver_slot)
        return member if member is not None and member.plan.state is state else None

    def member_at(self, proxy: int) -> Member | None:
        return self._members.get(int(self._changes.movers[proxy]))

    def movers_of(self, proxies: Indices) -> Indices:
        """The slot of the RigidBody that moves each collider, or -1."""
        movers = self._changes.movers
        return np.where(proxies < len(movers), movers.take(proxies, mode="clip") if len(movers) else -1, -1)

    def motion_of(self, state: RigidBodyState) -> tuple[Vec3, Vec3] | None:
        if (member := self.member_of(state)) is None:
            return None
        body, free = member.read(), member.plan.free
        x, y, z = body.angvel.to_tuple()
        spin = degrees(x) + 0.0, degrees(y) + 0.0, degrees(z) + 0.0
        return free("lock_position", body.linvel.to_tuple()), free("lock_rotation", spin)

    def is_asleep(self, state: RigidBodyState) -> bool:
        return not state.assigned and (member := self.member_of(state)) is not None and bool(member.read().is_sleeping)

    def set_asleep(self, state: RigidBodyState, is_asleep: bool) -> None:
        if (member := self._current(state)) is not None and is_asleep:
            member.edit().sleep()
        elif member is not None:
            member.edit().wake_up(True)

    def add_force(self, state: RigidBodyState, force: Vec3, torque: Vec3, point: Vec3 | None) -> None:
        self._forces.append((state, force, torque, point))

    def add_load(self, member: Member, force: Vec3, point: Vec3 | None, *, wakes: bool) -> None:
        """Apply a force throughout the step that is under way."""
        self._loaded.append(member)
        body = member.edit()
        body.add_force(member.plan.free("lock_position", force), wakes)
        if point is not None:
            body.add_torque(self._moment(member, force, point), wakes)

    def apply_impulse(self, state: RigidBodyState, impulse: Vec3, point: Vec3 | None) -> None:
        if (member := self._current(state)) is not None:
            body = member.edit()
            body.apply_impulse(member.plan.free("lock_position", impulse), True)
            if point is not None:
                body.apply_torque_impulse(self._moment(member, impulse, point), True)

    def _moment(self, member: Member, push: Vec3, point: Vec3) -> Vec3:
        body = member.read()
        centre = glm.dvec3(*body.position.transform_point(tuple(body.local_center_of_mass)))
        x, y, z = glm.cross(glm.dvec3(*member.zone.world.local(point)) - centre, glm.dvec3(*push))
        return member.plan.free("lock_rotation", (x, y, z))

    def _current(self, state: RigidBodyState) -> Member | None:
        """A body that is about to be changed from outside, as the scene now has it."""
        self._follow_bodies()
        self.version += 1
        return self.member_of(state)

    def hold(self, body: RigidBody, point: Vec3) -> None:
        """Take hold of a body by a point of the scene. `drag` then pulls that point, until `release`."""
        if self._current(state := state_of(body)) is not None:
            base = from_pose(self.poses[state.slot].tolist())
            x, y, z = Frame(glm.dmat3(), glm.dvec3(*point)).relative_to(base).position
            self._grip = Grip(state, (x, y, 0.0 if self._is_2d[state.slot] else z), point)

    def drag(self, target: Vec3) -> None:
        self._grip = self._grip and self._grip._replace(target=target)

    def release(self) -> None:
        self._grip = None

    def held_point(self) -> glm.dvec3 | None:
        if self._grip is None or self.member_of(self._grip.state) is None:
            return None
        frame = from_pose(self.poses[self._grip.state.slot].tolist())
        return glm.dvec3(frame.rotation * glm.dvec3(*self._grip.point) + frame.position)

    def contact_points(self) -> ContactPoints:
        """Where colliders pushed each other in the last step. Asking changes nothing."""
        return contact_points(zone.world for zone in self.zones.values())

    def awake(self) -> Indices:
        """The slots of the bodies that were awake after the last step."""
        return np.concatenate([NO_INDICES, *(zone.awake for zone in self.zones.values())])

    def is_sound(self, state: ComponentState[Any], fault: str) -> bool:
        """A faulty component is left out. Its fault is raised once, when the step is over."""
        if fault and self._faults.get(state) != fault:
            self._faults[state] = fault
            self._unreported.append(f"The {state.info.name} on {state.component.object.name!r} cannot run: {fault}")
        elif not fault:
            self._faults.pop(state, None)
        return not fault

    def part(self, pairs: set[tuple[int, int]]) -> None:
        """Say which RigidBodies pass through which other objects' colliders, by their ids."""
        if changed := {identity for _, identity in pairs ^ self._parted}:
            self._parted = frozenset(pairs)
            self._pending.update(np.flatnonzero(np.isin(self.space.owners, list(changed))).tolist())

    def update(self, dt: float) -> None:
        forces, self._forces, self._touches.earlier = self._forces, [], {}
        if dt > 0:
            self._follow_bodies(is_due=self._ungrouped >= zones.REGROUP_SECONDS)
            self._joints.follow(dt, bodies_changed=self._bodies_changed)
            self._bodies_changed = False
            self._follow_scenery(dt)
            self._pushing.push(dt)
            for joint in self._solve(dt, forces):
                self.simulation.send(joint.object, "on_joint_break", joint)
        if self._unreported:
            self.simulation.after_step.append(partial(_refuse, " ".join(self._unreported[:3])))
            self._unreported = []

    def _follow_bodies(self, *, is_due: bool = False) -> None:
        """Bring the solver's bodies up to date with their components, their colliders and their objects."""
        self.space.refresh()
        table, columns = self._watcher.table, self.graph.transforms.columns
        if (more := len(table.items) - len(self.poses)) > 0:
            for name, (shape, kind, blank) in _COLUMNS.items():
                added: Any = np.full((more + len(table.items) // 4, *shape), blank, kind)
                setattr(self, name, np.concatenate([getattr(self, name), added]))
        edited, moved, (proxies, rewritten, carriers) = (
            self._watcher.changed(),
            self._watcher.moved(),
            self._changes.take(),
        )
        is_due |= self._joints.were_edited() and len(self.zones) > 1
        if not (edited or len(moved) or len(proxies) or is_due):
            return
        self._pending.update(proxies.tolist())
        self._edited |= rewritten
        rows = table.rows[moved]
        self._parent_matrices[moved] = columns.world[columns.parent[rows]]
        differ = (columns.world[rows] != self._matrices[moved]).any(axis=(1, 2))
        suspects = set(moved[differ | (columns.active_in_hierarchy[rows] != self._active[moved])].tolist())
        for obj in filter(None, map(self.graph.objects.get, carriers)):
            if body := of_family(obj, RigidBody):
                suspects.add(state_of(body).slot)
        for slot in edited:
            body, member = table.items[slot], self._members.get(slot)
            if not (body and member and member.plan[:2] == (state_of(body), members.settings_of(state_of(body)))):
                suspects.add(slot)
        if suspects or is_due:
            with collector_paused():
                self._review(sorted(suspects), is_due)
        for slot in edited:
            if (member := self._members.get(slot)) and member.plan.state.assigned:
                members.give_velocities(member, member.plan.state.assigned)
                member.edit().wake_up(True)
                self.version += 1

    def _review(self, slots: list[int], is_due: bool) -> None:
        table, columns = self._watcher.table, self.graph.transforms.columns
        new: dict[int, tuple[Plan, bool]] = {}
        placed: dict[int, Frame] = {}
        for slot in slots:
            body, member, row = table.items[slot], self._members.get(slot), table.rows[slot]
            planned = self._plan(state_of(body)) if body and body.enabled and columns.active_in_hierarchy[row] else None
            is_kept = bool(member and planned and planned[0].is_like(member.plan))
            if member and not is_kept:
                self._remove(slot)
            if planned and not (is_kept and (columns.world[row] == self._matrices[slot]).all()):
                plan, placed[slot] = planned
                stretch = glm.transpose(placed[slot].rotation) * matrix_of(plan.state.component.object)[0]
                self.poses[slot], self._is_2d[slot] = placed[slot].pose, plan.is_2d
                self._stretches[slot] = *stretch[0], *stretch[1], *stretch[2]
                if not is_kept:
                    new[slot] = plan, False
        rows = table.rows[slots]
        self._matrices[slots], self._active[slots] = columns.world[rows], columns.active_in_hierarchy[rows]
        self._parent_matrices[slots] = columns.world[columns.parent[rows]]
        for slot, number in self._regroup(list(new)) if placed or is_due else ():
            if (member := self._members.get(slot)) is not None:
                new[slot] = member.plan, bool(member.read().is_sleeping) and slot not in placed
                self._remove(slot)
            self._zone_of[slot] = number
        for slot in sorted(new.keys() | placed.keys()):
            self._uncovered.add(slot)
            if slot in new:
                self._build(slot, *new[slot])
            else:
                members.move(self._members[slot], placed[slot])
        self._faults = {state: fault for state, fault in self._faults.items() if state.slot >= 0}
        self.zones = {number: zone for number, zone in self.zones.items() if zone.count}

    def _plan(self, state: RigidBodyState) -> tuple[Plan, Frame] | None:
        space, obj = self.space, state.component.object
        carried = sorted(space.carried.get(obj.id, ()), key=space.ranks.item)
        proxies = [proxy for proxy in carried if space.solid[proxy] and space.boxes[proxy, 0] < np.inf]
        linear, position = matrix_of(obj)
        sizes = [glm.length(linear[axis]) for axis in range(3)]
        fault = state.rival() or fault_among(space, proxies)
        if not all(each < _FURTHEST for each in (*sizes, glm.length(position))):
            fault = f"its position and its scale must be under {_FURTHEST:g}."
        # A body that is scaled to nothing waits, as one does that grows into view.
        if not self.is_sound(state, fault) or sorted(sizes)[1] == 0:
            return None
        frame = frame_of(obj, bool(proxies) and state_of(space.colliders[proxies[0]]).is_2d)
        parts = tuple((space.colliders[proxy], outline_of(space, proxy, frame)) for proxy in proxies)
        return Plan(state, members.settings_of(state), parts), frame

    def _regroup(self, new: list[int]) -> list[tuple[int, int]]:
        """The slots that need another zone, each with its number."""
        self._ungrouped = 0.0
        is_there = self._zone_of >= 0
        is_there[new] = True
        if not len(slots := np.flatnonzero(is_there)):
            return []
        origins = {number: zone.world.origin for number, zone in self.zones.items()}
        positions, present = self.poses[slots, :3], self._zone_of[slots]
        if len(origins) == 1 and np.abs(positions - next(iter(origins.values()))).max() <= zones.RANGE:
            return [(slot, next(iter(origins))) for slot in new]
        places = np.cumsum(is_there) - 1
        ties = [(places[one], places[other]) for one, other in self._joints.ties() if is_there[one] and is_there[other]]
        wanted = zones.assign(positions, present, origins, ties)
        self.zones |= {number: Zone(self.space, at) for number, at in origins.items() if number not in self.zones}
        return list(zip(slots[wanted != present].tolist(), wanted[wanted != present].tolist(), strict=True))

    def _build(self, slot: int, plan: Plan, is_asleep: bool) -> None:
        zone, frame = self.zones[int(self._zone_of[slot])], from_pose(self.poses[slot].tolist())
        member = self._members[slot] = members.build(self.space, plan, zone, frame, is_asleep=is_asleep)
        plan.state.solver, self._reaches[slot], self._ranges[slot], self._bodies_changed = self, member.reach, -1, True
        plan.state.solver_slot, self._is_quick[slot] = slot, False
        self._proxies[slot] = tuple(self.space.proxy_of(collider) for collider, _ in plan.parts)
        for proxy in self._proxies[slot]:
            self._changes.movers[proxy] = slot

    def _remove(self, slot: int) -> None:
        member = self._members[slot]
        member.plan.state.flush()
        del self._members[slot]
        members.remove(member)
        self._zone_of[slot], self._bodies_changed = -1, True
        proxies = [proxy for proxy in self._proxies.pop(slot) if self._changes.movers[proxy] == slot]
        self._changes.movers[proxies] = -1
        self._pending.update(proxies)

    def _follow_scenery(self, dt: float) -> None:
        space = self.space
        slots = np.concatenate([self.awake(), np.array(sorted(self._uncovered), np.int64)])
        if not len(slots) and not self._pending:
            return
        proxies = np.array(list(self._pending), np.int64)
        proxies = proxies[space.ranks[proxies].argsort()]
        for number, zone in self.zones.items():
            zone.world.parted = self._parted
            if len(proxies):
                zone.scenery.follow(proxies, self._is_scenery, self._edited, dt)
            only = zone.scenery.is_overgrown
            own = np.flatnonzero(self._zone_of == number) if only else slots[self._zone_of[slots] == number]
            ranges = self._cells_near(own, zone, dt)
            changed = (ranges != self._ranges[own]).any(axis=1) | only
            if changed.any():
                self._ranges[own] = ranges
                zone.scenery.cover(ranges[changed], self._is_scenery, only=only)
            zone.scenery.mend()
        self._uncovered, self._pending, self._edited = set(), set(), set()

    def _is_scenery(self, proxies: Indices) -> NDArray[np.bool_]:
        space = self.space
        return np.asarray(
            space.solid[proxies] & (self._changes.movers[proxies] < 0) & (space.boxes[proxies, 0] < np.inf)
        )

    def _cells_near(self, slots: Indices, zone: Zone, dt: float) -> Indices:
        """The level, first cell and last cell of all that each body can reach in a step, even if it is struck."""
        reaches = self._reaches[slots, None] + MAX_SPEED * min(dt, _MOST_PARTS * _LONGEST_STEP)
        levels = np.maximum(np.frexp(reaches / (1.5 * CELL))[1], 0)
        sizes, centres = np.ldexp(CELL, levels), self.poses.take(slots, axis=0)[:, :3] - zone.world.origin
        ends = np.floor(np.hstack([centres - reaches, centres + reaches]) / sizes)
        return np.hstack([levels, ends.astype(np.int64)])

    def _solve(self, dt: float, forces: list[tuple[RigidBodyState, Vec3, Vec3, Vec3 | None]]) -> list[Joint]:
        """Step every zone, and return the joints that broke."""
        for state, force, torque, point in forces:
            if (member := self.member_of(state)) is not None:
                self.add_load(member, force, point, wakes=True)
                member.edit().add_torque(torque, True)
        held = self._grip and self.member_of(self._grip.state)
        hand = pull(held, self._grip) if held and self._grip else None
        paths = [path for zone in self.zones.values() for path in zone.drive()]
        busy = [zone for zone in self.zones.values() if len(zone.awake) or zone.world.is_disturbed]
        parts, broken, moved = min(ceil(dt / _LONGEST_STEP), _MOST_PARTS), [], [NO_INDICES]
        # Rapier keeps a joint's impulse from its last substep alone, and a blow may fall in any of them.
        cuts = SUBSTEPS if self._joints.can_break else 1
        count = parts * cuts if busy else 0
        for done in range(1, count + 1):
            for body, start, end in paths:
                body.set_next_kinematic_position(end if done == count else start.lerp_slerp(end, done / count))
            for zone in busy:
                zone.world.step(dt / count, SUBSTEPS // cuts)
                self._joints.measure(zone)
            if done % cuts == 0:
                broken += self._joints.break_overloaded(dt / parts)
                moved += [self._read(zone, dt / parts) for zone in busy]
            if done < count:
                self._touches.remember()
        while self._loaded:
            body = self._loaded.pop().edit()
            body.reset_forces(False)
            body.reset_torques(False)
        if held and hand:
            held.zone.world.remove_body(hand)
        if busy:
            self.version += 1
            self._ungrouped += dt
            self._write(moved[1] if len(moved) == 2 else np.unique(np.concatenate(moved)))
        return broken

    def _read(self, zone: Zone, dt: float) -> Indices:
        indices, poses = read_awake(zone.world.solver.read())
        slots = np.where(indices < len(zone.slots), zone.slots.take(indices, mode="clip"), -1)
        poses[:, :3] += zone.world.origin
        if (slots < 0).any():
            slots, poses = slots[slots >= 0], poses[slots >= 0]
        ways = poses[:, :3] - self.poses.take(slots, axis=0)[:, :3]
        is_quick = np.einsum("ij,ij->i", ways, ways) > (_QUICK * dt) ** 2
        for at in np.flatnonzero(is_quick != self._is_quick[slots]).tolist():
            members.look_ahead(self._members[slots.item(at)], is_quick.item(at))
        self._is_quick[slots] = is_quick
        self.poses[slots], zone.awake = poses, slots
        return slots

    def _write(self, slots: Indices) -> None:
        """A body below another is written again once that one has moved, so that it keeps its own place."""
        table, columns = self._watcher.table, self.graph.transforms.columns
        while len(slots):
            rows = table.rows[slots]
            self._parent_matrices[slots] = columns.world.take(columns.parent[rows], axis=0)
            write_poses(self.graph, slots, rows, self.poses, self._stretches, self._is_2d)
            slots = self._watcher.moved()
            rows = table.rows[slots]
            self._matrices[slots] = columns.world.take(rows, axis=0)
            differ = columns.world.take(columns.parent[rows], axis=0) != self._parent_matrices.take(slots, axis=0)
            slots = slots[differ.any(axis=(1, 2)) & (self._zone_of[slots] >= 0)] if differ.any() else NO_INDICES
        self._changes.skip_solved()


def _refuse(message: str) -> None:
    raise InvalidValueError(message)
