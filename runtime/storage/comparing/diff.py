"""What changed between two scene files."""

import os
from collections.abc import Iterator
from typing import Any

from msgspec import UNSET as ABSENT
from msgspec import Struct

from greenroom.scene.component import short_name
from greenroom.scene.records import INSTANCE_ROOT, OBJECT, STATE, ObjectRecord, Overrides, write_id
from greenroom.scene.values import UNSET

from ..line_format import write_line
from ..prefab_cache import PrefabCache
from ..scene_format import read_scene
from ..value_format import write_fields, write_key, write_value
from .order import stayed
from .slots import (
    ALIASES,
    INDEX,
    LINK,
    NAME,
    PARENT,
    POSE,
    REMOVED,
    Slot,
    by_component,
    conflicts_of,
    excepting,
    slots_of,
)
from .versions import Version, versions_of
from .wording import Wording, default_of, label, own_words

VERBS = dict(
    zip((*POSE, NAME, PARENT), ("moved", "rotated", "scaled", "sheared", "renamed", "reparented"), strict=True)
)


class Difference(Struct, omit_defaults=True):
    """One difference, as `greenroom diff --json` prints it. Values are in the scene file's notation."""

    change: str
    id: str
    object: str
    text: str
    component: str | None = None
    field: str | None = None
    old: Any = ABSENT
    new: Any = ABSENT


def diff_files(old: bytes, old_path: str, new: bytes, new_path: str) -> list[Difference]:
    """Compare two scene files, given their absolute paths.

    One may be a temporary copy, as git makes, whose prefab paths resolve only from the other's folder.
    """
    before, after = read_scene(old, old_path), read_scene(new, new_path)
    readings = [(before, after, new_path)]
    if os.path.dirname(old_path) != os.path.dirname(new_path):
        readings += [(read_scene(old, new_path), after, new_path), (before, read_scene(new, old_path), old_path)]
        readings.sort(
            key=lambda reading: -sum(os.path.exists(each.instance.path) for each in reading[1] if each.instance)
        )
    source_of = PrefabCache().get_or_stand_in
    found = []
    for first, second, path in readings:
        older, newer = versions_of([(old_path, first), (new_path, second)], source_of)
        found.append(list(_Diff(older, newer, path).differences()))
    return min(found, key=len)


class _Diff:
    def __init__(self, old: Version, new: Version, path: str) -> None:
        self._old, self._new, self._folder = old, new, os.path.dirname(path)
        self._words = Wording.of(path, new, old)

    def differences(self) -> Iterator[Difference]:
        old, new = self._old, self._new
        reordered = self._reordered()
        for identity in new.depth_first(new.root):
            record, former = new.records[identity], old.records.get(identity)
            if former is None:
                yield self._came_or_went("added", record)
                continue
            if record != former:
                yield from self._edits(former, record)
            if identity in reordered:
                first, second = reordered[identity]
                text = f"reordered from place {first + 1} to {second + 1}"
                yield self._note("reordered", identity, text, old=first, new=second)
        yield from (self._came_or_went("deleted", each) for each in old.records.values() if each.id not in new.records)

    def _note(self, change: str, node: int, text: str, **details: Any) -> Difference:
        return Difference(change, write_id(node), self._words.name(node), text, **details)

    def _reordered(self) -> dict[int, tuple[int, int]]:
        """The old and new sibling indices of the objects that were reordered."""
        old, new, found = self._old, self._new, {}
        for parent, children in new.children.items():
            former = old.children.get(parent, [])
            places = {each: place for place, each in enumerate(former)}
            still = stayed(former, children) if former != children else places.keys()
            for place, each in enumerate(children):
                if each not in places or old.records[each].under != new.records[each].under:
                    continue
                if each not in still:
                    found[each] = places[each], place
                elif old.records[each].index != new.records[each].index and former == children:
                    # An index also shifts when a sibling from the prefab is added or removed.
                    (first, count), (second, new_count) = (side.place_in_link(each) for side in (old, new))
                    found |= {each: (first, second)} if count == new_count and first != second else {}
        return found

    def _came_or_went(self, change: str, record: ObjectRecord) -> Difference:
        words, slots = self._words, slots_of(record)[INSTANCE_ROOT]
        text = f"{change} {'under' if change == 'added' else 'from'} {words.value(slots[PARENT])}"
        if change == "added":
            parts = (
                [words.value(slots[LINK])] if LINK in slots else [short_name(each.key) for each in record.components]
            )
            text += f" at {words.value(slots[POSE[0]])}" if POSE[0] in slots else ""
            text += f", {'linked to' if LINK in slots else 'with'} {', '.join(parts)}" if parts else ""
        line = write_line(record, self._folder)
        return self._note(change, record.id, text, **{"new" if change == "added" else "old": line})

    def _edits(self, former: ObjectRecord, record: ObjectRecord) -> Iterator[Difference]:
        was, now = slots_of(former), slots_of(record)
        linked = (former.instance is not None, record.instance is not None)
        for target in sorted(was.keys() | now.keys()):
            node = self._new.member(record.id, target)
            old, new = by_component(was.get(target, {})), by_component(now.get(target, {}))
            for key in sorted(old.keys() | new.keys()):
                yield from self._component_edits(node, key, old.get(key, {}), new.get(key, {}), linked)
        for change, first, second in (("conflict", former, record), ("conflict resolved", record, former)):
            for conflict in conflicts_of(second):
                if conflict not in conflicts_of(first):
                    yield self._note(change, record.id, f"{change}: {self._words.conflict(conflict, linked[1])}")

    def _component_edits(
        self, node: int, key: str, old: Overrides, new: Overrides, linked: tuple[bool, bool]
    ) -> Iterator[Difference]:
        first, second = old.get((key, STATE)), new.get((key, STATE))
        if first != second:
            verb = second or ("removed" if first == "added" else "restored")
            text = f"{verb} {short_name(key)}{self._words.fields(new)}"
            yield self._note(f"component {verb}", node, text, component=write_key(key, self._folder))
            return
        for slot in excepting(old | new, ALIASES):
            # In a prefab instance, reparenting also sets the index. Report only the parent change.
            if old.get(slot, UNSET) != new.get(slot, UNSET) and (slot != INDEX or old.get(PARENT) == new.get(PARENT)):
                yield self._value_edit(node, slot, old, new, linked)

    def _value_edit(
        self, node: int, slot: Slot, old: Overrides, new: Overrides, linked: tuple[bool, bool]
    ) -> Difference:
        words, sides = self._words, (old, new)
        if slot == REMOVED:
            change = "deleted" if new.get(slot) else "restored"
            return self._note(change, node, f"{change} in this instance")
        values = [
            side.get(slot, UNSET if instance else default_of(slot))
            for side, instance in zip(sides, linked, strict=True)
        ]
        first, second = (words.held(side, slot, instance) for side, instance in zip(sides, linked, strict=True))
        change = VERBS.get(slot, "changed")
        if slot == LINK and not all(linked):
            change, text = ("linked", f"linked to {second}") if linked[1] else ("unpacked", f"unpacked from {first}")
        elif slot == INDEX:
            change, text = "reordered", "reordered in this instance"
        elif linked[1] and slot not in new:
            change, text = "reverted", f"{label(slot)} reverted from {first} to its source's"
        elif told := own_words(slot, values[0], values[1], words):
            text = f"{label(slot)}: {told}"
        else:
            verb = change if slot in VERBS else f"{label(slot)} changed"
            text = (
                f"{verb} to {second}, as an override"
                if linked[0] and slot not in old
                else f"{verb} from {first} to {second}"
            )
        spelt = {
            name: self._spelt(slot, each)
            for name, each in zip(("old", "new"), values, strict=True)
            if each is not UNSET
        }
        return self._note(
            change, node, text, component=write_key(slot[0], self._folder) or None, field=slot[1], **spelt
        )

    def _spelt(self, slot: Slot, value: Any) -> Any:
        if slot[0] == OBJECT:
            return write_id(value.id) if slot == PARENT else write_value(value, self._folder, tag_paths=False)
        return write_fields(slot[0], {slot[1]: value}, self._folder)[slot[1]]
