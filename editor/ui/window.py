"""The editor's OS window, and its event loop, which sleeps while idle."""

import ctypes
import time
from contextlib import ExitStack
from typing import Any

# Before glfw, or on Wayland the two load different copies of the library.
from imgui_bundle import imgui  # isort: skip

import glfw

from greenroom.editor.model.document import Document
from greenroom.player.gamepads import read_gamepads
from greenroom.player.signals import unwinding_on_termination
from greenroom.player.window import open_window
from greenroom.render.gl_context import current_context_kept
from greenroom.simulation.system import warm_up

from .editor import Editor
from .menus import end_input_frame
from .panels.game import Game
from .services.files import Files
from .services.tab_memory import TabMemory
from .services.welcome import Welcome

_POLL_SECONDS = 0.25
_AWAKE_AFTER_INPUT = 0.7
"""Long enough for a tooltip to appear."""
_CATCH_UP_SECONDS = 0.1
"""How long painting may wait for queued input, in addition to three times the last paint's duration."""
_DOUBLE_CLICK_SECONDS = 0.3


def run_editor(document: Document | None) -> None:
    with current_context_kept(), unwinding_on_termination(), ExitStack() as stack:
        window = open_window("Greenroom", (1500, 900))
        stack.callback(window.destroy)
        handle = glfw.get_current_context()
        editor = Editor(window.ctx)
        stack.callback(editor.release)
        _connect(handle, editor)
        stack.callback(imgui.backends.glfw_shutdown)
        if not editor.service(TabMemory).restore(document):
            editor.later(editor.service(Welcome).greet)
        warm_up()
        _loop(handle, editor)


def let_settle(editor: Editor) -> None:
    """Delay queued input, since ImGui takes a few frames to hover a tab, focus a field or find a drop target."""
    # A row that could be dragged keeps the keyboard for a frame after the button is released.
    if (editor.imgui_context.input_events_queue.size() or imgui.get_io().mouse_released[0]) and not editor.keys_taken:
        end_input_frame()
        end_input_frame()


def _connect(handle: Any, editor: Editor) -> None:
    def wake(*_: object) -> None:
        editor.keep_awake(_AWAKE_AFTER_INPUT)

    typing = False

    def key(_window: object, code: int, _scancode: int, action: int, modifiers: int) -> None:
        nonlocal typing
        wake()
        if action == glfw.PRESS:
            if not typing:
                let_settle(editor)
            typing = code < glfw.KEY_ESCAPE and not modifiers & (glfw.MOD_CONTROL | glfw.MOD_SUPER)
        elif action == glfw.RELEASE and glfw.KEY_LEFT_SHIFT <= code <= glfw.KEY_RIGHT_SUPER:
            end_input_frame()

    def button(*_: object) -> None:
        nonlocal typing
        wake()
        let_settle(editor)
        typing = False

    def close(_: object) -> None:
        glfw.set_window_should_close(handle, False)
        # A minimised window cannot show a dialog, and on Windows it gets no frames in which to quit.
        if glfw.get_window_attrib(handle, glfw.ICONIFIED):
            glfw.restore_window(handle)
        editor.later(editor.service(Files).quit, "Quit")

    # These replace moderngl-window's callbacks. ImGui's own callbacks chain to them.
    for event in (
        "char",
        "cursor_pos",
        "cursor_enter",
        "scroll",
        "window_focus",
        "window_size",
        "window_refresh",
        "window_iconify",
    ):
        getattr(glfw, f"set_{event}_callback")(handle, wake)
    glfw.set_key_callback(handle, key)
    glfw.set_mouse_button_callback(handle, button)
    glfw.set_window_close_callback(handle, close)
    glfw.set_drop_callback(handle, lambda _, paths: editor.drop_files(paths))  # type: ignore[arg-type, misc]
    imgui.backends.glfw_init_for_opengl(ctypes.cast(handle, ctypes.c_void_p).value or 0, True)
    editor.service(Game).read_gamepads = lambda: read_gamepads(glfw)
    editor.capture_mouse = lambda captured: glfw.set_input_mode(
        handle, glfw.CURSOR, glfw.CURSOR_DISABLED if captured else glfw.CURSOR_NORMAL
    )


def _loop(handle: Any, editor: Editor) -> None:
    title, next_poll, owed_frames, paint_by, behind = "", 0.0, 4, 0.0, False
    io, queued = imgui.get_io(), editor.imgui_context.input_events_queue.size
    while not editor.finished:
        glfw.poll_events() if owed_frames else glfw.wait_events_timeout(_POLL_SECONDS)
        if time.monotonic() >= next_poll:
            editor.tell_services("poll")
            next_poll = time.monotonic() + _POLL_SECONDS
        # ImGui takes queued input one step a frame, and needs a few frames to settle after the last.
        if editor.awake_until or queued():
            owed_frames = 3
            if editor.awake_until < time.monotonic():
                editor.awake_until = 0.0
        if not owed_frames:
            continue
        owed_frames -= 1
        if not all(glfw.get_framebuffer_size(handle)):
            glfw.wait_events_timeout(_POLL_SECONDS)
            continue
        imgui.backends.glfw_new_frame()
        if behind:
            # Time that input spends in the queue must not split a double click, or make a tapped key repeat.
            io.delta_time = min(io.delta_time, 1 / 120)
        # On macOS and Wayland the framebuffer is denser than the window; elsewhere the interface must grow.
        editor.screen_scale = glfw.get_window_content_scale(handle)[0] / io.display_framebuffer_scale.x
        editor.frame()
        if (behind := bool(queued())) and time.monotonic() < paint_by:
            continue
        began = time.monotonic()
        editor.painter.paint(editor.ctx.screen)
        glfw.swap_buffers(handle)
        took = min(time.monotonic() - began, 1.0)
        paint_by = time.monotonic() + _CATCH_UP_SECONDS + 3 * took
        # A slow paint between two clicks must not split a double click.
        io.mouse_double_click_time = _DOUBLE_CLICK_SECONDS + took
        io.mouse_single_click_delay = io.mouse_double_click_time + 0.1
        if title != (wanted := f"{editor.document.name}{'*' * editor.document.unsaved} - Greenroom"):
            glfw.set_window_title(handle, title := wanted)
