"""The time bar that shows during Play, and its commands."""

from __future__ import annotations

import os
from collections.abc import Callable, Generator, Iterator
from functools import partial
from time import perf_counter
from typing import TYPE_CHECKING

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.core.errors import GreenroomError, ScriptError
from greenroom.core.samples import sample_at
from greenroom.editor.model.rewinding.as_test import replay_beside, save_as_test
from greenroom.editor.model.rewinding.edit_log import Act, Recorded
from greenroom.editor.model.rewinding.tape import Tape

from .. import theme
from ..dialogs import Dialog, Question
from ..file_dialog import FileDialog
from ..panels.viewport.overlays.ghost_paths import GHOST
from ..service import Command, Service
from ..widgets import colored, em, flat_button, glyph_button, icon_button, keys_text
from .files import Files
from .play import Play

if TYPE_CHECKING:
    from ..editor import Editor

_LEAST_SPAN = 10 * 60
"""The bar stands for at least this many steps, so that a young run is seen to fill it."""
_WHEEL_STEPS = 3


class Rewind(Service):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._play = editor.service(Play)

    def commands(self) -> Iterator[Command]:
        play = self._play

        def has_past() -> bool:
            return play.tape is not None and play.tape.now > play.tape.start

        def can_repeat() -> bool:
            return play.tape is not None and (play.tape.now < play.tape.end or play.tape.mark is not None)

        back, second = partial(self._move, -1), partial(self._move, -60)
        yield Command("Play", "Step back", back, ("F9",), fa.ICON_FA_BACKWARD_STEP, has_past, group=20)
        yield Command("Play", "Back a second", second, ("Shift+F9",), fa.ICON_FA_BACKWARD, has_past, group=20)
        yield Command("Play", "Run again", play.again, ("Shift+F7",), fa.ICON_FA_ROTATE_RIGHT, can_repeat, group=20)
        yield Command("Play", "Save as a test…", self._choose_test, (), fa.ICON_FA_FLASK, has_past, group=20)

    def gestures(self) -> Iterator[tuple[str, str]]:
        yield "Drag or wheel on the time bar", "Rewind Play"

    def _move(self, steps: int) -> None:
        if tape := self._play.tape:
            self._play.seek((tape.now if tape.goal is None else tape.goal) + steps)

    def overlay(self) -> None:
        if (tape := self._play.tape) is None:
            return
        if self.editor.dialogs and isinstance(self.editor.dialogs[0], _Trial):
            self.editor.keep_awake(0.5)
        flags = imgui.WindowFlags_.no_scrollbar | imgui.WindowFlags_.no_saved_settings | imgui.WindowFlags_.no_nav
        flags |= imgui.WindowFlags_.no_focus_on_appearing | imgui.WindowFlags_.no_scroll_with_mouse
        imgui.push_style_var(imgui.StyleVar_.window_padding, (em(0.5), em(0.2)))
        height = imgui.get_frame_height() + em(0.4)
        visible = imgui.internal.begin_viewport_side_bar(
            "Rewind", imgui.get_main_viewport(), imgui.Dir.down, height, flags
        )
        imgui.pop_style_var()
        if visible:
            self._draw(tape)
        imgui.end()

    def _draw(self, tape: Tape) -> None:
        back, _, again, test = self.commands()
        if icon_button(back.icon, back.label, enabled=bool(back.enabled()), keys=back.keys[0]):
            self.editor.later(back.run, back.label)
        imgui.same_line(0, 0)
        if icon_button(fa.ICON_FA_FORWARD_STEP, "Step forward", keys="F10"):
            self.editor.later(self._play.step, "Step")
        imgui.same_line()
        self._draw_track(tape, max(imgui.get_content_region_avail().x - em(34), em(6)))
        imgui.same_line()
        left, dt = imgui.get_cursor_pos_x(), tape.run.dt
        imgui.align_text_to_frame_padding()
        with colored(text=theme.LABEL):
            imgui.text_unformatted(f"{(tape.now - tape.start) * dt:.2f} / {(tape.end - tape.start) * dt:.2f} s")
        if refusal := tape.keyframes.refusal:
            imgui.same_line(left + em(7.8))
            why = f"Seeks are slow, as they replay from before this: {refusal}"
            glyph_button(fa.ICON_FA_TRIANGLE_EXCLAMATION, why, theme.WARNING, em(1.4))
        imgui.same_line(left + em(9.4))
        hint = "Take the controls from this moment. What followed it is dropped  (F5)"
        is_held = self._play.paused or self._play.repeating
        if flat_button(f"{fa.ICON_FA_PLAY}  Resume###Resume", hint, em(6.6), enabled=is_held):
            self.editor.later(self._play.play, "Resume")
        imgui.same_line(0, 0)
        start = "from the flag, taking your new edits there" if self._play.repeats_from_mark else "from this moment"
        hint = f"Run the same input again {start}. The old path is drawn as a ghost  ({keys_text(again.keys[0])})"
        if flat_button(f"{again.icon}  {again.label}###{again.label}", hint, em(7.6), enabled=bool(again.enabled())):
            self.editor.later(again.run, again.label)
        imgui.same_line(0, 0)
        hint = "Write a replay, and a pytest file that reaches this moment"
        if flat_button(f"{test.icon}  {test.label}###{test.label}", hint, em(9.8), enabled=bool(test.enabled())):
            self.editor.later(test.run, test.label)

    def _draw_track(self, tape: Tape, width: float) -> None:
        corner, height, margin = imgui.get_cursor_screen_pos(), imgui.get_frame_height(), em(0.5)
        imgui.invisible_button("Time bar", (width, height))
        pace = (width - 2 * margin) / max(tape.end - tape.start, _LEAST_SPAN)
        pointed = tape.start + round((max(imgui.get_mouse_pos().x, -1e6) - corner.x - margin) / pace)
        pointed, shown = min(max(pointed, tape.start), tape.end), tape.now if tape.goal is None else tape.goal
        if imgui.is_item_activated() or (imgui.is_item_active() and pointed != shown):
            self.editor.later(partial(self._play.seek, pointed), "Rewinding")
        elif imgui.is_item_hovered() and (notches := imgui.get_io().mouse_wheel):
            self.editor.later(partial(self._move, round(-notches * _WHEEL_STEPS)), "Rewinding")
        screen, color, middle = imgui.get_window_draw_list(), imgui.get_color_u32, corner.y + height / 2

        def at(step: int, down: float = 0.0) -> ImVec2:
            return ImVec2(corner.x + margin + (step - tape.start) * pace, middle + em(down))

        def span(last: int, fill: int) -> None:
            screen.add_rect_filled(at(tape.start, -0.17), at(last, 0.17), fill, em(0.17))

        span(max(tape.end, tape.start + _LEAST_SPAN), color(imgui.Col_.frame_bg))
        span(tape.end, color(color(GHOST), 0.55) if tape.trails.ghost else color(theme.DIM))
        span(tape.now, color(theme.ACCENT))
        edited = {
            round(at(step).x)
            for step, entries in tape.log.by_step.items()
            if isinstance(entries[-1].deed, (Recorded, Act))
        }
        for x in edited:
            screen.add_ngon_filled((x, middle + em(0.5)), em(0.24), color(theme.WARNING), 4)
        if tape.mark is not None:
            top, flag = at(tape.mark, -0.8), color(GHOST)
            screen.add_line(top, at(tape.mark, 0.17), flag, em(0.1))
            screen.add_triangle_filled(top, top + ImVec2(em(0.6), em(0.25)), top + ImVec2(0, em(0.5)), flag)
        is_hot = imgui.is_item_hovered() or imgui.is_item_active()
        screen.add_circle_filled(at(shown), em(0.44 if is_hot else 0.36), color(theme.TEXT))

    def _choose_test(self) -> None:
        editor, document, tape = self.editor, self.editor.document, self._play.tape
        if tape is None:
            return
        self._play.seek(tape.now)
        if document.unsaved or not document.path:
            text = "A test starts from the scene's file, so the scene must be saved first."
            answers = {"Save": lambda: editor.service(Files).save(self._choose_test), "Cancel": None}
            editor.ask(Question("Save before writing a test", text, answers))
            return
        scene_file = document.path

        def write(file: str) -> None:
            editor.ask(_Trial(save_as_test(tape, scene_file, file), partial(self._report, file)))

        def chosen(paths: list[str]) -> None:
            file, replay = paths[0], replay_beside(paths[0])
            if os.path.exists(replay) and not os.path.exists(file):
                text = f"The test's input goes into {os.path.basename(replay)}, which exists."
                editor.ask(Question("Replace the replay?", text, {"Replace": partial(write, file), "Cancel": None}))
            else:
                write(file)

        folder = os.getcwd() if sample_at(scene_file) else document.project
        folder = tests if os.path.isdir(tests := os.path.join(folder, "tests")) else folder
        editor.ask(FileDialog("Save as a test", folder, (".py",), chosen, save_as=f"test_step_{tape.now}.py"))

    def _report(self, file: str, outcome: GreenroomError | None, is_written: bool) -> None:
        if not is_written:
            self.editor.ask(Question("Save as a test", str(outcome), {"Close": None}))
            return
        text = f"Wrote {file} and {os.path.basename(replay_beside(file))}."
        self.editor.messages.add("info", f"{text} The test fails until this is mended: {outcome}" if outcome else text)


class _Trial(Dialog):
    """Runs the test's steps a few in each frame, since scripts must stay on this thread."""

    title = "Trying the test"

    def __init__(
        self, work: Generator[float, None, ScriptError | None], ended: Callable[[GreenroomError | None, bool], object]
    ) -> None:
        self._work, self._ended, self._share = work, ended, 0.0

    def draw(self) -> None:
        deadline = perf_counter() + 0.1
        try:
            while perf_counter() < deadline:
                self._share = next(self._work)
        except StopIteration as end:
            self.close(partial(self._ended, end.value, True))
        except GreenroomError as error:
            self.close(partial(self._ended, error, False))
        imgui.text_unformatted("Running the input on the scene's file, to see that it reaches this moment.")
        imgui.progress_bar(self._share, (-1, 0))
        if self.buttons(["Cancel"]) and not self.closed:
            self.close()
