"""The renderer's state, shared by all the panels that draw a scene."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from ....render.graphics import Graphics
from ....render.pipeline import Pipeline
from ...model.document import Document
from ..parts import Service

if TYPE_CHECKING:
    from ..editor import Editor


class Gpu(Service):
    """Panels are released before services, so a panel's Targets go before this does."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._pipelines: dict[Document, Pipeline] = {}

    @cached_property
    def graphics(self) -> Graphics:
        return Graphics(self.editor.ctx)

    def pipeline(self, document: Document) -> Pipeline:
        """Of the edited scene or its playing copy. It is released once that is gone."""
        if document not in self._pipelines:
            self._pipelines[document] = Pipeline(self.graphics, document.scene)
        return self._pipelines[document]

    def update(self) -> None:
        for document in self._pipelines.keys() - {self.editor.document, self.editor.playing}:
            self._pipelines.pop(document).release()

    def release(self) -> None:
        for pipeline in self._pipelines.values():
            pipeline.release()
        self.graphics.release()
