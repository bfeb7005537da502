"""Exports Landscapes as glTF meshes, with their paint as vertex colours."""

import numpy as np

from greenroom.assets.cache import Assets
from greenroom.assets.material import Material
from greenroom.assets.mesh import Mesh, Primitive
from greenroom.scene.component_state import state_of
from greenroom.scene.records import ObjectRecord
from greenroom.storage.export.cameras_and_lights import Values
from greenroom.storage.export.exporter import Export, Exporter
from greenroom.storage.export.losses import Losses

from .heightfield import CELL_CORNERS, LAYERS
from .landscape import Landscape

MOST_POINTS = 1025
"""The most points per side that are exported: two million triangles."""
LOOKS = tuple(f"{part}_{layer}" for part in ("texture", "color", "tint", "tile") for layer in range(LAYERS))
CARRIED = ("resolution", "spacing", "heights", "weights", "fine_weights", "roughness", *LOOKS)


class LandscapeExporter(Exporter):
    fields = CARRIED

    def put(self, export: Export, components: list[tuple[ObjectRecord, Values]]) -> None:
        for record, values in components:
            export.meshes.put_made(record, ground_mesh(values, record.name, export.assets, export.losses))


def ground_mesh(values: Values, name: str, assets: Assets, losses: Losses) -> Mesh:
    landscape = Landscape(**{field: values[field] for field in CARRIED})
    points = state_of(landscape).heightfield.points(MOST_POINTS)
    side, stride = len(points), (landscape.resolution - 1) // (len(points) - 1)
    losses.add("A Landscape is a plain mesh, with no collider", name)
    if stride > 1:
        losses.add(f"A Landscape's detail beyond {MOST_POINTS:,} points a side", name)
    if len(landscape.fine_weights):
        losses.add("A Landscape's fine paint between its points", name)
    if any(values[f"texture_{layer}"] for layer in range(LAYERS)):
        losses.add("A Landscape's textures; their mean colours stand for them", name)
    along_z, along_x = np.gradient(points[..., 1], landscape.spacing * stride)
    normals = np.dstack([-along_x, np.ones_like(along_x), -along_z]).reshape(-1, 3)
    looks = np.array([(*state_of(landscape).mean_color(layer, assets), 1) for layer in range(LAYERS)])
    firsts = np.arange(side * side).reshape(side, side)[:-1, :-1]
    primitive = Primitive(
        points.reshape(-1, 3).astype(np.float32),
        (firsts[..., None, None] + CELL_CORNERS @ (1, side)).astype(np.uint32).ravel(),
        material=Material(name, roughness=landscape.roughness),
        normals=(normals / np.linalg.norm(normals, axis=1, keepdims=True)).astype(np.float32),
        colors=(state_of(landscape).layer_shares(stride).reshape(-1, LAYERS) @ looks).clip(0, 1).astype(np.float32),
    )
    return Mesh((primitive,), name)
