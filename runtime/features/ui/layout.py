"""Works out where each widget and label is, in a view of a given size. It needs no GL, and rounds nothing."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from greenroom.assets.cache import Assets
from greenroom.core.errors import GreenroomError
from greenroom.features.text.layout import LINE_HEIGHT, face_of, lay_out
from greenroom.features.text.text import Text
from greenroom.scene.component_state import state_of
from greenroom.scene.objects import GameObject

from .widgets import Button, Control, Lettered, Panel, Picture, Slider, TextBox, Toggle, Widget

Box = tuple[float, float, float, float]
"""Left, top, right and bottom."""
Pair = tuple[float, float]
SWITCH = (48.0, 28.0)
"""The size of a Toggle's switch."""
KNOB = 22.0
TEXT_INSET = 14.0
"""Between a TextBox's sides and its text, and between a Toggle's words and its switch."""
_SHARES = {"start": 0.0, "center": 0.5, "end": 1.0, "spread": 0.0}


@dataclass(eq=False, slots=True)
class Node:
    """A widget or a label that shows."""

    part: Widget | Text
    parent: Node | None
    words: str
    children: list[Node] = field(default_factory=list)
    scale: float = 1.0
    """Pixels in a unit."""
    opacity: float = 1.0
    disabled: bool = False
    wanted: Pair = (0.0, 0.0)
    """Its size in units, unless it fills."""
    box: Box = (0.0, 0.0, 0.0, 0.0)
    """In pixels."""
    room: Box = (0.0, 0.0, 0.0, 0.0)
    """The box that it is anchored in."""

    @property
    def object(self) -> GameObject:
        return self.part.object

    @property
    def stack_axis(self) -> int | None:
        """0 if it is placed by a row, and 1 by a column."""
        return _axis_of(self.parent.part) if self.parent else None

    @property
    def takes_focus(self) -> bool:
        return isinstance(self.part, Control) and not self.disabled and self.opacity > 0

    @property
    def stops_clicks(self) -> bool:
        part = self.part
        if isinstance(part, Text) or part.click_through or not self.opacity:
            return False
        return not isinstance(part, Panel) or bool(part.skin) or part.color[3] > 0

    def holds(self, x: float, y: float) -> bool:
        return self.box[0] <= x < self.box[2] and self.box[1] <= y < self.box[3]

    def is_within(self, top: Node) -> bool:
        node: Node | None = self
        while node is not None and node is not top:
            node = node.parent
        return node is top


class Layout:
    def __init__(self, nodes: list[Node], size: Pair, assets: Assets) -> None:
        self.nodes = nodes
        """Parents first, which is the order of drawing."""
        self.size = size
        self.nodes_by_object = {node.object: node for node in reversed(nodes)}
        panels = [(node, node.part) for node in nodes if isinstance(node.part, Panel)]
        self.menus = [node for node, panel in panels if panel.menu]
        self.pauses = any(panel.pauses for _, panel in panels)
        for node in reversed(nodes):
            node.wanted = _wanted(node, assets)
        for node in nodes:
            part, parent = node.part, node.parent
            if isinstance(part, Widget):
                node.opacity, node.disabled = part.opacity, getattr(part, "disabled", False)
                node.scale = min(size) / max(part.reference_size, 1) if part.reference_size else 1.0
            if parent is None:
                _anchor(node, (0.0, 0.0, *size))
            else:
                node.scale, node.opacity = parent.scale, node.opacity * parent.opacity
                node.disabled |= parent.disabled
            if node.children:
                _place_children(node)

    def node_of(self, widget: Widget | None) -> Node | None:
        obj = state_of(widget).object if widget else None
        node = self.nodes_by_object.get(obj) if obj else None
        return node if node and node.part is widget else None

    def reaches(self, node: Node) -> bool:
        """Whether input may get to it. While a menu is open, that is only what the menu holds."""
        return not self.menus or node.is_within(self.menus[-1])

    def at(self, x: float, y: float) -> Node | None:
        """What takes a click at a pixel. An open menu takes those that miss it, and a control those on its parts."""
        for node in reversed(self.nodes):
            if node.holds(x, y) and node.stops_clicks:
                above: Node | None = node
                while above is not None and not isinstance(above.part, Control):
                    above = above.parent
                return above or node
            if self.menus and node is self.menus[-1]:
                return node
        return None


@lru_cache(maxsize=8192)
def text_size(text: str, face: Any, bold: bool = False, wrap: float = 0.0) -> Pair:
    """In font sizes."""
    laid = lay_out(text, face, bold=bold, wrap=wrap)
    return laid.width, max(laid.height, LINE_HEIGHT)


def anchor_shares(anchor: str) -> Pair:
    across = 0.0 if "left" in anchor else 1.0 if "right" in anchor else 0.5
    return across, 0.0 if "top" in anchor else 1.0 if "bottom" in anchor else 0.5


def knob_travel(node: Node) -> tuple[float, float, float]:
    """For a Slider, in pixels: where its knob's centre begins and ends, and the knob's radius."""
    left, top, right, bottom = node.box
    radius = min(KNOB * node.scale, bottom - top, right - left) / 2
    return left + radius, right - radius, radius


def _axis_of(part: Widget | Text) -> int | None:
    return {"row": 0, "column": 1}.get(part.layout) if isinstance(part, Panel) else None


def _fills(node: Node, axis: int) -> bool:
    return isinstance(node.part, Widget) and (node.part.height_mode if axis else node.part.width_mode) == "fill"


def _padding(part: Widget | Text) -> Any:
    return state_of(part).stored("padding") if isinstance(part, Panel) else (0.0, 0.0)


def _wanted(node: Node, assets: Assets) -> Pair:
    part = node.part
    if isinstance(part, Text):
        width, height = text_size(node.words, face_of(part.font, assets), part.bold, part.wrap)
        return width * part.size, height * part.size
    width, height = state_of(part).stored("size")
    if part.width_mode == part.height_mode == "fixed":
        return width, height
    content = _content(node, assets) or (width, height)
    return width if part.width_mode == "fixed" else content[0], height if part.height_mode == "fixed" else content[1]


def _content(node: Node, assets: Assets) -> Pair | None:
    """The size that fits what a widget holds. None if that gives it no size."""
    part, sizes = node.part, []
    if isinstance(part, Picture) and part.image:
        with suppress(GreenroomError):
            sizes.append(assets.image(state_of(part).stored("image")).pixels.shape[1::-1])
    if isinstance(part, Lettered) and node.words and not isinstance(part, TextBox):
        width, height = text_size(node.words, face_of(part.font, assets), isinstance(part, Button))
        extra = (SWITCH[0] + TEXT_INSET, 0.5 * part.font_size) if isinstance(part, Toggle) else None
        across, down = extra or (2 * part.font_size, part.font_size)
        sizes.append((width * part.font_size + across, height * part.font_size + down))
    axis, padding = _axis_of(part), _padding(part)
    if node.children and not isinstance(part, Slider):
        held = []
        for each in (0, 1):
            if axis is None:
                length = max(_reach(child, each) for child in node.children)
            elif each == axis and isinstance(part, Panel):
                length = sum(child.wanted[each] + part.gap for child in node.children) - part.gap
            else:
                length = max(child.wanted[each] for child in node.children)
            held.append(length + 2 * padding[each])
        sizes.append((held[0], held[1]))
    return (max(each[0] for each in sizes), max(each[1] for each in sizes)) if sizes else None


def _reach(node: Node, axis: int) -> float:
    """The room that an anchored child needs."""
    share, offset = anchor_shares(node.part.anchor)[axis], state_of(node.part).stored("offset")[axis]
    inwards: float = 2 * abs(offset) if share == 0.5 else max(offset * (1 - 2 * share), 0)
    return node.wanted[axis] + 2 * node.part.margin + inwards


def _anchor(node: Node, room: Box) -> None:
    scale, part, spans = node.scale, node.part, []
    for axis, share in enumerate(anchor_shares(part.anchor)):
        free = room[axis + 2] - room[axis] - 2 * part.margin * scale
        length = max(free, 0.0) if _fills(node, axis) else node.wanted[axis] * scale
        start = room[axis] + (part.margin + state_of(part).stored("offset")[axis]) * scale + (free - length) * share
        spans.append((start, start + length))
    node.room, node.box = room, (spans[0][0], spans[1][0], spans[0][1], spans[1][1])


def _place_children(node: Node) -> None:
    part, scale, children = node.part, node.scale, node.children
    (left, top, right, bottom), (across, down) = node.box, _padding(part)
    room = left + across * scale, top + down * scale, right - across * scale, bottom - down * scale
    for child in children:
        child.scale, child.room = scale, room
    if (axis := _axis_of(part)) is None or not isinstance(part, Panel):
        for child in children:
            _anchor(child, room)
        return
    other, gap, fillers = 1 - axis, part.gap * scale, sum(_fills(child, axis) for child in children)
    taken = sum(child.wanted[axis] * scale for child in children if not _fills(child, axis))
    spare = room[axis + 2] - room[axis] - taken - gap * (len(children) - 1)
    filling, spare = (max(spare, 0.0) / fillers, min(spare, 0.0)) if fillers else (0.0, spare)
    if part.justify == "spread" and len(children) > 1:
        gap += max(spare, 0.0) / (len(children) - 1)
    along, breadth = room[axis] + spare * _SHARES[part.justify], max(room[other + 2] - room[other], 0.0)
    for child in children:
        length = filling if _fills(child, axis) else child.wanted[axis] * scale
        thickness = breadth if _fills(child, other) else child.wanted[other] * scale
        beside = room[other] + (breadth - thickness) * _SHARES[part.align]
        x, y, width, height = (beside, along, thickness, length) if axis else (along, beside, length, thickness)
        shift = state_of(child.part).stored("offset")
        x, y = x + shift[0] * scale, y + shift[1] * scale
        child.box, along = (x, y, x + width, y + height), along + length + gap
