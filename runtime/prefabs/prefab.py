"""A loaded prefab, and the records of one instance: the prefab's objects with the overrides applied."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from msgspec.structs import replace

from greenroom.core.constant import Constant
from greenroom.core.errors import did_you_mean
from greenroom.scene.component import key_order, short_name
from greenroom.scene.component_state import component_record
from greenroom.scene.grid_patch import patched
from greenroom.scene.own_fields import OWN_FIELDS
from greenroom.scene.records import (
    INSTANCE_ROOT,
    OBJECT,
    STATE,
    ObjectRecord,
    Overrides,
    PrefabInstance,
    derived_id,
    remapped_components,
    write_id,
)
from greenroom.scene.registry import class_of
from greenroom.scene.template import Stamp, Template, has_references
from greenroom.scene.values import asset_paths

from .aliases import Aliases, scene_aliases

_PLACE_FIELDS = ("parent", "index", "removed")

_STRUCTURE = frozenset((OBJECT, field) for field in ("name", *_PLACE_FIELDS))


@dataclass(frozen=True, eq=False)
class Prefab(Constant):
    """A loaded scene file or model, with its nested prefab instances expanded."""

    records: list[ObjectRecord]
    """Depth first, from the root."""
    notes: tuple[str, ...] = ()
    failure: str = ""
    """Why it could not be read. Then `records` is a bare root."""

    @cached_property
    def by_id(self) -> dict[int, ObjectRecord]:
        """The records, keyed by the ids that overrides use."""
        return {INSTANCE_ROOT: self.records[0]} | {record.id: record for record in self.records[1:]}

    @cached_property
    def template(self) -> Template:
        return Template(self.records)

    @cached_property
    def referring(self) -> set[int]:
        """The objects that hold a reference, by the ids that overrides use."""
        return {source_id for source_id, record in self.by_id.items() if has_references(record.components)}

    @cached_property
    def asset_files(self) -> list[str]:
        """The models, pictures and other assets that its components name."""
        values = (each.values for record in self.records for each in record.components)
        return sorted({path for each in values for path in asset_paths(each)})

    def id_in(self, instance_id: int, source_id: int) -> int:
        """Map an id in the prefab to its id in an instance. Dangling references too, as their target may return."""
        return instance_id if source_id == self.records[0].id else derived_id(instance_id, source_id)

    @cached_property
    def aliases(self) -> Aliases:
        return scene_aliases(self.records, prefab_behind)

    @cached_property
    def missing(self) -> str:
        """Why this prefab, or one nested at any depth, could not be read. Empty if all were read."""
        inner = filter(None, map(prefab_behind, self.records))
        return self.failure or next(filter(None, (prefab.missing for prefab in inner)), "")


def prefab_behind(record: ObjectRecord) -> Prefab | None:
    return record.instance.prefab if record.instance and isinstance(record.instance.prefab, Prefab) else None


def instance_records(actor: ObjectRecord, instance: PrefabInstance, prefab: Prefab) -> list[ObjectRecord]:
    """The records of an instance's root and objects. The caller applies parent, index and removal overrides."""
    notes = _notes_on_targets(instance, prefab)
    lost: list[str] = []
    records = [_root_record(actor, instance, prefab, lost)]
    ids = {prefab.records[0].id: actor.id}
    for original in prefab.records[1:]:
        records.append(record := member_record(actor.id, instance, prefab, original.id, lost))
        record.parent, ids[original.id] = ids[original.parent], record.id
    records[0].instance = _read_instance(instance, prefab, lost + notes)
    return records


def stamped_record(actor: ObjectRecord, instance: PrefabInstance, prefab: Prefab) -> ObjectRecord:
    """An instance that `keeps_structure` as one record. The builder makes its other objects from the template."""
    lost: list[str] = []
    record, template = _root_record(actor, instance, prefab, lost), prefab.template
    overridden = {}
    if len(instance.overrides) > (INSTANCE_ROOT in instance.overrides):
        for index in sorted(filter(None, map(template.index.get, instance.overrides))):
            overridden[index] = member_record(actor.id, instance, prefab, prefab.records[index].id, lost)
        lost += _notes_on_targets(instance, prefab)
    record.instance, record.stamp = _read_instance(instance, prefab, lost), Stamp(template, overridden)
    return record


def keeps_structure(instance: PrefabInstance) -> bool:
    """Whether its overrides leave every object its prefab's name and place."""
    return all(map(_STRUCTURE.isdisjoint, instance.overrides.values()))


def _root_record(actor: ObjectRecord, instance: PrefabInstance, prefab: Prefab, lost: list[str]) -> ObjectRecord:
    record = member_record(actor.id, instance, prefab, INSTANCE_ROOT, lost, actor.name)
    record.parent, record.actor = actor.parent, True
    record.preserved, record.under, record.index = actor.preserved, actor.under, actor.index
    return record


def member_record(
    instance_id: int, instance: PrefabInstance, prefab: Prefab, source_id: int, lost: list[str], name: str = ""
) -> ObjectRecord:
    """The record of one object of an instance; the caller sets its parent. Unmatched overrides are noted in `lost`."""
    record = replace(prefab.by_id[source_id])
    record.id, record.origin = derived_id(instance_id, source_id), (instance_id, source_id)
    record.instance = record.preserved = None
    record.name = name or record.name
    if record.components and source_id in prefab.referring:
        record.components = remapped_components(record.components, partial(prefab.id_in, instance_id))
    if overrides := instance.overrides.get(source_id):
        lost += _lay_over(record, overrides)
    return record


def _notes_on_targets(instance: PrefabInstance, prefab: Prefab) -> list[str]:
    return [
        f"The overrides of object {write_id(target)} are kept, but {instance.path} no longer has it."
        for target, overrides in instance.overrides.items()
        if target not in prefab.by_id and not (prefab.missing or overrides.get((OBJECT, "removed")))
    ]


def _read_instance(instance: PrefabInstance, prefab: Prefab, lost: list[str]) -> PrefabInstance:
    notes = (prefab.failure,) if prefab.failure else (*prefab.notes, *lost)
    return PrefabInstance(instance.path, instance.overrides, notes, prefab, prefab.by_id)


def _lay_over(record: ObjectRecord, overrides: Overrides) -> list[str]:
    """Apply overrides to a record in place. Return a note for each override that has no target."""
    notes = []
    by_component: dict[str, dict[str, Any]] = {}
    for (key, field), value in overrides.items():
        if key != OBJECT:
            by_component.setdefault(key, {})[field] = value
        elif field in OWN_FIELDS:
            setattr(record, field, value)
        elif field not in _PLACE_FIELDS:
            hint = did_you_mean(field, (*OWN_FIELDS, *_PLACE_FIELDS, "quaternion", "components"))
            notes.append(f"An override on {record.name!r} has the unknown key {field!r}, which is kept.{hint}")
    if not by_component:
        return notes
    components = {each.key: each for each in record.components}
    for key, data in by_component.items():
        state = data.pop(STATE, None)
        if state not in (None, "added", "replaced", "removed"):
            notes.append(f'{short_name(key)} on {record.name!r}: "{STATE}" must be "added", "replaced" or "removed".')
        elif state == "removed":
            components.pop(key, None)
        elif state is not None:
            components[key] = component_record(key, class_of(key), _overlaid({}, data))
        elif base := components.get(key):
            components[key] = component_record(key, base.cls, _overlaid(base.unknown_fields | base.values, data))
        else:
            notes.append(f"The overrides of {short_name(key)} on {record.name!r} are kept, but it has none now.")
    record.components = tuple(components[key] for key in sorted(components, key=key_order))
    return notes


def _overlaid(values: dict[str, Any], overrides: dict[str, Any]) -> dict[str, Any]:
    return values | {name: patched(values.get(name), override) for name, override in overrides.items()}
