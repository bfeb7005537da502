"""The Tiles panel's animation editor: the frames of the chosen tile, and how long each lasts."""

from __future__ import annotations

from typing import TYPE_CHECKING

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.ui.widgets import em, icon_button, note, tooltip, visible_rows
from greenroom.features.tilemap.animations import LONGEST_FRAME, Schedule
from greenroom.features.tilemap.tile_map import TileMap
from greenroom.features.tilemap.tileset import Frames, Tileset
from greenroom.scene.component_state import state_of

from .pictures import TilePictures

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_USUAL_SECONDS = 0.1
_MOST_ROWS = 3


class FrameList:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self.tile = 0
        """The tile whose animation is being edited, or 0."""
        self._typed = 0

    def frames(self, layer: TileMap, tileset: Tileset) -> Frames:
        own: Frames = state_of(layer).stored("animations").get(str(self.tile), tileset.animations.get(self.tile, ()))
        return own

    def add(self, layer: TileMap, tileset: Tileset, number: int) -> None:
        frames = self.frames(layer, tileset)
        seconds = frames[-1][1] if frames else _USUAL_SECONDS
        self._set("Add a frame", layer, tileset, (*frames, (number, seconds)))

    def draw(self, layer: TileMap, tileset: Tileset) -> None:
        frames = self.frames(layer, tileset)
        self._picture(tileset, int(Schedule({1: frames}).at(imgui.get_time())[0]) if frames else self.tile)
        imgui.align_text_to_frame_padding()
        imgui.text_disabled(f"Frames of tile {self.tile}")
        imgui.same_line(max(imgui.get_content_region_avail().x - em(1.2), em(4)))
        is_own = str(self.tile) in state_of(layer).stored("animations")
        if icon_button(fa.ICON_FA_ROTATE_LEFT, "Drop this layer's frames", enabled=is_own):
            self._set("Revert an animation", layer, tileset, tileset.animations.get(self.tile, ()))
        if not frames:
            note("Click tiles to add them as frames.")
            return
        imgui.begin_child("Frames", (0, imgui.get_frame_height_with_spacing() * min(len(frames), _MOST_ROWS)))
        for index in visible_rows(len(frames), imgui.get_frame_height_with_spacing()):
            self._draw_row(layer, tileset, frames, index)
        imgui.end_child()

    def _draw_row(self, layer: TileMap, tileset: Tileset, frames: Frames, index: int) -> None:
        (number, seconds), before, after = frames[index], frames[:index], frames[index + 1 :]
        self._picture(tileset, number)
        imgui.set_next_item_width(em(4))
        changed, typed = imgui.input_int(f"##Frame {index + 1}", round(seconds * 1000), 0, 0)
        self._typed = typed if changed or imgui.is_item_activated() else self._typed
        if imgui.is_item_deactivated_after_edit():
            timed = number, min(max(self._typed / 1000, 0), LONGEST_FRAME)
            self._set("Time a frame", layer, tileset, (*before, timed, *after))
        tooltip("How long the frame shows. At 0 the animation stops there.")
        imgui.same_line(0, em(0.3))
        imgui.text_disabled("ms")
        imgui.same_line()
        if icon_button(fa.ICON_FA_ARROW_UP, f"Move frame {index + 1} up", enabled=index > 0):
            self._set("Move a frame", layer, tileset, (*before[:-1], frames[index], before[-1], *after))
        imgui.same_line(0, 0)
        if icon_button(fa.ICON_FA_XMARK, f"Remove frame {index + 1}"):
            self._set("Remove a frame", layer, tileset, before + after)

    def _picture(self, tileset: Tileset, number: int) -> None:
        (left, top), side = imgui.get_cursor_screen_pos(), imgui.get_frame_height()
        if picture := tileset.picture(number):
            self._editor.service(TilePictures).draw(picture, left, top, side, False)
        imgui.dummy((side, side))
        imgui.same_line()

    def _set(self, label: str, layer: TileMap, tileset: Tileset, frames: Frames) -> None:
        own = {**state_of(layer).stored("animations"), str(self.tile): frames}
        if frames == tileset.animations.get(self.tile, ()):
            del own[str(self.tile)]
        with self._editor.guard(label), self._editor.shown.history.step(label):
            layer.animations = own
