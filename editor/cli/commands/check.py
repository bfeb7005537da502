from typing import Annotated

import typer

from greenroom.core.errors import GreenroomError
from greenroom.editor.model import git
from greenroom.engine import engine_of

from ..arguments import expanded, load, quoted


def command(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Scene files, models or samples.")],
) -> None:
    """List missing assets, unknown components and other problems. Exits with 1 if there are any. Runs no script."""
    failed = False
    for file in [file for argument in files for file in expanded(argument)]:
        try:
            scene = load(file)
            lines = [f"{file}: {problem}" for problem in scene.problems]
            lines += [
                f"{file}: git stopped without merging {each.path}, which lacks the other side's work. "
                f"Run `greenroom merge {quoted(each.path)}`."
                for each in git.unmerged_scenes(git.scene_files(engine_of(scene).graph))
            ]
        except GreenroomError as error:
            lines = [str(error)]
        print("\n".join(lines) or f"{file}: ok")
        failed |= bool(lines)
    raise typer.Exit(int(failed))
