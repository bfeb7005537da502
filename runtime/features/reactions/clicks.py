"""Finds what is under the mouse from the scene's geometry, so that a click needs no GL and replays exactly."""

from collections.abc import Container, Iterator
from typing import Any

import numpy as np

from greenroom.engine import engine_of
from greenroom.scene.graph import Graph
from greenroom.scene.objects import GameObject
from greenroom.spatial.rays import Ray
from greenroom.spatial.view import View, scene_camera

_Hit = tuple[float, GameObject, int]
"""The distance, the object, and its sprite's order."""


def clicked_among(graph: Graph, ids: Container[Any]) -> tuple[GameObject, GameObject] | None:
    """The object with one of these ids that is under the mouse, and the part that is. A mesh in front hides it."""
    if (camera := scene_camera(graph)) is None:
        return None
    keys = graph.host.simulation.input
    width, height = keys.view_size.x, max(keys.view_size.y, 1)
    view = View.of_camera(camera, (round(width), round(height)))
    x, y = (width / 2, height / 2) if keys.mouse_captured else (keys.mouse_position.x, keys.mouse_position.y)
    ray = Ray(*map(np.array, view.ray(x, y)))

    def watched(obj: GameObject | None) -> GameObject | None:
        while obj is not None and obj.id not in ids:
            obj = obj.parent
        return obj

    meshes, others = _shapes(graph, view, ray)
    hits = meshes + [each for each in (*others, *_colliders(camera, ray)) if watched(each[1])]
    if not hits:
        return None
    # Among things in one plane, the sprite that is drawn last wins, and then whatever is watched.
    _, part, _ = min(hits, key=lambda each: (round(each[0], 6), -each[2], not watched(each[1]), each[1].id))
    return (top, part) if (top := watched(part)) else None


def _shapes(graph: Graph, view: View, ray: Ray) -> tuple[list[_Hit], list[_Hit]]:
    """The nearest mesh, and the boxes of the sprites and skinned meshes, which answer no ray."""
    engine = engine_of(graph.root.scene)
    index = engine.spatial
    former, index.viewpoint = index.viewpoint, np.array(view.viewpoint)
    try:
        pieces = index.pieces()
        surface = index.cast(ray, np.zeros(len(graph.transforms.owners), np.bool_), pieces)
        meshes = [(_distance(ray, surface.point), surface.object, 0)] if surface and surface.object else []
        boxes = []
        for at in np.flatnonzero(np.isfinite(ray.enters(pieces.boxes))).tolist():
            state, world = index.piece(pieces, at)
            obj, box = state.component.object, state.bounds(engine.assets)
            is_flat = box is not None and box[0, 2] == box[1, 2] and "order" in state.info.fields
            local = Ray(ray.origin - index.drift_of(obj), ray.direction).into(world)
            if box is None or local is None or not (is_flat or state.is_deformed(engine.assets)):
                continue
            if np.isfinite(distance := float(local.enters(box[None])[0])):
                boxes.append((distance, obj, state.stored("order") if is_flat else 0))
    finally:
        index.viewpoint = former
    return meshes, boxes


def _distance(ray: Ray, point: Any) -> float:
    return float((point - ray.origin) @ ray.direction)


def _colliders(camera: GameObject, ray: Ray) -> Iterator[_Hit]:
    scene = camera.scene
    yield from ((hit.distance, hit.object, 0) for hit in scene.raycast_all(tuple(ray.origin), tuple(ray.direction)))
    if (point := ray.on_plane(np.zeros(3), np.array([0.0, 0.0, 1.0]))) is not None:
        yield from ((_distance(ray, point), obj, 0) for obj in scene.overlap_sphere(tuple(point[:2]), 1e-6))
