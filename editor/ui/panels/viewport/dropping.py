"""Files that are dragged into the viewport, from another panel or from the desktop."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from imgui_bundle import imgui
from pyglm import glm

from greenroom.assets.file_kinds import is_foreign
from greenroom.editor.model.applying import APPLICABLE, apply_to_each, as_material
from greenroom.editor.model.placing.arranging import resting_point
from greenroom.editor.model.placing.shapes import boxes_of
from greenroom.editor.model.project_files import SUFFIXES, fits
from greenroom.editor.ui.dragging import Dragging
from greenroom.editor.ui.registry import FileKind, editor_registry
from greenroom.editor.ui.services.converting import Converting
from greenroom.editor.ui.services.copying_in import CopyingIn
from greenroom.editor.ui.services.files import PLACEABLE, is_placeable
from greenroom.editor.ui.services.importing import Importing
from greenroom.scene.objects import GameObject
from greenroom.spatial.rays import AXES, across

from .arriving import Arriving
from .compositing import OUTLINE
from .debug_draw import CIRCLE, HOT, frame
from .extending import StagePart
from .picture import Picture
from .selecting import links_around
from .snapping import snapped_surface

_SPRITES = SUFFIXES.get("sprite", SUFFIXES["image"])


def _is_image(path: str) -> bool:
    return fits(path, SUFFIXES["image"])


def _is_atlas(path: str) -> bool:
    return fits(path, _SPRITES) and not (fits(path, APPLICABLE) or is_placeable(path))


def _is_picture(path: str) -> bool:
    return _is_image(path) or _is_atlas(path)


def _is_script(path: str) -> bool:
    return fits(path, SUFFIXES["script"])


class Dropping(StagePart):
    def gestures(self) -> Iterator[tuple[str, str]]:
        yield "Drop a model or prefab", "Place it on the surface under the mouse"
        yield "Drop a Tiled map", "Place it, linked to its file"
        yield "Drop an image on empty space or a backdrop", "Make a Sprite of it"
        yield "Drop an atlas", "Make an animated Sprite of it"
        yield "Drop a sound", "Make a Sound of it"
        yield "Drop a material, texture or script", "Give it to the object under the mouse"

    def accept(self) -> None:
        """Make the viewport a drop target. Its image must be the item that was just drawn."""
        stage, dragging = self.stage, self.editor.service(Dragging)
        converted = self.editor.service(Converting).suffixes
        added = tuple(suffix for kind in editor_registry().file_kinds for suffix in SUFFIXES[kind])
        suffixes = (*PLACEABLE, *APPLICABLE, *_SPRITES, *converted, *added)
        if self._is_covered() or not dragging.accept_files(suffixes, self._take, outline=False):
            return
        obj = self._taker(dragging.files)[0]
        if any(
            is_placeable(path) or path.lower().endswith(converted + added) or (obj is None and _is_picture(path))
            for path in dragging.files
        ):
            surface = snapped_surface(stage, self.handles)
            facing = AXES[stage.grid_axis] if surface.object is None else surface.normal
            axes = np.array([*across(facing), facing]) * stage.lens.pixel_size(surface.point) * 28
            stage.debug_draw.wire(CIRCLE, frame(surface.point, axes), HOT, 2)
            stage.mark = surface.point
            if (box := dragging.bounds) is not None:
                stage.debug_draw.boxes(box + surface.point - resting_point(box, np.zeros(3), surface.normal), HOT)
        elif obj:
            stage.debug_draw.boxes(boxes_of(stage.shapes, [obj]), OUTLINE, 2)

    def take_files(self, paths: list[str]) -> list[str]:
        stage, document = self.stage, self.editor.document
        over = imgui.is_mouse_pos_valid() and stage.visible and stage.covers(np.array([*imgui.get_mouse_pos()]))
        untouched = not (document.path or document.opened_from or document.unsaved)
        # A scene file that is dropped on an untouched new scene is opened instead.
        if (
            not over
            or self._is_covered()
            or (untouched and len(paths) == 1 and not is_foreign(paths[0]) and is_placeable(paths[0]))
        ):
            return paths
        stage.point_at(np.array([*imgui.get_mouse_pos()]))
        return self._take(paths)

    def _is_covered(self) -> bool:
        """Whether a palette, popup or floating panel covers the viewport under the mouse."""
        window = self.editor.imgui_context.hovered_window
        return window is not None and not window.name.endswith("###Viewport")

    def _take(self, paths: list[str]) -> list[str]:
        stage, paths = self.stage, self.editor.service(Converting).take_files(paths)
        for name, kind in editor_registry().file_kinds.items():
            if own := [path for path in paths if fits(path, SUFFIXES[name])]:
                point = glm.dvec3(*snapped_surface(stage, self.handles).point.tolist())
                self.editor.service(CopyingIn).use(own, partial(self._place, kind, point))
                paths = [path for path in paths if path not in own]
        placeable = [path for path in paths if is_placeable(path)]
        applicable = [path for path in paths if (fits(path, APPLICABLE) or _is_atlas(path)) and path not in placeable]
        if placeable:
            surface = snapped_surface(stage, self.handles)
            set_down = partial(self.editor.service(Arriving).set_down, surface)
            self.editor.service(Importing).place(placeable, at=glm.dvec3(*surface.point.tolist()), then=set_down)
        elif applicable:
            # The target is found now, since the mouse moves on if there is a question about copying.
            at = glm.dvec3(*snapped_surface(stage, self.handles).point.tolist())
            apply = self._face_painter(applicable) or partial(self._apply, *self._taker(applicable), at)
            self.editor.service(CopyingIn).use(applicable, apply)
        return [path for path in paths if path not in placeable and path not in applicable]

    def _place(self, kind: FileKind, point: glm.dvec3, paths: list[str]) -> None:
        kind.place(self.editor, paths, point)

    def _face_painter(self, paths: list[str]) -> Callable[[list[str]], None] | None:
        """With Shift, what gives a material or a picture to the face under the mouse, if its object has faces."""
        if not (imgui.get_io().key_shift and fits(paths[0], (*SUFFIXES["material"], *SUFFIXES["image"]))):
            return None
        surface, history = self.stage.surface(), self.stage.document.history
        traits = editor_registry().traits_on(surface.object) if surface.object else []
        if (paint := next((each.paint_face for _, each in traits if each.paint_face), None)) is None:
            return None

        def apply(paths: list[str]) -> None:
            with history.step("Put a material on a face"):
                paint(surface, as_material(self.stage.document, paths[0]))

        return apply

    def _apply(self, obj: GameObject | None, backdrop: GameObject | None, at: glm.dvec3, paths: list[str]) -> None:
        document = self.stage.document
        if obj:
            with document.history.step(""):
                for path in paths:
                    apply_to_each(document, [obj], path)
            if any(map(_is_script, paths)):
                document.selection.set([obj])
            return
        place_images = editor_registry().place_images
        images = list(filter(_is_picture, paths)) if place_images else []
        if place_images and images:
            place_images(self.editor, images, at, backdrop)
        if images != paths:
            self.editor.messages.add("warning", "Drop a material or a script onto an object.")

    def _taker(self, paths: Sequence[str]) -> tuple[GameObject | None, GameObject | None]:
        """The object that receives a drop, or else the backdrop, such as painted tiles, before which it is placed."""
        obj = self.editor.service(Picture).pick()
        if obj and any(map(_is_script, paths)):
            # A script goes on the outermost instance, whichever part it lands on, unless a part is selected.
            levels = [*links_around(obj), obj]
            return next((each for each in levels[::-1] if each in self.stage.document.selection), levels[0]), None
        is_placed = obj and (any(map(_is_atlas, paths)) or (all(map(_is_image, paths)) and self._is_backdrop(obj)))
        return (None, obj) if is_placed else (obj, None)

    def _is_backdrop(self, obj: GameObject) -> bool:
        lens = self.stage.active_lens
        low, high = lens.rectangles(boxes_of(self.stage.shapes, [obj]))
        is_large = bool((high - low >= lens.size / 2).any())
        return any(traits.is_backdrop(each, is_large) for each, traits in editor_registry().traits_on(obj))
