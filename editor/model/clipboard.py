"""Objects as text, so that they can be pasted into another scene or another editor."""

from pyglm import glm

from ...api import Scene
from ...scene import geometry, subtrees, world
from ...scene.objects import GameObject
from ...scene.records import LINK_ROOT, OBJECT, ObjectRecord
from ...storage.links import collapse, expand
from ...storage.scene_format import FORMAT, read_scene, write_scene


def to_text(objects: list[GameObject]) -> str:
    """A scene file that holds these subtrees below its root, each with its world pose."""
    root = ObjectRecord(objects[0]._graph.new_id(), 0, "Clipboard", actor=True)
    records = [root]
    for obj in objects:
        top, *below = subtrees.snapshot(obj)
        above = world.parent_matrix(obj)
        turned = geometry.rebased(glm.dmat3(above), top.rotation, top.shear, top.scale)
        pose = zip(
            ("position", "rotation", "shear", "scale"), (geometry.tidy(obj.world_position), *turned), strict=True
        )
        for field, value in pose if above != glm.dmat4() else ():
            if top.link and value != getattr(top, field):
                top.link.overrides[LINK_ROOT] = top.link.overrides.get(LINK_ROOT, {}) | {(OBJECT, field): value}
            setattr(top, field, value)
        top.parent = root.id
        records += [top, *below]
    # In no folder, so that paths are written in full and mean the same wherever they are pasted.
    return write_scene(collapse(records), "clipboard").decode()


def holds_objects(text: str) -> bool:
    return FORMAT in text[:200]


def from_text(text: str, scene: Scene) -> list[ObjectRecord]:
    """The subtrees, for `operations.paste`."""
    records = read_scene(text.encode(), f"{scene._graph.folder}/clipboard")
    return expand(records, scene._sources.get_or_stand_in, "The clipboard")[1:]
