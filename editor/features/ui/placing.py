"""The edits that moving, resizing, reordering and anchoring make. Boxes are in the pixels of a layout."""

from collections.abc import Sequence
from typing import NamedTuple

from greenroom.editor.model import operations
from greenroom.editor.model.document import Document
from greenroom.features.text.text import Text
from greenroom.features.ui.layout import Box, Node, anchor_shares
from greenroom.features.ui.widgets import LONGEST, Panel, Widget
from greenroom.scene.component_state import state_of
from greenroom.scene.internal import next_sibling

MODES = ("width_mode", "height_mode")
_GRID, _SMALLEST = 4, 8


class Guide(NamedTuple):
    axis: int
    at: float


def _assign(part: Widget | Text, name: str, value: object) -> None:
    """An unchanged field must not become an override."""
    if state_of(part).stored(name) != value:
        setattr(part, name, value)


def _whole(units: float) -> float:
    return float(min(max(round(units), -LONGEST), LONGEST))


def _lines(box: Box, axis: int) -> tuple[float, float, float]:
    return box[axis], (box[axis] + box[axis + 2]) / 2, box[axis + 2]


def _offset_for(node: Node, anchor: str, axis: int, start: float, length: float) -> float:
    margin, room = node.part.margin * node.scale, node.room
    spare = room[axis + 2] - room[axis] - 2 * margin - length
    return _whole((start - room[axis] - margin - spare * anchor_shares(anchor)[axis]) / node.scale)


class Placing:
    """One node, with the box and the fields that it had when a drag began."""

    def __init__(self, node: Node) -> None:
        self.node, state = node, state_of(node.part)
        self._offset = state.stored("offset")
        is_widget = isinstance(node.part, Widget)
        self._size = state.stored("size") if is_widget else (0.0, 0.0)
        self._modes = [state.stored(name) if is_widget else "fit" for name in MODES]

    def snapped(
        self, delta: Sequence[float], sides: tuple[int, int] | None, others: list[Box], reach: float
    ) -> tuple[list[float], list[Guide]]:
        """Pull a move, or a resize by those sides, to the edges and middles of other boxes, or else to the grid."""
        found, guides, node = list(delta), [], self.node
        for axis in (0, 1):
            own = _lines(node.box, axis)
            moving = own if sides is None else [own[sides[axis] + 1]] * abs(sides[axis])
            lines = [line for box in others for line in _lines(box, axis)]
            pulls = [(line - each - delta[axis], line) for each in moving for line in lines]
            pull, line = min(pulls, key=lambda each: abs(each[0]), default=(reach, 0.0))
            if abs(pull) < reach:
                found[axis] += pull
                guides.append(Guide(axis, line))
            else:
                base = self._offset[axis] * node.scale if sides is None else (own[2] - own[0]) * sides[axis]
                found[axis] = round((base + delta[axis]) / (cell := _GRID * node.scale)) * cell - base
        return found, guides

    def move(self, delta: Sequence[float]) -> None:
        """What fills an axis stays where it is along it."""
        moved = [
            start if mode == "fill" or not by else _whole(start + by / self.node.scale)
            for start, by, mode in zip(self._offset, delta, self._modes, strict=True)
        ]
        _assign(self.node.part, "offset", tuple(moved))

    def resize(self, delta: Sequence[float], sides: tuple[int, int]) -> None:
        """`sides` has -1, 0 or 1 for each axis. The far side stays, unless a row or a column places it."""
        node, size, offset = self.node, list(self._size), list(self._offset)
        for axis in (axis for axis in (0, 1) if sides[axis]):
            low, _, high = _lines(node.box, axis)
            growth = delta[axis] * sides[axis] * (2 if self._is_centred(axis) else 1)
            size[axis] = max(_whole((high - low + growth) / node.scale), _SMALLEST)
            if node.stack_axis is None:
                length = size[axis] * node.scale
                offset[axis] = _offset_for(
                    node, node.part.anchor, axis, low if sides[axis] > 0 else high - length, length
                )
            _assign(node.part, MODES[axis], "fixed")
        _assign(node.part, "size", tuple(size))
        _assign(node.part, "offset", tuple(offset))

    def _is_centred(self, axis: int) -> bool:
        stack, panel = self.node.stack_axis, self.node.parent and self.node.parent.part
        if stack is None or not isinstance(panel, Panel):
            return False
        return (panel.justify if axis == stack else panel.align) == "center"


def place_in_stack(node: Node, point: Sequence[float]) -> tuple[Node | None, Guide]:
    """The sibling before which a node that is dropped at a point goes, or None for last, and a line to mark that."""
    axis, siblings = node.stack_axis or 0, node.parent.children if node.parent else [node]
    index = sum(_lines(each.box, axis)[1] < point[axis] for each in siblings)
    end = siblings[index - 1].box[axis + 2] if index else siblings[0].box[axis]
    before = siblings[index] if index < len(siblings) else None
    return before, Guide(axis, (end + before.box[axis]) / 2 if before else end)


def reorder(document: Document, node: Node, before: Node | None) -> None:
    siblings = node.parent.children if node.parent else [node]
    if before is node or before is (*siblings, None)[siblings.index(node) + 1]:
        return
    beside = (before or siblings[-1]).object
    if beside.parent is not None and not (node.parent and beside is node.parent.object):
        operations.reparent(
            document, [node.object], beside.parent, beside if before else next_sibling(beside), keep_world=False
        )


def set_anchor(node: Node, anchor: str, *, stay: bool) -> None:
    """Send a node to an anchor or, with `stay`, keep it where it is and have it follow that anchor from now on."""
    part, box = node.part, node.box
    lengths = [box[axis + 2] - box[axis] for axis in (0, 1)]
    offset = [_offset_for(node, anchor, axis, box[axis], lengths[axis]) if stay else 0.0 for axis in (0, 1)]
    for axis, name in enumerate(MODES if isinstance(part, Widget) else ()):
        if getattr(part, name) == "fill":
            offset[axis] = 0.0
    _assign(part, "anchor", anchor)
    _assign(part, "offset", tuple(offset))


def toggle_fill(widget: Widget, axis: int) -> None:
    fills = getattr(widget, MODES[axis]) != "fill"
    setattr(widget, MODES[axis], "fill" if fills else "fixed")
    if fills:
        _assign(widget, "offset", tuple([0.0 if each == axis else widget.offset[each] for each in (0, 1)]))
