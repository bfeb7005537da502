"""The editor's side of the tilemap feature."""

from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.ui.registry import EditorRegistry

from .inspector import draw_animations, draw_extent, draw_terrains, draw_tileset
from .overlay import TileMaps
from .palette import TilePalette
from .panel import Tiles
from .pictures import TilePictures
from .tool import PaintTiles


def register(registry: EditorRegistry) -> None:
    registry.add_services(TileMaps, TilePalette, TilePictures, PaintTiles, Tiles)
    registry.describe(
        "TileMap",
        fa.ICON_FA_BORDER_ALL,
        rank=20,
        dimensions=2,
        is_backdrop=lambda tiles, is_large: bool(tiles.tileset),
        cell=lambda tiles: tuple(tiles.cell_size),
    )
    registry.add_widget("TileMap.cells", draw_extent)
    registry.add_widget("TileMap.terrains", draw_terrains)
    registry.add_widget("TileMap.animations", draw_animations)
    registry.pasters.append(lambda editor, text: editor.service(PaintTiles).paste(text))
    registry.add_widget("TileMap.tileset", draw_tileset)
