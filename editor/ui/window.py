"""The editor's real window, and the loop that sleeps while nothing happens."""

import ctypes
import time
from threading import Thread
from typing import Any

# Before glfw, or on Wayland the two load different copies of the library.
from imgui_bundle import imgui  # isort: skip

import glfw

from ...player.window import open_window
from ...scene.kernel import warm_kernels
from ..model.document import Document
from .editor import Editor
from .menus import end_input_frame
from .services.files import Files
from .services.welcome import Welcome

_POLL_SECONDS = 0.25
_AWAKE_AFTER_INPUT = 0.7
"""Long enough for a tooltip to appear."""


def run_editor(document: Document | None) -> None:
    window = open_window("Greenroom", (1500, 900))
    handle = window._window
    editor = Editor(window.ctx)
    _connect(handle, editor)
    if document is not None:
        editor.part(Files).show(document)
    else:
        editor.later(editor.part(Welcome).greet)
    Thread(target=warm_kernels, daemon=True).start()
    try:
        _loop(handle, editor)
    finally:
        imgui.backends.glfw_shutdown()
        editor.release()
        window.destroy()


def _connect(handle: Any, editor: Editor) -> None:
    def wake(*_: object) -> None:
        editor.keep_awake(_AWAKE_AFTER_INPUT)

    def key(_window: object, code: int, _scancode: int, action: int, _modifiers: int) -> None:
        wake()
        if action == glfw.RELEASE and glfw.KEY_LEFT_SHIFT <= code <= glfw.KEY_RIGHT_SUPER:
            end_input_frame()

    def close(_: object) -> None:
        glfw.set_window_should_close(handle, False)
        editor.later(editor.part(Files).quit, "Quit")

    # These take the place of moderngl-window's, and ImGui's pass each event on to them.
    for event in (
        "char",
        "cursor_pos",
        "cursor_enter",
        "mouse_button",
        "scroll",
        "window_focus",
        "window_size",
        "window_refresh",
        "window_iconify",
    ):
        getattr(glfw, f"set_{event}_callback")(handle, wake)
    glfw.set_key_callback(handle, key)
    glfw.set_window_close_callback(handle, close)
    glfw.set_drop_callback(handle, lambda _, paths: editor.drop_files(paths))  # type: ignore[arg-type, misc]
    imgui.backends.glfw_init_for_opengl(ctypes.cast(handle, ctypes.c_void_p).value or 0, True)
    editor.capture_mouse = lambda captured: glfw.set_input_mode(
        handle, glfw.CURSOR, glfw.CURSOR_DISABLED if captured else glfw.CURSOR_NORMAL
    )


def _loop(handle: Any, editor: Editor) -> None:
    title, next_poll, owed_frames = "", 0.0, 4
    while not editor.finished:
        glfw.poll_events() if owed_frames else glfw.wait_events_timeout(_POLL_SECONDS)
        if time.monotonic() >= next_poll:
            editor.tell_parts("poll")
            next_poll = time.monotonic() + _POLL_SECONDS
        # ImGui takes queued input one step a frame, and needs a few frames to settle after the last.
        if editor.awake_until or editor.imgui_context.input_events_queue.size():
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
        # On macOS and Wayland the framebuffer is denser than the window; elsewhere the interface must grow.
        editor.screen_scale = glfw.get_window_content_scale(handle)[0] / imgui.get_io().display_framebuffer_scale.x
        editor.frame()
        editor.painter.paint(editor.ctx.screen)
        glfw.swap_buffers(handle)
        if title != (wanted := f"{editor.document.name}{'*' * editor.document.unsaved} - Greenroom"):
            glfw.set_window_title(handle, title := wanted)
