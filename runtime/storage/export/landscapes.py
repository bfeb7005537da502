"""Landscapes as glTF's meshes, with their paint in the vertices' colours."""

import numpy as np

from ...assets.cache import Assets
from ...assets.land.relief import CELL_CORNERS, LAYERS
from ...assets.material import Material
from ...assets.mesh import Mesh, Primitive
from ...components.landscape import Landscape
from .losses import Losses
from .parts import Values

MOST_POINTS = 1025
"""Along a side: two million triangles."""
LOOKS = tuple(f"{part}_{layer}" for part in ("texture", "color", "tile") for layer in range(LAYERS))
CARRIED = ("resolution", "spacing", "heights", "weights", "roughness", *LOOKS)


def ground_mesh(values: Values, name: str, assets: Assets, losses: Losses) -> Mesh:
    landscape = Landscape(**{field: values[field] for field in CARRIED})
    points = landscape._relief.points(MOST_POINTS)
    side, stride = len(points), (landscape.resolution - 1) // (len(points) - 1)
    losses.add("A Landscape is a plain mesh, with no collider", name)
    if stride > 1:
        losses.add(f"A Landscape's detail beyond {MOST_POINTS:,} points a side", name)
    if any(values[f"texture_{layer}"] for layer in range(LAYERS)):
        losses.add("A Landscape's textures; their mean colours stand for them", name)
    along_z, along_x = np.gradient(points[..., 1], landscape.spacing * stride)
    normals = np.dstack([-along_x, np.ones_like(along_x), -along_z]).reshape(-1, 3)
    looks = np.array([(*landscape._mean_color(layer, assets), 1) for layer in range(LAYERS)])
    firsts = np.arange(side * side).reshape(side, side)[:-1, :-1]
    primitive = Primitive(
        points.reshape(-1, 3).astype(np.float32),
        (firsts[..., None, None] + CELL_CORNERS @ (1, side)).astype(np.uint32).ravel(),
        material=Material(name, roughness=landscape.roughness),
        normals=(normals / np.linalg.norm(normals, axis=1, keepdims=True)).astype(np.float32),
        colors=(landscape._shares(stride).reshape(-1, LAYERS) @ looks).clip(0, 1).astype(np.float32),
    )
    return Mesh((primitive,), name)
