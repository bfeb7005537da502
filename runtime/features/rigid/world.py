"""A Rapier world, with its own origin and the colliders that each of its shapes stands for."""

from collections.abc import Iterable
from functools import reduce
from importlib import import_module
from operator import or_
from typing import Any, NamedTuple

from pyglm import glm

from greenroom.core.constant import Packed
from greenroom.features.physics.body import Body
from greenroom.features.physics.collider import Collider
from greenroom.scene.values import Vec3

from .frames import Frame
from .outlines import Outline
from .rigid_body import MAX_SPEED


class _Rapier:
    """Imports Rapier at first use. The player imports every system to compile its kernels, whatever the scene holds."""

    def __getattr__(self, name: str) -> Any:
        value = vars(self)[name] = getattr(import_module("rapier3d"), name)
        return value


rp = _Rapier()
GRAVITY = 9.81
SUBSTEPS = 4
Handle = tuple[int, int]
"""A Rapier handle as plain numbers, which a snapshot can hold."""
_GROUP_BITS = 16
"""For 3D, and as many again for 2D. The last one is shared by all further groups."""
_UPRIGHT = 0.5
"""The least Y of a normal on which a one-way platform holds."""
_SUNK = 0.05


def plain(handle: Any) -> Handle:
    return handle.index, handle.generation


def isometry(pose: Iterable[float]) -> Any:
    x, y, z, i, j, k, w = pose
    return rp.Isometry3((x, y, z), rp.Rotation3(w, i, j, k))


class Solver(Packed):
    """The Rapier world itself. Snapshots share its bytes for as long as nothing uses it."""

    def __init__(self) -> None:
        self._packed: bytes | None = None
        self._world: Any = rp.PhysicsWorld(gravity=(0, -GRAVITY, 0))
        self._world.set_num_threads(1)
        self._world.integration_parameters.normalized_max_linear_velocity = MAX_SPEED

    def pack(self) -> bytes:
        if self._packed is None:
            self._packed = self._world.snapshot()
        return self._packed

    def unpack(self, data: bytes) -> None:
        if vars(self).get("_packed") is not data:
            self._packed, self._world = data, None

    def read(self) -> Any:
        if self._world is None:
            self._world = rp.PhysicsWorld.restore(self._packed)
            self._world.set_num_threads(1)
        return self._world

    def write(self) -> Any:
        world, self._packed = self.read(), None
        return world


class Tag(NamedTuple):
    """What a Rapier collider stands for."""

    collider: Collider
    outline: Outline
    mover: int = 0
    """The id of the object whose RigidBody moves it, or 0."""
    walker: Body | None = None
    one_way: bool = False


class World:
    def __init__(self, origin: Vec3) -> None:
        self.origin = origin
        """The solver's numbers are float32, so they are measured from a point near its bodies."""
        self.solver = Solver()
        self.tags: dict[int, Tag] = {}
        """By the index of a collider's handle."""
        self.handles: dict[Collider, tuple[Handle, ...]] = {}
        self.parted: frozenset[tuple[int, int]] = frozenset()
        """The ids of a RigidBody's object and of a collider's, where a joint lets the two overlap."""
        self.floors: dict[Body, int] = {}
        """The id of the RigidBody's object that each Body stands on."""
        self.depths: dict[tuple[int, int], float] = {}
        """How deep each collider has sunk into a one-way platform that holds it."""
        self.is_disturbed = True
        """Whether the next step has work to do even if every body sleeps."""
        self._bits: tuple[dict[str, int], dict[str, int]] = {}, {}

    def edit(self) -> Any:
        self.is_disturbed = True
        return self.solver.write()

    def body(self, handle: Handle) -> Any:
        """A live view, to be read only."""
        return self.solver.read().rigid_bodies[rp.RigidBodyHandle(*handle)]

    def edit_body(self, handle: Handle) -> Any:
        return self.edit().rigid_bodies[rp.RigidBodyHandle(*handle)]

    def local(self, point: Iterable[float]) -> Vec3:
        (x, y, z), origin = point, self.origin
        return x - origin[0], y - origin[1], z - origin[2]

    def place(self, frame: Frame) -> Any:
        return isometry(Frame(frame.rotation, glm.dvec3(*self.local(frame.position))).pose)

    def add_body(self, builder: Any) -> Handle:
        return plain(self.edit().add_body(builder))

    def remove_body(self, handle: Handle) -> None:
        self.edit().remove_body(rp.RigidBodyHandle(*handle))

    def add_collider(self, builder: Any, tag: Tag, body: Handle | None, *, is_filtered: bool = False) -> Handle:
        outline, hooks = tag.outline, rp.ActiveHooks.NONE
        shift, last = outline.is_2d * _GROUP_BITS, 1 << _GROUP_BITS - 1
        wanted = (1 << _GROUP_BITS) - 1
        if outline.collides_with is not None:
            wanted = reduce(or_, [self._bit(outline.is_2d, name) for name in outline.collides_with], 0)
            is_filtered |= wanted >= last
        if is_filtered or tag.walker or tag.one_way:
            hooks |= rp.ActiveHooks.FILTER_CONTACT_PAIRS
        if tag.one_way:
            hooks |= rp.ActiveHooks.MODIFY_SOLVER_CONTACTS
        groups = rp.InteractionGroups(
            rp.Group(self._bit(outline.is_2d, outline.group) << shift), rp.Group(wanted << shift)
        )
        builder = builder.collision_groups(groups).active_hooks(hooks)
        builder = builder.friction_combine_rule(rp.CoefficientCombineRule.MIN)
        builder = builder.restitution_combine_rule(rp.CoefficientCombineRule.MAX)
        handle = plain(self.edit().add_collider(builder, body and rp.RigidBodyHandle(*body)))
        self.tags[handle[0]] = tag
        self.handles[tag.collider] = (*self.handles.get(tag.collider, ()), handle)
        return handle

    def remove_collider(self, handle: Handle) -> None:
        self.edit().remove_collider(rp.ColliderHandle(*handle))
        collider = self.tags.pop(handle[0]).collider
        if left := tuple(each for each in self.handles.pop(collider) if each != handle):
            self.handles[collider] = left

    def _bit(self, is_2d: bool, group: str) -> int:
        bits = self._bits[is_2d]
        return 1 << bits.setdefault(group, min(len(bits), _GROUP_BITS - 1))

    def step(self, dt: float, substeps: int) -> None:
        world = self.solver.write()
        # Rapier's reference is hidden from the garbage collector, so it must not outlast the step.
        world.integration_parameters.dt, world.physics_hooks = dt, _Hooks(self, dt)
        world.integration_parameters.num_solver_iterations = substeps
        world.step()
        world.physics_hooks, self.is_disturbed = None, False


class _Hooks:
    """Rapier calls these for the pairs that its groups alone cannot decide."""

    def __init__(self, world: World, dt: float) -> None:
        self._world, self._dt, self._depths, world.depths = world, dt, world.depths, {}

    def _sides(self, context: Any) -> tuple[tuple[Tag, Tag, Any, Any, int], ...]:
        first, second = context.collider1, context.collider2
        one, other = self._world.tags[first.index], self._world.tags[second.index]
        return (one, other, first, second, 1), (other, one, second, first, -1)

    def filter_contact_pair(self, context: Any) -> Any:
        sides = self._sides(context)
        for tag, rider, own, theirs, _ in sides:
            # A Body has no give, so it would pin down what it stands on. Its weight is applied instead.
            if tag.walker and self._world.floors.get(tag.walker) == rider.mover:
                return None
            if (rider.mover, tag.collider.object.id) in self._world.parted:
                return None
            # Continuous collision asks only this hook, and would stop a fast body on its way up.
            if tag.one_way and _velocity(context, theirs).y > _velocity(context, own).y:
                low, feet = (context.colliders[each].compute_aabb().mins.y for each in (own, theirs))
                if feet < low - _SUNK:
                    return None
        return rp.SolverFlags.COMPUTE_IMPULSES if sides[0][0].outline.meets(sides[0][1].outline) else None

    def modify_solver_contacts(self, context: Any) -> None:
        for tag, _, own, theirs, sign in self._sides(context):
            if tag.one_way and context.num_solver_contacts():
                # It holds what was above it a step ago.
                closing = (_velocity(context, own) - _velocity(context, theirs)).dot(context.normal) * sign
                depth = -min(each.dist for each in context.solver_contacts)
                pair = own.index, theirs.index
                allowed = _SUNK + closing * self._dt if closing > -0.1 else 0.0
                if pair in self._depths:
                    allowed = max(allowed, self._depths[pair] + _SUNK / 5)
                if context.normal.y * sign >= _UPRIGHT and depth <= allowed:
                    self._world.depths[pair] = max(depth, self._world.depths.get(pair, 0.0))
                else:
                    context.clear_solver_contacts()


def _velocity(context: Any, collider: Any) -> Any:
    body = context.colliders[collider].parent
    return rp.Vec3.zeros() if body is None else context.bodies[body].linvel
