from __future__ import annotations

from collections.abc import Iterator
from math import radians
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

from pyglm import glm

from greenroom.assets.cache import Assets
from greenroom.features.physics.body import Body
from greenroom.features.physics.carriers import CarrierState
from greenroom.features.physics.collider import Collider
from greenroom.scene.component import Component
from greenroom.scene.component_state import ComponentState, state_of
from greenroom.scene.converted import Converted, VectorLike
from greenroom.scene.field_types import Range, VectorType
from greenroom.scene.fields import field
from greenroom.scene.internal import living, of_family
from greenroom.scene.overrides import note_field
from greenroom.scene.records import ComponentRecord
from greenroom.scene.tree import subtree
from greenroom.scene.values import ZERO, Vec3, numbers, triple

if TYPE_CHECKING:
    from .system import RigidBodies

MAX_SPEED = 400.0
"""Metres a second. The solver holds every body to it."""
MOTION = "velocity", "angular_velocity"
_GREATEST = 1e12
"""Its square still fits the solver's float32."""
Axes = Literal["none", "x", "y", "z", "xy", "xz", "yz", "xyz"]


class MotionType(VectorType):
    """A velocity that the solver holds, and that is copied to the field only when something reads it."""

    def present(self, stored: Any, owner: ComponentState[Any], field: str) -> Any:
        return super().present(owner.stored(field), owner, field)


_MOTION_TYPE = MotionType(3, Range(-_GREATEST, _GREATEST))


class RigidBodyState(CarrierState["RigidBody"]):
    solver: RigidBodies | None = None
    """The system, once the body has been in it."""
    solver_slot = -1
    """Its slot there. A destroyed body has given that up, but its velocity can still be read."""
    read_at = -1
    """The solver's `version` when the velocities were last copied."""
    assigned: tuple[str, ...] = ()
    """The velocities that were set since the solver last took them."""

    def flush(self) -> None:
        solver = self.solver
        if solver is None or self.read_at == solver.version or (motion := solver.motion_of(self)) is None:
            return
        self.read_at = solver.version
        for name, value in zip(MOTION, motion, strict=True):
            if name not in self.assigned and value != self.values.get(name, ZERO):
                self.values = {**self.values, name: value}
                if self.object is not None and self.object.alive:
                    note_field(self.object, self.key, name, value)

    def stored(self, name: str) -> Any:
        if name in MOTION:
            self.flush()
        return super().stored(name)

    def record(self) -> ComponentRecord:
        self.flush()
        return super().record()

    def pose(self, name: str, stored: Any) -> None:
        if name in MOTION and name not in self.assigned:
            self.assigned = (*self.assigned, name)
        super().pose(name, stored)

    def problems(self, assets: Assets) -> Iterator[str]:
        from .outlines import fault_of

        if self.component.enabled and (fault := self.rival() or fault_of(self.component.object)):
            yield f"RigidBody: {fault}"
        elif self.component.enabled and not self._can_be_held():
            yield "RigidBody: there is no collider on or below the object, so it falls through everything. Add one."

    def _can_be_held(self) -> bool:
        from .joint import Joint

        parts = subtree(self.component.object)
        return any(isinstance(each, (Collider, Joint)) for obj in parts for each in obj.components)

    def rival(self) -> str:
        body = of_family(self.component.object, Body)
        return "a Body moves the same object. Remove one, or switch it off." if body and body.enabled else ""


class RigidBody(Component):
    """Moves its object by gravity, forces and collisions, using the solid colliders on it and below it."""

    __slots__ = ()
    __greenroom__: ClassVar[RigidBodyState]

    mass: float = field(1.0, min=1e-6, max=1e12, unit="kg", help="Spread evenly through its solid colliders.")
    friction: float = field(0.5, min=0, max=100, help="0 is ice and 1 is rubber. Of two bodies, the lower counts.")
    bounce: float = field(0.0, min=0, max=1, help="The share of its speed that a hit leaves. The higher counts.")
    damping: float = field(0.0, min=0, max=1e6, unit="/s", help="Slows it as air or water would.")
    angular_damping: float = field(0.05, min=0, max=1e6, unit="/s", help="Slows its turning.")
    gravity_scale: float = field(1.0, min=-1e6, max=1e6, help="Multiplies 9.81 m/s² along -Y. With 0 it floats.")
    lock_position: Axes = field("none", help="The scene's axes that it cannot move along.")
    lock_rotation: Axes = field("none", help="The scene's axes that it cannot turn about.")
    continuous: bool = field(False, help="Never pass through thin things that move. Still ones always stop it.")
    can_sleep: bool = field(True, help="Once at rest it costs nothing, until something disturbs it.")
    velocity: Annotated[Converted[glm.dvec3, VectorLike], _MOTION_TYPE] = field(
        (0, 0, 0), unit="m/s", help="Of its centre of mass, along the scene's axes."
    )
    angular_velocity: Annotated[Converted[glm.dvec3, VectorLike], _MOTION_TYPE] = field(
        (0, 0, 0), unit="°/s", help="About the scene's axes."
    )

    @property
    def sleeping(self) -> bool:
        """Whether it has come to rest. Set it to wake the body, or to hold it still until something disturbs it."""
        state = state_of(self)
        return state.solver is not None and state.solver.is_asleep(state)

    @sleeping.setter
    def sleeping(self, value: bool) -> None:
        self._solver().set_asleep(state_of(self), bool(value))

    def apply_force(self, force: VectorLike, point: VectorLike | None = None) -> None:
        """Push with newtons throughout the next step, at a point of the scene or else at the centre of mass."""
        self._solver().add_force(state_of(self), _vector(force, "force"), ZERO, _point(point))

    def apply_torque(self, torque: VectorLike) -> None:
        """Turn with newton metres about the scene's axes, throughout the next step."""
        self._solver().add_force(state_of(self), ZERO, _bounded(triple(torque, "torque"), "torque"), None)

    def apply_impulse(self, impulse: VectorLike, point: VectorLike | None = None) -> None:
        """Change its momentum at once by newton seconds, at a point of the scene or else at the centre of mass."""
        self._solver().apply_impulse(state_of(self), _vector(impulse, "impulse"), _point(point))

    def _solver(self) -> RigidBodies:
        living(self.object)
        solver: RigidBodies = state_of(self).system
        return solver


def in_radians(degrees: Vec3) -> Vec3:
    return radians(degrees[0]), radians(degrees[1]), radians(degrees[2])


def _bounded(vector: Vec3, what: str) -> Vec3:
    for part in vector:
        _MOTION_TYPE.range.hold(part, what)
    return vector


def _vector(value: Any, what: str) -> Vec3:
    """Three numbers, or two for a 2D body."""
    if hasattr(value, "__len__") and len(value) == 2:
        value = (*numbers(value, 2, what), 0.0)
    return _bounded(triple(value, what), what)


def _point(value: Any) -> Vec3 | None:
    return None if value is None else _vector(value, "point")
