"""What the editor's views share on the GPU, so that a scene is sent there once."""

from functools import cached_property
from time import monotonic

from greenroom.editor.model.document import Document
from greenroom.engine import engine_of
from greenroom.render.graphics import Graphics
from greenroom.render.indirect.lighting import Lighting
from greenroom.render.pipeline import Observer, Pipeline

from ..service import Service

_AT_REST = 0.25
"""Seconds without a new picture, after which reflections that lag behind are brought up to date."""


class Pictures(Service):
    observer: Observer | None = None
    """For the profiler."""
    _light_shown: object = None
    _last_picture = (0, 0.0)
    light_version = 0
    """Increases when the background has new indirect light or reflections to show."""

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
            edited = self.editor.document
            if document is not edited and (lighting := self._lighting(edited)):
                document.simulation.helper(Lighting).start_from(lighting)
        self._pipelines[document].observer = self.observer
        return self._pipelines[document]

    def is_lighting(self, document: Document) -> bool:
        """Whether the background is working out a document's indirect light."""
        return bool((lighting := self._lighting(document)) and lighting.is_behind)

    def _lighting(self, document: Document) -> Lighting | None:
        return self._pipelines[document].indirect.lighting if document in self._pipelines else None

    def poll(self) -> None:
        if lighting := self._lighting(self.editor.shown):
            before = lighting.is_behind
            lighting.poll()
            if lighting.is_behind != before:
                self.editor.keep_awake()
        self._settle_reflections()
        self.update()

    def _settle_reflections(self) -> None:
        if (pipeline := self._pipelines.get(self.editor.shown)) is None or not pipeline.reflections.pending:
            return
        if self._last_picture[0] != pipeline.reflections.pictures:
            self._last_picture = pipeline.reflections.pictures, monotonic()
        elif monotonic() > self._last_picture[1] + _AT_REST:
            pipeline.reflections.catch_up()
            self.light_version += 1
            self.editor.keep_awake()

    def update(self) -> None:
        lighting = self._lighting(self.editor.shown)
        # Drawing one view may take in new light too, which the other views then need.
        if self._light_shown is not (field := lighting and lighting.field):
            self._light_shown = field
            self.light_version += 1
            self.editor.keep_awake()

    def overlay(self) -> None:
        for document in self._pipelines.keys() - {self.editor.document, self.editor.playing}:
            self._pipelines.pop(document).release()

    def release(self) -> None:
        while self._pipelines:
            self._pipelines.popitem()[1].release()
        if "graphics" in vars(self):
            self.graphics.release()
