"""The rows of a Reactions component in the inspector. Each is a sentence that opens to its settings."""

from __future__ import annotations

import inspect
import secrets
from bisect import bisect_left
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.model.labels import field_label
from greenroom.editor.model.typed_numbers import Change
from greenroom.editor.ui import theme
from greenroom.editor.ui.panels.inspector import lines
from greenroom.editor.ui.panels.inspector.sections.naming import choose
from greenroom.editor.ui.panels.inspector.slot import Slot, draw_widget
from greenroom.editor.ui.picker import Option, Picker, narrowed
from greenroom.editor.ui.service import Service
from greenroom.editor.ui.widgets import colored, em, end_popup, glyph_button, note, tooltip
from greenroom.features.reactions.parts import Condition, Part
from greenroom.features.reactions.problems import Checker
from greenroom.features.reactions.rows import Row, Rows, condition_of, dos_of, sentence, when_of
from greenroom.features.reactions.settings import TEST_WORDS, FieldValueType
from greenroom.scene.component_state import state_of
from greenroom.scene.field_types import NumberType, Range
from greenroom.scene.fields import Declaration
from greenroom.scene.registry import registry, resolve
from greenroom.storage.comparing.wording import Wording

from .completing import complete, new_when
from .settings import SettingSlot

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_DRAGGED = "reaction"
_DELAY = NumberType(False, Range(0))
_ICONS = {
    "start": fa.ICON_FA_FLAG,
    "enter": fa.ICON_FA_RIGHT_TO_BRACKET,
    "leave": fa.ICON_FA_RIGHT_FROM_BRACKET,
    "key": fa.ICON_FA_KEYBOARD,
    "click": fa.ICON_FA_ARROW_POINTER,
    "timer": fa.ICON_FA_STOPWATCH,
    "clip_end": fa.ICON_FA_FILM,
    "event": fa.ICON_FA_BULLHORN,
    "value": fa.ICON_FA_HASHTAG,
    "play": fa.ICON_FA_FILM,
    "set": fa.ICON_FA_PEN,
    "tween": fa.ICON_FA_BEZIER_CURVE,
    "activate": fa.ICON_FA_TOGGLE_ON,
    "spawn": fa.ICON_FA_BOX,
    "destroy": fa.ICON_FA_TRASH,
    "count": fa.ICON_FA_HASHTAG,
    "send": fa.ICON_FA_BULLHORN,
    "call": fa.ICON_FA_CODE,
    "level": fa.ICON_FA_DOOR_OPEN,
    "pause": fa.ICON_FA_PAUSE,
    "paused": fa.ICON_FA_PAUSE,
    "fullscreen": fa.ICON_FA_EXPAND,
    "save": fa.ICON_FA_FLOPPY_DISK,
    "load": fa.ICON_FA_FOLDER_OPEN,
    "loaded": fa.ICON_FA_FOLDER_OPEN,
    "delete_save": fa.ICON_FA_TRASH,
    "reset": fa.ICON_FA_ROTATE_LEFT,
    "chase": fa.ICON_FA_EYE,
    "quit": fa.ICON_FA_POWER_OFF,
}


class Cards(Service):
    """Which row is open, and the problems of the rows that are shown."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.open_row = ""
        self._shape: object = None
        self._room: tuple[object, float] = None, 0.0
        self._problems: tuple[object, dict[Row, list[str]]] = None, {}

    def room_for_sentence(self, shape: object, needed: float) -> float:
        """The height for the open row's sentence: with a line to spare, and fixed while the inspector is in use."""
        corner = imgui.get_window_pos()
        in_use = (
            imgui.is_mouse_hovering_rect(corner, corner + imgui.get_window_size())
            or imgui.is_any_item_active()
            or imgui.is_popup_open("", imgui.PopupFlags_.any_popup)
        )
        if shape != self._room[0]:
            self._room = shape, needed + imgui.get_text_line_height()
        elif needed > self._room[1] and not in_use:
            self._room = shape, needed
        return self._room[1]

    def keep_in_view(self, shape: object) -> None:
        """Scroll down to the cursor once a row has opened or has got other lines."""
        if shape != self._shape:
            self._shape = shape
            if imgui.get_cursor_pos_y() - imgui.get_scroll_y() > imgui.get_window_height():
                imgui.set_scroll_here_y(1.0)

    def problems(self, slot: Slot, row: Row) -> list[str]:
        graph, obj = self.editor.shown.graph, slot.component.object
        # While the game runs, objects are meant to be destroyed.
        if self.editor.playing is not None:
            return []
        if self._problems[0] != (stamp := (id(graph), obj.id, graph.structure_version, graph.tables.edits)):
            self._problems = stamp, {}
        # By value, not by id: the row may have been edited earlier in this frame.
        if row not in self._problems[1]:
            self._problems[1][row] = list(Checker(obj).problems(row))
        return self._problems[1][row]


def _options(kinds: dict[str, str], take: Callable[[str], object]) -> list[Option]:
    classes = {name: resolve(target) for name, target in kinds.items()}
    return [
        Option(_ICONS.get(name, fa.ICON_FA_BOLT), cls.title, partial(take, name), help=_help(cls))
        for name, cls in classes.items()
    ]


def _words(wording: Wording, value: Any) -> str:
    """With curly quotes, since ImGui breaks a line after a straight one."""
    text = wording.value(value)
    return f"“{text[1:-1]}”" if text.startswith('"') and text.endswith('"') else text


def _cut_to(text: str, width: float, height: float) -> str:
    def overflows(count: int) -> bool:
        return imgui.calc_text_size(f"{text[:count]}…", wrap_width=width).y > height

    if imgui.calc_text_size(text, wrap_width=width).y <= height:
        return text
    return f"{text[: bisect_left(range(1, len(text)), True, key=overflows)]}…"


def _help(cls: type) -> str:
    return (inspect.getdoc(cls) or "").partition("\n")[0]


def _retyped(kinds: dict[str, str], name: str, old: Mapping[str, Any]) -> dict[str, Any]:
    """A part of another type, with the settings that the two types share."""
    fields = resolve(kinds[name]).fields
    return {"type": name} | {key: each for key, each in old.items() if key in fields and fields[key].accepts(each)}


def _picker(slot: Slot, name: str, pressed: bool, options: Callable[[], list[Option]]) -> None:
    if pressed:
        imgui.open_popup(name)
    slot.editor.service(Picker).popup(name, lambda: partial(narrowed, options()))


def _edit(slot: Slot, identity: str, change: Change) -> None:
    """Change the rows, and give the one with this id what it now needs."""

    def shown_row() -> Row | None:
        return next((row for row in state_of(slot.component).stored("rows") if row["id"] == identity), None)

    old = shown_row()
    slot.change(change)
    if row := shown_row():
        complete(slot.editor, slot.component.object, old, row)


def draw_rows(slot: Slot) -> None:
    cards = slot.editor.service(Cards)

    def add(when: str) -> None:
        cards.open_row = identity = secrets.token_hex(4)
        first = new_when(when, slot.component.object)
        _edit(slot, identity, lambda rows: (*rows, {"id": identity, "when": first}))

    pressed = imgui.button(f"{fa.ICON_FA_PLUS}  Add reaction###Add reaction", (imgui.calc_item_width(), 0))
    _picker(slot, "New When", pressed, partial(_options, registry().whens, add))
    if slot.mixed:
        note(f"The objects' rows differ. These are those of {slot.component.object.name}.")
    for row in slot.value:
        imgui.push_id(row["id"])
        _Card(slot, row).draw()
        imgui.pop_id()


class _Card:
    def __init__(self, slot: Slot, row: Row) -> None:
        self._slot, self._row, self._id = slot, row, row["id"]
        self._cards = slot.editor.service(Cards)

    def _replace(self, rows_for: Callable[[Row], tuple[Any, ...]]) -> None:
        """Edit this row on each selected object that has it."""
        _edit(
            self._slot,
            self._id,
            lambda rows: tuple([new for row in rows for new in (rows_for(row) if row["id"] == self._id else (row,))]),
        )

    def _change(self, key: str, change: Change) -> None:
        self._replace(lambda row: ({**row, key: change(row.get(key))},))

    def _set(self, key: str, value: Any) -> None:
        self._change(key, lambda _: value)

    def _move(self, identity: str, index: int) -> None:
        def moved(rows: Rows) -> Rows:
            others = [row for row in rows if row["id"] != identity]
            return (*others[:index], *(row for row in rows if row["id"] == identity), *others[index:])

        self._slot.change(moved)

    def draw(self) -> None:
        is_open = self._cards.open_row == self._id
        self._draw_heading(is_open)
        if is_open:
            self._draw_body()
        # Below the settings, which would otherwise jump as a problem comes and goes.
        for problem in self._cards.problems(self._slot, self._row):
            imgui.indent(em(0.6))
            note(f"{fa.ICON_FA_TRIANGLE_EXCLAMATION}  {problem}", theme.WARNING)
            imgui.unindent(em(0.6))
        if is_open:
            self._cards.keep_in_view(self._shape())

    def _shape(self) -> object:
        """What decides which lines of settings there are."""
        return self._id, *(each["type"] for each in (self._row["when"], *self._row["do"])), "if" in self._row

    def _draw_body(self) -> None:
        top = imgui.get_cursor_screen_pos()
        imgui.indent(em(0.6))
        self._draw_when()
        self._draw_dos()
        self._draw_options()
        imgui.unindent(em(0.6))
        bottom = imgui.get_cursor_screen_pos().y - imgui.get_style().item_spacing.y
        imgui.get_window_draw_list().add_rect_filled(top, (top.x + em(0.13), bottom), imgui.get_color_u32(theme.ACCENT))
        imgui.dummy((0, em(0.2)))

    def _draw_heading(self, is_open: bool) -> None:
        row, slot = self._row, self._slot
        text = sentence(row, partial(_words, Wording.live(slot.editor.shown.graph)))[:600]
        corner, whole, line = (
            imgui.get_cursor_screen_pos(),
            imgui.get_content_region_avail().x,
            imgui.get_frame_height(),
        )
        left, pad, index = line + em(0.5), imgui.get_style().frame_padding.y, slot.value.index(row)
        wrap = max(whole - left - em(1.3), em(3))
        room = imgui.calc_text_size(text, wrap_width=wrap).y
        if is_open:
            room = self._cards.room_for_sentence(self._shape(), room)
        height = room + 2 * pad + em(0.3)
        imgui.set_next_item_allow_overlap()
        with colored(button=imgui.get_style_color_vec4(imgui.Col_.header if is_open else imgui.Col_.frame_bg)):
            if imgui.button(f"###Reaction {index + 1}", (whole, height)):
                self._cards.open_row = "" if is_open else self._id
        wants_menu = imgui.is_item_hovered() and imgui.is_mouse_released(1)
        self._drag_and_drop(text, index)
        imgui.set_cursor_screen_pos((corner.x + left, corner.y + pad + em(0.15)))
        imgui.push_text_wrap_pos(imgui.get_cursor_pos_x() + wrap)
        imgui.text_colored(theme.DIM if "enabled" in row else theme.TEXT, _cut_to(text, wrap, room))
        imgui.pop_text_wrap_pos()
        imgui.set_cursor_screen_pos((corner.x + em(0.35), corner.y + em(0.35)))
        imgui.push_style_var_y(imgui.StyleVar_.frame_padding, pad - em(0.2))
        if (on := lines.check_box(f"##Reaction {index + 1} on", "enabled" not in row, False)) is not None:
            self._set("enabled", on)
        imgui.pop_style_var()
        imgui.set_cursor_screen_pos((corner.x + whole - em(1.1), corner.y + em(0.15)))
        if (
            glyph_button(fa.ICON_FA_ELLIPSIS_VERTICAL, f"Reaction {index + 1} options", theme.DIM, em(1.1))
            or wants_menu
        ):
            imgui.open_popup("Options")
        if imgui.begin_popup("Options"):
            self._draw_menu(index)
            end_popup()
        imgui.set_cursor_screen_pos(corner)
        imgui.dummy((whole, height))

    def _drag_and_drop(self, text: str, index: int) -> None:
        if imgui.begin_drag_drop_source():
            imgui.set_drag_drop_payload_py_id(_DRAGGED, index)
            imgui.text_unformatted(text[:60])
            imgui.end_drag_drop_source()
        if imgui.begin_drag_drop_target():
            if (payload := imgui.accept_drag_drop_payload_py_id(_DRAGGED)) and payload.data_id < len(self._slot.value):
                self._move(self._slot.value[payload.data_id]["id"], index)
            imgui.end_drag_drop_target()

    def _draw_menu(self, index: int) -> None:
        if lines.menu_item("Duplicate", fa.ICON_FA_CLONE):
            self._cards.open_row = identity = secrets.token_hex(4)
            self._replace(lambda row: (row, {**row, "id": identity}))
        if lines.menu_item("Move up", fa.ICON_FA_ARROW_UP, index > 0):
            self._move(self._id, index - 1)
        if lines.menu_item("Move down", fa.ICON_FA_ARROW_DOWN, index + 1 < len(self._slot.value)):
            self._move(self._id, index + 1)
        if lines.menu_item("Remove", fa.ICON_FA_TRASH):
            self._replace(lambda row: ())

    def _draw_when(self) -> None:
        when, kinds = when_of(self._row), registry().whens
        width = lines.label("When", help=_help(type(when)), narrow=True)
        options = partial(_options, kinds, lambda name: self._change("when", partial(_retyped, kinds, name)))
        choose(self._slot.editor, "when", when.title, width, options, theme.ACCENT)
        self._draw_settings("when", when, partial(self._change, "when"))
        if (condition := condition_of(self._row)) is None:
            return
        width = lines.label("Only if", help="Tested when it happens, before any delay.", narrow=True)
        self._draw_setting("if", condition, "name", partial(self._change, "if"), width - em(1.3))
        imgui.same_line(0, 0)
        if glyph_button(fa.ICON_FA_XMARK, "Remove the condition", theme.DIM, em(1.3)):
            self._set("if", None)
        self._draw_test("if", condition, partial(self._change, "if"))

    def _draw_dos(self) -> None:
        kinds = registry().dos

        def change_do(index: int, kind: str, change: Change) -> None:
            self._change(
                "do", lambda dos: [change(do) if (at, do["type"]) == (index, kind) else do for at, do in enumerate(dos)]
            )

        for index, (stored, do) in enumerate(zip(self._row["do"], dos_of(self._row), strict=True)):
            name, write = f"do{index + 1}", partial(change_do, index, stored["type"])
            width = lines.label("And" if index else "Do", help=_help(type(do)), narrow=True)
            options = partial(_options, kinds, lambda kind, write=write: write(partial(_retyped, kinds, kind)))  # type: ignore[misc]
            choose(self._slot.editor, name, do.title, width - em(1.3), options, theme.ACCENT)
            imgui.same_line(0, 0)
            if glyph_button(fa.ICON_FA_XMARK, f"Remove Do {index + 1}", theme.DIM, em(1.3)):
                self._change("do", lambda dos, at=index: (*dos[:at], *dos[at + 1 :]))  # type: ignore[misc]
            self._draw_settings(name, do, write)
        if not self._row["do"]:
            width = lines.label("Do", narrow=True)
            choose(self._slot.editor, "do1", "Choose what to do…", width, self._new_dos, theme.WARNING)

    def _new_dos(self) -> list[Option]:
        return _options(registry().dos, lambda kind: self._change("do", lambda dos: (*dos, kind)))

    def _draw_options(self) -> None:
        row, slot = self._row, self._slot
        width = lines.label("Delay", help="Seconds of game time between the When and the Dos.", narrow=True)
        delay = Slot(
            slot.editor,
            "delay",
            _DELAY,
            Declaration(unit="s"),
            slot.component,
            row.get("delay", 0.0),
            [],
            lambda change: self._change("delay", lambda old: change(old or 0.0)),
        )
        draw_widget(delay, width / 2)
        imgui.same_line()
        if (once := lines.check_box("Once", "once" in row, False)) is not None:
            self._set("once", once)
        tooltip("Only the first time.")
        left, right = lines.columns(imgui.get_content_region_avail().x, 2)
        _picker(slot, "New Do", imgui.button(f"{fa.ICON_FA_PLUS}  Do more###Do more", (left, 0)), self._new_dos)
        lines.beside()
        imgui.begin_disabled("if" in row)
        if imgui.button(f"{fa.ICON_FA_PLUS}  Condition###Condition", (right, 0)):
            self._set("if", {})
        imgui.end_disabled()

    def _draw_settings(self, prefix: str, part: Part, write: Callable[[Change], object]) -> None:
        for each in part.settings():
            if isinstance(each.field_type, FieldValueType) and not getattr(part, "field", ""):
                continue
            if isinstance(part, Condition) and each.name == "test":
                self._draw_test(prefix, part, write)
                return
            width = lines.label(field_label(each.name), help=each.declared.help, narrow=True, indent=em(0.6))
            self._draw_setting(prefix, part, each.name, write, width)

    def _draw_test(self, prefix: str, condition: Condition, write: Callable[[Change], object]) -> None:
        def options() -> list[Option]:
            return [
                Option("", words, partial(write, lambda old, test=test: {**(old or {}), "test": test}), test)  # type: ignore[misc]
                for test, words in TEST_WORDS.items()
            ]

        width = lines.label("", narrow=True)
        choose(self._slot.editor, f"{prefix}.test", TEST_WORDS[condition.test], round(width * 0.62), options)
        lines.beside()
        self._draw_setting(prefix, condition, "value", write, imgui.get_content_region_avail().x)

    def _draw_setting(
        self, prefix: str, part: Part, name: str, write: Callable[[Change], object], width: float
    ) -> None:
        declared = part.fields[name]

        def fitted(change: Change, old: Any) -> Any:
            # Another selected object's row may have another When, or no condition.
            if old is None or (old.get("type") and prefix == "when" and old["type"] != self._row["when"]["type"]):
                return old
            return {**old, name: change(old.get(name, declared.default))}

        slot = SettingSlot(
            self._slot.editor,
            f"{prefix}.{name}",
            declared.field_type,
            declared.declared,
            self._slot.component,
            getattr(part, name),
            [],
            lambda change: write(partial(fitted, change)),
            owner=part,
            when=when_of(self._row),
            update=lambda settings: write(lambda old: {**old, **settings}),
        )
        draw_widget(slot, width)
