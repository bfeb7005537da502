"""What the editor's views share on the GPU, so that a scene is sent there once."""

from functools import cached_property

from greenroom.editor.model.document import Document
from greenroom.engine import engine_of
from greenroom.render.graphics import Graphics
from greenroom.render.pipeline import Observer, Pipeline

from ..service import Service


class Pictures(Service):
    observer: Observer | None = None
    """For the profiler."""

    @cached_property
    def graphics(self) -> Graphics:
        return Graphics(self.editor.ctx)

    @cached_property
    def _pipelines(self) -> dict[Document, Pipeline]:
        return {}

    def pipeline(self, document: Document) -> Pipeline:
        """Valid only while the document is being edited or played, so fetch it again each frame."""
        if document not in self._pipelines:
            self._pipelines[document] = Pipeline(self.graphics, engine_of(document.scene))
        self._pipelines[document].observer = self.observer
        return self._pipelines[document]

    def overlay(self) -> None:
        for document in self._pipelines.keys() - {self.editor.document, self.editor.playing}:
            self._pipelines.pop(document).release()

    def release(self) -> None:
        while self._pipelines:
            self._pipelines.popitem()[1].release()
        if "graphics" in vars(self):
            self.graphics.release()
