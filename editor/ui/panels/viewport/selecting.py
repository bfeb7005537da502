"""Selecting by a click or a box."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from imgui_bundle import imgui

from greenroom.editor.model.placing.row_flags import labels_below, rows_of
from greenroom.editor.model.prefabs import is_placed_file
from greenroom.editor.ui import theme
from greenroom.scene.columns import Floats
from greenroom.scene.internal import row_of
from greenroom.scene.objects import GameObject
from greenroom.spatial.bounds import merged

from .debug_draw import packed
from .extending import StagePart
from .icons import Icons
from .picture import Picture
from .stage import Drag

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor


class Selecting(StagePart):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._box: Floats | None = None

    def gestures(self) -> Iterator[tuple[str, str]]:
        yield "Click", "Select a whole model or prefab; click again for the part"
        yield "Drag", "Select with a box"
        yield "Shift or Ctrl and click", "Add to the selection, or take from it"
        yield "Ctrl during a drag", "Turn snapping on or off"
        yield "Escape", "Cancel a drag"

    def draw_box(self) -> None:
        if self._box is not None and self.stage.drag:
            low, high = self._box.tolist()
            self.stage.debug_draw.screen.add_rect_filled(low, high, packed(theme.ACCENT, 0.14))
            self.stage.debug_draw.screen.add_rect(low, high, packed(theme.ACCENT))
        else:
            self._box = None

    def press(self) -> Drag:
        def update() -> None:
            if drag.moved:
                self._box = np.sort([drag.start, self.stage.mouse], axis=0)

        def finish() -> None:
            if not imgui.get_io().app_focus_lost:
                self.click() if self._box is None else self._take(self._in_box(self._box))

        drag = Drag("", update, finish)
        return drag

    def under_mouse(self) -> GameObject | None:
        """The object whose icon or surface is under the mouse, ignoring locked ones."""
        return self.editor.service(Icons).under_mouse() or self.editor.service(Picture).pick()

    def click(self) -> None:
        selection, io = self.stage.document.selection, imgui.get_io()
        obj, extending = self.under_mouse(), io.key_shift or io.key_ctrl
        if obj is None:
            self._take([])
            return
        levels = [*links_around(obj), obj]
        chosen = [index for index, each in enumerate(levels) if each in selection]
        if extending:
            selection.toggle(levels[chosen[-1] if chosen else 0])
        else:
            deeper = chosen and len(selection) == 1
            selection.set([levels[min(chosen[-1] + 1, len(levels) - 1) if deeper else 0]])

    def choose_for_menu(self) -> None:
        """Before a context menu opens, select the object under the mouse if it is not selected yet."""
        if (obj := self.under_mouse()) and not self.stage.row_flags.selected[row_of(obj)]:
            self.stage.document.selection.set([*links_around(obj), obj][:1])

    def _take(self, objects: list[GameObject]) -> None:
        selection, io = self.stage.document.selection, imgui.get_io()
        (selection.remove if io.key_ctrl else selection.add if io.key_shift else selection.set)(objects)

    def _in_box(self, box: Floats) -> list[GameObject]:
        """The objects at least half inside the box, even if occluded. So a box drawn on a floor omits the floor."""
        stage, graph, row_flags = self.stage, self.stage.document.graph, self.stage.row_flags
        pieces, world = stage.shapes.pieces(), graph.transforms.columns.world
        icons = self.editor.service(Icons).rows()
        rows = np.concatenate([pieces.rows, icons])
        boxes = np.concatenate([pieces.boxes, world[icons, None, :, 3].repeat(2, axis=1)])
        free = (graph.transforms.columns.active_in_hierarchy[rows] > 0) & ~(row_flags.hidden | row_flags.locked)[rows]
        links = rows_of(graph.objects[each] for each in graph.instances if each != graph.root.id)
        labels = labels_below(graph, links)[rows[free]]
        owners, groups = np.unique(np.where(labels, np.append(0, links)[labels], rows[free]), return_inverse=True)
        low, high = stage.lens.rectangles(merged(boxes[free], groups, len(owners)))
        # Grow by a pixel, so that an icon's point has an area.
        low, high = low - 0.5, high + 0.5
        shares = (np.minimum(high, box[1]) - np.maximum(low, box[0])).clip(0) / (high - low)
        found = map(graph.transforms.owners.__getitem__, owners[shares[:, 0] * shares[:, 1] >= 0.5].tolist())
        return list(filter(None, found))


def links_around(obj: GameObject) -> list[GameObject]:
    """The model and prefab instances that contain an object, outermost first, excluding the root."""
    found: list[GameObject] = []
    above = obj.actor
    while above.parent is not None:
        if is_placed_file(above):
            found.append(above)
        above = above.actor
    return found[::-1]
