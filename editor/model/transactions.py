"""Replacing several files atomically: all or none, even if the editor is killed halfway.

The new contents are first written to temporary files. A note in the data folder then lists the pending renames, and any
editor that finds such a note completes them.
"""

import os
from contextlib import suppress

import msgspec

from greenroom.core.errors import GreenroomError
from greenroom.core.files import commit_file, read_file, stage_file, write_file
from greenroom.storage.overwriting import Checksum, checksum

from .moving.carrying import finish_interrupted_moves, notes_folder


class _Rename(msgspec.Struct):
    scratch: bytes
    """Paths are file system bytes, since JSON strings cannot hold every file name."""
    target: bytes
    former: Checksum | None


def _content(path: str) -> bytes | None:
    return read_file(path) if os.path.isfile(path) else None


def write_together(contents: dict[str, bytes]) -> None:
    """Replace the files in the order given. If this raises, every file is unchanged."""
    if len(contents) == 1:
        write_file(*next(iter(contents.items())))
        return
    former = {path: _content(path) for path in contents}
    note, scratches, done = str(notes_folder() / f"{os.urandom(8).hex()}.json"), {}, []
    try:
        for path, content in contents.items():
            scratches[path] = stage_file(path, content)
        renames = [
            _Rename(os.fsencode(scratches[path]), os.fsencode(path), None if old is None else checksum(old))
            for path, old in former.items()
        ]
        # A full or read-only data folder must not stop a save.
        with suppress(GreenroomError):
            write_file(note, msgspec.json.encode(renames))
        for path, scratch in scratches.items():
            # An editor that just started may have mistaken the note for a crashed editor's, and done the rename.
            if os.path.exists(scratch):
                commit_file(scratch, path)
            done.append(path)
    except BaseException:
        for path in done:
            with suppress(GreenroomError, OSError):
                os.remove(path) if (old := former[path]) is None else write_file(path, old)
        raise
    finally:
        for path in (*scratches.values(), note):
            with suppress(OSError):
                os.remove(path)


def finish_interrupted_writes() -> None:
    """Complete the renames of interrupted saves and moves.

    A target that has changed since is left alone. The journal still holds the work that was meant for it.
    """
    finish_interrupted_moves()
    for note in notes_folder().glob("*.json"):
        with suppress(GreenroomError, OSError, msgspec.DecodeError):
            for each in msgspec.json.decode(note.read_bytes(), type=list[_Rename]):
                scratch, target = os.fsdecode(each.scratch), os.fsdecode(each.target)
                found = _content(target)
                if os.path.exists(scratch) and each.former == (None if found is None else checksum(found)):
                    commit_file(scratch, target)
            note.unlink()
