"""What the mouse and the keys do in the UI panel's picture, and the outlines, handles and guides over it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from imgui_bundle import ImVec2, imgui

from greenroom.editor.ui import keying, theme
from greenroom.editor.ui.widgets import em
from greenroom.features.ui.layout import Box, Layout, Node, anchor_shares
from greenroom.features.ui.widgets import Widget, lineage
from greenroom.scene.component_state import state_of

from . import placing
from .placing import Guide, Placing

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

Sides = tuple[int, int]
_HANDLES = [(x, y) for x in (-1, 1, 0) for y in (-1, 1, 0) if x or y]
_CURSORS = {
    1: imgui.MouseCursor_.resize_nwse,
    -1: imgui.MouseCursor_.resize_nesw,
    (1, 0): imgui.MouseCursor_.resize_ew,
    (0, 1): imgui.MouseCursor_.resize_ns,
}
_NUDGES = {
    imgui.Key.left_arrow: (-1, 0),
    imgui.Key.right_arrow: (1, 0),
    imgui.Key.up_arrow: (0, -1),
    imgui.Key.down_arrow: (0, 1),
}
_GUIDE, _HALO = 0xFFD85CFF, 0x90000000


@dataclass
class _Drag:
    start: ImVec2
    lead: Placing
    others: list[Placing]
    sides: Sides | None
    """None for a move."""
    neighbours: list[Box]
    has_begun: bool = False
    guides: list[Guide] = field(default_factory=list)

    @property
    def reorders(self) -> bool:
        return self.sides is None and self.lead.node.stack_axis is not None

    @property
    def label(self) -> str:
        return f"{'Reorder' if self.reorders else 'Resize' if self.sides else 'Move'} {self.lead.node.object.name}"


def _at(box: Box, sides: Sides) -> ImVec2:
    return ImVec2(*(box[axis] + (box[axis + 2] - box[axis]) * (sides[axis] + 1) / 2 for axis in (0, 1)))


class Gestures:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self.snaps = True
        self.drag: _Drag | None = None
        self._corner, self._mouse, self._density = ImVec2(), ImVec2(), 1.0
        self._under: Node | None = None

    def selected(self, layout: Layout) -> list[Node]:
        found = map(layout.nodes_by_object.get, self._editor.shown.selection.tops)
        return [
            node
            for node in found
            if node and state_of(node.part).slot >= 0 and node.scale and not self._is_locked(node)
        ]

    def _is_locked(self, node: Node) -> bool:
        locked = self._editor.shown.locked
        return bool(locked) and any(each.id in locked for each in lineage(node.object))

    def run(self, layout: Layout, corner: ImVec2, density: float) -> None:
        """Call this after the item that covers the picture. `density` is the layout's pixels in one of ImGui's."""
        self._corner, self._density = corner, density
        mouse, under, sides = (imgui.get_mouse_pos() - corner) * density, None, None
        selected = self.selected(layout)
        if imgui.is_item_hovered() and self.drag is None:
            sides = self._handle_at(selected, mouse)
            under = None if sides else self._node_at(layout, mouse)
            if imgui.is_mouse_clicked(0):
                self._press(layout, mouse, under, sides)
        elif self.drag:
            sides = self.drag.sides
            self._go_on(self.drag, mouse)
        if self.drag is None and imgui.is_window_focused():
            self._nudge(selected)
        if sides:
            imgui.set_mouse_cursor(_CURSORS[sides[0] * sides[1] or (abs(sides[0]), abs(sides[1]))])
        self._under, self._mouse = under, mouse

    def _node_at(self, layout: Layout, mouse: ImVec2) -> Node | None:
        """The topmost, except that a menu's backdrop does not keep the HUD behind it out of reach."""
        holding = [node for node in reversed(layout.nodes) if node.holds(*mouse) and not self._is_locked(node)]
        area = layout.size[0] * layout.size[1] * 0.99
        small = (node for node in holding if (node.box[2] - node.box[0]) * (node.box[3] - node.box[1]) < area)
        return next(small, holding[0] if holding else None)

    def _handle_at(self, selected: list[Node], mouse: ImVec2) -> Sides | None:
        if len(selected) != 1 or not isinstance(selected[0].part, Widget):
            return None
        box = selected[0].box
        # A small widget keeps some of itself to be moved by.
        reach = [min(em(0.45) * self._density, max((box[axis + 2] - box[axis]) / 3, 2)) for axis in (0, 1)]
        near = [
            (abs(mouse[axis] - box[axis + 2]) < reach[axis]) - (abs(mouse[axis] - box[axis]) < reach[axis])
            for axis in (0, 1)
        ]
        is_beside = any(not near[axis] and not box[axis] < mouse[axis] < box[axis + 2] for axis in (0, 1))
        return (near[0], near[1]) if any(near) and not is_beside else None

    def _press(self, layout: Layout, mouse: ImVec2, under: Node | None, sides: Sides | None) -> None:
        selection, io = self._editor.shown.selection, imgui.get_io()
        if under and (io.key_ctrl or io.key_shift):
            selection.toggle(under.object)
            return
        if not (sides or io.key_alt or (under and under.object in selection)):
            selection.set([under.object] if under else [])
        if not (selected := self.selected(layout)):
            return
        lead = under if under and under in selected else selected[-1]
        moving = [node for node in selected if node is not lead and node.stack_axis is None]
        beside = lead.parent.children if lead.parent else [node for node in layout.nodes if node.parent is None]
        boxes = [node.box for node in beside if node not in selected] + [lead.room, (0.0, 0.0, *layout.size)]
        self.drag = _Drag(mouse, Placing(lead), list(map(Placing, moving)), sides, boxes)

    def _go_on(self, drag: _Drag, mouse: ImVec2) -> None:
        editor, io, node = self._editor, imgui.get_io(), drag.lead.node
        if imgui.is_key_pressed(imgui.Key.escape) or not node.object.alive:
            editor.shown.history.rollback()
            self.drag = None
            return
        delta, drag.guides = [*(mouse - drag.start)], []
        drag.has_begun |= max(map(abs, delta)) > io.mouse_drag_threshold * self._density / 2
        is_over = not imgui.is_mouse_down(0)
        if drag.has_begun and drag.reorders:
            before, guide = placing.place_in_stack(node, [*mouse])
            drag.guides = [guide]
            if is_over:
                self.drag = None
                placing.reorder(editor.shown, node, before)
        elif drag.has_begun and imgui.is_mouse_pos_valid():
            held = int(abs(delta[0]) > abs(delta[1])) if io.key_shift and not drag.sides else None
            if self.snaps != io.key_ctrl:
                boxes = drag.neighbours if node.stack_axis is None else []
                delta, drag.guides = drag.lead.snapped(delta, drag.sides, boxes, em(0.4) * self._density)
            if held is not None:
                delta[held] = 0.0
            with keying.posed(editor):
                if drag.sides:
                    drag.lead.resize(delta, drag.sides)
                for each in () if drag.sides else (drag.lead, *drag.others):
                    each.move(delta)
        if is_over:
            editor.shown.history.commit(drag.label)
            self.drag = None

    def _nudge(self, selected: list[Node]) -> None:
        for key, way in _NUDGES.items():
            if selected and imgui.is_key_down(key):
                self._editor.hold_gesture("Nudge")
            for node in selected if imgui.is_key_pressed(key) else ():
                stride = node.scale * (10 if imgui.get_io().key_shift else 1)
                with keying.posed(self._editor):
                    Placing(node).move([each * stride for each in way])

    def _on_screen(self, point: ImVec2) -> ImVec2:
        return self._corner + point / self._density

    def _outline(self, box: Box, color: int) -> None:
        low, high = self._on_screen(ImVec2(*box[:2])), self._on_screen(ImVec2(*box[2:]))
        imgui.get_window_draw_list().add_rect(low, high, color, thickness=1.5)

    def draw(self, layout: Layout) -> None:
        drawing, accent, drag = imgui.get_window_draw_list(), imgui.get_color_u32(theme.ACCENT), self.drag
        if self._under and drag is None:
            self._outline(self._under.box, 0x90FFFFFF)
        for obj in self._editor.shown.selection.objects[:200]:
            if node := layout.nodes_by_object.get(obj):
                self._outline(node.box, accent)
        if len(selected := self.selected(layout)) == 1:
            self._draw_handles(selected[0], accent)
        if drag is None or not drag.has_begun:
            return
        box, extent = drag.lead.node.box, drag.lead.node.room if drag.reorders else (0.0, 0.0, *layout.size)
        if drag.reorders:
            x, y = self._mouse - drag.start
            self._outline((box[0] + x, box[1] + y, box[2] + x, box[3] + y), 0xC0FFFFFF)
        for axis, at in drag.guides:
            ends = [ImVec2(extent[end], at) if axis else ImVec2(at, extent[end + 1]) for end in (0, 2)]
            drawing.add_line(self._on_screen(ends[0]), self._on_screen(ends[1]), _GUIDE, 3 if drag.reorders else 1)
        if not drag.reorders:
            part = drag.lead.node.part
            numbers = part.size if drag.sides and isinstance(part, Widget) else part.offset
            imgui.set_tooltip(f"{numbers.x:g}{' x' if drag.sides else ','} {numbers.y:g}")

    def _draw_handles(self, node: Node, accent: int) -> None:
        drawing, half = imgui.get_window_draw_list(), ImVec2(em(0.2), em(0.2))
        if node.stack_axis is None:
            x, y = (round(2 * each - 1) for each in anchor_shares(node.part.anchor))
            anchor = self._on_screen(_at(node.room, (x, y)))
            drawing.add_line(anchor, self._on_screen(_at(node.box, (x, y))), accent & 0x80FFFFFF)
            drawing.add_ngon_filled(anchor, em(0.4), _HALO, 4)
            drawing.add_ngon(anchor, em(0.4), accent, 4, 1.5)
        for sides in _HANDLES if isinstance(node.part, Widget) else ():
            middle = self._on_screen(_at(node.box, sides))
            drawing.add_rect_filled(middle - half, middle + half, 0xFFFFFFFF)
            drawing.add_rect(middle - half, middle + half, accent)
