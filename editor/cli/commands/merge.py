from typing import Annotated

import typer

from greenroom.core.errors import InvalidValueError
from greenroom.core.files import read_file, write_file
from greenroom.editor.model import git
from greenroom.engine import absolute
from greenroom.storage.comparing.merge import Merged, merge_files
from greenroom.storage.scene_format import MAX_BYTES

from ..arguments import quoted

_PATH_HELP = "Where the scene really is, when OURS is a copy. Git gives it as %P."

_BASE_HELP = "The version that both sides started from. Given alone: a scene that git has left unmerged."


def command(
    base: Annotated[str, typer.Argument(metavar="BASE", help=_BASE_HELP)],
    ours: Annotated[
        str | None, typer.Argument(metavar="[OURS]", help="Our version. The result is written here.")
    ] = None,
    theirs: Annotated[str | None, typer.Argument(metavar="[THEIRS]", help="Their version.")] = None,
    path: Annotated[str | None, typer.Option("--path", metavar="P", help=_PATH_HELP)] = None,
) -> None:
    """Merge two versions of a scene by object and field. Exits with 1 if there are conflicts. Runs no script."""
    if ours is None:
        merged, name = _finish_for_git(base), base
    elif theirs is None:
        raise typer.BadParameter("give three versions, or one scene that git has left unmerged.", param_hint="THEIRS")
    else:
        merged, name = _merge_copies(base, ours, theirs, path), path or ours
    for conflict in merged.conflicts:
        print(f"Conflict in {name}: {conflict}")
    if merged.conflicts:
        print(f"The file holds both sides. Open it with `greenroom edit {quoted(name)}`, and pick one for each.")
    elif ours is None:
        print(f"Merged. Now run `git add {quoted(name)}`.")
    raise typer.Exit(int(bool(merged.conflicts)))


def _merge_copies(base: str, ours: str, theirs: str, path: str | None) -> Merged:
    was, our, their = (read_file(absolute(each), MAX_BYTES) for each in (base, ours, theirs))
    # Git runs a driver at the top of the repository, and the scene's own folder may not exist yet.
    merged = merge_files(was, our, their, absolute(path or ours), git.merged_sources(".") if path else None)
    write_file(absolute(ours), merged.content)
    if path and merged.conflicts:
        git.note_merged(git.Unmerged(absolute(path), was, our, their), merged.content, as_driver=True)
    return merged


def _finish_for_git(file: str) -> Merged:
    if not (found := git.unmerged_scenes([absolute(file)])):
        raise InvalidValueError(
            f"Git has left nothing to merge in {file}. To merge copies, give BASE, OURS and THEIRS."
        )
    return found[0].merge()
