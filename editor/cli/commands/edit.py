from typing import Annotated

import typer

from ...model import samples
from ...model.document import Document
from ...model.settings import data_folder

_HELP = "A scene file, a model, or a sample such as sample:orrery, which opens as a copy of your own."


def command(file: Annotated[str | None, typer.Argument(metavar="[FILE]", help=_HELP)] = None) -> None:
    """Open the editor."""
    if file and file.startswith(samples.PREFIX):
        file = str(samples.own_copy(file.removeprefix(samples.PREFIX), data_folder() / "samples"))
    document = Document.open(file) if file else None

    from ...ui.window import run_editor

    run_editor(document)
