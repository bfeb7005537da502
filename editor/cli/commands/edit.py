from typing import Annotated

import typer

from greenroom.editor.model import samples
from greenroom.editor.model.document import Document

from ..arguments import scene_for

_HELP = (
    "A scene file, a project's folder, a model, or a sample such as sample:orrery, which opens as a copy of your own."
)


def command(file: Annotated[str | None, typer.Argument(metavar="[FILE]", help=_HELP)] = None) -> None:
    """Open the editor."""
    document = Document.open(samples.file_to_edit(scene_for(file))) if file else None

    from greenroom.editor.ui.window import run_editor

    run_editor(document)
