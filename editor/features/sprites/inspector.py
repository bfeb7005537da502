"""Inspector parts for a Sprite: its faults, and a preview that follows its animator."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Any

import moderngl
import numpy as np
from imgui_bundle import imgui

from greenroom.assets.image import Image
from greenroom.core.errors import GreenroomError
from greenroom.editor.features.animation.poses import Poses
from greenroom.editor.ui import theme
from greenroom.editor.ui.service import Service
from greenroom.editor.ui.widgets import colored, em
from greenroom.features.sprites.animator2d import Animator2D
from greenroom.features.sprites.quads import corners, scale_of, texels
from greenroom.features.sprites.sheet import Sheet
from greenroom.features.sprites.sprite import Sprite
from greenroom.scene.component_state import state_of

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor


class SheetTexture(Service):
    """Caches the texture of the image that the inspector is previewing."""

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


def draw_still(editor: Editor, components: list[Any]) -> None:
    sprite: Sprite = components[-1]
    _draw_faults(editor, sprite)
    if sprite.object.get(Animator2D) is None:
        with suppress(GreenroomError):
            sheet = state_of(sprite).sheet(editor.shown.assets)
            _draw_cell(editor, sprite, sheet, np.array([state_of(sprite).cell(sheet)], np.float64), "")


def draw_animated(editor: Editor, components: list[Any]) -> None:
    animator: Animator2D = components[-1]
    _draw_faults(editor, animator)
    with editor.service(Poses).previewing(), suppress(GreenroomError):
        if (cell := state_of(animator).system.cell(animator)) is not None and (
            sprite := state_of(animator).sprite
        ) is not None:
            _draw_cell(
                editor,
                sprite,
                state_of(animator).frame_player.sprite_frames(animator).sheet,
                cell[None],
                f"Frame {animator.frame}",
            )


def _draw_faults(editor: Editor, component: Sprite | Animator2D) -> None:
    with colored(text=theme.WARNING):
        for fault in state_of(component).problems(editor.shown.assets):
            imgui.text_wrapped(fault.partition(": ")[2])


def _draw_cell(editor: Editor, sprite: Sprite, sheet: Sheet, cell: Any, caption: str) -> None:
    """Draw one frame, centred by its untrimmed box so that a trimmed clip does not jitter."""
    if not sheet.image:
        return
    texture = editor.service(SheetTexture).of(editor.shown.assets.image(sheet.image), sprite.crisp)
    corner, room = np.array([*imgui.get_cursor_screen_pos()]), np.array([imgui.get_content_region_avail().x, em(8)])
    full, pivot = np.maximum(cell[0, 6:8], 1), np.array(state_of(sprite).stored("pivot"))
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
