"""`greenroom.play`. The window's modules are loaded by the call."""

from __future__ import annotations

from numbers import Integral
from typing import get_args

from greenroom.api import Scene
from greenroom.core.errors import InvalidTypeError, InvalidValueError
from greenroom.engine import engine_of
from greenroom.prefabs.instancing import stem
from greenroom.render.headless import checked_size
from greenroom.render.options import Quality
from greenroom.scene.field_types import ChoiceType
from greenroom.scene.values import flag, shown, text
from greenroom.simulation.scripting.loader import importing_script


def check_can_show(scene: object, function: str) -> None:
    """Raise unless a window may be opened on this scene now."""
    if not isinstance(scene, Scene):
        raise InvalidTypeError(f"{function} takes a Scene, not {shown(scene)}. Scene.load opens a file.")
    if script := importing_script.get():
        raise InvalidValueError(
            f"{function} cannot open a window while {script} is being loaded as a script. "
            'Put the call under `if __name__ == "__main__":`.'
        )
    if engine_of(scene).simulation.stepping:
        raise InvalidValueError(f"{function} cannot be called from inside the scene's own step.")


def play(
    scene: Scene,
    size: tuple[int, int] = (1280, 720),
    *,
    title: str | None = None,
    quality: Quality = "auto",
    debug: bool = False,
    frames: int | None = None,
) -> None:
    """Run the scene itself in a window, from the state that it is in, with the keyboard and mouse as its input.

    It returns when the window is closed, when a script calls `sys.exit()`, or after `frames` steps. `debug` shows what
    `scene.debug` draws.
    """
    check_can_show(scene, "play")
    if frames is not None and not (isinstance(frames, Integral) and frames >= 0):
        raise InvalidValueError(f"frames takes a whole number from 0, not {shown(frames)}.")
    engine = engine_of(scene)
    title = stem(engine.graph.path or "Greenroom") if title is None else text(title, "title")
    size, quality = checked_size(size), ChoiceType(get_args(Quality)).check(quality, "quality")

    from . import player
    from .runs import Run
    from .window import share_glfw_with_editor

    share_glfw_with_editor()
    run = Run(scene, seed=None, steps=None if frames is None else engine.simulation.steps + frames)
    try:
        player.play(run, title, size, quality, debug=flag(debug, "debug"))
    except SystemExit as ending:
        if ending.code:
            raise
