"""Reverting an instance's overrides to its prefab's values."""

from collections.abc import Iterable
from itertools import product

from msgspec.structs import replace

from greenroom.prefabs.instancing import rebuild_instance
from greenroom.scene.internal import origin_of
from greenroom.scene.objects import GameObject
from greenroom.scene.records import PrefabInstance
from greenroom.storage.comparing.slots import REMOVED, Slot

from ..document import Document
from .overrides import added_objects, all_slots, chosen_slots, instance_data, instance_of, source_id_of


def without(instance: PrefabInstance, slots: dict[int, set[Slot]]) -> PrefabInstance:
    left = {
        target: {slot: value for slot, value in found.items() if slot not in slots.get(target, ())}
        for target, found in instance.overrides.items()
    }
    return replace(instance, overrides={target: found for target, found in left.items() if found})


def revert(document: Document, obj: GameObject, key: str | None = None, field: str | None = None) -> None:
    if (actor := instance_of(obj)) and origin_of(obj):
        with document.history.step(f"Revert {field.replace('_', ' ') + ' of ' if field else ''}{obj.name}"):
            _drop(document, actor, {source_id_of(obj): chosen_slots(obj, key, field)})


def revert_fields(document: Document, objects: list[GameObject], key: str, fields: Iterable[str | None]) -> None:
    """Revert fields of many objects, rebuilding each instance once. Call it inside a step."""
    chosen: dict[GameObject, dict[int, set[Slot]]] = {}
    for obj, field in product(objects, fields):
        if obj.alive and (actor := instance_of(obj)) and (slots := chosen_slots(obj, key, field)):
            chosen.setdefault(actor, {}).setdefault(source_id_of(obj), set()).update(slots)
    for actor, found in chosen.items():
        _drop(document, actor, found)


def restore_child(document: Document, actor: GameObject, source_id: int) -> None:
    """Bring back one of `removed_children`."""
    with document.history.step(f"Restore a child of {actor.name}"):
        _drop(document, actor, {source_id: {REMOVED}})


def revert_all(document: Document, actor: GameObject) -> None:
    """Drop every override, and delete the objects that were added. The instance stays where it is."""
    with document.history.step(f"Revert {actor.name}"):
        # Revert first, so that none of the prefab's objects is still under an added object when that is deleted.
        _drop(document, actor, all_slots(actor))
        if added := added_objects(actor):
            for obj in added:
                if obj.alive:
                    obj.destroy()
            # An added object may have taken the name of one of the prefab's objects.
            rebuild_instance(actor, document.prefabs.get_or_stand_in)


def _drop(document: Document, actor: GameObject, slots: dict[int, set[Slot]]) -> None:
    if (instance := without(instance_data(actor), slots)) != instance_data(actor):
        rebuild_instance(actor, document.prefabs.get_or_stand_in, instance)
