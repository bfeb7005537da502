"""Replacing objects with instances of a prefab or a model."""

from msgspec.structs import replace

from greenroom.core.errors import InvalidValueError
from greenroom.engine import absolute
from greenroom.prefabs.instancing import stem
from greenroom.prefabs.prefab import Prefab, instance_records
from greenroom.scene import edits, subtrees, tree
from greenroom.scene.internal import graph_of, next_sibling, origin_of
from greenroom.scene.objects import GameObject
from greenroom.scene.own_fields import TRANSFORM_FIELDS
from greenroom.scene.records import INSTANCE_ROOT, OBJECT, ObjectRecord, PrefabInstance, PreservedData
from greenroom.scene.references import redirect
from greenroom.scene.snapshots import snapshot

from . import operations
from .document import Document
from .prefabs.overrides import is_placed_file, source_id_of
from .selection import topmost


def replace_with_prefab(document: Document, tops: list[GameObject], path: str) -> None:
    """Put an instance in the place of each object, with its name, pose and children. References to it follow."""
    path = absolute(path, document.folder)
    if document.is_at(path):
        raise InvalidValueError(f"{document.name} cannot be placed in itself: that would be a cycle.")
    prefab = document.prefabs.get(path)
    if document.path:
        document.prefabs.refuse_cycle(document.path, {path})
    new_ids: dict[int, int] = {}
    with document.history.step(f"Replace with {stem(path)}"):
        placed = [_replace(document, top, path, prefab, new_ids) for top in tops if top.alive]
        redirect(document.graph, {old: new for old, new in new_ids.items() if old != new})
    document.selection.set(placed)


def _replace(document: Document, top: GameObject, path: str, prefab: Prefab, new_ids: dict[int, int]) -> GameObject:
    graph, former_id = document.graph, top.id
    # The instance may take the old object's id, so the two cannot exist together, and the children wait elsewhere.
    holder = _set_children_aside(document, top)
    before = next_sibling(top)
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
    if holder is not None:
        for child in tree.children(holder):
            operations.reparent(document, [child], new, keep_world=False)
        subtrees.destroy(holder)
    return new


def _set_children_aside(document: Document, top: GameObject) -> GameObject | None:
    """Move what outlives `top` under a temporary Actor with the same pose. None if nothing does."""
    if not (kept := _kept_below(top)):
        return None
    parent = top.parent or top
    holder = parent.create_actor(operations.free_name("Children", parent))
    for field in TRANSFORM_FIELDS:
        edits.edit(holder, field, edits.read(top, field))
    for obj in kept:
        operations.reparent(document, [obj], holder, keep_world=obj.parent is not top)
        if (preserved := document.graph.preserved.get(obj.id)) and preserved.under and preserved.under[0] == top.id:
            # It was waiting for a parent that the old file lacks. The new file will never have that one.
            records = snapshot(obj)
            records[0].preserved = replace(preserved, under=None)
            subtrees.replace_subtree(obj, records)
    return holder


def _kept_below(top: GameObject) -> list[GameObject]:
    """An object's children or, for an instance, what was added to it. The rest is its file's, and goes with it."""
    if not is_placed_file(top):
        return tree.children(top)
    own = _instances_around(top)
    going = {obj for obj in tree.subtree(top) if _instances_around(obj)[: len(own)] == own}
    kept = topmost([obj for obj in tree.subtree(top) if obj not in going])
    # One of the file's objects may have been moved under an added one.
    for obj in [each for added in kept for each in tree.subtree(added) if each in going]:
        if obj.alive and obj.parent not in going:
            edits.move(obj, top, None, keep_world=True)
    return kept


def _instances_around(obj: GameObject) -> list[int]:
    """The nested instances that provide an object, outermost first, each by its id in the file that places it."""
    origin, found = origin_of(obj), []
    instance = graph_of(obj).instances.get(origin[0]) if origin else None
    while origin and instance and (record := instance.originals.get(origin[1])):
        found.append(origin[0])
        origin = None if origin[1] == INSTANCE_ROOT else record.origin
        instance = instance.originals.get(origin[0], instance.originals[INSTANCE_ROOT]).instance if origin else None
    return found
