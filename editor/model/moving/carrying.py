"""Rewriting and renaming files as one transaction.

The whole plan is first put in a note in the data folder. Each of its steps can be repeated safely, so whoever finds the
note of a killed program carries it out again. The note is an SQLite file, whose lock ends with its program.
"""

import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from glob import escape
from pathlib import Path

import msgspec
from msgspec import Struct

from greenroom.core.errors import FileError, GreenroomError
from greenroom.core.files import check_writable, read_file, scratch_prefix, write_file
from greenroom.core.paths import is_same_file

from ..settings import data_folder

_WRITERS = 16
MOVES_SUFFIX = ".moves"
"""Beside a recovery journal: the moves made since it was started, one on a line."""


class Edit(Struct, frozen=True):
    path: str
    """Where the file is before any move."""
    old: bytes
    new: bytes


class Transaction(Struct, frozen=True):
    edits: list[Edit]
    moves: dict[str, str] = {}


def notes_folder() -> Path:
    return data_folder() / "transactions"


def is_taken(new: str, old: str) -> bool:
    """Whether moving there would overwrite something. A change of letter case does not, where case is ignored."""
    if not os.path.lexists(new):
        return False
    folder, name = os.path.split(new)
    return not (old.lower() == new.lower() and is_same_file(old, new) and name not in os.listdir(folder))


def carry_out(transaction: Transaction) -> None:
    """If this raises, every file is as it was."""
    for edit in transaction.edits:
        check_writable(edit.path)
    note = notes_folder() / f"{os.urandom(8).hex()}.move"
    try:
        encoded = msgspec.msgpack.encode(transaction, enc_hook=str)
        note.parent.mkdir(parents=True, exist_ok=True)
        with closing(_connect(note, 5)) as connection:
            with connection:
                connection.execute("CREATE TABLE plan (content BLOB, forward INTEGER)")
                connection.execute("INSERT INTO plan VALUES (?, 1)", (encoded,))
            _finish(connection, transaction, resumed=False)
    except (OSError, sqlite3.Error, UnicodeEncodeError) as error:
        raise FileError(f"Nothing was changed: {error}.") from error
    finally:
        _remove_if_ended(note)


def finish_interrupted_moves() -> None:
    for note in notes_folder().glob("*.move"):
        with (
            suppress(GreenroomError, OSError, sqlite3.Error, msgspec.DecodeError),
            closing(_connect(note, 0)) as connection,
        ):
            connection.execute("BEGIN EXCLUSIVE").execute("COMMIT")
            for content, forward in connection.execute("SELECT * FROM plan").fetchall():
                transaction = msgspec.msgpack.decode(content, type=Transaction)
                for edit in transaction.edits:
                    remove_scratches(edit.path)
                if forward:
                    _finish(connection, transaction, resumed=True)
                else:
                    _take_back(connection, transaction)
        _remove_if_ended(note)


def moves_since(journal: Path) -> list[dict[str, str]]:
    """The moves that a recovery journal does not know of, in order."""
    found = []
    with suppress(OSError):
        for line in journal.with_suffix(MOVES_SUFFIX).read_bytes().splitlines():
            with suppress(msgspec.DecodeError):
                found.append(msgspec.json.decode(line, type=dict[str, str]))
    return found


def _connect(note: Path, timeout: float) -> sqlite3.Connection:
    connection = sqlite3.connect(note, timeout=timeout)
    connection.execute("PRAGMA locking_mode = EXCLUSIVE")
    return connection


def _remove_if_ended(note: Path) -> None:
    with suppress(OSError, sqlite3.Error):
        with closing(_connect(note, 0)) as connection:
            is_pending = connection.execute("SELECT 1 FROM plan").fetchone()
        if not is_pending:
            note.unlink()


def _finish(connection: sqlite3.Connection, transaction: Transaction, *, resumed: bool) -> None:
    try:
        # Each write waits for the disk, which can serve many such waits at once.
        with ThreadPoolExecutor(_WRITERS) as pool:
            replaced = list(pool.map(lambda edit: _replace(edit.path, edit.old, edit.new), transaction.edits))
        for edit, is_replaced in zip(transaction.edits, replaced, strict=True):
            if not (is_replaced or resumed):
                raise FileError(f"{edit.path} has changed meanwhile. Nothing was changed; try again.")
        for old, new in transaction.moves.items():
            if os.path.lexists(old) or not resumed:
                _rename(old, new)
    except BaseException:
        with connection:
            connection.execute("UPDATE plan SET forward = 0")
        _take_back(connection, transaction)
        raise
    for journal in (data_folder() / "recovery").glob("*.journal") if transaction.moves else ():
        with suppress(OSError), journal.with_suffix(MOVES_SUFFIX).open("ab") as file:
            file.write(b"\n" + msgspec.json.encode(transaction.moves, enc_hook=str))
    _end(connection)


def _take_back(connection: sqlite3.Connection, transaction: Transaction) -> None:
    for old, new in reversed(transaction.moves.items()):
        if os.path.lexists(new) and not is_taken(old, new):
            _rename(new, old)
    for edit in transaction.edits:
        _replace(edit.path, edit.new, edit.old)
    _end(connection)


def _end(connection: sqlite3.Connection) -> None:
    with connection:
        connection.execute("DELETE FROM plan")


def _replace(path: str, expected: bytes, content: bytes) -> bool:
    if is_expected := os.path.isfile(path) and read_file(path) == expected:
        write_file(path, content)
    return is_expected


def _rename(old: str, new: str) -> None:
    if is_taken(new, old):
        raise FileError(f"{new} exists. Nothing was moved.")
    try:
        os.makedirs(os.path.dirname(new), exist_ok=True)
        os.rename(old, new)
    except OSError as error:
        raise FileError(f"Cannot move {old} to {new}: {error.strerror}. Nothing was moved.") from error


def remove_scratches(path: str) -> None:
    """Delete the temporary files that an interrupted write left beside a file."""
    target = Path(os.path.realpath(path))
    for scratch in target.parent.glob(f"{escape(scratch_prefix(target.name))}{'[0-9a-f]' * 8}.tmp"):
        with suppress(OSError):
            scratch.unlink()
