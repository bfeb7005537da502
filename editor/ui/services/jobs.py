"""Slow work on a thread, with its progress in the status bar."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from threading import Thread
from typing import TYPE_CHECKING, Any, TypeVar

from imgui_bundle import imgui

from greenroom.editor.model.document import Document

from ..service import Service
from ..widgets import em

if TYPE_CHECKING:
    from ..editor import Editor

T = TypeVar("T")
Progress = Callable[[float], None]
"""Takes the completed fraction, from 0 to 1."""


@dataclass(eq=False)
class Job:
    label: str
    then: Callable[[Any], object]
    writes: bool
    document: Document | None
    """The document that has to be in front for `then`, if any."""
    result: Future[Any] = field(default_factory=Future)
    share: float = 0.0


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
