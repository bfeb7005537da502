"""Dragging a RigidBody with the mouse, in Play."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np
from imgui_bundle import imgui

from greenroom.editor.model.rewinding.edit_log import Act
from greenroom.editor.ui.panels.viewport.bar import Bar
from greenroom.editor.ui.panels.viewport.debug_draw import HOT
from greenroom.editor.ui.panels.viewport.extending import Overlay
from greenroom.editor.ui.panels.viewport.handles import REACH
from greenroom.editor.ui.panels.viewport.selecting import Selecting
from greenroom.editor.ui.panels.viewport.stage import Drag
from greenroom.editor.ui.services.play import Play
from greenroom.editor.ui.widgets import em
from greenroom.engine import Engine
from greenroom.features.rigid.joint import rigid_body_of
from greenroom.features.rigid.rigid_body import RigidBody
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.scene.values import Vec3

_WHAT = "a body was dragged"


def _hold(identity: int, point: Vec3, engine: Engine) -> None:
    if (obj := engine.graph.objects.get(identity)) is not None and (body := obj.get(RigidBody)) is not None:
        engine.system(RigidBody).hold(body, point)


def _pull(target: Vec3, engine: Engine) -> None:
    engine.system(RigidBody).drag(target)


def _release(engine: Engine) -> None:
    engine.system(RigidBody).release()


class Grabbing(Overlay[RigidBody]):
    family = RigidBody
    _tether: Floats | None = None

    def gestures(self) -> Iterator[tuple[str, str]]:
        yield "Drag a RigidBody in Play", "Pull it by that point, or throw it"

    def draw_all(self) -> None:
        stage, part = self.stage, self.editor.service
        if stage.drag and self._tether is not None:
            stage.debug_draw.bold_stroke(pixels := stage.lens.project(self._tether), HOT, 2.0, 1.0)
            stage.debug_draw.dot(pixels[0], HOT, em(0.25))
        is_pressed = imgui.is_mouse_clicked(0) and stage.hovered and not stage.drag and part(Bar).tool.selects
        if is_pressed and self.editor.playing and not part(Play).paused:
            body = rigid_body_of(part(Selecting).under_mouse())
            if body is not None and state_of(body).solver is not None:
                # At the edge of its reach, so that any real handle comes first.
                self.handles.offer("Grab", stage.mouse, em(REACH) * 0.999, partial(self._grab, body))

    def _point_on(self, body: RigidBody) -> Floats:
        surface, origin = self.stage.surface(), np.array(body.object.world_position)
        if rigid_body_of(surface.object) is body:
            return surface.point
        point = self.stage.ray.on_plane(origin, self.stage.lens.axes[2])
        return origin if point is None else point

    def _grab(self, body: RigidBody) -> Drag:
        stage, tape, solver = self.stage, self.editor.service(Play).tape, state_of(body).solver
        assert tape is not None
        assert solver is not None
        point, facing, is_held = self._point_on(body), stage.lens.axes[2], False
        local = np.linalg.pinv(np.array(body.object.world_matrix)) @ (*point, 1)

        def update() -> None:
            nonlocal is_held
            if drag.moved and tape.run.record:
                stage.readout = "A recording holds input only, so bodies cannot be dragged"
            elif drag.moved and state_of(body).slot >= 0:
                if not is_held:
                    # The body may have moved on since the press.
                    x, y, z, _ = (np.array(body.object.world_matrix) @ local).tolist()
                    tape.act(Act(_WHAT, partial(_hold, body.object.id, (x, y, z)), _release))
                    is_held = True
                target, held = stage.ray.on_plane(point, facing), solver.held_point()
                if target is not None and held is not None:
                    x, y, z = target.tolist()
                    tape.act(Act(_WHAT, partial(_pull, (x, y, z)), _release))
                    self._tether = np.array([held, target])
            else:
                self._tether = None

        def let_go() -> None:
            self._tether = None
            if is_held:
                tape.act(Act(_WHAT, _release))

        def finish() -> None:
            let_go()
            if not drag.moved:
                self.editor.service(Selecting).click()

        drag = Drag("", update, finish, let_go)
        return drag
