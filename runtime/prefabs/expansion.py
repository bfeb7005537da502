"""Converts between a file's records (own objects, instances and overrides) and the scene's full object list."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import cast

from msgspec.structs import replace

from greenroom.core.errors import FormatError
from greenroom.scene import tree
from greenroom.scene.internal import graph_of, origin_of
from greenroom.scene.names import unique_name
from greenroom.scene.objects import GameObject
from greenroom.scene.records import INSTANCE_ROOT, OBJECT, ObjectRecord, PreservedData, derived_id, write_id
from greenroom.scene.snapshots import flush_overrides, records_of

from .aliases import follow_aliases
from .prefab import Prefab, instance_records, keeps_structure, stamped_record

MAX_OBJECTS = 10_000_000
"""The object limit, for one file and for a scene with its prefab instances expanded."""


class TooManyObjects(FormatError):
    """The object limit is exceeded. Unlike other errors in a prefab, this also fails every file that uses it."""


def own_records(top: GameObject) -> list[ObjectRecord]:
    """`collapse` of a snapshot, without recording the objects of instances that have their prefab's structure."""
    objects, instances = tree.subtree(top), graph_of(top).instances
    flush_overrides(objects)
    if instances:
        own = [obj for obj in objects if (origin := origin_of(obj)) is None or origin[1] == INSTANCE_ROOT]
        intact = {obj.id for obj in own if obj.id in instances and keeps_structure(instances[obj.id])}
        # An instance that holds another object is recorded whole, to give that object's place among its siblings.
        while hosts := intact & _parent_instances(recorded := _outside(objects, intact)):
            intact -= hosts
        objects = recorded
    return collapse(records_of(objects))


def _outside(objects: list[GameObject], instances: set[int]) -> list[GameObject]:
    """All but the objects that these instances provide."""
    return [obj for obj in objects if not (origin := origin_of(obj)) or not origin[1] or origin[0] not in instances]


def _parent_instances(objects: list[GameObject]) -> set[int]:
    return {origin[0] for obj in objects if obj.parent and (origin := origin_of(obj.parent))}


def collapse(records: list[ObjectRecord]) -> list[ObjectRecord]:
    """Remove from a snapshot the objects that its prefab instances provide. Modifies the records."""
    instances = {record.id: record.instance for record in records if record.instance is not None}
    if not instances:
        return records
    members = {
        record.id: origin
        for record in records
        if (origin := record.origin) and origin[0] in instances and origin[1] != INSTANCE_ROOT
    }

    def unmoved(record: ObjectRecord) -> bool:
        origin = members.get(record.id)
        return origin is not None and (OBJECT, "parent") not in instances[origin[0]].overrides.get(origin[1], ())

    siblings: defaultdict[int, list[ObjectRecord]] = defaultdict(list)
    for record in records[1:]:
        siblings[record.parent].append(record)
    for parent, children in siblings.items():
        last_member = max((index for index, child in enumerate(children) if child.id in members), default=-1)
        for index, child in enumerate(children):
            if child.preserved and child.preserved.under and any(map(unmoved, children[index : last_member + 1])):
                # `_shelter` puts orphans after the members, so the user moved this one: forget its missing parent.
                child.preserved = replace(child.preserved, under=None)
            is_as_read = (
                child.preserved is not None and child.preserved.index is not None and child.preserved.index[0] == index
            )
            if child.id in members:
                instance_id, source_id = members[child.id]
                overrides = instances[instance_id].overrides
                if (OBJECT, "parent") in overrides.get(source_id, ()) and not is_as_read:
                    overrides[source_id] = overrides[source_id] | {(OBJECT, "index"): index}
            elif child.preserved and child.preserved.under and child.preserved.under[0] == parent:
                _, child.under, child.index = child.preserved.under
            else:
                child.parent, child.under = members.get(parent, (parent, 0))
                child.index = index if index < last_member else None
                if child.preserved and child.preserved.index and is_as_read:
                    child.index = child.preserved.index[1]
    return [record for record in records if record.id not in members]


def expand(
    own: list[ObjectRecord],
    prefab_of: Callable[[str], Prefab],
    where: str,
    size_of: Callable[[str], int] | None = None,
    *,
    as_read: bool = False,
    stamps: bool = False,
) -> list[ObjectRecord]:
    """Add the objects that the prefab instances provide, and order everything depth first. Modifies the records.

    With `size_of`, a scene over the limit is refused before any prefab is built. With `as_read`, an instance that
    already holds a loaded version of its prefab keeps it. With `stamps`, the result is only for the builder: an
    instance with its prefab's structure stays one record.
    """
    roots = [(record, record.instance) for record in own if record.instance is not None]
    uses = Counter([instance.path for _, instance in roots if not (as_read and instance.prefab)])
    if size_of:
        count_objects(len(own), uses, size_of, where)
    by_path = {path: prefab_of(path) for path in uses}
    count_objects(len(own), uses, lambda path: len(by_path[path].records), where)
    if not roots and _is_laid_out(own):
        return own
    prefabs = {
        record.id: cast(Prefab, (as_read and instance.prefab) or by_path[instance.path]) for record, instance in roots
    }
    follow_aliases(own, prefabs)
    parents = {record.parent for record in own[1:]}
    # A hand-edited file may use an instance's object as a parent, which needs full expansion.
    stamps = stamps and parents <= {record.id for record in own}
    whole = _below_restructured(own, parents) if stamps else set()
    layout = _Layout(where)
    for record in own:
        if record.preserved and record.preserved.index:
            record.preserved = replace(record.preserved, index=None)
        if (instance := record.instance) is None:
            layout.own.append(record)
        elif stamps and record.id not in whole and keeps_structure(instance):
            layout.own.append(stamped_record(record, instance, prefabs[record.id]))
        else:
            layout.add_instance(instance_records(record, instance, prefabs[record.id]))
    return layout.arranged()


def _below_restructured(own: list[ObjectRecord], parents: set[int]) -> set[int]:
    """The ids that must be fully expanded: the top, parents, and any that an override may move an object into."""
    hosts = [each.id for each in own if each.id in parents and each.instance and not keeps_structure(each.instance)]
    children: defaultdict[int, list[int]] = defaultdict(list)
    for record in own[1:] if hosts else ():
        children[record.parent].append(record.id)
    for identity in hosts:
        hosts += children.pop(identity, ())
    return {own[0].id, *parents, *hosts}


def prefab_uses(own: list[ObjectRecord]) -> Counter[str]:
    return Counter([record.instance.path for record in own if record.instance is not None])


def count_objects(own: int, uses: Counter[str], size_of: Callable[[str], int], where: str) -> int:
    """The object count with all prefab instances expanded. Raises TooManyObjects over the limit."""
    count = own + sum((size_of(path) - 1) * times for path, times in uses.items())
    if count > MAX_OBJECTS:
        raise TooManyObjects(f"{where} comes to {count:,} objects with its links; the limit is {MAX_OBJECTS:,}.")
    return count


def _is_laid_out(records: list[ObjectRecord]) -> bool:
    """Whether they are depth first with no id or name twice, as in any file that Greenroom wrote."""
    previous, parent, names = records[0], -1, set[str]()
    above: list[tuple[int, set[str]]] = []
    for record in records[1:]:
        if record.parent != parent:
            if record.parent == previous.id:
                above.append((parent, names))
                parent, names = previous.id, set() if previous.actor else names
            while record.parent != parent:
                if not above:
                    return False
                parent, names = above.pop()
        if record.under or record.index is not None or (name := record.name) in names:
            return False
        names.add(name)
        previous = record
    return len({record.id for record in records}) == len(records)


class _Layout:
    """Resolves parents, sibling order and names. A prefab may have changed, so a requested parent may be gone."""

    def __init__(self, where: str) -> None:
        self.where = where
        self.own: list[ObjectRecord] = []
        self._members: list[ObjectRecord] = []
        self._moved: list[tuple[ObjectRecord, int, int]] = []
        self._removed: set[int] = set()
        self._incomplete: set[int] = set()
        """The ids of the objects of instances whose prefab, or a nested one, could not be read."""
        self._by_id: dict[int, ObjectRecord] = {}

    def add_instance(self, records: list[ObjectRecord]) -> None:
        actor, *members = records
        self.own.append(actor)
        self._members += members
        instance = actor.instance
        if instance and isinstance(instance.prefab, Prefab) and instance.prefab.missing:
            self._incomplete.update(record.id for record in records)
        for member in members if instance and instance.overrides.keys() - {INSTANCE_ROOT} else ():
            overrides = instance.overrides.get(member.origin[1], {}) if instance and member.origin else {}
            if overrides.get((OBJECT, "removed")):
                self._removed.add(member.id)
            elif parent := overrides.get((OBJECT, "parent")):
                self._moved.append((member, actor.id, member.parent))
                member.parent, member.index = parent.id, overrides.get((OBJECT, "index"))

    def arranged(self) -> list[ObjectRecord]:
        if not (self._members or self._incomplete) and _is_laid_out(self.own):
            return self.own
        for record in (*self.own, *self._members):
            if (first := self._by_id.setdefault(record.id, record)) is not record:
                raise FormatError(
                    f"{self.where}: {first.name!r} and {record.name!r} both have the id {write_id(record.id)}. "
                    "Give one of them another."
                )
        self._settle_places()
        ordered = self._depth_first()
        if len(ordered) < len(self._by_id):
            self._refuse_unplaced({record.id for record in ordered})
        self._free_names(ordered)
        return ordered

    def _settle_places(self) -> None:
        guests = [(record, record.parent) for record in self.own[1:] if record.under]
        for record, instance_id in guests:
            record.parent = derived_id(instance_id, record.under)
            if record.parent not in self._by_id:
                self._shelter(record, instance_id)
        for member, instance_id, source_parent in self._moved:
            if not self._reaches(member, instance_id):
                member.parent, member.index = source_parent, None
                if not self._reaches(member, instance_id):
                    member.parent = instance_id
                _note(member, "It cannot be where its override puts it, so it is where its source has it.")
        for record, instance_id in guests:
            if record.under and not self._reaches(record, instance_id):
                self._shelter(record, instance_id)
            record.under = 0

    def _shelter(self, record: ObjectRecord, instance_id: int) -> None:
        record.preserved = replace(record.preserved or PreservedData(), under=(instance_id, record.under, record.index))
        record.parent, record.under, record.index = instance_id, 0, None

    def _reaches(self, record: ObjectRecord, instance_id: int) -> bool:
        seen, above = {record.id}, record.parent
        while above != instance_id:
            if above in seen or above in self._removed or above not in self._by_id:
                return False
            seen.add(above)
            above = self._by_id[above].parent
        return True

    def _depth_first(self) -> list[ObjectRecord]:
        children: defaultdict[int, list[ObjectRecord]] = defaultdict(list)
        indexed = []
        placed = (*self.own[1:], *(member for member, _, _ in self._moved)) if self._incomplete else ()
        unsure = {record.id: record.index for record in placed if record.parent in self._incomplete}
        for record in (*self._members, *self.own[1:]):
            if record.index is not None:
                indexed.append((record.index, record))
                record.index = None
            elif record.id not in self._removed:
                children[record.parent].append(record)
        for index, record in sorted(indexed, key=lambda pair: pair[0]):
            siblings = children[record.parent]
            siblings.insert(min(index, len(siblings)), record)
        for parent in self._incomplete:
            for place, record in enumerate(children.get(parent, ())):
                if record.id in unsure:
                    record.preserved = replace(record.preserved or PreservedData(), index=(place, unsure[record.id]))
        ordered, stack = [], [self.own[0]]
        while stack:
            record = stack.pop()
            ordered.append(record)
            if record.id in children:
                stack += children[record.id][::-1]
        return ordered

    def _refuse_unplaced(self, placed: set[int]) -> None:
        unplaced = [record for record in self.own if record.id not in placed]
        for record in unplaced:
            if record.parent not in self._by_id:
                raise FormatError(
                    f"{self.where}: the parent of {record.name!r} is {write_id(record.parent)}, "
                    "and no object has that id."
                )
        if unplaced:
            raise FormatError(
                f"{self.where}: the parents of {unplaced[0].name!r} form a cycle, or never lead to the root."
            )

    def _free_names(self, ordered: list[ObjectRecord]) -> None:
        """Rename objects whose names clash. The file's own objects keep theirs, so that saving changes nothing."""
        top = ordered[0]
        below: dict[int, dict[str, ObjectRecord]] = {top.id: {}}
        clashes = []
        members = {member.id for member in self._members}
        for record in ordered[1:]:
            scope = below[record.parent]
            below[record.id] = {} if record.actor else scope
            holder = scope.setdefault(record.name, record)
            if holder is not record:
                if holder.id in members and record.id not in members:
                    scope[record.name], record = record, holder
                clashes.append((record, scope))
        counters: defaultdict[int, dict[str, int]] = defaultdict(dict)
        for record, scope in clashes:
            _note(record, f"Its name {record.name!r} was taken, so it has another.")
            record.name = unique_name(record.name, scope, counters[id(scope)])
            scope[record.name] = record


def _note(record: ObjectRecord, note: str) -> None:
    preserved = record.preserved or PreservedData()
    if note not in preserved.notes:
        record.preserved = replace(preserved, notes=(*preserved.notes, note))
