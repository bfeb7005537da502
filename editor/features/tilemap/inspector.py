"""Inspector parts for a TileMap: a summary of its cells, and the button that starts the tile tool."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.core.errors import GreenroomError
from greenroom.editor.ui import theme
from greenroom.editor.ui.entry import MIXED
from greenroom.editor.ui.panels.inspector.slot import Slot
from greenroom.editor.ui.panels.viewport.bar import Bar
from greenroom.editor.ui.widgets import colored, primary_button
from greenroom.features.tilemap.tile_map import TileMap
from greenroom.scene.component_state import state_of

from .tool import PaintTiles

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor


def draw_extent(slot: Slot) -> None:
    x, y, width, height = slot.value.bounds()
    imgui.align_text_to_frame_padding()
    imgui.text_disabled(MIXED if slot.mixed else f"{width:,} \u00d7 {height:,} from {x}, {y}" if width else "Empty")


def draw_painting(editor: Editor, components: list[Any]) -> None:
    layer: TileMap = components[-1]
    try:
        state_of(layer).tileset(editor.shown.assets)
    except GreenroomError as error:
        with colored(text=theme.WARNING):
            imgui.text_wrapped(str(error))
    tool = editor.service(PaintTiles)
    imgui.begin_disabled(not tool.available)
    if primary_button(f"{fa.ICON_FA_PAINTBRUSH}  Paint in the viewport", -1):
        editor.service(Bar).choose(tool)
        across, up = (layer.object.world_matrix[axis] for axis in (0, 1))
        if across.z == up.z == 0:
            tool.stage.camera.set_2d(True)
    imgui.end_disabled()
