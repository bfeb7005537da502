"""One page of the hierarchy's rows."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import ImVec4, imgui
from imgui_bundle import icons_fontawesome_6 as fa

from .....scene.objects import GameObject
from ....model import prefabs
from ....model.labels import field_label
from ....model.many import Objects
from ....model.search import place_of
from ... import theme
from ...dragging import Dragging
from ...entry import Entry
from ...icons import object_icon
from ...widgets import elided, em, glyph_button, literal, tooltip
from ..inspector.heading import rename
from ..inspector.lines import mark_override
from ..inspector.transform import draw_axes
from . import drops
from .view import TRANSFORM_ROWS, View

if TYPE_CHECKING:
    from ...editor import Editor

_NODE = (
    imgui.TreeNodeFlags_.no_tree_push_on_open
    | imgui.TreeNodeFlags_.open_on_arrow
    | imgui.TreeNodeFlags_.span_full_width
    | imgui.TreeNodeFlags_.frame_padding
    | imgui.TreeNodeFlags_.allow_overlap
)
_ROOM_FOR_ICON = " " * 7
_FAINT = ImVec4(theme.DIM.x, theme.DIM.y, theme.DIM.z, 0.55)
_TINTS = {
    fa.ICON_FA_LIGHTBULB: theme.WARNING,
    fa.ICON_FA_CLOUD_SUN: theme.WARNING,
    fa.ICON_FA_BOX: theme.LINKED,
    fa.ICON_FA_SITEMAP: theme.ACCENT,
    fa.ICON_FA_CIRCLE_DOT: theme.DIM,
}


class Rows:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._pressed: GameObject | None = None
        self.wants_menu = False

    def draw(self, view: View, page: list[GameObject], right: float) -> None:
        """`right` is where the rows end on screen."""
        depths = [view.outline.depth(obj) if view.matches is None else 0 for obj in page]
        margin, indent = imgui.get_window_pos().x + em(0.15), imgui.get_style().indent_spacing * 0.875
        # Deep in a tree the shallowest levels slide out at the left, so that the names stay in view.
        levels = max(int((right - margin) * 0.5 / indent), 1)
        slid = min(max(max(depths, default=0) - levels, 0), min(depths, default=0))
        guides: list[float] = []
        if imgui.is_mouse_clicked(0):
            self._pressed = None
        for obj, depth in zip(page, depths, strict=True):
            level, top = min(depth - slid, levels), imgui.get_cursor_screen_pos().y
            _end_guides(guides, level, top, margin, indent)
            guides += [top] * (level - len(guides))
            self._draw_row(view, obj, margin + level * indent, top, right)
            if obj._id in view.unfolded:
                self._draw_transform(obj, margin + level * indent + em(1.3), top, right)
            imgui.set_cursor_screen_pos((margin, top + imgui.get_frame_height() * view.height(obj)))
        _end_guides(guides, 0, imgui.get_cursor_screen_pos().y, margin, indent)

    def _draw_row(self, view: View, obj: GameObject, left: float, top: float, right: float) -> None:
        document, height, padding = view.document, imgui.get_frame_height(), imgui.get_style().frame_padding
        near = imgui.is_mouse_hovering_rect((imgui.get_window_pos().x, top), (right, top + height))
        pointed = near and imgui.is_window_hovered(imgui.HoveredFlags_.allow_when_blocked_by_active_item)
        pointed = pointed and not imgui.internal.is_drag_drop_active()
        marks = (obj._id in view.unfolded, obj._id in document.locked, obj._id in document.hidden, True)
        columns = len(marks) - (0 if pointed else marks.index(True))
        start = left + em(1) + padding.x * 2
        room = right - columns * em(1.3) - start - em(1.6)
        name = "" if view.renaming is obj else elided(obj._name, room)
        live = obj.active_in_hierarchy
        color = _FAINT if not live else theme.DIM if marks[2] else theme.LINKED if obj._origin else theme.TEXT

        branches = obj._first is not None and view.matches is None
        was_open = branches and view.outline.is_open(obj)
        flags = _NODE | (0 if branches else imgui.TreeNodeFlags_.leaf)
        flags |= imgui.TreeNodeFlags_.selected if obj._id in document.selection.ids else 0
        imgui.set_cursor_screen_pos((left, top))
        imgui.set_next_item_open(was_open)
        imgui.push_style_color(imgui.Col_.text, color)
        is_open = imgui.tree_node_ex(f"{_ROOM_FOR_ICON}{literal(name)}###{obj._id}", flags)
        imgui.pop_style_color()
        if branches and is_open != was_open:
            view.outline.set_open(obj, is_open, below_too=imgui.get_io().key_alt)
        elif near and view.renaming is not obj:
            self._take_mouse(view, obj, right - columns * em(1.3) - em(0.15))
        self._editor.part(Dragging).offer_objects(partial(view.with_selected, obj))
        if near:
            drops.onto_row(self._editor, view, obj, start)
            tooltip(obj._name[:400] if name != obj._name else "")

        draw, icon = imgui.get_window_draw_list(), object_icon(obj)
        tint = imgui.get_color_u32(_TINTS.get(icon, color) if live else color)
        draw.add_text((start + (em(1.1) - imgui.calc_text_size(icon).x) // 2, top + padding.y), tint, icon)
        if (added := prefabs.is_added(obj)) or prefabs.is_overridden(obj):
            mark_override(top, top + height, added=added)
        if view.renaming is obj:
            self._draw_rename(view, obj, (start + em(1.3), top), right)
            return
        if view.matches is not None and (spare := room - imgui.calc_text_size(name).x - em(0.6)) > em(2):
            at = (start + em(1.6) + room - spare, top + padding.y)
            draw.add_text(at, imgui.get_color_u32(_FAINT), elided(place_of(obj), spare))
        self._draw_toggles(view, obj, marks, pointed, (right, top))

    def _take_mouse(self, view: View, obj: GameObject, toggles_from: float) -> None:
        """A row is selected when the button comes up, so that dragging it leaves the inspector as it is."""
        io = imgui.get_io()
        if imgui.is_item_clicked() and io.mouse_pos.x < toggles_from:
            self._pressed = obj
        if self._pressed is obj and imgui.is_mouse_released(0):
            self._pressed = None
            if not imgui.internal.is_drag_drop_active():
                view.choose(obj, toggle=io.key_ctrl, extend=io.key_shift)
                if io.mouse_clicked_last_count[0] == 2 and not (io.key_ctrl or io.key_shift):
                    self._editor.later(partial(self._editor.show_objects, [obj]))
        if imgui.is_item_hovered() and imgui.is_mouse_released(1):
            if obj not in view.document.selection:
                view.choose(obj)
            self.wants_menu = True

    def _draw_rename(self, view: View, obj: GameObject, at: tuple[float, float], right: float) -> None:
        imgui.set_cursor_screen_pos(at)
        imgui.set_next_item_width(max(right - at[0] - em(0.3), em(3)))
        begins, view.rename_begins = view.rename_begins, False
        if not self._editor.part(Entry).text("##New name", obj._name, partial(rename, obj), start=begins):
            view.renaming = None

    def _draw_toggles(
        self, view: View, obj: GameObject, marks: tuple[bool, ...], pointed: bool, corner: tuple[float, float]
    ) -> None:
        """Each shows while it is on, and all while the mouse is on the row."""
        unfolded, locked, hidden, _ = marks
        document, active = view.document, obj.active
        toggles = (
            (view.unfolded, fa.ICON_FA_SLIDERS, "Fold transform" if unfolded else "Unfold transform"),
            (document.locked, *((fa.ICON_FA_LOCK, "Unlock") if locked else (fa.ICON_FA_LOCK_OPEN, "Lock"))),
            (document.hidden, *((fa.ICON_FA_EYE_SLASH, "Show") if hidden else (fa.ICON_FA_EYE, "Hide"))),
            (None, *((fa.ICON_FA_SQUARE_CHECK, "Deactivate") if active else (fa.ICON_FA_SQUARE, "Activate"))),
        )
        imgui.push_id(str(obj._id))
        for column, ((ids, icon, name), on) in enumerate(zip(toggles, marks, strict=True)):
            if not (on or pointed):
                continue
            imgui.set_cursor_screen_pos((corner[0] - (len(toggles) - column) * em(1.3) - em(0.15), corner[1]))
            color = theme.TEXT if on and ids is not None else theme.DIM if pointed else _FAINT
            if not glyph_button(icon, name, color, em(1.3)):
                continue
            objects = [obj] if ids is view.unfolded else view.with_selected(obj)
            if ids is None:
                Objects(objects).assign("active", not active)
            else:
                (ids.difference_update if on else ids.update)([each._id for each in objects])
            self._editor.keep_awake()
        imgui.pop_id()

    def _draw_transform(self, obj: GameObject, left: float, top: float, right: float) -> None:
        height, one = imgui.get_frame_height(), Objects([obj])
        left = min(left, right - em(14))
        imgui.push_id(str(obj._id))
        imgui.push_style_var_y(imgui.StyleVar_.frame_padding, imgui.get_style().frame_padding.y - 1)
        for line, field in enumerate(TRANSFORM_ROWS, 1):
            imgui.set_cursor_screen_pos((max(left, imgui.get_window_pos().x + em(0.3)), top + line * height + 1))
            imgui.align_text_to_frame_padding()
            imgui.text_disabled(field_label(field))
            imgui.set_cursor_screen_pos((imgui.get_item_rect_min().x + em(3.7), top + line * height + 1))
            draw_axes(self._editor, one, field, right - imgui.get_cursor_screen_pos().x - em(0.3))
        imgui.pop_style_var()
        imgui.pop_id()


def _end_guides(guides: list[float], level: int, bottom: float, margin: float, indent: float) -> None:
    """Draw the line beside each run of children that ends here. `guides` has where each level's run began."""
    while len(guides) > level:
        top = guides.pop()
        x = round(margin + len(guides) * indent + imgui.get_style().frame_padding.x + em(0.5))
        color = imgui.get_color_u32(imgui.Col_.tree_lines)
        imgui.get_window_draw_list().add_rect_filled((x - 1, top), (x, bottom - em(0.25)), color)
