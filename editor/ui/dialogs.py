"""Modal dialogs, shown one at a time."""

from collections.abc import Callable, Mapping
from functools import partial

from imgui_bundle import imgui

from greenroom.core.errors import GreenroomError

from . import theme
from .widgets import colored, em, literal, note, primary_button

Action = Callable[[], object]


class Dialog:
    title = ""
    size = (0.0, 0.0)
    """In font heights; zeros to fit the content."""
    corner: tuple[float, float] | None = None
    """A position to use instead of the centre. The background is then not dimmed, so a preview stays visible."""
    guards_work = False
    """Whether unsaved work depends on the answer. If so, closing the window does not dismiss the dialog."""
    closed = False
    outcome: Action | None = None

    def draw(self) -> None:
        raise NotImplementedError

    def close(self, then: Action | None = None) -> None:
        """Close the dialog. `then` runs once it is gone, and may open another."""
        self.closed, self.outcome = True, then

    def escape(self) -> None:
        self.close()

    def buttons(self, labels: list[str]) -> str | None:
        """Draw a right-aligned row of buttons, the first highlighted. Returns the label that was pressed."""
        spacing = imgui.get_style().item_spacing.x
        widths = [max(em(5.5), imgui.calc_text_size(label).x + em(1.5)) for label in labels]
        spare = imgui.get_content_region_avail().x - sum(widths) - spacing * (len(labels) - 1)
        imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + max(spare, 0))
        pressed = None
        for index, (label, width) in enumerate(zip(labels, widths, strict=True)):
            if index:
                imgui.same_line()
            if imgui.button(label, (width, 0)) if index else primary_button(label, width):
                pressed = label
        return pressed

    def offer(self, answers: Mapping[str, Action | None]) -> None:
        """Draw a button for each answer, and close with the one that is chosen. Enter chooses the first."""
        if pressed := self.buttons(list(answers)):
            self.close(answers[pressed])
        elif enter_pressed():
            self.close(next(iter(answers.values())))


class Question(Dialog):
    """A question with buttons. Enter picks the first answer. Escape picks "Cancel" if present, else just closes."""

    def __init__(self, title: str, text: str, answers: Mapping[str, Action | None]) -> None:
        self.title, self._text, self._answers = title, text, answers

    def draw(self) -> None:
        imgui.push_text_wrap_pos(em(30))
        imgui.text_unformatted(self._text)
        imgui.pop_text_wrap_pos()
        imgui.dummy((em(22), em(0.4)))
        self.offer(self._answers)

    def escape(self) -> None:
        self.close(self._answers.get("Cancel"))


class NameDialog(Dialog):
    """`check` raises a GreenroomError to refuse a name. The dialog then stays open, and says why."""

    def __init__(
        self,
        title: str,
        named: Callable[[str], object],
        name: str = "",
        verb: str = "Create",
        check: Callable[[str], object] = lambda name: None,
    ) -> None:
        self.title, self._named, self._name, self._verb, self._check = title, named, name, verb, check
        self._complaint, self._takes_focus = "", True

    def draw(self) -> None:
        if self._takes_focus:
            imgui.set_keyboard_focus_here()
            self._takes_focus = False
        imgui.set_next_item_width(em(20))
        self._name = imgui.input_text_with_hint("##Name", "Name", self._name, imgui.InputTextFlags_.auto_select_all)[1]
        if self._complaint:
            note(self._complaint, theme.WARNING)
        imgui.spacing()
        pressed = self.buttons([self._verb, "Cancel"])
        if pressed == "Cancel":
            self.close()
        elif (pressed or enter_pressed()) and (name := self._name.strip()):
            try:
                self._check(name)
            except GreenroomError as error:
                self._complaint, self._takes_focus = str(error), True
            else:
                self.close(partial(self._named, name))


def enter_pressed() -> bool:
    """Whether Enter was pressed, except in a dialog's first frame, where that press is what opened it."""
    keys = (imgui.Key.enter, imgui.Key.keypad_enter)
    return not imgui.is_window_appearing() and any(imgui.is_key_pressed(key, False) for key in keys)


def draw_modal(dialog: Dialog) -> None:
    name, viewport = f"{literal(dialog.title)}###dialog {id(dialog)}", imgui.get_main_viewport()
    if not imgui.is_popup_open(name):
        imgui.open_popup(name)
    if dialog.corner:
        imgui.set_next_window_pos(dialog.corner)
    else:
        imgui.set_next_window_pos(viewport.get_center(), imgui.Cond_.always, (0.5, 0.5))
    flags = imgui.WindowFlags_.no_saved_settings | imgui.WindowFlags_.no_move | imgui.WindowFlags_.no_resize
    if any(dialog.size):
        width, height = dialog.size
        imgui.set_next_window_size((min(em(width), viewport.size.x * 0.95), min(em(height), viewport.size.y * 0.95)))
    else:
        flags |= imgui.WindowFlags_.always_auto_resize
    imgui.push_style_var(imgui.StyleVar_.window_padding, (em(1), em(0.9)))
    with colored(**{"modal_window_dim_bg": theme.CLEAR} if dialog.corner else {}):
        shown = imgui.begin_popup_modal(name, None, flags)[0]
    imgui.pop_style_var()
    if not shown:
        return
    inner_popup = imgui.is_popup_open("", imgui.PopupFlags_.any_popup_id)
    dialog.draw()
    if not dialog.closed and not inner_popup and imgui.is_key_pressed(imgui.Key.escape, False):
        dialog.escape()
    if dialog.closed:
        imgui.close_current_popup()
    imgui.end_popup()
