"""User-level edits to the hierarchy. Each is one undo step and selects the objects that it creates."""

from collections.abc import Iterable, Sequence

from pyglm import glm

from greenroom.core.collector import collector_paused
from greenroom.core.errors import InvalidValueError
from greenroom.scene import edits, subtrees, tree
from greenroom.scene.component import Component
from greenroom.scene.graph import Graph
from greenroom.scene.internal import graph_of, name_counters, names_in, next_sibling
from greenroom.scene.names import unique_name
from greenroom.scene.objects import GameObject
from greenroom.scene.records import INSTANCE_ROOT, ObjectRecord, derived_id, with_new_ids
from greenroom.scene.references import redirect
from greenroom.scene.snapshots import snapshot

from .document import Document
from .selection import topmost


def free_name(name: str, parent: GameObject) -> str:
    scope = edits.scope_below(parent)
    return unique_name(name, names_in(scope), name_counters(scope))


def in_tree_order(objects: Sequence[GameObject]) -> list[GameObject]:
    if len(objects) < 2:
        return list(objects)
    chosen, parents = set(objects), {obj.parent for obj in objects}
    only_parent = parents.pop() if len(parents) == 1 else None
    candidates = tree.children(only_parent) if only_parent else tree.subtree(graph_of(objects[0]).root)
    return [obj for obj in candidates if obj in chosen]


def selected_subtrees(document: Document) -> list[GameObject]:
    """The topmost selected objects in hierarchy order, excluding the root."""
    return in_tree_order(topmost([obj for obj in document.selection.objects if obj.parent is not None]))


def create(
    document: Document,
    name: str,
    *components: Component,
    parent: GameObject | None = None,
    at: glm.dvec3 | None = None,
    actor: bool = False,
) -> GameObject:
    """Create and select an object at the world position `at`, or else at its parent's origin."""
    parent = parent or document.scene.root
    with document.history.step(f"Create {name}"):
        obj = (parent.create_actor if actor else parent.create)(free_name(name, parent), *components)
        if at is not None:
            obj.world_position = at
    document.selection.set([obj])
    return obj


def place_files(
    document: Document, paths: Iterable[str], parent: GameObject | None = None, at: glm.dvec3 | None = None
) -> list[GameObject]:
    """Instantiate models or scene files."""
    placed: list[GameObject] = []
    with document.history.step(""):
        for path in paths:
            if document.is_at(path):
                raise InvalidValueError(f"{document.name} cannot be placed in itself: that would be a cycle.")
            placed.append((parent or document.scene.root).instantiate(path))
            if at is not None and at != placed[-1].world_position:
                placed[-1].world_position = at
    document.selection.set(placed)
    return placed


def delete(document: Document) -> None:
    with document.history.step(""), collector_paused():
        for obj in selected_subtrees(document):
            obj.destroy()


def duplicate(document: Document) -> list[GameObject]:
    """Duplicate the selection, each copy right after its original. References among them point to the copies."""
    originals = selected_subtrees(document)
    if not originals:
        return []
    label = f"Duplicate {originals[0].name if len(originals) == 1 else f'{len(originals):,} objects'}"
    with document.history.step(label), collector_paused():
        copies = copies_of(originals)
    document.selection.set(copies)
    return copies


def copies_of(originals: list[GameObject]) -> list[GameObject]:
    """Copy the subtrees, inserting each copy right after its original."""
    snapshots = [snapshot(obj) for obj in originals]
    fresh = iter(with_new_ids([record for records in snapshots for record in records], graph_of(originals[0]).new_id))
    return [
        _insert_after(obj, [next(fresh) for _ in records]) for obj, records in zip(originals, snapshots, strict=True)
    ]


def _insert_after(original: GameObject, records: list[ObjectRecord]) -> GameObject:
    scope = original.actor
    listed = set(tree.subtree(original, enter_actors=False))
    for source, record in zip(tree.subtree(original), records, strict=True):
        if source in listed:
            record.name = unique_name(record.name, names_in(scope), name_counters(scope))
    return subtrees.insert(graph_of(original), records, next_sibling(original))


def paste(document: Document, records: list[ObjectRecord], parent: GameObject | None = None) -> list[GameObject]:
    """Paste and select subtrees. Cut objects get their ids back if possible, and references to them work again."""
    graph = document.graph
    is_free = _reserved_ids(graph).isdisjoint(record.id for record in records)
    copies = records if is_free else with_new_ids(records, graph.new_id)
    new_ids = {
        old.id: new.id for old, new in zip(records, copies, strict=True) if not is_free and old.id not in graph.objects
    }
    with document.history.step("Paste"), collector_paused():
        pasted = subtrees.insert_subtrees(copies, parent or document.scene.root)
        redirect(graph, new_ids)
    document.selection.set(pasted)
    return pasted


def _reserved_ids(graph: Graph) -> set[int]:
    """The ids in use, plus those of objects removed from an instance, which a revert would restore."""
    overriding = (
        (instance, link) for instance, link in graph.instances.items() if link.overrides.keys() - {INSTANCE_ROOT}
    )
    return {*graph.objects, *(derived_id(instance, each) for instance, link in overriding for each in link.originals)}


def reparent(
    document: Document,
    objects: Sequence[GameObject],
    parent: GameObject,
    before: GameObject | None = None,
    *,
    keep_world: bool = True,
) -> None:
    """Move objects under `parent`, before one of its children or last.

    An object whose name is taken in the destination Actor is renamed, as a duplicate would be.
    """
    moving = in_tree_order(topmost(list(objects)))
    chosen = set(moving)
    while before in chosen and before is not None:
        before = next_sibling(before)
    scope = edits.scope_below(parent)
    with document.history.step(""):
        for obj in moving:
            if obj.actor is not scope and not tree.is_within(parent, obj):
                for each in tree.subtree(obj, enter_actors=False):
                    while each.name in names_in(scope):
                        each.name = unique_name(each.name, names_in(each.actor), name_counters(scope))
            edits.move(obj, parent, before, keep_world)
