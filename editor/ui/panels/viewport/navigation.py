"""Commands that frame and aim the view, and the remembered view for each file."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa
from pyglm import glm

from greenroom.components.camera import Camera
from greenroom.editor.model.document import Document
from greenroom.editor.model.placing.shapes import box_to_frame
from greenroom.editor.model.selection import topmost
from greenroom.editor.ui.registry import editor_registry
from greenroom.editor.ui.service import Command
from greenroom.scene.internal import row_of
from greenroom.scene.objects import GameObject
from greenroom.spatial.bounds import around
from greenroom.spatial.view import scene_camera

from .camera import Pose
from .debug_draw import matrix_of
from .extending import StagePart
from .spotlight import frame_box
from .views import Views

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_VIEWS_KEPT = 30
_WIDE_WORLD = 200.0
_SIDE_KEYS = {"Front": "1", "Back": "Ctrl+1", "Right": "3", "Left": "Ctrl+3", "Top": "7", "Bottom": "Ctrl+7"}


def _both_rows(keys: str) -> tuple[str, str]:
    return keys, f"{keys[:-1]}Keypad {keys[-1]}"


class Navigation(StagePart):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._waiting: WeakKeyDictionary[Document, Views] = WeakKeyDictionary()
        """Each document's cameras, so that a scene keeps its view while one of its prefabs is being edited."""

    def commands(self) -> Iterator[Command]:
        stage, view = self.stage, partial(Command, "View", group=10)
        frame = partial(view, icon=fa.ICON_FA_CROSSHAIRS, enabled=lambda: stage.document.selection.active, context=True)
        yield frame("Frame selection", lambda: self._frame_selection([stage.active]), ("F",))
        yield view(
            "Frame in all views",
            lambda: self._frame_selection(stage.views.shown),
            ("Alt+F",),
            enabled=lambda: stage.views.split,
        )
        yield view("Frame all", self._frame_all, ("Shift+F",))
        for name, keys in _SIDE_KEYS.items():
            yield Command("View/Look from", name, partial(self._show_side, name), _both_rows(keys), group=10)
        yield view(
            "Orthographic",
            lambda: stage.camera.set_orthographic(not stage.camera.goal.parallel),
            _both_rows("5"),
            checked=lambda: stage.camera.goal.parallel,
        )
        yield view(
            "2D mode",
            lambda: stage.camera.set_2d(not stage.camera.goal.is_2d),
            _both_rows("2"),
            checked=lambda: stage.camera.goal.is_2d,
        )
        yield Command(
            "Object",
            "Align camera to view",
            self._align_camera,
            ("Ctrl+Shift+F",),
            fa.ICON_FA_VIDEO,
            self._camera_to_align,
            group=30,
        )

    def opened(self) -> None:
        stage, document = self.stage, self.editor.document
        known = self._waiting.get(document) or Views.read(self.editor.settings.get("views", {}).get(document.path))
        views = self._waiting[document] = known or Views()
        stage.show_views(views)
        if not known:
            stage.camera.set_2d(self._is_2d())
            if len(stage.shapes.pieces().rows):
                self._frame_all()
                stage.camera.jump(self._from_within() or stage.camera.goal)

    def view_of(self, document: Document) -> dict[str, Any] | None:
        """A document's cameras and split, as plain data. None if it has not been shown."""
        return views.stored() if (views := self._waiting.get(document)) else None

    def set_view(self, document: Document, stored: object) -> None:
        """Restore what `view_of` gave. Anything else is ignored."""
        if views := Views.read(stored):
            self._waiting[document] = views
            if document is self.editor.document:
                self.stage.show_views(views)

    def _from_within(self) -> Pose | None:
        """The scene camera's pose, if it is inside a world so large that framing all of it would show only fog."""
        camera, box = scene_camera(self.stage.document.graph), around(self.stage.shapes.pieces().boxes)
        if camera is None or self.stage.camera.goal.is_2d or (box[1] - box[0]).max() < _WIDE_WORLD:
            return None
        _, _, back, eye = matrix_of(camera).T
        if not ((box[0] <= eye) & (eye <= box[1]))[::2].all():
            return None
        yaw, pitch = np.degrees([np.arctan2(back[0], back[2]), np.arctan2(-back[1], np.hypot(*back[::2]))]).tolist()
        pose = Pose(yaw=yaw, pitch=pitch)
        return pose.aimed(eye - pose.axes[2] * pose.distance)

    def _is_2d(self) -> bool:
        tables = self.stage.document.graph.tables
        return {traits.dimensions for name, traits in editor_registry().traits.items() if tables.holds(name)} - {0} == {
            2
        }

    def closing(self) -> None:
        if path := self.editor.document.path:
            views = {name: pose for name, pose in self.editor.settings.get("views", {}).items() if name != path}
            views[path] = self.stage.views.stored()
            self.editor.settings.set("views", dict(list(views.items())[-_VIEWS_KEPT:]))

    def update(self) -> None:
        """Set the focus point to where the view's centre meets the grid, or to the target if that is far from it."""
        stage, pose = self.stage, self.stage.camera.pose
        stage.follow_camera()
        point = stage.on_grid(stage.lens.ray(stage.lens.middle)).point
        if not pose.is_2d and np.linalg.norm(point - pose.target) > pose.distance / 2:
            point = np.array(pose.target)
        places = max(0, 2 - round(np.log10(pose.distance)))
        self.editor.focus_point = glm.dvec3(*(point.round(places) + 0.0).tolist())

    def focus_on(self, objects: list[GameObject]) -> None:
        self._frame_objects(objects, self.stage.views.shown)

    def _frame_selection(self, views: list[int]) -> None:
        if objects := self.stage.document.selection.objects:
            self._frame_objects(objects, views)
        else:
            self._frame_all(views)

    def _frame_objects(self, objects: list[GameObject], views: list[int]) -> None:
        if objects:
            frame_box(self.stage, box_to_frame(self.stage.shapes, topmost(objects)), 0.6, views)

    def _frame_all(self, views: list[int] | None = None) -> None:
        boxes = self.stage.shapes.to_frame(self.stage.shapes.pieces(~self.stage.row_flags.hidden)).boxes
        box = around(boxes) if len(boxes) else np.array([[-4.0, -4, -4], [4, 4, 4]])
        frame_box(self.stage, box, 0.9, views or [self.stage.active])

    def _show_side(self, name: str) -> None:
        self.stage.camera.show_side(name)
        self.editor.keep_awake()

    def _camera_to_align(self) -> Camera | None:
        """The selected camera, or else the scene's. None if it is locked."""
        document = self.stage.document
        active = document.selection.active
        obj = active if active and active.get(Camera) else scene_camera(document.graph)
        return obj.get(Camera) if obj and not self.stage.row_flags.locked[row_of(obj)] else None

    def _align_camera(self) -> None:
        if (camera := self._camera_to_align()) is None:
            return
        lens, obj = self.stage.lens, camera.object
        with self.stage.document.history.step(f"Align {obj.name} to the view"):
            obj.world_position = lens.eye.round(6).tolist()
            obj.look_at((obj.world_position - glm.dvec3(*lens.axes[2].tolist())), lens.axes[1].tolist())
            if (camera.projection == "orthographic") != lens.orthographic:
                camera.projection = "orthographic" if lens.orthographic else "perspective"
            if lens.orthographic:
                camera.size = round(lens.height, 6)
