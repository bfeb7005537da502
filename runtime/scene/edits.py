"""Edits to an object's own fields and to its place in the hierarchy.

`edit` and `move` record a change and note an override. `store` and `put_under` only apply the change, and are used by
undo and poses.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyglm import glm

from greenroom.core.errors import InvalidValueError

from . import geometry, tree
from .changes import FieldChange, PlaceChange
from .names import name_taken
from .overrides import OVERRIDE_BITS, note_field
from .own_fields import TRANSFORM_FIELDS
from .records import INSTANCE_ROOT, OBJECT
from .values import Ref, triple

if TYPE_CHECKING:
    from .objects import Actor, GameObject


def read(obj: GameObject, field: str) -> Any:
    """The stored value of name, active, tags or a transform field."""
    if field == "name":
        return obj._name
    if field == "tags":
        return obj._tags
    transforms = obj._graph.transforms
    if field == "active":
        return bool(transforms.cells.active[obj._row])
    return transforms.columns.read(obj._row, field)


def set_tags(obj: GameObject, tags: tuple[str, ...]) -> None:
    if (lookups := obj._graph.lookups) is None or not obj._alive:
        obj._tags = tags
        return
    lookups.drop_tags(obj)
    obj._tags = tags
    lookups.add_tags((obj,))


def store(obj: GameObject, field: str, value: Any) -> None:
    graph = obj._graph
    transforms = graph.transforms
    if field in TRANSFORM_FIELDS:
        transforms.columns.write(obj._row, field, value)
        if obj._alive:
            transforms.touch(obj._row)
    elif field == "tags":
        set_tags(obj, value)
    elif field == "active":
        transforms.cells.active[obj._row] = value
        if obj._alive:
            transforms.refresh_active(obj)
    else:
        if obj._parent is not None:
            del obj._actor._names[obj._name]
            obj._actor._names[value] = obj
        obj._name = value
        graph.names_version += 1


def edit(obj: GameObject, field: str, value: Any) -> None:
    """Set a field to an already validated value, recording the change and any override."""
    if obj._alive:
        listener = obj._graph.listener
        if listener is not None and (old := read(obj, field)) != value:
            listener(FieldChange(obj._id, OBJECT, field, old, value))
        # An instance root's name is never inherited from the prefab, so renaming it is not an override.
        if obj._origin is None or (field == "name" and obj._origin[1] == INSTANCE_ROOT):
            pass
        elif listener is None and field in OVERRIDE_BITS:
            obj._graph.cells.overridden[obj._row] |= OVERRIDE_BITS[field]
        else:
            note_field(obj, OBJECT, field, value)
    elif not obj._row:
        obj._gone()
    store(obj, field, value)


def rename(obj: GameObject, name: str) -> None:
    if obj._parent is not None and obj._actor._names.get(name, obj) is not obj:
        raise name_taken(name, obj._actor._name)
    edit(obj, "name", name)


def scope_below(parent: GameObject) -> Actor:
    """The Actor whose name scope holds the children of `parent`."""
    return parent if parent._is_actor else parent._actor  # type: ignore[return-value]


def put_under(obj: GameObject, parent: GameObject, before: GameObject | None) -> None:
    graph, former = obj._graph, obj._parent
    old_scope, new_scope = obj._actor, scope_below(parent)
    if new_scope is not old_scope:
        for each in tree.subtree(obj, enter_actors=False):
            del old_scope._names[each._name]
            new_scope._names[each._name] = each
            each._actor = new_scope
    tree.detach(obj)
    tree.attach(obj, parent, before)
    if parent is not former:
        graph.transforms.follow_parent(obj, parent)
        graph.transforms.refresh_active(obj)
        graph.parents_version += 1
    else:
        # Watchers hear of it as a move, since order decides what a Solid cuts.
        graph.transforms.touch(obj._row)
    graph.structure_version += 1


def check_move(obj: GameObject, parent: GameObject) -> None:
    """Raise if `obj` cannot go under `parent`."""
    graph = obj._graph
    if parent._graph is not graph:
        raise InvalidValueError(f"{obj._name!r} is in another scene than {parent._name!r}.")
    if tree.is_within(parent, obj):
        raise InvalidValueError(
            f"{obj._name!r} cannot go under {parent._name!r}: that is a cycle, in which it is its own ancestor."
        )
    if (scope := scope_below(parent)) is not obj._actor:
        for each in tree.subtree(obj, enter_actors=False):
            if each._name in scope._names:
                raise name_taken(each._name, scope._name)
    if graph.instances and parent is not obj._parent:
        _check_stays_in_links(obj, parent)


def _check_stays_in_links(obj: GameObject, parent: GameObject) -> None:
    allowed = set()
    for each in tree.subtree(obj):
        if each._origin is None or (instance := each._origin[0]) in allowed:
            continue
        actor = obj._graph.objects[instance]
        if actor is not each and not tree.is_within(parent, actor):
            raise InvalidValueError(
                f"{each._name!r} comes from the file that {actor._name!r} links to, and cannot leave it. "
                "Duplicate it and move the copy, or unpack the link."
            )
        allowed.add(instance)


def inverse_of(world: glm.dmat4, holder: GameObject, purpose: str) -> glm.dmat3:
    """The inverse of the rotation, shear and scale in `holder`'s world matrix."""
    linear = glm.dmat3(world)
    if geometry.is_flat(linear):
        raise InvalidValueError(f"Cannot {purpose}: {holder._name!r} has a zero scale, itself or from above.")
    return glm.inverse(linear)


def _pose_under(obj: GameObject, former: GameObject, parent: GameObject) -> dict[str, Any]:
    """The local values that keep an object's world matrix under a new parent."""
    transforms = obj._graph.transforms
    old, new = transforms.world_matrix(former), transforms.world_matrix(parent)
    purpose = f"keep the world pose of {obj._name!r}"
    inverse = inverse_of(new, parent, purpose)
    if old == new:
        return {}
    inverse_of(old, former, purpose)
    offset = glm.dmat3(old) * glm.dvec3(*read(obj, "position")) + glm.dvec3(old[3] - new[3])
    pose: dict[str, Any] = {"position": geometry.tidy(triple(inverse * offset, "position"))}
    if glm.dmat3(old) != glm.dmat3(new):
        names = ("rotation", "shear", "scale")
        change = glm.dmat3(inverse * glm.dmat3(old))
        pose.update(zip(names, geometry.rebased(change, *(read(obj, name) for name in names)), strict=True))
        triple(pose["scale"], "scale")
    return pose


def move(obj: GameObject, parent: GameObject, before: GameObject | None, keep_world: bool) -> None:
    """Put `obj` under `parent`, before a sibling or last."""
    check_move(obj, parent)
    former = obj._parent or parent
    if before is obj or (former is parent and before is obj._next):
        return
    pose = _pose_under(obj, former, parent) if keep_world and former is not parent else {}
    if (listener := obj._graph.listener) is not None:
        old = former._id, obj._next._id if obj._next else 0
        listener(PlaceChange(obj._id, old, (parent._id, before._id if before else 0)))
    put_under(obj, parent, before)
    if obj._origin is not None and obj._origin[1] != INSTANCE_ROOT:
        note_field(obj, OBJECT, "parent", Ref(parent._id))
    for field, value in pose.items():
        if value != read(obj, field):
            edit(obj, field, value)
