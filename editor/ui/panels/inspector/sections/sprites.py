"""A Sprite's frame: the choice of one, and a picture of it, which follows its animator."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Any, cast

import moderngl
import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from ......assets.image import Image
from ......assets.sheet import Sheet, frame_name
from ......components.animator2d import Animator2D
from ......components.sprite import Sprite
from ......errors import GreenroomError
from ......simulation.animation.quads import corners, scale_of, texels
from .... import theme
from ....parts import Service
from ....services.poses import Poses
from ....widgets import colored, em
from ..registry import Slot, section, widget_for
from .naming import draw_name

if TYPE_CHECKING:
    from ....editor import Editor


class SheetTexture(Service):
    """The one image that the inspector is showing."""

    _held: tuple[Image, moderngl.Texture] | None = None

    def of(self, image: Image, crisp: bool) -> moderngl.Texture:
        if self._held is None or self._held[0] is not image:
            pixels = np.ascontiguousarray(image.pixels)
            self.release()
            self._held = image, self.editor.ctx.texture(pixels.shape[1::-1], 4, pixels)
        self._held[1].filter = (moderngl.NEAREST if crisp else moderngl.LINEAR,) * 2
        return self._held[1]

    def release(self) -> None:
        if self._held is not None:
            self._held[1].release()
        self._held = None

    closing = release


@widget_for("Sprite.frame")
def draw_frame_name(slot: Slot) -> None:
    names: tuple[str, ...] = ()
    with suppress(GreenroomError):
        names = cast(Sprite, slot.component)._sheet(slot.editor.shown.scene._assets).names
    imgui.begin_disabled(not names and not slot.value)
    draw_name(slot, names, fa.ICON_FA_IMAGE, "First" if names else "No atlas", frame_name(slot.value) in names)
    imgui.end_disabled()


@section("Sprite")
def draw_still(editor: Editor, components: list[Any]) -> None:
    sprite: Sprite = components[-1]
    _draw_faults(editor, sprite)
    if sprite.object.get(Animator2D) is None:
        with suppress(GreenroomError):
            sheet = sprite._sheet(editor.shown.scene._assets)
            _draw_cell(editor, sprite, sheet, np.array([sprite._cell(sheet)], np.float64), "")


@section("Animator2D")
def draw_animated(editor: Editor, components: list[Any]) -> None:
    animator: Animator2D = components[-1]
    _draw_faults(editor, animator)
    with editor.part(Poses).shown(), suppress(GreenroomError):
        if (cell := animator._system.cell(animator)) is not None and (sprite := animator._sprite) is not None:
            _draw_cell(editor, sprite, animator._projector.reel(animator).sheet, cell[None], f"Frame {animator.frame}")


def _draw_faults(editor: Editor, component: Sprite | Animator2D) -> None:
    with colored(text=theme.WARNING):
        for fault in component._faults(editor.shown.scene._assets):
            imgui.text_wrapped(fault.partition(": ")[2])


def _draw_cell(editor: Editor, sprite: Sprite, sheet: Sheet, cell: Any, caption: str) -> None:
    """It is placed by its untrimmed box, so that a trimmed clip holds still."""
    if not sheet.image:
        return
    texture = editor.part(SheetTexture).of(editor.shown.scene._assets.image(sheet.image), sprite.crisp)
    corner, room = np.array([*imgui.get_cursor_screen_pos()]), np.array([imgui.get_content_region_avail().x, em(8)])
    full, pivot = np.maximum(cell[0, 6:8], 1), np.array(sprite._stored("pivot"))
    zoom = ((room - em(1.2)) / full).min()
    signs = np.sign(scale_of(sprite)) * (1, -1) * (np.floor(zoom) if sprite.crisp and zoom > 1 else zoom)
    middle = np.round(corner + room / 2)
    points = middle + corners(cell, np.full((1, 2), 0.5), signs[None])[0]
    draw = imgui.get_window_draw_list()
    imgui.invisible_button("##Sprite picture", (max(room[0], 1), room[1]))
    draw.add_rect_filled(corner.tolist(), (corner + room).tolist(), imgui.get_color_u32(imgui.Col_.button), em(0.25))
    draw.push_clip_rect(corner.tolist(), (corner + room).tolist(), True)
    places, tint = (texels(cell)[0] / texture.size).tolist(), imgui.get_color_u32(imgui.ImVec4(*sprite.tint))
    draw.add_image_quad(editor.painter.ref(texture), *points.tolist(), *places, tint)  # type: ignore[call-arg]
    draw.add_circle((middle + (pivot - 0.5) * full * signs).tolist(), em(0.25), imgui.get_color_u32(theme.ACCENT))
    text = f"{caption}\n{full[0]:g} \u00d7 {full[1]:g} px".strip()
    draw.add_text((corner + em(0.4)).tolist(), imgui.get_color_u32(theme.DIM), text)
    draw.pop_clip_rect()
