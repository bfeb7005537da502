"""Play, Pause, Step and Stop, on a copy of the scene."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.core.errors import ScriptError
from greenroom.editor.model.document import Document
from greenroom.editor.model.history import Step
from greenroom.editor.model.playing import keep_steps, playing_copy, steps_to_offer
from greenroom.editor.model.rewinding.tape import Tape
from greenroom.player.interpolation import Interpolation
from greenroom.player.pacing import Pacer
from greenroom.player.runs import Run
from greenroom.prefabs.instancing import stem
from greenroom.simulation.recording import SUFFIX

from .. import theme
from ..dialogs import Action, Dialog, Question, enter_pressed
from ..file_dialog import FileDialog
from ..service import Command, Service
from ..widgets import checkbox, colored, em, icon_button, literal, visible_rows
from .files import Files
from .scripts import Scripts

if TYPE_CHECKING:
    from ..editor import Editor

_SEEK_SECONDS = 0.1
"""The most that a frame spends on a seek."""


class Play(Service):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.run: Run | None = None
        self.interpolation: Interpolation | None = None
        self.tape: Tape | None = None
        self.paused = False
        self.repeating = False
        """Whether the run is on the tape's input since Run again, and not on the player's."""
        self.resumes = 0
        """Counts the times that the player has taken the controls back after a rewind."""
        self._is_rewound = False
        self.failure: ScriptError | None = None
        """What paused the run, if a script did."""
        self._saves: dict[str, dict[int, bytes]] = {}
        """By project: the games that Play has saved. They never reach the disk."""
        self._pacer = Pacer()
        self._scripts = editor.service(Scripts)

    @property
    def share(self) -> float:
        """How far through its last step the game is drawn. A paused one shows the step's end."""
        if self.repeating:
            # Ghost paths are drawn for the camera as a step leaves it.
            return 1.0
        return self._pacer.share if self.interpolation and self.interpolation.is_moving and not self.paused else 1.0

    def commands(self) -> Iterator[Command]:
        yield from self._transport()
        yield Command("Play", "Play and record…", self._choose_recording, ("Shift+F5",), fa.ICON_FA_CIRCLE, self._idle)
        yield Command("Play", "Forget saved games", self._saves.clear, enabled=lambda: self._idle() and self._saves)

    def _idle(self) -> bool:
        return self.run is None

    def _transport(self) -> Iterator[Command]:
        def running() -> bool:
            return self.run is not None

        yield Command("Play", "Play scene", self.play, ("F5",), fa.ICON_FA_PLAY, checked=running, group=10)
        yield Command("Play", "Pause", self.toggle_pause, ("F7",), fa.ICON_FA_PAUSE, running, lambda: self.paused, 10)
        yield Command("Play", "Step", self.step, ("F10",), fa.ICON_FA_FORWARD_STEP, group=10)
        yield Command("Play", "Stop", self.stop, ("F8",), fa.ICON_FA_STOP, running, group=10)

    def toolbar(self) -> None:
        for each in self._transport():
            if icon_button(each.icon, each.label, on=each.checked(), enabled=bool(each.enabled()), keys=each.keys[0]):
                self.editor.later(each.run, each.label)

    def status(self) -> None:
        if self.run is not None:
            state = "Paused" if self.paused else "Recording" if self.run.record else "Playing"
            if self.tape and self.tape.goal is not None:
                state = "Rewinding"
            elif self.repeating and not self.paused:
                state = "Replaying"
            with colored(text=theme.WARNING if self.paused else theme.ACCENT):
                imgui.text_unformatted(f"{state} a copy: {self.run.scene.time:.1f} s, step {self.run.steps:,}")

    def play(self) -> None:
        """Start, or go on after a pause."""
        self._scripts.ask_trust(self._resume if self.run else self._start)

    def toggle_pause(self) -> None:
        if self.paused and self.repeating and self.tape and self.tape.now < self.tape.end:
            self.paused, self.failure = False, None
        elif self.paused:
            self.play()
        else:
            self.paused = self.run is not None

    def step(self) -> None:
        """One step, and then a pause. It starts the run if there is none."""

        def once() -> None:
            if self.run is None:
                self._start()
            if self.tape and self.tape.now == self.tape.end and self._is_rewound:
                self._resume()
            self.paused, self.failure = True, None
            self._advance(1)

        self._scripts.ask_trust(once)

    def _resume(self) -> None:
        if self.tape and self._is_rewound:
            self.tape.resume()
            self.resumes += 1
        self.paused, self.failure = False, None
        self.repeating = self._is_rewound = False

    def seek(self, step: int) -> None:
        """Pause, and show the moment after that many steps. A long way there takes several frames."""
        if self.tape:
            self._is_rewound |= step != self.tape.now
            self.paused, self.repeating = True, self.repeating and step == self.tape.now
            if step != self.tape.now or self.tape.goal is not None:
                self.tape.goal = step

    @property
    def repeats_from_mark(self) -> bool:
        tape = self.tape
        return tape is not None and tape.mark is not None and (self.repeating or tape.now == tape.end)

    def again(self) -> None:
        """Run the same input again, up to the end of the tape."""
        if self.tape:
            if self.tape.goal is not None:
                self.tape.seek(self.tape.goal)
            self.tape.again(from_mark=self.repeats_from_mark)
            self.paused, self.failure, self._pacer = False, None, Pacer()
            self.repeating = self._is_rewound = True

    def _start(self, record: str | None = None) -> None:
        editor = self.editor
        editor.document.history.commit()
        # A recording is replayed on the scene's file, so it starts from no more than that holds.
        whole = editor.document.is_lent and record is None
        copy = playing_copy(editor.document, editor.documents, whole=whole)
        self._scripts.guard(copy)
        copy.simulation.saves.start(copy.scene.state, self._saves.get(editor.document.project, {}), {})
        run = Run(copy.scene, seed=None if whole else 0, record=record)
        self.run, self._pacer, editor.playing = run, Pacer(), copy
        self.interpolation, self.tape = Interpolation(copy.simulation), Tape(copy, run)
        self._resume()

    def _choose_recording(self) -> None:
        editor, document = self.editor, self.editor.document
        if document.unsaved or not document.path:
            text = "A recording is replayed on the scene's file, so the scene must be saved first."
            answers = {"Save": lambda: editor.service(Files).save(self._choose_recording), "Cancel": None}
            editor.ask(Question("Save before recording", text, answers))
            return

        def chosen(paths: list[str]) -> None:
            self._scripts.ask_trust(lambda: self._start(paths[0]))

        editor.ask(FileDialog("Record to", document.folder, (SUFFIX,), chosen, save_as=stem(document.name) + SUFFIX))

    def update(self) -> None:
        if self.tape:
            self.tape.follow_scripts()
        if self.tape and self.tape.goal is not None:
            self.editor.keep_awake(2 * _SEEK_SECONDS)
            self.tape.seek(self.tape.goal, _SEEK_SECONDS)
            self.failure = self.tape.failure if self.paused else None
        elif self.run is not None and not self.paused:
            self.editor.keep_awake()
            if not self.editor.dialogs:
                self._advance(self._pacer.steps_for(imgui.get_io().delta_time))

    def _advance(self, steps: int) -> None:
        try:
            with self._scripts.console():
                for _ in range(steps):
                    if self.tape and self.repeating and self.tape.now == self.tape.end:
                        self.paused = True
                    elif self.tape and self.interpolation:
                        self.interpolation.step(self.tape.step)
        except ScriptError as error:
            self.paused, self.failure = True, error
            self._scripts.report(error)
        except SystemExit:
            self.editor.messages.add("info", "A script ended the game.")
            # A trial that ends the game must not end the tuning with it.
            if self._is_rewound:
                self.paused = True
            else:
                self.stop()
        except Exception:
            self.paused = True
            raise

    def before_closing(self, resume: Callable[[], None]) -> bool:
        if not self._steps_to_offer():
            return True
        self.stop(resume)
        return False

    def _steps_to_offer(self) -> list[Step]:
        if self.tape is None:
            return []
        self.tape.document.history.commit()
        return steps_to_offer(self.tape.made, self.editor.document)

    def stop(self, answered: Action = lambda: None) -> None:
        """`answered` runs after the offer to keep edits, if there is one."""
        editor, played = self.editor, self.editor.playing
        if played is None:
            return
        offered = self._steps_to_offer()
        if offered:
            editor.ask(KeepEdits(editor, editor.document, offered, answered))
        kept = [identity for identity in played.selection.ids if identity in editor.document.graph.objects]
        if kept or not played.selection.ids:
            editor.document.selection.set_ids(kept)
        self.closing()

    def closing(self) -> None:
        editor, run, tape = self.editor, self.run, self.tape
        self.run = self.tape = self.interpolation = editor.playing = None
        self._resume()
        if tape is not None:
            self._saves.pop(editor.document.project, None)
            if files := tape.document.simulation.saves.files:
                self._saves[editor.document.project] = files
        if run is None or tape is None or not run.recorded_steps:
            return
        run.end()
        editor.messages.add("info", f"Recorded {run.recorded_steps:,} steps in {run.record}")
        if tape.log.history_at(tape.end)[0]:
            editor.messages.add("warning", "A recording holds input only. Its replay will lack your edits.")

    release = closing


class KeepEdits(Dialog):
    title = "Keep your edits?"
    guards_work = True

    def __init__(self, editor: Editor, document: Document, steps: list[Step], answered: Action) -> None:
        self._editor, self._document, self._steps, self._answered = editor, document, steps, answered
        self._wanted = [True] * len(steps)

    def draw(self) -> None:
        imgui.text_unformatted("You made these edits while playing. They can be kept as one undo step.")
        height = imgui.get_frame_height_with_spacing() * min(len(self._steps), 10) + em(0.6)
        if imgui.begin_child("Edits", (em(32), height), imgui.ChildFlags_.frame_style):
            for index in visible_rows(len(self._steps)):
                label = f"{literal(self._steps[index].label)}###{index}"
                with colored(frame_bg=imgui.get_style_color_vec4(imgui.Col_.button)):
                    self._wanted[index] = checkbox(label, self._wanted[index])[1]
        imgui.end_child()
        pressed = self.buttons(["Keep", "Discard"])
        if pressed == "Keep" or enter_pressed():
            self.close(self._keep)
        elif pressed:
            self.close(self._answered)

    def escape(self) -> None:
        """Escape is the key that frees the cursor, so one press too many must not throw work away."""

    def _keep(self) -> None:
        chosen = [step for step, wanted in zip(self._steps, self._wanted, strict=True) if wanted]
        for step in keep_steps(chosen, self._document):
            self._editor.messages.add("warning", f"{step.label} depended on the run, and was not kept in full.")
        self._answered()
