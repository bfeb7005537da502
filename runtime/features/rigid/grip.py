"""Holding a body by a point, as the mouse does."""

from typing import NamedTuple

from greenroom.scene.values import Vec3

from .members import Member
from .rigid_body import RigidBodyState
from .world import GRAVITY, Handle, rp

_STIFFNESS, _DAMPING = 400.0, 40.0
"""A critically damped spring, for each kilogram."""
_STRENGTH = 50 * GRAVITY
_SPIN_DAMPING = 4.0


class Grip(NamedTuple):
    state: RigidBodyState
    point: Vec3
    """In the body's frame."""
    target: Vec3


def pull(member: Member, grip: Grip) -> Handle:
    """Tie the body to the target. Removing the returned body unties it."""
    world, axes = member.zone.world, rp.JointAxis
    hand = world.add_body(rp.RigidBody.fixed().translation(world.local(grip.target)))
    joint = rp.GenericJointBuilder(rp.JointAxesMask.empty()).local_anchor2(grip.point)
    for axis in (axes.LIN_X, axes.LIN_Y) if member.plan.is_2d else (axes.LIN_X, axes.LIN_Y, axes.LIN_Z):
        mass = member.plan.settings["mass"]
        joint = joint.motor_position(axis, 0.0, _STIFFNESS * mass, _DAMPING * mass)
        joint = joint.motor_model(axis, rp.MotorModel.FORCE_BASED).motor_max_force(axis, _STRENGTH * mass)
    for axis in (axes.ANG_Z,) if member.plan.is_2d else (axes.ANG_X, axes.ANG_Y, axes.ANG_Z):
        joint = joint.motor_velocity(axis, 0.0, _SPIN_DAMPING)
    world.edit().impulse_joints.insert(
        rp.RigidBodyHandle(*hand), rp.RigidBodyHandle(*member.handle), joint.build(), True
    )
    return hand
