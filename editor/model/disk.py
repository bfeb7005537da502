"""Reloading or merging a scene file that changed on disk. Both are undo steps, so no edit is lost."""

from dataclasses import dataclass

from greenroom.core.collector import collector_paused
from greenroom.core.errors import GreenroomError
from greenroom.engine import engine_of
from greenroom.prefabs.expansion import expand
from greenroom.scene import subtrees
from greenroom.storage.comparing.diff import diff_files
from greenroom.storage.comparing.merge import merge_files
from greenroom.storage.scene_format import read_scene

from .document import Document
from .history import Side
from .moving.paths import Moves
from .unsaved_prefabs import Rewrite

_MOST_COMPARED = 2**21
"""In bytes. Diffing larger files would delay the reload dialog."""
_MOST_LISTED = 6


@dataclass
class _Seen:
    """Undoing a reload or merge marks the change on disk as unseen, so that a save asks before overwriting it.

    Not once the scene has been saved since: the next merge would take that save's own edits for someone else's.
    """

    document: Document
    before: bytes | None
    after: bytes | None

    def restore(self, side: Side) -> None:
        left, reached = (self.after, self.before) if side == "old" else (self.before, self.after)
        if self.document.on_disk == left:
            self.document.on_disk = reached

    def follow(self, moves: Moves) -> None:
        if path := self.document.path:
            self.before, self.after = (each and moves.content(each, path) for each in (self.before, self.after))


def summary(document: Document, path: str, content: bytes) -> list[str]:
    """Describe the first few changes to the file since it was last read or written."""
    if not document.on_disk or len(document.on_disk) + len(content) > _MOST_COMPARED:
        return []
    try:
        changes = diff_files(document.on_disk, path, content, path)
    except GreenroomError:
        # The previous content may not have been a valid scene.
        return []
    more = [f"and {len(changes) - _MOST_LISTED:,} more"] if changes[_MOST_LISTED:] else []
    return [f"{change.object}: {change.text}"[:160] for change in changes[:_MOST_LISTED]] + more


@dataclass
class _PrefabsGivenUp:
    document: Document
    rewrites: tuple[Rewrite, ...]

    def restore(self, side: Side) -> None:
        for each in self.rewrites if side == "old" else map(Rewrite.reversed, self.rewrites[::-1]):
            self.document.unsaved_prefabs.add(each)

    def follow(self, moves: Moves) -> None:
        self.rewrites = tuple(each.moved(moves) for each in self.rewrites)


def reload(document: Document, path: str, content: bytes) -> None:
    """Replace the scene with the file's content. Unsaved changes to prefabs are discarded with the other edits."""
    with document.history.step("Reload from disk"):
        if rewrites := document.unsaved_prefabs.rewrites:
            (given_up := _PrefabsGivenUp(document, rewrites)).restore("new")
            document.history.add_effect(given_up)
        _become(document, path, content, content, "")
    document.note_on_disk(content, saved=True)


def merge(document: Document, path: str, content: bytes) -> list[str]:
    """Merge the edited scene (ours) with the file (theirs). Returns the conflicts, which the scene then stores."""
    ours = engine_of(document.scene).to_bytes(path)
    merged = merge_files(document.on_disk or b"", ours, content, path, document.prefabs)
    _become(document, path, merged.content, content, "Merge with disk")
    document.note_on_disk(content, saved=merged.content == content)
    return merged.conflicts


def _become(document: Document, path: str, content: bytes, on_disk: bytes, label: str) -> None:
    with collector_paused():
        records = expand(read_scene(content, path), document.prefabs.get_or_stand_in, path)
        with document.history.step(label):
            subtrees.replace_subtree(document.scene.root, records)
            if document.history.has_open_edits:
                document.history.add_effect(_Seen(document, document.on_disk, on_disk))
