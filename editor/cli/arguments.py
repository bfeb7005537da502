"""What the commands' arguments share."""

from typing import Annotated

import typer

from ...api import Scene
from ..model.samples import PREFIX, sample_path

SceneFile = Annotated[
    str, typer.Argument(metavar="FILE", help="A scene file, a model, or a sample such as sample:orrery.")
]


def file_to_read(argument: str) -> str:
    return str(sample_path(argument.removeprefix(PREFIX))) if argument.startswith(PREFIX) else argument


def load(argument: str) -> Scene:
    return Scene.load(file_to_read(argument))
