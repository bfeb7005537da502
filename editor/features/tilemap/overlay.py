"""A tile map's viewport overlay (icon and collision outline), and conversions between cells and the view."""

from math import isfinite

import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa
from pyglm import glm

from greenroom.editor.features.physics.overlay import SOLID
from greenroom.editor.ui import theme
from greenroom.editor.ui.panels.viewport.debug_draw import Color, matrix_of
from greenroom.editor.ui.panels.viewport.extending import Overlay
from greenroom.editor.ui.panels.viewport.lens import Lens
from greenroom.editor.ui.panels.viewport.stage import Stage
from greenroom.features.tilemap.lattice import SQUARE, Rectangle, common
from greenroom.features.tilemap.tile_map import TileMap
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of

_MOST_OUTLINED = 200 * 200
_FURTHEST_FILLED = 1024


def in_world(layer: TileMap, points: Floats) -> Floats:
    """Transform (..., 2) points from the layer's plane to world space."""
    matrix = matrix_of(layer.object)
    placed: Floats = points @ matrix[:, :2].T + matrix[:, 3]
    return placed


def _points_under(lens: Lens, layer: TileMap, *pixels: Floats) -> list[Floats]:
    """Where the pixels' rays hit the layer's plane, in local space. Misses are omitted. Works at a Z scale of 0."""
    across, up, _, origin = (glm.dvec3(each) for each in layer.object.world_matrix)
    found = []
    for ray in map(lens.ray, pixels):
        axes = glm.dmat3(*across, *up, *(-ray.direction).tolist())
        if glm.determinant(axes):
            x, y, distance = glm.inverse(axes) * (glm.dvec3(*ray.origin.tolist()) - origin)
            if distance >= 0 and isfinite(x + y):
                found.append(np.array([x, y]))
    return found


def cell_under(stage: Stage, layer: TileMap) -> tuple[int, int] | None:
    """None if the mouse points away from the layer's plane."""
    return next(map(state_of(layer).lattice.cell_at, _points_under(stage.active_lens, layer, stage.mouse)), None)


def cells_in_view(stage: Stage, layer: TileMap) -> Rectangle:
    """The visible cells, clamped around the view's centre in case the view reaches the horizon."""
    lens, lattice = stage.lens, state_of(layer).lattice
    if not (seen := _points_under(lens, layer, lens.middle, *(lens.corner + SQUARE * lens.size))):
        return 0, 0, 0, 0
    x, y = lattice.cell_at(seen[0])
    near = x - _FURTHEST_FILLED, y - _FURTHEST_FILLED, 2 * _FURTHEST_FILLED, 2 * _FURTHEST_FILLED
    return common(lattice.cells_around(np.array(seen)), near)


class TileMaps(Overlay[TileMap]):
    family = TileMap

    def icon(self, component: TileMap) -> tuple[str, Color] | None:
        """Only an empty layer gets an icon, because it has no tile to click on."""
        return None if len(component.cells) else (fa.ICON_FA_BORDER_ALL, theme.TEXT)

    def draw_selected(self, component: TileMap) -> None:
        if not (self.stage.preferences.colliders and component.enabled and component.collision != "none"):
            return
        area = common(cells_in_view(self.stage, component), component.bounds)
        if 0 < area[2] * area[3] <= _MOST_OUTLINED:
            edges = np.pad(state_of(component).outline(area), ((0, 0), (0, 0), (0, 1)))
            self.stage.debug_draw.wire(edges, matrix_of(component.object), SOLID, 1.5)
