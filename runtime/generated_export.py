"""Exports the meshes that components generate."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from msgspec import structs

from .api import scene_from_records
from .assets.mesh import Mesh
from .assets.world_mapping import with_baked_uvs
from .components.generated_mesh import GeneratedMesh
from .components.mesh_renderer import MeshRenderer
from .scene.component_state import class_info, state_of
from .scene.internal import of_family
from .scene.records import ObjectRecord
from .storage.export.cameras_and_lights import Values
from .storage.export.exporter import Export, Exporter
from .storage.export.materials import tinted
from .storage.prefab_cache import PrefabCache

_PLAIN = {name: each.default for name, each in class_info(MeshRenderer).fields.items()}
_NOT_CARRIED = ("cast_shadows", "collide", "collides_with", "group", "solid", "levels_of_detail")


class GeneratedMeshExporter(Exporter):
    """Subclass this, as `class RoadExporter(GeneratedMeshExporter, family=Road)`."""

    family: ClassVar[type[GeneratedMesh]]

    def __init_subclass__(cls, *, family: type[GeneratedMesh]) -> None:
        cls.family = family
        cls.fields = tuple(name for name in class_info(family).fields if name not in _NOT_CARRIED)

    def put(self, export: Export, components: list[tuple[ObjectRecord, Values]]) -> None:
        # A mesh may depend on other objects, and the editor exports on a thread, so the records get a scene.
        scene = scene_from_records([without_scripts(each) for each in export.records], None, PrefabCache(export.assets))
        tints: dict[Any, Any] = {}
        for record, _ in components:
            obj = scene.by_id(record.id)
            if obj is None or (found := of_family(obj, self.family)) is None or (mesh := state_of(found).mesh) is None:
                continue
            color, parts = state_of(found).tint(), []
            for each in with_baked_uvs(mesh, np.array(obj.world_matrix)[:3]).primitives:
                if (each.material, color) not in tints:
                    tints[each.material, color] = tinted(each.material, _PLAIN | {"color": color}, None)
                parts.append(replace(each, material=tints[each.material, color]))
            export.meshes.put_made(record, Mesh(tuple(parts), record.name), class_info(self.family).name)


def without_scripts(record: ObjectRecord) -> ObjectRecord:
    """The record with built-in classes alone, so that building it runs none of the user's code."""
    families = [(each, class_info(each.cls).family) for each in record.components if class_info(each.cls).is_built_in]
    components = [
        structs.replace(
            each,
            key=class_info(family).key,
            cls=family,
            values={name: value for name, value in each.values.items() if name in class_info(family).fields},
        )
        for each, family in families
    ]
    return structs.replace(record, components=tuple(components), instance=None, origin=None)
