"""The real editor without a window, for the cases that time its frames."""

import os
import tempfile
from contextlib import contextmanager
from unittest import mock

from imgui_bundle import imgui

from greenroom.editor.ui.editor import Editor
from greenroom.editor.ui.service import Panel
from greenroom.render.gl_context import headless_context


@contextmanager
def editor_at_1080p(*, views=True):
    """Gives the editor and its temporary home folder. Without `views`, no panel draws the scene.

    An error in the editor fails the case, since a panel that has failed costs no time.
    """
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, GREENROOM_HOME=home):
        ctx = headless_context()
        with ctx:
            editor = Editor(ctx)
            io = imgui.get_io()
            io.display_size, io.delta_time = imgui.ImVec2(1920, 1080), 1 / 60
            for part in () if views else editor.parts(Panel):
                if part.dock == "centre":
                    editor.layout.hide(part)
            yield editor, home
            assert not (errors := [each.text for each in editor.messages.all if each.level == "error"]), errors
            editor.release()
        ctx.release()
