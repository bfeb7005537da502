"""The inspector's layout helpers: a label at the left of each line, and a header bar over each group."""

from __future__ import annotations

from collections.abc import Callable

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.ui import theme
from greenroom.editor.ui.widgets import checkbox, colored, elided, em, end_popup, glyph_button, literal, tooltip

Action = Callable[[], object]


def mark_override(top: float, bottom: float, *, added: bool = False) -> None:
    """Draw a bar at the window's edge: blue for an instance's overrides, green for its additions."""
    edge, color = imgui.get_window_pos().x + 1, theme.ACCENT if added else theme.LINKED
    imgui.get_window_draw_list().add_rect_filled((edge, top), (edge + em(0.2), bottom), imgui.get_color_u32(color))


def label(
    text: str,
    *,
    help: str = "",
    overridden: bool = False,
    restore: Action | None = None,
    menu: Action | None = None,
    narrow: bool = False,
    indent: float = 0,
) -> float:
    """Begin a line with a label, and return the width left for its value.

    `restore` adds a reset arrow that calls it. `menu` draws the popup that a right click on the line opens.
    """
    corner, whole = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
    width = round(em(5.3) if narrow else min(max(whole * 0.4, em(5.3)), em(13)))
    end = (corner.x + whole, corner.y + imgui.get_frame_height())
    shown = elided(text, width - indent - em(1.3 if restore else 0.3))
    imgui.set_cursor_screen_pos((corner.x + indent, corner.y))
    imgui.align_text_to_frame_padding()
    imgui.text_colored(theme.LINKED if overridden else theme.LABEL, shown)
    tooltip(help if shown == text else f"{text}\n{help}".strip())
    if overridden:
        mark_override(corner.y, end[1])
    if restore:
        imgui.set_cursor_screen_pos((corner.x + width - em(1.3), corner.y))
        name = f"{'Revert' if overridden else 'Reset'} {text.lower()}"
        if glyph_button(fa.ICON_FA_ARROW_ROTATE_LEFT, name, theme.LINKED if overridden else theme.DIM, em(1.2)):
            restore()
    if menu:
        if imgui.is_mouse_released(1) and imgui.is_window_hovered() and imgui.is_mouse_hovering_rect(corner, end):
            imgui.open_popup(f"{text} menu")
        if imgui.begin_popup(f"{text} menu"):
            menu()
            end_popup()
    imgui.set_cursor_screen_pos((corner.x + width, corner.y))
    return whole - width


def bar(
    icon: str,
    title: str,
    is_open: bool,
    menu: Action,
    *,
    help: str = "",
    color: imgui.ImVec4 = theme.TEXT,
    switch: Action | None = None,
) -> bool:
    """Draw a component's header. `switch` draws a check box at its right. Returns whether it is expanded."""
    imgui.dummy((0, em(0.1)))
    corner, whole, height = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x, imgui.get_frame_height()
    plain, lit = (imgui.get_style_color_vec4(each) for each in (imgui.Col_.button, imgui.Col_.button_hovered))
    imgui.set_next_item_open(is_open)
    with colored(header=plain, header_hovered=lit, header_active=lit, text=color):
        shown = literal(elided(title, whole - em(7)))
        is_open = imgui.collapsing_header(f"{' ' * 7}{shown}###bar", imgui.TreeNodeFlags_.allow_overlap)
    tooltip(help)
    wants_menu = imgui.is_item_hovered() and imgui.is_mouse_released(1)
    at = (corner.x + em(2.3) - imgui.calc_text_size(icon).x / 2, corner.y + imgui.get_style().frame_padding.y)
    imgui.get_window_draw_list().add_text(at, imgui.get_color_u32(theme.DIM), icon)
    if switch:
        inset = round(em(0.2))
        imgui.set_cursor_screen_pos((corner.x + whole - em(1.2) - height + inset, corner.y + inset))
        imgui.push_style_var_y(imgui.StyleVar_.frame_padding, imgui.get_style().frame_padding.y - inset)
        switch()
        imgui.pop_style_var()
    imgui.set_cursor_screen_pos((corner.x + whole - em(1.1), corner.y))
    if glyph_button(fa.ICON_FA_ELLIPSIS_VERTICAL, f"{title} options", theme.DIM, em(1.1)) or wants_menu:
        imgui.open_popup("Options")
    if imgui.begin_popup("Options"):
        menu()
        end_popup()
    return is_open


def check_box(name: str, value: bool, mixed: bool) -> bool | None:
    """Draw a check box. Returns the new value if clicked, else None. Clicking mixed values turns all on."""
    imgui.push_item_flag(imgui.ItemFlags_.mixed_value, mixed)
    clicked, new = checkbox(name, value and not mixed)
    imgui.pop_item_flag()
    return new if clicked else None


def menu_item(text: str, icon: str = "", enabled: bool = True) -> bool:
    return imgui.internal.menu_item_ex(literal(text), icon, "", False, enabled)


def columns(width: float, count: int) -> list[float]:
    """The widths of fields that share a line, in whole pixels."""
    gap = imgui.get_style().item_inner_spacing.x
    edges = [round((width + gap) * index / count) for index in range(count + 1)]
    return [max(edges[index + 1] - edges[index] - gap, 1) for index in range(count)]


def beside() -> None:
    imgui.same_line(0, imgui.get_style().item_inner_spacing.x)


def field_button(text: str, name: str, width: float, color: imgui.ImVec4 = theme.TEXT) -> bool:
    """A button that looks like a field, for a value that is chosen in a popup."""
    plain, lit = (imgui.get_style_color_vec4(each) for each in (imgui.Col_.frame_bg, imgui.Col_.frame_bg_hovered))
    imgui.push_style_var_x(imgui.StyleVar_.button_text_align, 0)
    with colored(button=plain, button_hovered=lit, button_active=lit, text=color):
        pressed = imgui.button(f"{literal(text)}###{name}", (max(width, 1), 0))
    imgui.pop_style_var()
    return pressed
