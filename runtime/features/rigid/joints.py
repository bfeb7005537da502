"""Keeps Rapier's joints in step with the Joint components, and breaks those that are overloaded."""

from __future__ import annotations

from math import inf, radians
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import row_of
from greenroom.scene.objects import GameObject

from .frames import Frame, from_pose
from .joint import Joint, JointState, Rest, rigid_body_of
from .loads import impulses_of
from .members import Member
from .scenery import was_put
from .world import Handle, isometry, plain, rp
from .zones import Zone

if TYPE_CHECKING:
    from .system import RigidBodies

_LOCKED = {"fixed": 0b111111, "hinge": 0b110111, "slider": 0b111110, "ball": 0b000111, "spring": 0}
"""Rapier's bits for moving along the joint's X, Y and Z, and above those for turning about them."""
_MOTOR_GAIN = 1e6


class Link(NamedTuple):
    state: JointState
    values: dict[str, Any]
    rest: Rest
    members: tuple[Member | None, Member | None]
    """The other side, then its own. None is a side that no RigidBody moves."""
    zone: Zone
    handle: Handle
    anchor: Handle | None
    """The body that stands for such a side."""
    pose: tuple[float, ...]


class Joints:
    def __init__(self, system: RigidBodies) -> None:
        self._system, self._graph = system, system.graph
        self._table = self._graph.tables.of(Joint)
        self._watcher = self._graph.watch(Joint)
        self.links: dict[int, Link] = {}
        """By slot."""
        self._breakable: list[int] = []
        self._impulses: dict[int, Floats] = {}
        self._known: tuple[Any, ...] = ()
        self._rows = self._anchor_rows = np.zeros(0, np.int64)

    def ties(self) -> list[tuple[int, int]]:
        """The slots of each two RigidBodies that an enabled Joint names."""
        sides = [
            (rigid_body_of(each.object), rigid_body_of(state_of(each).other_side()))
            for each in self._table
            if each.enabled
        ]
        return [(state_of(one).slot, state_of(other).slot) for one, other in sides if one and other]

    def were_edited(self) -> bool:
        if edited := bool(self._watcher.changed()):
            self._known = ()
        return edited

    def _now(self) -> tuple[Any, ...]:
        graph, columns = self._graph, self._graph.transforms.columns
        if self._known[:1] != (versions := (graph.structure_version, graph.transforms.layout_version),):
            return (versions,)
        return versions, columns.active_in_hierarchy[self._rows].tobytes(), columns.world[self._anchor_rows].tobytes()

    def follow(self, dt: float, *, bodies_changed: bool) -> None:
        if not self._table.items or (not bodies_changed and self._now() == self._known):
            return
        watched: list[GameObject] = []
        for slot, joint in enumerate(self._table.items):
            if joint is not None:
                watched += filter(None, (joint.object, state_of(joint).other_side()))
            self._follow_one(slot, state_of(joint) if joint else None, dt)
        links = self.links.values()
        self._breakable = [
            slot
            for slot, link in sorted(self.links.items())
            if link.values.get("break_force") is not None or link.values.get("break_torque") is not None
        ]
        anchored = [(link, _anchor_object(link)) for link in links if link.anchor]
        self._rows = np.array([row_of(obj) for obj in watched], np.int64)
        self._anchor_rows = np.array([row_of(obj) for _, obj in anchored], np.int64)
        self._system.part(
            {
                (member.plan.state.component.object.id, obj.id)
                for link, obj in anchored
                if not link.state.stored("collide")
                for member in filter(None, link.members)
            }
        )
        self._known = self._now()[:1]
        self._known = self._now()

    def _follow_one(self, slot: int, state: JointState | None, dt: float) -> None:
        link, wanted = self.links.get(slot), state and self._sides(state)
        if state and wanted and link:
            members, rest = wanted
            is_same = link.state is state and link.values == state.settings() and link.rest is rest
            if is_same and link.members[0] is members[0] and link.members[1] is members[1]:
                if link.anchor is None or (pose := _anchor_frame(state, rest, members).pose) == link.pose:
                    return
                if not was_put(link.pose, pose, dt):
                    self.links[slot], link.zone.scenery.moving[link.anchor] = link._replace(pose=pose), pose
                    for member in filter(None, members):
                        member.edit().wake_up(True)
                    return
        if link:
            self._remove(slot)
        if state and wanted:
            self.links[slot] = self._link(state, *wanted)

    def _sides(self, state: JointState) -> tuple[tuple[Member | None, Member | None], Rest] | None:
        joint, active = state.component, self._graph.cells.active_in_hierarchy
        if not joint.enabled:
            state.let_go()
        other = state.other_side()
        if not (joint.enabled and other and other.alive and active[row_of(other)] and active[row_of(joint.object)]):
            return None
        bodies = rigid_body_of(other), rigid_body_of(joint.object)
        far, near = (self._system.member_of(state_of(body)) if body else None for body in bodies)
        if (member := near or far) is None or far is near:
            return None
        if not self._system.is_sound(state, state.fault()):
            return None
        return (far, near), state.take_hold(other, member.plan.is_2d)

    def _link(self, state: JointState, members: tuple[Member | None, Member | None], rest: Rest) -> Link:
        zone = next(filter(None, members)).zone
        world, anchor, pose = zone.world, None, tuple[float, ...]()
        ends, frames = [], []
        for member, frame in zip(members, (state.other_frame(rest), state.own_frame(rest.is_2d)), strict=True):
            if member is None:
                anchor, pose = world.add_body(rp.RigidBody.fixed().position(world.place(frame))), frame.pose
                ends.append(anchor)
                frames.append(rp.Isometry3.identity())
            else:
                ends.append(member.handle)
                base = from_pose(self._system.poses[member.plan.state.slot].tolist())
                frames.append(isometry(frame.relative_to(base).pose))
        data = (
            _described(state, rest, list(filter(None, members))).local_frame1(frames[0]).local_frame2(frames[1]).build()
        )
        handle = world.edit().impulse_joints.insert(*[rp.RigidBodyHandle(*end) for end in ends], data, True)
        return Link(state, state.settings(), rest, members, zone, plain(handle), anchor, pose)

    def _remove(self, slot: int) -> None:
        link = self.links.pop(slot)
        joints, handle = link.zone.world.edit().impulse_joints, rp.ImpulseJointHandle(*link.handle)
        if handle in joints:
            joints.remove(handle, True)
        if link.anchor is not None:
            link.zone.scenery.moving.pop(link.anchor, None)
            link.zone.world.remove_body(link.anchor)

    @property
    def can_break(self) -> bool:
        return bool(self._breakable)

    def measure(self, zone: Zone) -> None:
        """Add the solver's last substep to the loads of a zone's breakable joints."""
        world = zone.world.solver.read()
        for slot in self._breakable:
            if (link := self.links.get(slot)) is not None and link.zone is zone:
                members = list(filter(None, link.members))
                if not members[0].read().is_sleeping:
                    joint = world.impulse_joints[rp.ImpulseJointHandle(*link.handle)]
                    self._impulses[slot] = self._impulses.get(slot, 0.0) + impulses_of(world, joint, members)

    def break_overloaded(self, dt: float) -> list[Joint]:
        """Judge the loads that were measured over the last `dt` seconds."""
        broken, impulses, self._impulses = [], self._impulses, {}
        for slot in sorted(impulses):
            link, loads = self.links[slot], np.linalg.norm(impulses[slot].reshape(2, 3), axis=1) / dt
            limits = link.values.get("break_force"), link.values.get("break_torque")
            if any(load > (inf if limit is None else limit) for load, limit in zip(loads, limits, strict=True)):
                self._remove(slot)
                link.state.edit("enabled", False)
                link.state.let_go()
                broken.append(link.state.component)
        return broken


def _anchor_object(link: Link) -> GameObject:
    return link.rest.other if link.members[0] is None else link.state.component.object


def _anchor_frame(state: JointState, rest: Rest, members: tuple[Member | None, Member | None]) -> Frame:
    return state.other_frame(rest) if members[0] is None else state.own_frame(rest.is_2d)


def _described(state: JointState, rest: Rest, members: list[Member]) -> Any:
    joint, axes = state.component, rp.JointAxis
    locked, turn = _LOCKED[joint.kind], state.own_frame(rest.is_2d).rotation
    for at in range(3):
        # Locking a rotation that the bodies cannot make anyway would, by rounding, lock one that they can.
        way = turn[at].x, turn[at].y, turn[at].z
        if all(max(map(abs, each.plan.free("lock_rotation", way))) < 1e-4 for each in members):
            locked &= ~(8 << at)
    builder = rp.GenericJointBuilder(rp.JointAxesMask(locked)).contacts_enabled(joint.collide)
    if joint.kind == "spring":
        builder = builder.coupled_axes(rp.JointAxesMask.LIN_AXES)
        if joint.stiffness:
            length = rest.length if joint.rest_length is None else joint.rest_length
            builder = builder.motor_position(axes.LIN_X, length, joint.stiffness, joint.damping)
            builder = builder.motor_model(axes.LIN_X, rp.MotorModel.FORCE_BASED)
        return builder if joint.max_length is None else builder.limits(axes.LIN_X, 0.0, joint.max_length)
    if joint.kind == "fixed":
        return builder
    axis, unit = (axes.LIN_X, 1.0) if joint.kind == "slider" else (axes.ANG_X, radians(1))
    if joint.kind != "ball" and (limits := state.stored("limits")) is not None:
        builder = builder.limits(axis, limits[0] * unit, limits[1] * unit)
    if joint.kind == "ball" and joint.max_swing is not None:
        swing = radians(joint.max_swing)
        if rest.is_2d:
            builder = builder.limits(axis, -swing, swing)
        else:
            builder = builder.coupled_axes(rp.JointAxesMask(0b110000)).limits(axes.ANG_Y, 0.0, swing)
    if joint.motor_force:
        builder = builder.motor_velocity(axis, joint.motor_speed * unit, _MOTOR_GAIN)
        builder = builder.motor_max_force(axis, joint.motor_force)
    return builder
