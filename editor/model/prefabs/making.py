"""Turning objects of a scene into a prefab and its first instance."""

from msgspec.structs import replace
from pyglm import glm

from greenroom.api import scene_from_records
from greenroom.core.errors import InvalidValueError
from greenroom.engine import absolute, engine_of
from greenroom.prefabs.instancing import stem
from greenroom.prefabs.prefab import instance_records
from greenroom.scene import subtrees, tree
from greenroom.scene.internal import graph_of
from greenroom.scene.objects import GameObject
from greenroom.scene.records import INSTANCE_ROOT, OBJECT, ObjectRecord, Overrides, PrefabInstance, derived_id
from greenroom.scene.references import redirect
from greenroom.scene.snapshots import snapshot
from greenroom.scene.values import ZERO, Ref, map_leaves, referred_ids, remap_refs
from greenroom.storage.scene_format import SUFFIX

from .. import operations
from ..document import Document
from ..selection import topmost
from .overrides import instance_of, missing_below, prefab_of
from .references import cut_outside, override_outside
from .rewriting import write_prefab


def make_prefab(document: Document, objects: list[GameObject], path: str) -> GameObject:
    """Save objects to a file, and replace them with an instance of it.

    A single object becomes the prefab's root. Several are grouped under a new root at their mean position.
    """
    path, tops = absolute(path, document.folder), operations.in_tree_order(topmost(objects))
    _check(document, tops, path)
    with document.history.step(f"Make prefab {stem(path)}"):
        actor = _hand_over(document, tops[0] if len(tops) == 1 else _gathered(document, tops, stem(path)), path)
    document.follow_sources()
    document.selection.set([actor])
    return actor


def _check(document: Document, tops: list[GameObject], path: str) -> None:
    if not tops or tops[0].parent is None:
        raise InvalidValueError("Select some objects below the root to make a prefab of.")
    if not path.lower().endswith(SUFFIX):
        raise InvalidValueError(f"A prefab is a scene file, so its name must end in {SUFFIX}: {path}.")
    if document.is_at(path):
        raise InvalidValueError(f"{document.name} is the open scene, and cannot be a prefab in itself: a cycle.")
    inside = dict.fromkeys(obj for top in tops for obj in tree.subtree(top))
    for obj in inside:
        if (actor := instance_of(obj)) and actor not in inside:
            raise InvalidValueError(
                f"{obj.name!r} comes from the file that {actor.name!r} links to. "
                f"Make a prefab of a duplicate, or unpack {actor.name!r} first."
            )
    document.prefabs.refuse_cycle(
        path, {instance.path for obj in inside if (instance := document.graph.instances.get(obj.id))}
    )


def _gathered(document: Document, tops: list[GameObject], name: str) -> GameObject:
    parent = tops[0].parent or tops[0]
    while parent.parent is not None and not all(tree.is_within(obj, parent) for obj in tops):
        parent = parent.parent
    holder = parent.create_actor(operations.free_name(name, parent))
    holder.world_position = sum((glm.dvec3(obj.world_position) for obj in tops), glm.dvec3()) / len(tops)
    if tops[0].parent is parent:
        parent.add_child(holder, index=parent.children.index(tops[0]))
    operations.reparent(document, tops, holder)
    return holder


def _hand_over(document: Document, top: GameObject, path: str) -> GameObject:
    """Write the prefab and replace `top` with an instance.

    The objects keep their ids in the file, so that references from other scenes still resolve. See `storage.aliases`.
    """
    graph, prefab_cache = document.graph, document.prefabs
    former = snapshot(top)
    unseen = _unseen_targets(top, former)
    root = replace(former[0], parent=0, actor=True, name=stem(path), preserved=None)
    new_ids = {old: derived_id(top.id, old) for old in (*(record.id for record in former[1:]), *unseen)}
    records = [root, *map(replace, former[1:])]
    overrides = remap_refs(_withhold_outside_references(records, top), lambda old: new_ids.get(old, old))
    prefab = scene_from_records(records, path, prefab_cache)
    if root.position != ZERO:
        prefab.root.position = ZERO
        overrides.setdefault(INSTANCE_ROOT, {})[OBJECT, "position"] = root.position
    cut_outside(engine_of(prefab).graph, former, unseen)
    write_prefab(document, path, engine_of(prefab).to_save(path))
    place = ObjectRecord(top.id, former[0].parent, former[0].name, preserved=former[0].preserved)
    subtrees.replace_subtree(top, instance_records(place, PrefabInstance(path, overrides), prefab_cache.get(path)))
    override_outside(graph, former, new_ids)
    redirect(graph, new_ids)
    return graph.objects[top.id]


def _withhold_outside_references(records: list[ObjectRecord], top: GameObject) -> dict[int, Overrides]:
    """Clear the references to outside the prefab in nested overrides, and return them as its first instance's.

    `cut_outside` handles objects that exist. These overrides may belong to objects in a missing file.
    """
    outside = graph_of(top).objects.keys() - {record.id for record in records}
    withheld: dict[int, Overrides] = {}

    def cut(leaf: object) -> object:
        return None if type(leaf) is Ref and leaf.id in outside else leaf

    for record in records:
        if not (record.instance and prefab_of(graph_of(top).objects[record.id]).missing):
            continue
        preserved = map_leaves(record.instance.overrides, cut)
        for target, found in record.instance.overrides.items():
            node = derived_id(record.id, target)
            if leading_out := {slot: value for slot, value in found.items() if value != preserved[target][slot]}:
                withheld[INSTANCE_ROOT if node == top.id else node] = leading_out
        record.instance = replace(record.instance, overrides=preserved)
    return withheld


def _unseen_targets(top: GameObject, records: list[ObjectRecord]) -> set[int]:
    """The unresolved ids that these records refer to, which may belong to a missing prefab nested in them."""
    graph = graph_of(top)
    if not (failure := missing_below(top)):
        return set()
    values = tuple((each.values, each.unknown_fields) for record in records for each in record.components)
    overrides = tuple(record.instance.overrides for record in records if record.instance)
    unseen = set(referred_ids((values, overrides))) - graph.objects.keys()
    inside = {record.id for record in records}
    if unseen and any(prefab_of(graph.objects[each]).missing for each in graph.instances.keys() - inside):
        raise InvalidValueError(
            f"{top.name!r} refers to objects in missing files, which may lie inside or outside the prefab. {failure}"
        )
    return unseen
