"""The row of brush shapes in a palette, and the choice of a picture."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

import moderngl
import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.model.project_files import SUFFIXES
from greenroom.editor.ui import theme
from greenroom.editor.ui.dragging import Dragging
from greenroom.editor.ui.file_dialog import FileDialog
from greenroom.editor.ui.widgets import colored, em, tooltip
from greenroom.features.landscape.height_maps import RAW_SUFFIXES
from greenroom.features.landscape.shapes import BUILT_IN, Shape, read_picture, strength

from .sculpting import Tip

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_SIDE = 48
_PICTURES = (*SUFFIXES["image"], *RAW_SUFFIXES)
_IN_ROW, _MOST_PICTURES = 6, 6


class ShapeChooser:
    def __init__(self, editor: Editor, tip: Tip) -> None:
        self._editor, self._tip = editor, tip
        self._icons: dict[str, moderngl.Texture] = {}
        self._pictures: list[str] = []

    def draw(self) -> None:
        padding = em(0.1)
        side = imgui.get_content_region_avail().x / _IN_ROW - 2 * padding
        imgui.push_style_var(imgui.StyleVar_.frame_padding, (padding, padding))
        for index, name in enumerate((*BUILT_IN, *self._pictures)):
            if index % _IN_ROW:
                imgui.same_line(0, 0)
            if name not in self._icons:
                self._icons[name] = self._icon(name)
            label = name.capitalize() if name in BUILT_IN else os.path.basename(name)
            chosen = imgui.get_style_color_vec4(imgui.Col_.header)
            imgui.push_id(index)
            with colored(button=chosen if name == self._tip.shape else theme.CLEAR):
                if imgui.image_button(label, self._editor.painter.ref(self._icons[name]), (side, side)):
                    self._tip.shape = name
            imgui.pop_id()
            tooltip(label)
        imgui.pop_style_var()
        if imgui.button(f"{fa.ICON_FA_IMAGE}  From a picture…###Brush picture", (-1, 0)):
            folder = self._editor.settings.get("brush_folder", self._editor.document.folder)
            self._editor.ask(FileDialog("Choose a brush picture", folder, _PICTURES, self._take))
        tooltip("White has the full effect, and black none. A picture can also be dropped here from Assets.")
        self._editor.service(Dragging).accept_files(_PICTURES, self._take)

    def _take(self, paths: list[str]) -> None:
        path = paths[0]
        icon = self._icon(read_picture(path))
        self._editor.settings.set("brush_folder", os.path.dirname(path))
        kept = [each for each in self._pictures if each != path][1 - _MOST_PICTURES :]
        for gone in set(self._pictures) - set(kept):
            self._editor.later(self._icons.pop(gone).release, "Choosing a brush")
        self._pictures, self._icons[path], self._tip.shape = [*kept, path], icon, path

    def _icon(self, shape: Shape) -> moderngl.Texture:
        right, down = np.meshgrid(*[np.linspace(-1.1, 1.1, _SIDE)] * 2)
        pixels = np.full((_SIDE, _SIDE, 4), 235, np.uint8)
        pixels[..., 3] = strength(shape, right, down, 0.6, 2 / _SIDE) * 255
        return self._editor.ctx.texture((_SIDE, _SIDE), 4, pixels.tobytes())

    def release(self) -> None:
        for icon in self._icons.values():
            icon.release()
