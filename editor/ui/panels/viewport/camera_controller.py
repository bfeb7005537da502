"""Moving the view with the mouse: orbit, pan, zoom and fly."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np
from imgui_bundle import imgui

from greenroom.scene.columns import Floats
from greenroom.spatial.rays import unit

from .extending import StagePart
from .preferences import GREATEST_STEP
from .stage import Drag
from .views import MAIN

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_DEGREES_A_PIXEL = 0.3
_ZOOM_A_NOTCH = 0.85
_FLYING = ((imgui.Key.d, imgui.Key.a), (imgui.Key.e, imgui.Key.q), (imgui.Key.s, imgui.Key.w))


class CameraController(StagePart):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._zoomed: tuple[object, Floats] = (None, np.zeros(3))
        self._flight: Drag | None = None

    @property
    def flying(self) -> bool:
        return self._flight is not None and self.stage.drag is self._flight

    def gestures(self) -> Iterator[tuple[str, str]]:
        yield "Alt and drag", "Orbit"
        yield "Middle drag, or Alt+Shift and drag", "Pan"
        yield "Wheel, or Alt and right drag", "Zoom"
        yield "Right drag", "Look around"
        yield "Right button and W A S D Q E", "Fly; Shift is faster, and the wheel sets the speed"

    def scroll(self) -> None:
        stage, notches = self.stage, imgui.get_io().mouse_wheel
        if not notches or not (stage.hovered or stage.drag):
            return
        if self.flying:
            stage.preferences.fly_speed = min(max(stage.preferences.fly_speed * 1.25**notches, 0.01), GREATEST_STEP)
            return
        # The anchor stays under the mouse, so one raycast serves consecutive wheel notches.
        if self._zoomed[0] != (stage.camera.goal, *stage.mouse.tolist()):
            pose, ray = stage.camera.goal, stage.ray
            surface = None if pose.parallel else stage.surface()
            point = surface.point if surface and surface.object else ray.on_plane(np.array(pose.target), pose.axes[2])
            self._zoomed = None, np.array(pose.target) if point is None else point
        stage.camera.zoom(_ZOOM_A_NOTCH**notches, self._zoomed[1])
        self._zoomed = (stage.camera.goal, *stage.mouse.tolist()), self._zoomed[1]

    def press(self, button: int, on_click: Callable[[], object]) -> Drag | None:
        """The camera drag that this button begins, if any. `on_click` is called for a right click with no drag."""
        io, pose = imgui.get_io(), self.stage.camera.goal
        # A stray drag must not tip the top, front or side view off its axis. The axis widget still orbits them.
        pans = pose.is_2d or (self.stage.active != MAIN and pose.parallel and bool(pose.side))
        if button == 0:
            return self._drag(self._pan if io.key_shift or pans else self._orbit, 0) if io.key_alt else None
        if button == 2:
            orbits = self.stage.preferences.middle_button_orbits and not (io.key_shift or pans)
            return self._drag(self._orbit if orbits else self._pan, 2)
        if io.key_alt or pose.parallel:
            drag = self._drag(self._dolly if io.key_alt else self._pan if pans else self._orbit, 1)
        else:
            drag = self._flight = self._fly()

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
