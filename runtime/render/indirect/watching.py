"""Follows the still scenery of a scene, at little cost while only moving things change."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from greenroom.assets.cache import Assets
from greenroom.components.generated_mesh import GeneratedMesh, update_generated
from greenroom.components.mesh_renderer import MeshRenderer
from greenroom.components.scenery import Batch, Look, look_of
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.graph import Graph
from greenroom.scene.internal import row_of
from greenroom.scene.registry import registry
from greenroom.simulation.loop import Simulation

from .stillness import Mask, Movers, are_panels, steering, tagged_ids

_WALL = 2.5
"""A mesh with two sides longer than this many metres is a wall or a floor."""


class _Meshes:
    """The look of each component in a family of MeshRenderers or generated meshes."""

    def __init__(self, graph: Graph, family: type[Any]) -> None:
        self.watcher = graph.watch(family)
        self.looks: list[Look | None] = []
        self.numbers = np.zeros((0, 7))
        """By slot: a number for the look, which is 0 if there is none; the tint; and the size of the mesh."""
        self._pending: set[int] = set()

    def touched(self) -> list[int]:
        self._pending.update(changed := self.watcher.changed())
        return changed

    def read(self, assets: Assets) -> None:
        items, known = self.watcher.table.items, dict[Hashable, tuple[Look | None, tuple[float, ...]]]()
        self.looks += [None] * (len(items) - len(self.looks))
        self.numbers = np.pad(self.numbers, ((0, len(self.looks) - len(self.numbers)), (0, 0)))
        slots, rows, self._pending = sorted(self._pending), [], set()
        for slot in slots:
            component = items[slot] if slot < len(items) else None
            key = tuple(state_of(component).values.items()) if isinstance(component, MeshRenderer) else slot
            if key not in known:
                found = component and look_of(component, assets)
                size = np.ptp(found[0].mesh.bounds, axis=0).tolist() if found else ()
                known[key] = (found[0], (hash(found[0]) >> 12 | 1, *found[1], *size)) if found else (None, (0.0,) * 7)
            self.looks[slot], row = known[key]
            rows.append(row)
        self.numbers[slots] = np.reshape(rows, (-1, 7))


class Scenery:
    _movers: Movers

    def __init__(self, simulation: Simulation) -> None:
        self._simulation, self._graph, self._assets = simulation, simulation.graph, simulation.assets
        self._meshes: dict[type[Any], _Meshes] = {}
        self._others: dict[type[Any], Any] = {}
        """A watcher for each family whose state gives its own `scenery`."""
        self._made: list[Batch] = []
        self._made_for: object = None
        self._steered: list[int] = []
        self._steerers: list[int] = []
        self._steered_for: object = None
        self._tagged: tuple[list[int], list[int]] = [], []
        self._under_way: set[int] = set()
        self._seen: object = None
        self._shape: object = None
        self._still: list[tuple[list[Any], Floats, Floats]] = []
        self._moving: Mask = np.zeros(0, np.bool_)
        self._is_stale = True
        self._carried = self._moving
        self._panels = np.zeros(0, int)
        """The rows of the steered meshes that count as still whenever they rest."""
        self.stirs = 0
        """Increases when something still may have changed."""
        self.version = 0
        """Increases when `settle` finds that it has."""

    def follow(self) -> None:
        """Note whether anything still was touched."""
        graph = self._graph
        update_generated(graph)
        tagged = tagged_ids(graph, "moving"), tagged_ids(graph, "still")
        if self._seen == (now := (graph.tables.version, graph.structure_version, self._assets.version, tagged)):
            return
        self._seen, tables = now, graph.tables
        for family in tables.families():
            if issubclass(family, MeshRenderer | GeneratedMesh) and family not in self._meshes:
                self._meshes[family] = _Meshes(graph, family)
        self._others |= {each: graph.watch(each) for each in tables.defining("scenery") if each not in self._others}
        slots = [(each.watcher, each.touched()) for each in self._meshes.values()]
        slots += [(each, each.changed()) for each in self._others.values()]
        rows = [watcher.table.rows[np.append(watcher.moved(), changed).astype(int)] for watcher, changed in slots]
        touched = np.concatenate([np.zeros(0, int), *rows])
        if self._steered_for != (versions := [tables.of(each).version for each in tables.defining("steered")]):
            self._steered_for, (self._steered, self._steerers) = versions, steering(graph)
        movers = self._movers = Movers(graph, self._steered + tagged[0], tagged[1])
        if self._shape != (shape := (graph.structure_version, self._assets.file_version, movers.key, tagged)):
            self._shape, self._carried, self._tagged = shape, movers.carried(), tagged
            self._is_stale = True
            self.stirs += 1
        elif len(self._panels) and np.isin(touched, self._panels).any():
            self._is_stale = True
            self.stirs += 1
        elif len(touched) and (len(self._moving) != len(self._carried) or not self._carried[touched].all()):
            # What a script moves may grow into a wall, so only what is carried proves that nothing has changed.
            self._is_stale = True
            self.stirs += len(self._moving) != len(self._carried) or not self._moving[touched].all()

    def settle(self) -> None:
        """Bring `version` and `batches` up to date."""
        self.follow()
        if self._steered and (self._is_stale or len(self._panels)):
            under_way = registry().service("objects under way")(self._simulation).intersection(self._steered)
            self._is_stale, self._under_way = self._is_stale or under_way != self._under_way, under_way
        if not self._is_stale:
            return
        columns, families = self._graph.transforms.columns, list(self._meshes.values())
        shown, large, panels = [], [np.zeros(0, int)], [np.zeros(0, int)]
        for each in families:
            each.read(self._assets)
            rows = each.watcher.table.rows
            shown.append(slots := np.flatnonzero(each.numbers[: len(rows), 0] * columns.active_in_hierarchy[rows]))
            sides = np.linalg.norm(columns.world[rows[slots], :, :3], axis=1) * each.numbers[slots, 4:]
            large.append(rows[slots[(sides > _WALL).sum(axis=1) > 1]])
            panels.append(rows[slots[are_panels(sides)]] if self._steered else panels[0])
        rows_shown = [each.watcher.table.rows[slots] for each, slots in zip(families, shown, strict=True)]
        others = [each for watcher in self._others.values() for each in watcher.table if each.enabled]
        others = [each for each in others if each.object.active_in_hierarchy]
        # Each of these is a level's worth of scenery.
        lands = np.array([row_of(each.object) for each in others] * 4, int)
        meshes = np.concatenate([lands, *rows_shown]), np.concatenate([lands, *large])
        self._moving = self._movers.moving(*meshes)
        left_out = self._without_resting(np.concatenate(panels), meshes)
        still = []
        for each, slots, rows in zip(families, shown, rows_shown, strict=True):
            kept = ~left_out[rows]
            looks = [each.looks[slot] for slot in slots[kept].tolist()]
            still.append((looks, each.numbers[slots[kept], :4], columns.world[rows[kept]]))
        others = [each for each in others if not self._moving[row_of(each.object)]]
        places = [(each.object.id, columns.world[row_of(each.object)].tobytes()) for each in others]
        made_for = places, [each.table.version for each in self._others.values()]
        same = len(still) == len(self._still) and all(
            np.array_equal(new[part], old[part], equal_nan=True)
            for new, old in zip(still, self._still, strict=True)
            for part in (1, 2)
        )
        if self._made_for != (made_for, self._assets.file_version):
            self._made = [batch for each in others for batch in state_of(each).scenery(self._assets)]
            self._made_for, same = (made_for, self._assets.file_version), False
        self._still, self._is_stale = still, False
        self.version += not same

    def _without_resting(self, panels: NDArray[np.integer], meshes: tuple[Any, Any]) -> Mask:
        """What moves, less the doors that rest. A script beside a timeline is taken to play it."""
        self._panels = panels[self._moving[panels]]
        if not len(self._panels):
            return self._moving
        (moving, still), trusted, left_out = self._tagged, self._steered + self._steerers, self._moving.copy()
        self._panels = self._panels[~Movers(self._graph, moving, still, trusted).moving(*meshes)[self._panels]]
        left_out[self._panels] = Movers(self._graph, [*self._under_way], still).carried()[self._panels]
        return left_out

    @property
    def moving(self) -> Mask:
        """By row. It is exact after `settle`."""
        return self._moving if len(self._moving) == len(self._carried) else self._carried

    @property
    def is_empty(self) -> bool:
        return not self._made and not any(looks for looks, _, _ in self._still)

    def batches(self) -> Callable[[], list[Batch]]:
        """A function that gives the scenery as of the last `settle`. Any thread may call it."""
        return partial(_batches, self._still, self._made)


def _batches(still: list[tuple[list[Any], Floats, Floats]], made: list[Batch]) -> list[Batch]:
    batches = list(made)
    for looks, numbers, matrices in still:
        order = np.argsort(numbers[:, 0], kind="stable")
        for some in np.split(order, np.flatnonzero(np.diff(numbers[order, 0])) + 1) if looks else ():
            batches.append(Batch(looks[some[0]], matrices[some], numbers[some, 1:]))
    return batches
