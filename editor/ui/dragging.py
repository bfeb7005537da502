"""Drag and drop of objects and files between panels. Get it with `editor.service(Dragging)`.

Each method applies to the item that was just drawn. A target's `take` runs before the next frame's panels.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.model.project_files import fits
from greenroom.scene.columns import Floats
from greenroom.scene.objects import GameObject

from .icons import object_icon
from .service import Service
from .services.copying_in import CopyingIn

if TYPE_CHECKING:
    from .editor import Editor

TakeFiles = Callable[[list[str]], object]
_OBJECTS, _FILES = "objects", "files"


class Dragging(Service):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.objects: list[GameObject] = []
        """The objects being dragged, if any."""
        self.files: list[str] = []
        """The files being dragged, if any: absolute paths with forward slashes."""
        self.bounds: Floats | None = None
        """The bounds of the model being dragged, if known."""
        self._under_mouse: tuple[tuple[str, ...], TakeFiles] | None = None

    def overlay(self) -> None:
        if not imgui.internal.is_drag_drop_active():
            self.objects, self.files = [], []

    def offer_objects(self, objects: Callable[[], list[GameObject]]) -> None:
        """Make the item a drag source. `objects` is called once, when a drag starts."""
        if imgui.begin_drag_drop_source():
            self.objects = dragged = self.objects or objects()
            imgui.set_drag_drop_payload_py_id(_OBJECTS, 0)
            several = f"{len(dragged):,} objects"
            imgui.text_unformatted(f"{object_icon(dragged[0])}  {dragged[0].name}" if len(dragged) == 1 else several)
            imgui.end_drag_drop_source()

    def offer_files(self, paths: list[str], bounds: Floats | None = None) -> None:
        if imgui.begin_drag_drop_source():
            self.files, self.bounds = paths, bounds
            imgui.set_drag_drop_payload_py_id(_FILES, 0)
            label = os.path.basename(paths[0]) if len(paths) == 1 else f"{len(paths):,} files"
            imgui.text_unformatted(f"{fa.ICON_FA_FILE}  {label}")
            imgui.end_drag_drop_source()

    def accept_objects(self, take: Callable[[list[GameObject]], object], *, outline: bool = True) -> bool:
        """Make the item a drop target for objects. Returns whether some are being dragged over it."""
        objects = self.objects
        return bool(objects) and self._accept(_OBJECTS, lambda: take([obj for obj in objects if obj.alive]), outline)

    def accept_files(self, suffixes: tuple[str, ...], take: TakeFiles, *, outline: bool = True) -> bool:
        """Make the item a drop target for files with these suffixes (any, if empty). Returns whether some hover."""
        fitting = _fitting(self.files, suffixes)
        return bool(fitting) and self._accept(_FILES, partial(take, fitting), outline)

    def accept_files_from_anywhere(self, suffixes: tuple[str, ...], take: TakeFiles, *, outline: bool = True) -> bool:
        """Like `accept_files`, but also accepts drops from the system's file manager. Outside files are copied in."""
        take = partial(self.editor.service(CopyingIn).use, take=take)
        if imgui.is_item_hovered():
            self._under_mouse = suffixes, take
        return self.accept_files(suffixes, take, outline=outline)

    def _accept(self, payload: str, deliver: Callable[[], object], outline: bool) -> bool:
        if not imgui.begin_drag_drop_target():
            return False
        flags = 0 if outline else imgui.DragDropFlags_.accept_no_draw_default_rect
        # Losing focus also releases the button, which must not count as a drop.
        if imgui.accept_drag_drop_payload_py_id(payload, flags) and not imgui.get_io().app_focus_lost:
            self.editor.later(deliver, "Dropping")
            # Give the keyboard focus to the drop target's panel rather than the source's.
            imgui.set_window_focus()
        imgui.end_drag_drop_target()
        return True

    def update(self) -> None:
        self._under_mouse = None

    def take_files(self, paths: list[str]) -> list[str]:
        if self._under_mouse and (fitting := _fitting(paths, self._under_mouse[0])):
            self._under_mouse[1](fitting)
            return [path for path in paths if path not in fitting]
        return paths


def _fitting(paths: list[str], suffixes: tuple[str, ...]) -> list[str]:
    return [path for path in paths if fits(path, suffixes)]
