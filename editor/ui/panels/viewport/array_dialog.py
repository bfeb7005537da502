"""Asks how many copies to make, and where: in a block, along a line or round a circle."""

from collections.abc import Callable
from functools import partial
from math import isfinite

import numpy as np
from imgui_bundle import imgui

from greenroom.editor.model.placing.arrays import MOST_IN_A_CIRCLE, Block, Circle
from greenroom.editor.ui import theme
from greenroom.editor.ui.dialogs import Dialog
from greenroom.editor.ui.widgets import checkbox, em, flat_button, note
from greenroom.scene.columns import Floats
from greenroom.spatial.rays import AXES

from .debug_draw import frame

_MOST_PREVIEWED = 2_000
_FARTHEST = 1e9


def draw_label(text: str) -> None:
    imgui.align_text_to_frame_padding()
    imgui.text_colored(theme.LABEL, text)
    imgui.same_line(em(5.2))


def draw_numbers(label: str, values: list[float], shown: str, least: float, most: float) -> list[float]:
    """A row of one number, or of three for X, Y and Z, which take effect as they are typed."""
    draw_label(label)
    imgui.push_item_flag(imgui.ItemFlags_.live_edit_on_input_scalar, True)
    found = []
    for axis, value in enumerate(values):
        imgui.set_next_item_width(em(5 if len(values) > 1 else 7.6))
        name = f"##{label} {'XYZ'[axis]}" if len(values) > 1 else f"##{label}"
        typed = imgui.input_double(name, value, 0, 0, shown)[1]
        found.append(min(max(typed, least), most) if isfinite(typed) else value)
        imgui.same_line(0, em(0.2))
    imgui.new_line()
    imgui.pop_item_flag()
    return found


class ArrayDialog(Dialog):
    title = "Duplicate in an array"

    def __init__(self, box: Floats, step: Floats, make: Callable[[Block | Circle], object]) -> None:
        """`step` is the offset that puts a copy end to end with the selection."""
        self._box, self._counts, self._make = box, [5, 1, 1], make
        self._spacing = [round(size, 4) or 1.0 for size in (box[1] - box[0]).tolist()]
        self._kind, self._step = "Block", (step.round(6) + 0.0).tolist()
        self._count, self._axis, self._degrees, self._rise, self._turns = 8, 1, 360.0, 0.0, True
        self._to_centre = [0.0, 0.0, -round(2 * max(self._spacing[0], self._spacing[2]), 2)]
        self._previewed: tuple[object, Floats] = None, np.zeros((0, 3, 4))

    @property
    def pattern(self) -> Block | Circle:
        if self._kind == "Block":
            return Block(self._counts, np.diag(self._spacing))
        if self._kind == "Line":
            return Block(self._counts[:1], np.array([self._step]))
        middle = self._box.mean(axis=0).round(6)
        pivot = None if self._turns else middle
        return Circle(self._count, middle + self._to_centre, AXES[self._axis], self._degrees, self._rise, pivot)

    def boxes(self) -> Floats:
        """For the preview: the matrices that take a box of half size 1 to each copy's bounds."""
        if self._previewed[0] != (key := repr(self.pattern)):
            own = frame(self._box.mean(axis=0), np.diag(self._box[1] - self._box[0]) / 2)
            self._previewed = key, self.pattern.matrices(_MOST_PREVIEWED) @ np.vstack([own, (0, 0, 0, 1)])
        return self._previewed[1]

    def draw(self) -> None:
        for kind in ("Block", "Line", "Circle"):
            if flat_button(kind, "", em(6.5), on=kind == self._kind):
                self._kind = kind
            imgui.same_line(0, em(0.2))
        imgui.new_line()
        imgui.push_item_flag(imgui.ItemFlags_.live_edit_on_input_scalar, True)
        {"Block": self._draw_block, "Line": self._draw_line, "Circle": self._draw_circle}[self._kind]()
        imgui.pop_item_flag()
        copies = self.pattern.copies
        note(f"The selection and {copies:,} {'copy' if copies == 1 else 'copies'}.")
        imgui.spacing()
        self.offer({"Duplicate": partial(self._make, self.pattern), "Cancel": None})

    def _draw_block(self) -> None:
        imgui.set_cursor_pos_x(em(2.6))
        imgui.text_disabled("Count")
        imgui.same_line(em(11))
        imgui.text_disabled("Spacing")
        for axis, name in enumerate("XYZ"):
            imgui.align_text_to_frame_padding()
            imgui.text_colored(theme.AXES[axis], name)
            imgui.same_line(em(2.6))
            imgui.set_next_item_width(em(7.6))
            if not axis and imgui.is_window_appearing():
                imgui.set_keyboard_focus_here()
            self._counts[axis] = max(imgui.input_int(f"##Count {name}", self._counts[axis])[1], 1)
            imgui.same_line(em(11))
            imgui.set_next_item_width(em(7.6))
            spacing = imgui.input_double(f"##Spacing {name}", self._spacing[axis], 0, 0, "%.10g m")[1]
            self._spacing[axis] = spacing if isfinite(spacing) else self._spacing[axis]

    def _draw_line(self) -> None:
        self._counts[0] = _draw_count(self._counts[0])
        self._step = draw_numbers("Step", self._step, "%.10g m", -_FARTHEST, _FARTHEST)

    def _draw_circle(self) -> None:
        self._count = min(_draw_count(self._count), MOST_IN_A_CIRCLE)
        draw_label("Axis")
        for axis, name in enumerate("XYZ"):
            if flat_button(f"{name}###About {name}", "", em(2.4), on=axis == self._axis):
                self._axis = axis
            imgui.same_line(0, em(0.2))
        imgui.new_line()
        self._to_centre = draw_numbers("To centre", self._to_centre, "%.10g m", -_FARTHEST, _FARTHEST)
        (self._degrees,) = draw_numbers("Arc", [self._degrees], "%.10g°", -1e6, 1e6)
        (self._rise,) = draw_numbers("Rise", [self._rise], "%.10g m", -_FARTHEST, _FARTHEST)
        self._turns = checkbox("Turn the copies", self._turns)[1]


def _draw_count(count: int) -> int:
    draw_label("Count")
    imgui.set_next_item_width(em(7.6))
    return max(imgui.input_int("##Count", count)[1], 1)
