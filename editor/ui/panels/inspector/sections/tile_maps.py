"""A TileMap's cells, which the inspector only sums up, and the way to the tool that paints them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from ......components.tile_map import TileMap
from ......errors import GreenroomError
from .... import theme
from ....entry import MIXED
from ....widgets import colored, primary_button
from ...viewport.bar import Bar
from ...viewport.tools.tiles.tool import PaintTiles
from ..registry import Slot, section, widget_for

if TYPE_CHECKING:
    from ....editor import Editor


@widget_for("TileMap.cells")
def draw_extent(slot: Slot) -> None:
    x, y, width, height = slot.value.bounds()
    imgui.align_text_to_frame_padding()
    imgui.text_disabled(MIXED if slot.mixed else f"{width:,} \u00d7 {height:,} from {x}, {y}" if width else "Empty")


@section("TileMap")
def draw_painting(editor: Editor, components: list[Any]) -> None:
    layer: TileMap = components[-1]
    try:
        layer._tileset(editor.shown.scene._assets)
    except GreenroomError as error:
        with colored(text=theme.WARNING):
            imgui.text_wrapped(str(error))
    tool = editor.part(PaintTiles)
    imgui.begin_disabled(not tool.available)
    if primary_button(f"{fa.ICON_FA_PAINTBRUSH}  Paint in the viewport", -1):
        editor.part(Bar).choose(tool)
        across, up = (layer.object.world_matrix[axis] for axis in (0, 1))
        if across.z == up.z == 0:
            tool.stage.camera.set_flat(True)
    imgui.end_disabled()
