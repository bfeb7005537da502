"""A searchable list for popups. Get it with `editor.service(Picker)`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.model.search import folded, place_of
from greenroom.scene.objects import GameObject

from . import theme
from .dialogs import enter_pressed
from .icons import object_icon
from .service import Service
from .widgets import begin_typing, drop_down, elided, em, literal, note, tooltip, visible_rows

if TYPE_CHECKING:
    from .editor import Editor

MOST_OBJECTS = 500
"""The most objects listed. The rest are reached by typing."""


@dataclass(frozen=True)
class Option:
    icon: str
    label: str
    choose: Callable[[], object]
    detail: str = ""
    """Secondary text, shown dimmed at the right."""
    help: str = ""
    enabled: bool = True


Prepare = Callable[[], Callable[[str], Sequence[Option]]]
"""Called when a popup opens. Returns the function that finds the options for a search text."""


def object_option(obj: GameObject, choose: Callable[[GameObject], object]) -> Option:
    return Option(object_icon(obj), obj.name, lambda: choose(obj), place_of(obj))


def narrowed(options: Sequence[Option], text: str) -> list[Option]:
    """The options with every word in their label or detail, best match first."""
    words = folded(text).split()
    return ranked(
        [each for each in options if all(word in folded(f"{each.label} {each.detail}") for word in words)], text
    )


def ranked(options: Sequence[Option], text: str) -> list[Option]:
    """Sort options by label: exact matches, then prefixes, then substrings. Disabled options go last."""
    wanted = folded(text).strip()

    def distance(option: Option) -> tuple[bool, ...]:
        label = folded(option.label).rstrip("…")
        return not option.enabled, label != wanted, not label.startswith(wanted), wanted not in label

    return sorted(options, key=distance)


def _keep_text_on_focus(data: imgui.InputTextCallbackData) -> int:
    if data.event_activated:
        data.set_selection(data.buf_text_len, data.buf_text_len)
    return 0


class Picker(Service):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._text = ""
        self._find: Callable[[str], Sequence[Option]] = lambda text: ()
        self._options: Sequence[Option] = ()
        self._cursor = 0

    def popup(self, name: str, prepare: Prepare) -> None:
        """Draw the popup of that name, if it is open, under the item just drawn."""
        drop_down(name, 22, 22)
        self.popup_in_place(name, prepare, "Search", 21, 12)

    def popup_in_place(self, name: str, prepare: Prepare, hint: str, width: float, lines: int) -> None:
        """Draw the popup at a position that the caller has set. `width` is in font heights."""
        if not imgui.begin_popup(name, imgui.WindowFlags_.no_move):
            return
        if imgui.is_window_appearing():
            self._text, self._find, self._cursor = "", prepare(), 0
            self._options = self._find("")
        chosen = self._draw(hint, width, lines)
        if chosen or imgui.is_key_pressed(imgui.Key.escape):
            imgui.close_current_popup()
        if chosen:
            self.editor.later(chosen.choose, chosen.label)
        imgui.end_popup()

    def _draw(self, hint: str, width: float, lines: int) -> Option | None:
        before = self._text
        if not imgui.is_any_item_active() and not imgui.is_any_mouse_down() and not imgui.is_mouse_released(0):
            # The field ignores characters in the frame in which it gains focus, so collect a fast typist's here.
            self._text += "".join(filter(str.isprintable, map(chr, imgui.get_io().input_queue_characters)))
            begin_typing("##Pick")
        imgui.set_next_item_width(em(width))
        hint, flags = f"{fa.ICON_FA_MAGNIFYING_GLASS}  {hint}", imgui.InputTextFlags_.callback_always
        self._text = imgui.input_text_with_hint("##Pick", hint, self._text, flags, _keep_text_on_focus)[1]
        if changed := self._text != before:
            self._options, self._cursor = self._find(self._text), 0
        options, height = self._options, imgui.get_frame_height()
        steps = imgui.is_key_pressed(imgui.Key.down_arrow) - imgui.is_key_pressed(imgui.Key.up_arrow)
        self._cursor = (self._cursor + steps) % max(len(options), 1)
        chosen = options[self._cursor] if options and options[self._cursor].enabled and enter_pressed() else None
        imgui.begin_child("Options", (em(width), height * lines))
        if steps or changed or imgui.is_window_appearing():
            top = self._cursor * height
            imgui.set_scroll_y(min(max(imgui.get_scroll_y(), top - height * (lines - 1)), top))
        imgui.push_style_var_y(imgui.StyleVar_.item_spacing, 0)
        imgui.push_style_var_y(imgui.StyleVar_.selectable_text_align, 0.5)
        for index in visible_rows(len(options), height):
            chosen = options[index] if self._draw_option(index, height) else chosen
        imgui.pop_style_var(2)
        if not options:
            note("Nothing fits.")
        imgui.end_child()
        return chosen

    def _draw_option(self, index: int, height: float) -> bool:
        option, corner, room = self._options[index], imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
        label = elided(option.label, room - em(2.5))
        text, flags = f"{' ' * 8}{literal(label)}###{index}", 0 if option.enabled else imgui.SelectableFlags_.disabled
        clicked = imgui.selectable(text, index == self._cursor, flags, (0, height))[0]
        tooltip(option.help)
        draw, top = imgui.get_window_draw_list(), corner.y + imgui.get_style().frame_padding.y
        dim = imgui.get_color_u32(theme.TEXT if index == self._cursor and option.enabled else theme.DIM)
        draw.add_text((corner.x + em(0.9) - imgui.calc_text_size(option.icon).x / 2, top), dim, option.icon)
        if (spare := room - imgui.calc_text_size(label).x - em(3.2)) > em(2):
            detail = elided(option.detail, spare)
            draw.add_text((corner.x + room - imgui.calc_text_size(detail).x - em(0.4), top), dim, detail)
        return clicked
