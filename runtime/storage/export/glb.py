"""Writes a scene snapshot as GLB."""

from collections.abc import Iterator

from greenroom.assets.cache import Assets
from greenroom.assets.gltf import schema
from greenroom.assets.gltf.packing import Glb, appended
from greenroom.assets.model import Progress
from greenroom.core.files import write_file
from greenroom.scene.component import is_script_key, short_name
from greenroom.scene.component_state import class_info
from greenroom.scene.records import ComponentRecord, ObjectRecord
from greenroom.scene.registry import registry, resolve
from greenroom.scene.values import ONE, ZERO

from . import cameras_and_lights, materials
from .exporter import Export, Exporter
from .hierarchy import Hierarchy
from .losses import Losses
from .meshes import Meshes
from .outside import refuse_outside_files

SUFFIX = ".glb"
_CARRIED = {
    "Camera": ("projection", "fov", "size", "near", "far"),
    "Light3D": ("kind", "color", "intensity", "range", "inner_angle", "outer_angle"),
    "MeshRenderer": (*materials.FIELDS, "joints", "morph_weights"),
}


def export_glb(
    records: list[ObjectRecord],
    assets: Assets,
    path: str,
    progress: Progress = lambda _done: None,
    *,
    scene_folder: str,
    allow_outside: bool = False,
) -> list[str]:
    """Write a snapshot of a scene atomically. Returns a line for each kind of data that was left out."""
    glb, losses = Glb(), Losses()
    carried = list(_carried(records, losses))
    if not allow_outside:
        inner = [each for _, key, own in carried if (found := _exporter(key)) for each in found.renderers(own, assets)]
        refuse_outside_files(records, [*(values for _, _, values in carried), *inner], assets, scene_folder)
    animated = {each for _, key, values in carried if (found := _exporter(key)) for each in found.animated(values)}
    with_root = records[0].id in animated or _needs_root(records, carried)
    hierarchy = Hierarchy(glb.gltf.nodes, records if with_root else records[1:], animated)
    meshes, lights = Meshes(glb, assets, hierarchy, losses), schema.Lights()
    for done, (record, key, values) in enumerate(carried):
        progress(done / len(carried))
        if key == "MeshRenderer":
            meshes.put(record, values)
        elif key == "Camera":
            hierarchy.nodes[hierarchy.inner[record.id]].camera = appended(
                glb.gltf.cameras, cameras_and_lights.camera(values)
            )
        elif key == "Light3D":
            use = schema.LightUse(light=appended(lights.lights, cameras_and_lights.light(values)))
            hierarchy.nodes[hierarchy.inner[record.id]].extensions = schema.NodeExtensions(light=use)
    if lights.lights:
        glb.uses("KHR_lights_punctual")
        glb.gltf.extensions = schema.Extensions(lights=lights)
    for name in registry().exporters:
        if (own := [(record, values) for record, key, values in carried if key == name]) and (found := _exporter(name)):
            found.put(Export(glb, assets, hierarchy, meshes, losses, records), own)
    glb.gltf.scene, glb.gltf.scenes = 0, [schema.Scene(name=records[0].name, nodes=hierarchy.tops)]
    write_file(path, glb.to_bytes())
    return losses.lines()


def _carried(
    records: list[ObjectRecord], losses: Losses
) -> Iterator[tuple[ObjectRecord, str, cameras_and_lights.Values]]:
    """The components that go into the file. The rest go on the list of losses."""
    inactive: set[int] = set()
    for record in records:
        if not record.active or record.parent in inactive:
            inactive.add(record.id)
        if not record.active:
            losses.add("What is on and below an inactive object; the bare nodes are there", record.name)
        if record.tags:
            losses.add("Tags", record.name)
        for note in record.instance.notes if record.instance else ():
            losses.add(note)
        for component in () if record.id in inactive else record.components:
            if values := _carried_values(component, record.name, losses):
                yield record, _key_of(component), values


def _key_of(component: ComponentRecord) -> str:
    """A loaded subclass of a built-in component is exported as the built-in one."""
    info = class_info(component.cls)
    return class_info(info.family).key if info.is_built_in else component.key


def _exporter(key: str) -> Exporter | None:
    return resolve(registry().exporters[key])() if key in registry().exporters else None


def _carried_values(component: ComponentRecord, name: str, losses: Losses) -> cameras_and_lights.Values | None:
    key = _key_of(component)
    if not (fields := exporter.fields if (exporter := _exporter(key)) else _CARRIED.get(key)):
        losses.add(f"The {'script' if is_script_key(key) else 'component'} {short_name(key)}", name)
        return None
    if not component.values.get("enabled", True):
        losses.add(f"A {key} that is switched off", name)
        return None
    for field, value in component.values.items():
        if field not in fields and value != class_info(component.cls).fields[field].default:
            losses.add(f"{key}.{field}", name)
    return cameras_and_lights.values_of(component)


def _needs_root(
    records: list[ObjectRecord], carried: list[tuple[ObjectRecord, str, cameras_and_lights.Values]]
) -> bool:
    """The root becomes a node only if it must, so that a model comes back with the hierarchy that it had."""
    root = records[0]
    if (root.position, root.scale, root.shear) != (ZERO, ONE, ZERO) or any(root.rotation[:3]):
        return True
    tops = {root.id: root.id}
    for record in records[1:]:
        tops[record.id] = record.id if record.parent == root.id else tops[record.parent]
    for record, key, values in carried:
        if record is root and (not (exporter := _exporter(key)) or exporter.needs_node):
            return True
        # The joints of a skin must have a node above them all. The object stands in for those that are gone.
        above = {tops.get(joint.id if joint else 0, tops[record.id]) for joint in values.get("joints", ())}
        if len(above) > 1 or root.id in above:
            return True
    return False
