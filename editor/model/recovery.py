"""Finding the journals that editors left behind, and recovering documents from them. No script runs."""

import os
import sqlite3
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from greenroom.api import Scene, scene_from_records
from greenroom.core.collector import collector_paused
from greenroom.core.errors import FormatError
from greenroom.engine import engine_of
from greenroom.prefabs.expansion import collapse, expand
from greenroom.prefabs.prefab import Prefab
from greenroom.scene.snapshots import snapshot
from greenroom.storage.embedding import extracting
from greenroom.storage.prefab_cache import PrefabCache
from greenroom.storage.scene_format import read_scene

from .document import Document, content_of
from .journal import SUFFIX, VERSION, Header, connect, journal_folder, remove_journal
from .journal_format import Entry, Prefabs, Whole, read_record, repeat_entry, write_start
from .moving.carrying import moves_since, remove_scratches
from .moving.following import Redirect
from .moving.paths import Moves
from .transactions import finish_interrupted_writes
from .unsaved_prefabs import UnsavedPrefabs

_ABANDONED_SECONDS = 3600
"""A journal that is still empty after this long is abandoned."""


@dataclass(frozen=True)
class Leftover:
    file: Path
    header: Header
    time: float

    @property
    def file_edited(self) -> str | None:
        return self.header.path or self.header.opened_from

    @property
    def name(self) -> str:
        return os.path.basename(self.file_edited or "Untitled")

    def discard(self) -> None:
        remove_journal(self.file)


def leftovers() -> list[Leftover]:
    """The journals with unsaved work that no running editor has open, newest first."""
    finish_interrupted_writes()
    found = []
    for file in journal_folder().glob(f"*{SUFFIX}"):
        # Skip a journal that is locked (in use), damaged or from a later version, and leave its file alone.
        with suppress(OSError, sqlite3.Error, msgspec.DecodeError):
            written = max(each.stat().st_mtime for each in file.parent.glob(f"{file.name}*"))
            with closing(connect(file, "rw", 0)) as connection:
                ready = connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'steps'").fetchone()
                query = "SELECT header, unsaved FROM start, steps ORDER BY steps.rowid DESC LIMIT 1"
                row = ready and connection.execute(query).fetchone()
            os.utime(file, (written, written))
            if not row:
                if written < time.time() - _ABANDONED_SECONDS:
                    remove_journal(file)
            elif not row[1]:
                remove_journal(file)
            elif (header := msgspec.json.decode(row[0], type=Header)).version == VERSION:
                found.append(Leftover(file, header, written))
    return sorted(found, key=lambda each: -each.time)


def recover(leftover: Leftover) -> Document:
    """Rebuild the document as of its last finished gesture. The journal remains until a new one holds the work."""
    header, current = leftover.header, PrefabCache()
    current.overlay = prefabs = UnsavedPrefabs(current.assets)
    try:
        with closing(connect(leftover.file, "rw", 1)) as connection, collector_paused(), extracting():
            sources, on_disk, start = connection.execute("SELECT sources, file, scene FROM start").fetchone()
            scene = _start(header, msgspec.json.decode(sources, type=dict[str, list[Whole]]), start or on_disk)
            readings: dict[int, Prefab] = {}
            for (data,) in connection.execute("SELECT entries FROM steps ORDER BY rowid"):
                for entry in msgspec.json.decode(data, type=list[Entry | Prefabs]):
                    if isinstance(entry, Prefabs):
                        prefabs.set(entry.rewrites)
                    else:
                        repeat_entry(entry, header.folder, engine_of(scene).graph, readings)
            # Round-trip check: a damaged journal must not yield a scene whose saved file would not load.
            read_scene(write_start(scene.root, header.place), header.place)
            own = collapse(snapshot(scene.root))
            made: list[Moves] = []
            for pairs in reversed(moves_since(leftover.file)):
                made.append(Moves(pairs, made[-1] if made else None))
            for moves in reversed(made):
                own = Redirect(moves).records(own)
                prefabs.set(tuple(each.moved(moves) for each in prefabs.rewrites))
                on_disk = on_disk and moves.content(on_disk, header.place)
                header = _moved(header, moves)
            records = expand(own, current.get_or_stand_in, leftover.name)
            document = Document(scene_from_records(records, header.path, current), header.opened_from)
    except Exception as error:  # Edits are replayed without validation, so damage can raise any error.
        raise FormatError(f"Cannot recover {leftover.name} from {leftover.file}: {error}") from error
    # The editor may have died after saving but before deleting the journal.
    found = content_of(header.path)
    saved = header.path is not None and found == document.engine.to_bytes(header.path)
    for path in filter(None, (header.path, *prefabs.paths)):
        remove_scratches(path)
    if saved and not any(map(prefabs.differs_on_disk, prefabs.paths)):
        prefabs.set(())
    document.note_on_disk(found if saved else on_disk, saved=saved)
    return document


def _moved(header: Header, moves: Moves) -> Header:
    path, opened_from = (each and moves.path(each) for each in (header.path, header.opened_from))
    return Header(header.version, path, opened_from, os.path.dirname(path) if path else header.folder)


def _start(header: Header, sources: dict[str, list[Whole]], content: bytes) -> Scene:
    read = {path: Prefab([read_record(each, header.folder) for each in found]) for path, found in sources.items()}
    fresh = PrefabCache()
    own = read_scene(content, header.place)
    records = expand(own, lambda path: read.get(path) or fresh.get_or_stand_in(path), header.place)
    return scene_from_records(records, header.path, fresh)
