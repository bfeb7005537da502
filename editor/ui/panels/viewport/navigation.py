"""Orbit, pan, zoom, fly and frame, and the view that each file was left at."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import msgspec
import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui
from pyglm import glm

from .....components.camera import Camera
from .....components.landscape import Landscape
from .....components.mesh_renderer import MeshRenderer
from .....components.sprite import Sprite
from .....components.tile_map import TileMap
from .....render.view import scene_camera
from .....scene.columns import Floats
from .....scene.objects import GameObject
from ....model.document import Document
from ....model.placing.rays import unit
from ....model.placing.shapes import around
from ....model.selection import topmost
from ...parts import Command
from .camera import NEAREST, EditorCamera, Pose
from .extending import StagePart
from .pen import matrix_of
from .preferences import GREATEST_STEP
from .stage import Drag

if TYPE_CHECKING:
    from ...editor import Editor

_DEGREES_A_PIXEL = 0.3
_ZOOM_A_NOTCH = 0.85
_VIEWS_KEPT = 30
_SIDE_KEYS = {"Front": "1", "Back": "Ctrl+1", "Right": "3", "Left": "Ctrl+3", "Top": "7", "Bottom": "Ctrl+7"}
_FLYING = ((imgui.Key.d, imgui.Key.a), (imgui.Key.e, imgui.Key.q), (imgui.Key.s, imgui.Key.w))


def _both_rows(keys: str) -> tuple[str, str]:
    return keys, f"{keys[:-1]}Keypad {keys[-1]}"


_WIDE_WORLD = 200.0


class Navigation(StagePart):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._zoomed: tuple[object, Floats] = (None, np.zeros(3))
        self._waiting: WeakKeyDictionary[Document, EditorCamera] = WeakKeyDictionary()
        """A scene keeps its camera while one of its prefabs is being edited."""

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
            lambda: stage.camera.set_flat(not stage.camera.goal.flat),
            _both_rows("2"),
            checked=lambda: stage.camera.goal.flat,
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

    def gestures(self) -> Iterator[tuple[str, str]]:
        yield "Alt and drag", "Orbit"
        yield "Middle drag, or Alt+Shift and drag", "Pan"
        yield "Wheel, or Alt and right drag", "Zoom"
        yield "Right drag", "Look around"
        yield "Right button and W A S D Q E", "Fly; Shift is faster, and the wheel sets the speed"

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
            stage.camera.set_flat(self._is_2d())
            if len(stage.shapes.pieces().rows):
                self._frame_all()
                stage.camera.jump(self._from_within() or stage.camera.goal)

    def _from_within(self) -> Pose | None:
        """The view of the scene's camera, if it stands in a world so wide that all of it would be a speck in fog."""
        camera, box = scene_camera(self.stage.document.graph), around(self.stage.shapes.pieces().boxes)
        if camera is None or self.stage.camera.goal.flat or (box[1] - box[0]).max() < _WIDE_WORLD:
            return None
        _, _, back, eye = matrix_of(camera).T
        if not ((box[0] <= eye) & (eye <= box[1]))[::2].all():
            return None
        yaw, pitch = np.degrees([np.arctan2(back[0], back[2]), np.arctan2(-back[1], np.hypot(*back[::2]))]).tolist()
        pose = Pose(yaw=yaw, pitch=pitch)
        return pose.aimed(eye - pose.axes[2] * pose.distance)

    def _is_2d(self) -> bool:
        tables = self.stage.document.graph.tables
        sprites, tiles, *solids = (len(tables.of(each)) for each in (Sprite, TileMap, MeshRenderer, Landscape))
        return bool(sprites or tiles) and not any(solids)

    def closing(self) -> None:
        if path := self.editor.document.path:
            views = {name: pose for name, pose in self.editor.settings.get("views", {}).items() if name != path}
            views[path] = msgspec.to_builtins(self.stage.camera.goal)
            self.editor.settings.set("views", dict(list(views.items())[-_VIEWS_KEPT:]))

    def update(self) -> None:
        """New objects go where the middle of the view meets the grid, if that is about as far as the target."""
        stage, pose = self.stage, self.stage.camera.pose
        stage.follow_camera()
        point = stage.on_grid(stage.lens.ray(stage.lens.middle)).point
        if not pose.flat and np.linalg.norm(point - pose.target) > pose.distance / 2:
            point = np.array(pose.target)
        places = max(0, 2 - round(np.log10(pose.distance)))
        self.editor.focus_point = glm.dvec3(*(point.round(places) + 0.0).tolist())

    def focus_on(self, objects: list[GameObject]) -> None:
        if objects:
            self._frame(around(self.stage.shapes.boxes_of(topmost(objects))), 0.6)

    def _frame_all(self) -> None:
        boxes = self.stage.shapes.pieces(~self.stage.marks.hidden).boxes
        self._frame(around(boxes) if len(boxes) else np.array([[-4.0, -4, -4], [4, 4, 4]]), 0.9)

    def _frame(self, box: Floats, share: float) -> None:
        width, height = self.stage.lens.size.tolist()
        self.stage.camera.glide(self.stage.camera.framing(box, width / height, share))
        self.editor.keep_awake()

    def _show_side(self, name: str) -> None:
        self.stage.camera.show_side(name)
        self.editor.keep_awake()

    def _camera_to_align(self) -> Camera | None:
        """The selected one, or else the scene's."""
        document = self.stage.document
        active = document.selection.active
        obj = active if active and active.get(Camera) else scene_camera(document.graph)
        return obj.get(Camera) if obj and not self.stage.marks.locked[obj._row] else None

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

    def scroll(self) -> None:
        stage, notches = self.stage, imgui.get_io().mouse_wheel
        if not notches or not (stage.hovered or stage.drag):
            return
        if stage.drag and stage.drag.button == 1:
            stage.preferences.fly_speed = min(max(stage.preferences.fly_speed * 1.25**notches, 0.01), GREATEST_STEP)
            return
        # The anchor stays under the mouse, so one ray serves a whole turn of the wheel.
        if self._zoomed[0] != (stage.camera.goal, *stage.mouse.tolist()):
            pose, ray = stage.camera.goal, stage.ray
            surface = None if pose.parallel else stage.surface()
            point = surface.point if surface and surface.object else ray.on_plane(np.array(pose.target), pose.axes[2])
            self._zoomed = None, np.array(pose.target) if point is None else point
        stage.camera.zoom(_ZOOM_A_NOTCH**notches, self._zoomed[1])
        self._zoomed = (stage.camera.goal, *stage.mouse.tolist()), self._zoomed[1]

    def press(self, button: int, on_click: Callable[[], object]) -> Drag | None:
        """The drag that a button begins, if it is one that moves the view. `on_click` is for the right button."""
        io, pose = imgui.get_io(), self.stage.camera.goal
        if button == 0:
            return self._drag(self._pan if io.key_shift or pose.flat else self._orbit, 0) if io.key_alt else None
        if button == 2:
            orbits = self.stage.preferences.middle_button_orbits and not (io.key_shift or pose.flat)
            return self._drag(self._orbit if orbits else self._pan, 2)
        if io.key_alt or pose.parallel:
            drag = self._drag(self._dolly if io.key_alt else self._pan if pose.flat else self._orbit, 1)
        else:
            drag = self._fly()

        def finish() -> None:
            self.editor.capture_mouse(False)
            if not (drag.moved or io.app_focus_lost):
                on_click()

        drag.finish, drag.cancel = finish, lambda: self.editor.capture_mouse(False)
        return drag

    def _drag(self, act: Callable[[float, float], None], button: int) -> Drag:
        last = [self.stage.mouse]

        def update() -> None:
            if drag.moved:
                act(*(self.stage.mouse - last[0]).tolist())
                last[0] = self.stage.mouse

        drag = Drag("", update, button=button)
        return drag

    def orbiting(self) -> Drag:
        return self._drag(self._orbit, 0)

    def _orbit(self, right: float, down: float) -> None:
        self.stage.camera.orbit(-right * _DEGREES_A_PIXEL, -down * _DEGREES_A_PIXEL)

    def _pan(self, right: float, down: float) -> None:
        lens, camera = self.stage.lens, self.stage.camera
        camera.shift((lens.axes[1] * down - lens.axes[0] * right) * lens.pixel_size(np.array(camera.pose.target)))

    def _dolly(self, right: float, down: float) -> None:
        self.stage.camera.zoom(0.995 ** (right + down), np.array(self.stage.camera.goal.target))

    def _fly(self) -> Drag:
        stage = self.stage
        drag = self._drag(lambda right, down: stage.camera.look(-right * 0.2, -down * 0.2), 1)
        look = drag.update

        def update() -> None:
            io = imgui.get_io()
            look()
            right, up, back = (imgui.is_key_down(more) - imgui.is_key_down(less) for more, less in _FLYING)
            if right or up or back:
                axes, speed = stage.camera.goal.axes, stage.preferences.fly_speed * (4 if io.key_shift else 1)
                stage.camera.shift(
                    unit(axes[0] * right + axes[2] * back + (0, up, 0)) * speed * min(io.delta_time, 0.25)
                )
                self.editor.keep_awake()
                drag.moved = True
            if drag.moved:
                self.editor.capture_mouse(True)

        drag.update = update
        return drag
