"""The journal: a document's edits since it was last saved, written as each gesture ends.

It is an SQLite file, which gives on every system what a journal needs: a row is there whole or not at all whenever
the process dies, and the lock that an editor holds on it ends with that editor.
"""

import os
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec

from ...scene.changes import Change, SubtreeChange
from ...scene.subtrees import collector_paused, snapshot
from ...storage.instances import Source
from .document import Document
from .history import Side
from .journal_format import Whole, write_changes, write_record
from .settings import data_folder

VERSION = 1
SUFFIX = ".journal"


class Header(msgspec.Struct):
    version: int
    path: str | None
    opened_from: str | None
    folder: str
    """Where the paths in the journal start."""
    from_file: bool
    """Whether the edits start from the file as it was. Otherwise the first of them holds the whole scene."""


def journal_folder() -> Path:
    return data_folder() / "recovery"


def connect(file: Path, mode: str, timeout: float) -> sqlite3.Connection:
    """The first statement takes a lock, which lasts until the connection is closed."""
    connection = sqlite3.connect(f"{file.absolute().as_uri()}?mode={mode}", timeout, uri=True)
    connection.execute("PRAGMA locking_mode = EXCLUSIVE")
    return connection


def remove_journal(file: Path) -> None:
    for ending in ("", "-wal", "-journal"):
        with suppress(OSError):
            os.remove(f"{file}{ending}")


class Journal:
    """It has no file until there is something to lose. `failed` hears why one could not be written."""

    def __init__(self, document: Document, failed: Callable[[str], object]) -> None:
        self._document, self._failed = document, failed
        self._connection: sqlite3.Connection | None = None
        self._file: Path | None = None
        self._waiting: list[tuple[list[Change], Side]] = []
        self._closed = self._failing = False
        document.history.on_played.append(self._note)
        document.history.observers.append(lambda _: self._write())
        document.on_saved.append(self._start_again)
        self._start_again()

    @property
    def is_written(self) -> bool:
        return self._connection is not None and not self._waiting

    def _note(self, changes: list[Change], side: Side) -> None:
        if not self._closed:
            self._waiting.append((changes, side))

    def _start_again(self) -> None:
        if self._closed:
            return
        document, former = self._document, (self._connection, self._file)
        self._connection, self._file, self._waiting, self._started = None, None, [], False
        from_file = document.on_disk is not None and not document.unsaved
        self._header = Header(VERSION, document.path, document.opened_from, document.graph.folder, from_file)
        # The edits are played again on the sources as they are now, whatever has become of those by then.
        self._sources = {link.source: link.revision for link in document.graph.links.values()} if from_file else {}
        if not from_file:
            with collector_paused():
                self._note([SubtreeChange(document.scene.root.id, 0, None, snapshot(document.scene.root))], "new")
        if document.unsaved:
            self._write()
        _end(*former)

    def _write(self) -> None:
        if self._closed:
            return
        folder = self._header.folder
        with collector_paused():
            entries = [entry for changes, side in self._waiting for entry in write_changes(changes, side, folder)]
        try:
            with self._connection or self._open() as connection:
                if not self._started:
                    self._write_start(connection)
                row = self._document.unsaved, msgspec.json.encode(entries)
                connection.execute("INSERT INTO steps VALUES (?, ?)", row)
        except (OSError, sqlite3.Error) as error:
            # What is waiting goes with the next gesture.
            if not self._failing:
                self._failed(f"Edits cannot be kept for recovery in {journal_folder()}: {error}. Save often.")
            self._failing = True
        else:
            self._waiting, self._started, self._failing = [], True, False

    def _open(self) -> sqlite3.Connection:
        journal_folder().mkdir(parents=True, exist_ok=True)
        self._file = self._file or journal_folder() / f"{os.urandom(8).hex()}{SUFFIX}"
        connection = connect(self._file, "rwc", 5)
        connection.executescript(
            """
            PRAGMA journal_mode = WAL;
            PRAGMA synchronous = FULL;
            CREATE TABLE IF NOT EXISTS start (header BLOB, sources BLOB, file BLOB);
            CREATE TABLE IF NOT EXISTS steps (unsaved INTEGER, entries BLOB);
            """
        )
        self._connection = connection
        return connection

    def _write_start(self, connection: sqlite3.Connection) -> None:
        sources: dict[str, list[Whole]] = {
            str(path): [write_record(record, self._header.folder) for record in source.records]
            for path, source in self._sources.items()
            if isinstance(source, Source)
        }
        # A path may be of a subclass of str, which msgspec leaves to the hook.
        row = msgspec.json.encode(self._header, enc_hook=str), msgspec.json.encode(sources), self._document.on_disk
        connection.execute("INSERT INTO start VALUES (?, ?, ?)", row)

    def close(self, *, keep: bool) -> None:
        """One that is kept is offered by the next editor that starts."""
        if keep and self._connection is not None:
            self._connection.close()
        elif not self._closed:
            _end(self._connection, self._file)
        self._connection, self._closed, self._waiting = None, True, []


def _end(connection: sqlite3.Connection | None, file: Path | None) -> None:
    if connection is not None:
        # Windows removes no open file, and between closing and removing another editor could come upon it.
        with suppress(sqlite3.Error), connection:
            connection.execute("INSERT INTO steps VALUES (0, '[]')")
        connection.close()
    if file is not None:
        remove_journal(file)
