"""The three-way merge of scene files.

The result is always a valid scene. On a conflict it takes our side, or keeps an object that one side deleted, and
records both sides of the conflict on the object's line.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from greenroom.scene.names import unique_name
from greenroom.scene.records import INSTANCE_ROOT, Conflict, ObjectRecord, Overrides
from greenroom.scene.values import Ref, referred_ids

from ..prefab_cache import PrefabCache
from ..scene_format import read_scene, write_scene
from .merge_values import merged_index, merged_slots
from .order import merged_order
from .slots import INDEX, NAME, PARENT, POSE, REMOVED, conflicts_of, excepting, parent_id, record_from, slots_of
from .versions import Version, versions_of
from .wording import Wording


@dataclass(frozen=True)
class Merged:
    content: bytes
    conflicts: list[str]
    """A description of each conflict, with the object and both values."""


def merge_files(base: bytes, ours: bytes, theirs: bytes, path: str, prefab_cache: PrefabCache | None = None) -> Merged:
    """Merge three versions, each read as if it were at `path`. An empty base means that both sides added the file."""
    labels = [f"{path} ({side})" for side in ("base", "ours", "theirs")]
    files = [(labels[0], read_scene(base, labels[0]) if base.strip() else [])]
    files += [(label, read_scene(content, label)) for label, content in zip(labels[1:], (ours, theirs), strict=True)]
    versions = versions_of(files, (prefab_cache or PrefabCache()).get_or_stand_in)
    records = _Merge(*versions).records()
    result = versions[0].alike(records)
    wording = Wording.of(path, result, *versions)
    conflicts = [
        f"{wording.name(result.member(record.id, each.target))}: {wording.conflict(each, record.instance is not None)}"
        for record in records
        for each in conflicts_of(record)
    ]
    return Merged(write_scene(records, path), conflicts)


class _Merge:
    def __init__(self, base: Version, ours: Version, theirs: Version) -> None:
        self._base, self._ours, self._theirs = base, ours, theirs
        self._members = base.members
        self._result: dict[int, ObjectRecord] = {}

    def records(self) -> list[ObjectRecord]:
        base, ours, theirs = self._base.records, self._ours.records, self._theirs.records
        for identity, record in (theirs | ours).items():
            if identity in ours and identity in theirs:
                self._result[identity] = self._merged(base.get(identity), record, theirs[identity])
            elif identity not in base:
                self._result[identity] = record
        restored = [self._keep_what_is_needed(*sides) for sides in self._each_way()]
        for (deleter, _), nodes in zip(self._each_way(), restored, strict=True):
            for identity in [each for each, record in self._result.items() if nodes and parent_id(record) in nodes]:
                # Move it out of the restored subtree, or resolving the conflict as "delete" would delete it too.
                if identity in deleter.records:
                    self._contest_place(identity, deleter)
        self._break_cycles()
        if self._contest_strange_places():
            self._break_cycles()
        self._part_names()
        return self._in_order()

    def _each_way(self) -> tuple[tuple[Version, Version], ...]:
        return (self._ours, self._theirs), (self._theirs, self._ours)

    def _merged(self, base: ObjectRecord | None, ours: ObjectRecord, theirs: ObjectRecord) -> ObjectRecord:
        if ours in (base, theirs) or theirs == base:
            return theirs if ours == base else ours
        slots, conflicts = merged_slots(slots_of(base) if base else {}, slots_of(ours), slots_of(theirs))
        was, our, their = map(conflicts_of, (base, ours, theirs))
        still_open = [each for each in our if each in their or each not in was]
        still_open += [each for each in their if each not in our and each not in was]
        record = record_from(ours.id, slots, (*still_open, *conflicts))
        if len(placed := [side for side in (ours, theirs) if parent_id(side) == record.parent]) == 1:
            record.index = placed[0].index
        else:
            record.index = merged_index(base.index if base else None, ours.index, theirs.index)
        return record

    def _amend(self, node: int, conflict: Conflict | None, values: Overrides, *unset: tuple[str, str]) -> None:
        """Set values on an object in the result (as overrides, in a prefab instance), and record a conflict."""
        identity, target = (node, INSTANCE_ROOT) if node in self._result else self._members[node]
        record = self._result[identity]
        slots = slots_of(record)
        slots[target] = excepting(slots.get(target, {}), *unset) | values
        noted = conflicts_of(record)
        if conflict and (conflict := replace(conflict, target=target)) not in noted:
            noted += (conflict,)
        self._result[identity] = record_from(identity, slots, noted)
        self._result[identity].index = None if target == INSTANCE_ROOT and PARENT in values else record.index

    def _line_parent(self, record: ObjectRecord) -> tuple[int, int]:
        """The `parent` and `under` that a line of the result must have."""
        node = parent_id(record)
        return (node, 0) if node in self._result else self._members.get(node, (node, 0))

    def _needed_by(self, side: Version) -> Iterator[int]:
        """The nodes that a side edited, added a child to, or added a reference to."""
        for identity, record in side.records.items():
            if record == (former := self._base.records.get(identity)):
                continue
            was, now = slots_of(former) if former else {}, slots_of(record)
            for target in was.keys() | now.keys():
                old, new = (excepting(each.get(target, {}), INDEX) for each in (was, now))
                if old != new and not new.get(REMOVED):
                    yield side.member(identity, target)
                    yield from referred_ids(tuple(value for slot, value in new.items() if value != old.get(slot)))

    def _keep_what_is_needed(self, deleter: Version, keeper: Version) -> set[int]:
        """Restore each subtree that one side deleted and the other still needs part of. Return the restored nodes."""
        base = self._base
        deleted = [each for each in base.records if each not in deleter.records]
        removed = [
            each
            for each in self._members
            if deleter.overrides(each).get(REMOVED) and not base.overrides(each).get(REMOVED)
        ]
        for instance_id in {*deleted, *(self._members[each][0] for each in removed)}:
            for target in keeper.originals(instance_id):
                keeper.member(instance_id, target)
        tops: dict[int, int] = {}

        def top_of(node: int) -> int:
            """The root of the deleted subtree that contains the node, or 0 if it was not deleted."""
            trail: dict[int, None] = {}
            while node not in tops and node not in trail and not deleter.holds(node) and keeper.holds(node):
                if not base.holds(node):
                    break
                trail[node] = None
                node = keeper.parent_of(node)
            top = tops.get(node) or next(reversed(trail), 0)
            tops.update(dict.fromkeys(trail, top))
            return top

        wanted = list(self._needed_by(keeper))
        # An object not found in its prefab (it is new, or the file is missing) may be below any removed one.
        members = (self._members[node] for node in wanted if node in self._members and keeper.holds(node))
        unsure = {instance_id for instance_id, target in members if target not in keeper.originals(instance_id)}
        wanted += [node for node in removed if self._members[node][0] in unsure]
        needed = dict.fromkeys(filter(None, map(top_of, wanted)))
        for identity in deleted if needed else ():
            if top_of(identity) in needed:
                self._result[identity] = keeper.records[identity]
        for node in removed if needed else ():
            if top_of(node) in needed and self._members[node][0] in self._result:
                self._amend(node, None, {}, REMOVED)
        sides = ({REMOVED: True}, {}) if deleter is self._ours else ({}, {REMOVED: True})
        for node in needed:
            self._amend(node, Conflict("deleted", *sides), {})
        return {node for node, top in tops.items() if top in needed}

    def _contest_place(self, identity: int, winner: Version) -> None:
        """Record a parent conflict, and place the object as `winner` does, or under its nearest surviving ancestor."""
        conflict = Conflict("parent", self._ours.place_of(identity), self._theirs.place_of(identity))
        if identity not in winner.records:
            self._amend(identity, conflict, winner.place_of(identity), PARENT, INDEX, *POSE)
            return
        above = winner.records[identity]
        while above.parent not in self._result:
            above = winner.records[above.parent]
        place = (conflict.ours if winner is self._ours else conflict.theirs) | {PARENT: Ref(parent_id(above))}
        self._amend(identity, conflict, place, *POSE)

    def _contest_strange_places(self) -> bool:
        """Record a conflict for each reparented object whose merged world transform matches neither side's.

        A local transform means nothing without its parent. Returns whether there was any such object.
        """
        ours, theirs = self._ours, self._theirs
        moved = [
            node
            for node in (*self._result, *self._members)
            if ours.holds(node)
            and theirs.holds(node)
            and ours.parent_of(node) != theirs.parent_of(node)
            and (node in ours.records) == (node in theirs.records)
        ]
        if not moved:
            return False
        result = ours.alike(self._placed())

        def is_as(side: Version, node: int) -> bool:
            merged, own = result.world_matrix(node), side.world_matrix(node)
            if merged is None or own is None:
                return excepting(result.place_of(node), INDEX) == excepting(side.place_of(node), INDEX)
            return bool(np.allclose(np.array(merged), np.array(own), rtol=1e-9, atol=1e-9))

        noted = {
            result.member(record.id, each.target)
            for record in self._result.values()
            for each in conflicts_of(record)
            if each.kind == "parent"
        }
        strange = [
            node
            for node in moved
            if node not in noted and result.holds(node) and not (is_as(ours, node) or is_as(theirs, node))
        ]
        for node in strange:
            self._contest_place(node, ours)
        return bool(strange)

    def _break_cycles(self) -> None:
        """Break the parent cycles that arise when each side puts one object below the other. Ours wins."""
        rooted = {0}
        for start in list(self._result):
            trail: dict[int, None] = {}
            node = start
            while node not in rooted:
                if node not in trail:
                    trail[node] = None
                    node = self._line_parent(self._result[node])[0]
                    continue
                for each in list(trail)[list(trail).index(node) :]:
                    ours, theirs = self._ours.records.get(each), self._theirs.records.get(each)
                    if ours and theirs and parent_id(ours) != parent_id(theirs):
                        self._contest_place(each, self._ours)
                trail, node = {}, start
            rooted.update(trail)

    def _placed(self) -> list[ObjectRecord]:
        """Set each record's `parent` and `under` as the file format needs, and return the records, root first."""
        for identity, record in self._result.items():
            if (place := self._line_parent(record)) != (record.parent, record.under):
                self._result[identity] = replace(record, parent=place[0], under=place[1])
        root = self._ours.root
        return [self._result[root], *(record for record in self._result.values() if record.id != root)]

    def _part_names(self) -> None:
        """Rename objects that the merge gave the same name within an Actor. The one named so in ours keeps it."""
        result = self._ours.alike(self._placed())
        holders: dict[tuple[int, str], list[int]] = {}
        taken: dict[int, set[str]] = {}
        counters: dict[int, dict[str, int]] = {}
        for node, where in result.names.items():
            holders.setdefault(where, []).append(node)
            taken.setdefault(where[0], set()).add(where[1])
        for where, nodes in holders.items():
            if len(nodes) < 2 or any(
                all(side.names.get(each) == where for each in nodes) for side, _ in self._each_way()
            ):
                continue
            for node in sorted(nodes, key=lambda each: self._ours.names.get(each) != where)[1:]:
                name = unique_name(where[1], taken[where[0]], counters.setdefault(where[0], {}))
                taken[where[0]].add(name)
                self._amend(node, Conflict("name", {NAME: name}, {NAME: where[1]}), {NAME: name})

    def _in_order(self) -> list[ObjectRecord]:
        result = self._ours.alike(self._placed())
        for parent, children in result.children.items():
            base, ours, theirs = (side.children.get(parent, []) for side in (self._base, self._ours, self._theirs))
            if not children == ours == theirs:
                children[:], contested = merged_order(set(children), base, ours, theirs)
                for each in contested:
                    self._amend(each, Conflict("order", {INDEX: ours.index(each)}, {INDEX: theirs.index(each)}), {})
        # `_amend` clears a record's `under`, so set it again.
        self._placed()
        return [self._result[identity] for identity in result.depth_first(result.root)]
