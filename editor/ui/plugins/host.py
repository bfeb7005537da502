"""One running version of a plug-in. Every call into its code goes through here."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from greenroom.core.errors import ScriptError
from greenroom.editor.model.plugin_sources import Source
from greenroom.simulation.scripting.failures import users_traceback

from ..registry import EditorRegistry
from ..services.scripts import Scripts
from .balance import Balance

if TYPE_CHECKING:
    from ..editor import Editor


class Host:
    def __init__(self, editor: Editor, source: Source, settings: dict[str, Any]) -> None:
        self.editor, self.source, self.settings = editor, source, settings
        self.registry = EditorRegistry()
        self.registering = self.alive = True
        self.cleanups: list[Callable[[], object]] = []
        self.undo_label = ""
        """What the code that is running has asked its step to be called."""
        self._reported: set[object] = set()

    @contextmanager
    def running(self, doing: str, function: object = None) -> Iterator[None]:
        """Send what the block prints to the console, and raise its failure as a ScriptError with file and line.

        Leaving ImGui's stacks unbalanced is a failure too, which is put down to `function`.
        """
        self.undo_label, doing = "", f"{self.source.name}, {doing}"
        balance = Balance() if self.editor.imgui_context.within_frame_scope else None
        try:
            with self.editor.service(Scripts).console():
                yield
        except (Exception, SystemExit) as error:
            raise self.source.failure(error, doing) from error
        finally:
            unpaired = balance and balance.restore()
        if unpaired:
            code = getattr(function, "__code__", None)
            place = f" ({code.co_filename}, line {code.co_firstlineno})" if code else ""
            raise ScriptError(f"{doing}: its calls of ImGui's {unpaired} do not pair up{place}")

    def report(self, failure: ScriptError, once_for: str = "") -> None:
        """With `once_for`, a line that fails in every frame gives one message, even if the error's text varies."""
        if once_for:
            if (place := (once_for, failure.file, failure.line)) in self._reported:
                return
            self._reported.add(place)
        details = users_traceback(failure)
        if failure.file and failure.file not in details:
            details = "".join(traceback.format_exception(failure.__cause__))
        self.editor.messages.add("error", str(failure), details, source=self.source.key)
        self.editor.keep_awake()

    def step(self, label: str, action: Callable[[], object]) -> None:
        """Run an action as one undo step. If it raises, the scene and the selection stay as they were."""
        if not self.alive:
            return
        document = self.editor.shown
        selected = list(document.selection.ids)
        try:
            with document.history.step(label), self.running(label, action):
                action()
                document.history.commit(self.undo_label or label)
        except ScriptError as failure:
            document.selection.set_ids(selected)
            self.report(failure)

    def draw(self, doing: str, function: Callable[..., object], *arguments: object) -> str:
        """Call code that runs in every frame, inside a window. Returns its failure, or "".

        Its edits join the gesture in progress, so that dragging a slider is one step.
        """
        history = self.editor.shown.history
        version = history.version
        try:
            with self.running(doing, function):
                function(*arguments)
        except ScriptError as failure:
            if history.version != version:
                history.rollback()
            self.report(failure, once_for=doing)
            return str(failure)
        if self.undo_label and history.version != version and history.has_open_edits:
            self.editor.hold_gesture(self.undo_label)
        return ""

    def ask(self, doing: str, question: Callable[[], object]) -> bool:
        """The answer of a function that is called in every frame, or False if it raises."""
        try:
            with self.running(doing, question):
                return bool(question())
        except ScriptError as failure:
            self.report(failure, once_for=doing)
            return False

    def unload(self) -> None:
        self.alive = False
        while self.cleanups:
            self.ask("on_unload", self.cleanups.pop())
        self.source.discard()
