"""Headless rendering. OpenGL is loaded when the first Renderer is created."""

from __future__ import annotations

import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import TYPE_CHECKING, Any, Literal, Self, get_args

import numpy as np

from greenroom.api import Scene
from greenroom.core.errors import GraphicsError, InvalidTypeError, InvalidValueError, ShaderError
from greenroom.engine import engine_of
from greenroom.scene.field_types import ChoiceType
from greenroom.scene.internal import graph_of
from greenroom.scene.objects import GameObject
from greenroom.scene.values import shown

from .frame import Frame
from .hierarchy import Hierarchy
from .options import Options, Quality

if TYPE_CHECKING:
    from greenroom.spatial.view import View

    from .graphics import Graphics
    from .pipeline import Pipeline
    from .target import Target

PictureMode = Literal["lit", "unlit", "wireframe", "normals"]
MOST_PIXELS = 8192 * 8192
_SCENES_KEPT = 4


class Renderer:
    """A reusable headless renderer. It keeps shaders, meshes and textures on the GPU until `close`."""

    def __init__(self) -> None:
        from .gl_context import current_context_kept, headless_context
        from .graphics import Graphics
        from .target import Target

        with current_context_kept():
            self._graphics = Graphics(headless_context())
            self._target = Target(self._graphics)
        self._pipelines: dict[Scene, Pipeline] = {}
        self._hierarchy: tuple[object, Hierarchy] | None = None
        # Also release when an unclosed Renderer is garbage collected, but not at exit, when the OS frees everything.
        self._release = weakref.finalize(self, _release, self._graphics, self._target, self._pipelines)
        self._release.atexit = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def render(
        self,
        scene: Scene,
        size: tuple[int, int] = (640, 480),
        camera: GameObject | View | None = None,
        *,
        transparent: bool = False,
        quality: Quality = "high",
        mode: PictureMode = "lit",
        debug: bool = False,
        levels_of_detail: bool = False,
    ) -> Frame:
        """Draw a scene as it is now. The arguments are those of `greenroom.render`."""
        from greenroom.spatial.view import View

        if not isinstance(scene, Scene):
            raise InvalidTypeError(f"render takes a Scene, not {shown(scene)}. Scene.load opens a file.")
        if not isinstance(camera, GameObject | View | None):
            raise InvalidTypeError(f"camera takes the GameObject that has the Camera, not {shown(camera)}.")
        if isinstance(camera, GameObject) and graph_of(camera) is not engine_of(scene).graph:
            raise InvalidValueError(f"The camera {camera.name!r} is in another scene.")
        size = checked_size(size)
        options = Options(
            mode=ChoiceType(get_args(PictureMode)).check(mode, "mode"),
            quality=ChoiceType(get_args(Quality)).check(quality, "quality"),
            transparent=transparent,
            debug=debug,
            detail="levels" if levels_of_detail else "full",
            exact_surfaces=True,
            viewer=camera.id if isinstance(camera, GameObject) else None,
        )
        with self._current():
            pipeline = self._pipeline(scene)
            if isinstance(camera, GameObject):
                camera = View.of_camera(camera, size)
            view = camera or pipeline.default_view(size)
            pipeline.draw(view, self._target, options)
            if pipeline.shader_faults:
                raise ShaderError("\n".join(sorted(pipeline.shader_faults)))
            color, surface = self._target.read()
        if transparent:
            color[..., :3] = np.minimum(color[..., :3] * (255 / np.maximum(color[..., 3:], 1)) + 0.5, 255)
        graph = engine_of(scene).graph
        # Frames share one copy of the hierarchy for as long as it stays the same.
        version = weakref.ref(pipeline), graph.structure_version
        if self._hierarchy is None or self._hierarchy[0] != version:
            self._hierarchy = version, Hierarchy.of(graph)
        return Frame(color, surface, view, graph, self._hierarchy[1])

    def close(self) -> None:
        """Free the GL context and its resources. Frames that were already rendered stay usable."""
        self._release()

    def _pipeline(self, scene: Scene) -> Pipeline:
        from .pipeline import Pipeline

        # LRU cache: reinsert the pipeline so that the most recently used is last.
        self._pipelines[scene] = (
            self._pipelines.pop(scene) if scene in self._pipelines else Pipeline(self._graphics, engine_of(scene))
        )
        if len(self._pipelines) > _SCENES_KEPT:
            self._pipelines.pop(next(iter(self._pipelines))).release()
        return self._pipelines[scene]

    @contextmanager
    def _current(self) -> Iterator[None]:
        from .gl_context import current_context_kept

        if not self._release.alive:
            raise GraphicsError("This Renderer is closed. Make a new one.")
        with current_context_kept(), self._graphics.ctx:
            yield


def render(
    scene: Scene,
    size: tuple[int, int] = (640, 480),
    camera: GameObject | View | None = None,
    *,
    transparent: bool = False,
    quality: Quality = "high",
    mode: PictureMode = "lit",
    debug: bool = False,
    levels_of_detail: bool = False,
) -> Frame:
    """Draw a scene once, with no window. For many frames a Renderer is much quicker.

    `size` is width and height. `camera` is an object with a Camera: by default the scene's, or else a view that
    frames the scene. `transparent` leaves the background out. `debug` shows what `scene.debug` has drawn.
    `levels_of_detail` draws meshes with fewer triangles where they are small, as the editor and the player do.
    """
    with Renderer() as renderer:
        return renderer.render(
            scene,
            size,
            camera,
            transparent=transparent,
            quality=quality,
            mode=mode,
            debug=debug,
            levels_of_detail=levels_of_detail,
        )


def _release(graphics: Graphics, target: Target, pipelines: dict[Scene, Pipeline]) -> None:
    from .gl_context import current_context_kept, is_forked

    if is_forked():
        return
    with current_context_kept():
        with graphics.ctx:
            while pipelines:
                pipelines.popitem()[1].release()
            target.release()
            graphics.release()
        graphics.ctx.release()


def checked_size(size: Any) -> tuple[int, int]:
    if not hasattr(size, "__len__") or len(size) != 2 or not all(isinstance(side, Integral) for side in size):
        raise InvalidTypeError(f"size takes a width and a height in whole pixels, not {shown(size)}.")
    width, height = map(int, size)
    if min(width, height) < 1 or width * height > MOST_PIXELS:
        raise InvalidValueError(f"size must be at least 1 x 1, and {MOST_PIXELS:,} pixels at most, not {size}.")
    return width, height
