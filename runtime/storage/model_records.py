"""Converts a model's nodes to the object records of a prefab."""

import os
from statistics import median
from typing import Any

from pyglm import glm

from greenroom.assets.model import ROOT_ID, Model, Node
from greenroom.components.light3d import Light3D
from greenroom.core.errors import GreenroomError
from greenroom.core.paths import AssetPath, project_folder
from greenroom.scene.component_state import class_info, component_record
from greenroom.scene.field_types import NumberType
from greenroom.scene.geometry import compose
from greenroom.scene.records import ComponentRecord, ObjectRecord
from greenroom.scene.registry import BUILT_IN, class_of
from greenroom.scene.values import Ref

from .project import read_project, solid_models


def model_records(model: Model, path: str, name: str) -> list[ObjectRecord]:
    """The model's records, depth first, under a root Actor that represents the file."""
    ids = [*(node.id for node in model.nodes), ROOT_ID]
    root = ObjectRecord(ROOT_ID, 0, name, actor=True)
    if model.clips and "Animator3D" in BUILT_IN:
        root.components = (
            imported_component("Animator3D", model=AssetPath(path), targets=[Ref(ids[n]) for n in model.targets]),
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


def make_solid_if_marked(records: list[ObjectRecord], path: str) -> tuple[str, ...]:
    """Give the root a mesh collider if the model's project lists it as solid. Return a note if that cannot be told."""
    try:
        is_solid = path in solid_models(read_project(project_folder(os.path.dirname(path))))
    except GreenroomError as error:
        return (f"No model is marked solid, because {error}",)
    if is_solid and "Collider3D" in BUILT_IN:
        records[0].components += (imported_component("Collider3D", shape="mesh"),)
    return ()


def exposure_for(model: Model) -> dict[str, float]:
    """Environment fields that expose a model's own lights correctly. Empty if the defaults do.

    Blender exports a sun as thousands of lux, which is physically right but far too bright for the default exposure.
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
    brightest = usual = class_info(Light3D).fields["intensity"].default
    for node, world in zip(model.nodes, worlds, strict=True):
        if node.light and node.active and middles:
            lux = node.light.get("intensity", usual)
            if node.light.get("kind", "directional") != "directional":
                lux /= max(median(glm.distance2(glm.dvec3(world[3]), each) for each in middles[:1000]), 1.0)
            brightest = max(brightest, lux)
    # Brighten the sky by the same factor as the exposure drops, so that it looks unchanged.
    factor = min(brightest / usual, 1e9)
    return {"exposure": float(f"{1 / factor:.3g}"), "intensity": float(f"{factor:.3g}")} if factor > 3 else {}


def _components(node: Node, references: dict[str, AssetPath], ids: list[int]) -> tuple[ComponentRecord, ...]:
    components = []
    if node.camera:
        components.append(imported_component("Camera", **node.camera))
    if node.light:
        components.append(imported_component("Light3D", **node.light))
    if node.mesh:
        bent = {"joints": [Ref(ids[joint]) for joint in node.joints], "morph_weights": node.weights}
        components.append(
            imported_component("MeshRenderer", mesh=references[node.mesh], **{k: v for k, v in bent.items() if v})
        )
    return tuple(components)


def imported_component(key: str, **values: Any) -> ComponentRecord:
    """Build a component record, clamping numbers to their field's range. For example, glTF allows a near plane of 0."""
    cls = class_of(key)
    for name, value in values.items():
        declared = class_info(cls).fields.get(name)
        if declared and isinstance(field_type := declared.field_type, NumberType):
            limits = field_type.range
            value = value if limits.min is None else max(value, limits.min)
            values[name] = value if limits.max is None else min(value, limits.max)
    return component_record(key, cls, values)
