"""Inspector parts for a TileMap: a summary of its cells, and the button that starts the tile tool."""

from __future__ import annotations

from typing import cast

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.core.errors import GreenroomError
from greenroom.editor.ui import theme
from greenroom.editor.ui.panels.inspector.slot import Slot
from greenroom.editor.ui.panels.inspector.widgets.plain import draw_summary
from greenroom.editor.ui.panels.viewport.bar import Bar
from greenroom.editor.ui.registry import editor_registry
from greenroom.editor.ui.widgets import elided, note, primary_button, tooltip
from greenroom.features.tilemap.tile_map import TileMap
from greenroom.scene.component_state import state_of
from greenroom.scene.field_types import AssetType

from .panel import Tiles
from .tool import PaintTiles


def draw_extent(slot: Slot) -> None:
    x, y, width, height = slot.value.bounds()
    draw_summary(slot, f"{width:,} \u00d7 {height:,} from {x}, {y}" if width else "Empty")


def draw_terrains(slot: Slot) -> None:
    names = ", ".join(slot.value) or "None"
    draw_summary(slot, elided(names, imgui.calc_item_width()))
    tooltip("Terrains are made and edited in the Tiles panel.")


def draw_animations(slot: Slot) -> None:
    names = ", ".join(f"Tile {number}" for number in slot.value) or "None"
    draw_summary(slot, elided(names, imgui.calc_item_width()))
    tooltip("This layer's own animations. They are edited in the Tiles panel.")


def draw_tileset(slot: Slot) -> None:
    """The field, and under it the button, which would be out of sight below all the other fields."""
    editor, layer = slot.editor, cast(TileMap, slot.component)
    editor_registry().widgets[AssetType](slot)
    try:
        state_of(layer).tileset(editor.shown.assets)
    except GreenroomError as error:
        note(str(error), theme.WARNING)
    tool = editor.service(PaintTiles)
    imgui.begin_disabled(not tool.available)
    if primary_button(f"{fa.ICON_FA_PAINTBRUSH}  Paint in the viewport", -1):
        editor.service(Bar).choose(tool)
        editor.layout.show(editor.service(Tiles))
        across, up = (layer.object.world_matrix[axis] for axis in (0, 1))
        if across.z == up.z == 0:
            tool.stage.camera.set_2d(True)
    imgui.end_disabled()
