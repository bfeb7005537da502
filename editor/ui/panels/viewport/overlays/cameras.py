"""A camera's icon, its frustum, and a preview of what it sees."""

import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.components.camera import Camera
from greenroom.editor.ui import theme
from greenroom.editor.ui.widgets import elided, em
from greenroom.spatial.view import View

from ..debug_draw import BOX, SHADE, Color, frame, packed, rigid_frame
from ..extending import Overlay
from ..picture import Picture

_COLOR = (0.72, 0.84, 1.0, 1.0)
_ASPECT = (16, 9)
_UP_MARK = np.array(
    [[[-0.25, 1.1, 0], [0, 1.45, 0]], [[0, 1.45, 0], [0.25, 1.1, 0]], [[0.25, 1.1, 0], [-0.25, 1.1, 0]]]
)


class Cameras(Overlay[Camera]):
    family = Camera

    def icon(self, component: Camera) -> tuple[str, Color]:
        return fa.ICON_FA_VIDEO, _COLOR

    def draw_selected(self, component: Camera) -> None:
        stage, view = self.stage, View.of_camera(component.object, _ASPECT)
        origin, axes = rigid_frame(component.object)
        # The far plane is usually too far away to see, so a nearby cross-section shows the shape.
        close = min(max(stage.lens.pixel_size(origin) * em(8), view.near), view.far)
        for far, shape, alpha in ((view.far, BOX, 0.45), (close, np.concatenate([BOX, _UP_MARK - (0, 0, 1)]), 1.0)):
            depths = np.where(shape[..., 2:] > 0, view.near, far)
            spread = shape[..., :2] * view.half_extent * (1.0 if view.orthographic else depths)
            stage.debug_draw.wire(np.concatenate([spread, -depths], axis=2), frame(origin, axes), (*_COLOR[:3], alpha))
        if (
            stage.preferences.camera_preview
            and stage.in_first_view
            and component.object is stage.document.selection.active
        ):
            self._draw_preview(component)

    def _draw_preview(self, camera: Camera) -> None:
        lens, debug_draw = self.stage.lens, self.stage.debug_draw
        size = (np.array(_ASPECT) * min(em(1.2), *(lens.size * 0.4 / _ASPECT))).round()
        corner, title = (lens.corner + lens.size - size - em(0.6)).round(), em(1.5)
        debug_draw.screen.add_rect_filled(
            (corner - (2, title)).tolist(), (corner + size + 2).tolist(), packed(SHADE, 1.3), em(0.3)
        )
        name = elided(camera.object.name, size[0] - em(0.6))
        debug_draw.screen.add_text((corner[0] + em(0.3), corner[1] - em(1.25)), packed(theme.TEXT), name)
        self.editor.service(Picture).show_camera(camera.object, corner, size)
