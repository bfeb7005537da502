"""What the commands' arguments share."""

import glob
import math
import os
import re
import shlex
import subprocess
import sys
from typing import Annotated

import typer

from greenroom.api import Scene
from greenroom.core.files import tells_of_missing_file
from greenroom.editor.model.samples import changed_copy, file_to_read
from greenroom.engine import absolute
from greenroom.render.headless import MOST_PIXELS
from greenroom.storage.project import first_scene

SCENE_HELP = "A scene file, a model, or a sample such as sample:orrery."
SceneFile = Annotated[str, typer.Argument(metavar="FILE", help=SCENE_HELP)]
Size = Annotated[str, typer.Option(metavar="WxH", help="Width and height in pixels, or one number for a square.")]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace even a file of another kind, or one that the scene is made from.")
]
DEFAULT_SIZE = "1280x720"


def scene_for(argument: str) -> str:
    """A project's folder stands for its first scene."""
    return first_scene(absolute(argument)) if os.path.isdir(argument) else argument


def load(argument: str) -> Scene:
    file = file_to_read(argument)
    if copy := changed_copy(argument):
        print(f"greenroom: this is the original sample. For your changed copy, name {quoted(copy)}", file=sys.stderr)
    return Scene.load(file)


def load_and_warn(argument: str) -> Scene:
    """Load a scene and print its problems, for commands that continue despite them."""
    scene = load(argument)
    for problem in scene.problems:
        print(f"greenroom: warning: {problem}", file=sys.stderr)
    if os.path.isfile(argument) and any(tells_of_missing_file(str(each)) for each in scene.problems):
        suggest_repair(argument)
    return scene


def suggest_repair(file: str) -> None:
    folder = f" {quoted(os.path.dirname(file))}" if os.path.dirname(file) else ""
    print(f"greenroom: if a missing file was moved or renamed, `greenroom repair{folder}` finds it.", file=sys.stderr)


def read_size(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*([0-9]{1,9})(?:\s*[xX\u00d7,* ]\s*([0-9]{1,9}))?\s*", text)
    size = (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
    if not 0 < math.prod(size) <= MOST_PIXELS:
        raise typer.BadParameter(f"give one such as 640x480, of {MOST_PIXELS:,} pixels at most.", param_hint="--size")
    return size


def expanded(argument: str) -> list[str]:
    """The files that a pattern stands for on Windows, whose shells leave that to the program."""
    is_pattern = sys.platform == "win32" and not os.path.exists(argument)
    return (sorted(glob.glob(argument, recursive=True)) if is_pattern else []) or [argument]


def quoted(argument: str) -> str:
    """Quote an argument for a command line that the user is told to type."""
    return subprocess.list2cmdline([argument]) if sys.platform == "win32" else shlex.quote(argument)
