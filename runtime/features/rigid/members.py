"""A RigidBody as it stands in a world, and how it is put there and taken out."""

from typing import Any, NamedTuple

from greenroom.features.physics.collider import Collider
from greenroom.features.physics.space import Space
from greenroom.scene.component_state import class_info
from greenroom.scene.values import ZERO, Vec3

from .frames import Frame
from .outlines import Outline
from .rigid_body import MAX_SPEED, MOTION, RigidBody, RigidBodyState, in_radians
from .shapes import convex_pieces
from .world import Handle, Tag, rp
from .zones import Zone

_SETTINGS = {name: each.default for name, each in class_info(RigidBody).fields.items() if name not in MOTION}
_LOOK_AHEAD = MAX_SPEED / 60
"""The most metres along its way at which a body finds contacts, so that it stops at a surface and not in it."""
_LIVELY = 0.5
"""Looking ahead takes a little from each bounce, which shows in a body with more `bounce` than this."""
_STILL_SPEED = 0.01
"""Metres a second. A body that stays slower for half a second falls asleep."""


class Plan(NamedTuple):
    """All that a body is made from, but for where it is and how it moves."""

    state: RigidBodyState
    settings: dict[str, Any]
    parts: tuple[tuple[Collider, Outline], ...]

    @property
    def is_2d(self) -> bool:
        return bool(self.parts) and self.parts[0][1].is_2d

    @property
    def is_continuous(self) -> bool:
        return bool(self.settings["continuous"]) or any(outline.fast for _, outline in self.parts)

    def is_like(self, other: "Plan") -> bool:
        return (self.state, self.settings, len(self.parts)) == (other.state, other.settings, len(other.parts)) and all(
            one[0] is two[0] and one[1].is_like(two[1]) for one, two in zip(self.parts, other.parts, strict=True)
        )

    def free(self, lock: str, vector: Vec3) -> Vec3:
        """A vector without its parts along the axes that a lock holds."""
        held = self.locked(lock)
        return (0.0 if "x" in held else vector[0], 0.0 if "y" in held else vector[1], 0.0 if "z" in held else vector[2])

    def locked(self, lock: str) -> str:
        flat = ("z" if lock == "lock_position" else "xy") if self.is_2d else ""
        return "".join(axis for axis in "xyz" if axis in flat or axis in self.settings[lock])


class Member(NamedTuple):
    plan: Plan
    zone: Zone
    handle: Handle
    colliders: tuple[Handle, ...]
    reach: float
    holder: Handle | None
    """The fixed body that its locked axes are tied to."""

    def read(self) -> Any:
        return self.zone.world.body(self.handle)

    def edit(self) -> Any:
        return self.zone.world.edit_body(self.handle)


def settings_of(state: RigidBodyState) -> dict[str, Any]:
    return {name: state.values.get(name, default) for name, default in _SETTINGS.items()}


def give_velocities(member: Member, names: tuple[str, ...]) -> None:
    plan, body = member.plan, member.edit()
    if "velocity" in names:
        x, y, z = plan.free("lock_position", plan.state.values.get("velocity", ZERO))
        share = MAX_SPEED / max((x * x + y * y + z * z) ** 0.5, MAX_SPEED)
        body.linvel = x * share, y * share, z * share
    if "angular_velocity" in names:
        body.angvel = plan.free("lock_rotation", in_radians(plan.state.values.get("angular_velocity", ZERO)))
    plan.state.assigned = ()


def build(space: Space, plan: Plan, zone: Zone, frame: Frame, *, is_asleep: bool) -> Member:
    settings, world = plan.settings, zone.world
    mass, held = settings["mass"], plan.locked("lock_position")
    builder = (
        rp.RigidBody.dynamic()
        .position(world.place(frame))
        .linear_damping(settings["damping"])
        .angular_damping(settings["angular_damping"])
        .gravity_scale(0.0 if "y" in held else settings["gravity_scale"])
        .ccd_enabled(plan.is_continuous)
        .soft_ccd_prediction(_LOOK_AHEAD if plan.is_continuous else 0.0)
        .can_sleep(settings["can_sleep"])
        .enabled_rotations(tuple(axis not in plan.locked("lock_rotation") for axis in "xyz"))
        .enabled_translations((held != "xyz",) * 3)
    )
    pieces = [(*part, piece) for part in plan.parts for piece in convex_pieces(space, space.proxy_of(part[0]), part[1])]
    if not pieces:
        builder = builder.additional_mass_properties(rp.MassProperties(ZERO, mass, (mass / 6,) * 3))
    handle, colliders = world.add_body(builder), []
    total = sum(piece.size for _, _, piece in pieces)
    for collider, outline, piece in pieces:
        share = mass * piece.size / total
        builder = rp.Collider.new(piece.shape).position(piece.pose).mass(share)
        if outline.is_2d and outline.kind == "round":
            # A circle collides as a ball, but turns as a disc.
            inertia = share * piece.shape.as_ball().radius ** 2 / 2
            builder = builder.mass_properties(rp.MassProperties(ZERO, share, (inertia,) * 3))
        if piece.shape.as_convex_polyhedron() is None:
            # It needs no backing behind a mesh. The rest of the scenery asks to meet it.
            builder = builder.active_collision_types(rp.ActiveCollisionTypes.DYNAMIC_DYNAMIC)
        builder = builder.friction(settings["friction"]).restitution(settings["bounce"])
        tag = Tag(collider, outline, plan.state.component.object.id, None, outline.one_way)
        colliders.append(world.add_collider(builder, tag, handle))
    body, holder = world.edit_body(handle), None
    body.recompute_mass_properties_from_colliders(world.edit().colliders)
    if settings["can_sleep"]:
        activation = body.activation
        activation.linear_threshold = _STILL_SPEED
        body.activation = activation
    if held and held != "xyz":
        # Rapier's own lock of a single axis can take all friction away, so a joint holds the centre of mass.
        holder = world.add_body(rp.RigidBody.fixed().translation(tuple(body.center_of_mass)))
        joint = rp.GenericJointBuilder(rp.JointAxesMask(sum(1 << "xyz".index(axis) for axis in held)))
        ends = rp.RigidBodyHandle(*holder), rp.RigidBodyHandle(*handle)
        world.edit().impulse_joints.insert(*ends, joint.local_anchor2(tuple(body.local_center_of_mass)).build())
    member = Member(plan, zone, handle, tuple(colliders), max((each[2].reach for each in pieces), default=0.0), holder)
    give_velocities(member, MOTION)
    if is_asleep:
        body.sleep()
    zone.enter(handle, plan.state.slot)
    return member


def look_ahead(member: Member, is_quick: bool) -> None:
    """Only quick bodies do, since it keeps a pile from coming to rest."""
    if not member.plan.is_continuous and member.plan.settings["bounce"] <= _LIVELY:
        member.edit().soft_ccd_prediction = _LOOK_AHEAD if is_quick else 0.0


def move(member: Member, frame: Frame) -> None:
    body = member.edit()
    body.position = member.zone.world.place(frame)
    body.wake_up(True)
    if member.holder is not None:
        centre = body.position.transform_point(tuple(body.local_center_of_mass))
        member.zone.world.edit_body(member.holder).translation = tuple(centre)


def remove(member: Member) -> None:
    world = member.zone.world
    for collider in member.colliders:
        world.remove_collider(collider)
    for handle in filter(None, (member.handle, member.holder)):
        world.remove_body(handle)
    member.zone.leave(member.handle)
