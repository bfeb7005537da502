"""Former ids, by which scenes that use a prefab go on finding its objects.

An object's id changes when it passes into or out of a nested prefab, through Make prefab, Apply or Unpack. The
scenes that override it or refer to it may be anywhere, so they are not rewritten: they follow when they are loaded.

Make prefab stores nothing for this. Objects keep their ids in the new file, and the instance that has the id of its
prefab's root is the one that took their place. Apply and Unpack list the changed ids on the instance's line.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ..scene.records import LINK_ROOT, ObjectRecord, Overrides, derived_id, remapped_components
from ..scene.values import remap_refs

if TYPE_CHECKING:
    from .instances import Source

Aliases = dict[int, int]
"""Present ids by former ones."""


def instance_aliases(instance: int, source: Source) -> Aliases:
    """Those that an instance brings into the scene that holds it."""
    found = {derived_id(instance, old): derived_id(instance, new) for old, new in source.aliases.items()}
    if source.records[0].id == instance:
        kept_ids = {target: target for target in source.by_id if target != LINK_ROOT}
        found |= {old: derived_id(instance, new) for old, new in (source.aliases | kept_ids).items()}
    return found


def scene_aliases(records: Iterable[ObjectRecord], source_of: Callable[[ObjectRecord], Source | None]) -> Aliases:
    found: Aliases = {}
    records = list(records)
    for record in records:
        if record.link and (source := source_of(record)):
            found |= instance_aliases(record.id, source)
        if record.kept:
            found |= record.kept.aliases
    for record in records if found else ():
        found.pop(record.id, None)
    # An object may have got a new id more than once.
    for old in found:
        trail = {old}
        while found[old] in found and found[old] not in trail:
            trail.add(found[old])
            found[old] = found[found[old]]
    return found


def follow_aliases(own: list[ObjectRecord], sources: dict[str, Source]) -> None:
    """Bring the overrides, added objects and references of a file's records up to date, in place."""
    aliases = scene_aliases(own, lambda record: sources[record.link.source] if record.link else None)
    if not aliases:
        return

    def new_id(old: int) -> int:
        return aliases.get(old, old)

    inner = {record.id: sources[record.link.source].aliases for record in own if record.link}
    for record in own:
        record.under = inner.get(record.parent, {}).get(record.under, record.under)
        record.components = remapped_components(record.components, new_id)
        if record.link is None:
            continue
        targets, overrides = inner[record.id], dict[int, Overrides]()
        # What was written under the present id is the newer.
        for target, found in sorted(record.link.overrides.items(), key=lambda each: each[0] not in targets):
            overrides.setdefault(targets.get(target, target), {}).update(remap_refs(found, new_id))
        record.link = replace(record.link, overrides=overrides)
        if record.kept and record.kept.conflicts:
            conflicts = [replace(each, target=targets.get(each.target, each.target)) for each in record.kept.conflicts]
            record.kept = replace(record.kept, conflicts=tuple(conflicts))
