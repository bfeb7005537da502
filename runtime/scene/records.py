"""Objects as plain data, for undo, clones, the clipboard, prefabs and files.

Records are treated as immutable, except for a live PrefabInstance's `overrides` mapping, which snapshots copy.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from msgspec import Struct
from msgspec.structs import replace

from .values import MAX_ID, ONE, ZERO, Rotation, Vec3, referred_ids, remap_refs

if TYPE_CHECKING:
    from .component import Component
    from .template import Stamp

OBJECT = ""
"""The component key used for the fields of the object itself."""
INSTANCE_ROOT = 0
"""The key in `PrefabInstance.overrides` for the overrides of the instance's root."""
STATE = "$state"
"""The override field for a whole component's state: "added", "replaced" or "removed"."""

Overrides = dict[tuple[str, str], Any]
"""Stored values by (component key, field), for one object."""


class ComponentRecord(Struct, frozen=True, gc=False):
    key: str
    """A built-in's class name, or `path:Class` for a user's."""
    cls: type[Component]
    values: dict[str, Any]
    unknown_fields: dict[str, Any]
    """Values that the class does not accept, preserved for saving."""


class PrefabInstance(Struct, frozen=True, gc=False):
    path: str
    overrides: dict[int, Overrides]
    """Keyed by the object's id in the prefab."""
    notes: tuple[str, ...] = ()
    """The problems found when the prefab was instantiated."""
    prefab: object = None
    """Identifies the version of the prefab that the objects were built from."""
    originals: Mapping[int, ObjectRecord] = {}
    """All of the prefab's objects, keyed like `overrides`, including those removed from this instance."""


class Conflict(Struct, frozen=True, gc=False):
    """A merge conflict: two versions of part of an object. A field that is missing from a side is unset on it."""

    kind: str
    ours: Overrides
    theirs: Overrides
    target: int = INSTANCE_ROOT
    """On a prefab instance: the id in the prefab of the object that the conflict concerns."""


class PreservedData(Struct, frozen=True, gc=False):
    """An object's data from a file that could not be applied, preserved so that saving writes it back."""

    unknown_fields: dict[str, Any] = {}
    under: tuple[int, int, int | None] | None = None
    """(instance id, id in the prefab, sibling index) of a parent that is currently missing from its instance."""
    notes: tuple[str, ...] = ()
    header: dict[str, Any] = {}
    """On the root: unknown keys at the top of the file."""
    conflicts: tuple[Conflict, ...] = ()
    index: tuple[int, int | None] | None = None
    """(current sibling index, index in the file), kept while a missing prefab hides some of the siblings."""
    aliases: dict[int, int] = {}
    """Maps old ids to new ids, for objects at or below this one whose ids changed. See `prefabs.aliases`."""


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
    """(instance id, id in the prefab), for an object that comes from a prefab."""
    preserved: PreservedData | None = None
    under: int = 0
    """In a file only: if set, `parent` is a prefab instance, and the real parent has this id in its prefab."""
    index: int | None = None
    """In a file only: the sibling index, needed when objects from a prefab come after this one."""
    stamp: Stamp | None = None
    """Set only on records passed to the builder: the template to build this instance's objects from."""


def derived_id(instance_id: int, source: int) -> int:
    """The id of a prefab's object inside one instance. Scene files depend on this formula."""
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
    """Copy some subtrees with new ids. References among them are remapped, and other references are unchanged.

    An object from a prefab becomes a plain object if its instance's root is not copied too.
    """
    ids: dict[int, int] = {}
    for record in records:
        origin = record.origin
        ids[record.id] = derived_id(ids[origin[0]], origin[1]) if origin and origin[0] in ids else fresh_id()
        if record.instance and record.instance.overrides.keys() - {INSTANCE_ROOT}:
            # Also remap the objects that overrides removed, or references to them would point into the original.
            ids |= {derived_id(record.id, each): derived_id(ids[record.id], each) for each in record.instance.originals}

    @cache
    def lost() -> dict[int, int]:
        """An instance derives an id for what its prefab refers to, even if the prefab no longer has that object."""
        return {
            derived_id(record.id, each): derived_id(ids[record.id], each)
            for record in records
            for original in (record.instance.originals.values() if record.instance else ())
            for component in original.components
            for each in referred_ids((component.values, component.unknown_fields))
        }

    def new_id(old: int) -> int:
        return ids[old] if old in ids else lost().get(old, old)

    copies = []
    for record in records:
        copy = replace(record, id=ids[record.id], parent=ids.get(record.parent, record.parent))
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
    """An id as hex text, because many JSON tools round integers above 2**53."""
    return identity.to_bytes(8).hex()
