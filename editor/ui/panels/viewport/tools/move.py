"""The Move tool: axis and plane handles, and snapping to surfaces and vertices."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from math import acos, degrees

import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.model.placing.arranging import resting_point
from greenroom.editor.model.placing.pivots import move_pivots
from greenroom.editor.model.placing.shapes import boxes_of
from greenroom.editor.model.placing.transforming import Transforming, rotation_about
from greenroom.editor.ui.registry import editor_registry
from greenroom.editor.ui.widgets import em, icon_button
from greenroom.scene.columns import Floats
from greenroom.scene.objects import GameObject
from greenroom.spatial.bounds import around
from greenroom.spatial.rays import AXES, across, cross, unit

from ..debug_draw import SHADE, matrix_of, packed
from ..handles import stepped
from ..snapping import nearest_vertex, onto_grid, snapped_surface
from ..stage import Drag
from ..typed_amount import TypedAmount
from .gizmo import Gizmo, Placement


class Move(Gizmo):
    name, icon, keys, order = "Move", fa.ICON_FA_UP_DOWN_LEFT_RIGHT, ("W",), 1
    pivot_only = False
    """Whether a drag moves the origins alone. Not remembered, or a later session would seem unable to move things."""

    @property
    def about_centre(self) -> bool:
        return super().about_centre and not self.pivot_only

    def draw_bar(self) -> None:
        super().draw_bar()
        if icon_button(fa.ICON_FA_CROSSHAIRS, "Move the pivot only", on=self.pivot_only, keys="P"):
            self.pivot_only = not self.pivot_only
        imgui.same_line()

    def gestures(self) -> Iterator[tuple[str, str]]:
        yield "A number while dragging a gizmo", "Move, turn or scale by exactly that much; Enter confirms"
        yield "Shift while moving", "Snap to the surface under the mouse"
        yield "V and drag", "Move a vertex of the selection onto another object's"

    def draw_gizmo(self, at: Placement) -> None:
        stage, debug_draw = self.stage, self.stage.debug_draw
        if self.handles.holds("Vertex"):
            return
        busy = stage.drag or self.pivot_only or imgui.get_io().key_ctrl
        if imgui.is_key_down(imgui.Key.v) and stage.hovered and not busy:
            self._offer_vertex(at)
            return
        self.patches(at, lambda pair: self._in_plane(at, unit(cross(*at.axes[pair])), at.axes[pair]))
        for (start, tip), color, alpha in self.shafts(at, partial(self._along, at)):
            ahead = unit(tip - start)
            base, wing = tip - ahead * em(1.05), np.array([-ahead[1], ahead[0]]) * em(0.38)
            head = np.array([tip, base + wing, base - wing, tip])
            debug_draw.stroke(head, SHADE, 2, alpha * 0.4)
            debug_draw.fill(head[:3], color, alpha)
        pixel, color, alpha = self.hub(at, lambda: self._in_plane(at, stage.lens.axes[2], AXES))
        debug_draw.screen.add_circle(pixel.tolist(), em(0.45), packed(color, alpha), 0, em(0.12))

    @property
    def _absolute(self) -> bool:
        return self.stage.snapping and self.stage.preferences.absolute_grid

    def _origin(self) -> Floats:
        """The point that lands on the grid: the origin of the object selected last, wherever the gizmo stands."""
        return np.array([*self.stage.row_flags.movable[-1].world_position])

    def _along(self, at: Placement, axis: int) -> Drag:
        direction, origin = at.axes[axis], self._origin()
        grip = self.handles.along(at.pivot, direction) or 0.0

        def offset() -> Floats | None:
            self.guide(at, axis)
            now = self.handles.along(at.pivot, direction)
            if now is not None and self._absolute:
                return onto_grid(origin, direction * (now - grip), direction[None], self.stage.preferences.move_step)
            return None if now is None else direction * stepped(now - grip, self.handles.step_at(at.pivot))

        return self._moving(at, offset, direction[None])

    def _in_plane(self, at: Placement, normal: Floats, sides: Floats) -> Drag | None:
        """Begin a drag in a plane. The offset is a whole number of steps along each of `sides`."""
        measures, origin = np.linalg.pinv(sides), self._origin()
        # In a view along an axis the centre handle does not drag that axis, so it must not snap it either.
        dragged = sides[np.abs(sides @ normal) < 0.9999]
        if (grip := self.stage.ray.on_plane(at.pivot, normal)) is None:
            return None

        def offset() -> Floats | None:
            if (now := self.stage.ray.on_plane(at.pivot, normal)) is None:
                return None
            step = self.handles.step_at(at.pivot)
            if self._absolute:
                return onto_grid(origin, now - grip, dragged, step)
            moved: Floats = np.array([stepped(each, step) for each in (now - grip) @ measures]) @ sides
            return moved

        return self._moving(at, offset, sides)

    def _moving(self, at: Placement, offset: Callable[[], Floats | None], sides: Floats) -> Drag:
        """A typed distance goes along the one of `sides` that the mouse has gone furthest along."""
        if self.pivot_only:
            return self._moving_pivot(at, offset, sides)
        stage, preferences = self.stage, self.stage.preferences
        # A decal projects only onto what it faces, so it always turns to the surface, with its Z along the normal.
        is_decal = all(map(_faces_surfaces, stage.row_flags.movable))
        up, moved = unit(matrix_of(stage.row_flags.movable[-1])[:, 2 if is_decal else 1]), np.zeros(3)
        box: Floats | None = None
        typed, measures = TypedAmount(), np.linalg.pinv(sides)

        def update(objects: Transforming) -> None:
            nonlocal box, moved
            if (distance := typed.value()) is not None:
                pulled = offset()
                moved = sides[0 if pulled is None else np.argmax(np.abs(pulled @ measures))] * distance
                objects.turn(AXES[1], 0)
                objects.move(moved)
            elif imgui.get_io().key_shift or (preferences.snap_to_surface and self.handles.holds("Move centre")):
                if box is None:
                    objects.reset()
                    box = around(boxes_of(stage.shapes, objects.objects, fitted=True))
                moved = self._onto_surface(
                    objects, at.pivot, np.array([at.pivot] * 2) if is_decal else box, up, turn=is_decal
                )
            elif (now := offset()) is not None:
                objects.turn(AXES[1], 0)
                objects.move(now)
                moved = now
            stage.readout = _words(moved)

        return self.transforming(update, typed=typed)

    def _moving_pivot(self, at: Placement, offset: Callable[[], Floats | None], sides: Floats) -> Drag:
        """Only the gizmo follows the mouse. Nothing else is to move, so the scene is edited once, at the end."""
        stage, objects = self.stage, self.stage.row_flags.movable
        typed, measures, moved = TypedAmount(), np.linalg.pinv(sides), np.zeros(3)

        def update(_: Transforming) -> None:
            nonlocal moved
            pulled, rows = offset(), stage.row_flags.selected
            if (distance := typed.value()) is not None:
                moved = sides[0 if pulled is None else np.argmax(np.abs(pulled @ measures))] * distance
            elif imgui.is_key_down(imgui.Key.v) and (vertex := nearest_vertex(stage, rows)) is not None:
                moved, stage.mark = (vertex - at.pivot) @ measures @ sides, vertex
            elif pulled is not None:
                moved = pulled
            self._held, stage.readout = replace(at, pivot=at.pivot + moved), f"Pivot   {_words(moved)}"

        def finish() -> None:
            if moved.any():
                # A refusal is an ordinary outcome, and must not abort the drawing of the panel.
                with self.editor.guard("Move pivot"), stage.document.history.step("Move pivot"):
                    move_pivots(stage.document, [obj for obj in objects if obj.alive], moved)
            click()

        drag = self.transforming(update, typed=typed)
        click, drag.finish = drag.finish, finish
        return drag

    def _onto_surface(self, objects: Transforming, pivot: Floats, box: Floats, up: Floats, *, turn: bool) -> Floats:
        surface = snapped_surface(self.stage, self.handles, self.stage.row_flags.selected)
        if turn or self.stage.preferences.turn_to_surface:
            foot, axis = resting_point(box, pivot, up), cross(up, surface.normal)
            axis = unit(axis) if axis @ axis > 1e-20 else across(up)[0]
            angle = round(degrees(acos(min(max(float(up @ surface.normal), -1), 1))), 5)
        else:
            foot, axis, angle = resting_point(box, pivot, surface.normal), AXES[1], 0.0
        objects.turn(axis, angle)
        objects.move_about(foot, rotation_about(axis, angle), surface.point - foot)
        return surface.point - foot

    def _offer_vertex(self, at: Placement) -> None:
        stage, row_flags = self.stage, self.stage.row_flags
        found = nearest_vertex(stage, row_flags.selected)
        source = at.pivot if found is None else found

        def update(objects: Transforming) -> None:
            others = ~stage.row_flags.selected
            goal = nearest_vertex(stage, others, within=em(3), covered_by=others)
            if goal is not None:
                stage.mark = goal
            elif (goal := stage.ray.on_plane(source, stage.lens.axes[2])) is None:
                return
            objects.move(goal - source)
            stage.readout = _words(goal - source)

        stage.mark = source
        self.handles.offer("Vertex", stage.lens.project(source), -em(2), lambda: self.transforming(update))


def _words(offset: Floats) -> str:
    parts = [f"{name} {part:+.4g}" for name, part in zip("XYZ", offset.round(4).tolist(), strict=True) if part]
    return "   ".join(parts or ["0"]) + " m"


def _faces_surfaces(obj: GameObject) -> bool:
    known = [traits for _, traits in editor_registry().traits_on(obj)]
    return any(each.faces_surfaces for each in known) and not any(each.dimensions for each in known)
