"""Renders the viewport's images. Each is drawn when the window is painted, and only if it may have changed."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import moderngl
import numpy as np
from imgui_bundle import imgui

from greenroom.components.environment import Environment
from greenroom.editor.model.placing.row_flags import Mask
from greenroom.editor.ui import theme
from greenroom.editor.ui.services.pictures import Pictures
from greenroom.editor.ui.widgets import em
from greenroom.render.options import Ids, Options
from greenroom.render.target import Target
from greenroom.scene.columns import Floats
from greenroom.scene.objects import GameObject
from greenroom.spatial.view import View

from .compositing import Compositor, Grid
from .debug_draw import Wires
from .extending import StagePart

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_PICKED_PIXELS = 7
"""The side of the picked region in pixels, so that a click that narrowly misses something thin still finds it."""


def _name_of(view: int) -> str:
    return f"view {view}"


class _Drawn(NamedTuple):
    """What a target holds."""

    scene: object
    settings: object
    number: int


class Picture(StagePart):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.scenes_drawn = 0
        self._targets: dict[str, Target] = {}
        self._drawn: dict[str, _Drawn] = {}
        self._ids: dict[str, tuple[Mask, Ids]] = {}
        self._compositors: dict[str, Compositor] = {}
        self._composed: dict[str, tuple[object, list[Wires]]] = {}

    def update(self) -> None:
        """Free the images of the views that are no longer shown."""
        for name in self._compositors.keys() - set(map(_name_of, self.stage.views.shown)):
            self._compositors.pop(name).release()
            if target := self._targets.pop(name, None):
                target.release()
            self._drawn.pop(name, None)
            self._composed.pop(name, None)

    def _target(self, name: str) -> Target:
        if name not in self._targets:
            self._targets[name] = Target(self.editor.service(Pictures).graphics)
        return self._targets[name]

    def _ids_of(self, name: str, rows: Mask) -> Ids:
        """The ids of the masked rows. Returns the same array for the same mask object, which the renderer relies on."""
        if name not in self._ids or self._ids[name][0] is not rows:
            self._ids[name] = rows, self.stage.document.graph.transforms.columns.ids[: len(rows)][rows]
        return self._ids[name][1]

    def _draw_scene(self, name: str, view: View, options: Options) -> Target:
        stage, target = self.stage, self._target(name)

        def state() -> object:
            scene = weakref.ref(stage.row_flags), stage.row_flags.version, stage.shapes.stamp, stage.document.scene.time
            drawing = stage.document.simulation.drawing.stamp, self.editor.service(Pictures).light_version
            return scene, drawing, stage.document.assets.version, self.editor.preview_version, stage.redraws

        before, settings, drawn = state(), (view, options.mode, options.quality), self._drawn.get(name)
        if not drawn or (drawn.scene, drawn.settings) != (before, settings):
            options = replace(options, light_may_lag=True)
            with self.editor.previewing():
                self.editor.service(Pictures).pipeline(stage.document).draw(view, target, options)
            self.scenes_drawn += 1
            self._drawn[name], after = _Drawn(before, settings, self.scenes_drawn), state()
            # Posing for a render counts as a change, which must not make the other views draw again.
            self._drawn |= {
                key: each._replace(scene=after) for key, each in self._drawn.items() if each.scene == before
            }
        return target

    def _show(self, texture: moderngl.Texture, corner: Floats, size: Floats, fill: Callable[[], object]) -> None:
        def guarded() -> None:
            with self.editor.guard("Drawing the scene"):
                fill()

        reference = self.editor.painter.ref(texture, guarded)
        self.stage.debug_draw.screen.add_image(reference, corner.tolist(), (corner + size).tolist(), (0, 1), (1, 0))

    def show_scene(self, outlined: bool) -> None:
        """Show the scene, with all the debug lines drawn until the end of this frame."""
        stage, lens, debug_draw, preferences = (
            self.stage,
            self.stage.lens,
            self.stage.debug_draw,
            self.stage.preferences,
        )
        density = imgui.get_io().display_framebuffer_scale.x
        view, scale = lens.view(density), density * em(1 / theme.FONT_SIZE)
        # From far above the grid, size its cells by the camera's height rather than by a nearby target.
        height = 0.0 if lens.orthographic else abs(float(lens.eye[1]))
        pixel = lens.pixel_size(lens.eye - lens.axes[2] * max(stage.camera.pose.distance, height))
        grid = Grid(stage.grid_axis, pixel * scale / density) if preferences.grid else None
        if (name := _name_of(stage.view)) not in self._compositors:
            self._compositors[name] = Compositor(self.editor.service(Pictures).graphics)
        compositor = self._compositors[name]

        def fill() -> None:
            row_flags, graph = stage.row_flags, stage.document.graph
            hidden, selected = self._ids_of("hidden", row_flags.hidden), self._ids_of("selected", row_flags.selected)
            # An orthographic view has no horizon, so a plain background replaces the sky.
            skyless = lens.orthographic and all(each.background == "sky" for each in graph.tables.of(Environment))
            options = Options(
                preferences.mode, preferences.quality, skyless, hidden, selected, overlays=False, debug=True
            )
            # A wireframe is for looking at the mesh itself.
            options = replace(options, detail="full" if options.mode == "wireframe" else "ready")
            target = self._draw_scene(name, view, options)
            state, wires = self._composed.get(name, (None, []))
            now = self._drawn[name].number, grid, scale, outlined
            if (
                state != now
                or len(wires) != len(debug_draw.wires)
                or not all(map(Wires.same_as, wires, debug_draw.wires))
            ):
                compositor.draw(target, lens, view, grid, outlined and bool(len(selected)), debug_draw.wires, scale)
                self._composed[name] = now, debug_draw.wires

        compositor.resize(view.size)
        self._show(compositor.texture, lens.corner, lens.size, fill)

    def show_camera(self, camera: GameObject, corner: Floats, size: Floats) -> None:
        """Show the view from one of the scene's cameras, hidden objects included."""
        width, height = (max(round(each * imgui.get_io().display_framebuffer_scale.x), 1) for each in size.tolist())
        view = View.of_camera(camera, (width, height))
        options = Options(quality=self.stage.preferences.quality, detail="ready")
        self._target("camera").resize(view.size)
        self._show(self._target("camera").color, corner, size, lambda: self._draw_scene("camera", view, options))

    def pick(self) -> GameObject | None:
        """The object visible under the mouse, ignoring locked ones."""
        stage, row_flags = self.stage, self.stage.row_flags
        view = stage.active_lens.narrowed(stage.mouse, _PICKED_PIXELS).view()
        view = replace(view, parallax_from=stage.active_lens.view().viewpoint)
        options = Options("ids", hidden=self._ids_of("hidden", row_flags.hidden))
        if row_flags.locked.any():
            options = replace(options, hidden=self._ids_of("unpicked", row_flags.hidden | row_flags.locked))
        ids = self._draw_scene("pick", view, options).read_surface(0, 0, *view.size).ids
        distances = np.where(ids, np.hypot(*(np.indices(ids.shape) - _PICKED_PIXELS // 2)), np.inf)
        return stage.document.graph.objects.get(int(ids.flat[np.argmin(distances)]))

    def release(self) -> None:
        for compositor in self._compositors.values():
            compositor.release()
        for target in self._targets.values():
            target.release()
