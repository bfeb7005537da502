"""Colliders as the simulation tests them, and their size handles.

Solids are green, triggers are blue and dashed, and in Play either is red during a contact that has an effect.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from greenroom.assets.mesh import Mesh
from greenroom.editor.model.placing.edges import telling_edges
from greenroom.editor.ui.panels.viewport.debug_draw import (
    BOX,
    CIRCLE,
    DOME,
    SPHERE,
    SQUARE,
    Color,
    Wires,
    frame,
    matrix_of,
    path,
)
from greenroom.editor.ui.panels.viewport.extending import Overlay
from greenroom.features.physics.collider2d import Collider2D
from greenroom.features.physics.collider3d import Collider3D
from greenroom.features.physics.collisions import Collisions
from greenroom.features.physics.hulls import Hull
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.spatial.rays import AXES, across, unit

from .points import offer_points

SOLID, TRIGGER, TOUCHING = (0.3, 0.95, 0.4, 1.0), (0.25, 0.65, 1.0, 1.0), (1.0, 0.22, 0.2, 1.0)
_MOST_DRAWN = 2000
"""With more colliders than this in view, only the nearest are drawn."""
_FEW = 200
_NEAR = 2
"""With more than `_FEW` in view, outlines end at this multiple of the camera's orbit distance."""
_FEW_FLAT, _LEAST_PIXELS = 60, 8
"""With more 3D colliders in an orthographic view, only those that reach this many pixels, near its target, show."""
_SHAFT = np.array([[(x, -1.0, z), (x, 1.0, z)] for x, z in ((1, 0), (-1, 0), (0, 1), (0, -1))])
_RING = np.stack([np.cos(_TURNS := np.linspace(0, 2 * np.pi, 33)), np.ones(33), np.sin(_TURNS)], axis=1)
_CYLINDER = np.concatenate([path(_RING), path(_RING * (1, -1, 1)), _SHAFT])
_PLAIN = {"box": BOX, "cylinder": _CYLINDER, "rectangle": SQUARE, "sphere": SPHERE, "circle": CIRCLE}
C = TypeVar("C", Collider2D, Collider3D)


class Colliders(Overlay[C]):
    has_size_handles = True

    @cached_property
    def _drawn(self) -> dict[int, tuple[object, list[Wires]]]:
        """For each view, its outlines and the state that they were made for."""
        return {}

    @property
    def _collisions(self) -> Collisions:
        return self.stage.document.simulation.system(Collisions)

    def draw_all(self) -> None:
        stage, everyone = self.stage, self.stage.preferences.colliders
        if not everyone and not stage.document.selection.active:
            return
        drawn_for, wires = self._drawn.get(stage.view, (None, []))
        if (state := stage.state) == drawn_for:
            stage.debug_draw.wires += wires
        else:
            before = len(stage.debug_draw.wires)
            self._draw_afresh(everyone)
            self._drawn[stage.view] = state, stage.debug_draw.wires[before:]

    def _draw_afresh(self, everyone: bool) -> None:
        stage, lens, row_flags, graph = self.stage, self.stage.lens, self.stage.row_flags, self.stage.document.graph
        table, shapes = graph.tables.of(self.family), self._collisions.world_shapes(self.family)
        selected = row_flags.selected[table.rows]
        wanted = (
            (graph.transforms.columns.active_in_hierarchy[table.rows] > 0)
            & ~row_flags.hidden[table.rows]
            & (selected | everyone)
        )
        reaches = np.linalg.norm(shapes[:, 3:12], axis=1) * 3**0.5 + shapes[:, 12]
        slots = np.flatnonzero(wanted & lens.may_show(shapes[:, :3], reaches))
        slots = slots[np.argsort(lens.depth(shapes[slots, :3]) - reaches[slots])[:_MOST_DRAWN]]
        # The pieces of a level overlap by design, so outside Play a contact is nothing to point out.
        touching = np.zeros_like(selected)
        if self.editor.playing:
            touching = self._collisions.touching(self.family, with_effect=True)
        if len(slots) > _FEW and not lens.orthographic:
            # The outlines of a distant forest would hide it.
            near = lens.depth(shapes[slots, :3]) - reaches[slots] < _NEAR * stage.camera.pose.distance
            slots = slots[near | selected[slots] | touching[slots]]
        elif len(slots) > _FEW_FLAT and lens.orthographic and self.family is Collider3D:
            # Without perspective the whole depth of a level piles up, and far things are as large as near ones.
            legible = reaches[slots] > _LEAST_PIXELS * lens.pixel_size(np.array(stage.camera.pose.target))
            away = np.abs((shapes[slots, :3] - stage.camera.pose.target) @ lens.axes[2]) - reaches[slots]
            near = away < stage.camera.pose.distance / 2
            slots = slots[(near & legible) | selected[slots] | touching[slots]]
        kinds: dict[tuple[Any, bool], list[int]] = defaultdict(list)
        for slot in slots.tolist():
            if (collider := table.items[slot]) and collider.enabled:
                kind: Any = self._collisions.mesh_of(collider) if collider.shape == "mesh" else collider.shape
                if collider.shape in ("convex", "polygon"):
                    kind = self._collisions.hull_of(collider)
                kinds[kind, collider.solid].append(slot)
        for (kind, solid), chosen in kinds.items():
            fine = isinstance(kind, Mesh)
            colors = np.where(touching[chosen, None], TOUCHING, SOLID if solid else TRIGGER)
            colors[:, 3] = np.where(selected[chosen], *((0.7, 0.25) if fine else (1.0, 0.6)))
            for segments, matrices in self._outlines(kind, chosen, shapes[chosen]):
                stage.debug_draw.wire(segments if solid else _dashed(segments), matrices, colors, 1.0 if fine else 1.5)

    def _outlines(
        self, kind: str | Mesh | Hull | None, slots: list[int], shapes: Floats
    ) -> Iterator[tuple[Floats, Floats]]:
        graph = self.stage.document.graph
        table = graph.tables.of(self.family)
        world = graph.transforms.columns.world[table.rows[slots]]
        centres, halves, radii = shapes[:, :3].copy(), shapes[:, 3:12].reshape(-1, 3, 3), shapes[:, 12, None, None]
        if self.family is Collider2D:
            centres[:, 2] = world[:, 2, 3]
        if isinstance(kind, Mesh):
            offsets = np.array([each.center.to_list() for slot in slots if (each := table.items[slot])])
            world[:, :, 3] += np.einsum("nij,nj->ni", world[:, :, :3], offsets)
            yield telling_edges(kind), world
        elif isinstance(kind, Hull):
            yield kind.outline, frame(centres, halves)
        elif kind == "capsule":
            ups = unit(world[:, :, 1])
            sides = np.array([across(up) for up in ups])
            axes = np.stack([sides[:, 0], ups, sides[:, 1]], axis=1) * radii
            yield DOME, frame(centres + halves[:, 1], axes)
            yield DOME, frame(centres - halves[:, 1], -axes)
            axes[:, 1] = halves[:, 1]
            yield _SHAFT, frame(centres, axes)
        elif kind:
            yield _PLAIN[kind], frame(centres, AXES * radii if kind in ("sphere", "circle") else halves)

    def draw_handles(self, component: C) -> None:
        if not component.enabled or component.shape in ("mesh", "convex"):
            return
        if isinstance(component, Collider2D) and component.shape == "polygon":
            offer_points(self.stage, self.handles, component, _color(component))
            return
        matrix, centre = matrix_of(component.object), state_of(component).stored("center")
        if component.shape in ("box", "rectangle"):
            self.handles.box(
                matrix, centre, state_of(component).stored("size"), partial(_resize, component), _color(component)
            )
            return
        axes = matrix[:, : len(centre)].T
        middle, lengths = matrix[:, 3] + np.array(centre) @ axes, np.linalg.norm(axes, axis=1)
        round_ways = dict(zip("XYZ", AXES[: len(centre)] * lengths.max(), strict=False))
        if isinstance(component, Collider3D) and component.shape in ("capsule", "cylinder"):
            round_ways = dict(zip("XZ", np.array(across(unit(axes[1]))) * lengths[::2].max(), strict=True))
            if component.shape == "cylinder":
                round_ways = {"X": axes[0], "Z": axes[2]}
            self._offer_field(component, "height", "Y", middle, axes[1] / 2)
        for axis, direction in round_ways.items():
            self._offer_field(component, "radius", axis, middle, direction)

    def _offer_field(self, collider: C, field: str, axis: str, middle: Floats, direction: Floats) -> None:
        value, assign = getattr(collider, field), partial(setattr, collider, field)
        self.handles.slider_pair(f"{field.capitalize()} {{}}{axis}", middle, direction, value, assign, _color(collider))


class Colliders2D(Colliders[Collider2D]):
    family = Collider2D

    def gestures(self) -> Iterator[tuple[str, str]]:
        yield "Drag the middle of a polygon collider's side", "Add a point, with the Resize tool"
        yield "Ctrl+click a polygon collider's point", "Remove it, with the Resize tool"


class Colliders3D(Colliders[Collider3D]):
    family = Collider3D

    def room(self, component: Collider3D) -> Floats:
        shape = self._collisions.world_shapes(Collider3D)[state_of(component).slot]
        half = np.abs(shape[3:12].reshape(3, 3)).sum(axis=0) + shape[12]
        return np.array([shape[:3] - half, shape[:3] + half])


def _color(collider: Collider2D | Collider3D) -> Color:
    return SOLID if collider.solid else TRIGGER


def _resize(collider: Collider2D | Collider3D, centre: list[float], size: list[float]) -> None:
    for field, value in (("size", size), ("center", centre)):
        if tuple(value) != tuple(getattr(collider, field)):
            setattr(collider, field, value)


def _dashed(segments: Floats) -> Floats:
    """The segments with gaps. A curve or a mesh has many short ones, and keeps the first half of each."""
    dashes = 8 if len(segments) <= len(BOX) else 1
    shares = np.linspace(0, 1, 2 * dashes).reshape(-1, 2, 1) if dashes > 1 else np.array([[[0.0], [0.5]]])
    starts, runs = segments[:, None, :1], np.diff(segments, axis=1)[:, None]
    pieces: Floats = (starts + runs * shares).reshape(-1, 2, 3)
    return pieces
