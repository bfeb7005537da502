"""Taking differences back, so that the scene is as in its baseline."""

from collections.abc import Iterable

import numpy as np
from msgspec.structs import replace

from greenroom.core.errors import InvalidValueError
from greenroom.prefabs.instancing import rebuild_instance
from greenroom.scene import attachment, edits, properties, subtrees, tree
from greenroom.scene.component import built
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import components_of, names_in, next_sibling, origin_of
from greenroom.scene.objects import GameObject
from greenroom.scene.overrides import overrides_of, set_overrides
from greenroom.scene.own_fields import TRANSFORM_FIELDS
from greenroom.scene.records import INSTANCE_ROOT, OBJECT, ObjectRecord, PreservedData
from greenroom.scene.snapshots import snapshot
from greenroom.storage.comparing.slots import INDEX, NAME, PARENT, POSE, REMOVED, Slot, excepting, only

from .. import operations
from ..prefabs.overrides import instance_data, source_id_of
from .comparison import Comparison, Difference
from .describing import authored_before


def revert(comparison: Comparison, differences: Iterable[Difference]) -> None:
    """One undo step. A difference that no longer exists is skipped."""
    differences, old, new = list(differences), comparison.old.objects, comparison.new.objects
    named = [obj.name for each in {each.id for each in differences} if (obj := new.get(each) or old.get(each))]
    with comparison.document.history.step(f"Revert {named[0] if len(named) == 1 else f'{len(named):,} objects'}"):
        for each in differences:
            comparison.refresh()
            if each in comparison.found.get(each.id, ()):
                _Revert(comparison).run(each)


def revert_all(comparison: Comparison) -> None:
    with comparison.document.history.step("Revert all changes"):
        subtrees.replace_subtree(comparison.new.root, snapshot(comparison.old.root))


class _Revert:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison, self._document = comparison, comparison.document
        self._old, self._new = comparison.old.objects, comparison.new.objects

    def run(self, difference: Difference) -> None:
        identity, kind, slot = difference
        if kind == "added":
            self._take_away(self._new[identity])
            return
        if kind == "removed":
            self._bring_back(self._old[identity])
            return
        was, now = self._old[identity], self._new[identity]
        if kind in ("parent", "order") or slot == PARENT:
            self._put_back(was)
        elif kind == "link":
            self._relink(was, now)
        elif kind == "preserved":
            records, kept = snapshot(now), self._comparison.old.preserved.get(identity, PreservedData())
            records[0].preserved = replace(
                records[0].preserved or PreservedData(),
                conflicts=kept.conflicts,
                unknown_fields=kept.unknown_fields,
                header=kept.header,
            )
            subtrees.replace_subtree(now, records)
        elif kind == "component":
            if slot[0] in components_of(now):
                attachment.remove(now, components_of(now)[slot[0]])
            else:
                attachment.add(now, built(state_of(components_of(was)[slot[0]]).record()))
            self._match_overrides(was, [each for each in overrides_of(was) | overrides_of(now) if each[0] == slot[0]])
        else:
            if kind == "field":
                self._set_field(was, now, slot)
            self._match_overrides(was, [slot])

    def _set_field(self, was: GameObject, now: GameObject, slot: Slot) -> None:
        value = authored_before(was, now, slot)
        if slot == NAME and now.parent is not None and (holder := names_in(now.actor).get(value)):
            holder.name = operations.free_name(value, now.parent)
        if slot[0] == OBJECT:
            properties.edit(now, *slot, value)
        else:
            state_of(components_of(now)[slot[0]]).edit(slot[1], value)

    def _match_overrides(self, was: GameObject, slots: list[Slot]) -> None:
        """An edit inside an instance is an override, which the baseline may not have had."""
        now = self._new[was.id]
        if (origin := origin_of(now)) and origin == origin_of(was):
            wanted = excepting(overrides_of(now), *slots) | only(overrides_of(was), *slots)
            set_overrides(self._comparison.new, *origin, wanted)

    def _take_away(self, top: GameObject) -> None:
        """Delete an added object, after returning the older ones that were moved below it."""
        for obj in tree.subtree(top):
            if obj.id in self._old and tree.is_within(obj, top):
                self._put_back(self._old[obj.id])
        top.destroy()

    def _former_parent(self, was: GameObject) -> GameObject:
        """The edited scene's object for a former parent. If that was removed, it comes back."""
        assert was.parent is not None, "the root is never moved or removed"
        top = was.parent
        while top.id not in self._new and top.parent is not None and top.parent.id not in self._new:
            top = top.parent
        if top.id not in self._new:
            self._bring_back(top)
        return self._new[was.parent.id]

    def _next_in_place(self, was: GameObject, parent: GameObject) -> GameObject | None:
        """The first of the former later siblings that is still in its place."""
        later = next_sibling(was)
        while later is not None:
            found = self._new.get(later.id)
            if found is not None and found.parent is parent and later.id not in self._comparison.reordered:
                return found
            later = next_sibling(later)
        return None

    def _put_back(self, was: GameObject) -> None:
        """Restore the parent and the order. The object stays where it is in the world."""
        parent, now = self._former_parent(was), self._new[was.id]
        while tree.is_within(parent, now):
            # The former parent is below the object now. Return the nearest misplaced link of that chain first.
            link = parent
            while link.parent and (former := self._old.get(link.id)) and _parent_id(former) == link.parent.id:
                link = link.parent
            self._put_back(self._old[link.id])
        operations.reparent(self._document, [now], parent, self._next_in_place(was, parent))
        for slot, field in zip(POSE, TRANSFORM_FIELDS, strict=True):
            first, second = edits.read(was, field), edits.read(now, field)
            # Reparenting there and back leaves rounding errors.
            if len(first) == len(second) and np.allclose(first, second, 1e-9, 1e-9):
                edits.edit(now, field, first)
                self._match_overrides(was, [slot])
        if source_id_of(now) != INSTANCE_ROOT:
            self._match_overrides(was, [PARENT, INDEX])
            self._rebuild(now)

    def _rebuild(self, member: GameObject) -> None:
        """Lay an instance out again, since dropping an override moves nothing by itself."""
        if origin := origin_of(member):
            rebuild_instance(self._new[origin[0]], self._document.prefabs.get_or_stand_in)

    def _bring_back(self, top: GameObject) -> None:
        """Restore a removed object and all that was below it, except what has been moved elsewhere."""
        parent = self._former_parent(top)
        missing: dict[int, GameObject] = {top.id: top}
        for obj in tree.subtree(top)[1:]:
            if obj.id not in self._new and _parent_id(obj) in missing:
                missing[obj.id] = obj
        self._restore_members(missing.values())
        groups: dict[int, list[ObjectRecord]] = {}
        group_of: dict[int, int] = {}
        for record in snapshot(top):
            if record.id in missing and record.id not in self._new:
                group_of[record.id] = group_of.get(record.parent, record.id)
                if record.origin and record.origin[0] not in group_of:
                    # Its instance has been unpacked, so it comes back as a plain object.
                    record.origin = None
                groups.setdefault(group_of[record.id], []).append(record)
        for first, records in groups.items():
            above = self._new.get(records[0].parent, parent)
            named = subtrees.with_free_names(records, above)
            subtrees.insert(self._comparison.new, named, self._next_in_place(missing[first], above))

    def _restore_members(self, objects: Iterable[GameObject]) -> None:
        """Those that a remaining instance provides come back when it has their former overrides again."""
        by_instance: dict[int, list[GameObject]] = {}
        for obj in objects:
            if (origin := origin_of(obj)) and origin[0] in self._comparison.new.instances:
                by_instance.setdefault(origin[0], []).append(obj)
        for identity, members in by_instance.items():
            instance = instance_data(self._new[identity])
            overrides = instance.overrides | {
                source_id_of(obj): excepting(overrides_of(obj), REMOVED) for obj in members
            }
            restored = replace(instance, overrides={target: each for target, each in overrides.items() if each})
            rebuild_instance(self._new[identity], self._document.prefabs.get_or_stand_in, restored)

    def _relink(self, was: GameObject, now: GameObject) -> None:
        """The link decides what the subtree holds, so all of it goes back. Objects added below it stay."""
        records = snapshot(was)
        records[0].parent, records[0].name = _parent_id(now), now.name
        ids = {record.id for record in records}
        for obj in filter(None, map(self._new.get, ids)):
            if not tree.is_within(obj, now):
                raise InvalidValueError(f"{obj.name!r} was moved out of {now.name!r}. Revert that first.")
        guests = [each for each in snapshot(now) if each.id not in ids and not (each.origin and each.origin[0] in ids)]
        if now.parent is not None and not records[0].actor:
            # Without an Actor of their own, the names share their scope with the rest of the scene.
            subtrees.replace_subtree(now, records[:1])
            records[1:] = subtrees.with_free_names(records[1:], now)
        subtrees.replace_subtree(now, records)
        subtrees_of: dict[int, list[ObjectRecord]] = {}
        for record in guests:
            subtrees_of[record.id] = subtrees_of.get(record.parent, [])
            subtrees_of[record.id].append(record)
        for record in guests:
            if subtrees_of[record.id][0] is record:
                subtrees.insert_subtrees(subtrees_of[record.id], self._new.get(record.parent, now))


def _parent_id(obj: GameObject) -> int:
    return obj.parent.id if obj.parent else 0
