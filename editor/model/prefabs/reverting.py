"""Giving an instance back what its source has."""

from msgspec.structs import replace

from ....scene.objects import GameObject
from ....scene.records import Link
from ....storage.comparing.slots import REMOVED, Slot
from ....storage.linking import relink
from ..document import Document
from .marks import added_objects, all_slots, chosen_slots, instance_of, link_of


def without(link: Link, slots: dict[int, set[Slot]]) -> Link:
    left = {
        target: {slot: value for slot, value in found.items() if slot not in slots.get(target, ())}
        for target, found in link.overrides.items()
    }
    return replace(link, overrides={target: found for target, found in left.items() if found})


def revert(document: Document, obj: GameObject, key: str | None = None, field: str | None = None) -> None:
    if (actor := instance_of(obj)) and obj._origin:
        with document.history.step(f"Revert {field.replace('_', ' ') + ' of ' if field else ''}{obj.name}"):
            _drop(document, actor, {obj._origin[1]: chosen_slots(obj, key, field)})


def restore_child(document: Document, actor: GameObject, source_id: int) -> None:
    """Bring back one of `removed_children`."""
    with document.history.step(f"Restore a child of {actor.name}"):
        _drop(document, actor, {source_id: {REMOVED}})


def revert_all(document: Document, actor: GameObject) -> None:
    """Drop every override, and delete the objects that were added. The instance stays where it is."""
    with document.history.step(f"Revert {actor.name}"):
        # First, so that no object of the source is below one that goes.
        _drop(document, actor, all_slots(actor))
        if added := added_objects(actor):
            for obj in added:
                if obj.alive:
                    obj.destroy()
            # An added object may have held the name of one of the source's.
            relink(actor, document.scene._sources)


def _drop(document: Document, actor: GameObject, slots: dict[int, set[Slot]]) -> None:
    if (link := without(link_of(actor), slots)) != link_of(actor):
        relink(actor, document.scene._sources, link)
