"""Objects as plain data: what undo, clones, the clipboard, links and files are made from.

Nothing here is changed once it is made, except a live PrefabInstance's `overrides` mapping, which snapshots copy.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from msgspec import Struct
from msgspec.structs import replace

from .values import MAX_ID, ONE, ZERO, Rotation, Vec3, remap_refs

if TYPE_CHECKING:
    from .component import Component
    from .template import Stamp

OBJECT = ""
"""Stands where a component's key would, for the fields of the object itself."""
INSTANCE_ROOT = 0
"""The source id under which a linked Actor's own overrides are kept."""
STATE = "$state"
"""The override that says what became of a component: "added", "replaced" or "removed"."""

Overrides = dict[tuple[str, str], Any]
"""Stored values by (component key, field), for one object."""


class ComponentRecord(Struct, frozen=True, gc=False):
    key: str
    """A built-in's class name, or `path:Class` for a user's."""
    cls: type[Component]
    values: dict[str, Any]
    unknown_fields: dict[str, Any]
    """Values that the class does not accept, kept to be written back."""


class PrefabInstance(Struct, frozen=True, gc=False):
    path: str
    overrides: dict[int, Overrides]
    """By the object's id in the source."""
    notes: tuple[str, ...] = ()
    """What went wrong when the source was put in."""
    prefab: object = None
    """Identifies the reading of the source that the objects came from."""
    originals: Mapping[int, ObjectRecord] = {}
    """All objects of the source by the ids that overrides use, those removed from this instance too."""


class Conflict(Struct, frozen=True, gc=False):
    """Two versions of part of an object, between which a merge could not choose. What one lacks, it leaves unset."""

    kind: str
    ours: Overrides
    theirs: Overrides
    target: int = INSTANCE_ROOT
    """On a linked Actor: the id in the source of the object that it is about."""


class PreservedData(Struct, frozen=True, gc=False):
    """What a file said of an object that could not be honoured, and goes back into the file."""

    unknown_fields: dict[str, Any] = {}
    under: tuple[int, int, int | None] | None = None
    """Instance id, source id and sibling index of a place in a link that is not there now."""
    notes: tuple[str, ...] = ()
    header: dict[str, Any] = {}
    """On the root: unknown keys at the top of the file."""
    conflicts: tuple[Conflict, ...] = ()
    index: tuple[int, int | None] | None = None
    """While a missing file hides some of its siblings: the place that it has, and the index that the file gave it."""
    aliases: dict[int, int] = {}
    """By their former ids, objects at or below this one that got new ones. See `storage.aliases`."""


class ObjectRecord(Struct, gc=False):
    id: int
    parent: int
    """0 for a scene's root."""
    name: str
    actor: bool = False
    active: bool = True
    position: Vec3 = ZERO
    rotation: Rotation = ZERO
    scale: Vec3 = ONE
    shear: Vec3 = ZERO
    tags: tuple[str, ...] = ()
    components: tuple[ComponentRecord, ...] = ()
    instance: PrefabInstance | None = None
    origin: tuple[int, int] | None = None
    """(instance id, source id) of an object that a link provides."""
    preserved: PreservedData | None = None
    under: int = 0
    """In a file only: the real parent is this object of the source that `parent` links to."""
    index: int | None = None
    """In a file only: the place among siblings, where objects of an instance come after it."""
    stamp: Stamp | None = None
    """On the way to the builder only."""


def derived_id(instance_id: int, source: int) -> int:
    """The id that an object of a source has inside one instance. Scene files depend on this formula."""
    if source == INSTANCE_ROOT:
        return instance_id
    mask = (1 << 64) - 1
    mixed = (instance_id * 0x9E3779B97F4A7C15 + source) & mask
    mixed = ((mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93) & mask
    mixed = ((mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93) & mask
    return (mixed ^ mixed >> 32) & MAX_ID or 1


def remapped_components(
    components: tuple[ComponentRecord, ...], new_id: Callable[[int], int]
) -> tuple[ComponentRecord, ...]:
    return tuple(
        [
            ComponentRecord(
                each.key, each.cls, remap_refs(each.values, new_id), remap_refs(each.unknown_fields, new_id)
            )
            for each in components
        ]
    )


def with_new_ids(records: list[ObjectRecord], fresh_id: Callable[[], int]) -> list[ObjectRecord]:
    """A copy of some subtrees. References among them follow; references to anything else stay.

    An object of a link whose Actor is not copied becomes an ordinary one.
    """
    ids: dict[int, int] = {}
    for record in records:
        origin = record.origin
        ids[record.id] = derived_id(ids[origin[0]], origin[1]) if origin and origin[0] in ids else fresh_id()
        if record.instance and record.instance.overrides.keys() - {INSTANCE_ROOT}:
            # A reference to an object that an override removed must not go on pointing into the original.
            ids |= {derived_id(record.id, each): derived_id(ids[record.id], each) for each in record.instance.originals}

    def new_id(old: int) -> int:
        return ids.get(old, old)

    copies = []
    for record in records:
        copy = replace(record, id=ids[record.id], parent=new_id(record.parent))
        if record.components:
            copy.components = remapped_components(record.components, new_id)
        if origin := record.origin:
            copy.origin = (ids[origin[0]], origin[1]) if origin[0] in ids else None
        if record.instance:
            copy.instance = replace(record.instance, overrides=remap_refs(record.instance.overrides, new_id))
        if preserved := record.preserved:
            under = preserved.under and (new_id(preserved.under[0]), *preserved.under[1:])
            copy.preserved = replace(preserved, under=under, aliases={})
        copies.append(copy)
    return copies


def write_id(identity: int) -> str:
    """As text, because many JSON tools round integers above 2**53."""
    return identity.to_bytes(8).hex()
