"""The names that a reaction's pickers offer, and the field that a row names."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from greenroom.core.errors import GreenroomError
from greenroom.features.physics.collider import Collider
from greenroom.features.reactions import members
from greenroom.features.reactions.reactions import Reactions
from greenroom.features.reactions.rows import parts_of
from greenroom.features.reactions.settings import NameType
from greenroom.scene.component import short_name
from greenroom.scene.component_state import class_info, state_of
from greenroom.scene.fields import Field
from greenroom.scene.graph import Graph
from greenroom.scene.internal import sorted_tags
from greenroom.scene.memory import MemoryRef
from greenroom.scene.objects import GameObject
from greenroom.scene.own_fields import OWN_FIELDS
from greenroom.scene.registry import BUILT_IN, registry
from greenroom.simulation.bindings import project_bindings
from greenroom.simulation.saves import ERROR, FULLSCREEN, flag_of

OPEN_KINDS = ("tag", "group", "event", "value", "key")
"""The kinds in which any name may be typed, since a script or another level may bring it."""


def names_of(kind: str, graph: Graph, obj: GameObject | None, *, blending: bool = False) -> list[str]:
    """`obj` is the target, or None if that is known only once the game runs."""
    if kind == "key":
        return list(project_bindings(graph.folder).button_names())
    if kind == "field":
        return list(_field_paths(obj, blending))
    if kind == "method":
        return list(_methods(obj, graph.folder))
    if kind == "clip" and obj:
        return members.clips_of(obj)
    found = set(_in_rows(kind, graph))
    if kind == "tag":
        found.update(*map(sorted_tags, graph.objects.values()))
    elif kind == "group":
        families = [each for each in graph.tables.families() if issubclass(each, Collider)]
        found.update(each.group for family in families for each in graph.tables.of(family))
    elif kind == "value":
        found.update((flag_of(1), ERROR, FULLSCREEN))
        found.update(each for each in graph.host.simulation.state if isinstance(each, str))
        if shown := registry().service("shown values"):
            found.update(shown(graph))
    return sorted(filter(None, found))


def _in_rows(kind: str, graph: Graph) -> Iterator[str]:
    # The instances of a prefab share their rows.
    distinct = {id(rows): rows for each in graph.tables.of(Reactions) if (rows := state_of(each).stored("rows"))}
    for part in (part for rows in distinct.values() for row in rows for part in parts_of(row)):
        for each in part.settings():
            if isinstance(each.field_type, NameType) and each.field_type.kind == kind:
                yield getattr(part, each.name)


def _declared(obj: GameObject | None) -> dict[str, dict[str, Field]]:
    if obj is None:
        return {"": OWN_FIELDS} | {name: class_info(cls).fields for name, cls in BUILT_IN.items()}
    return {"": OWN_FIELDS} | {short_name(state_of(each).key): class_info(each).fields for each in obj.components}


def _field_paths(obj: GameObject | None, blending: bool) -> Iterator[str]:
    for owner, fields in _declared(obj).items():
        for name, each in members.settable(fields).items():
            if name != "shear" and (not blending or members.blends(each.field_type)):
                yield (path := f"{owner}.{name}" if owner else name)
                yield from (f"{path}.{axis}" for axis in "xyz"[: getattr(each.field_type, "size", 0)])


def _methods(obj: GameObject | None, folder: str) -> Iterator[str]:
    if obj is None:
        yield from (f"{owner}.{name}" for owner, names in registry().methods.items() for name in names)
    for each in obj.components if obj else ():
        yield from (f"{short_name(state_of(each).key)}.{name}" for name in members.method_names(each, folder) or ())


def property_named(obj: GameObject | None, path: str) -> members.Property | None:
    owner = members.split_field(path)[0]
    with suppress(GreenroomError, KeyError):
        if obj is not None:
            return members.property_of(obj, path)
        return members.property_in(owner, class_info(BUILT_IN[owner]).fields if owner else OWN_FIELDS, path)
    return None


def present_value(obj: GameObject | None, path: str) -> Any:
    """What a newly chosen field starts from, in stored form."""
    if (found := property_named(obj, path)) is None:
        return None
    owner, value = members.split_field(path)[0], found.declared.default
    if obj is not None and owner:
        value = state_of(members.component_named(obj, owner)).stored(found.declared.name)
    elif obj is not None:
        value = found.declared.field_type.check(getattr(obj, found.declared.name), path)
    # A row cannot hold a mesh or an image that has no file.
    value = found.declared.default if type(value) is MemoryRef else value
    return value if found.axis is None else value[found.axis]
