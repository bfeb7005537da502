"""The handles that move, add and remove the points of a polygon collider."""

from functools import partial

import numpy as np
from imgui_bundle import imgui

from greenroom.core.errors import InvalidValueError
from greenroom.editor.ui.panels.viewport.debug_draw import HOT, Color, matrix_of
from greenroom.editor.ui.panels.viewport.handles import REACH, Handles, stepped
from greenroom.editor.ui.panels.viewport.stage import Drag, Stage
from greenroom.editor.ui.widgets import em
from greenroom.features.physics.collider2d import Collider2D
from greenroom.features.physics.hulls import MAX_POLYGON_POINTS
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of


def offer_points(stage: Stage, handles: Handles, collider: Collider2D, color: Color) -> None:
    points, matrix = np.reshape(state_of(collider).stored("points"), (-1, 2)), matrix_of(collider.object)
    if not 0 < len(points) <= MAX_POLYGON_POINTS or not np.cross(matrix[:, 0], matrix[:, 1]).any():
        return
    corners = (points + state_of(collider).stored("center")) @ matrix[:, :2].T + matrix[:, 3]
    middles = (corners + np.roll(corners, -1, axis=0)) / 2
    pixels, middle_pixels = stage.lens.project(corners), stage.lens.project(middles)
    begin = partial(_begin, stage, handles, collider)
    for index in np.flatnonzero(stage.lens.shows(pixels)).tolist():
        handles.dot(f"Point {index + 1}", corners[index], partial(begin, points, index, corners[index], False), color)
    has_room = (np.hypot(*(middle_pixels - pixels).T) > 2 * em(REACH)) & (len(points) < MAX_POLYGON_POINTS)
    for index in np.flatnonzero(stage.lens.shows(middle_pixels) & has_room).tolist():
        pixel, middle = middle_pixels[index], (points[index] + points[(index + 1) % len(points)]) / 2
        add = partial(begin, np.insert(points, index + 1, middle, axis=0), index + 1, middles[index], True)
        hot = handles.offer(f"Side {index + 1}", pixel, float(np.hypot(*(stage.mouse - pixel))), add)
        stage.debug_draw.dot(pixel, HOT if hot else color, em(0.28 if hot else 0.13))


def _begin(
    stage: Stage, handles: Handles, collider: Collider2D, points: Floats, index: int, place: Floats, is_new: bool
) -> Drag:
    axes, removes = matrix_of(collider.object)[:, :2], imgui.get_io().key_ctrl and not is_new
    normal = np.cross(*axes.T)
    grip = stage.lens.ray(stage.mouse).on_plane(place, normal)

    def update() -> None:
        now, moved = stage.lens.ray(stage.mouse).on_plane(place, normal), points.copy()
        if drag.moved and now is not None and grip is not None:
            step = handles.step_at(place)
            if not stage.snapping:
                step /= 10.0 ** round(np.log10(np.linalg.norm(axes, axis=0).max()))
            moved[index] = [stepped(each, step) for each in points[index] + np.linalg.pinv(axes) @ (now - grip)]
            stage.readout = f"Point {index + 1}  {moved[index, 0]:g}, {moved[index, 1]:g}"
        if drag.moved or is_new:
            collider.points = moved

    def finish() -> None:
        if removes and not drag.moved:
            if len(points) <= 3:
                raise InvalidValueError("A polygon needs at least three points.")
            collider.points = np.delete(points, index, axis=0)

    drag = Drag("", update, finish)
    return drag
