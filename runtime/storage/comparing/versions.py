"""Versions of one scene file as object trees, including the objects of prefab instances where those are known."""

from collections.abc import Callable
from functools import cached_property

from msgspec.structs import replace
from pyglm import glm

from greenroom.core.errors import FormatError
from greenroom.prefabs.prefab import Prefab
from greenroom.scene.geometry import compose
from greenroom.scene.records import INSTANCE_ROOT, ObjectRecord, Overrides, derived_id, remapped_components, write_id
from greenroom.scene.values import remap_refs

from .slots import INDEX, NAME, PARENT, POSE, REMOVED, only, parent_id, slots_of

SourceOf = Callable[[str], Prefab]
"""Returns the prefab at a path, or a placeholder if it cannot be read."""


class Version:
    """One version of a scene file.

    A "node" is an object's id in the loaded scene. Compared versions share `members`.
    """

    def __init__(self, records: list[ObjectRecord], source_of: SourceOf, members: dict[int, tuple[int, int]]) -> None:
        self.records = {record.id: record for record in records}
        self.root = records[0].id if records else 0
        self.members = members
        """For each known node inside a prefab instance: the instance's id, and the node's id in the prefab."""
        self._source_of = source_of
        self._prefabs: dict[str, Prefab] = {}
        self._scopes: dict[int, int] = {}
        self._worlds: dict[int, glm.dmat4 | None] = {0: glm.dmat4()}
        for record in records:
            if record.under:
                self.member(record.parent, record.under)
            for target in record.instance.overrides if record.instance else ():
                self.member(record.id, target)

    def alike(self, records: list[ObjectRecord]) -> "Version":
        """Another version of the same scene."""
        return Version(records, self._source_of, self.members)

    def member(self, instance_id: int, target: int) -> int:
        if target != INSTANCE_ROOT:
            self.members[derived_id(instance_id, target)] = instance_id, target
        return derived_id(instance_id, target)

    def originals(self, instance_id: int) -> dict[int, ObjectRecord]:
        """The records of an instance's prefab, by id, as far as the prefab can be read."""
        if instance_id not in self.records or (instance := self.records[instance_id].instance) is None:
            return {}
        if instance.path not in self._prefabs:
            self._prefabs[instance.path] = self._source_of(instance.path)
        return self._prefabs[instance.path].by_id

    def overrides(self, node: int) -> Overrides:
        instance_id, target = self.members.get(node, (0, 0))
        instance = self.records[instance_id].instance if instance_id in self.records else None
        return instance.overrides.get(target, {}) if instance else {}

    def parent_of(self, node: int) -> int:
        if node in self.records:
            return parent_id(self.records[node])
        if node not in self.members:
            return 0
        instance_id, target = self.members[node]
        if moved := self.overrides(node).get(PARENT):
            if moved.id not in self.members and moved.id not in self.records:
                for each in self.originals(instance_id):
                    self.member(instance_id, each)
            return int(moved.id)
        originals = self.originals(instance_id)
        above = originals[target].parent if target in originals else INSTANCE_ROOT
        return self.member(instance_id, above if above in originals else INSTANCE_ROOT)

    def place_of(self, node: int) -> Overrides:
        """The parent and the local transform, as far as the file itself gives them."""
        values = slots_of(self.records[node])[INSTANCE_ROOT] if node in self.records else self.overrides(node)
        return only(values, PARENT, *POSE) | (only(values, INDEX) if node not in self.records else {})

    def world_matrix(self, node: int) -> glm.dmat4 | None:
        """A node's world matrix. None if it depends on a prefab that cannot be read."""
        trail: dict[int, None] = {}
        while node not in self._worlds and node not in trail:
            trail[node] = None
            node = self.parent_of(node)
        world = self._worlds.get(node)
        for each in reversed(trail):
            local = self._local_matrix(each)
            world = self._worlds[each] = None if world is None or local is None else glm.dmat4(world * local)
        return world

    def _local_matrix(self, node: int) -> glm.dmat4 | None:
        record = self.records.get(node)
        original = self._original(node) if record is None else self.originals(node).get(INSTANCE_ROOT, record)
        if original is None:
            return None
        place = self.place_of(node)
        return compose(*(place.get(slot, getattr(original, slot[1])) for slot in POSE))

    @cached_property
    def _with_removals(self) -> set[int]:
        instances = {record.id: record.instance.overrides for record in self.records.values() if record.instance}
        return {identity for identity, found in instances.items() if any(each.get(REMOVED) for each in found.values())}

    def holds(self, node: int) -> bool:
        seen = set()
        while node not in self.records and node in self.members and node not in seen:
            owner = self.records.get(self.members[node][0])
            if owner is None or owner.instance is None or self.overrides(node).get(REMOVED):
                return False
            if owner.id not in self._with_removals:
                return True
            seen.add(node)
            node = self.parent_of(node)
            # A parent that is not otherwise known must be an object of the same prefab instance.
            if node not in self.records and node not in self.members:
                return True
        return node in self.records or node in seen

    @cached_property
    def children(self) -> dict[int, list[int]]:
        """The ids of the file's own records, in order, keyed by the `parent` on their lines."""
        found: dict[int, list[int]] = {}
        for record in self.records.values():
            found.setdefault(record.parent, []).append(record.id)
        return found

    def place_in_link(self, identity: int) -> tuple[int, int]:
        """The sibling index and count of an object added to a prefab instance, including the prefab's objects."""
        record = self.records[identity]
        provided = [self.member(record.parent, each) for each in self.originals(record.parent) if each != INSTANCE_ROOT]
        nodes = [*filter(self.holds, provided), *self.children[record.parent]]
        siblings = [node for node in nodes if self.parent_of(node) == parent_id(record)]
        return siblings.index(identity) if record.index is None else record.index, len(siblings)

    def depth_first(self, top: int) -> list[int]:
        found, stack = [], [top]
        while stack:
            found.append(stack.pop())
            stack += self.children.get(found[-1], [])[::-1]
        return found

    def _original(self, node: int) -> ObjectRecord | None:
        instance_id, target = self.members.get(node, (0, 0))
        return self.originals(instance_id).get(target)

    def scope_of(self, node: int) -> int:
        """The Actor that scopes a node's name. Inside an unreadable prefab, that is assumed to be the instance."""
        trail: dict[int, None] = {}
        while node not in self._scopes and node not in trail:
            trail[node] = None
            parent = self.parent_of(node)
            above = self.records.get(parent) or self._original(parent)
            if not parent or (above and above.actor):
                self._scopes[node] = parent
            else:
                node = parent
        self._scopes.update(dict.fromkeys(trail, self._scopes.get(node, 0)))
        return self._scopes[node]

    @cached_property
    def names(self) -> dict[int, tuple[int, str]]:
        """The scope and the name of each node that the file names."""
        found = {identity: (self.scope_of(identity), record.name) for identity, record in self.records.items()}
        for node in list(self.members):
            if (name := self.overrides(node).get(NAME)) and self.holds(node):
                found[node] = self.scope_of(node), name
        return found

    @cached_property
    def _provided(self) -> dict[int, tuple[int, int]]:
        """Like `members`, for every object of every instance: a reference may name one that nothing overrides."""
        return {derived_id(owner, each): (owner, each) for owner in self.records for each in self.originals(owner)}

    def name_of(self, node: int) -> str:
        """A node's name prefixed by its enclosing Actors, such as "Guard/Hand". "" if this version does not have it."""
        if node not in self.records and node not in self.members and node in self._provided:
            self.member(*self._provided[node])
        names: dict[int, str] = {}
        while node not in names and (node != self.root or not names):
            if node in self.records:
                names[node] = self.records[node].name
            elif node in self.members and self.members[node][0] in self.records:
                known = self._original(node)
                unknown = f"#{write_id(self.members[node][1])}"
                names[node] = self.overrides(node).get(NAME) or (known.name if known else unknown)
            else:
                break
            node = self.scope_of(node)
        return "/".join(reversed(names.values()))


def versions_of(files: list[tuple[str, list[ObjectRecord]]], source_of: SourceOf) -> list[Version]:
    """Build a Version from each (label, records) pair, oldest first. All roots are given the same id."""
    oldest, *later = (records[0].id if records else 0 for _, records in files)
    # Take the smallest id, so that it does not matter which side is ours.
    root = min(set(later) - {oldest}, default=oldest)
    members: dict[int, tuple[int, int]] = {}
    versions = []
    for label, records in files:
        version = Version(with_root(records, root) if records else [], source_of, members)
        if len(version.records) < len(records):
            raise FormatError(f"{label}: two objects have the same id. Give one of them another.")
        if records and len(reached := version.depth_first(root)) < len(records):
            lost = version.records[min(version.records.keys() - set(reached))]
            raise FormatError(f"{label}: the parents of {lost.name!r} form a cycle, or never lead to the root.")
        versions.append(version)
    return versions


def with_root(records: list[ObjectRecord], root: int) -> list[ObjectRecord]:
    """The records with `root` as their root's id."""
    if (former := records[0].id) == root:
        return records

    def new_id(old: int) -> int:
        return root if old == former else old

    return [
        replace(
            record,
            id=new_id(record.id),
            parent=new_id(record.parent),
            components=remapped_components(record.components, new_id),
            instance=record.instance
            and replace(record.instance, overrides=remap_refs(record.instance.overrides, new_id)),
        )
        for record in records
    ]
