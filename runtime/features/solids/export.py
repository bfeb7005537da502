from greenroom.generated_export import GeneratedMeshExporter

from .solid import Solid


class SolidExporter(GeneratedMeshExporter, family=Solid):
    pass
