"""Exports a Scatter's copies as nodes that share their meshes."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from greenroom.api import scene_from_records
from greenroom.assets.cache import Assets
from greenroom.assets.color import to_linear, to_srgb
from greenroom.assets.gltf import schema
from greenroom.components.mesh_renderer import MeshRenderer
from greenroom.engine import engine_of
from greenroom.features.landscape.landscape import Landscape
from greenroom.scene.component_state import class_info, state_of
from greenroom.scene.records import ComponentRecord, ObjectRecord
from greenroom.storage.export.cameras_and_lights import Values, values_of
from greenroom.storage.export.exporter import Export, Exporter
from greenroom.storage.prefab_cache import PrefabCache

from .items import Item, Part
from .placement import Placement
from .scatter import Scatter

_LOST = ("solid", "group", "collides_with", "cast_shadows", "draw_distance", "levels_of_detail")


class ScatterExporter(Exporter):
    fields = tuple(name for name in class_info(Scatter).fields if name not in _LOST)

    def renderers(self, values: Values, assets: Assets) -> Iterator[Values]:
        prefabs = PrefabCache(assets)
        for path in values["items"].values():
            yield from (values_of(state_of(part.component).record()) for part in Item(path, prefabs).parts)

    def put(self, export: Export, components: list[tuple[ObjectRecord, Values]]) -> None:
        # A scene of the Scatters and the Landscapes alone puts the copies on the ground, and runs no script.
        graph = engine_of(scene_from_records([*map(_bare, export.records)], None, PrefabCache(export.assets))).graph
        for record, _ in components:
            _put(export, record, state_of(graph.objects[record.id].require(Scatter)).placement)


def _bare(record: ObjectRecord) -> ObjectRecord:
    kept = [
        ComponentRecord(kind.__name__, kind, {name: each.values[name] for name in each.values.keys() & names}, {})
        for kind, names in ((kind, class_info(kind).fields) for kind in (Landscape, Scatter))
        for each in record.components
        if issubclass(each.cls, kind)
    ]
    pose = record.position, record.rotation, record.scale, record.shear
    return ObjectRecord(record.id, record.parent, str(record.id), not record.parent, True, *pose, (), tuple(kept))


def _put(export: Export, record: ObjectRecord, placement: Placement) -> None:
    hierarchy = export.hierarchy
    for item in placement.items:
        if item.failure:
            export.losses.add(f"An item that is not whole: {item.failure}", record.name)

    @cache
    def meshes(kind: int, *tint: int) -> list[tuple[int | None, list[float] | None]]:
        parts = placement.items[kind].parts
        matrices = [None if (each.matrix == np.eye(4)).all() else each.matrix.T.ravel().tolist() for each in parts]
        return [(_mesh(export, each, tint, record.name), matrix) for each, matrix in zip(parts, matrices, strict=True)]

    for keys in placement.batches(placement.keys):
        placed = placement.place(keys)
        placed = placed.only(placed.kinds < len(placement.items))
        columns = placed.kinds, placed.records["tint"], placed.points, placed.turns, placed.scales
        for kind, tint, point, turn, scale in zip(*(each.tolist() for each in columns), strict=True):
            node = schema.Node(name=placement.names[kind], translation=(*point,), rotation=(*turn,), scale=(scale,) * 3)
            place = hierarchy.add(node, hierarchy.inner[record.id])
            for mesh, matrix in meshes(kind, *tint):
                if matrix is None and node.mesh is None:
                    node.mesh = mesh
                else:
                    hierarchy.add(schema.Node(name=f"{node.name} (part)", mesh=mesh, matrix=matrix), place)


def _mesh(export: Export, part: Part, tint: tuple[int, ...], name: str) -> int | None:
    if isinstance(component := part.component, MeshRenderer):
        look, mesh = values_of(state_of(component).record()), None
    else:
        look, mesh = values_of(state_of(MeshRenderer(mesh="", color=state_of(component).tint())).record()), part.mesh
    color = to_srgb(to_linear(look["color"][:3]) * to_linear(np.divide(tint, 255)))
    return export.meshes.at_rest(look | {"color": (*color.tolist(), look["color"][3])}, name, mesh)
