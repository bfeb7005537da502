"""The menu bar, the status bar and the docked panels between them."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import imgui

from . import menus
from .service import Command, Panel

if TYPE_CHECKING:
    from .editor import Editor

_SPLITS = (("right", imgui.Dir.right, 0.23), ("bottom", imgui.Dir.down, 0.24), ("left", imgui.Dir.left, 0.25))
_LOWER_LEFT = 0.68


def _node_of(panel: Panel) -> int:
    """The dock node that holds a panel, or that will once it is drawn. 0 if there is none."""
    builder, name = imgui.internal, f"###{panel.title}"
    known = builder.find_window_by_name(name) or builder.find_window_settings_by_id(builder.im_hash_str(name))
    return known.dock_id if known and builder.dock_builder_get_node(known.dock_id) else 0


class Layout:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._open: dict[str, bool] = {}
        self._to_front: list[str] = []
        self._toolbar_width = 0.0
        self.focused: Panel | None = None
        """The panel with the keyboard focus. It stays set while a menu or dialog is open."""
        self.list_panels()
        remembered = editor.settings.get("panels", {})
        self._rebuild = not remembered
        if not self._rebuild:
            self._open = {title: bool(is_open) for title, is_open in remembered.items()}
            imgui.load_ini_settings_from_memory(editor.settings.get("layout", ""))

    def list_panels(self) -> None:
        """Follow the editor's services. A panel is known by its title, so one that is replaced keeps its place."""
        self._panels = sorted(self._editor.parts(Panel), key=lambda panel: (panel.order, panel.title))
        title = self.focused and self.focused.title
        self.focused = next((panel for panel in self._panels if panel.title == title), None)

    def commands(self) -> list[Command]:
        def toggling(panel: Panel) -> Command:
            is_open = partial(self.is_open, panel)

            def toggle() -> None:
                self.hide(panel) if is_open() else self.show(panel)

            return Command("Window", panel.title, toggle, icon=panel.icon, checked=is_open, group=10)

        return [
            *map(toggling, self._panels),
            Command("Window", "Larger interface", lambda: self._zoom_by(0.125), ("Ctrl+=",), group=80),
            Command("Window", "Smaller interface", lambda: self._zoom_by(-0.125), ("Ctrl+-",), group=80),
            Command("Window", "Reset layout", self._reset, group=90),
        ]

    def zoom(self, step: float = 0.0) -> float:
        """The interface zoom, plus `step`. Clamped, since the setting may have been edited by hand."""
        return float(min(max(self._editor.settings.get("zoom", 1.0) + step, 0.5), 3.0))

    def _zoom_by(self, step: float) -> None:
        self._editor.settings.set("zoom", self.zoom(step))

    def is_open(self, panel: Panel) -> bool:
        """Also true while it is behind another tab."""
        return self._open.get(panel.title, False)

    def show(self, panel: Panel) -> None:
        """Open a panel, and bring it to the front of its tabs."""
        self._open[panel.title] = True
        self._to_front.append(panel.title)

    def hide(self, panel: Panel) -> None:
        self._open[panel.title] = False
        if self.focused is panel:
            self.focused = None

    def _reset(self) -> None:
        self._rebuild, self._open = True, {}

    def remember(self) -> None:
        imgui.get_io().want_save_ini_settings = False
        if not self._rebuild:
            self._editor.settings.set("layout", imgui.save_ini_settings_to_memory())
            self._editor.settings.set("panels", dict(self._open))

    def draw(self) -> None:
        editor = self._editor
        with editor.guard("The menu bar"):
            self._draw_menu_bar()
        with editor.guard("The status bar"):
            self._draw_status_bar()
        space = imgui.get_id("Dock space")
        to_front, self._to_front = self._to_front, []
        if self._rebuild or not imgui.internal.dock_builder_get_node(space):
            self._to_front, to_front = self._build(space) + to_front, []
        elif imgui.get_frame_count() == 1:
            # A dock selects its remembered tab once its panels have appeared, which would undo this.
            self._to_front, to_front = to_front, []
        for panel in self._panels:
            if panel.title not in self._open:
                self._dock_newcomer(panel, space)
        imgui.dock_space_over_viewport(space, None, imgui.internal.DockNodeFlagsPrivate_.no_close_button)
        for panel in self._panels:
            if self._open[panel.title]:
                self._draw_panel(panel)
        for title in to_front:
            imgui.set_window_focus(f"###{title}")
            editor.keep_awake()
        if imgui.get_io().want_save_ini_settings:
            self.remember()

    def _build(self, space: int) -> list[str]:
        """Build the default dock layout. Returns the panels to bring to the front."""
        builder = imgui.internal
        builder.dock_builder_remove_node(space)
        builder.dock_builder_add_node(space, builder.DockNodeFlagsPrivate_.dock_space)
        builder.dock_builder_set_node_size(space, imgui.get_main_viewport().work_size)
        nodes = {"centre": space}
        for name, direction, share in _SPLITS:
            split = builder.dock_builder_split_node(nodes["centre"], direction, share)
            nodes[name], nodes["centre"] = split.id_at_dir, split.id_at_opposite_dir
        lower = builder.dock_builder_split_node(nodes["left"], imgui.Dir.down, _LOWER_LEFT)
        nodes["lower left"], nodes["left"] = lower.id_at_dir, lower.id_at_opposite_dir
        for panel in self._panels:
            builder.dock_builder_dock_window(f"###{panel.title}", nodes[panel.dock])
        builder.dock_builder_finish(space)
        self._rebuild = False
        self._open = {panel.title: panel.open_at_first for panel in self._panels} | self._open
        first = {panel.dock: panel.title for panel in reversed(self._panels) if panel.open_at_first}
        return [first[dock] for dock in ("bottom", "right", "left", "centre") if dock in first]

    def _dock_newcomer(self, panel: Panel, space: int) -> None:
        """Put a panel that the layout has never held beside another of its dock, wherever the user has moved that."""
        self._open[panel.title] = panel.open_at_first
        builder = imgui.internal
        nodes = {each.dock: node for each in reversed(self._panels) if each is not panel and (node := _node_of(each))}
        if panel.dock == "lower left" and panel.dock not in nodes and "left" in nodes:
            nodes[panel.dock] = builder.dock_builder_split_node(nodes["left"], imgui.Dir.down, _LOWER_LEFT).id_at_dir
            builder.dock_builder_finish(space)
        # With all of its dock's panels floating, it still must not float over the others.
        if home := nodes.get(panel.dock) or nodes.get("bottom") or nodes.get("centre"):
            builder.dock_builder_dock_window(f"###{panel.title}", home)

    def _draw_panel(self, panel: Panel) -> None:
        with self._editor.guard(panel.title):
            if not panel.padded:
                imgui.push_style_var(imgui.StyleVar_.window_padding, (0, 0))
            title = f"{panel.icon}  {panel.title} {panel.badge()}###{panel.title}"
            visible, still_open = imgui.begin(title, True, panel.flags | imgui.WindowFlags_.no_focus_on_appearing)
            if not panel.padded:
                imgui.pop_style_var()
            if imgui.is_window_focused(imgui.FocusedFlags_.child_windows):
                self.focused = panel
            if not still_open:
                self.hide(panel)
            if visible:
                panel.draw()
            imgui.end()

    def _draw_menu_bar(self) -> None:
        editor = self._editor
        if not imgui.begin_main_menu_bar():
            return
        for menu in menus.MENUS:
            if menu in editor.menus_in_use and imgui.begin_menu(menu):
                menus.draw_items(editor, editor.commands(), menu)
                if imgui.is_key_pressed(imgui.Key.escape, False):
                    imgui.close_current_popup()
                imgui.end_menu()
        start = max(imgui.get_cursor_pos_x(), (imgui.get_window_width() - self._toolbar_width) / 2)
        imgui.set_cursor_pos_x(start)
        editor.tell_services("toolbar")
        self._toolbar_width = imgui.get_cursor_pos_x() - start
        imgui.dummy((0, 0))
        imgui.end_main_menu_bar()

    def _draw_status_bar(self) -> None:
        flags = imgui.WindowFlags_.no_scrollbar | imgui.WindowFlags_.no_saved_settings | imgui.WindowFlags_.menu_bar
        viewport, height = imgui.get_main_viewport(), imgui.get_frame_height()
        if (
            imgui.internal.begin_viewport_side_bar("Status", viewport, imgui.Dir.down, height, flags)
            and imgui.begin_menu_bar()
        ):
            self._editor.tell_services("status")
            imgui.end_menu_bar()
        imgui.end()
