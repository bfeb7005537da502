import os
from typing import Annotated

import msgspec
import typer

from greenroom.core.files import read_file
from greenroom.editor.model.samples import file_to_read
from greenroom.engine import absolute
from greenroom.scene.records import ObjectRecord
from greenroom.storage.comparing.diff import diff_files
from greenroom.storage.scene_format import MAX_BYTES, read_scene, write_scene

_NO_FILE = ("/dev/null", os.devnull)
"""What git gives as the other side of a file that was added or deleted."""


def command(
    old: Annotated[str, typer.Argument(metavar="A", help="The older scene file.")],
    new: Annotated[str, typer.Argument(metavar="B", help="The newer one.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the changes as JSON.")] = False,
) -> None:
    """Say what changed between two scene files. Exits with 1 if anything did. Runs no script."""
    changes = diff_files(*_side(old, new), *_side(new, old))
    if as_json:
        print(msgspec.json.format(msgspec.json.encode({"changes": changes})).decode())
    else:
        print("\n".join(f"{change.object}: {change.text}" for change in changes) or "No differences.")
    raise typer.Exit(int(bool(changes)))


def _side(argument: str, other: str) -> tuple[bytes, str]:
    """One side's content and path. An absent file counts as an empty scene with the other side's root."""
    path = absolute(file_to_read(other if argument in _NO_FILE else argument))
    content = read_file(path, MAX_BYTES)
    if argument in _NO_FILE:
        root = read_scene(content, path)[0]
        content = write_scene([ObjectRecord(root.id, 0, root.name, actor=True)], path)
    return content, path
