"""The export itself."""

from collections.abc import Iterator

from ...assets.cache import Assets
from ...assets.gltf import schema
from ...assets.gltf.packing import Glb, appended
from ...assets.model import Progress
from ...files import write_file
from ...scene.component import is_script_key, short_name
from ...scene.records import ComponentRecord, ObjectRecord
from ...scene.values import ONE, ZERO
from . import landscapes, looks, parts
from .animations import put_animations
from .hierarchy import Hierarchy
from .losses import Losses
from .meshes import Meshes
from .outside import refuse_outside_files

SUFFIX = ".glb"
_CARRIED = {
    "Animator3D": ("model", "targets"),
    "Camera": ("projection", "fov", "size", "near", "far"),
    "Landscape": landscapes.CARRIED,
    "Light3D": ("kind", "color", "intensity", "range", "inner_angle", "outer_angle"),
    "MeshRenderer": (*looks.FIELDS, "joints", "morph_weights"),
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
    """Write a snapshot of a scene, in one step. Gives a line for each kind of thing that the file does not carry."""
    glb, losses = Glb(), Losses()
    carried = list(_carried(records, losses))
    if not allow_outside:
        refuse_outside_files(records, (values for _, _, values in carried), assets, scene_folder)
    animators = [(record.name, values) for record, key, values in carried if key == "Animator3D"]
    animated = {target.id for _, values in animators for target in values["targets"] if target}
    with_root = records[0].id in animated or _needs_root(records, carried)
    hierarchy = Hierarchy(glb.gltf.nodes, records if with_root else records[1:], animated)
    meshes, lights = Meshes(glb, assets, hierarchy, losses), schema.Lights()
    for done, (record, key, values) in enumerate(carried):
        progress(done / len(carried))
        if key == "MeshRenderer":
            meshes.put(record, values)
        elif key == "Landscape":
            meshes.put_made(record, landscapes.ground_mesh(values, record.name, assets, losses))
        elif key == "Camera":
            hierarchy.nodes[hierarchy.inner[record.id]].camera = appended(glb.gltf.cameras, parts.camera(values))
        elif key == "Light3D":
            use = schema.LightUse(light=appended(lights.lights, parts.light(values)))
            hierarchy.nodes[hierarchy.inner[record.id]].extensions = schema.NodeExtensions(light=use)
    if lights.lights:
        glb.uses("KHR_lights_punctual")
        glb.gltf.extensions = schema.Extensions(lights=lights)
    put_animations(glb, assets, hierarchy, animators, losses)
    glb.gltf.scene, glb.gltf.scenes = 0, [schema.Scene(name=records[0].name, nodes=hierarchy.tops)]
    write_file(path, glb.to_bytes())
    return losses.lines()


def _carried(records: list[ObjectRecord], losses: Losses) -> Iterator[tuple[ObjectRecord, str, parts.Values]]:
    """The components that go into the file. The rest go on the list of losses."""
    inactive: set[int] = set()
    for record in records:
        if not record.active or record.parent in inactive:
            inactive.add(record.id)
        if not record.active:
            losses.add("What is on and below an inactive object; the bare nodes are there", record.name)
        if record.tags:
            losses.add("Tags", record.name)
        for note in record.link.notes if record.link else ():
            losses.add(note)
        for component in () if record.id in inactive else record.components:
            if values := _carried_values(component, record.name, losses):
                yield record, component.key, values


def _carried_values(component: ComponentRecord, name: str, losses: Losses) -> parts.Values | None:
    key = component.key
    if key not in _CARRIED:
        losses.add(f"The {'script' if is_script_key(key) else 'component'} {short_name(key)}", name)
        return None
    if not component.values.get("enabled", True):
        losses.add(f"A {key} that is switched off", name)
        return None
    for field, value in component.values.items():
        if field not in _CARRIED[key] and value != component.cls._fields[field].default:
            losses.add(f"{key}.{field}", name)
    return parts.values_of(component)


def _needs_root(records: list[ObjectRecord], carried: list[tuple[ObjectRecord, str, parts.Values]]) -> bool:
    """The root becomes a node only if it must, so that a model comes back with the hierarchy that it had."""
    root = records[0]
    if (root.position, root.scale, root.shear) != (ZERO, ONE, ZERO) or any(root.rotation[:3]):
        return True
    tops = {root.id: root.id}
    for record in records[1:]:
        tops[record.id] = record.id if record.parent == root.id else tops[record.parent]
    for record, key, values in carried:
        if record is root and key != "Animator3D":
            return True
        # The joints of a skin must have a node above them all. The object stands in for those that are gone.
        above = {tops.get(joint.id if joint else 0, tops[record.id]) for joint in values.get("joints", ())}
        if len(above) > 1 or root.id in above:
            return True
    return False
