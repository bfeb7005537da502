"""Exports Landscapes as glTF meshes, with their paint as vertex colours."""

from greenroom.assets.cache import Assets
from greenroom.assets.mesh import Mesh
from greenroom.scene.component_state import state_of
from greenroom.scene.records import ObjectRecord
from greenroom.storage.export.cameras_and_lights import Values
from greenroom.storage.export.exporter import Export, Exporter
from greenroom.storage.export.losses import Losses

from .heightfield import LAYERS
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
    losses.add("A Landscape is a plain mesh, with no collider", name)
    if landscape.resolution > MOST_POINTS:
        losses.add(f"A Landscape's detail beyond {MOST_POINTS:,} points a side", name)
    if len(landscape.fine_weights):
        losses.add("A Landscape's fine paint between its points", name)
    if any(values[f"texture_{layer}"] for layer in range(LAYERS)):
        losses.add("A Landscape's textures; their mean colours stand for them", name)
    return state_of(landscape).ground_mesh(MOST_POINTS, assets, name)
