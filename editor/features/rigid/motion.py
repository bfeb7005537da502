"""Shows contacts, velocities and sleeping bodies, as View > Show asks. It only reads."""

from __future__ import annotations

import numpy as np

from greenroom.editor.ui.panels.viewport.debug_draw import BOX, Color, frame
from greenroom.editor.ui.panels.viewport.extending import Overlay
from greenroom.editor.ui.widgets import em
from greenroom.features.physics.collisions import Collisions
from greenroom.features.rigid.rigid_body import RigidBody, RigidBodyState
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.spatial.rays import AXES

CONTACT, VELOCITY, ASLEEP = (1.0, 0.45, 0.1, 1.0), (0.2, 0.95, 1.0, 1.0), (0.7, 0.5, 1.0, 1.0)
SECONDS_AHEAD = 0.25
"""An arrow ends where its body would be after this long."""
_MOST = 1000
"""Of each kind of mark, the nearest are drawn."""


class Motion(Overlay[RigidBody]):
    family = RigidBody

    def draw_all(self) -> None:
        stage, shown = self.stage, self.stage.preferences
        if not (shown.contacts or shown.velocities or shown.sleeping):
            return
        graph = stage.document.graph
        graph.transforms.propagate()
        table, columns = graph.tables.of(RigidBody), graph.transforms.columns
        slots = np.flatnonzero(columns.active_in_hierarchy[table.rows] & ~stage.row_flags.hidden[table.rows])
        places = columns.world[table.rows[slots], :, 3]
        near = self._nearest(places)
        states = [state_of(body) for slot in slots[near].tolist() if (body := table.items[slot])]
        if shown.velocities and states:
            runs = np.array([_velocity(each) for each in states]) * SECONDS_AHEAD
            self._arrows(places[near], runs, VELOCITY)
        # Asking the simulation for the solver would make one.
        solver = next(filter(None, (state_of(each).solver for each in table)), None)
        if solver and shown.sleeping:
            self._outline([each for each in states if solver.is_asleep(each)])
        if solver and shown.contacts:
            points, normals, _ = solver.contact_points()
            near = self._nearest(points)
            points, normals = points[near], normals[near]
            normals = normals * np.where(normals[:, 1:2] < 0, -1, 1)
            tips = points + normals * (stage.lens.pixel_size(np.array(stage.camera.pose.target)) * em(1.1))
            for start, end in zip(stage.lens.project(points), stage.lens.project(tips), strict=True):
                stage.debug_draw.stroke(np.array([start, end]), CONTACT, 1.5)
                stage.debug_draw.dot(start, CONTACT, em(0.16))

    def _nearest(self, points: Floats) -> list[int]:
        lens = self.stage.lens
        seen = np.flatnonzero(lens.may_show(points, np.full(len(points), 2.0)))
        return list(seen[lens.depth(points[seen]).argsort()[:_MOST]].tolist())

    def _arrows(self, starts: Floats, runs: Floats, color: Color) -> None:
        lens, draw = self.stage.lens, self.stage.debug_draw
        for start, end in zip(lens.project(starts), lens.project(starts + runs), strict=True):
            if (length := float(np.hypot(*(end - start)))) > 2:
                back = (start - end) * (min(em(0.6), length) / length)
                side = np.array([back[1], -back[0]]) * 0.45
                draw.bold_stroke(np.array([start, end]), color, 2.0, 1.0)
                draw.fill(np.array([end, end + back + side, end + back - side]), color)

    def _outline(self, states: list[RigidBodyState]) -> None:
        space = self.stage.document.simulation.system(Collisions).space
        proxies = [proxy for each in states for proxy in space.carried.get(each.component.object.id, ())]
        shapes = space.shapes[[proxy for proxy in proxies if space.solid[proxy]]]
        halves, radii = shapes[:, 3:12].reshape(-1, 3, 3), shapes[:, 12, None, None]
        halves = np.where(radii > 0, AXES * (np.abs(halves).sum(axis=1, keepdims=True) + radii), halves)
        self.stage.debug_draw.wire(BOX, frame(shapes[:, :3], halves * 1.02), ASLEEP, 2.0)


def _velocity(state: RigidBodyState) -> tuple[float, ...]:
    motion = state.solver.motion_of(state) if state.solver else None
    return motion[0] if motion else state.values.get("velocity", (0.0, 0.0, 0.0))
