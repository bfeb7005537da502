from typing import Annotated

import typer

from greenroom.editor.model import git
from greenroom.engine import absolute


def command(folder: Annotated[str, typer.Argument(metavar="[FOLDER]", help="The project's folder.")] = ".") -> None:
    """Have git merge scenes by object and field. Run it once in each clone."""
    print(f"Git now merges scenes by object and field in {git.set_up(absolute(folder))}.")
