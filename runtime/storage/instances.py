"""One instance of a source: its objects, with the link's overrides laid over them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from ..errors import did_you_mean
from ..scene.component import component_record, key_order, short_name
from ..scene.grid_patch import patched
from ..scene.records import (
    LINK_ROOT,
    OBJECT,
    STATE,
    Link,
    ObjectRecord,
    Overrides,
    derived_id,
    remapped_components,
)
from .aliases import Aliases, scene_aliases
from .value_format import class_of, write_id

_OWN_FIELDS = ("name", "active", "tags", "position", "rotation", "scale", "shear")
_PLACE_FIELDS = ("parent", "index", "removed")


@dataclass(frozen=True, eq=False)
class Source:
    """A scene file or a model, read, with its own links already put in."""

    records: list[ObjectRecord]
    """Depth first, from the root."""
    notes: tuple[str, ...] = ()
    failure: str = ""
    """Why it could not be read. Then `records` is a bare root."""

    @cached_property
    def by_id(self) -> dict[int, ObjectRecord]:
        """By the ids that overrides use."""
        return {LINK_ROOT: self.records[0]} | {record.id: record for record in self.records[1:]}

    @cached_property
    def aliases(self) -> Aliases:
        return scene_aliases(self.records, source_behind)

    @cached_property
    def missing(self) -> str:
        """Why it, or a file that it links to at any depth, could not be read. "" if all is there."""
        inner = filter(None, map(source_behind, self.records))
        return self.failure or next(filter(None, (source.missing for source in inner)), "")


def source_behind(record: ObjectRecord) -> Source | None:
    return record.link.revision if record.link and isinstance(record.link.revision, Source) else None


def instance_records(actor: ObjectRecord, link: Link, source: Source) -> list[ObjectRecord]:
    """The linked Actor and its objects, placed as in the source: overrides of place are the caller's."""
    instance, source_root = actor.id, source.records[0].id
    ids = {record.id: derived_id(instance, source_id) for source_id, record in source.by_id.items()}

    def new_id(old: int) -> int:
        # What the source refers to but does not hold may come back to it. It is no object of the outer scene.
        return ids.get(old) or derived_id(instance, old)

    notes = [source.failure] if source.failure else list(source.notes)
    records = []
    for source_id, original in source.by_id.items():
        record = replace(original, id=ids[original.id], origin=(instance, source_id), link=None, kept=None)
        if original.id == source_root:
            record.parent, record.name, record.actor = actor.parent, actor.name, True
            record.kept, record.under, record.index = actor.kept, actor.under, actor.index
        else:
            record.parent = ids[original.parent]
        if record.components:
            record.components = remapped_components(record.components, new_id)
        if overrides := link.overrides.get(source_id):
            lost = _lay_over(record, overrides)
            notes += [] if source.failure else lost
        records.append(record)
    if not source.missing:
        notes += [
            f"The overrides of object {write_id(target)} are kept, but {link.source} no longer has it."
            for target, overrides in link.overrides.items()
            if target not in source.by_id and not overrides.get((OBJECT, "removed"))
        ]
    records[0].link = Link(link.source, link.overrides, tuple(notes), source, source.by_id)
    return records


def _lay_over(record: ObjectRecord, overrides: Overrides) -> list[str]:
    """Gives a note for each override that has nothing to act on."""
    notes = []
    by_component: dict[str, dict[str, Any]] = {}
    for (key, field), value in overrides.items():
        if key != OBJECT:
            by_component.setdefault(key, {})[field] = value
        elif field in _OWN_FIELDS:
            setattr(record, field, value)
        elif field not in _PLACE_FIELDS:
            hint = did_you_mean(field, (*_OWN_FIELDS, *_PLACE_FIELDS, "quaternion", "components"))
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
            components[key] = component_record(key, base.cls, _overlaid(base.strays | base.values, data))
        else:
            notes.append(f"The overrides of {short_name(key)} on {record.name!r} are kept, but it has none now.")
    record.components = tuple(components[key] for key in sorted(components, key=key_order))
    return notes


def _overlaid(values: dict[str, Any], overrides: dict[str, Any]) -> dict[str, Any]:
    return values | {name: patched(values.get(name), override) for name, override in overrides.items()}
