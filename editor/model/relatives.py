"""Finds the objects that are related to some others, for the Select commands."""

from collections.abc import Hashable, Sequence

from greenroom.scene import tree
from greenroom.scene.component_state import class_info, state_of
from greenroom.scene.field_types import AssetType
from greenroom.scene.graph import Graph
from greenroom.scene.internal import components_of, is_actor, origin_of
from greenroom.scene.objects import GameObject
from greenroom.scene.values import referred_ids

from .operations import in_tree_order


def children(graph: Graph, objects: Sequence[GameObject]) -> list[GameObject]:
    return [child for obj in objects for child in tree.children(obj)]


def parents(graph: Graph, objects: Sequence[GameObject]) -> list[GameObject]:
    return list(dict.fromkeys(parent for obj in objects if (parent := obj.parent) is not None))


def similar(graph: Graph, objects: Sequence[GameObject]) -> list[GameObject]:
    """The objects of the same kind as any of these. The given ones come last, so that the active one stays active."""
    given, kinds = set(objects), {_kind(graph, obj) for obj in objects}
    others = [obj for obj in tree.subtree(graph.root)[1:] if obj not in given and _kind(graph, obj) in kinds]
    return [*others, *objects] if others else []


def _kind(graph: Graph, obj: GameObject) -> Hashable:
    """Which object of which prefab this is or, outside a prefab, its components and the files that they use."""
    if origin := origin_of(obj):
        return graph.instances[origin[0]].path, origin[1]
    parts: list[tuple[str, ...]] = []
    for key, component in components_of(obj).items():
        fields = class_info(component).fields
        parts.append((key,))
        parts += [
            (key, name, value)
            for name, value in state_of(component).values.items()
            if isinstance(fields[name].field_type, AssetType) and value != fields[name].default
        ]
    return is_actor(obj), frozenset(parts)


def referrers(graph: Graph, objects: Sequence[GameObject]) -> list[GameObject]:
    """The objects with a field that refers to any of these."""
    ids = {obj.id for obj in objects}
    # The index may still list a component whose field has changed since.
    found = {
        component.object
        for component in graph.references.candidates(ids)
        if not ids.isdisjoint(referred_ids(tuple(state_of(component).data().values())))
    }
    return in_tree_order(list(found))
