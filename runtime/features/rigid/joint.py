from __future__ import annotations

from collections.abc import Iterator
from math import atan2, degrees, hypot, radians, remainder
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

from pyglm import glm

from greenroom.assets.cache import Assets
from greenroom.features.physics.carriers import carrier_of
from greenroom.scene import geometry
from greenroom.scene.component import Component
from greenroom.scene.component_state import ComponentState, state_of
from greenroom.scene.converted import Converted, Vector3, VectorLike
from greenroom.scene.field_types import NumberType, Range, VectorType
from greenroom.scene.fields import field
from greenroom.scene.internal import graph_of, of_family
from greenroom.scene.objects import GameObject
from greenroom.scene.overrides import note_field
from greenroom.scene.records import ComponentRecord

from .frames import Frame, frame_of, from_pose, matrix_of
from .rigid_body import RigidBody

_PLACING = "kind", "other", "anchor", "axis", "other_anchor"
_WITH_AXIS = {"kind": ("hinge", "slider", "ball")}
_TURNING = "hinge", "ball"
_SPRING = {"kind": ("spring",)}
_GREATEST = 1e12
AT_ZERO: dict[str, Any] = {"start_angle": 0.0, "start_swing": (0.0, 0.0), "start_distance": 0.0}
"""The fields that say how far from its zero a joint stands. They follow it in a run, and are copied when read."""
_DIGITS = 4


class _StartNumberType(NumberType):
    def present(self, stored: Any, owner: ComponentState[Any], field: str) -> Any:
        return owner.stored(field)


class _StartVectorType(VectorType):
    def present(self, stored: Any, owner: ComponentState[Any], field: str) -> Any:
        return super().present(owner.stored(field), owner, field)


_ANGLE, _DISTANCE = _StartNumberType(False, Range(-180, 180)), _StartNumberType(False, Range(-_GREATEST, _GREATEST))
_SWING = _StartVectorType(2, Range(-180, 180))


class Rest(NamedTuple):
    """Where a joint took hold of its other side. Angles and distances are measured from there."""

    placing: tuple[Any, ...]
    other: GameObject
    is_2d: bool
    pose: tuple[float, ...]
    """The joint's frame in the other object's."""
    length: float
    sizes: tuple[float, ...]
    """The other object's scale at the time."""
    mirrored: tuple[bool, bool]
    """Whether its own object and the other were."""


def _is_mirrored(obj: GameObject, is_2d: bool) -> bool:
    linear = matrix_of(obj)[0]
    return (glm.cross(linear[0], linear[1]).z if is_2d else glm.determinant(linear)) < 0


def _mirror(is_2d: bool) -> glm.dmat3:
    """The reflection that `frame_of` leaves out of a mirrored object."""
    return glm.dmat3(1, 0, 0, 0, -1, 0, 0, 0, 1) if is_2d else glm.dmat3(1, 0, 0, 0, 1, 0, 0, 0, -1)


def _sizes_of(obj: GameObject) -> tuple[float, ...]:
    linear = matrix_of(obj)[0]
    return tuple(glm.length(linear[axis]) for axis in range(3))


def _twist(turn: glm.dquat) -> float:
    """Degrees about X."""
    return remainder(degrees(2 * atan2(turn.x, turn.w)), 360)


def _turn(twist: float, swing: tuple[float, ...]) -> glm.dmat3:
    """A twist about X and then a swing about Y and Z, in degrees."""
    turn = glm.angleAxis(radians(twist), glm.dvec3(1, 0, 0))
    if size := hypot(*swing):
        turn = glm.angleAxis(radians(size), glm.dvec3(0, *swing) / size) * turn
    return glm.dmat3(glm.mat3_cast(turn))


def _swing(rotation: glm.dmat3) -> tuple[float, ...]:
    """The rotation vector about Y and Z, in degrees, that leans X as a rotation does."""
    x, y, z = rotation[0]
    side = hypot(y, z)
    size = degrees(atan2(side, x))
    return (-z / side * size, y / side * size) if side else (size, 0.0)


def rigid_body_of(obj: GameObject | None) -> RigidBody | None:
    """The enabled RigidBody that moves an object: its own, or the nearest above."""
    body = of_family(carrier, RigidBody) if (carrier := carrier_of(obj)) else None
    return body if body is not None and body.enabled else None


class JointState(ComponentState["Joint"]):
    rest: Rest | None = None

    def settings(self) -> dict[str, Any]:
        """The assigned fields that a run leaves alone."""
        return {name: value for name, value in self.values.items() if name not in AT_ZERO}

    def flush(self) -> None:
        if self.rest is None or self.object is None or not self.object.alive:
            return
        for name, value in self._standing(self.rest).items():
            if value != self.values.get(name, AT_ZERO[name]):
                self.values = {**self.values, name: value}
                note_field(self.object, self.key, name, value)

    def _standing(self, rest: Rest) -> dict[str, Any]:
        """A joint that has let go, or was placed anew, stands at its zero."""
        kind, found = self.stored("kind"), dict(AT_ZERO)
        is_same = rest.placing == tuple(map(self.stored, _PLACING)) and rest.other is self.other_side()
        if not (is_same and self.stored("enabled") and rest.other.alive):
            return found
        rotation, position = self.offset()
        if self._held() is None:
            return found
        if kind in ("hinge", "ball"):
            found["start_angle"] = round(_twist(glm.quat_cast(rotation)), _DIGITS) + 0.0
        if kind == "ball":
            found["start_swing"] = tuple(round(each, _DIGITS) + 0.0 for each in _swing(rotation))
        if kind in ("slider", "spring"):
            distance = position.x if kind == "slider" else glm.length(position) - rest.length
            found["start_distance"] = round(distance, _DIGITS) + 0.0
        return found

    def stored(self, name: str) -> Any:
        if name in AT_ZERO:
            self.flush()
        return super().stored(name)

    def record(self) -> ComponentRecord:
        self.flush()
        return super().record()

    def edit(self, name: str, stored: Any) -> None:
        # Before the edit is noted as an override, which letting go would write over.
        if name in AT_ZERO:
            self.let_go()
        super().edit(name, stored)

    def let_go(self) -> None:
        self.flush()
        self.rest = None

    def other_side(self) -> GameObject | None:
        """The object that it holds on to. None if that is gone."""
        if self.stored("other") is not None:
            return self.component.other
        body = rigid_body_of(self.object)
        return (body.object if body else self.component.object).parent

    def handedness(self, is_2d: bool) -> float:
        """-1 for a mirrored joint that turns. It turns the other way, so that a pair of doors opens to one side."""
        return -1.0 if self.stored("kind") in _TURNING and _is_mirrored(self.component.object, is_2d) else 1.0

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
        if is_mirrored := _is_mirrored(obj, is_2d):
            x = glm.dvec3(_mirror(is_2d) * x)
        y = glm.normalize(glm.cross(x, glm.dvec3(0.28, 0.96, 0) if abs(x.z) > 0.77 else glm.dvec3(0, 0, 1)))
        axes = glm.dmat3(*x, *y, *glm.cross(x, y))
        return Frame(glm.dmat3(turn * (self._reflected(axes, is_2d) if is_mirrored else axes)), position)

    def _reflected(self, axes: glm.dmat3, is_2d: bool) -> glm.dmat3:
        """A joint's axes in a mirror, with one reversed so that they stay right-handed and its angle keeps its sign."""
        x, z = (-1, 1) if self.stored("kind") in _TURNING else (1, -1)
        return glm.dmat3(_mirror(is_2d) * axes * glm.dmat3(x, 0, 0, 0, 1, 0, 0, 0, z))

    def _held(self) -> Rest | None:
        """`rest` as the two sides are mirrored now. None if just one of them has been flipped since."""
        if (rest := self.rest) is None or not rest.other.alive:
            return None
        now = _is_mirrored(self.component.object, rest.is_2d), _is_mirrored(rest.other, rest.is_2d)
        if now == rest.mirrored:
            return rest
        if now[0] == rest.mirrored[0] or now[1] == rest.mirrored[1]:
            return None
        axes, position = from_pose(rest.pose)
        pose = Frame(self._reflected(axes, rest.is_2d), glm.dvec3(_mirror(rest.is_2d) * position)).pose
        return rest._replace(pose=pose, mirrored=now)

    def zero_frame(self, is_2d: bool) -> Frame:
        """Where `own_frame` would be with the joint at its zero."""
        kind, (rotation, position) = self.stored("kind"), self.own_frame(is_2d)
        if kind in ("hinge", "ball"):
            swing = self.stored("start_swing") if kind == "ball" and not is_2d else (0.0, 0.0)
            rotation = glm.dmat3(rotation * glm.transpose(_turn(self.stored("start_angle"), swing)))
        elif kind == "slider":
            position = glm.dvec3(position - rotation[0] * self.stored("start_distance"))
        return Frame(rotation, position)

    def take_hold(self, other: GameObject, is_2d: bool) -> Rest:
        """Join the two sides as they stand, unless they are joined already."""
        placing = tuple(map(self.stored, _PLACING))
        if (rest := self._held()) is None or rest[:3] != (placing, other, is_2d):
            self.let_go()
            far, length = self.zero_frame(is_2d), 0.0
            if self.stored("kind") == "spring":
                linear, origin = matrix_of(other)
                end = glm.dvec3(linear * glm.dvec3(*self.stored("other_anchor")) + origin)
                own, far = far, Frame(far.rotation, glm.dvec3(end.x, end.y, 0 if is_2d else end.z))
                length = max(glm.distance(own.position, far.position) - self.stored("start_distance"), 0.0)
            pose = far.relative_to(frame_of(other, is_2d)).pose
            mirrored = _is_mirrored(self.component.object, is_2d), _is_mirrored(other, is_2d)
            rest = Rest(placing, other, is_2d, pose, length, _sizes_of(other), mirrored)
        self.rest = rest
        return rest

    def other_frame(self, rest: Rest) -> Frame:
        base, local = frame_of(rest.other, rest.is_2d), from_pose(rest.pose)
        grown = [now / then if then else 1.0 for now, then in zip(_sizes_of(rest.other), rest.sizes, strict=True)]
        position = glm.dvec3(base.rotation * (local.position * glm.dvec3(*grown)) + base.position)
        return Frame(glm.dmat3(base.rotation * local.rotation), position)

    def offset(self) -> Frame:
        """How far this side has moved from the other, in the joint's own axes."""
        if (rest := self.rest) is None or not rest.other.alive:
            return Frame(glm.dmat3(), glm.dvec3())
        for obj in (self.component.object, rest.other):
            graph_of(obj).transforms.refresh(obj)
        if (rest := self._held()) is None:
            return Frame(glm.dmat3(), glm.dvec3())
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
        help="The least and the most, from its zero: degrees for a hinge, metres for a slider.",
        when={"kind": ("hinge", "slider")},
    )
    max_swing: float | None = field(
        None, min=0, max=180, unit="°", help="How far the axis can lean from its zero.", when={"kind": ("ball",)}
    )
    start_angle: Annotated[float, _ANGLE] = field(
        0.0, unit="°", help="How far from its zero it is turned as it stands.", when={"kind": ("hinge", "ball")}
    )
    start_swing: Annotated[Converted[glm.dvec2, VectorLike], _SWING] = field(
        (0, 0), unit="°", help="How far from its zero the axis leans as it stands.", when={"kind": ("ball",)}
    )
    start_distance: Annotated[float, _DISTANCE] = field(
        0.0,
        unit="m",
        help="How far from its zero it has slid, or is stretched, as it stands.",
        when={"kind": ("slider", "spring")},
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
        if (state := state_of(self)).rest is None:
            return self.start_angle if self.kind in ("hinge", "ball") else 0.0
        return _twist(glm.quat_cast(state.offset().rotation))

    @property
    def distance(self) -> float:
        """Metres that a slider has moved along the axis, or the length of a spring."""
        if (state := state_of(self)).rest is None and self.kind == "slider":
            return self.start_distance
        offset = state.offset().position
        return offset.x if self.kind == "slider" else glm.length(offset)
