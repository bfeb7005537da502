"""Human-readable descriptions of values and conflicts."""

import os
from collections.abc import Callable
from typing import Any

from greenroom.core.paths import AssetPath, write_path
from greenroom.scene.component import short_name
from greenroom.scene.field_types import ColorType, FieldType, ListType
from greenroom.scene.graph import Graph
from greenroom.scene.keyed_tracks import KeyedTracksType
from greenroom.scene.keyframe_types import KeyType
from greenroom.scene.own_fields import DEFAULTS
from greenroom.scene.phrased import PhrasedType
from greenroom.scene.records import INSTANCE_ROOT, OBJECT, STATE, Conflict, Overrides, write_id
from greenroom.scene.values import UNSET, ClassKey, Ref

from .key_wording import changed_keys, counted_keys, disputed_keys
from .slots import INDEX, NAME, PARENT, POSE, REMOVED, Slot, comparable, declared
from .versions import Version

_LONGEST = 160
_MOST_ITEMS = 12


def label(slot: Slot) -> str:
    return slot[1].lstrip("$") if slot[0] == OBJECT else f"{short_name(slot[0])}.{slot[1]}"


def default_of(slot: Slot) -> Any:
    """The slot's default value, or UNSET if finding it would mean running a script."""
    if slot[0] == OBJECT:
        return (DEFAULTS | {"actor": False}).get(slot[1], UNSET)
    return field.default if (field := declared(slot)) else UNSET


def own_words(slot: Slot, old: Any, new: Any, wording: "Wording") -> str:
    """The field type's own description of a change, or "" if it has none."""
    found = comparable(slot, (old, new), linked=True)
    if found and isinstance(found[0], KeyedTracksType):
        return changed_keys(found[1][0], found[1][1], wording.value)
    if found and isinstance(found[0], PhrasedType):
        return found[0].phrase_change(found[1][0], found[1][1], wording.value)
    return found[0].describe_change(*found[1]) if found else ""


def _keyed_sides(slot: Slot, conflict: Conflict) -> list[Any] | None:
    found = comparable(slot, [side.get(slot, UNSET) for side in (conflict.ours, conflict.theirs)], linked=True)
    return found[1] if found and isinstance(found[0], KeyedTracksType) else None


def _is_color(value: Any) -> bool:
    return (
        type(value) is tuple
        and len(value) in (3, 4)
        and all(type(each) in (int, float) and 0 <= each <= 1 for each in value)
    )


def _is_8_bit(color: tuple[float, ...]) -> bool:
    return all(abs(each * 255 - round(each * 255)) < 1e-4 for each in color)


def _color(color: tuple[float, ...]) -> str:
    """As hex if that is exact, and otherwise as numbers with four decimals at most."""
    if _is_8_bit(color):
        return "#" + bytes(round(each * 255) for each in (color[:3] if color[3:] == (1,) else color)).hex()
    return f"({', '.join(f'{round(each, 4):g}' for each in color)})"


class Wording:
    def __init__(self, folder: str, name_of: Callable[[int], str]) -> None:
        self._folder, self._name_of = folder, name_of

    @classmethod
    def of(cls, path: str, *versions: Version) -> "Wording":
        """A Wording that names each object as in the first of `versions` that has it."""
        return cls(
            os.path.dirname(path), lambda node: next(filter(None, (each.name_of(node) for each in versions)), "")
        )

    @classmethod
    def live(cls, *graphs: Graph) -> "Wording":
        """A Wording that names each object as in the first of `graphs` that has it."""
        return cls(
            graphs[0].folder,
            lambda node: next((each.objects[node].name for each in graphs if node in each.objects), ""),
        )

    def name(self, node: int) -> str:
        return self._name_of(node) or f"#{write_id(node)}"

    def in_slot(self, slot: Slot, value: Any) -> str:
        """Describe a slot's value, as a colour where it is one."""
        if field := declared(slot):
            if isinstance(field.field_type, PhrasedType) and field.accepts(value):
                return field.field_type.phrase(field.field_type.check(value, field.label), self.value)
            if isinstance(field.field_type, KeyedTracksType) and (found := comparable(slot, (value,), linked=True)):
                return counted_keys(found[1][0])
            return self.value(value, field.field_type)
        # A script's fields have no types here, but four 255ths that are not all round numbers can only be a colour.
        is_color = (
            _is_color(value) and len(value) == 4 and _is_8_bit(value) and any(round(each, 6) != each for each in value)
        )
        return _color(value) if is_color else self.value(value)

    def value(self, value: Any, kind: FieldType | None = None) -> str:
        if isinstance(kind, ColorType) and _is_color(value):
            return _color(value)
        if type(value) is Ref:
            return f'"{self.name(value.id)}"'
        if type(value) is AssetPath:
            return write_path(value, self._folder)
        if type(value) is ClassKey:
            return short_name(value)
        if type(value) is tuple:
            more = [f"and {len(value) - _MOST_ITEMS:,} more"] if len(value) > _MOST_ITEMS else []
            item = kind.item if isinstance(kind, ListType) else kind.value if isinstance(kind, KeyType) else None
            return f"({', '.join([*(self.value(each, item) for each in value[:_MOST_ITEMS]), *more])})"
        if value is None or type(value) is bool:
            return {None: "none", True: "on", False: "off"}[value]
        if type(value) is str:
            words = f'"{value}"' if value.isprintable() else repr(value)
        else:
            words = repr(value).removesuffix(".0")
        return words if len(words) <= _LONGEST else f"{words[:_LONGEST]}..."

    def held(self, values: Overrides, slot: Slot, linked: bool) -> str:
        """Describe a slot's value or, if it is unset, its default or inherited value."""
        if (value := values.get(slot, UNSET if linked else default_of(slot))) is not UNSET:
            return self.in_slot(slot, value)
        return "as in its source" if linked else "not set"

    def sides(self, conflict: Conflict, linked: bool) -> tuple[str, str, str]:
        """Describe a conflict: its subject, our side and their side."""
        linked, sides = linked or conflict.target != INSTANCE_ROOT, (conflict.ours, conflict.theirs)
        slots = list(conflict.ours | conflict.theirs)
        if conflict.kind == "deleted":
            subject = "deleted on one side, but changed or used on the other"
            words = ["deleted" if side.get(REMOVED) else "kept" for side in sides]
        elif conflict.kind == "name" and all(NAME in side for side in sides):
            subject = f"two objects would be named {self.value(conflict.theirs[NAME])}"
            words = [f"this one is {self.value(side[NAME])}" for side in sides]
        elif conflict.kind == "order":
            subject, words = "order", [f"place {side.get(INDEX, 0) + 1} among its siblings" for side in sides]
        elif conflict.kind == "parent":
            subject, words = "parent and place", [self._place(side, linked) for side in sides]
        elif conflict.kind == "component" and slots:
            subject, words = short_name(slots[0][0]), [self._component(side, linked) for side in sides]
        elif conflict.kind == "field" and len(slots) == 1 and (tracks := _keyed_sides(slots[0], conflict)):
            where, *words = disputed_keys(tracks[0], tracks[1], self.value)
            subject = f"{label(slots[0])} ({where})"
        elif conflict.kind == "field" and len(slots) == 1:
            told = own_words(slots[0], sides[0].get(slots[0], UNSET), sides[1].get(slots[0], UNSET), self)
            subject = f"{label(slots[0])} ({told})" if told else label(slots[0])
            words = [self.held(side, slots[0], linked) for side in sides]
        elif conflict.kind == "field":
            differing = [slot for slot in slots if conflict.ours.get(slot) != conflict.theirs.get(slot)]
            subject = f"{' and '.join(map(label, differing))}, which depend on each other"
            words = [", ".join(self.held(side, slot, linked) for slot in differing) for side in sides]
        else:
            subject = "unpacked on one side, but overridden on the other"
            words = [", ".join(f"{label(slot)} {self.in_slot(slot, side[slot])}" for slot in side) for side in sides]
        return subject, words[0] or "unchanged", words[1] or "unchanged"

    def conflict(self, conflict: Conflict, linked: bool) -> str:
        return "{}. Ours: {}. Theirs: {}.".format(*self.sides(conflict, linked))

    def fields(self, values: Overrides) -> str:
        """Describe one component's field values, as a suffix for its name."""
        listed = [f"{slot[1]} {self.in_slot(slot, value)}" for slot, value in values.items() if slot[1] != STATE]
        return f" with {', '.join(listed)}" if listed else ""

    def _place(self, side: Overrides, linked: bool) -> str:
        parts = [f"{slot[1]} {self.value(side[slot])}" for slot in POSE if slot in side]
        return ", ".join([self.held(side, PARENT, linked), *parts])

    def _component(self, side: Overrides, linked: bool) -> str:
        if not side:
            return "as in its source" if linked else "removed"
        removed = any(field == STATE and value == "removed" for (_, field), value in side.items())
        return "removed" if removed else f"kept{self.fields(side)}"
