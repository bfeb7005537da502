"""Commands that frame and aim the view, and the remembered view for each file."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import msgspec
import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa
from pyglm import glm

from greenroom.components.camera import Camera
from greenroom.editor.model.document import Document
from greenroom.editor.model.placing.shapes import boxes_of
from greenroom.editor.model.selection import topmost
from greenroom.editor.ui.registry import editor_registry
from greenroom.editor.ui.service import Command
from greenroom.scene.columns import Floats
from greenroom.scene.internal import row_of
from greenroom.scene.objects import GameObject
from greenroom.spatial.bounds import around
from greenroom.spatial.view import scene_camera

from .camera import NEAREST, EditorCamera, Pose
from .debug_draw import matrix_of
from .extending import StagePart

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
        self._waiting: WeakKeyDictionary[Document, EditorCamera] = WeakKeyDictionary()
        """Each document's camera, so that a scene keeps its view while one of its prefabs is being edited."""

    def commands(self) -> Iterator[Command]:
        stage, view = self.stage, partial(Command, "View", group=10)
        frame = partial(view, icon=fa.ICON_FA_CROSSHAIRS, enabled=lambda: stage.document.selection.active, context=True)
        yield frame("Frame selection", lambda: self.focus_on(stage.document.selection.objects), ("F",))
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
        stage, remembered = self.stage, self.editor.settings.get("views", {}).get(self.editor.document.path)
        if waiting := self._waiting.get(self.editor.document):
            stage.camera = waiting
            return
        stage.camera = self._waiting[self.editor.document] = EditorCamera()
        try:
            pose = msgspec.convert(remembered, Pose)
            stage.camera.jump(pose.aimed(np.array(pose.target), pose.distance or NEAREST))
        except msgspec.ValidationError:
            stage.camera.set_2d(self._is_2d())
            if len(stage.shapes.pieces().rows):
                self._frame_all()
                stage.camera.jump(self._from_within() or stage.camera.goal)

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
            views[path] = msgspec.to_builtins(self.stage.camera.goal)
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
        if objects:
            self._frame(around(boxes_of(self.stage.shapes, topmost(objects))), 0.6)

    def _frame_all(self) -> None:
        boxes = self.stage.shapes.pieces(~self.stage.row_flags.hidden).boxes
        self._frame(around(boxes) if len(boxes) else np.array([[-4.0, -4, -4], [4, 4, 4]]), 0.9)

    def _frame(self, box: Floats, share: float) -> None:
        width, height = self.stage.lens.size.tolist()
        self.stage.camera.glide(self.stage.camera.framing(box, width / height, share))
        self.editor.keep_awake()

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
