"""Colours, spacing and fonts."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib.resources import files

from imgui_bundle import ImVec2, ImVec4, imgui

FONT_SIZE = 15.0


def _rgb(code: int, alpha: float = 1.0) -> ImVec4:
    return ImVec4((code >> 16) / 255, (code >> 8 & 255) / 255, (code & 255) / 255, alpha)


TEXT, DIM = _rgb(0xDFE3E6), _rgb(0x8A929B)
LABEL = _rgb(0xB4BBC2)
"""The colour of field labels."""
ACCENT, WARNING, ERROR = _rgb(0x4CC38A), _rgb(0xF0B849), _rgb(0xF2726B)
LINKED = _rgb(0x74B3F5)
"""The colour of objects and values that come from a prefab or model."""
AXES = (_rgb(0xE8605C), _rgb(0x7CC74F), _rgb(0x549BF0))
BOX_EDGE = _rgb(0x8A929B)
"""The edge of a check box."""
CLEAR = _rgb(0, 0)

_DEEP, _PANEL, _RAISED, _HOVER, _PRESSED = map(_rgb, (0x16181B, 0x212428, 0x31363C, 0x3D434B, 0x49515A))
_CHOSEN = _rgb(0x2B5F49)
_COLORS = [
    (TEXT, "text"),
    (DIM, "text_disabled"),
    (_PANEL, "window_bg tab_selected tab_dimmed_selected"),
    (_rgb(0x282C31), "popup_bg table_header_bg"),
    (_DEEP, "frame_bg menu_bar_bg title_bg title_bg_active title_bg_collapsed tab tab_dimmed docking_empty_bg"),
    (_rgb(0x1B1E22), "frame_bg_hovered"),
    (_rgb(0x101214), "frame_bg_active border"),
    (_RAISED, "button separator tab_hovered table_border_light table_border_strong"),
    (_HOVER, "button_hovered scrollbar_grab tree_lines"),
    (_PRESSED, "button_active scrollbar_grab_hovered scrollbar_grab_active"),
    (_CHOSEN, "header header_active text_selected_bg plot_histogram"),
    (_rgb(0x4CC38A, 0.22), "header_hovered docking_preview"),
    (ACCENT, "check_mark slider_grab_active separator_hovered separator_active resize_grip_hovered resize_grip_active"),
    (ACCENT, "tab_selected_overline drag_drop_target nav_cursor text_link plot_lines"),
    (_rgb(0x3A8F68), "slider_grab"),
    (CLEAR, "scrollbar_bg resize_grip tab_dimmed_selected_overline"),
    (_rgb(0xFFFFFF, 0.025), "table_row_bg_alt"),
    (_rgb(0, 0.5), "modal_window_dim_bg"),
]


@dataclass(frozen=True)
class Fonts:
    regular: imgui.ImFont
    bold: imgui.ImFont
    mono: imgui.ImFont


def load_fonts(fallbacks: Iterable[str]) -> Fonts:
    """Load the fonts. Each includes the icons, and falls back on the given files for scripts such as Hangul."""
    atlas, folder = imgui.get_io().fonts, files("imgui_bundle") / "assets" / "fonts"
    merged = [(str(folder / "Font_Awesome_6_Free-Solid-900.otf"), 0.85), *((path, 1.0) for path in fallbacks)]

    def load(name: str) -> imgui.ImFont:
        font = atlas.add_font_from_file_ttf(str(folder / name), FONT_SIZE)
        for path, share in merged:
            config = imgui.ImFontConfig()
            config.merge_mode = True
            atlas.add_font_from_file_ttf(path, FONT_SIZE * share, config)
        return font

    return Fonts(load("Roboto/Roboto-Regular.ttf"), load("Roboto/Roboto-Bold.ttf"), load("Inconsolata-Medium.ttf"))


def apply_style(scale: float) -> None:
    style = imgui.get_style()
    for color, names in _COLORS:
        for name in names.split():
            style.set_color_(getattr(imgui.Col_, name), color)
    for name, (x, y) in {
        "window_padding": (8, 8),
        "frame_padding": (6, 4),
        "item_spacing": (6, 4),
        "item_inner_spacing": (4, 4),
        "cell_padding": (4, 2),
    }.items():
        setattr(style, name, ImVec2(round(x * scale), round(y * scale)))
    for name, size in {
        "window_rounding": 6,
        "popup_rounding": 5,
        "child_rounding": 4,
        "frame_rounding": 4,
        "grab_rounding": 3,
        "tab_rounding": 3,
        "indent_spacing": 16,
        "scrollbar_size": 12,
        "grab_min_size": 10,
        "docking_separator_size": 3,
        "tab_bar_overline_size": 2,
        "separator_text_border_size": 1,
    }.items():
        setattr(style, name, round(size * scale))
    style.tab_bar_border_size = 0
    style.tab_close_button_min_width_selected = 0
    style.window_menu_button_position = imgui.Dir.none
    style.font_size_base, style.font_scale_dpi = FONT_SIZE, scale
