"""A model's nodes as the objects of a link's source."""

from typing import Any

from ..assets.model import ROOT_ID, Model, Node
from ..components.animator3d import Animator3D
from ..components.camera import Camera
from ..components.light3d import Light3D
from ..components.mesh_renderer import MeshRenderer
from ..scene.component import Component, component_record
from ..scene.kinds import NumberKind
from ..scene.records import ComponentRecord, ObjectRecord
from ..scene.values import AssetPath, Ref


def model_records(model: Model, path: str, name: str) -> list[ObjectRecord]:
    """Depth first, from a root that stands for the file."""
    ids = [*(node.id for node in model.nodes), ROOT_ID]
    root = ObjectRecord(ROOT_ID, 0, name, actor=True)
    if model.clips:
        root.components = (
            imported_component(Animator3D, model=AssetPath(path), targets=[Ref(ids[n]) for n in model.targets]),
        )
    references = {part: AssetPath(f"{path}#{part}") for part in model.meshes}
    return [root] + [
        ObjectRecord(
            node.id,
            ids[node.parent],
            node.name,
            active=node.active,
            position=node.position,
            rotation=node.rotation,
            scale=node.scale,
            shear=node.shear,
            components=_components(node, references, ids),
        )
        for node in model.nodes
    ]


def _components(node: Node, references: dict[str, AssetPath], ids: list[int]) -> tuple[ComponentRecord, ...]:
    components = []
    if node.camera:
        components.append(imported_component(Camera, **node.camera))
    if node.light:
        components.append(imported_component(Light3D, **node.light))
    if node.mesh:
        bent = {"joints": [Ref(ids[joint]) for joint in node.joints], "morph_weights": node.weights}
        components.append(
            imported_component(MeshRenderer, mesh=references[node.mesh], **{k: v for k, v in bent.items() if v})
        )
    return tuple(components)


def imported_component(cls: type[Component], **values: Any) -> ComponentRecord:
    """Numbers are brought into their field's range: glTF allows a near plane at zero, for one."""
    for name, value in values.items():
        if isinstance(kind := cls._fields[name].kind, NumberKind):
            value = value if kind.range.min is None else max(value, kind.range.min)
            values[name] = value if kind.range.max is None else min(value, kind.range.max)
    return component_record(cls.__name__, cls, values)
