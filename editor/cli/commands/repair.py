import hashlib
import os
from contextlib import suppress
from typing import Annotated

import msgspec
import typer

from greenroom.core.errors import InvalidValueError
from greenroom.core.files import file_size, read_file, write_file
from greenroom.core.paths import project_folder, real_path
from greenroom.editor.model.document import content_of
from greenroom.editor.model.moving.carrying import Edit, Transaction, carry_out
from greenroom.editor.model.moving.repairing import Lost, find_lost, repairs
from greenroom.editor.model.project_files import short_path
from greenroom.editor.model.settings import data_folder
from greenroom.engine import absolute

from ..arguments import quoted

_USE_HELP = "Say where a missing file is now. Both paths start at the project's top folder. It can be repeated."


def command(
    folder: Annotated[str, typer.Argument(metavar="[FOLDER]", help="Any folder of the project.")] = ".",
    use: Annotated[list[str] | None, typer.Option(metavar="OLD=NEW", help=_USE_HELP)] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", "-n", help="Say what would change, and change nothing.")
    ] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take back this command's last repair of the project.")] = False,
) -> None:
    """Find files that were moved by another program, and repair every reference to them.

    Exits with 1 if a file is still missing, or has namesakes that it cannot tell apart.
    """
    if not os.path.isdir(folder):
        raise InvalidValueError(f"{folder} is not a folder.")
    project = project_folder(absolute(folder))
    record = str(data_folder() / "repairs" / hashlib.sha256(os.fsencode(real_path(project))).hexdigest()[:16])
    if undo:
        _undo(project, record, dry_run)
        return
    lost = find_lost(project)
    _choose(project, lost, use or [])
    _, edits = repairs(lost)
    if edits and not dry_run:
        write_file(record, msgspec.msgpack.encode(edits))
        carry_out(Transaction(edits))
    for each in lost:
        print(_report(project, each))
    for edit in edits:
        print(f"{'Would rewrite' if dry_run else 'Rewrote'} {short_path(edit.path, project)}")
    if not lost:
        print("No file is missing.")
    raise typer.Exit(int(not all(each.found for each in lost)))


def _choose(project: str, lost: list[Lost], choices: list[str]) -> None:
    for choice in choices:
        # A name may hold an equals sign itself.
        splits = [(choice[:at], choice[at + 1 :]) for at, mark in enumerate(choice) if mark == "="]
        meant = [(each, new) for old, new in splits for each in lost if each.path == absolute(old, project)]
        if not meant:
            raise InvalidValueError(f"--use {choice} does not start with a missing file and =. Nothing was changed.")
        meant[0][0].found = absolute(meant[0][1], project)
        file_size(meant[0][0].found)


def _report(project: str, lost: Lost) -> str:
    old, users = short_path(lost.path, project), [short_path(each, project) for each in lost.holders]
    if lost.found:
        return f"Found {old} at {short_path(lost.found, project)}"
    who = users[0] + (f" and {len(users) - 1:,} more" if users[1:] else "")
    if not lost.candidates:
        return f"Not found: {old}, used by {who}"
    options = "".join(f"\n  --use {quoted(f'{old}={short_path(each, project)}')}" for each in lost.candidates)
    return f"Not sure: {old}, used by {who}. If it is one of these, pass{options}"


def _undo(project: str, record: str, dry_run: bool) -> None:
    edits: list[Edit] = []
    with suppress(msgspec.DecodeError):
        edits = msgspec.msgpack.decode(read_file(record), type=list[Edit]) if os.path.exists(record) else []
    if not edits:
        raise InvalidValueError(f"There is no repair of {project} to undo.")
    if changed := [short_path(each.path, project) for each in edits if content_of(each.path) != each.new]:
        raise InvalidValueError(f"Nothing was undone, since these have changed after the repair: {', '.join(changed)}.")
    if not dry_run:
        carry_out(Transaction([Edit(each.path, each.new, each.old) for each in edits]))
        os.remove(record)
    for edit in edits:
        print(f"{'Would restore' if dry_run else 'Restored'} {short_path(edit.path, project)}")
