from greenroom.render.meshes.generated import GeneratedMeshPass

from .repeat import SplineRepeat
from .sweep import SplineSweep


class SweepPass(GeneratedMeshPass):
    family = SplineSweep


class RepeatPass(GeneratedMeshPass):
    family = SplineRepeat
