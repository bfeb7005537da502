"""Tile maps, and Tiled's files."""

from greenroom.assets.file_kinds import IMAGE_SUFFIXES
from greenroom.scene.registry import Registry

from .file_kinds import MAP_SUFFIXES, TILED_SUFFIXES


def register(registry: Registry) -> None:
    registry.add_components(f"{__name__}.tile_map:TileMap")
    registry.add_pass(f"{__name__}.render.tile_pass:TilesPass", serves="TileMap", order=-1)
    registry.add_importer(
        "a Tiled map",
        MAP_SUFFIXES,
        accepts=f"{__name__}.file_kinds:is_tiled_map",
        read=f"{__name__}.importer:read_prefab",
    )
    registry.add_asset_kind("tileset", (*IMAGE_SUFFIXES, *TILED_SUFFIXES))
    registry.add_dependency_reader(f"{__name__}.file_kinds:note_dependencies")
