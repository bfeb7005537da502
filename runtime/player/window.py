"""Opening a window with an OpenGL context, for the player and the editor."""

import os
import sys
import warnings
from contextlib import chdir
from importlib import import_module
from typing import Any

from greenroom.core.errors import GraphicsError

_ICON_SIZES = (16, 32, 64)


def share_glfw_with_editor() -> None:
    """Load ImGui's copy of GLFW first. On Wayland, an editor opened later in this process could not use another."""
    with chdir(sys.prefix):
        import_module("imgui_bundle")


def open_window(title: str, size: tuple[int, int], icon: str = "") -> Any:
    """Open a moderngl-window GLFW window and make its context current. The caller sets callbacks and destroys it."""
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise GraphicsError(
            "There is no display to open a window on. `greenroom play --headless` and `greenroom render` need none."
        )
    # pyGLFW searches the working folder for its library and starts Python there, and that folder may be untrusted.
    with chdir(sys.prefix):
        from moderngl_window.context.glfw import Window

    # GLFW reports the cause of a failure as a warning.
    with warnings.catch_warnings(record=True) as complaints:
        warnings.simplefilter("always")
        try:
            window = Window(title=title, size=size, gl_version=(3, 3), resizable=True)
        except Exception as error:
            reason = complaints[-1].message if complaints else error
            cure = "On Debian or Ubuntu install libgl1 and libgl1-mesa-dri." if sys.platform == "linux" else ""
            raise GraphicsError(
                f"A window with OpenGL 3.3 could not be opened: {reason}. Check the display and its driver. {cure}"
            ) from error
    window.exit_key = window.fullscreen_key = None
    if icon:
        import glfw
        import PIL.Image

        # On macOS and Wayland only applications have icons, and GLFW warns of that.
        with PIL.Image.open(icon) as picture, warnings.catch_warnings(action="ignore"):
            sizes: list[Any] = [picture.resize((side, side), PIL.Image.Resampling.LANCZOS) for side in _ICON_SIZES]
            glfw.set_window_icon(glfw.get_current_context(), len(sizes), sizes)
    return window
