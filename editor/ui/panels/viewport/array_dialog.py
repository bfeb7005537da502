"""Asks how many copies to make, and how far apart."""

from collections.abc import Callable
from functools import partial
from math import isfinite, prod

from imgui_bundle import imgui

from ... import theme
from ...dialogs import Dialog, enter_pressed
from ...widgets import em, note


class ArrayDialog(Dialog):
    title = "Duplicate in an array"

    def __init__(self, spacing: list[float], make: Callable[[list[int], list[float]], object]) -> None:
        self._counts, self._spacing, self._make = [5, 1, 1], spacing, make

    def draw(self) -> None:
        imgui.set_cursor_pos_x(em(2.6))
        imgui.text_disabled("Count")
        imgui.same_line(em(11))
        imgui.text_disabled("Spacing")
        for axis, name in enumerate("XYZ"):
            imgui.align_text_to_frame_padding()
            imgui.text_colored(theme.AXES[axis], name)
            imgui.same_line(em(2.6))
            imgui.set_next_item_width(em(7.6))
            self._counts[axis] = max(imgui.input_int(f"##Count {name}", self._counts[axis])[1], 1)
            imgui.same_line(em(11))
            imgui.set_next_item_width(em(7.6))
            spacing = imgui.input_double(f"##Spacing {name}", self._spacing[axis], 0, 0, "%.10g m")[1]
            self._spacing[axis] = spacing if isfinite(spacing) else self._spacing[axis]
        copies = prod(self._counts) - 1
        note(f"The selection and {copies:,} {'copy' if copies == 1 else 'copies'}.")
        imgui.spacing()
        pressed = self.buttons(["Duplicate", "Cancel"])
        if pressed == "Cancel":
            self.close()
        elif pressed or enter_pressed():
            self.close(partial(self._make, self._counts, self._spacing))
