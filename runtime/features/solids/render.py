from greenroom.render.meshes.merging import MergingMeshPass

from .solid import Solid


class SolidPass(MergingMeshPass):
    family = Solid
