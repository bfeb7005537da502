"""The difference between two loaded versions of a prefab."""

from collections import defaultdict
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from greenroom.scene.own_fields import DEFAULTS
from greenroom.scene.records import INSTANCE_ROOT, ObjectRecord

from .prefab import Prefab


class Difference:
    """The changes from one prefab version to another. Objects are keyed by the ids that overrides use."""

    def __init__(self, old: Prefab, new: Prefab) -> None:
        was, now = old.by_id, new.by_id
        common = [each for each in now if each in was]
        self.is_none = _content(old) == _content(new)
        self.fields: dict[int, list[str]] = {}
        self.components: dict[int, set[str]] = {}
        """The keys of each object's added, removed or changed components."""
        for each in () if self.is_none else common:
            if names := [name for name in DEFAULTS if getattr(was[each], name) != getattr(now[each], name)]:
                self.fields[each] = names
            before, after = ({record.key: record for record in side[each].components} for side in (was, now))
            if keys := {key for key in before | after if before.get(key) != after.get(key)}:
                self.components[each] = keys
        self.added = [each for each in now if each not in was]
        self.removed = [each for each in was if each not in now]
        self.renamed = [each for each in common if each != INSTANCE_ROOT and was[each].name != now[each].name]
        old_children, new_children = _children(old), _children(new)
        self.reordered = {
            parent: children
            for parent, children in new_children.items()
            if children
            != [each for each in old_children[parent] if each in now] + [each for each in children if each not in was]
        }
        """The new child order of each parent, where it differs from the old order with added children appended."""
        self.is_structural = bool(self.added or self.removed or self.renamed or self.reordered)
        self.needs_rebuild = (
            bool(old.missing or new.missing)
            or old.records[0].id != new.records[0].id
            or any((was[each].parent, was[each].actor) != (now[each].parent, now[each].actor) for each in common[1:])
        )
        self.renumbers = bool(old.missing) or old.aliases != new.aliases or old.records[0].id != new.records[0].id
        """Whether objects may have other ids, which references in the scene must then follow."""


_known: WeakKeyDictionary[Prefab, WeakKeyDictionary[Prefab, Difference]] = WeakKeyDictionary()


def difference(old: Prefab, new: Prefab) -> Difference:
    """The Difference of two versions, cached because each undo of an earlier step needs the same pair."""
    known = _known.setdefault(old, WeakKeyDictionary())
    if new not in known:
        known[new] = Difference(old, new)
    return known[new]


def _children(prefab: Prefab) -> defaultdict[int, list[int]]:
    found: defaultdict[int, list[int]] = defaultdict(list)
    for record in prefab.records[1:]:
        found[parent_in(prefab, record)].append(record.id)
    return found


def parent_in(prefab: Prefab, record: ObjectRecord) -> int:
    return INSTANCE_ROOT if record.parent == prefab.records[0].id else record.parent


def _content(prefab: Prefab) -> object:
    records = [
        replace(each, instance=replace(each.instance, prefab=None, originals={})) if each.instance else each
        for each in prefab.records
    ]
    return records, prefab.notes, prefab.failure
