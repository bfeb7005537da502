"""Arrow keys, Enter and Escape in menus and drop-down lists.

ImGui's keyboard navigation does the moving. It is on only while a popup is open, since anywhere else it would take the
keys of the hierarchy, the viewport and the game.
"""

from collections.abc import Iterator

from imgui_bundle import imgui

from ..service import Command, Service

_BAR = "##MainMenuBar"
_FRAMES_TO_OPEN = 3
_NAVIGATION = int(imgui.ConfigFlags_.nav_enable_keyboard)
_KEYS = (
    imgui.Key.up_arrow,
    imgui.Key.down_arrow,
    imgui.Key.left_arrow,
    imgui.Key.right_arrow,
    imgui.Key.home,
    imgui.Key.end,
    imgui.Key.enter,
    imgui.Key.keypad_enter,
    imgui.Key.space,
)
_OWNER, _NO_OWNER = imgui.internal.im_hash_str("Menu keys"), 0xFFFFFFFF


class MenuKeys(Service):
    _on = _starts_at_the_top = False
    _hidden: tuple[imgui.Key, ...] = ()
    """The keys that the panels do not see in this frame."""
    _opening = 0
    """How many more frames a menu of the bar may take to open."""

    def commands(self) -> Iterator[Command]:
        yield Command("", "Open the menu bar", self._open_bar, ("Alt+M",))

    def gestures(self) -> Iterator[tuple[str, str]]:
        yield "Up, Down, Enter", "Choose in an open menu or list"
        yield "Right, Left", "Open or close a submenu, or go along the menu bar"
        yield "Escape", "Close the menu"

    def _open_bar(self) -> None:
        if bar := imgui.internal.find_window_by_name(_BAR):
            self._open(imgui.internal.im_hash_str("File", 0, bar.get_id("##MenuBar")))

    def _open(self, menu: int) -> None:
        imgui.internal.activate_item_by_id(menu)
        self._opening = _FRAMES_TO_OPEN
        self.editor.keep_awake()

    def update(self) -> None:
        if not self._on:
            return
        context = self.editor.imgui_context
        popups = _open_popups(context)
        if imgui.is_key_pressed(imgui.Key.escape, False) and popups:
            # A submenu closes together with the menu that it is in.
            level = len(popups) - 1
            while level and popups[level].flags & imgui.WindowFlags_.child_menu:
                level -= 1
            imgui.internal.close_popup_to_level(level, True)
            imgui.internal.set_key_owner(imgui.Key.escape, _OWNER, imgui.internal.InputFlagsPrivate_.lock_until_release)
        elif context.nav_just_moved_to_id and context.nav_window and context.nav_window.name == _BAR:
            # ImGui moves along the bar, but leaves the next menu shut.
            self._open(context.nav_just_moved_to_id)
        elif self._starts_at_the_top and imgui.is_key_pressed(imgui.Key.down_arrow):
            # ImGui's unseen cursor is on the first item already, and would skip it.
            imgui.internal.nav_move_request_cancel()
            imgui.set_nav_cursor_visible(True)
        # ImGui has read the keys by now. Hide them from the panels, which get the focus as soon as the menu closes.
        for key in filter(imgui.is_key_down, _KEYS):
            imgui.internal.set_key_owner(key, _OWNER, imgui.internal.InputFlagsPrivate_.lock_this_frame)
            self._hidden += (key,)

    def overlay(self) -> None:
        context, io = self.editor.imgui_context, imgui.get_io()
        popups = _open_popups(context)
        top = popups[-1] if popups and not popups[-1].flags & imgui.WindowFlags_.modal else None
        sideways = imgui.Key.left_arrow in self._hidden or imgui.Key.right_arrow in self._hidden
        along_bar = sideways and context.nav_window is not None and context.nav_window.name == _BAR
        self._opening = _FRAMES_TO_OPEN if along_bar else max(self._opening - 1, 0)
        typing = context.active_id and context.active_id == context.input_text_state.id_
        was_on, self._on = (
            self._on,
            bool(top or self._opening) and not (typing or imgui.is_any_mouse_down()),
        )
        io.config_flags = io.config_flags | _NAVIGATION if self._on else io.config_flags & ~_NAVIGATION
        for key in self._hidden:
            # Held keys repeat in a menu. Once it has closed, they must not repeat in a panel.
            lock = 0 if self._on else imgui.internal.InputFlagsPrivate_.lock_until_release
            imgui.internal.set_key_owner(key, _NO_OWNER if self._on else _OWNER, lock)
        self._hidden = ()
        if self._on:
            # Keep Escape from ImGui, which would close one level and leave the focus in the menu bar.
            imgui.internal.set_key_owner(imgui.Key.escape, _OWNER)
        elif was_on:
            imgui.set_nav_cursor_visible(False)
        self._starts_at_the_top = bool(
            top and not (context.nav_cursor_visible or context.hovered_id or top.name.startswith("##Combo"))
        )


def _open_popups(context: imgui.internal.Context) -> list[imgui.internal.Window]:
    return [each.window for each in context.open_popup_stack if each.window]
