"""A model's nodes as the objects of a link's source."""

from statistics import median
from typing import Any

from pyglm import glm

from ..assets.model import ROOT_ID, Model, Node
from ..components.animator3d import Animator3D
from ..components.camera import Camera
from ..components.light3d import Light3D
from ..components.mesh_renderer import MeshRenderer
from ..paths import AssetPath
from ..scene.component import Component, component_record
from ..scene.geometry import compose
from ..scene.kinds import NumberKind
from ..scene.records import ComponentRecord, ObjectRecord
from ..scene.values import Ref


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


def exposure_for(model: Model) -> dict[str, float]:
    """The fields of an Environment that suits a model's own lights. Empty if the usual one does.

    Blender writes a sun as thousands of lux, which is right, and far more than the usual exposure is for.
    """
    if not any(node.light for node in model.nodes):
        return {}
    worlds: list[glm.dmat4] = []
    for node in model.nodes:
        local = compose(node.position, node.rotation, node.scale, node.shear)
        worlds.append(glm.dmat4(worlds[node.parent] * local) if node.parent >= 0 else local)
    middles = [
        glm.dvec3(world * glm.dvec4(glm.dvec3(*model.meshes[node.mesh].bounds.mean(axis=0)), 1))
        for node, world in zip(model.nodes, worlds, strict=True)
        if node.mesh
    ]
    brightest = usual = Light3D._fields["intensity"].default
    for node, world in zip(model.nodes, worlds, strict=True):
        if node.light and node.active and middles:
            lux = node.light.get("intensity", usual)
            if node.light.get("kind", "directional") != "directional":
                lux /= max(median(glm.distance2(glm.dvec3(world[3]), each) for each in middles[:1000]), 1.0)
            brightest = max(brightest, lux)
    # The sky is made as much brighter, so that it looks as it always does.
    factor = min(brightest / usual, 1e9)
    return {"exposure": float(f"{1 / factor:.3g}"), "intensity": float(f"{factor:.3g}")} if factor > 3 else {}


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
