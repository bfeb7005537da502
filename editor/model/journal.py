"""The crash recovery journal: a document's edits since its last save, written at the end of each gesture.

It is an SQLite file because that provides two guarantees on every platform: rows are written atomically even if the
process dies, and an editor's lock is released when that editor exits.
"""

import os
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import cast
from urllib.parse import quote

import msgspec

from greenroom.core.collector import collector_paused
from greenroom.prefabs.prefab import Prefab
from greenroom.scene.changes import Change, FieldChange
from greenroom.scene.memory import MemoryAsset
from greenroom.scene.records import OBJECT
from greenroom.storage.embedding import Definitions, naming

from .document import Document
from .history import Side
from .journal_format import Embedded, Entry, Prefabs, write_changes, write_record, write_start
from .memory_versions import MemoryVersions
from .moving.carrying import MOVES_SUFFIX
from .settings import data_folder
from .unsaved_prefabs import Rewrite

VERSION = 1
SUFFIX = ".journal"
_REST = 10
"""A plug-in may update a mesh in every frame, so after writing the scene, wait this many times as long as that took."""


class Header(msgspec.Struct):
    version: int
    path: str | None
    opened_from: str | None
    folder: str
    """The folder that the journal's paths are relative to."""

    @property
    def place(self) -> str:
        """The file path assumed for the scene that the edits start from."""
        return self.path or f"{self.folder}/Untitled"


def journal_folder() -> Path:
    return data_folder() / "recovery"


def connect(file: Path, mode: str, timeout: float) -> sqlite3.Connection:
    """Open a journal. The first statement takes an exclusive lock, held until the connection closes."""
    # `as_uri` would make a Windows share's server the URI's host, which SQLite rejects.
    path = quote(os.fsencode(file.absolute().as_posix()), safe="/:")
    address = f"file://{'' if path.startswith('/') else '/'}{path}?mode={mode}"
    connection = sqlite3.connect(address, timeout=timeout, uri=True)
    connection.execute("PRAGMA locking_mode = EXCLUSIVE")
    return connection


def remove_journal(file: Path) -> None:
    for ending in ("", "-wal", "-journal"):
        with suppress(OSError):
            os.remove(f"{file}{ending}")
    with suppress(OSError):
        os.remove(file.with_suffix(MOVES_SUFFIX))


class Journal:
    """Writes a document's journal. The file is created at the first unsaved edit. `failed` receives write errors."""

    def __init__(self, document: Document, failed: Callable[[str], object]) -> None:
        self._document, self._failed = document, failed
        self._connection: sqlite3.Connection | None = None
        self._file: Path | None = None
        self._superseded: list[tuple[sqlite3.Connection | None, Path | None]] = []
        """Earlier journals of this document, retained until their edits are saved or written to this one."""
        self._waiting: list[tuple[list[Change], Side]] = []
        self._prefabs: dict[tuple[str, str, object], msgspec.Raw] = {}
        self._closed = self._failing = False
        self._rest_until = 0.0
        document.history.on_played.append(self._note)
        document.history.observers.append(lambda _: self._write())
        document.on_disk_noted.append(self._start_again)
        self._start_again()

    @property
    def is_written(self) -> bool:
        return self._connection is not None and not self._waiting

    def keep_memory_updates(self) -> None:
        """Write what updates of memory assets have changed. They make no step, so call this regularly."""
        # The scene as it is now includes the edits of an open step, which would be replayed on top of themselves.
        is_due = (start := time.monotonic()) >= self._rest_until and not self._document.history.open_changes
        if is_due and self._memory.are_outdated:
            self._start_again()
            self._rest_until = start + (time.monotonic() - start) * (1 + _REST)

    def _note(self, changes: list[Change], side: Side) -> None:
        if not self._closed:
            self._waiting.append((changes, side))

    def _start_again(self) -> None:
        if self._closed:
            return
        document = self._document
        self._superseded.append((self._connection, self._file))
        self._connection, self._file, self._waiting, self._started = None, None, [], False
        self._rewrites: tuple[Rewrite, ...] = ()
        self._numbers: dict[Prefab, int] = {}
        self._embedded, self._memory = frozenset[str](), MemoryVersions(document.graph)
        self._header = Header(VERSION, document.path, document.opened_from, document.graph.folder)
        # Do the work that scales with the scene now, on opening or saving, rather than in the first gesture.
        with collector_paused():
            self._on_disk = document.on_disk
            # Loading may have resolved aliases, which the journal's copies of the prefabs do not store.
            followed = any(cast(Prefab, instance.prefab).aliases for instance in document.graph.instances.values())
            is_on_disk = document.on_disk is not None and not (document.unsaved or followed)
            self._scene = None if is_on_disk else write_start(document.scene.root, self._header.place)
            self._note_sources()
        # An instance's object that was renamed to avoid a clash must keep that name, even if the clash is gone on
        # recovery.
        renamed = [
            document.graph.objects[each] for each, preserved in document.graph.preserved.items() if preserved.notes
        ]
        self._note([FieldChange(obj.id, OBJECT, "name", None, obj.name) for obj in renamed], "new")
        if document.unsaved:
            self._write()
        else:
            self._end_superseded()

    def _end_superseded(self) -> None:
        while self._superseded:
            _end(*self._superseded.pop())

    def _note_sources(self) -> None:
        """Store the prefabs as they are now, so that recovery replays the edits on these even if the files change."""
        folder = self._header.folder
        used = {(folder, instance.path, instance.prefab) for instance in self._document.graph.instances.values()}
        self._prefabs = {key: self._prefabs.get(key) or _encoded(cast(Prefab, key[2]), folder) for key in used}

    def _write(self) -> None:
        if self._closed:
            return
        if self._on_disk is not self._document.on_disk or self._memory.are_outdated:
            # A reload was undone or redone, or a memory asset was updated: the edits now have another base.
            self._start_again()
            return
        folder, numbers = self._header.folder, self._numbers.copy()
        definitions = Definitions(self._embedded)

        def name(asset: MemoryAsset) -> dict[str, str]:
            self._memory.note(asset)
            return definitions(asset)

        with collector_paused(), naming(name):
            entries: list[Entry | Prefabs] = [
                entry for changes, side in self._waiting for entry in write_changes(changes, side, folder, numbers)
            ]
        if definitions.table:
            entries.insert(0, Embedded(definitions.table))
        if (rewrites := self._document.unsaved_prefabs.rewrites) != self._rewrites:
            entries.append(Prefabs(rewrites))
        try:
            with self._connection or self._open() as connection:
                if not self._started:
                    self._write_start(connection)
                row = self._document.unsaved, msgspec.json.encode(entries)
                connection.execute("INSERT INTO steps VALUES (?, ?)", row)
        except (OSError, sqlite3.Error, UnicodeEncodeError) as error:
            # The pending entries are retried with the next gesture.
            if not self._failing:
                self._failed(f"Edits cannot be kept for recovery in {journal_folder()}: {error}. Save often.")
            self._failing = True
        else:
            self._waiting, self._started, self._failing, self._rewrites = [], True, False, rewrites
            self._numbers, self._embedded = numbers, self._embedded.union(definitions.table)
            self._end_superseded()

    def _open(self) -> sqlite3.Connection:
        journal_folder().mkdir(parents=True, exist_ok=True)
        self._file = self._file or journal_folder() / f"{os.urandom(8).hex()}{SUFFIX}"
        connection = connect(self._file, "rwc", 5)
        connection.executescript(
            """
            PRAGMA journal_mode = WAL;
            PRAGMA synchronous = FULL;
            CREATE TABLE IF NOT EXISTS start (header BLOB, sources BLOB, file BLOB, scene BLOB);
            CREATE TABLE IF NOT EXISTS steps (unsaved INTEGER, entries BLOB);
            """
        )
        self._connection = connection
        return connection

    def _write_start(self, connection: sqlite3.Connection) -> None:
        prefabs = {str(path): records for (_, path, _), records in self._prefabs.items()}
        # A path may be a subclass of str, which msgspec passes to the hook.
        row = msgspec.json.encode(self._header, enc_hook=str), msgspec.json.encode(prefabs), self._on_disk
        connection.execute("INSERT INTO start VALUES (?, ?, ?, ?)", (*row, self._scene))

    def close(self, *, keep: bool) -> None:
        """Close the journal. With `keep` its file remains, and the next editor to start offers to recover it."""
        if keep:
            self._rest_until = 0.0
            self.keep_memory_updates()
        for connection, file in (*self._superseded, (self._connection, self._file)):
            if keep and connection is not None:
                connection.close()
            else:
                _end(connection, file)
        self._connection = self._file = None
        self._closed, self._waiting, self._superseded = True, [], []


def _encoded(prefab: Prefab, folder: str) -> msgspec.Raw:
    return msgspec.Raw(msgspec.json.encode([write_record(record, folder) for record in prefab.records]))


def _end(connection: sqlite3.Connection | None, file: Path | None) -> None:
    if connection is not None:
        # Windows cannot delete an open file. Mark it as saved first, in case another editor finds it before it is
        # deleted.
        with suppress(sqlite3.Error), connection:
            connection.execute("INSERT INTO steps VALUES (0, '[]')")
        connection.close()
    if file is not None:
        remove_journal(file)
