"""How a feature puts its component into an export."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

from greenroom.assets.cache import Assets
from greenroom.assets.gltf.packing import Glb
from greenroom.scene.records import ObjectRecord

from .cameras_and_lights import Values
from .hierarchy import Hierarchy
from .losses import Losses
from .meshes import Meshes


@dataclass(frozen=True)
class Export:
    """The file that is being put together."""

    glb: Glb
    assets: Assets
    hierarchy: Hierarchy
    meshes: Meshes
    losses: Losses
    records: list[ObjectRecord]
    """The whole scene."""


class Exporter:
    fields: ClassVar[tuple[str, ...]]
    """The fields that are exported. Any other that is not at its default is listed as a loss."""
    needs_node: ClassVar[bool] = True
    """Whether its own object must be a node, even if that is the root."""

    def animated(self, values: Values) -> Iterable[int]:
        """The ids of the objects that it moves."""
        return ()

    def renderers(self, values: Values, assets: Assets) -> Iterable[Values]:
        """The MeshRenderers that it writes from other files, whose files must be the project's too."""
        return ()

    def put(self, export: Export, components: list[tuple[ObjectRecord, Values]]) -> None:
        raise NotImplementedError
