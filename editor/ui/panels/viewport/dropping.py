"""Files that are dragged into the viewport, from another panel or from the desktop."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from imgui_bundle import imgui
from pyglm import glm

from .....assets.cache import is_foreign
from ....model.applying import APPLICABLE, apply_file
from ....model.placing.arranging import Arranging, resting_point
from ....model.placing.rays import AXES, across
from ....model.placing.shapes import Surface
from ...dragging import Dragging
from ...services.files import PLACEABLE, Files, is_placeable
from .compositing import OUTLINE
from .extending import StagePart
from .pen import CIRCLE, HOT, frame
from .picture import Picture
from .snapping import snapped_surface


class Dropping(StagePart):
    def gestures(self) -> Iterator[tuple[str, str]]:
        yield "Drop a model or prefab", "Place it on the surface under the mouse"
        yield "Drop a material, texture or script", "Give it to the object under the mouse"

    def accept(self) -> None:
        """The picture must be the item that was just drawn."""
        stage, dragging = self.stage, self.editor.part(Dragging)
        if not dragging.accept_files((*PLACEABLE, *APPLICABLE), self._take, outline=False):
            return
        if any(is_placeable(path) for path in dragging.files):
            surface = snapped_surface(stage, self.handles)
            facing = AXES[stage.grid_axis] if surface.object is None else surface.normal
            axes = np.array([*across(facing), facing]) * stage.lens.pixel_size(surface.point) * 28
            stage.pen.wire(CIRCLE, frame(surface.point, axes), HOT, 2)
            stage.mark = surface.point
            if (box := dragging.bounds) is not None:
                stage.pen.boxes(box + surface.point - resting_point(box, np.zeros(3), surface.normal), HOT)
        elif obj := self.editor.part(Picture).pick():
            stage.pen.boxes(stage.shapes.boxes_of([obj]), OUTLINE, 2)

    def take_files(self, paths: list[str]) -> list[str]:
        stage, document = self.stage, self.editor.document
        over = imgui.is_mouse_pos_valid() and stage.visible and stage.lens.shows(np.array([*imgui.get_mouse_pos()]))
        untouched = not (document.path or document.opened_from or document.unsaved)
        # A scene file that is dropped on an untouched new scene is opened instead.
        if not over or (untouched and len(paths) == 1 and not is_foreign(paths[0]) and is_placeable(paths[0])):
            return paths
        stage.mouse = np.array([*imgui.get_mouse_pos()])
        return self._take(paths)

    def _take(self, paths: list[str]) -> list[str]:
        stage = self.stage
        placeable = [path for path in paths if is_placeable(path)]
        applicable = [path for path in paths if path.lower().endswith(APPLICABLE) and path not in placeable]
        if placeable:
            surface = snapped_surface(stage, self.handles)
            settle = partial(self._set_down, surface)
            self.editor.part(Files).place(placeable, at=glm.dvec3(*surface.point.tolist()), then=settle)
        elif applicable and (obj := self.editor.part(Picture).pick()):
            with stage.document.history.step(""):
                for path in applicable:
                    apply_file(stage.document, obj, path)
        elif applicable:
            self.editor.messages.add("warning", "Drop a material, texture or script onto an object.")
        return [path for path in paths if path not in placeable and path not in applicable]

    def _set_down(self, surface: Surface) -> None:
        stage = self.stage
        # Several go side by side, as near to left-to-right as the surface allows.
        sideways = stage.lens.axes[0] * (np.abs(surface.normal) < np.abs(surface.normal).max())
        axis = int(np.argmax(np.abs(sideways)))
        Arranging(stage.document, stage.marks, stage.shapes).set_down(surface, AXES[axis] * np.sign(sideways[axis]))
