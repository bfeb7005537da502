"""File thumbnails. Each file is read on a worker thread, and rendered when the window is next painted."""

from __future__ import annotations

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from time import perf_counter
from typing import TYPE_CHECKING

import moderngl
import numpy as np
import PIL.Image
from imgui_bundle import imgui
from numpy.typing import NDArray

from greenroom.api import Scene
from greenroom.assets.memory.texture import Texture
from greenroom.components.environment import Environment
from greenroom.components.mesh_renderer import MeshRenderer
from greenroom.core.errors import GreenroomError
from greenroom.editor.model.browsing import Entry
from greenroom.editor.model.project_files import file_stamp
from greenroom.editor.ui.registry import editor_registry
from greenroom.editor.ui.services.pictures import Pictures
from greenroom.engine import engine_of
from greenroom.render.options import Options
from greenroom.render.pipeline import Pipeline
from greenroom.render.target import Target
from greenroom.scene.columns import Floats
from greenroom.scene.component_state import state_of
from greenroom.spatial.view import View, scene_camera
from greenroom.storage.preloading import preload_used

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

SIDE = 160
_KEPT = 600
_READ_AHEAD = 4
"""The most scenes that may wait to be rendered. Each holds all of its meshes and textures."""
_SECONDS_A_FRAME = 0.008
_SECONDS_BETWEEN_CHECKS = 0.25
_PICTURED = ("model", "scene", "material", "image", "hdr")
Pixels = NDArray[np.uint8]


@dataclass(eq=False)
class Thumbnail:
    subject: Future[Scene | Pixels] | None
    """The pending read. None once the thumbnail is rendered or has failed."""
    texture: moderngl.Texture | None = None
    failure: str = ""
    is_blank: bool = False
    bounds: Floats | None = None
    stamps: dict[str, object] = field(default_factory=dict)
    """The files that it shows besides its own, each as it was then."""
    checked: float = 0.0

    def is_outdated(self) -> bool:
        if perf_counter() < self.checked + _SECONDS_BETWEEN_CHECKS:
            return False
        self.checked = perf_counter()
        return any(file_stamp(file) != stamp for file, stamp in self.stamps.items())


class Thumbnails:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._known: dict[Entry, Thumbnail] = {}
        self._waiting: dict[Entry, Thumbnail] = {}
        self._reader = ThreadPoolExecutor(1, "thumbnails")
        self._deadline = 0.0

    def begin_frame(self) -> None:
        self._deadline = 0.0
        for entry, thumbnail in list(self._waiting.items()):
            if thumbnail.subject is None:
                del self._waiting[entry]
        while len(self._known) > _KEPT:
            self._forget(next(iter(self._known)))

    def keep_waiting_for(self, shown: set[Entry]) -> None:
        """Cancel the pending thumbnails that were scrolled out of view."""
        for entry in self._waiting.keys() - shown:
            self._forget(entry)

    def failure(self, entry: Entry) -> str:
        return self._known[entry].failure if entry in self._known else ""

    def bounds(self, entry: Entry) -> Floats | None:
        """The bounds of a model or prefab, once its thumbnail is rendered."""
        return self._known[entry].bounds if entry in self._known else None

    def of(self, entry: Entry) -> imgui.ImTextureRef | None:
        """A file's thumbnail. None until it is rendered, and if the file has none or shows nothing."""
        if entry.role not in _PICTURED and entry.role not in editor_registry().file_kinds:
            return None
        if entry in self._known and self._known[entry].is_outdated():
            self._forget(entry)
        if entry not in self._known:
            if len(self._waiting) >= _READ_AHEAD:
                return None
            self._known[entry] = self._waiting[entry] = Thumbnail(self._reader.submit(_read, entry))
        thumbnail = self._known[entry] = self._known.pop(entry)
        if subject := thumbnail.subject:
            self._editor.keep_awake()
            if not subject.done():
                return None
            if error := subject.exception():
                thumbnail.subject, thumbnail.failure = None, str(error)
                if not isinstance(error, GreenroomError):
                    raise error
                return None
            thumbnail.texture = thumbnail.texture or self._editor.ctx.texture((SIDE, SIDE), 4, bytes(SIDE * SIDE * 4))
            self._editor.painter.ref(thumbnail.texture, partial(self._fill, thumbnail, subject.result()))
            return None
        return self._editor.painter.ref(thumbnail.texture) if thumbnail.texture and not thumbnail.is_blank else None

    def _fill(self, thumbnail: Thumbnail, subject: Scene | Pixels) -> None:
        self._deadline = self._deadline or perf_counter() + _SECONDS_A_FRAME
        if perf_counter() > self._deadline or not thumbnail.texture:
            return
        thumbnail.subject = None
        with self._editor.guard("A thumbnail"):
            pixels = self._drawn(thumbnail, subject) if isinstance(subject, Scene) else subject
            thumbnail.is_blank = not pixels[..., 3].any()
            thumbnail.texture.write(pixels)
            thumbnail.texture.build_mipmaps()

    def _drawn(self, thumbnail: Thumbnail, scene: Scene) -> Pixels:
        graphics = self._editor.service(Pictures).graphics
        pipeline, target = Pipeline(graphics, engine_of(scene)), Target(graphics)
        try:
            thumbnail.bounds = engine_of(scene).spatial.scene_bounds()
            thumbnail.stamps = {file: file_stamp(file) for file in engine_of(scene).dependencies()}
            # A level's bounds may be mostly sea or ground. A prefab's camera, such as a player's, may look away.
            graph, size = engine_of(scene).graph, (SIDE, SIDE)
            camera = scene_camera(graph) if graph.tables.of(Environment) else None
            view = View.of_camera(camera, size) if camera else View.framing(thumbnail.bounds, size)
            # The painter does not blend premultiplied colour, but at this size the darker rim reads as an outline.
            pipeline.draw(
                view, target, Options(quality="low", transparent=not camera, overlays=False, light_may_lag=True)
            )
            return target.read_color()
        finally:
            pipeline.release()
            target.release()

    def _forget(self, entry: Entry) -> None:
        thumbnail = self._known.pop(entry)
        self._waiting.pop(entry, None)
        if thumbnail.subject:
            thumbnail.subject.cancel()
        if thumbnail.texture:
            thumbnail.texture.release()

    def release(self) -> None:
        self._reader.shutdown(wait=False, cancel_futures=True)
        for entry in list(self._known):
            self._forget(entry)


def _read(entry: Entry) -> Scene | Pixels:
    if kind := editor_registry().file_kinds.get(entry.role):
        return np.asarray(kind.thumbnail(entry.path, SIDE))
    scene = Scene.load(entry.path) if entry.role in ("model", "scene") else Scene()
    if entry.role == "image":
        return _fitted(engine_of(scene).assets.image(entry.path).pixels)
    if entry.role == "material":
        if engine_of(scene).assets.material(entry.path).transmission:
            # Glass with nothing behind it shows neither its tint nor its blur.
            chequers = Texture(np.where((np.indices((64, 128)) // 6).sum(axis=0) % 2, 0.9, 0.4))
            scene.create(None, MeshRenderer(mesh="builtin:sphere", texture=chequers), scale=0.98)
        scene.create(None, MeshRenderer(mesh="builtin:sphere", material=entry.path))
    elif entry.role == "hdr":
        scene.create(None, MeshRenderer(mesh="builtin:sphere", metallic=1, roughness=0), Environment(hdr=entry.path))
    used = [(type(each), state_of(each).values) for each in engine_of(scene).graph.tables.components()]
    preload_used(engine_of(scene).assets, used, lambda _done: None)
    return scene


def _fitted(pixels: Pixels) -> Pixels:
    """Fit an image into the square. Small images are assumed to be pixel art, and are enlarged without smoothing."""
    image, square = PIL.Image.fromarray(pixels), PIL.Image.new("RGBA", (SIDE, SIDE))
    factor = SIDE / max(image.size)
    size = max(round(image.width * factor), 1), max(round(image.height * factor), 1)
    image = image.resize(size, PIL.Image.Resampling.NEAREST if factor > 1 else PIL.Image.Resampling.BOX)
    square.paste(image, ((SIDE - size[0]) // 2, (SIDE - size[1]) // 2))
    return np.asarray(square)
