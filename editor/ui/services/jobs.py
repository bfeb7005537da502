"""Slow work on a thread, with its progress in the status bar."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from functools import partial
from threading import Event, Thread
from typing import TYPE_CHECKING, Any, TypeVar

from imgui_bundle import imgui

from greenroom.editor.model.cancelling import cancelled
from greenroom.editor.model.document import Document

from ..dialogs import Dialog
from ..service import Service
from ..widgets import em

if TYPE_CHECKING:
    from ..editor import Editor

T = TypeVar("T")
Progress = Callable[[float], None]
"""Takes the completed fraction, from 0 to 1."""

_UNNOTICED = 0.2
"""Seconds that the window may stand still for, which is less disturbing than a dialog that flashes."""


@dataclass(eq=False)
class Job:
    label: str
    then: Callable[[Any], object]
    writes: bool
    document: Document | None
    """The document that has to be in front for `then`, if any."""
    result: Future[Any] = field(default_factory=Future)
    share: float = 0.0


class _Waiting(Dialog):
    guards_work = True

    def __init__(self, title: str, text: str, ended: Future[None], cancel: Callable[[], object]) -> None:
        self.title, self._text, self._ended, self._cancel = title, text, ended, cancel

    def draw(self) -> None:
        # The search needs the GIL back after every file, so frames at full rate would slow it several times over.
        wait([self._ended], _UNNOTICED / 2)
        imgui.push_text_wrap_pos(em(26))
        imgui.text_unformatted(self._text)
        imgui.pop_text_wrap_pos()
        imgui.progress_bar(-imgui.get_time(), (em(26), 0), "")
        if self.buttons(["Cancel"]):
            self.escape()

    def escape(self) -> None:
        self.close(self._cancel)


class Jobs(Service):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.running: list[Job] = []
        self._parked: list[Job] = []
        """Jobs that ended while their tab was not in front."""

    def start(
        self,
        label: str,
        work: Callable[[Progress], T],
        then: Callable[[T], object],
        *,
        writes: bool = False,
        any_tab: bool = False,
    ) -> None:
        """`work` must not touch a scene that is open. `then` gets its result before a later frame's panels.

        If it `writes` a file, the editor waits for it before exiting. Otherwise, unless it suits `any_tab`, `then`
        runs only while the present tab is in front, and never if that is closed.
        """
        job = Job(label, then, writes, None if writes or any_tab else self.editor.document)

        def run() -> None:
            try:
                job.result.set_result(work(lambda share: setattr(job, "share", share)))
            except Exception as error:
                job.result.set_exception(error)

        self.running.append(job)
        Thread(target=run, daemon=True).start()
        self.editor.keep_awake()

    def search(
        self,
        label: str,
        folder: str,
        work: Callable[[], T],
        then: Callable[[Future[T]], object],
    ) -> None:
        """Read a folder's files on a thread. If that takes a while, a dialog holds off edits and offers to cancel.

        `then` gets the ended future, which is a cancelled one if the user gave up.
        """
        stop, result, ended = Event(), Future[T](), Future[None]()

        def run() -> None:
            cancelled.set(stop)
            try:
                result.set_result(work())
            except Exception as error:
                result.set_exception(error)
            ended.set_result(None)

        def cancel() -> None:
            stop.set()
            self.running[:] = [each for each in self.running if each is not job]
            (abandoned := Future[T]()).cancel()
            then(abandoned)

        def finish(_: None) -> None:
            if not dialog.closed:
                dialog.close(partial(then, result))

        Thread(target=run, daemon=True).start()
        if wait([ended], _UNNOTICED).done:
            then(result)
            return
        dialog = _Waiting(label, f"Looking through the files in {folder}", ended, cancel)
        self.running.append(job := Job(label, finish, False, None, ended))
        self.editor.ask(dialog)

    def update(self) -> None:
        if self.running:
            self.editor.keep_awake(0.5)
        # Finish jobs in order, and not during a drag, whose undo step would take in their edits.
        while self.running and self.running[0].result.done() and not imgui.is_any_mouse_down():
            job = self.running.pop(0)
            if job.document not in (None, self.editor.document):
                self._parked.append(job)
                continue
            with self.editor.guard(job.label):
                job.then(job.result.result())

    def concern(self, document: Document) -> bool:
        return any(job.document is document for job in (*self.running, *self._parked))

    def opened(self) -> None:
        self.running[:0] = [job for job in self._parked if job.document is self.editor.document]
        self._parked = [job for job in self._parked if job not in self.running]

    def closed(self, document: Document) -> None:
        self.running[:] = [job for job in self.running if job.document is not document]
        self._parked = [job for job in self._parked if job.document is not document]

    def release(self) -> None:
        wait([job.result for job in self.running if job.writes])

    def status(self) -> None:
        for job in self.running[:3]:
            imgui.progress_bar(job.share or -imgui.get_time(), (em(8), 0), "")
            imgui.text_unformatted(job.label)
            imgui.separator()
