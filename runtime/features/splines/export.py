from collections.abc import Iterable

from greenroom.assets.cache import Assets
from greenroom.assets.file_kinds import is_model
from greenroom.generated_export import GeneratedMeshExporter
from greenroom.scene.component_state import class_info
from greenroom.storage.export.cameras_and_lights import Values
from greenroom.storage.prefab_cache import PrefabCache

from .piece import PIECE_FIELDS, prefabs_within
from .repeat import SplineRepeat
from .sweep import SplineSweep


class SweepExporter(GeneratedMeshExporter, family=SplineSweep): ...


class RepeatExporter(GeneratedMeshExporter, family=SplineRepeat):
    def renderers(self, values: Values, assets: Assets) -> Iterable[Values]:
        cache = PrefabCache(assets)
        prefabs = {path: each for name in PIECE_FIELDS for path, each in prefabs_within(values[name], cache).items()}
        components = (each for prefab in prefabs.values() for record in prefab.records for each in record.components)
        named = [each.values for each in components if class_info(each.cls).is_built_in]
        return [*named, *({"model": path} for path in prefabs if is_model(path))]
