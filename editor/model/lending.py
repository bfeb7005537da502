"""Editing a scene that belongs to the calling program, and handing it back."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from greenroom.api import Scene
from greenroom.core.errors import GreenroomError
from greenroom.core.paths import is_same_file, real_path
from greenroom.engine import engine_of
from greenroom.storage.overwriting import checksum

from .document import Document, content_of


@contextmanager
def lent(scene: Scene) -> Iterator[Document]:
    """A document over the scene itself. Afterwards the scene has its edits, and none of the editor's hooks."""
    engine = engine_of(scene)
    graph, loader = engine.graph, engine.simulation.scripts.loader
    before = graph.listener, engine.refreshes_files, engine.prefabs.overlay, loader.objection
    try:
        document = Document(scene, graph.path)
        document.is_lent = True
        if not _matches_its_file(document):
            # Otherwise a change on disk would be reloaded over what the program did, without a question.
            document.history.mark_unsaved()
        try:
            yield document
        finally:
            document.history.commit()
            _give_up_unsaved_prefabs(document)
    finally:
        graph.listener, engine.refreshes_files, engine.prefabs.overlay, loader.objection = before


def _matches_its_file(document: Document) -> bool:
    if document.path is None:
        return False
    content = content_of(document.path)
    if content is not None and checksum(content) != document.engine.seen.get(real_path(document.path)):
        # The file has changed since the program read it, so a save must ask first.
        document.on_disk = None
        return False
    try:
        return document.engine.to_bytes(document.path) == content
    except GreenroomError:
        return False


def _give_up_unsaved_prefabs(document: Document) -> None:
    """Undo to before what was applied to prefabs and not saved, or those objects would be in neither file nor scene."""
    while document.unsaved_prefabs.rewrites and document.history.done:
        document.undo()
    if document.unsaved_prefabs.rewrites:
        document.unsaved_prefabs.set(())
        document.follow_sources()


def is_main_program(file: str) -> bool:
    """Whether this file is the running program. Reloading it as a script would start the program again."""
    main = getattr(sys.modules.get("__main__"), "__file__", None)
    return isinstance(main, str) and is_same_file(file, os.path.abspath(main))
