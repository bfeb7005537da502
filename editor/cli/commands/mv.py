import os
import sys
from typing import Annotated

import typer

from greenroom.core.errors import InvalidValueError
from greenroom.core.paths import project_folder, working_folder
from greenroom.editor.model.moving.carrying import carry_out
from greenroom.editor.model.moving.planning import plan_move
from greenroom.editor.model.project_files import short_path
from greenroom.engine import absolute
from greenroom.storage.project import has_project_file

from ..arguments import expanded

_HELP = "The files or folders to move, and then their new name or the folder that they go into."


def command(
    paths: Annotated[list[str], typer.Argument(metavar="SOURCE... TARGET", help=_HELP)],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", "-n", help="Say what would change, and change nothing.")
    ] = False,
    anyway: Annotated[bool, typer.Option("--anyway", help="Move even if some references cannot be rewritten.")] = False,
) -> None:
    """Move or rename files, and rewrite every reference in the project's scenes, materials and replays.

    It is all or nothing, and overwrites no file. If a reference cannot be rewritten, it says so and moves nothing.
    """
    if len(paths) < 2:
        raise typer.BadParameter("name what to move, and where to.", param_hint="TARGET")
    sources, target = [absolute(file) for each in paths[:-1] for file in expanded(each)], absolute(paths[-1])
    # Where letter case is ignored, a folder's new spelling exists already.
    is_respelt = len(sources) == 1 and sources[0].lower() == target.lower() and os.path.exists(sources[0])
    is_respelt = is_respelt and os.path.exists(target) and os.path.samefile(sources[0], target)
    into = (os.path.isdir(target) and not is_respelt) or paths[-1].endswith(("/", os.sep))
    if sources[1:] and not into:
        raise InvalidValueError(f"{paths[-1]} is not a folder. End it with / to make one.")
    moves = {each: f"{target}/{os.path.basename(each)}" if into else target for each in sources}
    projects = {_project_of(each) for each in sources}
    if len(projects) > 1:
        raise InvalidValueError("These files are in different projects. Move each project's files by themselves.")
    plan = plan_move(project := projects.pop(), moves)
    if plan.warnings:
        print("These cannot be rewritten, and may stop working:", *plan.warnings, sep="\n  ", flush=True)
        if not (anyway or dry_run):
            print("greenroom: Nothing was moved. To move all the same, pass --anyway.", file=sys.stderr)
            raise typer.Exit(1)
    if not dry_run:
        carry_out(plan.transaction)
    for old, new in plan.moves.pairs.items():
        print(f"{'Would move' if dry_run else 'Moved'} {short_path(old, project)} to {short_path(new, project)}")
    for edit in plan.edits:
        print(f"{'Would rewrite' if dry_run else 'Rewrote'} {short_path(plan.moves.path(edit.path), project)}")
    if not has_project_file(project):
        print(f"There is no greenroom.toml, so only {project} was searched for references.")
    raise typer.Exit(int(bool(plan.warnings) and not anyway))


def _project_of(path: str) -> str:
    """Without a project file, that is the working folder if it holds the path."""
    if has_project_file(project := project_folder(path if has_project_file(path) else os.path.dirname(path))):
        return project
    return here if path.startswith(f"{(here := working_folder())}/") else project
