"""The force and the torque that a joint carries.

Rapier solves a joint's constraints after making them orthogonal by Gram-Schmidt, and gives the impulses of those.
Repeating that process turns them back into a force and a torque at the anchor.
"""

from typing import Any

import numpy as np

from greenroom.scene.columns import Floats

from .frames import from_pose
from .members import Member
from .world import rp


def _matrix(rotation: Any) -> Floats:
    return np.array(from_pose((0.0, 0.0, 0.0, *rotation.to_tuple())).rotation.to_list()).T


def _mobility(member: Member, anchor: Floats) -> Floats:
    """The 6 by 6 matrix from an impulse and an angular impulse at the anchor to the motion that they cause there."""
    body = member.read()
    properties, (x, y, z) = body.mass_properties, anchor - body.center_of_mass.to_tuple()
    axes = _matrix(body.rotation * properties.principal_inertia_local_frame)
    axes *= np.array(member.plan.free("lock_rotation", (1.0, 1.0, 1.0)))[:, None]
    lever = np.array([[0, -z, y, 1, 0, 0], [z, 0, -x, 0, 1, 0], [-y, x, 0, 0, 0, 1]])
    turning = axes / np.maximum(properties.principal_inertia.to_tuple(), 1e-30) @ axes.T
    moving = 0.0 if member.plan.locked("lock_position") == "xyz" else 1 / body.mass
    return np.asarray(lever.T @ turning @ lever + np.diag([moving] * 3 + [0.0] * 3))


def impulses_of(world: Any, joint: Any, members: list[Member]) -> Floats:
    """The linear and the angular impulse in the solver's last substep, as six numbers."""
    data, axes = joint.data, rp.JointAxis
    first = world.rigid_bodies[joint.body1].position * data.local_frame1
    second = world.rigid_bodies[joint.body2].position * data.local_frame2
    basis = np.zeros((6, 6))
    basis[:3, :3] = basis[3:, 3:] = _matrix(first.rotation).T
    # A locked rotation is measured by a quaternion's parts, which are half angles.
    halved = _matrix(first.rotation.slerp(second.rotation, 0.5)).T / 2
    locked, impulses = data.locked_axes.bits, joint.impulses
    rows = [(np.append(np.zeros(3), halved[at]), impulses[3 + at], True) for at in range(3) if locked & 8 << at]
    rows += [(basis[at], impulses[at], True) for at in range(3) if locked & 1 << at]
    total = np.zeros(6)
    for at, axis in ((3, axes.ANG_X), (4, axes.ANG_Y), (0, axes.LIN_X)):
        row = basis[at]
        if data.coupled_axes.bits & 1 << at:
            if at:
                way = np.cross(basis[0, :3], _matrix(second.rotation)[:, 0])
            else:
                way = np.array((second.translation - first.translation).to_tuple())
            row = np.roll(np.append(way / max(float(np.linalg.norm(way)), 1e-30), np.zeros(3)), 3 if at else 0)
        if motor := data.motor(axis):
            total += row * motor.impulse
        if limit := data.limits(axis):
            rows.append((row, limit.impulse, False))
    mobility = sum(_mobility(member, np.array(second.translation.to_tuple())) for member in members)
    earlier: list[tuple[Floats, Floats]] = []
    for row, impulse, is_lock in rows:
        for other, dual in earlier:
            row = row - other * (dual @ row)
        if is_lock and (size := row @ mobility @ row) > 0:
            earlier.append((row, mobility @ row / size))
        total += row * impulse
    return total
