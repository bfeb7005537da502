"""Taking in a scene file that something else changed. Each way in is an undo step, so no edit is lost to it."""

from ...scene import subtrees
from ...storage.comparing.merge import merge_files
from ...storage.links import expand
from ...storage.scene_format import read_scene
from .document import Document


def reload(document: Document, path: str, content: bytes) -> None:
    _become(document, path, content, "Reload from disk")
    document.note_on_disk(content, saved=True)


def merge(document: Document, path: str, content: bytes) -> list[str]:
    """The edits are ours, and the file is theirs. Gives the conflicts, which the scene then holds."""
    ours = document.scene._to_bytes(path)
    merged = merge_files(document.on_disk or b"", ours, content, path, document.scene._sources)
    _become(document, path, merged.content, "Merge with disk")
    document.note_on_disk(content, saved=merged.content == content)
    return merged.conflicts


def _become(document: Document, path: str, content: bytes, label: str) -> None:
    with subtrees.collector_paused():
        records = expand(read_scene(content, path), document.scene._sources.get_or_stand_in, path)
        with document.history.step(label):
            subtrees.replace_subtree(document.scene.root, records)
