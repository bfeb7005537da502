from __future__ import annotations

from collections.abc import Iterator
from math import atan2, degrees, remainder
from typing import Any, ClassVar, Literal, NamedTuple

from pyglm import glm

from greenroom.assets.cache import Assets
from greenroom.features.physics.carriers import carrier_of
from greenroom.scene import geometry
from greenroom.scene.component import Component
from greenroom.scene.component_state import ComponentState, state_of
from greenroom.scene.converted import Converted, Vector3, VectorLike
from greenroom.scene.fields import field
from greenroom.scene.internal import graph_of, of_family
from greenroom.scene.objects import GameObject

from .frames import Frame, frame_of, from_pose, matrix_of
from .rigid_body import RigidBody

_PLACING = "kind", "other", "anchor", "axis", "other_anchor"
_WITH_AXIS = {"kind": ("hinge", "slider", "ball")}
_SPRING = {"kind": ("spring",)}
_GREATEST = 1e12


class Rest(NamedTuple):
    """Where a joint took hold of its other side. Angles and distances are measured from there."""

    placing: tuple[Any, ...]
    other: GameObject
    is_2d: bool
    pose: tuple[float, ...]
    """The joint's frame in the other object's."""
    length: float


def rigid_body_of(obj: GameObject | None) -> RigidBody | None:
    """The enabled RigidBody that moves an object: its own, or the nearest above."""
    body = of_family(carrier, RigidBody) if (carrier := carrier_of(obj)) else None
    return body if body is not None and body.enabled else None


class JointState(ComponentState["Joint"]):
    rest: Rest | None = None

    def other_side(self) -> GameObject | None:
        """The object that it holds on to. None if that is gone."""
        if self.stored("other") is not None:
            return self.component.other
        body = rigid_body_of(self.object)
        return (body.object if body else self.component.object).parent

    def own_frame(self, is_2d: bool) -> Frame:
        """The anchor in the world, with the axis as X. World matrices must be up to date, here and below."""
        obj = self.component.object
        (linear, origin), turn = matrix_of(obj), frame_of(obj, is_2d).rotation
        position = glm.dvec3(linear * glm.dvec3(*self.stored("anchor")) + origin)
        axis = glm.dvec3(linear * glm.dvec3(*self.stored("axis")))
        if is_2d:
            position.z = 0
            axis = glm.dvec3(axis.x, axis.y, 0) if self.stored("kind") == "slider" else glm.dvec3(0, 0, 1)
        # The other two axes are chosen in the object's own frame, so that they turn with it.
        x = glm.dvec3(glm.transpose(turn) * glm.normalize(axis)) if glm.length(axis) else glm.dvec3(0, 1, 0)
        y = glm.normalize(glm.cross(x, glm.dvec3(0.28, 0.96, 0) if abs(x.z) > 0.77 else glm.dvec3(0, 0, 1)))
        return Frame(glm.dmat3(turn * glm.dmat3(*x, *y, *glm.cross(x, y))), position)

    def take_hold(self, other: GameObject, is_2d: bool) -> Rest:
        """Join the two sides as they stand, unless they are joined already."""
        placing = tuple(map(self.stored, _PLACING))
        if self.rest is None or self.rest[:3] != (placing, other, is_2d):
            own = far = self.own_frame(is_2d)
            if self.stored("kind") == "spring":
                linear, origin = matrix_of(other)
                end = glm.dvec3(linear * glm.dvec3(*self.stored("other_anchor")) + origin)
                far = Frame(own.rotation, glm.dvec3(end.x, end.y, 0 if is_2d else end.z))
            pose = far.relative_to(frame_of(other, is_2d)).pose
            self.rest = Rest(placing, other, is_2d, pose, glm.distance(own.position, far.position))
        return self.rest

    def other_frame(self, rest: Rest) -> Frame:
        base, local = frame_of(rest.other, rest.is_2d), from_pose(rest.pose)
        position = glm.dvec3(base.rotation * local.position + base.position)
        return Frame(glm.dmat3(base.rotation * local.rotation), position)

    def offset(self) -> Frame:
        """How far this side has moved from the other, in the joint's own axes."""
        if (rest := self.rest) is None or not rest.other.alive:
            return Frame(glm.dmat3(), glm.dvec3())
        for obj in (self.component.object, rest.other):
            graph_of(obj).transforms.refresh(obj)
        return self.own_frame(rest.is_2d).relative_to(self.other_frame(rest))

    def fault(self) -> str:
        kind, limits = self.stored("kind"), self.stored("limits")
        if kind in _WITH_AXIS["kind"] and geometry.tidy(glm.dvec3(*self.stored("axis"))) == (0, 0, 0):
            return "its axis has no length. Give it a direction, such as (0, 1, 0)."
        if kind in ("hinge", "slider") and limits is not None and limits[0] > limits[1]:
            return f"its limits go from {limits[0]:g} down to {limits[1]:g}. Put the lower one first."
        if kind == "hinge" and limits is not None and not -180 <= limits[0] <= limits[1] <= 180:
            return "a hinge's limits must be between -180 and 180 degrees."
        return ""

    def problems(self, assets: Assets) -> Iterator[str]:
        own, other = rigid_body_of(self.object), rigid_body_of(self.other_side())
        if fault := self.fault():
            yield f"Joint: {fault}"
        elif own is other and self.component.enabled:
            yield "Joint: both sides are one RigidBody." if own else "Joint: neither side has a RigidBody. Add one."


class Joint(Component):
    """Ties the RigidBody on or above its object to another object, as the two stand when it first runs."""

    __slots__ = ()
    __greenroom__: ClassVar[JointState]

    kind: Literal["fixed", "hinge", "slider", "ball", "spring"] = field(
        "hinge", help="A hinge turns about the axis, a slider moves along it, and a ball turns any way."
    )
    other: GameObject | None = field(None, help="What it holds on to. If unset, that is the body's parent.")
    anchor: Vector3 = field((0, 0, 0), unit="m", help="Where the joint is, in the object's own space.")
    axis: Vector3 = field((0, 1, 0), help="In the object's own space. In 2D everything turns about Z.", when=_WITH_AXIS)
    limits: Converted[glm.dvec2 | None, VectorLike | None] = field(
        None,
        min=-_GREATEST,
        max=_GREATEST,
        help="The least and the most, from where it starts: degrees for a hinge, metres for a slider.",
        when={"kind": ("hinge", "slider")},
    )
    max_swing: float | None = field(
        None, min=0, max=180, unit="°", help="How far the axis can lean from where it starts.", when={"kind": ("ball",)}
    )
    motor_speed: float = field(
        0.0, min=-1e6, max=1e6, help="Degrees a second, or for a slider metres a second.", when=_WITH_AXIS
    )
    motor_force: float = field(
        0.0, min=0, max=_GREATEST, help="The most newton metres, or for a slider newtons. 0 is off.", when=_WITH_AXIS
    )
    other_anchor: Vector3 = field((0, 0, 0), unit="m", help="The far end, in the other object's space.", when=_SPRING)
    stiffness: float = field(100.0, min=0, max=_GREATEST, unit="N/m", help="The pull for each metre.", when=_SPRING)
    damping: float = field(1.0, min=0, max=_GREATEST, unit="N·s/m", help="Calms its bouncing.", when=_SPRING)
    rest_length: float | None = field(
        None, min=0, max=_GREATEST, unit="m", help="Where it pulls no more. If unset, as it starts.", when=_SPRING
    )
    max_length: float | None = field(
        None, min=0, max=_GREATEST, unit="m", help="It never gets longer. With no stiffness it is a rope.", when=_SPRING
    )
    break_force: float | None = field(None, min=0, unit="N", help="A greater force switches the joint off.")
    break_torque: float | None = field(None, min=0, unit="N·m", help="A greater torque switches the joint off.")
    collide: bool = field(False, help="Whether the two sides still stop each other.")

    @property
    def angle(self) -> float:
        """Degrees that it has turned about the axis, from -180 to 180."""
        turn = glm.quat_cast(state_of(self).offset().rotation)
        return remainder(degrees(2 * atan2(turn.x, turn.w)), 360)

    @property
    def distance(self) -> float:
        """Metres that a slider has moved along the axis, or the length of a spring."""
        offset = state_of(self).offset().position
        return offset.x if self.kind == "slider" else glm.length(offset)
