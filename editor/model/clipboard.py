"""Objects as text, so that they can be pasted into another scene or another editor."""

from pyglm import glm

from greenroom.api import Scene
from greenroom.engine import engine_of
from greenroom.prefabs.expansion import collapse, expand
from greenroom.scene import geometry, world
from greenroom.scene.internal import graph_of
from greenroom.scene.objects import GameObject
from greenroom.scene.records import INSTANCE_ROOT, OBJECT, ObjectRecord
from greenroom.scene.snapshots import snapshot
from greenroom.storage.scene_format import FORMAT, read_scene, write_scene


def to_text(objects: list[GameObject]) -> str:
    """Serialize the subtrees as children of the root of a scene file, each with its world transform."""
    root = ObjectRecord(graph_of(objects[0]).new_id(), 0, "Clipboard", actor=True)
    records = [root]
    for obj in objects:
        top, *below = snapshot(obj)
        above = world.parent_matrix(obj)
        turned = geometry.rebased(glm.dmat3(above), top.rotation, top.shear, top.scale)
        pose = zip(
            ("position", "rotation", "shear", "scale"), (geometry.tidy(obj.world_position), *turned), strict=True
        )
        for field, value in pose if above != glm.dmat4() else ():
            if top.instance and value != getattr(top, field):
                top.instance.overrides[INSTANCE_ROOT] = top.instance.overrides.get(INSTANCE_ROOT, {}) | {
                    (OBJECT, field): value
                }
            setattr(top, field, value)
        top.parent = root.id
        records += [top, *below]
    # The name has no folder, so paths are written as absolute and stay valid wherever they are pasted.
    return write_scene(collapse(records), "clipboard").decode()


def holds_objects(text: str) -> bool:
    return FORMAT in text[:200]


def from_text(text: str, scene: Scene) -> list[ObjectRecord]:
    """Parse clipboard text into subtree records for `operations.paste`."""
    records = read_scene(text.encode(), f"{engine_of(scene).graph.folder}/clipboard")
    return expand(records, engine_of(scene).prefabs.get_or_stand_in, "The clipboard")[1:]
