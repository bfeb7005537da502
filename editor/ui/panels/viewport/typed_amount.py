"""The number that is typed during a drag."""

from imgui_bundle import imgui

_LONGEST = 12
"""In characters. It keeps a held key from typing a number that the scene could not hold."""


class TypedAmount:
    def __init__(self) -> None:
        self._digits, self._negative = "", False

    @property
    def text(self) -> str:
        return "-" * self._negative + self._digits

    def value(self) -> float | None:
        """None if nothing is typed, and 0 if there is only a minus or a point so far."""
        if not self.text:
            return None
        return float(self.text) + 0.0 if self._digits.strip(".") else 0.0

    def read_keys(self) -> None:
        # As for a text field, ImGui then keeps characters and Backspace in order, even after a slow frame.
        imgui.get_current_context().platform_ime_data.want_text_input = True
        # Characters rather than keys, so that the keypad and every keyboard layout work.
        for character in map(chr, imgui.get_io().input_queue_characters):
            if character == "-":
                self._negative = not self._negative
            elif character in ".," and "." not in self._digits:
                self._digits += "."
            elif character in "0123456789" and len(self._digits) < _LONGEST:
                self._digits += character
        if imgui.is_key_pressed(imgui.Key.backspace):
            self._negative &= bool(self._digits)
            self._digits = self._digits[:-1]
