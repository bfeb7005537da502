"""Id aliases, which keep overrides and references valid when a prefab's objects change id.

An object's id changes when Make prefab, Apply or Unpack moves it into or out of a nested prefab. Scenes that override
it or refer to it may be anywhere, so they are not rewritten: their ids are remapped on load.

Make prefab stores no aliases. Objects keep their ids in the new file, and the instance that replaced them is
recognised by having the id of its prefab's root. Apply and Unpack list the changed ids on the instance's line, and so
does renaming a model whose mesh takes the file's name.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from greenroom.scene.records import INSTANCE_ROOT, ObjectRecord, Overrides, derived_id, remapped_components
from greenroom.scene.values import remap_refs

if TYPE_CHECKING:
    from .prefab import Prefab

Aliases = dict[int, int]
"""Maps former ids to current ones."""


def instance_aliases(instance_id: int, prefab: Prefab) -> Aliases:
    """The aliases that an instance contributes to the scene that contains it."""
    if not prefab.aliases and prefab.records[0].id != instance_id:
        return {}
    found = {derived_id(instance_id, old): derived_id(instance_id, new) for old, new in prefab.aliases.items()}
    if prefab.records[0].id == instance_id:
        kept_ids = {target: target for target in prefab.by_id if target != INSTANCE_ROOT}
        found |= {old: derived_id(instance_id, new) for old, new in (prefab.aliases | kept_ids).items()}
    return found


def listed_aliases(instance_id: int, listed: Aliases, prefab: Prefab) -> Aliases:
    """Those of the aliases on an instance's line that lead from an id that is gone to an object of its prefab."""
    present = {derived_id(instance_id, each) for each in prefab.by_id}
    return {old: new for old, new in listed.items() if new in present and old not in present}


def scene_aliases(records: Iterable[ObjectRecord], prefab_of: Callable[[ObjectRecord], Prefab | None]) -> Aliases:
    found: Aliases = {}
    records = list(records)
    for record in records:
        if record.instance and (prefab := prefab_of(record)):
            found |= instance_aliases(record.id, prefab)
        if record.preserved:
            found |= record.preserved.aliases
            # Undo can bring back a version of the prefab that has the former ids.
            for each in prefab.by_id if record.preserved.aliases and record.instance and prefab else ():
                found.pop(derived_id(record.id, each), None)
    for record in records if found else ():
        found.pop(record.id, None)
    # Follow chains of aliases, since an id may have changed more than once.
    for old in found:
        trail = {old}
        while found[old] in found and found[old] not in trail:
            trail.add(found[old])
            found[old] = found[found[old]]
    return found


def follow_aliases(own: list[ObjectRecord], prefabs: dict[int, Prefab]) -> None:
    """Bring the overrides, added objects and references of a file's records up to date, in place.

    `prefabs` has the prefab of each instance, by the instance's id.
    """
    aliases = scene_aliases(own, lambda record: prefabs[record.id])
    if not aliases:
        return

    def new_id(old: int) -> int:
        return aliases.get(old, old)

    inner = {record.id: prefabs[record.id].aliases for record in own if record.instance}
    listing = {each.id for each in own if each.instance and each.preserved and each.preserved.aliases}
    for record in own if listing else ():
        named = [(record.parent, record.under)] if record.under else []
        named += [(record.id, target) for target in (record.instance.overrides if record.instance else ())]
        named += [(record.id, each.target) for each in (record.preserved.conflicts if record.preserved else ())]
        for instance_id, target in named:
            if instance_id in listing and (new := aliases.get(derived_id(instance_id, target))):
                sources = (each for each in prefabs[instance_id].by_id if derived_id(instance_id, each) == new)
                inner[instance_id] = {target: next(sources, target)} | inner[instance_id]
    for record in own:
        record.under = inner.get(record.parent, {}).get(record.under, record.under)
        if record.components:
            record.components = remapped_components(record.components, new_id)
        if record.instance is None:
            continue
        targets, overrides = inner[record.id], dict[int, Overrides]()
        # Overrides under the current id are newer, so they are applied last.
        for target, found in sorted(record.instance.overrides.items(), key=lambda each: each[0] not in targets):
            overrides.setdefault(targets.get(target, target), {}).update(remap_refs(found, new_id))
        record.instance = replace(record.instance, overrides=overrides)
        if record.preserved and record.preserved.conflicts:
            conflicts = [
                replace(each, target=targets.get(each.target, each.target)) for each in record.preserved.conflicts
            ]
            record.preserved = replace(record.preserved, conflicts=tuple(conflicts))
