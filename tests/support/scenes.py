from greenroom.api import scene_from_records
from greenroom.engine import engine_of
from greenroom.scene.snapshots import snapshot


def copy_of(scene):
    """An independent scene with the same objects, ids and path, that has never been stepped."""
    engine = engine_of(scene)
    return scene_from_records(snapshot(scene.root), engine.graph.path, engine.prefabs)
