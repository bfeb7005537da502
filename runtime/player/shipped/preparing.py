"""A program that a build runs inside the new game, to fill in its kernels, light and levels of detail."""

import importlib
import json
import os
import shutil
import sys
from pathlib import Path
from typing import Any

from greenroom.api import Scene
from greenroom.core.cache import Shipping
from greenroom.core.errors import BuildError, GreenroomError
from greenroom.core.kernel import declared_kernels
from greenroom.core.paths import is_within
from greenroom.engine import engine_of
from greenroom.player.shipped.kernels import Locator, keep_kernels_in
from greenroom.player.shipped.main import CACHE, KERNELS, game_folder
from greenroom.render.headless import Renderer


def _say(stage: str, done: int, count: int, detail: str = "") -> None:
    print(json.dumps([stage, done / count, detail]), flush=True)


def _compile_kernels(home: Path, store: Path) -> None:
    for done, each in enumerate(kernels := declared_kernels()):
        _say("kernels", done, len(kernels))
        each.compiled()
    for name in Locator.entries:
        # It is absent if the store cannot be written, and the game would then compile on the player's machine.
        shutil.copytree(store / name, home / KERNELS / name, copy_function=shutil.copyfile)


def _draw_levels(home: Path, levels: list[str]) -> None:
    game, Shipping.used = game_folder(home), set()
    with Renderer() as renderer:
        for done, name in enumerate(levels):
            _say("light", done, len(levels), name)
            scene = Scene.load(game / name)
            strays = [each for each in engine_of(scene).dependencies() if os.path.isabs(each)]
            if stray := next((each for each in strays if not is_within(each, str(game))), ""):
                raise BuildError(f"{name} names {stray} by a path that leads nowhere on another machine.")
            if scene.problems:
                raise BuildError(f"{name} has a problem in the built game. {scene.problems[0]}")
            renderer.render(scene, (64, 36), levels_of_detail=True)
            for entry in Shipping.used:
                (folder := home / CACHE / entry.parent.name).mkdir(parents=True, exist_ok=True)
                shutil.copyfile(entry, folder / entry.name)
            Shipping.used.clear()


def prepare(home: str, store: str, modules: list[str], levels: list[str]) -> None:
    keep_kernels_in(Path(store))
    # This also proves that the frozen program has every library.
    for name in modules:
        importlib.import_module(name)
    _compile_kernels(Path(home), Path(store))
    _draw_levels(Path(home), levels)


if __name__ == "__main__":
    plan: dict[str, Any] = json.loads(Path(sys.argv[1]).read_text("utf-8"))
    try:
        prepare(**plan)
    except GreenroomError as error:
        print(error, flush=True)
        sys.exit(1)
    except Exception:
        # On Windows the program would show an uncaught one in a box, and wait.
        sys.excepthook(*sys.exc_info())
        sys.exit(1)
