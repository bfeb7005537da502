"""Replacing objects with instances of a prefab or a model."""

from greenroom.core.errors import InvalidValueError
from greenroom.engine import absolute
from greenroom.prefabs.instancing import stem
from greenroom.prefabs.prefab import Prefab, instance_records
from greenroom.scene import edits, subtrees, tree
from greenroom.scene.internal import graph_of, next_sibling
from greenroom.scene.objects import GameObject
from greenroom.scene.own_fields import TRANSFORM_FIELDS
from greenroom.scene.records import INSTANCE_ROOT, OBJECT, ObjectRecord, PrefabInstance, PreservedData
from greenroom.scene.references import redirect

from .document import Document
from .prefabs.overrides import source_id_of


def replace_with_prefab(document: Document, tops: list[GameObject], path: str) -> None:
    """Put an instance in the place of each subtree, with its name and pose. References to it follow."""
    path = absolute(path, document.folder)
    if document.is_at(path):
        raise InvalidValueError(f"{document.name} cannot be placed in itself: that would be a cycle.")
    prefab = document.prefabs.get(path)
    if document.path:
        document.prefabs.refuse_cycle(document.path, {path})
    new_ids: dict[int, int] = {}
    with document.history.step(f"Replace with {stem(path)}"):
        placed = [_replace(top, path, prefab, new_ids) for top in tops if top.alive]
        redirect(document.graph, {old: new for old, new in new_ids.items() if old != new})
    document.selection.set(placed)


def _replace(top: GameObject, path: str, prefab: Prefab, new_ids: dict[int, int]) -> GameObject:
    graph, before, former_id = graph_of(top), next_sibling(top), top.id
    below = {obj.id: obj.name for obj in tree.subtree(top)[1:]}
    # Keeping the id keeps references from other scenes too. An object of an instance cannot: its id is derived.
    identity = former_id if source_id_of(top) == INSTANCE_ROOT else graph.new_id()
    place = ObjectRecord(identity, (top.parent or top).id, top.name)
    if (preserved := graph.preserved.get(former_id)) and (preserved.under or preserved.index):
        place.preserved = PreservedData(under=preserved.under, index=preserved.index)
    overrides = {
        (OBJECT, field): value
        for field in (*TRANSFORM_FIELDS, "active")
        if (value := edits.read(top, field)) != getattr(prefab.records[0], field)
    }
    subtrees.destroy(top)
    instance = PrefabInstance(path, {INSTANCE_ROOT: overrides} if overrides else {})
    new = subtrees.insert(graph, instance_records(place, instance, prefab), before)
    new_ids[former_id] = new.id
    if below:
        by_name: dict[str, int | None] = {}
        for obj in tree.subtree(new)[1:]:
            # Nested Actors may repeat a name, and then there is no telling which was meant.
            by_name[obj.name] = None if obj.name in by_name else obj.id
        new_ids.update({old: found for old, name in below.items() if (found := by_name.get(name))})
    return new
