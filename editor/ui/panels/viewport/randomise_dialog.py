"""Asks how much to vary the selection, and shows the result in the scene meanwhile."""

from __future__ import annotations

from copy import deepcopy
from typing import TYPE_CHECKING

from imgui_bundle import imgui

from greenroom.editor.model import operations
from greenroom.editor.model.labels import counted
from greenroom.editor.model.placing.randomising import Variation, hold_count, randomise
from greenroom.editor.ui.dialogs import Dialog, enter_pressed
from greenroom.editor.ui.widgets import checkbox, em, note

from .array_dialog import draw_label, draw_numbers
from .stage import Stage

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor


class RandomiseDialog(Dialog):
    title = "Randomise"

    def __init__(self, editor: Editor, variation: Variation) -> None:
        self._editor, self._stage, self._variation = editor, editor.service(Stage), variation
        self._history, movable = self._stage.document.history, self._stage.row_flags.movable
        hold_count(len(movable))
        self._objects = operations.in_tree_order(movable)
        self._shown: Variation | None = None
        self._history.commit()

    def draw(self) -> None:
        variation = self._variation
        variation.position = draw_numbers("Position", variation.position, "%.4g m", 0, 1e6)
        variation.turn = draw_numbers("Turn", variation.turn, "%.4g°", 0, 180)
        variation.scale = draw_numbers("Scale", [variation.scale * 100], "%.4g %%", 0, 95)[0] / 100
        variation.tint = draw_numbers("Tint", [variation.tint * 100], "%.4g %%", 0, 100)[0] / 100
        draw_label("Seed")
        imgui.set_next_item_width(em(7.6))
        variation.seed = imgui.input_int("##Seed", variation.seed)[1]
        variation.keep_on_ground = checkbox("Keep the height above the ground", variation.keep_on_ground)[1]
        note(f"{counted(len(self._objects), 'object')}, each varied by up to this much.")
        imgui.spacing()
        pressed = self.buttons(["Randomise", "Cancel"])
        if pressed == "Cancel":
            self.escape()
        elif pressed or enter_pressed():
            self._take_back()
            self.close(self._keep)
        elif not self.closed:
            self._preview()

    def escape(self) -> None:
        self._take_back()
        self.close()

    def _take_back(self) -> None:
        if self._history.previewing:
            self._history.rollback()

    def _preview(self) -> None:
        if self._shown != self._variation or not self._history.previewing:
            self._take_back()
            self._shown, self._history.previewing = deepcopy(self._variation), True
            try:
                self._vary()
            except BaseException:
                self.escape()
                raise
        self._editor.hold_gesture()

    def _vary(self) -> None:
        if objects := [obj for obj in self._objects if obj.alive]:
            flags = self._stage.row_flags
            randomise(objects, self._variation, self._stage.shapes, flags.hidden | flags.selected)

    def _keep(self) -> None:
        with self._history.step("Randomise"):
            self._vary()
