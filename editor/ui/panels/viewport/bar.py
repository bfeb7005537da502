"""The viewport's toolbar, and the choice of tool."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, get_args

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.ui import menus
from greenroom.editor.ui.service import Command
from greenroom.editor.ui.widgets import checkbox, em, end_popup, flat_button, icon_button, note

from .extending import StagePart, Tool
from .preferences import GREATEST_STEP, LEAST_STEP, Mode, Quality
from .splitting import Splitting
from .tools.gizmo import Gizmo
from .tools.move import Move

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_SHOWN = {
    "grid": "Grid",
    "icons": "Icons",
    "colliders": "Colliders",
    "contacts": "Contacts",
    "velocities": "Velocities",
    "sleeping": "Sleeping bodies",
    "camera_preview": "Camera preview",
}
_SHOW_KEYS = {"colliders": ("Alt+C",)}
_ONE_ROW = 46
"""A viewport narrower than this many font heights has a toolbar of two rows. The rows never depend on the tool or the
selection, since a change would shift the view under the mouse."""
_VIEW_BUTTONS, _VIEW_ICONS, _VIEW_MENU = 18.5, 13.9, 2.2
"""The width of the buttons at the right: with names, with icons, and as one menu."""
_STEPS = (
    ("move_step", "Move", "%g m", 0.01),
    ("turn_step", "Rotate", "%g°", 0.2),
    ("scale_step", "Scale", "%g", 0.005),
)


class Bar(StagePart):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._chosen: Tool = editor.service(Move)
        self._usual: Tool = self._chosen

    @property
    def _tools(self) -> list[Tool]:
        return sorted(self.editor.parts(Tool), key=lambda tool: tool.order)

    @property
    def tool(self) -> Tool:
        """The current tool. If it becomes unavailable, falls back on the last tool that needs no component."""
        self._chosen, self._usual = self._registered(self._chosen), self._registered(self._usual)
        if not self._chosen.available:
            self._chosen = self._usual
        return self._chosen

    def _registered(self, tool: Tool) -> Tool:
        """The tool itself or, once its plug-in is reloaded or gone, the one that takes its place."""
        if tool in (tools := self.editor.parts(Tool)):
            return tool
        return next((each for each in tools if each.name == tool.name), self.editor.service(Move))

    def choose(self, tool: Tool) -> None:
        self._chosen, self._usual = tool, self._usual if tool.needs else tool

    def leaves(self, keys: tuple[str, ...]) -> bool:
        """Whether the current tool leaves all of these keys free for other commands."""
        return not any(each in self.tool.own_keys for each in keys)

    def commands(self) -> Iterator[Command]:
        preferences = self.stage.preferences

        def switch(menu: str, label: str, name: str, *keys: str, group: int = 20) -> Command:
            is_on = partial(getattr, preferences, name)
            return Command(menu, label, partial(preferences.toggle, name), keys, checked=is_on, group=group)

        def choice(menu: str, name: str, value: str) -> Command:
            def is_chosen() -> bool:
                return bool(getattr(preferences, name) == value)

            return Command(
                menu, value.capitalize(), partial(setattr, preferences, name, value), checked=is_chosen, group=20
            )

        yield from (choice("View/Shading", "mode", each) for each in get_args(Mode))
        yield from (choice("View/Quality", "quality", each) for each in get_args(Quality))
        yield from (switch("View/Show", label, name, *_SHOW_KEYS.get(name, ())) for name, label in _SHOWN.items())
        yield from map(self._command_for, self._tools)
        yield Command("View/Tool", "Local axes", self._toggle_space, ("X",), checked=self._is_local, group=31)
        yield switch("View/Tool", "About the centre", "about_centre", "Z", group=31)
        yield switch("View/Tool", "Snap", "snap", "Y", group=31)
        yield switch("View/Tool", "Absolute grid", "absolute_grid", group=31)
        yield Command("View/Tool", "Move the pivot only", self._toggle_pivot, ("P",), checked=self._on_pivot, group=31)
        yield switch("View", "Middle button orbits", "middle_button_orbits", group=40)

    def _command_for(self, tool: Tool) -> Command:
        def is_chosen() -> bool:
            return self.tool is tool

        def enabled() -> bool:
            return tool.available and self.leaves(tool.keys)

        choose = partial(self.choose, tool)
        return Command("View/Tool", tool.name, choose, tool.keys, tool.icon, enabled, is_chosen, 30)

    def _on_pivot(self) -> bool:
        return isinstance(self.tool, Move) and self.tool.pivot_only

    def _toggle_pivot(self) -> None:
        move = self.editor.service(Move)
        move.pivot_only = not self._on_pivot()
        self.choose(move)

    def _is_local(self) -> bool:
        return isinstance(self.tool, Gizmo) and self.tool.local

    def _toggle_space(self) -> None:
        if isinstance(self.tool, Gizmo):
            self.tool.local = not self.tool.local

    def draw(self) -> None:
        imgui.push_style_var(imgui.StyleVar_.item_spacing, (em(0.15), em(0.27)))
        imgui.set_cursor_pos(imgui.get_cursor_pos() + imgui.ImVec2(em(0.3), em(0.27)))
        for tool in self._tools:
            if tool.available:
                if icon_button(tool.icon, tool.name, on=tool is self.tool, keys=" ".join(tool.keys[:1])):
                    self.choose(tool)
                imgui.same_line()
        _divider()
        self.tool.draw_bar()
        if self.tool.selects and not self.tool.has_own_grid:
            self._draw_snapping()
        self._draw_view_buttons()
        imgui.pop_style_var()

    def _draw_snapping(self) -> None:
        preferences = self.stage.preferences
        if icon_button(fa.ICON_FA_MAGNET, "Snap", on=preferences.snap, keys="Y, or hold Ctrl"):
            preferences.toggle("snap")
        imgui.same_line(0, 0)
        if _drop_down(flat_button(f"{fa.ICON_FA_CARET_DOWN}###Snap settings", "Snap settings", em(1.1)), "Steps"):
            for name, label, shown, speed in _STEPS:
                imgui.set_next_item_width(em(7))
                flags = imgui.SliderFlags_.always_clamp
                changed, step = imgui.drag_float(
                    label, getattr(preferences, name), speed, LEAST_STEP, GREATEST_STEP, shown, flags
                )
                if changed:
                    # ImGui's field is float32, so round to get 0.1 rather than 0.10000000149.
                    setattr(preferences, name, float(f"{step:.6g}"))
            imgui.separator()
            preferences.absolute_grid = checkbox("Absolute grid", preferences.absolute_grid)[1]
            preferences.snap_to_surface = checkbox("Snap to surface", preferences.snap_to_surface)[1]
            preferences.turn_to_surface = checkbox("Turn to the surface", preferences.turn_to_surface)[1]
            note("While moving, hold Shift for surfaces. Hold V for vertices.")
            _end_drop_down()
        imgui.same_line()

    def _draw_view_buttons(self) -> None:
        stage, editor, camera = self.stage, self.editor, self.stage.camera
        room, width = imgui.get_content_region_avail().x, _VIEW_BUTTONS
        if imgui.get_window_width() < em(_ONE_ROW):
            imgui.new_line()
            imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + em(0.3))
        else:
            width = next((each for each in (_VIEW_BUTTONS, _VIEW_ICONS) if em(each) <= room), _VIEW_MENU)
            imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + max(room - em(width), 0))
        if width == _VIEW_MENU:
            if _drop_down(icon_button(fa.ICON_FA_ELLIPSIS, "View options"), "View menu"):
                menus.draw_items(editor, editor.commands(), "View")
                _end_drop_down()
            return
        is_named = width == _VIEW_BUTTONS
        if icon_button(fa.ICON_FA_TABLE_CELLS_LARGE, "Four views", on=stage.views.split, keys="4"):
            editor.service(Splitting).toggle()
        imgui.same_line()
        if flat_button("2D", "Work in the XY plane  (2)", em(2.2), on=camera.goal.is_2d):
            camera.set_2d(not camera.goal.is_2d)
        for name, label, width in (
            (
                "Shading",
                *((stage.preferences.mode.capitalize(), 6.0) if is_named else (fa.ICON_FA_CIRCLE_HALF_STROKE, 3.0)),
            ),
            ("Quality", *(("Quality", 4.6) if is_named else (fa.ICON_FA_GAUGE_HIGH, 3.0))),
            ("Show", fa.ICON_FA_EYE, 3.0),
        ):
            imgui.same_line()
            if _drop_down(flat_button(f"{label}  {fa.ICON_FA_CARET_DOWN}###{name}", name, em(width)), f"{name} menu"):
                menus.draw_items(editor, editor.commands(), f"View/{name}")
                _end_drop_down()


def _divider() -> None:
    imgui.same_line(0, em(0.4))
    imgui.internal.separator_ex(imgui.internal.SeparatorFlags_.vertical)
    imgui.same_line(0, em(0.4))


def _drop_down(pressed: bool, name: str) -> bool:
    """Begin a popup below the button just drawn."""
    if pressed:
        imgui.open_popup(name)
    if not imgui.is_popup_open(name):
        return False
    imgui.set_next_window_pos((imgui.get_item_rect_min().x, imgui.get_item_rect_max().y + em(0.2)))
    if shown := imgui.begin_popup(name):
        imgui.push_style_var(imgui.StyleVar_.item_spacing, (em(0.4), em(0.3)))
    return shown


def _end_drop_down() -> None:
    imgui.pop_style_var()
    end_popup()
