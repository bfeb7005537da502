import sys
from typing import Annotated

import typer

from greenroom.core.samples import file_to_read
from greenroom.engine import absolute
from greenroom.player.signals import unwinding_on_termination

_HELP = "A project's folder, the scene file to start with, or a sample such as sample:arena."


def command(
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="FOLDER", help="A new or an empty folder, or an earlier build.")
    ],
    project: Annotated[str, typer.Argument(metavar="[PROJECT]", help=_HELP)] = ".",
) -> None:
    """Make a folder that runs the game with no Python, on the kind of system that this is.

    It refuses a project that has problems, or that uses files outside it.
    """
    from tqdm import tqdm

    from greenroom.editor.model.building.build import build, project_to_build

    chosen = project_to_build(absolute(file_to_read(project)))
    shape = "{percentage:3.0f}% |{bar:24}| {elapsed} {desc}"
    with unwinding_on_termination(), tqdm(total=1.0, bar_format=shape, leave=False, disable=None) as bar:
        told = set[str]()

        def progress(doing: str, share: float) -> None:
            if not bar.disable:
                bar.n = share
                bar.set_description_str(doing)
            elif doing not in told:
                told.add(doing)
                print(doing, file=sys.stderr, flush=True)

        built = build(chosen, absolute(output), progress)
    print(f"Built {built.program} ({built.size / 1e6:,.0f} MB in all)")
