"""The engine's state for a component, kept under one reserved name so that a script's attributes cannot collide."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, Protocol, TypeVar

import numpy as np

from greenroom.core.errors import GreenroomError, InvalidValueError, UnknownFieldError, did_you_mean

from .changes import FieldChange
from .containers import Binding
from .field_types import FieldType
from .fields import Field
from .overrides import note_field, override_for
from .records import ComponentRecord
from .values import UNSET, Handle, asset_paths, referred_ids
from .vectors import with_part

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from greenroom.assets.cache import Assets
    from greenroom.assets.material import Material
    from greenroom.components.scenery import Batch
    from greenroom.spatial.rays import Ray

    from .columns import Floats
    from .component import Component
    from .graph import Graph
    from .objects import GameObject
    from .point_set import PointSet

C = TypeVar("C", bound="Component")
S = TypeVar("S", covariant=True)
NO_VALUES: dict[str, Any] = {}


@dataclass(eq=False, slots=True)
class ClassInfo:
    """The metadata of a component class."""

    name: str
    key: str
    """A built-in's class name, or `path:Class` for a user's."""
    fields: dict[str, Field]
    family: type[Component]
    """The direct subclass of Component whose table this class shares."""
    state_type: type[ComponentState[Any]]
    is_built_in: bool
    """Whether it is or derives from a component that a system reads."""
    is_users: bool
    """Whether creating an instance runs user code."""

    def field(self, name: str) -> Field:
        if name not in self.fields:
            raise UnknownFieldError(f"{self.name} has no field {name!r}.{did_you_mean(name, self.fields)}")
        return self.fields[name]


class _HasState(Protocol[S]):
    @property
    def __greenroom__(self) -> S: ...


if TYPE_CHECKING:

    def state_of(component: _HasState[S], /) -> S: ...
    def class_info(component_or_class: Any, /) -> ClassInfo: ...
else:
    state_of, class_info = attrgetter("__greenroom__"), attrgetter("__greenroom_class__")


class ComponentState(Generic[C]):
    """A component's values and engine hooks. A built-in extends it by annotating `__greenroom__` with a subclass.

    `values` and `unknown_fields` are replaced, never mutated, so records and prefab instances can share them.
    """

    __slots__ = ("bindings", "component", "key", "object", "slot", "unknown_fields", "values")

    dependents: ClassVar[dict[str, tuple[str, ...]]] = {}
    """For merging: maps a field to the fields whose values change meaning when it changes."""
    optional_references: ClassVar[tuple[str, ...]] = ()
    """The fields in which a reference to a missing object is not reported as a problem."""
    is_outside_saves = False
    """Whether a saved game leaves the object, and all below it, as the level has them. That suits a menu."""
    is_ground: ClassVar[bool] = False
    """Whether this is terrain: objects are placed on it by their centres, like trees on a slope, and never below it."""
    moves: ClassVar[Literal["never", "perhaps", "surely"]] = "never"
    """Whether it moves its object in a run. Indirect light is not solved again for what moves."""

    def __init__(self, component: C, key: str, values: dict[str, Any], unknown_fields: dict[str, Any]) -> None:
        self.component = component
        self.key = key
        self.values = values
        """The stored values of the fields that were assigned. Other fields have their defaults."""
        self.unknown_fields = unknown_fields
        """Values that the class does not accept, preserved for saving."""
        self.object: GameObject | None = None
        self.slot = -1
        """The component's index in its family's table, or -1 while it is in no scene."""
        self.bindings: dict[str, Binding] | None = None
        """The Binding of each list or dict field that has been read."""

    @property
    def info(self) -> ClassInfo:
        return class_info(self.component)

    @property
    def system(self) -> Any:
        """The scene's system for this family of components."""
        return self.component.object._graph.host.system(self.info.family)

    def declarations(self) -> dict[str, Field]:
        """The fields to show. They are its class's, unless they come from a file, as a shader's uniforms do."""
        return self.info.fields

    def declaration(self, name: str) -> Field:
        return self.info.field(name)

    def stored(self, name: str) -> Any:
        if self.bindings and name in self.bindings and not self.info.is_built_in:
            self.bindings[name].flush()
        values = self.values
        return values[name] if name in values else class_info(self.component).fields[name].default

    def data(self) -> dict[str, Any]:
        """The stored values of all assigned fields, including unknown fields."""
        self.flush()
        return self.unknown_fields | self.values

    def referred_ids(self) -> list[int]:
        fields = self.info.fields
        values = [value for name, value in self.values.items() if fields[name].holds_references]
        return referred_ids((*values, self.unknown_fields)) if values or self.unknown_fields else []

    def container(self, declared: Field, stored: Any) -> Any:
        if self.bindings is None:
            self.bindings = {}
        if declared.name not in self.bindings:
            self.bindings[declared.name] = Binding(self, declared, stored)
            if self.object is not None:
                self.object._graph.has_bindings = True
        return self.bindings[declared.name].value

    def flush(self) -> None:
        for binding in self.bindings.values() if self.bindings else ():
            binding.flush()

    def checked(self, declared: Field, value: Any, field_type: FieldType | None = None) -> Any:
        """Validate a field's value, or an item of it if `field_type` is given, and return the stored form."""
        field_type = field_type or declared.field_type
        stored = field_type.check(value, declared.label)
        if (obj := self.object) is None:
            return stored
        if declared.holds_references and _refers_outside(value, obj._graph):
            raise InvalidValueError(f"{declared.label} cannot refer to an object of another scene.")
        if declared.holds_paths:
            stored = field_type.anchored(stored, obj._graph.folder)
        return stored

    def assign(self, declared: Field, value: Any) -> None:
        stored = self.checked(declared, value)
        if self.bindings and (former := self.bindings.get(declared.name)) and former.value is not value:
            former.attached = False
            del self.bindings[declared.name]
        self.edit(declared.name, stored)
        if declared.holds_paths and self.object is not None:
            self.object._graph.host.refresh_files(asset_paths(stored))

    def set_part(self, name: str, axis: int, value: Any) -> None:
        self.assign(self.info.fields[name], with_part(self.stored(name), axis, value, name))

    def reset(self, name: str) -> None:
        """Reset a field to its default. Inside a prefab instance, the default is recorded as an override."""
        fields, in_instance = self.info.fields, self.object is not None and self.object._origin is not None
        self.edit(name, fields[name].default if in_instance and name in fields else UNSET)

    def edit(self, name: str, stored: Any) -> None:
        """Edit a field: record the change, note the override, and store the value.

        Every field edit goes through here.
        """
        obj = self.object
        if obj is not None and obj._alive:
            listener = obj._graph.listener
            if listener is not None:
                old = self.values.get(name, self.unknown_fields.get(name, UNSET))
                if old != stored:
                    listener(FieldChange(obj._id, self.key, name, old, stored))
            if obj._origin is not None:
                note_field(obj, self.key, name, override_for(self, name, stored))
        elif obj is not None and not obj._row:
            obj._gone()
        self.pose(name, stored)

    def store_unheard(self, name: str, stored: Any) -> None:
        """Edit a field without recording the change in the undo history."""
        if self.object is None or not self.object._alive:
            self.pose(name, stored)
            return
        with self.object._graph.listening(None):
            self.edit(name, stored)

    def pose(self, name: str, stored: Any) -> None:
        """Store a checked value without making it an edit."""
        if name in self.unknown_fields:
            self.unknown_fields = _without(self.unknown_fields, name)
        self.values = _without(self.values, name) if stored is UNSET else {**self.values, name: stored}
        if self.bindings and name in self.bindings:
            self.bindings[name].follow(self.values.get(name, self.info.fields[name].default))
        self.note_changed()

    def restore(self, name: str, stored: Any) -> None:
        """Restore a recorded value. If the current class rejects it, it is preserved as an unknown field."""
        record = component_record(self.key, type(self.component), {} if stored is UNSET else {name: stored})
        self.pose(name, record.values.get(name, UNSET))
        if record.unknown_fields:
            self.unknown_fields = self.unknown_fields | record.unknown_fields

    def note_changed(self) -> None:
        """Mark the component as changed, so that every system and pass reads it again."""
        if self.slot >= 0 and self.object is not None:
            self.object._graph.tables.of(class_info(self.component).family).note_changed(self.slot)

    def record(self) -> ComponentRecord:
        if self.bindings:
            self.flush()
        return ComponentRecord(self.key, type(self.component), self.values, self.unknown_fields)

    def take(self, record: ComponentRecord) -> None:
        self.key, self.values, self.unknown_fields = record.key, record.values, record.unknown_fields
        for name, binding in list(self.bindings.items()) if self.bindings else ():
            if binding.declared is self.info.fields.get(name):
                binding.follow(self.values.get(name, binding.declared.default))
            elif self.bindings:
                self.bindings.pop(name).attached = False

    def problems(self, assets: Assets) -> Iterable[str]:
        """Further problems for `Scene.problems`. Called on a built-in component whose fields and files are valid."""
        return ()

    def pin_to_assets(self, assets: Assets) -> None:
        """Store in the fields whatever the component needs to keep its meaning when one of its files changes."""

    def bounds(self, assets: Assets) -> Floats | None:
        """The minimum and maximum corner of the component's shape, in local space. None if it has no shape."""
        return None

    def vertices(self, assets: Assets) -> Floats:
        """(N, 3) points of the shape, for snapping and for fitting bounds."""
        box = self.bounds(assets)
        return np.zeros((0, 3)) if box is None else box[np.indices((2, 2, 2)).reshape(3, 8).T, (0, 1, 2)]

    def raycast(self, assets: Assets, ray: Ray) -> tuple[float, Floats] | None:
        """The hit distance and normal for a local-space ray. None for a miss, or if nothing can be placed on it."""
        return None

    def cell_outline(self, marked: NDArray[np.bool_], x: int, y: int) -> Floats:
        """For a component with a grid: the (N, 2, 3) edges around the marked cells, in local space.

        `marked` starts at cell x, y. Its outermost cells serve only as neighbours.
        """
        return np.zeros((0, 2, 3))

    def point_outline(self, points: PointSet) -> Floats:
        """For a component with a point set: (N, 2, 3) edges that mark these points, in local space."""
        return np.zeros((0, 2, 3))

    def steered(self) -> Iterable[int]:
        """The ids of the objects that it moves in a run, besides what `moves` says."""
        return ()

    def scenery(self, assets: Assets) -> Iterable[Batch]:
        """What it shows, in world space, for indirect light. MeshRenderers and generated meshes need not say."""
        return ()

    def files_behind(self) -> Iterable[str]:
        """The files that it uses through those that its fields name, such as the meshes of a prefab."""
        return ()

    def materials(self, assets: Assets) -> Iterable[Material]:
        """The materials that it is drawn with."""
        return ()

    def shape_key(self) -> object:
        """A cache key for `bounds`: components with equal keys share the result. None disables sharing."""
        return None

    def is_deformed(self, assets: Assets) -> bool:
        """Whether the shape is skinned or morphed, so that `bounds` is valid for one pose only."""
        return False

    @classmethod
    def reshaped(cls, graph: Graph) -> Iterable[int]:
        """The slots whose bounds have changed since the last call without the component being edited."""
        return ()

    def extent(self, assets: Assets) -> Floats | None:
        """The world-space box to include when framing a view, for a component that is visible but has no shape."""
        return None

    def measure(self, assets: Assets) -> tuple[int, Floats, bool]:
        """For `Scene.stats`: the triangle count, points that bound the shape, and whether they are in world space."""
        return 0, self.vertices(assets), False


def component_record(key: str, cls: type[Component], data: dict[str, Any], folder: str = "") -> ComponentRecord:
    """Build a record, splitting `data` into valid values and unknown fields. Paths are relative to `folder`."""
    fields, values, unknown_fields = class_info(cls).fields, {}, {}
    for name, value in data.items():
        try:
            field_type = fields[name].field_type
            stored = field_type.check(value, name)
            values[name] = field_type.anchored(stored, folder) if folder else stored
        except (KeyError, GreenroomError):
            unknown_fields[name] = value
    return ComponentRecord(key, cls, values, unknown_fields)


def _without(values: dict[str, Any], name: str) -> dict[str, Any]:
    return {other: value for other, value in values.items() if other != name}


def _refers_outside(value: Any, graph: object) -> bool:
    if isinstance(value, Handle):
        return getattr(value, "_graph", None) is not graph
    items = value.values() if isinstance(value, dict) else value if isinstance(value, (list, tuple, set)) else ()
    return any(_refers_outside(item, graph) for item in items)
