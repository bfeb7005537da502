"""The Game panel: renders the scene through its own camera, and forwards keyboard and mouse input to it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

import numpy as np
from imgui_bundle import ImVec2, ImVec4, imgui
from imgui_bundle import icons_fontawesome_6 as fa

from greenroom.engine import engine_of
from greenroom.player.devices import Devices
from greenroom.player.gamepads import Reading
from greenroom.player.runs import Run
from greenroom.render.options import Options
from greenroom.render.pipeline import Pipeline
from greenroom.render.target import Target
from greenroom.scene.columns import Floats
from greenroom.simulation.controls import KEYS, MOUSE_BUTTONS
from greenroom.spatial.view import View, scene_camera

from .. import theme
from ..service import Panel
from ..services.pictures import Pictures
from ..services.play import Play
from ..widgets import colored, em
from .viewport.debug_draw import DebugDraw
from .viewport.overlays.ghost_paths import GhostPaths

if TYPE_CHECKING:
    from ..editor import Editor


def _imgui_key(name: str) -> imgui.Key:
    if name in ("left", "right", "up", "down"):
        name += "_arrow"
    elif name[-1].isdigit():
        name = f"_{name}" if name.isdigit() else name.replace("_", "")
    key: imgui.Key = getattr(imgui.Key, name)
    return key


_KEYS = {name: _imgui_key(name) for name in KEYS}
_MAC_KEYS = _KEYS | {
    f"{side}_{name}": _KEYS[f"{side}_{other}"]
    for side in ("left", "right")
    for name, other in (("ctrl", "super"), ("super", "ctrl"))
}
"""On macOS ImGui swaps Ctrl and Cmd for shortcuts. Swap them back, as the standalone player reports them."""


def imgui_keys() -> dict[str, imgui.Key]:
    return _MAC_KEYS if imgui.get_io().config_mac_osx_behaviors else _KEYS


class Game(Panel):
    title, icon, dock, order, padded = "Game", fa.ICON_FA_GAMEPAD, "centre", 60, False
    flags = imgui.WindowFlags_.no_scrollbar | imgui.WindowFlags_.no_scroll_with_mouse | imgui.WindowFlags_.no_nav

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._play = editor.service(Play)
        self.read_gamepads: Callable[[], dict[int, Reading]] = dict
        """Set by the window."""
        self._run: Run | None = None
        self._devices: Devices | None = None
        self._target: Target | None = None
        self._drawn_for: object = None
        self._corner, self._size = ImVec2(), (0, 0)
        self._resumes = self._frames_to_focus = 0
        self._buttons = (0, 1, 2)
        """ImGui's number for each of MOUSE_BUTTONS."""
        self._visible = self._focused = self._hovered = self._captured = self._was_hidden = self._was_paused = False

    def gestures(self) -> Iterator[tuple[str, str]]:
        yield "Escape", "Free the cursor from a game that holds it"

    def update(self) -> None:
        """Feed input to the game. Runs before Play's update, so that a step gets its own frame's input."""
        if self._run is not self._play.run:
            self._follow_run()
        if self._resumes != self._play.resumes:
            self._take_over()
        playing = self._devices is not None and not (self._play.paused or self._play.repeating)
        if playing and self._was_paused and self._visible:
            # The click that went on with the game took the focus from it.
            self.editor.layout.show(self)
        self._was_paused = self._devices is not None and self._play.paused
        is_focused = self._focused or self._captured or self._frames_to_focus > 0
        self._frames_to_focus -= 1
        has_input = playing and is_focused and not self.editor.dialogs
        has_input = has_input and not imgui.get_io().app_focus_lost
        if self._devices and all(self._size):
            self._devices.view(self._size)
        if self._devices and has_input:
            self._feed(self._devices)
        elif self._devices and (self._devices.is_in_use or self._captured):
            self._devices.lose_focus()
        self._capture(has_input and self._devices is not None and self._devices.captured)
        self._visible = self._focused = self._hovered = False

    def _take_over(self) -> None:
        """After a rewind, a key that was held then stays held if it is held now, and is otherwise released."""
        self._resumes = self._play.resumes
        if self._devices and self._play.tape:
            self._devices.take_over(self._play.tape.held())
            if not self._play.paused:
                self.editor.layout.show(self)
                self._frames_to_focus = 3

    def _follow_run(self) -> None:
        layout, self._run = self.editor.layout, self._play.run
        self._devices = Devices(engine_of(self._run.scene).simulation) if self._run else None
        self._drawn_for = None
        if self._run is not None:
            self._was_hidden = not self._visible
            layout.show(self)
        elif self._was_hidden and self._visible:
            centre = [each for each in self.editor.parts(Panel) if each.dock == self.dock]
            layout.show(min(centre, key=lambda each: each.order))

    def _feed(self, devices: Devices) -> None:
        io = imgui.get_io()
        self.editor.take_keys()
        # Modifiers go first, so that a chord that falls within one frame is still a chord.
        for name, key in sorted(imgui_keys().items(), key=lambda each: not each[0].startswith(("left_", "right_"))):
            devices.button(name, imgui.is_key_down(key))
        devices.text("".join(map(chr, io.input_queue_characters)))
        if imgui.is_key_pressed(imgui.Key.v):
            devices.paste(lambda: imgui.get_clipboard_text() or "")
        if copied := devices.take_copied():
            imgui.set_clipboard_text(copied)
        devices.gamepads(self.read_gamepads())
        inside = self._hovered or self._captured
        if imgui.is_mouse_clicked(0) or imgui.is_mouse_clicked(1):
            # On macOS ImGui turns Ctrl+click into a right click, but a player may be crouching and firing.
            self._buttons = (1, 0, 2) if io.mouse_ctrl_left_as_right_click else (0, 1, 2)
        for button, name in zip(self._buttons, MOUSE_BUTTONS, strict=True):
            if not imgui.is_mouse_down(button) or (inside and imgui.is_mouse_clicked(button)):
                devices.button(name, imgui.is_mouse_down(button))
        if inside:
            devices.wheel(io.mouse_wheel)
        # Capturing moves the cursor. Wait for that, so that its jump is not taken for a movement of the hand.
        if imgui.is_mouse_pos_valid() and devices.captured == self._captured:
            devices.cursor(*((io.mouse_pos - self._corner) * io.display_framebuffer_scale))

    def _capture(self, wanted: bool) -> None:
        if wanted != self._captured:
            self._captured = wanted
            self.editor.capture_mouse(wanted)
            # The hidden cursor moves over the other panels, which must not receive its clicks.
            imgui.get_io().config_flags ^= imgui.ConfigFlags_.no_mouse

    def draw(self) -> None:
        if self._captured:
            imgui.set_window_focus()
        self._corner, room = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail()
        if min(room.x, room.y) < 1:
            return
        scale = imgui.get_io().display_framebuffer_scale
        self._size = max(round(room.x * scale.x), 1), max(round(room.y * scale.y), 1)
        imgui.get_window_draw_list().add_image(self._picture(), self._corner, self._corner + room, (0, 1), (1, 0))
        imgui.invisible_button("game view", room)
        self._visible, self._hovered = True, imgui.is_item_hovered()
        if self._hovered and any(map(imgui.is_mouse_clicked, range(len(MOUSE_BUTTONS)))):
            imgui.set_window_focus()
        self._focused = imgui.is_window_focused()
        if (ghosts := self.editor.service(GhostPaths)).old:
            ghosts.draw_with(DebugDraw(), self._projection(room))
        if self._play.failure:
            self._banner(f"{self._play.failure}\nMend the script and save it, then press F5 to go on.", theme.ERROR)
        elif scene_camera(self.editor.shown.graph) is None:
            self._banner("The scene has no Camera, so this view frames all of it.", theme.WARNING)
        elif self._run and not (self._play.paused or self._play.repeating or self._focused):
            self._banner("Click here to give the game the keys.", theme.TEXT)

    def _projection(self, room: ImVec2) -> Callable[[Floats], Floats]:
        view = self.editor.service(Pictures).pipeline(self.editor.shown).default_view(self._size)
        matrix, eye, half = np.array(view.clip_matrix), np.array(view.position), np.array([*room]) / 2

        def project(points: Floats) -> Floats:
            clip = (points - eye) @ matrix[:, :3].T + matrix[:, 3]
            pixels: Floats = clip[:, :2] / np.where(clip[:, 3:] > 1e-3, clip[:, 3:], np.nan) * half * (1, -1)
            pixels += half + np.array([*self._corner])
            return pixels

        return project

    def _picture(self) -> imgui.ImTextureRef:
        editor, pictures = self.editor, self.editor.service(Pictures)
        target = self._target = self._target or Target(pictures.graphics)
        if target.size != self._size:
            target.resize(self._size)
            self._drawn_for = None

        def fill() -> None:
            document = editor.shown
            scene, edits = document.scene, (document.history.version, document.graph.tables.version)
            state = (engine_of(scene).simulation.steps, engine_of(scene).assets.version, edits, editor.preview_version)
            if self._drawn_for != (
                now := (state, document.simulation.drawing.stamp, self._play.share, pictures.light_version)
            ):
                self._drawn_for, pipeline = now, pictures.pipeline(document)
                with editor.guard(self.title), editor.previewing(), self._view(pipeline) as view:
                    pipeline.draw(view, target, Options(detail="ready", debug=True, light_may_lag=True))

        return editor.painter.ref(target.color, fill)

    def _view(self, pipeline: Pipeline) -> AbstractContextManager[View]:
        if interpolation := self._play.interpolation:
            return interpolation.showing(pipeline, self._size, self._play.share)
        return nullcontext(pipeline.default_view(self._size))

    def opened(self) -> None:
        self._drawn_for = None

    def _banner(self, text: str, color: ImVec4) -> None:
        room = imgui.get_item_rect_size()
        size = imgui.calc_text_size(text, wrap_width=max(room.x - em(3), em(4)))
        corner, padding = (
            self._corner + ImVec2((room.x - size.x) / 2, room.y - size.y - em(1.2)),
            ImVec2(em(0.7), em(0.4)),
        )
        imgui.get_window_draw_list().add_rect_filled(corner - padding, corner + size + padding, 0xE0141210, em(0.3))
        imgui.set_cursor_screen_pos(corner)
        imgui.push_text_wrap_pos(imgui.get_cursor_pos_x() + size.x + 1)
        with colored(text=color):
            imgui.text_unformatted(text)
        imgui.pop_text_wrap_pos()

    def release(self) -> None:
        if self._target:
            self._target.release()
