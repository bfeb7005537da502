"""Colour values in lists, shown as a swatch and a hex code."""

from typing import Any

from imgui_bundle import ImVec2, imgui

from greenroom.core.errors import GreenroomError
from greenroom.scene.field_types import ColorType, OptionalType
from greenroom.scene.fields import Field

from . import theme
from .widgets import em

Rgba = tuple[float, ...]
SWATCH_WIDTH = 2.2
"""In font heights."""


def color_in(field: Field | None, value: Any) -> Rgba | None:
    """None unless the field holds a colour and the value is one."""
    kind = field.field_type if field else None
    if isinstance(kind.inner if isinstance(kind, OptionalType) else kind, ColorType):
        try:
            return ColorType().check(value, "")
        except GreenroomError:
            pass
    return None


def hex_of(color: Rgba) -> str:
    return "#" + bytes(round(part * 255) for part in (color if color[3:] < (1,) else color[:3])).hex().upper()


def draw_swatch(corner: ImVec2, color: Rgba) -> None:
    """Draw it without making an item, over a checkerboard if it is translucent."""
    draw, far = imgui.get_window_draw_list(), ImVec2(corner.x + em(SWATCH_WIDTH), corner.y + em(1))
    red, green, blue, alpha = color
    fill = imgui.color_convert_float4_to_u32((red, green, blue, alpha))
    imgui.internal.render_color_rect_with_alpha_checkerboard(draw, corner, far, fill, 1.0, em(0.5), (0, 0), em(0.15))
    draw.add_rect(corner, far, imgui.color_convert_float4_to_u32(theme.BOX_EDGE), em(0.15))
