"""The tools that draw a Solid on a surface, and cut an opening through one."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import ClassVar

import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.ui.panels.viewport.bar import Bar
from greenroom.editor.ui.panels.viewport.debug_draw import HOT, Color, path
from greenroom.editor.ui.panels.viewport.extending import Tool
from greenroom.editor.ui.panels.viewport.handles import stepped
from greenroom.editor.ui.panels.viewport.selecting import Selecting
from greenroom.editor.ui.panels.viewport.stage import Drag
from greenroom.editor.ui.service import Command
from greenroom.editor.ui.widgets import em, icon_button, tooltip
from greenroom.features.solids.solid import Solid
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import row_of
from greenroom.scene.objects import GameObject

from .commands import GRIDS, SolidCommands
from .faces import face_at
from .overlay import ADDING, CUTTING, Solids, draw_measures, edges_of
from .sketching import SHAPES, Gauge, Plane, Sketch

_END_ON_HEIGHT = 3.0
"""The height of what is drawn in a view that looks straight at the surface, where the mouse cannot give one."""


class SketchTool(Tool):
    """A drag gives a rectangle, and clicks give an outline. What happens then is up to the subclass."""

    selects = resizes = has_own_grid = True
    palette_width = 7.0
    shapes: ClassVar[tuple[str, ...]]
    color: ClassVar[Color]
    shape = "box"
    _sketch: Sketch | None = None
    """What has been drawn so far."""

    @property
    def settings(self) -> SolidCommands:
        return self.editor.service(SolidCommands)

    def closing(self) -> None:
        self._forget()

    def _forget(self) -> None:
        self._sketch, self.settings.is_drawing = None, False

    def update(self) -> None:
        if (sketch := self._sketch) is None:
            return
        is_gone = sketch.plane.solid is not None and state_of(sketch.plane.solid).slot < 0
        is_escaped = imgui.is_key_pressed(imgui.Key.escape, False) and not self.stage.drag
        if (
            is_gone
            or is_escaped
            or self.editor.service(Bar).tool is not self
            or self._document is not self.stage.document
        ):
            self._forget()

    def draw_palette(self) -> None:
        for index, shape in enumerate(self.shapes):
            if index % 3:
                imgui.same_line(0, em(0.15))
            if icon_button(SHAPES[shape][1], SHAPES[shape][0], on=shape == self.shape):
                self.shape = shape
                self._forget()
        imgui.set_next_item_width(-1)
        if imgui.begin_combo("##Solid grid", f"Grid {self.settings.grid:g} m", imgui.ComboFlags_.no_arrow_button):
            for step in GRIDS:
                if imgui.selectable(f"{step:g} m", step == self.settings.grid)[0]:
                    self.settings.grid = step
            imgui.end_combo()
        tooltip(
            "The grid, and the thickness of a hollowed room's walls. Comma and full stop change it. Ctrl ignores it."
        )

    def _step(self, point: Floats) -> float:
        return self.editor.service(Solids).step_at(point)

    def _aim(self) -> tuple[Plane, Floats] | None:
        """The plane to draw on, and the place on it under the mouse."""
        if sketch := self._sketch:
            plane, near = sketch.plane, sketch.plane.point(sketch.corners[-1])
        else:
            surface = self.stage.surface()
            plane, near = Plane.of(surface), surface.point
        place = plane.place(self.stage.ray, self._step(near), self.stage.active_lens.pixel_size(near) * em(0.6))
        return None if place is None else (plane, place)

    def draw(self) -> None:
        stage, sketch = self.stage, self._sketch
        if stage.hovered and not stage.drag:
            if imgui.get_io().key_shift and not sketch:
                stage.mark, stage.readout = stage.surface().point, "Drag a face"
            elif aim := self._aim():
                stage.mark = aim[0].point(aim[1])
        if sketch is None:
            return
        if sketch.shape != "outline":
            self._draw_shape(sketch)
            return
        points = sketch.plane.point(sketch.corners)
        stage.debug_draw.lines(path(points if stage.mark is None else np.vstack([points, stage.mark])), self.color, 2)
        for pixel in stage.lens.project(points):
            stage.debug_draw.dot(pixel, HOT, em(0.2))
        if stage.mark is not None:
            length = round(float(np.linalg.norm(stage.mark - points[-1])), 3)
            stage.readout = f"{length:g} m" + "   Click the first point to close" * (len(points) > 2)

    def _draw_shape(self, sketch: Sketch) -> None:
        matrix, values = sketch.placed()
        edges = edges_of(state_of(Solid(**values)).form)
        self.stage.debug_draw.wire(edges, matrix, CUTTING if sketch.cuts else self.color, 2)
        draw_measures(self.stage, matrix, np.array(values["size"]))

    def press(self) -> Drag | None:
        if imgui.get_io().key_shift and not self._sketch:
            return self._pulling_face()
        if (aim := self._aim()) is None:
            return None
        return self._adding_point(*aim) if self.shape == "outline" else self._dragging_rectangle(*aim)

    def _begin(self, sketch: Sketch) -> None:
        self._sketch, self._document, self.settings.is_drawing = sketch, self.stage.document, True

    def _pulling_face(self) -> Drag | None:
        surface = self.stage.surface()
        if (face := face_at(surface)) is None or self.stage.row_flags.locked[row_of(face.solid.object)]:
            return None
        self.stage.document.selection.set([face.solid.object])
        is_slope = face.solid.shape in ("ramp", "prism") and face.normal[1] > 1e-9
        axis = 1 if is_slope else int(np.abs(face.normal).argmax())
        return self.editor.service(Solids).pulling(face.solid, axis, 1 if face.normal[axis] > 0 else -1, surface.point)

    def _dragging_rectangle(self, plane: Plane, start: Floats) -> Drag:
        sketch = Sketch(plane, self.shape, np.array([start, start]))

        def update() -> None:
            if drag.moved:
                self._begin(sketch)
                if aim := self._aim():
                    sketch.corners[1] = aim[1]
                self._grown(sketch)

        def finish() -> None:
            if not drag.moved:
                self.editor.service(Selecting).click()
            if sketch.has_area:
                self._closed(sketch)
            else:
                self._forget()

        drag = Drag("Cut an opening", update, finish, self._forget)
        return drag

    def _adding_point(self, plane: Plane, place: Floats) -> Drag:
        def finish() -> None:
            if (sketch := self._sketch) is None:
                self._begin(Sketch(plane, "outline", place[None]))
                return
            first = self.stage.lens.project(plane.point(sketch.corners[0]))
            if (
                np.hypot(*(first - self.stage.mouse)) < em(0.6)
                or np.isclose(sketch.corners[[0, -1]], place).all(1).any()
            ):
                if len(sketch.corners) > 2 and sketch.has_area:
                    self._closed(sketch)
            else:
                sketch.corners = np.vstack([sketch.corners, place])

        return Drag("Cut an opening", lambda: None, finish)

    def _grown(self, sketch: Sketch) -> None:
        """Called while a rectangle is dragged."""

    def _closed(self, sketch: Sketch) -> None:
        """Called when the footprint is complete. Edits are part of the drag's undo step."""


class DrawSolid(SketchTool):
    name, icon, keys, order = "Draw solid", fa.ICON_FA_CUBES, ("B",), 7
    shapes, color = tuple(SHAPES), ADDING
    _is_rising = False

    def commands(self) -> Iterator[Command]:
        def in_use() -> bool:
            tool = self.editor.service(Bar).tool
            return isinstance(tool, SketchTool) or tool.resizes

        for label, key, steps in (("Finer solid grid", "Comma", -1), ("Coarser solid grid", "Period", 1)):
            yield Command(
                "", label, partial(self.editor.service(SolidCommands).change_grid, steps), (key,), enabled=in_use
            )

    def gestures(self) -> Iterator[tuple[str, str]]:
        yield "Drag, move and click with Draw solid", "Give a footprint and then a height. Going into a Solid cuts it."
        yield "Drag on a Solid with Cut solid", "Cut an opening right through"
        yield "Shift and drag with either", "Move the face under the mouse"

    def _forget(self) -> None:
        self._is_rising = False
        super()._forget()

    def _closed(self, sketch: Sketch) -> None:
        self._is_rising = True
        if abs(sketch.plane.axes[1] @ self.stage.lens.towards_eye(sketch.plane.point(sketch.corners[-1]))) > 0.99:
            sketch.height = _END_ON_HEIGHT
            self._create(sketch)

    def _raise(self, sketch: Sketch) -> None:
        held = sketch.plane.point(sketch.corners[0 if sketch.shape == "outline" else -1])
        if (height := self.handles.along(held, sketch.plane.axes[1])) is not None:
            sketch.height = stepped(height, self._step(held))

    def draw(self) -> None:
        if not (sketch := self._sketch) or not self._is_rising:
            super().draw()
            return
        if self.stage.hovered and not self.stage.drag:
            self._raise(sketch)
            verb = "Click to cut" if sketch.cuts else "Click to place"
            self.stage.readout = f"{abs(sketch.height):g} m   {verb}" if sketch.height else "Move for the height"
        self._draw_shape(sketch)

    def press(self) -> Drag | None:
        if not (sketch := self._sketch) or not self._is_rising:
            return super().press()
        return Drag("", partial(self._raise, sketch), partial(self._create, sketch), self._forget)

    def _create(self, sketch: Sketch) -> None:
        document = self.stage.document
        if sketch.height and self._sketch is sketch:
            self._forget()
            with document.history.step("Cut an opening" if sketch.cuts else f"Draw {SHAPES[sketch.shape][0].lower()}"):
                obj = sketch.create(
                    sketch.plane.solid.object if sketch.plane.solid and sketch.cuts else document.scene.root
                )
            document.selection.set([obj])


class CutSolid(SketchTool):
    name, icon, keys, order = "Cut solid", fa.ICON_FA_DOOR_OPEN, ("Shift+B",), 8
    shapes, color = ("box", "arch", "cylinder", "outline"), CUTTING
    _gauge: Gauge | None = None
    _cutters: tuple[GameObject, ...] = ()
    """One under each Solid that the opening goes through."""

    def _forget(self) -> None:
        self._gauge, self._cutters = None, ()
        super()._forget()

    def _aim(self) -> tuple[Plane, Floats] | None:
        aim = super()._aim()
        solid = aim and aim[0].solid
        return aim if solid and not self.stage.row_flags.locked[row_of(solid.object)] else None

    def draw(self) -> None:
        super().draw()
        if self.stage.hovered and not self.stage.drag and self.stage.mark is None:
            self.stage.readout = "Drag on a Solid to cut it"

    def _grown(self, sketch: Sketch) -> None:
        """Cut as the drag goes, so that the opening shows."""
        assert sketch.plane.solid is not None
        self._gauge = self._gauge or Gauge(self.stage, sketch.plane.solid)
        depth, solids = self._gauge.through(sketch)
        if not imgui.get_io().key_ctrl:
            self._gauge.keep_floor(sketch, depth)
        sketch.height = -depth or sketch.height
        parents = [each.object for each in solids] if sketch.has_area and sketch.height else []
        if parents != [each.parent for each in self._cutters]:
            self.stage.document.history.rollback()
            self._cutters = tuple(map(sketch.create, parents))
        for cutter in self._cutters:
            sketch.write(cutter)

    def _closed(self, sketch: Sketch) -> None:
        self._grown(sketch)
        if self._cutters:
            self.stage.document.selection.set(self._cutters[::-1])
        self._forget()
