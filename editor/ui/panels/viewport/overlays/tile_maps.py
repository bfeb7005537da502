"""A tile map's extent and the outline of what collides, and the way between its cells and the view."""

import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa

from ......assets.tiles.lattice import SQUARE, Rectangle, common
from ......components.tile_map import TileMap
from ......scene.columns import Floats
from .....model.placing.rays import AXES
from .... import theme
from ..extending import Overlay
from ..pen import Color, matrix_of
from ..stage import Stage
from .colliders import FREE

_MOST_OUTLINED = 200 * 200
_FURTHEST_FILLED = 1024


def in_world(layer: TileMap, points: Floats) -> Floats:
    """(..., 2) points of its plane."""
    matrix = matrix_of(layer.object)
    placed: Floats = points @ matrix[:, :2].T + matrix[:, 3]
    return placed


def _point_under(stage: Stage, layer: TileMap, pixel: Floats) -> Floats | None:
    matrix = matrix_of(layer.object).copy()
    # A layer that is scaled to no depth is still there.
    matrix[:, 2] = np.cross(matrix[:, 0], matrix[:, 1])
    ray = stage.lens.ray(pixel).into(matrix)
    if ray is None or not np.isfinite(ray.origin).all() or not (length := np.linalg.norm(ray.direction)) > 0:
        return None
    point = type(ray)(ray.origin, ray.direction / length).on_plane(np.zeros(3), AXES[2])
    return point[:2] if point is not None and np.isfinite(point).all() else None


def cell_under(stage: Stage, layer: TileMap) -> tuple[int, int] | None:
    """None if the mouse points away from the layer's plane."""
    point = _point_under(stage, layer, stage.mouse)
    return None if point is None else layer._lattice.cell_at(point)


def cells_in_view(stage: Stage, layer: TileMap) -> Rectangle:
    """A view that reaches the horizon is cut off around its middle."""
    lens, lattice = stage.lens, layer._lattice
    points = [_point_under(stage, layer, pixel) for pixel in (lens.middle, *(lens.corner + SQUARE * lens.size))]
    if not (seen := [point for point in points if point is not None]):
        return 0, 0, 0, 0
    x, y = lattice.cell_at(seen[0])
    near = x - _FURTHEST_FILLED, y - _FURTHEST_FILLED, 2 * _FURTHEST_FILLED, 2 * _FURTHEST_FILLED
    return common(lattice.cells_around(np.array(seen)), near)


class TileMaps(Overlay[TileMap]):
    family = TileMap

    def icon(self, component: TileMap) -> tuple[str, Color] | None:
        """For one with no tile to click on."""
        return None if len(component.cells) else (fa.ICON_FA_BORDER_ALL, theme.TEXT)

    def bounds(self, component: TileMap) -> Floats | None:
        return component._box()

    def draw_selected(self, component: TileMap) -> None:
        if not (self.stage.preferences.colliders and component.enabled and component.collision != "none"):
            return
        area = common(cells_in_view(self.stage, component), component.bounds)
        if 0 < area[2] * area[3] <= _MOST_OUTLINED:
            edges = np.pad(component._edges_of(area), ((0, 0), (0, 0), (0, 1)))
            self.stage.pen.wire(edges, matrix_of(component.object), FREE, 1.5)
