"""Which tabs each project had open, and how each file was left. It is kept in the data folder, never in a scene.

The store is an SQLite file with a row for each file. An editor writes only the rows of its own tabs, so editors that
run at the same time keep each other's.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any, NamedTuple

import msgspec

from .settings import data_folder

_CLOSED_KEPT = 200
_TABLE = """
    CREATE TABLE IF NOT EXISTS tabs (
        file BLOB PRIMARY KEY, project BLOB, place INTEGER, shown_at REAL DEFAULT 0, state BLOB
    )
"""
"""`place` is the position in the tab bar, and NULL once the tab is closed. Paths are file system bytes."""


class TabState(msgspec.Struct):
    """Objects are given by id. `all_open`, `open_rows` and `top_row` are what `Outline.folding` gives."""

    selection: list[int] = []
    hidden: set[int] = set()
    isolated: set[int] = set()
    locked: set[int] = set()
    all_open: bool | None = None
    open_rows: dict[int, bool] = {}
    top_row: int = 0
    transforms_shown: set[int] = set()
    view: dict[str, Any] | None = None


class OpenTab(NamedTuple):
    file: str
    project: str
    shown_at: float


@contextmanager
def _transaction() -> Iterator[sqlite3.Connection]:
    data_folder().mkdir(parents=True, exist_ok=True)
    file = data_folder() / "tabs.sqlite"
    try:
        with closing(sqlite3.connect(file, timeout=2)) as connection, connection:
            # Nothing here is work, so switching tabs does not wait for the disk.
            connection.execute("PRAGMA synchronous = OFF")
            connection.execute(_TABLE)
            yield connection
    except sqlite3.DatabaseError as error:
        if not isinstance(error, sqlite3.OperationalError):
            # Move a damaged file aside, or nothing would be remembered again.
            os.replace(file, f"{file}.broken")
        raise


def _run(statement: str, *rows: tuple[Any, ...]) -> list[Any]:
    """Run a statement once for each row. A full or read-only data folder must not prevent editing."""
    with suppress(OSError, sqlite3.Error), _transaction() as connection:
        return [found for row in rows for found in connection.execute(statement, row)]
    return []


def open_tabs() -> list[OpenTab]:
    """The tabs that were left open, in every project, in the order of their tab bars."""
    rows = _run("SELECT file, project, shown_at FROM tabs WHERE place IS NOT NULL ORDER BY place, shown_at", ())
    return [OpenTab(os.fsdecode(file), os.fsdecode(project), shown_at) for file, project, shown_at in rows]


def note_open(tabs: list[OpenTab]) -> None:
    _run(
        """INSERT INTO tabs (file, project, place, shown_at) VALUES (?, ?, ?, ?)
        ON CONFLICT (file) DO UPDATE
        SET project = excluded.project, place = excluded.place, shown_at = excluded.shown_at""",
        *((os.fsencode(tab.file), os.fsencode(tab.project), place, tab.shown_at) for place, tab in enumerate(tabs)),
    )


def note_closed(files: set[str]) -> None:
    _run("UPDATE tabs SET place = NULL WHERE file = ?", *((os.fsencode(file),) for file in files))
    oldest = "SELECT file FROM tabs WHERE place IS NULL ORDER BY shown_at DESC LIMIT -1 OFFSET ?"
    _run(f"DELETE FROM tabs WHERE file IN ({oldest})", (_CLOSED_KEPT,))


def read_state(file: str) -> TabState | None:
    for (state,) in _run("SELECT state FROM tabs WHERE file = ? AND state IS NOT NULL", (os.fsencode(file),)):
        with suppress(msgspec.DecodeError):
            return msgspec.json.decode(state, type=TabState)
    return None


def write_state(file: str, state: TabState) -> None:
    statement = "INSERT INTO tabs (file, state) VALUES (?, ?) ON CONFLICT (file) DO UPDATE SET state = excluded.state"
    _run(statement, (os.fsencode(file), msgspec.json.encode(state)))


def follow_moves(moves: dict[str, str]) -> None:
    """`moves` maps old paths to new ones, for files and folders. Two files may swap names."""
    encoded = {os.fsencode(old): os.fsencode(new) for old, new in moves.items()}
    with suppress(OSError, sqlite3.Error), _transaction() as connection:
        connection.execute("BEGIN IMMEDIATE")
        rows = [row for row in connection.execute("SELECT * FROM tabs") if row[0] in encoded or row[1] in encoded]
        connection.executemany("DELETE FROM tabs WHERE file = ?", [row[:1] for row in rows])
        moved = [(encoded.get(file, file), encoded.get(project, project), *rest) for file, project, *rest in rows]
        connection.executemany("INSERT OR REPLACE INTO tabs VALUES (?, ?, ?, ?, ?)", moved)
