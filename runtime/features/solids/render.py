from greenroom.render.meshes.generated import GeneratedMeshPass

from .solid import Solid


class SolidPass(GeneratedMeshPass):
    family = Solid
