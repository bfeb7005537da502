"""The Viewport panel: draws its parts in order, and dispatches mouse presses."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING

import numpy as np
from imgui_bundle import icons_fontawesome_6 as fa
from imgui_bundle import imgui

from greenroom.editor.ui import keying, menus
from greenroom.editor.ui.service import Panel
from greenroom.editor.ui.services.pictures import Pictures
from greenroom.editor.ui.widgets import colored, em, end_popup, flat_button, literal
from greenroom.scene.internal import row_of

from ..hierarchy.panel import Hierarchy
from .axis_widget import AxisWidget
from .bar import Bar
from .camera_controller import CameraController
from .debug_draw import HOT, packed
from .dropping import Dropping
from .extending import Overlay, SceneOverlay, Tool
from .handles import Handles
from .icons import Icons
from .layout_commands import LayoutCommands
from .picture import Picture
from .pins import Pinning, Pins
from .selecting import Selecting
from .splitting import Splitting
from .stage import Drag, Stage
from .tools.move import Move

if TYPE_CHECKING:
    from greenroom.editor.ui.editor import Editor

_MOST_OVERLAID = 40
"""The most selected objects whose overlays are drawn."""
_ANY_BUTTON = (
    imgui.ButtonFlags_.mouse_button_left
    | imgui.ButtonFlags_.mouse_button_right
    | imgui.ButtonFlags_.mouse_button_middle
)


class Viewport(Panel):
    title, icon, dock, order, padded = "Viewport", fa.ICON_FA_CUBES, "centre", 0, False
    flags = imgui.WindowFlags_.no_scrollbar | imgui.WindowFlags_.no_scroll_with_mouse

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._stage, self._handles = editor.service(Stage), editor.service(Handles)
        self._palette_unfolded = False
        """In four views, where a palette would cover most of one. With one view it is always open."""

    @property
    def edits_objects(self) -> bool:
        return self.editor.service(Bar).tool.selects

    def own_edits(self) -> Mapping[str, Callable[[], object]]:
        tool = self.editor.service(Bar).tool
        return {"Select all": self._select_all} if tool.selects else tool.own_edits()

    def _select_all(self) -> None:
        """Select every object that is not hidden or locked, as a box selection would."""
        row_flags, listed = self._stage.row_flags, self.editor.service(Hierarchy).listed()
        barred = (row_flags.hidden | row_flags.locked).tolist()
        self._stage.document.selection.set([obj for obj in listed if not barred[row_of(obj)]])

    # Extreme values in a scene already spoil the image. Numpy warnings about them would add nothing.
    @np.errstate(all="ignore")
    def draw(self) -> None:
        stage, part = self._stage, self.editor.service
        part(Bar).draw()
        corner, size = np.array([*imgui.get_cursor_screen_pos()]), np.floor([*imgui.get_content_region_avail()])
        if size.min() < 2:
            return
        imgui.invisible_button("Scene view", size.tolist(), _ANY_BUTTON)
        stage.begin_frame(corner, size, imgui.is_item_hovered())
        if stage.drag:
            # Claim the wheel, or it would also scroll whichever panel the drag is over.
            imgui.internal.set_key_owner(imgui.Key.mouse_wheel_y, imgui.get_item_id())
        self._handles.begin_frame()
        part(CameraController).scroll()
        stage.run_drag()
        stage.follow_camera()
        for previews in self.editor.parts(Pinning):
            previews.follow_edits()
        part(Dropping).accept()
        part(LayoutCommands).draw_preview()
        tool, shared = part(Bar).tool, list(stage.debug_draw.wires)
        with keying.posed(self.editor):
            self._draw_view(tool)
            for view in stage.views.shown:
                if view != stage.active:
                    with stage.drawing(view, shared):
                        self._draw_view(tool)
            part(Splitting).draw()
            self._take_press(tool)
        self._draw_palette(tool)
        part(Pins).draw()
        if imgui.begin_popup("Context menu"):
            menus.draw_context_menu(self.editor)
            end_popup()

    def _draw_view(self, tool: Tool) -> None:
        stage, lens, part = self._stage, self._stage.lens, self.editor.service
        imgui.push_clip_rect(lens.corner.tolist(), (lens.corner + lens.size).tolist(), True)
        # An outline would hide what is being painted.
        part(Picture).show_scene(outlined=tool.selects)
        part(Icons).draw()
        self._draw_overlays(tool)
        with self.editor.guard(tool.name):
            tool.draw()
        if stage.view == stage.active:
            part(Selecting).draw_box()
        part(AxisWidget).draw()
        self._draw_notes()
        imgui.pop_clip_rect()

    def _draw_overlays(self, tool: Tool) -> None:
        document, row_flags = self._stage.document, self._stage.row_flags
        chosen = [obj for obj in document.selection.objects[-_MOST_OVERLAID:] if not row_flags.hidden[row_of(obj)]]
        for general in self.editor.parts(SceneOverlay):
            with self.editor.guard(type(general).__name__):
                general.draw()
        for overlay in self.editor.parts(Overlay):
            if not len(document.graph.tables.of(overlay.family)):
                continue
            with self.editor.guard(type(overlay).__name__):
                overlay.draw_all()
                for obj in chosen:
                    if (component := obj.get(overlay.family)) is not None:
                        overlay.draw_selected(component)
                        offered = tool.resizes if overlay.has_size_handles else tool.selects
                        if offered and obj is document.selection.active and not row_flags.locked[row_of(obj)]:
                            overlay.draw_handles(component)

    def _draw_notes(self) -> None:
        stage, debug_draw, lens = self._stage, self._stage.debug_draw, self._stage.lens
        if stage.mark is not None and np.isfinite(pixel := lens.project(stage.mark)).all():
            debug_draw.screen.add_circle(pixel.tolist(), em(0.55), packed(HOT), 0, em(0.12))
            debug_draw.dot(pixel, HOT, em(0.16))
        debug_draw.label((lens.corner[0] + em(0.5), lens.corner[1] + lens.size[1] - em(2)), "  ·  ".join(self._facts()))
        if stage.readout and stage.view == stage.active:
            width = imgui.calc_text_size(stage.readout).x + em(1.4)
            corner = np.clip(stage.mouse + em(1.2), lens.corner, lens.corner + lens.size - (width, em(2)))
            debug_draw.label(corner.tolist(), stage.readout)

    def _facts(self) -> Iterator[str]:
        stage, document, pose = self._stage, self._stage.document, self._stage.camera.goal
        yield "2D" if pose.is_2d else f"{pose.side} {'Orthographic' if pose.orthographic else 'Perspective'}".strip()
        if stage.view != stage.active:
            return
        if stage.views.maximised is not None:
            yield "Maximised (Shift+Space to leave)"
        if stage.drag and stage.drag.moved and self.editor.service(CameraController).flying:
            yield f"Fly at {stage.preferences.fly_speed:.2g} m/s"
        if self.editor.playing:
            yield "Playing copy"
        if self.editor.service(Pictures).is_lighting(document):
            yield "Updating the light…"
        if isinstance(tool := self.editor.service(Bar).tool, Move) and tool.pivot_only:
            yield "Moving the pivot only (P to leave)"
        if document.isolated:
            yield "Isolated (Shift+H to leave)"
        if document.hidden:
            yield f"{len(document.hidden):,} hidden"
        if document.selection.active and not stage.row_flags.movable:
            yield f"{fa.ICON_FA_LOCK} Locked"
        elif stage.is_posed:
            yield "Posed by a clip (stop its preview to move it)"

    def _take_press(self, tool: Tool) -> None:
        stage, part = self._stage, self.editor.service
        button = next((each for each in range(3) if imgui.is_mouse_clicked(each)), None)
        if button is None or stage.drag or not stage.hovered:
            return
        imgui.set_window_focus()
        stage.point_at(stage.mouse)
        drag: Drag | None = part(Splitting).press() if button == 0 else None
        drag = drag or part(CameraController).press(button, self._open_menu)
        if not drag and (begin := self._handles.take()):
            drag = begin()
        else:
            self._handles.let_go()
            drag = drag or tool.press() or (part(Selecting).press() if tool.selects else None)
        if drag:
            stage.begin_drag(drag)

    def _open_menu(self) -> None:
        self.editor.service(Selecting).choose_for_menu()
        imgui.open_popup("Context menu")

    def _draw_palette(self, tool: Tool) -> None:
        if not tool.palette_width:
            return
        corner, size = self._stage.area
        imgui.set_cursor_screen_pos((corner + em(0.5)).tolist())
        split = len(self._stage.views.shown) > 1
        is_open = self._palette_unfolded or not split
        title = f"{fa.ICON_FA_CARET_DOWN if is_open else fa.ICON_FA_CARET_RIGHT}  {literal(tool.name)}"
        folded = imgui.calc_text_size(title).x + 2 * (
            imgui.get_style().window_padding.x + imgui.get_style().frame_padding.x
        )
        width = em(tool.palette_width) if is_open else folded
        imgui.set_next_window_size_constraints((0, 0), (width, max(size[1] - em(3), em(2))))
        flags = imgui.ChildFlags_.auto_resize_y | imgui.ChildFlags_.always_use_window_padding
        with colored(child_bg=imgui.get_style_color_vec4(imgui.Col_.window_bg)):
            shown = imgui.begin_child("Palette", (width, 0), flags)
        if shown and split and flat_button(f"{title}###Fold the palette", "Fold or unfold the tool's options", 0):
            self._palette_unfolded = not is_open
        if shown and is_open:
            with self.editor.guard(tool.name):
                tool.draw_palette()
        imgui.end_child()
