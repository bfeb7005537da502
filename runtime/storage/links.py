"""Between what a file holds (own objects, links and overrides) and every object of the scene."""

from collections import Counter, defaultdict
from collections.abc import Callable

from msgspec.structs import replace

from ..errors import FormatError
from ..scene.names import unique_name
from ..scene.records import LINK_ROOT, OBJECT, Kept, ObjectRecord, derived_id
from .aliases import follow_aliases
from .instances import Source, instance_records
from .scene_format import MAX_OBJECTS
from .value_format import write_id


class TooManyObjects(FormatError):
    """Unlike other faults of a linked file, this one is the fault of every file that holds it too."""


def collapse(records: list[ObjectRecord]) -> list[ObjectRecord]:
    """Leave out of a snapshot what its links provide. The records are used up."""
    links = {record.id: record.link for record in records if record.link is not None}
    if not links:
        return records
    members = {
        record.id: origin
        for record in records
        if (origin := record.origin) and origin[0] in links and origin[1] != LINK_ROOT
    }

    def unmoved(record: ObjectRecord) -> bool:
        origin = members.get(record.id)
        return origin is not None and (OBJECT, "parent") not in links[origin[0]].overrides.get(origin[1], ())

    siblings: defaultdict[int, list[ObjectRecord]] = defaultdict(list)
    for record in records[1:]:
        siblings[record.parent].append(record)
    for parent, children in siblings.items():
        last_member = max((index for index, child in enumerate(children) if child.id in members), default=-1)
        for index, child in enumerate(children):
            if child.kept and child.kept.under and any(map(unmoved, children[index : last_member + 1])):
                # It was sheltered after these, so someone has given it a place, and it waits for its parent no longer.
                child.kept = replace(child.kept, under=None)
            is_as_read = child.kept is not None and child.kept.index is not None and child.kept.index[0] == index
            if child.id in members:
                instance, source_id = members[child.id]
                overrides = links[instance].overrides
                if (OBJECT, "parent") in overrides.get(source_id, ()) and not is_as_read:
                    overrides[source_id] = overrides[source_id] | {(OBJECT, "index"): index}
            elif child.kept and child.kept.under and child.kept.under[0] == parent:
                _, child.under, child.index = child.kept.under
            else:
                child.parent, child.under = members.get(parent, (parent, 0))
                child.index = index if index < last_member else None
                if child.kept and child.kept.index and is_as_read:
                    child.index = child.kept.index[1]
    return [record for record in records if record.id not in members]


def expand(
    own: list[ObjectRecord], source_of: Callable[[str], Source], where: str, size_of: Callable[[str], int] | None = None
) -> list[ObjectRecord]:
    """Put in what the links provide, and order everything depth first. The records are used up.

    With `size_of`, a scene past the limit is refused before any source is built.
    """
    uses = link_uses(own)
    if size_of:
        count_objects(len(own), uses, size_of, where)
    sources = {path: source_of(path) for path in uses}
    count_objects(len(own), uses, lambda path: len(sources[path].records), where)
    if not sources and _is_laid_out(own):
        return own
    follow_aliases(own, sources)
    layout = _Layout(where)
    for record in own:
        if record.kept and record.kept.index:
            record.kept = replace(record.kept, index=None)
        if record.link is None:
            layout.own.append(record)
        else:
            layout.add_instance(instance_records(record, record.link, sources[record.link.source]))
    return layout.arranged()


def link_uses(own: list[ObjectRecord]) -> Counter[str]:
    return Counter([record.link.source for record in own if record.link is not None])


def count_objects(own: int, uses: Counter[str], size_of: Callable[[str], int], where: str) -> int:
    """How many there would be with the links put in. Raises past the limit."""
    count = own + sum((size_of(path) - 1) * times for path, times in uses.items())
    if count > MAX_OBJECTS:
        raise TooManyObjects(f"{where} comes to {count:,} objects with its links; the limit is {MAX_OBJECTS:,}.")
    return count


def _is_laid_out(records: list[ObjectRecord]) -> bool:
    """Whether they are depth first with no id or name twice, as in any file that Greenroom wrote."""
    path, scopes = [records[0].id], [set[str]()]
    for record in records[1:]:
        while path and path[-1] != record.parent:
            del path[-1], scopes[-1]
        if not path or record.under or record.index is not None or record.name in (names := scopes[-1]):
            return False
        names.add(record.name)
        path.append(record.id)
        scopes.append(set() if record.actor else names)
    return len({record.id for record in records}) == len(records)


class _Layout:
    """Settles who is whose child. A source may have changed, so a place that was asked for may be gone."""

    def __init__(self, where: str) -> None:
        self.where = where
        self.own: list[ObjectRecord] = []
        self._members: list[ObjectRecord] = []
        self._moved: list[tuple[ObjectRecord, int, int]] = []
        self._removed: set[int] = set()
        self._incomplete: set[int] = set()
        """The objects of instances that lack a file."""
        self._by_id: dict[int, ObjectRecord] = {}

    def add_instance(self, records: list[ObjectRecord]) -> None:
        actor, *members = records
        self.own.append(actor)
        self._members += members
        link = actor.link
        if link and isinstance(link.revision, Source) and link.revision.missing:
            self._incomplete.update(record.id for record in records)
        for member in members if link and link.overrides.keys() - {LINK_ROOT} else ():
            overrides = link.overrides.get(member.origin[1], {}) if link and member.origin else {}
            if overrides.get((OBJECT, "removed")):
                self._removed.add(member.id)
            elif parent := overrides.get((OBJECT, "parent")):
                self._moved.append((member, actor.id, member.parent))
                member.parent, member.index = parent.id, overrides.get((OBJECT, "index"))

    def arranged(self) -> list[ObjectRecord]:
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
        for record, instance in guests:
            record.parent = derived_id(instance, record.under)
            if record.parent not in self._by_id:
                self._shelter(record, instance)
        for member, instance, source_parent in self._moved:
            if not self._reaches(member, instance):
                member.parent, member.index = source_parent, None
                if not self._reaches(member, instance):
                    member.parent = instance
                _note(member, "It cannot be where its override puts it, so it is where its source has it.")
        for record, instance in guests:
            if record.under and not self._reaches(record, instance):
                self._shelter(record, instance)
            record.under = 0

    def _shelter(self, record: ObjectRecord, instance: int) -> None:
        record.kept = replace(record.kept or Kept(), under=(instance, record.under, record.index))
        record.parent, record.under, record.index = instance, 0, None

    def _reaches(self, record: ObjectRecord, instance: int) -> bool:
        seen, above = {record.id}, record.parent
        while above != instance:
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
                    record.kept = replace(record.kept or Kept(), index=(place, unsure[record.id]))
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
        """Where names clash, the file's own objects keep theirs, so that saving changes nothing."""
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
    kept = record.kept or Kept()
    if note not in kept.notes:
        record.kept = replace(kept, notes=(*kept.notes, note))
