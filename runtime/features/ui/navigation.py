"""Finds the control that the focus moves to."""

from .layout import Box, Node

DIRECTIONS = {"left": (0, -1), "right": (0, 1), "up": (1, -1), "down": (1, 1)}
"""The axis and the sign of each."""


def _middle(box: Box, axis: int) -> float:
    return (box[axis] + box[axis + 2]) / 2


def neighbour(start: Node, controls: list[Node], direction: str) -> Node:
    """The nearest that way, with those in line preferred. Past the last, it wraps round to the farthest behind."""
    (axis, sign), box = DIRECTIONS[direction], start.box
    other, ahead, behind = 1 - axis, [], []
    for index, node in enumerate(controls):
        aside = max(node.box[other] - box[other + 2], box[other] - node.box[other + 2], 0.0)
        onwards = (_middle(node.box, axis) - _middle(box, axis)) * sign
        lengths = node.box[axis + 2] - node.box[axis] + box[axis + 2] - box[axis]
        # Of two that lie one above the other, the wider is not to the left or the right.
        if node is start or abs(onwards) < lengths * 0.45:
            continue
        cost = onwards + 3 * aside, abs(_middle(node.box, other) - _middle(box, other)), index
        if onwards > 0:
            ahead.append(cost)
        elif axis or not aside:
            behind.append(cost)
    return controls[min(ahead or behind)[2]] if ahead or behind else start
