"""State shared by the viewport's tools and overlays: camera, mouse, debug drawing and the drag in progress."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from imgui_bundle import imgui

from greenroom.editor.model.document import Document
from greenroom.editor.model.placing.row_flags import Mask, RowFlags
from greenroom.editor.ui.keying import on_pose
from greenroom.editor.ui.registry import editor_registry
from greenroom.editor.ui.service import Service
from greenroom.scene.columns import Floats
from greenroom.spatial.index import SpatialIndex, Surface
from greenroom.spatial.rays import AXES, Ray

from .camera import EditorCamera
from .debug_draw import DebugDraw, Wires
from .lens import Lens
from .preferences import Preferences
from .typed_amount import TypedAmount
from .views import MAIN, Views

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_CLICK_SLACK = 4.0
"""How many pixels the mouse may move before a click becomes a drag."""
_ENTER = imgui.Key.enter, imgui.Key.keypad_enter


@dataclass(eq=False)
class Drag:
    """A mouse drag from press to release. It is one undo step, or none if Escape cancels it."""

    label: str
    """The undo step's label, or "" to derive it from the edits."""
    update: Callable[[], object]
    """Called first with the mouse at the press position, then every frame up to and including the release."""
    finish: Callable[[], object] = lambda: None
    """Called on release, or when the window loses the focus. Its edits are part of the step."""
    cancel: Callable[[], object] = lambda: None
    """Called instead of `finish`, after the edits have been rolled back."""
    button: int = 0
    typed: TypedAmount | None = None
    """Collects a typed number, for a drag that takes one. Enter then ends the drag, as the release does."""
    start: Floats = field(init=False)
    """Where the button went down."""
    moved: bool = field(init=False, default=False)
    """Whether the mouse has moved too far for a click, or a number has been typed."""


def _grid_axis(lens: Lens) -> int:
    facing = np.abs(lens.axes[2])
    return int(np.argmax(facing)) if lens.orthographic and facing.max() > 0.9999 else 1


class Stage(Service):
    """While the viewport is split, tools and overlays draw once for each view, the active one first.

    `camera`, `lens` and `debug_draw` are those of the view being drawn, and at any other time of the active view.
    """

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.preferences = Preferences.read(editor.settings)
        self._remembered = copy(self.preferences)
        self.views = Views()
        self.active = MAIN
        """The view that takes input: the one that a drag began in, or under the mouse, or else last clicked in."""
        self.view = MAIN
        """The view that is being drawn."""
        self._clicked = MAIN
        self.area = np.zeros(2), np.array([800.0, 600.0])
        """The corner and the size of all the views together."""
        self.lens = self.active_lens = self.camera.lens(*self.area)
        self.debug_draw = DebugDraw()
        self.mouse: Floats = np.zeros(2)
        """The mouse's last valid position in the window."""
        self.pointing = False
        """Whether the mouse is over any of the views. With `ray`, it lets a brush show its tip in all of them."""
        self.drag: Drag | None = None
        self.readout = ""
        """Text shown beside the mouse for this frame."""
        self.mark: Floats | None = None
        """A world point that is circled for this frame, such as the snap target."""
        self.redraws = 0
        self.posed: set[int] = set()
        """The ids of the objects whose own transforms a clip preview overrides."""
        self._drawn_in = -1
        self._dragged_in: Document | None = None
        self._drag_is_fresh = False
        self._row_flags: dict[Document, RowFlags] = {}

    @property
    def document(self) -> Document:
        return self.editor.shown

    @property
    def camera(self) -> EditorCamera:
        return self.views.cameras[self.view]

    @property
    def hovered(self) -> bool:
        """Whether the mouse is over the view that is being drawn."""
        return self.pointing and self.view == self.active

    @property
    def in_first_view(self) -> bool:
        """True for one view in each frame, always the same. What is to show only once is drawn there."""
        return self.view == self.views.shown[0]

    @property
    def is_drawn_last(self) -> bool:
        """Whether no view will be drawn over what is drawn now. Controls that float over all of them need that."""
        return self.view == [self.active, *(each for each in self.views.shown if each != self.active)][-1]

    @property
    def row_flags(self) -> RowFlags:
        if (document := self.document) not in self._row_flags:
            lights = [name for name, traits in editor_registry().traits.items() if traits.is_light]
            self._row_flags[document] = RowFlags(document, lights)
        row_flags = self._row_flags[document]
        row_flags.refresh()
        return row_flags

    @property
    def shapes(self) -> SpatialIndex:
        shapes = self.document.engine.spatial
        shapes.viewpoint = self.lens.eye[:2]
        return shapes

    @property
    def state(self) -> object:
        """A cache key that changes with the scene, its row flags, the view and the preferences."""
        row_flags, place = self.row_flags, (*self.lens.corner.tolist(), *self.lens.size.tolist())
        return (
            weakref.ref(row_flags),
            row_flags.version,
            self.shapes.stamp,
            self.camera.pose,
            place,
            copy(self.preferences),
        )

    @property
    def visible(self) -> bool:
        """Whether the viewport was drawn in this frame or the last."""
        return self._drawn_in >= imgui.get_frame_count() - 1

    @property
    def is_posed(self) -> bool:
        """Whether a preview overrides the transform of the gizmo's object, so that an edit of it would not show."""
        return bool(self.posed) and any(obj.id in self.posed for obj in self.row_flags.movable[-1:])

    @property
    def ray(self) -> Ray:
        """The ray through the mouse position, in the active view."""
        return self.active_lens.ray(self.mouse)

    @property
    def snapping(self) -> bool:
        """Whether snapping is on. Holding Ctrl inverts the preference."""
        return self.preferences.snap != imgui.get_io().key_ctrl

    @property
    def grid_axis(self) -> int:
        """The axis normal to the grid: Y, unless an orthographic view looks along another."""
        return _grid_axis(self.lens)

    def surface(self, ray: Ray | None = None, ignored: Mask | None = None) -> Surface:
        """The surface under the mouse: an object, else the grid, else a point at the depth of the camera's target."""
        ray, pose, hidden = ray or self.ray, self.views.cameras[self.active].pose, self.row_flags.hidden
        found = None if pose.is_2d else self.shapes.cast(ray, hidden if ignored is None else hidden | ignored)
        return found or self.on_grid(ray)

    def on_grid(self, ray: Ray) -> Surface:
        pose, axis = self.views.cameras[self.active].pose, _grid_axis(self.active_lens)
        point = ray.on_plane(np.zeros(3), AXES[axis])
        if point is None or np.linalg.norm(point - pose.target) > max(pose.distance * 20, 100):
            return Surface(ray.at(float((pose.target - ray.origin) @ ray.direction)), AXES[1])
        point[axis] = 0.0
        return Surface(point, AXES[1])

    def redraw(self) -> None:
        """Force a redraw, for a visual change that the scene's objects and fields do not reflect."""
        self.redraws += 1
        self.editor.keep_awake()

    def update(self) -> None:
        editor = self.editor
        self._row_flags = {
            each: kept for each, kept in self._row_flags.items() if each in (editor.document, editor.playing)
        }
        if self.drag and (self._dragged_in is not self.document or not self.visible):
            self.cancel_drag()
        if self.drag is None:
            self._dragged_in = None
        for camera in self.views.cameras:
            if camera.gliding:
                camera.advance(imgui.get_io().delta_time)
                editor.keep_awake()
        if self.preferences != self._remembered and not imgui.is_any_mouse_down():
            self._remembered = copy(self.preferences)
            self.preferences.write(editor.settings)

    def begin_frame(self, corner: Floats, size: Floats, hovered: bool) -> None:
        self._drawn_in, self.pointing, self.debug_draw, self.readout = imgui.get_frame_count(), hovered, DebugDraw(), ""
        self.area, self.mark = (corner, size), None
        if imgui.is_mouse_pos_valid():
            self.mouse = np.array([*imgui.get_mouse_pos()])
        # An item that is dragged from another panel keeps the viewport from counting as hovered.
        is_over = hovered or (imgui.internal.is_drag_drop_active() and self.covers(self.mouse))
        self._activate(self.views.at(self.mouse, corner, size) if is_over and not self.drag else self._clicked)

    def covers(self, pixel: Floats) -> bool:
        corner, size = self.area
        return bool(((corner <= pixel) & (pixel <= corner + size)).all())

    def point_at(self, pixel: Floats) -> None:
        """Act as if the mouse had been clicked at a pixel of the viewport."""
        self.mouse, self._clicked = pixel, self.views.at(pixel, *self.area)
        self._activate(self._clicked)

    def show_views(self, views: Views) -> None:
        self.views, self.active = views, MAIN
        self.settle()

    def settle(self) -> None:
        """Call after changing which views are shown."""
        self._activate(self.active)
        self._clicked = self.active

    def _activate(self, view: int) -> None:
        shown = self.views.shown
        self.active = self.view = view if view in shown else shown[0]
        self.follow_camera()

    def follow_camera(self) -> None:
        self.lens = self.active_lens = self.lens_of(self.active)

    def lens_of(self, view: int) -> Lens:
        return self.views.cameras[view].lens(*self.views.place(view, *self.area))

    @contextmanager
    def drawing(self, view: int, wires: list[Wires]) -> Iterator[None]:
        """Draw a view that is not the active one, starting with `wires`."""
        kept = self.debug_draw, self.readout
        self.view, self.lens, self.debug_draw = view, self.lens_of(view), DebugDraw()
        self.debug_draw.wires += wires
        try:
            yield
        finally:
            self.view, self.lens, (self.debug_draw, self.readout) = self.active, self.active_lens, kept

    def begin_drag(self, drag: Drag) -> None:
        drag.start, self.drag, self._dragged_in, self._drag_is_fresh = self.mouse, drag, self.document, True
        drag.update, drag.finish = on_pose(self.editor, drag.update), on_pose(self.editor, drag.finish)
        self._clicked = self.active

    def run_drag(self) -> None:
        if (drag := self.drag) is None:
            return
        fresh, self._drag_is_fresh = self._drag_is_fresh, False
        if fresh:
            # A field that lost the focus to this press wrote its value after it. Commit that as a separate step.
            self.document.history.commit()
        if imgui.is_key_pressed(imgui.Key.escape, False):
            self.cancel_drag()
            return
        try:
            if fresh and (self.mouse != drag.start).any():
                now, self.mouse = self.mouse, drag.start
                drag.update()
                self.mouse = now
            drag.moved |= bool(np.abs(self.mouse - drag.start).max() > _CLICK_SLACK)
            entered = False
            if drag.typed:
                # The button may come up in the same frame as a digit goes down, which must not change the view.
                self.editor.take_keys()
                drag.typed.read_keys()
                drag.moved |= bool(drag.typed.text)
                entered = drag.moved and any(imgui.is_key_pressed(key, False) for key in _ENTER)
            # Losing focus also releases Ctrl and Shift, which must not move anything at the last moment.
            if not imgui.get_io().app_focus_lost:
                drag.update()
            if drag.typed and drag.typed.text:
                self.readout = f"[ {drag.typed.text} ]   {self.readout}"
            if imgui.is_mouse_down(drag.button) and not entered:
                self.editor.hold_gesture()
                return
            drag.finish()
        except BaseException:
            self.cancel_drag()
            raise
        self.drag = None
        self.document.history.commit(drag.label)

    def cancel_drag(self) -> None:
        drag, self.drag = self.drag, None
        if drag and self._dragged_in:
            self._dragged_in.history.rollback()
            drag.cancel()
