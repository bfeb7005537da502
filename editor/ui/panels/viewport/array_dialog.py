"""Asks how many copies to make, and how far apart."""

from collections.abc import Callable
from functools import partial
from itertools import islice, product
from math import isfinite, prod

import numpy as np
from imgui_bundle import imgui

from greenroom.editor.ui import theme
from greenroom.editor.ui.dialogs import Dialog, enter_pressed
from greenroom.editor.ui.widgets import em, note
from greenroom.scene.columns import Floats

_MOST_PREVIEWED = 2_000


class ArrayDialog(Dialog):
    title = "Duplicate in an array"

    def __init__(self, box: Floats, make: Callable[[list[int], list[float]], object]) -> None:
        self._box, self._counts, self._make = box, [5, 1, 1], make
        self._spacing = [round(size, 4) or 1.0 for size in (box[1] - box[0]).tolist()]

    def boxes(self) -> Floats:
        """The bounding boxes of the copies, for the preview."""
        ranges = (range(min(count, _MOST_PREVIEWED)) for count in self._counts)
        cells = np.array(list(islice(product(*ranges), 1, _MOST_PREVIEWED))).reshape(-1, 1, 3)
        boxes: Floats = self._box + cells * self._spacing
        return boxes

    def draw(self) -> None:
        imgui.set_cursor_pos_x(em(2.6))
        imgui.text_disabled("Count")
        imgui.same_line(em(11))
        imgui.text_disabled("Spacing")
        imgui.push_item_flag(imgui.ItemFlags_.live_edit_on_input_scalar, True)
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
        imgui.pop_item_flag()
        copies = prod(self._counts) - 1
        note(f"The selection and {copies:,} {'copy' if copies == 1 else 'copies'}.")
        imgui.spacing()
        pressed = self.buttons(["Duplicate", "Cancel"])
        if pressed == "Cancel":
            self.close()
        elif pressed or enter_pressed():
            self.close(partial(self._make, self._counts, self._spacing))
