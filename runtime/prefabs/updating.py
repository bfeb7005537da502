"""Applies a prefab's changes to its instances incrementally, rebuilding only those where that is not possible."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import cast

import numpy as np

from greenroom.core.collector import collector_paused
from greenroom.scene import attachment, edits, properties, subtrees, tree
from greenroom.scene.builder import build
from greenroom.scene.changes import PrefabChange
from greenroom.scene.graph import Graph
from greenroom.scene.internal import components_of, origin_of, row_of
from greenroom.scene.objects import GameObject
from greenroom.scene.overrides import flush_rows
from greenroom.scene.own_fields import TRANSFORM_FIELDS
from greenroom.scene.records import INSTANCE_ROOT, OBJECT, PrefabInstance, derived_id
from greenroom.scene.references import redirect
from greenroom.scene.snapshots import flush_overrides
from greenroom.scene.template import derived_ids

from .aliases import Aliases, instance_aliases, listed_aliases
from .difference import Difference, difference, parent_in
from .instancing import PrefabOf, rebuild_instance
from .prefab import Prefab, keeps_structure, member_record

_FEW = 64


def follow_prefabs(graph: Graph, prefab_of: PrefabOf, ids: Iterable[int] | None = None) -> None:
    """Update some or all instances to the current versions of their prefabs, and notify the graph's listener."""
    current, instances = cache(prefab_of), graph.instances
    groups: defaultdict[tuple[Prefab, Prefab], list[int]] = defaultdict(list)
    for identity in instances if ids is None else filter(instances.__contains__, ids):
        instance = instances[identity]
        if (new := current(instance.path)) is not instance.prefab:
            groups[cast(Prefab, instance.prefab), new].append(identity)
    aliases: Aliases = {}
    with collector_paused():
        for (old, new), behind in groups.items():
            if (change := difference(old, new)).is_none:
                continue
            # Rebuild where undoing a PrefabChange could not restore old ids, or the names of added objects.
            whole = behind if change.renumbers else _with_added_objects(graph, behind, change)
            listed = {
                each: listed_aliases(each, graph.preserved[each].aliases, new)
                for each in (behind if change.removed else ())
                if each in graph.preserved and graph.preserved[each].aliases
            }
            whole = list(dict.fromkeys([*whole, *listed]))
            if partial := sorted(set(behind).difference(whole)) if whole else behind:
                if graph.listener is not None:
                    graph.listener(PrefabChange(partial, old, new))
                update_instances(graph, partial, new, current)
            for identity in filter(instances.__contains__, whole):
                rebuild_instance(graph.objects[identity], current, prefab=new)
                aliases |= instance_aliases(identity, new) | listed.get(identity, {})
        redirect(graph, {old: new for old, new in aliases.items() if old not in graph.objects})


def _with_added_objects(graph: Graph, ids: list[int], change: Difference) -> list[int]:
    """The instances that contain objects added by the scene, which a structural change may displace."""
    if not (change.is_structural or change.needs_rebuild):
        return []

    def has_added(identity: int) -> bool:
        origins = map(origin_of, tree.subtree(graph.objects[identity]))
        return any(origin is None or origin[0] != identity for origin in origins)

    return [identity for identity in ids if identity in graph.objects and has_added(identity)]


def update_instances(graph: Graph, ids: list[int], new: Prefab, prefab_of: PrefabOf) -> None:
    """Update instances to the version `new`, keeping their overrides. The graph's listener is not notified."""
    groups: defaultdict[object, list[int]] = defaultdict(list)
    for identity in filter(graph.instances.__contains__, ids):
        groups[graph.instances[identity].prefab].append(identity)
    groups.pop(new, None)
    with graph.listening(None):
        for old, behind in groups.items():
            fitting = _Update(graph, old, new).apply(behind) if isinstance(old, Prefab) else set()
            for identity in behind:
                if identity not in fitting and identity in graph.instances:
                    rebuild_instance(graph.objects[identity], prefab_of, prefab=new)


class _Update:
    def __init__(self, graph: Graph, old: Prefab, new: Prefab) -> None:
        self._graph, self._old, self._new = graph, old, new
        self._change: Difference = difference(old, new)

    def apply(self, ids: list[int]) -> set[int]:
        """Apply the change in place where possible, and return the ids of the instances updated."""
        graph, change, new = self._graph, self._change, self._new
        if change.needs_rebuild:
            return set()
        if len(ids) < _FEW or graph.has_bindings:
            flush_overrides([obj for identity in ids for obj in tree.subtree(graph.objects[identity])])
        else:
            flush_rows(graph)
        ids = [identity for identity in ids if self._fits(identity)]
        for identity in ids:
            instance = graph.instances[identity]
            graph.instances[identity] = PrefabInstance(instance.path, instance.overrides, new.notes, new, new.by_id)
        for identity in ids if change.is_structural else ():
            self._restructure(identity)
        for source_id, names in change.fields.items():
            self._set_fields(self._members(ids, source_id), source_id, names)
        for source_id, keys in change.components.items():
            self._set_components(self._members(ids, source_id), source_id, keys)
        return set(ids)

    def _fits(self, identity: int) -> bool:
        """Whether the change applies in place: every override keeps its target, and no added object is in the way."""
        change, instance = self._change, self._graph.instances[identity]
        if instance.notes != self._old.notes:
            return False
        for source_id in change.components.keys() & instance.overrides.keys():
            lost: list[str] = []
            member_record(identity, instance, self._new, source_id, lost)
            if lost:
                return False
        if not change.is_structural:
            return True
        if not keeps_structure(instance) or not instance.overrides.keys().isdisjoint((*change.added, *change.removed)):
            return False
        objects = tree.subtree(self._graph.objects[identity])
        return len(objects) == len(self._old.records) and self._graph.preserved.keys().isdisjoint(
            [obj.id for obj in objects[1:]]
        )

    def _members(self, ids: list[int], source_id: int) -> list[tuple[int, GameObject]]:
        """(instance id, object) for each instance that has the prefab object `source_id`."""
        own = ids if source_id == INSTANCE_ROOT else derived_ids(ids, np.array([source_id], np.uint64)).ravel().tolist()
        found = zip(ids, map(self._graph.objects.get, own), strict=True)
        return [(identity, obj) for identity, obj in found if obj is not None]

    def _set_fields(self, members: list[tuple[int, GameObject]], source_id: int, names: list[str]) -> None:
        instances = self._graph.instances
        for name in names:
            value, slot = getattr(self._new.by_id[source_id], name), (OBJECT, name)
            following = [obj for each, obj in members if slot not in instances[each].overrides.get(source_id, ())]
            if name in TRANSFORM_FIELDS and name != "shear" and len(following) > _FEW:
                rows = np.array(list(map(row_of, following)), np.int32)
                properties.restore_rows(self._graph, rows, name, np.tile(value, (len(rows), 1)))
            else:
                for obj in following:
                    properties.restore(obj, OBJECT, name, value)

    def _set_components(self, members: list[tuple[int, GameObject]], source_id: int, keys: set[str]) -> None:
        new, instances = self._new, self._graph.instances
        shared = {each.key: each for each in new.by_id[source_id].components}
        for identity, obj in members:
            records, overrides = shared, instances[identity].overrides.get(source_id)
            if source_id in new.referring or (overrides and any(key in keys for key, _ in overrides)):
                own = member_record(identity, instances[identity], new, source_id, [])
                records = {each.key: each for each in own.components}
            for key in keys:
                if key in records:
                    attachment.assign_record(obj, records[key])
                elif key in components_of(obj):
                    attachment.take_off(obj, components_of(obj)[key])

    def _restructure(self, identity: int) -> None:
        graph, change, new = self._graph, self._change, self._new

        def member(source_id: int) -> GameObject:
            return graph.objects[derived_id(identity, source_id)]

        for source_id in change.removed:
            if obj := graph.objects.get(derived_id(identity, source_id)):
                subtrees.remove(obj)
        # Assign temporary names first, so that two objects can swap names.
        for source_id in change.renamed:
            properties.restore(member(source_id), OBJECT, "name", f"\0{source_id}")
        for source_id in change.renamed:
            properties.restore(member(source_id), OBJECT, "name", new.by_id[source_id].name)
        for source_id in change.added:
            record = member_record(identity, graph.instances[identity], new, source_id, [])
            record.parent = derived_id(identity, parent_in(new, new.by_id[source_id]))
            build(graph, [record])
        for parent, children in change.reordered.items():
            for child in children:
                edits.put_under(member(child), member(parent), None)
