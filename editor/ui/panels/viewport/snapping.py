"""Snapping to the surface or vertex under the mouse."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from greenroom.editor.model.placing.row_flags import Mask
from greenroom.editor.model.placing.transforming import tidied
from greenroom.scene.columns import Floats
from greenroom.spatial.index import Surface
from greenroom.spatial.rays import AXES, Ray, unit

from .handles import Handles
from .stage import Stage

_MOST_PIECES = 48
_MOST_SIGHT_LINES = 8


def onto_grid(origin: Floats, offset: Floats, sides: Floats, step: float) -> Floats:
    """The offset near `offset`, along `sides`, that puts `origin` on whole steps of the world axes nearest to those."""
    axes = max(map(list, combinations(range(3), len(sides))), key=lambda each: abs(np.linalg.det(sides[:, each])))
    wanted = ((origin + offset) / step).round() * step - origin
    moved: Floats = wanted[axes] @ np.linalg.pinv(sides[:, axes]) @ sides
    return moved


def snapped_surface(stage: Stage, handles: Handles, ignored: Mask | None = None) -> Surface:
    """The point under the mouse, slid along its surface to the nearest whole step."""
    surface = stage.surface(ignored=ignored)
    step, normal = handles.step_at(surface.point), surface.normal
    if surface.object is None and stage.lens.orthographic and stage.grid_axis != 1:
        return replace(surface, point=tidied((surface.point / step).round() * step))
    if surface.is_ground:
        # Ground is curved, so sliding along its tangent plane would leave it. Cast down from the snapped point.
        grounds = (pieces := stage.shapes.pieces()).only(stage.shapes.grounds(pieces))
        above = (surface.point / step).round() * step + (0, 4 * step, 0)
        hidden = stage.row_flags.hidden if ignored is None else stage.row_flags.hidden | ignored
        below = stage.shapes.cast(Ray(above, -AXES[1]), hidden, grounds) or surface
        return replace(below, point=tidied(below.point))
    axis = int(np.argmax(np.abs(normal)))
    slide = (surface.point / step).round() * step - surface.point
    slide[axis] = 0
    slide[axis] = -(slide @ normal) / normal[axis]
    return replace(surface, point=tidied(surface.point + slide))


def nearest_vertex(stage: Stage, rows: Mask, within: float = np.inf, covered_by: Mask | None = None) -> Floats | None:
    """The vertex of the objects in `rows` that is nearest to the mouse and not occluded by `covered_by`."""
    lens, shapes, ray, hidden = stage.active_lens, stage.shapes, stage.ray, stage.row_flags.hidden
    pieces = shapes.pieces(rows & ~hidden)
    centres = pieces.boxes.mean(axis=1) - ray.origin
    aside = np.linalg.norm(centres - np.outer(centres @ ray.direction, ray.direction), axis=1)
    gaps = aside - np.linalg.norm(pieces.boxes[:, 1] - pieces.boxes[:, 0], axis=1) / 2
    near = np.argsort(gaps)[:_MOST_PIECES].tolist()
    points = np.concatenate([np.zeros((0, 3)), *(shapes.vertices(pieces, index) for index in near)])
    distances = np.hypot(*(lens.project(points) - stage.mouse).T)
    close = np.flatnonzero(distances < within)
    close = close[np.argsort(distances[close])[: _MOST_SIGHT_LINES * 8]]
    points = points[close[np.lexsort((lens.depth(points[close]), distances[close].round(3)))]]
    for point in map(np.array, list(dict.fromkeys(map(tuple, points.tolist())))[:_MOST_SIGHT_LINES]):
        sight = unit(lens.towards_eye(point))
        cover = covered_by is not None and shapes.cast(
            Ray(point + sight * lens.pixel_size(point), sight), ~covered_by | hidden, pieces
        )
        if not cover or lens.depth(cover.point) < lens.near:
            return point
    return None
