"""Follows a scene's Solids, and says whose meshes an edit has changed."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

import numpy as np

from greenroom.assets.mesh import Mesh
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import of_family, row_of
from greenroom.scene.objects import GameObject
from greenroom.scene.tree import children

from .meshing import Recipe, mesh_from
from .solid import Solid, solid_above
from .trees import Entry, Tree

if TYPE_CHECKING:
    from greenroom.simulation.loop import Simulation


class Forest:
    def __init__(self, simulation: Simulation) -> None:
        self._graph, self._assets = simulation.graph, simulation.assets
        self._watcher = self._graph.watch(Solid)
        self._structure = -1
        self._known: dict[int, tuple[Solid, Entry]] = {}
        """By slot, for the Solids on active objects."""
        self._trees: dict[int, Tree] = {}
        """By slot. A Solid with none above or below it has no tree."""
        self._recipes: dict[int, Recipe] = {}
        """What each mesh that has been asked for was made from."""
        self._meshes: WeakValueDictionary[Recipe, Mesh] = WeakValueDictionary()

    def mesh_of(self, slot: int) -> Mesh | None:
        recipe = self._recipes[slot] = self._recipe(slot)
        if (mesh := self._meshes.get(recipe)) is None and (mesh := mesh_from(recipe)) is not None:
            self._meshes[recipe] = mesh
        return mesh

    def _recipe(self, slot: int) -> Recipe:
        if tree := self._trees.get(slot):
            return tree.recipe(tree.index_of[slot])
        if slot in self._known and (entry := self._known[slot][1]).form and entry.operation == "add":
            return (entry.operand(None, entry.look),)
        return ()

    def outdated(self) -> list[int]:
        changed, moved = set(self._watcher.changed()), self._watcher.moved().tolist()
        is_rearranged, self._structure = self._structure != self._graph.structure_version, self._graph.structure_version
        items, active = self._watcher.table.items, self._graph.transforms.columns.active_in_hierarchy
        regrown: list[int] = []
        touched: dict[Tree, tuple[list[int], list[int]]] = {}
        """For each tree that keeps its structure: the members that were edited or moved, and those edited."""
        for slot in sorted(changed.union(moved)):
            solid, former, now = items[slot], self._known.get(slot), None
            if solid is not None and active[row_of(solid.object)]:
                is_same = former and slot not in changed
                now = self._known[slot] = former if former and is_same else (solid, state_of(solid).entry(self._assets))
            elif former:
                del self._known[slot]
            if is_rearranged or not (
                now and former and now[0] is former[0] and now[1].operation == former[1].operation
            ):
                regrown.append(slot)
            elif tree := self._trees.get(slot):
                members, edited = touched.setdefault(tree, ([], []))
                members.append(tree.index_of[slot])
                edited += members[-1:] * (now != former)
        suspects = self._regrow(regrown, touched) if regrown else set[int]()
        for tree, (members, edited) in touched.items():
            suspects.update(self._follow(tree, members, edited))
        stale = [slot for slot in sorted(suspects & self._recipes.keys()) if self._recipes[slot] != self._recipe(slot)]
        for slot in stale:
            del self._recipes[slot]
        return stale

    def _follow(self, tree: Tree, members: list[int], edited: list[int]) -> list[int]:
        former = tree.boxes.copy()
        for index in edited:
            tree.edit(index, self._known[tree.slots[index]][1])
        indices = np.array(members)
        seeds = [*{*indices[self._place(tree, indices)].tolist(), *edited}]
        reached, now, tree.boxes = tree.reach_of(seeds), tree.boxes, former
        reached, tree.boxes = reached + tree.reach_of(seeds), now
        return reached

    def _place(self, tree: Tree, indices: Any) -> Any:
        rows, worlds = self._watcher.table.rows, self._graph.transforms.columns.world
        return tree.place(indices, worlds[rows[[tree.slots[each] for each in indices]]], worlds[rows[tree.slots[0]]])

    def _regrow(self, slots: list[int], touched: dict[Tree, tuple[list[int], list[int]]]) -> set[int]:
        """Build anew the trees that these Solids were in or are in, and take those out of `touched`."""
        seeds, suspects = set(slots), set(slots)
        loose, felled = set(slots), {self._trees[slot] for slot in slots if slot in self._trees}
        tops: dict[GameObject, GameObject] = {}
        grown: dict[int, Tree | None] = {}
        while loose or felled:
            for tree in felled:
                seeds.update(tree.slots[each] for each in touched.pop(tree, ([], []))[0])
                suspects.update(_reach(tree, seeds))
                loose.update(tree.slots)
                for slot in tree.slots:
                    del self._trees[slot]
            felled = set()
            for slot in sorted(loose):
                if slot in self._known and slot not in grown:
                    members, new = self._grow(_top_of(self._known[slot][0].object, tops))
                    grown |= dict.fromkeys(members, new)
                    felled.update(self._trees[each] for each in members if each in self._trees)
            loose = set()
        self._trees |= {slot: tree for slot, tree in grown.items() if tree}
        for tree in set(filter(None, grown.values())):
            suspects.update(_reach(tree, seeds))
        return suspects

    def _grow(self, top: GameObject) -> tuple[list[int], Tree | None]:
        slots, parents, stack = list[int](), list[int](), [(top, -1)]
        while stack:
            obj, above = stack.pop()
            if (solid := of_family(obj, Solid)) is not None:
                if (slot := state_of(solid).slot) not in self._known:
                    continue
                slots.append(slot)
                parents.append(above)
                above = len(slots) - 1
            stack += [(child, above) for child in reversed(children(obj))]
        if len(slots) == 1:
            return slots, None
        tree = Tree(slots, parents, [self._known[slot][1] for slot in slots])
        self._place(tree, np.arange(len(slots)))
        return slots, tree


def _top_of(obj: GameObject, known: dict[GameObject, GameObject]) -> GameObject:
    """The highest object with a Solid, from this one up."""
    way = []
    while obj not in known and (above := solid_above(obj)) is not None:
        way.append(obj)
        obj = above.object
    known |= dict.fromkeys(way, top := known.get(obj, obj))
    return top


def _reach(tree: Tree, slots: set[int]) -> list[int]:
    """A Solid that comes, goes or changes its operation also changes what those below it do."""
    indices, end = list[int](), 0
    for index in sorted(tree.index_of[each] for each in tree.index_of.keys() & slots):
        indices += range(max(index, end), end := max(end, tree.ends[index]))
    return tree.reach_of(indices)
