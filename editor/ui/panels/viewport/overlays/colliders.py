"""Colliders as the simulation tests them, green when free and red while touching, and their size handles."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any, TypeVar

import numpy as np

from ......assets.mesh import Mesh
from ......components.collider2d import Collider2D
from ......components.collider3d import Collider3D
from ......scene.columns import Floats
from ......simulation.physics.collisions import Collisions
from .....model.placing.edges import telling_edges
from .....model.placing.rays import AXES, across, unit
from .... import theme
from ....icons import component_icon
from ..extending import Overlay
from ..pen import BOX, CIRCLE, DOME, SPHERE, SQUARE, Color, Wires, frame, matrix_of

FREE, TOUCHING = (0.3, 0.95, 0.4, 1.0), (1.0, 0.22, 0.2, 1.0)
_MOST_DRAWN = 2000
"""The nearest of those in view."""
_FEW = 200
_NEAR = 2
"""In distances from the eye to the point that it circles."""
_SHAFT = np.array([[(x, -1.0, z), (x, 1.0, z)] for x, z in ((1, 0), (-1, 0), (0, 1), (0, -1))])
_PLAIN = {"box": BOX, "rectangle": SQUARE, "sphere": SPHERE, "circle": CIRCLE}
_VISIBLE = {"Camera", "Landscape", "Light2D", "Light3D", "MeshRenderer", "Sprite", "TileMap"}
C = TypeVar("C", Collider2D, Collider3D)


class Colliders(Overlay[C], abstract=True):
    has_size_handles = True
    _drawn: tuple[object, list[Wires]] = (None, [])

    @property
    def _collisions(self) -> Collisions:
        return self.stage.document.scene._simulation.system(Collisions)

    def icon(self, component: C) -> tuple[str, Color] | None:
        """For one with nothing else to click on, such as a trigger."""
        obj = component.object
        bare = obj._first is None and not (obj._components.keys() & _VISIBLE)
        return (component_icon(component._key), theme.TEXT) if bare and self.stage.preferences.colliders else None

    def draw_all(self) -> None:
        stage, everyone = self.stage, self.stage.preferences.colliders
        if not everyone and not stage.document.selection.active:
            return
        if (state := stage.state) == self._drawn[0]:
            stage.pen.wires += self._drawn[1]
        else:
            before = len(stage.pen.wires)
            self._draw_afresh(everyone)
            self._drawn = state, stage.pen.wires[before:]

    def _draw_afresh(self, everyone: bool) -> None:
        stage, lens, marks, graph = self.stage, self.stage.lens, self.stage.marks, self.stage.document.graph
        table, shapes = graph.tables.of(self.family), self._collisions.world_shapes(self.family)
        selected = marks.selected[table.rows]
        wanted = (graph.transforms.columns.live[table.rows] > 0) & ~marks.hidden[table.rows] & (selected | everyone)
        reaches = np.linalg.norm(shapes[:, 3:12], axis=1) * 3**0.5 + shapes[:, 12]
        slots = np.flatnonzero(wanted & lens.may_show(shapes[:, :3], reaches))
        slots = slots[np.argsort(lens.depth(shapes[slots, :3]) - reaches[slots])[:_MOST_DRAWN]]
        touching = self._collisions.touching(self.family)
        if len(slots) > _FEW and not lens.orthographic:
            # The outlines of a distant forest would hide it.
            near = lens.depth(shapes[slots, :3]) - reaches[slots] < _NEAR * stage.camera.pose.distance
            slots = slots[near | selected[slots] | touching[slots]]
        colors = np.where(touching[:, None], TOUCHING, FREE)
        colors[~selected, 3] = 0.6
        kinds: dict[Any, list[int]] = defaultdict(list)
        for slot in slots.tolist():
            if (collider := table.items[slot]) and collider.enabled:
                kinds[self._collisions.mesh_of(collider) if collider.shape == "mesh" else collider.shape].append(slot)
        for kind, chosen in kinds.items():
            if fine := isinstance(kind, Mesh):
                colors[chosen, 3] = np.where(selected[chosen], 0.7, 0.25)
            for segments, matrices in self._outlines(kind, chosen, shapes[chosen]):
                stage.pen.wire(segments, matrices, colors[chosen], 1.0 if fine else 1.5)

    def _outlines(self, kind: str | Mesh | None, slots: list[int], shapes: Floats) -> Iterator[tuple[Floats, Floats]]:
        graph = self.stage.document.graph
        table = graph.tables.of(self.family)
        world = graph.transforms.columns.world[table.rows[slots]]
        centres, halves, radii = shapes[:, :3].copy(), shapes[:, 3:12].reshape(-1, 3, 3), shapes[:, 12, None, None]
        if self.family._flat:
            centres[:, 2] = world[:, 2, 3]
        if isinstance(kind, Mesh):
            offsets = np.array([table.items[slot]._stored("center") for slot in slots])  # type: ignore[union-attr]
            world[:, :, 3] += np.einsum("nij,nj->ni", world[:, :, :3], offsets)
            yield telling_edges(kind), world
        elif kind == "capsule":
            ups = unit(world[:, :, 1])
            sides = np.array([across(up) for up in ups])
            axes = np.stack([sides[:, 0], ups, sides[:, 1]], axis=1) * radii
            yield DOME, frame(centres + halves[:, 1], axes)
            yield DOME, frame(centres - halves[:, 1], -axes)
            axes[:, 1] = halves[:, 1]
            yield _SHAFT, frame(centres, axes)
        elif kind:
            yield _PLAIN[kind], frame(centres, halves if kind in ("box", "rectangle") else AXES * radii)

    def draw_handles(self, component: C) -> None:
        if not component.enabled or component.shape == "mesh":
            return
        matrix, centre = matrix_of(component.object), component._stored("center")
        if component.shape in ("box", "rectangle"):
            self.handles.box(matrix, centre, component._stored("size"), partial(_resize, component), FREE)
            return
        axes = matrix[:, : len(centre)].T
        middle, lengths = matrix[:, 3] + np.array(centre) @ axes, np.linalg.norm(axes, axis=1)
        round_ways = dict(zip("XYZ", AXES[: len(centre)] * lengths.max(), strict=False))
        if isinstance(component, Collider3D) and component.shape == "capsule":
            round_ways = dict(zip("XZ", np.array(across(unit(axes[1]))) * lengths[::2].max(), strict=True))
            self._offer_field(component, "height", "Y", middle, axes[1] / 2)
        for axis, direction in round_ways.items():
            self._offer_field(component, "radius", axis, middle, direction)

    def _offer_field(self, collider: C, field: str, axis: str, middle: Floats, direction: Floats) -> None:
        value, assign = getattr(collider, field), partial(setattr, collider, field)
        self.handles.slider_pair(f"{field.capitalize()} {{}}{axis}", middle, direction, value, assign, FREE)


class Colliders2D(Colliders[Collider2D]):
    family = Collider2D


class Colliders3D(Colliders[Collider3D]):
    family = Collider3D


def _resize(collider: Collider2D | Collider3D, centre: list[float], size: list[float]) -> None:
    for field, value in (("size", size), ("center", centre)):
        if tuple(value) != collider._stored(field):
            setattr(collider, field, value)
