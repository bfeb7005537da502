"""How a cell looks while the mouse is elsewhere. The real widgets are too slow for a screen full of cells."""

import os
from functools import lru_cache
from typing import Any

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.model.labels import counted, field_label
from greenroom.editor.model.typed_numbers import short_text
from greenroom.editor.ui.swatches import hex_of
from greenroom.editor.ui.widgets import elided, em
from greenroom.scene import field_types as types
from greenroom.scene.graph import Graph
from greenroom.scene.own_fields import TagsType
from greenroom.scene.values import BUILTIN

from ..inspector.lines import columns


def summary(kind: types.FieldType, value: Any, graph: Graph, unit: str = "") -> str:
    """A value as one line of text."""
    if isinstance(kind, types.OptionalType):
        return "Not set" if value is None else summary(kind.inner, value, graph, unit)
    if isinstance(kind, types.NumberType):
        return f"{short_text(value)}{' ' * (unit != '°')}{unit}".strip()
    if isinstance(kind, types.BoolType):
        return fa.ICON_FA_SQUARE_CHECK if value else fa.ICON_FA_SQUARE
    if isinstance(kind, types.ReferenceType):
        return "None" if value is None else target.name if (target := graph.objects.get(value.id)) else "Missing"
    if isinstance(kind, types.AssetType):
        return (
            value.removeprefix(BUILTIN).capitalize() if value.startswith(BUILTIN) else os.path.basename(value)
        ) or "None"
    if isinstance(kind, types.ChoiceType) and isinstance(value, str):
        return field_label(value.lower() if value.isupper() else value)
    if isinstance(kind, (types.ListType, types.DictType)):
        return counted(len(value), "item") if value else "Empty"
    if isinstance(kind, TagsType):
        return ", ".join(value)
    return "None" if value is None else str(value)


@lru_cache(maxsize=4096)
def _fitted(text: str, width: float, font_size: float) -> str:
    return elided(text, width)


@lru_cache(maxsize=4096)
def _axes(value: tuple[float, ...], width: float, font_size: float) -> list[tuple[float, str]]:
    """Each number's offset and text, as its widget places them."""
    left, gap, found = em(1.05), imgui.get_style().item_inner_spacing.x, []
    for part, room in zip(value, columns(width, len(value)), strict=True):
        found.append((left, short_text(part, int((room - em(1.25)) / imgui.calc_text_size("0").x + 0.5))))
        left += room + gap
    return found


class Glances:
    """Created each frame, with the values that all cells share."""

    def __init__(self, graph: Graph) -> None:
        self._graph, self._draw, self._em = graph, imgui.get_window_draw_list(), em(1)
        self._height, (self._pad_x, self._pad_y) = imgui.get_frame_height(), imgui.get_style().frame_padding

    def text(self, text: str, x: float, y: float, width: float, color: int) -> None:
        self._draw.add_text((x + self._pad_x, y + self._pad_y), color, _fitted(text, width - self._pad_x, self._em))

    def value(self, kind: types.FieldType, value: Any, unit: str, x: float, y: float, width: float, color: int) -> None:
        if isinstance(kind, types.OptionalType) and value is not None:
            kind = kind.inner
        if isinstance(kind, types.VectorType):
            for left, text in _axes(value, width, self._em):
                self._draw.add_text((x + left, y + self._pad_y), color, text)
        elif isinstance(kind, types.ColorType):
            swatch, inset = max(width - min(self._em * 5.6, width / 2) - self._pad_x / 2, 1), self._em * 0.2
            shade = imgui.color_convert_float4_to_u32(imgui.ImVec4(*(*value, 1.0)[:4]))
            self._draw.add_rect_filled((x, y + inset), (x + swatch, y + self._height - inset), shade, inset)
            self.text(hex_of(value), x + swatch + self._pad_x / 2, y, width - swatch, color)
        else:
            self.text(summary(kind, value, self._graph, unit), x, y, width, color)
