"""How an instance differs from its prefab."""

from typing import cast

from greenroom.core.errors import InvalidValueError
from greenroom.prefabs.prefab import Prefab
from greenroom.scene import tree
from greenroom.scene.internal import graph_of, is_actor, origin_of
from greenroom.scene.objects import GameObject
from greenroom.scene.overrides import overrides_of
from greenroom.scene.records import INSTANCE_ROOT, OBJECT, STATE, PrefabInstance
from greenroom.scene.snapshots import flush_overrides
from greenroom.storage.comparing.slots import INDEX, PARENT, REMOVED, Slot

PLACEMENT = ((OBJECT, "position"), (OBJECT, "rotation"))
"""An instance's position and rotation are reverted or applied only when the field is named explicitly."""


def instance_of(obj: GameObject) -> GameObject | None:
    """The root of the prefab instance that provides this object. An instance root returns itself."""
    return graph_of(obj).objects.get(origin[0]) if (origin := origin_of(obj)) else None


def source_id_of(obj: GameObject) -> int:
    """The object's id in its prefab. INSTANCE_ROOT for an instance root, and for an object outside any instance."""
    return origin[1] if (origin := origin_of(obj)) else INSTANCE_ROOT


def is_placed_file(obj: GameObject) -> bool:
    """Whether the object is the root of a model or prefab instance, nested ones included."""
    origin, instances = origin_of(obj), graph_of(obj).instances
    instance = instances.get(origin[0]) if origin and is_actor(obj) else None
    while instance and origin and (record := instance.originals.get(origin[1])):
        if origin[1] == INSTANCE_ROOT or record.instance:
            return True
        origin = record.origin
        instance = instance.originals.get(origin[0], instance.originals[INSTANCE_ROOT]).instance if origin else None
    return False


def instance_data(actor: GameObject) -> PrefabInstance:
    """The instance's data, with its overrides brought up to date."""
    instance = _as_stored(actor)
    if graph_of(actor).transforms.columns.overridden.any():
        flush_overrides(tree.subtree(actor))
    return instance


def _as_stored(actor: GameObject) -> PrefabInstance:
    if (instance := graph_of(actor).instances.get(actor.id)) is None:
        raise InvalidValueError(f"{actor.name!r} is not linked to a file.")
    return instance


def prefab_of(actor: GameObject) -> Prefab:
    return cast(Prefab, _as_stored(actor).prefab)


def missing_below(top: GameObject) -> str:
    """Why a prefab instanced in this subtree, at any nesting depth, could not be read. "" if all were read."""
    instances = graph_of(top).instances
    return next(filter(None, (prefab_of(obj).missing for obj in tree.subtree(top) if obj.id in instances)), "")


def awaits_its_parent(obj: GameObject) -> bool:
    """Whether the object was added under a parent that the instance's prefab no longer has."""
    preserved = graph_of(obj).preserved.get(obj.id)
    return bool(preserved and preserved.under and obj.parent and obj.parent.id == preserved.under[0])


def is_member(obj: GameObject, actor: GameObject) -> bool:
    return (origin := origin_of(obj)) is not None and origin[0] == actor.id


def chosen_slots(obj: GameObject, key: str | None = None, field: str | None = None) -> set[Slot]:
    slots = {slot for slot in overrides_of(obj) if key in (None, slot[0]) and field in (None, slot[1])}
    if field is None and obj.id in graph_of(obj).instances:
        slots.difference_update(PLACEMENT)
    return slots | {INDEX} if PARENT in slots else slots


def all_slots(actor: GameObject) -> dict[int, set[Slot]]:
    """The instance's overridden slots, keyed by object id in the prefab. Excludes the root's placement."""
    return {target: set(found) for target, found in instance_data(actor).overrides.items()} | {
        INSTANCE_ROOT: chosen_slots(actor)
    }


def is_overridden(obj: GameObject, key: str | None = None, field: str | None = None) -> bool:
    return origin_of(obj) is not None and bool(chosen_slots(obj, key, field))


def component_state(obj: GameObject, key: str) -> str:
    """What the instance did with a component: "added", "replaced", "removed", or "" for none of those."""
    return str(overrides_of(obj).get((key, STATE), ""))


def removed_components(obj: GameObject) -> list[str]:
    """The keys of the prefab's components that the instance removed. `revert` restores one."""
    return [key for (key, field), value in overrides_of(obj).items() if field == STATE and value == "removed"]


def removed_children(actor: GameObject) -> list[tuple[int, str]]:
    """The id in the prefab and the name of each object that the instance deleted."""
    known = prefab_of(actor).by_id
    removed = [target for target, found in instance_data(actor).overrides.items() if found.get(REMOVED)]
    return [(target, known[target].name) for target in removed if target in known]


def is_added(obj: GameObject) -> bool:
    """Whether the object is a child of an instance's object but does not come from that instance's prefab."""
    inside_a_link = source_id_of(obj) != INSTANCE_ROOT
    return not inside_a_link and obj.parent is not None and origin_of(obj.parent) is not None


def added_objects(actor: GameObject) -> list[GameObject]:
    return [obj for obj in tree.subtree(actor)[1:] if is_added(obj) and is_member(obj.parent or obj, actor)]
