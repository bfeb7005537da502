"""Popups in which an atlas's frames and clips are picked from pictures. The clips play there."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, cast

import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.assets.image import Image
from greenroom.core.errors import GreenroomError
from greenroom.editor.features.tilemap.pictures import TilePictures
from greenroom.editor.model.search import folded
from greenroom.editor.ui import theme
from greenroom.editor.ui.dialogs import enter_pressed
from greenroom.editor.ui.entry import MIXED
from greenroom.editor.ui.panels.inspector.sections.naming import drop_down_button
from greenroom.editor.ui.panels.inspector.slot import Slot
from greenroom.editor.ui.service import Service
from greenroom.editor.ui.widgets import drop_down, elided, em, literal, note, search_box, tooltip, visible_rows
from greenroom.features.sprites.animator2d import Animator2D
from greenroom.features.sprites.quads import corners, texels
from greenroom.features.sprites.sheet import Cell, Sheet, frame_name
from greenroom.features.sprites.sprite import Sprite
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_COLUMNS, _ROWS, _SIDE, _HEIGHT = 5, 4, 4.8, 6.1
"""The popup's size in thumbnails, and a thumbnail's in font heights."""
_MOST_MEASURED = 32
_NO_SHEET = Sheet("", ())


class Thumbnails(Service):
    _text = ""
    _found: Sequence[str] = ()
    _boxes: dict[str, Floats]
    """What each thumbnail of the open popup is cropped to."""

    def choose(
        self,
        name: str,
        sheet: Sheet,
        names: Sequence[str],
        frames_of: Callable[[str], tuple[Sequence[int], int]],
        current: str,
        take: Callable[[str], object],
        blank: str = "",
    ) -> None:
        """Draw the popup of that name, if it is open, under the item just drawn. `blank` labels the empty name.

        `frames_of` gives a name's frames, and the place among them of the one to show now.
        """
        rows = min(-(-(len(names) + bool(blank)) // _COLUMNS), _ROWS)
        drop_down(name, _COLUMNS * _SIDE + 2, rows * (_SIDE + 1.5) + 3)
        if not imgui.begin_popup(name, imgui.WindowFlags_.no_move):
            return
        if is_new := imgui.is_window_appearing():
            self._text, self._boxes = "", {}
            imgui.set_keyboard_focus_here()
        width, height = _COLUMNS * em(_SIDE) + imgui.get_style().scrollbar_size, em(_HEIGHT)
        before, self._text = self._text, search_box("Search", self._text, width)
        if is_new or before != self._text:
            words = folded(self._text).split()
            matching = [each for each in names if all(word in folded(each) for word in words)]
            self._found = [""] * bool(blank and not words) + matching
            row = self._found.index(current) // _COLUMNS if current in self._found else 0
            imgui.set_next_window_scroll((0, max(row - 1, 0) * height))
        chosen = self._found[0] if self._text and self._found and enter_pressed() else None
        count = -(-len(self._found) // _COLUMNS)
        imgui.set_next_window_content_size((0, count * height))
        imgui.push_style_var(imgui.StyleVar_.item_spacing, (0, 0))
        imgui.begin_child("Thumbnails", (width, max(rows, 1) * height))
        for row in visible_rows(count, height):
            for column, each in enumerate(self._found[row * _COLUMNS : (row + 1) * _COLUMNS]):
                if column:
                    imgui.same_line()
                frames, place = frames_of(each) if each in names else ((), 0)
                chosen = each if self._draw(each or blank, sheet, frames, place, each == current) else chosen
        if not self._found:
            note("Nothing fits.")
        imgui.end_child()
        imgui.pop_style_var()
        if chosen is not None or imgui.is_key_pressed(imgui.Key.escape):
            imgui.close_current_popup()
        if chosen is not None:
            self.editor.later(partial(take, chosen), chosen or blank)
        imgui.end_popup()

    def _draw(self, label: str, sheet: Sheet, frames: Sequence[int], place: int, is_current: bool) -> bool:
        corner, side, draw = np.array([*imgui.get_cursor_screen_pos()]), em(_SIDE), imgui.get_window_draw_list()
        clicked = imgui.selectable(f"##{literal(label)}{' ' * (not frames)}", is_current, 0, (side, em(_HEIGHT)))[0]
        tooltip(label)
        text = elided(label, side - em(0.3))
        left = corner[0] + (side - imgui.calc_text_size(text).x) / 2
        draw.add_text((left, corner[1] + side), imgui.get_color_u32(theme.TEXT), text)
        if not frames:
            draw.add_text((corner + side / 2 - em(0.5)).tolist(), imgui.get_color_u32(theme.DIM), fa.ICON_FA_BAN)
        elif sheet.image:
            with suppress(GreenroomError):
                image, cell = self.editor.shown.assets.image(sheet.image), sheet.cells[frames[place]]
                if label not in self._boxes:
                    some = frames[:: -(-len(frames) // _MOST_MEASURED)]
                    self._boxes[label] = _drawn_box(image, [sheet.cells[each] for each in some])
                box, cells = self._boxes[label], np.array([cell], np.float64)
                zoom = (side - em(0.8)) / max(np.ptp(box, axis=0).max(), 1)
                points = (
                    corner
                    + side / 2
                    + (corners(cells, np.array([[0, 1]]), np.array([[1, -1]]))[0] - box.mean(axis=0)) * zoom
                )
                draw.push_clip_rect(corner.tolist(), (corner + side).tolist(), True)
                places = texels(cells)[0] / image.pixels.shape[1::-1]
                draw.add_image_quad(self.editor.service(TilePictures).ref(image), *points.tolist(), *places.tolist())
                draw.pop_clip_rect()
        return clicked


def _drawn_box(image: Image, cells: list[Cell]) -> Floats:
    """Two corners around what is not clear in any of the frames, in pixels from a whole frame's top left."""
    points = []
    for cell in cells:
        alpha = image.pixels[int(cell.y) : int(cell.y + cell.height), int(cell.x) : int(cell.x + cell.width), 3]
        alpha = np.rot90(alpha) if cell.turned else alpha
        xs, ys = np.flatnonzero(alpha.any(axis=0)) + cell.left, np.flatnonzero(alpha.any(axis=1)) + cell.top
        points += [(xs[0], ys[0]), (xs[-1] + 1, ys[-1] + 1)] if len(xs) else []
    return np.array([np.min(points, axis=0), np.max(points, axis=0)], np.float64) if points else np.zeros((2, 2))


def _slot_button(slot: Slot, blank: str, known: bool) -> str:
    color = theme.DIM if slot.mixed or not slot.value else theme.TEXT if known else theme.ERROR
    return drop_down_button(slot.name, MIXED if slot.mixed else slot.value or blank, imgui.calc_item_width(), color)


def draw_frame_name(slot: Slot) -> None:
    sheet, current = _NO_SHEET, frame_name(slot.value)
    with suppress(GreenroomError):
        sheet = state_of(cast(Sprite, slot.component)).sheet(slot.editor.shown.assets)
    imgui.begin_disabled(not sheet.names and not slot.value)
    popup = _slot_button(slot, blank := "First" if sheet.names else "No atlas", current in sheet.names)
    imgui.end_disabled()

    def frames_of(name: str) -> tuple[Sequence[int], int]:
        return [sheet.frame_named(name)], 0

    slot.editor.service(Thumbnails).choose(popup, sheet, sheet.names, frames_of, current, slot.set, blank)


def draw_autoplay(slot: Slot) -> None:
    animator = cast(Animator2D, slot.component)
    popup = _slot_button(slot, "None", slot.value in state_of(animator).known_clips)
    _clips(slot.editor, popup, animator, slot.value, slot.set, "None")


def choose_clip(
    editor: Editor, animator: Animator2D, current: str, width: float, color: imgui.ImVec4, take: Callable[[str], None]
) -> None:
    _clips(editor, drop_down_button("Shown clip", current, width, color), animator, current, take)


def _clips(
    editor: Editor, popup: str, animator: Animator2D, current: str, take: Callable[[str], object], blank: str = ""
) -> None:
    if not imgui.is_popup_open(popup):
        return
    editor.keep_awake()
    sheet, names = _NO_SHEET, list(state_of(animator).known_clips)
    if names:
        frames = state_of(animator).frame_player.sprite_frames(animator)
        sheet = frames.sheet

    def frames_of(name: str) -> tuple[Sequence[int], int]:
        clip, time = frames.clips[name].frames, imgui.get_time() % (frames.durations[name] or 1)
        return clip, min(bisect_right(frames.edges[name], time), len(clip)) - 1

    editor.service(Thumbnails).choose(popup, sheet, names, frames_of, current, take, blank)
