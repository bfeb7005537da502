"""Small widgets and helpers shared by the panels."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from imgui_bundle import ImVec4, imgui
from imgui_bundle import icons_fontawesome_6 as fa

from . import theme

LEVELS = {
    "print": ("", theme.TEXT),
    "info": (fa.ICON_FA_CIRCLE_CHECK, theme.ACCENT),
    "warning": (fa.ICON_FA_TRIANGLE_EXCLAMATION, theme.WARNING),
    "error": (fa.ICON_FA_CIRCLE_EXCLAMATION, theme.ERROR),
}
"""The icon and colour of each level of message."""


def literal(text: str) -> str:
    """Escape user text as a one-line label. ImGui hides text after `##`, so each # gets a zero-width space."""
    return text.replace("#", "#\u200b").replace("\n", "\u00b6").replace("\0", "\ufffd")


def em(count: float) -> float:
    """A length in font heights, which follows the interface's scale."""
    return count * imgui.get_font_size()


def tooltip(text: str) -> None:
    """Show a tooltip for the item just drawn."""
    if text and imgui.begin_item_tooltip():
        imgui.push_text_wrap_pos(em(28))
        imgui.text_unformatted(text)
        imgui.pop_text_wrap_pos()
        imgui.end_tooltip()


@contextmanager
def colored(**colors: ImVec4) -> Iterator[None]:
    """Override style colours in a block, as in `with colored(text=theme.DIM)`."""
    for name, color in colors.items():
        imgui.push_style_color(getattr(imgui.Col_, name), color)
    yield
    imgui.pop_style_color(len(colors))


def checkbox(label: str, value: bool) -> tuple[bool, bool]:
    """`imgui.checkbox` with an edge, since an unticked box is almost the colour of the panel."""
    imgui.push_style_var(imgui.StyleVar_.frame_border_size, max(round(em(1 / theme.FONT_SIZE)), 1))
    with colored(border=theme.BOX_EDGE):
        result = imgui.checkbox(label, value)
    imgui.pop_style_var()
    return result


def note(text: str, color: ImVec4 = theme.DIM) -> None:
    with colored(text=color):
        imgui.text_wrapped(text)


def keys_text(keys: str) -> str:
    return keys.replace("Ctrl", "Cmd").replace("Alt", "Option") if sys.platform == "darwin" else keys


def icon_button(icon: str, name: str, *, on: bool = False, enabled: bool = True, keys: str = "") -> bool:
    """A flat square button. `name` is its id and its tooltip."""
    hint = f"{name}  ({keys_text(keys)})" if keys else name
    return flat_button(f"{icon}###{name}", hint, imgui.get_frame_height() * 1.15, on=on, enabled=enabled)


def flat_button(label: str, hint: str, width: float, *, on: bool = False, enabled: bool = True) -> bool:
    imgui.begin_disabled(not enabled)
    with colored(button=imgui.get_style_color_vec4(imgui.Col_.header) if on else theme.CLEAR):
        pressed = imgui.button(label, (width, 0))
    imgui.end_disabled()
    tooltip(hint)
    return pressed


def end_popup() -> None:
    """Like ImGui's `end_popup`, but Escape closes the popup unless a text field is active."""
    if imgui.is_key_pressed(imgui.Key.escape, False) and not imgui.get_io().want_text_input:
        imgui.close_current_popup()
    imgui.end_popup()


def primary_button(label: str, width: float = 0) -> bool:
    with colored(button=imgui.get_style_color_vec4(imgui.Col_.header)):
        return imgui.button(label, (width, 0))


def search_box(name: str, text: str, width: float = -1) -> str:
    imgui.set_next_item_width(width)
    flags = imgui.InputTextFlags_.escape_clears_all
    return imgui.input_text_with_hint(f"##{name}", f"{fa.ICON_FA_MAGNIFYING_GLASS}  {name}", text, flags)[1]


def visible_rows(count: int, height: float = -1) -> Iterator[int]:
    """The indices of the rows of a long list that are in view. Do not leave the loop early."""
    clipper = imgui.ListClipper()
    clipper.begin(count, height)
    while clipper.step():
        yield from range(clipper.display_start, clipper.display_end)


def elided(text: str, width: float) -> str:
    """One line of text, cut short with an ellipsis if it is wider."""
    text = text[:400].replace("\n", "\u00b6").replace("\0", "\ufffd")
    if (full := imgui.calc_text_size(text).x) <= width:
        return text
    count = int(len(text) * max(width, 0) / full)
    while count and imgui.calc_text_size(f"{text[:count]}…").x > width:
        count -= 1
    return f"{text[:count]}…"


def glyph_button(icon: str, name: str, color: ImVec4, width: float) -> bool:
    """An icon with no frame, which lights up under the mouse. `name` is its id and its tooltip."""
    corner, height = imgui.get_cursor_screen_pos(), imgui.get_frame_height()
    pressed = imgui.invisible_button(f"##{name}", (width, height))
    size, lit = imgui.calc_text_size(icon), imgui.is_item_hovered()
    at = (corner.x + (width - size.x) // 2, corner.y + (height - size.y) // 2)
    imgui.get_window_draw_list().add_text(at, imgui.get_color_u32(theme.TEXT if lit else color), icon)
    if lit:
        tooltip(name)
    return pressed


def begin_typing(name: str) -> None:
    """Focus the text field that is drawn next, starting in this frame."""
    context = imgui.get_current_context()
    context.nav_activate_id, context.nav_activate_flags = imgui.get_id(name), imgui.internal.ActivateFlags_.prefer_input


def drop_down(name: str, width: float, height: float) -> None:
    """Position a popup of about that size, in font heights, below the last item, or above it if there is no room."""
    if imgui.is_popup_open(name):
        low, high, screen = imgui.get_item_rect_min(), imgui.get_item_rect_max(), imgui.get_main_viewport().size
        above = high.y + em(height) > screen.y and low.y > screen.y / 2
        # A shortcut may open it for an item that is scrolled out of view.
        corner = (max(high.x, em(width)), min(low.y, screen.y) - em(0.15) if above else high.y + em(0.15))
        imgui.set_next_window_pos(corner, imgui.Cond_.appearing, (1, above))
