"""Keeping the file that Save as leaves behind in step with the prefabs that are saved.

Apply moves added objects into a prefab. The former file still lists them as additions, and would show them twice.
"""

from collections import defaultdict
from collections.abc import Container

from msgspec.structs import replace

from greenroom.prefabs.prefab import Prefab
from greenroom.scene.records import ObjectRecord, PreservedData, derived_id
from greenroom.scene.values import referred_ids
from greenroom.storage.prefab_cache import PrefabCache
from greenroom.storage.scene_format import read_scene, write_scene

from .unsaved_prefabs import Rewrite


def without_applied(content: bytes, path: str, rewrites: tuple[Rewrite, ...], prefabs: PrefabCache) -> bytes | None:
    """A scene file's content without the objects that its instances now get from their prefabs, if it has any."""
    records = {record.id: record for record in read_scene(content, path)}
    count = len(records)
    for rewrite in rewrites:
        if rewrite.carried and not rewrite.is_undo and (actor := records.get(rewrite.actor)) and actor.instance:
            _hand_over(records, actor, dict(rewrite.carried), prefabs.get_or_stand_in(actor.instance.path))
    return write_scene(_parents_first(records), path) if len(records) < count else None


def _hand_over(records: dict[int, ObjectRecord], actor: ObjectRecord, carried: dict[int, int], prefab: Prefab) -> None:
    above, parent = set(), actor.parent
    while parent in records:
        above.add(parent)
        parent = records[parent].parent
    carried = {old: new for old, new in carried.items() if new in prefab.by_id and old not in above}
    moved = [records.pop(old) for old in carried if old in records]
    if not moved or actor.instance is None:
        return
    overrides = dict(actor.instance.overrides)
    for record in moved:
        if outward := _references_out(record, carried):
            overrides[carried[record.id]] = outward
    actor.instance = replace(actor.instance, overrides=overrides)
    # The aliases lead references to the objects' new ids, in this file and in those that use it as a prefab.
    aliases = {old: derived_id(actor.id, new) for old, new in carried.items()}
    preserved = actor.preserved or PreservedData()
    actor.preserved = replace(preserved, aliases=preserved.aliases | aliases)
    for record in records.values():
        if record.parent in carried:
            record.parent, record.under = actor.id, derived_id(carried[record.parent], record.under)


def _references_out(record: ObjectRecord, inside: Container[int]) -> dict[tuple[str, str], object]:
    """The fields that refer to objects that stay behind. A prefab cannot hold those, so they become overrides."""
    return {
        (component.key, name): value
        for component in record.components
        for name, value in (component.unknown_fields | component.values).items()
        if any(each not in inside for each in referred_ids(value))
    }


def _parents_first(records: dict[int, ObjectRecord]) -> list[ObjectRecord]:
    children = defaultdict(list)
    for record in records.values():
        children[record.parent].append(record)
    ordered, waiting = [], children[0][::-1]
    while waiting:
        ordered.append(record := waiting.pop())
        waiting += children[record.id][::-1]
    return ordered
