"""One page of the hierarchy's rows."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import ImVec4, imgui
from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.editor.model import prefabs
from greenroom.editor.model.labels import field_label
from greenroom.editor.model.multi_edit import Objects
from greenroom.editor.model.prefabs.overrides import prefab_of
from greenroom.editor.model.search import place_of
from greenroom.editor.ui import theme
from greenroom.editor.ui.dragging import Dragging
from greenroom.editor.ui.icons import object_icon
from greenroom.editor.ui.name_field import NameField
from greenroom.editor.ui.services.eyedropper import Eyedropper
from greenroom.editor.ui.widgets import elided, em, glyph_button, literal, tooltip
from greenroom.scene.internal import first_child, graph_of, origin_of
from greenroom.scene.objects import GameObject
from greenroom.scene.records import INSTANCE_ROOT

from ..changes.marks import row_marks
from ..changes.tracking import Tracking
from ..inspector.lines import mark_override
from ..inspector.transform import draw_axes
from . import drops
from .view import TRANSFORM_ROWS, View

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

# Plain ints, since combining enum flags for each row measurably slows the frame.
_BRANCH = int(
    imgui.TreeNodeFlags_.no_tree_push_on_open
    | imgui.TreeNodeFlags_.open_on_arrow
    | imgui.TreeNodeFlags_.span_full_width
    | imgui.TreeNodeFlags_.frame_padding
    | imgui.TreeNodeFlags_.allow_overlap
)
_LEAF, _SELECTED = _BRANCH | int(imgui.TreeNodeFlags_.leaf), int(imgui.TreeNodeFlags_.selected)
_TEXT_COLOR = int(imgui.Col_.text)
_ROOM_FOR_ICON = " " * 7
_TEXT, _DIM, _LINKED, _ACCENT, _WARM, _BROKEN, _FAINT = map(
    imgui.color_convert_float4_to_u32,
    (
        theme.TEXT,
        theme.DIM,
        theme.LINKED,
        theme.ACCENT,
        theme.WARNING,
        theme.ERROR,
        ImVec4(theme.DIM.x, theme.DIM.y, theme.DIM.z, 0.55),
    ),
)
_TINTS = {
    fa.ICON_FA_LIGHTBULB: _WARM,
    fa.ICON_FA_CLOUD_SUN: _WARM,
    fa.ICON_FA_SITEMAP: _ACCENT,
    fa.ICON_FA_CIRCLE_DOT: _DIM,
}
_TOGGLES = (
    ((fa.ICON_FA_SLIDERS, "Unfold transform"), (fa.ICON_FA_SLIDERS, "Fold transform")),
    ((fa.ICON_FA_LOCK_OPEN, "Lock"), (fa.ICON_FA_LOCK, "Unlock")),
    ((fa.ICON_FA_EYE, "Hide"), (fa.ICON_FA_EYE_SLASH, "Show")),
    ((fa.ICON_FA_SQUARE_CHECK, "Deactivate"), (fa.ICON_FA_SQUARE, "Activate")),
)
"""From left to right: each toggle's icon and name, in its default state and when switched."""


class Rows:
    """Draws the rows. Created each frame with the values that they share. `right` is their right edge on screen."""

    def __init__(self, editor: Editor, view: View, right: float) -> None:
        self._editor, self._view, self._right = editor, view, right
        self._draw, self._em, self._height = imgui.get_window_draw_list(), em(1), imgui.get_frame_height()
        self._pad_x, self._pad_y = imgui.get_style().frame_padding
        self._left, self._indent = imgui.get_window_pos().x + em(0.15), imgui.get_style().indent_spacing * 0.875
        self._dragging = editor.service(Dragging)
        tracking = editor.service(Tracking)
        self._changes = tracking.tracked if tracking.comparison else None
        inside = imgui.is_window_hovered(imgui.HoveredFlags_.allow_when_blocked_by_active_item)
        # While flying, the viewport's hidden cursor passes over the rows.
        inside = inside and not imgui.is_mouse_dragging(1, em(1))
        self._mouse_y = imgui.get_mouse_pos().y if inside and imgui.get_mouse_pos().x < right else -1.0
        self._button_down = imgui.is_mouse_down(0)

    def draw(self, page: list[GameObject]) -> None:
        view, top = self._view, imgui.get_cursor_screen_pos().y
        depths = [view.outline.depth(obj) if view.matches is None else 0 for obj in page]
        # In a deep tree, shift the outer levels off to the left so that the names stay in view.
        levels = max(int((self._right - self._left) * 0.5 / self._indent), 1)
        slid = min(max(max(depths, default=0) - levels, 0), min(depths, default=0))
        guides: list[float] = []
        if imgui.is_mouse_clicked(0):
            view.pressed = None
        for obj, depth in zip(page, depths, strict=True):
            level = min(depth - slid, levels)
            self._end_guides(guides, level, top)
            guides += [top] * (level - len(guides))
            self._draw_row(obj, self._left + level * self._indent, top)
            if obj.id in view.unfolded:
                self._draw_transform(obj, self._left + level * self._indent + em(1.3), top)
            top += self._height * view.height(obj)
        self._end_guides(guides, 0, top)
        imgui.set_cursor_screen_pos((self._left, top))

    def _end_guides(self, guides: list[float], level: int, bottom: float) -> None:
        """Draw the indent guides that end here. `guides` holds the y at which each level's guide began."""
        while len(guides) > level:
            top, x = guides.pop(), round(self._left + len(guides) * self._indent + self._pad_x + self._em / 2)
            color = imgui.get_color_u32(imgui.Col_.tree_lines)
            self._draw.add_rect_filled((x - 1, top), (x, bottom - self._em / 4), color)

    def _draw_row(self, obj: GameObject, left: float, top: float) -> None:
        view, document, unit, identity = self._view, self._view.document, self._em, obj.id
        near = top <= self._mouse_y < top + self._height
        pointed = near and not imgui.internal.is_drag_drop_active()
        switched = (identity in view.unfolded, identity in document.locked, identity in document.hidden, not obj.active)
        toggles_from = self._toggle_left(0 if pointed else (*switched[:3], True).index(True))
        start = left + unit + self._pad_x * 2
        branches = first_child(obj) is not None and view.matches is None
        was_open = branches and view.outline.is_open(obj)
        marks = row_marks(self._changes, obj, was_open) if self._changes else []
        marks_from = toggles_from - len(marks) * unit * 1.2
        room = marks_from - start - unit * 1.5
        name = "" if view.renaming is obj else elided(obj.name, room)
        live = obj.active_in_hierarchy
        color = _FAINT if not live else _DIM if switched[2] else _LINKED if origin_of(obj) else _TEXT
        if identity in document.graph.instances and prefab_of(obj).failure:
            color = _BROKEN

        flags = (_BRANCH if branches else _LEAF) | (_SELECTED if identity in document.selection.ids else 0)
        imgui.set_cursor_screen_pos((left, top))
        imgui.set_next_item_open(was_open)
        imgui.push_style_color(_TEXT_COLOR, color)
        if near:
            imgui.push_style_color(
                imgui.Col_.header_hovered,
                imgui.get_color_u32(imgui.Col_.header if flags & _SELECTED else imgui.Col_.button),
            )
        is_open = imgui.tree_node_ex(f"{_ROOM_FOR_ICON}{literal(name)}###{identity}", flags)
        imgui.pop_style_color(1 + near)
        if branches and is_open != was_open:
            view.outline.set_open(obj, is_open, below_too=imgui.get_io().key_alt)
        elif near and view.renaming is not obj:
            self._take_mouse(obj, toggles_from)
        if self._button_down:
            self._dragging.offer_objects(partial(view.with_selected, obj))
        if near:
            drops.onto_row(self._editor, view, obj, start)
            on_marks = marks_from <= imgui.get_mouse_pos().x < toggles_from
            hints = [mark.meaning for mark in marks] if on_marks else [obj.name[:400]] * (name != obj.name)
            tooltip("\n".join(hints) if pointed else "")

        icon = object_icon(obj)
        self._draw_icon(icon, start, unit * 1.1, top, _TINTS.get(icon, color) if live else color)
        if document.graph.instances and ((added := prefabs.is_added(obj)) or _holds_overrides(obj)):
            mark_override(top, top + self._height, added=added)
        if view.renaming is obj:
            self._draw_rename(obj, start + unit * 1.3, top)
            return
        for column, mark in enumerate(marks):
            tint = imgui.color_convert_float4_to_u32(mark.color)
            self._draw_icon(mark.icon, marks_from + column * unit * 1.2, unit * 1.2, top, tint)
        if view.matches is not None and (spare := room - imgui.calc_text_size(name).x - unit * 0.6) > unit * 2:
            self._draw.add_text((marks_from - spare, top + self._pad_y), _DIM, elided(place_of(obj), spare))
        if pointed:
            self._draw_toggles(obj, switched, top)
            return
        for column, on in enumerate(switched):
            if on or column == 3:
                color = _FAINT if column == 3 else _TEXT
                self._draw_icon(_TOGGLES[column][on][0], self._toggle_left(column), unit * 1.3, top, color)

    def _draw_icon(self, icon: str, left: float, width: float, top: float, color: int) -> None:
        self._draw.add_text((left + (width - imgui.calc_text_size(icon).x) // 2, top + self._pad_y), color, icon)

    def _toggle_left(self, column: int) -> float:
        return round(self._right - ((len(_TOGGLES) - column) * 1.3 + 0.15) * self._em)

    def _take_mouse(self, obj: GameObject, toggles_from: float) -> None:
        """Handle clicks. A row is selected on release, so that dragging it does not change the inspector."""
        view, io = self._view, imgui.get_io()
        if imgui.is_item_clicked() and io.mouse_pos.x < toggles_from:
            view.pressed = obj
        if view.pressed is obj and imgui.is_mouse_released(0):
            view.pressed = None
            if not (imgui.internal.is_drag_drop_active() or self._editor.service(Eyedropper).offer(obj)):
                view.choose(obj, toggle=io.key_ctrl, extend=io.key_shift)
                if io.mouse_clicked_last_count[0] == 2 and not (io.key_ctrl or io.key_shift):
                    self._editor.later(partial(self._editor.show_objects, [obj]))
        if imgui.is_mouse_released(1):
            if obj not in view.document.selection:
                view.choose(obj)
            view.wants_menu = True

    def _draw_rename(self, obj: GameObject, left: float, top: float) -> None:
        view = self._view
        imgui.set_cursor_screen_pos((left, top))
        imgui.set_next_item_width(max(self._right - left - em(0.3), em(3)))
        begins, view.rename_begins = view.rename_begins, False
        if not self._editor.service(NameField).draw("##New name", obj, start=begins):
            view.renaming = None

    def _draw_toggles(self, obj: GameObject, switched: tuple[bool, ...], top: float) -> None:
        view = self._view
        imgui.push_id(str(obj.id))
        for column, ids in enumerate((view.unfolded, view.document.locked, view.document.hidden, None)):
            on = switched[column]
            imgui.set_cursor_screen_pos((self._toggle_left(column), top))
            if not glyph_button(*_TOGGLES[column][on], theme.TEXT if on and ids else theme.DIM, em(1.3)):
                continue
            objects = [obj] if ids is view.unfolded else view.with_selected(obj)
            if ids is None:
                Objects(objects).assign("active", on)
            else:
                (ids.difference_update if on else ids.update)([each.id for each in objects])
        imgui.pop_id()

    def _draw_transform(self, obj: GameObject, left: float, top: float) -> None:
        left, one = max(min(left, self._right - em(14)), self._left), Objects([obj])
        imgui.push_id(str(obj.id))
        imgui.push_style_var_y(imgui.StyleVar_.frame_padding, self._pad_y - 1)
        for line, field in enumerate(TRANSFORM_ROWS, 1):
            imgui.set_cursor_screen_pos((left, top + line * self._height + 1))
            imgui.align_text_to_frame_padding()
            imgui.text_disabled(field_label(field))
            imgui.set_cursor_screen_pos((left + em(3.7), top + line * self._height + 1))
            draw_axes(self._editor, one, field, self._right - left - em(4))
        imgui.pop_style_var()
        imgui.pop_id()


def _holds_overrides(obj: GameObject) -> bool:
    """Whether to mark a row as overridden. An instance root includes its members, as it is often collapsed."""
    link = graph_of(obj).instances.get(obj.id)
    return prefabs.is_overridden(obj) or (link is not None and len(link.overrides) > (INSTANCE_ROOT in link.overrides))
