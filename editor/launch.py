"""`greenroom.editor.edit`. The editor's modules are loaded by the call."""

from greenroom.api import Scene
from greenroom.player.launch import check_can_show


def edit(scene: Scene) -> None:
    """Open the editor on the scene itself, and return when it is closed. The scene then has the edits, saved or not."""
    check_can_show(scene, "edit")

    from greenroom.player.window import share_glfw_with_editor

    share_glfw_with_editor()

    from .model.lending import lent
    from .ui.window import run_editor

    with lent(scene) as document:
        run_editor(document)
