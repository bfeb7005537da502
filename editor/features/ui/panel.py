"""The UI panel: the game's picture at a chosen screen shape, in which widgets are laid out by dragging."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, get_args

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.ui import keying, theme
from greenroom.editor.ui.service import Panel
from greenroom.editor.ui.services.pictures import Pictures
from greenroom.editor.ui.widgets import em, end_popup, flat_button, icon_button, note
from greenroom.features.text.text import Anchor
from greenroom.features.ui.layout import Layout, Node, anchor_shares
from greenroom.features.ui.screen import Screen
from greenroom.features.ui.widgets import Widget, lineage, widget_on
from greenroom.render.options import Options
from greenroom.render.target import Target
from greenroom.scene.objects import GameObject

from . import placing
from .gestures import Gestures

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

SHAPES = {
    "16:9": 16 / 9,
    "16:10": 16 / 10,
    "4:3": 4 / 3,
    "21:9 ultrawide": 21 / 9,
    "32:9 super ultrawide": 32 / 9,
    "1:1 square": 1.0,
    "9:16 portrait": 9 / 16,
}
_SETTING = "screen_shape"


class UiPanel(Panel):
    title, icon, dock, order, open_at_first = "UI", fa.ICON_FA_OBJECT_GROUP, "centre", 65, False
    flags = imgui.WindowFlags_.no_scrollbar | imgui.WindowFlags_.no_scroll_with_mouse | imgui.WindowFlags_.no_nav

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._gestures = Gestures(editor)
        self._target: Target | None = None
        self._drawn_for: object = None
        self._laid_out_for: object = None
        self.layout: Layout | None = None
        self.corner = ImVec2()
        """Where the picture begins on the screen."""

    @property
    def edits_objects(self) -> bool:
        return True

    def gestures(self) -> Iterator[tuple[str, str]]:
        yield "Drag", "Move a widget, or reorder it in its row or column"
        yield "Alt+drag", "Move the selected widget, whatever lies over it"
        yield "Ctrl while dragging", "Switch snapping the other way"
        yield "Shift while dragging", "Keep to one axis"
        yield "Arrow keys", "Nudge by one unit, or by ten with Shift"

    def opened(self) -> None:
        self._drawn_for = self._laid_out_for = self.layout = self._gestures.drag = None

    def focus_on(self, objects: list[GameObject]) -> None:
        if objects and all(map(widget_on, objects)):
            self.editor.layout.show(self)

    def release(self) -> None:
        if self._target:
            self._target.release()

    def draw(self) -> None:
        aspect = self._draw_toolbar()
        start, room, border = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail(), em(1)
        if (height := min(room.y - border, (room.x - border) / aspect)) < em(1):
            return
        density = imgui.get_io().display_framebuffer_scale.x
        size = max(round(height * aspect * density), 1), round(height * density)
        extent = ImVec2(*size) / density
        self.corner = ImVec2(*map(round, start + (room - extent) / 2))
        drawing = imgui.get_window_draw_list()
        drawing.add_rect_filled(start, start + room, 0xFF141210, em(0.3))
        drawing.add_image(self._picture(size), self.corner, self.corner + extent, (0, 1), (1, 0))
        imgui.invisible_button("screen", room)
        drawing.push_clip_rect(start, start + room, True)
        self._gestures.run(self._laid_out(size), self.corner, density)
        self._gestures.draw(self._laid_out(size))
        drawing.pop_clip_rect()

    def _closed_around_selection(self) -> frozenset[GameObject]:
        """A menu that is inactive shows while something in it is selected."""
        above = list(lineage(self.editor.shown.selection.active))
        return frozenset(() if all(each.active for each in above) or not any(map(widget_on, above)) else above)

    def _state(self, size: tuple[int, int]) -> object:
        document = self.editor.shown
        versions = document.history.version, document.graph.tables.version, document.assets.version
        moment = document.simulation.steps, self.editor.preview_version
        return id(document), size, self._closed_around_selection(), versions, moment

    @contextmanager
    def _as_shown(self) -> Iterator[Screen]:
        screen = self.editor.shown.simulation.helper(Screen)
        with self.editor.previewing(), screen.revealing(self._closed_around_selection()):
            yield screen

    def _laid_out(self, size: tuple[int, int]) -> Layout:
        if self.layout is None or self._laid_out_for != self._state(size):
            with self._as_shown() as screen:
                self.layout = screen.layout((float(size[0]), float(size[1])))
            self._laid_out_for = self._state(size)
        return self.layout

    def _picture(self, size: tuple[int, int]) -> imgui.ImTextureRef:
        editor, pictures = self.editor, self.editor.service(Pictures)
        target = self._target = self._target or Target(pictures.graphics)
        target.resize(size)

        def fill() -> None:
            if self._drawn_for != (self._state(size), pictures.light_version):
                pipeline = pictures.pipeline(editor.shown)
                with editor.guard(self.title), self._as_shown():
                    pipeline.draw(pipeline.default_view(size), target, Options(detail="ready", light_may_lag=True))
                self._drawn_for = self._state(size), pictures.light_version

        return editor.painter.ref(target.color, fill)

    def _draw_toolbar(self) -> float:
        """Returns the screen's width divided by its height."""
        settings = self.editor.settings
        shape = chosen if (chosen := settings.get(_SETTING, "")) in SHAPES else next(iter(SHAPES))
        imgui.set_next_item_width(em(11))
        if imgui.begin_combo("##Screen shape", f"{fa.ICON_FA_DISPLAY}  {shape}"):
            for name in SHAPES:
                if imgui.selectable(name, name == shape)[0]:
                    settings.set(_SETTING, name)
            imgui.end_combo()
        imgui.same_line()
        self._gestures.snaps ^= icon_button(fa.ICON_FA_MAGNET, "Snap to guides", on=self._gestures.snaps)
        nodes = self._gestures.selected(self.layout) if self.layout else []
        free = [node for node in nodes if node.stack_axis is None]
        imgui.same_line()
        hint = "Where it keeps to as the window changes. A row or a column places its own children."
        if flat_button(f"{fa.ICON_FA_ANCHOR}  Anchor", hint, em(5.5), enabled=bool(free)):
            imgui.open_popup("anchors")
        imgui.set_next_window_pos((imgui.get_item_rect_min().x, imgui.get_item_rect_max().y), imgui.Cond_.appearing)
        if imgui.begin_popup("anchors"):
            self._draw_anchors(free)
            end_popup()
        self._draw_fills([node.part for node in nodes if isinstance(node.part, Widget)])
        if not self.editor.shown.graph.tables.holds("Widget"):
            imgui.same_line()
            imgui.text_disabled("Add a menu or a widget with Create > UI.")
        return SHAPES[shape]

    def _draw_fills(self, widgets: list[Widget]) -> None:
        fills = (fa.ICON_FA_LEFT_RIGHT, "Fill the width"), (fa.ICON_FA_UP_DOWN, "Fill the height")
        for axis, (icon, name) in enumerate(fills):
            is_on = [getattr(each, placing.MODES[axis]) == "fill" for each in widgets]
            imgui.same_line()
            if icon_button(icon, name, on=bool(widgets) and all(is_on), enabled=bool(widgets)):
                with self.editor.shown.history.step(name):
                    for widget, was_on in zip(widgets, is_on, strict=True):
                        if was_on == all(is_on):
                            placing.toggle_fill(widget, axis)

    def _draw_anchors(self, nodes: list[Node]) -> None:
        drawing, size = imgui.get_window_draw_list(), ImVec2(em(3.2), em(2.2))
        for index, anchor in enumerate(get_args(Anchor)):
            if index % 3:
                imgui.same_line()
            corner = imgui.get_cursor_screen_pos()
            if imgui.button(f"##{anchor}", size):
                with self.editor.shown.history.step("Set anchor"), keying.posed(self.editor):
                    for node in nodes:
                        placing.set_anchor(node, anchor, stay=imgui.get_io().key_shift)
                imgui.close_current_popup()
            mark, inset = size * 0.3, ImVec2(em(0.25), em(0.25))
            low = corner + inset + (size - mark - inset * 2) * ImVec2(*anchor_shares(anchor))
            is_chosen = all(node.part.anchor == anchor for node in nodes)
            drawing.add_rect_filled(low, low + mark, imgui.get_color_u32(theme.ACCENT if is_chosen else theme.DIM), 2)
        note("Shift keeps its place.")
