"""How Solids show in the viewport: outlines and icons for cutters, and the faces' handles and measures."""

from __future__ import annotations

from collections.abc import Iterator
from math import floor, log10
from typing import TYPE_CHECKING

import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.model.placing.transforming import tidied
from greenroom.editor.ui.panels.viewport.bar import Bar
from greenroom.editor.ui.panels.viewport.debug_draw import BOX, HOT, Color, matrix_of
from greenroom.editor.ui.panels.viewport.extending import Overlay
from greenroom.editor.ui.panels.viewport.handles import stepped
from greenroom.editor.ui.panels.viewport.stage import Drag, Stage
from greenroom.editor.ui.widgets import em
from greenroom.features.solids.shapes import LARGEST, Form, fault_of, fitted_outline, shape_of
from greenroom.features.solids.solid import Solid
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.tables import Slots
from greenroom.spatial.rays import AXES

from .commands import SolidCommands
from .faces import Resizing

if TYPE_CHECKING:
    from greenroom.simulation.loop import Simulation

ADDING, CUTTING, INTERSECTING = (0.45, 0.78, 1.0, 1.0), (1.0, 0.42, 0.36, 1.0), (0.5, 0.9, 0.55, 1.0)
_COLORS = {"add": ADDING, "subtract": CUTTING, "intersect": INTERSECTING}
_THINNEST = 0.01
_FEW = 20
_MOST_CORNER_HANDLES = 64


class _Cutters:
    """The half sizes and the colours of a scene's cutters, by slot. Other slots hold zeros."""

    def __init__(self, simulation: Simulation) -> None:
        self.watcher = simulation.graph.watch(Solid)
        self._rows = np.zeros((0, 7))

    def now(self) -> Floats:
        items = self.watcher.table.items
        if len(self._rows) < len(items):
            self._rows = np.pad(self._rows, ((0, len(items) - len(self._rows)), (0, 0)))
        for slot in self.watcher.changed():
            if (solid := items[slot]) is None or solid.operation == "add":
                self._rows[slot] = 0
            else:
                self._rows[slot] = *np.array(solid.size) / 2, *_COLORS[solid.operation][:3], 0.55
        return self._rows


def edges_of(form: Form) -> Floats:
    return BOX * form.size / 2 if fault_of(form) else shape_of(form).edges


def draw_measures(stage: Stage, matrix: Floats, size: Floats) -> None:
    """Label an edge of a box along each axis: the lowest on the screen, and of the upright ones the rightmost."""
    lengths = np.linalg.norm(matrix[:, :3], axis=0) * size
    for axis in np.flatnonzero(lengths).tolist():
        middles = BOX[BOX[:, 0, axis] != BOX[:, 1, axis]].mean(axis=1) * size / 2
        pixels = stage.lens.project(middles @ matrix[:, :3].T + matrix[:, 3])
        if np.isfinite(pixels).all():
            is_upright = np.abs(matrix[:, axis]).argmax() == 1
            pixel, text = pixels[pixels[:, 0 if is_upright else 1].argmax()], f"{round(lengths[axis], 3):g} m"
            shift = (em(0.6), -em(0.7)) if is_upright else (-imgui.calc_text_size(text).x / 2 - em(0.45), em(0.5))
            stage.debug_draw.label((pixel + shift).tolist(), text)


class Solids(Overlay[Solid]):
    family = Solid
    has_size_handles = True

    def gestures(self) -> Iterator[tuple[str, str]]:
        yield "Shift and drop a material on a Solid", "Give it to that face alone"

    def icon(self, component: Solid) -> tuple[str, Color] | None:
        return None if component.operation == "add" else (fa.ICON_FA_SCISSORS, _COLORS[component.operation])

    def icon_slots(self) -> Slots:
        """With many Solids, a cutter that is small on screen gets no icon, which would hide it."""
        document = self.stage.document
        cutters = document.engine.simulation.helper(_Cutters)
        looks, table = cutters.now(), cutters.watcher.table
        slots = np.flatnonzero(looks[:, 6])
        if len(table) <= _FEW:
            return slots
        centres = document.graph.transforms.columns.world[table.rows[slots], :, 3]
        return np.asarray(slots[looks[slots, :3].max(axis=1) * 2 >= self.stage.lens.pixel_sizes(centres) * em(3)])

    def room(self, component: Solid) -> Floats:
        matrix = matrix_of(component.object)
        return np.asarray(matrix[:, 3] + np.outer((-0.5, 0.5), np.abs(matrix[:, :3]) @ np.array(component.size)))

    def draw_all(self) -> None:
        stage = self.stage
        if not stage.preferences.icons:
            return
        cutters, columns = stage.document.engine.simulation.helper(_Cutters), stage.document.graph.transforms.columns
        looks, rows = cutters.now(), cutters.watcher.table.rows
        shown = (looks[:, 6] > 0) & (columns.active_in_hierarchy[rows] > 0) & ~stage.row_flags.hidden[rows]
        matrices = columns.world[rows[shown]]
        matrices[:, :, :3] *= looks[shown, None, :3]
        stage.debug_draw.wire(BOX, matrices, looks[shown, 3:], 1.0)

    def draw_selected(self, component: Solid) -> None:
        edges = edges_of(state_of(component).form)
        self.stage.debug_draw.wire(edges, matrix_of(component.object), _COLORS[component.operation], 2.0)

    def draw_handles(self, component: Solid) -> None:
        stage, matrix, size = self.stage, matrix_of(component.object), np.array(component.size)
        if self.editor.service(SolidCommands).is_drawing:
            return
        draw_measures(stage, matrix, size)
        # While drawing, a dot on the far side would only be in the way of the face in front of it.
        least_facing = -0.2 if component.operation == "add" and self.editor.service(Bar).tool.has_own_grid else -0.99
        for axis, sign in ((axis, sign) for axis in range(3) for sign in (1, -1)):
            outwards = matrix[:, axis] * sign
            point, length = matrix[:, 3] + outwards * size[axis] / 2, float(np.linalg.norm(outwards))
            if length and least_facing * length < outwards @ stage.lens.towards_eye(point) < 0.99 * length:
                # The two dots of a thin wall would lie on each other.
                least = em(0.55) * stage.lens.pixel_size(point) / length
                point = matrix[:, 3] + outwards * max(size[axis] / 2, least)

                def begin(axis: int = axis, sign: int = sign, point: Floats = point) -> Drag:
                    return self.pulling(component, axis, sign, point)

                self.handles.dot(
                    f"Size {'+' if sign > 0 else '-'}{'XYZ'[axis]}", point, begin, _COLORS[component.operation]
                )
        form = state_of(component).form
        if form.shape == "outline" and not fault_of(form) and len(form.parameters[0]) <= _MOST_CORNER_HANDLES:
            self._draw_corners(component, matrix, fitted_outline(form.parameters[0], form.size))

    def step_at(self, point: Floats) -> float:
        """The Solids' grid, or while Ctrl is held a power of ten that is smaller than a pixel."""
        if imgui.get_io().key_ctrl:
            return float(10.0 ** floor(log10(self.stage.active_lens.pixel_size(point) / 2)))
        return self.editor.service(SolidCommands).grid

    def pulling(self, solid: Solid, axis: int, sign: int, point: Floats) -> Drag:
        """A drag of one side of a Solid's box, which is held at `point`. The length snaps to whole steps."""
        resizing, size = Resizing(solid), list(solid.size)
        outwards = matrix_of(solid.object)[:, axis] * sign
        scale, grip = float(np.linalg.norm(outwards)), self.handles.along(point, outwards) or 0.0

        def update() -> None:
            if drag.moved and (now := self.handles.along(point, outwards)) is not None:
                step = self.step_at(point)
                metres = max(stepped((size[axis] + now - grip) * scale, step), min(step, size[axis] * scale), _THINNEST)
                length = min(float(tidied(np.array(metres / scale))), LARGEST)
                centre = AXES[axis] * sign * (length - size[axis]) / 2
                resizing.apply(centre.tolist(), [*size[:axis], length, *size[axis + 1 :]])
                self.stage.readout = f"{metres:g} m   ({round(metres - size[axis] * scale, 6):+g})"

        drag = Drag(f"Resize {solid.object.name}", update)
        return drag

    def _draw_corners(self, solid: Solid, matrix: Floats, corners: Floats) -> None:
        top = matrix[:, 3] + matrix[:, 1] * solid.size.y / 2
        sides, height = matrix[:, 0:3:2], solid.size.y

        def begin(index: int) -> Drag:
            resizing, moved = Resizing(solid), corners.copy()

            def update() -> None:
                if drag.moved and (point := self.stage.ray.on_plane(top, np.cross(*sides.T))) is not None:
                    steps = self.step_at(point) / np.linalg.norm(sides, axis=0)
                    offset = np.linalg.pinv(sides) @ (point - top) - corners[index]
                    moved[index] = corners[index] + (offset / steps).round() * steps
                    (x, z), middle = np.ptp(moved, axis=0).tolist(), (moved.min(axis=0) + moved.max(axis=0)) / 2
                    if min(x, z) >= _THINNEST and max(x, z) <= LARGEST:
                        solid.outline = tidied(moved - middle).tolist()
                        resizing.apply([middle[0], 0, middle[1]], tidied(np.array([x, height, z])).tolist())

            drag = Drag(f"Reshape {solid.object.name}", update)
            return drag

        for index, corner in enumerate(corners):
            self.handles.dot(f"Corner {index}", top + sides @ corner, lambda index=index: begin(index), HOT)  # type: ignore[misc]
