"""GameObject and Actor: the handles through which a scene is read and edited."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from math import isfinite
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, SupportsIndex, TypedDict, TypeVar, Unpack, cast
from unicodedata import normalize

from pyglm import glm

from greenroom.core.errors import (
    DestroyedError,
    InvalidTypeError,
    InvalidValueError,
    NotFoundError,
    UnknownFieldError,
    did_you_mean,
)

from . import attachment, edits, geometry, lookups, subtrees, tree, world
from .builder import spawn
from .component import Component, key_order, short_name
from .component_state import state_of
from .geometry import Orientation
from .names import checked_name, name_taken, unique_name
from .overrides import OVERRIDE_BITS
from .own_fields import DEFAULTS, OWN_FIELDS
from .snapshots import snapshot
from .transform_kernels import BY_NEW_EULER, BY_QUATERNION, euler_of
from .values import ZERO, Handle, flag, scale, shown, triple
from .vectors import FrozenMatrix, FrozenQuaternion, vector3, with_part

if TYPE_CHECKING:
    from pathlib import Path, PurePath

    from numpy.typing import ArrayLike

    from greenroom.api import Scene

    from .graph import Graph

C = TypeVar("C", bound=Component)
Numbers = Iterable[float]
_blank = object.__new__


class Initial(TypedDict, total=False):
    """The keywords that `create`, `create_actor`, `instantiate` and `clone` share."""

    position: Numbers
    rotation: Numbers
    quaternion: Orientation
    scale: Numbers | float
    shear: Numbers
    active: bool
    tags: Iterable[str]


def checked_initial(given: Any) -> dict[str, Any]:
    """Validate the keywords of `Initial`, and return their stored values by field."""
    stored: dict[str, Any] = {}
    for field, value in given.items():
        if field in DEFAULTS:
            stored[field] = OWN_FIELDS[field].field_type.check(value, field)
        elif field != "quaternion":
            raise UnknownFieldError(f"An object has no {field!r}.{did_you_mean(field, Initial.__annotations__)}")
        elif "rotation" in given:
            raise InvalidValueError("Give rotation or quaternion, not both: they are the same thing.")
        else:
            stored["rotation"] = geometry.checked_quaternion(value, field)
    return stored


class GameObject(Handle):
    """A named object with a transform, children and components. Make one with `create`, `clone` or `instantiate`."""

    __slots__ = (
        "_actor",
        "_alive",
        "_components",
        "_first",
        "_graph",
        "_last",
        "_name",
        "_next",
        "_origin",
        "_parent",
        "_previous",
        "_row",
        "_tags",
    )
    _is_actor: ClassVar[bool] = False
    _actor: Actor
    _alive: bool
    _components: dict[str, Component]
    _first: GameObject | None
    _graph: Graph
    _last: GameObject | None
    _name: str
    _next: GameObject | None
    _origin: tuple[int, int] | None
    _parent: GameObject | None
    _previous: GameObject | None
    _row: int
    """The row in the transform columns, or 0 once the object is freed."""
    _tags: tuple[str, ...]

    def __init__(self, *_arguments: Any, **_options: Any) -> None:
        raise InvalidTypeError("An object cannot exist outside a scene. Use scene.create or scene.create_actor.")

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._name!r}{'' if self._alive else ', destroyed'}>"

    def __reduce_ex__(self, protocol: SupportsIndex) -> NoReturn:
        raise InvalidTypeError(
            f"{self._name!r} is part of a scene, and cannot be copied or pickled. Use its clone(), or keep its id."
        )

    def _gone(self) -> NoReturn:
        raise DestroyedError(f"{self._name!r} was destroyed. Check `alive` before using an object that may be.")

    def _readable(self) -> GameObject:
        return self if self._row else self._gone()

    def _living(self) -> GameObject:
        return self if self._alive else self._gone()

    @property
    def id(self) -> int:
        """A positive integer that stays the same through saves, renames and undo."""
        return self._id

    @property
    def alive(self) -> bool:
        """False from the moment the object is destroyed."""
        return self._alive

    @property
    def name(self) -> str:
        """Any non-empty text, unique within the object's Actor."""
        return self._name

    @name.setter
    def name(self, value: str) -> None:
        edits.rename(self._living(), checked_name(value))

    @property
    def scene(self) -> Scene:
        """The scene that the object is in."""
        return self._readable()._graph.host.scene

    @property
    def parent(self) -> GameObject | None:
        """The parent object, or None for the root."""
        return self._readable()._parent

    @property
    def children(self) -> tuple[GameObject, ...]:
        """The direct children, in order."""
        return tuple(tree.children(self._readable()))

    @property
    def actor(self) -> Actor:
        """The nearest ancestor Actor, whose name scope holds this object. For the root, the root itself."""
        return self._readable()._actor

    @property
    def components(self) -> tuple[Component, ...]:
        """Built-in components by name, then scripts by name."""
        components = self._readable()._components
        if len(components) < 2:
            return tuple(components.values())
        return tuple([components[key] for key in sorted(components, key=key_order)])

    @property
    def active(self) -> bool:
        """An inactive object and its descendants are not drawn, updated or collided with."""
        return bool(self._graph.cells.active[self._row or self._gone()])

    @active.setter
    def active(self, value: bool) -> None:
        edits.edit(self, "active", flag(value, "active"))

    @property
    def active_in_hierarchy(self) -> bool:
        """Whether this object and all its ancestors are active."""
        return bool(self._graph.cells.active_in_hierarchy[self._row or self._gone()])

    @property
    def tags(self) -> frozenset[str]:
        """Words to group objects by. Add one with `obj.tags |= {"enemy"}`."""
        return frozenset(self._readable()._tags)

    @tags.setter
    def tags(self, value: Iterable[str]) -> None:
        edits.edit(self, "tags", OWN_FIELDS["tags"].field_type.check(value, "tags"))

    @property
    def position(self) -> glm.dvec3:
        """The local position: metres from the parent, along the parent's axes."""
        cells, at = self._graph.cells.position, (self._row or self._gone()) * 3
        return vector3(self._set_part, "position", cells[at], cells[at + 1], cells[at + 2])

    @position.setter
    def position(self, value: Numbers) -> None:
        edits.edit(self, "position", triple(value, "position"))

    @property
    def rotation(self) -> glm.dvec3:
        """Euler angles in degrees, applied about Z, then X, then Y."""
        cells, row = self._graph.cells, self._row or self._gone()
        if cells.rotation_mode[row] == BY_QUATERNION:
            return vector3(self._set_part, "rotation", *euler_of(*cells.quaternion[row * 4 : row * 4 + 4]))
        euler, at = cells.euler, row * 3
        return vector3(self._set_part, "rotation", euler[at], euler[at + 1], euler[at + 2])

    @rotation.setter
    def rotation(self, value: Numbers) -> None:
        edits.edit(self, "rotation", triple(value, "rotation"))

    @property
    def quaternion(self) -> glm.dquat:
        """The same rotation as `rotation`. Whichever was assigned last is stored."""
        return FrozenQuaternion(geometry.as_quaternion(edits.read(self._readable(), "rotation")))

    @quaternion.setter
    def quaternion(self, value: Orientation) -> None:
        edits.edit(self, "rotation", geometry.checked_quaternion(value, "quaternion"))

    @property
    def quaternion_xyzw(self) -> tuple[float, float, float, float]:
        """`quaternion` as numbers with w last, as SciPy and glTF have it."""
        turn = self.quaternion
        return turn.x, turn.y, turn.z, turn.w

    @quaternion_xyzw.setter
    def quaternion_xyzw(self, value: Numbers) -> None:
        edits.edit(self, "rotation", geometry.ordered_quaternion(value, "xyzw"))

    @property
    def quaternion_wxyz(self) -> tuple[float, float, float, float]:
        """`quaternion` as numbers with w first, as pyglm and MuJoCo have it."""
        turn = self.quaternion
        return turn.w, turn.x, turn.y, turn.z

    @quaternion_wxyz.setter
    def quaternion_wxyz(self, value: Numbers) -> None:
        edits.edit(self, "rotation", geometry.ordered_quaternion(value, "wxyz"))

    @property
    def scale(self) -> glm.dvec3:
        """The local scale along each of the object's axes. A negative factor mirrors."""
        return vector3(self._set_part, "scale", *edits.read(self._readable(), "scale"))

    @scale.setter
    def scale(self, value: Numbers | float) -> None:
        edits.edit(self, "scale", scale(value, "scale"))

    @property
    def shear(self) -> glm.dvec3:
        """The xy, xz and yz shear. Reparenting under a non-uniform scale sets it, to keep the world pose exact."""
        return vector3(self._set_part, "shear", *edits.read(self._readable(), "shear"))

    @shear.setter
    def shear(self, value: Numbers) -> None:
        edits.edit(self, "shear", triple(value, "shear"))

    @property
    def world_position(self) -> glm.dvec3:
        """The position in world space, in metres."""
        self._graph.transforms.refresh(self)
        cells, at = self._graph.cells.world, (self._row or self._gone()) * 12
        return vector3(self._set_part, "world_position", cells[at + 3], cells[at + 7], cells[at + 11])

    @world_position.setter
    def world_position(self, value: Numbers) -> None:
        world.set_position(self._living(), glm.dvec3(*triple(value, "world_position")))

    @property
    def world_quaternion(self) -> glm.dquat:
        """The rotation in world space."""
        return FrozenQuaternion(world.quaternion(self._readable()))

    @world_quaternion.setter
    def world_quaternion(self, value: Orientation) -> None:
        world.set_quaternion(self._living(), geometry.checked_quaternion(value, "world_quaternion"))

    @property
    def world_matrix(self) -> glm.dmat4:
        """The matrix from local space to world space."""
        return FrozenMatrix(self._graph.transforms.world_matrix(self._readable()))

    @world_matrix.setter
    def world_matrix(self, value: glm.dmat4 | glm.mat4 | ArrayLike) -> None:
        world.set_matrix(self._living(), value)

    @property
    def world_scale(self) -> glm.dvec3:
        """The scale along each of the object's own axes, with that of its ancestors."""
        return world.scale(self._readable())

    @property
    def forward(self) -> glm.dvec3:
        """The object's -Z in world space, of length 1. Cameras and lights point this way."""
        return world.direction(self._readable(), 0, 0, -1)

    @property
    def right(self) -> glm.dvec3:
        """The object's +X in world space, of length 1."""
        return world.direction(self._readable(), 1, 0, 0)

    @property
    def up(self) -> glm.dvec3:
        """The object's +Y in world space, of length 1."""
        return world.direction(self._readable(), 0, 1, 0)

    @property
    def bounds(self) -> tuple[glm.dvec3, glm.dvec3] | None:
        """The least and the greatest corner, in world space, around the shapes of this object and all below it."""
        return self._graph.host.bounds(self._readable())

    @property
    def prefab(self) -> Path | None:
        """The scene file, model or map that this Actor is an instance of. None for any other object."""
        from pathlib import Path

        instance = self._readable()._graph.instances.get(self._id)
        return None if instance is None else Path(instance.path)

    def _set_part(self, field: str, axis: int, value: Any) -> None:
        graph, row = self._graph, self._row
        plain = type(value) is float and isfinite(value) and self._alive
        # Fast path: scripts do this for many objects per step, so skip `edit` when nothing is being recorded.
        if plain and graph.listener is None:
            cells = graph.cells
            if self._origin is not None and field in OVERRIDE_BITS:
                cells.overridden[row] |= OVERRIDE_BITS[field]
            if field == "position":
                cells.position[row * 3 + axis] = value + 0.0
                return graph.transforms.touch(row)
            if field == "rotation" and cells.rotation_mode[row] != BY_QUATERNION:
                cells.euler[row * 3 + axis] = value + 0.0
                cells.rotation_mode[row] = BY_NEW_EULER
                return graph.transforms.touch(row)
        return setattr(self, field, with_part(getattr(self, field), axis, value, field))

    def look_at(self, target: GameObject | Numbers, up: Numbers = (0, 1, 0)) -> None:
        """Rotate so that -Z points at an object or at a world position."""
        point = target.world_position if isinstance(target, GameObject) else triple(target, "target")
        world.look_at(self._living(), glm.dvec3(*point), glm.dvec3(*triple(up, "up")))

    def create(self, name: str | None = None, *components: Component, **initial: Unpack[Initial]) -> GameObject:
        """Create a child. Raises if the name is taken. With no name, a unique one is generated."""
        return self._create(False, name, components, initial)

    def create_actor(self, name: str | None = None, *components: Component, **initial: Unpack[Initial]) -> Actor:
        """Create a child Actor, which has its own name scope."""
        return cast(Actor, self._create(True, name, components, initial))

    def _create(self, actor: bool, name: str | None, components: tuple[Component, ...], initial: Any) -> GameObject:
        """Create a child, mutating `initial`. The common case avoids function calls, which are most of its cost."""
        if not self._alive:
            self._gone()
        graph = self._graph
        scope: Actor = self if self._is_actor else self._actor  # type: ignore[assignment]
        position = triple(initial.pop("position"), "position") if "position" in initial else ZERO
        stored = checked_initial(initial) if initial else None
        if name is not None:
            if not (type(name) is str and name and name.isascii()):
                name = checked_name(name)
            if name in scope._names:
                raise name_taken(name, scope._name)
        if components:
            attachment.check_new(components, name or "The new object", attachment.NO_COMPONENTS)
        if name is None:
            name = unique_name("Actor" if actor else "Object", scope._names, scope._counters)
        child = _blank(Actor if actor else GameObject)
        spawn(graph, child, graph.new_id(), name, self, scope, position)
        graph.structure_version += 1
        if stored:
            for field, value in stored.items():
                subtrees.set_initial(child, field, value)
        if components:
            for component in components:
                attachment.anchor_paths(component, graph)
                attachment.put_on(child, component)
        if graph.listener is not None:
            subtrees.note_arrival(child)
        return child

    def instantiate(self, path: str | PurePath, name: str | None = None, **initial: Unpack[Initial]) -> Actor:
        """Create a prefab instance of a scene file or a model, as a child Actor."""
        name = None if name is None else checked_name(name)
        return self._graph.host.instantiate(self._living(), path, name, checked_initial(initial))

    def clone(
        self, name: str | None = None, *, parent: GameObject | None = None, **initial: Unpack[Initial]
    ) -> GameObject:
        """Copy this object and its descendants, as the last child of its parent or of `parent`.

        References among the copied objects point to the copies.
        """
        parent = self._living()._parent if parent is None else _object(parent)._living()
        if parent is None:
            raise InvalidValueError("The root has no parent to put a copy under. Say which with parent=.")
        stored = checked_initial(initial)
        records = snapshot(self._living())
        (copy,) = subtrees.paste(records, parent, name=None if name is None else checked_name(name))
        for field, value in stored.items():
            edits.edit(copy, field, value)
        return copy

    def add_child(self, child: GameObject, keep_world: bool = True, index: int | None = None) -> None:
        """Reparent `child` to this object, last or at `index`. It keeps its world pose unless `keep_world` is False."""
        before = None
        if index is not None:
            if not hasattr(index, "__index__"):
                raise InvalidTypeError(f"index must be a whole number, not {shown(index)}.")
            before = tree.sibling_for(child, self, index.__index__())
        edits.move(_object(child)._living(), self._living(), before, keep_world)

    def destroy(self) -> None:
        """Remove this object and its descendants from the scene."""
        if self._readable()._alive:
            subtrees.destroy(self)

    def walk(self) -> Iterator[GameObject]:
        """Iterate over all descendants, parents first. Any that is destroyed during the iteration is skipped."""
        below = tree.subtree(self._readable())[1:]
        return (obj for obj in below if obj._alive) if self._alive else iter(below)

    def add(self, component: C) -> C:
        """Attach a component to this object, and return it."""
        attachment.add(self._living(), component)
        return component

    def get(self, cls: type[C]) -> C | None:
        """The component of that class or of a subclass, or None."""
        if not (isinstance(cls, type) and issubclass(cls, Component)):
            raise InvalidTypeError(f"get takes a component class, such as Camera, not {shown(cls)}.")
        return cast("C | None", attachment.find(self._readable(), cls))

    def require(self, cls: type[C]) -> C:
        """Like `get`, but raises KeyError if there is none."""
        if (found := self.get(lookups.checked_class(cls, "require"))) is None:
            present = ", ".join(short_name(state_of(each).key) for each in self.components) or "no components"
            raise NotFoundError(f"{self._name!r} has no {cls.__name__}. It has {present}.")
        return found

    def get_in_children(self, cls: type[C]) -> C | None:
        """Like `get`, from this object or else from the first of its descendants that has one."""
        if (own := self.get(lookups.checked_class(cls, "get_in_children"))) is not None:
            return own
        return next((found for obj in self.find_all(component=cls) if (found := obj.get(cls)) is not None), None)

    def get_in_parent(self, cls: type[C]) -> C | None:
        """Like `get`, from this object or else from the nearest of its ancestors that has one."""
        obj: GameObject | None = self
        lookups.checked_class(cls, "get_in_parent")
        while obj is not None:
            if (found := obj.get(cls)) is not None:
                return found
            obj = obj._parent
        return None

    def find_all(
        self, name: str | None = None, *, tag: str | None = None, component: type[Component] | None = None
    ) -> list[GameObject]:
        """The descendants that meet every given condition, in the order of `walk`. `name` may hold * and ?."""
        return lookups.find_all(self._readable(), name, tag, component)

    def remove(self, component: Component | type[Component]) -> None:
        """Remove a component, given the instance or its class."""
        found = component if isinstance(component, Component) else self.get(component)
        if found is None or state_of(found).object is not self._living():
            label = (component if isinstance(component, type) else type(component)).__name__
            raise InvalidValueError(f"{self._name!r} has no such {label}.")
        attachment.remove(self, found)


class Actor(GameObject):
    """A GameObject with a name scope: it finds its descendants by name, down to and including nested Actors."""

    __slots__ = ("_counters", "_names")
    _is_actor = True
    _counters: dict[str, int]
    _names: dict[str, GameObject]
    __iter__ = None  # Python would otherwise try actor[0].

    def find(self, name: str) -> GameObject | None:
        """The object of that name, or None."""
        found = self._names.get(name) if self._row else self._gone()
        if found is None and isinstance(name, str) and not name.isascii():
            return self._names.get(normalize("NFC", name))
        return found

    def __getitem__(self, name: str) -> Any:
        """Like `find`, but a missing name raises KeyError. Typed Any, so that `scene["Sun"]["Earth"]` checks."""
        found = self.find(name)
        if found is None:
            raise NotFoundError(f"{self._name!r} has no object named {name!r}.{self._hint(str(name))}")
        return found

    def __contains__(self, item: object) -> bool:
        if isinstance(item, GameObject):
            return self.find(item._name) is item
        return isinstance(item, str) and self.find(item) is not None

    def _hint(self, name: str) -> str:
        for inner in self._names.values():
            if isinstance(inner, Actor) and name in inner:
                return f" There is one inside the Actor {inner._name!r}: use [{inner._name!r}][{name!r}]."
        return did_you_mean(name, list(self._names)[:5000])


def _object(value: Any) -> GameObject:
    if not isinstance(value, GameObject):
        raise InvalidTypeError(f"{shown(value)} is not a GameObject.")
    return value


create_child = GameObject._create
"""The implementation of `create`, for a caller that has already packed the arguments."""
