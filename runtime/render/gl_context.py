"""Headless OpenGL contexts. Several can coexist in one process, alongside a window's context."""

import ctypes
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import moderngl

from greenroom.core.errors import GraphicsError

_LINUX_CURE = (
    "On Debian or Ubuntu run `apt-get install libegl1 libgl1 libgl1-mesa-dri`; "
    "on Fedora `dnf install mesa-libEGL mesa-libGL mesa-dri-drivers`."
)
_OTHER_CURE = "Install the driver of your graphics card, or Mesa's software renderer."
_EGL_DRAW, _EGL_READ = 0x3059, 0x305A


_started_in = 0
"""The id of the process that started OpenGL."""


def is_forked() -> bool:
    """Whether this process was forked after OpenGL started.

    A driver's threads and locks do not survive a fork, so any GL call in the child may hang.
    """
    return _started_in not in (0, os.getpid())


def refuse_forked() -> None:
    if is_forked():
        raise GraphicsError(
            "This process was forked from one that had used OpenGL, which does not survive that. Start workers with "
            'spawn, as in multiprocessing.get_context("spawn").Pool(), or fork before anything is rendered.'
        )


def headless_context() -> moderngl.Context:
    """A new OpenGL 3.3 core context, made current. It needs no display."""
    global _started_in
    refuse_forked()
    _started_in = os.getpid()
    on_linux = sys.platform == "linux"
    settings: dict[str, Any] = {"backend": "egl", "libgl": "libGL.so.1", "libegl": "libEGL.so.1"} if on_linux else {}
    try:
        return moderngl.create_context(330, standalone=True, **settings)
    except Exception as error:
        # glcontext raises plain Exception.
        cure = _LINUX_CURE if on_linux else _OTHER_CURE
        raise GraphicsError(f"OpenGL 3.3 could not be started ({error}). {cure}") from error


@contextmanager
def current_context_kept() -> Iterator[None]:
    """Save the thread's current context and restore it on exit, whichever library created it.

    moderngl's own `with ctx` leaves no context current, which would break a window or another renderer.
    """
    refuse_forked()
    restore = _put_aside()
    try:
        yield
    finally:
        restore()


@cache
def _function(library: str, name: str) -> Callable[..., int | None]:
    """Load a C function with pointer-sized arguments. If the library is absent, a stub returns None: no context."""
    try:
        function = ctypes.CDLL(library)[name]
    except OSError:
        return lambda *_: None
    function.restype = ctypes.c_void_p
    return lambda *arguments: function(*map(ctypes.c_void_p, arguments))


def _put_aside() -> Callable[[], object]:
    def api(library: str, prefix: str) -> Callable[..., int | None]:
        return lambda name, *arguments: _function(library, prefix + name)(*arguments)

    if sys.platform == "darwin":
        cgl = api("/System/Library/Frameworks/OpenGL.framework/OpenGL", "CGL")
        context = cgl("GetCurrentContext")
        return lambda: cgl("SetCurrentContext", context)
    if sys.platform == "win32":
        wgl = api("opengl32", "wgl")
        device, context = wgl("GetCurrentDC"), wgl("GetCurrentContext")
        return lambda: wgl("MakeCurrent", device, context)
    egl, glx = api("libEGL.so.1", "egl"), api("libGL.so.1", "glX")

    def release_egl() -> None:
        if display := egl("GetCurrentDisplay"):
            egl("MakeCurrent", display, None, None, None)

    if context := egl("GetCurrentContext"):
        state = egl("GetCurrentDisplay"), egl("GetCurrentSurface", _EGL_DRAW), egl("GetCurrentSurface", _EGL_READ)
        return lambda: egl("MakeCurrent", *state, context)
    if not (context := glx("GetCurrentContext")):
        return release_egl
    # Release the GLX context first: EGL and GLX each fail on a thread where the other is current.
    state = glx("GetCurrentDisplay"), glx("GetCurrentDrawable"), glx("GetCurrentReadDrawable")
    glx("MakeContextCurrent", state[0], None, None, None)

    def restore_glx() -> None:
        release_egl()
        glx("MakeContextCurrent", *state, context)

    return restore_glx
