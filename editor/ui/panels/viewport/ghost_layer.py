"""Translucent images of objects that are not in the scene, drawn over the viewport."""

from __future__ import annotations

from typing import TYPE_CHECKING

import moderngl
import numpy as np
from imgui_bundle import imgui
from pyglm import glm

from greenroom.api import scene_from_records
from greenroom.editor.model.placing.shapes import boxes_of
from greenroom.editor.model.placing.transforming import Transforming
from greenroom.editor.ui import theme
from greenroom.editor.ui.services.pictures import Pictures
from greenroom.editor.ui.widgets import em
from greenroom.engine import Engine, engine_of
from greenroom.render.graphics import Graphics
from greenroom.render.options import Options
from greenroom.render.pipeline import Pipeline
from greenroom.render.programs import set_uniforms
from greenroom.render.target import Target
from greenroom.scene.columns import Floats
from greenroom.scene.objects import GameObject
from greenroom.scene.records import ObjectRecord
from greenroom.spatial.rays import AXES
from greenroom.spatial.view import View
from greenroom.storage.prefab_cache import PrefabCache

from .stage import Stage

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

MOVED, REMOVED = (0.45, 0.8, 1.0, 1.0), (1.0, 0.42, 0.4, 1.0)


class _Layer:
    """The image of the ghosts in one view."""

    def __init__(self, graphics: Graphics) -> None:
        self.graphics, self.target = graphics, Target(graphics)
        self.drawn_for: object = None

    def texture(self, size: tuple[int, int]) -> moderngl.Texture:
        self.target.resize(size)
        return self.target.scratch(0, "f1")[0]

    def draw(self, pipeline: Pipeline, view: View, options: Options, back: Floats, line_width: float) -> None:
        graphics, target = self.graphics, self.target
        pipeline.draw(view, target, options)
        target.scratch(0, "f1")[1].use()
        graphics.ctx.enable_only(moderngl.NOTHING)
        graphics.ctx.clear_samplers(0, 2)
        target.surfaces.use(0)
        target.selection.use(1)
        program = graphics.program("fullscreen.vert", "editor/ghost.frag")
        set_uniforms(program, u_objects=0, u_selection=1, u_back=tuple(back.tolist()), u_line_width=line_width)
        set_uniforms(program, u_moved_color=MOVED[:3], u_removed_color=REMOVED[:3])
        graphics.fill(program)
        graphics.rest()


class GhostScene:
    """Shows a scene's objects as ghosts, with one image for each view."""

    def __init__(self, editor: Editor, engine: Engine) -> None:
        self._editor, self._graphics = editor, editor.service(Pictures).graphics
        self.pipeline = Pipeline(self._graphics, engine)
        self._layers: dict[int, _Layer] = {}

    def show(self, options: Options, version: object) -> None:
        """Add the image to the view that is being drawn. It is rendered again if the view or an argument changes."""
        stage, density = self._editor.service(Stage), imgui.get_io().display_framebuffer_scale.x
        if stage.view not in self._layers:
            self._layers[stage.view] = _Layer(self._graphics)
        layer, lens = self._layers[stage.view], stage.lens
        view, line_width = lens.view(density), density * em(1.5 / theme.FONT_SIZE)

        def fill() -> None:
            if layer.drawn_for != (state := (view, options, line_width, version)):
                layer.drawn_for = state
                with self._editor.guard("Drawing ghosts"):
                    layer.draw(self.pipeline, view, options, lens.axes[2], line_width)

        image = self._editor.painter.ref(layer.texture(view.size), fill)
        corners = lens.corner.tolist(), (lens.corner + lens.size).tolist()
        stage.debug_draw.screen.add_image(image, *corners, (0, 1), (1, 0))

    def release(self) -> None:
        self.pipeline.release()
        for layer in self._layers.values():
            layer.target.release()


def stand(obj: GameObject, position: Floats, yaw: float) -> None:
    """Move a new instance, and turn it about Y from the way that its prefab faces."""
    if (at := glm.dvec3(*(position + 0.0).tolist())) != obj.world_position:
        obj.world_position = at
    Transforming([obj]).turn(AXES[1], yaw)


class PrefabGhost:
    """Copies of a prefab, in a scene of their own."""

    def __init__(self, editor: Editor, prefabs: PrefabCache, path: str) -> None:
        self.path, self._prefabs, self._prefab = path, prefabs, prefabs.get(path)
        self._scene = scene_from_records([ObjectRecord(1, 0, "Ghosts", actor=True)], None, prefabs)
        engine = engine_of(self._scene)
        engine.refreshes_files = False
        self._copies: list[GameObject] = [first := self._scene.root.instantiate(path, position=(0, 0, 0))]
        self._facing = glm.dquat(first.quaternion)
        self.box: Floats = boxes_of(engine.spatial, [first], fitted=True)[0].round(6)
        """Its bounds, about its origin."""
        self._ghosts = GhostScene(editor, engine)
        self._options = Options("ids", selected=np.zeros(0, np.int64), overlays=False)
        self._poses: object = None

    def is_current(self, prefabs: PrefabCache) -> bool:
        return prefabs is self._prefabs and prefabs.get_or_stand_in(self.path) is self._prefab

    def draw(self, poses: list[tuple[Floats, float]]) -> None:
        """Show a copy at each position and yaw, in the view that is being drawn."""
        if self._poses != (key := [(*position.tolist(), yaw) for position, yaw in poses]):
            self._poses = key
            self._copies += [self._scene.root.instantiate(self.path) for _ in poses[len(self._copies) :]]
            for index, obj in enumerate(self._copies):
                obj.active, obj.quaternion = index < len(poses), self._facing
                if obj.active:
                    stand(obj, *poses[index])
        self._ghosts.show(self._options, key)

    def release(self) -> None:
        self._ghosts.release()
