from greenroom.generated_export import GeneratedMeshExporter

from .repeat import SplineRepeat
from .sweep import SplineSweep


class SweepExporter(GeneratedMeshExporter, family=SplineSweep): ...


class RepeatExporter(GeneratedMeshExporter, family=SplineRepeat): ...
