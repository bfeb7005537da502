"""Asks how to rename several objects, and previews their new names."""

from functools import partial

from imgui_bundle import imgui

from greenroom.editor.model import operations, renaming
from greenroom.editor.model.document import Document
from greenroom.editor.ui import theme
from greenroom.editor.ui.dialogs import Dialog
from greenroom.editor.ui.widgets import colored, elided, em, note, visible_rows
from greenroom.scene.objects import GameObject

_MOST_DIGITS = 9


class RenameDialog(Dialog):
    size = (34.0, 31.0)

    def __init__(self, document: Document, objects: list[GameObject] | None = None) -> None:
        """Numbers `objects` in their order or, without them, the selection in the hierarchy's."""
        self._document, self._objects = document, objects or operations.in_tree_order(document.selection.objects)
        self.title = f"Rename {len(self._objects):,} objects"
        self._preview(renaming.Rule())

    def _preview(self, rule: renaming.Rule) -> None:
        self._objects = [obj for obj in self._objects if obj.alive]
        self._rule = rule
        self._rows = [(obj.name, wanted, name) for obj, wanted, name in renaming.plan(self._objects, rule)]
        self._changed = sum(old != name for old, _, name in self._rows)
        self._taken = sum(wanted not in ("", name) for _, wanted, name in self._rows)

    def draw(self) -> None:
        if (rule := self._draw_rule(self._rule)) != self._rule:
            self._preview(rule)
        self._draw_rows()
        taken = f" {self._taken:,} will get a free name instead of a taken one." if self._taken else ""
        note(f"{self._changed:,} of {len(self._rows):,} will change.{taken}")
        self.offer({"Rename": partial(renaming.rename_all, self._document, self._objects, self._rule), "Cancel": None})

    def _draw_rule(self, rule: renaming.Rule) -> renaming.Rule:
        _label("Name")
        if imgui.is_window_appearing():
            imgui.set_keyboard_focus_here()
        pattern = imgui.input_text("##Pattern", rule.pattern, imgui.InputTextFlags_.auto_select_all)[1]
        imgui.set_cursor_pos_x(em(7))
        note("{name} is the present name, and {n} the number.")
        _label("Replace", em(10))
        find = imgui.input_text("##Find", rule.find)[1]
        _label("with", beside=True)
        replacement = imgui.input_text("##Replacement", rule.replacement)[1]
        imgui.push_item_flag(imgui.ItemFlags_.live_edit_on_input_scalar, True)
        _label("First number", em(10))
        start = imgui.input_int("##Start", rule.start)[1]
        _label("Digits", beside=True)
        digits = imgui.input_int("##Digit count", rule.digits)[1]
        imgui.pop_item_flag()
        return renaming.Rule(pattern, find, replacement, max(start, 0), min(max(digits, 1), _MOST_DIGITS))

    def _draw_rows(self) -> None:
        imgui.spacing()
        height = -imgui.get_frame_height_with_spacing() - imgui.get_text_line_height_with_spacing()
        if imgui.begin_child("Preview", (0, height), imgui.ChildFlags_.borders):
            half = imgui.get_content_region_avail().x / 2
            for index in visible_rows(len(self._rows)):
                old, wanted, name = self._rows[index]
                with colored(text=theme.DIM):
                    imgui.text_unformatted(elided(old, half - em(1)))
                imgui.same_line(half)
                reason = f"{elided(wanted, em(5))} is taken" if wanted else "cannot be empty"
                remark = "" if wanted == name else f"  ({reason})"
                with colored(text=theme.WARNING if remark else theme.DIM if name == old else theme.TEXT):
                    imgui.text_unformatted(elided(name, half - imgui.calc_text_size(remark).x) + remark)
        imgui.end_child()


def _label(text: str, width: float = -1, *, beside: bool = False) -> None:
    """Label the next field, in the first column or the second."""
    if beside:
        imgui.same_line(em(18))
    imgui.align_text_to_frame_padding()
    imgui.text_unformatted(text)
    imgui.same_line(em(21.5 if beside else 7))
    imgui.set_next_item_width(width)
