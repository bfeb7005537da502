"""How an instance differs from its source."""

from typing import cast

from ....errors import InvalidValueError
from ....scene import tree
from ....scene.objects import GameObject
from ....scene.overrides import overrides_of
from ....scene.records import LINK_ROOT, OBJECT, STATE, Link
from ....storage.comparing.slots import INDEX, PARENT, REMOVED, Slot
from ....storage.instances import Source

PLACEMENT = ((OBJECT, "position"), (OBJECT, "rotation"))
"""Where an instance stands is its own affair: only when one of these is named is it reverted or applied."""


def instance_of(obj: GameObject) -> GameObject | None:
    """The linked Actor whose source provides this object. A linked Actor's is itself."""
    return obj._graph.objects.get(obj._origin[0]) if obj._origin else None


def is_placed_file(obj: GameObject) -> bool:
    """Whether it is a model or a prefab, placed in the scene or at any depth inside another."""
    origin, links = obj._origin, obj._graph.links
    link = links.get(origin[0]) if origin and obj._is_actor else None
    while link and origin and (record := link.originals.get(origin[1])):
        if origin[1] == LINK_ROOT or record.link:
            return True
        origin = record.origin
        link = link.originals.get(origin[0], link.originals[LINK_ROOT]).link if origin else None
    return False


def link_of(actor: GameObject) -> Link:
    if actor._id not in actor._graph.links:
        raise InvalidValueError(f"{actor._name!r} is not linked to a file.")
    return actor._graph.links[actor._id]


def source_of(actor: GameObject) -> Source:
    return cast(Source, link_of(actor).revision)


def missing_below(top: GameObject) -> str:
    """Why a file that is linked at or below an object, at any depth, could not be read. "" if all are there."""
    links = top._graph.links
    return next(filter(None, (source_of(obj).missing for obj in tree.subtree(top) if obj._id in links)), "")


def awaits_its_parent(obj: GameObject) -> bool:
    """Whether it was added below an object that its instance's source lacks now."""
    kept = obj._graph.kept.get(obj._id)
    return bool(kept and kept.under and obj._parent and obj._parent._id == kept.under[0])


def is_member(obj: GameObject, actor: GameObject) -> bool:
    return obj._origin is not None and obj._origin[0] == actor._id


def chosen_slots(obj: GameObject, key: str | None = None, field: str | None = None) -> set[Slot]:
    slots = {slot for slot in overrides_of(obj) if key in (None, slot[0]) and field in (None, slot[1])}
    if field is None and obj._origin and obj._origin[1] == LINK_ROOT:
        slots.difference_update(PLACEMENT)
    return slots | {INDEX} if PARENT in slots else slots


def all_slots(actor: GameObject) -> dict[int, set[Slot]]:
    """By the objects' ids in the source."""
    return {target: set(found) for target, found in link_of(actor).overrides.items()} | {LINK_ROOT: chosen_slots(actor)}


def is_overridden(obj: GameObject, key: str | None = None, field: str | None = None) -> bool:
    return obj._origin is not None and bool(chosen_slots(obj, key, field))


def component_state(obj: GameObject, key: str) -> str:
    """What the instance did with a component: "added", "replaced", "removed", or "" for none of those."""
    return str(overrides_of(obj).get((key, STATE), ""))


def removed_components(obj: GameObject) -> list[str]:
    """The keys of the source's components that the instance took off. `revert` puts one back."""
    return [key for (key, field), value in overrides_of(obj).items() if field == STATE and value == "removed"]


def removed_children(actor: GameObject) -> list[tuple[int, str]]:
    """The id in the source and the name of each object that the instance deleted."""
    known = source_of(actor).by_id
    removed = [target for target, found in link_of(actor).overrides.items() if found.get(REMOVED)]
    return [(target, known[target].name) for target in removed if target in known]


def is_added(obj: GameObject) -> bool:
    """Whether it was put below an object of an instance, and does not come from that instance's source."""
    inside_a_link = obj._origin is not None and obj._origin[1] != LINK_ROOT
    return not inside_a_link and obj._parent is not None and obj._parent._origin is not None


def added_objects(actor: GameObject) -> list[GameObject]:
    return [obj for obj in tree.subtree(actor)[1:] if is_added(obj) and is_member(obj._parent or obj, actor)]
