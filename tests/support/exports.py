from greenroom.engine import absolute
from greenroom.scene.snapshots import snapshot
from greenroom.storage.export.glb import export_glb


def export(scene, path):
    """Gives the list of losses. The corpus lies outside every test's folder, so files from anywhere are packed."""
    return export_glb(snapshot(scene.root), scene._assets, absolute(path), scene_folder="", allow_outside=True)
