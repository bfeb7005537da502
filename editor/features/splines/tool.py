"""The tool that draws a spline and edits its points and tangents."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.model import operations
from greenroom.editor.ui.dragging import Dragging
from greenroom.editor.ui.panels.viewport.bar import Bar
from greenroom.editor.ui.panels.viewport.debug_draw import HOT, path
from greenroom.editor.ui.panels.viewport.handles import distance_to_path
from greenroom.editor.ui.panels.viewport.snapping import snapped_surface
from greenroom.editor.ui.panels.viewport.stage import Drag
from greenroom.editor.ui.panels.viewport.tools.mode import Mode, chosen_asset
from greenroom.editor.ui.service import Command
from greenroom.editor.ui.services.copying_in import CopyingIn
from greenroom.editor.ui.services.files import PLACEABLE
from greenroom.editor.ui.widgets import checkbox, elided, em, flat_button, literal, note
from greenroom.features.splines.curve import Curve, divided, handles_of
from greenroom.features.splines.points import Points, tangents_of
from greenroom.features.splines.repeat import SplineRepeat
from greenroom.features.splines.spline import Spline, world_of
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import row_of
from greenroom.spatial.index import Surface
from greenroom.spatial.rays import AXES

from . import building, editing
from .overlay import TEAL

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_WHITE = (1.0, 1.0, 1.0, 1.0)
_TANGENT = (1.0, 0.6, 0.9, 1.0)


def _points(spline: Spline) -> Points:
    points: Points = state_of(spline).stored("points")
    return points


def _to_local(spline: Spline, point: Floats) -> Floats:
    world = world_of(spline.object)
    return np.asarray(np.linalg.pinv(world[:, :3]) @ (point - world[:, 3]))


class DrawSpline(Mode):
    name, icon, keys, order = "Spline", fa.ICON_FA_BEZIER_CURVE, ("N",), 8
    own_keys, palette_width = ("C",), 14.0

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.corners = False
        """Whether new points are corners."""
        self._chosen = 0, 0
        """The id of an object, and the index of its spline's selected point."""

    @property
    def spline(self) -> Spline | None:
        obj, flags = self.stage.document.selection.active, self.stage.row_flags
        return obj.get(Spline) if obj and not (flags.locked[row_of(obj)] or flags.hidden[row_of(obj)]) else None

    def index_in(self, spline: Spline) -> int:
        """The selected point: at first the last one. -1 if there are none."""
        last = len(_points(spline)) - 1
        return min(self._chosen[1], last) if self._chosen[0] == spline.object.id else last

    def commands(self) -> Iterator[Command]:
        yield Command("Create", "Draw a spline", self._start_anew, icon=self.icon, group=30)
        yield Command(
            "View/Tool", "Corner or smooth", self._toggle_corner, ("C",), enabled=lambda: self.in_use, group=32
        )

    def gestures(self) -> Iterator[tuple[str, str]]:
        yield "Click, drawing a spline", "Add a point, insert one on the line, or close it on the first"
        yield "Shift and drag a spline's point", "Move it up or down"
        yield "Shift and drag a tangent", "Move it without the other"

    def own_edits(self) -> Mapping[str, Callable[[], object]]:
        return {"Delete": self._delete}

    def _start_anew(self) -> None:
        self.stage.document.selection.set([])
        self.editor.service(Bar).choose(self)

    def _delete(self) -> None:
        if (spline := self.spline) and (index := self.index_in(spline)) >= 0:
            with self.stage.document.history.step("Delete a point"):
                spline.points = editing.replaced(_points(spline), index)
            self._chosen = spline.object.id, max(index - 1, 0)

    def _toggle_corner(self) -> None:
        spline = self.spline
        is_corner = tangents_of(_points(spline)[self.index_in(spline)]) if spline and _points(spline) else None
        self._set_corner(not self.corners if is_corner is None else is_corner != editing.CORNER)

    def _set_corner(self, corner: bool) -> None:
        self.corners = corner
        if (spline := self.spline) and (index := self.index_in(spline)) >= 0:
            with self.stage.document.history.step("Make a corner" if corner else "Make smooth"):
                spline.points = editing.with_tangents(_points(spline), index, editing.CORNER if corner else ())

    def _surface(self) -> Surface:
        """Under the mouse, looking through what is built along the spline."""
        return snapped_surface(self.stage, self.handles, self.stage.row_flags.selected if self.spline else None)

    def _places(self, spline: Spline) -> Floats:
        """Where the points show, in the world."""
        curve = state_of(spline).curve
        return curve.points(curve.knots[: len(_points(spline))].astype(float))

    def draw(self) -> None:
        super().draw()
        stage, spline = self.stage, self.spline
        is_free = stage.hovered and not stage.drag
        places = self._places(spline) if spline and _points(spline) else np.zeros((0, 3))
        if spline and len(places):
            is_free &= not self._draw_handles(spline, places)
        if is_free and not (spline and spline.closed and len(places)):
            stage.mark = self._surface().point
            if spline and len(places):
                end = places[0 if self._prepends(spline) else -1]
                stage.debug_draw.lines(path(np.array([end, stage.mark])), HOT)

    def _prepends(self, spline: Spline) -> bool:
        return self.index_in(spline) == 0 and len(_points(spline)) > 1

    def _draw_handles(self, spline: Spline, places: Floats) -> bool:
        """Returns whether the mouse is on one."""
        stage, points, chosen, is_hot = self.stage, _points(spline), self.index_in(spline), False
        pixels = stage.lens.project(places)
        if len(points) > 1:
            is_hot |= self._offer_line(spline)
        for index in np.flatnonzero(stage.lens.shows(pixels, em(1))).tolist():
            # A point wins over the line that runs through it.
            distance = float(np.hypot(*(stage.mouse - pixels[index])))
            begin = partial(self._grab, spline, index, places[index])
            hot = self.handles.offer(f"Point {index}", pixels[index], distance - em(1) * (distance < em(0.7)), begin)
            color, radius = HOT if hot else _WHITE if index == chosen else TEAL, em(0.36 if index == chosen else 0.28)
            if tangents_of(points[index]) == editing.CORNER:
                stage.debug_draw.fill(pixels[index] + np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * radius, color)
            else:
                stage.debug_draw.dot(pixels[index], color, radius)
            if hot and not stage.drag and self._closes(spline, index):
                stage.readout = "Click to close"
            is_hot |= hot
        linear = world_of(spline.object)[:, :3]
        for side, tangents in enumerate(handles_of(points, spline.closed)[1:]):
            is_loose = not spline.closed and chosen == (len(points) - 1) * side
            if tangents[chosen].any() and not is_loose:
                tip = places[chosen] + linear @ tangents[chosen]
                pixel, name = stage.lens.project(tip), f"Tangent {('in', 'out')[side]}"
                stage.debug_draw.bold_stroke(np.array([pixels[chosen], pixel]), _TANGENT, 1.5, 0.9)
                distance = float(np.hypot(*(stage.mouse - pixel)))
                begin = partial(self._pull, spline, chosen, side, places[chosen], tip)
                hot = self.handles.offer(name, pixel, distance - em(0.8) * (distance < em(0.5)), begin)
                stage.debug_draw.dot(pixel, HOT if hot else _TANGENT, em(0.22))
                is_hot |= hot
        return is_hot

    def _offer_line(self, spline: Spline) -> bool:
        stage, curve = self.stage, state_of(spline).curve
        parameters = divided(np.full(len(curve.controls), max(512 // len(curve.controls), 1)))
        pixels = stage.lens.project(curve.points(parameters))
        starts, runs = pixels[:-1], np.diff(pixels, axis=0)
        shares = (((stage.mouse - starts) * runs).sum(axis=1) / ((runs * runs).sum(axis=1) + 1e-12)).clip(0, 1)
        at = int(np.nan_to_num(np.hypot(*(starts + runs * shares[:, None] - stage.mouse).T), nan=np.inf).argmin())
        parameter = np.interp(at + np.nan_to_num(shares[at]), np.arange(len(parameters)), parameters)
        point = curve.points(np.array([parameter]))[0]
        begin = partial(self._insert, spline, float(np.interp(parameter, curve.knots, range(len(curve.knots)))), point)
        hot = self.handles.offer("Line", stage.lens.project(point), distance_to_path(stage.mouse, pixels), begin)
        if hot and not stage.drag:
            stage.mark, stage.readout = point, "Insert a point"
        return hot

    def _closes(self, spline: Spline, index: int) -> bool:
        count = len(_points(spline))
        return not spline.closed and count > 2 and index == 0 and self._chosen == (spline.object.id, count - 1)

    def _mover(self, spline: Spline, index: int, place: Floats) -> Callable[[], None]:
        """Returns what moves a point with the mouse: over surfaces, or straight up with Shift."""
        stage, upright = self.stage, imgui.get_io().key_shift
        grip, slip = self.handles.along(place, AXES[1]) or 0.0, stage.lens.project(place) - stage.mouse
        rest = stage.surface(stage.lens.ray(stage.mouse + slip), stage.row_flags.selected).point
        # A point that hangs in the air keeps its height, and does not jump to what is behind it.
        hangs = np.linalg.norm(rest - place) > 4 * stage.lens.pixel_size(place) and not spline.follow_ground

        def move() -> None:
            step, mouse = self.handles.step_at(place), stage.mouse
            stage.mouse = mouse + slip
            if upright:
                stage.mouse = mouse
                height = place[1] + (self.handles.along(place, AXES[1]) or grip) - grip
                goal = np.array([place[0], round(height / step) * step, place[2]])
            elif hangs and (met := stage.ray.on_plane(place, axis := AXES[stage.grid_axis])) is not None:
                goal = np.where(axis, place, (met / step).round() * step)
            else:
                goal = self._surface().point
            stage.mouse = mouse
            spline.points = editing.moved(_points(spline), index, _to_local(spline, goal))
            stage.readout = f"{spline.length:,.2f} m long"

        return move

    def _grab(self, spline: Spline, index: int, place: Floats) -> Drag:
        closes, move = self._closes(spline, index), self._mover(spline, index, place)
        self._chosen = spline.object.id, index

        def finish() -> None:
            if closes and not drag.moved:
                spline.closed, drag.label = True, "Close the spline"

        drag = Drag("Move a point", lambda: move() if drag.moved else None, finish)
        return drag

    def _insert(self, spline: Spline, parameter: float, place: Floats) -> Drag:
        points = editing.split(_points(spline), spline.closed, parameter)
        index = min(int(parameter), len(Curve.through(_points(spline), spline.closed).controls) - 1) + 1
        move, self._chosen = self._mover(spline, index, place), (spline.object.id, index)

        def update() -> None:
            if len(_points(spline)) < len(points):
                spline.points = points
            if drag.moved:
                move()

        drag = Drag("Insert a point", update)
        return drag

    def _pull(self, spline: Spline, index: int, side: int, place: Floats, tip: Floats) -> Drag:
        stage, points, alone = self.stage, _points(spline), imgui.get_io().key_shift
        # Seen from above, a tangent swings in the horizontal. Seen from the side, it swings in the view.
        normal = AXES[1] if abs(stage.lens.towards_eye(tip)[1]) > 0.2 else stage.lens.axes[2]
        grip = stage.ray.on_plane(tip, normal)

        def update() -> None:
            if drag.moved and grip is not None and (met := stage.ray.on_plane(tip, normal)) is not None:
                step = self.handles.step_at(tip)
                reach = ((tip + met - grip - place) / step).round() * step
                handle = _to_local(spline, place + reach) - _to_local(spline, place)
                spline.points = editing.with_handle(points, spline.closed, index, side, handle, alone=alone)

        drag = Drag("Move a tangent", update)
        return drag

    def press(self) -> Drag | None:
        document, spline, surface = self.stage.document, self.spline, self._surface()
        if spline and spline.closed and _points(spline):
            return None
        points, tangents = _points(spline) if spline else (), editing.CORNER if self.corners else ()
        index = 0 if spline and self._prepends(spline) else len(points)

        def update() -> None:
            nonlocal spline
            if spline is None:
                root = document.scene.root
                obj = root.create(operations.free_name("Spline", root), spline := Spline())
                obj.world_position = surface.point.tolist()
                document.selection.set([obj])
            if not points and surface.is_ground:
                spline.follow_ground = True
            place = self._surface().point if drag.moved else surface.point
            spline.points = (*points[:index], editing.point_at(_to_local(spline, place), tangents), *points[index:])
            self._chosen = spline.object.id, index

        drag = Drag("Add a point" if spline else "Draw a spline", update)
        return drag

    def draw_palette(self) -> None:
        document, spline, width = self.stage.document, self.spline, imgui.get_content_region_avail().x
        index = self.index_in(spline) if spline else -1
        tangents = tangents_of(_points(spline)[index]) if spline and index >= 0 else editing.CORNER * self.corners
        if flat_button("Smooth", "With automatic tangents  (C)", width / 3, on=not tangents):
            self._set_corner(False)
        imgui.same_line(0, 0)
        if flat_button("Corner", "With no tangents  (C)", width / 3, on=tangents == editing.CORNER):
            self._set_corner(True)
        imgui.same_line(0, 0)
        if flat_button(f"{fa.ICON_FA_TRASH}###Delete the point", "Delete the point", width / 3, enabled=index >= 0):
            self._delete()
        if spline is None:
            note("Click on any surface to start a spline.")
            return
        for label, name in (("Closed", "closed"), ("Follow the ground", "follow_ground")):
            if checkbox(label, getattr(spline, name))[0]:
                with document.history.step(""):
                    setattr(spline, name, not getattr(spline, name))
        self.draw_snap()
        imgui.separator_text("Add along it")
        self.draw_additions(spline)
        imgui.separator()
        if (repeat := spline.object.get(SplineRepeat)) and imgui.button("Convert to objects", (width, 0)):
            self.editor.later(partial(building.convert, document, [repeat]))
        if imgui.button("New spline", (width, 0)):
            self._start_anew()
        note(f"{spline.length:,.1f} m long. Click to add a point. Enter finishes.")

    def draw_additions(self, spline: Spline) -> None:
        document, width = self.stage.document, imgui.get_content_region_avail().x
        for profile in ("road", "wall", "pipe"):
            if imgui.button(profile.capitalize(), ((width - 2 * em(0.2)) / 3, 0)):
                self.editor.later(partial(building.add_sweep, document, spline, profile))
            imgui.same_line(0, em(0.2))
        imgui.new_line()

        def repeat(paths: list[str]) -> None:
            self.editor.service(CopyingIn).use(paths[:1], lambda used: building.add_repeat(document, spline, used[0]))

        file = chosen_asset(self.editor)
        label = f"Repeat {os.path.basename(file)}" if file else "Repeat a model from Assets"
        if imgui.button(f"{literal(elided(label, width - em(1)))}###Repeat", (width, 0)):
            if file:
                self.editor.later(partial(repeat, [file]))
            else:
                self.editor.messages.add(
                    "warning", "Select a model or a prefab in Assets, or drag one onto the button."
                )
        self.editor.service(Dragging).accept_files(PLACEABLE, repeat)
